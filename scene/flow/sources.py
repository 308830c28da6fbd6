"""Reads the sources of a scene's flowing water, as they are now."""

import zlib

import numpy as np
from bpy.types import Curve, Depsgraph, Object, Scene

from ...physics.arrays import Array, transform
from ...physics.flow.sections import Triangles
from ...physics.flow.sources import Block, River, Sources, Spring
from ...properties.effects import effect
from ...properties.kinds import SOURCES, Kind
from .. import water
from ..access import animation, objects, timing
from ..access.evaluation import Evaluation
from ..access.members import members_of
from ..access.meshes import read_geometry, read_vertices
from ..access.state import Part
from . import channels

_FARTHEST = 1e6  # m from the origin

# By object: a river's points or a block's triangles, in the world and as at the first frame.
_shapes: Part[dict[int, Array | Triangles]] = Part(lambda _: {})


def flowing_water(scene: Scene) -> Object | None:
    """The one that all sources feed. Of a water and its copy, that is the first by name."""
    found = filter(water.flows, members_of(scene)[Kind.WATER])
    return min(found, key=lambda obj: (len(obj.name), obj.name), default=None)


def water_of(source: Object) -> Object | None:
    return next(filter(None, map(flowing_water, source.users_scene)), None)


def all_of(scene: Scene) -> list[Object]:
    return [obj for kind in SOURCES for obj in members_of(scene)[kind]]


def follow(scene: Scene, evaluation: Evaluation) -> None:
    found, known = members_of(scene), _shapes.of(scene)
    is_due = evaluation.may_follow_an_edit or timing.frame(scene) <= timing.start(scene)
    for kind, read in ((Kind.RIVER, points_of), (Kind.RELEASE, _triangles_of)):
        for obj in (obj for obj in found[kind] if is_due or obj.session_uid not in known):
            known[obj.session_uid] = read(obj, evaluation.depsgraph)


def read(scene: Scene) -> Sources:
    found, shapes = members_of(scene), _shapes.of(scene)
    rivers, blocks = [], []
    for obj in found[Kind.RIVER]:
        own, points = effect(obj).river, shapes.get(obj.session_uid)
        if isinstance(points, np.ndarray) and not why_unfit(obj, points):
            cut = tuple(each.session_uid for each in channels.grounds_of(scene, obj))
            rivers.append(
                River(obj.name, points, own.width, own.depth, own.flow, own.has_outlet, cut)
            )
    for obj in found[Kind.RELEASE]:
        mesh = shapes.get(obj.session_uid)
        if isinstance(mesh, Triangles) and len(mesh.corners):
            blocks.append(Block(obj.name, mesh))
    springs = (_spring(obj) for obj in found[Kind.SPRING])
    return Sources([each for each in springs if _is_near(each.place)], rivers, blocks)


def at_their_most(scene: Scene, given: Sources) -> Sources:
    """Each at its strongest in the shot, and a spring as its radius is at the first frame."""
    first, _, last = timing.span(scene)
    frames, springs = np.linspace(first, last, min(last - first + 1, 250)), []
    for obj in members_of(scene)[Kind.SPRING]:
        keyed = animation.sample(
            effect(obj).spring, "waterworks.spring.", ["flow", "radius"], frames
        )
        springs.append(Spring(obj.name, (), keyed["flow"].max(), keyed["radius"][0]))
    most = {
        obj.name: animation.sample(effect(obj).river, "waterworks.river.", ["flow"], frames)["flow"]
        for obj in members_of(scene)[Kind.RIVER]
    }
    rivers = [river._replace(flow=most[river.name].max()) for river in given.rivers]
    return given._replace(springs=springs, rivers=rivers)


def shapes_digest(given: Sources) -> int:
    """Of all that holds for a whole run. Names are left out, as they may change."""
    rivers = [(zlib.crc32(r.points.tobytes()), r.width, r.depth, *r[5:]) for r in given.rivers]
    blocks = [
        zlib.crc32(b.mesh.vertices.tobytes() + b.mesh.corners.tobytes()) for b in given.blocks
    ]
    return hash((*rivers, *blocks))


def problem_with(scene: Scene, path: Object) -> str:
    points = _shapes.of(scene).get(path.session_uid)
    return why_unfit(path, points) if isinstance(points, np.ndarray) else ""


def why_unfit(path: Object, points: Array) -> str:
    """Why no river can follow it, or nothing."""
    curve, name = path.data, f'"{path.name}"'
    if not isinstance(curve, Curve) or path.type != "CURVE":
        return f"{name} is {objects.a_type(path)}, and a river follows a curve"
    if curve.splines and curve.splines[0].use_cyclic_u:
        return f"{name} is a closed loop, and a river needs two ends"
    if curve.bevel_depth or curve.extrude or curve.bevel_object:
        return f"{name} has a bevel or is extruded, and a river follows a bare curve"
    if len(points) < 2 or not _is_near(points) or np.ptp(points, axis=0).max() < 1e-3:
        return f"{name} has no length as seen from above"
    return ""


def points_of(path: Object, depsgraph: Depsgraph) -> Array:
    """(n, 2), along its first spline."""
    copy = objects.evaluated_copy(path, depsgraph) if path.type == "CURVE" else None
    if copy is None:
        return np.empty((0, 2))
    try:
        mesh = copy.to_mesh()
        if mesh is None:
            return np.empty((0, 2))
        ends = np.empty((len(mesh.edges), 2), np.intc)
        mesh.edges.foreach_get("vertices", ends.ravel())
        count = np.append(ends[:, 0] == np.arange(len(ends)), False).argmin() + 1
        return transform(np.array(copy.matrix_world, float), read_vertices(mesh)[:count])[:, :2]
    finally:
        copy.to_mesh_clear()


def _triangles_of(block: Object, depsgraph: Depsgraph) -> Triangles:
    geometry = read_geometry(objects.evaluated_copy(block, depsgraph) or block).tidy
    vertices = transform(np.array(block.matrix_world, float), geometry.vertices)
    corners = geometry.triangles[: None if _is_near(vertices) else 0]
    return Triangles(vertices, corners, np.zeros(len(corners), np.int64))


def _spring(obj: Object) -> Spring:
    own = effect(obj).spring
    return Spring(obj.name, obj.matrix_world.translation[:], own.flow, own.radius)


def _is_near(coordinates: Array | tuple[float, ...]) -> bool:
    """Also false if any is not a number."""
    return bool((np.abs(coordinates) < _FARTHEST).all())
