"""The water as a volume. Cycles has it within the surface. EEVEE fills no open mesh, so it gets a
box of the same round a camera that is under water.
"""

from bpy.types import Material

from ...formula.maths import length, maximum, where
from ...formula.values import Condition, condition, scalar, vector
from ...physics.water.optics import PURE
from ..building.builder import TO_LOCAL, TO_WORLD, Socket, join, node, store
from ..building.shading import CLEAR, shared_material

# 1/m, of red, green and blue, from the object's colour; see `object_color`. From Blender 5, a
# volume that reads any attribute is first probed at two million points.
ABSORBED = vector(*PURE) + 1 / maximum(node("ShaderNodeObjectInfo").vector("Color"), 1e-6) - 1
_SCATTERED = vector(0.11, 0.5, 0.9)  # over the blue that is absorbed. Fitted by eye
_BOX = 120  # m along each edge


def haze(scatters: Condition) -> Socket:
    """One node, as each counts for half of the shaders that Cycles allows a material."""
    scattered = _SCATTERED * where(scatters, ABSORBED.z, 0)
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
        return [in_eevee, node("ShaderNodeOutputMaterial", CLEAR)]

    return shared_material("Under Water", outputs, (1, 1, 1, 0))


def with_box(water: Socket, material: Socket) -> Socket:
    """Adds the box as an instance, if the camera is over some of the water and below its level."""
    camera = node("GeometryNodeInputActiveCamera")
    eye, level = (
        node("GeometryNodeObjectInfo", camera).vector("Location"),
        TO_WORLD.vector("Location").z,
    )
    x, y, _ = node("GeometryNodeObjectInfo", camera, transform_space="RELATIVE").vector("Location")
    bounds = node("GeometryNodeBoundBox", water)
    low, high = bounds.vector("Min"), bounds.vector("Max")
    is_within = (low.x < x) & (x < high.x) & (low.y < y) & (y < high.y)
    cube = node("GeometryNodeMeshCube", (_BOX,) * 3)
    cube = node("GeometryNodeTransform", cube, Translation=vector(eye.x, eye.y, level - _BOX / 2))
    box = node(
        "GeometryNodeGeometryToInstance", node("GeometryNodeSetMaterial", cube, Material=material)
    )
    box = node("GeometryNodeSetInstanceTransform", box, Transform=TO_LOCAL)
    boxed = join(water, store(box, "INSTANCE", ww_haze=scalar(1)))  # which exports leave out
    return where(eye.z < level, where(is_within, boxed, water), water)
