"""Gathers what a vessel's step reads of the scene. What all of them share is read once a frame."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from bpy.types import Collection, Object, Scene

from ...physics.arrays import Array, transform
from ...physics.hits import SOLID, Cast, Hits
from ...physics.impacts import IMPACT, ImpactKind, Impacts, id_of
from ...physics.meshes.boxes import bounds_under
from ...physics.vessels.interior import Interior
from ...physics.vessels.vessel import Conditions, is_regular
from ...physics.water.basin import Basin
from ...properties.effects import effect
from ...properties.kinds import Kind
from .. import water
from ..access import objects, timing, units, visibility
from ..access.members import members_of
from ..access.narrow import some
from ..access.state import Memo, Part
from ..colliders import following, shelter
from ..colliders.raycast import Caster, Clearance
from ..colliders.solids import Collider, colliders_in
from . import stoppers

_FELT = 0.002  # of a vessel's box: that of a solid which displaces enough to count
_SOLID_COLUMNS = 48
_SOLIDS_KEPT = 64
_NO_IMPACTS = np.empty(0, IMPACT)


class VesselInputs(NamedTuple):
    """What comes in is not in the digest. Its sources have theirs, and are in the key."""

    conditions: Conditions
    shared: "Shared"
    digest: int


class _Near(NamedTuple):
    key: tuple[int, bytes, Interior]
    box: Array  # (2, 3) round the vessel
    solids: list[tuple[Basin, Array]]
    digest: int
    is_stoppered: bool


_shared: Part["Shared"] = Part(lambda scene: Shared(scene, lambda *_: _NO_IMPACTS, []))
_near: Memo[_Near] = Memo()  # by water
_insides: Part[dict[int, Basin]] = Part(lambda _: {})  # by the digest of a mesh


class Shared:
    """One frame. Vessels take what landed in the frame before, so their order does not matter."""

    def __init__(self, scene: Scene, impacts: Impacts, vessels: list[Object]) -> None:
        self._scene, self._impacts, self.frame = scene, impacts, timing.frame(scene)
        self.time, self.gravity = self.frame / units.frame_rate(scene), water.gravity_for(scene)
        self.poses = {obj: np.array(visibility.pose_of(scene, obj), float) for obj in vessels}
        self.earlier_poses = self.poses
        self._casts: dict[Collection | None, Cast] = {}

    @cached_property
    def rain(self) -> tuple[float, Array]:
        """m/s, and the direction that it comes from."""
        rain = water.rainfall(self._scene, np.array([self.frame]))
        return float(rain.rate[0]), rain.sky

    @cached_property
    def caught(self) -> dict[Object, Array]:
        """Of vessels that stand in one another, the smallest takes what falls into both."""
        fps = units.frame_rate(self._scene)
        landed = self._impacts((self.frame - 2) / fps, (self.frame - 1) / fps)
        is_a_drip = (landed["kind"] == ImpactKind.SPRAY) & ~np.isin(landed["source"], self.waters)
        landed = landed[(landed["kind"] == ImpactKind.JET) | is_a_drip]
        found, is_free = {}, np.ones(len(landed), bool)
        for obj in sorted(self.poses, key=water.width_of) if len(landed) else ():
            pose = self.earlier_poses.get(obj, self.poses[obj])
            if (is_caught := is_free & water.land_within(obj, pose, landed)).any():
                is_free &= ~is_caught
                found[obj] = landed[is_caught]
        return found

    @cached_property
    def containers(self) -> Array:
        """By `id_of`."""
        return np.array([id_of(some(obj.parent).session_uid) for obj in self.poses])

    @cached_property
    def waters(self) -> Array:
        """By `id_of`."""
        return np.array([id_of(obj.session_uid) for obj in members_of(self._scene)[Kind.WATER]])

    def cast_at(self, colliders: Collection | None) -> Cast:
        def cast(paths: Array, times: Array) -> Hits:
            if colliders not in self._casts:
                caster = Caster(following.snapshot(self._scene, colliders))
                self._casts[colliders] = partial(caster.cast, clearance=Clearance())
            return self._casts[colliders](paths, times)

        return cast


def begin_frame(scene: Scene, impacts: Impacts, vessels: list[Object]) -> None:
    last, now = _shared.of(scene), Shared(scene, impacts, vessels)
    if last.frame == now.frame - 1:
        now.earlier_poses = last.poses
    _shared.put(scene, now)


def interior_of(obj: Object) -> Interior:
    return some(water.interior_of(obj))


def read(scene: Scene, obj: Object) -> VesselInputs:
    shared, own = _shared.of(scene), effect(obj).water
    pose, is_free = shared.poses[obj], water.pours(obj)
    near = _solids_near(scene, obj, pose)
    rain = _rain_on(scene, obj, pose) if is_free and water.rains(scene) else 0.0
    solids, level = (near.solids, None) if is_free else ([], own.level)
    conditions = Conditions(
        shared.time, pose, shared.gravity, solids, own.drain, rain, level, near.is_stoppered
    )
    return VesselInputs(conditions, shared, hash((pose.tobytes(), near.digest, *conditions[4:])))


def box_of(obj: Object) -> Array:
    """(2, 3), as it was last read."""
    return _near[obj.session_uid].box


def _solids_near(scene: Scene, obj: Object, pose: Array) -> _Near:
    """The same list for as long as they are the same."""
    snapshot, known = (
        following.solids(scene, effect(obj).water.colliders),
        _near.get(obj.session_uid),
    )
    key = snapshot.digest, pose.tobytes(), (interior := interior_of(obj))
    if known and known.key == key:
        return known
    box = bounds_under(np.nan_to_num(pose), stoppers.reach_of(interior))

    def is_wanted(bounds: Array) -> Array:
        common = np.minimum(bounds[:, 1], box[1]) - np.maximum(bounds[:, 0], box[0])
        return np.asarray(np.maximum(common, 0).prod(axis=1) > _FELT * np.ptp(box, axis=0).prod())

    holders = {each.session_uid for each in objects.ancestors(obj)}

    def others(test: Callable[[Array], Array]) -> list[Collider]:
        found = colliders_in(snapshot.solids(test), test) if is_regular(pose) else ()
        return [each for each in found if each.kind == SOLID and each.owner not in holders]

    solids, is_stoppered = others(is_wanted), stoppers.is_stoppered(interior, pose, others)
    digest = hash(tuple(sorted(each.digest for each in solids)))
    is_same = known and known.digest == digest and (not solids or known.key[1:] == key[1:])
    placed = known.solids if known and is_same else [_placed(scene, s, pose) for s in solids]
    _near[obj.session_uid] = _Near(key, box, placed, digest, is_stoppered)
    return _near[obj.session_uid]


def _placed(scene: Scene, solid: Collider, pose: Array) -> tuple[Basin, Array]:
    known, mesh = _insides.of(scene), solid.geometry
    if mesh.digest not in known:
        if len(known) > _SOLIDS_KEPT:
            known.clear()
        known[mesh.digest] = Basin(mesh.vertices, mesh.without_twins, _SOLID_COLUMNS)
    return known[mesh.digest], solid.inverse @ pose


def _rain_on(scene: Scene, obj: Object, pose: Array) -> float:
    """By the share of a few points over its mouth that the sky reaches."""
    (rate, sky), rain = _shared.of(scene).rain, effect(water.rains(scene)[0]).snow
    if not (rate and rain.shelter and is_regular(pose)):
        return rate
    points = transform(pose, interior_of(obj).rim.across)
    roofs = following.solids(scene, rain.colliders)
    return rate * float(shelter.is_clear(roofs, sky, points).mean())
