"""What Blender's exporters are given, as they write one mesh for an object and nothing more."""

from functools import partial

from bpy.types import NodeTree

from ..formula.values import Scalar, vector
from .builder import PREFIX, RADIUS, Socket, attribute, join, keep, node, sample, store
from .groups import INPUTS, geometry_group

BLANK, MESHES = "Waterworks Blank", "Waterworks Meshes"  # roles
EMBLEM = "Emblem"  # the variant of the first that keeps edges, for the user to click on
_GIVEN = INPUTS.socket("Geometry")
_FINE = 0.001  # m: a smaller radius gets eight faces and not twenty, to keep files smaller


def blank_group(variant: str) -> NodeTree:
    """For viewports, where a table would else stand in for what shaders draw."""
    return geometry_group(BLANK, partial(_blank, variant == EMBLEM), variant)


def meshes_group(variant: str) -> NodeTree:
    """The variant names an attribute that Alembic is to carry, which it can only as a colour."""
    return geometry_group(MESHES, partial(_one_mesh, variant), variant, Material="Material")


def _blank(has_emblem: bool) -> Socket:
    column = node("GeometryNodeInputNamedAttribute", PREFIX + ("rows" if has_emblem else "curves"))
    is_table = sample(_GIVEN, column.condition("Exists"), 0)
    shown = node("GeometryNodeMeshToCurve", _GIVEN) if has_emblem else None  # no exporter takes it
    return node("GeometryNodeSwitch", is_table, _GIVEN, shown, input_type="GEOMETRY")


def _one_mesh(colour: str) -> Socket:
    solid = keep(_GIVEN, ~(attribute("haze", Scalar) > 0), "INSTANCE")  # a volume has no mesh
    parts = node("GeometryNodeSeparateComponents", node("GeometryNodeRealizeInstances", solid))
    fine = keep(parts.socket("Point Cloud"), RADIUS < _FINE)
    drops = join(
        _balls(fine, node("GeometryNodeMeshUVSphere", 4, 2, 1)),
        _balls(fine.socket(1), node("GeometryNodeMeshIcoSphere", 1, 1)),
    )
    drops = node("GeometryNodeSetMaterial", drops, Material=INPUTS.socket("Material"))
    mesh = join(parts.socket("Mesh"), drops)
    if not colour:
        return mesh
    value = vector(1, 1, 1) * attribute(colour.lower(), Scalar)
    settings = {"data_type": "BYTE_COLOR", "domain": "CORNER"}
    return node("GeometryNodeStoreNamedAttribute", mesh, Name=colour, Value=value, **settings)


def _balls(points: Socket, ball: Socket) -> Socket:
    ball, points = node("GeometryNodeSetShadeSmooth", ball), store(points, ww_radius=RADIUS)
    placed = node("GeometryNodeInstanceOnPoints", points, Instance=ball, Scale=RADIUS)
    return node("GeometryNodeRealizeInstances", placed)
