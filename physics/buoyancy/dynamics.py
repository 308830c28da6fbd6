"""How bodies move in water over one frame, with added mass, damping and drag.

This is a leapfrog integration in short steps. Each kick is linearly implicit, because added mass
and the waterplane's stiffness would both blow up an explicit one on a small or light body.
Six-vectors are linear then angular; velocities are linear in world axes, angular in the body's.
"""

import math
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from ..arrays import Array, beside, clamp, cross, dot, length
from ..water.query import WaterSample
from . import rotations
from .helm import Helm, UnderWay
from .hull_batch import (
    AS_6_BY_6,
    HullBatch,
    Immersion,
    displace,
    gather,
    immerse,
    static_load,
    stiffness,
    times,
    weigh,
)

_STEPS_A_SECOND = 48
# Pressure on a panel, windward or leeward, over ρ·v². A plate then has a drag coefficient of 1.1.
_PRESSURE_DRAG = 0.275
# Wave-making pressure over ρ·√(g·L)·v, where L is the entrained depth. Fitted to the decay of a
# heaving sphere in a tank (Kramer et al. 2021, doi:10.3390/en14020269).
_WAVE_DAMPING = 0.76
_SKIN_FRICTION = 0.003  # shear over ρ·v², turbulent
_VISCOUS_SPEED = 0.002  # m/s: shear over ρ·v, for a boundary layer of 0.5 mm
_CARRIED = np.repeat([1, 0.5], 3)
# From sums of 1, x², y² and z² to the squared lever of each of the six velocities.
_TO_REACH = np.block([[np.ones((1, 3)), np.zeros((1, 3))], [np.zeros((3, 3)), 1 - np.eye(3)]])


@dataclass(frozen=True)
class Bodies:
    mass: Array  # (n,)
    inertia: Array  # (n, 3) about the origin, along the body's axes
    centre: Array  # (n, 3) where the weight acts, in the body's axes
    gravity: Array  # (n, 3) in world axes
    drag: Array  # (n,) scales damping and drag
    aboard: Array  # (n, 4): the mass of the water inside, and that times its centre
    inside: Array  # (n,) the level of that. NaN once it is one with the water outside

    def __getitem__(self, rows: "Array | slice[None, None, None]") -> "Bodies":
        return Bodies(*(getattr(self, field.name)[rows] for field in fields(self)))

    @cached_property
    def masses(self) -> Array:
        """(n, 6)"""
        return beside(np.repeat(self.mass[:, None], 3, axis=1), self.inertia)


@dataclass(frozen=True)
class Advance:
    mean_velocity: Array  # (n, 6) over the frame
    velocity: Array  # (n, 6) in its last step
    is_wet: Array  # (n,) at any step


def steps_in(frame_time: float) -> int:
    return max(1, min(math.ceil(frame_time * _STEPS_A_SECOND - 1e-6), 64))


def advance(
    batch: HullBatch,
    bodies: Bodies,
    flow: WaterSample,
    pose: tuple[Array, Array],
    velocity: Array,
    impulse: Array,
    acceleration: Array,
    from_rest: Array,
    frame_time: float,
    helm: Helm | None = None,
) -> Advance:
    """`flow` holds midway between the first kick and the last.

    What else acts on the bodies is given as its effect on them when dry: `impulse` as a change
    of velocity at the start, and `acceleration` throughout.
    """
    position, rotation = pose
    steps = steps_in(frame_time)
    step = frame_time / steps
    way = None
    if helm and helm.bow.any():
        weight = bodies.mass, bodies.centre, float(length(bodies.gravity).max())
        way = UnderWay(batch, helm, flow, pose, velocity, *weight)
    water = _LocalWater(batch, bodies, flow, rotation)
    travelled = np.zeros_like(velocity)
    is_wet = np.zeros(len(batch), bool)
    for index in range(steps):
        height = flow.height + flow.climb * np.float32((index - (steps - 1) / 2) * step)
        immersion = immerse(batch, height, position, rotation)
        touches = immersion.wet[:, batch.panels].any(axis=1)
        is_wet |= touches
        # A body at rest has no half step behind it, and the solver starts it half a frame early.
        duration = np.where(from_rest & (index == 0), (frame_time + step) / 2, step)[:, None]
        outside = duration * acceleration + (impulse if index == 0 else 0)
        own = _in_body_axes(rotation, velocity)
        matrix, momentum = _kick(batch, bodies, water, immersion, rotation, own, outside, duration)
        if way:
            momentum += duration * way.load(rotation)
            _diagonals(matrix)[:, :3] += duration * way.damping[:, None]
        own += np.linalg.solve(matrix, momentum[:, :, None])[:, :, 0]
        if way:
            own += way.guided(matrix, own, (position, rotation), index * step, duration)
        velocity = beside(rotations.to_world(rotation, own[:, :3]), own[:, 3:])
        move = velocity * step
        if not touches.all():
            move[:, 2] += _held_at_entry(batch, bodies, water, immersion, move[:, 2], step)
        travelled += move
        position = position + move[:, :3]
        if index + 1 < steps:
            rotation = rotation @ rotations.exp(move[:, 3:])
    return Advance(travelled / frame_time, velocity, is_wet)


def spin_acceleration(inertia: Array, spin: Array) -> Array:
    """Euler's equations for a body that nothing touches."""
    return cross(inertia * spin, spin) / inertia


class _LocalWater:
    """What holds for the whole frame, in the body's axes."""

    def __init__(
        self, batch: HullBatch, bodies: Bodies, flow: WaterSample, rotation: Array
    ) -> None:
        panels = batch.panels
        normals = times(rotation.astype(np.float32), batch.levers[:, :3])
        self.gravity = float(length(bodies.gravity).max())
        self.density = flow.density
        self.climb = flow.climb[:, panels]
        self.velocity = flow.velocity[:, :, panels].transpose(1, 0, 2)  # in world axes
        self.voxel_acceleration = flow.acceleration[:, :, batch.voxels].transpose(1, 0, 2)
        self.speed = np.einsum("bip,bip->bp", normals, self.velocity)
        self.acceleration = np.einsum("bip,ibp->bp", normals, flow.acceleration[:, :, panels])
        column = batch.area * flow.density[:, panels]
        self.added_mass = column * batch.entrained
        self.resistance = column * bodies.drag.astype(np.float32)[:, None]
        self.wave_speed = _WAVE_DAMPING * np.sqrt(self.gravity * batch.entrained)


def _kick(
    batch: HullBatch,
    bodies: Bodies,
    water: _LocalWater,
    immersion: Immersion,
    rotation: Array,
    own: Array,
    outside: Array,
    duration: Array,
) -> tuple[Array, Array]:
    """The two sides of (M + added mass + h·damping + β·h²·K)·Δu = h·load, in the body's axes."""
    masses = bodies.masses
    displaced = displace(batch, immersion, water.density)
    gravity = rotations.to_body(rotation, bodies.gravity)
    load = static_load(displaced, bodies.mass, bodies.centre, gravity)
    # The waves' pressure pushes the hull as it would the water in its place (Froude-Krylov).
    pushed = times(
        np.multiply(water.voxel_acceleration, displaced.voxel_mass[:, None], order="C"),
        batch.voxel_columns,
    )
    pushed = pushed.transpose(0, 2, 1).astype(np.float64, order="C") @ rotation
    load += beside(pushed[:, 0], rotations.axial(pushed[:, 1:]))
    load[:, 3:] += cross(bodies.inertia * own[:, 3:], own[:, 3:])
    load += beside(bodies.aboard[:, :1] * gravity, cross(bodies.aboard[:, 1:], gravity))
    momentum = duration * load + masses * _in_body_axes(rotation, outside)

    matrix, from_panels = _panel_terms(batch, water, immersion, own, duration)
    friction, slip = _skin_friction(batch, water, immersion, rotation, own)
    diagonal = _diagonals(matrix)
    # Water that is free to slosh takes about half its part in a turn.
    diagonal += masses * (1 + bodies.aboard[:, :1] / masses[:, :1] * _CARRIED) + duration * friction
    momentum += from_panels - duration * friction * slip

    # β = 1/12 gives a resolved oscillation its true period (Numerov). One too quick for the
    # step gets β = 1 and damping to match, which brings it to rest on the surface at once.
    spring = stiffness(batch, displaced, immersion.up, water.gravity) * duration[:, :, None] ** 2
    quickness = (_diagonals(spring) / diagonal).sum(axis=1)
    stiff = (quickness**3 / (quickness**3 + 8))[:, None]
    matrix += (1 + 11 * stiff[:, :, None]) / 12 * spring
    momentum -= stiff * (spring @ slip[:, :, None])[:, :, 0]
    return matrix, momentum


def _panel_terms(
    batch: HullBatch, water: _LocalWater, immersion: Immersion, own: Array, duration: Array
) -> tuple[Array, Array]:
    """The skin's share of the kick's matrix (n, 6, 6) and of its momentum (n, 6)."""
    panels = batch.panels
    step = duration.astype(np.float32)
    wet, depth = immersion.wet[:, panels], immersion.depth[:, panels]
    slip = weigh(own, batch.levers) - water.speed

    # Water that a panel has only just met starts from rest: the slap of entry (von Kármán 1929).
    up = immersion.up
    tipping = (rotations.skew(up) @ own[:, 3:, None])[:, :, 0]
    rising = beside((own[:, :3] * up).sum(axis=1, keepdims=True), tipping)
    sinking = water.climb - weigh(rising, batch.points[:, :, panels])
    was_wet = clamp((depth - step * sinking) / immersion.thickness[:, panels] + 0.5, 0, wet)

    # A panel makes waves only while it is near the surface.
    nearness = np.exp(clamp(depth / batch.entrained, 0, 60) * np.float32(-0.5))
    resisted = water.resistance * wet * (_PRESSURE_DRAG * abs(slip) + water.wave_speed * nearness)
    carried = water.added_mass * was_wet
    braking = water.added_mass * wet - carried + step * resisted
    weights = carried, braking, step * carried * water.acceleration, braking * slip
    sums = times(
        np.stack(weights, axis=1, dtype=np.float64), batch.lever_products.transpose(0, 2, 1)
    )
    added, damped = (sums[:, row, 6:].take(AS_6_BY_6, axis=1) for row in (0, 1))
    pushed = sums[:, 2, :6]
    _relieve_turns(added, pushed, batch.turning_share)
    return added + damped, pushed - sums[:, 3, :6]


def _skin_friction(
    batch: HullBatch, water: _LocalWater, immersion: Immersion, rotation: Array, own: Array
) -> tuple[Array, Array]:
    """The shear's damping for each axis (n, 6), and the velocity through the water (n, 6)."""
    wet = immersion.wet[:, batch.panels]
    wetted = batch.area * wet
    stream = gather(water.velocity, wetted) / (wetted.sum(axis=1, keepdims=True) + 1e-30)
    slip = own.copy()
    slip[:, :3] -= rotations.to_body(rotation, stream)
    speed = length(slip[:, :3]) + length(slip[:, 3:]) * batch.size / 2
    sums = gather(batch.panel_squares, water.resistance * wet)
    return sums @ _TO_REACH * (_VISCOUS_SPEED + _SKIN_FRICTION * speed)[:, None], slip


def _held_at_entry(
    batch: HullBatch,
    bodies: Bodies,
    water: _LocalWater,
    immersion: Immersion,
    rise: Array,
    step: float,
) -> Array:
    """How much of this step's fall the water takes from a body that is about to enter it.

    A whole step at full speed would bury a light body deeper than its energy could take it.
    """
    panels = batch.panels
    clear = -immersion.depth[:, panels] - immersion.thickness[:, panels] / 2
    gap = (clear - water.climb * np.float32(step)).min(axis=1)
    plunge = np.maximum(-rise - gap - 2 * batch.thinnest[:, 0], 0) * (clear.min(axis=1) > 0)
    if not plunge.any():
        return plunge
    facing_down = np.minimum(weigh(immersion.up, batch.levers[:, :3]), 0) ** 2
    added = (water.added_mass * facing_down).sum(axis=1)
    return np.minimum(plunge, np.maximum(-rise, 0)) * added / (added + bodies.mass)


def _in_body_axes(rotation: Array, vectors: Array) -> Array:
    return beside(rotations.to_body(rotation, vectors[:, :3]), vectors[:, 3:])


def _diagonals(matrices: Array) -> Array:
    """A view that can be written to."""
    return np.einsum("nii->ni", matrices)


def _inverse(symmetric: Array) -> Array:
    """Of 3 × 3 matrices, by their cofactors. np.linalg takes twice as long."""
    cofactors = cross(symmetric[:, [1, 2, 0]], symmetric[:, [2, 0, 1]])
    return np.asarray(cofactors / dot(cofactors[:, 0], symmetric[:, 0])[:, None, None])


def _relieve_turns(added: Array, pushed: Array, share: Array) -> None:
    """Cuts down, in place, the part of an added mass and its momentum that is a pure turn.

    That is a turn about the middle of the added mass, so nothing changes for a straight motion.
    """
    straight, coupled = added[:, :3, :3], added[:, :3, 3:]
    slack = 1e-6 * np.trace(straight, axis1=1, axis2=2)[:, None, None] + 1e-30
    lever = coupled.transpose(0, 2, 1).copy() @ _inverse(straight + slack * np.eye(3))
    kept = np.sqrt(share[:, :, None] * share[:, None])
    added[:, 3:, 3:] -= (1 - kept) * (added[:, 3:, 3:] - lever @ coupled)
    pushed[:, 3:] -= (1 - share) * (pushed[:, 3:] - (lever @ pushed[:, :3, None])[:, :, 0])
