"""Any mesh as water: its highest face over each point is the surface."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Array, expand
from .query import NO_WATER, WaterSample

_BINS_ACROSS = 256


class HeightField:
    """A mesh seen from above. `vertices` is (n, 3), in world space."""

    def __init__(self, vertices: Array, triangles: Array) -> None:
        by_axis = np.ascontiguousarray(vertices.T, dtype=np.float32)
        self._vertices, self._triangles = by_axis, triangles
        a, b, c = (by_axis[:2].take(corner, axis=1) for corner in triangles.T)
        self._low = np.minimum(np.minimum(a, b), c)
        self._high = np.maximum(np.maximum(a, b), c)

    @property
    def bounds(self) -> Array:
        """(2, 3)"""
        return np.array([self._vertices.min(axis=1), self._vertices.max(axis=1)])

    def sample(self, points: Array) -> tuple[Array, Array]:
        """The height (n,) and the slope (2, n) over `points` (3, n)."""
        point, triangle = self._candidates(points[:2])
        a, b, c = (self._vertices.take(corner, 1) for corner in self._triangles.take(triangle, 0).T)
        b, c, offset = b - a, c - a, points[:2].take(point, 1) - a[:2]
        area = b[0] * c[1] - b[1] * c[0]
        area[area == 0] = np.inf
        u = (offset[0] * c[1] - offset[1] * c[0]) / area
        v = (b[0] * offset[1] - b[1] * offset[0]) / area
        over = np.flatnonzero((u > -1e-4) & (v > -1e-4) & (u + v < 1 + 1e-4) & np.isfinite(area))
        found = a[2] + u * b[2] + v * c[2]
        over = over[np.argsort(found[over])]  # the last one assigned, the highest, stays

        height = np.full(points.shape[1], NO_WATER)
        slope = np.zeros((2, points.shape[1]), np.float32)
        height[point[over]] = found[over]
        gradient = np.stack([b[2] * c[1] - c[2] * b[1], c[2] * b[0] - b[2] * c[0]]) / area
        slope[:, point[over]] = gradient[:, over]
        return height, slope

    def _candidates(self, plan: Array) -> tuple[Array, Array]:
        """Pairs of a point and a triangle that share a bin of a grid over the points."""
        low, high = plan.min(axis=1, keepdims=True), plan.max(axis=1, keepdims=True)
        near = np.flatnonzero(((self._high >= low) & (self._low <= high)).all(axis=0))
        if len(near) == 0:
            return near, near
        lows, highs = self._low[:, near], self._high[:, near]
        width = max(
            np.median((highs - lows)[:, :: len(near) // 200 + 1]),
            (high - low).max() / _BINS_ACROSS,
            1e-6,
        )

        def bin_of(corner: Array) -> Array:
            return ((np.clip(corner, low, high) - low) / width).astype(np.int64)

        first = bin_of(lows)
        spans = bin_of(highs) - first + 1
        owner, rank = expand(spans[0] * spans[1])
        stride = _BINS_ACROSS + 2
        across, along = np.divmod(rank, spans[1].take(owner))
        bins = (first[0] * stride + first[1]).take(owner) + across * stride + along
        homes = np.array([stride, 1]) @ bin_of(plan)
        counts = np.bincount(homes, minlength=stride**2)
        pair, rank = expand(counts.take(bins))
        start = (np.cumsum(counts) - counts).take(bins.take(pair))
        return np.argsort(homes).take(start + rank), near.take(owner.take(pair))


@dataclass(frozen=True)
class MeshWater:
    """A mesh tells nothing of its motion, so that is read from its last three frames."""

    history: Sequence[HeightField]  # newest first
    frame_time: float
    ahead: float  # seconds from the newest frame to the instant sampled
    gravity: float
    depth: float  # under the surface; 0 is bottomless
    density: float
    current: Array

    def rest_of(self, places: Array, passes: int = 1) -> Array:
        """As a `WaveSurface`'s, which these three methods all stand in for."""
        return places

    def bed(self, points: Array, height: Array) -> Array:
        return height - (self.depth or np.inf)

    def whitecaps(self, places: Array) -> Array:
        return np.zeros(places.shape[1])

    def sample(self, points: Array, shortest: Array | None = None) -> WaterSample:
        height, slope = self.history[0].sample(points)
        present = height > NO_WATER
        earlier = [field.sample(points)[0] for field in self.history[1:]]
        climb, lift = np.zeros((2, len(height)), np.float32)
        if earlier:
            known = present & (np.min(earlier, axis=0) > NO_WATER)
            climb = known * (height - earlier[0]) / self.frame_time
        if len(earlier) > 1:
            lift = known * (height - 2 * earlier[0] + earlier[1]) / self.frame_time**2
            # A real surface cannot drop faster than it falls; a facet's edge can seem to.
            lift = np.clip(lift, -self.gravity / 2, self.gravity / 2)
            climb = climb + lift * self.frame_time / 2
        height = height + self.ahead * (climb + lift * self.ahead / 2)
        climb = climb + lift * self.ahead

        below = np.maximum(height - points[2], 0)
        if self.depth > 0:
            present &= below < self.depth
        # The wavelength is unknown. Motion fades as under a wave of 12 m.
        decay = np.exp(-0.5 * below)
        velocity = np.zeros(points.shape, np.float32) + self.current[:, None].astype(np.float32)
        velocity[2] += climb * decay
        slope = np.clip(slope, -1, 1)
        acceleration = np.vstack([-self.gravity * slope, lift]) * decay
        height = np.where(present, height, NO_WATER)
        return WaterSample(
            height, climb, velocity, acceleration, np.full_like(height, self.density), slope
        )
