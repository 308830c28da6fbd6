"""The one query that every water answers, and how several waters share a scene."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from ..arrays import Array

NO_WATER = np.float32(-1e9)  # the height of the surface where there is none


class WaterSample(NamedTuple):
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

    def sample(self, points: Array, shortest: Array | None = None) -> WaterSample:
        """At `points` (3, n). `shortest` (n,) is the shortest wave that each cares about, in m.

        Shorter ones may be left out. They cancel over what a point stands for, and take time.
        """
        ...


def sample_waters(
    waters: Sequence[Water],
    points: Array,
    heights: Array | None = None,
    shortest: Array | None = None,
) -> WaterSample:
    """Where waters overlap in plan, a point takes the one whose surface is nearest.

    So a bottomless pond on a terrace does not claim the raft on the lake below it. But a water with
    a floor keeps all that is in it. The points of one body must agree, so `heights` (n,) can stand
    for their own in that choice.
    """
    if not waters:
        zero = np.zeros(points.shape, np.float32)
        return WaterSample(zero[0] + NO_WATER, zero[0], zero, zero, zero[0], zero[:2])
    heights = points[2] if heights is None else heights
    best = waters[0].sample(points, shortest)
    nearest = remoteness(waters[0], best, heights) if waters[1:] else heights
    for water in waters[1:]:
        other = water.sample(points, shortest)
        distance = remoteness(water, other, heights)
        wins, nearest = distance < nearest, np.minimum(distance, nearest)
        best = WaterSample(
            *(np.where(wins, new, old) for new, old in zip(other, best, strict=True))
        )
    return best


def remoteness(water: Water, flow: WaterSample, heights: Array) -> Array:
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

    def sample(self, points: Array, shortest: Array | None = None) -> WaterSample:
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

    def sample(self, points: Array, shortest: Array | None = None) -> WaterSample:
        flow, factor = self.water.sample(points, shortest), np.float32(self.factor)
        return flow._replace(
            climb=flow.climb * factor,
            velocity=flow.velocity * factor,
            acceleration=flow.acceleration * factor**2,
        )


def sped_up(water: Water, factor: float) -> Water:
    """Water keeps the scene's time. To bodies in slow motion, it moves faster."""
    return water if factor == 1 else _SpedUp(water, factor)
