"""Cuts the water's surface away inside open boats.

Buoyancy still needs the surface there. So the faces inside are not deleted but shrunk to a point,
and every vertex keeps its true place in an attribute.
"""

from typing import Any

from .builder import PREFIX, Tree, Value
from .groups import geometry_group

SURFACE = PREFIX + "surface"
_LEVELS = 7  # of subdivision, at most
_ENCLOSING_RAYS = ((0, 0, -1), (1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0))


def keep_out_group() -> Any:
    return geometry_group("Waterworks Keep Out", _keep_out, Boats="Collection", Edge="Float")


def _keep_out(tree: Tree, inputs: dict[str, Value]) -> Value:
    water, position = inputs["Geometry"], tree.source("GeometryNodeInputPosition")
    boats = tree.node("GeometryNodeCollectionInfo", inputs["Boats"], transform_space="RELATIVE")
    boats = tree.node("GeometryNodeRealizeInstances", boats)
    hull = tree.named_outputs("GeometryNodeProximity", boats)
    face_reach = tree.node("GeometryNodeInputMeshFaceArea").apply("SQRT")

    box = tree.named_outputs("GeometryNodeBoundBox", boats)
    beyond = (box["Min"] - position).max(position - box["Max"]).max(0).apply("LENGTH")
    nearby, far = _split(tree, water, beyond < face_reach * 2)
    pieces = []
    for _ in range(_LEVELS):
        straddles = (hull["Distance"] < face_reach * 0.9) * (face_reach > inputs["Edge"])
        nearby, finished = _split(tree, nearby, straddles)
        pieces.append(finished)
        nearby = tree.node("GeometryNodeSubdivideMesh", nearby)

    enclosed: Any = 1
    for ray in _ENCLOSING_RAYS:
        enclosed = enclosed * tree.node("GeometryNodeRaycast", boats, Ray_Direction=ray)
    nearby, (enclosed,) = tree.capture(tree.join(nearby, *pieces), [enclosed])
    nearby = tree.store(nearby, **{SURFACE: position})
    # On a face the value is the mean of its corners'.
    inside, outside = _split(tree, nearby, enclosed > 0.99)
    outside = tree.node("GeometryNodeSetPosition", outside, enclosed, hull["Position"])

    # Welding the pieces lets their normals agree.
    outside, (is_near,) = tree.capture(outside, [position.dot(0) + 1])
    far = tree.store(far, **{SURFACE: position})
    on_cut = is_near + (tree.node("GeometryNodeInputMeshEdgeNeighbors") < 2)
    whole = tree.node("GeometryNodeMergeByDistance", tree.join(far, outside), on_cut, Distance=1e-5)
    inside = tree.node("GeometryNodeSetPosition", inside, Position=tree.sample(water, position, 0))
    return tree.join(whole, inside)


def _split(tree: Tree, mesh: Value, selection: Value) -> list[Value]:
    return tree.outputs("GeometryNodeSeparateGeometry", mesh, selection, domain="FACE")
