"""Makes objects move with a body as its parts, and lets them go again.

A part stays the object that it was, and is only parented to the body. The solver cannot move a
rigid body that hangs under another, which would depend on itself. So such a rigid body leaves the
solver's world, or leaves its parent if it is to move on its own.
"""

from collections.abc import Iterable

import bpy
import numpy as np
from bpy.types import Collection, Object, Scene
from mathutils import Matrix

from ...physics.errors import Refusal
from ...properties.buoyancy import PartProperties
from ...properties.effects import carries, effect, kind_of, mark
from ...properties.kinds import HELPERS, Kind
from .. import rig
from ..access import animation, links, objects
from ..access.members import members_of
from ..access.narrow import scene_of


def body_of(obj: Object | None) -> Object | None:
    """The floating body in the present scene that an object is, or is a part of."""
    if obj is None or carries(obj, Kind.FLOATER):
        return obj
    is_part = obj.is_property_set("waterworks") and effect(obj).part.is_part
    body = _floater_above(obj) if is_part else None
    return body if body in members_of(scene_of(bpy.context))[Kind.FLOATER] else None


def of(scene: Scene, body: Object) -> list[Object]:
    return by_body(scene).get(body, [])


def by_body(scene: Scene) -> dict[Object, list[Object]]:
    found: dict[Object, list[Object]] = {}
    for part in members_of(scene).parts:
        if body := _floater_above(part):
            found.setdefault(body, []).append(part)
    return found


def rigid_bodies_under(scene: Scene, bodies: Iterable[Object]) -> list[Object]:
    """The rigid bodies in the solver's world that hang under any of `bodies`."""
    world, bodies = scene.rigidbody_world, set(bodies)
    listed = world.collection.all_objects if world and world.collection else ()
    hanging = (obj for obj in listed if obj.parent and kind_of(obj) not in HELPERS)
    rigid = (obj for obj in hanging if obj.rigid_body)
    return [obj for obj in rigid if bodies.intersection(objects.ancestors(obj))]


class Assembly:
    """The changes that bring some bodies' parts together. Nothing changes until `carry_out`."""

    def __init__(
        self, scene: Scene, members: dict[Object, list[Object]], selected: list[Object]
    ) -> None:
        self._scene = scene
        self._leader_of = {o: leader for leader, each in members.items() for o in (leader, *each)}
        self._parents: dict[Object, Object | None] = {}
        self._leaving = {obj for each in members.values() for obj in each if obj.rigid_body}
        for leader, others in members.items():
            if any(map(self._is_moved_by_solver, objects.ancestors(leader))):
                self._parents[leader] = None
            loose = (obj for obj in others if leader not in objects.ancestors(obj))
            self._parents |= {self._branch(obj, leader): leader for obj in loose}
        for obj in selected if any(members.values()) else ():
            if beside := self._sole_body_beside(obj, selected):
                self._parents[obj] = beside
        for obj in rigid_bodies_under(scene, self._leader_of):
            if obj not in self._leader_of and animation.is_simulated(obj):
                self._parents[obj] = None
            elif obj not in self._leader_of:
                self._leaving.add(obj)
        self._check()

    def carry_out(self) -> None:
        poses = {obj: animation.parent_pose(obj) for obj in self._parents}
        for obj, parent in self._parents.items():
            record = _marked_part(obj)
            if not record.has_new_parent:
                record.has_new_parent, record.former_parent = True, obj.parent
            _set_parent(obj, parent, poses[obj])
        for obj in self._leaving:
            if obj.rigid_body:  # one that only floated has lost its own by now
                _marked_part(obj).left_solver = True
        keep_out_of_solver(self._scene, self._leaving)

    def _is_moved_by_solver(self, obj: Object) -> bool:
        return obj in self._leader_of or animation.is_simulated(obj)

    def _branch(self, obj: Object, leader: Object) -> Object:
        """The highest of `obj` and its ancestors that holds nothing but parts of this body."""
        shared = set(objects.ancestors(leader))
        for above in objects.ancestors(obj):
            meshes = (o for o in (above, *above.children_recursive) if _is_a_model(o))
            if above in shared or any(self._leader_of.get(mesh) != leader for mesh in meshes):
                break
            obj = above
        return obj

    def _sole_body_beside(self, obj: Object, selected: list[Object]) -> Object | None:
        """The body that a selected lamp or socket joins: the only one under its selected parent."""
        holder = obj.parent
        if _is_a_model(obj) or holder is None or holder not in selected or kind_of(obj) in HELPERS:
            return None
        leaders = {each for each in self._leader_of.values() if holder in objects.ancestors(each)}
        holds_one = any(obj in objects.ancestors(each) for each in self._leader_of)
        can_ride = not holds_one and kind_of(obj) in (Kind.NONE, Kind.JET)
        return leaders.pop() if can_ride and len(leaders) == 1 else None

    def _check(self) -> None:
        for obj in (*self._parents, *self._leaving, *self._leader_of):
            objects.require_local(obj)
        for obj, parent in self._parents.items():
            if obj.parent and obj.parent_type != "OBJECT":
                raise Refusal(f'"{obj.name}" hangs on a bone or a vertex. Clear that parent first')
            if parent is None and animation.sets_pose(obj):
                raise Refusal(
                    f'"{obj.name}" is animated under another rigid body, and Blender cannot move '
                    "both. Clear its parent, or make the two one body"
                )
        if found := _constraint_on(self._scene, self._leaving):
            raise Refusal(
                f'The constraint "{found[0].name}" holds "{found[1].name}", which would become '
                "part of another body. Point it at that body, or set Parts to Each"
            )


def set_part(obj: Object, is_part: bool) -> None:
    if is_part or obj.is_property_set("waterworks"):
        _marked_part(obj).is_part = is_part


def keep_out_of_solver(scene: Scene, hanging: Iterable[Object]) -> None:
    """Unlinks objects from the solver's world, keeping their settings. A copy is listed anew."""
    world = scene.rigidbody_world
    lists: list[Collection] = []
    if world and world.collection:
        lists = [world.collection, *world.collection.children_recursive]
    for obj in hanging:
        for collection in set(lists).intersection(obj.users_collection):
            if len(obj.users_collection) == 1:
                scene.collection.objects.link(obj)
            collection.objects.unlink(obj)


def repair(scene: Scene) -> bool:
    """Takes rigid bodies out of the solver while they hang under a floater, and puts them back.

    Returns whether any has left the solver or returned to it.
    """
    world, found = scene.rigidbody_world, members_of(scene)
    if not (world and world.collection) or rig.is_users_bake(scene):
        return False
    hanging = filter(objects.is_local, rigid_bodies_under(scene, found[Kind.FLOATER]))
    leaving = [obj for obj in hanging if kind_of(obj) in (Kind.NONE, Kind.FLOATER)]
    leaving = [obj for obj in leaving if not _constraint_on(scene, {obj})]
    for obj in leaving:
        _marked_part(obj).left_solver = True
    keep_out_of_solver(scene, leaving)
    marked = filter(objects.is_local, found[Kind.NONE] + found[Kind.FLOATER])
    returning = [obj for obj in marked if effect(obj).part.left_solver and not _floater_above(obj)]
    for obj in returning:
        _return_to_solver(scene, obj)
    if leaving or returning:
        rig.outdate(scene)
    return bool(leaving or returning)


def let_go(scene: Scene, released: Iterable[Object]) -> None:
    """Gives parts back their parents and their places in the solver. Call it on the first frame."""
    released = [o for o in released if o.is_property_set("waterworks") and objects.is_local(o)]
    poses = {obj: animation.parent_pose(obj) for obj in released}
    for obj in released:
        record = effect(obj).part
        former = record.former_parent
        if former and (not former.users_scene or obj in objects.ancestors(former)):
            former = None
        can_move = former or not animation.sets_pose(obj) or _is_identity(poses[obj])
        if record.has_new_parent and can_move and obj.parent_type == "OBJECT":
            _set_parent(obj, former, poses[obj])
        if record.left_solver:
            _return_to_solver(scene, obj)
        if kind_of(obj) == Kind.NONE:
            obj.property_unset("waterworks")
        else:
            effect(obj).property_unset("part")


def carried_by(scene: Scene, bodies: set[Object]) -> list[Object]:
    """The objects that Make Float hung under these bodies, or took from under them."""
    found = members_of(scene)

    def is_concerned(obj: Object) -> bool:
        former = effect(obj).part.former_parent
        was_under = bool(former and (former in bodies or _floater_above(former) in bodies))
        return (was_under and kind_of(obj) == Kind.NONE) or _floater_above(obj) in bodies

    return list(filter(is_concerned, found[Kind.NONE] + found[Kind.JET]))


def _constraint_on(scene: Scene, bodies: set[Object]) -> tuple[Object, Object] | None:
    """A constraint of the user's that holds one of `bodies`, and the body that it holds."""
    world = scene.rigidbody_world
    for obj in world.constraints.all_objects if world and world.constraints else ():
        joint = obj.rigid_body_constraint
        held = bodies & {joint.object1, joint.object2} if joint else set()
        if held and kind_of(obj) not in HELPERS:
            return obj, held.pop()
    return None


def _floater_above(obj: Object) -> Object | None:
    return next((each for each in objects.ancestors(obj) if carries(each, Kind.FLOATER)), None)


def _is_a_model(obj: Object) -> bool:
    return obj.type == "MESH" and kind_of(obj) in (Kind.NONE, Kind.FLOATER, Kind.WATER)


def _marked_part(obj: Object) -> PartProperties:
    mark(obj)
    return effect(obj).part


def _return_to_solver(scene: Scene, obj: Object) -> None:
    world = scene.rigidbody_world
    effect(obj).part.left_solver = False
    bodies = world.collection if world else None
    if obj.rigid_body and bodies and obj.name not in bodies.all_objects:
        links.add(bodies, obj)


def _set_parent(obj: Object, parent: Object | None, pose: Matrix) -> None:
    """Sets or clears an object's parent without moving it. `pose` is its former parent's."""
    obj.parent = parent
    if parent:
        obj.matrix_parent_inverse = parent.matrix_world.inverted_safe() @ pose
    elif not _is_identity(pose):
        obj.matrix_basis = pose @ obj.matrix_basis


def _is_identity(matrix: Matrix) -> bool:
    return bool(np.allclose(np.array(matrix), np.eye(4), atol=1e-5))
