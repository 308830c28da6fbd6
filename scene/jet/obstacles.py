"""Splits the colliders into what stands still and what moves, as one jet's recording needs it."""

from functools import partial
from typing import NamedTuple
from weakref import WeakKeyDictionary

from bpy.types import Object

from ...physics.hits import WATER
from ...physics.jet.emitter import Nozzle
from ...physics.jet.recording import Obstacles
from ..access import objects
from ..colliders.raycast import Caster, Clearance
from ..colliders.snapshots import NOTHING, Snapshot
from ..colliders.solids import Collider, Key, Solid


class _Split(NamedTuple):
    moving_keys: frozenset[Key]
    still_digest: int
    still: Caster
    moving: Caster | None
    everything: Caster
    rigid: Caster


# For each snapshot, its last split and what that was of. Jets that share colliders share the work.
_splits: WeakKeyDictionary[Snapshot, tuple[object, _Split]] = WeakKeyDictionary()


def family_of(nozzle: Object) -> frozenset[int]:
    """What the nozzle is mounted on: its ancestors, and the other children of its parent."""
    family = {*(nozzle.parent.children if nozzle.parent else ()), *objects.ancestors(nozzle)}
    return frozenset(obj.session_uid for obj in family)


class Watcher:
    """Follows the colliders. Each counts as moving from the first frame in which it changes."""

    def __init__(self, first: Snapshot) -> None:
        self._moving: frozenset[Key] = frozenset()
        self._before = first

    def advance(
        self, now: Snapshot, nozzle: Nozzle, family: frozenset[int], since: float, frame_time: float
    ) -> Obstacles:
        key = (self._before.digest, self._moving, since if self._moving else None)
        if now not in _splits or _splits[now][0] != key:
            _splits[now] = key, self._split(now, since, frame_time)
        split = _splits[now][1]
        self._moving, self._before = split.moving_keys, now
        clearance = Clearance(family, nozzle.position, nozzle.forward)
        return Obstacles(
            still=partial(split.still.cast, clearance=clearance),
            moving=partial(split.moving.cast, clearance=clearance) if split.moving else None,
            everything=partial(split.everything.cast, clearance=Clearance()),
            rigid=partial(split.rigid.cast, clearance=Clearance()),
            still_key=split.still_digest,
        )

    def _split(self, now: Snapshot, since: float, frame_time: float) -> _Split:
        pairs = {}
        for key in now.keys_that_may_differ(self._before) | self._moving:
            solid, earlier = now.get(key), self._before.get(key)
            if solid and (key in self._moving or _differs(solid, earlier)):
                pairs[key] = solid, earlier or solid
        still = Snapshot(now.index, now.changes | dict.fromkeys(pairs))
        moving = list(pairs.values())
        return _Split(
            self._moving.union(pairs),
            still.digest,
            Caster(still),
            Caster(NOTHING, moving, since, frame_time) if moving else None,
            Caster(still, moving, since, frame_time),
            Caster(still, [pair for pair in moving if not _bends(*pair)], since, frame_time),
        )


def _bends(now: Solid, before: Solid) -> bool:
    if not (isinstance(now, Collider) and isinstance(before, Collider)):
        return False
    return now.kind == WATER or now.geometry.digest != before.geometry.digest


def _differs(now: Solid, before: Solid | None) -> bool:
    has_waves = isinstance(now, Collider) and now.waves and len(now.waves.waves) > 0
    return has_waves or before is None or before.digest != now.digest
