"""Cuts the water's surface away inside boats, or lowers it to where they have flooded.

Buoyancy still needs the surface there. So the faces inside are not deleted but shrunk to a point,
and every vertex keeps its true place in an attribute.
"""

import math

from bpy.types import NodeTree

from ...formula.maths import length, maximum, where
from ...formula.values import Scalar, Vector, scalar, vector
from ...physics.buoyancy.flooding import Boat
from ..building.builder import (
    INDEX,
    ON_BORDER,
    POSITION,
    PREFIX,
    TO_LOCAL,
    TO_WORLD,
    Socket,
    capture,
    join,
    node,
    placed,
    placed_in_world,
    sample,
    store,
)
from ..building.groups import INPUTS, geometry_group
from ..field import field_in, number
from .refining import FACE_SIZE, refined, split

SURFACE = PREFIX + "surface"
_LEVELS = 7  # of subdivision, at most
_ENCLOSING_RAYS = ((0, 0, -1), (1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0))


def keep_out_group() -> NodeTree:
    inputs = {"Boats": "Collection", "Edge": "Float", "Flood_Field": "Object"}
    return geometry_group("Waterworks Keep Out", _keep_out, "", **inputs)


def _keep_out() -> Socket:
    water = INPUTS.socket("Geometry")
    boats = node("GeometryNodeCollectionInfo", INPUTS.socket("Boats"), transform_space="RELATIVE")
    boats = node("GeometryNodeRealizeInstances", boats)
    hull = node("GeometryNodeProximity", boats)

    box = node("GeometryNodeBoundBox", boats)
    beyond = maximum(maximum(box.vector("Min") - POSITION, POSITION - box.vector("Max")), 0)
    nearby, far = split(water, length(beyond) < FACE_SIZE * 2)
    straddles = (hull.scalar("Distance") < FACE_SIZE * 0.9) & (INPUTS.scalar("Edge") < FACE_SIZE)
    all_hit = _is_enclosed(boats)
    nearby, captured = capture(refined(nearby, straddles, _LEVELS), all_hit)
    enclosed = captured[all_hit]  # on a face, the mean of its corners'
    inside, outside = split(store(nearby, **{SURFACE: POSITION}), enclosed > 0.99)
    outside = node("GeometryNodeSetPosition", outside, enclosed, hull.vector("Position"))

    # Welding the pieces lets their normals agree.
    outside, captured = capture(outside, scalar(1))
    on_cut = (captured[scalar(1)] > 0) | ON_BORDER
    whole = join(store(far, **{SURFACE: POSITION}), outside)
    whole = node("GeometryNodeMergeByDistance", whole, on_cut, Distance=1e-5)
    return join(whole, _flooded(inside, boats, sample(water, POSITION, 0)))


def _flooded(inside: Socket, boats: Socket, nowhere: Vector) -> Socket:
    """Moves the faces in each boat to the level of its own water, or else to one point."""
    given, field = inside, field_in("Flood Field")
    x, y, z, level, depth = (number(field, INDEX * len(Boat) + (1 + e)) for e in list(Boat)[:5])
    middles = node("GeometryNodePoints", number(field, 0), vector(x, y, z))
    place = node("FunctionNodeTransformPoint", POSITION, TO_WORLD).vector()
    boat = node("GeometryNodeSampleNearest", middles, place).scalar()
    inside, found = capture(inside, own := sample(middles, vector(level, depth, 0), boat))
    level, depth, _ = found[own]
    wet, dry = split(inside, depth > 0)
    wet = placed_in_world(wet, place * vector(1, 1, 0) + vector(0, 0, level))
    # The hull has another outline at that height.
    is_astray = (_is_enclosed(boats) < 0.5) | ON_BORDER
    wall = node("GeometryNodeProximity", boats).vector("Position")
    wall = node("FunctionNodeTransformPoint", wall, TO_WORLD).vector()
    on_wall = node("FunctionNodeTransformPoint", vector(wall.x, wall.y, level), TO_LOCAL).vector()
    wet = node("GeometryNodeSetPosition", wet, is_astray, on_wall)
    wet = store(wet, ww_foam=scalar(0), ww_wind=vector(0, 0, 0), ww_depth=maximum(depth, 0.6))
    shown = join(wet, placed(dry, nowhere))
    return where(number(field, 0) > 0, shown, placed(given, nowhere))


def _is_enclosed(boats: Socket) -> Scalar:
    rays = (node("GeometryNodeRaycast", boats, Ray_Direction=ray) for ray in _ENCLOSING_RAYS)
    return math.prod((ray.scalar() for ray in rays), start=scalar(1))
