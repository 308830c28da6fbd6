"""The foam on a patch of water, the air under it, and the flow that carries both.

Foam has the patch's cells. The air and the flow are smoother, and have coarser ones. Air rises and
comes back as foam, and the water that it lifts runs outward. So foam leaves a boil bare, is drawn
into streaks, and gathers where the flow slackens or meets a wall. Constants with no source are
fitted by eye. Arrays are (columns, rows), along x and then y.
"""

import math
from functools import lru_cache

import numpy as np

from ..arrays import Array
from .conditions import Medium
from .lattice import divergence, gradient, peak, shifted
from .stirs import Stirs, splat

COARSE = 4  # cells of a patch along the edge of one cell of the air and the flow
FOAM_STEPS = 128  # from none to solid white, to which foam and air are rounded when stored
FLOW_STEP = 1 / 64  # m/s, likewise
# s to 1/e, of whitecaps on fresh water and on the sea (Monahan and Zietlow 1969, recalled).
FRESH_FOAM_LIFE, SEA_FOAM_LIFE = 2.54, 3.85
SMALLEST_FOAMY = 0.008  # m of a cell. Surface tension keeps smaller things from trapping air
FLOW_LIFE = 4.0  # s, to 1/e
_AIR_LIFE = 4.5  # times the foam's, under cells of 1 m. It goes by their root, as air goes deeper
_SURFACING = 0.05  # of the air that is lost, that comes back as foam
_UPWELLING = 0.005  # of gravity, by which air drives the surface down its own gradient of a cell
_EDDY_MIXING = 0.25  # 1/s: the share of its flow and air that a cell trades with each neighbour
_YIELDING = 7.0  # 1/s, at which a flow that converges over a cell or two is evened out
_VEERING = 1.5  # rad by which eddies turn the flow, in the time that it takes to cross a cell
_FASTEST_VEERING = 3.0  # rad/s
_COURANT = 0.7  # the most of a cell's contents that leaves it in a step
_MOST_STEPS = 3  # in a frame. A faster flow carries things more slowly than it runs
_CHURNED = 0.55  # the most foam that stirring leaves, as it drowns bubbles too
_CROWDED_LIFE = 0.15  # s to 1/e, of any foam beyond that which the flow heaps up


class Whitewater:
    def __init__(self, cell: float, shape: Array) -> None:
        self._cell = cell
        self.foam = np.zeros(shape, np.float32)  # the share of the surface that it covers
        self._coarse = np.zeros((3, *shape // COARSE), np.float32)

    @property
    def flow(self) -> Array:
        """m/s along x and y, at the surface."""
        return self._coarse[:2]

    @property
    def air(self) -> Array:
        """The share of what lies deeper that its bubbles hide."""
        return self._coarse[2]

    def is_calm(self, steps: float = 1) -> bool:
        """Within so many of the steps to which it is rounded."""
        is_clear = max(self.foam.max(), self.air.max()) < steps / FOAM_STEPS
        return is_clear and peak(self.flow) < steps * FLOW_STEP

    def move(self, shift: Array, shape: Array) -> None:
        """To a window that starts `shift` cells further on. Both are multiples of `COARSE`."""
        self.foam = shifted(self.foam[None], shift, shape)[0]
        self._coarse = shifted(self._coarse, shift // COARSE, shape // COARSE)

    def take_in(self, made: Stirs, at: Array) -> None:
        """`at` (2, n) is where the stirs are, in cells from the window's corner."""
        trapped = min(self._cell / SMALLEST_FOAMY, 1) ** 2
        for plane, areas, cells, most in (
            (self.foam, made.foam, 1, _CHURNED),
            (self.air, made.air, COARSE, 1),
        ):
            if len(rows := np.flatnonzero(areas)):
                cell, shape = self._cell * cells, np.array(plane.shape)
                width = np.clip(made.spread[rows] / cell, 0.5, 2)
                part, added = splat(
                    at[:, rows] / cells, areas[rows] * (trapped / cell**2), width, shape
                )
                plane[part] += np.maximum(most - plane[part], 0) * -np.expm1(-added)
        if len(rows := np.flatnonzero(made.dragged)):
            self._drag(at[:, rows], made.dragged[rows], made.velocity[:, rows])

    def advance(self, medium: Medium, time: float, corner: Array, is_open: Array | None) -> None:
        """Through one frame. `is_open` (2, columns, rows) is 0 on the faces that walls shut."""
        seconds, life = medium.frame_time, SEA_FOAM_LIFE if medium.is_salt else FRESH_FOAM_LIFE
        self.foam *= np.float32(math.exp(-seconds / life))
        is_stirred = (abs(self._coarse) > FLOW_STEP / 8).any(axis=0)
        xs, ys = (np.flatnonzero(np.any(is_stirred, axis=1 - axis)) for axis in range(2))
        if len(xs) == 0:
            self._coarse[:] = 0
            return
        # Only the box that is stirred takes any work.
        first = np.maximum([xs[0] - 2, ys[0] - 2], 0)
        end = np.minimum([xs[-1] + 3, ys[-1] + 3], self.air.shape)
        box, fine_box = (tuple(map(slice, first * each, end * each)) for each in (1, COARSE))
        coarse, foam = self._coarse[:, *box].copy(), self.foam[fine_box].copy()
        is_open = None if is_open is None else is_open[:, *fine_box]
        kept = math.exp(-seconds / (_AIR_LIFE * life * self._cell**0.5))
        self._stir(coarse, medium, time, corner // COARSE + first, is_open)
        east, north, air = _finer(len(coarse[0])) @ coarse @ _finer(len(coarse[0].T)).T
        _carry(foam[None], np.array([east, north]) * np.float32(seconds / self._cell), is_open)
        foam += air * np.float32(_SURFACING * (1 - kept)) * (1 - foam)
        foam -= np.maximum(foam - _CHURNED, 0) * np.float32(-math.expm1(-seconds / _CROWDED_LIFE))
        coarse[:2] *= np.float32(math.exp(-seconds / FLOW_LIFE))
        coarse[2] = np.minimum(coarse[2] * np.float32(kept), 1)
        self._coarse[:] = 0
        self._coarse[:, *box], self.foam[fine_box] = coarse, np.minimum(foam, 1)

    def _stir(
        self, coarse: Array, medium: Medium, time: float, corner: Array, is_open: Array | None
    ) -> None:
        """Rising air and eddies change the flow, which then carries itself and the air."""
        flow, seconds, cell = coarse[:2], medium.frame_time, self._cell * COARSE
        slope = np.empty_like(flow)
        if is_open is not None:  # a coarse face is shut if a wall lies anywhere near it
            is_open = is_open.reshape(2, -1, COARSE, len(flow[0].T), COARSE).min(axis=(2, 4))
            is_open *= np.array([np.roll(is_open[axis], -1, axis) for axis in range(2)])
        for plane in coarse:
            gradient(plane, slope)
            slope[0, -1], slope[1, :, -1] = 0, 0
            slope *= 1 if is_open is None else is_open
            plane += np.float32(min(_EDDY_MIXING * seconds, 0.2)) * divergence(slope)
        for axis, rise in enumerate(slope):  # which is by now the air's
            flow[axis] -= (rise + np.roll(rise, 1, axis)) * np.float32(
                _UPWELLING * medium.gravity * seconds * COARSE / 2
            )
        # Water cannot pile up, so some of the flow that converges is turned aside.
        spreading = np.gradient(flow[0], axis=0) + np.gradient(flow[1], axis=1)
        flow += np.float32(min(_YIELDING * seconds, 0.5)) * np.array(np.gradient(spreading))
        rate = np.minimum(np.hypot(*flow) * np.float32(_VEERING / cell), _FASTEST_VEERING)
        turn = _eddies(corner, flow[0].shape, time / cell**0.5) * rate * np.float32(seconds)
        cosine, sine = np.cos(turn), np.sin(turn)
        flow[:] = flow[0] * cosine - flow[1] * sine, flow[0] * sine + flow[1] * cosine
        _carry(coarse, flow * np.float32(seconds / cell), is_open)
        if is_open is not None:
            flow *= np.maximum(is_open, [np.roll(is_open[axis], 1, axis) for axis in range(2)])

    def _drag(self, at: Array, areas: Array, velocity: Array) -> None:
        """Each cell of the flow takes on the mean velocity there, by the share that is dragged."""
        x, y = at // COARSE
        cells, flow = (x * self.air.shape[1] + y).astype(int), self.flow.reshape(2, -1)
        total = np.bincount(cells, areas)
        stirred = np.flatnonzero(total)
        mean = np.array([np.bincount(cells, areas * v)[stirred] for v in velocity]) / total[stirred]
        share = -np.expm1(-total[stirred] / (COARSE * self._cell) ** 2)
        flow[:, stirred] += (mean - flow[:, stirred]) * share


def _carry(planes: Array, moves: Array, is_open: Array | None) -> None:
    """Moves what the cells hold, and loses none. `moves` (2, columns, rows) are in cells.

    Each face passes on a share of the cell upstream of it, first along x and then along y.
    """
    steps = min(math.ceil(2 * peak(moves) / _COURANT), _MOST_STEPS)
    rows, flat = planes.shape[2], planes.reshape(len(planes), -1)
    faces = []
    for axis, stride in enumerate((rows, 1)):
        move = moves[axis].ravel()
        share = np.clip((move[:-stride] + move[stride:]) / (2 * steps or 1), -0.5, 0.5)
        if axis:
            share[rows - 1 :: rows] = 0  # where one column ends and the next begins
        if is_open is not None:
            share *= is_open[axis].ravel()[:-stride]
        faces.append((stride, np.maximum(share, 0), np.minimum(share, 0)))
    for stride, onward, back in faces * steps:
        passed = flat[:, :-stride] * onward + flat[:, stride:] * back
        flat[:, :-stride] -= passed
        flat[:, stride:] += passed


def _eddies(corner: Array, shape: tuple[int, ...], phase: float) -> Array:
    """From −1 to 1, in patches a few cells across that shift with the `phase`."""
    x, y = (first + np.arange(count) for first, count in zip(corner, shape, strict=True))
    along_x = np.sin(np.outer(x, [1.31, 0.83, 0.47]) + phase * np.array([0.5, -0.37, 0.23]))
    along_y = np.sin(np.outer(y, [0.59, 1.43, 0.97]) + phase * np.array([-0.3, 0.19, 0.41]) + 1)
    return np.asarray(along_x @ along_y.T / 1.5, np.float32)


@lru_cache(64)
def _finer(count: int) -> Array:
    """(COARSE × count, count): takes a line of coarse cells to fine ones, linear between them."""
    at = np.clip((np.arange(count * COARSE) + 0.5) / COARSE - 0.5, 0, count - 1)
    return np.maximum(1 - abs(at[:, None] - np.arange(count)), 0).astype(np.float32)
