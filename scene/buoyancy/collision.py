"""Gives a concave body, or one of several objects, its true shape in the solver.

The body gets Blender's Compound shape, whose children are helpers in no scene: one skin of all its
triangles, and the pieces of physics/buoyancy/convex.py. The skin is passive, as only then does the
solver keep its contacts from step to step, so that cargo lies still.
"""

import bpy
import numpy as np
from bpy.types import Depsgraph, Mesh, Object, Scene

from ...physics.arrays import Array
from ...physics.buoyancy import convex
from ...physics.meshes import surface
from ...properties.effects import carries, effect, kind_of, mark
from ...properties.kinds import Kind
from .. import rig
from ..access import animation, links, objects
from ..access.members import members_of
from ..access.meshes import write_triangles
from ..access.narrow import mesh_of, some
from . import hulls

_NAME = ".Waterworks Piece"
_MADE_FROM = "waterworks_made_from"  # a custom property: the digest of the body's geometry
_MOST_TRIANGLES = 100_000  # of a skin, as the solver sorts them anew for each run
_MARGIN = 0.002  # of a body's size. Blender's default of 4 cm would dwarf a cork
_COMPOUND_MARGIN = 0.0003  # less, as cargo would show the gap


def choose(obj: Object, shape: hulls.Shape) -> None:
    """Sets the collision shape and its margin, which from then on follow the mesh."""
    body = some(obj.rigid_body)
    body.collision_shape = "CONVEX_HULL" if shape.is_convex_hull else "COMPOUND"
    effect(obj).floater.applied_shape = body.collision_shape
    body.use_margin, body.collision_margin = True, _margin_for(shape)
    effect(obj).floater.applied_margin = body.collision_margin


def repair(scene: Scene, may_rebuild: bool = True) -> bool:
    """Gives pieces to exactly the bodies that need them. Returns whether it changed any."""
    world = scene.rigidbody_world
    if world is None or world.collection is None or not objects.is_local(world.collection):
        return False
    held, changed = _by_body(scene), False
    wanted = {}
    for obj in members_of(scene)[Kind.FLOATER] if may_rebuild else ():
        shape, body = hulls.shape_of(obj), obj.rigid_body
        if shape and body and objects.is_local(obj) and _has_our_shape(obj):
            is_resized = not 0.8 < body.collision_margin / _margin_for(shape) < 1.25
            has_our_margin = effect(obj).floater.applied_margin == body.collision_margin
            is_reshaped = shape.is_convex_hull != (body.collision_shape == "CONVEX_HULL")
            if is_reshaped or (is_resized and has_our_margin):
                choose(obj, shape)
            if not shape.is_convex_hull:
                wanted[obj] = shape

    in_use = (each for obj, each in held.items() if obj)
    meshes = {each[0].get(_MADE_FROM): list(map(mesh_of, each)) for each in in_use}
    spare = [piece for obj, each in held.items() if not _is_compound(obj) for piece in each]
    for obj, shape in wanted.items():
        old, key = held.get(obj, []), f"{shape.geometry.digest:x}"
        first, margin = old and old[0].rigid_body, some(obj.rigid_body).collision_margin
        if not first or old[0].get(_MADE_FROM) != key or first.collision_margin != margin:
            if key not in meshes:
                meshes[key] = _meshes(shape, effect(obj).floater.up)
            for mesh in meshes[key]:
                _add_piece(world.collection, obj, mesh)[_MADE_FROM] = key
            spare, changed = spare + old, True
    if spare or changed:
        objects.delete(spare)
        rig.outdate(scene)
    return bool(spare) or changed


def seat(scene: Scene, depsgraph: Depsgraph | None) -> None:
    """Puts each piece at its body's starting pose, both as an original and as evaluated.

    The solver reads a piece's matrix as a run starts, and does not wait for its evaluation.
    """
    for obj, its_pieces in _by_body(scene).items():
        if obj:
            pose = animation.keyed_pose(obj, rig.first_frame(scene) + 1)
            for piece in its_pieces:
                if not np.allclose(np.array(piece.matrix_basis), np.array(pose), atol=1e-6):
                    piece.matrix_basis = pose
                objects.assign(piece, "matrix_parent_inverse", piece.matrix_basis.inverted_safe())
                if copy := objects.evaluated_copy(piece, depsgraph):
                    copy.matrix_world = pose


def pieces(scene: Scene) -> list[Object]:
    world = scene.rigidbody_world
    listed = world.collection.objects if world and world.collection else ()
    return [obj for obj in listed if kind_of(obj) == Kind.PIECE and objects.is_local(obj)]


def _margin_for(shape: hulls.Shape) -> float:
    share = _MARGIN if shape.is_convex_hull else _COMPOUND_MARGIN
    return min(share * float(np.ptp(shape.hull.bulk, axis=0).max()), 0.04)


def _by_body(scene: Scene) -> dict[Object | None, list[Object]]:
    found: dict[Object | None, list[Object]] = {}
    for piece in pieces(scene):
        found.setdefault(piece.parent, []).append(piece)
    return found


def _has_our_shape(obj: Object) -> bool:
    body = obj.rigid_body
    return bool(body and body.collision_shape == effect(obj).floater.applied_shape)


def _is_compound(obj: Object | None) -> bool:
    if obj is None or not carries(obj, Kind.FLOATER) or not obj.users_scene:
        return False
    return _has_our_shape(obj) and effect(obj).floater.applied_shape == "COMPOUND"


def _meshes(shape: hulls.Shape, up: int) -> list[Mesh]:
    """The skin and the convex pieces, in the body's own space, as the solver scales them."""
    vertices, triangles = shape.geometry.vertices * shape.scale, shape.geometry.triangles
    upward = np.vstack([np.eye(3), -np.eye(3)])[up]
    clouds = convex.find_pieces(vertices, triangles, shape.hull, upward)
    if len(triangles) > _MOST_TRIANGLES:
        area = np.linalg.norm(surface.normals(vertices, triangles), axis=1).sum() / 2
        spacing = np.sqrt(3 * area / _MOST_TRIANGLES)
        vertices, triangles = surface.coarsen(vertices, triangles, spacing)
    solids = [surface.weld(vertices, triangles), *((cloud, triangles[:0]) for cloud in clouds)]
    return [_mesh(points / shape.scale, faces) for points, faces in solids]


def _mesh(vertices: Array, triangles: Array) -> Mesh:
    mesh = bpy.data.meshes.new(_NAME)
    write_triangles(mesh, vertices, triangles)
    return mesh


def _add_piece(collection: bpy.types.Collection, obj: Object, mesh: Mesh) -> Object:
    piece = bpy.data.objects.new(f"{_NAME} {obj.session_uid}", mesh)
    mark(piece, Kind.PIECE)
    piece.parent, piece.hide_render, piece.hide_select = obj, True, True
    links.add(collection, piece)
    body = some(piece.rigid_body)
    body.type, body.mesh_source = "PASSIVE", "BASE"  # an evaluated mesh may not be ready in time
    body.collision_shape = "MESH" if mesh.polygons else "CONVEX_HULL"
    body.use_margin, body.collision_margin = True, some(obj.rigid_body).collision_margin
    # Within a compound this has no effect. Should the body be deleted, they stop nothing.
    objects.collide_with_nothing(body)
    return piece
