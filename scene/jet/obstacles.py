"""Splits the stage into what stands still and what moves, as one jet's recording needs it."""

from functools import partial
from typing import Any

from ...physics.jet.emitter import Nozzle
from ...physics.jet.recording import Obstacles
from ..raycast import Caster, Clearance
from ..stage import Key, Stage


def family_of(nozzle: Any) -> frozenset[int]:
    """What the nozzle is mounted on: its ancestors, and the other children of its parent."""
    family = set(nozzle.parent.children if nozzle.parent else ())
    while nozzle := nozzle.parent:
        family.add(nozzle)
    return frozenset(obj.session_uid for obj in family)


class Watcher:
    """A collider counts as moving from the first frame in which it is seen to change."""

    def __init__(self, stage: Stage) -> None:
        self.moving: frozenset[Key] = frozenset()
        self._stage = stage

    def advance(
        self, stage: Stage, nozzle: Nozzle, family: frozenset[int], since: float, frame_time: float
    ) -> Obstacles:
        # Jets that share colliders share this work.
        key = (self._stage.digest, self.moving, since if self.moving else None)
        if key not in stage.memo:
            stage.memo.clear()
            stage.memo[key] = self._split(stage, since, frame_time)
        self.moving, still, still_key, moving, everything = stage.memo[key]
        self._stage = stage
        clearance = Clearance(family, nozzle.position, nozzle.forward)
        return Obstacles(
            still=partial(still.cast, clearance=clearance),
            moving=moving and partial(moving.cast, clearance=clearance),
            everything=partial(everything.cast, clearance=Clearance()),
            still_key=still_key,
        )

    def _split(self, stage: Stage, since: float, frame_time: float) -> tuple[Any, ...]:
        now, before = stage.colliders, self._stage.colliders
        keys = self.moving.union(
            key
            for key, collider in now.items()
            if collider.waves or key not in before or before[key].digest != collider.digest
        )
        still = [collider for key, collider in now.items() if key not in keys]
        moved = [key for key in sorted(keys) if key in now]
        moving, earlier = [now[key] for key in moved], [before.get(key, now[key]) for key in moved]
        return (
            keys,
            Caster(still),
            sum(collider.digest for collider in still),
            Caster(moving, earlier, since, frame_time) if moved else None,
            Caster(still + moving, still + earlier, since, frame_time),
        )
