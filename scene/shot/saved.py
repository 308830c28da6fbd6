"""Saves what has been played of a live shot with its file, stored as a bake would store it.

The opened file shows and renders those frames. Simulations cannot go on from them, so they are let
go at the first edit, at a frame past them, or as the shot plays from its start to get further.
"""

from bpy.types import Object, Scene

from ...properties.effects import has_saved_frames, is_baked, shot
from .. import rig
from ..access import blocks, jobs, objects, state, timing
from ..access.evaluation import Evaluation
from ..access.state import Change, Part
from ..cache import runs
from ..cache.runs import Stepped
from . import sources, staleness, table

_locked: Part[list[tuple[Stepped, Object]] | None] = Part(lambda _: None)  # while saving
_is_current = Part(lambda _: False, Change.EDIT)
_last_frame: Part[int | None] = Part(lambda _: None)


def before_save(scene: Scene) -> None:
    if is_baked(scene) or has_saved_frames(scene) or not objects.is_local(scene):
        return
    has_bodies = bool(table.rigged_bodies(scene)) and not rig.is_users_bake(scene)
    ends = runs.played_until(scene), rig.reached_until(scene) if has_bodies else None
    last = min((each for each in ends if each is not None), default=timing.start(scene))
    if last > timing.start(scene) and _holds(scene, last):
        _locked.put(scene, runs.lock(scene, table.stepped()))
        if has_bodies:
            rig.bake_from_cache(scene, objects.view_layer_of(scene))
        staleness.read_afresh(scene)
        shot(scene).saved_until, shot(scene).saved_digest = last, _digest(scene)


def after_save(scene: Scene) -> None:
    """This session still has the simulations, and goes on with them."""
    if (locked := _locked.take(scene)) is not None:
        runs.unlock(locked)
        runs.show(scene, table.stepped())
        if shot(scene).owns_rigid_bake:
            rig.unlock_cache(scene)
        shot(scene).saved_digest = ""
        blocks.purge_unused()


def before_frame(scene: Scene) -> None:
    first = timing.start(scene)
    is_starting = (_last_frame.peek(scene), timing.frame(scene)) == (first, first + 1)
    if lacks_this_frame(scene) or (is_starting and shot(scene).saved_until < timing.end(scene)):
        release(scene, is_evaluated=False)


def follow(scene: Scene, evaluation: Evaluation) -> None:
    """After each edit and each frame."""
    if not (has_saved_frames(scene) and jobs.may_write() and objects.is_local(scene)):
        return
    _last_frame.put(scene, timing.frame(scene))
    if evaluation.may_follow_an_edit and not jobs.is_playing():
        state.outdate(scene, Change.EDIT, evaluation.updated)
    if not shot(scene).saved_digest.startswith(staleness.READER):  # another Blender saved it
        shot(scene).saved_digest = _digest(scene)
    is_current = _is_current.of(scene) or shot(scene).saved_digest == _digest(scene)
    if lacks_this_frame(scene) or not _is_current.put(scene, is_current):
        release(scene)


def lacks_this_frame(scene: Scene) -> bool:
    return has_saved_frames(scene) and not _holds(scene, shot(scene).saved_until)


def release(scene: Scene, is_evaluated: bool = True) -> None:
    if has_saved_frames(scene):
        runs.unlock(table.holders(scene))
        if shot(scene).owns_rigid_bake:
            _rewind_solver(scene, is_evaluated)
        shot(scene).saved_digest = ""
        blocks.purge_unused()
        state.outdate(scene, Change.EDIT)


def _rewind_solver(scene: Scene, is_evaluated: bool) -> None:
    """Frees its frames at the first one. From any other, it would step on with no water's forces.

    For the same reason a playhead that stands at the second frame is left at the first.
    """
    shown, first, stretch = scene.frame_float, rig.first_frame(scene), timing.stretch(scene)
    if is_evaluated and timing.frame(scene) == first + 1:
        shown = first * stretch
    scene.frame_float = first * stretch
    rig.free_bake(scene)  # whose operator evaluates the scene
    scene.frame_float = (first + 0.5) * stretch  # an outdated cache drops all after a frame read
    objects.view_layer_of(scene).update()
    scene.frame_float = shown
    if is_evaluated:
        objects.view_layer_of(scene).update()


def _holds(scene: Scene, last: int) -> bool:
    return min(timing.frame(scene), timing.end(scene)) <= last


def _digest(scene: Scene) -> str:
    found = sources.find(scene, objects.view_layer_of(scene), None)
    return f"{staleness.READER}: {staleness.digest(scene, found)} from {timing.start(scene)}"
