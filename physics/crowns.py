"""A drop that lands throws up a crown, whose teeth shed droplets. Its shape is fitted by eye."""

import math

import numpy as np

from ..formula.functions import Uniform, formula
from ..formula.maths import (
    across,
    cos,
    cross,
    dot,
    exp,
    fract,
    length,
    minimum,
    saturate,
    sin,
    sqrt,
    unit,
    where,
)
from ..formula.values import Record, Scalar, Vector, vector
from . import arrays
from .arrays import Array
from .drops import CAPILLARITY
from .hits import Cast
from .liquids import Liquid

_ASKEW = 0.6, 0.8, 0.013  # a direction that no normal is likely to have
TEETH = 13
LASTS = 0.25  # s, after which no droplet is left
_SPLASHES_FROM, _FULL = 60, 600  # Weber numbers. A drop of 4.6 mm has those after 5 and 50 cm
_WIDEST, _OVER = 0.2, 0.008  # m from a landing, and over it, at which walls are sought
_WAYS = np.linspace(0, math.tau, 8, endpoint=False)[:, None]
_SUNK = 0.08  # radii that its foot lies under the surface, which may be dimpled
_SHEDS_AT = 0.5  # of a crown's life


class Landing(Record):
    place: Vector
    rebound: Vector  # the surface's normal, and shorter for a thick liquid
    speed: Scalar
    radius: Scalar  # of the drop
    room: Scalar  # m to the nearest wall, which nothing passes
    age: Scalar  # s since it landed


class Droplet(Record):
    place: Vector
    velocity: Vector
    radius: Scalar  # 0 once it is gone


def liveliness(liquids: Array) -> Array:
    """For each of (n, 7), how much it splashes, where water has 1."""
    return np.exp(-(liquids[:, Liquid.THICKNESS] ** 2) / 4)


def rebound_from(impacts: Array) -> Array:
    """For each, as a `Landing` has it."""
    has_hit = impacts["target"] > 0
    return np.asarray(impacts["normal"] * (liveliness(impacts["liquid"]) * has_hit)[:, None])


def room_round(impacts: Array, cast: Cast) -> Array:
    """For each, as a `Landing` has it."""
    normal = impacts["normal"][:, None]
    first = arrays.unit(arrays.cross(normal, np.array(_ASKEW)))
    ways = first * np.cos(_WAYS) + arrays.cross(normal, first) * np.sin(_WAYS)
    starts = np.broadcast_to(impacts["place"][:, None] + normal * _OVER, ways.shape)
    paths = np.stack([starts, starts + ways * _WIDEST], axis=2).reshape(-1, 2, 3)
    along = cast(paths, impacts["time"].repeat(2 * len(_WAYS)).reshape(-1, 2)).along
    nearest = along.reshape(-1, len(_WAYS)).min(axis=1, initial=1) * _WIDEST
    return np.asarray(nearest * math.cos(math.pi / len(_WAYS)))


@formula
def vigour(landing: Landing) -> Scalar:
    """From 0, for no splash, to 1."""
    weber = landing.speed**2 * 2 * landing.radius / CAPILLARITY
    return sqrt(saturate((weber - _SPLASHES_FROM) / _FULL)) * length(landing.rebound)


@formula
def crown_life(landing: Landing) -> Scalar:
    """In seconds."""
    return 0.02 + 0.035 * vigour(landing)


@formula
def _outward(landing: Landing, turns: Scalar) -> Vector:
    first = unit(cross(landing.rebound, vector(*_ASKEW)))
    return first * cos(math.tau * turns) + cross(unit(landing.rebound), first) * sin(
        math.tau * turns
    )


@formula
def crown_point(
    landing: Landing, stage: Scalar, turns: Scalar, over: Scalar, tooth: Scalar
) -> Vector:
    """`stage` is the share of its life, and `tooth` the length of the nearest, from 0 to 1.

    `over` goes from −1 at the foot inside, by 0 at the top, to 1 at the foot outside.
    """
    force, rise, angle = vigour(landing), (1 - over**2) ** 2, math.tau * turns
    grown = sin(math.pi * stage**0.65)
    point = exp(-(((fract(turns * TEETH) - 0.5) * 4.5) ** 2)) * tooth**2 * rise**3.5 * (0.3 + stage)
    height = (
        grown
        * force
        * (
            2.5 * rise * (1 + 0.13 * sin(2 * angle) * rise + 0.08 * sin(5 * angle) * rise)
            + 2.2 * point
        )
    )
    width = 1.1 + sqrt(stage) * (1 + 2 * force) + 0.28 * height * (rise - 0.2)
    rim = 0.42 * exp(-((over * 3.6) ** 2)) * (0.5 + stage) * (1 - 0.5 * saturate(point))
    wall = over * (rim * 3.4 + 0.09 + where(over > 0, 2.3, 1.1) * over**4)
    out, up = _outward(landing, turns), unit(landing.rebound)
    aside = minimum(width + wall, landing.room / landing.radius)
    return landing.place + (out * aside + up * (height - _SUNK * over**6)) * landing.radius


@formula
def shed_droplet(
    landing: Landing, turns: Scalar, luck: Vector, gravity: Uniform[Vector]
) -> Droplet:
    """It swells on the tip of a tooth of length `luck.x`. From a long one it then flies off."""
    force, stage = vigour(landing), landing.age / crown_life(landing)
    flies = luck.x > 1.1 - 0.75 * force
    held = minimum(stage, where(flies, _SHEDS_AT, 1))
    age, up = (stage - held) * crown_life(landing), unit(landing.rebound)
    launch = (_outward(landing, turns) * (0.3 + 0.6 * luck.z) + up) * (0.25 + 0.75 * luck.y * force)
    place = (
        crown_point(landing, held, turns, 0 * turns, luck.x) + (launch + gravity * age / 2) * age
    )
    offset = place - landing.place
    is_there = where(flies, dot(offset, up) > 0, stage < 1)
    is_there &= length(across(offset, up)) < landing.room
    radius = landing.radius * (0.12 + 0.24 * (1 - luck.y)) * saturate(4 * stage)
    radius *= saturate(10 * (1 - landing.age / LASTS))
    velocity = where(stage > held, launch + gravity * age, 0)
    return Droplet(place, velocity, where(is_there, radius, 0))
