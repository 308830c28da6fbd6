"""Turns the patches of the ripples into one frame of the water's field."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..water.field import AT_REST, Channel, Tile, pack
from . import froth
from .patch import STEPS_A_CELL, Patch, taper
from .solver import RippleSolver
from .whitewater import COARSE, FLOW_STEP, FOAM_STEPS

# Stands in until a frame is known. A generated water's mesh is then one face, which is quick.
PENDING = pack([], np.empty(0), [[np.array([-0.5, 0.5])] * 2] * 2, 0, 0)
_MOST_LINES = 1536  # along each edge of a rendered mesh, from the ripples
_ALIGNED = 8  # cells. A tile starts on a multiple, so that a mesh on every other cell holds still


@dataclass(frozen=True)
class Grid:
    """The square mesh that shows a generated water."""

    matrix: Array  # (2, 3) from the world, in plan, to shares of its edge
    detail: int
    viewport_detail: int
    viewport_share: float


def frame_of(solver: RippleSolver, grid: Grid | None, lowest: float, time: float) -> Array:
    """As physics/water/field.py packs it. `lowest` is `Head.LOWEST`."""
    tiles = [
        tile for patch in solver.patches for tile in _tiles(patch, solver.drift + patch.slip, time)
    ]
    ripples, lines = [each for each in tiles if each.channel == Channel.RIPPLE], []
    if grid and ripples:
        previewed = min(grid.viewport_detail, grid.detail), grid.viewport_share
        views = (grid.detail, 1.0), previewed
        lines = [[_lines(ripples, row, *view) for row in grid.matrix] for view in views]
    pieces = solver.splashes.pieces
    return pack(tiles, pieces, lines, lowest, time) if tiles or len(pieces) else AT_REST


def _tiles(patch: Patch, drift: Array, time: float) -> Iterator[Tile]:
    """Values are rounded, so that what is at rest is 0, and files compress well."""
    fade, step = taper(patch.height.shape), np.float32(patch.cell / STEPS_A_CELL)
    steps, foam = patch.height * fade, patch.foam * fade
    froth.heap(steps, foam, patch, time)
    np.rint(np.divide(steps, step, out=steps), out=steps)
    np.floor(np.multiply(foam, np.float32(FOAM_STEPS - 0.5), out=foam), out=foam)
    fade = fade[::COARSE, ::COARSE]
    flow = np.rint(patch.white.flow * fade / np.float32(FLOW_STEP))
    air = np.floor(patch.white.air * fade * np.float32(FOAM_STEPS - 0.5))
    has_foam = foam != 0
    for channel, values, is_shown, scale, cells in (
        # Meshes are refined where there are tiles of ripples, so those take in the foam too.
        (Channel.RIPPLE, steps[None], (steps != 0) | has_foam, step, 1),
        (Channel.FOAM, foam[None], has_foam, 1 / FOAM_STEPS, 1),
        (Channel.FLOW, flow, flow.any(axis=0), FLOW_STEP, COARSE),
        (Channel.AIR, air[None], air != 0, 1 / FOAM_STEPS, COARSE),
    ):
        xs, ys = (np.flatnonzero(is_shown.any(axis=1 - axis)) for axis in range(2))
        if len(xs):
            first, end = np.array([xs[0], ys[0]]), np.array([xs[-1], ys[-1]]) + 1
            corner, cell = first + patch.corner // cells, patch.cell * cells
            rim = 1 + (corner - 1) % _ALIGNED  # of cells at rest
            cropped = np.zeros((len(values), *(rim + end - first + 1)), np.float32)
            within = cropped[:, rim[0] : -1, rim[1] : -1]
            np.multiply(values[:, *map(slice, first, end)], np.float32(scale), out=within)
            yield Tile(channel, (corner - rim + 0.5) * cell + drift, cell, cropped)


def _lines(tiles: list[Tile], row: Array, faces: int, share: float) -> Array:
    """The mesh's lines, as shares of an edge: even ones, or the cells' where those are closer."""
    scale = float(np.hypot(*row[:2]))
    stride = 2 ** round(np.log2(1 / share))
    while True:
        lines = np.linspace(-0.5, 0.5, faces + 1)
        for tile in sorted(tiles, key=lambda each: -each.cell):
            step, start = tile.cell * stride * scale, row[:2] @ tile.origin + row[2]
            reach = row[:2] * tile.values.shape[1:] * tile.cell
            low = max(start + np.minimum(reach, 0).sum(), step / 4 - 0.5)
            high = min(start + np.maximum(reach, 0).sum(), 0.5 - step / 4)
            if step < 1 / faces and low < high:
                own = start + step * np.arange(np.ceil((low - start) / step), (high - start) / step)
                is_kept = (lines < low - step / 4) | (lines > high + step / 4) | (abs(lines) == 0.5)
                lines = np.sort(np.concatenate([lines[is_kept], own]))
        if len(lines) <= faces + 1 + _MOST_LINES * share:
            return lines
        stride *= 2
