"""Turns simulated motion into keys, for export."""

from collections.abc import Sequence

import numpy as np
from bpy.types import Object, Scene
from mathutils import Euler, Matrix, Quaternion

from ... import compat
from ...physics.errors import Refusal
from .. import rig
from ..access import animation, objects, timing
from ..access.narrow import some

_MOVED = ("location", "rotation_")
_REPLACED = (*_MOVED, "rigid_body.kinematic", "rigid_body.enabled")


def bake_to_keyframes(scene: Scene, floaters: list[Object]) -> None:
    """Keys each body's motion in a new action. Its old action stays in the file."""
    for obj in floaters:
        objects.require_local(obj)
        if not (scene.rigidbody_world and animation.is_simulated(obj)):
            raise Refusal(f'"{obj.name}" is no longer an active rigid body, so it has no motion')
        if any(path.startswith(_MOVED) for path in animation.driven_paths(obj)):
            raise Refusal(f'"{obj.name}" has drivers or NLA strips that would override the keys')
    frames, shown = range(timing.span(scene).opening, timing.end(scene) + 1), scene.frame_current
    poses: dict[Object, list[Matrix]] = {obj: [] for obj in floaters}
    first = min(frames[0], rig.first_frame(scene))
    for frame in range(first, frames[-1] + 1):
        timing.go_to(scene, frame)
        for obj in floaters if frame in frames else ():
            poses[obj].append(_own_channels(obj))
    for obj in floaters:
        _write_keys(obj, frames, poses[obj])
        for constraint in obj.constraints:  # the solver overrode them, and keys would not
            constraint.mute = True
        some(obj.rigid_body).kinematic = True
    scene.frame_set(shown)


def _own_channels(obj: Object) -> Matrix:
    """The location and rotation that give an object's pose, under its parent and its deltas."""
    basis = obj.matrix_world
    if obj.parent:
        basis = obj.matrix_parent_inverse.inverted_safe() @ obj.matrix_local
    turn = animation.delta_turn(obj)
    if obj.rotation_mode == "AXIS_ANGLE":  # it is keyed as a quaternion, whose delta then counts
        turn = obj.delta_rotation_quaternion.normalized()
    unscale = Matrix.Diagonal([1 / (each or 1) for each in (obj.scale * obj.delta_scale)[:]])
    rotation = turn.inverted() @ (basis.to_3x3() @ unscale).normalized().to_quaternion()
    return Matrix.LocRotScale((basis.translation - obj.delta_location)[:], rotation, None)


def _write_keys(obj: Object, frames: range, poses: list[Matrix]) -> None:
    animated = obj.animation_data
    if animated and animated.action:
        animated.action.use_fake_user = True
        animated.action = animated.action.copy()
        animated.action.use_fake_user = False
        for curves in compat.fcurve_collections(animated):
            for curve in [curve for curve in curves if curve.data_path.startswith(_REPLACED)]:
                curves.remove(curve)

    path, values = _rotation_channels(obj, [pose.to_3x3() for pose in poses])
    for name, rows in (("location", [pose.translation for pose in poses]), (path, values)):
        obj.keyframe_insert(name, frame=frames[0], group="Object Transforms")
        for curve in compat.fcurves(obj.animation_data):
            if curve.data_path == name:
                keys = np.column_stack([frames, [row[curve.array_index] for row in rows]])
                curve.keyframe_points.add(len(frames) - len(curve.keyframe_points))
                curve.keyframe_points.foreach_set("co", keys.ravel())
                curve.update()
    some(some(obj.animation_data).action).name = f"{obj.name} Floating"


def _rotation_channels(
    obj: Object, turns: list[Matrix]
) -> tuple[str, Sequence[Quaternion | Euler]]:
    """The path to key and its values, each nearest the last so that nothing spins between keys."""
    if obj.rotation_mode in {"QUATERNION", "AXIS_ANGLE"}:
        obj.rotation_mode = "QUATERNION"
        quaternions = [obj.rotation_quaternion]
        for turn in turns:
            quaternions.append(turn.to_quaternion())
            quaternions[-1].make_compatible(quaternions[-2])
        return "rotation_quaternion", quaternions[1:]
    eulers = [obj.rotation_euler]
    for turn in turns:
        eulers.append(turn.to_euler(obj.rotation_mode, eulers[-1]))
    return "rotation_euler", eulers[1:]
