"""The surface of physics/water/waves.py, as a mesh."""

from typing import Any

from ..physics.water.waves import COMPONENTS
from .builder import Tree, Value
from .groups import geometry_group
from .timeline import Row


def water_group() -> Any:
    return geometry_group("Waterworks Water", _water, Material="Material")


def _water(tree: Tree, inputs: dict[str, Value]) -> Value:
    row = Row(tree, inputs["Geometry"], tree.frame())
    in_viewport = tree.node("GeometryNodeIsViewport")
    detail = row.held("detail")
    across = tree.switch(in_viewport, row.held("viewport_detail").min(detail), detail) + 1
    size = row.blended("size")
    grid = tree.node("GeometryNodeMeshGrid", size, size, across, across)

    # The object's transform places and shapes the sheet, which stays level at its origin.
    matrix = tree.object_transform()
    level = tree.node("FunctionNodeTransformPoint", 0, matrix)[2]
    world = tree.node(
        "FunctionNodeTransformPoint", tree.source("GeometryNodeInputPosition"), matrix
    )
    plan = world.times_plus((1, 1, 0), (0, 0, 1))  # x, y, 1
    rest = world.times_plus((1, 1, 0), tree.vector(0, 0, level))
    surface = rest
    for index in range(COMPONENTS):
        angle = plan.dot(row.blended(f"wave{index}", True))
        sine = angle.apply("SINE")
        turn = tree.vector(sine, sine, angle.apply("COSINE"))
        surface = turn.times_plus(row.blended(f"orbit{index}", True), surface)

    grid, (surface, rest) = tree.capture(grid, [surface, rest])
    sheet = tree.node("GeometryNodeSetPosition", grid, Position=surface)
    sheet = tree.node("GeometryNodeSetShadeSmooth", sheet)
    depth = row.blended("depth")
    with_sides = tree.join(sheet, _sides(tree, sheet, rest - tree.vector(0, 0, depth)))
    mesh = tree.switch(depth > 0, with_sides, sheet, "GEOMETRY")

    # The material's ripples ride on the current and the waves.
    ripples = (rest - row.blended("drift", True)).times_plus(
        (1, 1, 0), tree.vector(0, 0, tree.node("GeometryNodeInputSceneTime"))
    )
    mesh = tree.store(
        tree.to_local(mesh, tree.source("GeometryNodeInputPosition")), ww_ripples=ripples
    )
    return tree.node("GeometryNodeSetMaterial", mesh, Material=inputs["Material"])


def _sides(tree: Tree, sheet: Value, bottom: Value) -> Value:
    is_border = tree.node("GeometryNodeInputMeshEdgeNeighbors") < 2
    rim = tree.node("GeometryNodeSeparateGeometry", sheet, is_border, domain="EDGE")
    offset = bottom - tree.source("GeometryNodeInputPosition")
    walls = tree.node("GeometryNodeExtrudeMesh", rim, Offset=offset, mode="EDGES")
    return tree.node("GeometryNodeSetShadeSmooth", walls, Shade_Smooth=False)
