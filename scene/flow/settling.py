"""Runs a flow up to its first frame, and keeps that until something that it rests on changes.

After an edit it gets only a moment, as more may follow. In the interface an operator then does the
rest. A script waits for it at its next frame or query, and so does a bake.
"""

import time
from collections.abc import Iterator
from dataclasses import dataclass

import bpy
from bpy.types import Object, Scene

from ...physics.flow.ground import Ground
from ...physics.flow.running import Forcing, Running
from ...properties.effects import effect
from ..access import jobs, timing
from ..access.evaluation import Evaluation
from ..access.state import Memo, Part
from ..cache import runs
from ..colliders.triangles import GroundReader
from . import backends, solids, sources
from .inputs import FlowInputs, is_unchanging

_MOMENT = 0.15  # s


@dataclass
class _Settling:
    key: object
    forcing_key: object
    cell: float
    reader: GroundReader
    running: Running
    steps: Iterator[float]
    progress: float = 0
    is_stopped: bool = False  # by the user
    is_shown_early: bool = False

    def work(self, seconds: float | None) -> None:
        until = time.monotonic() + (seconds or 0)
        for self.progress in self.steps:  # noqa: B020
            if seconds is not None and time.monotonic() > until:
                return


_settlings: Memo[_Settling] = Memo(outlasts_undo=True)  # by water
_rounds: Memo[int] = Memo(outlasts_undo=True)
_is_needed = Part(lambda _: False)  # this evaluation must show it settled
_is_watched = Part(lambda _: False, outlasts_undo=True)  # an operator is at it


def follow(scene: Scene, evaluation: Evaluation) -> None:
    is_edit = evaluation.is_edit and evaluation.is_told
    _is_needed.put(scene, bpy.app.background and not is_edit)


def round_of(scene: Scene, obj: Object) -> int:
    """Changes when an unsettled state that has been shown must make way for the settled one."""
    known, count = _settlings.get(obj.session_uid), _rounds.get(obj.session_uid, 0)
    if known and known.is_shown_early and (known.running.is_ready or _must_finish(scene)):
        known.is_shown_early, _rounds[obj.session_uid] = False, count + 1
    return _rounds.get(obj.session_uid, 0)


def first_state(
    scene: Scene, obj: Object, inputs: FlowInputs, forcing: Forcing
) -> tuple[Running, GroundReader, bool]:
    """A copy that may not be ready yet, its ground, and whether it has had that very forcing."""
    preroll, known = effect(obj).water.preroll, _settlings.get(obj.session_uid)
    key = sources.shapes_digest(inputs.sources), inputs.cell, preroll
    reader = GroundReader(inputs.ground, inputs.cell, known.reader if known else None)
    # A jump to another frame finds other keyed values and poses, and is no edit.
    is_a_jump = timing.frame(scene) > timing.start(scene)
    may_differ = is_a_jump and bool(inputs.movers or not is_unchanging(scene, obj))
    is_fed_alike = known and (may_differ or known.forcing_key == forcing.key)
    if not (known and known.key == key and is_fed_alike and _has_the_same_ground(known, reader)):
        running = Running(_ground_for(inputs, reader, known), inputs.sources, backends.grids_for)
        known = _Settling(
            key, forcing.key, inputs.cell, reader, running, running.start(forcing, preroll)
        )
        _settlings[obj.session_uid] = known
    if _must_finish(scene):
        known.work(None)
    elif not (known.is_stopped or known.progress):
        known.work(_MOMENT * (not bpy.app.background))
    flow, known.is_shown_early = known.running.flow, not known.running.is_ready
    running = known.running.copy(flow.ground.copy(flow.cell, reader))
    return running, reader, known.forcing_key == forcing.key


def is_unfinished(obj: Object) -> bool:
    known = _settlings.get(obj.session_uid)
    return bool(known and not known.running.is_ready)


def may_start_settled(obj: Object) -> bool:
    known = _settlings.get(obj.session_uid)
    return bool(known and (known.running.is_settled or not known.running.is_ready))


def is_stopped(obj: Object) -> bool:
    return is_unfinished(obj) and _settlings[obj.session_uid].is_stopped


def is_waiting(scene: Scene) -> bool:
    """Whether there is work that no operator has taken up."""
    obj = sources.flowing_water(scene) if _settlings else None
    is_due = obj and is_unfinished(obj) and not is_stopped(obj)
    return bool(is_due) and not (_is_watched.of(scene) or jobs.is_dragging())


def set_watched(scene: Scene, is_watched: bool) -> None:
    _is_watched.put(scene, is_watched)


def work(scene: Scene, seconds: float | None) -> float | None:
    """Gives the share that is done, or None once all is."""
    obj = sources.flowing_water(scene)
    if obj is None or not is_unfinished(obj):
        return None
    known = _settlings[obj.session_uid]
    known.is_stopped = False
    known.work(seconds)
    return None if known.running.is_ready else known.progress


def finish(scene: Scene) -> bool:
    """Returns whether there was work left."""
    obj = sources.flowing_water(scene) if _settlings else None
    return bool(obj and is_unfinished(obj)) and work(scene, None) is None


def stop(scene: Scene) -> None:
    if (obj := sources.flowing_water(scene)) and is_unfinished(obj):
        _settlings[obj.session_uid].is_stopped = True


def _ground_for(inputs: FlowInputs, reader: GroundReader, last: _Settling | None) -> Ground:
    """With what the last settling has read, wherever that still holds."""
    if last is None or last.cell != inputs.cell:
        return Ground(inputs.cell, reader)
    ground = Ground(inputs.cell, reader, last.running.flow.ground.blocks)
    for box in solids.changes(last.reader.ground, reader.ground):
        ground.forget(box)
    return ground


def _must_finish(scene: Scene) -> bool:
    return _is_needed.of(scene) or runs.is_baking(scene) or not jobs.may_write()


def _has_the_same_ground(known: _Settling, reader: GroundReader) -> bool:
    """An edit far from the water changes nothing."""
    before, now = known.reader.ground, reader.ground
    if before.digest == now.digest:
        return True
    boxes = known.running.flow.ground.boxes
    is_whole = known.running.is_ready and not known.running.problems
    return is_whole and solids.digest_within(before, boxes) == solids.digest_within(now, boxes)
