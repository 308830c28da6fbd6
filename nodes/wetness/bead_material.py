"""The materials of a film with beads, and of drips. They are fitted by eye."""

from bpy.types import Material

from ...formula.maths import dot, floor, length, maximum, minimum, mix, saturate, sqrt, unit, where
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
from .material import (
    COLOUR,
    SPILL,
    darkening,
    film_layer,
    glossed,
    seen_through,
    smooth_normal,
    stain,
    whole_share,
)
from .pattern import cell_at, lane_at, luck_of, standing, turn_of, turned, warp

_LENS_IOR = 1.5  # at which one surface bends light as much as both of a bead's do
_BEAD_PATH, _DRIP_PATH = 0.005, 0.008  # m that light goes through each
_ECHO = 0.02  # m
_ASKEW = 0.52  # radians between the finer grids, whose rows would else show
_SHEET_SPEED = 0.3  # m/s of a sheet's ripples, for each second of the beads' clock
_EYE, _FLAT = SURFACE.vector("Incoming"), vector(1, 1, 0)
_CLOCK, _SHEET, _REACH = vector_attribute(PREFIX + "beading")
_AMOUNT, _IS_GLASS, _FALL = vector_attribute(PREFIX + "finish")
_TURN, _IS_SEALED = turn_of(_FALL), scalar_attribute(PREFIX + "sealed")
_IS_NEAR = length(SURFACE.vector("Position") - vector_attribute(PREFIX + "focus")) < _REACH


class _Run(Record):
    water: Vector  # as `cap` gives it
    spared: Scalar


def bead_material() -> Material:
    return shared_material(
        "Wet Beads",
        _beads,
        COLOUR,
        roughness=0.15,
        surface_render_method="DITHERED",
        use_raytrace_refraction=True,
    )


def drip_material() -> Material:
    return shared_material("Drips", _drips, (0.7, 0.85, 1, 1))


@part
def _standing_water(
    place: Vector, size: Scalar, clock: Scalar, wet: Scalar, share: Scalar
) -> Vector:
    pair = standing(cell_at(place, size), size, clock, wet)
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
    # Paint would mirror the underside of what lies 1 mm over it.
    is_echo = PATH.condition("Is Reflection Ray") & (PATH.scalar("Ray Length") < _ECHO)
    in_cycles = mixed(PATH.condition("Is Shadow Ray") | is_echo, _surface(False), CLEAR)
    return [output(_surface(True), "EEVEE"), output(in_cycles)]


def _surface(is_eevee: bool) -> Socket:
    """No two sides have a shader in common, so that Cycles skips all but one."""
    chart = vector_attribute(PREFIX + "chart")
    place = chart * _FLAT
    water = _water_at(place, chart.z)
    # Under a hose the water is one sheet, with ripples that run down it.
    flowing = (turned(place, _TURN) + vector(0, _SHEET_SPEED, 0) * _CLOCK) * vector(1, 0.3, 0)
    ripples = node("ShaderNodeTexNoise", flowing, Scale=70, Detail=1.5, Distortion=0.6)
    is_bead, steepness = water.z > 1, where(_FALL > 0, 1.5, 0.5) * saturate(2 * _SHEET - 1)
    slope = where(is_bead, water / water.z, (ripples.vector("Color") - 0.5) * steepness)
    is_a_pool = (_FALL < 0.5) & (SPILL * _IS_SEALED > 0)  # which has swallowed its beads
    between = mixed(whole_share(_AMOUNT) > 0, _clear(1), film_layer(is_eevee, _AMOUNT))
    flat = mixed((is_bead | (_SHEET > 0.5)) & ~is_a_pool, between, _shaded(slope, False, is_eevee))
    return mixed(chart.z < -0.5, flat, mixed(_IS_NEAR, _clear(2), _shaded(chart, True, is_eevee)))


def _clear(number: int) -> Socket:
    return node("ShaderNodeBsdfTransparent", vector(1, 1, 1 - 1e-6 * number))


def _water_at(place: Vector, wet: Scalar) -> Vector:
    """As `cap` gives it, without the beads that are domes."""
    warped, water, share = warp(place), vector(0, 0, 1e-9), scalar(1)
    for width in LANES:
        run = _run_at(turned(place, _TURN), warped, scalar(width), _CLOCK, wet * minimum(_FALL, 1))
        water, share = water + run.water, share * run.spared
    water = turned(water, -_TURN)
    for number, size in enumerate(CELLS):
        turn = _ASKEW * max(number + 1 - DOMED, 0)
        own = _standing_water(turned(place + warped, turn), scalar(size), _CLOCK, wet, share)
        water += where(_IS_NEAR, 0, 1) * own if number < DOMED else turned(own, -turn)
        share *= saturate(1.2 - 2 * own.z**0.25)  # a larger bead has taken in those round it
    return water


def _shaded(slope: Vector, is_dome: bool, is_eevee: bool) -> Socket:
    """Water with that slope on the chart, which is 1 at a bead's rim."""
    slope = slope * _FLAT / maximum(length(slope * _FLAT), 1)
    across, upward = (unit(vector_attribute(PREFIX + name)) for name in ("across", "upward"))
    tilt, rim, normal = across * slope.x + upward * slope.y, length(slope), SURFACE.vector("Normal")
    if not is_dome:
        normal = unit(0.85 * tilt + smooth_normal() * sqrt(1 - 0.72 * rim**2))
    # Through a pane, light leaves a flat part of the water as it came.
    lens = where(_IS_GLASS > 0.5, unit(0.95 * tilt + _EYE * sqrt(1 - 0.9 * rim**2)), normal)
    # The rim mirrors the inside. On paint a bead gathers the sky's light at its lower side.
    lit = 1 - saturate((rim - 0.66) * 4) * mix(0.75, 0.92, _IS_GLASS)
    lit *= 1 - (1 - _IS_GLASS) * 0.9 * dot(tilt, unit(vector(0, 0, 1) - _EYE * _EYE.z))
    lit *= 1 - darkening(_AMOUNT)
    passed, returned = stain(_BEAD_PATH * (1.2 - rim**2))
    ior = mix(WATER_IOR, _LENS_IOR, _IS_GLASS)
    ior = ior if is_eevee else where(SURFACE.condition("Backfacing"), 1 / ior, ior)
    bent = node("ShaderNodeBsdfRefraction", passed * lit, 0, ior, lens)
    body = added(bent, node("ShaderNodeBsdfDiffuse", returned, Normal=normal))
    if is_eevee:  # which may refract only the sky
        body = mixed(_IS_GLASS, seen_through(minimum(passed * lit, 1), returned, True), body)
    return glossed(body, normal, scalar(0.04), scalar(1))


def _drips() -> list[Socket]:
    """Some white stands for the glints that a few samples would miss."""
    passed, returned = stain(scalar(_DRIP_PATH))
    normal = SURFACE.vector("Normal")
    rim = 1 - abs(dot(normal, _EYE))
    white = returned + passed * saturate(node("ShaderNodeCameraData").scalar("View Distance") / 8)
    glass = node("ShaderNodeBsdfGlass", passed, 0.03, IOR=WATER_IOR)
    in_cycles = added(glass, node("ShaderNodeBsdfDiffuse", mix(returned, white, 0.45)))
    in_eevee = seen_through(passed * (0.6 - 0.5 * rim), mix(returned, passed, 0.3), True)
    return [output(glossed(in_eevee, normal, scalar(0.1), scalar(1)), "EEVEE"), output(in_cycles)]
