"""Where every flake is, from its index and the weather. Gusts and swirls are fitted by eye."""

import math
from dataclasses import dataclass, fields

import numpy as np

from ...formula.functions import Uniform, formula
from ...formula.maths import (
    cos,
    dot,
    fract,
    largest,
    length,
    maximum,
    minimum,
    random,
    saturate,
    sin,
    where,
)
from ...formula.numeric import run
from ...formula.values import Condition, Index, Record, Scalar, Vector, vector
from ..arrays import Array
from .weather import relative_size

EDGE_FADE = 0.15  # share of the half-size over which flakes fade at a cube's faces
LENS_FADE = 0.4  # m: flakes are gone at this distance from the eye, and whole at twice it
RENEWAL = 0.25  # s that a flake takes to fade out, or in, once in each loop
GUST_RATES = vector(0.61, 0.53, 0.83)  # rad/s along each axis: periods of about 10 s
GUST_REACH = vector(1.15, 1.15, 0.25)  # m for each m/s of gusts
SWIRL_WAVES = vector(0.9, 1.3, 1.1)  # rad/m; each axis is swayed by position along the next
SWIRL_RATES = vector(1.1, -0.9, 1.4)  # rad/s
SWIRL_REACH = 0.27  # m for each m/s of gusts
MAX_SWIRL = 0.8  # m
FLUTTER_RATES = vector(3.1, 2.6, 0)  # rad/s
FLUTTER_REACH = vector(1, 1, 0)
SEEDS_A_LAYER = 3
SEEDS = 64 * SEEDS_A_LAYER  # between one `seed` setting and the next
_DOWN = vector(0, 0, -1)


class Layer(Record):
    """One cube of snow at one time. Most members come from a row of `weather.weather_at`."""

    box: Vector  # half-size, distance to the centre, and the distance within which it is hidden
    look: Vector  # scale, opacity and identity
    seed: Scalar  # of `layer_seed`
    eye: Vector
    gaze: Vector  # unit
    time: Scalar
    wind: Vector
    drift: Vector  # the time integral of the wind
    fall: Vector  # the speed's coefficients, as a quadratic in a flake's chance
    fallen: Vector  # their time integrals
    gusts: Scalar
    flutter: Scalar
    tumble: Scalar
    intensity: Scalar
    size: Scalar
    size_variation: Scalar
    loop_time: Scalar  # s
    loop_share: Scalar
    loop_drift: Vector  # over one whole loop
    loop_fallen: Vector


class Course(Record):
    """How far a flake has come."""

    time: Scalar
    drift: Vector
    fallen: Vector
    opacity: Scalar


class Flake(Record):
    position: Vector
    velocity: Vector
    size: Scalar  # diameter
    opacity: Scalar
    turn: Scalar  # radians of tumble


@formula
def layer_seed(seed: Scalar, look: Vector) -> Scalar:
    return seed * SEEDS + look.z * SEEDS_A_LAYER


@formula
def _course(layer: Uniform[Layer], renews_at: Scalar, loops: Condition) -> Course:
    """In a loop each flake jumps back by one whole loop at its own moment, while faded out."""
    back = loops & (layer.loop_share > renews_at)
    apart = abs(fract(layer.loop_share - renews_at + 0.5) - 0.5)
    return Course(
        layer.time - where(back, layer.loop_time, 0),
        layer.drift - where(back, layer.loop_drift, 0),
        layer.fallen - where(back, layer.loop_fallen, 0),
        where(loops, saturate(apart * layer.loop_time / RENEWAL), 1),
    )


def _rolled(value: Vector) -> Vector:
    return vector(value.y, value.z, value.x)


def _wrapped(layer: Layer, course: Course, home: Vector, powers: Vector) -> Vector:
    """A flake's place in the cube, from −1 to 1, before it swirls and sways."""
    gust = layer.gusts * GUST_REACH * sin(course.time * GUST_RATES)
    moved = course.drift + gust + _DOWN * dot(powers, course.fallen)
    centre = layer.eye + layer.gaze * layer.box.y
    return 2 * fract(home + (moved - centre) / (2 * layer.box.x)) - 1


@formula
def may_be_seen(
    layer: Uniform[Layer], index: Index, loops: Condition, cone: Uniform[Vector]
) -> Condition:
    """Whether a flake may be in view, allowing for its swirl, its blur and its size.

    `cone` is the view's radius at the eye, its growth with depth, and the seconds of a blur.
    """
    chance, _, renews_at = random(index, layer.seed + 1)
    course, powers = _course(layer, renews_at, loops), vector(1, chance, chance**2)
    offset = _wrapped(layer, course, random(index, layer.seed), powers) * layer.box.x
    depth = dot(offset, layer.gaze)
    swirl = 3**0.5 * minimum(layer.gusts * SWIRL_REACH, MAX_SWIRL) + 2**0.5 * layer.flutter
    speed = length(layer.wind) + 2 * layer.gusts + dot(abs(layer.fall), vector(1, 1, 1))
    margin = (swirl + speed * cone.z + 3 * layer.size * layer.look.x) * (1 + cone.y)
    return length(offset - layer.gaze * depth) < (depth + layer.box.y) * cone.y + (cone.x + margin)


@formula
def flake_of(layer: Uniform[Layer], index: Index, loops: Condition) -> Flake:
    home = random(index, layer.seed)
    chance, rank, renews_at = random(index, layer.seed + 1)
    phases = random(index, layer.seed + 2)
    course = _course(layer, renews_at, loops)
    time = course.time

    powers = vector(1, chance, chance**2)
    gust, gust_reach = time * GUST_RATES, layer.gusts * GUST_REACH
    velocity = layer.wind + gust_reach * GUST_RATES * cos(gust) + _DOWN * dot(powers, layer.fall)

    half_size, ahead, hidden = layer.box
    offset = _wrapped(layer, course, home, powers)
    position = layer.eye + layer.gaze * ahead + offset * half_size

    swirl = _rolled(position) * SWIRL_WAVES + time * SWIRL_RATES
    swirl_rate = _rolled(velocity) * SWIRL_WAVES + SWIRL_RATES
    swirl_reach = minimum(layer.gusts * SWIRL_REACH, MAX_SWIRL)
    sway_rate = (0.6 + 0.8 * phases.z) * FLUTTER_RATES
    sway = math.tau * phases + time * sway_rate
    sway_reach = layer.flutter * FLUTTER_REACH
    position = position + swirl_reach * sin(swirl) + sway_reach * sin(sway)
    velocity = velocity + swirl_reach * swirl_rate * cos(swirl) + sway_reach * sway_rate * cos(sway)

    in_cube = saturate((1 - largest(abs(offset))) / EDGE_FADE)
    past_lens = saturate(length(position - layer.eye) / maximum(0.7 * hidden, LENS_FADE) - 1)
    is_falling = saturate((1.05 * layer.intensity - rank) * 20)
    opacity = layer.look.y * course.opacity * in_cube * past_lens * is_falling
    size = layer.size * layer.look.x * relative_size(chance, layer.size_variation)
    turns = where(layer.tumble > 0, phases.x, 0) + (2 * phases.y - 1) * layer.tumble * time
    return Flake(position, velocity, size, opacity, math.tau * turns)


@dataclass(frozen=True)
class Flakes:
    position: Array  # (n, 3)
    velocity: Array  # (n, 3)
    size: Array  # (n,) diameter
    opacity: Array  # (n,)


def flakes_in(row: dict[str, Array], slot: int, count: int, eye: Array, gaze: Array) -> Flakes:
    """The flakes of one layer, for a camera at `eye` with unit `gaze`. `row` is `weather_at`'s."""
    box, look = row[f"box{slot}"], row[f"look{slot}"]
    seed = np.rint(run(layer_seed, row["seed"], look))
    layer = row | {"box": box, "look": look, "seed": seed, "eye": eye, "gaze": gaze}
    flakes = run(flake_of, layer, np.arange(count), row["loop_time"] > 0)
    return Flakes(*(flakes[field.name] for field in fields(Flakes)))
