"""Dresses a baked shot for Blender's exporters. An ExitStack is given all that undoes it."""

from collections.abc import Iterable
from contextlib import ExitStack
from typing import cast

import bpy
from bpy.types import ID, Curve, Material, NodesModifier, Object, Scene

from ... import compat
from ...nodes.building import stamps
from ...nodes.building.builder import PREFIX, ROLE
from ...nodes.exports import MESHES, meshes_group, part_group, plain_material, stripping_group
from ...properties.effects import kind_of
from ...properties.kinds import TRAITS
from ..access import blocks, objects, visibility
from ..access.members import members_of
from ..access.narrow import mesh_of, some
from . import guests, outputs, table

_PUBLIC = {PREFIX + name for name in ("foam", "wet", "puddle", "radius")}  # as the manual has them
_SPARED_AS_MESHES = 0.7  # of spray's budget, as a drop's mesh takes twenty times a point's bytes


def dress(scene: Scene, is_usd: bool, undo: ExitStack) -> None:
    added: list[ID] = []
    undo.callback(blocks.purge_unused)
    undo.callback(bpy.data.batch_remove, added)
    found = members_of(scene)
    shown = [*found.effects, *found.shown_helpers, *guests.of(scene)]
    holders = [obj for obj in shown if obj.type == "MESH" and TRAITS[kind_of(obj)].role]
    linked = {obj for obj in holders if not objects.is_local(obj) and not obj.rigid_body}
    rendered = visibility.rendered(scene, at_any_frame=True) if linked else ()
    for copy in _stand_ins(rendered, linked, added):
        scene.collection.objects.link(copy)
    undo.enter_context(visibility.held_at(linked, "hide_render", True))
    undo.enter_context(visibility.held_at(_empty_curves(scene), "hide_render", True))
    copies = [each for each in added if isinstance(each, Object) and each.type == "MESH"]
    holders = [*filter(objects.is_local, holders), *copies]
    for own in filter(None, (objects.find_modifier(o, TRAITS[kind_of(o)].role) for o in holders)):
        undo.callback(objects.set_inputs, own, Sparing=0.0)
        objects.set_inputs(own, Sparing=_SPARED_AS_MESHES)
    if scene.frame_end > scene.frame_start:
        has_points = is_usd and compat.usd_has_points()
        holders += [apart for obj in holders for apart in _set_apart(obj, has_points, added, undo)]
    undo.callback(outputs.unmake_meshes, list(filter(outputs.make_meshes, holders)))
    if is_usd:
        _strip(holders, undo)
    for material in [each for each in bpy.data.materials if _is_ours(each)]:
        _swap(material, undo)


def _empty_curves(scene: Scene) -> list[Object]:
    """Blender's Alembic exporter crashes on one."""
    curves = (obj for obj in scene.objects if obj.type == "CURVE" and not obj.modifiers)
    return [obj for obj in curves if not cast(Curve, obj.data).splines]


def _stand_ins(shown: Iterable[Object], linked: set[Object], added: list[ID]) -> list[Object]:
    """A linked object takes no modifier. So a copy shows in its place, in every instance too."""
    made = []
    for obj in shown:
        held = obj.instance_collection if obj.is_instancer else None
        if obj in linked:
            made.append(copy := obj.copy())
            copy.data = mesh_of(obj).copy()
            added += copy, copy.data
        elif held and (within := _stand_ins(held.all_objects, linked, added)):
            made.append(copy := obj.copy())
            copy.instance_collection = collection = bpy.data.collections.new(held.name)
            collection.instance_offset = held.instance_offset
            added += copy, collection
            for each in within:
                collection.objects.link(each)
    return made


def _set_apart(obj: Object, has_points: bool, added: list[ID], undo: ExitStack) -> list[Object]:
    """Exporters note which faces have which material at the first frame alone.

    So what a second modifier adds in a material of its own, as spray, becomes an object of its own.
    With `has_points`, its drops become another, of points.
    """
    own = objects.find_modifier(obj, TRAITS[kind_of(obj)].role)
    drawn = (each.drawn_modifier(obj) for each in table.carried_by(obj))
    made = []
    for source in [each for each in drawn if each and each != own and each.show_render]:
        name = f"{obj.name} {some(source.node_group)[ROLE].split()[-1]}"
        made.append(meshed := _copy_of(source, bpy.data.meshes.new(name), added))
        if has_points:
            objects.add_modifier(meshed, part_group("Mesh"))
            points = _copy_of(source, compat.new_point_cloud(f"{name} Drops"), added)
            objects.add_modifier(points, part_group("Point Cloud"))
            made.append(points)
        else:
            objects.set_inputs(cast(NodesModifier, meshed.modifiers[0]), Sparing=_SPARED_AS_MESHES)
        material = objects.last_material_input(meshed, before=None)
        mesh_of(meshed).materials.append(material)
        objects.set_inputs(
            objects.add_modifier(meshed, meshes_group("")), Material=material, Own=material
        )
        undo.callback(setattr, source, "show_render", True)
        source.show_render = False
    for apart in made:
        visibility.follow(apart, obj)
        for collection in filter(objects.is_local, obj.users_collection):
            if not objects.is_ours(collection):
                collection.objects.link(apart)
    return made


def _copy_of(source: NodesModifier, data: ID, added: list[ID]) -> Object:
    """A new object with only that modifier."""
    apart = bpy.data.objects.new(data.name, data)
    added += apart, data
    compat.copy_inputs(source, objects.add_modifier(apart, some(source.node_group)))
    return apart


def _strip(holders: list[Object], undo: ExitStack) -> None:
    """USD would take every attribute. It needs no colour, as it has the number by name."""
    groups = (group for group in bpy.data.node_groups if objects.is_ours(group))
    sockets = (each for group in groups for node in group.nodes for each in node.inputs)
    names = {str(getattr(each, "default_value", "")) for each in sockets if each.type == "STRING"}
    names |= {
        each.name for obj in holders if obj.type == "MESH" for each in mesh_of(obj).attributes
    }
    group = stripping_group(sorted(name for name in names - _PUBLIC if name.startswith(PREFIX)))
    for obj in holders:
        if meshes := objects.find_modifier(obj, MESHES):
            undo.callback(setattr, meshes, "node_group", meshes.node_group)
            meshes.node_group = meshes_group("")
        undo.callback(obj.modifiers.remove, objects.add_modifier(obj, group))


def _is_ours(material: Material) -> bool:
    return objects.is_ours(material) and bool(material.library or stamps.is_still_ours(material))


def _swap(material: Material, undo: ExitStack) -> None:
    """For a plain one, wherever this file's own data uses it."""
    name = material.name
    if not material.library:
        undo.callback(setattr, material, "name", name)
        material.name = ".Waterworks Set Aside"
    plain = plain_material(name, material[ROLE])
    undo.callback(bpy.data.materials.remove, plain)
    material.user_remap(plain)
    undo.callback(plain.user_remap, material)
