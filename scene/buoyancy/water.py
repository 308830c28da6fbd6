"""Water objects, and the surfaces that bodies feel in them."""

import math
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from bpy.types import Mesh, Object, Scene
from mathutils import Matrix

from ...nodes import stamps
from ...nodes.materials import water_material
from ...nodes.water import water_group
from ...physics.arrays import transform
from ...physics.errors import Refusal
from ...physics.timeline import Timeline
from ...physics.water import waves
from ...physics.water.flow import Levelled, Water
from ...physics.water.mesh_water import HeightField, MeshWater
from ...properties.effects import Kind, effect, kind_of, mark
from .. import animation, objects, timelines, units
from ..meshes import read_geometry, read_vertices
from ..roster import roster
from ..runtime import Cache

ROLE = "Waterworks Water"
SETTINGS = (
    "density", "size", "depth", "wave_height", "wavelength", "direction", "spread", "irregularity",
    "choppiness", "seed", "current", "detail", "viewport_detail",
)  # fmt: skip
_STANDARD_GRAVITY = 9.81  # keeps waves moving in a scene that has switched gravity off
_MARKERS = np.vstack([np.zeros(3), np.eye(3), np.ones(3)])  # the last one checks the others


@dataclass
class _History:
    """A water over the last frames played in a row, newest first."""

    frame: int
    levels: list[float] = field(default_factory=list)
    fields: list[HeightField] = field(default_factory=list)
    digest: object = None


_histories: Cache[_History] = Cache()
_first_shapes: Cache[object] = Cache()  # of mesh waters, at the scene's first frame


def add_water(context: Any) -> Any:
    obj = objects.new_mesh_effect("Water", Kind.WATER, water_group(), water_material())
    obj.location = context.scene.cursor.location
    objects.place(context, obj)
    return obj


def make_water(obj: Any, depsgraph: Any) -> None:
    objects.require_local(obj)
    if obj.type != "MESH":
        raise Refusal(f'"{obj.name}" is {objects.a_type(obj)}, and only a mesh can be water')
    if kind_of(obj) != Kind.NONE:
        raise Refusal(f'"{obj.name}" already has an effect. Remove that first')
    if len(read_geometry(obj.evaluated_get(depsgraph)).triangles) == 0:
        raise Refusal(f'"{obj.name}" has no faces, so it has no surface')
    mark(obj, Kind.WATER)
    effect(obj).water.is_mesh = True
    if not obj.material_slots and obj.data.users == 1:
        obj.data.materials.append(water_material())


def unmake_water(obj: Any) -> None:
    materials = obj.data.materials
    is_given = len(materials) == 1 and materials[0] and materials[0].get(objects.ROLE) == "Water"
    if is_given and effect(obj).water.is_mesh and stamps.is_still_ours(materials[0]):
        materials.clear()


def is_generated(obj: Any) -> bool:
    """Made by Add Water, and still so: with its modifier applied, it is a mesh like any other."""
    return kind_of(obj) == Kind.WATER and objects.find_modifier(obj, ROLE) is not None


def wave_timeline(scene: Any, obj: Any) -> Timeline:
    fps, gravity = units.frame_rate(scene), _gravity(scene)
    build = partial(waves.wave_timeline, fps=fps, gravity=gravity)
    return timelines.timeline_of(scene, obj, SETTINGS, build, gravity)


def sync(scene: Any, obj: Any) -> None:
    modifier = objects.find_modifier(obj, ROLE)
    if modifier and objects.is_local(obj):
        wave_timeline(scene, obj)
        timelines.write(obj)
        objects.set_inputs(modifier, Material=objects.first_material(obj))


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


def follow(scene: Any, depsgraph: Any) -> None:
    """Notes each water as just evaluated. Nothing else tells how fast a mesh or a level moves."""
    frame = scene.frame_current
    for obj in roster(scene)[Kind.WATER]:
        history = _histories.get(obj.session_uid)
        if history is None or frame - history.frame not in (0, 1):
            history = _histories[obj.session_uid] = _History(frame)
        older = slice(1, 3) if frame == history.frame else slice(0, 2)
        history.frame, history.levels = frame, [obj.matrix_world[2][3], *history.levels[older]]
        if not is_generated(obj):
            geometry, matrix = read_geometry(obj.evaluated_get(depsgraph)), obj.matrix_world.copy()
            if history.digest == (geometry.digest, matrix):
                newest = history.fields[0]
            else:
                vertices = np.nan_to_num(transform(np.array(matrix), geometry.vertices))
                newest = HeightField(vertices, geometry.triangles)
            history.digest = geometry.digest, matrix
            history.fields = [newest, *history.fields[older]]


def surfaces(scene: Any, frame: float) -> list[Water]:
    """The waters at `frame`, which lies up to two frames after the one last followed."""
    fps, found = units.frame_rate(scene), list[Water]()
    for obj in roster(scene)[Kind.WATER]:
        history = _histories.get(obj.session_uid) or _History(math.floor(frame))
        ahead = min(max(frame - history.frame, 0), 2) / fps
        if is_generated(obj):
            keyed = animation.pose_at(obj, frame)
            matrix = np.array(keyed or obj.matrix_world)
            if keyed:
                ends = [animation.pose_at(obj, frame + step) or keyed for step in (-0.5, 0.5)]
                rise = (ends[1][2][3] - ends[0][2][3]) * fps
            else:
                rise = (history.levels[0] - history.levels[1]) * fps if history.levels[1:] else 0
                matrix[2, 3] += rise * ahead
            found.append(waves.WaveSurface.at(wave_timeline(scene, obj), frame, matrix, rise))
        elif history.fields:
            water = effect(obj).water
            settings = _gravity(scene), water.depth, water.density, np.array(water.current)
            found.append(MeshWater(history.fields, 1 / fps, ahead, *settings))
    return found


def calm_surfaces(scene: Scene) -> list[Water]:
    """The waters as they are now, without their waves."""
    return [
        each.calmed() if isinstance(each, waves.WaveSurface) else Levelled(each)
        for each in surfaces(scene, scene.frame_current)
    ]


def first_shape(scene: Any, obj: Any) -> object:
    """Changes with what a mesh water evaluates to on the first frame."""
    history = _histories.get(obj.session_uid)
    if history and scene.frame_start == history.frame:
        _first_shapes[obj.session_uid] = history.digest
    return _first_shapes.get(obj.session_uid)


def render_mismatch(obj: Any) -> str:
    """Why the surface that renders is not the one that bodies feel, or nothing."""
    for modifier in obj.modifiers:
        if modifier.show_viewport != modifier.show_render:
            return f'"{modifier.name}" is on in only one of viewport and render'
        if modifier.type == "OCEAN" and modifier.resolution != modifier.viewport_resolution:
            return f'"{modifier.name}" has another resolution in renders'
        if modifier.type in {"SUBSURF", "MULTIRES"} and modifier.levels != modifier.render_levels:
            return f'"{modifier.name}" has another level in renders'
    return ""


def match_render(waters: list[Any]) -> None:
    waters = list(filter(render_mismatch, waters))
    for obj in waters:
        objects.require_local(obj)
    for modifier in (modifier for obj in waters for modifier in obj.modifiers):
        modifier.show_viewport = modifier.show_render
        if modifier.type == "OCEAN":
            modifier.viewport_resolution = modifier.resolution
        elif modifier.type in {"SUBSURF", "MULTIRES"}:
            modifier.levels = modifier.render_levels


def _gravity(scene: Any) -> float:
    return math.hypot(*units.gravity(scene)) or _STANDARD_GRAVITY
