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

_RIBS = vector(7, 17, 37)  # round a whole waterline, for three sizes of unevenness
_SMOOTH_RIBS, _RAGGED_RIBS = vector(0.6, 0.5, 0), vector(0.5, 0.35, 0.3)  # their heights
_RIB_RATES = vector(1.3, -2.9, 4.7)
_GOLDEN = 0.618034  # its multiples spread evenly
_UP = vector(0, 0, 1)


class Piece(Record):
    origin: Vector
    origin_end: Vector
    velocity: Vector  # of the first water
    velocity_end: Vector
    travel: Vector  # of the waterline, while it throws
    timing: Vector  # s since it began, s that it throws for, and the share of its speed it loses
    lane: Vector  # its two ends, as angles round the waterline, and the phase of its ribs
    counts: Vector  # lumps, drops, and a seed
    sizes: Vector  # the radius of a lump and of the largest drop, and the height that they fall to
    air: Vector  # gravity, below 0 for bubbles; s until the sheet tears; how far its ribs move


PIECE = np.dtype([(name, float, 3) for name in Piece.members])


class Droplet(Record):
    position: Vector
    velocity: Vector
    radius: Scalar  # 0 if it is not in the air
    torn: Scalar  # 0 in a whole sheet, and 1 once that has broken up


@formula
def raggedness(lump: Scalar) -> Scalar:
    """0 where surface tension keeps a splash smooth, as in a glass, and 1 where it shatters."""
    return saturate((lump - 0.0018) * 200)


@formula
def droplet(piece: Piece, rank: Index, is_lump: Condition) -> Droplet:
    """The larger drops have the lower ranks."""
    elapsed, span, slowing = piece.timing
    gravity, tears_in, churn = piece.air
    chance, stray = (random(rank, piece.counts.z + each) for each in range(2))
    along = where(is_lump, fract(rank * _GOLDEN), chance.x)
    order = where(is_lump, (rank + 0.5) / maximum(piece.counts.x, 1), chance.y)
    order = where(is_lump, order, order * (1 - slowing * (1 - order)))  # most leave the rim
    age, vigour = elapsed - span * order, 1 - slowing * order
    torn, ragged = saturate(age / tears_in), raggedness(piece.sizes.x)

    # Surface tension draws the sheet into ribs, which end in fingers.
    first, last, phase = piece.lane
    angles = mix(first, last, along) * _RIBS + (phase + churn * order) * _RIB_RATES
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
    lump = piece.sizes.x * (1 + torn * mix(beads * slowing, -0.1 - 0.45 * chance.z, ragged))
    drop = piece.sizes.y * mix(0.5 + 0.5 * stray.x, 0.2 + 0.8 * (1 + rank / 3) ** -0.5, ragged)
    radius = where(is_lump, lump, drop * saturate(4 * torn - 0.3))
    sunk = where(gravity > 0, piece.sizes.z - position.z, position.z - piece.sizes.z + 2 * radius)
    is_down = (velocity.z * gravity < 0) & (sunk > radius)
    return Droplet(position, velocity, where((age > 0) & ~is_down, radius, 0), torn)


def at_time(pieces: Array, now: float) -> Array:
    """Pieces are kept with the time that they begin, and shown with the time since then."""
    shown = pieces.copy()
    shown["timing"][:, 0] = now - pieces["timing"][:, 0]
    return shown


def droplets(shown: Array, counts: Array, is_lump: bool) -> tuple[Array, dict[str, Array]]:
    """The first `counts` of each piece, in the air or not, and the piece that each is of."""
    owner, rank = expand(counts.astype(int))
    return owner, run(droplet, shown[owner], rank, is_lump)


def ends(pieces: Array) -> Array:
    """When the last of each has fallen back."""
    rise = 1.75 * np.maximum(pieces["velocity"][:, 2], pieces["velocity_end"][:, 2])
    start = pieces["origin"][:, 2] + np.minimum(pieces["travel"][:, 2], 0) - pieces["sizes"][:, 2]
    gravity = pieces["air"][:, 0]
    flight = 2 * abs(rise / gravity) + np.sqrt(2 * abs(start / gravity))
    return pieces["timing"][:, :2].sum(axis=1) + flight
