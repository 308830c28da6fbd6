"""How fast liquid leaves a vessel: over its rim, by a mouth that glugs, a spout or a drain."""

from typing import NamedTuple

import numpy as np

from ..arrays import Array, cross, dot, length, mix, saturate, transform, unit
from .rims import Rim
from .spouts import Spout

_WEIR = 0.6  # the discharge coefficient of a sharp crest, and of a sharp hole
# A full mouth passes this times its area and √(g·d), as air has to come in by it too. It empties
# a wine bottle in 9 s, as a real one does.
_GLUGGING = 0.65
_GLUG_PERIOD = 4.6  # times √(d/g): 0.2 s for a wine bottle. By ear
_GLUG_SWING = 0.85  # of the mean flow
_VISCOUS = 5  # the Reynolds number at which a weir passes half as much. By eye
_PULL = (
    0.008  # m of head with which a stream that hangs from the lip draws on the last film. By eye
)
_LEAST_HEAD = 1e-4  # m
_WIDEST_STREAM = 0.06  # m: the standard deviation of a spill that surface tension draws into one
_SLOWEST = 0.08  # m/s
_UNEVEN = np.random.default_rng(1).uniform(0.15, 1, 64) ** 2  # how a level rim favours its sectors
_THROWS_FROM = 0.12  # m/s, at which a wave climbs the wall. By eye
_CARRIED_UP = 1.35  # of that speed, as the crest narrows. By eye
_CLEARED = 0.6  # m/s at most, that a spill is given to follow a wall which bulges
_SPOUT = 0.8  # the discharge coefficient of a short tube
POUR, DRAIN, FIRST_SPOUT = -1, -2, -3  # the outlets that are no sector. More spouts count down


class Outlets(NamedTuple):
    """In the world, as seen from the vessel."""

    number: Array  # (n,) `POUR`, `DRAIN`, a spout or a sector
    flow: Array  # (n,) m³/s
    place: Array  # (n, 3)
    velocity: Array  # (n, 3)
    across: Array  # (n, 3), from its middle to its side


class AtTheRim(NamedTuple):
    """The liquid there."""

    heads: Array  # (n,) m over each crest
    climbs: Array  # (n,) m/s at which slosh raises it there
    up: Array
    gravity: float
    viscosity: float  # m²/s


def placed_rim(rim: Rim, pose: Array) -> Rim:
    """In the world."""
    axes, origin = pose[:3, :3].T, pose[:3, 3]
    edge = rim.edge @ axes * np.sign(np.linalg.det(axes))
    area = rim.area * float(length(cross(axes[0], axes[1])))
    crest, lip, mouth = (each @ axes + origin for each in (rim.crest, rim.lip, rim.mouth))
    return rim._replace(crest=crest, lip=lip, edge=edge, mouth=mouth, area=area)


def mouth_radius(rim: Rim) -> float:
    return float(np.sqrt(rim.area / np.pi))


def glug_rate(rim: Rim, liquid: AtTheRim, axis: Array) -> float:
    """Glugs a second. It is 0 while air has a way in."""
    is_sealed = bool(liquid.heads.min() > 0 and axis @ liquid.up < 0.5)
    return is_sealed * float(np.sqrt(liquid.gravity / (2 * mouth_radius(rim)))) / _GLUG_PERIOD


def through_the_mouth(rim: Rim, liquid: AtTheRim, axis: Array, glugs: float) -> Outlets:
    radius = mouth_radius(rim)
    speed = _GLUGGING * np.sqrt(liquid.gravity * 2 * radius)
    speed /= 1 + _VISCOUS * liquid.viscosity / (speed * radius + 1e-12)
    pulse = 1 + _GLUG_SWING * np.sin(2 * np.pi * glugs)
    aside = unit(cross(axis, liquid.up + 1e-3)) * (0.8 * radius)
    velocity = axis * (speed * (0.9 + 0.55 * pulse))
    place = rim.mouth - (liquid.up - axis * (axis @ liquid.up)) * (0.25 * radius)
    return _one(POUR, rim.area * speed * pulse, place, velocity, aside)


def over_the_rim(rim: Rim, liquid: AtTheRim, axis: Array) -> Outlets | None:
    """Each edge under the surface is a weir (Poleni's formula)."""
    rows = np.flatnonzero(liquid.heads > _LEAST_HEAD)
    if len(rows) == 0:
        return None
    up, gravity, heads, edge = liquid.up, liquid.gravity, liquid.heads[rows], rim.edge[rows]
    speeds, rising = np.sqrt(2 * gravity * heads), np.maximum(liquid.climbs[rows], 0)
    per_metre = 2 / 3 * _WEIR * heads * np.sqrt(2 * gravity * np.maximum(heads, _PULL))
    per_metre *= per_metre / (per_metre + _VISCOUS * liquid.viscosity)
    flows = per_metre * length(cross(edge, up)) + 1e-15
    flows *= min(_WEIR * rim.area * speeds.max() / flows.sum(), 1)  # no more than a hole passes

    # Liquid leaves level, or along the mouth's axis once that points down.
    lean = float(axis @ up)
    heading = unit(cross(edge, axis)) * max(lean, 0) + axis
    heading = unit(heading - np.outer(heading @ up - min(lean, 0), up))
    clearing = np.minimum(rim.belly[rows] * np.sqrt(gravity / 2), _CLEARED) * (lean > 0.9)
    speeds = np.maximum(np.maximum(0.62 * speeds, clearing), _SLOWEST)
    # A wave that is still climbing throws its crest on up the wall, in place of pouring it.
    thrown = (saturate(rising / _THROWS_FROM - 1) * max(lean, 0))[:, None]
    velocity = heading * speeds[:, None] * (1 - thrown / 2)
    velocity += axis * thrown * (_CARRIED_UP * np.hypot(rising, speeds))[:, None]
    place = (
        rim.lip[rows] + up * (1 - thrown) * 0.4 * np.minimum(heads, 2 * mouth_radius(rim))[:, None]
    )

    shares = flows / flows.sum()
    scatter = shares @ np.square(place - shares @ place).sum(axis=1)
    is_one = scatter < _WIDEST_STREAM**2 and length(shares @ heading) > 0.5
    number, group = np.unique(np.full(len(rows), POUR) if is_one else rim.sector[rows], False, True)
    weights = (group == np.arange(len(number))[:, None]) * flows
    total = weights.sum(axis=1)
    weights /= total[:, None]
    middle, aside = weights @ place, unit(cross(up, weights @ heading) + 1e-9)
    widths = np.sqrt(3 * weights @ np.square(dot(place - middle[group], aside[group])))
    favoured = total * _UNEVEN[number]
    total = favoured * (total.sum() / favoured.sum())
    return Outlets(number, total, middle, weights @ velocity, aside * widths[:, None])


def from_a_spout(
    number: int, spout: Spout, pose: Array, pivot: Array, liquid: AtTheRim
) -> Outlets | None:
    """Torricelli's law, on the part of its tip that is under the plane through `pivot`."""
    crest, axes = transform(pose, spout.crest), pose[:3, :3]
    heads = np.maximum((pivot - crest) @ liquid.up - _LEAST_HEAD, 0)
    deepest = (pivot - transform(pose, spout.first_spill(liquid.up @ axes))) @ liquid.up
    if deepest <= _LEAST_HEAD or not heads.any():
        return None
    area, axis = spout.area * abs(np.linalg.det(axes)) ** (2 / 3), unit(axes @ spout.axis)
    radius, speeds = np.sqrt(area / np.pi), _SPOUT * np.sqrt(2 * liquid.gravity * heads)
    speeds *= speeds * radius / (speeds * radius + _VISCOUS * liquid.viscosity)
    shares, filled = speeds / speeds.sum(), min(deepest / (2 * radius), 1)
    level = unit(axis - liquid.up * (axis @ liquid.up) + 1e-9)
    heading = unit(mix(level, axis, filled)) if axis @ liquid.up > 0 else axis
    velocity, aside = heading * max(shares @ speeds, _SLOWEST), unit(cross(liquid.up, level))
    flow = area * speeds.mean() * np.sqrt(filled)
    return _one(FIRST_SPOUT - number, flow, shares @ crest, velocity, aside * radius * filled**0.5)


def down_the_drain(area: float, head: float, place: Array, up: Array, gravity: float) -> Outlets:
    """Torricelli's law."""
    speed = np.sqrt(2 * gravity * head)
    aside = unit(cross(up, np.array([0.6, 0.8, 0]))) * np.sqrt(area / np.pi)
    return _one(DRAIN, area * speed, place, -up * max(speed, _SLOWEST), aside)


def _one(number: int, flow: float, place: Array, velocity: Array, across: Array) -> Outlets:
    return Outlets(np.array([number]), np.array([flow]), place[None], velocity[None], across[None])
