"""The mesh that a film or a snow cover lies on, and how nodes find their place on it again."""

from dataclasses import dataclass
from typing import cast

import bpy
import numpy as np
from bpy.types import Context, MultiresModifier, NodesModifier, Object, Scene, SubsurfModifier
from mathutils.kdtree import KDTree

from ...physics import surface
from ...physics.arrays import Array, transform
from ...properties.effects import kind_of
from ...properties.kinds import Kind
from ..access import objects
from ..access.meshes import Geometry, read_geometry, write_attribute
from ..access.narrow import mesh_of, scene_of
from . import tangibility
from .solids import Collider, Solid, colliders_in

_COUNTS = "waterworks_counts"  # custom properties of the mesh that lies on it: see `Twins`
_TWINS = "waterworks_twins"


@dataclass(frozen=True)
class Twins:
    """Renders may subdivide a mesh further than viewports, and so number its vertices anew."""

    counts: tuple[int, int]  # of its vertices, in viewports and in renders
    nearest: Array | None  # for each of the first, the nearest of the second, if they differ


def why_not(scene: Scene, obj: Object, solids: list[Solid], what: str) -> str:
    """Why nothing can lie on it, or nothing. `what` ends the sentence."""
    if not tangibility.has_surface(obj):
        return f'"{obj.name}" is {objects.a_type(obj)}, so {what}'
    if kind_of(obj) not in (Kind.NONE, Kind.FLOATER):
        return f'"{obj.name}" is {kind_of(obj).lower()}, so {what}'
    if tangibility.is_fog(obj) or tangibility.is_only_scenery(scene, obj):
        return f'"{obj.name}" is fog, the sky or invisible, so {what}'
    return "" if solids else f'"{obj.name}" has no faces, so {what}'


def is_one_mesh(solids: list[Solid]) -> bool:
    """And not instances, which are followed only as a whole."""
    return len(solids) == 1 and len(solids[0].key) == 1


def vertex_count(solids: list[Solid]) -> int:
    return sum(
        len(each.geometry.vertices)
        if isinstance(each, Collider)
        else int(np.array([len(g.vertices) for g in each.geometries])[each.choices].sum())
        for each in solids
    )


def geometry_of(ground: Object, solids: list[Solid]) -> Geometry:
    """In its own space."""
    if is_one_mesh(solids):
        return cast(Collider, solids[0]).geometry
    inverse = np.array(ground.matrix_world.inverted_safe())
    placed = ((inverse @ each.matrix, each.geometry.tidy) for each in colliders_in(solids))
    vertices, triangles = surface.combine(
        [
            (
                transform(matrix, mesh.vertices),
                mesh.triangles[:, :: int(np.sign(np.linalg.det(matrix)))],
            )
            for matrix, mesh in placed
        ]
    )
    return Geometry(vertices.astype(np.float32), np.ascontiguousarray(triangles, np.intc))


def may_deform(ground: Object) -> bool:
    groups = (getattr(each, "node_group", None) for each in ground.modifiers)
    has_own = any(not (group and objects.is_ours(group)) for group in groups)
    return ground.type == "MESH" and (has_own or bool(mesh_of(ground).shape_keys))


def home_of(scene: Scene, ground: Object) -> bpy.types.Collection:
    homes = set(ground.users_collection).intersection(scene.collection.children_recursive)
    return next(filter(objects.is_local, homes), scene.collection)


def differs_in_renders(ground: Object) -> bool:
    return any(
        each.show_viewport != each.show_render
        or (
            isinstance(each, SubsurfModifier | MultiresModifier)
            and each.levels != each.render_levels
        )
        for each in ground.modifiers
    )


def find_twins(context: Context, ground: Object, solids: list[Solid]) -> Twins:
    """It evaluates a copy, so that the user's own modifiers are not touched."""
    if not (may_deform(ground) and is_one_mesh(solids)):
        return Twins((0, 0), None)
    own = geometry_of(ground, solids).vertices
    if not differs_in_renders(ground):
        return Twins((len(own), len(own)), None)
    copy = bpy.data.objects.new(ground.name, ground.data) if ground.rigid_body else ground.copy()
    try:
        if ground.rigid_body:  # whose copy would join the solver
            with objects.in_context(object=ground, selected_objects=[ground, copy]):
                for each in ground.modifiers:
                    bpy.ops.object.modifier_copy_to_selected(modifier=each.name)
        for modifier in copy.modifiers:
            modifier.show_viewport = modifier.show_render
            if isinstance(modifier, SubsurfModifier | MultiresModifier):
                modifier.levels = modifier.render_levels
        scene_of(context).collection.objects.link(copy)
        rendered = read_geometry(copy.evaluated_get(context.evaluated_depsgraph_get())).vertices
    finally:
        bpy.data.objects.remove(copy)
    tree = KDTree(len(rendered))
    for index, vertex in enumerate(rendered.tolist()):
        tree.insert(vertex, index)
    tree.balance()
    nearest = np.array([tree.find(vertex)[1] for vertex in own.tolist()], np.intc)
    return Twins((len(own), len(rendered)), nearest)


def keep_twins(obj: Object, twins: Twins) -> None:
    mesh = mesh_of(obj)
    mesh[_COUNTS] = twins.counts
    mesh[_TWINS] = [0] if twins.nearest is None else twins.nearest.tolist()


def twins_of(obj: Object) -> Twins:
    counts, nearest = mesh_of(obj).get(_COUNTS, (0, 0)), mesh_of(obj).get(_TWINS, ())
    return Twins((counts[0], counts[1]), np.array(nearest) if len(nearest) > 1 else None)


def write_anchors(obj: Object, corners: Array, weights: Array) -> None:
    """Ties each vertex to three of its parent's. nodes/anchors.py reads them."""
    write_attribute(mesh_of(obj), "corners", corners)
    write_attribute(mesh_of(obj), "weights", weights)
    nearest = twins_of(obj).nearest
    if nearest is not None:
        write_attribute(mesh_of(obj), "twins", nearest.take(corners, mode="clip"))


def tell_nodes(obj: Object, modifier: NodesModifier) -> None:
    viewport, render = mesh_of(obj).get(_COUNTS, (0, 0))
    ground = obj.parent if viewport else None
    objects.set_inputs(modifier, Ground=ground, Viewport_Count=viewport, Render_Count=render)
