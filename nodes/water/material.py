"""The material of every water. It reads what differs between them from the object that wears it.

Cycles tints by the true length of each ray in the water. EEVEE cannot, and takes the depth that
the mesh's nodes have sounded, or else the one that the water seems to have.
"""

from functools import partial
from typing import cast

from bpy.types import FCurve, Material

from ...formula.maths import dot, exp, length, maximum, minimum, mix, saturate, sqrt, unit, where
from ...formula.values import Record, Scalar, Vector, vector
from ...physics.water.optics import CLARITY, COLOR, PUREST, SECCHI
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
from ..flow.shading import riding_wavelets, river_foam
from .caustics import caustics_at
from .foam import AIR, FOAM, Foam, foam_at, stain
from .underwater import ABSORBED, haze
from .wavelets import CREST, TAIL, WHITECAPS, Wavelets, in_the_wind, wavelets_at

# Custom properties. The shape is the depth that it seems to have, its width, and 1 if it is closed.
COLOR_KEY, CLARITY_KEY, SHAPE_KEY = "waterworks_color", "waterworks_clarity", "waterworks_shape"
FLOWING = "Flowing Water"
ROLES = "Water", FLOWING
BOTTOMLESS = 15  # m that bottomless water looks deep
ENDLESS = 1000  # the width that marks an ocean. No other water's is over `BOTTOMLESS`
_SEEN_DEPTH = 1.5  # m at which EEVEE takes things in bottomless water to be
_MIRRORED_PATH = 9  # m of water through which EEVEE takes the surface to mirror things, from below
_GLOW = 0.45  # share of its colour that deep water scatters back
_CREST = vector(0.02, 0.17, 0.14)  # of the light behind a thin crest, what comes through it
_LIP = vector(0.03, 0.3, 0.25)  # the same for the lip of a breaker, and the face under it
_SKY = vector(0.035, 0.06, 0.085)  # of the light on the back of a wave, shown as mirrored sky
_BUBBLY = vector(0.55, 0.68, 0.62)  # of the light on a cloud of bubbles, what comes back
_DIFFUSED = 0.55  # of the light behind a roller, what comes through it
_FAINTEST = 0.012  # of foam and air together, that is worth shading
WET_GROUND = vector(0.44, 0.43, 0.43)  # of its colour when dry (Lekner and Dorf 1988: about half)
_SOUNDINGS = 3  # rays
_TRACING = "eevee.use_raytracing"  # the scene's setting
_PLAN, _WHITE = vector(1, 1, 0), vector(1, 1, 1)

# From nodes/water/surface.py. A user's own mesh has none of these, and reads zero.
_DEPTH = scalar_attribute(PREFIX + "depth")
_HAS_BED = (_DEPTH > 0) & (_DEPTH < 0.98 * BOTTOMLESS)
_STEEPNESS = saturate(5 * sqrt(TAIL))
_IS_ABYSS = scalar_attribute(PREFIX + "abyss") > 0.5
_RIPPLES = vector_attribute(PREFIX + "ripples")  # x and y, and seconds
_STIRRED = 3 * AIR + 0.3 * length(vector_attribute(PREFIX + "bend"))
_CRISP = 1 - 0.75 * saturate(8 * FOAM)  # of the caustics, what is left under a scum of bubbles
_IS_UNSEEN = scalar_attribute(PREFIX + "unseen") > 0.5
# From nodes/coast/surface.py: how dark the bed is, 1 in the front of a bore, and 1 in a lip.
_DAMP, _ROLLER, _THIN = vector_attribute(PREFIX + "surf")
_BARE_LIP = _THIN**2 * (1 - FOAM)  # 1 in a lip that no foam covers
_MERGED = scalar_attribute(PREFIX + "merged")  # from nodes/flow/surface.py

_PLACE = where(length(_RIPPLES) > 0, _RIPPLES, SURFACE.vector("Position"))
# Seen through the surface, the water's glow stands for what it scatters.
_IS_FIRST_SEEN = (
    PATH.scalar("Transmission Depth") + PATH.scalar("Diffuse Depth") < 0.5
) & ~PATH.condition("Is Shadow Ray")
_EYE = SURFACE.vector("Incoming")
_IS_UNDER = SURFACE.condition("Backfacing")


def water_material(role: str = ROLES[0]) -> Material:
    # Solid shading shows waves only by their highlights, which metal widens.
    solid = {"roughness": 0.3, "metallic": 0.7}
    # Without overlap, a far wave cannot be drawn over a near one.
    in_eevee = {"use_transparency_overlap": False, "use_raytrace_refraction": True}
    return shared_material(
        role,
        partial(_water, role == FLOWING),
        (0.1, 0.45, 0.7, 0.8),
        _follow_raytracing,
        **solid,
        **in_eevee,
    )


def _follow_raytracing(material: Material) -> None:
    """Only a Dithered surface is traced and blurred. With no tracing it would be grainy."""
    driver = cast(FCurve, material.driver_add("surface_render_method")).driver
    assert driver
    traced = driver.variables.new()
    traced.name, traced.type = "traced", "CONTEXT_PROP"
    traced.targets[0].context_property, traced.targets[0].data_path = "ACTIVE_SCENE", _TRACING
    driver.expression = "1 - traced"  # Dithered is 0 and Blended is 1


class _Look(Record):
    """What the shaders of both engines start from."""

    color: Vector
    absorbed: Vector  # 1/m, of red, green and blue
    depth: Scalar  # m
    width: Scalar  # m, as in the shape
    is_closed: Scalar
    murk: Scalar  # the share of the light that does not come back from that depth
    clarity: Scalar  # m


class _Light(Record):
    glow: Vector  # that the water scatters back
    inward: Vector  # the normal that takes the light through a thin crest
    murk: Scalar  # as the look's, for the depth that the water really has here


def _water(flows: bool) -> list[Socket]:
    """The numbers in this file that have no source are fitted by eye."""
    look = _look_of_the_object()
    if flows:  # its mesh knows its depth
        wavelets, foam = riding_wavelets(_PLACE), river_foam(_PLACE, look.color, look.clarity)
        murks = look.murk, look.murk
    else:
        wavelets = wavelets_at(_PLACE)
        foam = foam_at(_PLACE, saturate(0.03 + look.width / 4), in_the_wind(FOAM, _PLACE))
        # Light spreads far within a roller, so its shape hardly shades it.
        spread = unit(foam.normal + vector(0, 0, 0.35) * _ROLLER)
        foam = Foam(foam.cover, foam.color, spread, foam.cloud, foam.domes)
        murks = look.murk * (1 - _shallowness(look)), look.murk
    in_cycles, in_eevee = (
        shader(look, _inner_light(look, murk, wavelets.normal), wavelets, foam, _PLACE)
        for shader, murk in zip((_in_cycles, _in_eevee), murks, strict=True)
    )
    if flows:
        in_cycles, in_eevee = (mixed(_MERGED, each, CLEAR) for each in (in_cycles, in_eevee))
    # Left unlinked, the thickness would be the object's, and light would bend a second time.
    no_thickness = node("ShaderNodeMath", 0, 0, operation="ADD").scalar()
    return [
        node("ShaderNodeOutputMaterial", in_eevee, Thickness=no_thickness, target="EEVEE"),
        output(in_cycles, volume=haze(_IS_FIRST_SEEN)),
    ]


@part
def _look_of_the_object() -> _Look:
    has_look = of_object(CLARITY_KEY).scalar(2) > 0  # any other object may wear it too
    color = where(has_look, of_object(COLOR_KEY).vector(1), vector(*COLOR))
    clarity = where(has_look, of_object(CLARITY_KEY).scalar(2), CLARITY)
    turbidity = maximum(SECCHI / clarity - SECCHI / PUREST, 0)  # as in `object_color`
    shape = where(has_look, of_object(SHAPE_KEY).vector(1), vector(BOTTOMLESS, BOTTOMLESS, 0))
    seeming_depth, width, is_closed = shape
    depth = where(_DEPTH > 0, _DEPTH, seeming_depth)
    return _Look(color, ABSORBED, depth, width, is_closed, 1 - exp(depth * -turbidity), clarity)


def _shallowness(look: _Look) -> Scalar:
    """1 over a bed at the surface, and 0 where none can be seen. A few rays go down to find it.

    All must meet it, or a hull would count as a bed. A vessel's nodes have sounded it already.
    """
    # It may be seen through a river that runs in over it, but no other bounce is worth the rays.
    is_indirect = PATH.scalar("Ray Depth") > minimum(PATH.scalar("Transmission Depth"), 1) + 0.5
    is_known = (look.is_closed > 0) | _IS_UNDER | (look.murk < 0.2) | is_indirect
    reach = where(is_known, 0, minimum(look.depth, look.clarity))  # at 0 it casts none
    rays = {"Distance": reach, "Normal": vector(0, 0, -1 - reach), "samples": _SOUNDINGS}
    missed = node("ShaderNodeAmbientOcclusion", **rays).scalar("AO")
    return saturate(1 - _SOUNDINGS * missed)


@part
def _inner_light(look: _Look, murk: Scalar, normal: Vector) -> _Light:
    color = look.color
    # Light scattered in the depths, without the noise of a volume that scatters. The paler the
    # liquid, the more often light is scattered before it is lost, and the more comes back.
    returned = mix(_GLOW, 1, saturate(dot(color, _WHITE) / 2.7) ** 2)
    glow = color * (returned * murk * murk) + _SKY * (_leaning_away(normal) * (0.25 + 0.75 * murk))
    # A thin crest takes light from behind, as if it leant away from the eye.
    toward = unit(_EYE * _PLAN)
    thin = CREST**2 * saturate(0.35 + 3 * dot(SURFACE.vector("Normal"), toward)) * (1 - abs(_EYE.z))
    glow += (_CREST + color * 0.3) * (thin * saturate(3 * murk))
    return _Light(glow, unit(vector(0, 0, 1) - toward * (2 * thin)), murk)


@part
def _aerated(look: _Look, cloud: Scalar) -> Vector:
    """The colour of white bubbles, seen through some of the water. The thickest are the nearest."""
    path = minimum(look.width / 3, 4.5) * (1 - 0.7 * cloud)
    through = vector(*(exp(-each * path) for each in look.absorbed))
    return maximum(through, sqrt(cloud) * 0.15 + look.color) * _BUBBLY


@part
def _in_cycles(look: _Look, light: _Light, wavelets: Wavelets, foam: Foam, place: Vector) -> Socket:
    color, murk, is_closed = look.color, light.murk, look.is_closed
    # Cycles forgets a volume on rays that hit nothing, so open water would show the world below.
    veil = mix(_WHITE, 0.08 + 0.8 * color, where(_IS_UNDER, 0, murk * (2 - murk) * (1 - is_closed)))
    veil *= 1 - minimum(light.glow, 1)

    normal, lit = wavelets.normal, where(CREST > 0, light.inward, SURFACE.vector("Normal"))

    def depths(share: Scalar | float) -> Socket:
        shape = {"IOR": WATER_IOR, "Roughness": 0, "Normal": normal}
        bent = node("ShaderNodeBsdfRefraction", veil * share, **shape)
        return added(bent, node("ShaderNodeBsdfDiffuse", light.glow * share, Normal=lit))

    reflected = node("ShaderNodeFresnel", WATER_IOR, normal).scalar()
    bare = mixed(reflected, depths(1), _mirror(wavelets.roughness, normal))

    # If this shared a shader with bare water, Cycles would work out the foam there too.
    cloud = where(_IS_UNDER, 0, foam.cloud)
    cloudy = added(depths(1 - cloud), node("ShaderNodeBsdfDiffuse", _aerated(look, cloud) * cloud))
    glinting = unit(normal + foam.domes)
    reflected = node("ShaderNodeFresnel", WATER_IOR, glinting).scalar()
    stirred = mixed(reflected, cloudy, _mirror(wavelets.roughness, glinting))
    # From below, what lights the foam comes through it. So it does on a roller's shaded side.
    front, back = where(_IS_UNDER, _ROLLER, 1), where(_IS_UNDER, 0.6, _DIFFUSED * _ROLLER)
    froth = added(
        node("ShaderNodeBsdfDiffuse", foam.color * front, Normal=foam.normal),
        node("ShaderNodeBsdfTranslucent", foam.color * back),
    )
    traced = mixed(
        (FOAM + AIR > _FAINTEST) | (WHITECAPS > 0), bare, mixed(foam.cover, stirred, froth)
    )
    traced = added(traced, node("ShaderNodeBsdfTranslucent", _LIP * where(_IS_UNDER, 0, _BARE_LIP)))

    # Light that came to a floor by refraction as well would count twice, and as fireflies.
    is_light = PATH.condition("Is Shadow Ray") | (PATH.scalar("Diffuse Depth") > 0)
    shade = where(_IS_UNSEEN, 1, mix((1 - 0.6 * FOAM) * (1 - 0.35 * AIR), 0.7, _ROLLER))
    focused = mix(1, caustics_at(place, PATH.scalar("Ray Length") * abs(_EYE.z), _STIRRED), _CRISP)
    is_focused = PATH.condition("Is Shadow Ray") & _IS_UNDER & ~_IS_UNSEEN
    let_through = mixed(is_focused, _clear(_WHITE * shade), _clear(_WHITE * (shade * focused)))
    return mixed(is_light | _IS_UNSEEN | _IS_ABYSS, traced, let_through)


@part
def _in_eevee(look: _Look, light: _Light, wavelets: Wavelets, foam: Foam, place: Vector) -> Socket:
    """EEVEE picks among shaders of one kind by chance, which is grainy. So it gets one of each."""
    color, depth, is_closed = look.color, look.depth, look.is_closed
    normal = unit(wavelets.normal + foam.domes)
    facing = abs(dot(normal, _EYE))
    slant = 1 / sqrt(1 - (1 - facing * facing) / WATER_IOR**2)
    lost = look.absorbed * (
        where((is_closed > 0) | _HAS_BED, depth, minimum(depth, _SEEN_DEPTH)) * (1 + slant)
    )
    # What floats shows a little under the surface, however deep the floor lies.
    tint = maximum(vector(*(exp(-each) for each in lost)), (0.03 + 0.3 * color) * look.murk)
    # Behind an ocean it draws the world, whose lower half is often as bright as the sky.
    tint = where((look.width > ENDLESS / 2) & ~_HAS_BED, 0.008 + 0.3 * color, tint)
    tint *= mix(_WHITE, WET_GROUND, _DAMP)
    on_floor = place - (_EYE + 0.4 * normal) * _PLAN * (_DEPTH * slant / WATER_IOR)
    hidden = 1 - (1 - foam.cover) * (1 - foam.cloud)
    mirrored = (0.02 + 0.98 * (1 - facing) ** 5) * (1 - foam.cover)
    dappled = mix(1, caustics_at(on_floor, _DEPTH, _STIRRED), 0.7 * _CRISP)
    # The eye looks along the bed through a breaker's face, and not down on it.
    through = tint * (mix(dappled, 0.3, saturate(2.5 * _THIN)) * (1 - hidden))
    lit = unit(mix(where(CREST > 0, light.inward, normal), foam.normal, foam.cover))
    glow = mix(light.glow, _aerated(look, foam.cloud), foam.cloud)
    # From below, the sky shows only within 48.6° of the normal, which is Snell's window.
    is_below = (_IS_UNDER & (TAIL > 0) & (is_closed < 0.5)) | _IS_ABYSS
    window = where(_IS_ABYSS, 0, saturate((facing - 0.66) * 12)) * (1 - foam.cover)
    through = where(is_below, mix(_WHITE, color, 0.35) * window, through)
    is_traced = (
        node("ShaderNodeAttribute", attribute_type="VIEW_LAYER", attribute_name=_TRACING).scalar(2)
        > 0
    )
    # Outside it, the surface mirrors the depths. With no tracing, a glow stands for those.
    mirrored = where(is_below, where(is_traced & ~_IS_ABYSS, 1 - window, 0), mirrored)
    wavy = where(_IS_ABYSS, 1, 0.12 + 0.6 * saturate(0.4 + 7 * dot(normal * _PLAN, _EYE)))
    glow = where(
        is_below, (color * wavy + _CREST * where(_IS_ABYSS, 0, facing)) * (1 - window), glow
    )
    lit = where(is_below, vector(0, 0, 1), lit)
    body = node("ShaderNodeBsdfDiffuse", mix(glow, foam.color, foam.cover), Normal=lit)
    # Only beside a Translucent shader does Blender 5 keep the diffuse one apart from refraction.
    backlit = _LIP * _BARE_LIP + foam.color * (0.5 * _DIFFUSED * _ROLLER * foam.cover)
    body = added(body, node("ShaderNodeBsdfTranslucent", backlit + 1e-4))
    bent = node("ShaderNodeBsdfRefraction", through, IOR=WATER_IOR, Roughness=0, Normal=normal)
    seen = added(mixed(is_traced, _clear(through), bent), body)
    dimmed = where(is_below, vector(*(exp(-each * _MIRRORED_PATH) for each in look.absorbed)), 1)
    blended = mixed(mirrored, seen, _mirror(wavelets.roughness, normal, dimmed))
    return mixed(PATH.condition("Is Shadow Ray") | _IS_UNSEEN, blended, CLEAR)


def spray_stain() -> Vector:
    """That of the water which wears the material, and white for any other object."""
    clarity = of_object(CLARITY_KEY).scalar(2)
    return where(clarity > 0, stain(of_object(COLOR_KEY).vector(1), clarity), _WHITE)


def of_object(key: str) -> Socket:
    return node("ShaderNodeAttribute", attribute_type="OBJECT", attribute_name=key)


def _leaning_away(normal: Vector) -> Scalar:
    """0 on calm water.

    Waves show by the sky that they mirror, and an even world such as Blender's default would hide
    them. This lightens their backs with the scene's own lamps, so that it does not glow at night.
    """
    lean = dot(normal * _PLAN, _EYE) / -maximum(_STEEPNESS, 0.3)
    # A mirror shows a gradient, and draws each bright edge as a thin line round a wave.
    shown = 2 * saturate(0.38 + 1.9 * lean) ** 2 + 0.4 * saturate(1 - 45 * abs(lean - 0.11)) ** 2
    return shown * saturate(normal.z * 4 - 2) * saturate(4 * _STEEPNESS + 8 * abs(lean))


def _mirror(roughness: Scalar, normal: Vector, tint: Vector = _WHITE) -> Socket:
    shape = {"Roughness": roughness, "Normal": normal}
    return node("ShaderNodeBsdfAnisotropic", tint, distribution="BECKMANN", **shape)


def _clear(tint: Vector) -> Socket:
    return node("ShaderNodeBsdfTransparent", tint)
