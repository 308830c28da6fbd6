"""Plays the shot once and stores in the .blend all that renders need without the add-on."""

from collections.abc import Generator
from enum import Enum
from typing import Any

import bpy

from ..physics.errors import Refusal
from ..properties.effects import Kind, effect, is_baked, kind_of, settings_of, shot
from . import animation, digest, objects, stage, timelines, upkeep
from .buoyancy import simulation, solver, water
from .jet import playback, storage
from .jet.curves import curve_table
from .roster import roster
from .snow import snowfall

MAX_FRAMES = 100_000


class Status(Enum):
    LIVE = "LIVE"
    BAKED = "BAKED"
    STALE = "STALE"


def status(scene: Any) -> Status:
    if not is_baked(scene):
        return Status.LIVE
    world = scene.rigidbody_world
    was_freed = shot(scene).owns_rigid_bake and not (world and world.point_cache.is_baked)
    is_current = shot(scene).bake_digest == digest.of_scene(scene) and not was_freed
    return Status.BAKED if is_current else Status.STALE


def status_now(scene: Any) -> str:
    """For scripts, whose last edits may not have been evaluated yet."""
    digest.reconsider(scene)
    return status(scene).value


def bake(context: Any) -> Generator[float, None, None]:
    """Yields its progress after each frame. Closed early, it leaves the shot live."""
    scene, view_layer = context.scene, context.view_layer
    _check(scene)
    shown = scene.frame_current, scene.frame_subframe
    free_bake(scene)
    world = scene.rigidbody_world if simulation.rigged_bodies(scene) else None
    first = min(scene.frame_start, world.point_cache.frame_start) if world else scene.frame_start
    last = scene.frame_end + 1  # the last frame's shutter reaches toward the next
    if world:
        world.point_cache.frame_end = max(world.point_cache.frame_end, last)
        solver.outdate(scene)
    members = roster(scene)
    tabled = [obj for obj in members.effects if _has_timeline(obj)]
    samples: dict[Any, list[dict[str, Any]]] = {obj: [] for obj in tabled}
    try:
        scene.frame_set(first)
        for obj in members[Kind.JET]:
            playback.forget(obj)
        for frame in range(first, last + 1):
            scene.frame_set(frame)
            for obj, rows in samples.items():
                rows.append(_sample(scene, obj))
            yield (frame - first + 1) / (last - first + 1)
        _store(scene, first, samples)
        if world:
            _bake_rigid_bodies(scene, view_layer)
    finally:
        scene.frame_set(shown[0], subframe=shown[1])
    digest.reconsider(scene)
    shot(scene).bake_digest = digest.of_scene(scene)


def free_bake(scene: Any) -> None:
    members, world = roster(scene), scene.rigidbody_world
    for obj in members[Kind.JET]:
        stream = effect(obj).jet.stream
        if storage.is_baked(stream) and objects.is_writable(stream):
            storage.set_baked(stream, False)
            playback.forget(obj)
    for obj in filter(_has_timeline, members.effects):
        timelines.drop_samples(obj)
    is_ours = shot(scene).owns_rigid_bake or simulation.rigged_bodies(scene)
    if world and world.point_cache.is_baked and is_ours:
        with objects.in_context(scene=scene, point_cache=world.point_cache):
            bpy.ops.ptcache.free_bake()
        solver.outdate(scene)
    shot(scene).bake_digest, shot(scene).owns_rigid_bake = "", False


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


def _check(scene: Any) -> None:
    frames = scene.frame_end - scene.frame_start + 1
    if frames > MAX_FRAMES:
        raise Refusal(f"The scene has {frames:,} frames, and a bake takes at most {MAX_FRAMES:,}")
    members, shown = roster(scene), stage.enabled(scene.collection, "hide_viewport")
    if members[Kind.SNOW] and scene.camera is None:
        raise Refusal(snowfall.NO_CAMERA)
    for obj in members[Kind.JET] + members[Kind.FLOATER]:
        if obj not in shown and not obj.hide_render and animation.may_move(obj):
            raise Refusal(f'"{obj.name}" is disabled in viewports, so its motion cannot be baked')
    for obj in members[Kind.JET]:
        if not storage.is_baked(effect(obj).jet.stream):
            objects.require_local(obj)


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
