"""The time at which a crest first reaches each cell. Lines of equal time are the crests.

They slow over shallows, turn by Snell's law, and spread round whatever blocks them.
"""

import math

import numpy as np

from ..arrays import Array
from . import grids

NEVER = 1e7  # s that it takes to cross a cell that is blocked
_ROUNDS = 2  # of four sweeps, in which a crest can turn twice round
_OFFSHORE = 1.03  # times the least slowness on the border, up to which a cell is open sea


def from_the_border(crossing: Array, heading: float) -> Array:
    """`crossing` is the time to cross each cell. Straight crests come in where that is least."""
    least = min(each.min() for each in _sides(crossing))
    times, straight = np.full(crossing.shape, NEVER), _straight(crossing.shape, heading, least)
    slants = np.repeat([math.cos(heading), math.sin(heading)], 2)
    for time, cost, plain, across in zip(
        *map(_sides, (times, crossing, straight)), slants, strict=True
    ):
        # The bed is taken to go on unchanged past a side. Snell's law then gives the time along it.
        sums = np.cumsum(np.sqrt(np.maximum(cost**2 - (least * across) ** 2, 0)))
        start = np.where(cost < min(_OFFSHORE * least, NEVER), plain, NEVER)
        onward = np.minimum.accumulate(start - sums) + sums
        back = np.minimum.accumulate((start + sums)[::-1])[::-1] - sums
        np.minimum(time, np.minimum(onward, back), out=time)
    return _marched(times, crossing)


def from_within(crossing: Array, heading: float, is_open: Array) -> Array:
    """For water that the land encloses, whose waves rise in its deepest part."""
    least = crossing[is_open].min()
    is_source = is_open & (crossing < _OFFSHORE * least)
    return _marched(np.where(is_source, _straight(crossing.shape, heading, least), NEVER), crossing)


def _sides(grid: Array) -> list[Array]:
    return [grid[0], grid[-1], grid[:, 0], grid[:, -1]]


def _straight(shape: tuple[int, ...], heading: float, crossing: float) -> Array:
    x, y = np.indices(shape)
    return np.asarray((x * math.cos(heading) + y * math.sin(heading)) * crossing)


def _marched(times: Array, crossing: Array) -> Array:
    """Each row takes the quickest way from the one before it (Weber et al. 2008)."""
    side = np.empty(max(times.shape) + 2)
    for _ in range(_ROUNDS):
        for rows, costs in grids.sweeps(times, crossing):
            padded, means = side[: rows.shape[1] + 2], np.maximum(costs[1:], costs[:-1])
            means = np.where(means < NEVER, (costs[1:] + costs[:-1]) / 2, NEVER)
            padded[:] = np.inf
            for before, row, cost in zip(rows, rows[1:], means, strict=False):
                padded[1:-1] = before
                lead = np.maximum(before - np.minimum(padded[2:], padded[:-2]), 0)
                slant = np.minimum(lead / np.sqrt(np.maximum(cost**2 - lead**2, lead**2)), 1)
                np.minimum(row, before - slant * lead + cost * np.hypot(1, slant), out=row)
    return times
