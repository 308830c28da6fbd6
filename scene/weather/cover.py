"""Settled snow: an object of its own on each mesh, which stays as it was."""

import numpy as np
from bpy.types import Context, Depsgraph, Object, Scene

from ...nodes.materials import cover_material
from ...nodes.weather.cover import cover_group
from ...physics.errors import Refusal, quoted
from ...physics.timeline import Timeline, make_timeline
from ...physics.weather.cover import Cover
from ...properties.effects import effect
from ...properties.kinds import Kind
from ..access import motion, objects, state, timelines, timing
from ..access.members import members_of
from ..access.narrow import scene_of, some
from ..access.state import Change, Memo
from ..colliders import following, grounds, ties
from . import laid, roofs, tracking
from .sky import Sky

SETTINGS = ("depth",)

_is_outdated: Memo[bool] = Memo()


def add_cover(context: Context, selected: list[Object], depth: float, detail: float) -> list[str]:
    """A mesh that has a cover gets it laid anew. Returns the names of those that got none."""
    scene = scene_of(context)
    existing = {obj.parent: obj for obj in members_of(scene)[Kind.COVER] if objects.is_local(obj)}
    context.evaluated_depsgraph_get()
    following.lose_track(scene)  # a script may have only just added or moved a roof
    state.outdate(scene, Change.EDIT, edited=None)
    skies = {obj: _sky_over(context, obj, existing.get(obj)) for obj in selected}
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
            _lay(scene, obj, cover, skies[ground])
            covers.append(obj)
    objects.select_only(context, covers)
    return [obj.name for obj in selected if obj not in {cover.parent for cover in covers}]


def update_covers(context: Context, covers: list[Object]) -> None:
    for obj in covers:
        objects.require_local(obj)
        if obj.parent is None:
            raise Refusal(f'"{obj.name}" no longer has the mesh that it lay on as its parent')
    scene = scene_of(context)
    skies = {obj: _sky_over(context, some(obj.parent), obj) for obj in covers}
    if cause := next(filter(None, (sky.why_not(some(o.parent)) for o, sky in skies.items())), ""):
        raise Refusal(cause)
    found = {o: sky.lay_on(some(o.parent), effect(o).cover.detail) for o, sky in skies.items()}
    for obj, cover in found.items():
        _lay(scene, obj, cover, skies[obj])


def keep_up(scene: Scene, depsgraph: Depsgraph, obj: Object) -> bool:
    """Lays it anew if its ground, its shelter or the wind has changed. Returns whether it did.

    One on a ground that moves is laid for the first frame. One that the user has edited stays.
    """
    ground = obj.parent
    if ground is None or (motion.may_move(ground) and timing.frame(scene) != timing.start(scene)):
        return False
    above = roofs.over(scene, ground, obj)
    checksum = roofs.checksum(scene, obj, ground, above)
    _is_outdated.pop(obj.session_uid, None)
    if laid.laid_from(obj) is None:  # before format 5
        laid.set_laid_from(obj, checksum)
    if laid.laid_from(obj) == checksum:
        return False
    if not laid.is_untouched(obj):
        _is_outdated[obj.session_uid] = True
        return False
    sky = Sky(scene, depsgraph, [ground], above)
    if sky.why_not(ground):
        return False
    _lay(scene, obj, sky.lay_on(ground, effect(obj).cover.detail), sky)
    following.lose_track(scene)  # as jets hit it
    return True


def is_outdated(obj: Object) -> bool:
    """Whether `keep_up` has left it for the user's sake."""
    return obj.session_uid in _is_outdated


def depths(scene: Scene, obj: Object) -> Timeline:
    return timelines.timeline_of(scene, obj, Kind.COVER, SETTINGS, make_timeline)


def wanted_variant(scene: Scene, obj: Object) -> str:
    is_keyed = bool(np.ptp(depths(scene, obj).columns["depth"]))
    return " ".join(["Keyed"] * is_keyed + ["Tracked"] * laid.has_tracks(obj))


def _sky_over(context: Context, ground: Object, obj: Object | None) -> Sky:
    scene, depsgraph = scene_of(context), context.evaluated_depsgraph_get()
    return Sky(scene, depsgraph, [ground], roofs.over(scene, ground, obj))


def _lay(scene: Scene, obj: Object, cover: Cover, sky: Sky) -> None:
    ground = some(obj.parent)
    solids = sky.solids_of(ground)
    count = ties.count_to_tie(ground, solids)
    laid.lay(obj, cover, grounds.geometry_of(ground, solids) if count else None)
    ties.check(scene, obj, count)
    is_for_now = motion.may_move(ground) and timing.frame(scene) != timing.start(scene)
    checksum = roofs.checksum(scene, obj, ground, roofs.over(scene, ground, obj))
    laid.set_laid_from(obj, 0 if is_for_now else checksum)
    _is_outdated.pop(obj.session_uid, None)
    tracking.forget(scene, obj)


def _new_cover(scene: Scene, ground: Object) -> Object:
    obj = objects.new_mesh_effect(
        f"{ground.name} Snow", Kind.COVER, cover_group(""), cover_material()
    )
    obj.parent, effect(obj).cover.tracks = ground, True
    grounds.home_of(scene, ground).objects.link(obj)
    return obj
