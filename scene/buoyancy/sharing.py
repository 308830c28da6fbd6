"""Keeps two scenes that share rigid bodies, as a linked copy does, from crashing Blender.

Each scene has a solver, but a body has only one self in all of them. A run that starts makes that
self anew, and leaves the other solver holding the freed one. So that solver is emptied first.
"""

import bpy
from bpy.types import Scene

from .. import objects
from ..runtime import Cache
from . import solver

_is_empty: Cache[bool] = Cache()  # by scene
_emptying: list[Scene] = []


def before_run(scene: Scene) -> None:
    world = scene.rigidbody_world
    _is_empty[scene.session_uid] = False
    if world is None or world.collection is None or len(bpy.data.scenes) == 1:
        return
    bodies = set(world.collection.all_objects)
    for other in bpy.data.scenes:
        theirs = other.rigidbody_world.collection if other.rigidbody_world else None
        is_due = other != scene and theirs and not _is_empty.get(other.session_uid)
        if is_due and theirs and objects.is_local(other) and bodies.intersection(theirs.all_objects):
            _empty(other)
            _is_empty[other.session_uid] = True


def is_emptying() -> bool:
    return bool(_emptying)


def _empty(scene: Scene) -> None:
    """By starting a run with no bodies. A baked cache is not touched by that."""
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
