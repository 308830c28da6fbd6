"""Where a guide is going, from where it has been seen. A place is x, y and a heading."""

from dataclasses import dataclass, field

import numpy as np

from ..arrays import Array
from .helm import FASTEST_GUIDE, turn_between

_SHARPEST_SURGE = 30.0  # m/s gained or lost in one frame, beyond which a guide has jumped
_QUICKEST_TURN = 3.0  # rad/s
_EASY_TURN = 3.0  # m/s² sideways. Cargo of Blender's default friction stays on a banked deck
_TURNING_LENGTHS = 1.0, 6.0  # the least and the most radius at a corner, in hulls. By eye


@dataclass(frozen=True)
class Course:
    place: Array
    velocity: Array = field(default_factory=lambda: np.zeros(3))
    acceleration: Array = field(default_factory=lambda: np.zeros(3))
    sightings: int = 1
    has_jumped: bool = False

    def then(self, place: Array, frame_time: float) -> "Course":
        """The course one frame on. A guide that jumps is taken to carry on from its new place."""
        if not np.isfinite(place).all():
            return Course(self.place, sightings=self.sightings + 1, has_jumped=True)
        move = place - self.place
        move[2] = turn_between(self.place[2], place[2])
        velocity = move / frame_time
        surge = np.hypot(*(velocity - self.velocity)[:2])
        has_jumped = bool(surge > (FASTEST_GUIDE if self.sightings == 1 else _SHARPEST_SURGE))
        if has_jumped:
            velocity = self.velocity * (not self.has_jumped)
        velocity[:2] *= min(FASTEST_GUIDE / (np.hypot(*velocity[:2]) + 1e-9), 1)
        velocity[2] = np.clip(velocity[2], -_QUICKEST_TURN, _QUICKEST_TURN)
        gained = (velocity - self.velocity) / frame_time * (self.sightings > 1)
        smoothed = self.acceleration + (gained - self.acceleration) * min(8 * frame_time, 1)
        return Course(place, velocity, smoothed, self.sightings + 1, has_jumped)


def offset_by(place: Array, offset: Array) -> Array:
    """Moves a place by `offset`: metres ahead, metres to port, and a turn in rad."""
    cos, sin = np.cos(place[2]), np.sin(place[2])
    return np.asarray(place + np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]]) @ offset)


def offset_of(place: Array, leader: Array) -> Array:
    """The inverse of `offset_by`."""
    ahead, aside, _ = offset_by(np.array([0, 0, -leader[2]]), place - leader)
    return np.array([ahead, aside, turn_between(leader[2], place[2])])


def turning_radius(length: float, speed: float, aside: float) -> float:
    """The radius in m at corners. A boat that keeps `aside` of its route needs room inside."""
    tightest, widest = (length * each for each in _TURNING_LENGTHS)
    return max(min(max(speed**2 / _EASY_TURN, tightest), widest), 2 * abs(aside))


def are_aboard(bounds: Array, position: Array, rotation: Array, places: Array) -> Array:
    """Which places (n, 3) are within a hull's `bounds` (2, 3), or stacked on its deck."""
    size = np.ptp(bounds, axis=0)
    within = (places - position) @ rotation - bounds.mean(axis=0)
    return np.asarray((abs(within) <= size / 2 + size * abs(rotation[2]).round()).all(axis=1))
