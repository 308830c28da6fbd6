"""Ties a film or a snow cover to the vertices of its ground, for nodes/anchors.py.

Renders may subdivide a mesh further than viewports, and so number its vertices anew. So each vertex
of the viewport's mesh has a twin: the nearest in the render's. Twins are found again whenever the
ground's modifiers or the scene's Simplify change what renders.
"""

import bpy
import numpy as np
from bpy.types import (
    Modifier,
    MultiresModifier,
    NodesModifier,
    Object,
    Scene,
    SubsurfModifier,
)
from mathutils.kdtree import KDTree

from ... import compat
from ...physics.arrays import Array
from ...properties.effects import is_baked, kind_of
from ...properties.kinds import TRAITS
from ..access import objects
from ..access.fingerprints.checksums import number
from ..access.fingerprints.contents import Reader
from ..access.meshes import has_vectors, read_attribute, read_geometry, write_attribute
from ..access.narrow import mesh_of, some
from ..access.state import Part
from .grounds import is_one_mesh
from .solids import Collider, Solid

# Custom properties of the mesh that lies on it
_COUNTS = "waterworks_counts"  # of the ground's vertices, in viewports and in renders; 0 is untied
_TWINS = "waterworks_twins"  # a single 0 where the two are the same
_TIED_TO = "waterworks_tied_to"  # a checksum of what the twins were found from

_Subdividing = SubsurfModifier | MultiresModifier
# These only move vertices. Twins are found without them, where limbs lie apart.
_POSING = {
    "ARMATURE", "CLOTH", "COLLISION", "CURVE", "HOOK", "LATTICE", "MESH_CACHE", "MESH_DEFORM",
    "SOFT_BODY", "SURFACE_DEFORM", "WAVE",
}  # fmt: skip

_due: Part[dict[int, int]] = Part(lambda _: {})  # by layer, its ground's count in viewports


def count_to_tie(ground: Object, solids: list[Solid]) -> int:
    """Of its vertices, or 0 if it cannot deform. Instances are followed only as a whole."""
    groups = (getattr(each, "node_group", None) for each in ground.modifiers)
    has_own = any(not (group and objects.is_ours(group)) for group in groups)
    may_deform = ground.type == "MESH" and (has_own or bool(mesh_of(ground).shape_keys))
    only = solids[0] if may_deform and is_one_mesh(solids) else None
    return len(only.geometry.vertices) if isinstance(only, Collider) else 0


def counts_of(layer: Object) -> tuple[int, int]:
    viewport, render = mesh_of(layer).get(_COUNTS, (0, 0))
    return viewport, render


def check(scene: Scene, layer: Object, count: int | None) -> None:
    """Notes for `repair` if its twins are out of date. With no `count`, it keeps its ties."""
    mesh = mesh_of(layer)
    if count is None and mesh.get(_TIED_TO) is None and is_baked(scene):
        return  # an older bake stays as it is
    if count is None:
        count = _due.of(scene).get(layer.session_uid, counts_of(layer)[0])
    _due.of(scene).pop(layer.session_uid, None)
    if mesh.get(_TIED_TO) != _checksum(scene, some(layer.parent), count):
        _due.of(scene)[layer.session_uid] = count


def are_owed(scene: Scene) -> bool:
    return bool(_due.peek(scene))


def repair(scene: Scene, layers: list[Object]) -> None:
    """It adds and deletes data for a moment."""
    due = _due.of(scene)
    for layer in layers:
        count = due.pop(layer.session_uid, None)
        if count is not None and layer.parent and objects.is_writable(layer):
            _find_twins(scene, layer, layer.parent, count)
            tell_nodes(layer)
    present = {obj.session_uid for obj in scene.objects} if due else set()
    _due.put(scene, {uid: count for uid, count in due.items() if uid in present})


def write_anchors(layer: Object, corners: Array, weights: Array) -> None:
    """Ties each vertex to three of its ground's."""
    write_attribute(mesh_of(layer), "corners", corners)
    write_attribute(mesh_of(layer), "weights", weights)
    _write_twins(layer, corners)


def tell_nodes(layer: Object) -> None:
    viewport, render = counts_of(layer)
    if modifier := objects.find_modifier(layer, TRAITS[kind_of(layer)].role):
        ground = layer.parent if viewport else None
        objects.set_inputs(modifier, Ground=ground, Viewport_Count=viewport, Render_Count=render)


def viewport_levels(scene: Scene, layers: list[Object]) -> list[int]:
    """Of the meshes under them. Simplify changes those with no edit of any object."""
    modifiers = (each for layer in layers if layer.parent for each in layer.parent.modifiers)
    return sorted(_levels(scene, each)[0] for each in modifiers if isinstance(each, _Subdividing))


def _levels(scene: Scene, modifier: _Subdividing) -> tuple[int, int]:
    """In viewports and in renders."""
    render, own = scene.render, (modifier.levels, modifier.render_levels)
    if not render.use_simplify:
        return own
    return min(own[0], render.simplify_subdivision), min(own[1], render.simplify_subdivision_render)


def _differs_in_renders(scene: Scene, modifier: Modifier) -> bool:
    has_two_levels = isinstance(modifier, _Subdividing) and len(set(_levels(scene, modifier))) > 1
    return modifier.show_viewport != modifier.show_render or has_two_levels


def _checksum(scene: Scene, ground: Object, count: int) -> int:
    if not (count and any(_differs_in_renders(scene, each) for each in ground.modifiers)):
        return number(count)
    reader = Reader(ground)
    for each in ground.modifiers:
        reader.add((count, each.type, each.show_viewport, each.show_render))
        if isinstance(each, _Subdividing):
            reader.add(_levels(scene, each))
        elif each.show_viewport != each.show_render:
            reader.add_struct(each)
    return reader.contents().digest


def _find_twins(scene: Scene, layer: Object, ground: Object, count: int) -> None:
    mesh, counts, twins = mesh_of(layer), (count, count), [0]
    mesh[_TIED_TO] = _checksum(scene, ground, count)
    if count and any(_differs_in_renders(scene, each) for each in ground.modifiers):
        own, rendered = _both_meshes(scene, ground)
        if len(own) != count:  # it was baked on another mesh, and Bake will tie it anew
            mesh[_COUNTS] = count, counts_of(layer)[1] * (counts_of(layer)[0] == count)
            return
        tree = KDTree(len(rendered))
        for index, vertex in enumerate(rendered.tolist()):
            tree.insert(vertex, index)
        tree.balance()
        counts = count, len(rendered)
        twins = [some(tree.find(each)[1]) for each in own.tolist()]
    mesh[_COUNTS], mesh[_TWINS] = counts, twins
    if has_vectors(mesh, "corners"):
        _write_twins(layer, read_attribute(mesh, "corners").astype(int))
    mesh.update_tag()


def _write_twins(layer: Object, corners: Array) -> None:
    if len(twins := mesh_of(layer).get(_TWINS, ())) > 1:
        write_attribute(mesh_of(layer), "twins", np.array(twins).take(corners, mode="clip"))


def _both_meshes(scene: Scene, ground: Object) -> list[Array]:
    """Its vertices as viewports and as renders have them.

    They are those of copies in a scene of their own, which has no Simplify.
    """
    trial = bpy.data.scenes.new(".Waterworks Trial")
    trial.frame_current = scene.frame_current
    copies = [_copy_of(scene, ground, is_rendered) for is_rendered in (False, True)]
    try:
        for copy in copies:
            trial.collection.objects.link(copy)
        trial.view_layers[0].update()
        depsgraph = some(trial.view_layers[0].depsgraph)
        return [read_geometry(copy.evaluated_get(depsgraph)).vertices for copy in copies]
    finally:
        bpy.data.batch_remove([trial, *copies])


def _copy_of(scene: Scene, ground: Object, is_rendered: bool) -> Object:
    copy = _without_physics(ground) if ground.rigid_body else ground.copy()
    copy.animation_data_clear()
    copy.constraints.clear()
    copy.parent, copy.matrix_world, copy.hide_viewport = None, ground.matrix_world, False
    for each in copy.modifiers:
        is_on = each.show_render if is_rendered else each.show_viewport
        each.show_viewport = is_on and each.type not in _POSING
        if isinstance(each, _Subdividing):
            each.levels = _levels(scene, each)[is_rendered]
    return copy


def _without_physics(ground: Object) -> Object:
    """Its mesh and its modifiers. A whole copy of a rigid body would join the solver."""
    copy = bpy.data.objects.new(ground.name, ground.data)
    for source in (m for m in ground.modifiers if m.type not in {*_POSING, "PARTICLE_SYSTEM"}):
        made = copy.modifiers.new(source.name, source.type)
        for declared in (each for each in source.bl_rna.properties if not each.is_readonly):
            objects.assign(made, declared.identifier, getattr(source, declared.identifier))
        if isinstance(source, NodesModifier) and isinstance(made, NodesModifier):
            compat.copy_inputs(source, made)
    return copy
