"""Plays the rest of the shot, and locks in the .blend all that renders need without the add-on."""

from collections.abc import Generator
from enum import Enum
from functools import partial
from typing import cast

import bpy
from bpy.types import Context, Object, Scene, ViewLayer

from ...physics.errors import Refusal
from ...properties.effects import is_baked
from .. import rig
from ..access import animation, blocks, jobs, objects, timelines, timing, units, visibility, winds
from ..access.members import members_of
from ..access.narrow import scene_of, some, world_of
from ..cache import fields, runs
from . import lifecycle, migrations, saved, sources, staleness, table

MAX_FRAMES = 100_000
_MOST_PASSES = 3  # one may find what was played outdated, and one what only playing can tell
_FRAMES_TO_JUDGE = 48  # after which the size of the whole bake is foretold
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
    with staleness.watching(scene, found), runs.baking(scene):
        for _ in range(_MOST_PASSES):
            assumed = [each.assumptions(scene) for each in table.EFFECTS]
            with visibility.held_at(blinking, "hide_viewport", False):
                samplers = yield from _play_once(scene, has_world, has_motions)
            if _is_whole(scene) and assumed == [each.assumptions(scene) for each in table.EFFECTS]:
                break
            is_whole = _is_whole(scene)
            staleness.read_afresh(scene)
            runs.note_edit(scene)
        else:
            if not is_whole:
                raise Refusal("The scene changed during the bake. Bake again")
        with lifecycle.held():
            if has_world:
                rig.bake_from_cache(scene, view_layer)
            runs.lock(scene, table.stepped())
            for sampler in samplers:
                sampler.store()
        staleness.vouch(scene, view_layer)


class _TableSampler:
    """Gathers the settings that only playing can tell, such as those with a driver."""

    def __init__(self, scene: Scene) -> None:
        self._scene, self._first = scene, timing.frame(scene)
        tabled = ((each, obj) for each in table.tabled() for obj in each.tabled(scene))
        self._rows = {pair: list[timelines.Row]() for pair in tabled}

    def note_frame(self) -> None:
        for (each, obj), rows in self._rows.items():
            rows.append(each.sample(self._scene, obj))

    def store(self) -> None:
        for (_, obj), rows in self._rows.items():
            if rows[0] and objects.is_writable(obj):
                timelines.store_samples(obj, self._first, rows)


def _play_once(
    scene: Scene, has_world: bool, has_motions: bool
) -> Generator[float, None, list[_TableSampler | rig.MotionBaker]]:
    """Frames that the cache holds are only checked against the scene."""
    first = timing.start(scene)
    last = timing.end(scene) + 1  # the last frame's shutter reaches toward the next
    if has_world:
        rig.begin_bake(scene, last if table.rigged_bodies(scene) else None)
        first = min(first, rig.first_frame(scene))
    scene.frame_set(first)
    samplers: list[_TableSampler | rig.MotionBaker] = [_TableSampler(scene)]
    samplers += [rig.MotionBaker(scene)] if has_motions else []
    for frame in range(first, last + 1):
        before = runs.held_bytes(scene)
        scene.frame_set(frame)
        for sampler in samplers:
            sampler.note_frame()
        _check_memory(scene, before, (last - frame) * (frame > first + _FRAMES_TO_JUDGE))
        yield (frame - first + 1) / (last - first + 1)
    return samplers


def _is_whole(scene: Scene) -> bool:
    return (played := runs.played_until(scene)) is None or played > timing.end(scene)


def _check_memory(scene: Scene, before: int, frames_left: int) -> None:
    """Ripples spread, so the frames to come are seldom much smaller than this one."""
    held = runs.held_bytes(scene)
    whole = held + (held - before) * frames_left
    if held > runs.MAX_BYTES or whole > 4 * runs.MAX_BYTES:
        largest = max(members_of(scene).effects, key=partial(runs.held_bytes, scene))
        raise Refusal(
            f'The frames of "{largest.name}" would take {whole / 2**30:.1f} GB, and the limit '
            f"is {runs.MAX_BYTES / 2**30:g}. Lower its Reach, raise its cell size, "
            "or bake fewer frames"
        )


def free_bake(scene: Scene) -> None:
    """A bake of the rigid body world that the user made with Blender's own buttons stays."""
    saved.release(scene)
    runs.unlock(table.holders(scene))
    for obj in (obj for each in table.tabled() for obj in each.tabled(scene)):
        timelines.drop_samples(obj)
    rig.free_bake(scene)
    staleness.drop(scene)
    timing.hold(scene, None)
    migrations.migrate(scene)  # which the bake has held back
    blocks.purge_unused()


def unready(scene: Scene) -> list[str]:
    """The names of the effects that a render of this frame would show wrongly without a bake."""
    frame, is_past = timing.frame(scene) + timing.is_between(scene), saved.lacks_this_frame(scene)
    late = [] if rig.has_reached(scene, frame) and not is_past else table.rigged_bodies(scene)
    late += [obj for each in table.tabled() for obj in each.unsampled(scene)]
    for each in table.stepped():
        for obj in (obj for obj in each.stepped(scene) if not obj.hide_render):
            is_lacking = is_past and fields.is_locked(each.holder(obj))
            late += [obj] * (is_lacking or not runs.is_exact(scene, each, obj))
    return [obj.name for obj in dict.fromkeys(late)]


def is_ready(scene: Scene) -> bool:
    """Whether a still of this frame renders rightly."""
    return not unready(scene)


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
    for stepped in table.stepped():
        for holder in filter(None, map(stepped.holder, runs.live(scene, stepped))):
            if holder.mode == "EDIT":
                raise Refusal(f'"{holder.name}" is in Edit Mode')
    shown = visibility.evaluated(view_layer)
    enabled = visibility.evaluated(view_layer, by_collections_alone=True)
    for each in table.EFFECTS:
        each.check_bake(scene)
        for obj in each.must_be_evaluated(scene):
            if obj not in (enabled if _blinks_in_viewports(obj) else shown):
                is_excluded = obj.name not in view_layer.objects
                how = "excluded from the view layer" if is_excluded else "disabled in viewports"
                raise Refusal(f'"{obj.name}" is {how}, so it cannot be baked. Enable it first')
