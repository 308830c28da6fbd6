"""The default materials. Each works in Cycles and in EEVEE, with or without ray tracing.

Their numbers are fitted by eye.
"""

from collections.abc import Callable
from functools import partial

from bpy.types import Material, ShaderNodeTexImage

from ..formula.maths import across, dot, length, mix, saturate, where
from ..formula.values import Condition, Scalar, Vector, vector
from .building.builder import PREFIX, ROLE, Socket, node
from .building.shading import (
    CLEAR,
    PATH,
    SURFACE,
    added,
    faded,
    mixed,
    output,
    scalar_attribute,
    scattering,
    shared_material,
    vector_attribute,
)
from .coast.shore import shore_material
from .flow.shading import fall_material
from .jet_material import jet_material
from .vessels.material import inside_material, liquid_material
from .water.material import FLOWING, water_material
from .water.underwater import underwater_material
from .wetness.bead_material import bead_material, drip_material
from .wetness.material import film_material

_WHITE = (1, 1, 1, 1)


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
MATERIALS: dict[str, Callable[[], Material]] = {
    "Jet Water": jet_material,
    "Water": water_material,
    FLOWING: partial(water_material, FLOWING),
    "Falling Water": fall_material,
    "Snowflakes": snow_material,
    "Under Water": underwater_material,
    "Water Sheet": sheet_material,
    "Haze": haze_material,
    "Snow Cover": cover_material,
    "Wet Shore": shore_material,
    "Wet Film": film_material,
    "Liquid": liquid_material,
    "Liquid Inside": inside_material,
    "Wet Beads": bead_material,
    "Drips": drip_material,
}


def image_node(material: Material | None) -> ShaderNodeTexImage | None:
    """The node that shows the flake image, if this is still our snow material."""
    if material is None or material.get(ROLE) != "Snowflakes" or material.node_tree is None:
        return None
    nodes = material.node_tree.nodes
    return next((each for each in nodes if isinstance(each, ShaderNodeTexImage)), None)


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
