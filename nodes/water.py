"""The surface of physics/water/waves.py, as a mesh."""

from bpy.types import NodeTree

from ..formula.maths import minimum, where
from ..formula.values import Scalar, Vector, vector
from ..physics.water.waves import COMPONENTS, gerstner
from .builder import (
    FRAME,
    IN_VIEWPORT,
    ON_BORDER,
    POSITION,
    TO_WORLD,
    Socket,
    capture,
    join,
    keep,
    node,
    placed,
    placed_in_world,
    store,
)
from .groups import INPUTS, geometry_group
from .timeline import Row

_LEVEL = vector(1, 1, 0)


def water_group() -> NodeTree:
    return geometry_group("Waterworks Water", _water, Material="Material")


def _water() -> Socket:
    row = Row(INPUTS.socket("Geometry"), FRAME)
    detail, size = row.held("detail", Scalar), row.blended("size", Scalar)
    across = where(IN_VIEWPORT, minimum(row.held("viewport_detail", Scalar), detail), detail) + 1
    grid = node("GeometryNodeMeshGrid", size, size, across, across)

    # The object's transform places and shapes the sheet, which stays level at its origin.
    level = node("FunctionNodeTransformPoint", 0, TO_WORLD).vector().z
    world = node("FunctionNodeTransformPoint", POSITION, TO_WORLD).vector()
    surface = rest = world * _LEVEL + vector(0, 0, level)
    for index in range(COMPONENTS):
        wave, orbit = (row.blended(f"{name}{index}", Vector) for name in ("wave", "orbit"))
        surface += gerstner(rest, wave, orbit)

    grid, captured = capture(grid, surface, rest)
    sheet = node("GeometryNodeSetShadeSmooth", placed(grid, captured[surface]))
    rest, depth = captured[rest], row.blended("depth", Scalar)
    mesh = where(depth > 0, join(sheet, _sides(sheet, rest - vector(0, 0, depth))), sheet)

    # The material's ripples ride on the current and the waves.
    seconds = node("GeometryNodeInputSceneTime").scalar()
    ripples = (rest - row.blended("drift", Vector)) * _LEVEL + vector(0, 0, seconds)
    mesh = store(placed_in_world(mesh, POSITION), ww_ripples=ripples)
    return node("GeometryNodeSetMaterial", mesh, Material=INPUTS.socket("Material"))


def _sides(sheet: Socket, bottom: Vector) -> Socket:
    rim = keep(sheet, ON_BORDER, "EDGE")
    walls = node("GeometryNodeExtrudeMesh", rim, Offset=bottom - POSITION, mode="EDGES")
    return node("GeometryNodeSetShadeSmooth", walls, Shade_Smooth=False)
