"""Plays the shot once and stores in the .blend all that renders need without the add-on."""

from collections.abc import Generator
from enum import Enum
from typing import Any

import bpy
from bpy.types import Object, Scene, ViewLayer

from ..physics.errors import Refusal
from ..properties.effects import Kind, effect, is_baked, kind_of, settings_of, shot
from . import animation, jobs, objects, timelines, upkeep, visibility
from .buoyancy import simulation, solver, water
from .jet import playback, storage
from .jet.curves import curve_table
from .roster import roster
from .shot import migrations, sources, staleness
from .snow import snowfall

MAX_FRAMES = 100_000
_MOST_REPLAYED = 1000  # frames


class Status(Enum):
    LIVE = "LIVE"
    BAKED = "BAKED"
    STALE = "STALE"


def status(scene: Any) -> Status:
    if not is_baked(scene):
        return Status.LIVE
    return Status.STALE if staleness.cause(scene) else Status.BAKED


def status_now(scene: Any) -> str:
    """For scripts, whose last edits may not have been evaluated yet."""
    scene = scene.original
    if is_baked(scene) and jobs.may_write() and scene == bpy.context.scene:
        objects.view_layer_of(scene).update()
    staleness.read_afresh(scene)
    return status(scene).value


def bake(context: Any) -> Generator[float, None, None]:
    """Yields its progress after each frame. Closed early, it leaves the shot live."""
    scene, view_layer = context.scene, context.view_layer
    _check(scene, view_layer)
    shown = scene.frame_current, scene.frame_subframe
    free_bake(scene)
    sources.forget()
    found = sources.find(scene, view_layer, None)
    # The user's own bodies count too if the water meets them: unbaked, a farm would not move them.
    is_ours = found.has_world and scene.rigidbody_world.enabled and not solver.is_users_bake(scene)
    world = scene.rigidbody_world if is_ours else None
    first = min(scene.frame_start, world.point_cache.frame_start) if world else scene.frame_start
    last = scene.frame_end + 1  # the last frame's shutter reaches toward the next
    if world:
        if simulation.rigged_bodies(scene):
            world.point_cache.frame_end = max(world.point_cache.frame_end, last)
        solver.outdate(scene)
    members = roster(scene)
    tabled = [obj for obj in members.effects if _has_timeline(obj)]
    samples: dict[Any, list[dict[str, Any]]] = {obj: [] for obj in tabled}
    try:
        scene.frame_set(first)
        for obj in members[Kind.JET]:
            playback.forget(obj)
        with staleness.watching(scene, found):
            for frame in range(first, last + 1):
                scene.frame_set(frame)
                for obj, rows in samples.items():
                    rows.append(_sample(scene, obj))
                yield (frame - first + 1) / (last - first + 1)
            _store(scene, first, samples)
            if world:
                _bake_rigid_bodies(scene, view_layer)
            staleness.vouch(scene, view_layer)
    finally:
        scene.frame_set(shown[0], subframe=shown[1])


def free_bake(scene: Any) -> None:
    """A bake of the rigid body world that the user made with Blender's own buttons stays."""
    members = roster(scene)
    for obj in members[Kind.JET]:
        stream = effect(obj).jet.stream
        if storage.is_baked(stream) and objects.is_writable(stream):
            storage.set_baked(stream, False)
            playback.forget(obj)
    for obj in filter(_has_timeline, members.effects):
        timelines.drop_samples(obj)
    if shot(scene).owns_rigid_bake:
        solver.free_bake(scene)
    staleness.drop(scene)
    migrations.migrate(scene)  # which the bake has held back


def unready(scene: Any, frame: int, jets_are_stored: bool) -> list[str]:
    """The names of the effects that a render of this frame would show wrongly without a bake."""
    members = roster(scene)
    late = [] if simulation.has_reached(scene, frame) else simulation.rigged_bodies(scene)
    for obj in members[Kind.JET]:
        is_ready = storage.is_baked(effect(obj).jet.stream) or jets_are_stored
        if not obj.hide_render and not (is_ready and playback.is_exact(obj)):
            late.append(obj)
    for obj in filter(_has_timeline, members.effects):
        if timelines.driven_names(obj) and not timelines.has_samples(obj):
            late.append(obj)
    return [obj.name for obj in late]


def is_ready(scene: Scene) -> bool:
    """Whether a still of this frame renders rightly."""
    return not unready(scene, scene.frame_current, jets_are_stored=True)


def replay(scene: Scene) -> None:
    """Plays up to the frame shown, unless that would take long."""
    frames = range(min(scene.frame_start, solver.first_frame(scene)), scene.frame_current + 1)
    for frame in frames if len(frames) <= _MOST_REPLAYED else ():
        scene.frame_set(frame)


def _check(scene: Scene, view_layer: ViewLayer) -> None:
    frames = scene.frame_end - scene.frame_start + 1
    if frames > MAX_FRAMES:
        raise Refusal(f"The scene has {frames:,} frames, and a bake takes at most {MAX_FRAMES:,}")
    members, shown = roster(scene), visibility.evaluated(view_layer)
    if members[Kind.SNOW] and scene.camera is None:
        raise Refusal(snowfall.NO_CAMERA)
    for obj in members.effects + members.parts:
        is_blinking = "hide_viewport" in animation.animated_paths(obj)
        if (obj not in shown or is_blinking) and _must_be_evaluated(scene, obj):
            is_excluded = obj.name not in view_layer.objects
            state = "excluded from the view layer" if is_excluded else "disabled in viewports"
            raise Refusal(f'"{obj.name}" is {state}, so it cannot be baked. Enable it first')
    for obj in members[Kind.JET]:
        stream = effect(obj).jet.stream
        if not storage.is_baked(stream):
            objects.require_local(obj)
        if stream and stream.mode == "EDIT":
            raise Refusal(f'"{stream.name}" is in Edit Mode')


def _must_be_evaluated(scene: Scene, obj: Object) -> bool:
    """Whether a bake needs more of it than its settings and their keys."""
    members, kind = roster(scene), kind_of(obj)
    if kind == Kind.JET:
        is_felt = not obj.hide_render or obj in simulation.pushing_jets(scene)
        return is_felt and bool(obj.animation_data or animation.may_move(obj))
    if kind == Kind.WATER and (members[Kind.JET] or members[Kind.FLOATER]):
        is_placed = water.is_generated(obj) and animation.pose_at(obj, 0) is not None
        return not is_placed or bool(timelines.driven_names(obj))
    if kind in (Kind.FLOATER, Kind.NONE):
        return not obj.hide_render
    return bool(timelines.driven_names(obj))


def _has_timeline(obj: Any) -> bool:
    return kind_of(obj) in (Kind.SNOW, Kind.COVER) or water.is_generated(obj)


def _sample(scene: Any, obj: Any) -> dict[str, Any]:
    group = settings_of(obj)
    row = {name: animation.plain(getattr(group, name)) for name in timelines.driven_names(obj)}
    return row | (snowfall.camera_sample(scene) if kind_of(obj) == Kind.SNOW else {})


def _store(scene: Any, first: int, samples: dict[Any, list[dict[str, Any]]]) -> None:
    jets = [obj for obj in roster(scene)[Kind.JET] if objects.is_local(obj)]
    recordings = {obj: playback.played(obj) for obj in jets}
    if not all(recording and recording.last > scene.frame_end for recording in recordings.values()):
        raise Refusal("The scene changed during the bake. Bake again")
    with upkeep.held():
        for obj, recording in recordings.items():
            assert recording
            storage.write(effect(obj).jet.stream, recording.all_packets(), curve_table(obj))
            storage.set_baked(effect(obj).jet.stream, True)
            playback.forget(obj)
        for obj, rows in samples.items():
            if rows[0] and objects.is_writable(obj):
                timelines.store_samples(obj, first, rows)


def _bake_rigid_bodies(scene: Any, view_layer: Any) -> None:
    cache = scene.rigidbody_world.point_cache
    with objects.in_context(scene=scene, view_layer=view_layer, point_cache=cache):
        bpy.ops.ptcache.bake_from_cache()
    shot(scene).owns_rigid_bake = True
