"""Casts paths of short rays at colliders, allowing for their motion over the last frame."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ...physics.arrays import Array, length, mix, transform, unit
from ...physics.hits import WATER, Hits
from ...physics.impacts import id_of
from ...physics.meshes.boxes import Boxes
from ...physics.meshes.tiling import balls_round, distances
from ...physics.water.waves import WaveSurface
from ..access.meshes import Geometry
from ..access.narrow import some
from .snapshots import Snapshot
from .solids import Collider, Key, Scatter, Solid

_CROP_ABOVE = 2000  # triangles: a deforming mesh this large gets a BVH of only what is near
_MOST_PAIRS = 4_000_000  # of a path and a triangle, whose distances are quicker than a larger BVH
_MAX_LEAD = 2  # frames over which a collider's motion is carried on
_Meeting = tuple[Collider, Collider, Array]  # it now, it a frame ago, and the paths that come near


@dataclass(frozen=True)
class Clearance:
    """The stretch in front of a nozzle in which its own gun or hose is not hit."""

    owners: frozenset[int] = frozenset()
    origin: tuple[float, ...] = (0, 0, 0)
    forward: tuple[float, ...] = (0, 0, 1)
    longest: float = 1.0  # m


class Caster:
    """`moving` pairs solids with themselves as they were at the time `since`, a frame ago."""

    def __init__(
        self,
        still: Snapshot,
        moving: Sequence[tuple[Solid, Solid]] = (),
        since: float = 0,
        frame_time: float = 1,
    ) -> None:
        self._still, self._since, self._frame_time = still, since, frame_time
        self._pairs = [*((each, each) for each in still.changes.values() if each), *moving]
        now, then = (np.reshape([p[i].bounds for p in self._pairs], (-1, 2, 3)) for i in range(2))
        self._boxes = Boxes(_swept(now, then))
        self._scatters: dict[Key, tuple[Boxes, Array]] = {}

    def cast(self, paths: Array, times: Array, clearance: Clearance) -> Hits:
        hits = Hits.none(len(paths))
        for now, then, rows in sorted(self._near(paths), key=_precedence):
            if now.waves:
                along, normal, velocity = _cast_at_waves(now.waves, paths[rows])
            else:
                share = np.clip((times[rows] - self._since) / self._frame_time, 0, _MAX_LEAD)
                open_from = _open_segments(now, paths[rows], clearance)
                along, normal, stride = _cast_at_mesh(now, then, paths[rows], share, open_from)
                velocity = stride / self._frame_time
            nearer = along < hits.along[rows]
            rows = rows[nearer]
            hits.along[rows], hits.normal[rows] = along[nearer], normal[nearer]
            hits.velocity[rows] = velocity[nearer]
            hits.kind[rows], hits.target[rows] = now.kind, id_of(now.owner)
        return hits

    def _near(self, paths: Array) -> Iterator[_Meeting]:
        index = self._still.index
        indexed = ((index.solids[box], rows) for box, rows in index.boxes.met_by(paths))
        met = [(each, each, rows) for each, rows in indexed if each.key not in self._still.changes]
        met += [(*self._pairs[box], rows) for box, rows in self._boxes.met_by(paths)]
        for now, then, rows in met:
            if isinstance(now, Collider):
                yield now, then if isinstance(then, Collider) else now, rows
            else:
                yield from self._near_in(
                    now, then if isinstance(then, Scatter) else now, paths, rows
                )

    def _near_in(
        self, now: Scatter, then: Scatter, paths: Array, rows: Array
    ) -> Iterator[_Meeting]:
        if then is not now and now.key not in self._scatters:
            earlier, bounds = now.rows_in(then), now.boxes.bounds
            before = np.where(earlier[:, None, None] < 0, bounds, then.boxes.bounds[earlier])
            self._scatters[now.key] = Boxes(_swept(bounds, before)), earlier
        boxes = now.boxes if then is now else self._scatters[now.key][0]
        for row, among in boxes.met_by(paths[rows]):
            collider, was = (
                now.collider(row),
                -1 if then is now else self._scatters[now.key][1][row],
            )
            yield collider, then.collider(was) if was >= 0 else collider, rows[among]


def _swept(now: Array, then: Array) -> Array:
    """(n, 2, 3): bounds that hold each as it was, and as far on as its motion is carried."""
    corners = np.concatenate([then, mix(then, now, _MAX_LEAD)], axis=1)
    return np.stack([corners.min(axis=1), corners.max(axis=1)], axis=1)


def _precedence(meeting: _Meeting) -> tuple[bool, Key]:
    """Of two surfaces in one place, the first is hit: the ground before water that lies on it."""
    return meeting[0].kind == WATER, meeting[0].key


def _open_segments(collider: Collider, paths: Array, clearance: Clearance) -> Array | None:
    """For each segment, the share of it that lies within the clearance."""
    if collider.owner not in clearance.owners:
        return None
    low, high = collider.geometry.bounds
    low, high = low - 0.02 * (high - low), high + 0.02 * (high - low)
    origin = transform(collider.inverse, np.array(clearance.origin))
    forward = collider.inverse[:3, :3] @ clearance.forward
    if ((origin < low) | (origin > high)).any():
        return None
    leaves = (abs(np.where(forward > 0, high, low) - origin) / (abs(forward) + 1e-12)).min()
    distance = length(paths - clearance.origin)
    gained = np.diff(distance, axis=1)
    inside = min(leaves, clearance.longest) - distance[:, :-1]
    return np.where(gained > 0, np.clip(inside / (abs(gained) + 1e-12), 0, 1), 0)


def _cast_at_mesh(
    now: Collider, then: Collider, paths: Array, share: Array, open_from: Array | None
) -> tuple[Array, Array, Array]:
    """Where each path first hits, the normal there, and how far that point moves in a frame."""
    geometry, local = now.geometry, transform(now.inverse, paths)
    if then is not now:
        local = mix(transform(then.inverse, paths), local, share[..., None])
    bent = np.zeros((len(paths), 3))
    if then.geometry is not geometry and then.geometry.vertices.shape == geometry.vertices.shape:
        geometry, bent = _near_deformation(geometry, then.geometry, local)
        local = local + bent[:, None] * (1 - share[..., None])

    along, normal, point = _first_hits(geometry, local, open_from)
    stride = transform(now.matrix, point) - transform(then.matrix, point - bent)
    return along, unit(normal @ now.inverse[:3, :3]), stride


def _first_hits(
    geometry: Geometry, paths: Array, open_from: Array | None
) -> tuple[Array, Array, Array]:
    along = [np.inf] * len(paths)
    normals, points = np.zeros((2, len(paths), 3))
    starts, ends = paths[:, :-1], paths[:, 1:]
    row, segment = np.nonzero(_overlaps(starts, ends, geometry.bounds, 1e-5))
    if len(row) == 0 or len(geometry.triangles) == 0:
        return np.array(along), normals, points

    start, ray = starts[row, segment], (ends - starts)[row, segment]
    skipped = np.zeros(len(row)) if open_from is None else open_from[row, segment]
    span = length(ray) + 1e-30
    origins, reaches = start + ray * skipped[:, None], span * (1 - skipped) * 1.0001
    columns = row, segment + skipped, origins, ray, reaches, span
    rays = zip(*(column.tolist() for column in columns), strict=True)
    ray_cast, done = geometry.tree.ray_cast, -1
    for path, offset, origin, direction, reach, whole in rays:
        if path != done and reach > 0:
            point, normal, _, distance = ray_cast(origin, direction, reach)
            if point is not None:
                along[path], done = offset + distance / whole, path
                normals[path], points[path] = some(normal)[:], point[:]
    return np.array(along), normals, points


def _overlaps(starts: Array, ends: Array, box: Array, margin: float) -> Array:
    low, high = np.minimum(starts, ends), np.maximum(starts, ends)
    return ((low <= box[1] + margin) & (high >= box[0] - margin)).all(axis=-1)


@lru_cache(1)
def _moves(now: Geometry, then: Geometry) -> tuple[Array, float]:
    """Of each vertex, and the most along any axis. Each frame casts several times."""
    moves = now.vertices - then.vertices
    return moves, float(max(moves.max(), -moves.min()))


def _near_deformation(now: Geometry, then: Geometry, paths: Array) -> tuple[Geometry, Array]:
    """The part of a deforming mesh near the paths, and how its nearest face to each has moved."""
    moves, furthest = _moves(now, then)
    reach = furthest * 1.8 * _MAX_LEAD
    bent = np.zeros((len(paths), 3))
    near = _overlaps(paths[:, :-1], paths[:, 1:], now.bounds, reach).any(axis=1)
    if not near.any():
        return now, bent

    if len(now.triangles) > _CROP_ABOVE:
        low, high = paths[near].min(axis=(0, 1)) - reach, paths[near].max(axis=(0, 1)) + reach
        within = now.triangles[now.rows_in(np.array([low, high]))]
        if len(within) * near.sum() < _MOST_PAIRS:  # short paths may lie far apart in that box
            balls, starts = balls_round(now.vertices, within), paths[near, 0]
            radii = length(paths[near] - starts[:, None]).max(axis=1) + reach
            within = within[(distances(balls[:, :3], starts) - radii < balls[:, 3:]).any(axis=1)]
        used, triangles = np.unique(within, return_inverse=True)
        if len(used) == 0:
            return Geometry(now.vertices[:1], now.triangles[:0]), bent
        now, moves = Geometry(now.vertices[used], triangles.reshape(-1, 3)), moves[used]

    spans = length(paths[:, -1] - paths[:, 0]) + reach
    for row in np.flatnonzero(near):
        face = now.tree.find_nearest(paths[row, 0].tolist(), spans[row])[2]
        if face is not None:
            bent[row] = moves[now.triangles[face]].sum(axis=0) / 3
    return now, bent


def _cast_at_waves(surface: WaveSurface, paths: Array) -> tuple[Array, Array, Array]:
    """Only water that comes down on the surface hits it: a fountain may start below."""
    flow = surface.sample_unbounded(paths.reshape(-1, 3).T)
    above = paths[..., 2] - flow.height.reshape(paths.shape[:2])
    crosses = (above[:, :-1] > 0) & (above[:, 1:] <= 0)
    row, segment = np.arange(len(paths)), crosses.argmax(axis=1)
    before, after = above[row, segment], above[row, segment + 1]
    share = np.clip(before / (before - after + 1e-30), 0, 1)
    met = mix(paths[row, segment], paths[row, segment + 1], share[:, None])
    met[:, 2] = surface.level
    along = np.where(crosses.any(axis=1) & surface.covers(met.T), segment + share, np.inf)
    velocity = flow.velocity.T.reshape(paths.shape)[row, segment + 1]
    return along, np.tile([0.0, 0, 1], (len(paths), 1)), velocity
