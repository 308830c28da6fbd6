"""Where the water of a splash is, from a few numbers and the time.

A piece of spray leaves a short stretch of a waterline, for a short while. It is a sheet of
**lumps**, which renders melt into one surface, and the loose **drops** that the sheet sheds.
"""

import numpy as np

from ...formula.functions import formula
from ...formula.maths import (
    cos,
    dot,
    exp,
    fract,
    length,
    maximum,
    mix,
    random,
    saturate,
    sin,
    where,
)
from ...formula.numeric import run
from ...formula.values import Condition, Index, Record, Scalar, Vector, vector
from ..arrays import Array, expand
from ..water.field import Head

# The ribs of a sheet, in three sizes. These, and the numbers in `droplet`, are fitted by eye.
_RIBS = vector(7, 17, 37)  # round a whole waterline
_SMOOTH_RIBS, _RAGGED_RIBS = vector(0.6, 0.5, 0), vector(0.5, 0.35, 0.3)  # their heights
_RIB_RATES = vector(1.3, -2.9, 4.7)  # rad that they move, for each unit of a piece's phase
_SMOOTH_LUMP, _RAGGED_LUMP = 0.0018, 0.0068  # m of radius, between which a splash turns ragged
_FASTEST_DROP = 1.75  # times its piece's velocity, with the ribs and all chance in its favour
_GOLDEN = 0.618034  # its multiples spread evenly
_UP = vector(0, 0, 1)


class Piece(Record):
    origin: Vector  # the two ends of its stretch of the waterline
    origin_end: Vector
    velocity: Vector  # of the first water, at those ends
    velocity_end: Vector
    travel: Vector  # m that the waterline moves while it throws
    age: Scalar  # s since it began to throw
    duration: Scalar  # s that it throws for
    slowing: Scalar  # the share of its speed that it loses in that time
    angle: Scalar  # rad round the waterline, at its two ends
    angle_end: Scalar
    rib_phase: Scalar
    rib_drift: Scalar  # by which that phase grows while it throws
    lumps: Scalar  # how many
    drops: Scalar
    seed: Scalar
    lump_radius: Scalar  # m
    drop_radius: Scalar  # m, of the largest
    level: Scalar  # the height at which it is back in the water
    gravity: Scalar  # m/s², and below 0 for bubbles
    tear_time: Scalar  # s until its sheet has broken up


PIECE = np.dtype([(name, float, (3,) * (kind is Vector)) for name, kind in Piece.members.items()])
FLOATS = PIECE.itemsize // 8


class Droplet(Record):
    position: Vector
    velocity: Vector
    radius: Scalar  # 0 if it is not in the air
    torn: Scalar  # 0 in a whole sheet, and 1 once that has broken up


@formula
def raggedness(lump: Scalar) -> Scalar:
    """0 where surface tension keeps a splash smooth, as in a glass, and 1 where it shatters."""
    return saturate((lump - _SMOOTH_LUMP) / (_RAGGED_LUMP - _SMOOTH_LUMP))


@formula
def droplet(piece: Piece, rank: Index, is_lump: Condition) -> Droplet:
    """The larger drops have the lower ranks."""
    slowing, gravity = piece.slowing, piece.gravity
    chance, stray = (random(rank, piece.seed + each) for each in range(2))
    along = where(is_lump, fract(rank * _GOLDEN), chance.x)
    order = where(is_lump, (rank + 0.5) / maximum(piece.lumps, 1), chance.y)
    order = where(is_lump, order, order * (1 - slowing * (1 - order)))  # most leave the rim
    age, vigour = piece.age - piece.duration * order, 1 - slowing * order
    torn, ragged = saturate(age / piece.tear_time), raggedness(piece.lump_radius)

    # Surface tension draws the sheet into ribs, which end in fingers.
    first, last = piece.angle, piece.angle_end
    angles = (
        mix(first, last, along) * _RIBS + (piece.rib_phase + piece.rib_drift * order) * _RIB_RATES
    )
    heights = mix(_SMOOTH_RIBS, _RAGGED_RIBS, ragged)
    drawn = dot(cos(angles), heights / _RIBS) * where(is_lump, 1.7 * torn * vigour, 1.2)
    along = along + drawn / (last - first)
    speed = vigour * (1 + 0.3 * dot(sin(angles), heights) * vigour**3)
    launch = mix(piece.velocity, piece.velocity_end, along) * speed
    scatter = where(is_lump, 0.07 * vigour**2 * ragged, (0.2 + 0.25 * ragged) * chance.z)
    launch = launch * where(is_lump, 1, 1 + 0.25 * chance.z**3)
    launch = launch + (stray - 0.5) * (scatter * length(launch))

    start = mix(piece.origin, piece.origin_end, along) + piece.travel * order
    velocity = launch - _UP * (gravity * age)
    position = start + (launch + velocity) * (age / 2)
    # A smooth sheet gathers into a thick rim and beads. A ragged one thins to shreds.
    beads = 0.6 * exp(-14 * order) + 0.25 * cos(20 * order)
    lump = piece.lump_radius * (1 + torn * mix(beads * slowing, -0.1 - 0.45 * chance.z, ragged))
    drop = piece.drop_radius * mix(0.5 + 0.5 * stray.x, 0.2 + 0.8 * (1 + rank / 3) ** -0.5, ragged)
    radius = where(is_lump, lump, drop * saturate(4 * torn - 0.3))
    sunk = where(gravity > 0, piece.level - position.z, position.z - piece.level + 2 * radius)
    is_down = (velocity.z * gravity < 0) & (sunk > radius)
    return Droplet(position, velocity, where((age > 0) & ~is_down, radius, 0), torn)


def droplets(pieces: Array, counts: Array, is_lump: bool) -> tuple[Array, dict[str, Array]]:
    """The piece that each droplet is of, and the first `counts` of each, in the air or not."""
    owner, rank = expand(counts.astype(int))
    return owner, run(droplet, pieces[owner], rank, is_lump)


def in_the_air(pieces: Array) -> Array:
    """Leaves out the pieces whose last drop has fallen back."""
    rise = _FASTEST_DROP * np.maximum(pieces["velocity"][:, 2], pieces["velocity_end"][:, 2])
    start = pieces["origin"][:, 2] + np.minimum(pieces["travel"][:, 2], 0) - pieces["level"]
    flight = 2 * abs(rise / pieces["gravity"]) + np.sqrt(2 * abs(start / pieces["gravity"]))
    return pieces[pieces["age"] < pieces["duration"] + flight]


def pieces_in(frame: Array) -> Array:
    """Of one frame of a water's field."""
    count, first = frame[[Head.PIECES, Head.FIRST_PIECE]].astype(int) if len(frame) else (0, 0)
    return frame[first : first + count * FLOATS].astype(float).view(PIECE)
