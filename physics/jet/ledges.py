"""Finds where the surface under a splash ends, so that drops fall off and do not skim the air."""

import numpy as np

from ..arrays import Array, cross, length, unit
from ..hits import SOLID, Cast
from .packets import launch_time

_STEEPEST = 0.3  # a normal's z. Nothing rests on a steeper surface
_SKIM_TIME, _FARTHEST = 0.25, 2.5  # s at the speed of impact, and m at most. Fitted by eye
_TURNS = np.arange(8) * np.pi / 4
_SHARES = 1.35 ** np.arange(-13.0, 1)  # of the reach, at which an edge is sought
_SLACK = 0.15  # m that a surface may rise or fall in each metre, and still be the same


def find(packets: Array, cast: Cast) -> None:
    """Sets each packet's `ledge`, the vector to the nearest edge. Nearby hits share one search."""
    packets["ledge"] = 0
    rows = np.flatnonzero(_may_have_ledge(packets))
    if len(rows) == 0:
        return
    far = _skim_distance(packets[rows])
    first, group = group_by_cell(packets["hit_point"][rows] * (3 / far.max()))
    tried = packets[rows[first]]
    has_edge = _lacks_ground(tried, cast, 1.5 * far[first], _SHARES[-1:]).sum(axis=(1, 2)) > 0
    if not has_edge.any():
        return
    rows, far = rows[has_edge[group]], far[has_edge[group]]
    first, group = group_by_cell(packets["hit_point"][rows] * (40 / far.max()))
    tried, far = packets[rows[first]], far[first]
    lacks = _lacks_ground(tried, cast, far, _SHARES)
    steps = np.where(lacks.any(axis=2), lacks.argmax(axis=2), len(_SHARES))
    # The edge lies square to the mean of the ways in which it is nearest.
    is_nearest = steps == steps.min(axis=1, keepdims=True)
    ways = _tangents(tried["hit_normal"])
    way = (ways * is_nearest[..., None]).sum(axis=1)
    first_nearest = ways[np.arange(len(way)), steps.argmin(1)]
    way = np.where(length(way)[:, None] > 0.5, unit(way), first_nearest)
    distance = far * np.append(_SHARES / 1.35, 0)[steps.min(axis=1)]
    packets["ledge"][rows] = (way * distance[:, None])[group]


def reach(packets: Array) -> Array:
    """(n, 3): points whose bounding box holds every ray that `find` casts for these packets."""
    packets = packets[_may_have_ledge(packets)]
    along_axes = np.sqrt(1 - packets["hit_normal"] ** 2 * 0.999) + 0.2
    far = 1.5 * _skim_distance(packets)[:, None] * along_axes
    return np.vstack([packets["hit_point"] - far, packets["hit_point"] + far])


def group_by_cell(points: Array) -> tuple[Array, Array]:
    """The first point in each unit cube that has any, and the number of each point's cube."""
    return np.unique(np.floor(points) @ [1, 1009, 1_018_081], True, True)[1:]


def _may_have_ledge(packets: Array) -> Array:
    splashes = (packets["kind"] == SOLID) & (packets["splash"] > 0)
    return np.asarray(splashes & (packets["hit_normal"][:, 2] > _STEEPEST))


def _skim_distance(packets: Array) -> Array:
    """How far, in m, the drops of each splash slide along the surface."""
    speed = length(packets["velocity"] + packets["gravity"] * packets["flight"][:, None])
    return np.clip(speed * _SKIM_TIME, 0.05, _FARTHEST)


def _tangents(normal: Array) -> Array:
    """(n, turns, 3): unit vectors all round each normal, in the plane of its surface."""
    first = unit(cross(np.array([[0, 1.0, 0]]), normal))[:, None]
    second = cross(normal[:, None], first)
    return np.asarray(first * np.cos(_TURNS)[:, None] + second * np.sin(_TURNS)[:, None])


def _lacks_ground(packets: Array, cast: Cast, far: Array, shares: Array) -> Array:
    """(n, turns, shares): whether no surface is found at each direction and share of `far`."""
    normal, out = packets["hit_normal"], (far[:, None] * shares)[:, None, :, None]
    places = packets["hit_point"][:, None, None] + _tangents(normal)[:, :, None] * out
    slack = normal[:, None, None] * (0.01 + _SLACK * out)
    paths = np.stack([places + slack, places - slack], axis=-2)
    times = np.repeat(launch_time(packets) + packets["flight"], 2 * len(_TURNS) * len(shares))
    hits = cast(paths.reshape(-1, 2, 3), times.reshape(-1, 2))
    return np.isinf(hits.along).reshape(places.shape[:3])
