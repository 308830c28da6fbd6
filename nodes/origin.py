"""Shifts or mirrors a mesh after its other modifiers, whose result may depend on its axes."""

from functools import partial
from typing import Any

from .builder import Tree, Value
from .groups import geometry_group


def origin_group() -> Any:
    return geometry_group("Waterworks Origin", _shift, X="Float", Y="Float", Z="Float")


def mirror_group(axis: int) -> Any:
    return geometry_group("Waterworks Mirror", partial(_mirror, axis), "XYZ"[axis])


def _mirror(axis: int, tree: Tree, inputs: dict[str, Value]) -> Value:
    scale = tuple(-1 if each == axis else 1 for each in range(3))
    mirrored = tree.node("GeometryNodeTransform", inputs["Geometry"], Scale=scale)
    return tree.node("GeometryNodeFlipFaces", mirrored)


def _shift(tree: Tree, inputs: dict[str, Value]) -> Value:
    offset = tree.vector(inputs["X"], inputs["Y"], inputs["Z"])
    return tree.node("GeometryNodeTransform", inputs["Geometry"], Translation=offset)
