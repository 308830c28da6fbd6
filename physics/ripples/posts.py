"""A post is an upright cylinder that stands for a solid that a barrier's twelve rays miss.

It may be a pile, a crate, a figure, or a corner that points at the splash, which a finer fan of
rays finds. Or it is an overhang, such as a jetty's deck, which upright rays find. Each piece of
spray keeps the one that lies most nearly in its way.
"""

import math

import numpy as np

from ...formula.numeric import run
from .. import barriers
from ..arrays import Array, length, unit
from ..hits import SOLID, Cast

_RAYS = 90  # in a turn
_STEP = math.tau / _RAYS
_WAYS = np.column_stack([f(_STEP * np.arange(_RAYS)) for f in (np.cos, np.sin, np.zeros_like)])
_RINGS = np.array([0.02, 0.2, 0.6, 4])  # of a splash's height. The last is not cast
_ALONG = np.linspace(0, 1, 9) ** 1.7  # of its reach, at which overhangs are looked for
_SCATTERED = -0.1  # the cosine of the most that a piece's slowest drops stray from its way
_WIDEST = 0.55  # the sine of half the angle that one post may take up


def fit(pieces: Array, centre: Array, reach: float, height: float, time: float, cast: Cast) -> None:
    """Gives pieces that have their barrier a post. Their drops go at most so far and so high."""
    starts = (pieces["origin"] + pieces["origin_end"]) / 2
    ways = unit((pieces["velocity"] + pieces["velocity_end"]) * [1, 1, 0])
    if len(posts := _upright(centre, reach, height, time, pieces[:1], cast)):
        arms = (posts[:, :3] - starts[:, None]) * [1, 1, 0]
        ahead = np.maximum((arms * ways[:, None]).sum(axis=2), 0)
        misses = length(arms - ways[:, None] * ahead[..., None]) - posts[:, 2]
        chosen = posts[np.argmin(misses / (length(arms) + 1e-9), axis=1)]
        pieces["post"], pieces["post_top"] = chosen[:, :3], chosen[:, 3]
        pieces["post_bottom"] = centre[2] - height
    _fit_overhangs(pieces, starts, ways * reach, height, time, cast)


def _upright(
    centre: Array, reach: float, height: float, time: float, barrier: Array, cast: Cast
) -> Array:
    """(n, 4): the x, y, radius and top of each that the `barrier` round the centre has missed."""
    starts = (centre + np.outer(_RINGS[:-1] * height, [0, 0, 1])).repeat(_RAYS, axis=0)
    rays = np.tile(_WAYS * reach, (len(_RINGS) - 1, 1))
    hits = cast(np.stack([starts, starts + rays], axis=1), np.full((len(rays), 2), time))
    is_met = (hits.kind == SOLID) & (abs(hits.normal[:, 2]) < barriers.GROUND)
    if not is_met.any():
        return np.empty((0, 4))
    met = starts + rays * np.where(is_met, hits.along, 0)[:, None]
    is_met &= run(barriers.reach_of, barrier, met)["share"] < 1
    along = np.where(is_met, hits.along, np.inf).reshape(-1, _RAYS)
    tops = centre[2] + height * (np.isfinite(along) * _RINGS[1:, None]).max(axis=0)
    distances = reach * along.min(axis=0)

    # Neighbouring rays that end at about the same distance have met one solid.
    order = np.roll(np.arange(_RAYS), -int(np.argmax(distances)))
    order = order[np.isfinite(distances[order])]
    is_first = np.diff(order, prepend=order[:1] - 2) % _RAYS != 1
    is_first |= abs(np.diff(np.log(distances[order] + 1e-9), prepend=0)) > 0.3
    firsts = np.flatnonzero(is_first)
    counts = np.diff(firsts, append=len(order))
    angle = _STEP * (order[firsts] + (counts - 1) / 2)
    sine = np.minimum(np.sin(np.minimum(_STEP * (counts + 1) / 2, 1)), _WIDEST)
    away = np.minimum.reduceat(distances[order], firsts) * (1 - 0.25 * sine) / (1 - sine)
    x, y = centre[:2, None] + away * np.array([np.cos(angle), np.sin(angle)])
    return np.column_stack([x, y, away * sine, np.maximum.reduceat(tops[order], firsts)])


def _fit_overhangs(
    pieces: Array, starts: Array, ways: Array, height: float, time: float, cast: Cast
) -> None:
    """Each piece takes all that overhangs ahead of it and to its sides as one."""
    feet = starts[:, None] + ways[:, None] * _ALONG[:, None] + [0, 0, _RINGS[0] * height]
    paths = np.stack([feet, feet + np.array([0, 0, height])], axis=2).reshape(-1, 2, 3)
    times, feet = np.full((len(paths), 2), time), paths[:, 0]
    hits = cast(paths, times)
    if not (is_met := hits.kind == SOLID).any():
        return
    own = pieces.repeat(len(_ALONG))
    is_met &= run(barriers.reach_of, own, feet)["share"] < 1
    is_met &= length((feet - own["post"]) * [1, 1, 0]) > own["post"][:, 2]
    met = np.flatnonzero(is_met)
    owner, under = met // len(_ALONG), hits.along[met]
    over = 1 - np.minimum(cast(paths[met, ::-1], times[met]).along, 1 - under)
    is_ahead = unit(ways) @ unit(ways[owner]).T > _SCATTERED
    # A piece keeps an upright post, unless something overhangs its own way.
    is_free = (pieces["post"][:, 2] == 0) | np.isin(np.arange(len(pieces)), owner)
    if len(rows := np.flatnonzero(is_ahead.any(axis=1) & is_free)) == 0:
        return
    is_ahead, before = is_ahead[rows], met - (met % len(_ALONG) > 0)
    # Its edge may lie anywhere back to the last clear ray.
    points = np.vstack([feet[met], feet[before]])[:, :2]
    pieces["post"][rows] = _circles_round(points, np.tile(is_ahead, 2), starts[rows, :2])
    bottoms, tops = feet[met, 2] + height * np.array([0.97 * under, over])
    pieces["post_bottom"][rows] = np.where(is_ahead, bottoms, np.inf).min(axis=1)
    pieces["post_top"][rows] = np.where(is_ahead, tops, -np.inf).max(axis=1)


def _circles_round(points: Array, is_held: Array, eyes: Array) -> Array:
    """(n, 3): x, y and radius. Each holds its row of the points, and keeps far from its eye."""
    ways = _WAYS[::3, :2]
    least = np.where(is_held[..., None], points @ ways.T, np.inf).min(axis=1)
    gaps = least - eyes @ ways.T
    way, gap = ways[gaps.argmax(axis=1)], gaps.max(axis=1, keepdims=True)
    aside = way[:, ::-1] * [1, -1]
    across = np.where(is_held, aside @ points.T - (aside * eyes).sum(axis=1)[:, None], np.nan)
    middle = (np.nanmin(across, axis=1) + np.nanmax(across, axis=1))[:, None] / 2
    arms = points - (eyes + way * gap + aside * middle)[:, None]
    squares = (arms**2).sum(axis=2)
    depths = (arms * way[:, None]).sum(axis=2) + 0.01 * np.sqrt(squares) + 1e-9
    radius = np.where(is_held, squares / (2 * depths), 0).max(axis=1, keepdims=True)
    return np.hstack([eyes + way * (gap + radius) + aside * middle, radius])
