"""The room in a vessel, as points of equal volume. They give any volume's level at any tilt."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..arrays import EVEN_STEPS, Array
from ..water.basin import Basin
from .rims import Rim, rim_of

_POINTS = 16_000
_MOST_TRIED = 600_000
_LAYERS = 512
_SLAB = 0.04  # of the height: how far from the surface the points lie that stand for it
_MOST_DISPLACED = 0.9  # of the room. What holds more than that is a room that the vessel stands in


class Section(NamedTuple):
    """The plane that holds some volume. Lengths are those of the world."""

    pivot: Array  # (3,) its centroid, in the water's own space
    area: float  # m²
    spread: Array  # (3, 3) m²: the covariance of its points
    depth: float  # m over the lowest point
    centre_of_mass: Array  # (3,) of what lies under it, in the water's own space

    @property
    def radius(self) -> float:
        """That of a circle with the same spread."""
        return max(float(np.sqrt(2 * np.trace(self.spread))), 1e-5)


class Interior:
    def __init__(self, basin: Basin, shifts: Array, lips: Array) -> None:
        """For those two, see rims.py."""
        self.basin, self._shifts, self._lips = basin, shifts, lips
        self.bounds = basin.bounds
        self.corners = self.bounds[np.indices((2, 2, 2)).reshape(3, -1).T, np.arange(3)]

    @cached_property
    def capacity(self) -> float:
        """Up to the lid, in the water's own space."""
        return self.basin.measure(self.bounds[1, 2])[0]

    @cached_property
    def rim(self) -> Rim:
        return rim_of(self.basin.vertices, self.basin.triangles, self._shifts, self._lips)

    @cached_property
    def lowest(self) -> Array:
        """The middle of its floor, or the nearest place to that which is on the floor."""
        floor = self.points[:, : _POINTS // 50]
        nearest = np.square(floor[:2] - floor[:2].mean(axis=1, keepdims=True)).sum(axis=0).argmin()
        return np.append(floor[:2, nearest], self.basin.floor_under(floor[:, [nearest]]))

    @cached_property
    def points(self) -> Array:
        """(3, n), from the lowest up. Their heights are exact, and so is the level when upright."""
        size = np.ptp(self.bounds, axis=0)
        count = int(min(_POINTS * size.prod() / self.capacity, _MOST_TRIED))
        tried = (self.bounds[0] + (np.arange(count)[:, None] * EVEN_STEPS + 0.5) % 1 * size).T
        inside = tried[:, self.basin.contains(tried)]
        inside = inside[:, np.argsort(inside[2])]
        shares = (np.arange(inside.shape[1]) + 0.5) / inside.shape[1]
        inside[2] = self.basin.heights_of(shares * self.capacity)
        return np.ascontiguousarray(inside, np.float32)

    def room_beside(self, solids: list[tuple[Basin, Array]]) -> Array:
        """The points that are in none of them. Each has the matrix from the water's space to it."""
        is_taken = np.zeros(self.points.shape[1], bool)
        for solid, matrix in solids:
            own = matrix[:3, :3].astype(np.float32) @ self.points + matrix[:3, 3:]
            low, high = solid.bounds[..., None]
            near = np.flatnonzero(((own > low) & (own < high)).all(axis=0))
            inside = near[solid.contains(own[:, near])]
            is_taken[inside] |= len(inside) < _MOST_DISPLACED * len(is_taken)
        is_taken &= is_taken.mean() < _MOST_DISPLACED
        return self.points[:, ~is_taken] if is_taken.any() else self.points

    def share_of_a_point(self, pose: Array) -> float:
        """m³"""
        return float(self.capacity * abs(np.linalg.det(pose[:3, :3])) / self.points.shape[1])

    def volume_under(self, room: Array, pose: Array, up: Array, point: Array) -> float:
        """Under the plane through a point of the water's own space."""
        rises = up @ pose[:3, :3]
        _, layers, counts = _layers(room, rises)
        return float(np.interp(rises @ point, layers, counts)) * self.share_of_a_point(pose)

    def section(self, room: Array, pose: Array, up: Array, volume: float) -> Section:
        """`up` is the plane's normal in the world. Over the lid, the walls go straight on."""
        axes, each = pose[:3, :3], self.share_of_a_point(pose)
        heights, layers, counts = _layers(room, rises := up @ axes)
        within = float(np.interp(volume / each, counts, layers))
        slab = _SLAB * (layers[-1] - layers[0])
        middle = min(max(within, layers[0] + slab), layers[-1] - slab)
        near = np.flatnonzero(abs(heights - middle) < slab)
        near = near if len(near) else np.argsort(abs(heights - middle))[:8]
        weights = np.maximum(1 - abs(heights[near] - middle) / slab, 1e-3)
        area, points = float(weights.sum()) * each / slab, room[:, near]
        centroid = points @ weights / weights.sum()
        offsets = axes @ (points - centroid[:, None])
        offsets -= np.outer(up, up @ offsets)
        level = within + max(volume - counts[-1] * each, 0) / area
        pivot = centroid + np.linalg.solve(axes, up) * (level - rises @ centroid)
        is_under = (heights <= within).astype(np.float32)
        under = (room @ is_under + 1e-3 * pivot) / (is_under.sum() + 1e-3)
        spread = offsets * weights @ offsets.T / weights.sum()
        return Section(pivot, area, spread, level - layers[0], under)


def _layers(room: Array, rises: Array) -> tuple[Array, Array, Array]:
    """Each point's height, some rising heights, and how many points are under each of those."""
    heights = rises.astype(np.float32) @ room
    low, high = float(heights.min()), float(heights.max())
    scale = _LAYERS * (1 - 1e-5) / max(high - low, 1e-12)
    counts = np.bincount(((heights - low) * scale).astype(np.intp), minlength=_LAYERS)[:_LAYERS]
    return heights, low + np.arange(_LAYERS + 1) / scale, np.append(0, np.cumsum(counts + 1e-6))
