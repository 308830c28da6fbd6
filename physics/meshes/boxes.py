"""Finds which of many boxes some paths pass through. The cost grows with the boxes they meet."""

from functools import cached_property

import numpy as np

from ..arrays import Array

_BRANCHES = 16  # boxes within each box of the level above
_BITS = 16  # of each coordinate, in the order of the boxes


class Boxes:
    """A tree of bounding boxes. `bounds` is (n, 2, 3): the low and the high corner of each."""

    def __init__(self, bounds: Array) -> None:
        self.bounds = bounds

    def met_by(self, paths: Array) -> list[tuple[int, Array]]:
        """Each box that any of `paths` (n, k, 3) may enter, in order, with those paths' rows."""
        if len(self.bounds) == 0:
            return []
        if len(self.bounds) <= _BRANCHES:  # quicker than a search, and less exact
            low, high = paths.min(axis=1), paths.max(axis=1)
            meets = ((self.bounds[:, :1] <= high) & (self.bounds[:, 1:] >= low)).all(axis=2)
            found = np.flatnonzero(meets.any(axis=1)).tolist()
            return [(box, np.flatnonzero(meets[box])) for box in found]
        segment, box = self._search(paths[:, :-1].reshape(-1, 3), paths[:, 1:].reshape(-1, 3))
        pairs = np.unique(box * len(paths) + segment // (paths.shape[1] - 1))
        box, row = np.divmod(pairs, len(paths))
        firsts = np.flatnonzero(np.diff(box, prepend=-1))
        return list(zip(box[firsts].tolist(), np.split(row, firsts[1:]), strict=False))

    def _search(self, starts: Array, ends: Array) -> tuple[Array, Array]:
        """Indices of each segment and box that meet. All segments descend the tree together."""
        order, levels = self._tree
        rays = ends - starts
        slowness = 1 / np.where(abs(rays) < 1e-30, 1e-30, rays)
        segment, node = np.arange(len(starts)), np.zeros(len(starts), int)
        for depth, level in enumerate(levels):
            if depth:
                node = (node[:, None] * _BRANCHES + np.arange(_BRANCHES)).ravel()
                exists = node < len(level)
                segment, node = segment.repeat(_BRANCHES)[exists], node[exists]
            # The shares of each segment at which it crosses the two faces along each axis.
            crossings = (level[node] - starts[segment, None]) * slowness[segment, None]
            near, far = crossings[:, 0].T, crossings[:, 1].T
            enters = np.minimum(near, far).max(axis=0, initial=0)
            leaves = np.maximum(near, far).min(axis=0, initial=1.001)
            segment, node = segment[enters <= leaves], node[enters <= leaves]
        return segment, order[node]

    @cached_property
    def _tree(self) -> tuple[Array, list[Array]]:
        """The order that keeps neighbours together, and the levels of boxes from the root down."""
        order = _z_order(self.bounds.mean(axis=1))
        levels = [self.bounds[order]]
        while len(levels[0]) > 1:
            firsts = np.arange(0, len(levels[0]), _BRANCHES)
            low = np.minimum.reduceat(levels[0][:, 0], firsts)
            high = np.maximum.reduceat(levels[0][:, 1], firsts)
            levels.insert(0, np.stack([low, high], axis=1))
        return order, levels


def bounds_under(matrices: Array, bounds: Array) -> Array:
    """(..., 2, 3): a box round each of `bounds` (..., 2, 3), once its matrix has moved it."""
    turn, low, high = matrices[..., :3, :3], bounds[..., 0, :, None], bounds[..., 1, :, None]
    centre = (turn @ (low + high))[..., 0] / 2 + matrices[..., :3, 3]
    reach = (abs(turn) @ (high - low))[..., 0] / 2 + 1e-4
    return np.stack([centre - reach, centre + reach], axis=-2)


def _z_order(points: Array) -> Array:
    """The order of points by the interleaved bits of their coordinates (Morton 1966)."""
    offsets = points - points.min(axis=0)
    cells = (offsets / (offsets.max() + 1e-30) * (2**_BITS - 1)).astype(np.int64)
    codes = np.zeros_like(cells)
    for bit in range(_BITS):
        codes |= (cells >> bit & 1) << 3 * bit
    return np.argsort(codes @ [1, 2, 4])
