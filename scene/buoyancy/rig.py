"""Puts a force and a torque on rigid bodies, for which Blender has no call.

A motor constraint that chases an unreachable speed pushes with exactly its limit, in newtons.
Three at a body's origin push it along the world's axes, off an anchor that collides with nothing.
Three more, far out along its own axes, turn it with a force too small to move it.
The helpers are in no scene, so users never see them.
"""

from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ...physics.arrays import Array
from ...properties.effects import Kind, kind_of, mark, shot
from .. import objects
from . import solver

_LEVER = 1000.0  # m
_UNREACHABLE = 1e7  # m/s
_SLOT = "waterworks_slot"  # a custom property: 0 to 2 push along an axis, 3 to 5 turn about one
_AXES = np.eye(3)
# A motor pushes along its X axis. To turn a body about axis i, it sits out along the next axis
# and pushes along the last.
_PUSHING = [np.roll(_AXES, -axis, axis=1) for axis in range(3)]
_TURNING = [np.roll(_AXES, 1 - axis, axis=1) for axis in range(3)]


class Rig:
    """The motors of some bodies, six each."""

    def __init__(self, scene: Any, bodies: list[Any]) -> None:
        found = _motors_by_body(scene)
        self.motors = [found[body][slot] for body in bodies for slot in range(6)]
        self._settings = [motor.rigid_body_constraint for motor in self.motors]
        self._signs = np.zeros(len(self.motors))

    def seat(self, depsgraph: Any, position: Array, rotation: Array) -> None:
        """The solver builds each constraint from where its object is when a run starts."""
        matrices = np.tile(np.eye(4), (len(position), 6, 1, 1))
        matrices[:, :, :3, 3] = position[:, None]
        for axis in range(3):
            matrices[:, axis, :3, :3] = _PUSHING[axis]
            matrices[:, 3 + axis, :3, :3] = rotation @ _TURNING[axis]
            matrices[:, 3 + axis, :3, 3] += _LEVER * rotation[:, :, (axis + 1) % 3]
        for motor, rows in zip(self.motors, matrices.reshape(-1, 4, 4).tolist(), strict=True):
            motor.matrix_world = Matrix(rows)
            # The solver races with the motor's evaluation, and reads its old matrix or its new
            # one. So the old one is made the same, to the last bit.
            motor.evaluated_get(depsgraph).matrix_world = motor.matrix_basis

    def push(self, rotation: Array, force: Array, torque: Array) -> None:
        """`force` is in world axes and `torque` in each body's. Call it within `quietly`."""
        turning = torque / _LEVER
        force = force - np.einsum("nij,nj->ni", rotation, turning[:, [1, 2, 0]])
        # A motor pushes its first object forward and its second back.
        values = np.nan_to_num(np.hstack([-force, turning]).ravel(), posinf=0, neginf=0)
        signs = np.where(values < 0, -1.0, 1.0)
        for index in np.flatnonzero(signs != self._signs).tolist():
            self._settings[index].motor_lin_target_velocity = signs[index] * _UNREACHABLE
        self._signs = signs
        for settings, value in zip(self._settings, abs(values).tolist(), strict=True):
            settings.motor_lin_max_impulse = value


def quietly() -> Any:
    """With a scene in the context, each write to a motor would outdate that scene's cache."""
    return objects.in_context(scene=None)


def is_safe(scene: Any) -> bool:
    """Writing to a motor crashes Blender if a scene holds the collection of constraints."""
    collection = scene.rigidbody_world.constraints
    return collection is None or collection.users <= 1 + collection.use_fake_user


def release(scene: Any) -> None:
    """Without the add-on, a motor would keep pushing with whatever it was last given."""
    if scene.rigidbody_world and is_safe(scene):
        with quietly():
            for motor in _helpers(scene.rigidbody_world.constraints, Kind.MOTOR):
                if motor.rigid_body_constraint and objects.is_local(motor):
                    objects.assign(motor.rigid_body_constraint, "motor_lin_max_impulse", 0)


def parts(scene: Any) -> list[Any]:
    """The motors, and the collections that `repair` and `sweep` change. Empty without a rig."""
    world = scene.rigidbody_world
    if world and _helpers(world.collection, Kind.ANCHOR):
        return [*_helpers(world.constraints, Kind.MOTOR), world.constraints, world.collection]
    return []


def repair(scene: Any, bodies: list[Any]) -> bool:
    """Gives exactly these bodies their motors. Returns whether it changed anything."""
    if scene.rigidbody_world is None and not bodies:
        return False
    world = solver.ensure_world(scene) if bodies else scene.rigidbody_world
    changed = bool(bodies) and _make_constraints_private(scene)
    found, wanted = _motors_by_body(scene), set(bodies)
    kept = {m for body in wanted for m in found.get(body, {}).values() if len(found[body]) == 6}
    for motor in _helpers(world.constraints, Kind.MOTOR):
        if motor not in kept:
            changed |= _retire(scene, motor)
    if lacking := [body for body in bodies if len(found.get(body, {})) < 6]:
        anchors = _helpers(world.collection, Kind.ANCHOR)
        _add_motors(world, anchors[0] if anchors else _new_anchor(world), lacking)
    return changed or bool(lacking)


def sweep(scene: Any, is_starting: bool = False) -> None:
    """Deletes retired motors if the solver will start afresh before it next steps.

    The scene must have been evaluated at its frame, unless that is the first step of a run.
    """
    retired = scene.is_property_set("waterworks") and shot(scene).retired
    world = scene.rigidbody_world
    is_rewound = not world or (
        world.enabled and scene.frame_current <= world.point_cache.frame_start + is_starting
    )
    if retired and is_rewound and objects.is_local(scene):
        objects.delete(retired.objects)
        bpy.data.collections.remove(retired)
        if world and not _helpers(world.constraints, Kind.MOTOR):
            objects.delete(_helpers(world.collection, Kind.ANCHOR))
        solver.outdate(scene)


def _helpers(collection: Any, kind: Kind) -> list[Any]:
    return [obj for obj in collection.objects if kind_of(obj) == kind] if collection else []


def _motors_by_body(scene: Any) -> dict[Any, dict[int, Any]]:
    found: dict[Any, dict[int, Any]] = {}
    for motor in _helpers(scene.rigidbody_world.constraints, Kind.MOTOR):
        settings, slot = motor.rigid_body_constraint, motor[_SLOT]
        if _is_attached(motor) and settings.enabled:
            found.setdefault(settings.object2 if slot < 3 else settings.object1, {})[slot] = motor
    return found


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
    world.constraints = private
    return True


def _new_anchor(world: Any) -> Any:
    # Closing a file frees objects by name, and Blender 5 must meet motors before their bodies.
    name = ".Waterworks Rig Anchor"
    anchor = bpy.data.objects.new(name, bpy.data.meshes.new(name))
    mark(anchor, Kind.ANCHOR)
    world.collection.objects.link(anchor)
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
            world.constraints.objects.link(motor)
            added.append((motor, (anchor, body) if slot < 3 else (body, anchor)))
    world.constraints = world.constraints  # gives every object in it constraint settings
    for motor, ends in added:
        settings: Any = motor.rigid_body_constraint
        settings.type, settings.use_motor_lin, settings.motor_lin_max_impulse = "MOTOR", True, 0
        # With collisions off, each body would keep a pointer to the constraint too.
        settings.disable_collisions = False
        settings.object1, settings.object2 = ends


def _is_attached(motor: Any) -> bool:
    settings = motor.rigid_body_constraint
    ends = (settings.object1, settings.object2) if settings else (None,)
    return all(obj and obj.rigid_body for obj in ends)


def _retire(scene: Any, motor: Any) -> bool:
    """The solver keeps a pointer to a deleted constraint, and crashes on it at its next step.

    So a motor is only switched off, until `sweep`. Returns whether it was still on.
    """
    retired, settings = shot(scene).retired, motor.rigid_body_constraint
    if retired is None:
        retired = shot(scene).retired = objects.helper_collection(None, ".Waterworks Retired", ())
    is_new = motor.name not in retired.objects
    if is_new:
        retired.objects.link(motor)
        if settings:
            settings.enabled = False
        solver.outdate(scene)
    if not _is_attached(motor):  # starting afresh, the solver would follow it to the freed body
        scene.rigidbody_world.constraints.objects.unlink(motor)
    return is_new
