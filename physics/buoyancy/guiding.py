"""Where a guide is going, from where it has been seen. A place is x, y and a heading."""

from dataclasses import dataclass, field

import numpy as np

from ..arrays import Array
from .helm import FASTEST_GUIDE, turn_between

_SHARPEST_SURGE = 30.0  # m/s gained or lost in one frame
_QUICKEST_TURN = 3.0  # rad/s


@dataclass(frozen=True)
class Course:
    place: Array
    velocity: Array = field(default_factory=lambda: np.zeros(3))
    acceleration: Array = field(default_factory=lambda: np.zeros(3))
    sightings: int = 1
    has_jumped: bool = False

    def then(self, place: Array, frame_time: float) -> "Course":
        """A guide that jumps is taken to carry on as before from its new place."""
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


def are_aboard(bounds: Array, position: Array, rotation: Array, places: Array) -> Array:
    """Which places (n, 3) are within a hull's `bounds` (2, 3), or stacked on its deck."""
    size = np.ptp(bounds, axis=0)
    within = (places - position) @ rotation - bounds.mean(axis=0)
    return np.asarray((abs(within) <= size / 2 + size * abs(rotation[2]).round()).all(axis=1))
