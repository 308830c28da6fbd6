"""The edge over which a vessel spills. Its lining ends in a flat lid, at the lowest such place."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..arrays import Array, cross, length, unit
from ..meshes.surface import edges_of, normals, summed_at_corners

_UP = np.array([0, 0, 1.0])
_OUTWARD = np.geomspace(0.002, 0.25, 28)  # of the lid's width: where the wall is tried
_UPWARD = np.geomspace(0.004, 0.2, 8)  # of the lining's height: the same, over the lid
_FALL = 0.004  # of the height: how far the wall must drop for its top to have ended
_STEEPEST_BELLY = 1.0  # m over √m: a wall that reaches out further is run down, and not cleared
_SECTOR = 0.06  # m of a rim that spills all round, for each strand
_SECTORS = (6, 24)  # the fewest and the most

# Each gives the point (n, 3) of the container that it finds from each of (n, 3), or NaN.
Probe = Callable[[Array], Array]


class Rim(NamedTuple):
    """Short edges, in the water's own space."""

    crest: Array  # (n, 3): the top of the wall's inner side
    lip: Array  # (n, 3): where liquid leaves the wall
    edge: Array  # (n, 3), anticlockwise round the mouth from above
    belly: Array  # (n,) m over √m: how far out the wall reaches for its depth under the lip
    sector: Array  # (n,) the strand that it feeds, when the rim spills all round
    mouth: Array  # (3,) the middle of the lid
    area: float  # of the lid


def find_lips(vertices: Array, triangles: Array, nearest: Probe, below: Probe) -> Array:
    """For each vertex on the lid's edge, how far out and up its lip is, and its `belly`."""
    ends, _ = _border(vertices, triangles)
    rows, height = np.unique(ends), np.ptp(vertices[:, 2])
    sides = cross(vertices[ends[:, 1]] - vertices[ends[:, 0]], _UP)
    outward = unit(summed_at_corners(ends[:, [0, 1, 1]], sides, len(vertices))[rows])
    start, found = vertices[rows, None], np.zeros((len(vertices), 3))

    # A wall that goes on up stays near the points that lie straight over its foot.
    lifts = _UPWARD * height
    raised = start + lifts[:, None] * _UP
    gaps = length(nearest(raised.reshape(-1, 3)).reshape(raised.shape) - raised)
    climbed = (np.logical_and.accumulate(gaps < lifts / 2, axis=1) * lifts).max(axis=1)

    reaches = _OUTWARD * np.ptp(start[:, 0, :2], axis=0).min()
    tried = start + outward[:, None] * reaches[:, None] + lifts[-1] * _UP
    tops = below(tried.reshape(-1, 3)).reshape(tried.shape)[..., 2] - start[..., 2]
    tops = np.nan_to_num(tops, nan=-np.inf)
    highest = np.maximum.accumulate(np.maximum(tops, 0), axis=1)
    is_top = np.logical_and.accumulate(tops > highest - _FALL * height, axis=1)
    reach, crest = (is_top * reaches).max(axis=1), np.where(is_top, highest, 0).max(axis=1)
    belly = (reaches - reach[:, None]) / np.sqrt(np.maximum(crest[:, None] - tops, 1e-9))
    belly = np.where(~is_top & (belly < _STEEPEST_BELLY), belly, 0).max(axis=1)
    found[rows] = np.column_stack([reach, np.maximum(crest, climbed), belly])
    return found


def rim_of(vertices: Array, triangles: Array, lips: Array) -> Rim:
    """`lips` are from `find_lips`."""
    ends, lid = _border(vertices, triangles)
    edge, (reach, lift, belly) = np.diff(vertices[ends], axis=1)[:, 0], lips[ends].mean(axis=1).T
    crest = vertices[ends].mean(axis=1) + lift[:, None] * _UP
    areas = abs(normals(vertices, lid)[:, 2]) / 2
    mouth = areas @ vertices[lid].mean(axis=1) / areas.sum()
    count = int(np.clip(length(edge).sum() / _SECTOR, *_SECTORS))
    turns = np.arctan2(*(crest - mouth)[:, 1::-1].T) / (2 * np.pi)
    lip = crest + unit(cross(edge, _UP)) * reach[:, None]
    return Rim(crest, lip, edge, belly, (turns % 1 * count).astype(int) % count, mouth, areas.sum())


def _border(vertices: Array, triangles: Array) -> tuple[Array, Array]:
    """The ends (n, 2) of the lid's outer edges, and the lid's triangles."""
    heights = vertices[:, 2]
    lid = triangles[(heights[triangles] > heights.max() - 1e-5 * np.ptp(heights)).all(axis=1)]
    _, sides = edges_of(lid, len(vertices))
    is_outer = np.bincount(sides.ravel())[sides] == 1
    return np.column_stack([lid[is_outer], np.roll(lid, -1, axis=1)[is_outer]]), lid
