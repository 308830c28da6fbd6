"""Where bodies come to rest, and how firmly they stay there."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Array, cross, dot, length
from ..water.query import NO_WATER, Water, WaterSample
from . import rotations
from .hull import Hull
from .hull_batch import Displacement, HullBatch, displace, immerse

_TEST_HEEL = np.radians(0.5)
_SETTLE_STEPS = 200
_SETTLED = 1e-5  # radians
_STEADY = 0.08  # metacentric height over beam: that of a stiff ship
_TRIAL_HEELS = np.radians([10, 20, 30, 40])
_TRIAL_HEADINGS = np.arange(8) * np.pi / 4
_ASKEW = 0.05  # of its size, by which two halves may differ and still look alike. By eye
_NOISE = 0.002  # of the beam, in the height of the centre of mass over that of buoyancy


def settle(
    batch: HullBatch,
    mass: Array,
    centre: Array,
    waters: Sequence[Water],
    position: Array,
    rotation: Array,
) -> tuple[Array, Array, Array]:
    """The nearest stable pose of each body, and whether it floats at all."""
    # A nudge tips a body off a pose that is balanced but unstable, such as a level cube's.
    rotation = rotations.exp(np.tile([0.02, 0.013, 0], (len(batch), 1))) @ rotation
    pace, last = np.full(len(batch), 0.02), np.zeros((len(batch), 3))
    for _ in range(_SETTLE_STEPS):
        flow = batch.sample(waters, position, rotation)
        position, displaced = _at_weight(batch, flow, mass, position, rotation)
        arm = _righting_arm(displaced, centre, rotation)
        # Turn the way that the water does, with longer steps until one overshoots.
        pace = np.minimum(np.where((arm * last).sum(axis=1) < 0, pace / 2, pace * 1.2), 0.1)
        last = arm
        if pace.max() < _SETTLED:
            break
        rotation = rotations.exp(arm * (pace / (length(arm) + 1e-30))[:, None]) @ rotation
    return position, rotation, abs(displaced.mass / mass - 1) < 1e-2


def metacentric_height(
    batch: HullBatch, flow: WaterSample, centre: Array, position: Array, rotation: Array
) -> Array:
    """GM about the weakest axis, by an inclining test at the present displacement."""
    mass = displace(batch, immerse(batch, flow.height, position, rotation), flow.density).mass

    def arm(heel: Array) -> Array:
        heeled = rotations.exp(heel[None]) @ rotation
        _, displaced = _at_weight(batch, flow, mass, position, heeled)
        return _righting_arm(displaced, centre, heeled)[:, :2]

    slopes = np.stack([arm(-heel) - arm(heel) for heel in _TEST_HEEL * np.eye(3)[:2]], axis=1)
    return np.linalg.eigvalsh(slopes + slopes.transpose(0, 2, 1))[:, 0] / (4 * _TEST_HEEL)


def steady_centre(
    batch: HullBatch, flow: WaterSample, height: float, position: Array, rotation: Array
) -> Array:
    """The centre of mass (3,) at which one body rests stable as it is, in the body's axes.

    It is in line with the centre of buoyancy, and no more than `height` up the vertical.
    """
    displaced = displace(batch, immerse(batch, flow.height, position, rotation), flow.density)
    up, buoyancy = rotation[0, 2], displaced.moment[0] / displaced.mass[0]
    centre = buoyancy + up * (height - buoyancy @ up)
    wanted = _STEADY * _beam(batch.hulls[0], up)
    lacking = wanted - metacentric_height(batch, flow, centre[None], position, rotation)[0]
    return centre - up * max(lacking, 0)


def afloat(
    hull: Hull, mass: float, density: float, rotation: Array
) -> tuple[HullBatch, WaterSample, Array]:
    """A copy of a hull at each rotation (n, 3, 3) in endless calm water, and its position there."""
    batch, position = HullBatch([hull] * len(rotation)), np.zeros((len(rotation), 3))
    flow = batch.sample([], position, rotation)
    flow = flow._replace(height=0 * flow.climb, density=flow.density + np.float32(density))
    return batch, flow, _at_weight(batch, flow, np.full(len(batch), mass), position, rotation)[0]


def will_capsize(hull: Hull, mass: float, centre: Array, density: float, rotation: Array) -> bool:
    """Whether a hull, heeled some way from `rotation` (3, 3), loses energy all the way to 40°."""
    if mass >= density * hull.displacement:
        return False
    axes = np.column_stack([np.cos(_TRIAL_HEADINGS), np.sin(_TRIAL_HEADINGS), 0 * _TRIAL_HEADINGS])
    turns = np.vstack([np.zeros(3), (axes[:, None] * _TRIAL_HEELS[:, None]).reshape(-1, 3)])
    heeled = rotations.exp(turns) @ rotation
    batch, flow, position = afloat(hull, mass, density, heeled)
    displaced = displace(batch, immerse(batch, flow.height, position, heeled), flow.density)
    energy = dot(heeled[:, 2], centre - displaced.moment / (displaced.mass[:, None] + 1e-30))
    lost = energy[0] - energy[1:].reshape(len(axes), -1)
    keeps_falling = (np.diff(lost, prepend=0) > 0).all(axis=1)
    return bool((keeps_falling & (lost[:, -1] > _NOISE * _beam(hull, rotation[2]))).any())


def mirrored_axes(vertices: Array) -> Array:
    """(3,) whether a shape's two halves along each axis look alike."""
    ordered = np.sort(np.ascontiguousarray(vertices.T))
    askew = np.ptp(ordered + ordered[:, ::-1], axis=1) / (np.ptp(ordered, axis=1) + 1e-30)
    return np.asarray(askew < _ASKEW)


def has_a_right_way_up(is_mirrored: Array, up: Array) -> bool:
    """Whether a shape has two like sides, and a top unlike its bottom, as a hull or a duck has.

    A cube, a barrel or a plank is the same upside down, and a rock has no sides.
    """
    vertical = abs(up).argmax()
    return bool(np.delete(is_mirrored, vertical).any() and not is_mirrored[vertical])


def _beam(hull: Hull, up: Array) -> float:
    return float(np.delete(np.ptp(hull.bulk, axis=0), abs(up).argmax()).min())


def _righting_arm(displaced: Displacement, centre: Array, rotation: Array) -> Array:
    """Torque over weight, in world axes."""
    buoyancy = displaced.moment / (displaced.mass[:, None] + 1e-30)
    arm = cross(rotations.to_world(rotation, buoyancy - centre), np.array([0.0, 0, 1]))
    return arm * (displaced.mass[:, None] > 0)


def _at_weight(
    batch: HullBatch, flow: WaterSample, mass: Array, position: Array, rotation: Array
) -> tuple[Array, Displacement]:
    """Raises or lowers each body until it displaces `mass`: Newton's method, kept in a bracket."""
    immersion = immerse(batch, flow.height, position, rotation)
    present = flow.height > NO_WATER
    reach = batch.size * present.any(axis=1)
    low = np.where(present, immersion.depth, np.inf).min(axis=1) - reach
    high = np.where(present, immersion.depth, -np.inf).max(axis=1) + reach
    low, high = np.nan_to_num([low, high], posinf=0, neginf=0).astype(np.float64)
    lift = np.clip(0, low, high)
    for _ in range(40):
        lifted = position + lift[:, None] * [0, 0, 1]
        displaced = displace(batch, immerse(batch, flow.height, lifted, rotation), flow.density)
        excess = displaced.mass - mass
        if ((abs(excess) <= 1e-5 * mass) | (high - low <= 1e-6 * batch.size)).all():
            break
        low, high = np.where(excess > 0, lift, low), np.where(excess > 0, high, lift)
        newton = lift + excess / (displaced.waterplane.sum(axis=1) + 1e-30)
        lift = np.where((newton >= low) & (newton <= high), newton, (low + high) / 2)
    return lifted, displaced
