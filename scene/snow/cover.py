"""Settled snow: an object of its own on each mesh, which stays as it was."""

import numpy as np
from bpy.types import Context, Object, Scene

from ...nodes.cover import cover_group
from ...nodes.materials import cover_material
from ...physics.errors import Refusal, quoted
from ...physics.snow.cover import Cover
from ...physics.timeline import Timeline, make_timeline
from ...properties.effects import effect
from ...properties.kinds import Kind
from ..access import objects, timelines
from ..access.members import members_of
from ..access.narrow import scene_of, some
from ..colliders import grounds
from . import laid, tracking
from .sky import Sky

SETTINGS = ("depth",)


def add_cover(context: Context, selected: list[Object], depth: float, detail: float) -> list[str]:
    """A mesh that has a cover gets it laid anew. Returns the names of those that got none."""
    scene = scene_of(context)
    existing = {obj.parent: obj for obj in members_of(scene)[Kind.COVER] if objects.is_local(obj)}
    skies = _skies(context, {obj: existing.get(obj) for obj in selected})
    found = {obj: sky.lay_on(obj, detail) for obj, sky in skies.items() if not sky.why_not(obj)}
    if not found:
        raise Refusal(skies[selected[0]].why_not(selected[0]))
    if not any(len(cover.triangles) for cover in found.values()):
        above = (o for o in scene.objects if any(sky.is_blocked_by(o) for sky in skies.values()))
        names = [obj.name for obj in above if obj not in found]
        cause = f"it is under {quoted(names)}" if names else "all faces are steep"
        raise Refusal(f"No snow reaches {quoted(obj.name for obj in found)}: {cause}")

    covers = []
    for ground, cover in found.items():
        if len(cover.triangles):
            obj = existing.get(ground) or _new_cover(scene, ground)
            effect(obj).cover.depth, effect(obj).cover.detail = depth, detail
            _lay(context, obj, cover, skies[ground])
            covers.append(obj)
    objects.select_only(context, covers)
    return [obj.name for obj in selected if obj not in {cover.parent for cover in covers}]


def update_covers(context: Context, covers: list[Object]) -> None:
    for obj in covers:
        objects.require_local(obj)
        if obj.parent is None:
            raise Refusal(f'"{obj.name}" no longer has the mesh that it lay on as its parent')
    skies = _skies(context, {some(obj.parent): obj for obj in covers})
    if cause := next(filter(None, (sky.why_not(ground) for ground, sky in skies.items())), ""):
        raise Refusal(cause)
    under = {obj: skies[some(obj.parent)] for obj in covers}
    found = {o: sky.lay_on(some(o.parent), effect(o).cover.detail) for o, sky in under.items()}
    for obj, cover in found.items():
        _lay(context, obj, cover, under[obj])


def depths(scene: Scene, obj: Object) -> Timeline:
    return timelines.timeline_of(scene, obj, Kind.COVER, SETTINGS, make_timeline)


def wanted_variant(scene: Scene, obj: Object) -> str:
    is_keyed = bool(np.ptp(depths(scene, obj).columns["depth"]))
    return " ".join(["Keyed"] * is_keyed + ["Tracked"] * laid.has_tracks(obj))


def _skies(context: Context, covers: dict[Object, Object | None]) -> dict[Object, Sky]:
    """For each ground. Those whose covers have the same colliders share one."""
    chosen = {g: effect(obj).cover.colliders if obj else None for g, obj in covers.items()}
    skies = {each: Sky(context, covers, each) for each in set(chosen.values())}
    return {ground: skies[each] for ground, each in chosen.items()}


def _lay(context: Context, obj: Object, cover: Cover, sky: Sky) -> None:
    ground = some(obj.parent)
    twins = grounds.find_twins(context, ground, sky.solids_of(ground))
    grounds.keep_twins(obj, twins)
    laid.lay(
        obj, cover, grounds.geometry_of(ground, sky.solids_of(ground)) if twins.counts[0] else None
    )
    tracking.keep_only(scene_of(context), ())


def _new_cover(scene: Scene, ground: Object) -> Object:
    obj = objects.new_mesh_effect(
        f"{ground.name} Snow", Kind.COVER, cover_group(""), cover_material()
    )
    obj.parent, effect(obj).cover.tracks = ground, True
    grounds.home_of(scene, ground).objects.link(obj)
    return obj
