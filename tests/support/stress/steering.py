"""Keeps the user clear of Blender's own crashes. support/crashes.py replays each of them."""

import bpy

from support import scenes as s
from waterworks.properties.effects import kind_of, kinds_of
from waterworks.properties.kinds import Kind
from waterworks.scene.access.animation import animated_paths
from waterworks.scene.access.members import file_has_effects


def survives_any_deletion(obj):
    """Through `bpy.data`, a constraint stays in the solver, and a body leaves the first scene's."""
    if obj.rigid_body_constraint:
        return False
    worlds = _worlds()
    listing = [world for world in worlds if obj in _listed(world.collection)]
    return not obj.rigid_body or len(worlds) < 2 or listing == worlds[:1]


def survives_plain_delete(obj):
    """It deletes an object with a single user as `bpy.data` does."""
    return not obj.rigid_body or obj.users > 1 or survives_any_deletion(obj)


def survives_purge():
    """It deletes through `bpy.data` too."""
    listed = {obj for world in _worlds() for obj in _listed(world.collection)}
    astray = (obj for obj in bpy.data.objects if obj.rigid_body and obj not in listed)
    return all(map(survives_any_deletion, astray))


def bodies_to_keep(world):
    """Those that the user's constraints hold must stay in the world's collection."""
    joints = (obj for obj in _listed(world.constraints) if kind_of(obj) != Kind.PUSHER)
    return sorted({end for obj in joints for end in _ends_of(obj)}, key=lambda obj: obj.name_full)


def hide_own_constraints():
    """If the scene holds their collection, an edit of one frees it while the solver has it."""
    for scene in bpy.data.scenes:
        world, shown = scene.rigidbody_world, scene.collection.children
        if world and bodies_to_keep(world) and world.constraints in shown[:] and not scene.library:
            shown.unlink(world.constraints)
            s.update()


def hide_changing_meshes():
    """As a run starts, the solver reads a body's mesh while another thread may be making it."""
    for obj in bpy.data.objects:
        if obj.rigid_body and obj.rigid_body.mesh_source != "BASE" and not obj.library:
            is_keyed = any(path.startswith("modifiers") for path in animated_paths(obj))
            has_nodes = any(each.type == "NODES" for each in obj.modifiers)
            if is_keyed or (has_nodes and kinds_of(obj) not in ([], [Kind.FLOATER])):
                obj.rigid_body.mesh_source = "BASE"


def is_unguarded():
    """Much crashes on the user's constraints, and Waterworks leaves a file with no effect alone."""
    return not file_has_effects() and any(obj.rigid_body_constraint for obj in bpy.data.objects)


def survives_undo():
    """Likewise, in such a file undo can free a body that the solver still has."""
    return file_has_effects() or not _worlds()


def _worlds():
    return [scene.rigidbody_world for scene in bpy.data.scenes if scene.rigidbody_world]


def _listed(collection):
    return collection.all_objects[:] if collection else []


def _ends_of(obj):
    joint = obj.rigid_body_constraint
    ends = (joint.object1, joint.object2) if joint else ()
    return [end for end in ends if end and end.rigid_body]
