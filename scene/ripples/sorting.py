"""Sorts the solids at a water's surface into movers, which stir it, and walls, which reflect it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import compress

import numpy as np
from bpy.types import Collection, Object, Scene

from ...physics.arrays import Array, transform
from ...physics.hits import SOLID, Cast, cast_at_nothing
from ...physics.ripples.conditions import Conditions
from ...physics.ripples.movers import Mover
from ...physics.ripples.solver import cells_for
from ...physics.ripples.walls import waterline
from ...properties.effects import carries, kind_of
from ...properties.kinds import Kind
from ..access import animation, motion, objects
from ..access.members import members_of
from ..colliders import following, listing
from ..colliders.raycast import Caster, Clearance
from ..colliders.snapshots import Snapshot
from ..colliders.solids import Collider, Key, Solid, bounds_of, colliders_in
from .assemblies import Assembly

_LOOSEST = 3  # of its largest part: a family that is any wider is not one assembly
_DEEPEST = 3  # of its own size, below which a solid leaves the surface alone
_LONGEST_PLUNGE = 1.0  # m that a small one may sink in the frame that it enters, and be noticed
_SETTLING = 0.25  # s for which a mover must stand still, to be a wall again
_SPRAY_REACH = np.array([[-3, -3, -3], [3, 3, 6]])  # m beyond the surface's box, below and above
_CROWD = 30  # movers, above which they share coarser ripples, and so need fewer points
_LARGEST_IN_A_STREAM = 20  # m. Anything larger is a bank, which the current runs along


@dataclass(frozen=True)
class Near:
    """The solids at one water's surface, at one frame."""

    snapshot: Snapshot
    slab: Array  # (2, 3): the box that holds the surface
    colliders: dict[Solid, list[Collider]]
    in_reach: set[Key]  # those, and any others that its spray may meet
    digest: int


def near(snapshot: Snapshot, slab: Array, last: Near | None) -> Near:
    known = last.colliders if last and np.array_equal(last.slab, slab) else {}
    if last and known and last.snapshot is snapshot:
        return last

    def is_near(bounds: Array) -> Array:
        low, high = bounds[:, 0], bounds[:, 1].copy()
        high[:, 2] += np.maximum(_DEEPEST * (high - low).min(axis=1), _LONGEST_PLUNGE)
        return ((low <= slab[1]) & (high >= slab[0])).all(axis=1)

    def may_meet(bounds: Array) -> Array:
        low, high = slab + _SPRAY_REACH
        return is_near(bounds) | ((bounds[:, 0] <= high) & (bounds[:, 1] >= low)).all(axis=1)

    met = [each for each in snapshot.solids(may_meet) if each.kind == SOLID]
    solids = compress(met, is_near(bounds_of(met)).tolist())
    found = {each: known.get(each) or list(colliders_in([each], is_near)) for each in solids}
    return Near(snapshot, slab, found, {e.key for e in met}, sum(e.digest for e in met))


class SolidSorter:
    """Follows the solids through a run. One is a wall except while it moves."""

    def __init__(self, first: Near) -> None:
        self.last = self._before_last = first
        self._assemblies: dict[Key, Assembly] = {}  # by each of its solids
        self._families: dict[int, list[int]] | None = None
        self._walls: list[Collider] = []
        self._bounds = np.empty((0, 2, 3))
        self._waterlines: dict[Collider, Array] = {}
        self._level = np.inf

    def movers(
        self,
        scene: Scene,
        collection: Collection | None,
        now: Near,
        conditions: Conditions,
    ) -> list[Mover]:
        """Call it once for each frame."""
        long_before = _Finder(self._before_last)
        last = self._before_last = self.last
        self.last = now
        floating = {obj.session_uid for obj in members_of(scene)[Kind.FLOATER]}
        found, before, is_flowing = _Finder(now), _Finder(last), bool(conditions.current.any())
        widest = is_flowing * min(_LARGEST_IN_A_STREAM, np.ptp(now.slab, axis=0)[:2].min() / 2)
        assemblies, walls = {}, []
        covers = _covers(scene)
        for solid, colliders in now.colliders.items():
            if solid.owner in covers:
                continue
            may_stir = solid not in last.colliders or solid.owner in floating or is_flowing
            for each in colliders:
                assembly = self._assemblies.get(each.key)
                if not assembly and may_stir:
                    earlier = before(each.key)
                    has_moved = earlier is not None and earlier.digest != each.digest
                    is_small = np.ptp(each.bounds, axis=0)[:2].max() < widest
                    if has_moved or is_small or each.owner in floating:
                        assembly = self._assembly_of(scene, collection, each)
                if assembly is None:
                    walls.append(each)
                elif assembly not in assemblies:
                    members = list(filter(None, map(found, assembly.keys)))
                    if not assembly.fits(members):
                        assembly = self._assembly_of(scene, collection, each)
                        members = list(filter(None, map(found, assembly.keys)))
                    assemblies[assembly] = members
        walls = [each for each in walls if each.key not in self._assemblies]
        if walls != self._walls:
            self._walls, self._bounds = (
                walls,
                np.reshape([each.bounds for each in walls], (-1, 2, 3)),
            )
            self._waterlines = {e: self._waterlines[e] for e in walls if e in self._waterlines}
        movers, thinning = [], 4 if len(assemblies) > _CROWD else 1
        cells = cells_for(np.array([each.size for each in assemblies]), conditions).tolist()
        for (assembly, members), cell in zip(assemblies.items(), cells, strict=True):
            earlier_members = list(filter(None, map(before, assembly.keys)))
            if not assembly.fits(earlier_members):
                earlier_members = members
            then = long_before(assembly.keys[0]) or earlier_members[0]
            fell = float(then.matrix[2, 3] - earlier_members[0].matrix[2, 3])
            is_still = members == earlier_members and not (assembly.body or is_flowing)
            assembly.still_for = is_still * (assembly.still_for + conditions.frame_time)
            for key in assembly.keys if assembly.still_for > _SETTLING else ():
                self._assemblies.pop(key, None)
            movers.append(assembly.mover(members, earlier_members, fell, cell, thinning))
        return list(filter(None, movers))

    def walls_in(
        self, level: float, leeway: float, box: Array
    ) -> tuple[object, Callable[[], Array]]:
        """As `Conditions.walls_in`. They are cut anew once the level has moved by `leeway`."""
        if abs(level - self._level) > leeway:
            self._level, self._waterlines = level, {}
        region = np.column_stack([box, [self._level] * 2])
        is_within = ((self._bounds[:, 0] <= region[1]) & (self._bounds[:, 1] > region[0])).all(
            axis=1
        )
        within = [self._walls[row] for row in np.flatnonzero(is_within)]
        key = (self._level, sum(each.digest for each in within)) if within else None
        return key, partial(self._segments, within)

    def cast_past(self, now: Near, mover: Key | None) -> Cast:
        """As `Conditions.cast_past`. Other solids are taken to stay where they are."""
        own = self._assemblies[mover].keys if mover in self._assemblies else []
        if now.in_reach.issubset(own):
            return cast_at_nothing
        return partial(Caster(now.snapshot.changed(dict.fromkeys(own))).cast, clearance=Clearance())

    def _segments(self, walls: list[Collider]) -> Array:
        for each in walls:
            if each not in self._waterlines:
                vertices = transform(each.matrix, each.geometry.vertices)
                cut = waterline(vertices, each.geometry.triangles, vertices[:, 2] - self._level)
                self._waterlines[each] = cut[:, :, :2]
        return np.concatenate([np.empty((0, 2, 2)), *map(self._waterlines.__getitem__, walls)])

    def _assembly_of(
        self,
        scene: Scene,
        collection: Collection | None,
        collider: Collider,
    ) -> Assembly:
        shown = listing.listing_for(scene, collection).shown
        if self._families is None:
            self._families = {}
            for uid, obj in shown.items():
                if obj.parent:
                    self._families.setdefault(_head_of(obj).session_uid, []).append(uid)
        head = _head_of(shown[collider.owner])
        owners = {head.session_uid, collider.owner, *self._families.get(head.session_uid, ())}
        members = following.colliders_of(scene, sorted((owners & shown.keys()) - _covers(scene)))
        bounds = np.array([each.bounds for each in [collider, *members]])
        is_loose = np.ptp(bounds, axis=(0, 1)).max() > _LOOSEST * np.ptp(bounds, axis=1).max()
        if is_loose or collider.key not in {each.key for each in members}:
            members = [collider]
        assembly = Assembly(members)
        if head.rigid_body and animation.is_simulated(head) and not head.rigid_body.kinematic:
            assembly.mass = max(head.rigid_body.mass, 1e-6)
        assembly.body = head.session_uid if carries(head, Kind.FLOATER) else 0
        self._assemblies |= dict.fromkeys(assembly.keys, assembly)
        return assembly


class _Finder:
    """A solid by its key, which may be one of a scatter."""

    def __init__(self, solids: Near) -> None:
        self._near = solids
        self._scattered: dict[Key, Collider] | None = None

    def __call__(self, key: Key) -> Collider | None:
        if isinstance(found := self._near.snapshot.get(key), Collider):
            return found
        if self._scattered is None:
            self._scattered = {e.key: e for some in self._near.colliders.values() for e in some}
        return self._scattered.get(key)


def _covers(scene: Scene) -> set[int]:
    """Lying snow stirs no water. Each new track in it would have its boat sampled afresh."""
    return {obj.session_uid for obj in members_of(scene)[Kind.COVER]}


def _head_of(obj: Object) -> Object:
    """The body that carries it, or else the highest of its parents that moves."""
    line = [obj, *objects.ancestors(obj)]
    bodies = (
        each for each in line if kind_of(each) == Kind.FLOATER or animation.is_simulated(each)
    )
    return next(bodies, None) or next(filter(motion.may_move, reversed(line)), obj)
