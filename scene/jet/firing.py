"""Fires one jet from frame to frame, and records where its water goes."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np
from bpy.types import Object, Scene

from ...physics.jet.emitter import Nozzle
from ...physics.jet.recording import Recording
from ...physics.jet.tracing import MAX_LATENESS
from ...properties.effects import effect
from ..access import animation, timing, units, winds
from ..colliders import following
from ..colliders.snapshots import Snapshot
from . import nozzles
from .obstacles import Watcher, family_of

_INPUTS = (*nozzles.SETTINGS, "preroll", "delay", "align")


class JetInputs(NamedTuple):
    frame: int
    nozzle: Nozzle | None = None  # None at a frame that has not been evaluated
    digest: int = 0


class Firing:
    """A jet's water from as far back as any of that at the first frame was fired."""

    def __init__(self, scene: Scene, obj: Object, inputs: JetInputs) -> None:
        self._start(scene, obj, inputs)

    def advance(self, scene: Scene, obj: Object, inputs: JetInputs) -> None:
        """Frames that are skipped are recorded from keys, with the colliders as they are now."""
        frame, now = inputs.frame, inputs.nozzle
        if self._is_early:  # going on from here would open the tap too soon
            self._start(scene, obj, inputs)
            return
        if now and frame == timing.start(scene) + 1 and self._was_moved_by_script(obj, now):
            self._start(scene, obj, JetInputs(frame - 1))
        collection = effect(obj).jet.colliders
        if skipped := range(self.recording.last + 1, frame + (now is None)):
            foreseen, is_known = nozzles.nozzles_at(scene, obj, skipped)
            for each, nozzle in zip(skipped, foreseen, strict=True):
                self._extend(scene, obj, nozzle, following.snapshot(scene, collection, each))
            self.is_exact &= is_known and not following.may_have_moved(scene, collection)
        if now:
            self._extend(scene, obj, now, following.snapshot(scene, collection))

    def _start(self, scene: Scene, obj: Object, inputs: JetInputs) -> None:
        jet, fps, (frame, nozzle, _) = effect(obj).jet, units.frame_rate(scene), inputs
        opens = timing.start(scene) - math.ceil(jet.preroll * fps)
        lasts = math.ceil((jet.lifetime * (1 + MAX_LATENESS) + jet.splash_time) * fps)
        first = min(max(opens, frame - lasts - 2), frame)
        if nozzle is None or first < frame:
            (nozzle,), _ = nozzles.nozzles_at(scene, obj, range(first, first + 1))
        self.recording = Recording(first, nozzle, fps, units.gravity(scene))
        self._watcher = Watcher(following.snapshot(scene, jet.colliders, first))
        self._family, self._is_early, self.is_exact = family_of(obj), False, True
        if first < frame:
            self.advance(scene, obj, inputs)
        self._is_early = frame < opens
        self.is_exact |= frame <= timing.start(
            scene
        )  # the preroll is by definition what this gives

    def _was_moved_by_script(self, obj: Object, now: Nozzle) -> bool:
        """Placing a new nozzle and stepping off the first frame is not a swing of that nozzle."""
        last = self.recording.nozzles[self.recording.last]
        has_moved = not np.array_equal(last.pose, now.pose) if last.outlets else last != now
        return has_moved and not nozzles.may_move(obj)

    def _extend(self, scene: Scene, obj: Object, nozzle: Nozzle, colliders: Snapshot) -> None:
        fps = units.frame_rate(scene)
        since = self.recording.last / fps
        obstacles = self._watcher.advance(colliders, nozzle, self._family, since, 1 / fps)
        self.recording.extend(nozzle, obstacles, partial(_foreseen, scene, obj))


def inputs_key(scene: Scene, obj: Object) -> object:
    """Changes with anything about the nozzle that bears on every frame."""
    jet, curves = effect(obj).jet, animation.curves_under(obj, "") if obj.animation_data else []
    animated = animation.animated_paths(obj)
    return (
        animation.unanimated_values(jet, nozzles.PREFIX, _INPUTS, animated),
        animation.curves_digest(curves),
        winds.key(scene, jet),
        (timing.start(scene), units.frame_rate(scene), units.gravity(scene)),
        [each and each.session_uid for each in (obj.parent, jet.nozzles)],
    )


def _foreseen(scene: Scene, obj: Object, frames: range) -> list[Nozzle]:
    """The nozzle at those frames if keys alone tell it, or else nothing."""
    is_keyed = animation.pose_at(obj, 0) and not effect(obj).jet.nozzles
    found, is_known = nozzles.nozzles_at(scene, obj, frames) if is_keyed else ([], False)
    return found if is_known else []
