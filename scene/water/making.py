"""Adds water, and makes a user's mesh water."""

import numpy as np
from bpy.types import Context, Depsgraph, Mesh, Object
from mathutils import Matrix

from ...nodes.building import stamps
from ...nodes.building.builder import ROLE
from ...nodes.materials import water_material
from ...nodes.water.surface import OCEAN, water_group
from ...physics.arrays import transform
from ...physics.errors import Refusal
from ...properties.effects import effect, kind_of, mark
from ...properties.kinds import Kind
from ...properties.presets import PRESETS
from ..access import objects
from ..access.meshes import read_geometry, read_vertices
from ..access.narrow import mesh_of, scene_of, some

KEEP_OUT = "Waterworks Keep Out"  # the role of the modifier that cuts it away inside boats
_OF_AN_OCEAN = {"is_ocean": True, "ripples": 1, "surf": 1, "density": 1025, "viewport_detail": 40}
_MARKERS = np.vstack([np.zeros(3), np.eye(3), np.ones(3)])  # the last one checks the others


def add_water(context: Context) -> None:
    obj = objects.new_mesh_effect("Water", Kind.WATER, water_group(), water_material())
    obj.location, water = scene_of(context).cursor.location, effect(obj).water
    water.ripples = water.surf = 1
    objects.place(context, obj)


def add_water_round(context: Context, bodies: list[Object]) -> None:
    """Level with the middle of the lowest. The selection stays as it is."""
    layer = some(context.view_layer).objects
    selected, active = list(layer.selected), layer.active
    boxes = ((np.array(obj.matrix_world, float), np.array(obj.bound_box)) for obj in bodies)
    corners = np.array([transform(*each) for each in boxes])
    low, high = corners.min(axis=(0, 1)), corners.max(axis=(0, 1))
    add_water(context)
    added = some(layer.active)
    added.location = (*((low + high) / 2)[:2], corners[..., 2].mean(axis=1).min())
    water = effect(added).water
    scale = float(np.clip(4 * (high - low).max() / water.size, 1, 1000))
    water.size, water.wavelength = water.size * scale, water.wavelength * scale
    objects.select_only(context, selected or bodies)
    layer.active = active


def add_ocean(context: Context) -> None:
    obj = objects.new_mesh_effect("Ocean", Kind.WATER, water_group(OCEAN), water_material())
    obj.location, water = scene_of(context).cursor.location, effect(obj).water
    for name, value in (PRESETS["BEAUFORT_4"].settings | _OF_AN_OCEAN).items():
        setattr(water, name, value)
    objects.place(context, obj)


def make_water(obj: Object, depsgraph: Depsgraph) -> None:
    objects.require_local(obj)
    if obj.type != "MESH":
        raise Refusal(f'"{obj.name}" is {objects.a_type(obj)}, and only a mesh can be water')
    if kind_of(obj) != Kind.NONE:
        raise Refusal(f'"{obj.name}" already has an effect. Remove that first')
    if len(read_geometry(obj.evaluated_get(depsgraph)).triangles) == 0:
        raise Refusal(f'"{obj.name}" has no faces, so it has no surface')
    mark(obj, Kind.WATER)
    effect(obj).water.is_mesh, effect(obj).water.ripples = True, 1
    if not obj.material_slots and mesh_of(obj).users == 1:
        mesh_of(obj).materials.append(water_material())


def unmake_water(obj: Object) -> None:
    materials = mesh_of(obj).materials
    only = materials[0] if len(materials) == 1 else None
    is_given = only and only.get(ROLE) == "Water" and effect(obj).water.is_mesh
    if only and is_given and stamps.is_still_ours(only):
        materials.clear()


def keep_transform(obj: Object, mesh: Mesh) -> None:
    """Apply Transforms and Set Origin move an object's transform into its vertices.

    The nodes ignore those, and the water would jump. So a few are markers, which tell what was
    moved into them, and that is given back to the object.
    """
    mesh.vertices.add(max(len(_MARKERS) - len(mesh.vertices), 0))
    vertices = read_vertices(mesh)
    found = vertices[: len(_MARKERS)].astype(float)
    if np.array_equal(found, _MARKERS):
        return
    applied = np.eye(4)
    applied[:3] = np.column_stack([*(found[1:4] - found[0]), found[0]])
    is_whole = np.allclose(transform(applied, _MARKERS), found, atol=1e-4 * abs(found).max())
    if is_whole and abs(np.linalg.det(applied)) > 1e-18:
        change = Matrix(applied.tolist())
        obj.matrix_basis = obj.matrix_basis @ change
        for child in obj.children:
            child.matrix_parent_inverse = change.inverted() @ child.matrix_parent_inverse
    vertices[: len(_MARKERS)] = _MARKERS
    mesh.vertices.foreach_set("co", vertices.ravel())
