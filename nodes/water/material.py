"""The material of every water. It reads what differs between them from the object that wears it.

Cycles tints by the true length of each ray in the water. EEVEE cannot, and takes the water's depth.
"""

from bpy.types import Material

from ...formula.maths import dot, exp, length, maximum, minimum, mix, saturate, sqrt, unit, where
from ...formula.values import Record, Scalar, Vector, vector
from ...physics.water.optics import CLARITY, COLOR, PURE, PUREST, SECCHI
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
from .foam import FOAM, Foam, foam_at
from .wavelets import CREST, PEAK, TAIL, WHITECAPS, Wavelets, in_the_wind, wavelets_at

# Custom properties. The shape is the depth that it seems to have, its width, and 1 if it is closed.
COLOR_KEY, CLARITY_KEY, SHAPE_KEY = "waterworks_color", "waterworks_clarity", "waterworks_shape"
BOTTOMLESS = 15  # m that bottomless water looks deep
ENDLESS = 1000  # the width that marks an ocean. No other water's is over `BOTTOMLESS`
_SEEN_DEPTH = 1.5  # m at which EEVEE takes things in bottomless water to be
_GLOW = 0.45  # share of its colour that deep water scatters back
_CREST = vector(0.02, 0.17, 0.14)  # of the light behind a thin crest, what comes through it
_SKY = vector(0.035, 0.06, 0.085)  # of the light on the back of a wave, shown as mirrored sky
_PLAN, _WHITE = vector(1, 1, 0), vector(1, 1, 1)

# From nodes/water/surface.py. A user's own mesh has none of these, and reads zero.
_DEPTH = scalar_attribute(PREFIX + "depth")
_STEEPNESS = saturate(5 * sqrt(TAIL))
_IS_ABYSS = scalar_attribute(PREFIX + "abyss") > 0.5
_RIPPLES = vector_attribute(PREFIX + "ripples")  # x and y, and seconds
_IS_UNSEEN = scalar_attribute(PREFIX + "unseen") > 0.5

_PLACE = where(length(_RIPPLES) > 0, _RIPPLES, SURFACE.vector("Position"))
_EYE = SURFACE.vector("Incoming")
_IS_UNDER = SURFACE.condition("Backfacing")


def water_material() -> Material:
    # Solid shading shows waves only by their highlights, which metal widens.
    solid = {"roughness": 0.3, "metallic": 0.7}
    # Dithering would be grainy. Without overlap, a far wave cannot be drawn over a near one.
    blended: dict[str, float | str] = {
        "surface_render_method": "BLENDED",
        "use_transparency_overlap": False,
    }
    return shared_material("Water", _water, (0.1, 0.45, 0.7, 0.8), **solid, **blended)


class _Look(Record):
    """What the shaders of both engines start from."""

    color: Vector
    absorbed: Vector  # 1/m, of red, green and blue
    depth: Scalar  # m
    width: Scalar  # m, as in the shape
    is_closed: Scalar
    murk: Scalar  # the share of the light that does not come back from that depth


class _Light(Record):
    glow: Vector  # that the water scatters back
    inward: Vector  # the normal that takes the light through a thin crest


def _water() -> list[Socket]:
    """The numbers in this file that have no source are fitted by eye."""
    look, wavelets = _look_of_the_object(), wavelets_at(_PLACE)
    foam = foam_at(_PLACE, saturate(0.03 + look.width / 4), in_the_wind(FOAM, _PLACE))
    shared = look, _inner_light(look, wavelets.normal), wavelets, foam, _PLACE
    volume = added(_absorption(look.absorbed), _haze(look.absorbed))
    return [output(_in_eevee(*shared), "EEVEE"), output(_in_cycles(*shared), volume=volume)]


@part
def _look_of_the_object() -> _Look:
    has_look = _of_object(CLARITY_KEY).scalar(2) > 0  # any other object may wear it too
    color = where(has_look, _of_object(COLOR_KEY).vector(1), vector(*COLOR))
    clarity = where(has_look, _of_object(CLARITY_KEY).scalar(2), CLARITY)
    turbidity = maximum(SECCHI / clarity - SECCHI / PUREST, 0)  # as in `object_color`
    # From Blender 5, a volume that reads any attribute is first probed at two million points.
    absorbed = vector(*PURE) + 1 / maximum(node("ShaderNodeObjectInfo").vector("Color"), 1e-6) - 1
    shape = where(has_look, _of_object(SHAPE_KEY).vector(1), vector(BOTTOMLESS, BOTTOMLESS, 0))
    seeming_depth, width, is_closed = shape
    depth = where(_DEPTH > 0, _DEPTH, seeming_depth)
    return _Look(color, absorbed, depth, width, is_closed, 1 - exp(depth * -turbidity))


@part
def _inner_light(look: _Look, normal: Vector) -> _Light:
    color, murk = look.color, look.murk
    # Light scattered in the depths, without the noise of a volume that scatters.
    glow = color * (_GLOW * murk * murk) + _SKY * (_leaning_away(normal) * (0.25 + 0.75 * murk))
    # A thin crest takes light from behind, as if it leant away from the eye.
    toward = unit(_EYE * _PLAN)
    thin = CREST**2 * saturate(0.35 + 3 * dot(SURFACE.vector("Normal"), toward)) * (1 - abs(_EYE.z))
    glow += (_CREST + color * 0.3) * thin
    return _Light(glow, unit(vector(0, 0, 1) - toward * (2 * thin)))


@part
def _in_cycles(look: _Look, light: _Light, wavelets: Wavelets, foam: Foam, place: Vector) -> Socket:
    color, murk, is_closed, normal = look.color, look.murk, look.is_closed, wavelets.normal
    # Cycles forgets a volume on rays that hit nothing, so open water would show the world below.
    veil = mix(_WHITE, 0.08 + 0.8 * color, where(_IS_UNDER, 0, murk * (2 - murk) * (1 - is_closed)))

    bent = node("ShaderNodeBsdfRefraction", veil, IOR=WATER_IOR, Roughness=0, Normal=normal)
    reflected = node("ShaderNodeFresnel", WATER_IOR, normal).scalar()
    deep = node(
        "ShaderNodeBsdfDiffuse",
        light.glow,
        Normal=where(CREST > 0, light.inward, SURFACE.vector("Normal")),
    )
    bare = mixed(reflected, added(bent, deep), _mirror(wavelets))
    froth = node("ShaderNodeBsdfDiffuse", foam.color, Normal=foam.normal)
    traced = mixed(FOAM + WHITECAPS > 0, bare, mixed(foam.cover, bare, froth))
    # Light that came to a floor by refraction as well would count twice, and as fireflies.
    is_light = PATH.condition("Is Shadow Ray") | (PATH.scalar("Diffuse Depth") > 0)
    let_through = _clear(_WHITE * where(_IS_UNSEEN, 1, _caustics(place) * (1 - 0.6 * FOAM)))
    return mixed(is_light | _IS_UNSEEN | _IS_ABYSS, traced, let_through)


@part
def _in_eevee(look: _Look, light: _Light, wavelets: Wavelets, foam: Foam, place: Vector) -> Socket:
    """EEVEE picks among shaders of one kind by chance, which is grainy. So it gets one of each."""
    color, depth, is_closed, normal = look.color, look.depth, look.is_closed, wavelets.normal
    facing = abs(dot(normal, _EYE))
    slant = 1 / sqrt(1 - (1 - facing * facing) / WATER_IOR**2)
    lost = look.absorbed * (where(is_closed > 0, depth, minimum(depth, _SEEN_DEPTH)) * (1 + slant))
    # What floats shows a little under the surface, however deep the floor lies.
    tint = maximum(vector(*(exp(-each) for each in lost)), (0.03 + 0.3 * color) * look.murk)
    # Behind an ocean it draws the world, whose lower half is often as bright as the sky.
    tint = where((look.width > ENDLESS / 2) & (_DEPTH < 1e-6), 0.008 + 0.3 * color, tint)
    on_floor = place - (_EYE + 0.4 * normal) * _PLAN * (_DEPTH * slant / WATER_IOR)
    mirrored = (0.02 + 0.98 * (1 - facing) ** 5) * (1 - foam.cover)
    through = tint * (_caustics(on_floor) * (1 - foam.cover))
    lit = unit(mix(where(CREST > 0, light.inward, normal), foam.normal, foam.cover))
    # From below, the sky shows only within 48.6° of the normal, which is Snell's window.
    is_below = (_IS_UNDER & (TAIL > 0) & (is_closed < 0.5)) | _IS_ABYSS
    window = where(_IS_ABYSS, 0, saturate((facing - 0.66) * 12)) * (1 - foam.cover)
    through = where(is_below, mix(_WHITE, color, 0.35) * window, through)
    mirrored, lit = where(is_below, 0, mirrored), where(is_below, vector(0, 0, 1), lit)
    glow = where(
        is_below, (color + _CREST * where(_IS_ABYSS, 0, facing)) * (1 - window), light.glow
    )
    body = node("ShaderNodeBsdfDiffuse", mix(glow, foam.color, foam.cover), Normal=lit)
    blended = mixed(mirrored, added(_clear(through), body), _mirror(wavelets))
    blended = mixed(_IS_UNSEEN, blended, _clear(_WHITE))
    return mixed(PATH.condition("Is Shadow Ray"), blended, CLEAR)


def _of_object(key: str) -> Socket:
    return node("ShaderNodeAttribute", attribute_type="OBJECT", attribute_name=key)


def _in_wavelets(place: Vector) -> Vector:
    """Their size goes by the root of the wavelength, and their period by the root of that."""
    scale = 5 / sqrt(PEAK + 1e-4)
    return place * vector(scale, scale, 0.35 * sqrt(scale))


def _leaning_away(normal: Vector) -> Scalar:
    """0 on calm water.

    Waves show by the sky that they mirror, and an even world such as Blender's default would hide
    them. This lightens their backs with the scene's own lamps, so that it does not glow at night.
    """
    lean = dot(normal * _PLAN, _EYE) / -maximum(_STEEPNESS, 0.3)
    # A mirror shows a gradient, and draws each bright edge as a thin line round a wave.
    shown = 2 * saturate(0.38 + 1.9 * lean) ** 2 + 0.4 * saturate(1 - 45 * abs(lean - 0.11)) ** 2
    return shown * saturate(normal.z * 4 - 2) * saturate(4 * _STEEPNESS + 8 * abs(lean))


@part
def _caustics(place: Vector) -> Scalar:
    """The light that waves focus on a floor, as a share of what calm water lets through."""
    noise = node("ShaderNodeTexNoise", _in_wavelets(place), Scale=0.55, Detail=0, Distortion=0.7)
    ridge = saturate(1 - 7 * abs(noise.scalar() - 0.5)) ** 3  # its mean is about 0.2
    return 1 + (ridge - 0.2) * minimum(_STEEPNESS * _DEPTH * 3, 1.4)


def _mirror(wavelets: Wavelets) -> Socket:
    shape = {"Roughness": wavelets.roughness, "Normal": wavelets.normal}
    return node("ShaderNodeBsdfAnisotropic", _WHITE, distribution="BECKMANN", **shape)


def _clear(tint: Vector) -> Socket:
    return node("ShaderNodeBsdfTransparent", tint)


def _haze(absorbed: Vector) -> Socket:
    """Only for a camera under water. Seen through the surface, its glow stands for this."""
    is_seen = PATH.scalar("Transmission Depth") + PATH.scalar("Diffuse Depth") < 0.5
    density = where(is_seen & ~PATH.condition("Is Shadow Ray"), 0.9 * absorbed.z, 0)
    return node("ShaderNodeVolumeScatter", (0.12, 0.55, 1), density, 0.35)


def _absorption(absorbed: Vector) -> Socket:
    """The node takes away its density times what its colour lacks."""
    most = length(absorbed)
    return node("ShaderNodeVolumeAbsorption", 1 - absorbed / most, most)
