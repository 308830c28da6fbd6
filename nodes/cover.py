"""Raises the mesh of physics/snow/cover.py to the depth that the snow has at this frame."""

from functools import partial

from bpy.types import NodeTree

from ..formula.maths import saturate
from ..formula.values import Scalar, Vector
from .builder import FRAME, POSITION, TO_WORLD, Socket, attribute, capture, keep, node, sample
from .groups import INPUTS, geometry_group
from .timeline import Row

_THINNEST = 2e-4  # m; thinner snow would flicker against the surface under it


def cover_group(variant: str) -> NodeTree:
    """Only the variant "Keyed" reads the time, and so is evaluated again at every frame."""
    return geometry_group("Waterworks Snow Cover", partial(_cover, variant == "Keyed"), variant)


def _cover(is_keyed: bool) -> Socket:
    mesh = INPUTS.socket("Geometry")
    if is_keyed:
        depth = Row(mesh, FRAME).blended("depth", Scalar)
    else:
        depth = sample(mesh, attribute("depth", Scalar), 0)
    # The rim starts steep and rounds off over twice the snow's depth.
    from_top = saturate(1 - attribute("inset", Scalar) / (2 * depth))
    profile = 1 - from_top**2.6
    world = node("FunctionNodeTransformDirection", POSITION, TO_WORLD)
    lumps = 0.75 + 0.5 * node("ShaderNodeTexNoise", world, Scale=1.3, Detail=1.0).scalar()
    height = depth * profile * lumps * attribute("share", Scalar)
    mesh, captured = capture(mesh, height)
    mesh = node("GeometryNodeSetPosition", mesh, Offset=attribute("up", Vector) * captured[height])
    return node("GeometryNodeSetShadeSmooth", keep(mesh, captured[height] > _THINNEST, "FACE"))
