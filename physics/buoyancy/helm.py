"""Boats under way: thrust, rudder and resistance, and the pull that keeps one with its guide.

The panels' damping is that of a body that bobs, and would be far too much for steady headway. So a
boat's panels meet water that already goes its way, and a ship's resistance acts in its place.
"""

from dataclasses import dataclass, fields

import numpy as np

from ..arrays import Array, beside, clamp, cross, dot, length, saturate, unit
from ..water.query import WaterSample
from . import rotations
from .hull import Hull
from .hull_batch import HullBatch, displace, immerse

FASTEST_GUIDE = 100.0  # m/s. A guide that moves faster has jumped
_UP = np.array([0.0, 0, 1])
_VISCOSITY = 1.14e-6  # m²/s, of water at 15 °C
_FORM_FACTOR = 0.12  # the drag of eddies, over that of friction
_BLUNT_DRAG = 0.275  # pressure on a panel over ρ·v², the same as in dynamics.py
# Wave-making levels off at this share of the weight over the slenderness squared, and reaches half
# of that at this Froude number. Chosen to suit fast round-bilged hulls such as the DTMB 5415.
_HUMP, _HUMP_FROUDE = 2.3, 0.47
_TURNING = 1 / 2 / np.radians(35)  # curvature × length a rad of rudder. 35° circles in 4 lengths
_RUDDER_DRAG = 2.5  # share that the resistance gains for a rudder's angle squared
_MAX_ACCELERATION = 2.5  # of gravity: the most that a thrust or a guide accelerates a boat
_MAX_ANGULAR_ACCELERATION = 12.0  # rad/s²
_CATCHING_UP = 4.0  # 1/s: the speed toward a guide, for each metre away from it
_EASING = 20.0  # 1/s: how fast a boat takes on the velocity that its guide asks for
_ELONGATED = 1.3  # length over beam, from which a hull's shape tells which way it lies. By eye
_ALONG_AN_AXIS = np.cos(np.radians(4))


@dataclass(frozen=True)
class Helm:
    """The controls and guides of n bodies. A place is x, y and the heading of the bow."""

    bow: Array  # (n, 3) in the body's axes, and zero if it is no boat
    thrust: Array  # (n,) N
    rudder: Array  # (n,) rad, toward port
    grip: Array  # (n,) 0 without a guide, 1 with one, and infinite while it is put under way
    place: Array  # (n, 3) of the guide, at the first kick
    velocity: Array  # (n, 3)
    acceleration: Array  # (n, 3)

    def __getitem__(self, rows: "Array | slice[None, None, None]") -> "Helm":
        return Helm(*(getattr(self, field.name)[rows] for field in fields(self)))


def find_bow(hull: Hull, up: int) -> Array:
    """The unit vector to the sharper end of a hull's length, or the positive end if alike."""
    is_level = np.arange(3) != up % 3
    size, voxels = np.ptp(hull.bulk, axis=0) * is_level, hull.voxels
    axis = np.eye(3)[np.argmax(size * (1.02, 1.01, 1))]
    spread = np.cov(voxels.centre * is_level, rowvar=False, aweights=voxels.measure, bias=True)
    (_, across, along), directions = np.linalg.eigh(spread)
    longest = directions[:, 2]
    if along > _ELONGATED**2 * across and abs(longest).max() < _ALONG_AN_AXIS:
        axis = longest * np.sign(longest @ axis + 1e-9)  # it lies askew in its own axes
        low, high = (each(voxels.centre @ axis) for each in (np.min, np.max))
    else:
        low, high = hull.bulk @ axis
    share = (voxels.centre @ axis - low) / (high - low)
    aft, fore = (voxels.measure @ saturate(1 - 4 * each) for each in (share, 1 - share))
    return np.asarray(axis * (-1 if aft < 0.97 * fore else 1))


def turn_between(start: Array, end: Array) -> Array:
    return (end - start + np.pi) % (2 * np.pi) - np.pi


def friction_coefficient(speed: Array, length: Array) -> Array:
    """The skin friction coefficient, by the ITTC's line of 1957."""
    return 0.075 / (np.log10(np.maximum(speed * length / _VISCOSITY, 1e4)) - 2) ** 2


class UnderWay:
    """The forces on a batch's boats over one frame. Making one adds their headway to `flow`."""

    def __init__(
        self,
        batch: HullBatch,
        helm: Helm,
        flow: WaterSample,
        pose: tuple[Array, Array],
        velocity: Array,
        mass: Array,
        centre: Array,
        gravity: float,
    ) -> None:
        position, rotation = pose
        self._helm, self._gravity = helm, gravity
        ahead = unit(rotations.to_world(rotation, helm.bow) * [1, 1, 0])
        aside = cross(_UP, ahead)
        immersion = immerse(batch, flow.height, position, rotation)
        displaced = displace(batch, immersion, flow.density)
        points = rotation @ batch.points[:, 1:]  # from the origin, in world axes
        along, across = ((each[:, None] @ points)[:, 0] for each in (ahead, aside))
        panels, voxels = batch.panels, batch.voxels

        wetted = batch.area * immersion.wet[:, panels]
        area, afloat = wetted.sum(axis=1) + 1e-30, saturate(4 * displaced.mass / mass)
        stream = (flow.velocity[:, :, panels] * wetted).sum(axis=2).T / area[:, None]
        speed = dot(velocity[:, :3] - stream, ahead)
        waterplane = displaced.waterplane + 1e-9 * batch.volume
        stiffness = [_second_moment(waterplane, each[:, voxels]) for each in (across, along)]
        # The waterline's length, if the waterplane tapers. Under water it is the hull's length.
        reach = np.sqrt(14 * stiffness[1] / waterplane.sum(axis=1)) + 1e-9
        froude = abs(speed) / np.sqrt(gravity * reach + 1e-30)
        density = flow.density.max(axis=1)
        fullness = np.minimum(np.cbrt(displaced.mass / (density + 1e-9)) / reach, 0.25) ** 2

        facing = abs((ahead[:, None] @ rotation @ batch.levers[:, :3])[:, 0])
        frontal, blunt = ((wetted * facing**power).sum(axis=1) + 1e-30 for power in (1, 3))
        drag = area * friction_coefficient(abs(speed), reach) * (1 + _FORM_FACTOR) / 2
        drag += _BLUNT_DRAG * blunt * (blunt / frontal) ** 2
        hump = froude**6 / (froude**6 + _HUMP_FROUDE**6)
        nearness = saturate(displaced.waterplane.sum(axis=1) * reach / mass)
        waves = _HUMP * fullness * hump * displaced.mass * gravity * nearness
        resistance = (density * drag * speed**2 + waves) * (1 + _RUDDER_DRAG * helm.rudder**2)
        is_guided = helm.grip > 0
        most = _MAX_ACCELERATION * gravity * mass
        push = clamp(helm.thrust, -most, most) * afloat - np.sign(speed) * resistance
        self.force = ahead * push[:, None]
        self.damping = 2 * resistance / (abs(speed) + 1e-9)  # how fast that grows with speed

        turning = np.where(is_guided, helm.velocity[:, 2], speed * helm.rudder * _TURNING / reach)
        middle = (along[:, panels] * wetted).sum(axis=1) / area * ~is_guided
        forward = speed[:, None] - turning[:, None] * across[:, panels]
        sideways = turning[:, None] * (along[:, panels] - middle[:, None])
        # A guide may drag a boat sideways. Its keel would trip it, so that too meets no water.
        sideways += (dot(velocity[:, :3], aside) * is_guided)[:, None]
        headway = ahead.T[:, :, None] * forward + aside.T[:, :, None] * sideways
        flow.velocity[:, :, panels] += headway

        # A fast hull rides up its bow wave, and leans into a turn. The angles are fitted by eye.
        gaining = np.where(is_guided, dot(helm.acceleration * [1, 1, 0], ahead), push / mass)
        trim = 1.6 * fullness * hump / (1 + froude**2 / 3) * np.sign(speed)
        trim += 8 * fullness * clamp(gaining / (gravity + 1e-9), -0.08, 0.2)
        bank = clamp(speed * turning / (gravity + 1e-9), -0.3, 0.3) * saturate(froude / 0.4)
        lift = dot(displaced.moment, immersion.up)
        weight = dot(mass[:, None] * centre, immersion.up)
        rolling, pitching = (gravity * np.maximum(each + lift - weight, 0) for each in stiffness)
        # The water's side force acts low on the hull, and would heel it outward.
        heeling = -lift * speed * turning * ~is_guided
        torque = ahead * (rolling * bank + heeling)[:, None] + aside * (pitching * trim)[:, None]
        self.torque = -torque * afloat[:, None]

    def load(self, rotation: Array) -> Array:
        """(n, 6): the force and the torque, in each body's axes."""
        return beside(*(rotations.to_body(rotation, each) for each in (self.force, self.torque)))

    def guided(
        self, matrix: Array, own: Array, pose: tuple[Array, Array], time: float, duration: Array
    ) -> Array:
        """The change of velocity (n, 6) that steers toward the guides, `time` into the step.

        `own` is the velocity without guidance, and `matrix` the mass matrix. The pull has a limit,
        so that a wall still stops a boat.
        """
        change, rows = np.zeros_like(own), np.flatnonzero(self._helm.grip)
        if len(rows) == 0:
            return change
        helm, rotation, step = self._helm[rows], pose[1][rows], duration[rows]
        bow = rotations.to_world(rotation, helm.bow)
        miss = helm.place + helm.velocity * time
        miss[:, :2] -= pose[0][rows, :2]
        miss[:, 2] = turn_between(np.arctan2(bow[:, 1], bow[:, 0]), miss[:, 2])
        top_speed = np.maximum(length(helm.velocity * [1, 1, 0]), 4)
        wanted = helm.velocity + _limited(_CATCHING_UP * miss, top_speed, 1.5)

        to_plan = np.zeros((len(rows), 3, 6))  # the velocities in plan, from the body's own
        to_plan[:, :2, :3], to_plan[:, 2, 3:] = rotation[:, :2], rotation[:, 2]
        lacking = wanted - (to_plan @ own[rows, :, None])[:, :, 0]
        eased = lacking * np.minimum(_EASING * step, 1)
        is_launch = np.isinf(helm.grip)
        lacking = np.where(is_launch[:, None], lacking, eased)
        response = np.linalg.solve(matrix[rows], to_plan.transpose(0, 2, 1))
        masses = np.linalg.inv(to_plan @ response)
        most = np.where(is_launch, 1e30, step[:, 0])
        mean_mass = (masses[:, 0, 0] + masses[:, 1, 1]) / 2
        pull = _limited(
            (masses @ lacking[:, :, None])[:, :, 0],
            most * _MAX_ACCELERATION * max(self._gravity, 1) * mean_mass,
            most * _MAX_ANGULAR_ACCELERATION * masses[:, 2, 2],
        )
        change[rows] = (response @ pull[:, :, None])[:, :, 0]
        return change


def _second_moment(weights: Array, offsets: Array) -> Array:
    middle = (weights * offsets).sum(axis=1, keepdims=True) / weights.sum(axis=1, keepdims=True)
    return (weights * (offsets - middle) ** 2).sum(axis=1)


def _limited(motion: Array, fastest: Array, quickest: Array | float) -> Array:
    """Caps `motion` (n, 3): its part along x and y at `fastest`, and its turn at `quickest`."""
    share = np.minimum(fastest / (np.hypot(motion[:, 0], motion[:, 1]) + 1e-30), 1)
    turn = clamp(motion[:, 2], -quickest, quickest)
    return np.column_stack([motion[:, :2] * share[:, None], turn])
