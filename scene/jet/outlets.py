"""The many nozzles of a fountain: one on each vertex of a mesh."""

from dataclasses import dataclass, replace

import numpy as np
from bpy.types import Mesh, Object, Scene

from ...physics.arrays import Array, cross, length, mix, transform, unit
from ...physics.jet.emitter import DELAYED, MAX_NOZZLES, Nozzle, Outlets
from ...properties.effects import effect
from ..access import animation, motion, objects, units, visibility
from ..access.evaluation import Evaluation
from ..access.meshes import read_vertices
from ..access.narrow import mesh_of, some
from ..access.state import Memo

_PREFIX = "waterworks.jet."


@dataclass(frozen=True, eq=False)
class _Shape:
    count: int
    vertices: Array  # in the mesh's own space; none if there are too many
    normals: Array


_shapes: Memo[_Shape] = Memo()  # by the object that is the mesh
_poses: Memo[tuple[object, Array]] = Memo()  # by jet


def follow(evaluation: Evaluation, jets: list[Object]) -> None:
    for obj in filter(None, {effect(jet).jet.nozzles for jet in jets}):
        updated = evaluation.updated
        if obj.session_uid not in _shapes or updated is None or obj in updated:
            copy = objects.evaluated_copy(obj, evaluation.depsgraph)
            _shapes[obj.session_uid] = _read(copy or obj)


def why_shut(jet: Object) -> str:
    obj = effect(jet).jet.nozzles
    count = _shape_of(obj).count if obj else 1
    if obj is None or 0 < count <= MAX_NOZZLES:
        return ""
    if count == 0:
        return f'"{obj.name}" has no vertices for "{jet.name}" to fire from'
    limit = f'"{jet.name}" takes {MAX_NOZZLES} nozzles at most'
    return f'"{obj.name}" has {count:,} vertices, and {limit}'


def are_foreseen(jet: Object) -> bool:
    """Whether keys alone tell where a jet's outlets are at any frame."""
    obj = effect(jet).jet.nozzles
    if obj is None or not motion.may_move(obj):
        return True
    is_rigid = obj.type != "MESH" or not (obj.modifiers or mesh_of(obj).shape_keys)
    return is_rigid and not animation.is_simulated(obj) and animation.pose_at(obj, 0) is not None


def fitted(scene: Scene, jet: Object, nozzle: Nozzle, frame: int, is_now: bool) -> Nozzle:
    """Adds the outlets at `frame` to `nozzle`, which is the jet's own at that frame."""
    own = effect(jet).jet
    obj, align = some(own.nozzles), own.align
    if not is_now:
        align = float(animation.sample(own, _PREFIX, ["align"], np.array([frame]))["align"][0])
    matrix = visibility.pose_of(scene, obj) if is_now else animation.keyed_pose(obj, frame)
    key = _shape_of(obj), matrix.copy(), align, nozzle.forward
    known = _poses.get(jet.session_uid)
    if known is None or known[0] != key:
        placed = _placed(key[0], np.array(matrix, float), align, nozzle)
        known = _poses[jet.session_uid] = key, placed
    poses, delayed = known[1], {}
    if len(poses) == 0:
        return replace(nozzle, settings=replace(nozzle.settings, emit=False))
    if own.delay and jet.animation_data:
        keyed = {curve.data_path for curve in animation.curves_under(jet, _PREFIX)}
        frames = frame - np.arange(len(poses)) * own.delay * units.frame_rate(scene)
        names = [name for name in DELAYED if _PREFIX + name in keyed]
        delayed = animation.sample(own, _PREFIX, names, frames)
    return replace(nozzle, outlets=Outlets(poses, delayed))


def _shape_of(obj: Object) -> _Shape:
    return _shapes.get(obj.session_uid) or _read(obj)


def _read(obj: Object) -> _Shape:
    mesh = obj.data
    count = len(mesh.vertices) if isinstance(mesh, Mesh) else 0
    if not (isinstance(mesh, Mesh) and count <= MAX_NOZZLES):
        return _Shape(count, np.empty((0, 3)), np.empty((0, 3)))
    normals = np.empty((count, 3), np.float32)
    mesh.vertex_normals.foreach_get("vector", normals.ravel())
    return _Shape(count, read_vertices(mesh), normals)


def _placed(shape: _Shape, matrix: Array, align: float, nozzle: Nozzle) -> Array:
    """The outlets' poses (n, 3, 3). Sideways is level, so a ring of sheets makes a round one."""
    own = np.array(nozzle.forward)
    normals = unit(np.nan_to_num(shape.normals) @ np.linalg.pinv(np.nan_to_num(matrix[:3, :3])))
    forward = mix(normals, own, align)
    forward = np.where(length(forward)[:, None] > 1e-6, unit(forward), own)
    sideways = cross(np.array([[0, 0, 1.0]]), forward)
    sideways = np.where(length(sideways)[:, None] > 1e-4, unit(sideways), (1, 0, 0))
    poses = np.stack([transform(matrix, shape.vertices), forward, sideways], axis=1)
    return poses[(abs(poses) < 1e9).all(axis=(1, 2))]
