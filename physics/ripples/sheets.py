"""Makes pieces of spray along a rim, and finds where they come down."""

import math
from dataclasses import dataclass

import numpy as np

from ...formula.numeric import run
from ..arrays import Array, dot, length
from ..drops import CAPILLARITY, WATER_DENSITY
from ..impacts import IMPACT
from ..water.flow import NO_WATER, Water
from . import spray

_FINEST_LUMP, _FINEST_DROP = 0.0006, 0.0013  # m, as surface tension allows
_MOST_LUMPS, _MOST_DROPS = 30_000, 40_000  # in a crown
_LUMPS_ACROSS = 70  # a solid, by their radius


@dataclass(frozen=True)
class Occasion:
    now: float  # s since frame 0
    frame_time: float
    gravity: float
    water: Water
    is_enclosed: bool
    amount: float  # the `splash` setting


def thrown_from(
    rim: Array,
    velocity: Array,
    timing: tuple[float, float, float],
    size: float,
    energy: float,
    on: Occasion,
) -> Array:
    """A piece from each point of `rim` to the next. Their sheet holds at most `energy` joules."""
    velocity = _kept_in(rim, velocity, on)
    birth, span, slowing = timing
    pieces = np.zeros(len(rim), spray.PIECE)
    pieces["origin"], pieces["origin_end"] = rim, np.roll(rim, -1, axis=0)
    pieces["velocity"], pieces["velocity_end"] = velocity, np.roll(velocity, -1, axis=0)
    pieces["timing"] = timing
    widths, rise = length(pieces["origin_end"] - rim) + 1e-9, velocity[:, 2]
    lanes = np.cumsum(widths) / widths.sum() * math.tau
    seed = int(birth * 997 + abs(rim[0]).sum() * 131) % 50_000
    pieces["lane"] = np.column_stack(
        [lanes - np.diff(lanes, prepend=0), lanes, rise * 0 + seed % 60]
    )

    # The sheet is as high as it gets before it tears.
    areas = widths * rise * (span * (1 - slowing / 2) + 0.3 * slowing * rise / on.gravity)
    mean_square = dot(velocity, velocity) * (1 - slowing + slowing**2 / 3)
    affordable = energy / (WATER_DENSITY * float(areas @ mean_square) + 1e-30)
    lump = max(min(size / _LUMPS_ACROSS, 0.011 * size**0.5, affordable), _FINEST_LUMP)
    ragged, tears_in = float(run(spray.raggedness, lump)), max(0.9 * rise.max() / on.gravity, 1e-3)
    lumps = areas / (lump * (0.6 + 0.5 * ragged)) ** 2 * min(affordable / lump, 1)
    # A sheet fans out at a corner. A smooth one needs more of its lumps there, or their rows show.
    fanning = 1 + (1 - ragged) * length(pieces["velocity_end"] - velocity) * tears_in / widths
    lumps *= fanning * lumps.sum() / (lumps @ fanning + 1e-30)
    drop = max(min(size / 110, 0.009 * size**0.5), _FINEST_DROP)
    shattering = min(rise.max() ** 2 * size / CAPILLARITY / 9000, 2)  # by Weber's number
    drops = areas / lump**2 * shattering
    for column, (count, most) in enumerate([(lumps, _MOST_LUMPS), (drops, _MOST_DROPS)]):
        pieces["counts"][:, column] = count * min(most / (count.sum() + 1e-30), 1) * on.amount
    pieces["counts"][:, 2] = seed * 64 + 2 * np.arange(len(rim))
    pieces["sizes"] = np.column_stack([rise * 0 + lump, rise * 0 + drop, rim[:, 2]])
    pieces["air"] = on.gravity, tears_in, 1
    return pieces


def _kept_in(rim: Array, velocity: Array, on: Occasion) -> Array:
    """Spray meets no solid, so what would pass through a vessel's wall is thrown more steeply."""
    velocity = velocity.copy()
    for _ in range(6 if on.is_enclosed else 0):
        reach = rim + velocity * (1.2 * velocity[:, 2:] / on.gravity) * [1, 1, 0]
        velocity[on.water.sample(reach.T).height <= NO_WATER, :2] *= 0.6
    return velocity


def landings_of(pieces: Array) -> Array:
    counts = np.clip(pieces["counts"][:, 1] / 40, 1, 12).astype(int)
    thrown = spray.at_time(pieces, 0)
    thrown["timing"][:, 0] = pieces["timing"][:, 1]  # by when all has left
    owner, drops = spray.droplets(thrown, counts, is_lump=False)
    gravity, (lump, _, level) = pieces["air"][owner, 0], pieces["sizes"][owner].T
    place, velocity = drops["position"], drops["velocity"].copy()
    falling = np.sqrt(np.maximum(velocity[:, 2] ** 2 + 2 * gravity * (place[:, 2] - level), 0))
    left = (velocity[:, 2] + falling) / gravity
    landings = np.zeros(len(owner), IMPACT)
    landings["time"] = pieces["timing"][owner, :2].sum(axis=1) + left
    landings["place"] = place + velocity * left[:, None]
    landings["place"][:, 2], velocity[:, 2] = level, -falling
    landings["velocity"], landings["normal"] = velocity, (0, 0, 1)
    landings["volume"] = 2 * lump**3 * (pieces["counts"][:, 0] / counts)[owner]
    return landings
