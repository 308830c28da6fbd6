"""A window of ripples on a square lattice, which drifts with the current.

The height η and a flow u on the faces between cells obey ∂u/∂t = −∇η and ∂η/∂t = −∇·(F u). F acts
on each Fourier mode, and is chosen so that the mode turns by exactly ω·Δt in a step, with
ω² = (g·k + σ·k³/ρ)·tanh(k·H). A wall shuts its faces before and after F, which keeps the volume
and the energy. Arrays are (columns, rows), along x and then y.
"""

import math
from collections.abc import Callable
from functools import lru_cache

import numpy as np

from ..arrays import Array, saturate, smoothstep
from ..drops import CAPILLARITY
from ..water.field import Channel, Tile, summed
from .conditions import Medium
from .lattice import divergence, gradient, peak, shifted
from .stirs import Inflow, Stirs, splat
from .walls import Walls
from .whitewater import COARSE, FOAM_STEPS, SMALLEST_FOAMY, Whitewater

MAX_CELLS = 2048  # along the edge of a patch
STEPS_A_CELL = 1024  # in a cell's width, to which heights are rounded when stored
SPONGE = 20  # cells at the rim, in which waves die away without an echo
MARGIN = SPONGE + 12  # from whatever stirs the water to the rim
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
# m of a cell, and the slope from which a crest is white. Small waves break with no air, and wide
# cells smooth a crest's true slope away. Fitted by eye.
_WHITENING_SLOPES = (0.016, 0.06, 0.25, 0.5, 2), (0.5, 0.36, 0.15, 0.09, 0.07)
_WHITEST_CREST = 0.8  # the most of a bow wave that foam covers. By eye
_LEFT_BY_CRESTS = 0.05  # of √(g/cell): how fast a white crest leaves foam behind it. By eye


class Patch:
    def __init__(self, cell: float, focus: Array, most: int) -> None:
        self.cell = cell
        self.focus = focus  # (2,) m: the middle of what stirs it
        self.most = int(_SIZES[np.searchsorted(_SIZES, min(most, MAX_CELLS))])  # cells across
        self.corner = np.floor(focus / cell / COARSE).astype(int) * COARSE - _SIZES[0] // 2
        self.slip = np.zeros(2)  # m that a flow has carried it, short of moving its corner
        self.masking = 1.0  # times higher than on still water, that its ripples must be to show
        self._state = np.zeros((4, _SIZES[0], _SIZES[0]), np.float32)
        self.white = Whitewater(cell, self.shape)
        self._crests: list[Inflow] = []  # how white they are, at this frame alone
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
        """A copy of all that shows, with the white of its crests."""
        foam = self.white.foam.copy()
        for part, white in self._crests:
            np.maximum(foam[part], white, out=foam[part])
        return foam

    @property
    def shape(self) -> Array:
        return np.array(self.height.shape)

    @property
    def span(self) -> float:
        """m: how far apart the things that stir it may be."""
        return (self.most - 2 * MARGIN) * self.cell

    def is_calm(self) -> bool:
        # A standing wave passes through flat, so the climb counts too.
        step, period = self.masking * self.cell / STEPS_A_CELL, math.sqrt(self.cell)
        is_flat = peak(self.height) < 1.5 * step and peak(self.climb) * period < 1.5 * step
        return is_flat and self.white.is_calm(self.masking**0.5)

    def carry(self, distance: Array) -> None:
        """Moves all that it holds by (2,) m."""
        cells = np.round((self.slip + distance) / (COARSE * self.cell)).astype(int) * COARSE
        self.corner, self.slip = self.corner + cells, self.slip + distance - cells * self.cell
        self.focus, self.stirred = self.focus + distance, self.stirred + distance

    def follow(self) -> None:
        """Moves and sizes the window to hold what stirs it, and as much of the waves as fits."""
        self._crests = []
        needed = np.floor(self.stirred / self.cell).astype(int) + np.array([[-MARGIN], [MARGIN]])
        seen = (
            abs(self.height[::2, ::2]) > max(_VISIBLE, self.masking / 2) * self.cell / STEPS_A_CELL
        )
        seen |= self.white.foam[::2, ::2] > max(2, self.masking**0.5) / FOAM_STEPS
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
        self._move((corner + COARSE // 2) // COARSE * COARSE, shape)

    def fence(self, key: object, find_blocked: Callable[[], Array]) -> None:
        """Sets its walls. `key` changes with them, and is None if there are none."""
        if key == self._walls_key:
            return
        self._drop_walls()
        self._walls_key = key
        if key is not None and (blocked := find_blocked()).any():
            self.walls = Walls(blocked)
            self.walls.stir(np.flatnonzero(abs(self.height) > 0.3 * peak(self.height)))

    def take_in(self, made: Stirs) -> Inflow:
        """Adds the stirs' whitewater at once. Gives their water, for `advance` to let in."""
        at = (made.place - self.slip[:, None]) / self.cell - self.corner[:, None]
        spread = made.spread / self.cell
        at = np.clip(at, 0, self.shape[:, None] - 1)
        if self.walls:  # by their middles, as a hull may lie against a thin wall
            counts = np.bincount(made.group)
            x, y = (np.bincount(made.group, each)[counts > 0] // counts[counts > 0] for each in at)
            self.walls.stir((x * self.shape[1] + y).astype(int))
        self.white.take_in(made, at)
        if self.cell >= SMALLEST_FOAMY and len(rows := np.flatnonzero(made.crest)):
            areas = made.crest[rows] / self.cell**2
            part, white = splat(at[:, rows], areas, spread[rows], self.shape)
            self._crests.append((part, np.minimum(white, _WHITEST_CREST)))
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
            np.multiply(divergence(flow, pressure), -viscosity, out=pressure)
            gradient(np.add(height, pressure, out=pressure), slope)
            flow -= slope
            if walls:
                flow *= walls.open_faces
                spread = _filtered(flow * walls.sides, walls.spectra(spectrum))
                flux = np.multiply(spread, walls.sides, out=spread).sum(axis=0, out=slope)
                flux *= walls.open_faces
                fall = self._steadied(divergence(flux), fall)
            else:
                fall = _filtered(divergence(flow, fall), spectrum)
            height -= fall
            if inflow:
                height[inflow[0]] += inflow[1] / steps
            self._state[:3] *= decay
        np.multiply(fall, np.float32(-1 / step), out=self.climb)
        if walls:
            walls.settle(height)

    def carry_whitewater(self, medium: Medium, time: float) -> None:
        self.white.advance(medium, time, self.corner, self.walls.open_faces if self.walls else None)

    def spill(self, medium: Medium, foaminess: float, has_cavity: bool) -> None:
        """Steep crests turn white. Past the steepest slope, their excess slides downhill."""
        slope = _scratch(self.height.shape)[1][:2]
        onset = _CAVITY_SLOPE if has_cavity else float(np.interp(self.cell, *_WHITENING_SLOPES))
        onset *= self.cell
        gradient(self.height, slope)
        if self.walls:
            slope *= self.walls.open_faces
        if (steepest := peak(slope)) <= 0.7 * onset:
            return
        steep = np.maximum(*np.abs(slope, out=slope)) > 0.7 * onset
        xs, ys = (np.flatnonzero(np.any(steep, axis=1 - axis)) for axis in range(2))
        part = np.s_[max(xs[0] - 3, 0) : xs[-1] + 4, max(ys[0] - 3, 0) : ys[-1] + 4]
        height, slope = self.height[part], slope[:, part[0], part[1]].copy()
        quickness = math.sqrt(medium.gravity / self.cell) * medium.frame_time
        if self.cell >= SMALLEST_FOAMY:
            # Water spills from the top of a wave, down its front.
            white = saturate(_size(slope) / onset - 0.8) * saturate(height / onset + 0.2)
            white *= saturate(self.climb[part] * (medium.frame_time / quickness / onset * 4) + 0.4)
            white, foam = np.minimum(0.54 * white * foaminess, 1), self.white.foam[part]
            self._crests.append((part, white))
            foam += white * np.float32(min(_LEFT_BY_CRESTS * quickness, 1)) * (1 - foam)
        limit = (_CAVITY_SLOPE if has_cavity else _BREAKING_SLOPE) * self.cell
        for _ in range(min(math.ceil(8 * quickness), 12) * (steepest > 0.7 * limit)):
            gradient(height, slope)
            slope[0, -1], slope[1, :, -1] = 0, 0
            if self.walls:
                slope *= self.walls.open_faces[:, part[0], part[1]]
            excess = np.maximum(1 - limit / (_size(slope) + 1e-12), 0)
            height += 0.2 * divergence(slope * excess)

    def sample(self, places: Array) -> Array:
        """(2, n): the height and the climb at `places` (2, n)."""
        origin = (self.corner + 0.5) * self.cell + self.slip
        return summed([Tile(Channel.RIPPLE, origin, self.cell, self._state[::3])], places)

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
        self.white.move(corner - self.corner, shape)
        self.corner, self._state = corner, shifted(self._state, corner - self.corner, shape)

    def _drop_walls(self) -> None:
        if self.walls:
            self.height[:] *= self.walls.is_wet
        self.walls = self._walls_key = None


@lru_cache(16)
def taper(shape: tuple[int, int]) -> Array:
    """1 within the sponge's inner edge, and 0 at the rim."""
    x, y = (smoothstep(1 - _into_sponge(count)) for count in shape)
    return np.outer(x, y).astype(np.float32)


def _size(slope: Array) -> Array:
    """Several times as quick as `np.hypot`."""
    return np.sqrt(slope[0] ** 2 + slope[1] ** 2)


def _into_sponge(count: int) -> Array:
    from_rim = np.minimum(np.arange(count), np.arange(count)[::-1])
    return np.maximum(1 - from_rim / SPONGE, 0)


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
