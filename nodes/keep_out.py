"""Cuts the water's surface away inside boats, or lowers it to where they have flooded.

Buoyancy still needs the surface there. So the faces inside are not deleted but shrunk to a point,
and every vertex keeps its true place in an attribute.
"""

import math

from bpy.types import NodeTree

from ..formula.maths import length, maximum, nearest, sqrt, where
from ..formula.values import Condition, Scalar, Vector, scalar, vector
from .builder import (
    FRAME,
    ON_BORDER,
    POSITION,
    PREFIX,
    TO_LOCAL,
    TO_WORLD,
    Socket,
    attribute,
    capture,
    join,
    keep,
    node,
    placed,
    placed_in_world,
    sample,
    store,
)
from .groups import INPUTS, geometry_group

SURFACE = PREFIX + "surface"
_LEVELS = 7  # of subdivision, at most
_ENCLOSING_RAYS = ((0, 0, -1), (1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0))


def keep_out_group() -> NodeTree:
    inputs = {"Boats": "Collection", "Edge": "Float", "Floods": "Object"}
    return geometry_group("Waterworks Keep Out", _keep_out, "", **inputs)


def _keep_out() -> Socket:
    water = INPUTS.socket("Geometry")
    boats = node("GeometryNodeCollectionInfo", INPUTS.socket("Boats"), transform_space="RELATIVE")
    boats = node("GeometryNodeRealizeInstances", boats)
    hull = node("GeometryNodeProximity", boats)
    face_reach = sqrt(node("GeometryNodeInputMeshFaceArea").scalar())

    box = node("GeometryNodeBoundBox", boats)
    beyond = maximum(maximum(box.vector("Min") - POSITION, POSITION - box.vector("Max")), 0)
    nearby, far = _split(water, length(beyond) < face_reach * 2)
    straddles = (hull.scalar("Distance") < face_reach * 0.9) & (face_reach > INPUTS.scalar("Edge"))
    pieces = []
    for _ in range(_LEVELS):
        nearby, finished = _split(nearby, straddles)
        pieces.append(finished)
        nearby = node("GeometryNodeSubdivideMesh", nearby)

    all_hit = _is_enclosed(boats)
    nearby, captured = capture(join(nearby, *pieces), all_hit)
    enclosed = captured[all_hit]  # on a face, the mean of its corners'
    inside, outside = _split(store(nearby, **{SURFACE: POSITION}), enclosed > 0.99)
    outside = node("GeometryNodeSetPosition", outside, enclosed, hull.vector("Position"))

    # Welding the pieces lets their normals agree.
    outside, captured = capture(outside, scalar(1))
    on_cut = (captured[scalar(1)] > 0) | ON_BORDER
    whole = join(store(far, **{SURFACE: POSITION}), outside)
    whole = node("GeometryNodeMergeByDistance", whole, on_cut, Distance=1e-5)
    return join(whole, _flooded(inside, boats, sample(water, POSITION, 0)))


def _split(mesh: Socket, selection: Condition) -> tuple[Socket, Socket]:
    chosen = keep(mesh, selection, "FACE")
    return chosen, chosen.socket(1)


def _flooded(inside: Socket, boats: Socket, nowhere: Vector) -> Socket:
    """Moves the faces in each boat to the level of its own water, or else to one point."""
    table, row = node("GeometryNodeObjectInfo", INPUTS.socket("Floods")), attribute("flood", Vector)
    given = inside
    now = keep(table.socket("Geometry"), abs(row.x - nearest(FRAME)) < 0.5)
    place = node("FunctionNodeTransformPoint", POSITION, TO_WORLD).vector()
    boat = node("GeometryNodeSampleNearest", now, place).scalar()
    inside, found = capture(inside, own := sample(now, row, boat))
    _, level, depth = found[own]
    wet, dry = _split(inside, depth > 0)
    wet = placed_in_world(wet, place * vector(1, 1, 0) + vector(0, 0, level))
    # The hull has another outline at that height.
    is_astray = (_is_enclosed(boats) < 0.5) | ON_BORDER
    wall = node("GeometryNodeProximity", boats).vector("Position")
    wall = node("FunctionNodeTransformPoint", wall, TO_WORLD).vector()
    on_wall = node("FunctionNodeTransformPoint", vector(wall.x, wall.y, level), TO_LOCAL).vector()
    wet = node("GeometryNodeSetPosition", wet, is_astray, on_wall)
    wet = store(wet, ww_foam=scalar(0), ww_wind=vector(0, 0, 0), ww_depth=maximum(depth, 0.6))
    shown = join(wet, placed(dry, nowhere))
    has_any = node("GeometryNodeAttributeDomainSize", now).scalar() > 0
    return where(has_any, shown, placed(given, nowhere))


def _is_enclosed(boats: Socket) -> Scalar:
    rays = (node("GeometryNodeRaycast", boats, Ray_Direction=ray) for ray in _ENCLOSING_RAYS)
    return math.prod((ray.scalar() for ray in rays), start=scalar(1))
