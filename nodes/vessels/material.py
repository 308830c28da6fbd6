"""The look of any liquid in a vessel, and of all that is poured. Nodes tell it which that is.

In Cycles a volume tints the body. A stream, and all in EEVEE, is tinted at its surface by how thick
it is there. The numbers that have no source are fitted by eye.
"""

from bpy.types import Material

from ...formula.maths import dot, largest, maximum, minimum, mix, saturate, sqrt, where
from ...formula.values import Record, Scalar, Vector, vector
from ...physics.liquids import cloudiness, deep_colour, passed_through
from ..building.builder import PREFIX, Socket, node
from ..building.groups import part
from ..building.shading import (
    CLEAR,
    PATH,
    SURFACE,
    WATER_IOR,
    added,
    mixed,
    output,
    scalar_attribute,
    shared_material,
    vector_attribute,
)
from .bubbles import Ball

_WHITE = vector(1, 1, 1)
_ABSORBED, _SCATTERED = (
    vector_attribute(PREFIX + "absorbed"),
    scalar_attribute(PREFIX + "scattered"),
)
_RADIUS, _FROTH, _DEPTH = vector_attribute(PREFIX + "body")  # 0 on all but the body
_REST, _BALL = vector_attribute(PREFIX + "rest"), scalar_attribute(PREFIX + "air")
_IS_BODY, _IS_DOME = _RADIUS > 0, _BALL > Ball.DOME - 0.5
_IS_AIR = _BALL > Ball.BUBBLE - 0.5
_FACING = abs(dot(SURFACE.vector("Normal"), SURFACE.vector("Incoming")))
_STIRRED = scalar_attribute(PREFIX + "foam")
_CELL = 0.0011  # m across a bubble of its foam


class _Shade(Record):
    tint: Vector  # of what passes one surface, without a volume
    cloud: Scalar  # the share of the light that it scatters, or its foam does
    colour: Vector  # of that light
    foam: Scalar
    normal: Vector


def liquid_material() -> Material:
    colour = 0.55, 0.7, 0.85, 0.8
    return shared_material("Liquid", _liquid, colour, use_raytrace_refraction=True, roughness=0.1)


def inside_material() -> Material:
    return shared_material("Liquid Inside", _inside, (1, 1, 1, 0))


def _inside() -> list[Socket]:
    source = {"attribute_name": PREFIX + "absorbed", "attribute_type": "INSTANCER"}
    absorbed = node("ShaderNodeAttribute", **source).vector(1)
    most = largest(absorbed) + 1e-6
    volume = node("ShaderNodeVolumeAbsorption", 1 - absorbed / most, most)
    return [output(CLEAR, "EEVEE"), node("ShaderNodeOutputMaterial", None, volume, target="ALL")]


@part
def _shade_of_the_liquid() -> _Shade:
    path = where(_IS_AIR, 0, scalar_attribute(PREFIX + "path")) * (0.45 + 0.25 * _FACING)
    path = where(_IS_BODY, minimum(_RADIUS, _DEPTH) * (0.25 + 0.45 * _FACING), path)
    cloud = cloudiness(_SCATTERED, 2 * path) ** 1.5
    cells = node("ShaderNodeTexVoronoi", _REST, Scale=1 / _CELL)
    gaps, clumps = cells.scalar("Distance"), node("ShaderNodeTexNoise", _REST, Scale=130).scalar()
    # A head lies over the liquid's own level, and one that is thin lies in patches.
    head = saturate((_REST.z + 3e-4 + 1e-3 * (0.5 - gaps)) * 1500)
    head *= saturate((_FROTH * 700 + 1.6 * clumps - 1.3) * 4) * saturate(_FROTH * 1e4)
    foam = maximum(
        head, saturate(4 * (gaps + clumps - 1.45) + 3.6 * _STIRRED) * saturate(8 * _STIRRED)
    )
    stained = passed_through(_ABSORBED, 0.004 / (1 + 1e-3 * _SCATTERED)) * vector(0.93, 0.9, 0.83)
    colour = mix(deep_colour(_ABSORBED, _SCATTERED), stained * (0.8 + 0.3 * gaps), foam)
    domed = node("ShaderNodeBump", Strength=0.5 * foam, Distance=_CELL / 3, Height=-gaps * gaps)
    # Light is caught in the liquid that a dome draws up round its foot.
    colour = where(_IS_DOME, stained, colour)
    cloud = where(
        _IS_AIR, where(_IS_DOME, 0.4 * (1 - _FACING) ** 3, 0), maximum(cloud, foam * 0.96)
    )
    return _Shade(passed_through(_ABSORBED, path), cloud, colour, foam, domed.vector())


def _liquid() -> list[Socket]:
    shade = _shade_of_the_liquid()
    # Left unlinked, the thickness would be the object's, and light would bend a second time.
    no_thickness = node("ShaderNodeMath", 0, 0, operation="ADD").scalar()
    in_eevee = _surface(shade, shade.tint * shade.tint, sqrt(1 - _FACING**2) * 0.3)
    return [
        node("ShaderNodeOutputMaterial", in_eevee, Thickness=no_thickness, target="EEVEE"),
        output(_surface(shade, where(_IS_BODY, _WHITE, shade.tint), None)),
    ]


def _surface(shade: _Shade, tint: Vector, rim: Scalar | None) -> Socket:
    """EEVEE shows no bubble by refraction, so there each has a bright `rim`."""
    index, normal = where(_IS_AIR, 1 / WATER_IOR, WATER_IOR), shade.normal
    bent = node("ShaderNodeBsdfRefraction", tint, IOR=index, Roughness=0, Normal=normal)
    film = node("ShaderNodeBsdfTransparent", passed_through(_ABSORBED, 4e-4 / (_FACING + 0.1)))
    colour = shade.colour if rim is None else where(_IS_AIR & ~_IS_DOME, _WHITE, shade.colour)
    cloud = shade.cloud if rim is None else where(_IS_AIR & ~_IS_DOME, rim, shade.cloud)
    body = added(
        node("ShaderNodeBsdfDiffuse", colour * 0.95, Normal=normal),
        node("ShaderNodeBsdfTranslucent", colour * colour * where(_IS_BODY, 0.05, 0.2)),
    )
    mirror = node("ShaderNodeBsdfAnisotropic", _WHITE, 0.015 + 0.2 * shade.foam, Normal=normal)
    reflected = node("ShaderNodeFresnel", index, normal).scalar()
    reflected = where(_IS_DOME, 0.04 + 0.8 * (1 - _FACING) ** 4, reflected)
    reflected = mix(reflected, minimum(reflected, 0.04 + (1 - _FACING) ** 5), cloud)
    seen = mixed(reflected, mixed(cloud, mixed(_IS_DOME, bent, film), body), mirror)
    # Refraction casts a black shadow unless caustics converge, so let light through instead.
    shadow = node("ShaderNodeBsdfTransparent", tint * (1 - 0.9 * shade.cloud))
    is_light = PATH.condition("Is Shadow Ray") | (scalar_attribute(PREFIX + "unseen") > 0.5) & (
        shade.cloud < 0.05
    )
    return mixed(is_light, seen, shadow)
