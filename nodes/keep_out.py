"""Cuts the water's surface away inside open boats.

Buoyancy still needs the surface there. So the faces inside are not deleted but shrunk to a point,
and every vertex keeps its true place in an attribute.
"""

import math

from bpy.types import NodeTree

from ..formula.maths import length, maximum, sqrt
from ..formula.values import Condition, scalar
from .builder import (
    ON_BORDER,
    POSITION,
    PREFIX,
    Socket,
    capture,
    join,
    keep,
    node,
    placed,
    sample,
    store,
)
from .groups import INPUTS, geometry_group

SURFACE = PREFIX + "surface"
_LEVELS = 7  # of subdivision, at most
_ENCLOSING_RAYS = ((0, 0, -1), (1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0))


def keep_out_group() -> NodeTree:
    return geometry_group("Waterworks Keep Out", _keep_out, Boats="Collection", Edge="Float")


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

    rays = (node("GeometryNodeRaycast", boats, Ray_Direction=ray) for ray in _ENCLOSING_RAYS)
    all_hit = math.prod((ray.scalar() for ray in rays), start=scalar(1))
    nearby, captured = capture(join(nearby, *pieces), all_hit)
    enclosed = captured[all_hit]  # on a face, the mean of its corners'
    inside, outside = _split(store(nearby, **{SURFACE: POSITION}), enclosed > 0.99)
    outside = node("GeometryNodeSetPosition", outside, enclosed, hull.vector("Position"))

    # Welding the pieces lets their normals agree.
    outside, captured = capture(outside, scalar(1))
    on_cut = (captured[scalar(1)] > 0) | ON_BORDER
    whole = join(store(far, **{SURFACE: POSITION}), outside)
    whole = node("GeometryNodeMergeByDistance", whole, on_cut, Distance=1e-5)
    return join(whole, placed(inside, sample(water, POSITION, 0)))


def _split(mesh: Socket, selection: Condition) -> tuple[Socket, Socket]:
    chosen = keep(mesh, selection, "FACE")
    return chosen, chosen.socket(1)
