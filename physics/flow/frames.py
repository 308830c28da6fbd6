"""One frame of a flow, as the row of float32 that nodes, bodies and scripts all read.

It opens with the numbers of `Head`. Then come those of `Slot` for each tile, those of `Fall` for
each stretch of a lip, and a whole `Plane` at a time of all the tiles' cells. The first tile is dry,
and stands for any that is missing. A float32 holds whole numbers of up to 24 bits exactly, so some
planes pack several values.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from . import falls
from .falls import Fall
from .lattice import TILE, Lattice
from .solver import WET, Flow
from .step import SHUT

NO_FLOW = np.empty(0, np.float32)
CELLS = TILE * TILE
FLOW_LEVELS, FLOW_STEP = 1 << 12, 1 / 64  # of each axis, about the middle one; m/s
WHITE_LEVELS = 1 << 7  # of the foam, the waves' amplitude and their sine
HIGHEST_WAVE = 4.0  # cells. The amplitude is stored as the root of its share of this
WET_BIT, SHOWN_BIT = 1, 2  # the cell is wet; the face from it to the next cells along x and y shows
MERGED_BIT = 4  # the cell is in another water, and hardly higher than that
FLAG_LEVELS = 1 << 3  # of those three bits together
_LEVEL_STEP = 2.0**-14  # m, to which heights are rounded, so that files compress
_THINNEST = 0.01, 0.01  # of a cell, and in m at most: the depth from which water shows
_FRINGE = 2  # cells of the banks into which the surface runs on
_CLIFF = 2.0  # the slope from which a fall takes the place of the surface
_SHORTEST_WAVE = 3.0  # cells, below which a standing wave does not show
# An amplitude stays under these shares: of the depth, and of its length plus the depth. By eye.
_SHOALING, _STEEPEST, _BOIL = 0.35, 0.045, 0.06


class Head(IntEnum):
    TILES, FALLS = 0, 1  # how many there are
    CELL, GRAVITY = 2, 3  # m; m/s²
    FIRST_FALL, FIRST_CELL = 4, 5
    SPLASH = 6  # as in `Looks`


class Slot(IntEnum):
    X, Y = 0, 1  # in tiles
    EAST, NORTH, NORTH_EAST = 2, 3, 4  # the numbers of the tiles beside it


class Plane(IntEnum):
    LEVEL = 0  # m. Round the water it runs on under the ground, which so cuts a smooth waterline
    BED = 1
    FLOW = 2  # along x, and then y
    WHITE = 3  # from the highest bits: foam, amplitude, sine, and the flags


class Looks(NamedTuple):
    """The user's factors on what shows. None of them changes how the water flows."""

    foam: float = 1
    ripples: float = 1
    splash: float = 1


def frame_of(flow: Flow, lips: Array, gravity: float, looks: Looks) -> Array:
    """`lips` are from falls.py."""
    lattice, cell, grids = flow.lattice, flow.cell, flow.grids
    depth, bed = flow.own_depth, flow.bed.height.astype(np.float32)
    thinnest = min(max(_THINNEST[0] * cell, WET), _THINNEST[1])
    is_wet = depth > thinnest
    if not is_wet.any():
        return NO_FLOW
    is_merged = flow.is_merged
    is_moving = is_wet | is_merged  # its surface runs on over another water, and fades there
    depth = np.maximum(depth, flow.merged_depth, dtype=np.float32)
    level, is_near = _with_fringe(flow, bed, depth, is_moving, thinnest)
    x, y = falls.velocity_of(flow)
    flags = WET_BIT * is_wet + SHOWN_BIT * _is_shown(lattice, level, bed, is_moving, is_near, cell)
    flags += MERGED_BIT * is_merged
    steps = [np.rint(np.clip(each * is_moving / FLOW_STEP, -2047, 2047)) for each in (x, y)]
    length = (x * x + y * y) * (2 * np.pi / gravity)  # of a wave that stands still
    highest = np.minimum(_SHOALING * depth + 0.1 * cell, _STEEPEST * length + _BOIL * depth)
    wave = np.minimum(grids["wave"], highest) * is_moving
    is_long = np.clip(length / (_SHORTEST_WAVE * cell) - 1, 0, 1)
    white = np.zeros_like(level)
    for share in (
        grids["foam"] * is_moving * looks.foam,
        np.sqrt(wave * (looks.ripples / HIGHEST_WAVE / cell)),
        0.5 - 0.5 * is_long * is_wet * np.sin(grids["phase"] / (grids["wave"] + 1e-9)),
    ):
        white = white * WHITE_LEVELS + np.rint(np.clip(share, 0, 1) * (WHITE_LEVELS - 2))
    heights = (np.rint(each * is_near / _LEVEL_STEP) * _LEVEL_STEP for each in (level, bed))
    velocity = (steps[0] + FLOW_LEVELS // 2) * FLOW_LEVELS + (steps[1] + FLOW_LEVELS // 2)
    planes = *heights, velocity, white * FLAG_LEVELS + flags.astype(np.float32)
    rows = np.flatnonzero(lattice.by_tile(is_near).any(axis=(1, 2)))
    return _packed(lattice, rows, planes, lips, cell, gravity, looks.splash)


def _with_fringe(
    flow: Flow, bed: Array, depth: Array, is_wet: Array, thinnest: float
) -> tuple[Array, Array]:
    """The level, carried on from the wet cells into those round them, and which cells have one."""
    lattice = flow.lattice

    def summed(grid: Array) -> Array:
        grid = grid + lattice.beside(grid, 0, 1) + lattice.beside(grid, 0, -1)
        return np.asarray(grid + lattice.beside(grid, 1, 0) + lattice.beside(grid, -1, 0))

    level, known = (bed + depth) * is_wet, is_wet.astype(np.float32)
    # Where the ground is lower, as ahead of a flood, the surface dips under it.
    floor = np.where(flow.bed.is_void, np.float32(SHUT), bed)
    sunk = np.minimum(depth * is_wet, flow.cell / 4)
    for ring in range(1, _FRINGE + 1):
        counts = summed(known)
        share = (1 - known) / np.maximum(counts, 1)
        sunk = sunk + summed(sunk) * share
        dip = ring * sunk
        is_new = (counts > 0) & (known == 0)
        carried = summed(level) * share
        carried = np.where(carried > floor + 2 * thinnest, floor - dip, carried)
        level = np.where(is_new, carried, level)
        known = (counts > 0).astype(np.float32)
    return level, (known > 0) & ~flow.bed.is_void


def _is_shown(
    lattice: Lattice, level: Array, bed: Array, is_wet: Array, is_near: Array, cell: float
) -> Array:
    """For each face of the mesh. None goes down a cliff, though one may be a wall of water."""

    def over_corners(combine: np.ufunc, grid: Array) -> Array:
        grid = combine(grid, lattice.beside(grid, 0, 1))
        return np.asarray(combine(grid, lattice.beside(grid, 1, 0)))

    highest_foot = over_corners(np.maximum, np.where(is_wet, bed, level))
    is_cliff = highest_foot - over_corners(np.minimum, level) > (_CLIFF + 0.5) * cell
    is_whole = over_corners(np.minimum, is_near.astype(np.float32)) > 0
    return np.asarray(is_whole & ~is_cliff & ~lattice.near_the_edge(1, (0, 1), (1, 1)))


def _packed(
    lattice: Lattice,
    rows: Array,
    planes: tuple[Array, ...],
    lips: Array,
    cell: float,
    gravity: float,
    splash: float,
) -> Array:
    numbers = np.zeros(len(lattice.keys) + 1, int)
    numbers[rows] = np.arange(1, len(rows) + 1)
    beside = (numbers[lattice.next_to(*way)[rows]] for way in ((1, 0), (0, 1), (1, 1)))
    slots = np.vstack([np.zeros(len(Slot)), np.column_stack([*lattice.tiles[:, rows], *beside])])
    strips = np.vstack([np.zeros(TILE, int), lattice.strips[rows]])
    first_fall = len(Head) + slots.size
    first_cell = first_fall + len(lips) * len(Fall)
    head = len(slots), len(lips), cell, gravity, first_fall, first_cell, splash
    cells = (each.reshape(-1, TILE).take(strips, axis=0) for each in planes)
    return np.concatenate([head, slots, lips, *cells], axis=None, dtype=np.float32)
