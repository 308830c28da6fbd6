"""Makes and deletes the force rig's helpers, in the only orders that the solver survives.

A pusher is a Motor constraint; see forces.py. Each body has six, and all share one anchor. They
are in no scene, so users never see them.
"""

import bpy
from bpy.types import Collection, Object, RigidBodyWorld, Scene

from ...properties.effects import is_from_newer_release, kind_of, mark, shot
from ...properties.kinds import Kind
from ..access import links, members, objects, timing
from ..access.narrow import some, world_of
from ..access.state import Memo
from . import guard, sharing, solver

_SLOT = "waterworks_slot"  # a custom property: 0 to 2 push along an axis, 3 to 5 turn about one
_last_lists: Memo[set[int]] = Memo()  # under 0: the collections of all worlds, as last seen


def all_in(scene: Scene) -> list[Object]:
    return _helpers(world_of(scene).constraints, Kind.PUSHER)


def complete(scene: Scene) -> dict[Object, list[Object]]:
    """Each body that has all its pushers, with those in the order of their slots."""
    found: dict[Object, dict[int, Object]] = {}
    for pusher in filter(_is_attached, all_in(scene)):
        settings, slot = some(pusher.rigid_body_constraint), pusher[_SLOT]
        if settings.enabled:
            body = some(settings.object2 if slot < 3 else settings.object1)
            found.setdefault(body, {})[slot] = pusher
    return {body: [held[s] for s in range(6)] for body, held in found.items() if len(held) == 6}


def is_safe(scene: Scene) -> bool:
    """Whether no scene holds the collection of constraints. If one does, writing would crash."""
    collection = world_of(scene).constraints
    return collection is None or not objects.is_shared(collection, len(_worlds_of(collection)))


def has_anchor(scene: Scene) -> bool:
    """Whether the world has an anchor, which stays for as long as any pusher does."""
    world = scene.rigidbody_world
    return bool(world and _helpers(world.collection, Kind.ANCHOR))


def repair(scene: Scene, bodies: list[Object]) -> bool:
    """Gives exactly these bodies their pushers. Returns whether it changed anything."""
    if bodies:
        solver.ensure_world(scene)
    world = scene.rigidbody_world
    if world is None:
        return False
    changed = bool(bodies) and _make_constraints_private(scene)
    found = complete(scene)
    rigged = [found[body] for body in bodies if body in found]
    kept = {pusher for six in rigged for pusher in six}
    if spare := [pusher for pusher in all_in(scene) if pusher not in kept]:
        changed |= _retire(scene, spare)
    for anchor in {some(some(six[0].rigid_body_constraint).object1) for six in rigged}:
        if anchor.name not in some(world.collection).objects:  # the user has swapped that
            links.add(some(world.collection), anchor)
    if not bodies:
        retire_idle_anchors(scene)
    if lacking := [body for body in bodies if body not in found]:
        # Deleting a scene strips the bodies that it shares with this one of their settings.
        objects.delete(a for a in _helpers(world.collection, Kind.ANCHOR) if not a.rigid_body)
        anchors = _helpers(world.collection, Kind.ANCHOR)
        _add_pushers(world, anchors[0] if anchors else _new_anchor(world), lacking)
    return changed or bool(lacking)


def retire_idle_anchors(scene: Scene) -> None:
    """Makes `sweep` delete unused anchors, even if a redo or a deleted scene left no pusher."""
    if scene.rigidbody_world and objects.is_local(scene) and _idle_anchors(scene):
        _retired(scene)


def sweep(scene: Scene, is_starting: bool = False) -> None:
    """Deletes retired pushers while the solver is at its start.

    The scene must have been evaluated at its frame, unless that is the first step of a run.
    """
    retired = scene.is_property_set("waterworks") and shot(scene).retired
    world = scene.rigidbody_world
    is_rewound = not world or (
        world.enabled and timing.frame(scene) <= world.point_cache.frame_start + is_starting
    )
    if retired and is_rewound and objects.is_local(scene):
        # From the first frame a user can still jump to a cached one, and step on in the old run.
        # So only a run's first step frees a constraint. Before that, the solver keeps it, off.
        is_freed = is_starting and world and world.enabled
        unfreed = (each for each in retired.objects if not (is_freed and _is_attached(each)))
        if not all(map(guard.switch_off, unfreed)):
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
    listed = {obj for collection in lists for obj in collection.objects}
    listed |= {end for obj in listed for end in _ends_of(obj) if end}
    unlisted = [obj for obj in bpy.data.objects if obj not in listed]
    strays = list(filter(_is_deletable_helper, unlisted))
    if strays or members.file_has_effects():
        guard.disown_built(obj for obj in unlisted if obj.rigid_body_constraint)
    if strays and all(map(guard.switch_off, strays)):
        objects.delete(strays)


def guard_users_constraints(scene: Scene) -> None:
    """Disowns the user's constraints that have lost a body, which crash as such pushers do."""
    if scene.rigidbody_world and is_safe(scene):
        guard.disown_built([obj for obj in users_constraints(scene) if not _is_attached(obj)])


def constraints_in(scene: Scene) -> list[Object]:
    listed = world_of(scene).constraints
    return [obj for obj in (listed.all_objects if listed else ()) if obj.rigid_body_constraint]


def users_constraints(scene: Scene) -> list[Object]:
    return [obj for obj in constraints_in(scene) if kind_of(obj) != Kind.PUSHER]


def _is_deletable_helper(obj: Object) -> bool:
    if kind_of(obj) not in (Kind.PUSHER, Kind.ANCHOR, Kind.PIECE):
        return False
    may_be_in_another_solver = obj.rigid_body and len(_worlds()) > 1  # see sharing.py
    return objects.is_local(obj) and not (is_from_newer_release(obj) or may_be_in_another_solver)


def _worlds() -> list[RigidBodyWorld]:
    return [scene.rigidbody_world for scene in bpy.data.scenes if scene.rigidbody_world]


def _worlds_of(constraints: Collection) -> list[RigidBodyWorld]:
    """The worlds that share these constraints, as a linked copy of a scene does."""
    return [world for world in _worlds() if world.constraints == constraints]


def _helpers(collection: Collection | None, kind: Kind) -> list[Object]:
    return [obj for obj in collection.objects if kind_of(obj) == kind] if collection else []


def _idle_anchors(scene: Scene) -> list[Object]:
    """The anchors that can be deleted: no world that shares their collection has a pusher."""
    bodies = world_of(scene).collection
    is_used = any(_helpers(w.constraints, Kind.PUSHER) for w in _worlds() if w.collection == bodies)
    return [] if is_used or not sharing.can_delete_bodies(scene) else _helpers(bodies, Kind.ANCHOR)


def _make_constraints_private(scene: Scene) -> bool:
    """Gives the world a collection of constraints in no scene. Returns whether it had to."""
    world = world_of(scene)
    shared = world.constraints
    if shared and is_safe(scene):
        return False
    listed = shared.all_objects if shared else ()  # which the user's collection keeps too
    private = objects.helper_collection(None, "RigidBodyConstraints", listed)
    for pusher in _helpers(shared, Kind.PUSHER):
        some(shared).objects.unlink(pusher)
    for each in _worlds_of(shared) if shared else [world]:
        each.constraints = private
    if shared and not objects.is_ours(shared):
        shot(scene).former_constraints = shared
    return True


def _give_constraints_back(scene: Scene) -> None:
    world, former = world_of(scene), shot(scene).former_constraints
    if former and world.constraints and objects.is_ours(world.constraints) and not all_in(scene):
        for obj in set(world.constraints.objects) - set(former.all_objects):
            links.add(former, obj)
        world.constraints, shot(scene).former_constraints = former, None


def _new_anchor(world: RigidBodyWorld) -> Object:
    # Closing a file frees objects by name, and Blender 5 must meet pushers before their bodies.
    name = ".Waterworks Rig Anchor"
    anchor = bpy.data.objects.new(name, bpy.data.meshes.new(name))
    mark(anchor, Kind.ANCHOR)
    links.add(some(world.collection), anchor)
    body = some(anchor.rigid_body)
    body.collision_shape, body.type = "SPHERE", "PASSIVE"
    objects.collide_with_nothing(body)
    anchor.hide_render = anchor.hide_select = True
    return anchor


def _add_pushers(world: RigidBodyWorld, anchor: Object, bodies: list[Object]) -> None:
    added = []
    for body in bodies:
        for slot in range(6):
            # Blender takes time linear in the number of namesakes to make a name unique.
            pusher = bpy.data.objects.new(f".Waterworks Motor {body.session_uid}-{slot}", None)
            mark(pusher, Kind.PUSHER)
            pusher[_SLOT], pusher.rotation_mode = slot, "QUATERNION"  # Euler angles lock at 90°
            links.add(some(world.constraints), pusher)
            added.append((pusher, (anchor, body) if slot < 3 else (body, anchor)))
    world.constraints = world.constraints  # gives every object in it constraint settings
    for pusher, ends in added:
        settings = some(pusher.rigid_body_constraint)
        settings.type, settings.use_motor_lin, settings.motor_lin_max_impulse = "MOTOR", True, 0
        # With collisions off, each body would keep a pointer to the constraint too.
        settings.disable_collisions = False
        settings.object1, settings.object2 = ends
    guard.examine_before_run(settings)


def _ends_of(constraint: Object) -> tuple[Object | None, Object | None]:
    settings = constraint.rigid_body_constraint
    return (settings.object1, settings.object2) if settings else (None, None)


def _is_attached(constraint: Object) -> bool:
    return all(obj and obj.rigid_body for obj in _ends_of(constraint))


def _retired(scene: Scene) -> Collection:
    if shot(scene).retired is None:
        shot(scene).retired = objects.helper_collection(None, ".Waterworks Retired", ())
    return some(shot(scene).retired)


def _retire(scene: Scene, spare: list[Object]) -> bool:
    """Switches pushers off until `sweep` deletes them. Returns whether any was still on.

    The solver keeps a pointer to a deleted constraint, and crashes on it at its next step.
    """
    retired = _retired(scene)
    already = set(retired.objects)
    for pusher in spare:
        if pusher not in already:
            links.add(retired, pusher)
            if pusher.rigid_body_constraint:
                pusher.rigid_body_constraint.enabled = False
            solver.outdate(scene)
        if not _is_attached(pusher):  # starting afresh, the solver would follow it to the body
            some(world_of(scene).constraints).objects.unlink(pusher)
            guard.switch_off(pusher)  # `sweep` asks again, and keeps it if that is not safe
    return not already.issuperset(spare)
