"""Where the drops and the bubbles of a water are, from a few numbers and the time.

A piece leaves a short stretch of a line, for a short while. Most are part of a sheet, which sheds
drops; spray_surfaces.py gives the sheet itself. Numbers with no source are fitted by eye.
"""

import math
from enum import IntEnum

import numpy as np

from ...formula.functions import formula
from ...formula.maths import (
    clamp,
    dot,
    exp,
    floor,
    fract,
    length,
    maximum,
    minimum,
    mix,
    random,
    saturate,
    sin,
    sqrt,
    where,
)
from ...formula.numeric import run
from ...formula.values import Condition, Index, Record, Scalar, Vector, vector
from ..arrays import Array, expand
from ..barriers import barrier_of, passage, reach_of
from ..water.field import Head

MAX_POINTS = 120_000  # drops and bubbles that one water gives a render
FINGERS = 15  # round a smooth crown
FASTEST_DROP = 1.6  # times its piece's velocity, with the ribs and all chance in its favour
# m/s. Bubbles rise at 170 times their radius a second, and no faster than this (Clift et al. 1978).
FASTEST_BUBBLE, _RISE_BY_RADIUS = 0.26, 170
_MIST_RISE = 0.55  # m/s, on the air that falling water drives before it
_SMALLEST_SHOWN = 1.2  # pixels of the radius of a piece's largest drop, from which all are shown
_LARGEST_GROWN = 0.75  # pixels of radius, up to which a drop may grow to stand for others
_STRANDS = 4  # at least, that a piece's drops are strung along
_PUFFS = 5  # that a piece's bubbles come in
_RIBS, _RIB_HEIGHTS = vector(11, 26, 59), vector(0.13, 0.09, 0.06)  # round a whole waterline
_RIB_RATES = vector(1.3, -2.9, 4.7)  # rad that they move, for each unit of a piece's phase
_UP, _PLAN = vector(0, 0, 1), vector(1, 1, 0)


class Form(IntEnum):
    SHEET = 0  # of a crown or a bow
    COLUMN = 1  # that a cavity throws up as it closes
    FROTH = 2  # white drops that hop over breaking water
    CAVITY = 3  # the air behind a solid that has plunged in
    BUBBLES = 4
    MIST = 5


class Piece(Record):
    origin: Vector  # the two ends of its stretch
    origin_end: Vector
    velocity: Vector  # of the first water, at those ends
    velocity_end: Vector
    travel: Vector  # m that they move while it throws
    travel_end: Vector
    change: Vector  # of their velocities in that time. For bubbles and mist, the current
    change_end: Vector
    barrier_centre: Vector  # these and `ceiling` are the solids round it; see barriers.py
    walls0: Vector
    walls1: Vector
    walls2: Vector
    walls3: Vector
    ceiling: Scalar
    post: Vector  # the x, y and radius of a solid that those walls miss; see posts.py
    post_bottom: Scalar
    post_top: Scalar
    form: Scalar
    age: Scalar  # s since it began to throw
    duration: Scalar  # s that it throws for
    life: Scalar  # the age by which all of it is gone
    slowing: Scalar  # the share of its speed that it loses while it throws
    angle: Scalar  # rad round the waterline, at its two ends
    angle_end: Scalar
    rib_phase: Scalar
    rib_drift: Scalar  # by which that phase grows while it throws
    ragged: Scalar  # 0 where surface tension keeps it smooth, as in a glass, and 1 if it shatters
    radius: Scalar  # m: half of a sheet's thickness, or of the width of any other form
    dots: Scalar  # how many stand for its sheet in viewports
    drops: Scalar
    seed: Scalar
    drop_radius: Scalar  # m, of the largest
    level: Scalar  # the height of the water
    floor: Scalar  # the height at which drops land beyond the barrier, or of the bed under bubbles
    gravity: Scalar  # m/s²
    tear_time: Scalar  # s until a sheet tears, a cavity pinches off, or bubbles and mist slow


PIECE = np.dtype([(name, float, (3,) * (kind is Vector)) for name, kind in Piece.members.items()])
FLOATS = PIECE.itemsize // 8


class Droplet(Record):
    position: Vector
    velocity: Vector
    radius: Scalar  # 0 if it does not show


class Start(Record):
    """Where and how some of a piece's water leaves."""

    position: Vector
    velocity: Vector
    age: Scalar


def has_form(piece: Piece, form: Form) -> Condition:
    return abs(piece.form - int(form)) < 0.5


def is_adrift(piece: Piece) -> Condition:
    """Bubbles and mist go with what is round them, where drops fly."""
    return piece.form > Form.CAVITY + 0.5


def _luck(number: Scalar, seed: Scalar) -> Vector:
    """From −1 to 1, and the same for all the drops of a piece that have that whole number."""
    return sin((number + 256 * fract(seed / 256) + floor(seed / 8192)) * vector(12.9, 7.82, 3.77))


@formula
def start_of(piece: Piece, along: Scalar, order: Scalar) -> Start:
    """`along` runs over its stretch, and `order` from its first water to its last, from 0 to 1."""
    first = mix(piece.velocity, piece.velocity_end, along)
    velocity = first + mix(piece.change, piece.change_end, along) * order
    place = mix(piece.origin, piece.origin_end, along)
    place += mix(piece.travel, piece.travel_end, along) * order
    # Ribs form along the sheet, and run ahead of it as spikes.
    phase = (piece.rib_phase + piece.rib_drift * order) * _RIB_RATES
    angle = mix(piece.angle, piece.angle_end, along)
    ribs = sin(angle * _RIBS + phase + 1.3 * sin(angle * vector(4, 7, 17) - phase))
    lead = dot(ribs + 0.8 * ribs * ribs - 0.4, _RIB_HEIGHTS) * (1 - piece.slowing * order) ** 2
    velocity += _UP * (velocity.z * lead * mix(0.15, 1, piece.ragged))
    return Start(place, velocity, piece.age - piece.duration * order)


@formula
def has_met_post(piece: Piece, start: Vector, position: Vector, sag: Scalar) -> Condition:
    """Of a drop on an arc, as in `barriers.passage`."""
    run, arm = (position - start) * _PLAN, (piece.post - start) * _PLAN
    # Shares of its flight so far, at which it comes within the post's outline and leaves it.
    span = dot(run, run) + 1e-12
    nearest = dot(arm, run) / span
    within = nearest**2 - (dot(arm, arm) - piece.post.z**2) / span
    first, last = (saturate(nearest + side * sqrt(maximum(within, 0))) for side in (-1, 1))
    rise = position.z - start.z + sag
    when = vector(first, last, clamp(rise / (2 * sag + 1e-9), first, last))
    entering, leaving, highest = start.z + (rise - sag * when) * when
    is_level = (minimum(entering, leaving) < piece.post_top) & (highest > piece.post_bottom)
    return (last > first) & is_level


@formula
def flying_drop(piece: Piece, rank: Index) -> Droplet:
    """The larger drops have the lower ranks. A smooth crown sheds beads from its fingers."""
    chance, stray = (random(rank, piece.seed + each) for each in range(2))
    ragged, width = piece.ragged, piece.angle_end - piece.angle
    # A ragged sheet tears into ligaments, and each of those into a string of drops.
    strand = _luck(floor(chance.x * (_STRANDS + piece.drops / 250)), piece.seed)
    is_strung = chance.z < where(has_form(piece, Form.FROTH), 0.25, 0.7)
    along = where(is_strung, 0.5 + 0.5 * strand.x, chance.x)
    finger = (floor((piece.angle + along * width) * (FINGERS / math.tau)) + 0.5) * (
        math.tau / FINGERS
    )
    along = mix((finger - piece.angle) / width, along, saturate(4 * ragged))
    order = chance.y * (1 - piece.slowing * (1 - chance.y)) * saturate(0.1 + 3 * ragged)
    start = start_of(piece, along, order)

    scatter = (stray - 0.5) * where(is_strung, 0.07, 0.34) + strand * where(is_strung, 0.11, 0)
    ahead = mix(0.35 + 0.25 * stray.y, 0.16 * strand.y * (1 - order), saturate(2 * ragged))
    launch = start.velocity + (_UP * ahead + scatter * (0.3 + 0.7 * ragged)) * start.velocity.z
    age, fall = start.age, _UP * (piece.gravity * start.age)
    position = start.position + (launch - fall / 2) * age

    ragged_size = 0.1 + 0.35 * stray.z**3 + 0.8 * (1 + rank / 4) ** -0.5
    size = mix(0.45 + 0.55 * stray.z, ragged_size, ragged)
    radius = piece.drop_radius * size * saturate(4 * age / piece.tear_time - 0.3)
    passed = passage(barrier_of(piece), start.position, position, fall.z * age / 2)
    ground = where(passed.share > 1, piece.floor, piece.level)
    is_down = (launch.z < fall.z) & (position.z < ground - radius)
    is_stopped = passed.is_stopped | has_met_post(piece, start.position, position, fall.z * age / 2)
    return Droplet(position, launch - fall, where(is_down | is_stopped, 0, radius))


@formula
def drifting_drop(piece: Piece, rank: Index) -> Droplet:
    """A bubble or a speck of mist. It soon loses the speed that it came with, and then rises."""
    chance, stray = (random(rank, piece.seed + each) for each in range(2))
    is_mist, age = has_form(piece, Form.MIST), piece.age - piece.duration * chance.y
    size = where(is_mist, 1, 0.05 + 0.2 * stray.z**4 + (1 + rank / 6) ** -0.55) * piece.drop_radius
    bubbling = clamp(size * _RISE_BY_RADIUS, 0.5 * FASTEST_BUBBLE, FASTEST_BUBBLE)
    rise = where(is_mist, _MIST_RISE * chance.z, bubbling * (0.8 + 0.4 * chance.z))
    # A cloud is thickest in its middle, and comes in puffs.
    puff = _luck(floor(chance.x * _PUFFS), piece.seed)
    aside = ((stray - 0.5) * (2.4 * length(stray - 0.5)) + 0.8 * puff) * piece.radius
    launch = mix(piece.velocity, piece.velocity_end, chance.x) * (0.15 + 0.85 * chance.z)
    launch += aside * (1 / piece.tear_time)
    kept = exp(-maximum(age, 0) / piece.tear_time)
    drift = piece.change + _UP * rise + aside * _PLAN * 0.35
    wobble = sin(age * vector(9, 11, 0) + 40 * stray) * _PLAN * (1.5 * size)
    position = mix(piece.origin, piece.origin_end, chance.x) + piece.travel * chance.y
    position += launch * (piece.tear_time * (1 - kept)) + drift * age + wobble + 0.3 * aside
    # Walls and the bed turn the cloud back.
    share, centre = reach_of(barrier_of(piece), position).share, piece.barrier_centre
    position -= (position - centre) * _PLAN * (1 - 1 / sqrt(sqrt(1 + (1.25 * share) ** 4)))
    height = piece.floor + size + abs(position.z - rise * age - piece.floor) + rise * age
    is_in = is_mist | (height < piece.level - size)
    fading = saturate(
        4 * (1 - age / (piece.life - piece.duration)) - where(is_mist, 3 * stray.x, 0)
    )
    radius = where(is_in & (age > 0), size * fading, 0)
    return Droplet(vector(position.x, position.y, height), drift + launch * kept, radius)


@formula
def droplet(piece: Piece, rank: Index) -> Droplet:
    return where(is_adrift(piece), drifting_drop(piece, rank), flying_drop(piece, rank))


@formula
def share_by_size(drop_radius: Scalar, pixel: Scalar) -> Scalar:
    """Of a piece's drops, that a render needs where a pixel is so many metres wide."""
    return minimum((drop_radius / (_SMALLEST_SHOWN * pixel + 1e-9)) ** 1.5, 1)


@formula
def thinned_radius(radius: Scalar, place: Scalar, share: Scalar, pixel: Scalar) -> Scalar:
    """`place` is a drop's rank, as a share of those that are kept.

    They grow to stand for the rest, but not to where the eye could tell. The last of them fade out.
    """
    grown = minimum(radius * maximum(share, 0.01) ** -0.4, _LARGEST_GROWN * pixel)
    return maximum(radius, grown) * (1 - saturate(1 - share) * saturate(5 * place - 4))


def droplets(pieces: Array, counts: Array) -> tuple[Array, dict[str, Array]]:
    """The piece that each droplet is of, and the first `counts` of each, shown or not."""
    owner, rank = expand(counts.astype(int))
    return owner, run(droplet, pieces[owner], rank)


def seeds_for(count: int, time: float, place: Array) -> Array:
    """Of so many pieces that start at one time and place. Each uses two."""
    return int(time * 997 + abs(place).sum() * 131) % 50_000 * 128 + 2 * np.arange(count)


def pieces_in(frame: Array) -> Array:
    """Of one frame of a water's field."""
    count, first = frame[[Head.PIECES, Head.FIRST_PIECE]].astype(int) if len(frame) else (0, 0)
    return frame[first : first + count * FLOATS].astype(float).view(PIECE)
