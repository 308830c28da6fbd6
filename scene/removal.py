"""Takes effects off objects, with all that they made, and leaves the user's work as it was."""

from contextlib import nullcontext

import bpy
from bpy.types import ID, Mesh, Object, Scene

from ..properties.effects import EFFECTS, HELPERS, Kind, effect, is_baked, kind_of
from . import animation, bake, blocks, objects, runtime
from .buoyancy import boats, floaters, motors, parts, sharing, simulation, solver, water
from .roster import rescan


def with_effects(selected: list[Object]) -> list[Object]:
    """A part stands for its body. Snow cover goes with the mesh that it lies on, if that has no
    effect of its own."""
    selected = [parts.body_of(obj) or obj for obj in selected]
    found = [obj for obj in selected if kind_of(obj) in EFFECTS]
    bare = [obj for obj in selected if kind_of(obj) == Kind.NONE]
    covers = [child for obj in bare for child in obj.children if kind_of(child) == Kind.COVER]
    return list(dict.fromkeys(found + covers))


def remove(scene: Scene, targets: list[Object]) -> None:
    """Objects that Waterworks added are deleted. The user's own meshes stay."""
    for obj in targets:
        objects.require_local(obj)
    bodies = [obj for obj in targets if kind_of(obj) == Kind.FLOATER]
    waters = [obj for obj in targets if kind_of(obj) == Kind.WATER and not water.is_generated(obj)]
    added = [obj for obj in targets if obj not in {*bodies, *waters}]
    if bodies:
        solver.require_no_users_bake(scene)
    if is_baked(scene) and (bodies or len(targets) == len(rescan(scene).effects)):
        bake.free_bake(scene)

    # Motors can be deleted only on the solver's first frame.
    with solver.at_start(scene) if bodies or motors.parts(scene) else nullcontext():
        if motors.parts(scene) or any(obj.rigid_body for obj in targets):
            sharing.before_deleting_bodies(scene)
        carried = parts.carried_by(scene, set(bodies))
        floaters.unmake_float(scene, bodies)
        parts.let_go(scene, carried + bodies)
        for obj in waters:
            boats.remove(obj)
            water.unmake_water(obj)
            obj.property_unset("waterworks")
        runtime.forget({obj.session_uid for obj in targets})
        _delete(added)
        rescan(scene)
        motors.repair(scene, simulation.rigged_bodies(scene))
        motors.sweep(scene)
        solver.drop_world_if_unused(scene)
        blocks.purge_unused()


def _delete(added: list[Object]) -> None:
    """One that the user's own things follow stays for them, with nothing of the effect on it."""
    streams = [effect(obj).jet.stream for obj in added if kind_of(obj) == Kind.JET]
    doomed = [*added, *filter(objects.is_local, filter(None, streams))]
    users: dict[ID, set[ID]] = bpy.data.user_map(subset=doomed) if doomed else {}
    needed = []
    for obj in doomed:
        followers = [user for user in users[obj] if _is_users_own(user) and user not in doomed]
        if all(_can_be_freed(user, obj) for user in followers):
            for child in obj.children:
                pose = child.matrix_world.copy()
                child.parent, child.matrix_world = None, pose
        else:
            needed.append(obj)
    objects.delete(set(doomed) - set(needed))
    for obj in needed:
        for modifier in list(obj.modifiers):
            objects.remove_modifier(obj, modifier)
        if isinstance(mesh := obj.data, Mesh):
            obj.data = bpy.data.meshes.new(mesh.name)
            if mesh.users == 0:
                bpy.data.meshes.remove(mesh)
        objects.hand_over(obj)


def _is_users_own(user: ID) -> bool:
    if isinstance(user, Object):
        return kind_of(user) not in HELPERS
    return user.id_type not in {"COLLECTION", "SCENE", "WINDOWMANAGER", "SCREEN"}


def _can_be_freed(user: ID, obj: Object) -> bool:
    """A child with no keys, of a parent that never moves, loses nothing by standing alone."""
    if not isinstance(user, Object) or user.parent != obj or not objects.is_local(user):
        return False
    return not (animation.sets_pose(user) or animation.may_move(obj) or user.modifiers)
