"""Makes pieces of spray along a rim, and finds where they come down.

The sizes and counts of lumps and drops are fitted by eye, within the energy of the splash.
"""

import math
from typing import NamedTuple

import numpy as np

from ...formula.numeric import run
from ..arrays import Array, dot, length
from ..drops import CAPILLARITY, WATER_DENSITY
from ..impacts import IMPACT, ImpactKind
from ..water.query import NO_WATER
from . import spray
from .conditions import Conditions

_FINEST_LUMP, _FINEST_DROP = 0.0006, 0.0013  # m, as surface tension allows
_LUMPS_ACROSS, _DROPS_ACROSS = 70, 110  # a small solid, by their radius
_LUMP_BY_ROOT, _DROP_BY_ROOT = 0.011, 0.009  # √m: their radius over the root of a large one's size
_MOST_LUMPS, _MOST_DROPS = 30_000, 40_000  # in a crown
_TEARING = 0.9  # of the time that the fastest water rises for, by which its sheet has torn
_SHATTERING = 9000  # the Weber number at which a sheet sheds a drop for each lump
_LANDINGS = 40, 12  # drops that one landing stands for, and the most landings of a piece


class Throw(NamedTuple):
    """When and how hard a rim throws water, as in `spray.Piece`."""

    age: float
    duration: float
    slowing: float
    size: float  # m, of the solid
    energy: float  # J that the sheet may hold


def thrown_from(rim: Array, velocity: Array, throw: Throw, now: Conditions) -> Array:
    """A piece from each point of `rim` to the next."""
    velocity, (age, duration, slowing, size, energy) = _kept_in(rim, velocity, now), throw
    pieces, following = np.zeros(len(rim), spray.PIECE), np.arange(1, len(rim) + 1) % len(rim)
    pieces["origin"], pieces["origin_end"] = rim, rim[following]
    pieces["velocity"], pieces["velocity_end"] = velocity, velocity[following]
    pieces["age"], pieces["duration"], pieces["slowing"] = age, duration, slowing
    widths, rise = length(rim[following] - rim) + 1e-9, velocity[:, 2]
    pieces["angle_end"] = np.cumsum(widths) / widths.sum() * math.tau
    pieces["angle"][1:] = pieces["angle_end"][:-1]
    seed = int((now.time - age) * 997 + abs(rim[0]).sum() * 131) % 50_000
    pieces["seed"] = seed * 64 + 2 * np.arange(len(rim))
    pieces["rib_phase"], pieces["rib_drift"] = seed % 60, 1

    # The sheet is as high as it gets before it tears.
    areas = widths * rise * (duration * (1 - slowing / 2) + 0.3 * slowing * rise / now.gravity)
    mean_square = dot(velocity, velocity) * (1 - slowing + slowing**2 / 3)
    affordable = energy / (WATER_DENSITY * float(areas @ mean_square) + 1e-30)  # m of thickness
    lump = max(min(size / _LUMPS_ACROSS, _LUMP_BY_ROOT * size**0.5, affordable), _FINEST_LUMP)
    ragged = float(run(spray.raggedness, lump))
    tear_time = max(_TEARING * rise.max() / now.gravity, 1e-3)
    lumps = areas / (lump * (0.6 + 0.5 * ragged)) ** 2 * min(affordable / lump, 1)
    # A sheet fans out at a corner. A smooth one needs more of its lumps there, or their rows show.
    fanning = 1 + (1 - ragged) * length(velocity[following] - velocity) * tear_time / widths
    lumps *= fanning * lumps.sum() / (lumps @ fanning + 1e-30)
    drops = areas / lump**2 * min(rise.max() ** 2 * size / CAPILLARITY / _SHATTERING, 2)
    for name, count, most in (("lumps", lumps, _MOST_LUMPS), ("drops", drops, _MOST_DROPS)):
        pieces[name] = count * min(most / (count.sum() + 1e-30), 1) * now.settings.splash
    pieces["drop_radius"] = max(min(size / _DROPS_ACROSS, _DROP_BY_ROOT * size**0.5), _FINEST_DROP)
    pieces["lump_radius"], pieces["level"] = lump, rim[:, 2]
    pieces["gravity"], pieces["tear_time"] = now.gravity, tear_time
    return pieces


def _kept_in(rim: Array, velocity: Array, now: Conditions) -> Array:
    """Spray meets no solid, so what would pass through a vessel's wall is thrown more steeply."""
    velocity = velocity.copy()
    for _ in range(0 if now.enclosed_at is None else 6):
        reach = rim + velocity * (1.2 * velocity[:, 2:] / now.gravity) * [1, 1, 0]
        velocity[now.water.sample(reach.T).height <= NO_WATER, :2] *= 0.6
    return velocity


def landings_of(pieces: Array, time: float) -> Array:
    """The impacts of each piece's largest drops, which stand for all its water."""
    counts = np.clip(pieces["drops"] / _LANDINGS[0], 1, _LANDINGS[1]).astype(int)
    thrown = pieces.copy()
    thrown["age"] = pieces["duration"]  # by when all has left
    owner, drops = spray.droplets(thrown, counts, is_lump=False)
    own, place, velocity = pieces[owner], drops["position"], drops["velocity"].copy()
    gravity, level = own["gravity"], own["level"]
    falling = np.sqrt(np.maximum(velocity[:, 2] ** 2 + 2 * gravity * (place[:, 2] - level), 0))
    left = (velocity[:, 2] + falling) / gravity
    landings = np.zeros(len(owner), IMPACT)
    landings["kind"], landings["time"] = (
        ImpactKind.SPRAY,
        time - own["age"] + own["duration"] + left,
    )
    landings["place"] = place + velocity * left[:, None]
    landings["place"][:, 2], velocity[:, 2] = level, -falling
    landings["velocity"], landings["normal"] = velocity, (0, 0, 1)
    landings["volume"] = 2 * own["lump_radius"] ** 3 * own["lumps"] / counts[owner]
    return landings
