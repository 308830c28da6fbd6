"""The material of water in the air: streams, sheets and drops. It is that of bubbles too.

But for water's index of refraction, its numbers are fitted by eye.
"""

from bpy.types import Material

from ..formula.maths import across, clamp, dot, length, maximum, minimum, mix, saturate, sqrt, where
from ..formula.values import Scalar, Vector, vector
from ..physics.liquids import cloudiness, deep_colour, passed_through
from .building.builder import PREFIX, Socket, node
from .building.shading import (
    SURFACE,
    WATER_IOR,
    faded,
    mixed,
    output,
    scalar_attribute,
    scattering,
    shared_material,
    vector_attribute,
)
from .water.material import of_object, spray_stain

# Custom properties of a jet's water, unless it is plain: what it absorbs, as in physics/liquids.py;
# and what it scatters, and its diameter.
ABSORBED_KEY, STREAM_KEY = "waterworks_absorbed", "waterworks_stream"
_CLEAR_ANGLE = 0.002  # radius over distance, from which a drop is glass: 5 pixels at 1080p, 50 mm
_WHITE = (1, 1, 1, 1)
_FROTH, _IS_SHEET = scalar_attribute(PREFIX + "froth"), scalar_attribute(PREFIX + "sheet") > 0.5
_IS_AIR = scalar_attribute(PREFIX + "air") > 0.5  # a bubble or a cavity, in water
_IS_CLOT = scalar_attribute(PREFIX + "clot")  # 1 for a drop that is full of bubbles
_DISTANCE = node("ShaderNodeCameraData").scalar("View Distance")
_IOR = where(_IS_AIR, 1 / WATER_IOR, WATER_IOR)
_ABSORBED, (_SCATTERED, _DIAMETER, _) = (of_object(k).vector(1) for k in (ABSORBED_KEY, STREAM_KEY))
# m of liquid that light crosses. A drop is taken as one of the usual size.
_PATH = where(
    length(vector_attribute(PREFIX + "flow")) > 0, _DIAMETER * where(_IS_SHEET, 0.25, 1), 0.003
)
_FLOW = vector_attribute(PREFIX + "flow")  # metres across the water, and the time that it left
_STREAKS = saturate(
    3.2 * node("ShaderNodeTexNoise", _FLOW, Scale=14, Detail=4, Roughness=0.85).scalar() - 1.1
)
# From −1 where a sheet runs thin to 1 where it gathers into ropes, which shift only slowly.
_ROPES = clamp(
    7 * node("ShaderNodeTexNoise", _FLOW * vector(1, 1, 0.12), Scale=2.3, Detail=2.5).scalar()
    - 3.5,
    -1,
    1,
)


def jet_material() -> Material:
    return shared_material("Jet Water", _jet, (0.7, 0.85, 1, 1), use_raytrace_refraction=True)


def _jet() -> list[Socket]:
    # A sheet frays: holes open in it where it is thinnest.
    frayed = saturate((_STREAKS - (0.62 - 0.55 * _ROPES) * _FROTH + 0.36) * 7)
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
    # A stream would refract only the ground of the world, which is dark.
    whiteness = where(is_drop | _IS_SHEET, whiteness, 0.3 + 0.7 * whiteness)
    solid = where(shows, saturate(1.1 * rim + whiteness + 0.12), 0)
    solid = where(_IS_SHEET, 1, solid)
    return faded(_clear_or_white(whiteness, normal), opacity * solid, shadow=0.5)


def _whiteness(radius: Scalar) -> Scalar:
    """How white water looks. It is clear up close, and far off its glints blur into white."""
    drop = maximum(0.7 - 0.56 * radius / _DISTANCE / _CLEAR_ANGLE, 0.14 - 24 * radius / _DISTANCE)
    # A stream glints in patches that travel with it, and is clear between them.
    frothy = where(_IS_SHEET, 0.45 * (1 + _ROPES) ** 2, 0.09) * minimum(_FROTH, 1.2) ** 2
    rough = 0.01 + 0.005 * minimum(_DISTANCE, 12) + frothy
    stream = minimum(rough * 2 * _STREAKS**2 * (0.5 + _STREAKS), 0.35 + 0.55 * _STREAKS)
    return where(
        radius > 0,
        saturate(maximum(drop * where(_IS_AIR, 1.3, 1), 0.5 * _IS_CLOT)),
        where(_IS_AIR, 0.8 * _FROTH * _STREAKS, stream),
    )


def _clear_or_white(whiteness: Scalar, normal: Vector | None) -> Socket:
    tint = passed_through(_ABSORBED, _PATH / 2)  # at each of two surfaces
    clear = {"Base_Color": vector(0.93, 0.97, 1) * tint, "Transmission_Weight": 1, "IOR": _IOR}
    roughness = clamp(0.06 * _DISTANCE, 0.02, 0.1)  # which lets far drops catch the light
    glass = node("ShaderNodeBsdfPrincipled", Roughness=roughness, Normal=normal, **clear)
    # A sheet is one surface for two, so light goes straight through it.
    ripples = _STREAKS * minimum(_FROTH + 0.1, 1)
    rippled = node("ShaderNodeBump", Strength=0.5, Distance=0.006, Height=ripples)
    grazing = 1 - abs(dot(rippled.vector(), SURFACE.vector("Incoming")))
    mirror = node("ShaderNodeBsdfAnisotropic", _WHITE, 0.06, Normal=rippled.vector())
    through = node("ShaderNodeBsdfTransparent", vector(0.9, 0.95, 0.96) * tint * tint)
    sheet = mixed(0.06 + 0.94 * grazing**4, through, mirror)
    froth = vector(0.9, 0.96, 1) * spray_stain() * spray_stain() * tint  # in and out
    cloud = cloudiness(_SCATTERED, _PATH) ** 0.7
    white = scattering(mix(froth, deep_colour(_ABSORBED, _SCATTERED) * 0.7, cloud), 0.7)
    return mixed(maximum(whiteness, cloud), mixed(_IS_SHEET, glass, sheet), white)
