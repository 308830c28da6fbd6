"""Turns a nozzle toward an object, and keys bursts."""

from functools import partial

import numpy as np
from bpy.types import Context, Object, Scene
from mathutils import Matrix, Vector

from ...physics.arrays import Array, length, transform, unit
from ...physics.errors import Refusal
from ...physics.hits import MISS
from ...physics.jet import tracing
from ...physics.jet.aim import aim, cores, stream_along
from ...physics.meshes import surface
from ...properties.effects import effect
from ..access import animation, objects, timing, units
from ..access.narrow import scene_of
from ..access.state import Memo
from ..colliders import following
from ..colliders.raycast import Caster, Clearance
from ..colliders.reading import solids_now
from ..colliders.snapshots import Index, Snapshot
from ..colliders.solids import Solid, colliders_in
from . import nozzles
from .obstacles import family_of

_CANDIDATES, _MOST_TRIED = 600, 12  # points on the target's surface
_foreseen: Memo[tuple[object, tuple[Array, Array]]] = Memo()  # by jet, with what it was made from


def aim_at(context: Context, obj: Object, target: Object, high: bool) -> None:
    """Aims a nozzle at the target's middle, or at its surface if the middle is a gap."""
    objects.require_local(obj)
    if mesh := effect(obj).jet.nozzles:
        cause = f'"{obj.name}" fires along the normals of "{mesh.name}"'
        raise Refusal(f"{cause}, so it cannot be aimed")
    scene, solids = scene_of(context), solids_now(context, [target])
    nozzle, gravity = nozzles.nozzle_now(scene, obj), units.gravity(scene)
    cast = partial(Caster(Snapshot(Index(solids))).cast, clearance=Clearance())
    middle = np.array(target.matrix_world @ Vector(np.mean(target.bound_box, axis=0)), float)
    if solids and target.is_instancer:
        corners = np.vstack([solid.bounds for solid in solids])
        middle = (corners.min(axis=0) + corners.max(axis=0)) / 2

    def toward(point: Array) -> Array:
        return aim(nozzle.settings, nozzle.position, tuple(point), gravity, high)

    def hits(direction: Array) -> bool:
        stream = stream_along(nozzle.settings, nozzle.position, direction, gravity)
        tracing.plan(stream, cast, cast)
        return bool(stream["kind"][0] != MISS)

    try:
        direction = toward(middle)
        if solids and not hits(direction):
            others = map(toward, _aim_points(solids, middle, unit(middle - nozzle.position)))
            direction = next(filter(hits, others), direction)
    except Refusal as refusal:
        raise Refusal(f'"{obj.name}" cannot hit "{target.name}": {refusal}') from None
    location, _, scale = obj.matrix_world.decompose()
    # X stays level, so that a fan opens sideways.
    rotation = Vector((direction * np.sign(scale.z)).tolist()).to_track_quat("Z", "Y")
    obj.matrix_world = Matrix.LocRotScale(location[:], rotation, scale[:])


def foreseen(scene: Scene, obj: Object) -> tuple[Array, Array]:
    """The paths (n, k, 3) that water fired now would take, and those of its packets that hit."""
    nozzle, gravity = nozzles.nozzle_now(scene, obj), units.gravity(scene)
    colliders = following.snapshot(scene, effect(obj).jet.colliders)
    known = _foreseen.get(obj.session_uid)
    if known is None or known[0] != (nozzle, gravity, colliders.digest):
        packets = cores(nozzle, gravity)
        clearance = Clearance(family_of(obj), nozzle.position, nozzle.forward)
        cast = partial(Caster(colliders).cast, clearance=clearance)
        paths = np.empty((0, 2, 3))
        if len(packets):
            tracing.plan(packets, cast, cast)
            paths = tracing.rays(packets, np.zeros(len(packets)), packets["flight"])[0]
        found = paths, packets[packets["kind"] != MISS]
        known = _foreseen[obj.session_uid] = (nozzle, gravity, colliders.digest), found
    return known[1]


def _aim_points(solids: list[Solid], middle: Array, approach: Array) -> Array:
    """Points on the surface, best first: facing the water, and near the middle."""
    placed = colliders_in(solids)
    meshes = [(transform(c.matrix, c.geometry.vertices), c.geometry.triangles) for c in placed]
    points, normals = surface.scatter(*surface.combine(meshes), _CANDIDATES)
    aside = length(points - middle)
    merit = abs(normals @ approach) - 0.2 * aside / (aside.max() + 1e-30)
    return points[np.argsort(-merit)[:_MOST_TRIED]]


def fire(scene: Scene, obj: Object, duration: float) -> None:
    """Keys `emit` on for `duration` seconds. The first burst also keys it off beforehand."""
    jet, path, first = effect(obj).jet, nozzles.PREFIX + "emit", timing.frame(scene)
    last = first + max(round(duration * units.frame_rate(scene)), 1)
    curves = animation.curves_under(obj, path)
    # A burst that runs into another one ends with it.
    keys = [(last, bool(curves and curves[0].evaluate(last) > 0.5)), (first, True)]
    if not curves or curves[0].range()[0] >= first:
        keys.insert(0, (first - 1, False))
    for curve in curves:
        for key in reversed(curve.keyframe_points):
            if first < key.co.x < last:
                curve.keyframe_points.remove(key)
    for frame, is_on in keys:
        jet.emit = is_on
        obj.keyframe_insert(path, frame=frame)
