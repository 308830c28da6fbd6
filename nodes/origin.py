"""Shifts a mesh after its other modifiers, for stacks whose result depends on the origin."""

from typing import Any

from .builder import Tree, Value
from .groups import geometry_group


def origin_group() -> Any:
    return geometry_group("Waterworks Origin", _shift, X="Float", Y="Float", Z="Float")


def _shift(tree: Tree, inputs: dict[str, Value]) -> Value:
    offset = tree.vector(inputs["X"], inputs["Y"], inputs["Z"])
    return tree.node("GeometryNodeTransform", inputs["Geometry"], Translation=offset)
