"""Reads keys, so that settings and poses are known at frames that were never played."""

import zlib
from collections.abc import Iterable
from typing import cast

import bpy
import numpy as np
from bpy.types import ID, AnimData, Constraint, FCurve, Object, bpy_struct
from mathutils import Euler, Matrix, Quaternion, Vector

from ... import compat
from ...physics.arrays import Array
from ...properties.effects import effect
from .narrow import some

BAKED_MOTION = "Waterworks Baked Motion"
TRANSFORM_PATHS = ("location", "rotation_", "scale", "delta_")

Plain = str | float | tuple[float, ...] | None
_SCALARS = (float, int, str, type(None))


def curves_under(owner: ID, prefix: str | tuple[str, ...]) -> list[FCurve]:
    curves = compat.fcurves(data_of(owner))
    return [c for c in curves if c.data_path.startswith(prefix) and not (c.mute or c.is_empty)]


def data_of(owner: ID) -> AnimData | None:
    return getattr(owner, "animation_data", None)


def constraints_of(obj: Object) -> list[Constraint]:
    """The user's constraints on an object, without muted ones unless their switch is animated."""
    own = [each for each in obj.constraints if not is_baked_motion(each)]
    if not any(each.mute for each in own):
        return own
    keyed = animated_paths(obj)
    switches = {each.path_from_id(name): each for each in own for name in ("mute", "enabled")}
    switched = [each for path, each in switches.items() if path in keyed]
    return [each for each in own if not each.mute or each in switched]


def is_baked_motion(constraint: Constraint) -> bool:
    """Whether this is the constraint that plays a baked body; see scene/rig/motions.py."""
    return constraint.type == "COPY_TRANSFORMS" and constraint.name.startswith(BAKED_MOTION)


def driven_paths(owner: ID) -> set[str]:
    """Paths whose values only playing can tell: those with drivers, or keys in NLA strips."""
    animation = data_of(owner)
    if animation is None:
        return set()
    paths = {driver.data_path for driver in animation.drivers if not driver.mute}
    for track in animation.nla_tracks:
        for strip in track.strips:
            paths.update(curve.data_path for curve in compat.fcurves(strip))
    return paths


def animated_paths(owner: ID) -> set[str]:
    if data_of(owner) is None:
        return set()
    return {curve.data_path for curve in curves_under(owner, "")} | driven_paths(owner)


def key_points(curve: FCurve) -> Array:
    """(3, 2 × keys): the frame and value of each key, its left handle and its right one."""
    points = np.empty((3, 2 * len(curve.keyframe_points)), np.float32)
    for row, name in zip(points, ("co", "handle_left", "handle_right"), strict=True):
        curve.keyframe_points.foreach_get(name, row)
    return points


def curves_digest(curves: Iterable[FCurve]) -> int:
    digest = 0
    for curve in curves:
        keys, points = curve.keyframe_points, key_points(curve)
        # Samples between and beyond the keys catch changes of interpolation, and modifiers.
        first, last = curve.range()[:]
        probes = [curve.evaluate(first + (last - first + 9) * t) for t in (-0.1, 0.13, 0.52, 1.1)]
        modes = np.empty(len(keys), np.intc)
        keys.foreach_get("interpolation", modes)
        text = f"{curve.data_path}{curve.array_index}{[f'{probe:.4g}' for probe in probes]}"
        digest ^= zlib.crc32(np.round(points, 4).tobytes() + modes.tobytes() + text.encode())
    return digest


def plain(value: str | float | Iterable[float] | None) -> Plain:
    return value if isinstance(value, _SCALARS) else tuple(value)


def unanimated_values(
    group: bpy_struct, prefix: str, names: Iterable[str], animated: set[str]
) -> tuple[object, ...]:
    """The values of the named settings, leaving out whatever is animated."""
    if not animated:
        return tuple([plain(getattr(group, name)) for name in names])
    values: list[object] = []
    for name in names:
        value = plain(getattr(group, name))
        if prefix + name not in animated:
            values.append(value)
            continue
        keyed = {c.array_index for c in curves_under(some(group.id_data), prefix + name)}
        if keyed and isinstance(value, tuple):
            values.append([each for index, each in enumerate(value) if index not in keyed])
        else:
            values.append(None)
    return tuple(values)


def sample(group: bpy_struct, prefix: str, names: Iterable[str], frames: Array) -> dict[str, Array]:
    """Each numeric setting at each frame: its keys where it has any, or else its value."""
    columns = {
        name: np.repeat(np.array([plain(getattr(group, name))], float), len(frames), axis=0)
        for name in names
    }
    for curve in curves_under(some(group.id_data), prefix):
        name = curve.data_path.removeprefix(prefix)
        if name in columns:
            definition = cast(bpy.types.FloatProperty, group.bl_rna.properties[name])
            values = np.array([curve.evaluate(frame) for frame in frames.tolist()])
            if definition.type == "BOOLEAN":
                values = values > 1 - 1e-6
            else:
                values = np.clip(values, definition.hard_min, definition.hard_max)
                values = np.trunc(values) if definition.type == "INT" else values
            columns[name].reshape(len(frames), -1)[:, curve.array_index] = values
    return columns


def pose_at(obj: Object, frame: float) -> Matrix | None:
    """The world matrix from keys alone, or None if only evaluating the scene can tell."""
    if constraints_of(obj) or any(path.startswith(TRANSFORM_PATHS) for path in driven_paths(obj)):
        return None
    basis = _basis_at(obj, frame)
    if obj.parent is None or basis is None:
        return basis
    if obj.parent_type != "OBJECT" or is_simulated(obj.parent):
        return None
    parent = pose_at(obj.parent, frame)
    return parent and parent @ obj.matrix_parent_inverse @ basis


def keyed_pose(obj: Object, frame: float) -> Matrix:
    """The world matrix from keys, or else the present one. The solver starts a body there."""
    return pose_at(obj, frame) or obj.matrix_world.copy()


def parent_pose(obj: Object) -> Matrix:
    """The matrix that an object's own location, rotation and scale are relative to."""
    return obj.parent.matrix_world @ obj.matrix_parent_inverse if obj.parent else Matrix()


def delta_turn(obj: Object) -> Quaternion:
    if obj.rotation_mode == "QUATERNION":
        return obj.delta_rotation_quaternion.normalized()
    if obj.rotation_mode == "AXIS_ANGLE":  # which has no delta that can be set
        return Quaternion()
    return Euler(obj.delta_rotation_euler[:], obj.rotation_mode).to_quaternion()


def sets_pose(obj: Object) -> bool:
    """Whether keys, drivers or constraints set an object's location, rotation or scale."""
    paths = animated_paths(obj)
    return bool(constraints_of(obj)) or any(path.startswith(TRANSFORM_PATHS) for path in paths)


def sets_place(obj: Object) -> bool:
    """Whether keys, drivers or constraints set an object's location."""
    is_keyed = any(path.endswith("location") and "." not in path for path in animated_paths(obj))
    return bool(constraints_of(obj)) or is_keyed


def is_simulated(obj: Object) -> bool:
    if not (obj.rigid_body and obj.rigid_body.type == "ACTIVE"):
        return False
    return not (obj.is_property_set("waterworks") and effect(obj).part.left_solver)


def _basis_at(obj: Object, frame: float) -> Matrix | None:
    curves = curves_under(obj, TRANSFORM_PATHS)
    if not curves:
        return obj.matrix_basis.copy()
    names = ("location", "rotation_euler", "rotation_quaternion", "scale")
    channels = {name: list(getattr(obj, name)) for name in names}
    for curve in curves:
        if obj.rotation_mode == "AXIS_ANGLE" or curve.data_path not in channels:
            return None
        channels[curve.data_path][curve.array_index] = curve.evaluate(frame)
    own: Quaternion | Euler = Quaternion(channels["rotation_quaternion"]).normalized()
    if obj.rotation_mode != "QUATERNION":
        own = Euler(channels["rotation_euler"], obj.rotation_mode)
    delta = delta_turn(obj)
    rotation = delta.to_matrix() @ own.to_matrix() if any(delta[1:]) else own
    location = Vector(channels["location"]) + obj.delta_location
    scale = Vector(channels["scale"]) * obj.delta_scale
    return Matrix.LocRotScale(location[:], rotation, scale[:])
