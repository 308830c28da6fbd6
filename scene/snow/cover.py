"""Settled snow: an object of its own on each mesh, which stays as it was."""

from functools import partial
from typing import Any

import numpy as np
from mathutils import Matrix

from ...nodes.cover import cover_group
from ...nodes.materials import cover_material
from ...physics.arrays import Array, transform
from ...physics.errors import Refusal, quoted
from ...physics.snow.cover import Cover, build_cover
from ...physics.snow.weather import fall_direction, weather_at
from ...physics.timeline import make_timeline
from ...properties.effects import Kind, effect, kind_of
from .. import objects, stage, timelines
from ..meshes import write_attribute, write_triangles
from ..raycast import Caster, Clearance
from ..roster import roster
from . import snowfall

ROLE = "Waterworks Snow Cover"
SETTINGS = ("depth",)
_LIFT = 0.002  # m over a surface at which its ray to the sky starts
_SKY = 1000.0  # m


def add_cover(context: Any, selected: list[Any], depth: float, detail: float) -> None:
    """A mesh that has a cover gets it laid anew. One that no snow reaches is passed over."""
    scene = context.scene
    for obj in selected:
        if obj.type != "MESH":
            raise Refusal(f'"{obj.name}" is a {obj.type.lower()}, and snow settles only on meshes')
        if kind_of(obj) not in (Kind.NONE, Kind.FLOATER):
            raise Refusal(f'"{obj.name}" is {kind_of(obj).lower()}, so snow cannot settle on it')
    laid = {obj: _build(context, obj, detail) for obj in selected}
    if not any(len(cover.triangles) for cover in laid.values()):
        names = quoted(obj.name for obj in selected)
        raise Refusal(f"No snow reaches {names}: all faces are steep or under cover")

    existing = {obj.parent: obj for obj in roster(scene)[Kind.COVER] if objects.is_local(obj)}
    covers = []
    for ground, cover in laid.items():
        if len(cover.triangles):
            obj = existing.get(ground) or _new_cover(scene, ground)
            effect(obj).cover.depth, effect(obj).cover.detail = depth, detail
            _write(obj, cover)
            covers.append(obj)
    objects.select_only(context, covers)


def update_covers(context: Any, covers: list[Any]) -> None:
    for obj in covers:
        objects.require_local(obj)
        if obj.parent is None or obj.parent.type != "MESH":
            raise Refusal(f'"{obj.name}" no longer has the mesh that it lay on as its parent')
    laid = {obj: _build(context, obj.parent, effect(obj).cover.detail) for obj in covers}
    for obj, cover in laid.items():
        _write(obj, cover)


def sync(scene: Any, obj: Any) -> None:
    modifier = objects.find_modifier(obj, ROLE)
    if modifier and objects.is_local(obj):
        depths = timelines.timeline_of(scene, obj, SETTINGS, make_timeline).columns["depth"]
        timelines.write(obj)
        variant = "Keyed" if np.ptp(depths) else ""
        objects.use_variant(modifier, variant, partial(cover_group, variant))


def _new_cover(scene: Any, ground: Any) -> Any:
    obj = objects.new_mesh_effect(
        f"{ground.name} Snow", Kind.COVER, cover_group(""), cover_material()
    )
    obj.parent = ground
    homes = set(ground.users_collection).intersection(scene.collection.children_recursive)
    next(filter(objects.is_local, homes), scene.collection).objects.link(obj)
    return obj


def _build(context: Any, ground: Any, detail: float) -> Cover:
    """The fall and the colliders are those of the scene's first snow, at the current frame."""
    scene = context.scene
    snow = next(iter(roster(scene)[Kind.SNOW]), None)
    sky = np.array([0, 0, 1.0])
    if snow:
        sky = -fall_direction(weather_at(snowfall.weather(scene, snow), scene.frame_current))
    solids = stage.snapshot(context.evaluated_depsgraph_get())
    own = [solid for solid in solids if solid.owner == ground.session_uid]
    if not own:
        raise Refusal(f'"{ground.name}" has no faces for snow to settle on')
    roofs = stage.candidates(scene, snow and effect(snow).snow.colliders)
    owners = {roof.session_uid for roof in [*roofs, ground] if kind_of(roof) != Kind.COVER}
    caster = Caster([solid for solid in solids if solid.owner in owners])

    firsts = np.cumsum([0, *(len(solid.geometry.vertices) for solid in own)])
    vertices = np.vstack([transform(solid.matrix, solid.geometry.vertices) for solid in own])
    triangles = np.vstack([s.geometry.triangles + n for s, n in zip(own, firsts, strict=False)])
    return build_cover(vertices, triangles, partial(_sees_sky, caster, sky), detail)


def _sees_sky(caster: Caster, sky: Array, points: Array) -> Array:
    if len(points) == 0:
        return np.zeros(0, bool)
    starts = points + np.array([0, 0, _LIFT])
    paths = np.stack([starts, starts + sky * _SKY], axis=1)
    return np.isinf(caster.cast(paths, np.zeros(paths.shape[:2]), Clearance()).along)


def _write(obj: Any, cover: Cover) -> None:
    obj.matrix_parent_inverse = obj.matrix_basis = Matrix()
    inverse = np.array(obj.parent.matrix_world.inverted_safe())
    write_triangles(obj.data, transform(inverse, cover.vertices), cover.triangles)
    if len(cover.triangles):
        write_attribute(obj.data, "share", cover.share)
        write_attribute(obj.data, "inset", cover.inset)
        write_attribute(obj.data, "up", np.tile(inverse[:3, 2], (len(cover.share), 1)))
    timelines.rewrite(obj)
