"""Finds the hollow of a mesh that holds the most water, as points of a lattice."""

from typing import NamedTuple

import numpy as np

from ..arrays import Array, length
from ..errors import Refusal
from ..meshes.surface import components, normals
from .crossings import Axes, crossings, links_cut, spread

_SEARCH = (112, 112, 72)  # points along each axis of the whole mesh
_SPILL_LAYERS = 32  # between the last layer that holds and the first that spills
_FACES, _COARSE_FACES = (
    14_000,
    2000,
)  # about as many squares of the last lattice cover the hollow's box
_COUNTS = (24, 160)  # the fewest and the most of its points along an axis
_DRAIN = 0.1  # a hole in the floor is plugged, up to this share of the widest layer's area
_FEWEST_POINTS = 100  # in a hollow; fewer are a dent
_WALL_SLOPE = 0.5  # the cosine of 60°: a steeper face is a wall
_WALL_SHARE = 0.2  # of its area in walls, from which a mesh is taken for a vessel. By eye


class Hollow(NamedTuple):
    axes: Axes  # the last layer but one is where it would spill
    is_inside: Array  # (x, y, z), and False all round the outside


def find_hollow(vertices: Array, triangles: Array) -> tuple[Hollow, Hollow]:
    """On a fine lattice and on a coarse one.

    `vertices` are as they stand in the world. A Refusal's text lacks its subject.
    """
    low, high = vertices.min(axis=0), vertices.max(axis=0)
    if (high - low).min() <= 1e-6 * (high - low).max():
        raise Refusal("is flat, so it holds no water")
    x, y, z = spread(low, high, _SEARCH)
    layers = np.flatnonzero(_held(vertices, triangles, (x, y, z)).any(axis=(0, 1)))
    first, last = layers[0], layers[-1]
    z = np.append(z[first - 1 : last], np.linspace(z[last], z[last + 1], _SPILL_LAYERS))
    held = np.nonzero(_held(vertices, triangles, (x, y, z)))

    low = np.array([axis[each.min() - 1] for axis, each in zip((x, y, z), held, strict=True)])
    high = np.array([x[held[0].max() + 1], y[held[1].max() + 1], z[held[2].max()]])
    fine = _within(vertices, triangles, low, high, _FACES)
    try:
        return fine, _within(vertices, triangles, low, high, _COARSE_FACES)
    except Refusal:  # it is too narrow for that
        return fine, fine


def _within(vertices: Array, triangles: Array, low: Array, high: Array, faces: int) -> Hollow:
    extent = high - low
    cell = np.sqrt(2 * extent @ np.roll(extent, 1) / faces)
    counts = np.clip(extent / cell, *_COUNTS).astype(int)
    # The first lattice may have missed a cove. And the layer at the brim must not lie above it.
    margin = 0.03 * extent
    x, y = spread(low - margin, high + margin, counts[:2])
    z = high[2] + extent[2] / counts[2] * (np.arange(-counts[2] - 1, 2) - 1e-3)
    is_inside = _held(vertices, triangles, (x, y, z), ceiling=len(z) - 1)
    top = np.flatnonzero(is_inside.any(axis=(0, 1)))[-1]
    return Hollow((x, y, z[: top + 2]), is_inside[:, :, : top + 2])


def _held(vertices: Array, triangles: Array, axes: Axes, ceiling: int = -1) -> Array:
    """The points under the highest level that does not spill. The layer `ceiling` always does."""
    shape = tuple(map(len, axes))
    is_cut = np.zeros((3, *shape), bool)  # the link from each point to the next along each axis
    for axis in range(3):
        before, is_within = links_cut(crossings(vertices, triangles, axes, axis), axes, axis)
        is_cut[axis][tuple(before[:, is_within])] = True
    region = _regions(is_cut)
    count = int(region.max()) + 1
    area, layer = np.bincount(region.ravel()), np.zeros(count, int)
    layer[region] = np.arange(shape[2])
    is_open = np.zeros(count, bool)
    for side in (region[[0, -1]], region[:, [0, -1]], region[:, :, [0, ceiling]]):
        is_open[side] = True

    pairs, widths = _pairs(region[:, :, :-1], region[:, :, 1:], ~is_cut[2, :, :, :-1], count)
    is_drain = is_open[pairs[:, 0]] & ~is_open[pairs[:, 1]]
    drained = np.bincount(pairs[is_drain, 1], widths[is_drain], count)
    volume = area * np.gradient(axes[2])[layer]
    chosen = _fullest(pairs[~is_drain], layer, area, volume, is_open, drained)
    if area[chosen].sum() < _FEWEST_POINTS:
        is_floorless = drained.sum() > 0.25 * area[~is_open].max(initial=1)
        raise Refusal(_why_none(vertices, triangles, is_floorless))
    if drained[chosen].any():  # the plug sits at the top of the pipe
        by_layer = np.bincount(layer[chosen], area[chosen])
        chosen &= layer >= np.argmax(by_layer > 1.5 * drained[chosen].sum())
    return chosen[region]


def _regions(is_cut: Array) -> Array:
    """Numbers the parts of each layer that no wall divides. Runs along x come first, for speed."""
    starts = np.roll(is_cut[0], 1, axis=0)
    starts[0] = True
    run = (np.cumsum(starts.T, dtype=np.intc).reshape(starts.T.shape) - 1).T
    count = int(run.max()) + 1
    pairs, _ = _pairs(run[:, :-1], run[:, 1:], ~is_cut[1, :, :-1], count)
    return np.unique(components(count, pairs), return_inverse=True)[1][run]


def _pairs(first: Array, second: Array, is_linked: Array, count: int) -> tuple[Array, Array]:
    """Each linked pair of numbers below `count` once (n, 2), and how many links it has."""
    keys = (first.T.astype(np.int64) * count + second.T)[is_linked.T]
    starts = np.flatnonzero(np.diff(keys, prepend=-1))  # most are the same as their neighbour
    found, group = np.unique(keys[starts], return_inverse=True)
    links = np.bincount(group, np.diff(starts, append=len(keys)))
    return np.column_stack(np.divmod(found, count)), links


def _fullest(
    pairs: Array, layer: Array, area: Array, volume: Array, is_open: Array, drained: Array
) -> Array:
    """Raises the level a layer at a time, and gives the regions of the largest pool that spills.

    One that never does is sealed, as the inside of a solid wall is.
    """
    count = len(layer)
    best, most = np.zeros(count, bool), 0.0
    pool, holds = np.arange(count), np.zeros(count, bool)
    for level in range(layer.max() + 1):
        joined = components(count, pool[pairs[layer[pairs[:, 1]] == level]])[pool]
        widest = np.zeros(count)
        np.maximum.at(widest, joined, area)
        leaks = np.bincount(joined, drained, count) > _DRAIN * widest
        leaks[joined[is_open]] = True
        spilt = np.bincount(pool, volume * (holds & leaks[joined]), count)
        if spilt.max() > most:
            best, most = pool == spilt.argmax(), spilt.max()
        pool, holds = joined, ~leaks[joined] & (layer <= level)
    return best


def _why_none(vertices: Array, triangles: Array, is_floorless: bool) -> str:
    """A hill is open underneath as an upturned glass is, but has no walls."""
    faces = normals(vertices, triangles)
    area = length(faces)
    if not is_floorless:
        return "has no hollow that is open to the air and would hold water"
    if area[abs(faces[:, 2]) < _WALL_SLOPE * area].sum() < _WALL_SHARE * area.sum():
        return "slopes away on every side, so water would run off it. Give it a hollow"
    return "is open underneath, so water would run out. Turn it upright, or give it a floor"
