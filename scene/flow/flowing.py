"""One run of a flowing water: gives its solver what the scene holds at each frame."""

import numpy as np
from bpy.types import Object, Scene

from ...physics.arrays import Array
from ...physics.flow.lattice import TILE
from ...physics.flow.running import Forcing
from ...physics.flow.solver import MAX_STEPS
from ...properties.effects import effect
from ..access import units
from ..colliders.solids import Collider, bounds_of
from ..colliders.triangles import GroundReader
from . import settling, solids
from .inputs import FlowInputs


class Flowing:
    def __init__(self, scene: Scene, obj: Object, first: FlowInputs) -> None:
        self._last_movers = {each.key: each for each in first.movers}
        # Before the first frame all that may move stands still, and only a pre-roll has jets.
        landed = first.landed[:, : None if effect(obj).water.preroll else 0]
        forcing = self._forcing(first._replace(landed=landed), first.movers, 0)
        self.running, self._reader, is_alike = settling.first_state(scene, obj, first, forcing)
        self.has_always_been_settled = self.running.is_settled
        self.running.sources = first.sources  # whose names may have changed
        if is_alike and landed.size == first.landed.size:
            self.running.hold(self._forcing(first, self._in_reach(first.movers), 0).key)

    @property
    def bounds(self) -> Array:
        """(n, 2, 2): all the ground that it has read."""
        return self.running.flow.ground.boxes

    def advance(self, scene: Scene, obj: Object, now: FlowInputs, frames: int) -> Array:
        running, seconds = self.running, frames / units.frame_rate(scene)
        if now.ground.digest != self._reader.ground.digest:
            before, self._reader = self._reader, GroundReader(now.ground, now.cell, self._reader)
            running.flow.ground.triangles_in = self._reader
            for box in solids.changes(before.ground, now.ground):
                running.reread(box)
        forcing = self._forcing(now, self._in_reach(now.movers), seconds)
        self._last_movers = {each.key: each for each in now.movers}
        numbers = running.advance(
            seconds * running.is_ready, forcing, MAX_STEPS * frames, now.looks
        )
        running.flow.fetch()
        self.has_always_been_settled &= running.is_settled
        return numbers

    def _in_reach(self, movers: list[Collider]) -> list[Collider]:
        """Those that are over its tiles, and not high over its water."""
        flow = self.running.flow
        if not movers:
            return []
        corners, bounds = flow.lattice.tiles.T * (TILE * flow.cell), bounds_of([*movers])
        tops = flow.lattice.by_tile(flow.bed.height + 2 * flow.own_depth).max(axis=(1, 2))
        is_over = (bounds[:, None, 0, :2] <= corners + TILE * flow.cell) & (
            bounds[:, None, 1, :2] >= corners
        )
        is_low = bounds[:, None, 0, 2] < tops + TILE * flow.cell
        is_met = (is_over.all(axis=2) & is_low).any(axis=1)
        is_met |= np.array([len(flow.lattice.keys) == 0] * len(movers))
        return [each for each, met in zip(movers, is_met.tolist(), strict=True) if met]

    def _forcing(self, now: FlowInputs, near: list[Collider], seconds: float) -> Forcing:
        poses = [(each.digest, self._last_movers.get(each.key, each).digest) for each in near]
        flows = [each.flow for each in now.sources.rivers]
        movers = solids.movers(near, self._last_movers, seconds)
        given = now.sources.springs, flows, now.landed, movers
        return Forcing((now.key, *poses), now.shared, *given)
