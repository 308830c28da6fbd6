"""Which points of a fine lattice lie inside a mesh, however untidy the mesh is.

Rays run through the lattice along all three axes. Each says where it is inside, or abstains if
it leaves through a hole, and the three vote. Coordinates are in cells: cell i spans [i, i + 1].
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array, expand
from ..meshes.surface import components

# Keeps rays off the edges and diagonals of regular meshes, where they would cross two triangles.
_RAY_OFFSET = 0.5 + np.array([1.2345e-4, -2.7183e-4, 1.7321e-4])
_TESTS_AT_ONCE = 2_000_000  # bounds the memory that long thin triangles take
_LEAKY = 0.08  # share of a room's boundary that has no face, from which it is open to the air
_HULL_BELOW = 0.05  # of a room's volume. With more than this below it, it is above the hull


@dataclass(frozen=True)
class Crossings:
    """Where the rays along one axis cross the mesh, in order of position."""

    cell: Array  # (n,) flat index of the first cell past the crossing
    offset: Array  # (n,) from that cell's near face, in (-0.5, 0.5]
    sign: Array  # (n,) +1 into the front of a face, -1 into its back
    triangle: Array  # (n,)


@dataclass(frozen=True)
class Interior:
    solid: Array  # bool lattice
    is_clean: bool  # closed, wound one way, and free of overlaps


def find_crossings(corners: Array, shape: tuple[int, ...], axis: int) -> Crossings:
    """Casts the rays along one axis. `corners` is (3 corners, 3 axes, triangles), in cells."""
    across = [(axis + 1) % 3, (axis + 2) % 3]
    flat = corners[:, across] - _RAY_OFFSET[across, None]
    first = np.ceil(flat.min(axis=0)).astype(np.int64)
    spans = np.floor(flat.max(axis=0)).astype(np.int64) - first + 1
    counts = spans[0] * spans[1]
    candidates = np.flatnonzero(counts)
    chunks = np.array_split(candidates, int(counts.sum()) // _TESTS_AT_ONCE + 1)

    found = []
    for chunk in chunks:
        owner, rank = expand(counts[chunk])
        triangle = chunk[owner]
        ray = first[:, triangle] + np.divmod(rank, spans[1, triangle])
        u, v = (flat[:, :, triangle] - ray).transpose(1, 0, 2)
        weights = u[[1, 2, 0]] * v[[2, 0, 1]] - v[[1, 2, 0]] * u[[2, 0, 1]]
        hit = (weights > 0).all(axis=0) | (weights < 0).all(axis=0)
        triangle, weights = triangle[hit], weights[:, hit]
        area = weights.sum(axis=0)
        along = (corners[:, axis][:, triangle] * weights).sum(axis=0) / area
        found.append(np.vstack([ray[:, hit], along, -np.sign(area), triangle]))

    rows = np.hstack(found)
    rows = rows[:, np.argsort(rows[2])]
    index = np.empty((3, rows.shape[1]), np.int64)
    index[across] = rows[:2]
    index[axis] = np.ceil(rows[2] - _RAY_OFFSET[axis])
    cell = np.asarray(np.ravel_multi_index(tuple(index), shape))
    return Crossings(cell, rows[2] - index[axis], rows[3].astype(np.int8), rows[4].astype(int))


def find_interior(crossings: list[Crossings], shape: tuple[int, ...]) -> Interior:
    votes, walls = np.zeros((2, *shape), np.int8)
    is_clean = True
    for axis, crossed in enumerate(crossings):
        winding = running_sum(crossed.cell, crossed.sign, shape, axis)
        passed = running_sum(crossed.cell, np.ones_like(crossed.sign), shape, axis)
        walls += passed > 0
        walls += passed < passed.take([-1], axis)
        odd = passed & 1 == 1
        balanced = winding.take([-1], axis) == 0
        # Winding counts overlapping parts once; parity survives faces that are flipped.
        inside = np.where(balanced, winding != 0, odd)
        votes += (2 * inside.astype(np.int8) - 1) * ~odd.take([-1], axis)
        is_clean &= bool(balanced.all()) and int(winding.max()) - int(winding.min()) <= 1
    # The air between two sails can win the vote, but lies open on more than one side.
    return Interior((votes > 0) & (walls >= 5), is_clean)


def find_dry(crossings: list[Crossings], solid: Array, up: int) -> Array:
    """The cells that rising water cannot reach at their own height: the solid and its hold.

    `up` is 0, 1 or 2 for +X, +Y or +Z, and 3, 4 or 5 for their opposites.
    """
    axis = up % 3
    barriers = [_barriers(crossed, solid, a) for a, crossed in enumerate(crossings)]
    floors = np.moveaxis(barriers.pop(axis), axis, 0)
    walls_a, walls_b = (np.moveaxis(barrier, axis, 0) for barrier in barriers)
    wet = np.zeros(solid.shape, bool)
    layers = np.moveaxis(wet, axis, 0)
    if up >= 3:
        floors = np.roll(floors, -1, axis=0)[::-1]
        walls_a, walls_b, layers = walls_a[::-1], walls_b[::-1], layers[::-1]

    layers[0] = True
    for level in range(1, len(layers)):
        seeds = layers[level - 1] & ~floors[level]
        layers[level] = _flood_layer(seeds, walls_a[level], walls_b[level])
    return ~wet


def find_pockets(crossings: list[Crossings], dry: Array, up: int) -> Array:
    """The dry cells that are only air, in the belly of a sail or the shade of an awning.

    A room is dry cells that no face parts. A hull may lack its lid, its base or a side. But above
    a hull, a room that is open at the side or below is such a pocket.
    """
    cells = np.flatnonzero(dry)
    strides = np.cumprod([1, *dry.shape[:0:-1]])[::-1]
    is_walled = np.zeros((3, dry.size), bool)  # between a cell and the one before it
    for axis, crossed in enumerate(crossings):
        is_walled[axis, crossed.cell] = True
    flat = dry.reshape(-1)
    joins = [flat[cells - strides[axis]] & ~is_walled[axis, cells] for axis in range(3)]
    run = np.zeros(dry.size, np.intc)  # unbroken rows along the last axis
    run[cells] = np.cumsum(~joins[2]) - 1
    pairs = np.hstack([[run[cells[joins[a]]], run[cells[joins[a]] - strides[a]]] for a in (0, 1)])
    pairs = pairs[:, np.diff(pairs, prepend=-1).any(axis=0)]
    room = components(run.max() + 1, pairs.T)[run[cells]]

    def total(values: Array) -> Array:
        return np.bincount(room, values, room.max() + 1)

    boundary, gaps = np.zeros((2, room.max() + 1))
    for way in range(6):  # numbered as `up` is
        beyond = cells + strides[way % 3] * (1 if way < 3 else -1)
        is_wall = is_walled[way % 3, np.maximum(cells, beyond)]
        is_gap = ~is_wall & ~flat[beyond]
        boundary += total(is_wall | is_gap)
        gaps += total(is_gap) * (way != up)

    height = np.unravel_index(cells, dry.shape)[up % 3]
    height = height if up < 3 else dry.shape[up % 3] - 1 - height
    floor = np.full(len(gaps), dry.shape[up % 3])
    np.minimum.at(floor, room, height)
    lower = np.concatenate([[0], np.cumsum(np.bincount(height, minlength=floor.max()))])[floor]
    is_pocket = (gaps > _LEAKY * boundary) & (lower > _HULL_BELOW * np.bincount(room))
    found = np.zeros(dry.size, bool)
    found[cells] = is_pocket[room]
    return found.reshape(dry.shape)


def open_to_sky(crossed: Crossings, dry: Array, up: int) -> Array:
    """The dry cells with no face above them. `crossed` runs along the axis of `up`."""
    axis = up % 3
    below = running_sum(crossed.cell, np.ones_like(crossed.sign), dry.shape, axis)
    return dry & (below == (below.take([-1], axis) if up < 3 else 0))


def running_sum(cells: Array, values: Array, shape: tuple[int, ...], axis: int) -> Array:
    steps = np.zeros(shape, np.int16)
    np.add.at(steps.reshape(-1), cells, values)
    return np.cumsum(steps, axis=axis, dtype=np.int16)


def _barriers(crossed: Crossings, solid: Array, axis: int) -> Array:
    """True where water cannot pass between a cell and the one before it."""
    blocked = solid | np.roll(solid, 1, axis)
    blocked.reshape(-1)[crossed.cell] = True
    return blocked


def _flood_layer(wet: Array, walls_a: Array, walls_b: Array) -> Array:
    """Spreads `wet` through a layer up to its walls, along rows and columns by turns."""
    rows, columns = wet.shape
    runs = (
        np.cumsum(walls_a, axis=0) + np.arange(columns) * (rows + 1),
        np.cumsum(walls_b, axis=1) + np.arange(rows)[:, None] * (columns + 1),
    )
    count = -1
    while count != (count := int(np.count_nonzero(wet))):
        for run in runs:
            reached = np.zeros((rows + 1) * (columns + 1), bool)
            reached[run[wet]] = True
            wet = reached[run]
    return wet
