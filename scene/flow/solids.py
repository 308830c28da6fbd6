"""Sorts a flow's colliders into its ground and what moves over it, and gives their triangles."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from bpy.types import Object, Scene

from ...physics.arrays import Array, transform
from ...physics.flow import sections
from ...physics.flow.bed import Mover
from ...physics.flow.sections import Triangles
from ...physics.flow.sources import Sources
from ...properties.effects import carries, effect
from ...properties.kinds import Kind
from ..access import objects
from ..access.members import members_of
from ..access.state import Change, Part
from ..colliders import following, listing
from ..colliders.listing import Listing
from ..colliders.snapshots import Snapshot
from ..colliders.solids import Collider, Key, Scatter, Solid, bounds_of, colliders_in

_SMALLEST_INSTANCE = 0.7  # cells across. Grass and gravel are the ground's roughness
_CROP_ABOVE = 200  # triangles
_FIRST_INSTANCE, _INSTANCES = 1 << 32, 1 << 48  # the numbers of solids that are instances


class _Sorted(NamedTuple):
    listed: Listing
    passed: list[int]  # the owners that the flow ignores
    moving: list[int]


_sorted: Part[dict[int, _Sorted]] = Part(lambda _: {}, Change.EDIT, Change.MEMBERS)  # by water


def ground_and_movers(scene: Scene, obj: Object, given: Sources) -> tuple[Snapshot, list[Collider]]:
    colliders = effect(obj).water.colliders
    solids, listed = following.solids(scene, colliders), listing.listing_for(scene, colliders)
    known = _sorted.of(scene).get(obj.session_uid)
    if known is None or known.listed is not listed:
        known = _sorted.of(scene)[obj.session_uid] = _sort(scene, listed, solids, given)
    passed, moving = (list(_solids_of(scene, each)) for each in (known.passed, known.moving))
    ground = solids.changed(dict.fromkeys(each.key for each in (*passed, *moving)))
    return ground, list(colliders_in(moving))


def extent_of(ground: Snapshot) -> tuple[float, float]:
    """Its length and its width."""
    bounds = bounds_of(ground.solids(lambda bounds: np.ones(len(bounds), bool)))
    x, y, _ = np.ptp(bounds, axis=(0, 1)).tolist() if len(bounds) else (0, 0, 0)
    return x, y


def meeting(boxes: Array, bounds: Array) -> Array:
    """For each of `bounds` (n, 2, 3), whether it overlaps any of `boxes` (m, 2, 2) in plan."""
    rows, is_met = np.arange(len(bounds)), np.zeros(len(bounds), bool)
    if len(boxes) > 1:  # most lie far from all of them
        whole = np.array([[boxes[:, 0].min(axis=0), boxes[:, 1].max(axis=0)]])
        rows = np.flatnonzero(meeting(whole, bounds))
    low, high = bounds[rows, None, 0, :2], bounds[rows, None, 1, :2]
    is_met[rows] = np.any(np.all((low <= boxes[:, 1]) & (high >= boxes[:, 0]), axis=2), axis=1)
    return is_met


def digest_within(ground: Snapshot, boxes: Array) -> int:
    return sum(each.digest for each in ground.solids(lambda bounds: meeting(boxes, bounds)))


def changes(before: Snapshot, now: Snapshot) -> Iterator[Array]:
    """The boxes (2, 2) in which they differ."""
    for key in now.keys_that_may_differ(before):
        pair = list(filter(None, (before.get(key), now.get(key))))
        if len(pair) == 1 or (pair and pair[0].digest != pair[1].digest):
            yield from (each.bounds[:, :2] for each in pair)


class GroundReader:
    """As physics/flow/ground.py asks for triangles."""

    def __init__(
        self, ground: Snapshot, cell: float, earlier: "GroundReader | None" = None
    ) -> None:
        self.ground, self._cell = ground, cell
        # By the digest of a large collider: its triangles, and their corners' least and most.
        self._placed: dict[int, tuple[Triangles, Array, Array]] = {}
        self._earlier = earlier._placed if earlier else {}

    def __call__(self, box: Array) -> Triangles:
        def is_wanted(bounds: Array) -> Array:
            return meeting(box[None], bounds)

        found: list[Triangles] = []
        for solid in self.ground.solids(is_wanted):
            if isinstance(solid, Scatter):
                bounds = solid.boxes.bounds
                widths = np.ptp(bounds, axis=1)[:, :2].max(axis=1)
                rows = np.flatnonzero(
                    is_wanted(bounds) & (widths > _SMALLEST_INSTANCE * self._cell)
                )
                found += _instances(solid, rows, box)
            elif len(solid.geometry.triangles) > _CROP_ABOVE:
                if (key := solid.digest) not in self._placed:
                    self._placed[key] = self._earlier.get(key) or _measured(_triangles_of(solid))
                found.append(_cropped(*self._placed[key], box))
            else:
                found.append(_triangles_of(solid))
        return sections.combined(found)


def movers(now: list[Collider], before: dict[Key, Collider], seconds: float) -> list[Mover]:
    found = []
    for each in now:
        mesh, earlier = _triangles_of(each), before.get(each.key, each)
        velocity = np.zeros((len(mesh.corners), 2))
        if seconds and earlier.geometry.vertices.shape == each.geometry.vertices.shape:
            moves = mesh.vertices - transform(earlier.matrix, earlier.geometry.vertices)
            velocity = moves[mesh.corners, :2].mean(axis=1) / seconds
        found.append(Mover(mesh, velocity))
    return found


def _sort(scene: Scene, listed: Listing, solids: Snapshot, given: Sources) -> _Sorted:
    """What floats goes with the water. What may move is ground only if a source has no other."""
    found = members_of(scene)
    afloat = {*found[Kind.FLOATER], *found.parts}
    passed = {obj.session_uid for obj in (*found[Kind.WATER], *found[Kind.COVER], *afloat)}
    passed |= {
        obj.session_uid
        for obj in listed.movable
        if any(carries(each, Kind.FLOATER) for each in objects.ancestors(obj))
    }
    moving = {obj.session_uid for obj in listed.movable} - passed
    moving -= {uid for river in given.rivers for uid in river.grounds}
    places = [np.array(spring.place) for spring in given.springs]
    places += [block.mesh.vertices.mean(axis=0) for block in given.blocks]
    for place in places if moving else ():
        under = solids.solids(partial(_is_under, place))
        if (owners := {each.owner for each in under} - passed) <= moving:
            moving -= owners
    return _Sorted(listed, sorted(passed & listed.shown.keys()), sorted(moving))


def _is_under(place: Array, bounds: Array) -> Array:
    is_over = meeting(np.array([[place[:2], place[:2]]]), bounds)
    return np.asarray(is_over & (bounds[:, 0, 2] < place[2] + 0.01))


def _solids_of(scene: Scene, owners: Iterable[int]) -> Iterator[Solid]:
    yield from following.colliders_of(scene, owners)
    for instances in following.instances_of(scene, owners).values():
        yield from (each for each in instances if isinstance(each, Scatter))


def _triangles_of(collider: Collider) -> Triangles:
    """A plain object's solid has the number of its owner, by which a river names its ground."""
    corners, key = collider.geometry.without_twins, collider.key
    is_mirrored = np.linalg.det(collider.matrix[:3, :3]) < 0
    number = key[0] if len(key) == 1 else _FIRST_INSTANCE + hash(key) % _INSTANCES
    vertices = transform(collider.matrix, collider.geometry.vertices)
    return Triangles(
        vertices, corners[:, :: -1 if is_mirrored else 1], np.full(len(corners), number)
    )


def _instances(scatter: Scatter, rows: Array, box: Array) -> Iterator[Triangles]:
    """Those of each mesh all at once."""
    for choice in np.unique(scatter.choices[rows]).tolist():
        geometry, own = scatter.geometries[choice], rows[scatter.choices[rows] == choice]
        matrices, corners = scatter.matrices[own].astype(float), geometry.without_twins
        vertices = (
            geometry.vertices @ matrices[:, :3, :3].transpose(0, 2, 1) + matrices[:, None, :3, 3]
        )
        firsts = np.arange(len(own))[:, None, None] * len(geometry.vertices)
        numbers = (_FIRST_INSTANCE + (scatter.ids[own] ^ hash(scatter.key)) % _INSTANCES).repeat(
            len(corners)
        )
        mesh = Triangles(vertices.reshape(-1, 3), (firsts + corners).reshape(-1, 3), numbers)
        yield _cropped(*_measured(mesh), box)


def _measured(mesh: Triangles) -> tuple[Triangles, Array, Array]:
    plan = np.ascontiguousarray(mesh.vertices[:, :2].T)
    a, b, c = (plan.take(each, axis=1) for each in mesh.corners.T)
    return mesh, np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)


def _cropped(mesh: Triangles, low: Array, high: Array, box: Array) -> Triangles:
    rows = np.flatnonzero((low[0] <= box[1, 0]) & (high[0] >= box[0, 0]))
    rows = rows[(low[1, rows] <= box[1, 1]) & (high[1, rows] >= box[0, 1])]
    vertices = mesh.vertices[mesh.corners[rows].ravel()]
    return Triangles(vertices, np.arange(len(vertices)).reshape(-1, 3), mesh.solid[rows])
