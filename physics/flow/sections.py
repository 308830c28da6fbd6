"""Where solids are, on the upright line through each cell and between each cell and the next."""

from typing import NamedTuple

import numpy as np

from ..arrays import Array, cross, expand
from ..water.crossings import slices

_OFF_CENTRE = 0.50013, 0.50029  # of a cell, so that no line lies in a model's edges
_WALL_SLOPE = 2.0  # from which a face may stand between two cells, unseen from above
NARROWEST_GAP = 0.1  # of a cell. A lower gap between two solids counts as shut


class Triangles(NamedTuple):
    vertices: Array  # (n, 3), in the world
    corners: Array  # (m, 3)
    solid: Array  # (m,) a number that tells which each belongs to


class Spans(NamedTuple):
    """Stretches of height that are filled, sorted by cell and then by height."""

    cell: Array  # as an index into the window
    low: Array
    high: Array
    triangle: Array  # at its top


class Window(NamedTuple):
    corner: Array  # (2,): its first cell
    shape: tuple[int, int]
    cell: float  # m

    @property
    def box(self) -> Array:
        """(2, 2), which holds the centres of its cells and of the next ones."""
        return np.array([self.corner, self.corner + self.shape + 1]) * self.cell

    def centres(self, axis: int, more: int = 0) -> Array:
        cells = self.corner[axis] + np.arange(self.shape[axis] + more)
        return np.asarray((cells + _OFF_CENTRE[axis]) * self.cell)


def combined(batches: list[Triangles]) -> Triangles:
    none = Triangles(np.empty((0, 3)), np.empty((0, 3), int), np.empty(0, np.int64))
    firsts = np.cumsum([0, *(len(each.vertices) for each in batches)])
    moved = [e._replace(corners=e.corners + n) for e, n in zip(batches, firsts, strict=False)]
    return Triangles(*map(np.concatenate, zip(none, *moved, strict=True)))


def crossings_of(mesh: Triangles, window: Window) -> tuple[Array, Array, Array, Array]:
    """Each one's cell, height and triangle, and 1 if that faces up or −1 if it faces down."""
    owner, column, one, other = slices(mesh.vertices, mesh.corners, window.centres(0), 0)
    ends = np.searchsorted(window.centres(1), [one[:, 1], other[:, 1]])
    scan, step = expand(np.ptp(ends, axis=0))
    row, one, run = ends.min(axis=0)[scan] + step, one[scan], (other - one)[scan]
    height = one[:, 2] + run[:, 2] * (window.centres(1)[row] - one[:, 1]) / run[:, 1]
    a, b, c = (mesh.vertices[each, :2].T for each in mesh.corners[owner].T)
    area = (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
    facing = np.where(area > 0, 1, -1)[scan]
    return column[scan] * window.shape[1] + row, height, owner[scan], facing


def columns(mesh: Triangles, window: Window, hollow: Array) -> Spans:
    """A surface that closes nothing off has no thickness, nor has any of the `hollow` solids."""
    cell, height, triangle, facing = found = crossings_of(mesh, window)
    order = np.lexsort((-height, mesh.solid[triangle], cell))
    cell, height, triangle, facing = (each[order] for each in found)
    solid = mesh.solid[triangle]
    is_first = (np.diff(cell, prepend=-1) != 0) | (np.diff(solid, prepend=0) != 0)
    group, firsts = np.cumsum(is_first) - 1, np.flatnonzero(is_first)

    def so_far(values: Array) -> Array:
        sums = np.cumsum(values)
        return np.asarray(sums - (sums - values)[firsts][group])

    # Going down, it is within a solid that it has entered more often than left, and will leave.
    winding = so_far(facing)
    ups, downs = (
        np.bincount(group, each)[group] - so_far(each) for each in (facing > 0, facing < 0)
    )
    is_within = (np.where(winding > 0, downs, ups) > 0) & (winding != 0) & ~np.isin(solid, hollow)
    low = np.where(is_within, np.roll(height, -1), height)
    return merged(Spans(cell, low, height, triangle), NARROWEST_GAP * window.cell)


def walls(mesh: Triangles, window: Window, axis: int) -> Spans:
    """The steep faces between each cell's centre and that of the next along `axis`."""
    other, centres = 1 - axis, window.centres(axis, more=1)
    a, b, c = mesh.vertices.take(mesh.corners.T, axis=0)
    normal = abs(cross(b - a, c - a))
    steep = np.flatnonzero(normal[:, axis] > _WALL_SLOPE * normal[:, 2])
    owner, row, one, end = slices(mesh.vertices, mesh.corners[steep], window.centres(other), other)
    owner, run = steep[owner], end - one
    ends = np.searchsorted(centres, [one[:, axis], one[:, axis] + run[:, axis]]) - 1
    first, last = np.maximum(ends.min(axis=0), 0), np.minimum(ends.max(axis=0), len(centres) - 2)
    scan, step = expand(np.maximum(last - first + 1, 0))
    link, one, run = first[scan] + step, one[scan], run[scan]
    width = np.where(abs(run[:, axis]) > 1e-30, run[:, axis], 1e-30)
    shares = np.clip((centres[[link, link + 1]] - one[:, axis]) / width, 0, 1)
    heights = one[:, 2] + run[:, 2] * shares
    x, y = (link, row[scan]) if axis == 0 else (row[scan], link)
    spans = Spans(x * window.shape[1] + y, heights.min(axis=0), heights.max(axis=0), owner[scan])
    return merged(spans, NARROWEST_GAP * window.cell)


def merged(spans: Spans, gap: float) -> Spans:
    """Those of one cell that overlap, or are within `gap`, become one."""
    if len(spans.cell) == 0:
        return spans
    order = np.lexsort((spans.low, spans.cell))
    cell, low, high, triangle = (each[order] for each in spans)
    apart = cell * (high.max() - low.min() + 2 * gap + 1)  # so that one pass serves all cells
    reached = np.maximum.accumulate(high + apart)
    firsts = np.flatnonzero(np.append(True, (low + apart)[1:] > reached[:-1] + gap))
    tops = np.maximum.accumulate(np.arange(len(cell)) * (high + apart == reached))
    tops = tops[np.append(firsts[1:], len(cell)) - 1]
    return Spans(cell[firsts], low[firsts], high[tops], triangle[tops])


def stacked(spans: Spans, values: list[Array], count: int, most: int) -> Array:
    """(values, cells, spans in a cell), from the lowest up. What a cell lacks is infinite."""
    rank = np.arange(len(spans.cell)) - np.searchsorted(spans.cell, spans.cell)
    kept = np.flatnonzero(rank < most)
    table = np.full((len(values), count, min(rank.max(initial=0) + 1, most) + 1), np.inf)
    table[:, spans.cell[kept], rank[kept]] = np.array(values)[:, kept]
    return table
