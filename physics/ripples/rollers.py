"""A roller is a short stretch of a bow wave that is breaking.

The ripples are linear, and so never steepen as a real bow wave does. A fast bow therefore sheds a
roller to each side at every frame. Those run outward, and their line is the white V of the wake.
Constants with no source are fitted by eye.
"""

import numpy as np

from ..arrays import Array, length, saturate, unit
from ..hits import Cast
from .bows import Bow
from .conditions import Conditions
from .stirs import Stirs

# Of the hull's speed: outward, which is a little wider than Kelvin's 19.5°, and ahead.
_ASIDE, _AHEAD = 0.46, 0.05
_LIFE = 4.2  # times speed / gravity, for which one breaks
_LONGEST_RUN = 3.2  # sizes of its hull that it may fall astern
_WIDTH = 0.075, 0.05  # of that size: its spread at first, and what that gains
_WHITEST = 1.3  # of its crest that is white. It is over 1, as the cells blur it
_FOAM_LEFT, _AIR_LEFT = 0.05, 0.15  # of that, on and under the water that it has run over
_CARRIED = 0.3  # of its velocity, that the surface takes on

ROLLER = np.dtype(
    [
        ("place", float, 3),
        ("velocity", float, 3),  # over the water
        ("age", float),
        ("life", float),
        ("length", float),  # m of the crest
        ("size", float),  # m, of its hull
        ("white", float),
    ]
)
NONE = np.empty(0, ROLLER)


def shed_by(bow: Bow, size: float, now: Conditions, cast: Cast) -> Array:
    """One from the middle of where each side throws. It ends at the first solid in its way."""
    speed, heading = float(length(bow.slip)) + 1e-9, unit(bow.slip)
    sides = np.outer([1, -1], [-heading[1], heading[0], 0])
    weights = (sides @ (bow.rim - bow.rim.mean(axis=0)).T > 0) * np.cbrt(bow.launch[:, 2]) + 1e-12
    rollers = np.zeros(2, ROLLER)
    rollers["place"] = place = weights @ bow.rim / weights.sum(axis=1, keepdims=True)
    rollers["velocity"] = velocity = (_ASIDE * sides + _AHEAD * heading) * speed
    rollers["length"], rollers["size"] = speed * now.frame_time, size
    # A bow wave breaks in fits, and so the V is feathered.
    fits = np.sin(np.outer([1, 1.13], [1.9, 3.1, 5.3]) * (now.time * speed / size) + [0, 2, 4])
    life = min(_LIFE * speed / now.gravity, _LONGEST_RUN * size / speed)
    life *= 0.85 + 0.09 * fits.sum(axis=1)
    thrown = saturate(1.5 * bow.launch[:, 2].max(keepdims=True) - 0.6)
    rollers["white"] = _WHITEST * thrown * (0.85 + 0.15 * fits[:, 2])
    paths = np.stack([place, place + velocity * life[:, None]], axis=1)
    rollers["life"] = life * np.minimum(cast(paths, np.full((2, 2), now.time)).along, 1)
    return rollers


def advanced(rollers: Array, now: Conditions) -> Array:
    rollers["age"] += now.frame_time
    current = now.current_at(rollers["place"][:, :2])
    rollers["place"][:, :2] += (rollers["velocity"][:, :2] + current) * now.frame_time
    return rollers[rollers["age"] < rollers["life"]]


def stirs_of(rollers: Array, frame_time: float) -> Stirs:
    spent, velocity = rollers["age"] / (rollers["life"] + 1e-9), rollers["velocity"]
    spread = rollers["size"] * (_WIDTH[0] + _WIDTH[1] * spent)
    white = rollers["white"] * rollers["length"] * (1 - spent**3)  # m of solid white crest
    swept, place = white * length(velocity) * frame_time, rollers["place"][:, :2].T
    left = Stirs.of(place, 0 * spent, spread, _FOAM_LEFT * swept, _AIR_LEFT * swept)
    crest = white * spread * np.sqrt(2 * np.pi)
    return left._replace(crest=crest, dragged=swept, velocity=_CARRIED * velocity[:, :2].T)
