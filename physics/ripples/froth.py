"""Gives thick foam its height: it stands on the water in lumps, and spits a low froth of drops.

The drops are pieces of spray with no sheet, and hop too little to need a barrier. Constants are
fitted by eye.
"""

import math

import numpy as np

from ..arrays import Array, length, saturate
from ..hashing import random_vector
from ..water.query import NO_WATER
from . import spray
from .bubbles import INTERVAL
from .conditions import Conditions
from .movers import Mover
from .patch import Patch
from .whitewater import COARSE

SMALLEST_CELL = 0.02  # m. Surface tension holds any smaller water together
_FLAT_FOAM = 0.15  # the share up to which foam is one layer of bubbles
_LUMP_HEIGHT = 1.1  # m, of solid foam over cells of 1 m
# The lumps are five waves: their radians in a cell along x and y, and in a second over 1 m cells.
_LUMP_WAVES = np.array([[1.73, -0.61, 0.97, -1.39, 0.29], [0.47, 1.87, 1.13, 0.79, -0.83]])
_LUMP_RATES = np.array([2.3, -1.9, -1.3, 1.7, 1.1])
_SPITTING = 0.4  # the share of foam from which it spits. Only new foam is so thick
_MOST_PIECES, _MOST_DROPS = 40, 900  # that a patch starts in an interval; in each of those
_CELLS_A_PIECE = 0.8  # of solid white
_RISE = 2.6  # m/s over cells of 1 m. It goes by their fourth root
_DROP = 0.03  # m of radius over those, for the largest drop. It goes by their root
_STRETCH = 1.8  # cells from a piece's middle to its ends
_CLEAR_OF_WALLS = 3  # cells


def heap(heights: Array, foam: Array, patch: Patch, time: float) -> None:
    """Adds the lumps, which come and go, to a copy of the patch's heights."""
    cells = np.flatnonzero(foam > _FLAT_FOAM)
    places = np.column_stack(np.divmod(cells, foam.shape[1])) + patch.corner
    angles = places @ _LUMP_WAVES + _LUMP_RATES * (time / patch.cell**0.5)
    waves = np.sin((angles % math.tau).astype(np.float32))
    lumps = saturate(0.5 + 0.22 * waves.sum(axis=1) + 0.25 * waves[:, 0] * waves[:, 3])
    heights.flat[cells] += lumps * (foam.flat[cells] - _FLAT_FOAM) * _LUMP_HEIGHT * patch.cell**0.7


def spat_by(patch: Patch, drift: Array, movers: list[Mover], now: Conditions) -> Array:
    """The pieces of one interval. `drift` is how far the current has carried the patch."""
    excess = patch.foam.ravel() - np.float32(_SPITTING)
    cells, cell = np.flatnonzero(excess > 0), patch.cell
    total = np.cumsum(excess[cells], dtype=float)
    wanted = float(total[-1]) / _CELLS_A_PIECE if len(cells) else 0
    if (count := min(int(wanted), _MOST_PIECES)) == 0:
        return np.empty(0, spray.PIECE)
    seeds = spray.seeds_for(count, now.time, patch.focus)
    chance = random_vector(seeds, 3)
    cells = cells[np.searchsorted(total, (np.arange(count) + chance[:, 0]) * (total[-1] / count))]
    x, y = np.unravel_index(cells, patch.height.shape)
    rest = (np.array([x, y]) + patch.corner[:, None] + 0.5) * cell + drift[:, None]
    plan = 2 * rest - now.rest_of(rest)  # as the waves have moved it
    level = now.water.sample(np.vstack([plan, np.full(count, now.level)])).height
    place = np.column_stack([*plan, level + patch.height[x, y]])

    pieces, turn = np.zeros(count, spray.PIECE), math.tau * chance[:, 1]
    arm = np.column_stack([np.cos(turn), np.sin(turn), 0 * turn])
    across = arm[:, [1, 0, 2]] * [1, -1, 0]
    flow = patch.white.flow[:, x // COARSE, y // COARSE].T + now.current_at(place[:, :2])
    # A crest runs over the water, and throws its froth the way that it faces.
    beside = patch.height[x - 1, y], patch.height[x, y - 1]
    falls = (np.array(beside) - patch.height[x, y]).T / cell
    rise = _RISE * cell**0.25 * (0.35 + 0.65 * chance[:, 2] ** 2 + excess[cells])
    velocity = np.column_stack([0.5 * flow + falls.clip(-0.5, 0.5) * rise[:, None], rise])
    for end, side in (("", -_STRETCH), ("_end", _STRETCH)):
        pieces[f"origin{end}"] = place + (arm * side - across) * cell
        pieces[f"velocity{end}"] = velocity + arm * (0.1 * side * rise[:, None])
        pieces[f"travel{end}"] = across * (2 * cell)
    pieces["seed"], pieces["rib_phase"], pieces["rib_drift"] = seeds + 32, 60 * chance[:, 1], 3
    pieces["duration"], pieces["tear_time"], pieces["gravity"] = INTERVAL, 0.05, now.gravity
    pieces["life"] = INTERVAL + 2 * spray.FASTEST_DROP * rise / now.gravity
    pieces["form"], pieces["level"], pieces["floor"] = spray.Form.FROTH, place[:, 2], place[:, 2]
    pieces["ragged"], pieces["angle_end"], pieces["drop_radius"] = 1, 1, _DROP * cell**0.5
    pieces["drops"] = min(0.4 * wanted / count, 1) * _MOST_DROPS * now.settings.splash

    # None may land beyond a wall or within a hull.
    carried = velocity * [1, 1, 0] * pieces["life"][:, None]
    is_clear = (level > NO_WATER) & ~_is_near_a_wall(patch, x, y, carried / cell)
    boxes = np.reshape([each.box() for each in movers], (-1, 4, 4))[:, None, :3]
    margins = 1 + 2.5 * cell * length(boxes[..., :3])
    for at in (place, place + carried):
        within = at @ boxes[:, 0, :, :3].transpose(0, 2, 1) + boxes[..., 3]
        is_clear &= (abs(within) > margins).any(axis=2).all(axis=0)
    return pieces[is_clear]


def _is_near_a_wall(patch: Patch, x: Array, y: Array, carried: Array) -> Array:
    """Whether a face is shut in the square of cells that each piece's drops may reach."""
    if patch.walls is None:
        return np.zeros(len(x), bool)
    is_shut = patch.walls.open_faces.min(axis=0) == 0
    sums = np.pad(is_shut, ((1, 0), (1, 0))).cumsum(axis=0).cumsum(axis=1)
    ends = np.array([x, y]) + np.multiply.outer([0, 1], carried[:, :2].T)
    reach = ends.min(axis=0) - _CLEAR_OF_WALLS, ends.max(axis=0) + _CLEAR_OF_WALLS + 1
    (left, near), (right, far) = np.clip(reach, 0, patch.shape[:, None]).astype(int)
    return np.asarray(sums[right, far] - sums[left, far] - sums[right, near] + sums[left, near] > 0)
