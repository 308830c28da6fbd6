"""A spell is a time for which a point is kept wet: its start, its end, and how wet from 0 to 1.

A point stays as wet for a while after a spell ends. So a spell that is under way can have no end
yet, and be given one or carried on later without changing any frame that has been shown.
"""

import numpy as np

from ...formula.functions import Uniform, formula
from ...formula.maths import maximum, saturate
from ...formula.values import Scalar, Vector
from ..arrays import Array
from ..meshes.ledger import PAGES, Ledger
from ..meshes.tiling import FOREVER, Tiling, padded

HOLD = 0.15  # share of the drying time before anything shows of it
RISE = 0.12  # s in which a point gets wet
_CARRIED_OVER = 3  # spells of each point, from full pages to new ones
_STEP = 0.2  # of wetness, which is worth a new spell


@formula
def dried(since: Scalar, dry_time: Uniform[Scalar]) -> Scalar:
    """The wetness that is lost in so many seconds."""
    return maximum(since / dry_time - HOLD, 0) / (1 - HOLD)


@formula
def wetness_from(spell: Vector, now: Uniform[Scalar], dry_time: Uniform[Scalar]) -> Scalar:
    start, end, level = spell
    return level * saturate((now - start) / RISE) - dried(now - end, dry_time)


class Spells:
    def __init__(self, dry_time: float) -> None:
        self.ledger = Ledger()
        # Once a point's pages are full, they all serve only the time so far, and new ones begin.
        self.earlier: list[tuple[float, Ledger]] = []  # each with the time up to which it serves
        self._dry_time, self.hold = dry_time, HOLD * dry_time
        self._renewed = np.zeros(0, np.float32)  # when each point last got water
        self._due = np.inf  # no spell has to be ended before this time

    def ledger_at(self, times: Array) -> Array:
        """How many ledgers before the present one is the one that serves each time."""
        return len(self.earlier) - np.searchsorted([each - 1e-4 for each, _ in self.earlier], times)

    def follow(self, tiling: Tiling, *others: Ledger) -> None:
        """A new point takes after the drier end of the edge that it halves, in `others` too."""
        known, ledger = len(self._renewed), self.ledger
        if known == len(tiling.points):
            return
        for each in (ledger, *others):
            each.grow(len(tiling.points))
        self._renewed = padded(self._renewed, len(tiling.points))
        elder = np.arange(len(tiling.points))
        for _ in range(32):
            ends = elder[tiling.parents[known:]]
            counts = np.where(ends < known, ledger.counts[ends], 99)
            chosen = np.where(counts[:, 0] <= counts[:, 1], *ends.T)
            if np.array_equal(chosen, elder[known:]):
                break
            elder[known:] = chosen
        held = [values for each in (ledger, *others) for values in (*each.pages, each.counts)]
        for values in (*held, self._renewed):
            values[known:] = values[elder[known:]]

    def soak(self, points: Array, level: Array, start: Array | float, now: float) -> bool:
        """After the first frame, `start` is now or later. Returns whether the ledger changed."""
        start, last = np.broadcast_to(start, level.shape), self.ledger.last(points)
        began, end, held = last.T
        is_open = end == FOREVER
        lost = np.maximum((now - end) / self._dry_time - HOLD, 0) / (1 - HOLD)
        is_sooner = is_open & (start < began - RISE) & (level > held - _STEP)
        is_wetter = level > np.maximum(held - lost, 0) + np.where(is_open, _STEP, _STEP / 4)
        is_new = ~is_sooner & (is_wetter | (is_open & (level > 0.99) & (held < 0.9)))
        renewed = is_new | (is_open & (level > held - _STEP))

        last[is_new & is_open, 1] = np.maximum(start, began)[is_new & is_open]
        last[is_sooner, 0] = start[is_sooner]
        amended = is_sooner | (is_new & is_open)
        self.ledger.amend(points[amended], last[amended])
        fresh = np.column_stack([start, np.full(len(level), FOREVER), level])
        if self.ledger.counts[points[is_new]].max(initial=0) == PAGES:
            self.earlier.append((now, self.ledger))
            self.ledger = self.ledger.latest(_CARRIED_OVER)
        self.ledger.add(points[is_new], fresh[is_new])
        self._renewed[points[renewed]] = start[renewed]
        self._due = min(self._due, now + self.hold)
        return bool((is_new | is_sooner).any())

    def end_stale(self, then: float) -> bool:
        """Ends the spells that would have begun to dry by then. Returns whether there were any."""
        if then < self._due:
            return False
        points = np.flatnonzero(self.ledger.counts)
        last, renewed = self.ledger.last(points), self._renewed[points]
        is_open = last[:, 1] == FOREVER
        # Ending those that are nearly due as well makes for fewer changes.
        is_stale = is_open & (renewed + 0.7 * self.hold <= then)
        last[:, 1] = renewed
        self.ledger.amend(points[is_stale], last[is_stale])
        self._due = float(renewed[is_open & ~is_stale].min(initial=np.inf)) + self.hold
        return bool(is_stale.any())
