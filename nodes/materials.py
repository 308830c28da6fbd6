"""The default materials. Each works in Cycles and in EEVEE, with or without ray tracing."""

from collections.abc import Callable

import bpy
from bpy.types import Material, ShaderNodeTexImage

from .. import compat
from ..formula.functions import flattened, inline
from ..formula.maths import across, dot, length, maximum, minimum, saturate, sqrt, where
from ..formula.values import Number, Scalar, Vector, vector
from . import stamps
from .builder import PREFIX, ROLE, Socket, node
from .maths import as_nodes
from .trees import fill

_WATER_IOR = 1.333
_CLEAR_ANGLE = 0.002  # radius over distance, from which a drop is glass: 5 pixels at 1080p, 50 mm
_WHITE = (1, 1, 1, 1)
_SURFACE = node("ShaderNodeNewGeometry")


def jet_material() -> Material:
    return _material("Jet Water", _jet, (0.7, 0.85, 1, 1))


def water_material() -> Material:
    # Solid shading shows waves only by their highlights, which metal widens.
    return _material("Water", _water, (0.1, 0.45, 0.7, 0.8), roughness=0.3, metallic=0.7)


def snow_material() -> Material:
    return _material("Snowflakes", _snow, _WHITE)


def cover_material() -> Material:
    return _material("Snow Cover", _cover, _WHITE, roughness=0.9)


# By role.
MATERIALS = {
    "Jet Water": jet_material,
    "Water": water_material,
    "Snowflakes": snow_material,
    "Snow Cover": cover_material,
}


def image_node(material: Material | None) -> ShaderNodeTexImage | None:
    """The node that shows the flake image, if this is still our snow material."""
    if material is None or material.get(ROLE) != "Snowflakes" or material.node_tree is None:
        return None
    nodes = material.node_tree.nodes
    return next((each for each in nodes if isinstance(each, ShaderNodeTexImage)), None)


def _material(
    name: str, outputs: Callable[[], list[Socket]], colour: tuple[float, ...], **solid: float
) -> Material:
    if known := stamps.find(bpy.data.materials, name):
        return known
    material = compat.new_node_material(name)
    material[ROLE] = name
    for setting, value in {"diffuse_color": colour, **solid}.items():
        setattr(material, setting, value)
    material.use_raytrace_refraction = outputs in (_jet, _water)
    compat.keep_from_lighting(material)  # a million faint lights would only add noise
    assert material.node_tree
    fill(material.node_tree, as_nodes(flattened(outputs(), inline), has_switch=False))
    stamps.stamp(material)
    return material


def _output(shader: Socket, target: str = "ALL") -> Socket:
    return node("ShaderNodeOutputMaterial", shader, target=target)


def _vector_attribute(name: str) -> Vector:
    return node("ShaderNodeAttribute", attribute_name=name).vector(1)


def _scalar_attribute(name: str) -> Scalar:
    return node("ShaderNodeAttribute", attribute_name=name).scalar(2)


def _mix(share: Number, first: Socket, second: Socket) -> Socket:
    return node("ShaderNodeMixShader", share, first, second)


def _faded(shader: Socket, opacity: Number, shadow: float) -> Socket:
    """Refraction casts a black shadow unless caustics converge, so let light through instead."""
    is_shadow = node("ShaderNodeLightPath").condition("Is Shadow Ray")
    return _mix(opacity * where(is_shadow, shadow, 1), node("ShaderNodeBsdfTransparent"), shader)


def _scattering(colour: Vector, through: float) -> Socket:
    """White from the front, and nearly as bright when lit from behind, as spray and snow are."""
    front = node("ShaderNodeBsdfDiffuse", colour)
    return node("ShaderNodeAddShader", front, node("ShaderNodeBsdfTranslucent", colour * through))


def _jet() -> list[Socket]:
    opacity = _scalar_attribute(PREFIX + "opacity")
    whiteness = _whiteness(node("ShaderNodePointInfo").scalar("Radius"))
    in_cycles = _faded(_clear_or_white(whiteness, None), opacity, shadow=0.3)
    return [_output(_jet_in_eevee(opacity), "EEVEE"), _output(in_cycles)]


def _jet_in_eevee(opacity: Scalar) -> Socket:
    def in_world(name: str, kind: str) -> Vector:  # Point Info gives nothing in Blender 4.2
        spaces = {"vector_type": kind, "convert_from": "OBJECT", "convert_to": "WORLD"}
        return node("ShaderNodeVectorTransform", _vector_attribute(name), **spaces).vector()

    centre, radius = in_world("position", "POINT"), length(in_world("radius", "VECTOR")) / 3**0.5
    is_drop, eye, whiteness = radius > 0, _SURFACE.vector("Incoming"), _whiteness(radius)

    # It draws a point as a diamond. The circle within that is shaded as a ball.
    aside = across(_SURFACE.vector("Position") - centre, eye) * (1.35 / radius)
    bulge = 1 - dot(aside, aside)
    normal = where(is_drop, aside + eye * sqrt(bulge), _SURFACE.vector("Normal"))
    shows = where(is_drop, bulge > 0, ~_SURFACE.condition("Backfacing"))

    # Without ray tracing it refracts only the sky. So the scene shows through where the surface
    # faces the eye, and would hardly bend the light.
    rim = 1 - abs(dot(normal, eye))
    solid = where(shows, saturate(1.1 * rim + whiteness + 0.12), 0)
    return _faded(_clear_or_white(whiteness, normal), opacity * solid, shadow=0.5)


def _whiteness(radius: Scalar) -> Scalar:
    """Water is clear up close. Too far off to show its glints, it reads as their sum: white."""
    distance = node("ShaderNodeCameraData").scalar("View Distance")
    drop = maximum(0.7 - 0.56 * radius / distance / _CLEAR_ANGLE, 0.14)
    stream = 0.03 + 0.015 * minimum(distance, 12) + 0.2 * _scalar_attribute(PREFIX + "froth")
    return where(radius > 0, drop, stream)


def _clear_or_white(whiteness: Scalar, normal: Vector | None) -> Socket:
    clear = {"Base_Color": (0.93, 0.97, 1, 1), "Transmission_Weight": 1, "IOR": _WATER_IOR}
    glass = node("ShaderNodeBsdfPrincipled", Roughness=0.1, Normal=normal, **clear)
    return _mix(whiteness, glass, _scattering(vector(0.9, 0.96, 1), 0.7))


def _water() -> list[Socket]:
    # Water that is a user's own mesh has no ripple coordinates, and takes its position.
    ripples = _vector_attribute(PREFIX + "ripples")
    place = where(length(ripples) > 0, ripples * vector(1, 1, 0.22), _SURFACE.vector("Position"))
    noise = node("ShaderNodeTexNoise", place, Scale=2.6, Detail=2)
    normal = node("ShaderNodeBump", Strength=0.35, Distance=0.09, Height=noise)
    smooth = {"Roughness": 0.03, "Normal": normal}
    clear = node("ShaderNodeBsdfRefraction", (0.5, 0.86, 0.9, 1), IOR=_WATER_IOR, **smooth)
    # The glow of light scattered in the depths, without the cost of a volume.
    deep = node("ShaderNodeBsdfDiffuse", (0.004, 0.085, 0.13, 1))
    mirror = node("ShaderNodeBsdfAnisotropic", _WHITE, **smooth)
    reflected = node("ShaderNodeFresnel", _WATER_IOR, normal).scalar()
    return [_output(_faded(_mix(reflected, _mix(0.55, clear, deep), mirror), 1, shadow=0.35))]


def _snow() -> list[Socket]:
    uv = _vector_attribute(PREFIX + "uv")
    image = node("ShaderNodeTexImage", uv, extension="CLIP")
    is_quad, is_image = uv.z > 0.5, uv.z > 1.5
    disc = where(is_quad, saturate(20 * (0.5 - length(uv - vector(0.5, 0.5, 1)))), 1)
    opacity = _scalar_attribute(PREFIX + "opacity") * where(is_image, image.scalar(1), disc)
    colour = where(is_image, image.vector(), vector(0.95, 0.97, 1))
    # A little glow stands for light from the rest of the snow, and keeps flakes from going black.
    glow = node("ShaderNodeEmission", colour, 0.12)
    flake = node("ShaderNodeAddShader", _scattering(colour, 0.7), glow)
    return [_output(_faded(flake, opacity, shadow=0))]


def _cover() -> list[Socket]:
    position = _SURFACE.vector("Position")
    grain = node("ShaderNodeTexNoise", position, Scale=14, Detail=4, Roughness=0.7)
    normal = node("ShaderNodeBump", Strength=0.35, Distance=0.03, Height=grain)
    matte = {"Base_Color": (0.9, 0.93, 0.97, 1), "Roughness": 0.65}
    return [_output(node("ShaderNodeBsdfPrincipled", Normal=normal, **matte))]
