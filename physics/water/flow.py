"""What a body asks of any water, and how several waters share a scene."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np

from ..arrays import Array

NO_WATER = np.float32(-1e9)  # the height of the surface where there is none


class Flow(NamedTuple):
    """The water at n points, in float32."""

    height: Array  # (n,) of the surface over each point
    climb: Array  # (n,) how fast that height changes
    velocity: Array  # (3, n)
    acceleration: Array  # (3, n)
    density: Array  # (n,)
    slope: Array  # (2, n) of the surface, along x and y


class Water(Protocol):
    @property
    def depth(self) -> float:
        """0 is bottomless."""
        ...

    def sample(self, points: Array) -> Flow:
        """`points` is (3, n)."""
        ...


@runtime_checkable
class _WithShortWaves(Protocol):
    def as_felt(self, grain: Array) -> Water: ...


def as_felt(water: Water, grain: Array) -> Water:
    """For sampling n points, each of which stands for all within its `grain` (n,).

    Shorter waves cancel over that distance, and one sample of them would be noise.
    """
    return water.as_felt(grain) if isinstance(water, _WithShortWaves) else water


def sample_waters(waters: Sequence[Water], points: Array, heights: Array | None = None) -> Flow:
    """Where waters overlap in plan, a point takes the one whose surface is nearest.

    So a bottomless pond on a terrace does not claim the raft on the lake below it. But a water with
    a floor keeps all that is in it. The points of one body must agree, so `heights` (n,) can stand
    for their own in that choice.
    """
    if not waters:
        zero = np.zeros(points.shape, np.float32)
        return Flow(zero[0] + NO_WATER, zero[0], zero, zero, zero[0], zero[:2])
    heights = points[2] if heights is None else heights
    best = waters[0].sample(points)
    nearest = _remoteness(waters[0], best, heights) if waters[1:] else heights
    for water in waters[1:]:
        other = water.sample(points)
        remoteness = _remoteness(water, other, heights)
        wins, nearest = remoteness < nearest, np.minimum(remoteness, nearest)
        best = Flow(*(np.where(wins, new, old) for new, old in zip(other, best, strict=True)))
    return best


def _remoteness(water: Water, flow: Flow, heights: Array) -> Array:
    """Metres to its surface. Within a water that has a floor it is below 0, and in that order."""
    under = flow.height - heights
    return np.where((under > 0) & (water.depth > 0), -1 / (1 + abs(under)), abs(under))


@dataclass(frozen=True)
class Levelled:
    """A water at its mean height round the points that are sampled."""

    water: Water

    @property
    def depth(self) -> float:
        return self.water.depth

    def sample(self, points: Array) -> Flow:
        flow, middle = self.water.sample(points), points.mean(axis=1, keepdims=True)
        wider = middle + (points - middle) * np.array([[4], [4], [1]], np.float32)
        heights = np.concatenate([flow.height, self.water.sample(wider).height])
        level = heights[heights > NO_WATER].mean() if (flow.height > NO_WATER).any() else NO_WATER
        height = np.where(flow.height > NO_WATER, level, NO_WATER)
        return flow._replace(height=height, slope=np.zeros_like(flow.slope))


@dataclass(frozen=True)
class _SpedUp:
    water: Water
    factor: float

    @property
    def depth(self) -> float:
        return self.water.depth

    def as_felt(self, grain: Array) -> Water:
        return _SpedUp(as_felt(self.water, grain), self.factor)

    def sample(self, points: Array) -> Flow:
        flow, factor = self.water.sample(points), np.float32(self.factor)
        return flow._replace(
            climb=flow.climb * factor,
            velocity=flow.velocity * factor,
            acceleration=flow.acceleration * factor**2,
        )


def sped_up(water: Water, factor: float) -> Water:
    """Water keeps the scene's time. To bodies in slow motion, it moves faster."""
    return water if factor == 1 else _SpedUp(water, factor)
