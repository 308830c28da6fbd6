"""Gives bodies the origin and the axes that the solver assumes, while nothing appears to move."""

from typing import Any

import numpy as np
from mathutils import Matrix, Vector

from ... import compat
from ...nodes.origin import mirror_group, origin_group
from ...physics.arrays import Array
from .. import animation, objects
from ..meshes import read_geometry
from .hulls import Shape

_ROLE = "Waterworks Origin"
_NEGLIGIBLE = 1e-5  # of the mesh's size


def unmirror(obj: Any) -> bool:
    """The solver drops the sign of a scale, which turns a mirrored mesh inside out at frame 2."""
    if not obj.matrix_world.is_negative or "scale" in animation.animated_paths(obj):
        return False
    axis = int(np.argmin(obj.scale))
    mirror = Matrix.Scale(-1, 4, np.eye(3)[axis].tolist())
    if obj.modifiers:
        objects.add_modifier(obj, mirror_group(axis))
    else:
        if objects.is_shared(obj.data):
            obj.data = obj.data.copy()
        obj.data.transform(mirror, shape_keys=True)
        obj.data.flip_normals()
    obj.scale[axis] *= -1
    _hold_children(obj, mirror)
    return True


def move_to_centroids(context: Any, shapes: dict[Any, Shape]) -> dict[Any, Array]:
    """The origin is the centre of mass. Returns how far each hull has shifted in its axes."""
    offsets = {}
    for obj, shape in shapes.items():
        offset = shape.hull.centroid / shape.scale
        is_off = (
            abs(shape.hull.centroid).max() > _NEGLIGIBLE * np.ptp(shape.hull.bounds, axis=0).max()
        )
        # Keys and constraints place the origin, so moving it would move the mesh.
        is_placed = obj.constraints or any(
            path.startswith(animation.TRANSFORM_PATHS) for path in animation.animated_paths(obj)
        )
        if is_off and not is_placed:
            offsets[obj] = offset

    plain = [obj for obj in offsets if not obj.modifiers]
    for mesh in {obj.data for obj in plain}:
        _shift_mesh([obj for obj in plain if obj.data == mesh], offsets)
    for obj in offsets.keys() - plain:
        _shift_with_modifiers(context, obj, offsets[obj], shapes[obj])
    for obj, offset in offsets.items():
        obj.location += obj.matrix_basis.to_3x3() @ Vector(offset.tolist())
        _hold_children(obj, Matrix.Translation((-offset).tolist()))
    return {obj: -offset * shapes[obj].scale for obj, offset in offsets.items()}


def _hold_children(obj: Any, change: Matrix) -> None:
    for child in obj.children:
        if child.parent_type == "OBJECT":
            child.matrix_parent_inverse = change @ child.matrix_parent_inverse


def _shift_mesh(users: list[Any], offsets: dict[Any, Array]) -> None:
    """These users go on sharing a mesh. Any others keep the one that they had."""
    mesh, offset = users[0].data, offsets[users[0]]
    if objects.is_shared(mesh, among=len(users)):
        mesh = mesh.copy()
    mesh.transform(Matrix.Translation((-offset).tolist()), shape_keys=True)
    mesh.update()
    for obj in users:
        obj.data, offsets[obj] = mesh, offset


def _shift_with_modifiers(context: Any, obj: Any, offset: Array, shape: Shape) -> None:
    """Mirror, Screw and many others work from the origin. Then the shift must come after them."""
    modifier = objects.find_modifier(obj, _ROLE)
    if modifier is None:
        original, location = obj.data, obj.location.copy()
        obj.data = trial = original.copy()
        _shift_mesh([obj], {obj: offset})
        obj.location += obj.matrix_basis.to_3x3() @ Vector(offset.tolist())
        after = read_geometry(obj.evaluated_get(context.evaluated_depsgraph_get())).vertices
        obj.data, obj.location = original, location
        context.blend_data.meshes.remove(trial)
        before, size = shape.geometry.vertices, np.ptp(shape.geometry.bounds, axis=0).max()
        if after.shape == before.shape and abs(after + offset - before).max() < 1e-4 * size:
            _shift_mesh([obj], {obj: offset})
            return
        modifier = objects.add_modifier(obj, origin_group())
    moved = {
        a: compat.modifier_input(modifier, a) - float(o) for a, o in zip("XYZ", offset, strict=True)
    }
    objects.set_inputs(modifier, **moved)
