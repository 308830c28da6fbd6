"""Makes the chart of chart.py from the ground's triangles."""

import math
from typing import NamedTuple

import numpy as np

from ..arrays import Array, saturate, smoothstep
from ..flow.sections import Triangles
from . import grids, rays, seabed, shore, travel
from .chart import CELL_ROWS, MARKS, OPEN, Head
from .seabed import DROP, RUN_UP, STEEP, Seabed
from .trains import Train

MOST_CELLS = 150_000  # in a chart with one layer
MOST_LAYERS = 5
_IN_A_LEE = 0.3  # of a train's height, that bends into any water which it can reach. By eye
_FOCUSED = 1.35  # the most that it grows where rays gather, as crests that cross do not add up
_FADE = 0.9  # wavelengths from the chart's edge, over which the open sea takes over
_POND = 1.5  # wavelengths across, under which an ocean raises no waves in water that is shut off
_WALL_CELLS = 2  # closed ones, between whose centres the face of a wall lies
_GENTLEST, _USUAL_SLOPE = 0.01, 0.1  # of a beach


class Coast(NamedTuple):
    chart: Array  # (rows, 3)
    shore: Triangles
    is_sand: Array  # for each of those


class Tide(NamedTuple):
    levels: Array  # m, at even steps through a shot. One stands for a level that stays
    start: float = 0  # s
    end: float = 0

    def layers(self, train: Train) -> Array:
        """The levels that are charted, about a wave's height apart."""
        count = min(math.ceil(np.ptp(self.levels) / train.height - 0.01) + 1, MOST_LAYERS)
        return np.linspace(self.levels.min(), self.levels.max(), count)


def chart_coast(
    ground: Triangles, train: Train, tide: Tide, within: Array | None = None
) -> Coast | None:
    """None if the waves meet no land. `within` (2, 2) bounds a water that is no ocean.

    Such a water has a coast only if it has a beach, as the walls of a pool reflect its waves.
    """
    levels = tide.layers(train)
    bounds = np.outer([-np.inf, np.inf], [1, 1]) if within is None else within
    band = shore.band_of(ground, levels, train, bounds)
    beaches = shore.beaches_of(band, levels, train)
    if within is not None and len(beaches) == 0:
        return None
    window = seabed.window_of(ground, train, levels, bounds, MOST_CELLS // (len(levels) + 1) * 2)
    if window is None:
        return None
    bed = seabed.read(ground, window, levels, train, beaches)
    layers = [_layer(bed, level, train, within is None) for level in levels.tolist()]
    strikes, spacing = shore.strikes_on(band, levels, train)
    head = np.zeros((len(Head), 3))
    head[Head.PLACE] = window.centres(0)[0], window.centres(1)[0], window.cell
    head[Head.SIZE] = *window.shape, len(levels)
    head[Head.TIDE] = levels[0], np.diff(levels).max(initial=0) or 1, train.period
    head[Head.STRIKES] = len(Head) + sum(map(len, layers)), len(strikes), spacing
    step = (tide.end - tide.start) / (MARKS - 1) or 1
    head[Head.MARKS] = head[Head.STRIKES, 0] + 2 * len(strikes), tide.start, step
    marks = np.maximum.accumulate(tide.levels)[
        np.linspace(0, len(tide.levels) - 1, MARKS).astype(int)
    ]
    rows = [head, *layers, strikes.reshape(-1, 3), np.outer(marks, [1, 0, 0])]
    return Coast(np.vstack(rows).astype(np.float32), band, shore.is_sand(band, train))


def _layer(bed: Seabed, level: float, train: Train, is_ocean: bool) -> Array:
    cell, length = bed.window.cell, train.wavelength
    steering, depth = seabed.depths(bed, level, train)
    is_blocked = bed.is_wall | (steering < -RUN_UP * train.height - STEEP * cell * 0.3)
    is_wet = (steering > 0) & ~is_blocked
    crossing = np.where(is_blocked, travel.NEVER, train.slowness(steering) * cell)

    # 1. When the crests come, and how high.
    times = travel.from_the_border(crossing, train.heading)
    exposure = np.clip(rays.exposure(steering, is_blocked, train, cell), _IN_A_LEE, _FOCUSED)
    is_shut_off = is_wet & (times > travel.NEVER / 2)
    if is_shut_off.sum() * cell**2 > (_POND * length) ** 2 * is_ocean:
        own = travel.from_within(crossing, train.heading, is_shut_off)
        is_enclosed = own < np.minimum(times, travel.NEVER / 2)
        times, exposure = np.where(is_enclosed, own, times), np.where(is_enclosed, 1, exposure)
    is_reached = (times < travel.NEVER / 2) & ~is_blocked
    if not (is_sea := is_reached & is_wet).any():
        is_sea, times = ~is_sea, 0 * times

    # 2. The land takes what the nearest sea has.
    source, gap = grids.nearest(is_sea)
    steepness = np.hypot(*np.gradient(depth, cell))
    to_waterline = np.minimum(depth / np.maximum(steepness * cell, 1e-9), 1) * crossing
    landing = (times + np.clip(to_waterline, 0, crossing[is_sea].max()))[source]
    delay = np.where(is_sea, times, grids.mean_near(landing, ~is_sea & (gap < 12), 1, landing))
    # A wall takes the first and highest crest near it, and not one that has come round behind it.
    struck, exposure = np.where(is_sea, times, travel.NEVER), exposure[source]
    for _ in range(_WALL_CELLS):
        struck = np.where(is_blocked, grids.lowest_round(struck + crossing[source]), struck)
        exposure = np.where(is_blocked, -grids.lowest_round(-exposure), exposure)
    delay = np.where(is_blocked & (struck < travel.NEVER / 2), struck, delay)
    inland = np.where(
        is_reached, np.maximum(times - delay, 0), gap * train.slowness(0 * gap) * cell
    )
    inland *= ~(bed.is_wall | (depth > 0))
    ways = np.array(np.gradient(grids.blurred(delay + inland, 1)))
    ways /= np.maximum(np.hypot(*ways), 1e-12)
    exposure = grids.blurred(exposure, 1) * (is_reached | is_blocked)

    # 3. The open sea comes back away from the shallows, and at the chart's edge.
    room = grids.slope_limited(np.maximum(depth, 0) * ~bed.is_wall, DROP * cell)
    x, y = (np.minimum(np.arange(n), np.arange(n)[::-1]) * cell for n in bed.window.shape)
    within = np.outer(*(smoothstep(each / (_FADE * length)) for each in (x, y)))
    room = np.minimum((room + length * (1 - within) ** 2) / (within + 1e-9), OPEN)
    calm = 1 - within * saturate(1 - np.maximum(exposure, _IN_A_LEE))
    slope = _beach_slope(depth, steepness, train, cell)
    rows = np.dstack([level - depth, delay, inland, *ways, slope, exposure, room, calm])
    return rows.reshape(CELL_ROWS * depth.size, 3)


def _beach_slope(depth: Array, steepness: Array, train: Train, cell: float) -> Array:
    """The geometric mean from the breakers to the waterline. Rocks and dunes hardly count."""
    width = train.height + np.minimum(steepness, STEEP) * cell
    weights = saturate(1 - abs(depth - train.height / 2) / width) / (1 + (steepness / 0.2) ** 4)
    logs, radius = np.log(np.clip(steepness, _GENTLEST, STEEP)), 0.06 * train.wavelength / cell + 1
    wide = grids.mean_near(logs, weights, 5 * radius, math.log(_USUAL_SLOPE))
    return np.exp(grids.mean_near(logs, weights, radius, wide))
