"""Sorts a flow's colliders into its ground and what moves over it, and gives their triangles."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from bpy.types import Object, Scene

from ...physics.arrays import Array, transform
from ...physics.flow.bed import Mover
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
from ..colliders.triangles import meeting, triangles_of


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


def digest_within(ground: Snapshot, boxes: Array) -> int:
    return sum(each.digest for each in ground.solids(lambda bounds: meeting(boxes, bounds)))


def changes(before: Snapshot, now: Snapshot) -> Iterator[Array]:
    """The boxes (2, 2) in which they differ."""
    for key in now.keys_that_may_differ(before):
        pair = list(filter(None, (before.get(key), now.get(key))))
        if len(pair) == 1 or (pair and pair[0].digest != pair[1].digest):
            yield from (each.bounds[:, :2] for each in pair)


def movers(now: list[Collider], before: dict[Key, Collider], seconds: float) -> list[Mover]:
    found = []
    for each in now:
        mesh, earlier = triangles_of(each), before.get(each.key, each)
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
