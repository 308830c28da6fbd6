"""Finds the solids round new pieces of spray, and where their drops come down."""

import numpy as np

from ...formula.numeric import run
from .. import barriers
from ..arrays import Array, expand, length, mix
from ..hits import SOLID, Cast, cast_at_nothing
from ..impacts import IMPACT, ImpactKind
from ..water.query import NO_WATER
from . import posts, spray
from .conditions import Conditions
from .sheets import volumes_of

_LANDINGS = 60, 8  # drops that one landing stands for, and the most landings of a piece
_SEGMENTS = 6  # of each arc that is cast
_SCATTER = 0.12  # of the way that it has flown, over which the drops of one landing fall
_LONGEST_FALL = 3.0  # m below the water's level, for which drops are followed beyond its edge


def land(pieces: Array, now: Conditions, cast: Cast) -> Array:
    """Sets the pieces' barrier, post, floor and life. Gives the impacts of a few of their drops.

    Those stand for all the water. One that falls back into it has no target.
    """
    gravity, launches = now.gravity, pieces["velocity"]
    rise = spray.FASTEST_DROP * np.maximum(launches, pieces["velocity_end"])[:, 2]
    rise = np.maximum(rise, spray.FASTEST_DROP * (launches + pieces["change"])[:, 2])
    flight, centre = 2 * rise / gravity, pieces["origin"].mean(axis=0)
    pieces["life"] = pieces["duration"] + 0.9 * flight
    if cast is cast_at_nothing:
        return _landings(pieces, now, None)
    height = rise.max() ** 2 / (2 * gravity) + 1e-3
    far = length(pieces["origin"] - centre) + length(pieces["travel"])
    far += (length(launches * [1, 1, 0]) + 0.2 * rise) * flight
    reach, rises, times = np.array([[far.max()], [height], [now.time]])
    barrier = barriers.trace(centre[None], reach, rises, times, cast, has_posts=True)
    for name, values in barrier.items():
        pieces[name] = values
    posts.fit(pieces, centre, far.max(), height, now.time, cast)
    is_walled = any(each.any() for each in barrier.values())
    if is_walled:
        pieces["life"] += 0.5 * flight
        _find_floors(pieces, pieces["origin"] + launches * [1, 1, 0] * flight[:, None], now, cast)
    return _landings(pieces, now, cast if is_walled or pieces["post"].any() else None)


def _find_floors(pieces: Array, furthest: Array, now: Conditions, cast: Cast) -> None:
    """Drops that clear the rim of a glass or a bath fall on to what that stands on."""
    rows = np.flatnonzero(now.water.sample(furthest.T).height <= NO_WATER)
    if len(rows):
        paths = np.stack([furthest[rows], furthest[rows] - [0, 0, _LONGEST_FALL]], axis=1)
        fall = _LONGEST_FALL * np.minimum(cast(paths, np.full((len(rows), 2), now.time)).along, 1)
        pieces["floor"][rows] = furthest[rows, 2] - fall
        pieces["life"][rows] += np.sqrt(2 * fall / now.gravity)


def _landings(pieces: Array, now: Conditions, cast: Cast | None) -> Array:
    """With no `cast`, nothing stands in their way."""
    counts = np.clip(pieces["drops"] / _LANDINGS[0], 1, _LANDINGS[1]).astype(int)
    (owner, rank), gravity = expand(counts), now.gravity
    own = pieces[owner]
    order = (rank + 0.5) / counts[owner]
    order *= 1 - own["slowing"] * (1 - order)
    start = run(spray.start_of, own, (rank * 0.618 + 0.3) % 1, order)
    place, velocity = start["position"], start["velocity"]
    rise = np.maximum(velocity[:, 2], 0)
    lasts, landings = 2 * rise / gravity, np.zeros(len(owner), IMPACT)
    landings["normal"], is_outside = (0, 0, 1), np.zeros(len(owner), bool)
    if cast:
        ends = place + velocity * [1, 1, 0] * lasts[:, None]
        is_outside = run(barriers.reach_of, own, ends)["share"] > 1
        below = 1.05 * np.maximum(own["level"] - own["floor"], 0) * is_outside
        lasts, is_outside = (rise + np.sqrt(rise**2 + 2 * gravity * below)) / gravity, below > 0
        ages = np.outer(lasts, np.linspace(0.02, 1, _SEGMENTS + 1))
        paths = place[:, None] + velocity[:, None] * ages[..., None]
        paths[..., 2] -= gravity * ages**2 / 2
        hits = cast(paths, now.time + 0 * ages)
        struck = np.flatnonzero(hits.kind == SOLID)
        lasts[struck] *= mix(0.02, 1, hits.along[struck] / _SEGMENTS)
        landings["target"][struck] = hits.target[struck]
        landings["normal"][struck] = hits.normal[struck]
    fall = np.outer(gravity * lasts, [0, 0, 1])
    landings["kind"], landings["time"] = ImpactKind.SPRAY, now.time - start["age"] + lasts
    landings["place"] = place + (velocity - fall / 2) * lasts[:, None]
    landings["velocity"], normal = velocity - fall, landings["normal"]
    normal *= -np.copysign(1, (normal * landings["velocity"]).sum(axis=1, keepdims=True))
    landings["volume"] = volumes_of(own) / counts[owner]
    landings["spread"] = _SCATTER * length(velocity) * lasts
    is_on_top = (landings["target"] > 0) & (normal[:, 2] > 0.5)
    np.maximum.at(pieces["floor"], owner[is_on_top], landings["place"][is_on_top, 2])
    return landings[(landings["target"] > 0) | ~is_outside]
