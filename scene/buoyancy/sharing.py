"""Keeps a file with several rigid body worlds from crashing Blender, by emptying their solvers.

A body that two scenes share, as with a linked copy, has only one self in both solvers. A run that
starts makes that self anew, and leaves the other solver holding the freed one. And Blender takes a
body that is deleted out of the first scene's solver, whichever one it is in.
"""

import bpy
from bpy.types import Scene

from .. import objects
from ..runtime import Cache
from . import solver

_is_empty: Cache[bool] = Cache()  # by scene
_emptying: list[Scene] = []


def take_turn(scene: Scene) -> None:
    """Before anything is done in a scene, empties the solvers of those that share its bodies."""
    own = scene.rigidbody_world.collection if scene.rigidbody_world else None
    for other in bpy.data.scenes:
        theirs = other.rigidbody_world.collection if other.rigidbody_world else None
        is_due = other != scene and not _is_empty.get(other.session_uid)
        if is_due and theirs and own and set(own.all_objects) & set(theirs.all_objects):
            _empty(other)


def note_frame(scene: Scene) -> None:
    if scene.frame_current == solver.first_frame(scene) + 1:
        _is_empty[scene.session_uid] = False


def note_load() -> None:
    _is_empty.update({scene.session_uid: True for scene in bpy.data.scenes})


def can_delete_bodies(scene: Scene) -> bool:
    is_alone = not any(each.rigidbody_world for each in bpy.data.scenes if each != scene)
    return is_alone or scene.rigidbody_world is None or _is_empty.get(scene.session_uid, False)


def before_deleting_bodies(scene: Scene) -> None:
    """It changes the frame for a moment, so only an operator may call it."""
    take_turn(scene)
    if not can_delete_bodies(scene):
        _empty(scene)
        scene.frame_set(scene.frame_current, subframe=scene.frame_subframe)


def is_emptying() -> bool:
    return bool(_emptying)


def _empty(scene: Scene) -> None:
    """By starting a run with no bodies. A baked cache is not touched by that."""
    _is_empty[scene.session_uid] = True
    if not objects.is_local(scene):
        return
    world, nothing = scene.rigidbody_world, bpy.data.collections.new(".Waterworks Nothing")
    assert world
    lists, was_enabled = (world.collection, world.constraints), world.enabled
    shown = scene.frame_current, scene.frame_subframe
    _emptying.append(scene)
    try:
        with objects.in_context(scene=scene, view_layer=scene.view_layers[0]):
            world.collection, world.constraints, world.enabled = nothing, None, True
            for step in (0, 1, 0):
                scene.frame_set(solver.first_frame(scene) + step)
            (world.collection, world.constraints), world.enabled = lists, was_enabled
            scene.frame_current, scene.frame_subframe = shown
    finally:
        _emptying.clear()
        bpy.data.collections.remove(nothing)
