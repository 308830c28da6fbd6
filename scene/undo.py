"""Keeps undo from leaving pointers to what it frees.

Undo reads back only the data-blocks that differ between two steps, and frees their old selves.
Handlers change blocks after a step is stored, and the solver links bodies, motors and the scene
behind Blender's back. So a count on each of those makes it differ in every step. It goes up after
each edit, and on a timer, as a scrub stores a step with no edit. A script can store two steps
with neither between them, so the pointers most at risk are also dropped before each undo. Where
no timer runs, undo reads back the whole file, so that no kept block points at a freed one.
"""

from typing import Any

import bpy

from ..properties.effects import Kind, effect, shot
from . import links, objects
from .buoyancy import collision, motors
from .roster import file_has_effects, roster

_EDITS = "waterworks_edits"  # a custom property
_lent_preferences: list[tuple[bool, bool]] = []  # `use_global_undo` and `is_dirty`, as they were


def note_edit(scene: Any) -> None:
    members = roster(scene)
    if members.too_new or not objects.is_local(scene):
        return
    kinds = (Kind.JET, Kind.STREAM, Kind.WATER, Kind.SNOW, Kind.COVER)
    owners = [effect(obj) for kind in kinds for obj in members[kind]]
    blocks: list[Any] = [*bpy.data.collections, *bpy.data.materials]
    ours = [block for block in blocks if objects.ROLE in block]
    for owner in (shot(scene), *owners, *ours, *motors.parts(scene), *collision.pieces(scene)):
        if owner is not None and objects.is_local(owner.id_data):
            owner[_EDITS] = (owner.get(_EDITS, 0) + 1) % 1_000_000


def prepare(has_timer: bool) -> None:
    if bpy.context.mode != "OBJECT":  # the steps of other modes free no objects
        return
    is_ours = disconnect()
    links.take_back()
    if is_ours and not has_timer:
        preferences: Any = bpy.context.preferences
        _lent_preferences.append((preferences.edit.use_global_undo, preferences.is_dirty))
        preferences.edit.use_global_undo = False  # while off, undo keeps no data-block


def disconnect() -> bool:
    """Also before a load. Gives False for a file without Waterworks, and leaves that alone."""
    is_ours = file_has_effects() or any(map(motors.parts, bpy.data.scenes))
    if is_ours:
        motors.disconnect()
    return is_ours


def finish() -> bool:
    """Returns whether the whole file was read back."""
    if not _lent_preferences:
        return False
    preferences: Any = bpy.context.preferences
    preferences.edit.use_global_undo, preferences.is_dirty = _lent_preferences.pop()
    return True
