"""Turns one frame's impacts into spots on a substrate: its own hits, and the splash of others.

A substrate is the surface that gets wet. The shares and distances are fitted by eye.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..arrays import Array, dot, length, unit
from .spots import SPOT, cells_of

_HALO_TIME, _WIDEST_HALO = 0.11, 1.5  # s at the speed of impact, and m at most
_STRAYED = 0.02  # share of a splash that lands on what stands right beside it
_FALL = 3.0  # m that water may run down one surface, to pool on another
_RUN_SPEED = 0.8  # m/s


@dataclass(frozen=True)
class Found:
    """The points that a search has found on the substrate, in its present pose."""

    place: Array  # (n, 3)
    normal: Array  # (n, 3) of the triangle
    triangle: Array  # (n,) or −1 for none
    rest: Array  # (n, 3): the same point on the substrate at rest


# Each takes points (n, 3) and a reach (n,).
Finder = Callable[[Array, Array], Found]


def halo_of(impacts: Array) -> Array:
    """The radius in m within which each impact's splash lands."""
    speed = length(impacts["velocity"] - impacts["surface_velocity"])
    return np.minimum(speed * _HALO_TIME * np.sqrt(impacts["splash"]), _WIDEST_HALO)


def may_wet(impacts: Array, bounds: Array) -> Array:
    """The impacts that land near enough to wet something in the box `bounds` (2, 3)."""
    outside = np.maximum(bounds[0] - impacts["place"], impacts["place"] - bounds[1] - (0, 0, _FALL))
    return impacts[outside.max(axis=1) < halo_of(impacts) + 0.05]


def spots_from(
    impacts: Array, own: int, fps: float, nearest: Finder, below: Finder, rest_normals: Array
) -> Array:
    """The spots that impacts wet, with pools under walls. `own` is the substrate's `id_of`."""
    impacts = impacts[np.argsort(-impacts["volume"], kind="stable")]
    _, first, group = np.unique(cells_of(impacts["place"]), True, True)
    volume, liquid = np.bincount(group, impacts["volume"]), np.zeros_like(impacts["liquid"][first])
    np.add.at(liquid, group, impacts["liquid"] * impacts["volume"][:, None])
    impacts, liquid = impacts[first], liquid / (volume[:, None] + 1e-30)
    place, normal, halo = impacts["place"], impacts["normal"], halo_of(impacts)
    is_own = impacts["target"] == own

    found = nearest(place, np.where(is_own, 0.3, halo))
    way = place + 0.05 * normal - found.place
    near = np.maximum(1 - length(way) / (halo + 1e-9), 0)
    spots = _spots(found, np.where(is_own[:, None], normal, way), rest_normals)
    is_in_front = dot(found.place - place, normal) > -0.01
    spots["volume"] = volume * np.where(is_own, 1, _STRAYED * near**2 * is_in_front)
    spots["spread"] = np.where(is_own, impacts["spread"], halo * np.sqrt(near))
    spots["halo"], spots["liquid"] = halo * is_own, liquid

    steep = np.flatnonzero((abs(normal[:, 2]) < 0.6) & (volume > 0.1 * volume.max()))
    if len(steep):
        start = place[steep] + 0.03 * normal[steep]
        floor = below(start, np.full(len(steep), _FALL))
        pools = _spots(floor, start - floor.place, rest_normals)
        pools["volume"] = 0.7 * volume[steep] * (abs(floor.normal[:, 2]) > 0.8)
        pools["liquid"] = liquid[steep]
        pools["delay"] = (start - floor.place)[:, 2] / _RUN_SPEED
        spots = np.concatenate([spots, pools])
    spots["flow"] = spots["volume"] * fps
    return spots[(spots["triangle"] >= 0) & (spots["volume"] > 0)]


def _spots(found: Found, to_water: Array, rest_normals: Array) -> Array:
    spots = np.zeros(len(to_water), SPOT)
    side = np.where(dot(found.normal, to_water) < 0, -1, 1)
    spots["place"], spots["triangle"] = found.rest, found.triangle
    spots["normal"] = unit(rest_normals[found.triangle]) * side[:, None]
    return spots
