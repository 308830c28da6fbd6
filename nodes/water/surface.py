"""The surfaces of physics/water/, as meshes."""

import math
from functools import partial
from typing import NamedTuple

from bpy.types import NodeTree

from ...formula.maths import length, maximum, minimum, saturate, where
from ...formula.values import Scalar, Vector, condition, scalar, vector
from ...physics.coast.chart import Site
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
from ..coast import sites
from ..coast.surface import spray_and_shore, with_surf
from ..flow.surface import FLOW_SOCKETS, flowing_water
from ..slow_motion import SOCKETS, STRETCH
from ..timeline import Row
from ..vessels import contents, dressing
from ..vessels.body import body_of
from . import bed, horizon, ripples, sea
from .caustics import with_bend

_LEVEL = vector(1, 1, 0)
_STILL = "Still"  # does not read the time, and so costs nothing at a new frame
_FILLED, _COAST = "Filled", "Coast"
FLOWING = "Flowing"
NATURAL, OCEAN = "Natural", "Ocean"  # the variants whose waves are a sea


class _Sheet(NamedTuple):
    mesh: Socket
    rest: Vector  # where each vertex would be without its waves
    shift: Vector = vector(0, 0, 0)  # how far surf has carried its foam
    ashore: Socket | None = None  # the spray of that surf and the shore that it wets, as instances


def variant_name(is_still: bool, is_filled: bool) -> str:
    return " ".join([_FILLED] * is_filled + [_STILL] * is_still)


def with_a_coast(variant: str) -> str:
    return f"{variant} {_COAST}".strip()


def water_group(variant: str = "") -> NodeTree:
    inputs = {"Material": "Material", "Field": "Object"}
    if variant == FLOWING:
        return geometry_group("Waterworks Water", flowing_water, variant, **inputs, **FLOW_SOCKETS)
    inputs |= dressing.SOCKETS if _FILLED in variant else bed.SOCKETS
    inputs |= {"Bodies": "Collection", "Body_Cell": "Float"} if OCEAN in variant else {}
    inputs |= SOCKETS if any(each in variant for each in (NATURAL, OCEAN, _COAST)) else {}
    inputs |= sites.SOCKETS if _COAST in variant else {}
    return geometry_group("Waterworks Water", partial(_water, variant), variant, **inputs)


def _water(variant: str) -> Socket:
    is_still, table = _STILL in variant, INPUTS.socket("Geometry")
    frame = scalar(0) if is_still else FRAME
    row = Row(table, frame)
    detail, size = row.held("detail", Scalar), row.blended("size", Scalar)
    faces = where(IN_VIEWPORT, minimum(row.held("viewport_detail", Scalar), detail), detail)
    grid, origin = ripples.grid(ripples.FIELD, size, faces), _in_world(vector(0, 0, 0))
    view = horizon.view_of(table, origin)
    if OCEAN in variant:
        bodies = horizon.plans_of(INPUTS.socket("Bodies"))
        level = horizon.ocean_sheet(view, ripples.FIELD, bodies, INPUTS.scalar("Body Cell"))
        place, grain = POSITION + vector(0, 0, origin.z), horizon.GRAIN
        sheet = _sea(level, place, horizon.anchor_of(view), grain, grain, _COAST in variant)
        mesh = node("GeometryNodeRemoveAttribute", sheet.mesh, Name=PREFIX + "grain")
        sheet = sheet._replace(mesh=mesh)
    elif _FILLED in variant:
        body = body_of(grid, row, size / faces, lambda m: _stirred(m, POSITION, row, is_still).mesh)
        sheet = _Sheet(body.mesh, POSITION)
    else:
        sheet = _open(grid, row, variant)
    mesh = sheet.mesh if _FILLED in variant else bed.sounded(sheet.mesh)
    # The material's foam and wavelets ride on the current and the waves.
    seconds = 1 if is_still else node("GeometryNodeInputSceneTime").scalar()
    carried = (sheet.rest - row.blended("drift", Vector) - sheet.shift) * _LEVEL
    mesh = _shown(store(mesh, ww_ripples=carried + vector(0, 0, seconds)))
    if OCEAN in variant:
        abyss = node("GeometryNodeGeometryToInstance", _shown(horizon.abyss(view, origin)))
        mesh = where(IN_VIEWPORT, mesh, join(mesh, abyss))
    mesh = mesh if sheet.ashore is None else join(mesh, sheet.ashore)
    if _FILLED in variant:
        mesh = where(
            contents.IS_PENDING,
            _shown(node("GeometryNodeMeshGrid", 0, 0)),
            dressing.dressed(mesh, body),
        )
    # It is evaluated again once the frame's ripples and contents are known.
    return where(ripples.IS_PENDING, _shown(grid), mesh)


def _shown(mesh: Socket) -> Socket:
    mesh = placed_in_world(mesh, POSITION)
    return node("GeometryNodeSetMaterial", mesh, Material=INPUTS.socket("Material"))


def _open(grid: Socket, row: Row, variant: str) -> _Sheet:
    """The object's transform places and shapes the sheet, which stays level at its origin."""
    origin, depth = _in_world(vector(0, 0, 0)), row.blended("depth", Scalar)
    rest, has_coast = _in_world(POSITION) * _LEVEL + vector(0, 0, origin.z), _COAST in variant
    if NATURAL in variant:
        grain = row.blended("size", Scalar) / row.held("detail", Scalar)
        sheet = _sea(grid, rest, origin * _LEVEL, scalar(1e-9), grain, has_coast)
    else:
        sheet = _stirred(grid, rest, row, _STILL in variant, has_coast)
    top = with_bend(ripples.unblurred(sheet.mesh) if _STILL in variant else sheet.mesh)
    rim = keep(top, ON_BORDER, "EDGE")
    down = sheet.rest - vector(0, 0, depth) - POSITION
    sides = node("GeometryNodeExtrudeMesh", rim, Offset=down, mode="EDGES")
    sides = node("GeometryNodeSetShadeSmooth", sides, Shade_Smooth=False)
    sounded = minimum(depth, attribute("depth", Scalar)) if has_coast else depth
    return sheet._replace(mesh=where(depth > 0, store(join(top, sides), ww_depth=sounded), top))


def _by_the_land(
    mesh: Socket, rest: Vector, has_coast: bool
) -> tuple[Socket, Site | None, sea.Land]:
    if not has_coast:
        return mesh, None, sea.NO_LAND
    mesh, site = sites.sited(mesh, sites.CHART, sites.SEA.level, rest)
    return mesh, site, sea.Land(condition(True), site.room, site.calm)


def _sea(
    level: Socket, rest: Vector, anchor: Vector, grain: Scalar, shown: Scalar, has_coast: bool
) -> _Sheet:
    """As `_stirred`. The material adds the waves that a grain of `shown` leaves out."""
    near, table = rest - anchor, INPUTS.socket("Geometry")
    mesh, captured = capture(level, rest, near.x, near.y)
    place, rest = vector(captured[near.x], captured[near.y], 0), captured[rest]
    mesh, site, land = _by_the_land(placed(mesh, rest), rest, has_coast)
    mesh = sea.waved(mesh, table, place, anchor, grain, land)
    current = Row(table, FRAME).blended("current", Vector)
    mesh = ripples.rippled(mesh, ripples.FIELD, rest, current, current)
    sheet, flow = _Sheet(_with_weather(mesh, table, rest.z, shown, land), rest), vector(0, 0, 0)
    if site is not None:
        sheet, flow = _with_coast(sheet, site, shown)
    mesh = sea.with_velocity(sheet.mesh, flow, STRETCH)
    return sheet._replace(mesh=node("GeometryNodeSetShadeSmooth", mesh))


def _with_coast(sheet: _Sheet, site: Site, grain: Scalar) -> tuple[_Sheet, Vector]:
    """Also gives the velocity of its surf."""
    surfed = with_surf(sheet.mesh, sheet.rest, site, grain, sites.SHORE, sites.CHART, sites.SEA)
    ashore = spray_and_shore(surfed)
    return _Sheet(surfed.mesh, sheet.rest, surfed.shift, ashore), surfed.velocity


@part
def _with_weather(
    mesh: Socket, table: Socket, level: Scalar, grain: Scalar, land: sea.Land
) -> Socket:
    """Adds a sea's whitecaps, and what its material needs to know of the wind."""
    row = Row(table, FRAME)
    height, peak, tail = row.blended("sea", Vector)
    heading, whitecaps = row.held("span", Vector).z, row.blended("breaking", Vector).z
    left = sea.left_by(land, peak / 3) ** 2
    return store(
        mesh,
        ww_foam=maximum(attribute("foam", Scalar), sea.whitecaps(row) * left),
        ww_chop=vector(grain, peak, tail * saturate(height * 200)),
        ww_glassy=row.blended("glassy", Scalar),
        ww_wind=vector(heading, whitecaps * left, sea.crests(row, level)),
    )


def _stirred(
    grid: Socket, rest: Vector, row: Row, is_still: bool, has_coast: bool = False
) -> _Sheet:
    """The grid with its waves and ripples."""
    grid, captured = capture(grid, rest)
    surface = rest = captured[rest]
    grid, site, land = _by_the_land(grid, rest, has_coast)
    if not is_still:
        has_waves = row.blended("orbit0", Vector).z > 0
        surface = where(has_waves, _with_waves(rest, INPUTS.socket("Geometry"), land), rest)
    current = row.blended("current", Vector)
    mesh = ripples.rippled(placed(grid, surface), ripples.FIELD, rest, current, current)
    wavenumber = length(row.blended("wave0", Vector) * _LEVEL)
    cell = row.blended("size", Scalar) / row.held("detail", Scalar)
    peak, steepness = math.tau / wavenumber, row.blended("orbit0", Vector).z * wavenumber
    chop = vector(maximum(cell, peak / 20), peak, minimum(0.16 * steepness, 0.02))
    sheet = _Sheet(node("GeometryNodeSetShadeSmooth", store(mesh, ww_chop=chop)), rest)
    return sheet if site is None else _with_coast(sheet, site, cell)[0]


@part
def _with_waves(rest: Vector, table: Socket, land: sea.Land) -> Vector:
    row, surface = Row(table, FRAME), rest
    for index in range(COMPONENTS):
        wave, orbit = (row.blended(f"{name}{index}", Vector) for name in ("wave", "orbit"))
        left = sea.left_by(land, math.tau / length(wave * _LEVEL))
        surface += gerstner(rest, wave, orbit * left)
    return surface


def _in_world(point: Vector) -> Vector:
    return node("FunctionNodeTransformPoint", point, TO_WORLD).vector()
