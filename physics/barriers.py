"""A barrier is the solids round a splash, in a few numbers, so that a formula can stop its drops.

Level rays from its centre find a wall in each of twelve directions, and how high that stands.
Straight walls join those. So it lies within a glass or a corner, and exactly on a flat wall.
Each direction is one number: the whole part counts the steps of its height, and the rest is
1 / (1 + its distance in metres). A barrier of zeros is open all round.
"""

import numpy as np

from ..formula.functions import formula
from ..formula.maths import dot, floor, fract, maximum, minimum, saturate, where
from ..formula.values import Condition, Record, Scalar, Vector, from_leaves, scalar, vector
from .arrays import Array
from .arrays import dot as dot_rows
from .hits import SOLID, Cast

DIRECTIONS = 12
_ANGLES = np.arange(DIRECTIONS) * 2 * np.pi / DIRECTIONS
_WAYS = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES), 0 * _ANGLES])
_STEPS, _MOST_STEPS = 40, 255  # a wall is (its steps / _STEPS)² metres high
_RINGS = np.array([0.012, 0.07, 0.2, 0.42, 0.8, 4])  # of a splash's height. The last is not cast
_PROBES = [0, 2]  # the rings that are cast first. The rest go only where these find something
GROUND = 0.8  # a normal's z, from which a surface is ground and no wall
_BEFORE_THE_WALL = 0.985  # of its distance, at which drops stop, as they have a size
WALLS = tuple(f"walls{number}" for number in range(4))
FIELDS = ("barrier_centre", *WALLS, "ceiling")  # as packets and pieces of spray hold it


class Barrier(Record):
    barrier_centre: Vector
    walls0: Vector  # three directions each, anticlockwise from +X
    walls1: Vector
    walls2: Vector
    walls3: Vector
    ceiling: Scalar  # m over the centre, or 0 for none


class Reach(Record):
    share: Scalar  # of the way from the centre to the wall
    top: Scalar  # the height of the wall's top


def barrier_of(holder: Record) -> Barrier:
    return from_leaves(Barrier, lambda name, _: holder.member(name))


@formula
def reach_of(barrier: Barrier, position: Vector) -> Reach:
    """Each direction has a weight, which falls to 0 at its two neighbours."""
    (x, y, _), share, steps = position - barrier.barrier_centre, scalar(0), scalar(0)
    opposite = (barrier.walls0, barrier.walls2), (barrier.walls1, barrier.walls3)
    for first, (near, far) in zip((0, 3), opposite, strict=True):
        before, after = (_WAYS[np.arange(3) + first + side] / _WAYS[1, 1] for side in (-1, 1))
        past = vector(*before[:, 0]) * y - vector(*before[:, 1]) * x
        short = vector(*after[:, 1]) * x - vector(*after[:, 0]) * y
        for walls, weights in ((near, minimum(past, short)), (far, -maximum(past, short))):
            shares = maximum(weights, 0) * fract(walls) / (1 - fract(walls))
            share += dot(shares, vector(1, 1, 1))
            steps += dot(shares, floor(walls))
    return Reach(share, barrier.barrier_centre.z + (steps / (_STEPS * share + 1e-9)) ** 2)


class Passage(Record):
    is_stopped: Condition
    share: Scalar  # as in `Reach`. Past 1, a drop that is not stopped has cleared the wall


@formula
def passage(barrier: Barrier, start: Vector, position: Vector, sag: Scalar) -> Passage:
    """Of a drop on an arc. `sag` is how far gravity has drawn it below its first course."""
    now, first = reach_of(barrier, position), minimum(reach_of(barrier, start).share, 0.999)
    when = saturate((1 - first) / maximum(now.share - first, 1e-6))
    rise = position.z - start.z + sag  # by its first course
    has_hit = (now.share > 1) & (start.z + (rise - sag * when) * when < now.top)
    when = saturate(rise / (2 * sag + 1e-9))
    highest = start.z + (rise - sag * when) * when - barrier.barrier_centre.z
    room = where(barrier.ceiling > 0, barrier.ceiling, 1e9)
    return Passage(has_hit | (highest > room), now.share)


def trace(
    centres: Array,
    reach: Array,
    height: Array,
    times: Array,
    cast: Cast,
    own: Array | None = None,
    has_posts: bool = False,
) -> dict[str, Array]:
    """The `FIELDS` of n barriers, for drops that go at most so far and so high, in metres.

    `own` (n, 2, 3) is a point and the normal of the surface that each splash comes from. That
    surface is left out, as the splash's own formula keeps drops off it. With `has_posts`, the
    caller sees to any solid that only one direction meets.
    """
    count, rings = len(centres), len(_RINGS) - 1
    reach = reach / _WAYS[1, 0]
    starts = np.zeros((count, rings * DIRECTIONS + 1, 3)) + centres[:, None]
    starts[:, :-1, 2] += np.outer(height, _RINGS[:-1]).repeat(DIRECTIONS, axis=1)
    rays = np.tile(_WAYS, (rings, 1)) * reach[:, None, None]
    rays = np.concatenate([rays, np.outer(height, [0, 0, 1])[:, None]], axis=1)
    along, normal = _cast_rings(starts, rays, times, cast, own)
    found = {name: np.zeros((count, 3)) for name in FIELDS[:-1]} | {"ceiling": np.zeros(count)}
    if np.isinf(along).all():
        return found
    is_hit = np.isfinite(along)
    is_met = is_hit & (normal[..., 2] * -np.sign(dot_rows(normal, rays)) < GROUND)
    if own is not None:
        offset = starts + rays * np.where(is_hit, along, 0)[..., None] - own[:, :1]
        is_met &= dot_rows(offset, own[:, 1:]) > 1e-4 + 0.02 * np.sqrt(dot_rows(offset, offset))
    found["ceiling"] = np.where(is_met[:, -1], along[:, -1], 0) * height * _BEFORE_THE_WALL
    along = np.where(is_met, along, np.inf)[:, :-1].reshape(count, rings, DIRECTIONS)
    if has_posts:
        is_walled = np.isfinite(along).any(axis=1, keepdims=True)
        along = np.where(np.roll(is_walled, 1, 2) | np.roll(is_walled, -1, 2), along, np.inf)
    distance = np.maximum(along.min(axis=1) * reach[:, None] * _BEFORE_THE_WALL, 1e-3)
    tops = (np.isfinite(along) * _RINGS[1:, None]).max(axis=1) * height[:, None]
    # One open direction between two walls is their own surface, or too narrow to tell. A wall
    # that ends runs on to the end of the next ray.
    beside = np.array([np.roll(distance, side, axis=1) for side in (-1, 1)])
    ends = np.where(np.isfinite(beside).any(axis=0), reach[:, None], np.inf)
    distance = np.where(tops > 0, distance, np.minimum(beside.max(axis=0), ends))
    tops = np.where(tops > 0, tops, np.maximum(np.roll(tops, 1, axis=1), np.roll(tops, -1, axis=1)))
    walls = np.minimum(np.ceil(_STEPS * np.sqrt(tops)), _MOST_STEPS) + 1 / (1 + distance)
    found["barrier_centre"] = centres * (walls.any(axis=1) | (found["ceiling"] > 0))[:, None]
    return found | dict(zip(WALLS, np.split(walls, len(WALLS), axis=1), strict=True))


def _cast_rings(
    starts: Array, rays: Array, times: Array, cast: Cast, own: Array | None
) -> tuple[Array, Array]:
    """The share of each ray (n, rays, 3) at which it meets a solid, or inf, and the normal."""
    along, normal = np.full(rays.shape[:2], np.inf), np.zeros(rays.shape)
    is_outward = own is None or dot_rows(rays, own[:, 1:]) > -0.3 * np.sqrt(dot_rows(rays, rays))
    is_probe = np.append(np.isin(np.arange(len(_RINGS) - 1), _PROBES).repeat(DIRECTIONS), True)
    is_due = is_probe & is_outward & np.isinf(along)
    for _ in range(2):
        if not is_due.any():
            break
        paths = np.stack([starts[is_due], starts[is_due] + rays[is_due]], axis=1)
        hits = cast(paths, times[np.nonzero(is_due)[0], None].repeat(2, axis=1))
        along[is_due], normal[is_due] = (
            np.where(hits.kind == SOLID, hits.along, np.inf),
            hits.normal,
        )
        is_found = np.isfinite(along[:, :-1]).reshape(len(rays), -1, DIRECTIONS).any(axis=1)
        is_due[:, :-1], is_due[:, -1] = np.tile(is_found, len(_RINGS) - 1) & ~is_probe[:-1], False
    return along, normal
