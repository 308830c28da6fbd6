"""The dents that moving things press into a cover, and the rims that they raise."""

from itertools import product

import numpy as np

from ..arrays import Array, length, mix
from ..meshes import surface, tiling
from ..meshes.ledger import PAGES, Ledger
from ..meshes.tiling import Tiling, padded
from .cover import Cover

_MOST_ADDED = 300_000  # points, after which tracks get no finer
_PACKED = 0.12  # share of the depth that is left under a foot
_RIM = 0.8  # share of the dents round a point that it is raised by
_STEP = 0.2  # share of the depth that is worth an entry while a point is still sinking
_MOST_CELLS, _MOST_SAMPLES, _MOST_SWEEPS = 160, 40_000, 16
_CUBE = 12  # edges across each piece of the cover that is cut at once


class Tracks:
    """An entry of the ledger is a frame, and how far the point sinks then."""

    def __init__(self, cover: Cover, edge: float) -> None:
        self.edge, self.ledger = edge, Ledger()
        self.tiling = Tiling(len(cover.vertices) + _MOST_ADDED)
        self.tiling.add(cover.vertices, cover.triangles, np.arange(len(cover.triangles)))
        self.version = 0  # goes up with each change
        self._cut: set[tuple[float, ...]] = set()
        self._dents = np.zeros((0, 3), np.float32)  # wanted, entered, and wanted a frame ago

    def press(self, corners: Array, stride: Array, depth: float, frame: int) -> None:
        """`corners` (n, 3, 3) are a thing's triangles, which have just slid by `stride`."""
        tiles = self.tiling
        box = np.array([corners.min((0, 1)) - abs(stride), corners.max((0, 1)) + abs(stride)])
        near = tiles.near(box - [[0, 0, depth], [0, 0, 0]])
        if len(near) == 0:
            return
        top = tiles.points[tiles.triangles[near], 2].max() + 1.3 * depth
        samples = _swept(corners[corners[..., 2].min(axis=1) < top], stride, top, self.edge)
        if len(samples) == 0:
            return

        # A map of how low the thing comes.
        low = samples.min(axis=0)
        cell = max(self.edge, np.ptp(samples[:, :2], axis=0).max() / _MOST_CELLS)
        margin = int(np.clip(0.8 * depth / cell, 2, 8))
        places = ((samples - low)[:, :2] / cell + 2 * margin + 0.5).astype(int)
        order = np.argsort(-samples[:, 2])
        roof = np.full(places.max(axis=0) + 2 * margin + 2, top + depth)
        roof[tuple(places[order].T)] = samples[order, 2]  # the last one assigned, the lowest, stays

        box = np.array([low - [*[2 * margin * cell] * 2, 1.3 * depth], samples.max(axis=0)])
        box[1] += 2 * margin * cell, 2 * margin * cell, depth
        self._refine(box, frame)
        rows = tiling.within(tiles.points, box)
        at = np.clip(
            (tiles.points[rows] - low)[:, :2] / cell + 2 * margin, 0, np.array(roof.shape) - 1.001
        )
        dent = np.clip(
            tiles.points[rows, 2] + depth - _looked_up(roof, at), 0, (1 - _PACKED) * depth
        )
        pressed = np.zeros(roof.shape)
        pressed[tuple(np.rint(at).astype(int).T)] = dent
        heap = _RIM * _looked_up(_blurred(_grown(pressed), margin), at)
        wanted = self._dents[rows, 0]
        is_pressed = (dent > 0.02 * depth) | (wanted > 0)
        self._dents[rows, 0] = np.where(
            is_pressed, np.maximum(wanted, dent), np.minimum(wanted, -heap)
        )

    def enter(self, depth: float, frame: int) -> None:
        """After all the presses of a frame."""
        wanted, entered, earlier = self._dents.T
        owed = abs(wanted - entered)
        # The fewer entries a point has left, the more each must be worth. None is ever replaced.
        counts = self.ledger.counts
        least = np.where(wanted == earlier, 0.02, _STEP) + 0.06 * np.maximum(counts - 2, 0)
        rows = np.flatnonzero((owed > least * depth) & (counts < PAGES))
        earlier[:] = wanted
        if len(rows):
            sunk = wanted[rows] - entered[rows]
            self.ledger.add(rows, np.column_stack([np.full(len(rows), frame), sunk, 0 * sunk]))
            entered[rows] = wanted[rows]
            self.version += 1

    def _refine(self, box: Array, frame: int) -> None:
        """Whole cubes are cut at once, so that most frames need no cutting."""
        tiles, widest = self.tiling, np.ptp(box, axis=0).max()
        size = max(_CUBE * self.edge, 2.0 ** np.ceil(np.log2(widest / 8)))
        low, high = np.floor(box / size).astype(int).tolist()
        cubes = {(size, *each) for each in product(*map(range, low, np.add(high, 1)))} - self._cut
        if cubes:
            self._cut |= cubes
            centres = (np.array(sorted(cubes))[:, 1:] + 0.5) * size
            balls = np.column_stack([centres, np.full(len(cubes), 0.87 * size)])
            edge = np.full(len(balls), 1.4 * max(self.edge, size / (2 * _CUBE)))
            self.version += tiles.refine_round(balls, edge, frame)
        self.ledger.grow(len(tiles.points))
        self._dents = padded(self._dents, len(tiles.points))


def _swept(corners: Array, stride: Array, top: float, edge: float) -> Array:
    """Points all over the triangles below a height, and all along their way since a frame ago."""
    mesh = corners.reshape(-1, 3), np.arange(3 * len(corners)).reshape(-1, 3)
    area = length(surface.normals(*mesh)).sum() / 2
    if area == 0:
        return np.empty((0, 3))
    points, _ = surface.scatter(*mesh, int(min(6 * area / edge**2, _MOST_SAMPLES)) + 1)
    sweeps = min(int(length(stride) / edge), _MOST_SWEEPS) + 1
    ways = stride * (np.arange(sweeps) / sweeps)[:, None, None]
    return np.asarray((points[points[:, 2] < top] - ways).reshape(-1, 3))


def _looked_up(grid: Array, at: Array) -> Array:
    (x, y), (u, v) = at.astype(int).T, (at % 1).T
    return mix(mix(grid[x, y], grid[x + 1, y], u), mix(grid[x, y + 1], grid[x + 1, y + 1], u), v)


def _grown(grid: Array) -> Array:
    """Fills the cells that no point fell in."""
    return np.maximum.reduce([np.roll(grid, shift, (0, 1)) for shift in np.ndindex(2, 2)])


def _blurred(grid: Array, reach: int) -> Array:
    for axis in (0, 1, 0, 1):
        shifts = range(-((reach + 1) // 2), (reach + 1) // 2 + 1)
        grid = np.mean([np.roll(grid, shift, axis) for shift in shifts], axis=0)
    return grid
