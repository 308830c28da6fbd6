"""What the materials are built from."""

from collections.abc import Callable

import bpy
from bpy.types import Material

from ... import compat
from ...formula.functions import flattened
from ...formula.maths import where
from ...formula.values import Condition, Number, Scalar, Vector
from . import stamps
from .builder import ROLE, Socket, node
from .groups import call_in_a_material
from .maths import as_nodes
from .trees import fill

WATER_IOR = 1.333
SURFACE = node("ShaderNodeNewGeometry")
PATH = node("ShaderNodeLightPath")
CLEAR = node("ShaderNodeBsdfTransparent")


def shared_material(
    name: str,
    outputs: Callable[[], list[Socket]],
    colour: tuple[float, ...],
    finish: Callable[[Material], None] = lambda _: None,
    **settings: float | str,
) -> Material:
    """The file's one of that name, built if need be. `colour` is for solid shading."""
    if known := stamps.find(bpy.data.materials, name):
        return known
    material = compat.new_node_material(name)
    material[ROLE] = name
    for setting, value in {"diffuse_color": colour, **settings}.items():
        setattr(material, setting, value)
    compat.keep_from_lighting(material)  # a million faint lights would only add noise
    assert material.node_tree
    fill(material.node_tree, as_nodes(flattened(outputs(), call_in_a_material), has_switch=False))
    finish(material)
    stamps.stamp(material)
    return material


def output(shader: Socket, target: str = "ALL", volume: Socket | None = None) -> Socket:
    return node("ShaderNodeOutputMaterial", shader, volume, target=target)


def vector_attribute(name: str) -> Vector:
    return node("ShaderNodeAttribute", attribute_name=name).vector(1)


def scalar_attribute(name: str) -> Scalar:
    return node("ShaderNodeAttribute", attribute_name=name).scalar(2)


def mixed(share: Number | Condition, first: Socket, second: Socket) -> Socket:
    """Cycles skips the nodes of a side that has no share, if the sides have no shader in common."""
    return node("ShaderNodeMixShader", share, first, second)


def added(first: Socket, second: Socket) -> Socket:
    return node("ShaderNodeAddShader", first, second)


def faded(shader: Socket, opacity: Number, shadow: float) -> Socket:
    """Refraction casts a black shadow unless caustics converge, so let light through instead."""
    return mixed(opacity * where(PATH.condition("Is Shadow Ray"), shadow, 1), CLEAR, shader)


def scattering(colour: Vector, through: float) -> Socket:
    """White from the front, and nearly as bright when lit from behind, as spray and snow are."""
    front = node("ShaderNodeBsdfDiffuse", colour)
    return added(front, node("ShaderNodeBsdfTranslucent", colour * through))
