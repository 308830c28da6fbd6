"""Finds where the surface under a splash ends, so that drops fall off and do not skim the air."""

import numpy as np

from ..arrays import Array, cross, length, unit
from .hits import Cast
from .packets import SOLID, launch_time

_STEEPEST = 0.3  # a normal's z. Nothing rests on a steeper surface
_SKIM_TIME, _FARTHEST = 0.25, 2.5  # drops skim as far as their water came in so many s; m
_TURNS = np.arange(8) * np.pi / 4
_SHARES = 1.35 ** np.arange(-13.0, 1)  # of the reach, at which an edge is sought
_SLACK = 0.15  # m that a surface may rise or fall in each metre, and still be the same


def find(packets: Array, cast: Cast) -> None:
    """Hits that are close together share one search."""
    packets["ledge"] = 0
    rows = np.flatnonzero(_may_have_one(packets))
    if len(rows) == 0:
        return
    far, point = _skimmed(packets[rows]), packets["hit_point"][rows]
    cells = np.floor(point * (3 / far.max())) @ [1, 1009, 1_018_081]
    _, first, group = np.unique(cells, return_index=True, return_inverse=True)
    tried = packets[rows[first]]
    wide = _lacks_ground(tried, cast, 1.5 * far[first], _SHARES[-1:]).sum(axis=(1, 2)) > 0
    if not wide.any():
        return
    rows, far = rows[wide[group]], far[wide[group]]
    cells = np.floor(packets["hit_point"][rows] * (40 / far.max())) @ [1, 1009, 1_018_081]
    _, first, group = np.unique(cells, return_index=True, return_inverse=True)
    tried, far = packets[rows[first]], far[first]
    lacks = _lacks_ground(tried, cast, far, _SHARES)
    steps = np.where(lacks.any(axis=2), lacks.argmax(axis=2), len(_SHARES))
    # The edge lies square to the mean of the ways in which it is nearest.
    is_nearest = steps == steps.min(axis=1, keepdims=True)
    ways = _ways(tried["hit_normal"])
    way = (ways * is_nearest[..., None]).sum(axis=1)
    way = np.where(
        length(way)[:, None] > 0.5, unit(way), ways[np.arange(len(way)), steps.argmin(1)]
    )
    distance = far * np.append(_SHARES / 1.35, 0)[steps.min(axis=1)]
    packets["ledge"][rows] = (way * distance[:, None])[group]


def reach(packets: Array) -> Array:
    """(n, 3): points whose box holds every ray that `find` cast for these."""
    packets = packets[_may_have_one(packets)]
    far = 1.5 * _skimmed(packets)[:, None] * (np.sqrt(1 - packets["hit_normal"] ** 2 * 0.999) + 0.2)
    return np.vstack([packets["hit_point"] - far, packets["hit_point"] + far])


def _may_have_one(packets: Array) -> Array:
    splashes = (packets["kind"] == SOLID) & (packets["splash"] > 0)
    return np.asarray(splashes & (packets["hit_normal"][:, 2] > _STEEPEST))


def _skimmed(packets: Array) -> Array:
    speed = length(packets["velocity"] + packets["gravity"] * packets["flight"][:, None])
    return np.clip(speed * _SKIM_TIME, 0.05, _FARTHEST)


def _ways(normal: Array) -> Array:
    """(n, turns, 3): unit vectors in each plane."""
    first = unit(cross(np.array([[0, 1.0, 0]]), normal))[:, None]
    second = cross(normal[:, None], first)
    return np.asarray(first * np.cos(_TURNS)[:, None] + second * np.sin(_TURNS)[:, None])


def _lacks_ground(packets: Array, cast: Cast, far: Array, shares: Array) -> Array:
    """(n, turns, shares)"""
    normal, out = packets["hit_normal"], (far[:, None] * shares)[:, None, :, None]
    places = packets["hit_point"][:, None, None] + _ways(normal)[:, :, None] * out
    slack = normal[:, None, None] * (0.01 + _SLACK * out)
    paths = np.stack([places + slack, places - slack], axis=-2)
    times = np.repeat(launch_time(packets) + packets["flight"], 2 * len(_TURNS) * len(shares))
    hits = cast(paths.reshape(-1, 2, 3), times.reshape(-1, 2))
    return np.isinf(hits.along).reshape(places.shape[:3])
