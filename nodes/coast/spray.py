"""The drops that breakers throw, and those that burst from rocks and walls.

Each leaves a fixed place as a crest passes it, so none is stored. Sizes and counts are fitted by eye.
"""

from ...formula.functions import Uniform
from ...formula.maths import (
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
)  # fmt: skip
from ...formula.values import Index, Scalar, Vector, scalar, vector
from ...physics.coast.chart import Chart, Head
from ...physics.coast.surf import Sea, beach_at, breakers_at
from ..building.builder import INDEX, POSITION, Socket, capture, keep, node
from ..building.drops import as_drops, clump_of, repeated
from ..building.groups import part
from .sites import EYE, sited

_MOST_THROWN, _MOST_BURST = 350_000, 350_000
_CLUMP = 40  # drops that fly together, as a tongue of spray
_FINEST = 2.2e-4  # rad: the least radius of a drop over its distance. Further off, fewer are larger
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


def _enlarged(radius: Scalar) -> Scalar:
    """Times its true size, that a drop of that radius must be to show."""
    return maximum(length(POSITION - EYE) * _FINEST / radius, 1)


@part
def thrown_drops(
    mesh: Socket, rest: Vector, heading: Vector, crest: Vector, violence: Scalar, speed: Scalar,
    grain: Scalar, splash: Scalar, sea: Uniform[Sea],
) -> Socket:  # fmt: skip
    """From the vertices that a broken crest has just passed. The arguments are as in `Surfed`."""
    number, age, height = crest
    leap = sqrt(sea.gravity * height * (0.15 + 0.3 * violence))
    is_flying = (violence > 0.3) & (age < 3.2 * leap / sea.gravity) & (height > 0.03)
    seeds = node("GeometryNodeMeshToPoints", mesh, is_flying, rest)
    radius = 0.0045 * sqrt(sqrt(height))
    wanted = (1500 * splash) * grain**2 * height * violence**2 / _enlarged(radius) ** 2
    seed = _seed_at(POSITION, number)
    chance = random(clump_of(INDEX, 1e9), seed)
    points, rank = repeated(
        seeds, wanted * (3 * chance.x**2) - 0.5 + chance.y, _MOST_THROWN * splash
    )
    luck, own = random(clump_of(rank, _CLUMP), seed + 1), random(rank, seed + 2)
    # Neighbours leap together, in fingers.
    fingers = POSITION * _PLAN * (1.6 / sea.height) + _UP * (number * 3.7)
    finger = node("ShaderNodeTexNoise", fingers, Scale=1, Detail=2, Roughness=0.6).scalar()
    lift = leap * saturate(3.3 * finger - 1.05) * (0.45 + 0.9 * luck.z) * (1.2 - 0.8 * own.z**2)
    aside = ((luck - 0.5) * 0.5 + (own - 0.5) * 0.3) * _PLAN * leap
    launch = heading * (speed * (0.72 + 0.4 * luck.x)) + aside + _UP * lift
    start = POSITION + (random(rank, seed + 3) - 0.5) * _PLAN * grain + _UP * (0.62 * height)
    place = start + (launch - _UP * (0.5 * sea.gravity * age)) * age
    size = radius * _enlarged(radius) * (0.5 + 2 * own.x**6) * saturate(20 * age)
    return as_drops(points, place, launch - _UP * (sea.gravity * age), size)


@part
def burst_drops(chart: Chart, splash: Scalar, sea: Uniform[Sea]) -> Socket:
    """Up and back from the steep ground that faces the waves. A third of them drift as mist."""
    seeds, site = sited(strikes_near(chart, sea), chart, sea.level, POSITION)
    beach, spacing = beach_at(POSITION, site, sea), chart.row(scalar(Head.STRIKES)).z
    wave = breakers_at(beach, site, scalar(0), sea)
    normal = node("GeometryNodeInputNamedAttribute", "ww_normal", data_type="FLOAT_VECTOR").vector()
    outward = unit(normal * _PLAN)
    seed = _seed_at(POSITION, wave.number)
    gusts = node("ShaderNodeTexNoise", POSITION / sea.height + _UP * (wave.number * 3.7), Scale=0.7)
    # Water that is stopped at a bore's speed rises by a few times the bore's height.
    head = wave.height * saturate(0.25 - dot(outward, site.heading)) * (1 + 0.5 * wave.violence)
    head *= saturate(2.6 * gusts.scalar() - 0.55) * 2.1
    facts = vector(seed, wave.age, head)
    seeds, held = capture(seeds, facts)
    seed, age, head = held[facts]
    leap, radius = sqrt(2 * sea.gravity * head), 0.006 * sqrt(sqrt(head) + 1e-3)
    seeds = keep(seeds, (age < 0.5 + 3 * leap / sea.gravity) & (head > 0.06))
    wanted = (11_000 * splash) * spacing * head**2 / _enlarged(radius) ** 2
    points, rank = repeated(seeds, wanted, _MOST_BURST * splash)
    return _bursting(
        points, rank, outward, site.heading, vector(seed, age, leap), radius, spacing, sea
    )


@part
def _bursting(
    points: Socket, rank: Index, outward: Vector, heading: Vector, facts: Vector, radius: Scalar,
    spacing: Scalar, sea: Uniform[Sea],
) -> Socket:  # fmt: skip
    seed, since, leap = facts
    clump = clump_of(rank, 3 * _CLUMP)
    luck, way = random(clump, seed + 1), random(clump, seed + 2) - 0.5
    own, scatter = random(rank, seed + 3), random(rank, seed + 4) - 0.5
    is_mist, age = luck.z > 0.67, maximum(since - 0.3 * luck.x**2 - 0.08 * own.y, 0)
    lead = (0.45 + 0.6 * luck.y) * (1 - 0.8 * own.x**2)
    launch = _UP + way * _PLAN * 0.75 + heading * 0.12 + outward * 0.1
    launch = (launch + scatter * where(is_mist, 0.5, 0.13)) * (leap * lead)
    start = POSITION + cross(outward, _UP) * (way.z * 2 * spacing) + outward * (0.03 * leap)
    drag = where(is_mist, 1.6, 0.15)  # 1/s
    coasted, fall = (1 - exp(-drag * age)) / drag, sea.gravity * where(is_mist, 0.3, 1)
    place = start + launch * coasted - _UP * (fall * (age - coasted) / drag)
    velocity = launch * (1 - drag * coasted) - _UP * (fall * coasted)
    left = saturate(3 * (1 - since / (0.5 + 3 * leap / sea.gravity)))
    size = where(is_mist, 0.45, 0.6 + 2.4 * own.z**6) * minimum(30 * age, left)
    return as_drops(points, place, velocity, radius * _enlarged(radius) * size)
