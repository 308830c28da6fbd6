"""A window of ripples on a square lattice, which drifts with the current.

The height η and a flow u on the faces between cells obey ∂u/∂t = −∇η and ∂η/∂t = −∇·(F u). F acts
on each Fourier mode, and is chosen so that the mode turns by exactly ω·Δt in a step, with
ω² = (g·k + σ·k³/ρ)·tanh(k·H). A wall shuts its faces before and after F, which keeps the volume
and the energy. Arrays are (columns, rows), along x and then y.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ..arrays import Array, smoothstep
from ..drops import CAPILLARITY
from ..water.field import Channel, Tile, summed
from .stirs import Inflow, Stirs, splat
from .walls import Walls

MAX_CELLS = 2048  # along the edge of a patch
STEPS_A_CELL = 1024  # in a cell's width, to which heights are rounded when stored
FOAM_STEPS = 128  # likewise, from no foam to solid white
FLOW_STEP = 1 / 64  # m/s, likewise
FLOW_CELLS = 4  # along the edge of one cell of the flow, which is smoother than the ripples
SPONGE = 20  # cells at the rim, in which waves die away without an echo
MARGIN = SPONGE + 12  # from whatever stirs the water to the rim
FOAM_LIFE, _FLOW_LIFE = 3.0, 4.0  # s, to 1/e. Fitted by eye
_EDDY_MIXING = 1.0  # 1/s: the share of its flow that a cell trades with each neighbour. By eye
_SIZES = np.array([96, 128, 160, 192, 256, 320, 384, 512, 640, 768, 1024, 1280, 1536, MAX_CELLS])
_BLOCK = 16_000  # cells that are transformed at once, which fit in a processor's cache
_TURN = 1.5  # rad of the shortest wave in a step, at most
_STEADY_TURN = 2.0  # rad, well short of the π at which a step is unstable. Capillary waves reach it
_MOST_STEPS = 16  # for the sake of capillary waves
_VISCOSITY = 0.03  # of cell·√(g·cell). It takes out waves that are too short for the lattice
_SPONGE_RATE = 0.42  # of √(g/cell), at the rim
_BREAKING_SLOPE = 0.55  # Stokes's steepest wave has 0.58
_CAVITY_SLOPE = 2.0  # while a solid that has just plunged in holds the water open
_VISIBLE = 6  # steps of height, for which the window grows
_CHURNED = 0.8  # the most foam that stirring leaves, as it drowns bubbles too
_SMALLEST_FOAMY = 0.008  # m of a cell. Surface tension keeps smaller waves from trapping air


@dataclass(frozen=True)
class Medium:
    frame_time: float
    gravity: float
    depth: float  # 0 is bottomless


class Patch:
    def __init__(self, cell: float, focus: Array, most: int) -> None:
        self.cell = cell
        self.focus = focus  # (2,) m: the middle of what stirs it
        self.most = int(_SIZES[np.searchsorted(_SIZES, min(most, MAX_CELLS))])  # cells across
        self.corner = np.floor(focus / cell).astype(int) - _SIZES[0] // 2  # on the lattice
        self._state = np.zeros((5, _SIZES[0], _SIZES[0]), np.float32)
        self.flow = np.zeros((2, *self.shape // FLOW_CELLS), np.float32)  # m/s, at the surface
        self.walls: Walls | None = None
        self._walls_key: object = None
        self._stiffness = 1.0  # a share of F
        self.stirred = np.array([focus, focus])  # (2, 2) m: the box of what last stirred it

    @property
    def height(self) -> Array:
        return self._state[0]

    @property
    def climb(self) -> Array:
        """m/s, of the waves alone."""
        return self._state[3]

    @property
    def foam(self) -> Array:
        return self._state[4]

    @property
    def shape(self) -> Array:
        return np.array(self.height.shape)

    @property
    def span(self) -> float:
        """m: how far apart the things that stir it may be."""
        return (self.most - 2 * MARGIN) * self.cell

    def is_calm(self) -> bool:
        # A standing wave passes through flat, so the climb counts too.
        step, period = self.cell / STEPS_A_CELL, math.sqrt(self.cell)
        is_flat = _peak(self.height) < 1.5 * step and _peak(self.climb) * period < 1.5 * step
        is_bare = is_flat and float(self.foam.max()) < 1 / FOAM_STEPS
        return is_bare and _peak(self.flow) < FLOW_STEP

    def follow(self) -> None:
        """Moves and sizes the window to hold what stirs it, and as much of the waves as fits."""
        needed = np.floor(self.stirred / self.cell).astype(int) + np.array([[-MARGIN], [MARGIN]])
        seen = abs(self.height[::2, ::2]) > _VISIBLE * self.cell / STEPS_A_CELL
        seen |= self.foam[::2, ::2] > 2 / FOAM_STEPS
        corner, shape = self.corner.copy(), self.shape
        for axis in range(2):
            (low, high), lines = needed[:, axis], 2 * np.flatnonzero(seen.any(axis=1 - axis))
            first, last = low, high
            if len(lines):
                first = min(low, corner[axis] + lines[0] - SPONGE - 4)
                last = max(high, corner[axis] + lines[-1] + SPONGE + 4)
            is_held = corner[axis] <= low and high <= corner[axis] + shape[axis]
            size = int(_SIZES[np.searchsorted(_SIZES, min(last - first, self.most))])
            overhang = max(corner[axis] - first, last - corner[axis] - shape[axis])
            is_sized = size <= shape[axis] <= 1.6 * size
            if not (is_held and is_sized and (overhang <= 0 or last - first > self.most)):
                # The lead spares a move at the very next frame.
                lead = min(8, max(size - (high - low), 0) // 2)
                middle = (first + last - size) // 2
                corner[axis] = min(max(middle, high + lead - size), low - lead)
                shape[axis] = size
        self._move(corner, shape)

    def fence(self, key: object, find_blocked: Callable[[], Array]) -> None:
        """Sets its walls. `key` changes with them, and is None if there are none."""
        if key == self._walls_key:
            return
        self._drop_walls()
        self._walls_key = key
        if key is not None and (blocked := find_blocked()).any():
            self.walls = Walls(blocked)
            self.walls.stir(np.flatnonzero(abs(self.height) > 0.3 * _peak(self.height)))

    def take_in(self, made: Stirs) -> Inflow:
        """Adds the stirs' foam and flow at once. Gives their water, for `advance` to let in."""
        at, spread = made.place / self.cell - self.corner[:, None], made.spread / self.cell
        at = np.clip(at, 0, self.shape[:, None] - 1)
        if self.walls:  # by their middles, as a hull may lie against a thin wall
            counts = np.bincount(made.group)
            x, y = (np.bincount(made.group, each)[counts > 0] // counts[counts > 0] for each in at)
            self.walls.stir((x * self.shape[1] + y).astype(int))
        if len(rows := np.flatnonzero(made.foam)):
            width = np.clip(spread[rows], 1, 4)
            part, foam = splat(at[:, rows], made.foam[rows] / self.cell**2, width, self.shape)
            self.foam[part] += np.maximum(_CHURNED - self.foam[part], 0) * -np.expm1(-foam)
        if len(rows := np.flatnonzero(made.dragged)):
            self._drag(at[:, rows], made.dragged[rows], made.velocity[:, rows])
        rows = np.flatnonzero(made.volume) if made.volume.any() else np.zeros(1, int)
        return splat(at.take(rows, 1), made.volume[rows] / self.cell**2, spread[rows], self.shape)

    def advance(self, medium: Medium, inflow: Inflow | None) -> None:
        """Steps through one frame, letting an equal share of `inflow` in at each step."""
        steps, spectrum, decay = _plan(self.height.shape, self.cell, medium)
        step, walls = medium.frame_time / steps, self.walls
        height, flow = self._state[0], self._state[1:3]  # the flow is in units of height
        viscosity = np.float32(_VISCOSITY * math.sqrt(medium.gravity / self.cell) * step)
        scratch, fall = _scratch(height.shape)[1], self.climb
        slope, pressure = scratch[:2], scratch[2]
        fall *= np.float32(-step)
        for _ in range(steps):
            np.multiply(_divergence(flow, pressure), -viscosity, out=pressure)
            _gradient(np.add(height, pressure, out=pressure), slope)
            flow -= slope
            if walls:
                flow *= walls.open_faces
                spread = _filtered(flow * walls.sides, walls.spectra(spectrum))
                flux = np.multiply(spread, walls.sides, out=spread).sum(axis=0, out=slope)
                flux *= walls.open_faces
                fall = self._steadied(_divergence(flux), fall)
            else:
                fall = _filtered(_divergence(flow, fall), spectrum)
            height -= fall
            if inflow:
                height[inflow[0]] += inflow[1] / steps
            self._state[:3] *= decay
        np.multiply(fall, np.float32(-1 / step), out=self.climb)
        self.foam[:] *= np.float32(math.exp(-medium.frame_time / FOAM_LIFE))
        if self.flow.any():
            self._mix_flow(medium.frame_time)
        if walls:
            walls.settle(height)

    def spill(self, medium: Medium, foaminess: float, has_cavity: bool) -> None:
        """Waves that are too steep break: their excess slides downhill, and leaves foam."""
        slope = _scratch(self.height.shape)[1][:2]
        limit = (_CAVITY_SLOPE if has_cavity else _BREAKING_SLOPE) * self.cell
        _gradient(self.height, slope)
        if self.walls:
            slope *= self.walls.open_faces
        if _peak(slope) <= 0.7 * limit:
            return
        steep = (np.abs(slope, out=slope) > 0.7 * limit).any(axis=0)
        xs, ys = (np.flatnonzero(np.any(steep, axis=1 - axis)) for axis in range(2))
        part = np.s_[max(xs[0] - 3, 0) : xs[-1] + 4, max(ys[0] - 3, 0) : ys[-1] + 4]
        height, slope = self.height[part], np.empty_like(slope[:, part[0], part[1]])
        quickness = math.sqrt(medium.gravity / self.cell) * medium.frame_time
        for turn in range(min(math.ceil(8 * quickness), 12)):
            _gradient(height, slope)
            slope[0, -1], slope[1, :, -1] = 0, 0
            if self.walls:
                slope *= self.walls.open_faces[:, part[0], part[1]]
            excess = np.maximum(1 - limit / (np.hypot(*slope) + 1e-12), 0)
            height += 0.2 * _divergence(slope * excess)
            if turn == 0 and self.cell >= _SMALLEST_FOAMY:
                self.foam[part] += np.minimum(excess * (3 * foaminess * quickness), 0.5)
        np.minimum(self.foam[part], 1, out=self.foam[part])

    def sample(self, places: Array) -> Array:
        """(2, n): the height and the climb at `places` (2, n)."""
        origin = (self.corner + 0.5) * self.cell
        return summed([Tile(Channel.RIPPLE, origin, self.cell, self._state[::3])], places)

    def _drag(self, at: Array, areas: Array, velocity: Array) -> None:
        """Each cell of the flow takes on the mean velocity there, by the share that is dragged."""
        shape = np.array(self.flow.shape[1:])[:, None]
        x, y = np.minimum((at + self.corner[:, None] % FLOW_CELLS) // FLOW_CELLS, shape - 1)
        cells, flow = (x * shape[1] + y).astype(int), self.flow.reshape(2, -1)
        total = np.bincount(cells, areas)
        stirred = np.flatnonzero(total)
        mean = np.array([np.bincount(cells, areas * v)[stirred] for v in velocity]) / total[stirred]
        share = -np.expm1(-total[stirred] / (FLOW_CELLS * self.cell) ** 2)
        flow[:, stirred] += (mean - flow[:, stirred]) * share

    def _mix_flow(self, frame_time: float) -> None:
        """Eddies spread the flow, and it dies away. None enters a wall."""
        traded, slope = np.float32(min(_EDDY_MIXING * frame_time, 0.2)), np.empty_like(self.flow)
        for part in self.flow:
            _gradient(part, slope)
            part += traded * _divergence(slope)
        self.flow *= np.float32(math.exp(-frame_time / _FLOW_LIFE))
        if self.walls:
            self.flow *= self.walls.is_wet[::FLOW_CELLS, ::FLOW_CELLS]

    def _steadied(self, fall: Array, earlier: Array) -> Array:
        """Among thousands of close walls, as in reeds, a mode can turn by π in a step and grow.

        It shows by changing its sign at each step, and then all waves are slowed until it stops.
        """
        fall *= np.float32(self._stiffness)
        if np.vdot(fall, earlier) < -0.8 * np.sqrt(np.vdot(fall, fall) * np.vdot(earlier, earlier)):
            self._stiffness *= 0.6
            self._state[:3] *= 0.5
            return np.zeros_like(fall)
        return fall

    def _move(self, corner: Array, shape: Array) -> None:
        if (corner == self.corner).all() and (shape == self.shape).all():
            return
        self._drop_walls()
        shift = corner // FLOW_CELLS - self.corner // FLOW_CELLS
        self.flow = _shifted(self.flow, shift, shape // FLOW_CELLS)
        self.corner, self._state = corner, _shifted(self._state, corner - self.corner, shape)

    def _drop_walls(self) -> None:
        if self.walls:
            self.height[:] *= self.walls.is_wet
        self.walls = self._walls_key = None


def _shifted(values: Array, shift: Array, shape: Array) -> Array:
    """Planes of cells, as seen through a window of `shape` that starts `shift` cells further on."""
    seen, low = np.zeros((len(values), *shape), np.float32), np.maximum(shift, 0)
    high = np.maximum(np.minimum(shift + shape, values.shape[1:]), low)
    seen[:, *map(slice, low - shift, high - shift)] = values[:, *map(slice, low, high)]
    return seen


@lru_cache(16)
def taper(shape: tuple[int, int]) -> Array:
    """1 within the sponge's inner edge, and 0 at the rim."""
    x, y = (smoothstep(1 - _into_sponge(count)) for count in shape)
    return np.outer(x, y).astype(np.float32)


def _into_sponge(count: int) -> Array:
    from_rim = np.minimum(np.arange(count), np.arange(count)[::-1])
    return np.maximum(1 - from_rim / SPONGE, 0)


def _peak(values: Array) -> float:
    return float(max(values.max(), -values.min()))


@lru_cache(16)
def _plan(shape: tuple[int, int], cell: float, medium: Medium) -> tuple[int, Array, Array]:
    """The steps in a frame, F for each mode, and what each cell keeps of its waves in a step."""
    x, y = np.pi * np.fft.fftfreq(shape[0])[:, None], np.pi * np.fft.rfftfreq(shape[1])
    x[0] = 1e-6  # the mean flow, which walls need, takes the limit of long waves
    wavenumber = 2 * np.hypot(x, y) / cell
    longest = np.maximum(wavenumber, np.pi / (max(shape) * cell))
    shallowness = np.tanh(longest * medium.depth) if medium.depth else 1
    by_gravity = medium.gravity * longest * shallowness * (wavenumber / longest) ** 2
    frequency = np.sqrt(by_gravity + CAPILLARITY * wavenumber**3 * shallowness)
    turns = np.array([np.sqrt(by_gravity.max()), frequency.max()]) * medium.frame_time / _TURN
    steps = math.ceil(max(turns[0], min(turns[1], _MOST_STEPS), 1))
    step = medium.frame_time / steps
    turn = np.minimum(frequency * step, _STEADY_TURN)
    spectrum = np.sin(turn / 2) ** 2 / (np.sin(x) ** 2 + np.sin(y) ** 2)

    rim = np.add.outer(*(_into_sponge(count) ** 2 for count in shape))
    # Films of dirt and the walls' drag calm small waters in seconds, and large ones in a minute.
    rate = 0.07 * (0.125 / cell) ** 0.4 + _SPONGE_RATE * math.sqrt(medium.gravity / cell) * rim
    return steps, spectrum.astype(np.float32), np.exp(-rate * step).astype(np.float32)


def _gradient(values: Array, out: Array) -> None:
    """From each cell to the next. The window wraps round, as its Fourier modes do."""
    np.subtract(values[1:], values[:-1], out=out[0, :-1])
    flat = values.ravel()  # one long row is several times as quick as many
    np.subtract(flat[1:], flat[:-1], out=out[1].reshape(-1)[:-1])
    out[0, -1], out[1, :, -1] = values[0] - values[-1], values[:, 0] - values[:, -1]


def _divergence(flow: Array, out: Array | None = None) -> Array:
    found = np.add(flow[0], flow[1], out=out)
    first = found[:, 0] - flow[1, :, -1]
    found.reshape(-1)[1:] -= flow[1].ravel()[:-1]
    found[:, 0] = first
    found[1:] -= flow[0, :-1]
    found[0] -= flow[0, -1]
    return found


def _filtered(values: Array, spectrum: Array) -> Array:
    """Scales each Fourier mode of each plane, in place.

    It goes by blocks of lines. That is three times as quick, as no large array is made afresh.
    """
    modes, count = _scratch(values.shape[-2:])[0], max(_BLOCK // max(values.shape[-2:]), 8)
    spectra = np.broadcast_to(spectrum, (*values.shape[:-1], len(modes)))
    for index in np.ndindex(values.shape[:-2]):
        plane = values[index]
        blocks = [np.s_[first : first + count] for first in range(0, len(plane), count)]
        for block in blocks:
            modes[:, block] = np.fft.rfft(plane[block]).T
        for block in (np.s_[first : first + count] for first in range(0, len(modes), count)):
            modes[block] = np.fft.ifft(np.fft.fft(modes[block]) * spectra[index][:, block].T)
        for block in blocks:
            plane[block] = np.fft.irfft(modes[:, block].T, plane.shape[1])
    return values


@lru_cache(8)
def _scratch(shape: tuple[int, int]) -> tuple[Array, Array]:
    """Room for a window's Fourier modes, and for three planes. Fresh memory is slow to touch."""
    return np.empty((shape[1] // 2 + 1, shape[0]), np.complex64), np.empty((3, *shape), np.float32)
