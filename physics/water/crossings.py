"""Where a mesh cuts the lines of a lattice. That needs no normals, and no thickness of a wall."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Array, cross, expand, unit

Axes = Sequence[Array]  # the rising coordinates of a lattice's points along x, y and z
# Of a cell. They differ, so that no point lies in a model's faces, even the diagonal ones.
_OFFSETS = (0.41371, 0.56193, 0.47129)


class Crossings(NamedTuple):
    """Sorted by line, and then along it."""

    lines: Array  # (2, n) the indices along the next axis, and along the one after that
    place: Array  # (n,) along the line
    normal: Array  # (n, 3), on the side that the line leads to
    rank: Array  # (n,) how many its line has before it


def spread(low: Array, high: Array, counts: Iterable[int]) -> list[Array]:
    """Axes from just before `low` to just past `high`."""
    rows = zip(low, high, counts, _OFFSETS, strict=False)
    return [a + (np.arange(n + 2) - offset) * ((b - a) / n) for a, b, n, offset in rows]


def slices(
    vertices: Array, triangles: Array, planes: Array, axis: int
) -> tuple[Array, Array, Array, Array]:
    """The segments in which planes cut the triangles: each one's triangle, plane and two ends.

    The planes are square to `axis`, at rising coordinates.
    """
    passed = np.searchsorted(planes, vertices[:, axis])[triangles.T]
    owner, step = expand(np.ptp(passed, axis=0))
    row, corners = passed.min(axis=0)[owner] + step, vertices[triangles[owner]]
    corners = np.take_along_axis(corners, corners[:, :, axis].argsort(axis=1)[..., None], 1)
    (low, middle, high), at = corners.transpose(1, 0, 2), planes[row]

    def along(start: Array, end: Array) -> Array:
        share = (at - start[:, axis]) / (end[:, axis] - start[:, axis])
        return np.asarray(start + (end - start) * share[:, None])

    is_early = (at < middle[:, axis])[:, None]
    other_end = along(np.where(is_early, low, middle), np.where(is_early, middle, high))
    return owner, row, along(low, high), other_end


def crossings(vertices: Array, triangles: Array, axes: Axes, axis: int) -> Crossings:
    """Of the lines that run along `axis`."""
    u, v = (axis + 1) % 3, (axis + 2) % 3
    passed = np.searchsorted(axes[v], vertices[:, v])[triangles.T]
    triangles = triangles[np.ptp(passed, axis=0) > 0]
    # Each triangle is scanned row by row, as a sliver's box can hold most of the lattice.
    owner, row, one, other_end = slices(vertices, triangles, axes[u], u)
    ends = np.searchsorted(axes[v], [one[:, v], other_end[:, v]])
    scan, step = expand(np.ptp(ends, axis=0))
    column, one, run = ends.min(axis=0)[scan] + step, one[scan], (other_end - one)[scan]
    place = one[:, axis] + run[:, axis] * (axes[v][column] - one[:, v]) / run[:, v]

    a, b, c = vertices[triangles[owner]].transpose(1, 0, 2)
    normal = unit(cross(b - a, c - a))[scan]
    normal *= np.where(normal[:, [axis]] < 0, -1, 1)
    line = row[scan] * len(axes[v]) + column
    order = np.lexsort((place, line))
    rank = np.arange(len(line)) - np.searchsorted(line[order], line[order])
    return Crossings(np.stack([row[scan], column])[:, order], place[order], normal[order], rank)


def links_cut(found: Crossings, axes: Axes, axis: int) -> tuple[Array, Array]:
    """For each crossing, the lattice point before it (3, n), and whether one follows it too."""
    before = np.searchsorted(axes[axis], found.place) - 1
    is_within = (before >= 0) & (before < len(axes[axis]) - 1)
    return np.roll(np.vstack([before, found.lines]), axis, axis=0), is_within
