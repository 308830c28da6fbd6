"""The cells that a flow has at one time: square tiles, laid out in the strips of a stencil.

Cell (i, j) has its centre at (i + ½, j + ½) cells from the world's origin.
"""

from functools import cached_property

import numpy as np

from ...formula.stencil import STRIP, beside
from ..arrays import Array

TILE = STRIP  # cells along its edge
_SPAN = 1 << 31  # tiles along y, in a key
_WITHIN = np.indices((TILE, TILE))


def keys_of(tiles: Array) -> Array:
    """One number for each of (2, ...), which sorts by x and then by y."""
    return np.asarray(tiles[0].astype(np.int64) * _SPAN + (tiles[1] + _SPAN // 2))


def tiles_of(keys: Array) -> Array:
    return np.array([keys // _SPAN, keys % _SPAN - _SPAN // 2])


def find(keys: Array, wanted: Array) -> Array:
    """The row of each in the sorted `keys`, or −1."""
    rows = np.searchsorted(keys, wanted)
    return np.where(np.append(keys, -1 << 62)[rows] == wanted, rows, -1)


def near(cells: Array, margin: int) -> Array:
    """The keys of the tiles within so many cells, up to a tile, of any of `cells` (2, n)."""
    x, y = ((cells[axis] + np.array([[-margin], [0], [margin]])) // TILE for axis in range(2))
    sides = slice(None, None, 1 if 2 * margin > TILE else 2)
    keys = keys_of(np.array(np.broadcast_arrays(x[sides, None], y[None, sides])))
    keys = keys.ravel()
    return np.unique(keys[np.diff(keys, prepend=0) != 0])


class Lattice:
    def __init__(self, keys: Array) -> None:
        """`keys` are sorted."""
        self.keys, self.tiles = keys, tiles_of(keys)
        # In a column of tiles, all the first strips come first, so that they join end to end.
        first, end = (np.searchsorted(self.tiles[0], self.tiles[0], s) for s in ("left", "right"))
        rank = np.arange(len(keys)) - first
        self.strips = (1 + TILE * first + rank)[:, None] + np.outer(end - first, np.arange(TILE))
        self.size = (len(keys) * TILE + 2) * STRIP
        padded = np.vstack([self.strips, np.zeros(TILE, int)])
        self.sides = {side: np.zeros(self.size // STRIP, np.intp) for side in (1, -1)}
        east, west = (padded[self.next_to(side, 0)] for side in (1, -1))
        self.sides[1][self.strips] = np.column_stack([self.strips[:, 1:], east[:, 0]])
        self.sides[-1][self.strips] = np.column_stack([west[:, -1], self.strips[:, :-1]])

    def next_to(self, x: int, y: int) -> Array:
        """For each tile, the row of the one so far from it, or −1."""
        return find(self.keys, self.keys + (x * _SPAN + y))

    def index_of(self, cells: Array) -> Array:
        """In a grid, of each of (2, n). One that it lacks gets 0, which is blank."""
        rows, (x, y) = find(self.keys, keys_of(cells // TILE)), cells % TILE
        strips = np.append(self.strips, np.zeros(TILE, int))[rows * TILE + x]
        return np.asarray((strips * STRIP + y) * (rows >= 0))

    @cached_property
    def cells(self) -> Array:
        """(2, size)"""
        whole = self.tiles[:, :, None, None] * TILE + _WITHIN[:, None]
        return np.array([self.flat(each) for each in whole])

    def by_tile(self, grid: Array) -> Array:
        """(tiles, TILE, TILE), along x and then y."""
        return grid.reshape(-1, STRIP).take(self.strips, axis=0)

    def flat(self, by_tile: Array) -> Array:
        grid = np.zeros((self.size // STRIP, STRIP), by_tile.dtype)
        grid[self.strips] = by_tile
        return grid.ravel()

    def beside(self, grid: Array, x: int, y: int) -> Array:
        """Past the last tile along y, the values mean nothing."""
        return beside(grid, self.sides, x, y)

    def near_the_edge(self, margin: int, *ways: tuple[int, int]) -> Array:
        """For each cell, whether a missing tile lies within so many cells, in one of those ways."""
        found = np.zeros((len(self.keys), TILE, TILE), bool)
        spans = {-1: slice(margin), 0: slice(None), 1: slice(-margin, None)}
        for x, y in ways:
            found[self.next_to(x, y) < 0, spans[x], spans[y]] = True
        return self.flat(found)
