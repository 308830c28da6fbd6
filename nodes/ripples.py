"""Puts a picture of physics/ripples/layout.py on a water's mesh.

The picture is the mesh of another object, the Field. These nodes do not read the time, so water
that nothing disturbs is not evaluated again. In slow motion the Field also holds the `later`
picture, the `share` of the way to it, and the `slowing`.
"""

from collections.abc import Iterator
from functools import reduce

from bpy.types import NodeTree

from ..formula.maths import dot, floor, largest, maximum, minimum, mix, sqrt, where
from ..formula.values import Condition, Number, Scalar, Vector, scalar, vector
from ..physics.ripples.layout import MAX_PATCHES, STEPS_A_CELL, Head, Slot, slot_start
from .builder import (
    FRAME,
    IN_VIEWPORT,
    INDEX,
    ON_BORDER,
    POSITION,
    PREFIX,
    TO_WORLD,
    Name,
    Socket,
    attribute,
    capture,
    join,
    keep,
    named_attribute,
    node,
    placed,
    placed_in_world,
    sample,
    store,
)
from .groups import INPUTS, geometry_group, part
from .slow_motion import LAST_WHOLE, SHOWN, SOCKETS, STRETCH

LIFT = PREFIX + "lift"  # on a user's mesh: how far ripples have moved each vertex
PAGE = PREFIX + "page"  # with a number, the attributes that hold a bake
FIELD = node("GeometryNodeObjectInfo", INPUTS.socket("Field")).socket("Geometry")

_PLAN = vector(1, 1, 0)
_LEVELS = 12  # of subdivision, at most
_SMOOTHED_UP_TO = 16  # cells across a face
_FACE_SIZE = sqrt(node("GeometryNodeInputMeshFaceArea").scalar())
_FOAM = attribute("foam", Scalar)  # 0, unless the user has painted it on their mesh
_STIR = attribute("stir", Vector)  # height and foam, while the patches are summed


def number(field: Socket, index: Number) -> Scalar:
    return sample(field, attribute("field", Scalar), scalar(index))


IS_PENDING = abs(number(FIELD, Head.COLUMNS) - 2) + number(FIELD, Head.PATCHES) < 0.5


def finest_cell(reach: Scalar, margin: Scalar) -> Scalar:
    """Of the patches within reach and a margin of a point, or else a huge size."""
    return _finest_cell(FIELD, reach + margin, scalar(0))


def ripples_group() -> NodeTree:
    """For water that is a user's own mesh."""
    return geometry_group("Waterworks Ripples", _on_a_mesh, Field="Object")


def picker_group() -> NodeTree:
    """For a baked Field. scene/ripples/storage.py says what that holds."""
    return geometry_group(
        "Waterworks Baked Ripples", _picked, Frame_Rate="Float", First="Float", **SOCKETS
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
    x, y = (number(field, floor(each)) for each in (line.x, line.y))
    lined = placed(counted, vector(x, y, 0) * size)
    even = node("GeometryNodeMeshGrid", size, size, faces + 1, faces + 1)
    return where(columns > 0, lined, even)


@part
def rippled(mesh: Socket, field: Socket, place: Vector) -> Socket:
    """The mesh is in world space. `place` is where each vertex is without the swell."""
    stirred, share = _with_patches(mesh, field, place), sample(field, attribute("share", Scalar), 0)
    later = store(field, ww_field=attribute("later", Scalar))
    both = _with_patches(store(stirred, ww_stir=_STIR * (1 / share - 1)), later, place)
    stirred = where(share > 0.001, store(both, ww_stir=_STIR * share), stirred)
    stirred = node("GeometryNodeSetPosition", stirred, Offset=_STIR * vector(0, 0, 1))
    stirred = store(stirred, ww_foam=maximum(minimum(_STIR.x, 1), _FOAM))
    stirred = node("GeometryNodeRemoveAttribute", stirred, Name=PREFIX + "stir")
    return where(number(field, Head.PATCHES) > 0, stirred, store(mesh, ww_foam=_FOAM))


@part
def _with_patches(mesh: Socket, field: Socket, place: Vector) -> Socket:
    for patch in range(MAX_PATCHES):
        mesh = _with_patch(mesh, field, place, scalar(slot_start(patch)))
    return mesh


def _slot(field: Socket, start: Scalar) -> Iterator[Scalar]:
    return (number(field, start + each) for each in Slot)


@part
def _with_patch(mesh: Socket, field: Socket, place: Vector, start: Scalar) -> Socket:
    x, y, cell, columns, rows, first = _slot(field, start)
    within = (place - vector(x, y, 0)) * (_PLAN / cell)
    last = vector(columns - 1, rows - 1, 1)
    is_inside = largest(abs(within * (2 / last) - _PLAN)) < 1
    corner = floor(within)
    share, index = within - corner, dot(corner, vector(rows, 1, 0)) + first
    near, far = (
        vector(number(field, index + step), number(field, index + (rows + step)), 0)
        for step in (0, 1)
    )
    weights = vector(1 - share.x, share.x, 0)
    steps = dot(mix(floor(near), floor(far), share.y), weights)
    foam = dot(mix(near, far, share.y), weights) - steps
    stir = _STIR + vector(foam, 0, steps * (cell / STEPS_A_CELL))
    name = PREFIX + "stir"
    stored = node(
        "GeometryNodeStoreNamedAttribute", mesh, is_inside, name, stir, data_type="FLOAT_VECTOR"
    )
    return where(cell > 0, stored, mesh)


@part
def _cell_if_near(field: Socket, start: Scalar, reach: Scalar, margin: Scalar) -> Scalar:
    """The cell of a patch that comes within reach and a margin of a point, or else a huge size."""
    x, y, cell, columns, rows, _ = _slot(field, start)
    half = vector(columns, rows, 0) * (cell / 2)
    beyond = largest(abs(POSITION - (vector(x, y, 0) + half)) * _PLAN - half - vector(0, 0, 1e9))
    is_near = beyond < reach + minimum(margin, 1.5 * _SMOOTHED_UP_TO * cell)
    return where(cell > 0, where(is_near, cell, 1e9), 1e9)


@part
def _finest_cell(field: Socket, reach: Scalar, margin: Scalar) -> Scalar:
    starts = (scalar(slot_start(patch)) for patch in range(MAX_PATCHES))
    return reduce(minimum, (_cell_if_near(field, start, reach, margin) for start in starts))


def _on_a_mesh() -> Socket:
    given = INPUTS.socket("Geometry")
    mesh, own = capture(given, POSITION)
    mesh = placed(mesh, node("FunctionNodeTransformPoint", POSITION, TO_WORLD).vector())
    is_high = POSITION.z > number(FIELD, Head.LOWEST)
    upward = node("GeometryNodeInputNormal").vector()
    top, rest = _split(mesh, is_high & (abs(upward.z) > 0.3))

    # Smooth shading hid the mesh's facets, and finer faces would show them. So the new vertices
    # go halfway to the planes that touch the old ones (Boubekeur and Alexa's Phong tessellation).
    cell = _finest_cell(FIELD, scalar(0), scalar(0))
    is_smoothed = (cell < 1e8) & (_SMOOTHED_UP_TO * cell > _FACE_SIZE)
    slope = upward * _PLAN * (where(is_smoothed, -0.5, 0) / upward.z)
    top, old = capture(top, slope, dot(slope, POSITION), _FACE_SIZE)
    coarsest = _finest_cell(FIELD, _FACE_SIZE, 1.5 * old[_FACE_SIZE]) * where(IN_VIEWPORT, 3, 1.5)
    pieces = []
    for _ in range(_LEVELS):
        top, finished = _split(top, coarsest < _FACE_SIZE)
        pieces.append(finished)
        top = node("GeometryNodeSubdivideMesh", top)
    top = node("GeometryNodeMergeByDistance", join(top, *pieces), ON_BORDER, Distance=1e-5)
    bulge = dot(old[slope], POSITION) - old[dot(slope, POSITION)]
    top = node("GeometryNodeSetPosition", top, Offset=vector(0, 0, bulge))
    top = node("GeometryNodeSetShadeSmooth", rippled(top, FIELD, POSITION))
    whole = store(placed_in_world(join(top, rest), POSITION), **{LIFT: POSITION - own[POSITION]})
    return where(number(FIELD, Head.PATCHES) > 0, whole, store(given, ww_foam=_FOAM))


def _split(mesh: Socket, selection: Condition) -> tuple[Socket, Socket]:
    chosen = keep(mesh, selection, "FACE")
    return chosen, chosen.socket(1)


def _picked() -> Socket:
    pages, row = INPUTS.socket("Geometry"), LAST_WHOLE - INPUTS.scalar("First")
    (count, picture), (later_count, later) = (_picture(pages, row + step) for step in (0, 1))
    share = SHOWN - LAST_WHOLE
    is_blended = (share > 0.001) & (later_count > 0)
    points = node("GeometryNodePoints", maximum(count, where(is_blended, later_count, 1)))
    points = store(points, ww_field=picture, ww_slowing=STRETCH - 1)
    points = where(is_blended, store(points, ww_later=later, ww_share=share), points)
    late = (FRAME - LAST_WHOLE) / INPUTS.scalar("Frame Rate")
    is_late = abs(INDEX - Head.LATE) < 0.5
    points = node("GeometryNodeStoreNamedAttribute", points, is_late, PREFIX + "field", late)
    return where(count > 0, points, node("GeometryNodePoints", 0))


def _picture(pages: Socket, row: Scalar) -> tuple[Scalar, Scalar]:
    """Its length, and its numbers as a field."""
    page, first, count = sample(pages, attribute("frames", Vector), row)
    digits = node("FunctionNodeValueToString", page)
    name = node("FunctionNodeReplaceString", PAGE + "#", "#", digits).output(0, Name)
    return count, sample(pages, named_attribute(name, Scalar), INDEX + first)
