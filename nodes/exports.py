"""What Blender's exporters are given, as they write one mesh for an object and nothing more."""

from collections.abc import Iterable
from functools import partial

from bpy.types import Material, NodeTree

from .. import compat
from ..formula.maths import where
from ..formula.values import Scalar, scalar, vector
from .building.builder import (
    POSITION,
    PREFIX,
    RADIUS,
    TO_WORLD,
    Socket,
    attribute,
    join,
    keep,
    node,
    placed_in_world,
    point_count,
    sample,
    store,
)
from .building.groups import INPUTS, geometry_group
from .building.trees import fill

BLANK, MESHES = "Waterworks Blank", "Waterworks Meshes"  # roles
STRIPPING, PART = "Waterworks Stripping", "Waterworks Part"
# Variants of the first, for the user to click on: its edges, or an unseen sheet under the water.
_EMBLEM, _SHEET = "Emblem", "Sheet"
_GIVEN, _MATERIAL = INPUTS.socket("Geometry"), INPUTS.socket("Material")
_OWN = INPUTS.socket("Own")  # the object's first material, where `_MATERIAL` is that of its drops
_FINE = 0.001  # m: a smaller radius gets eight faces and not twenty, to keep files smaller
_INDEX_OF_WATER = 1.333  # for visible light, at 20 °C
# A colour, a roughness and a transmission, by role. By eye.
_CLEAR = (1, 1, 1), 0.0, 1.0
_PLAIN = dict.fromkeys(("Snowflakes", "Snow Cover"), ((0.9, 0.92, 0.95), 0.7, 0.0))


def blank_group(variant: str) -> NodeTree:
    """For viewports, where a table would else stand in for what shaders draw."""
    inputs = {"Size": "Float", "Sunk": "Float", "Look": "Material", "Own": "Material"}
    return geometry_group(
        BLANK, partial(_blank, variant), variant, **inputs if variant == _SHEET else {}
    )


def meshes_group(variant: str) -> NodeTree:
    """The variant names an attribute that Alembic is to carry, which it can only as a colour."""
    build = partial(_one_mesh, variant)
    return geometry_group(MESHES, build, variant, Material="Material", Own="Material")


def part_group(component: str) -> NodeTree:
    """Keeps only the "Mesh" or the "Point Cloud", for an exporter that can write both."""
    return geometry_group(PART, partial(_part, component), component)


def stripping_group(names: list[str]) -> NodeTree:
    """Takes those attributes off. Blender 4.2 has no wildcard for that."""
    return geometry_group(STRIPPING, partial(_without, _GIVEN, names))


def plain_material(name: str, role: str) -> Material:
    """What an exchange format can hold of one of ours."""
    material = compat.new_node_material(name)
    colour, roughness, transmission = _PLAIN.get(role, _CLEAR)
    inputs = {"Base_Color": colour, "Roughness": roughness, "Transmission_Weight": transmission}
    shader = node("ShaderNodeBsdfPrincipled", IOR=_INDEX_OF_WATER, **inputs)
    assert material.node_tree
    fill(material.node_tree, [node("ShaderNodeOutputMaterial", shader)])
    return material


def _blank(variant: str) -> Socket:
    column = node("GeometryNodeInputNamedAttribute", PREFIX + ("rows" if variant else "curves"))
    is_table = sample(_GIVEN, column.condition("Exists"), 0)
    edges = node("GeometryNodeMeshToCurve", _GIVEN)  # which no exporter takes
    shown = {_EMBLEM: edges, _SHEET: _sheet()}.get(variant)
    return node("GeometryNodeSwitch", is_table, _GIVEN, shown, input_type="GEOMETRY")


def _sheet() -> Socket:
    size, sunk = INPUTS.scalar("Size"), INPUTS.scalar("Sunk")
    place = node("FunctionNodeTransformPoint", POSITION, TO_WORLD).vector()
    level = TO_WORLD.vector("Location").z - sunk
    sheet = placed_in_world(
        node("GeometryNodeMeshGrid", size, size), vector(place.x, place.y, level)
    )
    # Convert gives the user this sheet, from which these two let the water be made again.
    sheet = node("GeometryNodeSetMaterial", store(sheet, ww_sheet=scalar(1)), Material=_OWN)
    return node("GeometryNodeSetMaterial", sheet, Material=INPUTS.socket("Look"))


def _part(component: str) -> Socket:
    whole = node("GeometryNodeRealizeInstances", _GIVEN)
    kept = node("GeometryNodeSeparateComponents", whole).socket(component)
    # With no points the object's own data would be written, as a second shape of another name.
    one = node("GeometryNodePoints", 1, Radius=0)
    return kept if component == "Mesh" else where(point_count(kept) > 0, kept, one)


def _one_mesh(colour: str) -> Socket:
    solid = keep(_GIVEN, ~(attribute("haze", Scalar) > 0), "INSTANCE")  # a volume has no mesh
    parts = node("GeometryNodeSeparateComponents", node("GeometryNodeRealizeInstances", solid))
    fine = keep(parts.socket("Point Cloud"), RADIUS < _FINE)
    drops = join(
        _balls(fine, node("GeometryNodeMeshUVSphere", 4, 2, 1)),
        _balls(fine.socket(1), node("GeometryNodeMeshIcoSphere", 1, 1)),
    )
    drops = node("GeometryNodeSetMaterial", drops, Material=_MATERIAL)
    mesh = join(parts.socket("Mesh"), drops)
    is_empty = node("GeometryNodeAttributeDomainSize", mesh).scalar() < 1
    mesh = where(is_empty, _for_an_empty_frame(has_colour=bool(colour)), _renamed(mesh))
    # Nodes leave the first slot empty, and Blender 4's USD exporter binds no other.
    mesh = node("GeometryNodeReplaceMaterial", mesh, New=_OWN)
    if not colour:
        return mesh
    value = vector(1, 1, 1) * _from_srgb(attribute(colour.lower(), Scalar))
    settings = {"data_type": "BYTE_COLOR", "domain": "CORNER"}
    return node("GeometryNodeStoreNamedAttribute", mesh, Name=colour, Value=value, **settings)


def _renamed(mesh: Socket) -> Socket:
    """Blender 5 writes a shape for each name that an object's mesh has over the frames.

    A mesh that nodes build is named "Mesh", and a join is named after its last part. So the mesh
    is joined to one new vertex, which is then dropped.
    """
    marked = join(mesh, store(node("GeometryNodeMeshLine", Count=1), ww_seed=scalar(1)))
    return _without(keep(marked, attribute("seed", Scalar) < 0.5), [PREFIX + "seed"])


def _for_an_empty_frame(has_colour: bool) -> Socket:
    """It too is named "Mesh", and has the material that exporters look for at the first frame.

    Alembic gets no colour from an empty mesh, and the later colours would then come too early. So
    with a colour it is one face of no size.
    """
    if has_colour:
        return node("GeometryNodeMeshGrid", 0, 0, 2, 2)
    cube, larger = (node("GeometryNodeMeshCube", (size,) * 3) for size in (1, 2))
    cube = node("GeometryNodeSetMaterial", cube, Material=_MATERIAL)
    return node("GeometryNodeMeshBoolean", cube, larger)  # other empty meshes lose their materials


def _from_srgb(value: Scalar) -> Scalar:
    """Alembic gets a colour's sRGB bytes, which are then the value itself. From IEC 61966-2-1."""
    return where(value < 0.04045, value / 12.92, ((value + 0.055) / 1.055) ** 2.4)


def _without(geometry: Socket, names: Iterable[str]) -> Socket:
    for name in names:
        geometry = node("GeometryNodeRemoveAttribute", geometry, Name=name)
    return geometry


def _balls(points: Socket, ball: Socket) -> Socket:
    ball, points = node("GeometryNodeSetShadeSmooth", ball), store(points, ww_radius=RADIUS)
    placed = node("GeometryNodeInstanceOnPoints", points, Instance=ball, Scale=RADIUS)
    return node("GeometryNodeRealizeInstances", placed)
