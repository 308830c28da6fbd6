"""Everything in a scene that water or snow can hit, as of the last evaluation."""

import zlib
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any
from weakref import WeakValueDictionary

import bpy
import numpy as np
from bpy.types import Object, Scene

from ..physics.arrays import Array
from ..physics.jet.packets import SOLID, WATER
from ..physics.water.waves import WaveSurface
from ..properties.effects import HELPERS, Kind, kind_of
from . import animation, tangibility, units, visibility
from .buoyancy import water
from .meshes import Geometry, read_geometry
from .roster import roster
from .runtime import Cache

_NEVER_HIT = (Kind.SNOW, *HELPERS)
_SQUARE = Geometry(
    np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]], np.float32) / 2,
    np.array([[0, 1, 2], [0, 2, 3]], np.intc),
)
Key = tuple[int, ...]  # the owner's session_uid, then the instance's path


@dataclass(frozen=True, eq=False)
class Collider:
    owner: int  # session_uid of the object in the scene, which may be an instancer
    geometry: Geometry
    matrix: Array
    kind: int
    waves: WaveSurface | None = None  # where set, `geometry` is only the rest level

    @cached_property
    def digest(self) -> int:
        waves = self.waves.waves.tobytes() + self.waves.orbits.tobytes() if self.waves else b""
        return hash((self.owner, self.geometry.digest, zlib.crc32(self.matrix.tobytes() + waves)))

    @cached_property
    def inverse(self) -> Array:
        return np.linalg.inv(self.matrix)

    @cached_property
    def bounds(self) -> Array:
        """(2, 3), in world space."""
        bounds = self.geometry.bounds_under(self.matrix)
        if self.waves:
            bounds[:, 2] += self.waves.orbits[:, 2].sum() * np.array([-1, 1])
        return bounds


@dataclass(frozen=True, eq=False)
class Stage:
    colliders: dict[Key, Collider]
    memo: dict[object, Any] = field(default_factory=dict)  # for what others derive from it

    @cached_property
    def digest(self) -> int:
        return sum(collider.digest for collider in self.colliders.values())


@dataclass
class _Watch:
    solids: dict[Key, Collider] = field(default_factory=dict)
    instance_count: int = -1
    frame: int = 0
    has_seen_motion: bool = False
    owners: dict[int, frozenset[int]] = field(default_factory=dict)  # by collection; 0 is none
    stages: dict[int, tuple[object, Stage]] = field(default_factory=dict)
    blinking: dict[Object, bool] | None = None  # whether each was hidden in renders
    instances: dict[int, list[Collider]] | None = None  # by owner


_watches: Cache[_Watch] = Cache()
# Objects with equal meshes share one copy, and so one BVH.
_distinct: WeakValueDictionary[int, Geometry] = WeakValueDictionary()


def follow(scene: Any, depsgraph: Any) -> None:
    """Call after every evaluation, while the depsgraph still says what it changed."""
    is_new = scene.session_uid not in _watches
    watch = _watches.setdefault(scene.session_uid, _Watch())
    moved, reshaped = set(), set()
    for update in depsgraph.updates:
        block = update.id
        if isinstance(block, bpy.types.Object) and block.type not in {"LIGHT", "CAMERA"}:
            original: Any = block.original
            if kind_of(original) not in _NEVER_HIT and not water.is_generated(original):
                moved.add(original.session_uid)
                if update.is_updated_geometry:
                    reshaped.add(original.session_uid)
    count = len(depsgraph.object_instances)
    if moved and watch.frame != scene.frame_current:
        keyed = visibility.blinking(scene) if watch.blinking is None else watch.blinking
        if watch.blinking != (hidden := {obj: obj.hide_render for obj in keyed}):
            watch.blinking = hidden
            watch.owners.clear()
    if is_new or moved or count != watch.instance_count:
        if count != watch.instance_count:
            watch.owners.clear()
        solids = _scan(depsgraph, watch.solids, moved, reshaped)
        if solids != watch.solids:
            watch.has_seen_motion = not is_new and watch.frame != scene.frame_current
            watch.solids, watch.instances = solids, None
    watch.instance_count, watch.frame = count, scene.frame_current


def reconsider(scene: Any) -> None:
    """After an edit, which may have changed what is in a collection or enabled in renders."""
    if scene.session_uid in _watches:
        _watches[scene.session_uid].owners.clear()
        _watches[scene.session_uid].blinking = None


def instances_by_owner(scene: Scene) -> dict[int, list[Collider]]:
    """Empty in a scene whose colliders are not followed."""
    watch = _watches.get(scene.session_uid) or _Watch()
    if watch.instances is None:
        watch.instances = {}
        for key, solid in watch.solids.items():
            if len(key) > 1:
                watch.instances.setdefault(solid.owner, []).append(solid)
    return watch.instances


def has_seen_motion(scene: Any) -> bool:
    """Whether a change of frame has moved anything since the last edit, as nodes can."""
    return scene.session_uid in _watches and _watches[scene.session_uid].has_seen_motion


def snapshot(depsgraph: Any) -> list[Collider]:
    """Every solid now, for one use."""
    return list(_scan(depsgraph, {}, set(), set()).values())


def has_surface(obj: Any) -> bool:
    return bool(obj.type in {"MESH", "CURVE", "SURFACE", "FONT", "META"} or obj.is_instancer)


def may_collide_in_motion(obj: Any) -> bool:
    parts = obj.instance_collection.all_objects if obj.instance_collection else ()
    return has_surface(obj) and (animation.may_move(obj) or any(map(may_collide_in_motion, parts)))


def stop_following(scene: Any) -> None:
    _watches.pop(scene.session_uid, None)


def candidates(scene: Any, collection: Any) -> list[Any]:
    """The objects of `collection`, or without one, those of the scene that renders show."""
    found = collection.all_objects if collection else visibility.rendered(scene)
    return [obj for obj in found if can_be_hit(scene, obj, is_named=bool(collection))]


def can_be_hit(scene: Scene, obj: Object, is_named: bool) -> bool:
    if kind_of(obj) in _NEVER_HIT or not has_surface(obj) or tangibility.is_fog(obj):
        return False
    return is_named or not tangibility.is_only_scenery(scene, obj)


def stage_for(scene: Any, collection: Any, frame: float | None = None) -> Stage:
    """Waves are those of `frame`. All else is as it was last evaluated."""
    watch = _watches.get(scene.session_uid) or _Watch()
    uid = collection.session_uid if collection else 0
    if uid not in watch.owners:
        watch.owners[uid] = frozenset(obj.session_uid for obj in candidates(scene, collection))
    owners = watch.owners[uid]
    frame = units.current_frame(scene) if frame is None else frame
    waters = [
        (obj, water.wave_timeline(scene, obj), visibility.pose_of(scene, obj).copy())
        for obj in roster(scene)[Kind.WATER]
        if obj.session_uid in owners and water.is_generated(obj)
    ]
    inputs = (watch.solids, owners, waters and frame, [(id(t), m) for _, t, m in waters], waters)
    known = watch.stages.get(uid)
    if known and _same(known[0], inputs):
        return known[1]

    colliders = {key: solid for key, solid in watch.solids.items() if solid.owner in owners}
    for obj, timeline, matrix in waters:
        surface = WaveSurface.at(timeline, frame, np.array(matrix))
        sheet = np.diag([1.0, 1, 1, 1])
        sheet[:2, :2], sheet[:3, 3] = surface.matrix[:2, :2] * surface.size, surface.matrix[:3, 3]
        if _is_invertible(sheet):
            waves = surface if len(surface.waves) else None
            colliders[obj.session_uid,] = Collider(obj.session_uid, _SQUARE, sheet, WATER, waves)
    stage = Stage(colliders)
    stage = known[1] if known and known[1].digest == stage.digest else stage
    watch.stages[uid] = inputs, stage
    return stage


def _same(old: Any, new: Any) -> bool:
    """The last item only keeps the timelines alive, so that their ids are not reused."""
    return bool(old[0] is new[0] and old[1] is new[1] and old[2:4] == new[2:4])


def _is_invertible(matrix: Array) -> bool:
    return bool(np.isfinite(matrix).all() and abs(np.linalg.det(matrix)) > 1e-24)


def _scan(
    depsgraph: Any, before: dict[Key, Collider], moved: set[int], reshaped: set[int]
) -> dict[Key, Collider]:
    solids = {}
    read: dict[int, Geometry] = {}  # by the address of the evaluated mesh
    is_intangible: dict[int, bool] = {}  # by the object that is instanced
    for instance in depsgraph.object_instances:
        obj = instance.object
        if obj.type != "MESH" or not instance.show_self:
            continue
        owner = (instance.parent if instance.is_instance else obj).original
        uid, source = owner.session_uid, obj.original.session_uid
        key = (uid, source, *instance.persistent_id) if instance.is_instance else (uid,)
        old = before.get(key)
        if old and uid not in moved and source not in moved:
            solids[key] = old
            continue
        if kind_of(owner) in _NEVER_HIT or water.is_generated(owner):
            continue
        if instance.is_instance:  # which `candidates` knows only by its owner
            if source not in is_intangible:
                is_intangible[source] = tangibility.is_intangible_instance(obj.original, owner)
            if is_intangible[source]:
                continue
        if old and uid not in reshaped and source not in reshaped:
            geometry = old.geometry
        else:
            address = obj.data.as_pointer()
            if address not in read:
                fresh = read_geometry(obj)
                read[address] = _distinct.setdefault(fresh.digest, fresh)
            geometry = read[address]
        matrix = np.array(instance.matrix_world)
        if (
            len(geometry.triangles)
            and np.isfinite(geometry.bounds).all()
            and _is_invertible(matrix)
        ):
            solid = Collider(
                uid, geometry, matrix, WATER if kind_of(owner) == Kind.WATER else SOLID
            )
            solids[key] = old if old and old.digest == solid.digest else solid
    return solids
