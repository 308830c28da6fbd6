"""Settled snow: an object of its own on each mesh, which stays as it was."""

from collections.abc import Iterable
from functools import partial

import numpy as np
from bpy.types import Context, Object, Scene
from mathutils import Matrix

from ...nodes.cover import cover_group
from ...nodes.materials import cover_material
from ...physics import surface
from ...physics.arrays import Array, transform
from ...physics.errors import Refusal, quoted
from ...physics.impacts import id_of
from ...physics.snow.cover import Cover, build_cover
from ...physics.snow.weather import fall_direction, weather_at
from ...physics.timeline import make_timeline
from ...properties.effects import carries, effect, kind_of
from ...properties.kinds import Kind
from ..access import objects, timelines
from ..access.members import members_of
from ..access.meshes import write_attribute, write_triangles
from ..access.narrow import mesh_of, scene_of, some
from ..colliders import listing, tangibility
from ..colliders.raycast import Caster, Clearance
from ..colliders.reading import solids_now
from ..colliders.snapshots import Index, Snapshot
from ..colliders.solids import Solid, colliders_in
from . import snowfall

SETTINGS = ("depth",)
_LIFT = 0.002  # m over a surface at which its ray to the sky starts
_SKY = 1000.0  # m


def add_cover(context: Context, selected: list[Object], depth: float, detail: float) -> list[str]:
    """A mesh that has a cover gets it laid anew. Returns the names of those that got none."""
    scene, sky = scene_of(context), _Sky(context, selected)
    grounds = [obj for obj in selected if not _why_not(obj, sky)]
    if not grounds:
        raise Refusal(_why_not(selected[0], sky))
    laid = {obj: sky.lay_on(obj, detail) for obj in grounds}
    if not any(len(cover.triangles) for cover in laid.values()):
        above = [obj.name for obj in scene.objects if sky.is_blocked_by(obj) and obj not in grounds]
        cause = f"it is under {quoted(above)}" if above else "all faces are steep"
        raise Refusal(f"No snow reaches {quoted(obj.name for obj in grounds)}: {cause}")

    existing = {obj.parent: obj for obj in members_of(scene)[Kind.COVER] if objects.is_local(obj)}
    covers = []
    for ground, cover in laid.items():
        if len(cover.triangles):
            obj = existing.get(ground) or _new_cover(scene, ground)
            effect(obj).cover.depth, effect(obj).cover.detail = depth, detail
            _write(obj, cover)
            covers.append(obj)
    objects.select_only(context, covers)
    return [obj.name for obj in selected if obj not in {cover.parent for cover in covers}]


def update_covers(context: Context, covers: list[Object]) -> None:
    for obj in covers:
        objects.require_local(obj)
        if obj.parent is None or obj.parent.type != "MESH":
            raise Refusal(f'"{obj.name}" no longer has the mesh that it lay on as its parent')
    grounds = {obj: some(obj.parent) for obj in covers}
    sky = _Sky(context, grounds.values())
    if cause := next(filter(None, (_why_not(ground, sky) for ground in grounds.values())), ""):
        raise Refusal(cause)
    laid = {obj: sky.lay_on(grounds[obj], effect(obj).cover.detail) for obj in covers}
    for obj, cover in laid.items():
        _write(obj, cover)


def wanted_variant(scene: Scene, obj: Object) -> str:
    depths = timelines.timeline_of(scene, obj, Kind.COVER, SETTINGS, make_timeline).columns["depth"]
    return "Keyed" if np.ptp(depths) else ""


def _new_cover(scene: Scene, ground: Object) -> Object:
    obj = objects.new_mesh_effect(
        f"{ground.name} Snow", Kind.COVER, cover_group(""), cover_material()
    )
    obj.parent = ground
    homes = set(ground.users_collection).intersection(scene.collection.children_recursive)
    next(filter(objects.is_local, homes), scene.collection).objects.link(obj)
    return obj


class _Sky:
    """The fall and the colliders of the scene's first snow, at the current frame."""

    def __init__(self, context: Context, grounds: Iterable[Object]) -> None:
        scene = self.scene = scene_of(context)
        snow = next(iter(members_of(scene)[Kind.SNOW]), None)
        self._up = np.array([0, 0, 1.0])
        if snow:
            weather = weather_at(snowfall.weather(scene, snow), scene.frame_current)
            self._up = -fall_direction(weather)
        found = listing.candidates(scene, effect(snow).snow.colliders if snow else None)
        roofs = {roof for roof in found if not carries(roof, Kind.COVER)}
        self._solids = solids_now(context, roofs.union(grounds))
        uids = {roof.session_uid for roof in roofs}
        self._roofs = Snapshot(Index(solid for solid in self._solids if solid.owner in uids))
        self._blockers: set[float] = set()

    def solids_of(self, ground: Object) -> list[Solid]:
        return [solid for solid in self._solids if solid.owner == ground.session_uid]

    def lay_on(self, ground: Object, detail: float) -> Cover:
        solids = self.solids_of(ground)
        caster = Caster(self._roofs.changed({solid.key: solid for solid in solids}))
        own = [(each.matrix, each.geometry.tidy) for each in colliders_in(solids)]
        mesh = surface.combine([(transform(m, each.vertices), each.triangles) for m, each in own])
        return build_cover(*mesh, partial(self._is_seen_from, caster), detail)

    def is_blocked_by(self, obj: Object) -> bool:
        return id_of(obj.session_uid) in self._blockers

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


def _write(obj: Object, cover: Cover) -> None:
    obj.matrix_parent_inverse = obj.matrix_basis = Matrix()
    inverse = np.array(some(obj.parent).matrix_world.inverted_safe())
    write_triangles(mesh_of(obj), transform(inverse, cover.vertices), cover.triangles)
    if len(cover.triangles):
        write_attribute(mesh_of(obj), "share", cover.share)
        write_attribute(mesh_of(obj), "inset", cover.inset)
        write_attribute(mesh_of(obj), "up", np.tile(inverse[:3, 2], (len(cover.share), 1)))
    timelines.rewrite(obj)
