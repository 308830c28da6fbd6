"""Gives each stepped effect that needs one a Field of its own, and deletes those that are spare."""

from collections.abc import Sequence

import bpy
from bpy.types import Object, Scene

from ...properties.effects import settings_of
from ..access import objects
from ..access.state import Change, Part
from . import fields
from .runs import Stepped

_is_swept = Part(lambda _: False, Change.MEMBERS)


def repair(scene: Scene, effects: Sequence[Stepped]) -> bool:
    """Returns whether it has made or deleted any."""
    changed = False
    for effect in effects:
        if name := effect.field_name:
            wanted = set(effect.stepped(scene))
            for obj in filter(objects.is_local, effect.carriers(scene)):
                field = effect.holder(obj)
                if obj in wanted and (field is None or _is_anothers(effect, obj, field)):
                    setattr(settings_of(obj, effect.kind), name, fields.new_field(field))
                elif field and obj not in wanted and not fields.is_locked(field):
                    setattr(settings_of(obj, effect.kind), name, None)
                changed |= field != effect.holder(obj)
                if field and objects.is_local(field):
                    fields.set_slowing(scene, field)
    if changed:
        _is_swept.take(scene)
    return changed


def sweep(scene: Scene) -> bool:
    """Once the effects have let go of their spare Fields."""
    is_due = not _is_swept.of(scene)
    _is_swept.put(scene, True)
    return is_due and fields.sweep()


def _is_anothers(effect: Stepped, obj: Object, field: Object) -> bool:
    """A copy of an object starts out with the Field of the first, which is the older."""
    others = (each for scene in bpy.data.scenes for each in effect.carriers(scene))
    older = (each for each in others if each.session_uid < obj.session_uid)
    return not objects.is_local(field) or any(effect.holder(each) == field for each in older)
