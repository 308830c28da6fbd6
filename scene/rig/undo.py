"""Keeps undo and loading from leaving the solver with pointers to what they free."""

import bpy
from bpy.types import ID, Object, Scene

from ...properties.effects import kind_of
from ...properties.kinds import Kind
from ..access import members, objects
from ..access.narrow import some, world_of
from . import guard, pushers, sharing, solver

_saved_preferences: list[tuple[bool, bool]] = []  # `use_global_undo` and `is_dirty`, as they were


def changed_by_solver(scene: Scene) -> list[ID]:
    """The pushers, and the collections that hold them and their anchor. Empty without a rig."""
    if not pushers.has_anchor(scene):
        return []
    world = world_of(scene)
    return [*pushers.all_in(scene), *filter(None, (world.constraints, world.collection))]


def before_freeing() -> bool:
    """Disowns all constraints before an undo or a load, which may free their bodies first.

    No handler can stop either, so if the guard fails here, its warning is all that can be done.
    Returns False for a file without Waterworks, and leaves that alone.
    """
    if not (members.file_has_effects() or any(map(pushers.has_anchor, bpy.data.scenes))):
        return False
    for scene in bpy.data.scenes:
        if scene.rigidbody_world and pushers.is_safe(scene):
            freed = guard.disown_built(pushers.constraints_in(scene))
            if any(kind_of(obj) != Kind.PUSHER for obj in freed):
                solver.outdate(scene)  # in case undo keeps this scene and its run
    for obj in (*bpy.data.objects, *_evaluated_constraints()):  # also those that no world lists
        if obj.rigid_body_constraint:
            guard.disown(obj.rigid_body_constraint)
    return True


def before_undo(are_steps_marked: bool) -> None:
    """Makes undo read back the whole file, unless each step was marked to differ from the last.

    It does so with several worlds too. A body that undo kept would remember its place in a freed
    solver, and deleting that body would then take whichever has that place in another solver.
    """
    has_several = any(map(sharing.is_one_of_several, bpy.data.scenes))
    if before_freeing() and (has_several or not are_steps_marked):
        preferences = some(bpy.context.preferences)
        _saved_preferences.append((preferences.edit.use_global_undo, preferences.is_dirty))
        preferences.edit.use_global_undo = False  # while off, undo keeps no data-block


def after_undo() -> bool:
    """Restores the preferences. Returns whether the whole file was read back."""
    if not _saved_preferences:
        return False
    preferences = some(bpy.context.preferences)
    preferences.edit.use_global_undo, preferences.is_dirty = _saved_preferences.pop()
    return True


def _evaluated_constraints() -> list[Object]:
    """The evaluated copies of the user's constraints, which the solver uses if a scene has them.

    Those of other scenes are not read, as they may point at what has been freed since.
    """
    scene = bpy.context.scene
    if scene is None or scene.rigidbody_world is None or pushers.is_safe(scene):
        return []
    depsgraph = objects.view_layer_of(scene).depsgraph
    copies = (objects.evaluated_copy(obj, depsgraph) for obj in pushers.users_constraints(scene))
    return list(filter(None, copies))
