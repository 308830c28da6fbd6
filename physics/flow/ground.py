"""Reads the ground under a flow's tiles as the water comes to them.

A cell may have several floors, as under a bridge. It takes the highest that is no higher than the
water that arrives, but none under ground that the water has already run on. So a roof is ground
only for water that starts on it.
"""

from collections.abc import Callable, Iterable
from enum import IntEnum
from itertools import compress
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from . import sections
from .lattice import TILE, keys_of, tiles_of
from .sections import NARROWEST_GAP, Triangles, Window
from .step import SHUT

BLOCK = 4  # tiles along the edge of what is read at once
_MOST_FLOORS = 8  # over one cell, from the lowest up
_INLET_CELLS = 24  # across the square in which the ground round a source is looked at
_INLET_SHARE = 0.1  # of that square, that must be ground
_CELLS = np.indices((TILE, TILE)).reshape(2, 1, -1)

TrianglesIn = Callable[[Array], Triangles]  # those that may reach into a box (2, 2) in plan
_Name = tuple[float, int, frozenset[int]]  # of a block: its cell, its key, and the hollow solids
Blocks = dict[_Name, list[Array]]  # the floors of each, and its walls each way


class Layer(IntEnum):
    """Heights for each cell, which are infinite where there is no such thing."""

    BED = 0
    LID, LID_TOP = 1, 2  # of the first solid over the bed
    WALL_X, WALL_X_TOP = 3, 4  # of the first steep face on the way to the next cell
    WALL_Y, WALL_Y_TOP = 5, 6


class Footing(NamedTuple):
    """What a point has under it."""

    floor: float  # NaN if it has none
    is_buried: bool


class Ground:
    def __init__(self, cell: float, triangles_in: TrianglesIn, known: Blocks | None = None) -> None:
        """`known` is shared with whatever else reads the same triangles."""
        self.cell, self.triangles_in = cell, triangles_in
        self.blocks: Blocks = {} if known is None else known
        self._asked: set[_Name] = set()
        self._trodden: set[float] = set()  # the solids that water has run on
        self._hollow: set[int] = set()  # those that water has started within, as rooms
        # Each is a place, and how far round it the edge is shut, or those solids are left out.
        self._inlets: list[tuple[Array, float]] = []
        self._backdrops: list[tuple[Array, float, list[float]]] = []

    @property
    def boxes(self) -> Array:
        """(n, 2, 2): all that has been asked for."""
        return _boxes_of(self._asked)

    def copy(self, cell: float, triangles_in: TrianglesIn) -> "Ground":
        other = Ground(cell, triangles_in, self.blocks)
        other._trodden, other._hollow = set(self._trodden), set(self._hollow)
        other._inlets, other._asked = list(self._inlets), set(self._asked)
        other._backdrops = list(self._backdrops)
        return other

    def forget(self, box: Array) -> None:
        """All that has been read in a box (2, 2), where the ground has changed."""
        boxes = _boxes_of(self.blocks)
        is_kept = ~((boxes[:, 0] <= box[1]) & (boxes[:, 1] >= box[0])).all(axis=1)
        self.blocks = dict(compress(self.blocks.items(), is_kept))

    def tread(self, solids: Iterable[int]) -> None:
        """Water is to run on these, and never under them."""
        self._trodden.update(solids)

    def stand_on(self, point: Array, leeway: float, may_be_indoors: bool = False) -> Footing:
        """Where a source is. It may lie `leeway` metres under its floor."""
        window = Window(np.floor(point[:2] / self.cell).astype(int), (1, 1), self.cell)
        mesh = self.triangles_in(window.box)
        _, heights, triangles, facing = sections.crossings_of(mesh, window)
        solids, is_over = mesh.solid[triangles], heights > point[2] + leeway
        for solid in np.unique(solids).tolist():
            over, under = (facing[(solids == solid) & each].sum() for each in (is_over, ~is_over))
            if over * under < 0 and (over < 0 or may_be_indoors):  # a room's normals point in
                self._hollow.add(solid)
        spans = sections.columns(mesh, window, np.array(list(self._hollow)))
        is_under = spans.high <= point[2] + leeway
        is_within = ~is_under & (spans.low < point[2])
        if is_within.any() or not is_under.any():
            return Footing(np.nan, len(spans.high) > 0)
        self._trodden.add(float(mesh.solid[spans.triangle[is_under][-1]]))
        return Footing(float(spans.high[is_under][-1]), False)

    def let_in_at(self, place: Array, reach: float) -> None:
        """Shuts the ground's edge round a source where a valley comes in over that edge.

        The ground is cut from a larger one there, which would not let the water run back out.
        """
        cell = 2 * reach / _INLET_CELLS
        corner = np.round((place[:2] - reach) / cell).astype(int)
        window = Window(corner, (_INLET_CELLS, _INLET_CELLS), cell)
        mesh = self.triangles_in(window.box)
        cells, heights, triangles, _ = sections.crossings_of(mesh, window)
        is_ground = np.isin(mesh.solid[triangles], list(self._trodden))
        ground = np.full(window.shape, -np.inf)
        np.maximum.at(ground.ravel(), cells[is_ground], heights[is_ground])
        is_there = np.isfinite(ground)
        is_edge = is_there & np.any(np.gradient(is_there.astype(float)), axis=0)
        lowest = np.where(is_there, ground, np.inf)
        way_on = min(lowest[[0, -1]].min(), lowest[:, [0, -1]].min())  # out of the square
        is_wide = is_edge.any() and is_there.mean() > _INLET_SHARE
        if is_wide and way_on < ground[is_edge].min() - 1e-3 * reach:
            self.shut_edge(place, reach)

    def shut_edge(self, place: Array, reach: float) -> None:
        self._inlets.append((place[:2], reach))

    def leave_out(self, solids: list[float], place: Array, reach: float) -> None:
        """Round that place they are no ground."""
        self._backdrops.append((place[:2], reach, solids))

    def solids_under(self, cell: Array, height: float) -> set[float]:
        """All that have a face under that height, even where they touch or overlap."""
        window = Window(cell, (1, 1), self.cell)
        mesh = self.triangles_in(window.box)
        _, heights, triangles, _ = sections.crossings_of(mesh, window)
        return set(mesh.solid[triangles[heights < height]].tolist())

    def solids_at(self, cells: Array) -> Array:
        """(n, floors): those of the cells (2, n), from the lowest up, and then infinity."""
        size, found = BLOCK * TILE, np.full((cells.shape[1], _MOST_FLOORS + 1), np.inf)
        blocks, (x, y) = keys_of(cells // size), cells % size
        for block in np.unique(blocks).tolist():
            rows, solids = blocks == block, self._block(block)[0][2]
            found[rows, : solids.shape[1]] = solids[x[rows] * size + y[rows]]
        return found

    def floors_at(self, cells: Array, level: float) -> Array:
        """The beds that those cells (2, n) would have."""
        keys, row = np.unique(keys_of(cells // TILE), return_inverse=True)
        return np.asarray(self.read(keys, np.full(len(keys), level))[Layer.BED, row, *cells % TILE])

    def read(self, keys: Array, levels: Array) -> Array:
        """(layers, tiles, TILE, TILE). `levels` are those of the water that comes to each."""
        tiles, found = tiles_of(keys), np.empty((len(Layer), len(keys), TILE * TILE))
        blocks, block_of = np.unique(keys_of(tiles // BLOCK), return_inverse=True)
        x, y = (tiles % BLOCK * TILE)[:, :, None] + _CELLS
        solids = np.empty(x.shape)  # of the beds
        for number, block in enumerate(blocks.tolist()):
            rows = np.flatnonzero(block_of == number)
            cells = (x[rows] * (BLOCK * TILE) + y[rows]).ravel()
            floors, *walls = (each[:, cells] for each in self._block(block))
            chosen = self._choose(floors, levels[rows].clip(max=SHUT).repeat(TILE * TILE))
            _, bed, solid = _picked(floors, chosen)
            solids[rows] = solid.reshape(len(rows), -1)
            clear = bed[:, None] + NARROWEST_GAP * self.cell
            steep = (_picked(each, (each[1] > clear).argmax(axis=1)) for each in walls)
            layers = np.vstack([bed, _picked(floors, chosen + 1)[:2], *steep])
            found[:, rows] = layers.reshape(len(Layer), len(rows), -1)

        def within(place: Array, reach: float) -> Array:
            offset = (tiles[:, :, None] * TILE + _CELLS + 0.5) * self.cell - place[:, None, None]
            return np.asarray(abs(offset).max(axis=0) < reach)

        for place, reach, left_out in self._backdrops:
            found[:, np.isin(solids, left_out) & within(place, reach)] = np.inf
        for place, reach in self._inlets:
            found[Layer.BED, np.isinf(found[Layer.BED]) & within(place, reach)] = SHUT / 2
        return found.reshape(len(Layer), -1, TILE, TILE)

    def _choose(self, floors: Array, levels: Array) -> Array:
        low, high, solid = floors
        reached = np.maximum((high <= levels[:, None]).sum(axis=1) - 1, 0)
        if high.shape[1] == 2:  # no cell has a choice
            return reached
        bottom, top, taken = _picked(floors, reached)
        is_sheet = (top <= levels) & (top - NARROWEST_GAP * self.cell < bottom)
        self._trodden.update(np.unique(taken[is_sheet]).tolist())
        is_repeat = np.tril(solid[:, :, None] == solid[:, None, :], -1).any(axis=2)
        is_base = np.isin(solid, list(self._trodden)) & ~is_repeat
        return np.asarray(np.maximum(reached, (is_base * np.arange(low.shape[1])).max(axis=1)))

    def _block(self, key: int) -> list[Array]:
        self._asked.add(name := (self.cell, key, frozenset(self._hollow)))
        if name not in self.blocks:
            size = BLOCK * TILE
            window = Window(tiles_of(np.array(key)) * size, (size, size), self.cell)
            mesh = self.triangles_in(window.box)
            floors = sections.columns(mesh, window, np.array(list(self._hollow)))
            found = [(floors, [floors.low, floors.high, mesh.solid[floors.triangle]])]
            found += [(w := sections.walls(mesh, window, axis), [w.low, w.high]) for axis in (0, 1)]
            self.blocks[name] = [sections.stacked(*e, size * size, _MOST_FLOORS) for e in found]
        return self.blocks[name]


def _picked(table: Array, chosen: Array) -> Array:
    return np.asarray(table[:, np.arange(len(chosen)), chosen])


def _boxes_of(names: Iterable[_Name]) -> Array:
    cells, keys = np.array([name[0] for name in names]), [name[1] for name in names]
    corners = tiles_of(np.array(keys, np.int64)).T * (BLOCK * TILE)
    return np.asarray(
        np.stack([corners, corners + BLOCK * TILE + 1], axis=1) * cells[:, None, None]
    )
