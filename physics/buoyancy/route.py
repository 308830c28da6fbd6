"""The track in plan of a boat that follows a curve, with the curve's corners rounded.

Blender cuts a curve into straight pieces, and names a place on it by a share of its length before
the object's scale. A boat goes by metres in the world, and cannot turn on the spot. So round each
vertex, its direction changes evenly over a stretch that grows with the angle there.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Array, length, transform

_SHORTEST_PIECE = 1e-6  # of the whole
_EVEN = 0.002  # of the whole: the most that shares and metres differ on a curve scaled evenly
_SEARCH_STEPS = 30


@dataclass(frozen=True)
class Route:
    """A polyline in plan. Past its ends, an open route goes straight on."""

    points: Array  # (n, 2) m. The last of a loop is its first
    distances: Array  # (n,) m along it
    shares: Array  # (n,) as Blender counts them, from 0 to 1
    is_loop: bool

    @classmethod
    def of(cls, vertices: Array, matrix: Array, is_loop: bool) -> "Route | None":
        """The route of a curve's local `vertices` (n, 3), or None if it has no length in plan."""
        vertices = np.vstack([vertices, vertices[: int(is_loop)]]).astype(float)
        if len(vertices) < 2 or not (np.isfinite(vertices).all() and np.isfinite(matrix).all()):
            return None
        points = transform(matrix, vertices)[:, :2]
        own = np.append(0, np.cumsum(length(np.diff(vertices, axis=0))))
        steps = np.hypot(*np.diff(points, axis=0).T)
        if not steps.sum() > 0:
            return None
        is_kept = np.append(True, steps > _SHORTEST_PIECE * steps.sum())
        distances = np.append(0, np.cumsum(steps))[is_kept]
        return cls(points[is_kept], distances, own[is_kept] / own[-1], is_loop)

    @property
    def length(self) -> float:
        return float(self.distances[-1])

    @property
    def is_even(self) -> bool:
        """Whether equal shares are equal distances."""
        return bool(abs(self.distances / self.length - self.shares).max() < _EVEN)

    def share_at(self, distance: Array) -> Array:
        return self._interpolated(distance, self.distances, self.shares)

    def distance_at(self, share: float) -> float:
        return float(self._interpolated(np.array([share]), self.shares, self.distances)[0])

    def place(self, distance: float, radius: float) -> Array:
        """x, y and the heading, for a boat that turns at about `radius`."""
        directions, (at, turns, halves) = self._directions, self._corners
        distance = distance % self.length if self.is_loop else distance
        piece = np.searchsorted(self.distances[1:-1], distance, side="right")
        point = self.points[piece] + directions[piece] * (distance - self.distances[piece])
        past = distance - at
        angles = 2 * np.arcsin(np.minimum(np.hypot(*turns.T) / 2, 1))
        reach = np.maximum(radius * angles / 2, np.minimum(halves, radius)) + 1e-12
        if self.is_loop:
            past -= self.length * np.round(past / self.length)
            reach = np.minimum(reach, self.length / 2)
        within = np.maximum(1 - abs(past) / reach, 0)
        ahead = directions[piece] - (np.where(past < 0, -1, 1) * within / 2) @ turns
        return np.append(point + (reach * within**2 / 4) @ turns, np.arctan2(ahead[1], ahead[0]))

    def abeam(self, point: Array, near: float, radius: float) -> float:
        """The distance along the route at which `point` (2,) is abeam, sought from `near`."""
        for _ in range(_SEARCH_STEPS):
            *place, heading = self.place(near, radius)
            near += float((point - place) @ [np.cos(heading), np.sin(heading)]) / 2
        return near

    @cached_property
    def _directions(self) -> Array:
        steps = np.diff(self.points, axis=0)
        return np.asarray(steps / np.hypot(*steps.T)[:, None])

    @cached_property
    def _corners(self) -> tuple[Array, Array, Array]:
        """For each corner: its distance, the change of direction, and half its shorter piece."""
        directions, pieces, first = self._directions, np.diff(self.distances), int(not self.is_loop)
        turns = directions - np.roll(directions, 1, axis=0)
        halves = np.minimum(pieces, np.roll(pieces, 1)) / 2
        return self.distances[first:-1], turns[first:], halves[first:]

    def _interpolated(self, values: Array, known: Array, wanted: Array) -> Array:
        laps = np.floor(values / known[-1]) * self.is_loop
        values = values - laps * known[-1]
        piece = np.searchsorted(known[1:-1], values, side="right")
        slope = np.diff(wanted)[piece] / np.diff(known)[piece]
        return np.asarray(wanted[piece] + slope * (values - known[piece]) + laps * wanted[-1])
