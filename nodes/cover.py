"""Raises the mesh of physics/snow/cover.py to the depth that the snow has at this frame."""

from functools import partial
from typing import Any

from .builder import Tree, Value
from .groups import geometry_group
from .timeline import Row

_THINNEST = 2e-4  # m; thinner snow would flicker against the surface under it


def cover_group(variant: str) -> Any:
    """Only the variant "Keyed" reads the time, and so is evaluated again at every frame."""
    return geometry_group("Waterworks Snow Cover", partial(_cover, variant == "Keyed"), variant)


def _cover(is_keyed: bool, tree: Tree, inputs: dict[str, Value]) -> Value:
    mesh = inputs["Geometry"]
    if is_keyed:
        depth = Row(tree, mesh, tree.frame()).blended("depth")
    else:
        depth = tree.sample(mesh, tree.attribute("depth"), 0)
    # The rim starts steep and rounds off over twice the snow's depth.
    from_top = (1 - tree.attribute("inset") / (depth * 2)).saturated()
    profile = 1 - tree.math("POWER", from_top, 2.6)
    position = tree.source("GeometryNodeInputPosition")
    world = tree.node("FunctionNodeTransformDirection", position, tree.object_transform())
    lumps = tree.node("ShaderNodeTexNoise", world, Scale=1.3, Detail=1.0).times_plus(0.5, 0.75)
    mesh, (height,) = tree.capture(mesh, [depth * profile * lumps * tree.attribute("share")])
    mesh = tree.node("GeometryNodeSetPosition", mesh, Offset=tree.attribute("up", True) * height)
    mesh = tree.node("GeometryNodeSeparateGeometry", mesh, height > _THINNEST, domain="FACE")
    return tree.node("GeometryNodeSetShadeSmooth", mesh)
