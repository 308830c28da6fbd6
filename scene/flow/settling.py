"""Runs a flow up to its first frame, and keeps that until something that it rests on changes.

Scripts and bakes wait for it. The interface gives it a moment, and an operator then does the rest.
"""

import time
from collections.abc import Iterator
from dataclasses import dataclass

import bpy
from bpy.types import Object, Scene

from ...physics.flow.ground import Ground
from ...physics.flow.running import Forcing, Running
from ...properties.effects import effect
from ..access import jobs
from ..access.state import Memo, Part
from ..cache import runs
from . import backends, solids, sources
from .inputs import FlowInputs
from .solids import GroundReader

_MOMENT = 0.15  # s


@dataclass
class _Settling:
    key: object
    reader: GroundReader
    running: Running
    steps: Iterator[float]
    progress: float = 0
    is_stopped: bool = False  # by the user

    def work(self, seconds: float | None) -> None:
        until = time.monotonic() + (seconds or 0)
        for self.progress in self.steps:  # noqa: B020
            if seconds is not None and time.monotonic() > until:
                return


_settlings: Memo[_Settling] = Memo(outlasts_undo=True)  # by water
_is_watched = Part(lambda _: False, outlasts_undo=True)  # an operator is at it


def first_state(
    scene: Scene, obj: Object, inputs: FlowInputs, forcing: Forcing
) -> tuple[Running, GroundReader]:
    """A copy, which is not ready if the settling has yet to finish."""
    preroll, known = effect(obj).water.preroll, _settlings.get(obj.session_uid)
    key = sources.shapes_digest(inputs.sources), inputs.cell, preroll, forcing.key
    reader = GroundReader(inputs.ground, inputs.cell, known and known.reader)
    if not (known and known.key == key and _has_the_same_ground(known, reader)):
        running = Running(Ground(inputs.cell, reader), inputs.sources, backends.grids_for)
        known = _Settling(key, reader, running, running.start(forcing, preroll))
        _settlings[obj.session_uid] = known
    if bpy.app.background or runs.is_baking(scene) or not jobs.may_write():
        known.work(None)
    elif not (known.is_stopped or known.progress):
        known.work(_MOMENT)
    flow = known.running.flow
    return known.running.copy(flow.ground.at_another_cell(flow.cell, reader)), reader


def is_unfinished(obj: Object) -> bool:
    known = _settlings.get(obj.session_uid)
    return bool(known and not known.running.is_ready)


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


def stop(scene: Scene) -> None:
    if (obj := sources.flowing_water(scene)) and is_unfinished(obj):
        _settlings[obj.session_uid].is_stopped = True


def _has_the_same_ground(known: _Settling, reader: GroundReader) -> bool:
    """An edit far from the water changes nothing."""
    before, now = known.reader.ground, reader.ground
    if before.digest == now.digest:
        return True
    boxes = known.running.flow.ground.boxes
    is_whole = known.running.is_ready and not known.running.problems
    return is_whole and solids.digest_within(before, boxes) == solids.digest_within(now, boxes)
