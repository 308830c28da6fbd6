"""Keeps undo from leaving pointers to what it frees.

Undo reads back only the data-blocks that differ between two steps, and frees their old selves.
Handlers change blocks after a step is stored, and the solver links bodies, pushers and the scene
behind Blender's back. So a count on each of those makes it differ in every step.

Blender tells no one of a new step. The count goes up after each edit, and on the timer after a
change of frame or a redraw, which covers steps with no edit, such as a scrub's. A script can store
two steps with none of these between them. scene/rig/undo.py deals with that.
"""

import bpy
from bpy.types import ID, PropertyGroup, Scene

from ...properties.effects import shot
from .. import rig
from ..access import links, objects, state
from ..access.members import members_of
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
    if members_of(scene).too_new or not objects.is_local(scene):
        return
    ours = [
        block for block in (*bpy.data.collections, *bpy.data.materials) if objects.is_ours(block)
    ]
    changed = [owner for each in table.EFFECTS for owner in each.changed_by_handlers(scene)]
    owners: list[ID | PropertyGroup] = [shot(scene), *ours, *changed, *rig.changed_by_solver(scene)]
    for owner in owners:
        if objects.is_local(owner.id_data):
            owner[_EDITS] = (owner.get(_EDITS, 0) + 1) % 1_000_000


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
