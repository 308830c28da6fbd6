"""Keeps a file with several rigid body worlds from crashing Blender, by emptying their solvers.

A body that two scenes share, as with a linked copy, is one Bullet object in both solvers. A run
that starts makes that object anew, and leaves the other solver holding the freed one. And Blender
takes a body that is deleted out of the first scene's solver, whichever one it is in.
"""

from dataclasses import dataclass

import bpy
from bpy.types import Object, Scene

from ..access import objects, timing
from ..access.narrow import world_of
from ..access.state import Part
from . import guard, solver


@dataclass
class _Turn:
    is_empty: bool = False  # its solver holds no body
    is_waiting: bool = False  # we have switched its world off


_turn = Part(lambda _: _Turn())
_emptying: list[Scene] = []


def claim_solver(scene: Scene) -> None:
    """Empties the solvers of the scenes that share this one's bodies. Call it before any work."""
    if _turn.of(scene).is_waiting and scene.rigidbody_world:
        scene.rigidbody_world.enabled = True
    _turn.of(scene).is_waiting = False
    for other in _scenes_sharing_bodies(scene):
        _empty(other)


def wait_for_turn(scene: Scene) -> None:
    """Switches a solver that shares bodies off, until `claim_solver` can be called."""
    world = scene.rigidbody_world
    if world and world.enabled and objects.is_local(scene) and _scenes_sharing_bodies(scene):
        world.enabled, _turn.of(scene).is_waiting = False, True


def note_frame(scene: Scene) -> None:
    if timing.frame(scene) == solver.first_frame(scene) + 1:
        _turn.of(scene).is_empty = False


def note_load() -> None:
    for scene in bpy.data.scenes:
        _turn.of(scene).is_empty = True


def can_delete_bodies(scene: Scene) -> bool:
    return not is_one_of_several(scene) or _turn.of(scene).is_empty


def is_one_of_several(scene: Scene) -> bool:
    others = (each.rigidbody_world for each in bpy.data.scenes if each != scene)
    return bool(scene.rigidbody_world) and any(others)


def before_deleting_bodies(scene: Scene) -> None:
    """Empties the solver if need be. It changes the frame, so only an operator may call it."""
    claim_solver(scene)
    if not can_delete_bodies(scene):
        _empty(scene)
        scene.frame_set(scene.frame_current, subframe=scene.frame_subframe)


def is_emptying() -> bool:
    return bool(_emptying)


def _scenes_sharing_bodies(scene: Scene) -> list[Scene]:
    def bodies(each: Scene) -> set[Object]:
        world = each.rigidbody_world
        return set(world.collection.all_objects) if world and world.collection else set()

    others = (o for o in bpy.data.scenes if o != scene and not _turn.of(o).is_empty)
    return [other for other in others if other.rigidbody_world and bodies(other) & bodies(scene)]


def _empty(scene: Scene) -> None:
    """Empties a scene's solver, by starting a run with no bodies. A baked cache is untouched."""
    _turn.of(scene).is_empty = True
    if not objects.is_local(scene):
        return
    world, nothing = world_of(scene), bpy.data.collections.new(".Waterworks Nothing")
    lists, was_enabled = (world.collection, world.constraints), world.enabled
    shown = scene.frame_current, scene.frame_subframe
    # Bodies keep pointers to constraints, which only the solver that holds those can take back.
    for obj in world.constraints.all_objects if world.constraints else ():
        if obj.rigid_body_constraint:
            guard.disown(obj.rigid_body_constraint)
    _emptying.append(scene)
    try:
        with objects.in_context(scene=scene, view_layer=scene.view_layers[0]):
            world.collection, world.constraints, world.enabled = nothing, None, True
            for step in (0, 1, 0):
                timing.go_to(scene, solver.first_frame(scene) + step)
            (world.collection, world.constraints), world.enabled = lists, was_enabled
            scene.frame_current, scene.frame_subframe = shown
    finally:
        _emptying.clear()
        bpy.data.collections.remove(nothing)
