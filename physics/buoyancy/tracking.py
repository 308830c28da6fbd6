"""Makes Blender's rigid body solver track the motion that the water calls for.

The solver takes one constant force a frame, and shows poses but no velocities. Its N steps of
symplectic Euler give x' = x + v·dt + (1 − c)·a·dt², with c = (N − 1) / 2N. The point y = x + c·v·dt
therefore moves as y' = y + v'·dt, and one acceleration puts it wherever the water wants it, with
no ringing. The pose x is then that path, delayed by c frames.

Contacts, constraints and force fields show as a miss between the pose that was expected and the
one that came. An observer turns the miss into an impulse and a lasting acceleration, which act
on the body with its added mass, as they would in water.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Array, beside
from ..water.query import Water
from . import rotations
from .dynamics import Advance, Bodies, advance, spin_acceleration, steps_in
from .helm import Helm
from .hull_set import HullSet

# The share of a miss that is taken to last. At 1 the observer settles in two frames, but takes
# every knock for a steady push.
_PERSISTENCE = 0.5


@dataclass(frozen=True)
class Clock:
    frame_time: float  # seconds of simulation
    solver_steps: int

    @property
    def lead(self) -> float:
        """c·dt, in seconds."""
        return self.frame_time * (self.solver_steps - 1) / (2 * self.solver_steps)

    @property
    def sample_time(self) -> float:
        """When the water is sampled, in seconds after the frame that a step starts from."""
        return self.lead + self.frame_time * (1 - 1 / steps_in(self.frame_time)) / 2


@dataclass(frozen=True)
class Track:
    """The bodies at one frame. Six-vectors are linear in world axes, angular in the body's."""

    position: Array  # (n, 3)
    rotation: Array  # (n, 3, 3)
    solver_velocity: Array  # (n, 6) as estimated
    velocity: Array  # (n, 6) of the integration in water
    impulse: Array  # (n, 6) velocity that the solver gained and the integration has yet to
    outside: Array  # (n, 6) acceleration from contacts, constraints and fields, as estimated
    from_rest: Array  # (n,)

    @classmethod
    def at_rest(cls, position: Array, rotation: Array) -> "Track":
        zero = np.zeros((len(position), 6))
        return cls(position, rotation, zero, zero, zero, zero, np.ones(len(position), bool))


def plan_step(
    hull_set: HullSet,
    bodies: Bodies,
    waters: Sequence[Water],
    track: Track,
    push: Array,
    clock: Clock,
    solver_inertia: Array,
    ripples: Array | None = None,
    helm: Helm | None = None,
) -> tuple[Array, Track]:
    """The acceleration (n, 6) to hand the solver, and the track that it should lead to.

    `push` (n, 6) is an acceleration that the bodies would gain when dry, such as a jet's.
    `solver_inertia` (n, 3) is that of the collision shape, which for a ship is mostly air.
    `ripples` (n, 6) are as `HullBatch.add_ripples` takes them.
    """
    dt, velocity = clock.frame_time, track.solver_velocity
    pose = _moved(track.position, track.rotation, velocity * clock.lead)
    midway = _moved(*pose, track.velocity * (clock.sample_time - clock.lead))
    outside = track.outside + push
    carriers = hull_set.carriers(track.position, track.rotation)
    inside = bodies.inside[carriers]
    is_cargo = (carriers >= 0) & ~np.isnan(inside)
    moved = Advance(np.empty_like(velocity), np.empty_like(velocity), np.empty_like(is_cargo))
    for rows, batch in hull_set.batches:
        flow = batch.sample(waters, midway[0][rows], midway[1][rows])
        if ripples is not None:
            gravity = -bodies.gravity[rows, 2]
            batch.add_ripples(flow, ripples[rows], midway[0][rows], midway[1][rows], gravity)
        if is_cargo.any():
            held = is_cargo[rows]
            flow.height[held], flow.acceleration[:, held] = inside[rows][held, None], 0
            flow.velocity[:, held] = track.velocity[carriers[rows][held], :3].T[:, :, None]
            flow.climb[held] = flow.velocity[2, held]
        start = pose[0][rows], pose[1][rows]
        motion = track.velocity[rows], track.impulse[rows], outside[rows], track.from_rest[rows]
        part = advance(batch, bodies[rows], flow, start, *motion, dt, helm and helm[rows])
        for name, values in vars(part).items():
            getattr(moved, name)[rows] = values

    # A contact's torque turns the solver's body less than the true one, by the ratio of inertias.
    turning = track.outside[:, 3:] * bodies.inertia / solver_inertia
    unaided = beside(
        track.outside[:, :3] + bodies.gravity,
        turning + spin_acceleration(solver_inertia, velocity[:, 3:]),
    )
    if helm:  # a guide leads a boat that has left the water too
        moved.is_wet[:] |= helm.grip > 0
    is_wet = moved.is_wet[:, None]
    total = np.where(is_wet, (moved.mean_velocity - velocity) / dt, unaided + push)
    # The step of entry is held back while the body is still dry.
    held = np.maximum(moved.mean_velocity[:, 2] - _mean_rise(bodies, track, outside, dt), 0)
    total[:, 2] += ~moved.is_wet * held / dt
    solver_velocity = velocity + total * dt
    last_step = solver_velocity + (unaided + push) * dt * (1 - 1 / steps_in(dt)) / 2
    expected = Track(
        *_moved(track.position, track.rotation, (velocity + total * (dt - clock.lead)) * dt),
        solver_velocity=solver_velocity,
        velocity=np.where(is_wet | (held[:, None] > 1e-9), moved.velocity, last_step),
        impulse=np.zeros_like(velocity),
        outside=track.outside,
        from_rest=np.zeros(len(velocity), bool),
    )
    return total - unaided, expected


def observe(
    before: Track, expected: Track, pose: tuple[Array, Array], animated: Array, clock: Clock
) -> Track:
    """Corrects `expected` by the pose that came. `animated` bodies follow keys, not forces."""
    dt = clock.frame_time
    miss = _difference(expected, *pose)
    impulse = miss / dt * (1 + _PERSISTENCE * clock.lead / dt)
    track = replace(
        expected,
        position=pose[0],
        rotation=pose[1],
        solver_velocity=expected.solver_velocity + impulse,
        impulse=impulse,
        outside=expected.outside + _PERSISTENCE * miss / dt**2,
    )
    if not animated.any():
        return track
    keyed, velocity = animated[:, None], _difference(before, *pose) / dt
    return replace(
        track,
        solver_velocity=np.where(keyed, velocity, track.solver_velocity),
        velocity=np.where(keyed, velocity, track.velocity),
        impulse=track.impulse * ~keyed,
        outside=track.outside * ~keyed,
        from_rest=animated,
    )


def _mean_rise(bodies: Bodies, track: Track, outside: Array, dt: float) -> Array:
    """The mean vertical velocity that `advance` gives a body in free fall."""
    step = dt / steps_in(dt)
    falling = np.where(track.from_rest, dt, (dt + step) / 2)
    start = track.velocity[:, 2] + track.impulse[:, 2]
    return start + (bodies.gravity[:, 2] + outside[:, 2]) * falling


def _moved(position: Array, rotation: Array, move: Array) -> tuple[Array, Array]:
    return position + move[:, :3], rotation @ rotations.exp(move[:, 3:])


def _difference(track: Track, position: Array, rotation: Array) -> Array:
    return beside(position - track.position, rotations.between(track.rotation, rotation))
