"""Gives bodies the origin and the axes that the solver assumes, while nothing appears to move.

A body whose origin something else depends on, in a way that cannot be made up for, keeps it.
"""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

import bpy
import numpy as np
from bpy.types import ID, ChildOfConstraint, Context, HookModifier, Object
from mathutils import Matrix, Vector

from ... import compat
from ...nodes.origin import mirror_group, origin_group
from ...physics.arrays import Array
from ...properties.effects import kind_of
from ...properties.kinds import HELPERS
from ..access import animation, blocks, objects
from ..access.fingerprints.contents import contents_of
from ..access.meshes import read_geometry
from ..access.narrow import mesh_of, some
from .hulls import Shape

_ROLE = "Waterworks Origin"
_NEGLIGIBLE = 1e-5  # of the mesh's size
_ASTRAY = 0.05  # of that size: how far past its bounds an origin may lie
# Modifiers whose result moves with the mesh, wherever the origin is.
_BY_SHAPE_ALONE = {
    "BEVEL", "DECIMATE", "EDGE_SPLIT", "SOLIDIFY", "SUBSURF", "TRIANGULATE", "WEIGHTED_NORMAL",
    "WELD",
}  # fmt: skip
_CHANNELS = [f"use_{name}_{axis}" for name in ("location", "rotation", "scale") for axis in "xyz"]
_BY_SURFACE = {"BOOLEAN": "object", "SHRINKWRAP": "target"}  # modifiers that ignore an origin


class Followers:
    """The data-blocks that refer to some bodies, and so may depend on their origins."""

    def __init__(self, bodies: list[Object]) -> None:
        self._users: dict[ID, set[ID]] = bpy.data.user_map(subset=bodies)

    def pinning(self, obj: Object) -> ID | None:
        """A data-block that would move with the body's origin in spite of `hold`, if any."""
        if obj.instance_type != "NONE":
            return obj
        for user in self._users[obj]:
            if isinstance(user, Object):
                if kind_of(user) not in HELPERS and _depends_on_origin(user, obj):
                    return user
            elif user.id_type not in {"COLLECTION", "SCENE", "WINDOWMANAGER", "SCREEN"}:
                return user
        return None

    def hold(self, obj: Object, change: Matrix) -> None:
        """Keeps a body's followers in place while its matrix gains the inverse of `change`."""
        for user in self._users[obj]:
            for holder, name in _inverses(user, obj) if isinstance(user, Object) else ():
                setattr(holder, name, change @ getattr(holder, name))


def is_mirrored(obj: Object) -> bool:
    return bool((animation.parent_pose(obj) @ obj.matrix_basis).is_negative)


def unmirror(obj: Object, followers: Followers) -> Matrix | None:
    """Moves a negative scale into the mesh, and returns that mirror, or None if it did not.

    The solver drops the sign of a scale, which turns a mirrored mesh inside out at frame 2.
    """
    if not is_mirrored(obj) or "scale" in animation.animated_paths(obj) or followers.pinning(obj):
        return None
    axis = int(np.argmin(obj.scale[:]))
    mirror = Matrix.Scale(-1, 4, np.eye(3)[axis].tolist())
    if obj.modifiers:
        objects.add_modifier(obj, mirror_group(axis))
    else:
        if objects.is_shared(mesh_of(obj)):
            obj.data = mesh_of(obj).copy()
        mesh_of(obj).transform(mirror, shape_keys=True)
        mesh_of(obj).flip_normals()
    obj.scale[axis] *= -1
    followers.hold(obj, mirror)
    return mirror


def move_to_centroids(
    context: Context, shapes: dict[Object, Shape], followers: Followers
) -> tuple[dict[Object, Array], dict[Object, str]]:
    """Moves origins to centroids, as the solver takes the origin for the centre of mass.

    Returns each hull's shift in its own axes, and what depends on each origin that had to stay.
    """
    offsets, kept = {}, {}
    for obj, shape in shapes.items():
        size = np.ptp(shape.hull.bounds, axis=0).max()
        # Keys and constraints place the origin, so moving it would move the mesh.
        if abs(shape.hull.centroid).max() > _NEGLIGIBLE * size and not animation.sets_pose(obj):
            if user := followers.pinning(obj):
                kept[obj] = f'"{user.name}"'
            else:
                offsets[obj] = shape.hull.centroid / shape.scale

    plain = [obj for obj in offsets if not obj.modifiers]
    for mesh in {obj.data for obj in plain}:
        users = [obj for obj in plain if obj.data == mesh]
        while users:  # with other parts, bodies of one mesh have other centroids
            first = offsets[users[0]]
            slack = {obj: 1e-3 * np.ptp(shapes[obj].own.bounds, axis=0).max() for obj in users}
            alike = [obj for obj in users if np.allclose(offsets[obj], first, atol=slack[obj])]
            _shift_mesh(alike, offsets)
            users = [obj for obj in users if obj not in alike]
    for obj in plain:
        _move_origin(obj, offsets[obj], followers)
    for obj in offsets.keys() - plain:
        if not _shift_with_modifiers(context, obj, offsets[obj], followers):
            kept[obj] = "one of its modifiers"
            del offsets[obj]
    return {obj: -offset * shapes[obj].scale for obj, offset in offsets.items()}, kept


def recentre(obj: Object, shape: Shape) -> bool:
    """Moves an origin that lies outside its body, as after Apply Location, to the centroid.

    Returns whether it did, after which `shape` is out of date.
    """
    low, high = shape.hull.bounds
    is_outside = (np.maximum(low, -high) > _ASTRAY * (high - low).max()).any()
    if not is_outside or animation.sets_pose(obj) or not objects.is_writable(obj):
        return False
    followers = Followers([obj])
    if followers.pinning(obj) or any(each.type not in _BY_SHAPE_ALONE for each in obj.modifiers):
        return False
    offset = shape.hull.centroid / shape.scale
    _shift_mesh([obj], {obj: offset})
    _move_origin(obj, offset, followers)
    return True


def _depends_on_origin(user: Object, obj: Object) -> bool:
    """Whether `user` has more pointers to `obj` than those that can bear a new origin."""
    joint = user.rigid_body_constraint
    ends = [joint.object1, joint.object2] if joint else []
    ends += [getattr(m, _BY_SURFACE[m.type]) for m in user.modifiers if m.type in _BY_SURFACE]
    ends += [user.parent] if user.parent_type.startswith("VERTEX") else []
    harmless = ends.count(obj) + len(list(_inverses(user, obj)))
    return contents_of(user).refers_to.count(obj) > harmless


def _inverses(user: Object, obj: Object) -> Iterator[tuple[bpy.types.bpy_struct, str]]:
    """The matrices that stand between `obj` and a user that follows it, by holder and name."""
    if user.parent == obj and user.parent_type == "OBJECT" and kind_of(user) not in HELPERS:
        yield user, "matrix_parent_inverse"
    if objects.is_local(user):
        for each in user.constraints:
            if not isinstance(each, ChildOfConstraint) or each.target != obj or each.subtarget:
                continue
            if all(getattr(each, name) for name in _CHANNELS):
                yield each, "inverse_matrix"
        for modifier in user.modifiers:
            if isinstance(modifier, HookModifier) and modifier.object == obj:
                yield modifier, "matrix_inverse"


def _move_origin(obj: Object, offset: Array, followers: Followers) -> None:
    obj.location += obj.matrix_basis.to_3x3() @ Vector(offset.tolist())
    followers.hold(obj, Matrix.Translation((-offset).tolist()))


def _shift_mesh(users: list[Object], offsets: dict[Object, Array]) -> None:
    """Shifts the mesh that `users` share. Any other users keep an unshifted copy."""
    mesh, offset = mesh_of(users[0]), offsets[users[0]]
    if objects.is_shared(mesh, among=len(users)):
        mesh = mesh.copy()
    mesh.transform(Matrix.Translation((-offset).tolist()), shape_keys=True)
    mesh.update()
    for obj in users:
        obj.data, offsets[obj] = mesh, offset


def _shift_with_modifiers(
    context: Context, obj: Object, offset: Array, followers: Followers
) -> bool:
    """Moves the origin of a body with modifiers. Returns False if that would change its shape.

    Mirror and Screw need the shift after them, and Boolean and Hook before. Both ways are tried.
    """
    before = _evaluated_vertices(context, obj)
    size = np.ptp(before[0], axis=0).max()

    def leaves_it_in_place(trial: Callable[[Object, Array], AbstractContextManager[None]]) -> bool:
        location = obj.location.copy()
        with trial(obj, offset):
            _move_origin(obj, offset, followers)
            after = _evaluated_vertices(context, obj)
        _move_origin(obj, -offset, followers)
        obj.location = location
        pairs = zip(before, after, strict=True)
        return all(a.shape == b.shape and abs(b + offset - a).max() < 1e-4 * size for a, b in pairs)

    if not objects.find_modifier(obj, _ROLE) and leaves_it_in_place(_mesh_shifted):
        _shift_mesh([obj], {obj: offset})
    elif leaves_it_in_place(_result_shifted):
        _shift_result(obj, offset)
    else:
        blocks.purge_unused()
        return False
    _move_origin(obj, offset, followers)
    return True


def _evaluated_vertices(context: Context, obj: Object) -> list[Array]:
    """A body's vertices with the viewport's modifiers, and with the render's if those differ."""

    def vertices() -> Array:
        return read_geometry(obj.evaluated_get(context.evaluated_depsgraph_get())).vertices

    found, differing = [vertices()], [m for m in obj.modifiers if m.show_viewport != m.show_render]
    for turn in range(2 if differing else 0):
        for modifier in differing:
            modifier.show_viewport = not modifier.show_viewport
        found += [] if turn else [vertices()]
    return found


@contextmanager
def _mesh_shifted(obj: Object, offset: Array) -> Iterator[None]:
    original = mesh_of(obj)
    obj.data = trial = original.copy()
    _shift_mesh([obj], {obj: offset})
    yield
    obj.data = original
    bpy.data.meshes.remove(trial)


@contextmanager
def _result_shifted(obj: Object, offset: Array) -> Iterator[None]:
    had_one = objects.find_modifier(obj, _ROLE)
    _shift_result(obj, offset)
    yield
    if had_one:
        _shift_result(obj, -offset)
    else:
        obj.modifiers.remove(some(objects.find_modifier(obj, _ROLE)))


def _shift_result(obj: Object, offset: Array) -> None:
    modifier = objects.find_modifier(obj, _ROLE) or objects.add_modifier(obj, origin_group())
    steps = zip("XYZ", offset, strict=True)
    moved = {axis: compat.modifier_input(modifier, axis) - float(step) for axis, step in steps}
    objects.set_inputs(modifier, **moved)
