"""Water on its way to a mesh's outlets, and the drops that it leaves them in."""

import numpy as np

from ...formula.functions import Uniform, formula
from ...formula.maths import maximum, saturate, unit, where
from ...formula.values import Record, Scalar, Vector
from ..arrays import Array, joined, length
from ..crowns import room_round
from ..drops import EARTH_GRAVITY
from ..hashing import random_vector
from ..hits import Cast
from ..impacts import IMPACT, ImpactKind
from ..liquids import Liquid

RADIUS = 0.0023  # m, of a drop from a wet edge: 0.05 ml, the pharmacists' standard drop
VOLUME = 4 / 3 * np.pi * RADIUS**3
_LARGEST = 1.25  # radii that a drop shows. One from a busy outlet stands for more water
_MOST_A_SECOND = 7  # drops from one outlet
_HANGS = 0.08, 1.2  # s, the least and the most
_QUICK, _QUICK_SHARE = 0.5, 0.8  # s in which most of the water gets to an outlet. By eye
_SLOW = 0.15  # of the drying time, in which the rest does
_LONGEST_FALL, _STEPS = 1.6, 6  # s, and the straight rays that it is cut into
_ABOVE, _SUNK, _DEEPEST = 0.002, 1.0, 100.0  # m from an outlet, at which rays begin and end
_LEAST_FALL = 0.005  # m. Over less, water runs across to what the mesh stands on

DRIP = np.dtype(
    [
        ("outlet", int),
        ("begins", float),  # s, to hang
        ("leaves", float),
        ("lands", float),
        ("radius", float),
        ("start", float, 3),
        ("velocity", float, 3),
        ("room", float),  # m round where it lands, for its splash
        ("impact", IMPACT),
    ]
)


class Drip(Record):
    place: Vector
    velocity: Vector
    radius: Scalar


@formula
def drip_at(
    now: Scalar, times: Vector, outlet: Vector, leaving: Drip, gravity: Uniform[Vector]
) -> Drip:
    """It swells and sags at its outlet, and then falls freely. `times` are as in DRIP."""
    begins, leaves, _ = times
    filled, age = saturate((now - begins) / (leaves - begins)), maximum(now - leaves, 0)
    radius = leaving.radius * (0.45 + 0.55 * filled)
    sag = unit(gravity) * radius * (0.15 + 0.65 * filled**4)
    fallen = leaving.place + leaving.velocity * age + gravity * age**2 / 2
    return Drip(where(age > 0, fallen, outlet) + sag, leaving.velocity + gravity * age, radius)


class Runoff:
    """For each outlet, a store that drains quickly, one that drains slowly, and the next drop.

    Each holds a volume, and that times each number of its liquid.
    """

    def __init__(self, count: int, dry_time: float) -> None:
        self.held = np.zeros((3, count, 1 + len(Liquid)))
        self._lasts = np.array([_QUICK, max(_SLOW * dry_time, _QUICK)])[:, None, None]
        self._free_at = np.full(count, -np.inf)  # s, when the next drop may begin
        self._counts = np.zeros(count, int)

    @property
    def is_spent(self) -> bool:
        """Whether no outlet has enough left for a drop."""
        return bool(self.held[..., 0].sum(axis=0).max(initial=0) < 0.6 * VOLUME)

    def add(self, shares: Array, volumes: Array, liquids: Array) -> None:
        """`shares` (n, outlets) divides each of `volumes` (n,)."""
        water = shares.T @ (volumes[:, None] * np.insert(liquids, 0, 1, axis=1))
        self.held[:2] += np.multiply.outer([_QUICK_SHARE, 1 - _QUICK_SHARE], water)

    def settle(self) -> None:
        """Fills the slow stores as the flow that has filled the quick ones would in the end."""
        self.held[1] = self.held[0] * (1 / _QUICK_SHARE - 1) * self._lasts[1] / self._lasts[0]

    def step(self, now: float, seconds: float) -> Array:
        """The drops that begin to hang after `now`, and within so many seconds."""
        drained = self.held[:2] * -np.expm1(-seconds / self._lasts)
        self.held[:2] -= drained
        self.held[2] += drained.sum(axis=0)
        needed, late, _ = random_vector(np.arange(len(self._counts)), self._counts).T
        is_full = self.held[2, :, 0] > VOLUME * (0.6 + 0.8 * needed)
        rows = np.flatnonzero(is_full & (self._free_at < now + seconds))
        drops, water = np.zeros(len(rows), DRIP), self.held[2, rows]
        flow = drained[:, rows, 0].sum(axis=0) / seconds
        drops["outlet"] = rows
        drops["begins"] = np.maximum(now + seconds * (0.05 + 0.9 * late[rows]), self._free_at[rows])
        drops["leaves"] = drops["begins"] + np.clip(0.8 * VOLUME / (flow + 1e-30), *_HANGS)
        drops["radius"] = RADIUS * np.minimum(np.cbrt(water[:, 0] / VOLUME), _LARGEST)
        drops["impact"]["volume"] = water[:, 0]
        drops["impact"]["liquid"] = water[:, 1:] / water[:, :1]
        soonest = drops["begins"] + (0.4 + 1.2 * needed[rows]) / _MOST_A_SECOND
        self._free_at[rows], self.held[2, rows] = np.maximum(drops["leaves"], soonest), 0
        self._counts[rows] += 1
        return drops


def are_free(places: Array, cast: Cast) -> Array:
    """Which outlets have room for a drop, and neither stand on another mesh nor are sunk in one."""
    below, above = (
        cast(places[:, None] + np.outer(ends, (0, 0, 1)), np.zeros((len(places), 2))).along
        for ends in ((_ABOVE, -_DEEPEST), (_ABOVE, _SUNK))
    )
    return np.where(np.isfinite(below), below * _DEEPEST > _ABOVE + _LEAST_FALL, np.isinf(above))


def let_fall(drops: Array, gravity: Array, cast: Cast) -> None:
    """Finds where each lands, from its start and velocity. Air is left out, as falls are short."""
    start, velocity, impacts = drops["start"], drops["velocity"], drops["impact"]
    is_straight = length(velocity).max(initial=0) < 1e-6
    ages = np.linspace(0, _LONGEST_FALL, 2 if is_straight else _STEPS + 1)
    clear = start + gravity * (0.001 / EARTH_GRAVITY)  # of the edge that it hangs from
    paths = clear[:, None] + velocity[:, None] * ages[:, None] + gravity * ages[:, None] ** 2 / 2
    hits = cast(paths, drops["leaves"][:, None] + ages)
    has_hit, rows = np.isfinite(hits.along), np.arange(len(drops))
    along = np.minimum(hits.along, len(ages) - 1)
    step = np.minimum(along.astype(int), len(ages) - 2)
    place = (
        paths[rows, step] + (paths[rows, step + 1] - paths[rows, step]) * (along - step)[:, None]
    )
    pull = float(length(gravity))
    depth, speed = (place - start) @ gravity / pull, velocity @ gravity / pull
    root = np.sqrt(np.maximum(speed**2 + 2 * pull * depth, 0))
    is_rising = speed + pull * along * ages[1] < 0
    age = np.maximum((np.where(is_rising, -root, root) - speed) / pull, 0)

    drops["lands"] = impacts["time"] = drops["leaves"] + age
    impacts["kind"], impacts["target"] = ImpactKind.SPRAY, hits.target * has_hit
    impacts["place"], impacts["velocity"] = place, velocity + gravity * age[:, None]
    is_turned = (hits.normal * impacts["velocity"]).sum(axis=1) > 0
    impacts["normal"] = np.where(is_turned[:, None], -hits.normal, hits.normal)
    impacts["surface_velocity"], impacts["spread"] = hits.velocity, 4 * RADIUS
    drops["room"] = room_round(impacts, cast)


def all_of(batches: list[Array]) -> Array:
    return joined(np.zeros(0, DRIP), *batches)
