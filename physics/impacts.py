"""An impact is some water that meets a surface. It is how one effect acts on another."""

from collections.abc import Callable, Iterable
from enum import IntEnum

import numpy as np

from .arrays import Array, cross, dot
from .drops import WATER_DENSITY
from .liquids import Liquid


class ImpactKind(IntEnum):
    """The kinds of impact."""

    JET = 0  # a packet of a stream, which pushes and wets what it hits
    RAIN = 1  # one drop. Wetness takes the rain as a whole instead
    SPRAY = 2  # of a splash, falling back
    WASH = 3  # a propeller's, which runs level under the surface
    RUN = 4  # down the outside of a vessel. It wets only that, and its volume goes on as a JET


IMPACT = np.dtype(
    [
        ("kind", int),
        ("time", float),  # seconds since frame 0
        ("place", float, 3),
        ("velocity", float, 3),  # of the water
        ("volume", float),  # m³
        ("source", int),  # the object that sent the water, by `id_of`
        ("target", int),  # and the one that it met
        ("normal", float, 3),  # of the surface, facing the water
        ("surface_velocity", float, 3),
        ("spread", float),  # m from `place`, over which its drops land
        ("splash", float),  # share of it that may splash
        ("liquid", float, len(Liquid)),
    ]
)
_GRIP = 0.15  # share of its momentum along a surface that water leaves there


# Gives the impacts of all effects after one time and up to another, in seconds since frame 0.
Impacts = Callable[[float, float], Array]


def id_of(session_uid: int) -> int:
    """Small enough to be exact in a float32, which is how a jet's packets hold it."""
    return session_uid % (1 << 24)


def join(batches: Iterable[Array]) -> Array:
    filled = [batch for batch in batches if len(batch)]
    return filled[0] if len(filled) == 1 else np.concatenate([np.empty(0, IMPACT), *filled])


def impulse_on(impacts: Array, origin: Array, mass: float) -> Array:
    """(6,): the linear impulse on a body, then the angular one about `origin`, in world axes."""
    relative, normal = impacts["velocity"] - impacts["surface_velocity"], impacts["normal"]
    head_on = normal * np.minimum(dot(relative, normal), 0)[:, None]
    # As in any inelastic collision, a light body ends up no faster than the water.
    water = WATER_DENSITY * impacts["volume"]
    reduced = water * mass / (mass + water.sum())
    impulses = reduced[:, None] * (head_on + _GRIP * (relative - head_on))
    return np.hstack([impulses, cross(impacts["place"] - origin, impulses)]).sum(axis=0)
