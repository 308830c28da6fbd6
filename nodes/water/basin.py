"""Fits a water's surface to the lining of its container, and gives it sides and a bottom.

All of it is in axes in which that surface is level. See nodes/vessels/body.py.
"""

from ...formula.maths import cross, dot, exp, length, maximum, minimum, mix, unit, where
from ...formula.values import Scalar, vector
from ..building.builder import (
    IN_VIEWPORT,
    ON_BORDER,
    POSITION,
    PREFIX,
    TO_WORLD,
    Socket,
    attribute,
    keep,
    node,
    store,
)
from ..building.groups import part

_PLAN, _UP = vector(1, 1, 0), vector(0, 0, 1)
_AXES = vector(1, 0, 0), vector(0, 1, 0), _UP
_ASIDE = vector(0.99967, 0.0257, 0)  # off the axes, so that no ray runs along a wall
_CAPILLARY = 0.0027  # m over which a meniscus falls to 1/e
_MOST_RUN = 5  # m that the shore moves for each metre that a wave rises
_NORMAL = node("GeometryNodeInputNormal").vector()
_WET = attribute("wet_share", Scalar)  # 1 under the level; on an edge or a face, the mean


@part
def under(lining: Socket, level: Scalar) -> Socket:
    """Only the faces that reach below the level."""
    lining = store(lining, ww_wet_share=where(POSITION.z < level, 1, 0))
    return upright(keep(lining, _WET > 0, "FACE"))


@part
def upright(mesh: Socket) -> Socket:
    """A mirrored object turns faces inside out, on their way to the world and on their way back."""
    axes = [node("FunctionNodeTransformDirection", each, TO_WORLD).vector() for each in _AXES]
    is_mirrored = dot(cross(axes[0], axes[1]), axes[2]) < 0
    return where(is_mirrored, node("GeometryNodeFlipFaces", mesh), mesh)


@part
def cut_at(lining: Socket, level: Scalar) -> Socket:
    """Each vertex above the level goes to the nearest place where an edge crosses it."""
    ends = node("GeometryNodeInputMeshEdgeVertices")
    start, end = ends.vector("Position 1"), ends.vector("Position 2")
    crossing = mix(start, end, (level - start.z) / (end.z - start.z))
    crosses = abs(_WET - 0.5) < 0.25
    marks = node("GeometryNodeMeshToPoints", _band(lining), crosses, crossing, mode="EDGES")
    nearest = node("GeometryNodeProximity", marks, target_element="POINTS").vector("Position")
    return node("GeometryNodeSetPosition", lining, _WET < 0.5, nearest)


@part
def clipped(grid: Socket, lining: Socket, waterline: Socket) -> Socket:
    """The level grid within the lining, with its edge drawn in to the waterline."""
    ray = node("GeometryNodeRaycast", _band(lining), Ray_Direction=_ASIDE, Ray_Length=1e6)
    is_inside = dot(ray.vector("Hit Normal"), _ASIDE) > 0
    grid = store(grid, ww_wet_share=where(is_inside, 1, 0))
    grid = keep(grid, _WET > 0, "FACE")
    return node("GeometryNodeSetPosition", grid, _WET < 0.5, _to(waterline).vector("Position"))


def waterline_of(sides: Socket) -> Socket:
    return keep(sides, ON_BORDER, "EDGE")


def with_meniscus(sheet: Socket, waterline: Socket, height: Scalar) -> Socket:
    """The sheet comes at the height of its edge."""
    sunk = height * (exp(_to(waterline).scalar("Distance") / -_CAPILLARY) - 1)
    return where(height > 0, node("GeometryNodeSetPosition", sheet, Offset=_UP * sunk), sheet)


def with_depth(sheet: Socket, lining: Socket, deepest: Scalar) -> Socket:
    """For EEVEE's tint, which clears toward a shore. Viewports spare the rays."""
    ray = node("GeometryNodeRaycast", lining, Ray_Direction=-_UP, Ray_Length=1e6)
    sounded = store(sheet, ww_depth=maximum(ray.scalar("Hit Distance"), 1e-4))
    return where(IN_VIEWPORT, store(sheet, ww_depth=0.7 * deepest), sounded)


@part
def run_up(sheet: Socket, lining: Socket, level: Scalar, cell: Scalar) -> Socket:
    """Slides the edge along a sloping wall, as far as waves have lifted it."""
    wall = node(
        "GeometryNodeSampleNearestSurface", _band(lining), _NORMAL, data_type="FLOAT_VECTOR"
    )
    outward = wall.vector()
    run = minimum(-outward.z / maximum(length(outward * _PLAN), 1e-3), _MOST_RUN)
    # Further in than a cell, it would fold over its neighbours.
    offset = unit(outward * _PLAN) * maximum(run * (POSITION.z - level), -cell)
    return node("GeometryNodeSetPosition", sheet, _WET < 0.5, Offset=offset)


@part
def up_to(sides: Socket, sheet: Socket) -> Socket:
    """Brings the top of the sides to the sheet's edge, wherever that has moved."""
    edge = keep(sheet, ON_BORDER, "EDGE")
    lowest = node("GeometryNodeBoundBox", edge).vector("Min").z
    meeting = _to(edge).vector("Position")
    is_dry = _WET < 0.5
    place = where(is_dry | (meeting.z < POSITION.z), meeting, POSITION)
    return node("GeometryNodeSetPosition", sides, is_dry | (lowest < POSITION.z), place)


def unfolded(sheet: Socket) -> Socket:
    """Without the slivers that have folded over at the edge, whose normals would glint."""
    return keep(sheet, _NORMAL.z > 0, "FACE")


def tidied(mesh: Socket) -> Socket:
    for name in ("wet_share", "overlap"):
        mesh = node("GeometryNodeRemoveAttribute", mesh, Name=PREFIX + name)
    return mesh


def _band(lining: Socket) -> Socket:
    """The faces that the level cuts. They are few, and so are quick to search."""
    return keep(lining, _WET < 0.99, "FACE")


def _to(edges: Socket) -> Socket:
    return node("GeometryNodeProximity", edges, target_element="EDGES")
