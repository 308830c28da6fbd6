"""The default materials. Each works in Cycles and in EEVEE, with or without ray tracing."""

from collections.abc import Callable
from typing import Any

import bpy

from .. import compat
from . import stamps
from .builder import PREFIX, ROLE, Tree, Value

_WATER_IOR = 1.333
_CLEAR_ANGLE = 0.002  # radius over distance, from which a drop is glass: 5 pixels at 1080p, 50 mm
_WHITE = (1, 1, 1, 1)


def jet_material() -> Any:
    return _material("Jet Water", _jet, (0.7, 0.85, 1, 1))


def water_material() -> Any:
    # Solid shading shows waves only by their highlights, which metal widens.
    return _material("Water", _water, (0.1, 0.45, 0.7, 0.8), roughness=0.3, metallic=0.7)


def snow_material() -> Any:
    return _material("Snowflakes", _snow, _WHITE)


def cover_material() -> Any:
    return _material("Snow Cover", _cover, _WHITE, roughness=0.9)


# By role.
MATERIALS = {
    "Jet Water": jet_material,
    "Water": water_material,
    "Snowflakes": snow_material,
    "Snow Cover": cover_material,
}


def image_node(material: Any) -> Any:
    """The node that shows the flake image, if this is still our snow material."""
    if material is None or material.get(ROLE) != "Snowflakes" or material.node_tree is None:
        return None
    return next((node for node in material.node_tree.nodes if node.type == "TEX_IMAGE"), None)


def _material(
    name: str, recipe: Callable[[Tree], Value], colour: tuple[float, ...], **solid: float
) -> Any:
    if known := stamps.find(bpy.data.materials, name):
        return known
    material = compat.new_node_material(name)
    material[ROLE] = name
    for setting, value in {"diffuse_color": colour, **solid}.items():
        setattr(material, setting, value)
    material.use_raytrace_refraction = recipe in (_jet, _water)
    if hasattr(material, "cycles"):
        material.cycles.emission_sampling = "NONE"  # a million faint lights would only add noise
    tree = Tree(material.node_tree)
    tree.outputs("ShaderNodeOutputMaterial", recipe(tree))
    tree.arrange()
    stamps.stamp(material)
    return material


def _attribute(tree: Tree, name: str) -> list[Value]:
    """Colour, vector, factor and alpha."""
    return tree.outputs("ShaderNodeAttribute", attribute_name=PREFIX + name)


def _mix(tree: Tree, share: Any, first: Value, second: Value) -> Value:
    return tree.node("ShaderNodeMixShader", share, first, second)


def _faded(tree: Tree, shader: Value, opacity: Value | float, shadow: float) -> Value:
    """Refraction casts a black shadow unless caustics converge, so let light through instead."""
    is_shadow = tree.named_outputs("ShaderNodeLightPath")["Is Shadow Ray"]
    opacity = opacity * is_shadow.times_plus(shadow - 1, 1)
    return _mix(tree, opacity, tree.node("ShaderNodeBsdfTransparent"), shader)


def _scattering(tree: Tree, colour: Value, through: float) -> Value:
    """White from the front, and nearly as bright when lit from behind, as spray and snow are."""
    front = tree.node("ShaderNodeBsdfDiffuse", colour)
    behind = tree.node("ShaderNodeBsdfTranslucent", tree.math("MULTIPLY", colour, through))
    return tree.node("ShaderNodeAddShader", front, behind)


def _jet(tree: Tree) -> Value:
    """Returns the shader for Cycles, and gives EEVEE an output of its own."""
    opacity = _attribute(tree, "opacity")[2]
    tree.outputs("ShaderNodeOutputMaterial", _jet_in_eevee(tree, opacity), target="EEVEE")
    whiteness = _whiteness(tree, tree.named_outputs("ShaderNodePointInfo")["Radius"])
    return _faded(tree, _clear_or_white(tree, whiteness, None), opacity, shadow=0.3)


def _jet_in_eevee(tree: Tree, opacity: Value) -> Value:
    def in_world(name: str, kind: str) -> Value:  # Point Info gives nothing in Blender 4.2
        own = tree.outputs("ShaderNodeAttribute", attribute_name=name)[1]
        spaces = {"vector_type": kind, "convert_from": "OBJECT", "convert_to": "WORLD"}
        return tree.node("ShaderNodeVectorTransform", own, **spaces)

    centre, reach = in_world("position", "POINT"), in_world("radius", "VECTOR")
    radius, surface = reach.apply("LENGTH") / 3**0.5, tree.named_outputs("ShaderNodeNewGeometry")
    is_drop, eye, whiteness = radius > 0, surface["Incoming"], _whiteness(tree, radius)

    # It draws a point as a diamond. The circle within that is shaded as a ball.
    aside = surface["Position"] - centre
    aside = eye.times_plus(-aside.dot(eye), aside) * (1.35 / radius)
    bulge = 1 - aside.dot(aside)
    normal = tree.mix(surface["Normal"], eye.times_plus(bulge.apply("SQRT"), aside), is_drop)
    shows = tree.mix(1 - surface["Backfacing"], bulge > 0, is_drop)

    # Without ray tracing it refracts only the sky. So the scene shows through where the surface
    # faces the eye, and would hardly bend the light.
    rim = 1 - normal.dot(eye).apply("ABSOLUTE")
    solid = (rim.times_plus(1.1, whiteness) + 0.12).saturated() * shows
    return _faded(tree, _clear_or_white(tree, whiteness, normal), opacity * solid, shadow=0.5)


def _whiteness(tree: Tree, radius: Value) -> Value:
    """Water is clear up close. Too far off to show its glints, it reads as their sum: white."""
    distance = tree.named_outputs("ShaderNodeCameraData")["View Distance"]
    drop = (radius / distance).times_plus(-0.56 / _CLEAR_ANGLE, 0.7).max(0.14)
    stream = _attribute(tree, "froth")[2].times_plus(0.2, distance.min(12).times_plus(0.015, 0.03))
    return tree.mix(stream, drop, radius > 0)


def _clear_or_white(tree: Tree, whiteness: Value, normal: Value | None) -> Value:
    glass = tree.node(
        "ShaderNodeBsdfPrincipled", Base_Color=(0.93, 0.97, 1, 1), Roughness=0.1, IOR=_WATER_IOR,
        Transmission_Weight=1, Normal=normal,
    )  # fmt: skip
    return _mix(tree, whiteness, glass, _scattering(tree, tree.vector(0.9, 0.96, 1), 0.7))


def _water(tree: Tree) -> Value:
    # Water that is a user's own mesh has no ripple coordinates, and takes its position.
    ripples = _attribute(tree, "ripples")[1]
    position = tree.named_outputs("ShaderNodeNewGeometry")["Position"]
    place = tree.mix(position, ripples * (1, 1, 0.22), ripples.apply("LENGTH") > 0)
    noise = tree.node("ShaderNodeTexNoise", place, Scale=2.6, Detail=2)
    normal = tree.node("ShaderNodeBump", Strength=0.35, Distance=0.09, Height=noise)
    clear = tree.node(
        "ShaderNodeBsdfRefraction",
        (0.5, 0.86, 0.9, 1),
        Roughness=0.03,
        IOR=_WATER_IOR,
        Normal=normal,
    )
    # The glow of light scattered in the depths, without the cost of a volume.
    deep = tree.node("ShaderNodeBsdfDiffuse", (0.004, 0.085, 0.13, 1))
    mirror = tree.node("ShaderNodeBsdfAnisotropic", _WHITE, Roughness=0.03, Normal=normal)
    reflected = tree.node("ShaderNodeFresnel", _WATER_IOR, normal)
    return _faded(
        tree, _mix(tree, reflected, _mix(tree, 0.55, clear, deep), mirror), 1, shadow=0.35
    )


def _snow(tree: Tree) -> Value:
    uv = _attribute(tree, "uv")[1]
    colour, alpha = tree.outputs("ShaderNodeTexImage", uv, extension="CLIP")
    is_quad, is_image = uv[2] > 0.5, uv[2] > 1.5
    from_centre = tree.math("DISTANCE", uv, (0.5, 0.5, 1))
    disc = tree.mix(1, from_centre.times_plus(-20, 10).saturated(), is_quad)
    opacity = _attribute(tree, "opacity")[2] * tree.mix(disc, alpha, is_image)
    colour = tree.mix((0.95, 0.97, 1), colour, is_image)
    # A little glow stands for light from the rest of the snow, and keeps flakes from going black.
    lit = _scattering(tree, colour, 0.7)
    flake = tree.node("ShaderNodeAddShader", lit, tree.node("ShaderNodeEmission", colour, 0.12))
    return _faded(tree, flake, opacity, shadow=0)


def _cover(tree: Tree) -> Value:
    position = tree.named_outputs("ShaderNodeNewGeometry")["Position"]
    grain = tree.node("ShaderNodeTexNoise", position, Scale=14, Detail=4, Roughness=0.7)
    normal = tree.node("ShaderNodeBump", Strength=0.35, Distance=0.03, Height=grain)
    return tree.node(
        "ShaderNodeBsdfPrincipled", Base_Color=(0.9, 0.93, 0.97, 1), Roughness=0.65, Normal=normal
    )
