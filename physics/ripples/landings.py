"""Finds the solids round new pieces of spray, and where their drops come down."""

import numpy as np

from ...formula.numeric import run
from .. import barriers
from ..arrays import Array, expand, length, mix
from ..hits import SOLID, Cast
from ..impacts import IMPACT, ImpactKind
from . import spray
from .sheets import volumes_of

_LANDINGS = 60, 8  # drops that one landing stands for, and the most landings of a piece
_SEGMENTS = 6  # of each arc that is cast
_SCATTER = 0.12  # of the way that it has flown, over which the drops of one landing fall


def land(pieces: Array, time: float, cast: Cast) -> Array:
    """Sets the pieces' barrier, floor and life. Gives the impacts of a few of their drops.

    Those stand for all the water. One that falls back into it has no target.
    """
    gravity, launches = pieces["gravity"][0], pieces["velocity"]
    rise = spray.FASTEST_DROP * np.maximum(pieces["velocity"], pieces["velocity_end"])[:, 2]
    rise = np.maximum(rise, spray.FASTEST_DROP * (launches + pieces["change"])[:, 2])
    flight, centre = 2 * rise / gravity, pieces["origin"].mean(axis=0)
    height = rise.max() ** 2 / (2 * gravity) + 1e-3
    far = length(pieces["origin"] - centre) + length(pieces["travel"])
    far += (length(launches * [1, 1, 0]) + 0.2 * rise) * flight
    reach, rises, times = np.array([[far.max()], [height], [time]])
    barrier = barriers.trace(centre[None], reach, rises, times, cast)
    for name, values in barrier.items():
        pieces[name] = values
    is_walled = any(each.any() for each in barrier.values())
    pieces["life"] = pieces["duration"] + flight * (1.4 if is_walled else 0.9)

    counts = np.clip(pieces["drops"] / _LANDINGS[0], 1, _LANDINGS[1]).astype(int)
    owner, rank = expand(counts)
    own = pieces[owner]
    order = (rank + 0.5) / counts[owner]
    order *= 1 - own["slowing"] * (1 - order)
    start = run(spray.start_of, own, (rank * 0.618 + 0.3) % 1, order)
    place, velocity = start["position"], start["velocity"]
    lasts = 2 * np.maximum(velocity[:, 2], 0) / gravity
    landings = np.zeros(len(owner), IMPACT)
    landings["normal"] = 0, 0, 1
    if is_walled:
        ages = np.outer(lasts, np.linspace(0.02, 1, _SEGMENTS + 1))
        paths = place[:, None] + velocity[:, None] * ages[..., None]
        paths[..., 2] -= gravity * ages**2 / 2
        hits = cast(paths, time + 0 * ages)
        struck = np.flatnonzero(hits.kind == SOLID)
        lasts[struck] *= mix(0.02, 1, hits.along[struck] / _SEGMENTS)
        landings["target"][struck], landings["normal"][struck] = (
            hits.target[struck],
            hits.normal[struck],
        )
    fall = np.outer(gravity * lasts, [0, 0, 1])
    landings["kind"], landings["time"] = ImpactKind.SPRAY, time - start["age"] + lasts
    landings["place"] = place + (velocity - fall / 2) * lasts[:, None]
    landings["velocity"], normal = velocity - fall, landings["normal"]
    normal *= -np.copysign(1, (normal * landings["velocity"]).sum(axis=1, keepdims=True))
    landings["volume"] = volumes_of(own) / counts[owner]
    landings["spread"] = _SCATTER * length(velocity) * lasts
    is_on_top = (landings["target"] > 0) & (normal[:, 2] > 0.5)
    np.maximum.at(pieces["floor"], owner[is_on_top], landings["place"][is_on_top, 2])
    return landings
