"""Where rain stands on uneven ground.

Each vertex drains to a hollow. A hollow fills up to its lowest pass, and what spills raises one
level in the whole dip that it is part of, up to where that dip spills in turn.
"""

import numpy as np

from ..arrays import Array, length
from ..meshes import surface
from ..water.levels import Slabs

STAGES = np.array([0, 1e-4, 6e-4, 2.5e-3, 1e-2, 6e-2])  # m of rain, at which depths are found
_DRY = -0.05  # m: the least depth that is stored
_SKIN = 3e-4  # m of water that a hollow's grain hides
_MOST_STEPS = 400


def depths(vertices: Array, triangles: Array, caught: Array) -> Array:
    """(vertices, stages): the level over each vertex, which is negative on the bank.

    `triangles` are those that face up, and `caught` is the area whose rain each vertex gets.
    """
    count, height = len(vertices), vertices[:, 2].astype(float)
    found = np.full((count, len(STAGES)), _DRY, np.float32)
    if len(triangles) == 0 or np.ptp(height[triangles]) < _SKIN:
        return found
    edges, sides = surface.edges_of(triangles, count)
    plan = abs(surface.normals(vertices, triangles)[:, 2]) / 6
    area = np.bincount(triangles.ravel(), plan.repeat(3), count)
    hollow = _hollows(vertices, edges)

    between = edges[hollow[edges[:, 0]] != hollow[edges[:, 1]]]
    source, target = hollow[np.vstack([between, between[:, ::-1]])].T
    passes = np.tile(height[between].max(axis=1), 2)
    border = edges[np.bincount(sides.ravel()) == 1].ravel()
    outlet = _least(count, hollow[border], height[border])
    rim = np.minimum(outlet, _least(count, source, passes))
    brim = outlet  # how high water can stand in each hollow before it leaves the surface
    for _ in range(_MOST_STEPS):
        lower = np.minimum(brim, _least(count, source, np.maximum(passes, brim[target])))
        if (lower == brim).all():
            break
        brim = lower
    top = height.max()
    rim, brim = np.minimum(rim, top), np.minimum(brim, top)
    is_sunk = passes < np.minimum(brim[source], brim[target])
    dip = surface.components(count, np.column_stack([source, target])[is_sunk])[hollow]

    for stage, rain in enumerate(STAGES):
        own, spilt = _filled(hollow, height, area, rim[hollow], caught * rain)
        floor = np.maximum(height, own)
        shared, _ = _filled(dip, floor, area, brim[hollow], spilt)
        # A dip's level starts at its lowest puddle, which may be under this one.
        found[:, stage] = np.maximum(np.maximum(own, shared) - height - _SKIN, _DRY)
    found[area == 0] = _DRY
    return found


def stage_weights(rain: Array) -> Array:
    """(n, stages): how to mix the depths, after so much rain. They go by its root, as in a bowl."""
    return np.column_stack([np.interp(rain**0.5, STAGES**0.5, row) for row in np.eye(len(STAGES))])


def _hollows(vertices: Array, edges: Array) -> Array:
    """For each vertex, one that stands for the hollow that it drains to."""
    upper, lower = np.vstack([edges, edges[:, ::-1]]).T
    drop = vertices[upper] - vertices[lower]
    slope = drop[:, 2] / (length(drop) + 1e-30)
    order = np.flatnonzero(slope > 0)
    order = order[np.argsort(slope[order])]
    own = np.arange(len(vertices))
    drain = own.copy()
    drain[upper[order]] = lower[order]  # the last one assigned, the steepest, stays
    flat = edges[(drain == own)[edges].all(axis=1)]
    return surface.components(len(own), np.vstack([np.column_stack([own, drain]), flat]))


def _least(count: int, rows: Array, values: Array) -> Array:
    least = np.full(count, np.inf)
    np.minimum.at(least, rows, values)
    return least


def _filled(
    group: Array, floor: Array, area: Array, limit: Array, water: Array
) -> tuple[Array, Array]:
    """For each vertex, the level in its group, and its share of the water that did not fit."""
    count = len(group)
    volume, brim = np.bincount(group, water, count), _least(count, group, limit)
    rows = np.flatnonzero(floor < brim[group])
    slabs = Slabs(floor[rows], brim[group[rows]], area[rows], group[rows])
    room = slabs.under(brim)[0]
    level = np.where(room > 0, slabs.level_of(volume) if len(rows) else 0, brim)
    spilt = np.maximum(volume - room, 0) / (volume + 1e-30)
    return level[group], water * spilt[group]
