"""Shares what stirs a water among a few patches, each as fine as what stirs it needs.

The waves are linear, so the patches are summed, and a mover may pass from one to the next.
"""

import numpy as np

from ..arrays import Array
from ..water.field import MAX_TILES
from .patch import MARGIN, MAX_CELLS, Patch

_CELLS_ACROSS = 12  # a mover
_CROWD = 3  # patches of one cell size, above which coarser cells are taken if that halves them


def cell_for(size: Array, finest: float) -> Array:
    """A power of two, so that alike movers agree on one."""
    return np.maximum(2 ** np.round(np.log2(np.maximum(size, 1e-9) / _CELLS_ACROSS)), finest)


def cells_needed(extent: Array, cell: Array | float) -> Array:
    return np.ceil(extent / cell) + 2 * MARGIN + 8


def share_out(patches: list[Patch], boxes: Array, cells: Array, reach: int, is_set: bool) -> Array:
    """The index of a patch for each box (n, 2, 2), or −1. It adds to `patches`, or replaces some.

    `cells` are those that each asks for, which with `is_set` are the user's own.
    """
    extent, chosen = (boxes[:, 1] - boxes[:, 0]).max(axis=1), np.full(len(boxes), -1)
    most = MAX_CELLS if is_set else reach
    cells = cells * 2 ** np.ceil(np.log2(np.maximum(extent / cells / (most - 2 * MARGIN - 8), 1)))
    cells = cells if is_set else _thinned(boxes, cells, reach - 2 * MARGIN)
    leeway = 1.01 if is_set else 2.01

    def take(index: int, leeway: float) -> None:
        patch = patches[index]
        suits = (cells < leeway * patch.cell) & (patch.cell < leeway * cells)
        is_within = (abs(boxes - patch.focus) <= patch.span / 2).all(axis=(1, 2))
        chosen[(chosen < 0) & suits & is_within] = index

    for index in range(len(patches)):
        take(index, leeway)
    while len(left := np.flatnonzero(chosen < 0)):
        idle = sorted(set(range(len(patches))) - set(chosen.tolist()))
        spare = MAX_TILES - len(patches) + len(idle)
        if spare == 0:
            for index in range(len(patches)):
                take(index, np.inf)
            break
        first = left[np.argmax(cells[left])]
        cell = float(cells[first])
        size = max(reach, int(cells_needed(extent[first], cell)))
        span = (size - 2 * MARGIN) * cell
        if spare == 1:  # the last one holds all the rest
            whole = np.ptp(boxes[left], axis=(0, 1)).max()
            cell *= 2 ** np.ceil(np.log2(max(whole / span, 1)))
        else:
            is_near = (abs(boxes[left] - boxes[first].mean(axis=0)) < span).all(axis=(1, 2))
            left = left[is_near & (cells[left] * leeway > cell)]
        low, high = boxes[left, 0].min(axis=0), boxes[left, 1].max(axis=0)
        half = (size - 2 * MARGIN) * cell / 2 * 0.999
        patch = Patch(
            cell, np.clip((low + high) / 2, boxes[first, 1] - half, boxes[first, 0] + half), size
        )
        index = len(patches)
        if index == MAX_TILES:
            index = min(idle, key=lambda each: abs(patches[each].height).max())
        patches[index : index + 1] = [patch]
        take(index, np.inf if spare == 1 else leeway)
        chosen[first] = index
    for index, patch in enumerate(patches):
        if len(held := boxes[chosen == index]):
            patch.stirred = np.array([held[:, 0].min(axis=0), held[:, 1].max(axis=0)])
            patch.focus = patch.stirred.mean(axis=0)
    return chosen


def _thinned(boxes: Array, cells: Array, span: int) -> Array:
    cells, middles = cells.copy(), boxes.mean(axis=1)
    for cell in np.unique(cells)[::-1] if len(cells) > _CROWD else ():
        rows = np.flatnonzero(cells == cell)
        places = (middles[rows] - middles[rows].min(axis=0)) / (0.9 * span * cell)
        tiles = [len(np.unique((places // factor) @ [1 << 20, 1])) for factor in (1, 2, 4)]
        for step in (1, 2):
            if tiles[step - 1] > _CROWD and 2 * tiles[step] <= tiles[0]:
                cells[rows] = cell * 2**step
    return cells
