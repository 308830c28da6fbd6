"""The drops that breakers throw, and those that burst from rocks and walls.

Each leaves a fixed place as a crest passes it, so none is stored. Sizes and counts are by eye.
"""

import math

from ...formula.functions import Uniform
from ...formula.maths import (
    clamp,
    cross,
    dot,
    exp,
    floor,
    fract,
    length,
    maximum,
    minimum,
    random,
    saturate,
    sqrt,
    unit,
    where,
)
from ...formula.values import Index, Record, Scalar, Vector, scalar, vector
from ...physics.coast.beach import Sea, beach_at
from ...physics.coast.breakers import breakers_at
from ...physics.coast.chart import Chart, Head
from ..building.builder import INDEX, POSITION, Socket, capture, keep, node
from ..building.drops import as_drops, clump_of, repeated
from ..building.groups import part
from .sites import EYE, GAZE, sited

_MOST = 400_000  # drops of each of the three kinds, at a Splash of 1
_MOST_GROWTH = 1.6  # times their size, to make up for that
_CLUMP = 30  # drops that fly together, as a tongue of spray
_FINEST = 2.2e-4  # rad: the least radius of a drop over its distance
_WIDEST = 0.012  # rad that a cell in view spans, at a low Render Detail
_LOWEST = 0.04  # m: a lower crest throws none
_SCATTER = vector(2, 2, 0.7)  # grains round its vertex, within which a drop starts
_PLAN, _UP = vector(1, 1, 0), vector(0, 0, 1)


@part
def strikes_near(chart: Chart, sea: Uniform[Sea]) -> Socket:
    """The chart's strikes at about the water's level, as points on that, with `ww_normal`."""
    first, count, _ = chart.row(scalar(Head.STRIKES))
    place, step = chart.row(first + 2 * INDEX), chart.row(scalar(Head.TIDE)).y
    points = node("GeometryNodePoints", count, place * _PLAN + _UP * sea.level)
    normal = {"Name": "ww_normal", "Value": chart.row(first + 2 * INDEX + 1)}
    points = node("GeometryNodeStoreNamedAttribute", points, data_type="FLOAT_VECTOR", **normal)
    return keep(points, abs(place.z - sea.level) < 0.5 * step)


def _seed_at(place: Vector, number: Scalar) -> Scalar:
    """A whole number that stays with a place for as long as one wave does."""
    return floor(fract(dot(place, vector(7.3171, 13.7193, 0)) + fract(number * 0.618)) * 1e6)


class Broken(Record):
    """What the surf knows of the last crest to pass each vertex."""

    rest: Vector  # the vertex's place on the still level
    heading: Vector
    number: Scalar
    age: Scalar
    height: Scalar
    violence: Scalar
    roller: Scalar
    speed: Scalar  # m/s
    grain: Scalar  # m between vertices


def _shown(radius: Scalar) -> Scalar:
    """Far off, fewer and larger drops stand for those of that radius."""
    return maximum(radius, length(POSITION - EYE) * _FINEST)


def _area(cover: Scalar, grain: Scalar) -> Scalar:
    """m² that are that share of a vertex's cell. A wide one, out of view, counts for less."""
    return cover * minimum(grain, _WIDEST * length(POSITION - EYE)) ** 2


def _hiding(
    seeds: Socket, area: Scalar, radius: Scalar, splash: Scalar
) -> tuple[Socket, Index, Scalar]:
    """Drops that hide so many m² for each seed, their ranks, and their radius.

    That is larger if the budget has too few.
    """
    wanted = area * splash / (math.pi * radius**2)
    total = node("GeometryNodeAttributeStatistic", seeds, Attribute=wanted).scalar("Sum")
    growth = clamp(sqrt(total / (_MOST * splash + 1)), 1, _MOST_GROWTH)
    return *repeated(seeds, wanted, _MOST * splash), radius * growth


def _fingers(place: Vector, phase: Scalar, sea: Sea) -> Scalar:
    """From 0 to about 1.5. Neighbours leap together."""
    at = place * _PLAN * (2.4 / sea.height) + _UP * phase
    noise = node("ShaderNodeTexNoise", at, Scale=1, Detail=2.5, Roughness=0.65).scalar()
    return maximum(3.6 * noise - 1.2, 0)


@part
def thrown_drops(mesh: Socket, wave: Broken, splash: Scalar, sea: Uniform[Sea]) -> Socket:
    """From the vertices that a broken crest has just passed."""
    age, height, grain = wave.age, wave.height, wave.grain
    leap = sqrt(sea.gravity * height * (0.1 + 0.33 * wave.violence))
    is_flying = (wave.violence > 0.3) & (age < 2.6 * leap / sea.gravity) & (height > _LOWEST)
    seeds = node("GeometryNodeMeshToPoints", mesh, is_flying, wave.rest)
    finger, seed = _fingers(POSITION, wave.number * 3.7, sea), _seed_at(POSITION, wave.number)
    radius = _shown(0.002 * sqrt(sqrt(height)))
    cover = 0.17 * saturate(2 * height) * wave.violence * finger**3
    points, rank, radius = _hiding(seeds, _area(cover, grain), radius, splash)
    luck, own = random(clump_of(rank, _CLUMP), seed + 1), random(rank, seed + 2)
    lift = leap * minimum(finger, 1.2) * (0.35 + 0.75 * luck.z) * (1.15 - 0.45 * own.z**2)
    aside = ((luck - 0.5) * 0.45 + (own - 0.5) * 0.12) * _PLAN * leap
    launch = wave.heading * (wave.speed * (0.7 + 0.4 * luck.x)) + aside + _UP * lift
    scatter = random(rank, seed + 3)
    start = POSITION + (luck - 0.6 + 0.2 * scatter) * _SCATTER * grain + _UP * (0.72 * height)
    place = start + (launch - _UP * (0.5 * sea.gravity * age)) * age
    size = radius * (0.65 + 1.2 * scatter.z**9) * saturate(20 * age)
    return as_drops(points, place, launch - _UP * (sea.gravity * age), size)


@part
def roller_drops(mesh: Socket, wave: Broken, splash: Scalar, sea: Uniform[Sea]) -> Socket:
    """They tumble over the front of a bore, so that it has no hard outline."""
    height, grain = wave.height, wave.grain
    seeds = node("GeometryNodeMeshToPoints", mesh, (wave.roller > 0.25) & (height > _LOWEST))
    finger, seed = _fingers(wave.rest, 1.5 * sea.seconds, sea), _seed_at(wave.rest, scalar(0))
    radius = 1.35 * _shown(0.002 * sqrt(sqrt(height)))
    cover = saturate(3 * height) * saturate(2 - 2.5 * grain / height) * (wave.roller - 0.25)
    area = _area(cover * (0.04 + 1.5 * finger**3), grain)
    points, rank, radius = _hiding(seeds, area, radius, splash)
    luck, own = random(clump_of(rank, _CLUMP), seed + 1), random(rank, seed + 2) - 0.5
    life = (
        sqrt(height / sea.gravity) * (0.5 + 1.2 * luck.z**2) * (0.45 + 0.6 * minimum(finger, 1.3))
    )
    age = life * fract(sea.seconds * (2 + 2 * luck.x) + luck.y + 0.12 * own.x)
    way = random(clump_of(rank, _CLUMP), seed + 3) - 0.5
    launch = (_UP * (1 + 0.3 * own.z) + way * 0.9 + own * 0.2) * (0.5 * sea.gravity * life)
    start = POSITION + (way + 0.2 * own) * _SCATTER * grain
    place = start + (launch - _UP * (0.5 * sea.gravity * age)) * age
    velocity = wave.heading * wave.speed + launch - _UP * (sea.gravity * age)
    return as_drops(points, place, velocity, radius * (0.7 + 1.1 * (own.y + 0.5) ** 8))


@part
def burst_drops(chart: Chart, splash: Scalar, sea: Uniform[Sea]) -> Socket:
    """Up and back from the steep ground that faces the waves. A fifth of them drift as mist."""
    seeds, site = sited(strikes_near(chart, sea), chart, sea.level, POSITION)
    beach, spacing = beach_at(POSITION, site, sea), chart.row(scalar(Head.STRIKES)).z
    wave = breakers_at(beach, site, scalar(0), sea)
    normal = node("GeometryNodeInputNamedAttribute", "ww_normal", data_type="FLOAT_VECTOR").vector()
    outward = unit(normal * _PLAN)
    seed = _seed_at(POSITION, wave.number)
    gusts = node("ShaderNodeTexNoise", POSITION / sea.height + _UP * (wave.number * 3.7), Scale=0.7)
    # Water that is stopped at a bore's speed rises by a few times the bore's height.
    head = wave.height * saturate(0.25 - dot(outward, site.heading)) * (1 + 0.5 * wave.violence)
    head *= saturate(2.6 * gusts.scalar() - 0.55) * 2.6
    facts = vector(seed, wave.age, head)
    seeds, held = capture(seeds, facts)
    seed, age, head = held[facts]
    leap, radius = sqrt(2 * sea.gravity * head), 0.004 * sqrt(sqrt(head) + 1e-3)
    seeds = keep(seeds, (age < 0.5 + 3 * leap / sea.gravity) & (head > 0.06))
    in_view = saturate(5 * dot(unit(POSITION - EYE), GAZE) - 1.5) + 0.03
    area = 2.8 * spacing * head**1.5 * in_view
    points, rank, shown = _hiding(seeds, area, 1.15 * _shown(radius), splash)
    return _bursting(
        points, rank, outward, site.heading, vector(seed, age, leap), shown, spacing, sea
    )


@part
def _bursting(
    points: Socket, rank: Index, outward: Vector, heading: Vector, facts: Vector, radius: Scalar,
    spacing: Scalar, sea: Uniform[Sea],
) -> Socket:  # fmt: skip
    seed, since, leap = facts
    clump = clump_of(rank, 8 * _CLUMP)
    luck, way = random(clump, seed + 1), random(clump, seed + 2) - 0.5
    own, scatter = random(rank, seed + 3), random(rank, seed + 4) - 0.5
    is_mist, age = luck.z > 0.8, maximum(since - 0.3 * luck.x**2 - 0.08 * own.y, 0)
    lead = (0.45 + 0.6 * luck.y) * (1 - 0.65 * own.x**2)
    launch = _UP + way * _PLAN * 0.75 + heading * 0.12 + outward * 0.1
    launch = (launch + scatter * where(is_mist, 0.45, 0.085)) * (leap * lead)
    start = POSITION + cross(outward, _UP) * (way.z * 2 * spacing) + outward * (0.03 * leap)
    drag = where(is_mist, 1.6, 0.15)  # 1/s
    coasted, fall = (1 - exp(-drag * age)) / drag, sea.gravity * where(is_mist, 0.3, 1)
    place = start + launch * coasted - _UP * (fall * (age - coasted) / drag)
    velocity = launch * (1 - drag * coasted) - _UP * (fall * coasted)
    left = saturate(3 * (1 - since / (0.5 + 3 * leap / sea.gravity)))
    size = where(is_mist, 0.45, 0.65 + 1.3 * own.z**9) * minimum(30 * age, left)
    return as_drops(points, place, velocity, radius * size)
