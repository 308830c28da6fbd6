"""The surfaces of physics/water/, as meshes."""

import math
from functools import partial

from bpy.types import NodeTree

from ..formula.maths import length, maximum, minimum, saturate, where
from ..formula.values import Scalar, Vector, scalar, vector
from ..physics.water.waves import COMPONENTS, gerstner
from . import basin, horizon, ripples, sea
from .builder import (
    FRAME,
    IN_VIEWPORT,
    ON_BORDER,
    POSITION,
    PREFIX,
    TO_WORLD,
    Socket,
    attribute,
    capture,
    join,
    keep,
    node,
    placed,
    placed_in_world,
    store,
)
from .groups import INPUTS, geometry_group
from .slow_motion import SOCKETS
from .timeline import Row

_LEVEL = vector(1, 1, 0)
_STILL = "Still"  # does not read the time, and so costs nothing at a new frame
_FILLED = "Filled"
NATURAL, OCEAN = "Natural", "Ocean"  # the variants whose waves are a sea


def variant_name(is_still: bool, is_filled: bool) -> str:
    return " ".join([_FILLED] * is_filled + [_STILL] * is_still)


def water_group(variant: str = "") -> NodeTree:
    inputs = {"Material": "Material", "Field": "Object"}
    inputs |= {"Basin": "Object"} if _FILLED in variant else {}
    inputs |= {"Bodies": "Collection", "Body_Cell": "Float"} if variant == OCEAN else {}
    inputs |= SOCKETS if variant in (NATURAL, OCEAN) else {}
    return geometry_group("Waterworks Water", partial(_water, variant), variant, **inputs)


def _water(variant: str) -> Socket:
    is_still = _STILL in variant
    row = Row(INPUTS.socket("Geometry"), scalar(0) if is_still else FRAME)
    detail, size = row.held("detail", Scalar), row.blended("size", Scalar)
    faces = where(IN_VIEWPORT, minimum(row.held("viewport_detail", Scalar), detail), detail)
    grid = ripples.grid(ripples.FIELD, size, faces)
    if variant == OCEAN:
        mesh, rest = _ocean(row)
    elif _FILLED in variant:
        mesh, rest = _filled(grid, row, is_still, size / faces)
    else:
        mesh, rest = _open(grid, row, variant)

    # The material's foam and wavelets ride on the current and the waves.
    seconds = 1 if is_still else node("GeometryNodeInputSceneTime").scalar()
    carried = (rest - row.blended("drift", Vector)) * _LEVEL + vector(0, 0, seconds)
    mesh = _shown(store(mesh, ww_ripples=carried))
    if variant != OCEAN:
        return mesh
    view = horizon.View(row, _in_world(vector(0, 0, 0)))
    abyss = node("GeometryNodeGeometryToInstance", _shown(horizon.abyss(view)))
    mesh = where(IN_VIEWPORT, mesh, join(mesh, abyss))
    # It is evaluated again once the frame's ripples are known.
    return where(ripples.IS_PENDING, _shown(grid), mesh)


def _shown(mesh: Socket) -> Socket:
    mesh = placed_in_world(mesh, POSITION)
    return node("GeometryNodeSetMaterial", mesh, Material=INPUTS.socket("Material"))


def _open(grid: Socket, row: Row, variant: str) -> tuple[Socket, Vector]:
    """The object's transform places and shapes the sheet, which stays level at its origin."""
    origin, depth = _in_world(vector(0, 0, 0)), row.blended("depth", Scalar)
    rest = _in_world(POSITION) * _LEVEL + vector(0, 0, origin.z)
    if variant == NATURAL:
        grain = row.blended("size", Scalar) / row.held("detail", Scalar)
        sheet, rest = _sea(grid, rest, row, origin * _LEVEL, scalar(1e-9), grain)
    else:
        sheet, rest = _stirred(grid, rest, row, _STILL in variant)
    rim = keep(sheet, ON_BORDER, "EDGE")
    down = rest - vector(0, 0, depth) - POSITION
    sides = node("GeometryNodeExtrudeMesh", rim, Offset=down, mode="EDGES")
    sides = node("GeometryNodeSetShadeSmooth", sides, Shade_Smooth=False)
    return where(depth > 0, store(join(sheet, sides), ww_depth=depth), sheet), rest


def _ocean(row: Row) -> tuple[Socket, Vector]:
    view = horizon.View(row, _in_world(vector(0, 0, 0)))
    rest, grain = POSITION + vector(0, 0, view.origin.z), horizon.GRAIN
    mesh, rest = _sea(horizon.sheet(view), rest, row, view.anchor, grain, grain)
    return node("GeometryNodeRemoveAttribute", mesh, Name=PREFIX + "grain"), rest


def _sea(
    level: Socket, rest: Vector, row: Row, anchor: Vector, grain: Scalar, shown: Scalar
) -> tuple[Socket, Vector]:
    """As `_stirred`. The material adds the waves that a grain of `shown` leaves out."""
    near = rest - anchor
    mesh, captured = capture(level, rest, near.x, near.y)
    place = vector(captured[near.x], captured[near.y], 0)
    mesh = sea.waved(
        placed(mesh, captured[rest]), INPUTS.socket("Geometry"), row, place, anchor, grain
    )
    mesh = ripples.rippled(mesh, ripples.FIELD, captured[rest])
    height, peak, tail = row.blended("sea", Vector)
    heading, whitecaps = row.held("span", Vector).z, row.blended("breaking", Vector).z
    mesh = store(
        mesh,
        ww_foam=maximum(attribute("foam", Scalar), sea.whitecaps(row)),
        ww_chop=vector(shown, peak, tail * saturate(height * 200)),
        ww_wind=vector(heading, whitecaps, sea.crests(row, captured[rest].z)),
    )
    return node("GeometryNodeSetShadeSmooth", sea.finished(mesh)), captured[rest]


def _stirred(grid: Socket, rest: Vector, row: Row, is_still: bool) -> tuple[Socket, Vector]:
    """The sheet with its waves and ripples, and where each vertex would be without them."""
    surface = rest
    for index in range(0 if is_still else COMPONENTS):
        wave, orbit = (row.blended(f"{name}{index}", Vector) for name in ("wave", "orbit"))
        surface += gerstner(rest, wave, orbit)
    surface = where(row.blended("orbit0", Vector).z > 0, surface, rest)
    grid, captured = capture(grid, surface, rest)
    sheet = ripples.rippled(placed(grid, captured[surface]), ripples.FIELD, captured[rest])

    wavenumber = length(row.blended("wave0", Vector) * _LEVEL)
    cell = row.blended("size", Scalar) / row.held("detail", Scalar)
    peak, steepness = math.tau / wavenumber, row.blended("orbit0", Vector).z * wavenumber
    chop = vector(maximum(cell, peak / 20), peak, minimum(0.16 * steepness, 0.02))
    sheet = store(sheet, ww_chop=chop)
    return node("GeometryNodeSetShadeSmooth", sheet), captured[rest]


def _filled(grid: Socket, row: Row, is_still: bool, cell: Scalar) -> tuple[Socket, Vector]:
    """The object's origin is on the floor."""
    depth, meniscus = row.blended("depth", Scalar), row.blended("meniscus", Scalar)
    edge = _in_world(vector(0, 0, depth + meniscus)).z
    lining = node("GeometryNodeObjectInfo", INPUTS.socket("Basin")).socket("Geometry")
    lining = basin.lining_in_world(lining, edge)
    sides = basin.cut_at(lining, edge)
    waterline = basin.waterline_of(sides)
    grid = placed(grid, _in_world(POSITION + vector(0, 0, depth)) * _LEVEL + vector(0, 0, edge))
    sheet = basin.clipped(basin.upright(grid), lining, waterline)
    sheet = basin.with_meniscus(sheet, waterline, edge - _in_world(vector(0, 0, depth)).z)
    sheet, _ = _stirred(basin.with_depth(sheet, lining, depth), POSITION, row, is_still)
    sheet = basin.run_up(sheet, lining, edge, cell)
    sides = store(basin.up_to(sides, sheet), ww_depth=depth / 2)
    whole = basin.upright(basin.tidied(join(basin.unfolded(sheet), sides)))
    return where(depth > 0, whole, keep(whole, POSITION.z < -1e30)), _in_world(POSITION)


def _in_world(point: Vector) -> Vector:
    return node("FunctionNodeTransformPoint", point, TO_WORLD).vector()
