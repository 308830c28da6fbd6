"""A wet film darkens what shows through it, and mirrors as water does. It is fitted by eye."""

import math

from bpy.types import Material

from ...formula.maths import dot, fract, largest, length, maximum, mix, saturate, sin, unit, where
from ...formula.values import Scalar, Vector, scalar, vector
from ...physics.liquids import cloudiness, deep_colour, passed_through
from ..building.builder import PREFIX, Socket, node
from ..building.shading import (
    CLEAR,
    PATH,
    SURFACE,
    added,
    mixed,
    output,
    scalar_attribute,
    shared_material,
    vector_attribute,
)

COLOUR = 0.02, 0.04, 0.07, 0.45  # in solid shading
_MARK_PATH = 0.007  # m that light goes through a soaked mark, down and back
_USUAL_GROUND = 0.5  # share of the light that it sends back
# Wetness, depth and scattering share one attribute, as EEVEE reads at most 14.
_WATER = vector_attribute(PREFIX + "water")
# From 0 at the edge of a spill of another liquid, to 1 where it has its full depth.
SPILL = saturate(5 * _WATER.x - 3) * saturate(largest(vector_attribute(PREFIX + "absorbed")))
_SPILL_DEPTH = 0.003  # m
_UP = vector(0, 0, 1)
_SPECKS = 70  # in a metre
_RING_CELLS = (4.1, 6.3, 9.7)  # in a metre, for each set of rings
_RING_LIFE = 0.55  # s


def film_material() -> Material:
    return shared_material(
        "Wet Film", _film, COLOUR, roughness=0.15, surface_render_method="DITHERED"
    )


def stain(path: Scalar) -> tuple[Vector, Vector]:
    """The shares of the light that the liquid lets through, and that it sends back."""
    absorbed, scattered = vector_attribute(PREFIX + "absorbed"), _WATER.z
    passed = passed_through(absorbed, path) * (1 - cloudiness(scattered, path))
    return passed, deep_colour(absorbed, scattered) * (1 - largest(passed))


def seen_through(passed: Vector, returned: Vector, is_eevee: bool) -> Socket:
    """EEVEE dithers in grey, so there the colour is painted on."""
    if is_eevee:
        grey = -largest(-passed)
        passed, returned = vector(1, 1, 1) * grey, returned + (passed - grey) * _USUAL_GROUND
    return added(node("ShaderNodeBsdfTransparent", passed), node("ShaderNodeBsdfDiffuse", returned))


def glossed(body: Socket, normal: Vector, roughness: Scalar, shine: Scalar) -> Socket:
    mirror = node("ShaderNodeBsdfAnisotropic", (1, 1, 1, 1), roughness, Normal=normal)
    grazing = 1 - abs(dot(normal, SURFACE.vector("Incoming")))
    return mixed(shine * (0.02 + 0.98 * grazing**5), body, mirror)  # Schlick's Fresnel, water


def _film() -> list[Socket]:
    in_cycles = mixed(PATH.condition("Is Shadow Ray"), film_layer(False, scalar(0)), CLEAR)
    return [output(film_layer(True, scalar(0)), "EEVEE"), output(in_cycles)]


def whole_share(beads: Scalar) -> Scalar:
    """Between beads, glass and paint are dry, but for a puddle or a spill of another liquid."""
    whole = maximum(saturate(12 * SPILL), saturate(_WATER.y * 2500))
    return 1 - scalar_attribute(PREFIX + "sealed") * beads * (1 - whole)


def darkening(beads: Scalar) -> Scalar:
    """What beads, as skin does, takes in less water."""
    darken, sealed = vector_attribute(PREFIX + "weather").z, scalar_attribute(PREFIX + "sealed")
    return darken * (1 - sealed) * (1 - 0.45 * beads)


def film_layer(is_eevee: bool, beads: Scalar) -> Socket:
    wet, depth, _ = _WATER
    time, rain, _ = vector_attribute(PREFIX + "weather")
    rest, normal = vector_attribute(PREFIX + "rest"), smooth_normal()
    grain = _noise(rest, 55, 2)
    cover = _coverage(wet, rest, abs(normal.z))
    puddle = saturate((depth + (grain - 0.5) * 6e-4 * saturate(abs(depth) * 1e6)) * 2500)

    # As it dries, the shine goes before the darkness does.
    shine = cover * mix(saturate(2.2 * wet - 0.5), 1, puddle)
    stands = scalar_attribute(PREFIX + "sealed") * saturate(12 * SPILL)
    height = mix(0.4 * grain, 1 - (1 - SPILL) ** 3, stands)
    bumpy = node("ShaderNodeBump", Distance=_SPILL_DEPTH, Height=height, Normal=normal)
    normal = unit(mix(bumpy.vector(), _UP + _rings(time, rain), puddle))
    roughness = mix(
        0.1 + 0.28 * _noise(rest, 3.5, 3) + 0.2 * (1 - wet), 0.015, maximum(puddle, stands)
    )
    # Light goes through it once, to the eye, as it casts no shadow.
    kept = 1 - darkening(beads) * cover * (0.55 + 0.45 * wet + 0.3 * puddle)
    whole = whole_share(beads)
    passed, returned = stain(_MARK_PATH * whole * mix(cover**4 * wet, 0.6 + 1.4 * SPILL, stands))
    through = seen_through(passed * maximum(kept, 0) ** 1.15, returned, is_eevee)
    return glossed(through, normal, roughness, shine * whole)


def smooth_normal() -> Vector:
    spaces = {"vector_type": "NORMAL", "convert_from": "OBJECT", "convert_to": "WORLD"}
    local = vector_attribute(PREFIX + "normal")
    smooth = node("ShaderNodeVectorTransform", local, **spaces).vector()
    flat = SURFACE.vector("Normal")
    return unit(0.01 * flat + smooth * (dot(smooth, flat) * scalar_attribute(PREFIX + "smooth")))


def _noise(place: Vector, scale: float, detail: float) -> Scalar:
    return node("ShaderNodeTexNoise", place, Scale=scale, Detail=detail).scalar()


def _coverage(wet: Scalar, rest: Vector, level: Scalar) -> Scalar:
    """How wet a point looks, from 0 to 1. A little water lies in specks, or on walls in streaks."""
    cells = node("ShaderNodeTexVoronoi", rest * vector(1, 1, 0.7), Scale=_SPECKS)
    speck = cells.scalar("Distance") * 0.75 + 0.3 * cells.vector("Color").x - 0.05
    patch = 2.2 * _noise(rest * where(level > 0.7, vector(1, 1, 1), vector(4, 4, 0.35)), 9, 3) - 0.6
    needed = 0.04 + 0.7 * saturate(mix(1.5 * speck - 0.3, patch, saturate(0.1 + 0.6 * wet)))
    return saturate((wet - needed) * 12 + 0.5) * 0.85 + 0.15 * saturate(2 * wet)


def _rings(time: Scalar, rain: Scalar) -> Vector:
    """The slope of a puddle. In each cell a drop lands from time to time, and its ring spreads."""
    place, slope = SURFACE.vector("Position") * vector(1, 1, 0), vector(0, 0, 0)
    for count in _RING_CELLS:
        scaled = place * count + count
        cells = node("ShaderNodeTexVoronoi", scaled, Scale=1, voronoi_dimensions="2D")
        phase, luck, _ = cells.vector("Color")
        cycle = time / _RING_LIFE + phase
        age = fract(cycle)
        falls = fract((cycle - age) * 0.618 + luck) < 0.75 * rain
        outward = (scaled - cells.vector("Position")) * vector(1, 1, 0)
        behind = 0.5 * age - length(outward)
        wave = sin(behind * (math.tau * 9)) * saturate(1 - abs(behind - 0.06) * 9) * (1 - age) ** 2
        slope += unit(outward) * where(falls, 0.3 * wave, 0)
    return slope
