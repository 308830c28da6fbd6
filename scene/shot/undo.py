"""Keeps undo from leaving pointers to what it frees.

Undo reads back only the data-blocks that differ between two steps, and frees their old selves.
Handlers change blocks after a step is stored, and the solver links bodies, pushers and the scene
behind Blender's back. So a count on each of those makes it differ in every step. That goes for all
scenes, as a step that was stored in one can be undone after another has played.

Blender tells no one of a new step. The count goes up after each edit, and on the timer after a
change of frame or a redraw, which covers steps with no edit, such as a scrub's. A script can store
two steps with none of these between them. scene/rig/undo.py deals with that.
"""

import bpy
from bpy.types import ID, PropertyGroup, Scene

from ...properties.effects import shot
from .. import rig
from ..access import links, objects, state
from ..access.members import file_has_effects, members_of
from ..access.state import Change, Part
from . import table

_EDITS = "waterworks_edits"  # a custom property
_is_quiet = Part(lambda _: False, Change.EDIT)  # nothing has happened since the timer's mark


def note_activity(scene: Scene) -> None:
    _is_quiet.take(scene)


def mark_if_active(scene: Scene) -> None:
    if not _is_quiet.of(scene):
        mark_step(scene)
        _is_quiet.put(scene, True)


def mark_step(scene: Scene) -> None:
    if members_of(scene).too_new:
        return
    ours = filter(objects.is_ours, (*bpy.data.collections, *bpy.data.materials))
    changed = (owner for each in bpy.data.scenes for owner in _changed_in(each))
    owners: list[ID | PropertyGroup] = [*ours, *changed]
    for owner in owners:
        if objects.is_local(owner.id_data):
            owner[_EDITS] = (owner.get(_EDITS, 0) + 1) % 1_000_000


def mark_if_bare(scene: Scene) -> None:
    """After an edit. In a scene with effects, the step has been marked by then."""
    if not members_of(scene).effects and file_has_effects():
        mark_step(scene)


def before_undo(has_timer: bool) -> None:
    if bpy.context.mode == "OBJECT":  # the steps of other modes free no objects
        rig.before_undo(are_steps_marked=has_timer)
        links.take_back()
    state.outdate(None, Change.UNDO)


def after_undo() -> bool:
    """Returns whether the whole file was read back."""
    state.outdate(None, Change.UNDO)
    return rig.after_undo()


def before_load() -> None:
    rig.before_freeing()
    state.outdate(None, Change.LOAD)


def _changed_in(scene: Scene) -> list[ID | PropertyGroup]:
    found = members_of(scene)
    is_at_stake = found.effects or scene.rigidbody_world or scene.is_property_set("waterworks")
    if found.too_new or not (is_at_stake and objects.is_local(scene)):
        return []
    changed = [owner for each in table.EFFECTS for owner in each.changed_by_handlers(scene)]
    return [shot(scene), *changed, *rig.changed_by_solver(scene)]
