"""What happens around each frame and after each edit, and in which order."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import bpy
from bpy.types import ID, Depsgraph, Object, Scene

from ...properties.effects import kind_of
from ...properties.kinds import TRAITS, Traits
from .. import rig
from ..access import blocks, jobs, members, motion, objects, state, timing, visibility
from ..access.evaluation import Evaluation
from ..access.members import members_of
from ..access.state import Change, Part
from ..access.step import Step
from ..cache import helpers, runs
from ..colliders import following
from . import display, migrations, outputs, saved, sources, staleness, table, undo

_repaired = Part(lambda _: False, Change.EDIT, Change.MEMBERS)  # helpers are as they should be
_last_scene: list[int] = []  # the `session_uid` of the one that was last evaluated
_holds: list[None] = []


@contextmanager
def held() -> Iterator[None]:
    """Our own writes evaluate the scene too. Within this, they do not count as edits."""
    _holds.append(None)
    try:
        yield
    finally:
        _holds.pop()


def is_held() -> bool:
    return bool(_holds)


def is_following(scene: Scene) -> bool:
    """False for a scene with effects that has had no repair since its load, or is owed work."""
    return not _is_owed_work(scene) and (_repaired.of(scene) or not members_of(scene).effects)


def after_load() -> None:
    rig.after_load()
    for scene in bpy.data.scenes:
        for each in table.EFFECTS:
            each.after_load(scene)
        migrations.migrate(scene)


def refresh(scene: Scene, depsgraph: Depsgraph) -> None:
    """Brings everything up to date, with no word of what has changed."""
    members.find_again(scene)
    _after_edit(scene, Evaluation(depsgraph, is_edit=True, is_told=False))


def after_edit(scene: Scene, depsgraph: Depsgraph) -> None:
    evaluation, known = Evaluation(depsgraph, is_edit=True), members.last_seen(scene)
    found = members.find_again(scene) if _may_have_others(scene, evaluation) else members_of(scene)
    # Undo can go back to just after the last effect was deleted, when its helpers were still there.
    has_helpers = found.shown_helpers or (known is None and rig.has_helpers(scene))
    if found.effects or (known and known.effects) or has_helpers:
        _after_edit(scene, evaluation)
    elif not found.too_new:
        _last_scene[:] = [scene.session_uid]
        miss(scene)
        with held():
            for each in table.pushing():
                each.tidy(scene)
            helpers.sweep(scene)
            rig.tidy(scene)
            display.update(scene)


def miss(scene: Scene) -> None:
    """For an evaluation that is not followed, so that the next cannot tell all that has changed."""
    following.lose_track(scene)


def after_setting(scene: Scene, owner: ID) -> None:
    """What a script may read back before anything evaluates the scene."""
    state.outdate(scene, Change.EDIT, [owner])
    runs.note_edit(scene)
    if isinstance(owner, Scene):
        display.update(owner)
    elif isinstance(owner, Object):
        with held():
            for each in table.EFFECTS:
                each.after_setting(scene, owner)


def before_frame(scene: Scene, depsgraph: Depsgraph | None) -> None:
    """In a job, only the rig is written to."""
    if scene.rigidbody_world or not _repaired.of(scene):  # any other can wait for `after_frame`
        members.with_newcomers(scene)
    if not _is_needed(scene):
        return
    if jobs.may_write():
        # A window that turns to a scene builds its depsgraph, and calls this before evaluating it.
        # Adding or removing anything then crashes Blender 4.2, so that waits for `after_frame`.
        if _last_scene == [scene.session_uid]:
            with held():
                saved.before_frame(scene)
            _prepare_frame(scene)
        else:  # another scene may have edited an object that both hold
            state.outdate(scene, Change.EDIT)
            members.find_again(scene)
            rig.wait_for_turn(scene)
    with members.trusted(scene):
        bodies, inputs = partial(table.rigged_bodies, scene), partial(table.solver_inputs, scene)
        rig.begin_step(scene, depsgraph, bodies, inputs, partial(_offer_forces, scene))


def after_frame(scene: Scene, depsgraph: Depsgraph) -> None:
    evaluation = Evaluation(depsgraph, is_edit=False)
    if evaluation.has_regrouped:
        members.find_again(scene)
    if not _is_needed(scene):
        miss(scene)
        return
    with members.trusted(scene):
        _follow(scene, evaluation)
        if not timing.is_between(scene) and (reached := rig.end_step(scene)):
            for each in table.pushing():
                each.observe(scene, reached)
        staleness.after_frame(scene, depsgraph)
    with held():
        saved.follow(scene, evaluation)
    if evaluation.has_regrouped and jobs.may_write() and not scene.rigidbody_world:
        # A script's new effect gets its helpers before it is stepped.
        _prepare_frame(scene, has_evaluated=True)
    if jobs.may_write() and _is_owed_work(scene):
        _repaired.take(scene)
        _prepare_frame(scene, has_evaluated=True)
    with members.trusted(scene):
        _step(scene)
    undo.note_activity(scene)
    if jobs.may_write():
        if _last_scene != [scene.session_uid]:
            _last_scene[:] = [scene.session_uid]
            _prepare_frame(scene, has_evaluated=True)
        rig.sweep(scene)


def store(scene: Scene) -> None:
    """Writes what playback has put off."""
    for each in table.EFFECTS:
        each.catch_up(scene)
    runs.show(scene, table.stepped())


def before_save(scene: Scene) -> None:
    staleness.before_save(scene)
    if members.with_newcomers(scene).effects:
        rig.rest(scene)
        store(scene)
        with held():
            saved.before_save(scene)


def _is_needed(scene: Scene) -> bool:
    return not rig.is_emptying() and bool(members_of(scene).effects or rig.has_work(scene))


def _is_owed_work(scene: Scene) -> bool:
    return objects.is_local(scene) and any(each.has_put_off(scene) for each in table.EFFECTS)


def _may_have_others(scene: Scene, evaluation: Evaluation) -> bool:
    """Another scene may have taken the effect off an object that both hold."""
    return evaluation.has_regrouped or _last_scene != [scene.session_uid]


def _after_edit(scene: Scene, evaluation: Evaluation) -> None:
    _last_scene[:] = [scene.session_uid]
    state.outdate(scene, Change.EDIT, evaluation.updated)
    with held():
        rig.claim_solver(scene)
        _hand_over(scene, evaluation.updated)
    with members.trusted(scene):
        _follow(scene, evaluation)
        sources.follow(scene, evaluation)
        display.follow(scene, evaluation)
        if table.rigged_bodies(scene):
            rig.require_inputs(scene, partial(table.solver_inputs, scene))
        _doubt_the_cache(scene, evaluation)
    with held():
        saved.follow(scene, evaluation)
        _repair(scene)
        for each in table.EFFECTS:
            each.write(scene)
        display.update(scene)
        rig.sweep(scene)
        undo.mark_step(scene)
    # A nozzle that is dragged during playback swings, and the next frame records that.
    if not jobs.is_playing():
        with members.trusted(scene):
            _step(scene)


def _prepare_frame(scene: Scene, has_evaluated: bool = False) -> None:
    with held():
        rig.claim_solver(scene)
    is_in_solver = any(each.is_in_solver and each.carriers(scene) for each in table.pushing())
    if is_in_solver and scene.rigidbody_world and objects.is_local(scene):
        rig.cover_frame_range(scene)
    # Scripts can edit and then change frame, with no evaluation between the two.
    is_starting = rig.is_starting(scene) and not has_evaluated
    is_first = is_in_solver and not has_evaluated and timing.frame(scene) == timing.start(scene)
    if is_starting or is_first or not (_repaired.of(scene) and rig.is_safe(scene)):
        with held():
            _hand_over(scene, None)
            _repair(scene)
            if is_starting:
                rig.sweep(scene, is_starting)
    with members.trusted(scene):
        for each in table.EFFECTS:
            each.before_frame(scene)


def _hand_over(scene: Scene, edited: set[ID] | None) -> None:
    taken = [obj for each in table.EFFECTS for obj in each.taken_over(scene, edited)]
    for obj in taken:
        visibility.follow(obj, None)
        objects.hand_over(obj)
    if taken:
        members.find_again(scene)


def _follow(scene: Scene, evaluation: Evaluation) -> None:
    following.follow(scene, evaluation, table.colliders(scene))
    for each in table.EFFECTS:
        each.follow(scene, evaluation)


def _offer_forces(scene: Scene, step: Step) -> None:
    for each in table.pushing():
        each.push(scene, step, partial(table.impacts_between, scene))


def _step(scene: Scene) -> None:
    for each in table.EFFECTS:
        each.catch_up(scene)
    if not jobs.is_rendering():
        runs.step(scene, table.stepped(), partial(table.impacts_between, scene))


def _doubt_the_cache(scene: Scene, evaluation: Evaluation) -> None:
    """An edit may change other frames than the one shown. Our own meshes changing is no edit."""
    if motion.has_rekeyed(evaluation.updated):
        runs.forget(scene)
    for block, has_moved, is_reshaped in evaluation.updates if evaluation.is_told else ():
        is_users = isinstance(block, Object) and not (TRAITS.get(kind_of(block), Traits()).role)
        if has_moved or (is_reshaped and is_users and not objects.is_ours(block)):
            runs.note_edit(scene)
            break


def _repair(scene: Scene) -> None:
    """Makes and deletes helpers, so the depsgraph must not be read again until it is evaluated."""
    if objects.is_local(scene) and not members_of(scene).too_new:
        migrations.migrate(scene)
        changed = [each.repair(scene) for each in table.EFFECTS]
        if any(changed):
            members.find_again(scene)
        if helpers.repair(scene, table.stepped()):
            changed.append(True)
            for each in table.stepped():
                each.write(scene)
        changed += [helpers.sweep(scene), outputs.repair(scene)]
        if rig.repair(scene, table.rigged_bodies(scene)) or any(changed):
            state.outdate(scene, Change.EDIT)
            members.find_again(scene)
            blocks.purge_unused()
            state.release_all_but({b.session_uid for b in (*bpy.data.objects, *bpy.data.scenes)})
    _repaired.put(scene, True)
