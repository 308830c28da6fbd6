"""Where objects are: at present, and throughout the shot if they stay as they are."""

import numpy as np
from bpy.types import Mesh, Object

from ...physics.arrays import Array, transform
from ...physics.meshes.boxes import bounds_under
from ...properties.effects import kind_of
from ...properties.kinds import Kind
from . import animation, motion, objects
from .meshes import read_vertices
from .state import Memo

_bounds: Memo[Array | None] = Memo(until_edited=True)


def present_bounds(obj: Object) -> Array:
    """(2, 3) in world space, round its bounding box, which leaves out any instances."""
    return bounds_under(np.array(obj.matrix_world, float), np.array(obj.bound_box)[[0, 6]])


def still_bounds(obj: Object) -> Array | None:
    """(2, 3) in world space, for a mesh, a curve or a text that nothing can move or deform."""
    if obj.session_uid not in _bounds:
        _bounds[obj.session_uid] = _measure(obj) if _is_still(obj) else None
    return _bounds[obj.session_uid]


def _is_still(obj: Object) -> bool:
    if obj.type not in {"MESH", "CURVE", "SURFACE", "FONT"} or kind_of(obj) != Kind.NONE:
        return False
    has_instances = obj.is_instancer or any(each.type == "NODES" for each in obj.modifiers)
    is_posed = any(each.parent_type != "OBJECT" for each in (obj, *objects.ancestors(obj)))
    return not (has_instances or is_posed or motion.may_move(obj))


def _measure(obj: Object) -> Array:
    matrix, mesh = np.array(animation.keyed_pose(obj, 0), float), obj.data
    if obj.modifiers or not isinstance(mesh, Mesh) or mesh.shape_keys:
        return bounds_under(matrix, np.array(obj.bound_box)[[0, 6]])
    points = transform(matrix, read_vertices(mesh))
    return np.array([points.min(axis=0, initial=np.inf), points.max(axis=0, initial=-np.inf)])
