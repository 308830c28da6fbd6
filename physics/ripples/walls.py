"""Where a patch's water ends: at solids that cut its surface, and at the edge of a vessel."""

import numpy as np

from ..arrays import Array, expand
from ..meshes.surface import components

_LEAST_KEPT = 0.25  # the least share of F's reach that is taken to lie within a pool
_SHORTEST_PIER = 12, 3  # in cells, and in its own thicknesses


def waterline(vertices: Array, triangles: Array, heights: Array) -> Array:
    """(n, 2, 3): where a mesh crosses a surface. `heights` are its vertices', above that."""
    is_above = (heights > 0)[triangles]
    count = is_above.sum(axis=1)
    crossing = np.flatnonzero((count == 1) | (count == 2))
    alone = np.argmax(is_above[crossing] == (count[crossing, None] == 1), axis=1)
    corners = triangles[crossing[:, None], (alone[:, None] + np.arange(3)) % 3]
    points, height = vertices[corners], heights[corners]
    share = height[:, :1] / (height[:, :1] - height[:, 1:])
    return points[:, :1] + (points[:, 1:] - points[:, :1]) * share[:, :, None]


def crossed_cells(segments: Array, shape: Array) -> Array:
    """Marks the cells on `segments` (n, 2, 2), which are in cells from the window's corner."""
    start, run = segments[:, 0], segments[:, 1] - segments[:, 0]
    # Only the part within the window is walked, as a quay may be a million cells long.
    ends = (np.array([[0, 0], shape])[:, None] - start) / np.where(run == 0, 1e-12, run)
    first = np.maximum(ends.min(axis=0).max(axis=1), 0)
    last = np.minimum(ends.max(axis=0).min(axis=1), 1)
    counts = np.where(last >= first, np.ceil(2 * abs(run).max(axis=1) * (last - first)) + 2, 0)
    owner, rank = expand(counts.astype(int))
    share = first[owner] + (last - first)[owner] * rank / (counts[owner] - 1)
    x, y = np.clip((start[owner] + run[owner] * share[:, None]).astype(int), 0, shape - 1).T
    crossed = np.zeros(shape, bool)
    crossed[x, y] = True
    return crossed


class Walls:
    """The cells that waves can reach from those that have been stirred. patch.py defines F."""

    _spectra: tuple[Array, Array] | None  # F for open water, and for these walls

    def __init__(self, is_blocked: Array) -> None:
        self._pools = _pools(is_blocked)
        self._is_stirred = np.zeros(self._pools.max() + 1, bool)
        self._update()

    def stir(self, cells: Array) -> None:
        """`cells` are flat indices. Other pools stay out, as waves would leak under a thin wall."""
        pools = self._pools.take(cells)
        if not self._is_stirred[pools[pools > 0]].all():
            self._is_stirred[pools[pools > 0]] = True
            self._update()

    def spectra(self, spectrum: Array) -> Array:
        """F for the flow along x and along y, from F for open water.

        F spreads a flow sideways, and in a small pool some of that is lost in the walls, which
        would make a tank slosh 12% too slowly. So its reach is raised by the share that is lost.
        """
        if not self._is_closed:
            return spectrum
        if self._spectra is None or self._spectra[0] is not spectrum:
            shape = self.is_wet.shape
            overlap = np.fft.irfft2(abs(np.fft.rfft2(self.is_wet)) ** 2, shape)
            kept = np.maximum(overlap / overlap[0, 0], _LEAST_KEPT)
            reach = np.fft.irfft2(spectrum, shape)
            raised = np.fft.rfft2([reach / kept[:1], reach / kept[:, :1]]).real
            self._spectra = spectrum, np.clip(raised, spectrum / 2, spectrum / _LEAST_KEPT)
        return self._spectra[1]

    def settle(self, height: Array) -> None:
        """A closed pool keeps its level, and the surface runs on level into its walls."""
        if self._is_closed:
            height -= height.mean(where=self.is_wet)
        height *= self.is_wet
        flat = height.reshape(-1)
        for shore, neighbours, weights in self._shores:
            flat[shore] = (flat[neighbours] * weights).sum(axis=0)

    def _update(self) -> None:
        wet = self.is_wet = self._is_stirred[self._pools]
        faces = [wet & np.roll(wet, -1, axis) for axis in range(2)]
        self.open_faces = np.array(faces, np.float32)
        self._is_closed = wet.any() and not (wet[[0, -1]].any() or wet[:, [0, -1]].any())
        self._spectra, self.sides = None, _sides(wet)
        self._shores = []
        known, steps = wet.flatten(), np.array([[1], [-1], [wet.shape[1]], [-wet.shape[1]]])
        for _ in range(3):
            is_beside = np.logical_or.reduce([np.roll(known, step) for step in steps[:, 0]])
            shore = np.flatnonzero(is_beside & ~known)
            neighbours = (shore + steps) % len(known)
            self._shores.append((shore, neighbours, known[neighbours] / known[neighbours].sum(0)))
            known[shore] = True


def _sides(is_wet: Array) -> Array:
    """(1 or 2, 1, columns, rows): weights that keep F from reaching across a pier.

    F joins cells at a distance, whatever lies between them. So it is applied to cos φ and sin φ
    times the flow, which scales each link by the cosine of the difference in φ. That angle steps by
    90° across a long wall with water on both sides, and comes back smoothly round its end.
    """
    walls = _pools(is_wet)
    x, y = np.nonzero(walls)
    extent = np.zeros(walls.max() + 1)
    for along in (x, y):
        middle = np.bincount(walls[x, y], along) / np.maximum(np.bincount(walls[x, y]), 1)
        np.maximum.at(extent, walls[x, y], 2 * abs(along - middle[walls[x, y]]))
    widths = np.array([_crossing_widths(is_wet.T).T, _crossing_widths(is_wet)])
    is_thin = extent[walls] > np.maximum(_SHORTEST_PIER[0], _SHORTEST_PIER[1] * widths)
    is_thin &= np.array([widths[0] <= widths[1], widths[1] < widths[0]])
    if not is_thin.any():
        return np.ones((1, 1, 1, 1), np.float32)
    steps = is_thin * (np.pi / 2) / np.maximum(widths, 1)
    slopes = np.gradient(is_thin.any(axis=0).astype(float))
    steps[1] *= np.copysign(1, np.vdot(*slopes))  # a slanting wall is crossed one way throughout
    # φ is the field whose gradient is nearest to those steps.
    ways = (
        2j * np.pi * np.fft.fftfreq(len(is_wet))[:, None],
        2j * np.pi * np.fft.rfftfreq(len(is_wet.T)),
    )
    across, along = (np.expm1(each) for each in ways)
    modes = across.conj() * np.fft.rfft2(steps[0]) + along.conj() * np.fft.rfft2(steps[1])
    angle = np.fft.irfft2(modes / (abs(across) ** 2 + abs(along) ** 2 + 1e-30), is_wet.shape)
    return np.array([[np.cos(angle)], [np.sin(angle)]], np.float32)


def _crossing_widths(is_wet: Array) -> Array:
    """For each dry cell, the dry cells between the water before and after it along y, or many."""
    places, far = np.arange(is_wet.shape[1]), 1 << 20
    before = np.maximum.accumulate(np.where(is_wet, places, -far), axis=1)
    after = np.minimum.accumulate(np.where(is_wet, places, far)[:, ::-1], axis=1)[:, ::-1]
    return after - before - 1


def _pools(is_blocked: Array) -> Array:
    """A number for each stretch of joined cells, and 0 for those that are blocked."""
    is_open = ~is_blocked
    starts = is_open.copy()
    starts[:, 1:] &= is_blocked[:, :-1]
    runs = np.cumsum(starts, dtype=np.intc).reshape(starts.shape) * is_open
    touches = is_open[1:] & is_open[:-1] & (starts[1:] | starts[:-1])
    pairs = np.column_stack([runs[1:][touches], runs[:-1][touches]])
    return components(int(runs.max()) + 1, pairs)[runs]
