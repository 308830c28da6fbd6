"""Keeps undo and loading from leaving the solver with pointers to what they free."""

import bpy
from bpy.types import ID, Object, Scene

from ...properties.effects import kind_of
from ...properties.kinds import Kind
from ..access import members, objects
from ..access.narrow import some, world_of
from . import guard, pushers, sharing, solver

_lent_preferences: list[tuple[bool, bool]] = []  # `use_global_undo` and `is_dirty`, as they were


def changed_by_solver(scene: Scene) -> list[ID]:
    """The pushers, and the collections that hold them and their anchor. Empty without a rig."""
    if not pushers.has_anchor(scene):
        return []
    world = world_of(scene)
    return [*pushers.all_in(scene), *filter(None, (world.constraints, world.collection))]


def before_freeing() -> bool:
    """Before an undo or a load, which may free a body before its constraints, or without them.

    No handler can stop either, so if the guard fails here, its warning is all that can be done.
    Gives False for a file without Waterworks, and leaves that alone.
    """
    if not (members.file_has_effects() or any(map(pushers.has_anchor, bpy.data.scenes))):
        return False
    for scene in bpy.data.scenes:
        if scene.rigidbody_world and pushers.is_safe(scene):
            freed = guard.let_go_of(pushers.constraints_in(scene))
            if any(kind_of(obj) != Kind.PUSHER for obj in freed):
                solver.outdate(scene)  # in case undo keeps this scene and its run
    for obj in (*bpy.data.objects, *_shown_constraints()):  # and those that no world lists any more
        if obj.rigid_body_constraint:
            guard.disown(obj.rigid_body_constraint)
    return True


def before_undo(are_steps_marked: bool) -> None:
    """Unless each step was made to differ from the last, undo has to read back the whole file.

    So it does with several worlds. A body that it kept would remember its place in a solver that
    it freed, and deleting that body would then take whichever has that place in another solver.
    """
    has_several = any(map(sharing.is_one_of_several, bpy.data.scenes))
    if before_freeing() and (has_several or not are_steps_marked):
        preferences = some(bpy.context.preferences)
        _lent_preferences.append((preferences.edit.use_global_undo, preferences.is_dirty))
        preferences.edit.use_global_undo = False  # while off, undo keeps no data-block


def after_undo() -> bool:
    """Returns whether the whole file was read back."""
    if not _lent_preferences:
        return False
    preferences = some(bpy.context.preferences)
    preferences.edit.use_global_undo, preferences.is_dirty = _lent_preferences.pop()
    return True


def _shown_constraints() -> list[Object]:
    """If the scene holds the user's constraints' collection, the solver builds on evaluated copies.

    Those of other scenes are not read, as they may point at what has been freed since.
    """
    scene = bpy.context.scene
    if scene is None or scene.rigidbody_world is None or pushers.is_safe(scene):
        return []
    depsgraph = objects.view_layer_of(scene).depsgraph
    copies = (objects.evaluated_copy(obj, depsgraph) for obj in pushers.users_constraints(scene))
    return list(filter(None, copies))
