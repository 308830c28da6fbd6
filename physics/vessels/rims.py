"""The edge over which a vessel spills. Its lining ends in a flat lid, at the lowest such place."""

from typing import NamedTuple, Protocol

import numpy as np

from ..arrays import Array, cross, length, unit
from ..meshes.surface import components, edges_of, normals, summed_at_corners
from .spouts import Spout, end_of_the_walls, facing_of, spout_axis, spout_of

_UP = np.array([0, 0, 1.0])
_OUTWARD = np.geomspace(0.002, 0.25, 28)  # of the lid's width: where the wall is tried
_UPWARD = np.geomspace(0.004, 0.2, 8)  # of the lining's height: the same, over the lid
_FALL = 0.004  # of the height: how far the wall must drop for its top to have ended
_STEEPEST_BELLY = 1.0  # m over √m: a wall that reaches out further is run down, and not cleared
_SECTOR = 0.06  # m of a rim that spills all round, for each strand
_SECTORS = (6, 24)  # the fewest and the most
_FEWEST_EDGES = 6  # round a spout. A smaller piece of the lid is a sliver of the mouth
_WIDEST_SPOUT = 0.45  # of the way round the mouth. A wider piece is a part of it, beyond a bar
_INTO_A_SPOUT = 2  # radii back from its piece of the lid, where its wall is whole
_ACROSS = (0.5, 0.85)  # of the way from the mouth's middle to its rim


class Walls(Protocol):
    """The container. Each method gives its points (n, 3), or NaN where it finds none."""

    def nearest(self, points: Array) -> Array: ...

    def met(self, points: Array, ways: Array, reach: float) -> Array: ...


class Rim(NamedTuple):
    """Short edges round its widest opening, the mouth, in the water's own space."""

    crest: Array  # (n, 3): the top of the wall's inner side
    lip: Array  # (n, 3): where liquid leaves the wall
    edge: Array  # (n, 3), anticlockwise round the mouth from above
    belly: Array  # (n,) m over √m: how far out the wall reaches for its depth under the lip
    sector: Array  # (n,) the strand that it feeds, when the rim spills all round
    mouth: Array  # (3,) the middle of the lid
    area: float  # of the lid
    is_open: bool  # False if the mesh has a lid of its own, and pours by its spouts alone
    spouts: list[Spout]
    across: Array  # (m, 3): some points all over the mouth


class _Lid(NamedTuple):
    mouth: Array  # (n, 2): the ends of its edges
    triangles: Array  # within those
    spouts: list[Array]  # the ends of each one's edges
    walls: Array  # the lining's other triangles


def find_shifts(vertices: Array, triangles: Array, walls: Walls) -> Array:
    """(2, n, 3) from each vertex on the lid's edge: to its opening's end, and to a spout's inlet.

    They are NaN where the way is closed.
    """
    lid, shifts = _lid_of(vertices, triangles), np.zeros((2, *vertices.shape))
    for ends in [lid.mouth, *lid.spouts] if lid.spouts else ():
        ring, axis, back = vertices[rows := np.unique(ends)], _UP, 0
        if ends is not lid.mouth:
            axis, back = spout_axis(ring, vertices, lid.walls), _INTO_A_SPOUT
            shifts[1, rows] = end_of_the_walls(ring, -axis, -back, walls.met) - ring
        shifts[0, rows] = end_of_the_walls(ring, axis, back, walls.met) - ring
    return shifts


def find_lips(vertices: Array, triangles: Array, shifts: Array, walls: Walls) -> Array:
    """For each vertex round the mouth, how far out and up its lip is, and its `belly`."""
    ends = _lid_of(vertices, triangles).mouth
    rows, height = np.unique(ends), np.ptp(vertices[:, 2])
    sides = cross(vertices[ends[:, 1]] - vertices[ends[:, 0]], _UP)
    outward = unit(summed_at_corners(ends[:, [0, 1, 1]], sides, len(vertices))[rows])
    start, found = (vertices + np.nan_to_num(shifts[0]))[rows, None], np.zeros((len(vertices), 3))

    # A wall that goes on up stays near the points that lie straight over its foot.
    lifts = _UPWARD * height
    raised = start + lifts[:, None] * _UP
    gaps = length(walls.nearest(raised.reshape(-1, 3)).reshape(raised.shape) - raised)
    climbed = (np.logical_and.accumulate(gaps < lifts / 2, axis=1) * lifts).max(axis=1)

    reaches = _OUTWARD * np.ptp(start[:, 0, :2], axis=0).min()
    tried = start + outward[:, None] * reaches[:, None] + lifts[-1] * _UP
    tops = walls.met(tried.reshape(-1, 3), -_UP, 1e9).reshape(tried.shape)[..., 2] - start[..., 2]
    tops = np.nan_to_num(tops, nan=-np.inf)
    highest = np.maximum.accumulate(np.maximum(tops, 0), axis=1)
    is_top = np.logical_and.accumulate(tops > highest - _FALL * height, axis=1)
    reach, crest = (is_top * reaches).max(axis=1), np.where(is_top, highest, 0).max(axis=1)
    belly = (reaches - reach[:, None]) / np.sqrt(np.maximum(crest[:, None] - tops, 1e-9))
    belly = np.where(~is_top & (belly < _STEEPEST_BELLY), belly, 0).max(axis=1)
    found[rows] = np.column_stack([reach, np.maximum(crest, climbed), belly])
    return found


def rim_of(vertices: Array, triangles: Array, shifts: Array, lips: Array) -> Rim:
    """Those two are from `find_shifts` and `find_lips`."""
    lid, moved = _lid_of(vertices, triangles), vertices + np.nan_to_num(shifts[0])
    ends = lid.mouth
    edge, (reach, lift, belly) = np.diff(moved[ends], axis=1)[:, 0], lips[ends].mean(axis=1).T
    crest = moved[ends].mean(axis=1) + lift[:, None] * _UP
    areas = abs(normals(vertices, lid.triangles)[:, 2]) / 2
    mouth = areas @ vertices[lid.triangles].mean(axis=1) / areas.sum()
    area = float(length(facing_of(moved[ends])) if lid.spouts else areas.sum())
    count = int(np.clip(length(edge).sum() / _SECTOR, *_SECTORS))
    turns = np.arctan2(*(crest - mouth)[:, 1::-1].T) / (2 * np.pi)
    lip, sector = crest + unit(cross(edge, _UP)) * reach[:, None], (turns % 1 * count).astype(int)
    spouts = [spout_of(vertices[each], *shifts[:, each]) for each in lid.spouts]
    spouts = [each for each in spouts if np.isfinite(each.area)]
    is_open = bool(np.isfinite(shifts[0, ends]).all()) or not spouts
    round_it = crest[np.argsort(turns)][:: len(crest) // 8 + 1]
    middle = np.append(mouth[:2], crest[:, 2].mean())
    across = np.vstack([middle, *(middle + (round_it - middle) * share for share in _ACROSS)])
    return Rim(crest, lip, edge, belly, sector % count, mouth, area, is_open, spouts, across)


def _lid_of(vertices: Array, triangles: Array) -> _Lid:
    heights = vertices[:, 2]
    is_lid = (heights[triangles] > heights.max() - 1e-5 * np.ptp(heights)).all(axis=1)
    lid = triangles[is_lid]
    edges, sides = edges_of(lid, len(vertices))
    is_outer = np.bincount(sides.ravel())[sides] == 1
    ends = np.column_stack([lid[is_outer], np.roll(lid, -1, axis=1)[is_outer]])
    piece = components(len(vertices), edges)
    counts = np.bincount(piece[ends[:, 0]])
    widest = np.bincount(piece[lid[:, 0]], length(normals(vertices, lid))).argmax()
    spouts = np.flatnonzero((counts >= _FEWEST_EDGES) & (counts < _WIDEST_SPOUT * counts[widest]))
    mouth, within = (each[~np.isin(piece[each[:, 0]], spouts)] for each in (ends, lid))
    return _Lid(mouth, within, [ends[piece[ends[:, 0]] == n] for n in spouts], triangles[~is_lid])
