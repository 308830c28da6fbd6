"""The materials of a film with beads, and of drips. They are fitted by eye."""

from bpy.types import Material

from ...formula.maths import dot, floor, length, maximum, mix, saturate, sqrt, unit, where
from ...formula.values import Record, Scalar, Vector, scalar, vector
from ...physics.wetness import beads
from ...physics.wetness.beads import CELLS, LANES, LEFT_EVERY, cap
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
from .beads import DOMED
from .material import COLOUR, film_layer, glossed, seen_through, stain
from .pattern import lane_at, luck_of, standing, warp

_LENS_IOR = 1.5  # at which one surface bends light as much as both of a bead's do
_BEAD_PATH, _DRIP_PATH = 0.005, 0.008  # m that light goes through each
_SHEET_SPEED = 0.3  # m/s of a sheet's ripples, for each second of the beads' clock
_EYE, _FLAT = SURFACE.vector("Incoming"), vector(1, 1, 0)
_IS_BEHIND = SURFACE.condition("Backfacing")


class _Run(Record):
    water: Vector  # as `cap` gives it
    spared: Scalar


def bead_material() -> Material:
    settings = {"surface_render_method": "DITHERED", "use_raytrace_refraction": True}
    return shared_material("Wet Beads", _beads, COLOUR, roughness=0.15, **settings)


def drip_material() -> Material:
    return shared_material("Drips", _drips, (0.7, 0.85, 1, 1))


@part
def _standing_water(
    place: Vector, size: Scalar, clock: Scalar, wet: Scalar, share: Scalar
) -> Vector:
    pair = standing(floor(place / size), size, clock, wet)
    first, second = (cap(place - each.centre, each.radius * share) for each in pair)
    return first + second


@part
def _run_at(place: Vector, warped: Vector, width: Scalar, clock: Scalar, wet: Scalar) -> _Run:
    runner, radius, aside, swell, seed = lane_at(place, width, clock, wet)
    row = floor(place.y / LEFT_EVERY)
    along, luck = place.y - (row + 0.5) * LEFT_EVERY, luck_of(vector(row, seed, 0))
    water = beads.running_water(aside + 0.6 * warped.x, runner, radius, swell, luck, along)
    return _Run(water, beads.spared(aside, runner, radius))


def _beads() -> list[Socket]:
    clock, sheet, reach = vector_attribute(PREFIX + "beading")
    amount, is_glass, steepness = vector_attribute(PREFIX + "finish")
    place = beads.charted(vector_attribute(PREFIX + "rest"), vector_attribute(PREFIX + "plane"))
    wet = scalar_attribute(PREFIX + "beaded") * amount
    dome = vector_attribute(PREFIX + "dome")
    is_dome = dome.z > 0.5
    is_near = length(SURFACE.vector("Position") - vector_attribute(PREFIX + "focus")) < reach

    warped, water, share = warp(place), vector(0, 0, 1e-9), scalar(1)
    for width in LANES:
        run = _run_at(place, warped, scalar(width), clock, wet * steepness)
        water, share = water + run.water, share * run.spared
    for number, size in enumerate(CELLS):
        own = _standing_water(place + warped, scalar(size), clock, wet, share)
        water += where(is_near, 0, 1) * own if number < DOMED else own
        share *= saturate(1.2 - 2 * own.z**0.25)  # a larger bead has taken in those round it
    slope = where(is_dome, dome, water / water.z) * _FLAT
    slope /= maximum(length(slope), 1)
    is_bead = (is_dome & is_near) | (~is_dome & (water.z > 1))

    # Under a hose the water is one sheet, with ripples that run down it.
    flowing = (place + vector(0, _SHEET_SPEED, 0) * clock) * vector(1, 0.3, 0)
    ripples = node("ShaderNodeTexNoise", flowing, Scale=70, Detail=1.5, Distortion=0.6)
    slope = where(is_bead, slope, (ripples.vector("Color") - 0.5) * sheet)
    is_water = is_bead | (~is_dome & (sheet > 0.02))

    across, upward = (unit(vector_attribute(PREFIX + name)) for name in ("across", "upward"))
    tilt, rim = across * slope.x + upward * slope.y, length(slope * _FLAT)
    normal = unit(0.85 * tilt + SURFACE.vector("Normal") * sqrt(1 - 0.72 * rim**2))
    normal = where(is_dome, SURFACE.vector("Normal"), normal)
    # Through a pane, light leaves a flat part of the water as it came.
    lens = where(is_glass > 0.5, unit(0.95 * tilt + _EYE * sqrt(1 - 0.9 * rim**2)), normal)
    passed, returned = stain(_BEAD_PATH * (1.2 - rim**2))
    lit = 1 - saturate((rim - 0.68) * 4) * mix(0.6, 0.92, is_glass)  # the rest is mirrored inside
    ior = mix(WATER_IOR, _LENS_IOR, is_glass)

    def shaded(body: Socket, is_eevee: bool) -> Socket:
        film = mixed(is_dome, film_layer(is_eevee, amount), CLEAR)
        return mixed(is_water, film, glossed(body, normal, scalar(0.04), scalar(1)))

    def refracted(index: Scalar) -> Socket:
        bent = node("ShaderNodeBsdfRefraction", passed * lit, 0, index, lens)
        return added(bent, node("ShaderNodeBsdfDiffuse", returned, Normal=normal))

    # EEVEE may refract only the sky, which would not do for paint.
    in_eevee = mixed(is_glass, seen_through(passed * lit, returned, True), refracted(ior))
    in_cycles = shaded(refracted(where(_IS_BEHIND, 1 / ior, ior)), False)
    is_unseen = PATH.condition("Is Shadow Ray")
    return [output(shaded(in_eevee, True), "EEVEE"), output(mixed(is_unseen, in_cycles, CLEAR))]


def _drips() -> list[Socket]:
    """Some white stands for the glints that a few samples would miss."""
    passed, returned = stain(scalar(_DRIP_PATH))
    normal = SURFACE.vector("Normal")
    rim = 1 - abs(dot(normal, _EYE))
    white = returned + passed * saturate(node("ShaderNodeCameraData").scalar("View Distance") / 8)
    glass = node("ShaderNodeBsdfGlass", passed, 0.03, WATER_IOR)
    in_cycles = added(glass, node("ShaderNodeBsdfDiffuse", mix(returned, white, 0.45)))
    in_eevee = seen_through(passed * (0.6 - 0.5 * rim), mix(returned, passed, 0.3), True)
    return [output(glossed(in_eevee, normal, scalar(0.1), scalar(1)), "EEVEE"), output(in_cycles)]
