"""Settled snow: an object of its own on each mesh, which stays as it was."""

from functools import partial
from typing import Any

import numpy as np
from bpy.types import Context, Object, Scene
from mathutils import Matrix

from ...nodes.cover import cover_group
from ...nodes.materials import cover_material
from ...physics import surface
from ...physics.arrays import Array, transform
from ...physics.errors import Refusal, quoted
from ...physics.snow.cover import Cover, build_cover
from ...physics.snow.weather import fall_direction, weather_at
from ...physics.timeline import make_timeline
from ...properties.effects import Kind, effect, kind_of
from .. import blocks, objects, stage, tangibility, timelines
from ..meshes import write_attribute, write_triangles
from ..raycast import Caster, Clearance, target_of
from ..roster import roster
from . import snowfall

ROLE = "Waterworks Snow Cover"
SETTINGS = ("depth",)
_LIFT = 0.002  # m over a surface at which its ray to the sky starts
_SKY = 1000.0  # m


def add_cover(context: Any, selected: list[Any], depth: float, detail: float) -> list[str]:
    """A mesh that has a cover gets it laid anew. Returns the names of those that got none."""
    scene, sky = context.scene, _Sky(context)
    grounds = [obj for obj in selected if not _why_not(obj, sky)]
    if not grounds:
        raise Refusal(_why_not(selected[0], sky))
    laid = {obj: sky.lay_on(obj, detail) for obj in grounds}
    if not any(len(cover.triangles) for cover in laid.values()):
        above = [obj.name for obj in scene.objects if sky.is_blocked_by(obj) and obj not in grounds]
        cause = f"it is under {quoted(above)}" if above else "all faces are steep"
        raise Refusal(f"No snow reaches {quoted(obj.name for obj in grounds)}: {cause}")

    existing = {obj.parent: obj for obj in roster(scene)[Kind.COVER] if objects.is_local(obj)}
    covers = []
    for ground, cover in laid.items():
        if len(cover.triangles):
            obj = existing.get(ground) or _new_cover(scene, ground)
            effect(obj).cover.depth, effect(obj).cover.detail = depth, detail
            _write(obj, cover)
            covers.append(obj)
    objects.select_only(context, covers)
    return [obj.name for obj in selected if obj not in {cover.parent for cover in covers}]


def update_covers(context: Any, covers: list[Any]) -> None:
    for obj in covers:
        objects.require_local(obj)
        if obj.parent is None or obj.parent.type != "MESH":
            raise Refusal(f'"{obj.name}" no longer has the mesh that it lay on as its parent')
    sky = _Sky(context)
    if cause := next(filter(None, (_why_not(obj.parent, sky) for obj in covers)), ""):
        raise Refusal(cause)
    laid = {obj: sky.lay_on(obj.parent, effect(obj).cover.detail) for obj in covers}
    for obj, cover in laid.items():
        _write(obj, cover)


def sync(scene: Any, obj: Any) -> None:
    modifier = objects.find_modifier(obj, ROLE)
    if modifier and objects.is_local(obj):
        blocks.use_variant(modifier, wanted_variant(scene, obj))
        timelines.write(obj)


def wanted_variant(scene: Scene, obj: Object) -> str:
    depths = timelines.timeline_of(scene, obj, SETTINGS, make_timeline).columns["depth"]
    return "Keyed" if np.ptp(depths) else ""


def _new_cover(scene: Any, ground: Any) -> Any:
    obj = objects.new_mesh_effect(
        f"{ground.name} Snow", Kind.COVER, cover_group(""), cover_material()
    )
    obj.parent = ground
    homes = set(ground.users_collection).intersection(scene.collection.children_recursive)
    next(filter(objects.is_local, homes), scene.collection).objects.link(obj)
    return obj


class _Sky:
    """The fall and the colliders of the scene's first snow, at the current frame."""

    def __init__(self, context: Context) -> None:
        assert context.scene
        scene = self.scene = context.scene
        snow = next(iter(roster(scene)[Kind.SNOW]), None)
        self._up = np.array([0, 0, 1.0])
        if snow:
            self._up = -fall_direction(
                weather_at(snowfall.weather(scene, snow), scene.frame_current)
            )
        self._solids = stage.snapshot(context.evaluated_depsgraph_get())
        roofs = stage.candidates(scene, snow and effect(snow).snow.colliders)
        self._roofs = {roof.session_uid for roof in roofs if kind_of(roof) != Kind.COVER}
        self._blockers: set[float] = set()

    def solids_of(self, ground: Object) -> list[stage.Collider]:
        return [solid for solid in self._solids if solid.owner == ground.session_uid]

    def lay_on(self, ground: Object, detail: float) -> Cover:
        owners = self._roofs | {ground.session_uid}
        caster = Caster([solid for solid in self._solids if solid.owner in owners])
        own = [(solid.matrix, solid.geometry.tidy) for solid in self.solids_of(ground)]
        mesh = surface.combine([(transform(m, each.vertices), each.triangles) for m, each in own])
        return build_cover(*mesh, partial(self._is_seen_from, caster), detail)

    def is_blocked_by(self, obj: Object) -> bool:
        return target_of(obj.session_uid) in self._blockers

    def _is_seen_from(self, caster: Caster, points: Array) -> Array:
        if len(points) == 0:
            return np.zeros(0, bool)
        starts = points + np.array([0, 0, _LIFT])
        paths = np.stack([starts, starts + self._up * _SKY], axis=1)
        hits = caster.cast(paths, np.zeros(paths.shape[:2]), Clearance())
        self._blockers.update(np.unique(hits.target).tolist())
        return np.isinf(hits.along)


def _why_not(obj: Object, sky: _Sky) -> str:
    """Why snow cannot settle on it, or nothing."""
    if obj.type != "MESH":
        return f'"{obj.name}" is {objects.a_type(obj)}, and snow settles only on meshes'
    if kind_of(obj) not in (Kind.NONE, Kind.FLOATER):
        return f'"{obj.name}" is {kind_of(obj).lower()}, so snow cannot settle on it'
    if tangibility.is_fog(obj) or tangibility.is_only_scenery(sky.scene, obj):
        return f'"{obj.name}" is fog, the sky or invisible, so snow cannot settle on it'
    return "" if sky.solids_of(obj) else f'"{obj.name}" has no faces for snow to settle on'


def _write(obj: Any, cover: Cover) -> None:
    obj.matrix_parent_inverse = obj.matrix_basis = Matrix()
    inverse = np.array(obj.parent.matrix_world.inverted_safe())
    write_triangles(obj.data, transform(inverse, cover.vertices), cover.triangles)
    if len(cover.triangles):
        write_attribute(obj.data, "share", cover.share)
        write_attribute(obj.data, "inset", cover.inset)
        write_attribute(obj.data, "up", np.tile(inverse[:3, 2], (len(cover.share), 1)))
    timelines.rewrite(obj)
