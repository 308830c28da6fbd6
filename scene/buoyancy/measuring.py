"""Decides when a body's hull is measured again."""

from bpy.types import ID, Depsgraph, Object, Scene

from ...properties.kinds import Kind
from ..access import jobs, objects
from ..access.members import members_of
from ..access.state import Memo, Part
from . import axes, hulls, parts

_is_deferred = Part(lambda _: False)
_has_changed = Part(lambda _: False)  # whether any hull has, since the last repair
_measured_parts: Memo[list[int]] = Memo()  # by body, their `session_uid`s


def follow(scene: Scene, depsgraph: Depsgraph, updated: set[ID] | None) -> None:
    """Measures the bodies that have changed, but not in a drag, as a ship takes about a second."""
    if updated is not None and jobs.may_write() and jobs.is_dragging():
        _is_deferred.put(scene, True)
        return
    updated = None if _is_deferred.take(scene) else updated
    by_body = parts.by_body(scene)
    for obj in members_of(scene)[Kind.FLOATER]:
        own = by_body.get(obj, [])
        uids = [part.session_uid for part in own]
        is_known = hulls.is_measured(obj) and _measured_parts.get(obj.session_uid) == uids
        is_due = updated is None or not is_known or not updated.isdisjoint([obj, *own])
        if is_due and all(each.mode != "EDIT" for each in (obj, *own)):
            if jobs.may_write() and objects.is_local(obj):
                axes.follow(obj)
            before = _key(obj)
            hulls.refresh(obj, own, depsgraph)
            _has_changed.put(scene, _has_changed.of(scene) or _key(obj) != before)
            _measured_parts[obj.session_uid] = uids


def needs_repair(scene: Scene) -> bool:
    """Whether collision shapes need a repair now. A frame later, that would lose the cache."""
    return (_is_deferred.of(scene) or _has_changed.of(scene)) and not jobs.is_dragging()


def note_repair(scene: Scene) -> None:
    _has_changed.take(scene)


def _key(obj: Object) -> object:
    shape = hulls.shape_of(obj)
    return shape and (shape.geometry.digest, shape.scale.round(4).tolist())
