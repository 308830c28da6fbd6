"""Shifts or mirrors a mesh after its other modifiers, whose result may depend on its axes."""

from functools import partial

from bpy.types import NodeTree

from ..formula.values import vector
from .building.builder import Socket, node
from .building.groups import INPUTS, geometry_group


def origin_group() -> NodeTree:
    return geometry_group("Waterworks Origin", _shift, X="Float", Y="Float", Z="Float")


def mirror_group(axis: int) -> NodeTree:
    return geometry_group("Waterworks Mirror", partial(_mirror, axis), "XYZ"[axis])


def _mirror(axis: int) -> Socket:
    scale = tuple(-1 if each == axis else 1 for each in range(3))
    mirrored = node("GeometryNodeTransform", INPUTS.socket("Geometry"), Scale=scale)
    return node("GeometryNodeFlipFaces", mirrored)


def _shift() -> Socket:
    offset = vector(*map(INPUTS.scalar, "XYZ"))
    return node("GeometryNodeTransform", INPUTS.socket("Geometry"), Translation=offset)
