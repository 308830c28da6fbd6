"""Finds the part of the ground that a train feels, and reads its height on a grid."""

import math
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..flow import sections
from ..flow.sections import Triangles, Window
from ..water.crossings import slices
from . import grids
from .trains import Train

DEEP = 0.3  # wavelengths of depth, from which the bed changes a wave's speed by under 5%
RUN_UP = 2.0  # wave heights: the most that swash climbs (Battjes 1974)
STEEP = 0.7  # the slope from which ground is a rock or a wall, and no beach
DROP = 0.35  # the slope at which the bed is taken to fall away past the ground's edge
_SHOAL = 0.1  # wavelengths of depth, within which some ground must lie to make a coast
_SHELF = 4.0  # wavelengths from the shallows, as far as the bed is read
_MARGIN = 1.2  # wavelengths round that, in which the open sea takes over
_LEE = 5.0  # wavelengths behind the land, as far as it shelters
_LEVEL = 0.005  # the slope under which the ground's edge has less and less of a downhill
_ROCK, _WIDEST_ROCK = 4.0, 6  # wave heights in radius, up to which a rise is a rock; and cells
_GAP = 0.3  # wave heights of air under a solid, from which waves pass under it
_FINEST = 0.01  # wavelengths across a cell


class Seabed(NamedTuple):
    window: Window
    height: Array  # m, of the ground. It is NaN where there is none
    is_wall: Array  # a steep face crosses the water's level just beside the cell


def window_of(
    ground: Triangles, train: Train, levels: Array, within: Array, most_cells: int
) -> Window | None:
    """None if no ground is shallow enough. `within` (2, 2) bounds the water in plan."""
    length, low, top = train.wavelength, levels[0], levels[-1] + RUN_UP * train.height
    shelf = _points_between(ground, low - DEEP * length, top)
    highest = min(shelf[:, 2].max(initial=-np.inf), low)
    if highest < low - _SHOAL * length:
        return None
    shallows = _box(_points_between(ground, highest - train.height / 2, top))
    box = _overlap(_box(shelf), _wider(shallows, _SHELF * length))
    lee = min(_LEE * length, 2 * np.ptp(shallows, axis=0).max())
    behind = shallows + lee * np.array([math.cos(train.heading), math.sin(train.heading)])
    box = _overlap(_box(np.vstack([box, behind])), within)
    if (box[0] > box[1]).any():
        return None
    box = _wider(box, _MARGIN * length)
    cell = max(_FINEST * length, math.sqrt(np.ptp(box, axis=0).prod() / most_cells))
    columns, rows = np.maximum(np.ceil(np.ptp(box, axis=0) / cell).astype(int), 4).tolist()
    return Window(np.floor(box[0] / cell).astype(int), (columns, rows), cell)


def read(ground: Triangles, window: Window, levels: Array, train: Train, beaches: Array) -> Seabed:
    """What has air under it is no ground, as a deck or a tree's crown.

    Terrain that is a sheet has only air under it too, and so may a beach that is a slab. `beaches`
    are the solids that have a gentle waterline.
    """
    spans, height = sections.columns(ground, window, np.empty(0)), np.full(window.shape, -np.inf)
    solid, gap = ground.solid[spans.triangle], (spans.low - levels[-1]) / train.height
    is_wading = (ground.vertices[:, 2] < levels[-1]).take(ground.corners).any(axis=1)
    is_ashore = ~np.isin(solid, np.unique(ground.solid[is_wading]))
    is_deck = (spans.high > spans.low) & (gap > np.where(np.isin(solid, beaches), RUN_UP, _GAP))
    is_roof = is_deck | is_ashore & (gap > RUN_UP)
    np.maximum.at(height.ravel(), spans.cell[~is_roof], spans.high[~is_roof])
    is_wall = np.zeros(window.shape, bool)
    for axis in range(2):
        walls = sections.walls(ground, window, axis)
        before = walls.cell[(walls.low < levels[0]) & (walls.high > levels[-1])]
        after = np.minimum(before + (1 if axis else window.shape[1]), is_wall.size - 1)
        is_wall.flat[before] = is_wall.flat[after] = True
    return Seabed(window, np.where(np.isfinite(height), height, np.nan), is_wall)


def depths(bed: Seabed, level: float, train: Train) -> tuple[Array, Array]:
    """The depth that steers the waves, and the one that breaks them. Both are below 0 on land.

    Where there is no ground, the first goes on as at the nearest place that has some. So a beach
    that just ends does not bend its waves round that end. Only downhill does it fall away.
    """
    depth, is_void, cell = level - bed.height, np.isnan(bed.height), bed.window.cell
    steering = breaking = np.where(is_void, train.wavelength, depth)
    if is_void.any() and (is_wet := depth > 0).any():
        source, gap = grids.nearest(is_wet)
        edge, gap, radius = (
            depth[source],
            np.maximum(gap - 1, 0) * cell,
            0.1 * train.wavelength / cell,
        )
        downhill = np.array(
            [each[source] for each in np.gradient(grids.blurred(edge, radius), cell)]
        )
        downhill /= np.maximum(np.hypot(*downhill), _LEVEL)
        outward = ((np.indices(depth.shape) - np.array(source)) * downhill).sum(axis=0) * cell
        beyond = edge + DROP * grids.blurred(np.maximum(outward, 0), 1)
        steering, breaking = (np.where(is_void, e, depth) for e in (beyond, edge + DROP * gap))
    # Waves meet a rock or a wall at the depth before it. So rocks go, and walls are cut back.
    radius = min(math.ceil(_ROCK * train.height / cell), _WIDEST_ROCK)
    steering, breaking = (grids.without_pits(each, radius) for each in (steering, breaking))
    for _ in range(2):
        lowest = -grids.lowest_round(-breaking)
        is_steep = (lowest - breaking > 1.5 * STEEP * cell) & (breaking < train.height)
        breaking = np.where(is_steep, lowest, breaking)
    return steering, breaking


def _points_between(ground: Triangles, low: float, high: float) -> Array:
    """The corners (n, 3) of what lies between two heights."""
    vertices, heights = ground.vertices, ground.vertices[:, 2]
    *_, one, other = slices(vertices, ground.corners, np.array([low, high]), 2)
    return np.vstack([vertices[(heights >= low) & (heights <= high)], one, other])


def _box(points: Array) -> Array:
    return np.array([points[:, :2].min(axis=0), points[:, :2].max(axis=0)])


def _wider(box: Array, margin: float) -> Array:
    return box + np.array([[-margin], [margin]])


def _overlap(one: Array, other: Array) -> Array:
    return np.array([np.maximum(one[0], other[0]), np.minimum(one[1], other[1])])
