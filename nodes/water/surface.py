"""The surfaces of physics/water/, as meshes."""

import math
from functools import partial

from bpy.types import NodeTree

from ...formula.maths import length, maximum, minimum, saturate, where
from ...formula.values import Scalar, Vector, scalar, vector
from ...physics.water.waves import COMPONENTS, gerstner
from ..building.builder import (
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
from ..building.groups import INPUTS, geometry_group, part
from ..flow.surface import FLOW_SOCKETS, flowing_water
from ..slow_motion import SOCKETS, STRETCH
from ..timeline import Row
from . import basin, bed, horizon, ripples, sea
from .caustics import with_bend

_LEVEL = vector(1, 1, 0)
_STILL = "Still"  # does not read the time, and so costs nothing at a new frame
_FILLED = "Filled"
FLOWING = "Flowing"
NATURAL, OCEAN = "Natural", "Ocean"  # the variants whose waves are a sea


def variant_name(is_still: bool, is_filled: bool) -> str:
    return " ".join([_FILLED] * is_filled + [_STILL] * is_still)


def water_group(variant: str = "") -> NodeTree:
    inputs = {"Material": "Material", "Field": "Object"}
    if variant == FLOWING:
        return geometry_group("Waterworks Water", flowing_water, variant, **inputs, **FLOW_SOCKETS)
    inputs |= {"Basin": "Object"} if _FILLED in variant else bed.SOCKETS
    inputs |= {"Bodies": "Collection", "Body_Cell": "Float"} if variant == OCEAN else {}
    inputs |= SOCKETS if variant in (NATURAL, OCEAN) else {}
    return geometry_group("Waterworks Water", partial(_water, variant), variant, **inputs)


def _water(variant: str) -> Socket:
    is_still, table = _STILL in variant, INPUTS.socket("Geometry")
    frame = scalar(0) if is_still else FRAME
    row = Row(table, frame)
    detail, size = row.held("detail", Scalar), row.blended("size", Scalar)
    faces = where(IN_VIEWPORT, minimum(row.held("viewport_detail", Scalar), detail), detail)
    grid, origin = ripples.grid(ripples.FIELD, size, faces), _in_world(vector(0, 0, 0))
    view = horizon.view_of(table, origin)
    if variant == OCEAN:
        bodies = horizon.plans_of(INPUTS.socket("Bodies"))
        level = horizon.ocean_sheet(view, ripples.FIELD, bodies, INPUTS.scalar("Body Cell"))
        place, grain = POSITION + vector(0, 0, origin.z), horizon.GRAIN
        mesh, rest = _sea(level, place, horizon.anchor_of(view), grain, grain)
        mesh = node("GeometryNodeRemoveAttribute", mesh, Name=PREFIX + "grain")
    elif _FILLED in variant:
        mesh, rest = _filled(grid, row, is_still, size / faces)
    else:
        mesh, rest = _open(grid, row, variant)
    mesh = mesh if _FILLED in variant else bed.sounded(mesh)
    # The material's foam and wavelets ride on the current and the waves.
    seconds = 1 if is_still else node("GeometryNodeInputSceneTime").scalar()
    carried = (rest - row.blended("drift", Vector)) * _LEVEL + vector(0, 0, seconds)
    mesh = _shown(store(mesh, ww_ripples=carried))
    if variant == OCEAN:
        abyss = node("GeometryNodeGeometryToInstance", _shown(horizon.abyss(view, origin)))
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
        sheet, rest = _sea(grid, rest, origin * _LEVEL, scalar(1e-9), grain)
    else:
        sheet, rest = _stirred(grid, rest, row, _STILL in variant)
    sheet = with_bend(ripples.unblurred(sheet) if _STILL in variant else sheet)
    rim = keep(sheet, ON_BORDER, "EDGE")
    down = rest - vector(0, 0, depth) - POSITION
    sides = node("GeometryNodeExtrudeMesh", rim, Offset=down, mode="EDGES")
    sides = node("GeometryNodeSetShadeSmooth", sides, Shade_Smooth=False)
    return where(depth > 0, store(join(sheet, sides), ww_depth=depth), sheet), rest


def _sea(
    level: Socket, rest: Vector, anchor: Vector, grain: Scalar, shown: Scalar
) -> tuple[Socket, Vector]:
    """As `_stirred`. The material adds the waves that a grain of `shown` leaves out."""
    near, table = rest - anchor, INPUTS.socket("Geometry")
    mesh, captured = capture(level, rest, near.x, near.y)
    place, rest = vector(captured[near.x], captured[near.y], 0), captured[rest]
    mesh = sea.waved(placed(mesh, rest), table, place, anchor, grain)
    current = Row(table, FRAME).blended("current", Vector)
    mesh = ripples.rippled(mesh, ripples.FIELD, rest, current, current)
    mesh = sea.with_velocity(_with_weather(mesh, table, rest.z, shown), STRETCH)
    return node("GeometryNodeSetShadeSmooth", mesh), rest


@part
def _with_weather(mesh: Socket, table: Socket, level: Scalar, grain: Scalar) -> Socket:
    """Adds a sea's whitecaps, and what its material needs to know of the wind."""
    row = Row(table, FRAME)
    height, peak, tail = row.blended("sea", Vector)
    heading, whitecaps = row.held("span", Vector).z, row.blended("breaking", Vector).z
    return store(
        mesh,
        ww_foam=maximum(attribute("foam", Scalar), sea.whitecaps(row)),
        ww_chop=vector(grain, peak, tail * saturate(height * 200)),
        ww_glassy=row.blended("glassy", Scalar),
        ww_wind=vector(heading, whitecaps, sea.crests(row, level)),
    )


def _stirred(grid: Socket, rest: Vector, row: Row, is_still: bool) -> tuple[Socket, Vector]:
    """The sheet with its waves and ripples, and where each vertex would be without them."""
    grid, captured = capture(grid, rest)
    surface = rest = captured[rest]
    if not is_still:
        has_waves = row.blended("orbit0", Vector).z > 0
        surface = where(has_waves, _with_waves(rest, INPUTS.socket("Geometry")), rest)
    current = row.blended("current", Vector)
    sheet = ripples.rippled(placed(grid, surface), ripples.FIELD, rest, current, current)
    wavenumber = length(row.blended("wave0", Vector) * _LEVEL)
    cell = row.blended("size", Scalar) / row.held("detail", Scalar)
    peak, steepness = math.tau / wavenumber, row.blended("orbit0", Vector).z * wavenumber
    chop = vector(maximum(cell, peak / 20), peak, minimum(0.16 * steepness, 0.02))
    return node("GeometryNodeSetShadeSmooth", store(sheet, ww_chop=chop)), rest


@part
def _with_waves(rest: Vector, table: Socket) -> Vector:
    row, surface = Row(table, FRAME), rest
    for index in range(COMPONENTS):
        wave, orbit = (row.blended(f"{name}{index}", Vector) for name in ("wave", "orbit"))
        surface += gerstner(rest, wave, orbit)
    return surface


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
    sheet = basin.run_up(with_bend(sheet), lining, edge, cell)
    sides = store(basin.up_to(sides, sheet), ww_depth=depth / 2)
    whole = ripples.unblurred(basin.upright(basin.tidied(join(basin.unfolded(sheet), sides))))
    return where(depth > 0, whole, keep(whole, POSITION.z < -1e30)), _in_world(POSITION)


def _in_world(point: Vector) -> Vector:
    return node("FunctionNodeTransformPoint", point, TO_WORLD).vector()
