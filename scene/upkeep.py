"""What happens around each frame and after each edit, and in which order."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy
from bpy.types import Scene

from ..properties.effects import Kind, effect, kind_of
from . import animation, blocks, custody, display, jobs, objects, runtime, stage, tangibility, undo
from .buoyancy import (
    boats,
    collision,
    floaters,
    measuring,
    motors,
    parts,
    placing,
    sharing,
    simulation,
    solver,
    water,
)
from .jet import nozzles, playback
from .roster import Roster, file_has_effects, last_roster, rescan, roster
from .shot import migrations, sources, staleness
from .snow import cover, snowfall

_SYNCS = {
    Kind.JET: nozzles.sync, Kind.WATER: water.sync, Kind.SNOW: snowfall.sync, Kind.COVER: cover.sync
}  # fmt: skip
_repaired: runtime.Cache[Roster] = runtime.Cache()  # the roster that helpers were last made for
_last_scene: list[int] = []  # the `session_uid` of the one that was last evaluated
_holds: list[None] = []


@contextmanager
def held() -> Iterator[None]:
    """Our own writes evaluate the scene too. Within this, they start no upkeep."""
    _holds.append(None)
    try:
        yield
    finally:
        _holds.pop()


def is_held() -> bool:
    return bool(_holds)


def is_needed(scene: Any) -> bool:
    """A script can delete the last floater and change frame, while its motors are still there."""
    has_work = roster(scene).effects or motors.parts(scene)
    return not sharing.is_emptying() and bool(has_work or sharing.is_one_of_several(scene))


def is_following(scene: Any) -> bool:
    """False for a scene with effects that has had no upkeep since its load, or is owed some."""
    if measuring.is_owed(scene):
        return False
    return scene.session_uid in _repaired or not roster(scene).effects


def refresh(scene: Any, depsgraph: Any) -> None:
    """Brings everything up to date, with no word of what has changed."""
    rescan(scene)
    stage.stop_following(scene)
    tangibility.reconsider()
    _after_edit(scene, depsgraph, None)


def after_load() -> None:
    sharing.note_load()
    for scene in bpy.data.scenes:
        nozzles.note_load(scene)
        migrations.migrate(scene)


def after_edit(scene: Any, depsgraph: Any) -> None:
    known = last_roster(scene)
    if depsgraph.id_type_updated("MATERIAL") or depsgraph.id_type_updated("NODETREE"):
        tangibility.reconsider()
    if (
        known is None
        or depsgraph.id_type_updated("SCENE")
        or depsgraph.id_type_updated("COLLECTION")
    ):
        rescan(scene)
    # Undo can go back to just after the last effect was deleted, when its helpers were still there.
    has_helpers = roster(scene)[Kind.STREAM] or (known is None and motors.parts(scene))
    if roster(scene).effects or (known and known.effects) or has_helpers:
        updates = [update.id.original for update in depsgraph.updates]
        _after_edit(scene, depsgraph, updates)
    elif not roster(scene).too_new:
        _last_scene[:] = [scene.session_uid]
        with held():
            collision.repair(scene)
            if file_has_effects():
                sharing.take_turn(scene)
                motors.guard_users_constraints(scene)
            motors.drop_strays()
            motors.sweep(scene)


def after_setting(scene: Any, obj: Any) -> None:
    """What a script may read back before anything evaluates the scene."""
    sources.forget([obj])
    staleness.reconsider(scene)
    placing.reconsider()
    _repaired.pop(scene.session_uid, None)
    if isinstance(obj, bpy.types.Scene):
        display.sync(obj)
        return
    floaters.check_resolution(obj)
    if kind_of(obj) == Kind.FLOATER:
        with held():
            floaters.sync_mass(obj)
        simulation.reconsider(scene)


def before_frame(scene: Any, depsgraph: Any) -> None:
    """In a job, only the motors are written to."""
    solver.notice_freed_bake(scene)
    if jobs.may_write():
        # A window that turns to a scene builds its depsgraph, and calls this before evaluating it.
        # Adding or removing anything then crashes Blender 4.2, so that waits for `after_frame`.
        if _last_scene == [scene.session_uid]:
            _prepare_frame(scene)
        else:
            rescan(scene)  # another scene may have taken the effect off an object that both hold
            sharing.wait_for_turn(scene)
    sharing.note_frame(scene)
    members = roster(scene)
    if members[Kind.FLOATER] or members[Kind.JET]:
        simulation.before_frame(scene, depsgraph)


def _prepare_frame(scene: Scene, has_evaluated: bool = False) -> None:
    with held():
        sharing.take_turn(scene)
    members = roster(scene)
    if members[Kind.FLOATER] and scene.rigidbody_world and objects.is_local(scene):
        solver.cover_frame_range(scene)
    is_unsafe = scene.rigidbody_world and not motors.is_safe(scene)
    # Scripts can edit and then change frame, with no evaluation between the two.
    is_starting = simulation.is_starting(scene) and not has_evaluated
    if _repaired.get(scene.session_uid) is not members or is_unsafe or is_starting:
        with held():
            custody.review(scene, None)
            _repair(scene)
            if is_starting:
                motors.sweep(scene, is_starting)
            members = roster(scene)
    for kind in (Kind.WATER, Kind.SNOW, Kind.COVER):
        for obj in members[kind]:
            _SYNCS[kind](scene, obj)


def after_frame(scene: Any, depsgraph: Any) -> None:
    members = roster(scene)
    _follow(scene, depsgraph)
    if not scene.frame_subframe:
        world = scene.rigidbody_world
        if world and scene.frame_current <= world.point_cache.frame_start:
            measuring.follow(scene, depsgraph, _updated_objects(depsgraph))
        simulation.after_frame(scene)
        for obj in members[Kind.SNOW] if jobs.may_write() else ():
            snowfall.check_baked_camera(scene, obj)
            snowfall.sync(scene, obj)
    staleness.after_frame(scene, depsgraph)
    _visit_jets(scene)
    if jobs.may_write():
        if _last_scene != [scene.session_uid]:
            _last_scene[:] = [scene.session_uid]
            _prepare_frame(scene, has_evaluated=True)
        motors.sweep(scene)


def store_jets(scene: Any) -> None:
    for obj in roster(scene)[Kind.JET]:
        nozzles.sync(scene, obj)
        playback.store(obj)


def is_playing() -> bool:
    screen = bpy.context.screen
    return bool(screen and screen.is_animation_playing and not screen.is_scrubbing)


def _after_edit(scene: Any, depsgraph: Any, updates: list[Any] | None) -> None:
    updated, _last_scene[:] = None if updates is None else set(updates), [scene.session_uid]
    sources.forget(updates)
    staleness.reconsider(scene)
    stage.reconsider(scene)
    simulation.reconsider(scene)
    placing.reconsider()
    with held():
        sharing.take_turn(scene)
        solver.notice_freed_bake(scene)
        custody.review(scene, updated)
    members = roster(scene)
    _follow(scene, depsgraph)
    measuring.follow(scene, depsgraph, updated)
    simulation.check_inputs(scene)
    if updates and _changes_motion(scene, updates):
        for obj in members[Kind.JET]:
            playback.forget(obj)

    with held():
        _repair(scene)
        members = roster(scene)
        for obj in members[Kind.SNOW]:
            snowfall.check_baked_camera(scene, obj)
        for kind, sync in _SYNCS.items():
            for obj in members[kind]:
                sync(scene, obj)
        display.sync(scene)
        motors.sweep(scene)
        undo.note_edit(scene)
    # A nozzle that is dragged during playback swings, and the next frame records that.
    if not is_playing():
        _visit_jets(scene)


def _follow(scene: Any, depsgraph: Any) -> None:
    members = roster(scene)
    if members[Kind.JET] or any(effect(obj).snow.shelter for obj in members[Kind.SNOW]):
        stage.follow(scene, depsgraph)
    else:
        stage.stop_following(scene)
    if members[Kind.FLOATER] and not scene.frame_subframe:
        water.follow(scene, depsgraph)


def _updated_objects(depsgraph: Any) -> set[Any]:
    return {update.id.original for update in depsgraph.updates}


def _repair(scene: Any) -> None:
    """Makes and deletes helpers, so the depsgraph must not be read again until it is evaluated."""
    if not objects.is_local(scene) or roster(scene).too_new:
        _repaired[scene.session_uid] = roster(scene)
        return
    migrations.migrate(scene)
    changed = nozzles.repair(scene)
    changed |= floaters.join_world(scene)
    parts.repair(scene)
    is_baked = scene.rigidbody_world and scene.rigidbody_world.point_cache.is_baked
    changed |= collision.repair(scene, may_rebuild=not is_baked)
    bodies = simulation.rigged_bodies(scene)
    if solver.is_users_bake(scene) and not motors.parts(scene):  # which a new anchor would spoil
        bodies = []
    changed |= motors.repair(scene, bodies)
    motors.guard_users_constraints(scene)
    motors.drop_strays()
    if bodies:
        solver.cover_frame_range(scene)
    members = rescan(scene) if changed else roster(scene)
    for obj in members[Kind.FLOATER]:
        floaters.sync_mass(obj)
    boats.repair(scene)
    for obj in members[Kind.SNOW]:
        snowfall.repair(scene, obj)
    if changed:
        simulation.reconsider(scene)
        blocks.purge_unused()
        runtime.forget_except(
            {block.session_uid for block in (*bpy.data.objects, *bpy.data.scenes)}
        )
    _repaired[scene.session_uid] = members


def _visit_jets(scene: Any) -> None:
    playing = is_playing()
    for obj in roster(scene)[Kind.JET]:
        playback.visit(scene, obj, playing)
        modifier = nozzles.stream_modifier(obj)
        # Playback draws from the pool, so the mesh can wait until it stops.
        if modifier and (modifier.show_viewport or (jobs.may_write() and not playing)):
            playback.store(obj)


def _changes_motion(scene: Any, updates: list[Any]) -> bool:
    """A moved key can leave this frame as it was, and still change the water that led up to it."""
    actions = [block for block in updates if isinstance(block, bpy.types.Action)]
    movers = (obj for obj in scene.objects if obj.type not in {"LIGHT", "CAMERA"})
    return bool(actions) and any(
        obj.animation_data and obj.animation_data.action in actions and animation.may_move(obj)
        for obj in movers
    )
