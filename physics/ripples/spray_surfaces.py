"""The surfaces of the pieces in spray.py: a sheet, a column of water, and a cavity of air.

Each takes two shares from 0 to 1: one round it, and one from its top down. The numbers that shape
them are fitted by eye.
"""

import math

from ...formula.functions import formula
from ...formula.maths import (
    cos,
    dot,
    exp,
    floor,
    fract,
    length,
    maximum,
    minimum,
    mix,
    saturate,
    sin,
    sqrt,
    unit,
    where,
)
from ...formula.values import Condition, Index, Record, Scalar, Vector, scalar, vector
from ..barriers import barrier_of, passage
from .spray import FINGERS, Droplet, Form, Piece, has_form, has_met_post, start_of

SMOOTH = 0.3  # a piece that is less ragged is solid, clear water, and no thin film
SHEET_LIFE = 1.9  # times its time to tear, by which the last shreds are gone
CAVITY_LIFE = 1.7  # times its time to pinch off, by which it has all turned to bubbles
_RIM = 2.2  # times a smooth sheet's half thickness: the radius of its rim
_GOLDEN = 0.618034  # its multiples spread evenly
_UP, _PLAN = vector(0, 0, 1), vector(1, 1, 0)


class Film(Record):
    """A point of one of those surfaces."""

    position: Vector
    velocity: Vector
    thickness: Scalar  # m to either side, of a smooth sheet
    froth: Scalar  # from 0 for clear water to 1 for white
    opacity: Scalar  # from 1 while it is whole to 0 once it is gone
    pattern: Vector  # goes with the water, for the material's streaks and holes


def has_sheet(piece: Piece) -> Condition:
    is_whole = piece.age < piece.duration + SHEET_LIFE * piece.tear_time
    return has_form(piece, Form.SHEET) & is_whole & (piece.dots > 0)


def has_tube(piece: Piece) -> Condition:
    return has_form(piece, Form.COLUMN) | has_form(piece, Form.CAVITY)


def _flown(piece: Piece, place: Vector, velocity: Vector, age: Scalar) -> Vector:
    return place + (velocity - _UP * (piece.gravity * age / 2)) * age


@formula
def sheet_point(piece: Piece, along: Scalar, down: Scalar) -> Film:
    is_smooth, ragged = piece.ragged < SMOOTH, piece.ragged
    order = where(is_smooth, down * down, down) * saturate(piece.age / piece.duration)
    start, tip = start_of(piece, along, order), start_of(piece, along, scalar(0))
    position, age = _flown(piece, start.position, start.velocity, start.age), start.age
    angle, torn = mix(piece.angle, piece.angle_end, along), age / piece.tear_time

    # Surface tension gathers a smooth sheet's edge into a rim, which grows fingers with round ends.
    rim = _RIM * piece.radius
    edge = length(position - _flown(piece, tip.position, tip.velocity, tip.age))
    turns = angle * (FINGERS / math.tau)
    luck = sin((floor(turns) + piece.rib_phase) * vector(2.4, 5.3, 0))
    aside = abs(turns - floor(turns) - 0.5 - 0.08 * luck.y * sin(math.pi * (turns - floor(turns))))
    bead = sqrt(saturate(1 - (aside / 0.17) ** 2))
    finger = (0.65 * bead**0.6 + 0.35 * (1 - 2 * aside) ** 2) * (0.75 + 0.45 * luck.x)
    grown = saturate(piece.age / piece.tear_time * 1.2) * exp(edge / (-2.5 * rim))
    position += unit(tip.velocity) * where(is_smooth, finger * grown * 4.5 * rim, 0)
    rounded = sqrt(maximum(edge * (2 * rim - edge), 0)) * (0.85 + 0.45 * bead)
    wall = (0.55 + 2.5 * down**8 + 0.12 * sin(edge / piece.radius)) * piece.radius
    thickness = maximum(rounded, wall * saturate(edge / rim))

    # A ragged one flaps as it flies.
    phase = piece.rib_phase + piece.rib_drift * order
    flaps = dot(sin(angle * vector(19, 31, 47) + phase * vector(9, -14, 23)), vector(3, 2, 1.5))
    position += unit(start.velocity * _PLAN) * (0.008 * flaps * ragged * start.velocity.z * age)

    # What meets a wall climbs it.
    sag = piece.gravity * age * age / 2
    passed = passage(barrier_of(piece), start.position, position, sag)
    beyond = where(passed.is_stopped, maximum(passed.share, 1), 1)
    position -= (position - piece.barrier_centre) * _PLAN * (1 - 1 / beyond)
    room = where(piece.ceiling > 0, piece.barrier_centre.z + piece.ceiling, 1e9)
    position = vector(position.x, position.y, minimum(position.z, room))
    whole = saturate(1 - torn / SHEET_LIFE) * saturate(3 - 2 * beyond)
    is_up = position.z > piece.level - 0.1 * start.velocity.z**2 / piece.gravity - 4 * rim
    return Film(
        position,
        where(passed.is_stopped, _UP, _UP + _PLAN) * (start.velocity - _UP * (piece.gravity * age)),
        thickness,
        ragged * (0.33 + 0.7 * saturate(torn)),
        where(
            is_up & ~has_met_post(piece, start.position, position, sag),
            where(is_smooth, 1, whole),
            0,
        ),
        vector(1.3 * cos(angle), 1.3 * sin(angle), 1.1 * phase),
    )


@formula
def tube_point(piece: Piece, turn: Scalar, down: Scalar) -> Film:
    """A column stands on its origin. A cavity runs from there along its travel, to the solid."""
    is_cavity, age, ragged = has_form(piece, Form.CAVITY), piece.age, piece.ragged
    angle, progress = math.tau * turn, age / piece.tear_time
    height = maximum((piece.velocity.z - piece.gravity * age / 2) * age, 0)
    height = minimum(height, where(piece.ceiling > 0, piece.ceiling, 1e9))

    # A column has a bead at its tip, over a neck that thins, and flares to its foot.
    from_tip = down * down * (height + piece.radius) / piece.radius
    bead = sqrt(maximum(from_tip * (2 - from_tip), 0))
    stem = (0.85 - 0.45 * saturate(progress) + 0.8 * down**4 + 2 * down**22) * saturate(from_tip)
    # The water's weight closes a cavity, and soonest halfway down (Duclaux et al. 2007).
    pinched = saturate(1 - progress**3 * 4 * down * (1 - down))
    opened = (1.1 + (1.3 + 3 * ragged) * (1 - down**2) * minimum(progress, 1)) * saturate(
        14 * (1 - down)
    )
    hollow = sqrt(opened * pinched * saturate(2 * (CAVITY_LIFE - progress)))

    axis = where(is_cavity, piece.travel * down, _UP * (height - from_tip * piece.radius))
    run = axis.z / piece.radius + where(is_cavity, 0, -3 * progress)
    bumps = angle * vector(2, 5, 9) + run * vector(1.1, -2.7, 6.1) + piece.rib_phase
    bumps = sin(bumps + 1.6 * sin(angle * vector(3, 2, 4) + run * vector(2.3, 4.1, -3.3)))
    rough = 0.15 + ragged * where(is_cavity, 0.3 + 0.5 * progress, 2.2)
    girth = where(is_cavity, hollow, maximum(bead, stem))
    girth *= 1 + rough * dot(bumps, vector(0.12, 0.08, 0.05))
    way = vector(cos(angle), sin(angle), 0)
    rising = _UP * ((piece.velocity.z - piece.gravity * age) * (1 - down * down))
    whole = where(is_cavity, saturate(1e4 * girth), saturate(1.45 - 0.45 * progress * ragged))
    return Film(
        piece.origin + axis + way * (girth * piece.radius),
        where(is_cavity, piece.velocity * down, rising),
        scalar(0),
        ragged * where(is_cavity, 0.7 + 0.6 * progress, 1.1),
        where(is_cavity | (height > 0), whole, 0),
        way * 0.25 + _UP * (0.05 * run),
    )


@formula
def surface_dot(piece: Piece, rank: Index) -> Droplet:
    """One of the dots, evenly spread, by which viewports show a sheet or a column."""
    along, down = fract(rank * _GOLDEN), (rank + 0.5) / maximum(piece.dots, 1)
    film = where(has_tube(piece), tube_point(piece, along, down), sheet_point(piece, along, down))
    return Droplet(film.position, film.velocity, piece.drop_radius * 0.7 * film.opacity)
