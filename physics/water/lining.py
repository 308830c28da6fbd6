"""The closed surface round a hollow. Dual contouring (Ju and others 2002) keeps its corners."""

from typing import NamedTuple

import numpy as np

from ..arrays import Array, dot
from .crossings import crossings, links_cut
from .hollows import Hollow

_OVERLAP = 0.003  # of the hollow's least extent, and at most...
_OF_WALL = 0.35  # ...this share of the wall's thickness
_GAP = 2e-4  # of its width: how far water keeps from a wall of no thickness
_FLAT = 0.04  # normals that differ by less than about 23° make no edge
_LID = 0.02  # of a layer, above the brim


class Lining(NamedTuple):
    vertices: Array  # (n, 3), on the walls
    triangles: Array  # (m, 3), facing out of the water
    overlap: Array  # (n, 3) from each vertex to where it renders, as no air may lie between
    is_walled: bool  # False for a sheet, which has no thickness to overlap into


class _Exits(NamedTuple):
    """The links of the lattice that lead out of the hollow."""

    cells: Array  # (n, 4) round each, anticlockwise from outside
    point: Array  # (n, 3)
    normal: Array  # (n, 3) outward
    is_wall: Array  # (n,) and not the lid or a plug
    thickness: Array  # (n,) of the wall; 0 if the line leaves the mesh by an odd number of faces


def line(vertices: Array, triangles: Array, hollow: Hollow) -> Lining:
    found = (_exits(vertices, triangles, hollow, axis, way) for axis in range(3) for way in (1, -1))
    exits = _Exits(*map(np.concatenate, zip(*found, strict=True)))
    cells, quads = np.unique(exits.cells, return_inverse=True)
    quads = quads.reshape(-1, 4)

    def summed(values: Array) -> Array:
        total = np.zeros((len(cells), *values.shape[1:]))
        np.add.at(total, quads, values[:, None])
        return total

    # Each cell's vertex is the point nearest to the planes of its exits.
    normal, mean = exits.normal, summed(exits.point) / np.bincount(quads.ravel())[:, None]
    planes = summed(normal[:, :, None] * normal[:, None])
    inverse = np.linalg.pinv(planes, _FLAT, hermitian=True)
    miss = summed(normal * dot(normal, exits.point)[:, None]) - _times(planes, mean)
    index = np.unravel_index(cells, hollow.is_inside.shape)
    low, high = (
        np.column_stack([axis[each + step] for axis, each in zip(hollow.axes, index, strict=True)])
        for step in (0, 1)
    )
    points = np.clip(mean + _times(inverse, miss), low, high)
    outward = _times(inverse, summed(normal * exits.is_wall[:, None]))
    is_lid = index[2] == len(hollow.axes[2]) - 2
    points[is_lid, 2], outward[is_lid, 2] = (low + _LID * (high - low))[is_lid, 2], 0

    extent, walls = np.ptp(points, axis=0), exits.thickness[exits.is_wall]
    if is_walled := bool((walls > 0).mean() > 0.6):
        reach = min(_OVERLAP * extent.min(), _OF_WALL * np.quantile(walls[walls > 0], 0.05))
    else:  # the planes that touch a bowl meet outside it, and the mean of its points lies inside
        is_smooth = np.einsum("nij,nji->n", inverse, planes) < 1.5
        points[is_smooth & ~is_lid] = mean[is_smooth & ~is_lid]
        reach = -min(_GAP * extent[:2].min(), _OVERLAP * extent[2])
    halves = np.vstack([quads[:, [0, 1, 2]], quads[:, [0, 2, 3]]])
    return Lining(points, halves, outward * reach, is_walled)


def _times(matrices: Array, vectors: Array) -> Array:
    return (matrices @ vectors[..., None])[..., 0]


def _exits(vertices: Array, triangles: Array, hollow: Hollow, axis: int, way: int) -> _Exits:
    """Those that lead along an axis, or against it if `way` is −1."""
    axes, inside = hollow
    start = np.array(np.nonzero(inside & ~np.roll(inside, -way, axis)))
    point = np.column_stack([each[index] for each, index in zip(axes, start, strict=True)])
    normal, thickness = np.tile(np.eye(3)[axis] * way, (len(point), 1)), np.zeros(len(point))
    start[axis] -= way < 0
    links = np.ravel_multi_index(tuple(start), inside.shape)

    # Of the faces that cut one link, the nearest to the water is its wall.
    found = crossings(vertices, triangles, axes, axis)
    before, is_within = links_cut(found, axes, axis)
    within = np.flatnonzero(is_within)[::way]
    cut, first = np.unique(np.ravel_multi_index(tuple(before[:, within]), inside.shape), True)
    is_wall = np.isin(links, cut)
    wall = within[first[np.searchsorted(cut, links[is_wall])]]
    point[is_wall, axis], normal[is_wall] = found.place[wall], found.normal[wall] * way
    lines = np.cumsum(found.rank == 0)
    beyond = found.rank if way < 0 else np.bincount(lines)[lines] - found.rank - 1
    across = abs(found.place.take(wall + way, mode="clip") - found.place[wall])
    thickness[is_wall] = across * found.normal[wall, axis] * (beyond[wall] % 2)

    strides = np.array([inside[0].size, inside.shape[2], 1])
    u, v = strides[(axis + 1) % 3], strides[(axis + 2) % 3]
    cells = links[:, None] - np.array([u + v, v, 0, u])[::way]
    return _Exits(cells, point, normal, is_wall, thickness)
