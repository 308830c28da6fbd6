"""Adds the sources of flowing water, and that water if the scene has none."""

import bpy
import numpy as np
from bpy.types import Context, Object

from ...nodes.water.material import FLOWING as FLOWING_MATERIAL
from ...nodes.water.material import water_material
from ...nodes.water.surface import FLOWING, water_group
from ...physics.arrays import Array
from ...physics.errors import Refusal
from ...physics.flow import channel
from ...physics.flow.ground import Ground
from ...physics.flow.solver import Flow
from ...physics.flow.sources import Course, River, course_of, terrain_of
from ...physics.meshes import surface
from ...properties.effects import effect, kind_of, mark, unmark
from ...properties.kinds import Kind, noun_for
from .. import water
from ..access import extents, members, objects
from ..access.meshes import read_geometry
from ..access.narrow import scene_of
from ..colliders import listing
from ..colliders.reading import solids_now
from ..colliders.snapshots import Index, Snapshot
from ..colliders.triangles import GroundReader
from . import channels, sources

_LOOK = {
    "ripples": 1,
    "ripple_reach": 192,
    "color": (0.035, 0.07, 0.04),
    "clarity": 3.0,
}  # of a clean stream. By eye
_RADIUS = 0.5  # m, of a new spring of 1 m³/s. It goes by the power 0.4
_MOST_TRIED = 32  # meshes, as the ground of a river
_LEAKIEST = 0.02  # the share of a closed mesh's edges that may lack a second face
_FORMER = "waterworks_former_display"  # a custom property of a released mesh


def add_spring(context: Context, flow: float) -> None:
    _water_for(context)
    obj = bpy.data.objects.new("Spring", None)
    mark(obj, Kind.SPRING)
    own = effect(obj).spring
    own.flow, own.radius = flow, _RADIUS * (abs(flow) or 1) ** 0.4
    obj.empty_display_type, obj.empty_display_size = "SPHERE", own.radius
    obj.location = scene_of(context).cursor.location
    objects.place(context, obj)


def add_river(
    context: Context, path: Object, selected: list[Object], width: float, depth: float
) -> None:
    """With no ground selected, it takes the terrain that the curve runs over."""
    scene, points = scene_of(context), sources.points_of(path, context.evaluated_depsgraph_get())
    _require_plain(path)
    if cause := sources.why_unfit(path, points):
        raise Refusal(cause)
    river = River(path.name, points, width, depth, 0, True, ())
    chosen = [obj for obj in selected if obj.type == "MESH" and kind_of(obj) == Kind.NONE]
    tried = {obj: _course_on(context, obj, river) for obj in chosen or _widest(context, points)}
    courses = {obj: course for obj, course in tried.items() if course}
    if not courses:
        under = " that is selected" if chosen else ""
        raise Refusal(f'"{path.name}" is over no ground{under}. Draw it over a mesh')
    grounds = list(courses) if chosen else terrain_of(courses)
    for ground in grounds:
        objects.require_local(ground)
    is_new, flowing = sources.flowing_water(scene) is None, _water_for(context)
    mark(path, Kind.RIVER)
    effect(path).river.width, effect(path).river.depth = width, depth
    for ground in grounds:
        channels.cut(scene, ground, path)
    if is_new:  # a steep stream has a stony bed, without which it would run thin and fast
        slope = courses[grounds[0]].slope
        stony = channel.roughness_for(width, depth, slope, water.gravity_for(scene))
        effect(flowing).water.roughness = round(max(effect(flowing).water.roughness, stony), 3)
    _select(context, flowing)


def release(context: Context, obj: Object) -> None:
    _require_plain(obj)
    if obj.type != "MESH":
        raise Refusal(f'"{obj.name}" is {objects.a_type(obj)}, and only a mesh can be released')
    geometry = read_geometry(obj.evaluated_get(context.evaluated_depsgraph_get())).tidy
    vertices, triangles = surface.weld(np.nan_to_num(geometry.vertices), geometry.triangles)
    uses = np.bincount(surface.edges_of(triangles, len(vertices))[1].ravel())
    if len(uses) == 0 or (uses == 1).mean() > _LEAKIEST or min(obj.dimensions[:]) <= 0:
        raise Refusal(f'"{obj.name}" is not a closed mesh, so it holds no water')
    if obj.rigid_body:
        raise Refusal(f'"{obj.name}" is a rigid body, which bodies would hit. Remove that first')
    flowing = _water_for(context)
    mark(obj, Kind.RELEASE)
    obj[_FORMER] = {"hide_render": obj.hide_render, "display_type": obj.display_type}
    obj.hide_render, obj.display_type = True, "WIRE"
    _select(context, flowing)


def take_back(obj: Object) -> None:
    """Leaves a released mesh as it was."""
    for name, value in dict(obj.pop(_FORMER, {})).items():
        setattr(obj, name, value)
    unmark(obj, Kind.RELEASE)


def _water_for(context: Context) -> Object:
    members.find_again(scene_of(context))
    if known := sources.flowing_water(scene_of(context)):
        return known
    group, material = water_group(FLOWING), water_material(FLOWING_MATERIAL)
    obj = objects.new_mesh_effect("Flowing Water", Kind.WATER, group, material)
    for name, value in {"flows": True, **_LOOK}.items():
        setattr(effect(obj).water, name, value)
    objects.lock(obj, True)  # it lies where the ground takes it
    objects.place(context, obj)
    return obj


def _select(context: Context, obj: Object) -> None:
    if obj.visible_get():
        objects.select_only(context, [obj])


def _require_plain(obj: Object) -> None:
    objects.require_local(obj)
    if kind_of(obj) != Kind.NONE:
        raise Refusal(f'"{obj.name}" is already {noun_for(kind_of(obj))}. Remove that first')


def _widest(context: Context, points: Array) -> list[Object]:
    """Of the meshes within whose bounds the curve comes."""
    low, high, near = points.min(axis=0), points.max(axis=0), []
    for obj in listing.candidates(scene_of(context), None):
        if obj.type == "MESH" and kind_of(obj) == Kind.NONE:
            plan = extents.present_bounds(obj)[:, :2]
            if (plan[0] <= high).all() and (plan[1] >= low).all():
                near.append((float(np.ptp(plan, axis=0).prod()), obj))
    return [obj for _, obj in sorted(near, key=lambda each: -each[0])[:_MOST_TRIED]]


def _course_on(context: Context, ground: Object, river: River) -> Course | None:
    """None if the river does not cross that ground."""
    own = [each for each in solids_now(context, [ground]) if len(each.key) == 1]
    cell = river.width / 4
    return course_of(Flow(Ground(cell, GroundReader(Snapshot(Index(own)), cell))), river)
