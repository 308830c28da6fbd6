"""Plays the shot once and stores in the .blend all that renders need without the add-on."""

from collections.abc import Generator
from enum import Enum
from typing import cast

import bpy
from bpy.types import Context, Object, Scene, ViewLayer

from ...physics.errors import Refusal
from ...properties.effects import is_baked
from .. import rig
from ..access import animation, blocks, jobs, objects, timing, units, visibility, winds
from ..access.effect import Baker
from ..access.narrow import scene_of, some, world_of
from . import lifecycle, migrations, sources, staleness, table

MAX_FRAMES = 100_000
_MOST_PASSES = 2  # the second knows what only playing could tell
_MOST_REPLAYED = 1000  # frames


class Status(Enum):
    LIVE = "LIVE"
    BAKED = "BAKED"
    STALE = "STALE"


def status(scene: Scene) -> Status:
    if not is_baked(scene):
        return Status.LIVE
    return Status.STALE if staleness.cause(scene) else Status.BAKED


def status_now(scene: Scene) -> str:
    """For scripts, whose last edits may not have been evaluated yet."""
    scene = cast(Scene, scene.original)
    if is_baked(scene):
        if jobs.may_write() and scene == bpy.context.scene:
            objects.view_layer_of(scene).update()
        staleness.read_afresh(scene)
    return status(scene).value


def bake(context: Context) -> Generator[float, None, None]:
    """Yields its progress after each frame. Closed early, it leaves the shot live."""
    scene, view_layer = scene_of(context), some(context.view_layer)
    span = timing.to_bake(scene, units.frame_rate(scene))
    _check(scene, view_layer, span)
    shown = scene.frame_current, scene.frame_subframe
    free_bake(scene)
    try:
        timing.hold(scene, span)
        with timing.in_real_time(scene):
            yield from _play(scene, view_layer)
    finally:
        if not is_baked(scene):
            timing.hold(scene, None)
            rig.free_bake(scene)
        scene.frame_set(shown[0], subframe=shown[1])


def _play(scene: Scene, view_layer: ViewLayer) -> Generator[float, None, None]:
    staleness.read_afresh(scene)
    found = sources.find(scene, view_layer, None)
    # The user's own bodies count too if the water meets them: unbaked, a farm would not move them.
    has_world = found.has_world and world_of(scene).enabled and not rig.is_users_bake(scene)
    has_motions = has_world or (found.has_world and rig.is_users_bake(scene))
    # Blender does not evaluate an object on the frames where keys disable it in viewports.
    needed = (obj for each in table.EFFECTS for obj in each.must_be_evaluated(scene))
    blinking = set(filter(_blinks_in_viewports, needed))
    with staleness.watching(scene, found):
        for _ in range(_MOST_PASSES):
            assumed = [each.assumptions(scene) for each in table.EFFECTS]
            with visibility.held_at(blinking, "hide_viewport", False):
                bakers = yield from _play_once(scene, has_world, has_motions)
            if assumed == [each.assumptions(scene) for each in table.EFFECTS]:
                break
            staleness.read_afresh(scene)
        if not all(baker.is_whole() for baker in bakers):
            raise Refusal("The scene changed during the bake. Bake again")
        with lifecycle.held():
            if has_world:
                rig.bake_from_cache(scene, view_layer)
            for baker in bakers:
                baker.store()
        staleness.vouch(scene, view_layer)


def _play_once(
    scene: Scene, has_world: bool, has_motions: bool
) -> Generator[float, None, list[Baker]]:
    first = timing.start(scene)
    last = timing.end(scene) + 1  # the last frame's shutter reaches toward the next
    if has_world:
        rig.begin_bake(scene, last if table.rigged_bodies(scene) else None)
        first = min(first, rig.first_frame(scene))
    scene.frame_set(first)
    bakers = [each.baker(scene) for each in table.EFFECTS]
    bakers += [rig.MotionBaker(scene)] if has_motions else []
    for frame in range(first, last + 1):
        scene.frame_set(frame)
        for baker in bakers:
            baker.note_frame()
        yield (frame - first + 1) / (last - first + 1)
    return bakers


def free_bake(scene: Scene) -> None:
    """A bake of the rigid body world that the user made with Blender's own buttons stays."""
    for each in table.EFFECTS:
        each.free_bake(scene)
    rig.free_bake(scene)
    staleness.drop(scene)
    timing.hold(scene, None)
    migrations.migrate(scene)  # which the bake has held back
    blocks.purge_unused()


def unready(scene: Scene, is_stored: bool) -> list[str]:
    """The names of the effects that a render of this frame would show wrongly without a bake."""
    frame = timing.frame(scene) + timing.is_between(scene)
    late = [] if rig.has_reached(scene, frame) else table.rigged_bodies(scene)
    late += [obj for each in table.EFFECTS for obj in each.unready(scene, is_stored)]
    return [obj.name for obj in late]


def is_ready(scene: Scene) -> bool:
    """Whether a still of this frame renders rightly."""
    return not unready(scene, is_stored=True)


def replay(scene: Scene) -> None:
    """Plays up to the frame shown, unless that would take long."""
    shown, last = scene.frame_current, timing.frame(scene) + timing.is_between(scene)
    frames = range(min(timing.start(scene), rig.first_frame(scene)), last + 1)
    for frame in frames if len(frames) <= _MOST_REPLAYED else ():
        timing.go_to(scene, frame)
    if (scene.frame_current, scene.frame_subframe) != (shown, 0):
        scene.frame_set(shown)


def _blinks_in_viewports(obj: Object) -> bool:
    return "hide_viewport" in animation.animated_paths(obj)


def _check(scene: Scene, view_layer: ViewLayer, span: timing.Span) -> None:
    if winds.is_driven(scene):
        raise Refusal(f'The Wind of "{scene.name}" has a driver or NLA keys. Give it plain keys')
    frames = span.end - span.start + 1
    if frames > MAX_FRAMES:
        raise Refusal(f"The scene has {frames:,} frames, and a bake takes at most {MAX_FRAMES:,}")
    shown = visibility.evaluated(view_layer)
    enabled = visibility.evaluated(view_layer, by_collections_alone=True)
    for each in table.EFFECTS:
        each.check_bake(scene)
        for obj in each.must_be_evaluated(scene):
            if obj not in (enabled if _blinks_in_viewports(obj) else shown):
                is_excluded = obj.name not in view_layer.objects
                how = "excluded from the view layer" if is_excluded else "disabled in viewports"
                raise Refusal(f'"{obj.name}" is {how}, so it cannot be baked. Enable it first')
