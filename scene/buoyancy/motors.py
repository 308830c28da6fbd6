"""Makes and deletes the force rig's helpers, in the only orders that the solver survives.

Each body has six motors, and all share one anchor. They are in no scene, so users never see them.
"""

from typing import Any

import bpy

from ...properties.effects import Kind, is_from_newer_release, kind_of, mark, shot
from .. import links, objects
from ..roster import file_has_effects
from ..runtime import Cache
from . import guard, sharing, solver

_SLOT = "waterworks_slot"  # a custom property: 0 to 2 push along an axis, 3 to 5 turn about one
_last_lists: Cache[set[int]] = Cache()  # under 0: the collections of all worlds, as last seen


def all_in(scene: Any) -> list[Any]:
    return _helpers(scene.rigidbody_world.constraints, Kind.MOTOR)


def by_body(scene: Any) -> dict[Any, dict[int, Any]]:
    found: dict[Any, dict[int, Any]] = {}
    for motor in all_in(scene):
        settings, slot = motor.rigid_body_constraint, motor[_SLOT]
        if _is_attached(motor) and settings.enabled:
            found.setdefault(settings.object2 if slot < 3 else settings.object1, {})[slot] = motor
    return found


def is_safe(scene: Any) -> bool:
    """Writing to a motor crashes Blender if a scene holds the collection of constraints."""
    collection = scene.rigidbody_world.constraints
    return collection is None or not objects.is_shared(
        collection, among=len(_worlds_of(collection))
    )


def parts(scene: Any) -> list[Any]:
    """The motors, and the collections that `repair` and `sweep` change. Empty without a rig."""
    world = scene.rigidbody_world
    if world and _helpers(world.collection, Kind.ANCHOR):
        return [*all_in(scene), world.constraints, world.collection]
    return []


def repair(scene: Any, bodies: list[Any]) -> bool:
    """Gives exactly these bodies their motors. Returns whether it changed anything."""
    if scene.rigidbody_world is None and not bodies:
        return False
    world = solver.ensure_world(scene) if bodies else scene.rigidbody_world
    changed = bool(bodies) and _make_constraints_private(scene)
    found = by_body(scene)
    rigged = {body for body in bodies if len(found.get(body, {})) == 6}
    kept = {motor for body in rigged for motor in found[body].values()}
    for motor in all_in(scene):
        if motor not in kept:
            changed |= _retire(scene, motor)
    for anchor in {found[body][0].rigid_body_constraint.object1 for body in rigged}:
        if anchor.name not in world.collection.objects:  # the user gave the world a new collection
            links.add(world.collection, anchor)
    if not bodies and _idle_anchors(scene):
        _retired(scene)  # so that `sweep` takes the anchor, even if a redo has left it no motor
    if lacking := [body for body in bodies if body not in rigged]:
        # Deleting a scene strips the bodies that it shares with this one of their settings.
        objects.delete(a for a in _helpers(world.collection, Kind.ANCHOR) if not a.rigid_body)
        anchors = _helpers(world.collection, Kind.ANCHOR)
        _add_motors(world, anchors[0] if anchors else _new_anchor(world), lacking)
    return changed or bool(lacking)


def sweep(scene: Any, is_starting: bool = False) -> None:
    """Deletes retired motors while the solver is at its start.

    The scene must have been evaluated at its frame, unless that is the first step of a run.
    """
    retired = scene.is_property_set("waterworks") and shot(scene).retired
    world = scene.rigidbody_world
    is_rewound = not world or (
        world.enabled and scene.frame_current <= world.point_cache.frame_start + is_starting
    )
    if retired and is_rewound and objects.is_local(scene):
        # From the first frame a user can still jump to a cached one, and step on in the old run.
        # So only a run's first step frees a constraint. Before that, the solver keeps it, off.
        is_freed = is_starting and world and world.enabled
        if not all(
            (is_freed and _is_attached(each)) or guard.switch_off(each) for each in retired.objects
        ):
            return
        objects.delete(retired.objects)
        bpy.data.collections.remove(retired)
        if world:
            objects.delete(_idle_anchors(scene))
            _give_constraints_back(scene)
        solver.outdate(scene)


def drop_strays() -> None:
    """Deletes the helpers of any scene, world or collection of constraints that has gone."""
    lists = [each for world in _worlds() for each in (world.collection, world.constraints) if each]
    uids = {collection.session_uid for collection in lists}
    if _last_lists.get(0) == uids:
        return
    _last_lists[0] = uids
    listed: set[Any] = {obj for collection in lists for obj in collection.objects}
    joints = (obj.rigid_body_constraint for obj in listed if obj.rigid_body_constraint)
    listed |= {end for joint in joints for end in (joint.object1, joint.object2)}
    strays = [
        obj
        for obj in bpy.data.objects
        if kind_of(obj) in (Kind.MOTOR, Kind.ANCHOR, Kind.PIECE) and obj not in listed
        and objects.is_local(obj) and not is_from_newer_release(obj)
        and (obj.rigid_body is None or len(_worlds()) < 2)  # see sharing.py
    ]  # fmt: skip
    if strays or file_has_effects():
        guard.let_go_of(
            [o for o in bpy.data.objects if o.rigid_body_constraint and o not in listed]
        )
    if strays and all(map(guard.switch_off, strays)):
        objects.delete(strays)


def disconnect() -> None:
    """Before an undo or a load, which may free a body before its constraints, or without them.

    No handler can stop either, so if the guard fails here, its warning is all that can be done.
    """
    for scene in bpy.data.scenes:
        if scene.rigidbody_world and is_safe(scene):
            freed = guard.let_go_of(_constraints_in(scene))
            if any(kind_of(obj) != Kind.MOTOR for obj in freed):
                solver.outdate(scene)  # in case undo keeps this scene and its run
    for obj in (*bpy.data.objects, *_shown_constraints()):  # and those that no world lists any more
        if obj.rigid_body_constraint:
            guard.disown(obj.rigid_body_constraint)


def _shown_constraints() -> list[bpy.types.Object]:
    """If the scene holds the user's constraints' collection, the solver builds on evaluated copies.

    Those of other scenes are not read, as they may point at what has been freed since.
    """
    scene = bpy.context.scene
    if scene is None or scene.rigidbody_world is None or is_safe(scene):
        return []
    depsgraph = objects.view_layer_of(scene).depsgraph
    theirs = (obj for obj in _constraints_in(scene) if kind_of(obj) != Kind.MOTOR)
    return [copy for obj in theirs if (copy := objects.evaluated_copy(obj, depsgraph))]


def guard_users_constraints(scene: Any) -> None:
    """One that has lost a body is as dangerous as a motor that has, and the body may be ours."""
    if scene.rigidbody_world and is_safe(scene):
        theirs = (obj for obj in _constraints_in(scene) if kind_of(obj) != Kind.MOTOR)
        guard.let_go_of([obj for obj in theirs if not _is_attached(obj)])


def _constraints_in(scene: Any) -> list[Any]:
    listed = scene.rigidbody_world.constraints
    return [obj for obj in (listed.all_objects if listed else ()) if obj.rigid_body_constraint]


def _worlds() -> list[Any]:
    return [scene.rigidbody_world for scene in bpy.data.scenes if scene.rigidbody_world]


def _worlds_of(constraints: Any) -> list[Any]:
    """A linked copy of a scene shares its bodies, and so their motors."""
    return [world for world in _worlds() if world.constraints == constraints]


def _helpers(collection: Any, kind: Kind) -> list[Any]:
    return [obj for obj in collection.objects if kind_of(obj) == kind] if collection else []


def _idle_anchors(scene: Any) -> list[Any]:
    """A linked copy of a scene shares the collection of bodies, and so the anchor."""
    bodies = scene.rigidbody_world.collection
    is_used = any(_helpers(w.constraints, Kind.MOTOR) for w in _worlds() if w.collection == bodies)
    return [] if is_used or not sharing.can_delete_bodies(scene) else _helpers(bodies, Kind.ANCHOR)


def _make_constraints_private(scene: Any) -> bool:
    """The user's constraints stay where they are, and are listed in the new collection too."""
    world = scene.rigidbody_world
    shared = world.constraints
    if shared and is_safe(scene):
        return False
    private = objects.helper_collection(
        None, "RigidBodyConstraints", shared.all_objects if shared else ()
    )
    for motor in _helpers(shared, Kind.MOTOR):
        shared.objects.unlink(motor)
    for each in _worlds_of(shared) if shared else [world]:
        each.constraints = private
    if shared and objects.ROLE not in shared:
        shot(scene).former_constraints = shared
    return True


def _give_constraints_back(scene: Any) -> None:
    world, former = scene.rigidbody_world, shot(scene).former_constraints
    if former and world.constraints and objects.ROLE in world.constraints and not all_in(scene):
        for obj in set(world.constraints.objects) - set(former.all_objects):
            links.add(former, obj)
        world.constraints, shot(scene).former_constraints = former, None


def _new_anchor(world: Any) -> Any:
    # Closing a file frees objects by name, and Blender 5 must meet motors before their bodies.
    name = ".Waterworks Rig Anchor"
    anchor = bpy.data.objects.new(name, bpy.data.meshes.new(name))
    mark(anchor, Kind.ANCHOR)
    links.add(world.collection, anchor)
    body: Any = anchor.rigid_body
    body.collision_shape, body.type = "SPHERE", "PASSIVE"
    body.collision_collections = [False] * len(body.collision_collections)
    anchor.hide_render = anchor.hide_select = True
    return anchor


def _add_motors(world: Any, anchor: Any, bodies: list[Any]) -> None:
    added = []
    for body in bodies:
        for slot in range(6):
            # Blender takes time linear in the number of namesakes to make a name unique.
            motor = bpy.data.objects.new(f".Waterworks Motor {body.session_uid}-{slot}", None)
            mark(motor, Kind.MOTOR)
            motor[_SLOT], motor.rotation_mode = slot, "QUATERNION"  # Euler angles lock at 90°
            links.add(world.constraints, motor)
            added.append((motor, (anchor, body) if slot < 3 else (body, anchor)))
    world.constraints = world.constraints  # gives every object in it constraint settings
    for motor, ends in added:
        settings: Any = motor.rigid_body_constraint
        settings.type, settings.use_motor_lin, settings.motor_lin_max_impulse = "MOTOR", True, 0
        # With collisions off, each body would keep a pointer to the constraint too.
        settings.disable_collisions = False
        settings.object1, settings.object2 = ends
    guard.examine_before_run(settings)


def _is_attached(motor: Any) -> bool:
    settings = motor.rigid_body_constraint
    ends = (settings.object1, settings.object2) if settings else (None,)
    return all(obj and obj.rigid_body for obj in ends)


def _retired(scene: Any) -> Any:
    if shot(scene).retired is None:
        shot(scene).retired = objects.helper_collection(None, ".Waterworks Retired", ())
    return shot(scene).retired


def _retire(scene: Any, motor: Any) -> bool:
    """The solver keeps a pointer to a deleted constraint, and crashes on it at its next step.

    So a motor is only switched off, until `sweep`. Returns whether it was still on.
    """
    retired, settings = _retired(scene), motor.rigid_body_constraint
    is_new = motor.name not in retired.objects
    if is_new:
        links.add(retired, motor)
        if settings:
            settings.enabled = False
        solver.outdate(scene)
    if not _is_attached(motor):  # starting afresh, the solver would follow it to the freed body
        scene.rigidbody_world.constraints.objects.unlink(motor)
        guard.switch_off(motor)  # `sweep` asks again, and keeps the motors if they are not safe
    return is_new
