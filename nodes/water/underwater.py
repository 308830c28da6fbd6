"""The water as a volume, and the box that each engine needs to show it to a camera under water."""

from enum import IntEnum

from bpy.types import Material

from ...formula.maths import largest, length, maximum, where
from ...formula.values import Condition, Scalar, condition, scalar, vector
from ...physics.water.optics import PURE
from ..building.builder import POSITION, TO_LOCAL, TO_WORLD, Socket, join, keep, node, placed, store
from ..building.shading import CLEAR, PATH, mixed, output, shared_material

# 1/m, of red, green and blue, from the object's colour; see `object_color`. From Blender 5, a
# volume that reads any attribute is first probed at two million points.
ABSORBED = vector(*PURE) + 1 / maximum(node("ShaderNodeObjectInfo").vector("Color"), 1e-6) - 1
_BOX = 120  # m along each edge


class Box(IntEnum):
    NONE = 0
    FILLED = 1  # with haze, for EEVEE, which fills no open mesh
    # For Cycles, under a bottomless sheet. It looks for a volume only if the camera is within the
    # bounds of something that has one, and forgets it on rays that hit nothing.
    WALLS = 2


def haze(scatters: Condition) -> Socket:
    """One node, as each counts for half of the shaders that Cycles allows a material."""
    # It scatters most in the colour that it absorbs least. Fitted by eye.
    least = -largest(-ABSORBED)
    tint = vector(*((least / each) ** 0.8 for each in ABSORBED))
    scattered = tint * where(scatters, 0.9 * least / (1 + 3 * least), 0)
    # The node scatters its density times its colour. It absorbs the rest of that density, times 1
    # less the root of its absorption colour.
    density = length(ABSORBED + scattered) + 1e-6
    left = 1 - ABSORBED / (density - scattered)
    looks = {"Color": scattered / density, "Absorption_Color": left * left, "Anisotropy": 0.35}
    no_grids = {"Density_Attribute": "", "Temperature_Attribute": ""}
    return node("ShaderNodeVolumePrincipled", Density=density, **looks, **no_grids)


def underwater_material() -> Material:
    def outputs() -> list[Socket]:
        in_eevee = node("ShaderNodeOutputMaterial", None, haze(condition(True)), target="EEVEE")
        is_light = PATH.condition("Is Shadow Ray") | PATH.condition("Is Diffuse Ray")
        walls = mixed(is_light, node("ShaderNodeBsdfDiffuse", vector(0, 0, 0)), CLEAR)
        return [in_eevee, output(walls, volume=node("ShaderNodeVolumeAbsorption", Density=1e-6))]

    return shared_material("Under Water", outputs, (1, 1, 1, 0))


def with_box(water: Socket, material: Socket, kind: Scalar) -> Socket:
    """Adds a `Box` as an instance, if the camera is over some of the water and below its level."""
    camera = node("GeometryNodeInputActiveCamera")
    eye = node("GeometryNodeObjectInfo", camera).vector("Location")
    level = TO_WORLD.vector("Location").z
    x, y, _ = node("GeometryNodeObjectInfo", camera, transform_space="RELATIVE").vector("Location")
    bounds = node("GeometryNodeBoundBox", water)
    low, high = bounds.vector("Min"), bounds.vector("Max")
    is_within = (low.x < x) & (x < high.x) & (low.y < y) & (y < high.y)

    cube = node("GeometryNodeMeshCube", (1, 1, 1))
    filled = placed(cube, POSITION * _BOX + vector(eye.x, eye.y, level - _BOX / 2))
    edge = low + (high - low) * (POSITION + 0.5)
    edge = node("FunctionNodeTransformPoint", edge, TO_WORLD).vector()
    walls = keep(cube, POSITION.z < 0.25, "FACE")
    walls = placed(walls, vector(edge.x, edge.y, level + (POSITION.z - 0.5) * _BOX))
    box = where(kind > int(Box.FILLED), walls, filled)
    box = node("GeometryNodeSetMaterial", box, Material=material)
    box = node("GeometryNodeGeometryToInstance", box)
    box = node("GeometryNodeSetInstanceTransform", box, Transform=TO_LOCAL)
    boxed = join(water, store(box, "INSTANCE", ww_haze=scalar(1)))  # which exports leave out
    return where(kind > 0, where(eye.z < level, where(is_within, boxed, water), water), water)
