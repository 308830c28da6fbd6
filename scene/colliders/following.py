"""Keeps a snapshot for each `colliders` setting in use, reading again only what has changed."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import cast

import numpy as np
from bpy.types import Collection, Depsgraph, Material, Scene

from ...physics.hits import WATER
from ...physics.water.waves import WaveSurface
from .. import water
from ..access import timing
from ..access.evaluation import Evaluation
from ..access.meshes import Geometry
from ..access.narrow import some
from ..access.state import Part
from . import listing, tangibility
from .listing import Listing
from .reading import Reading, Shown
from .snapshots import NOTHING, Index, Snapshot
from .solids import Collider, Key, Solid, is_invertible

_MOST_CHANGES = 32  # in a snapshot, above which an edit makes its index anew
_LEVEL_STEP = 0.002  # of a vessel's width: a smaller change of its level is none
_SQUARE = Geometry(
    np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]], np.float32) / 2,
    np.array([[0, 1, 2], [0, 2, 3]], np.intc),
)


@dataclass
class _View:
    """What one `colliders` setting sees."""

    listed: Listing
    solids: Snapshot
    with_water: tuple[object, Snapshot] | None = None  # as last asked for, with what it is of


@dataclass
class _Followed:
    depsgraph: Depsgraph | None = None
    frame: int = 0
    shown: dict[int, Shown] = field(default_factory=dict)  # by owner
    instancers: dict[int, set[int]] = field(default_factory=dict)  # by what is instanced
    walked: set[int] = field(default_factory=set)  # the owners that take a walk to read
    blinking: set[int] = field(default_factory=set)  # those that any frame may change, untold
    views: dict[Collection | None, _View] = field(default_factory=dict)
    instance_count: int = -1  # of the whole scene, when it last regrouped
    has_seen_motion: bool = False


_followed = Part(lambda _: _Followed())


def follow(scene: Scene, evaluation: Evaluation, wanted: set[Collection | None]) -> None:
    """Call it after every evaluation. Nothing outside the collections that are `wanted` is read."""
    listing.follow(scene, evaluation)
    known = _followed.take(scene)
    if not wanted:
        return
    is_new = not (known and evaluation.is_told and known.depsgraph == evaluation.depsgraph)
    followed = _Followed(evaluation.depsgraph) if is_new else some(known)
    listings = {collection: listing.listing_for(scene, collection) for collection in wanted}
    is_relisted = listings != {each: view.listed for each, view in followed.views.items()}
    due, unbent = _due(followed, evaluation, is_relisted)
    if evaluation.depsgraph.id_type_updated("SCENE"):
        due |= _hidden_or_revealed(followed, evaluation.depsgraph, listings.values())
    if is_relisted:
        owners = {uid for listed in listings.values() for uid in listed.shown}
        due |= owners ^ followed.shown.keys()
    changes = {} if evaluation.is_edit or is_relisted else _moved(followed, listings, due, unbent)
    changes |= _read(followed, evaluation.depsgraph, listings.values(), due, unbent)
    if is_relisted or changes:
        followed.views = {
            collection: _view(followed, followed.views.get(collection), listed, changes, evaluation)
            for collection, listed in listings.items()
        }
    if is_new and followed.walked:
        followed.instance_count = _instance_count(evaluation.depsgraph)
    if changes:
        followed.has_seen_motion = not is_new and followed.frame != timing.frame(scene)
    followed.frame = timing.frame(scene)
    _followed.put(scene, followed)


def snapshot(scene: Scene, collection: Collection | None, frame: float | None = None) -> Snapshot:
    """Waves are those of `frame`. All else is as it was last evaluated."""
    view = _followed.of(scene).views.get(collection)
    if view is None:
        return NOTHING
    frame = timing.now(scene) if frame is None else frame
    waters = water.wave_surfaces(scene, frame)
    if view.with_water is None or view.with_water[0] is not waters:
        shown, unseen = view.listed.shown, view.listed.unseen
        sheets = (
            _sheet(uid, each) for uid, each in waters.items() if uid in shown or uid in unseen
        )
        view.with_water = waters, view.solids.changed({s.key: s for s in sheets if s})
    return view.with_water[1]


def water_levels(scene: Scene) -> Snapshot:
    """Each generated water as a flat sheet, whichever colliders are followed."""
    waters = water.wave_surfaces(scene, timing.now(scene)).items()
    sheets = filter(None, (_sheet(uid, each) for uid, each in waters))
    return NOTHING.changed({each.key: replace(each, waves=None) for each in sheets})


def may_have_moved(scene: Scene, collection: Collection | None) -> bool:
    """Whether colliders may have been elsewhere at other frames, as with keys or nodes."""
    followed = _followed.of(scene)
    view = followed.views.get(collection)
    return followed.has_seen_motion or bool(view and view.listed.movable)


def solids(scene: Scene, collection: Collection | None) -> Snapshot:
    """As `snapshot`, without generated water."""
    view = _followed.of(scene).views.get(collection)
    return view.solids if view else NOTHING


def colliders_of(scene: Scene, uids: Iterable[int]) -> list[Collider]:
    """What those objects show, apart from scatters."""
    shown = _followed.of(scene).shown
    return [s for uid in uids if uid in shown for s in shown[uid].solids if isinstance(s, Collider)]


def instances_of(scene: Scene, uids: Iterable[int]) -> dict[int, list[Solid]]:
    """Of those objects that have any, and that an effect can hit."""
    shown = _followed.of(scene).shown
    found = {uid: [s for s in shown[uid].solids if len(s.key) > 1] for uid in uids if uid in shown}
    return {uid: solids for uid, solids in found.items() if solids}


def lose_track(scene: Scene) -> None:
    """The next evaluation reads everything again."""
    listing.start_again(scene)
    if followed := _followed.peek(scene):
        followed.depsgraph = None


def _due(
    followed: _Followed, evaluation: Evaluation, is_relisted: bool
) -> tuple[set[int], dict[int, Geometry]]:
    """The owners to read again, and the meshes of those whose shape has not changed."""
    due, unbent = set(followed.blinking), {}
    to_examine = set(followed.instancers) if is_relisted else set()
    # An edit of a setting is told with no flag, but so is every object when the scene regroups.
    is_any_change = evaluation.is_edit and not evaluation.has_regrouped
    for block, has_moved, is_reshaped in evaluation.updates if followed.shown else ():
        uid = block.session_uid
        if is_any_change and isinstance(block, Material):
            to_examine.update(followed.instancers)
        if uid in followed.instancers:
            to_examine.add(uid)
            due |= followed.instancers[uid] if has_moved or is_reshaped else set()
        if (shown := followed.shown.get(uid)) and (has_moved or is_reshaped or is_any_change):
            due.add(uid)
            if shown.solids and not (is_reshaped or shown.is_instancer):
                unbent[uid] = cast(Collider, shown.solids[0]).geometry
    if evaluation.has_regrouped:
        return due | _regrouped(followed, evaluation.depsgraph), unbent
    return due | _retextured(followed, to_examine), unbent


def _regrouped(followed: _Followed, depsgraph: Depsgraph) -> set[int]:
    """Objects may have joined or left an instanced collection, and Blender does not say whose."""
    instancers = {uid for uid, shown in followed.shown.items() if shown.is_instancer}
    before = followed.instance_count
    followed.instance_count = _instance_count(depsgraph) if followed.walked else -1
    if followed.instance_count == before:
        with suppress(ReferenceError):  # a source has been deleted
            return (instancers - followed.walked) | _retextured(followed, followed.instancers)
    return instancers


def _retextured(followed: _Followed, sources: Iterable[int]) -> set[int]:
    """The owners of instances that have turned to fog, or from it."""
    due = set()
    for uid in sources:
        owners = followed.instancers[uid] - {uid}
        source = followed.shown[min(owners)].sources.get(uid) if owners else None
        if source and source.is_intangible != tangibility.is_intangible(source.obj):
            due |= owners
    return due


def _hidden_or_revealed(
    followed: _Followed, depsgraph: Depsgraph, listings: Iterable[Listing]
) -> set[int]:
    """Blender tells of the eye only as a change to the scene."""
    is_hidden = Reading(depsgraph).is_hidden
    return {
        uid
        for listed in listings
        for uid in followed.walked & listed.shown.keys()
        if followed.shown[uid].is_hidden != is_hidden(listed.shown[uid])
    }


def _instance_count(depsgraph: Depsgraph) -> int:
    return len(depsgraph.object_instances) - len(depsgraph.objects)


def _moved(
    followed: _Followed,
    listings: dict[Collection | None, Listing],
    due: set[int],
    unbent: dict[int, Geometry],
) -> dict[Key, Solid | None]:
    """Takes out of `due` the plain meshes that have only moved, and so need only a matrix."""
    plain = due.intersection(unbent) - followed.blinking
    owners = {
        uid: each.shown[uid] for each in listings.values() for uid in plain & each.shown.keys()
    }
    values = [value for obj in owners.values() for row in obj.matrix_world[:] for value in row[:]]
    matrices, changes = np.reshape(values, (-1, 4, 4)), dict[Key, Solid | None]()
    for uid, matrix, is_regular in zip(owners, matrices, is_invertible(matrices), strict=True):
        old = cast(Collider, followed.shown[uid].solids[0])
        if is_regular:
            due.remove(uid)
            if (new := Collider(old.key, old.geometry, matrix, old.kind)).digest != old.digest:
                followed.shown[uid].solids[0] = changes[old.key] = new
    return changes


def _read(
    followed: _Followed,
    depsgraph: Depsgraph,
    listings: Iterable[Listing],
    due: set[int],
    unbent: dict[int, Geometry],
) -> dict[Key, Solid | None]:
    """Gives the solids that differ from those that were known."""
    owners = {uid: listed.shown[uid] for listed in listings for uid in due if uid in listed.shown}
    fresh = Reading(depsgraph).read(filter(tangibility.has_solids, owners.values()), unbent)
    changes: dict[Key, Solid | None] = {}
    has_other_sources = False
    for uid in due:
        old, new = followed.shown.pop(uid, Shown()), fresh.get(uid, Shown())
        before = {solid.key: solid.digest for solid in old.solids}
        changes |= {s.key: s for s in new.solids if before.pop(s.key, None) != s.digest}
        changes |= dict.fromkeys(before)
        has_other_sources |= old.instanced != new.instanced
        for group, is_in in ((followed.walked, new.was_walked), (followed.blinking, new.blinks)):
            group.add(uid) if is_in else group.discard(uid)
        if uid in owners:
            followed.shown[uid] = new
    if has_other_sources:
        followed.instancers = {}
        for uid, shown in followed.shown.items():
            for source in shown.instanced:
                followed.instancers.setdefault(source, set()).add(uid)
    return changes


def _view(
    followed: _Followed,
    old: _View | None,
    listed: Listing,
    changes: dict[Key, Solid | None],
    evaluation: Evaluation,
) -> _View:
    if old and (old.listed is listed or old.listed.shown.keys() == listed.shown.keys()):
        solids = old.solids.changed({k: s for k, s in changes.items() if k[0] in listed.shown})
        if not evaluation.is_edit or len(solids.changes) <= _MOST_CHANGES:
            return _View(listed, solids)
    indexed = (solid for uid in listed.shown for solid in followed.shown[uid].solids)
    return _View(listed, Snapshot(Index(indexed)))


def _sheet(uid: int, surface: WaveSurface) -> Collider | None:
    matrix = np.eye(4)
    matrix[:2, :2], matrix[:3, 3] = surface.matrix[:2, :2] * surface.size, surface.matrix[:3, 3]
    if surface.is_enclosed:  # so that a pool which a fountain fills does not move at every frame
        step = _LEVEL_STEP * surface.size
        matrix = matrix.round(5) + 0.0
        matrix[2, 3] = np.round(matrix[2, 3] / step) * step
    waves = surface if len(surface.waves) or surface.is_enclosed else None
    return Collider((uid,), _SQUARE, matrix, WATER, waves) if is_invertible(matrix) else None
