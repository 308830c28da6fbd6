"""Puts the field of physics/water/field.py on a water's mesh: its ripples, foam, flow and air."""

from collections.abc import Iterator
from functools import reduce

from bpy.types import NodeTree

from ...formula.functions import Uniform
from ...formula.maths import dot, floor, largest, minimum, where
from ...formula.values import Condition, Record, Scalar, Vector, scalar, vector
from ...physics.water.field import MAX_TILES, Channel, Head, Slot, slot_start
from ..building.builder import (
    IN_VIEWPORT,
    ON_BORDER,
    POSITION,
    PREFIX,
    TO_WORLD,
    Socket,
    attribute,
    capture,
    join,
    node,
    placed,
    placed_in_world,
    store,
    store_where,
)
from ..building.groups import INPUTS, geometry_group, part
from ..field import between, field_in, number
from . import bed
from .refining import FACE_SIZE, refined, split

LIFT = PREFIX + "lift"  # on a user's mesh: how far ripples have moved each vertex
FIELD = field_in("Field")
IS_PENDING = abs(number(FIELD, Head.COLUMNS) - 2) + number(FIELD, Head.TILES) < 0.5
_PLAN, _UP = vector(1, 1, 0), vector(0, 0, 1)
_LEVELS = 12  # of subdivision, at most
_SMOOTHED_UP_TO = 16  # cells across a face
_FOAM, _FLOW = attribute("foam", Scalar), attribute("flow", Vector)  # 0 unless the mesh has them
_AIR = attribute("air", Scalar)


def ripples_group() -> NodeTree:
    """For water that is a user's own mesh. `Still` is 1 if nothing else deforms that."""
    return geometry_group(
        "Waterworks Ripples",
        _on_a_mesh,
        Field="Object",
        Current="Vector",
        Still="Float",
        **bed.SOCKETS,
    )


@part
def grid(field: Socket, size: Scalar, faces: Scalar) -> Socket:
    """A square with that many faces along each edge, and more wherever there are ripples."""
    columns, rows, first = (
        number(field, where(IN_VIEWPORT, Head.VIEWPORT_COLUMNS, Head.COLUMNS) + each)
        for each in range(3)
    )
    # A grid of one unit to a line tells each vertex its two lines.
    counted = node("GeometryNodeMeshGrid", columns - 1, rows - 1, columns, rows)
    line = POSITION + vector(first + columns / 2, first + columns + rows / 2, 0)
    x, y = (number(field, each) for each in (line.x, line.y))  # an index is rounded down
    lined = placed(counted, vector(x, y, 0) * size)
    even = node("GeometryNodeMeshGrid", size, size, faces + 1, faces + 1)
    return where(columns > 0, lined, even)


@part
def rippled(
    mesh: Socket, field: Socket, place: Vector, current: Vector, followed: Vector
) -> Socket:
    """The mesh is in world space. `place` is where each vertex is without the waves.

    `followed` is the part of the current that the material's patterns already move with.
    """
    mesh, share = store(mesh, ww_foam=_FOAM, ww_flow=current), between(field).x
    stirred = _with_tiles(mesh, field, place, 1 - share)
    later = store(field, ww_numbers=attribute("later", Scalar))
    stirred = where(share > 0.001, _with_tiles(stirred, later, place, share), stirred)
    seconds = number(field, Head.TIME) + between(field).y
    stirred = store(stirred, ww_stir=(_FLOW - followed) * _PLAN + _UP * seconds)
    return where(number(field, Head.TILES) > 0, stirred, mesh)


def unblurred(mesh: Socket) -> Socket:
    """For a mesh whose faces change. Cycles blurs by `velocity`, and else warns that it cannot."""
    return where(IN_VIEWPORT, mesh, store(mesh, velocity=vector(0, 0, 0)))


@part
def finest_cell(field: Socket, reach: Scalar, margin: Scalar) -> Scalar:
    """That of the ripples within reach and a margin of each point, or else a huge size."""
    starts = (scalar(slot_start(Channel.RIPPLE, each)) for each in range(MAX_TILES))
    return reduce(minimum, (_cell_if_near(field, start, reach, margin) for start in starts))


@part
def _with_tiles(mesh: Socket, field: Socket, place: Vector, weight: Scalar) -> Socket:
    for each in range(MAX_TILES):
        mesh = _with_tile_of_each(mesh, field, place, weight, scalar(each * len(Slot)))
    return mesh


class _Lookup(Record):
    """Where each vertex is in one tile."""

    exists: Condition  # the tile does
    is_inside: Condition
    index: Scalar  # of the cell before it along x and y
    share: Vector  # of the way to the next cells
    rows: Scalar
    cells: Scalar  # in the tile


@part
def _with_tile_of_each(
    mesh: Socket, field: Socket, place: Vector, weight: Scalar, slot: Scalar
) -> Socket:
    ripple, foam, flow, air = (
        _lookup(field, slot + slot_start(each, 0), place) for each in Channel
    )
    lift = _UP * weight * _value(field, ripple, ripple.index)
    lifted = node("GeometryNodeSetPosition", mesh, ripple.is_inside, Offset=lift)
    mesh = where(ripple.exists, lifted, mesh)
    white = minimum(_FOAM + weight * _value(field, foam, foam.index), 1)
    mesh = where(foam.exists, store_where(mesh, foam.is_inside, "foam", white), mesh)
    x, y = (_value(field, flow, first) for first in (flow.index, flow.index + flow.cells))
    flowing = store_where(mesh, flow.is_inside, "flow", _FLOW + vector(x, y, 0) * weight)
    mesh = where(flow.exists, flowing, mesh)
    clouded = minimum(_AIR + weight * _value(field, air, air.index), 1)
    return where(air.exists, store_where(mesh, air.is_inside, "air", clouded), mesh)


def _slot(field: Socket, start: Scalar) -> Iterator[Scalar]:
    return (number(field, start + each) for each in Slot)


@part
def _lookup(field: Socket, start: Uniform[Scalar], place: Vector) -> _Lookup:
    x, y, cell, columns, rows, first = _slot(field, start)
    last = vector(columns - 1, rows - 1, 0)
    # One multiply-add, and a comparison of each axis.
    within = node(
        "ShaderNodeVectorMath",
        place,
        _PLAN / cell,
        vector(x, y, 0) / -cell,
        operation="MULTIPLY_ADD",
    ).vector()
    near = {"data_type": "VECTOR", "operation": "EQUAL", "Epsilon": 0.5}
    is_inside = node("FunctionNodeCompare", within / last, (0.5, 0.5, 0), **near).condition()
    corner = floor(within)
    index = dot(corner, vector(rows, 1, 0)) + first
    return _Lookup(cell > 0, is_inside, index, within - corner, rows, columns * rows)


@part
def _value(field: Socket, at: _Lookup, index: Scalar) -> Scalar:
    near, far = (
        node("ShaderNodeMix", at.share.y, number(field, each), number(field, each + 1)).scalar()
        for each in (index, index + at.rows)
    )
    return node("ShaderNodeMix", at.share.x, near, far).scalar()


@part
def _cell_if_near(field: Socket, start: Scalar, reach: Scalar, margin: Scalar) -> Scalar:
    x, y, cell, columns, rows, _ = _slot(field, start)
    half = vector(columns, rows, 0) * (cell / 2)
    beyond = largest(abs(POSITION - (vector(x, y, 0) + half)) * _PLAN - half - vector(0, 0, 1e9))
    is_near = beyond < reach + minimum(margin, 1.5 * _SMOOTHED_UP_TO * cell)
    return where(cell > 0, where(is_near, cell, 1e9), 1e9)


def _on_a_mesh() -> Socket:
    given, current = INPUTS.socket("Geometry"), INPUTS.vector("Current")
    mesh, own = capture(given, POSITION)
    mesh = placed(mesh, node("FunctionNodeTransformPoint", POSITION, TO_WORLD).vector())
    is_high = POSITION.z > number(FIELD, Head.LOWEST)
    upward = node("GeometryNodeInputNormal").vector()
    top, rest = split(mesh, is_high & (abs(upward.z) > 0.3))
    # Smooth shading hid the mesh's facets, and finer faces would show them. So the new vertices
    # go halfway to the planes that touch the old ones (Boubekeur and Alexa's Phong tessellation).
    cell = finest_cell(FIELD, scalar(0), scalar(0))
    is_smoothed = (cell < 1e8) & (_SMOOTHED_UP_TO * cell > FACE_SIZE)
    slope = upward * _PLAN * (where(is_smoothed, -0.5, 0) / upward.z)
    top, old = capture(top, slope, dot(slope, POSITION), FACE_SIZE)
    coarsest = finest_cell(FIELD, FACE_SIZE, 1.5 * old[FACE_SIZE]) * where(IN_VIEWPORT, 3, 1.5)
    top = refined(top, coarsest < FACE_SIZE, _LEVELS)
    top = node("GeometryNodeMergeByDistance", top, ON_BORDER, Distance=1e-5)
    bulge = dot(old[slope], POSITION) - old[dot(slope, POSITION)]
    top = node("GeometryNodeSetPosition", top, Offset=vector(0, 0, bulge))
    top = node(
        "GeometryNodeSetShadeSmooth", rippled(top, FIELD, POSITION, current, vector(0, 0, 0))
    )
    whole = placed_in_world(bed.sounded(join(top, rest)), POSITION)
    whole = store(whole, **{LIFT: POSITION - own[POSITION]})
    whole = where(INPUTS.scalar("Still") > 0, unblurred(whole), whole)
    calm = where(bed.HAS_ONE, placed(bed.sounded(mesh), own[POSITION]), given)
    return where(number(FIELD, Head.TILES) > 0, whole, store(calm, ww_foam=_FOAM, ww_flow=current))
