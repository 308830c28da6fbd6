"""Takes one vessel from frame to frame. Until something disturbs it, that is no work."""

import numpy as np
from bpy.types import Object, Scene

from ...physics.arrays import Array
from ...physics.impacts import IMPACT, id_of
from ...physics.vessels.falling import Targets
from ...physics.vessels.vessel import Conditions, Vessel, is_regular
from ...properties.effects import effect
from ...properties.liquid import liquid_of
from ..access import units
from ..access.narrow import some
from ..cache.fields import NO_NUMBERS
from . import inputs
from .inputs import VesselInputs

_UPRIGHT = 1e-5  # rad


class Pouring:
    def __init__(self, obj: Object, first: VesselInputs) -> None:
        self.vessel: Vessel | None = None
        self.landed: dict[int, Array] = {}  # by frame, the impacts of what it has spilt
        self.reached = np.empty((0, 3))  # the corners of a box round it and that
        self._last, self._shown, self._is_still = first.conditions, NO_NUMBERS, False
        self._level, self._liquid = effect(obj).water.level, liquid_of(effect(obj).water)

    @property
    def is_busy(self) -> bool:
        """Whether its next frame is likely to differ from the last."""
        return self.vessel is not None and not self._is_still

    def advance(self, scene: Scene, obj: Object, given: VesselInputs, frames: int) -> Array:
        """Over a gap, what the last frame caught stands for all."""
        now, shared = given.conditions, given.shared
        if not is_regular(now.pose):  # it keeps what it holds until it has a size again
            return self._shown
        caught = shared.caught.get(obj) if frames else None
        is_stirred = (
            caught is not None or bool(now.drain or now.rain) or not _is_alike(now, self._last)
        )
        if not len(self.reached):
            self.reached = inputs.box_of(obj)
        if self.vessel is None:
            if not (is_stirred or now.solids or self._liquid.any() or _is_tilted(now.pose)):
                self._last, self._is_still = now, frames > 0
                return NO_NUMBERS
            first = self._last if is_regular(self._last.pose) else now
            interior = inputs.interior_of(obj)
            self.vessel = Vessel(interior, first, self._level, self._liquid, self._is_still)
        elif self._is_still and not is_stirred:
            return self._shown
        if frames:
            self._step(scene, obj, given, frames, np.empty(0, IMPACT) if caught is None else caught)
        shown, self._last = self.vessel.frame(), now
        self._is_still, self._shown = shown is self._shown and not is_stirred, shown
        return shown

    def _step(
        self, scene: Scene, obj: Object, given: VesselInputs, frames: int, caught: Array
    ) -> None:
        vessel, shared, caught = some(self.vessel), given.shared, caught.copy()
        caught["volume"] *= frames
        cast, own = shared.cast_at(effect(obj).water.colliders), id_of(some(obj.parent).session_uid)
        targets = Targets(own, np.setdiff1d(shared.containers, own), shared.waters)
        seconds = frames / units.frame_rate(scene)
        landed = vessel.advance(given.conditions, seconds, caught, cast, targets)
        if len(landed):
            landed["source"], landed["volume"] = id_of(obj.session_uid), landed["volume"] / frames
            self.landed[shared.frame] = landed
        corners = np.vstack([self.reached, inputs.box_of(obj), vessel.falling.reached])
        self.reached = np.array([corners.min(axis=0), corners.max(axis=0)])


def _is_alike(now: Conditions, last: Conditions) -> bool:
    is_there = (now.pose == last.pose).all() and now.keyed_level == last.keyed_level
    is_there &= now.is_stoppered == last.is_stoppered
    return bool(is_there) and (now.solids is last.solids or not (now.solids or last.solids))


def _is_tilted(pose: Array) -> bool:
    return bool(abs(pose[2, :2]).max() > _UPRIGHT * pose[2, 2])
