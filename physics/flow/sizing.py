"""Chooses a flow's cell, and foresees whether one that the user has set will fit the limits."""

import math
from typing import NamedTuple

import numpy as np

from ..meshes.surface import enclosed_volume
from .frames import Plane
from .solver import MAX_CELLS, MAX_STEPS
from .sources import River, Sources, Spring

_SIZES = np.outer(10.0 ** np.arange(-4, 5), [1, 1.25, 2, 2.5, 4, 5]).ravel()  # m
_ACROSS = 22  # cells across a stream
_ACROSS_A_BLOCK = 50
_ACROSS_THE_GROUND = 40  # at least, the long way
_USUAL_CELLS = 150_000  # at most, that a cell is chosen for
_USUAL_STEPS = 16  # in a frame, likewise
_STREAM_WIDTH = 3.5  # m for 1 m³/s. It goes by the root (Lacey 1930 gives 4.8 for canals)
_SPREAD_DEPTH = 0.04  # m to which 1 m³/s thins out over open ground. It goes by the power 0.3
_SPREAD_OF_A_BLOCK = 12  # times its own area, that it comes to cover
_FASTEST_RIVER = 4.0  # m/s, over the whole of its width and depth. A generous guess
_SURE = 0.2  # of the area that it is likely to wet, which counts toward the limits
_SPARE = 1.6  # cells for each wet one


class Demand(NamedTuple):
    """What a flow is likely to come to."""

    detail: float  # m: the cell that shows its sources well
    area: float  # m² that it wets
    speed: float  # m/s, of its fastest signal
    least_area: float  # m² that it is all but sure to wet


def demand_of(
    sources: Sources, seconds: float, ground: tuple[float, float], gravity: float
) -> Demand:
    """`ground` is the length and the width of all that it could run on."""
    details, area, depth = [max(ground) / _ACROSS_THE_GROUND or 0.2], 0.0, 0.0
    springs = [*sources.springs, *map(_overflow, sources.rivers)]
    # A source takes the cells under it, even where there is no ground.
    least = sum(math.pi * spring.spread**2 for spring in springs)
    for spring in (each for each in springs if each.flow > 0):
        width = _STREAM_WIDTH * spring.flow**0.45
        details.append(max(width / _ACROSS, spring.spread / 5))
        area += spring.flow * seconds / (_SPREAD_DEPTH * spring.flow**0.3)
        depth = max(depth, width / 10)
    for river in sources.rivers:
        details.append(river.width / _ACROSS)
        plan = river.width * max(river.length, 2 * river.width)
        area, least, depth = area + plan, least + plan, max(depth, river.depth)
    for block in sources.blocks:
        size = np.ptp(block.mesh.vertices, axis=0)
        plan = abs(enclosed_volume(block.mesh.vertices, block.mesh.corners)) / max(size[2], 1e-9)
        details.append(min(math.sqrt(plan) / _ACROSS_A_BLOCK * 2, size[2] / 5))
        area, least, depth = area + _SPREAD_OF_A_BLOCK * plan, least + plan, max(depth, size[2])
    area = max(min(area, ground[0] * ground[1]), least)
    return Demand(min(details), area, 2.5 * math.sqrt(gravity * depth), max(least, _SURE * area))


def chosen_cell(demand: Demand, frame_time: float) -> float:
    least = math.sqrt(demand.area / _USUAL_CELLS), demand.speed * frame_time / _USUAL_STEPS
    return _rounded_up(max(demand.detail * 0.8, *least))


def why_unfit(demand: Demand, cell: float, frame_time: float, frames: int, most_bytes: int) -> str:
    """Which limit that cell passes, and one that would fit. `frames` are those that differ."""
    cells = _SPARE * demand.least_area / cell**2
    steps, held = demand.speed * frame_time / cell, cells * len(Plane) * 4 * frames
    for what, amount, limit in (
        ("cells", cells, MAX_CELLS),
        ("steps a frame", steps, MAX_STEPS),
        ("MB", held / 1e6, most_bytes / 1e6),
    ):
        if amount > limit:
            excesses = math.sqrt(cells / MAX_CELLS), steps / MAX_STEPS, math.sqrt(held / most_bytes)
            fits = _rounded_up(cell * max(excesses))
            return (
                f"would take {amount:,.0f} {what}, and the limit is {limit:,.0f}. "
                f"A Flow Cell of {fits:g} m would fit"
            )
    return ""


def _overflow(river: River) -> Spring:
    """What its bed cannot hold spreads as a spring's water does."""
    excess = max(river.flow - _FASTEST_RIVER * river.width * river.depth, 0)
    return Spring(river.name, (0, 0, 0), excess, 0)


def _rounded_up(size: float) -> float:
    return float(f"{_SIZES[min(int(np.searchsorted(_SIZES, size * 0.999)), len(_SIZES) - 1)]:.3g}")
