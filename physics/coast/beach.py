"""What all the waves of the surf share at one place, from a chart's site and the time.

Each crest of the train has a number, and a size of its own that varies along it. Numbers that have
no source here are fitted by eye.
"""

import math

from ...formula.functions import Uniform, formula
from ...formula.maths import (
    dot,
    maximum,
    minimum,
    saturate,
    sin,
    sqrt,
)
from ...formula.values import Record, Scalar, Vector, vector
from .chart import Site
from .seabed import RUN_UP

BREAKING = 0.78  # a wave's height over the depth (McCowan 1894)
_SET_UP = 0.22  # of the run-up, by which breaking raises the level at the shore
_ROOM = 10  # times its room is the longest wave that the open sea has lost entirely
TINY = 1e-4  # keeps a divisor from 0


class Sea(Record):
    level: Scalar
    height: Scalar  # m: the train's significant one, in deep water
    period: Scalar
    seconds: Scalar
    gravity: Scalar
    foaming: Scalar  # the setting Foam


class Beach(Record):
    """What is the same for all waves at one place."""

    plan: Vector  # the place, in deep-water wavelengths
    height: Scalar  # m: the significant one that comes here, before it shoals
    shoaled: Scalar  # m: and after, if it did not break
    run_up: Scalar  # m: the significant one
    set_up: Scalar  # m
    depth: Scalar  # m, with that
    speed: Scalar  # m/s of a crest
    cycles: Scalar  # the number of the last crest to reach the waterline, and its age in periods
    torn: Scalar  # about ±1, along a bore
    climb: Scalar  # m: the least that swash must be able to rise, to come this far inland


def deep_wavelength(sea: Sea) -> Scalar:
    return sea.gravity * sea.period**2 / math.tau


def frothing(sea: Sea) -> Scalar:
    """Small waves trap little air."""
    return saturate(1.8 * sea.height) * sea.foaming


@formula
def open_share(room: Scalar, wavelength: Uniform[Scalar]) -> Scalar:
    """Of the height of an open sea's wave, what is left near land. The train has the rest."""
    return saturate(room * (_ROOM / 2 / wavelength) - 0.5)


@formula
def beach_at(place: Vector, site: Site, sea: Uniform[Sea]) -> Beach:
    wavelength = deep_wavelength(sea)
    still = sea.level - site.bed
    height = sea.height * site.exposure * sqrt(1 - open_share(site.room, wavelength) ** 2) + TINY
    run_up = minimum(site.slope * sqrt(height * wavelength), RUN_UP * height)  # Hunt (1959)
    climb = site.inland * sqrt(sea.gravity * sea.height / 2) * site.slope * 0.7
    set_up = minimum(_SET_UP * run_up, 0.2 * height) * saturate(1 - still / (1.5 * height))
    set_up *= saturate(2 - 2 * maximum(climb, -still) / run_up)
    depth = maximum(still + set_up, TINY)
    # Linear theory, as series in the depth over the deep-water wavelength.
    felt = maximum(depth, (depth + sea.height) / 2)
    deep = minimum(felt * (math.tau / wavelength), 1.6)
    growth = (1 + deep * (1 / 4 + deep * (13 / 228))) / sqrt(sqrt(4 * deep))
    speed = sqrt(deep * (sea.gravity * wavelength / math.tau)) * (1 - deep * (1 / 6 - deep / 90))
    plan, cycles = place / wavelength, (sea.seconds - site.delay) / sea.period
    early = wavy(plan, cycles, (0.5, 1.9, 0.83), (2.1, -4.3, 1.9), (-9.7, 5.1, 2.7))
    ragged = wavy(plan, cycles, (23, 17, 2.3), (-29, 47, 4.1), (101, 53, 5.3))
    cycles += dot(early, vector(0.1, 0.025, 0.008))
    frayed = wavy(plan, cycles, (167, -89, 3.3), (-283, 131, 7.1), (509, 347, 11.3))
    cycles += dot(ragged, vector(0.02, 0.013, 0.009)) * saturate(2.4 * height / depth - 1.35)
    cycles += dot(frayed, vector(0.007, 0.005, 0.003)) * saturate(2.4 * height / depth - 1.7)
    torn = dot(ragged, vector(0.3, 0.35, 0.45)) + dot(frayed, vector(0.4, 0.35, 0.2))
    # A crest runs ahead of its wave, which is what steepens the face.
    cycles += 0.11 * saturate(0.68 * height * growth / (BREAKING * depth)) ** 2
    return Beach(plan, height, height * growth, run_up, set_up, depth, speed, cycles, torn, climb)


def wavy(plan: Vector, number: Scalar, *waves: tuple[float, float, float]) -> Vector:
    """Three sines. Each wave is its radians in a wavelength along x and y, and in a crest."""
    east, north, onward = (vector(*each) for each in zip(*waves, strict=True))
    return sin(east * plan.x + north * plan.y + onward * number)


@formula
def size_of_crest(plan: Vector, number: Scalar) -> Scalar:
    """Over the significant height. Its mean square is a half, as in a sea, and it comes in sets."""
    sets = wavy(plan, number, (0.3, -0.2, 0.86), (1.3, 2.9, 2.4), (-5.9, 3.7, 4.0))
    peaks = wavy(plan, number, (9.1, 7.3, 1.3), (-13, 19, 5.1), (37, -23, 2.9))
    return 0.68 + dot(sets, vector(0.2, 0.13, 0.1)) + dot(peaks, vector(0.07, 0.045, 0.025))
