"""The default materials. Each works in Cycles and in EEVEE, with or without ray tracing.

But for water's index of refraction, their numbers are fitted by eye.
"""

from bpy.types import Material, ShaderNodeTexImage

from ..formula.maths import across, dot, length, maximum, minimum, mix, saturate, sqrt, where
from ..formula.values import Condition, Scalar, Vector, vector
from .building.builder import PREFIX, ROLE, Socket, node
from .building.shading import (
    CLEAR,
    PATH,
    SURFACE,
    WATER_IOR,
    added,
    faded,
    mixed,
    output,
    scalar_attribute,
    scattering,
    shared_material,
    vector_attribute,
)
from .water.material import water_material
from .wetness.material import film_material

_CLEAR_ANGLE = 0.002  # radius over distance, from which a drop is glass: 5 pixels at 1080p, 50 mm
_WHITE = (1, 1, 1, 1)
_FROTH, _IS_SHEET = scalar_attribute(PREFIX + "froth"), scalar_attribute(PREFIX + "sheet") > 0.5
_FLOW = vector_attribute(PREFIX + "flow")  # metres across the water, and the time that it left
_STREAKS = saturate(
    3.2 * node("ShaderNodeTexNoise", _FLOW, Scale=14, Detail=4, Roughness=0.85).scalar() - 1.1
)


def jet_material() -> Material:
    return shared_material("Jet Water", _jet, (0.7, 0.85, 1, 1), use_raytrace_refraction=True)


def snow_material() -> Material:
    return shared_material("Snowflakes", _snow, _WHITE)


def sheet_material() -> Material:
    """For the sheet that stands in for water in viewports, where it is not seen."""
    return shared_material("Water Sheet", lambda: [output(CLEAR)], (0.02, 0.1, 0.15, 0))


def haze_material() -> Material:
    return shared_material("Haze", _haze, (1, 1, 1, 0))


def cover_material() -> Material:
    return shared_material("Snow Cover", _cover, _WHITE, roughness=0.9)


# By role.
MATERIALS = {
    "Jet Water": jet_material,
    "Water": water_material,
    "Snowflakes": snow_material,
    "Water Sheet": sheet_material,
    "Haze": haze_material,
    "Snow Cover": cover_material,
    "Wet Film": film_material,
}


def image_node(material: Material | None) -> ShaderNodeTexImage | None:
    """The node that shows the flake image, if this is still our snow material."""
    if material is None or material.get(ROLE) != "Snowflakes" or material.node_tree is None:
        return None
    nodes = material.node_tree.nodes
    return next((each for each in nodes if isinstance(each, ShaderNodeTexImage)), None)


def _jet() -> list[Socket]:
    # A sheet frays: holes open in it where it is thinnest.
    frayed = saturate((_STREAKS - 0.62 * _FROTH + 0.36) * 9)
    opacity = scalar_attribute(PREFIX + "opacity")
    opacity = where(_IS_SHEET, frayed * saturate(6 * (_STREAKS + opacity - 0.82)), opacity)
    whiteness = _whiteness(node("ShaderNodePointInfo").scalar("Radius"))
    in_cycles = faded(_clear_or_white(whiteness, None), opacity, shadow=0.3)
    return [output(_jet_in_eevee(opacity), "EEVEE"), output(in_cycles)]


def _jet_in_eevee(opacity: Scalar) -> Socket:
    def in_world(name: str, kind: str) -> Vector:  # Point Info gives nothing in Blender 4.2
        spaces = {"vector_type": kind, "convert_from": "OBJECT", "convert_to": "WORLD"}
        return node("ShaderNodeVectorTransform", vector_attribute(name), **spaces).vector()

    centre, radius = in_world("position", "POINT"), length(in_world("radius", "VECTOR")) / 3**0.5
    is_drop, eye, whiteness = radius > 0, SURFACE.vector("Incoming"), _whiteness(radius)

    # EEVEE draws a point as a diamond. The circle within that is shaded as a ball.
    aside = across(SURFACE.vector("Position") - centre, eye) * (1.35 / radius)
    bulge = 1 - dot(aside, aside)
    normal = where(is_drop, aside + eye * sqrt(bulge), SURFACE.vector("Normal"))
    shows = where(is_drop, bulge > 0, _IS_SHEET | ~SURFACE.condition("Backfacing"))

    # Without ray tracing EEVEE refracts only the sky. So the scene shows through where the surface
    # faces the eye, and would hardly bend the light.
    rim = 1 - abs(dot(normal, eye))
    solid = where(shows, saturate(1.1 * rim + whiteness + 0.12), 0)
    solid = where(_IS_SHEET, 1, solid)
    return faded(_clear_or_white(whiteness, normal), opacity * solid, shadow=0.5)


def _whiteness(radius: Scalar) -> Scalar:
    """How white water looks. It is clear up close, and far off its glints blur into white."""
    distance = node("ShaderNodeCameraData").scalar("View Distance")
    drop = maximum(0.7 - 0.56 * radius / distance / _CLEAR_ANGLE, 0.14)
    # A stream glints in patches that travel with it, and is clear between them.
    frothy = where(_IS_SHEET, 0.4, 0.09) * minimum(_FROTH, 1.2) ** 2
    rough = 0.01 + 0.005 * minimum(distance, 12) + frothy
    stream = saturate(rough * 2 * _STREAKS**2 * (0.5 + _STREAKS))
    return where(radius > 0, drop, stream)


def _clear_or_white(whiteness: Scalar, normal: Vector | None) -> Socket:
    clear = {"Base_Color": (0.93, 0.97, 1, 1), "Transmission_Weight": 1, "IOR": WATER_IOR}
    glass = node("ShaderNodeBsdfPrincipled", Roughness=0.1, Normal=normal, **clear)
    # A sheet is one surface for two, so light goes straight through it.
    ripples = _STREAKS * minimum(_FROTH + 0.1, 1)
    rippled = node("ShaderNodeBump", Strength=0.5, Distance=0.006, Height=ripples)
    grazing = 1 - abs(dot(rippled.vector(), SURFACE.vector("Incoming")))
    mirror = node("ShaderNodeBsdfAnisotropic", _WHITE, 0.06, Normal=rippled.vector())
    through = node("ShaderNodeBsdfTransparent", (0.9, 0.95, 0.96, 1))
    sheet = mixed(0.06 + 0.94 * grazing**4, through, mirror)
    return mixed(whiteness, mixed(_IS_SHEET, glass, sheet), scattering(vector(0.9, 0.96, 1), 0.7))


def _snow() -> list[Socket]:
    uv = vector_attribute(PREFIX + "uv")
    image = node("ShaderNodeTexImage", uv, extension="CLIP")
    is_quad, is_image = uv.z > 0.5, uv.z > 1.5
    outline = where(is_image, image.scalar(1), _clump(uv, is_quad))
    opacity = scalar_attribute(PREFIX + "opacity") * outline
    colour = where(is_image, image.vector(), vector(0.95, 0.97, 1))
    # A little glow stands for light from the rest of the snow, and keeps flakes from going black.
    glow = node("ShaderNodeEmission", colour, 0.12)
    flake = added(scattering(colour, 0.7), glow)
    return [output(faded(flake, opacity, shadow=0))]


def _clump(uv: Vector, is_quad: Condition) -> Scalar:
    """How opaque a flake is at this point. Its size seeds the noise of its outline.

    It falls broadside on, so it has its full width and is ragged above and below.
    """
    on_a_ball = across(SURFACE.vector("Normal"), SURFACE.vector("Incoming"))
    place = where(is_quad, 2 * uv - vector(1, 1, 2), on_a_ball)
    size = scalar_attribute(PREFIX + "size") + node("ShaderNodePointInfo").scalar("Radius")
    noise = node("ShaderNodeTexNoise", place + size * 5e4, Scale=1.4, Detail=1.5).scalar()
    # Up is y on a quad, and z on a ball. A streak has no size here, and is smooth.
    height = where(size > 0, abs(dot(place, vector(0, 1, 1))), 0)
    return saturate((1 - length(place) - height * noise * 0.85) / (0.08 + 0.7 * height))


def _haze() -> list[Socket]:
    """A volume that glows in place of scattering, so has no noise, and dims only camera rays."""

    def of_instance(name: str) -> Socket:
        return node("ShaderNodeAttribute", attribute_name=PREFIX + name, attribute_type="INSTANCER")

    def veil(density: Scalar) -> Socket:
        glow = node("ShaderNodeEmission", of_instance("haze_color").vector(1), density)
        return added(node("ShaderNodeVolumeAbsorption", (0, 0, 0, 1), density), glow)

    density = of_instance("haze").scalar(2)
    seen = density * PATH.scalar("Is Camera Ray")
    return [
        node("ShaderNodeOutputMaterial", None, veil(each), target=target)
        for each, target in ((density, "EEVEE"), (seen, "ALL"))
    ]


def _cover() -> list[Socket]:
    position = SURFACE.vector("Position")
    grain = node("ShaderNodeTexNoise", position, Scale=14, Detail=4, Roughness=0.7)
    normal = node("ShaderNodeBump", Strength=0.35, Distance=0.03, Height=grain)
    # Trodden snow is denser, and lets more light sink in.
    packed = scalar_attribute(PREFIX + "packed")
    colour = mix(vector(0.9, 0.93, 0.97), vector(0.55, 0.62, 0.72), packed)
    snow = node("ShaderNodeBsdfPrincipled", Base_Color=colour, Roughness=0.65, Normal=normal)
    is_bare = scalar_attribute(PREFIX + "dusting") > 2.5 * grain.scalar() - 0.75
    return [output(mixed(is_bare & (scalar_attribute(PREFIX + "dusting") > 0), snow, CLEAR))]
