"""Finds the solids round each splash, so that its drops stop at them. See physics/barriers.py."""

import numpy as np

from ...formula.numeric import run
from .. import barriers
from ..arrays import Array, length
from ..hits import MISS, Cast
from .ledges import group_by_cell
from .packets import launch_time

SPLASH_DRAG = 2.5  # 1/s. Fitted by eye
# Of the speed of impact: the most that a drop leaves with along the surface, and away from it.
# See `_rebound` in shape.py.
_ALONG, _AWAY = 0.8, 0.6
_SHARED = 0.5, 0.04  # of their reach, within which hits share a barrier: at first, and if they must
_STANDOFF = 0.004  # m from the surface that was hit to the barrier's centre


def find(packets: Array, cast: Cast) -> None:
    """Sets each packet's barrier. A hit that lies outside the one that it shared gets another."""
    for name in barriers.FIELDS:
        packets[name] = 0
    rows = np.flatnonzero((packets["kind"] != MISS) & (packets["splash"] > 0))
    for shared in _SHARED if len(rows) else ():
        own = packets[rows]
        reach, height = extent_of(own)
        first, group = group_by_cell(own["hit_point"] / (shared * reach.max()))
        planes = np.stack([own["hit_point"], own["hit_normal"]], axis=1)[first].astype(float)
        far, high = (np.full(len(first), each.max() * (1 + shared)) for each in (reach, height))
        times = (launch_time(own) + own["flight"])[first]
        found = barriers.trace(
            planes[:, 0] + _STANDOFF * planes[:, 1], far, high, times, cast, planes
        )
        if not found["barrier_centre"].any() and shared == _SHARED[0]:
            return
        for name, values in found.items():
            packets[name][rows] = values[group]
        rows = rows[run(barriers.reach_of, packets[rows], own["hit_point"])["share"] > 1]
        if len(rows) == 0:
            return


def reach(packets: Array) -> Array:
    """(n, 3): points whose bounding box holds every ray that `find` casts for these packets."""
    far, height = (each.max(initial=0) * 1.8 for each in extent_of(packets))
    places = packets["hit_point"]
    return np.vstack([places - np.array([far, far, 0]), places + np.array([far, far, height])])


def extent_of(packets: Array) -> tuple[Array, Array]:
    """How far and how high, in metres, the drops of each splash may go."""
    speed = length(packets["velocity"] + packets["gravity"] * packets["flight"][:, None])
    speed = speed * (0.5 + 0.5 * packets["splash"]) + 0.1
    coasting = -np.expm1(-SPLASH_DRAG * packets["splash_time"]) / SPLASH_DRAG
    rise = np.minimum(_AWAY * speed / (2 * length(packets["gravity"]) + 1e-6), coasting)
    return _ALONG * speed * coasting + 2.2 * packets["splat"], _AWAY * speed * rise + 0.01
