"""Beads on a surface that takes no water in, as formulas of the place and the time.

A place is on a chart: metres across the surface and up it. Beads stand in the cells of grids, and
runners go down lanes. `luck` is three random numbers in [0, 1]. Every number here is
fitted by eye.
"""

import math

import numpy as np

from ...formula.functions import formula
from ...formula.maths import cos, dot, exp, floor, maximum, minimum, mix, saturate, sin, unit, where
from ...formula.maths import cross as crossed
from ...formula.values import Record, Scalar, Vector, vector
from ..arrays import Array

SLIDING = 0.002  # m, the radius from which a bead slides down glass, roughly
CELLS = (0.0085, 0.0061, 0.0043, 0.0023)  # m, of each grid
LANES = (0.037, 0.023)  # m, the width in each set
LIFE = 40.0  # s in which a bead grows to its full size
LEFT_EVERY = 0.0055  # m between the beads that a runner leaves
_LARGEST = SLIDING / CELLS[0]  # radius, in cells
_FURTHEST = 1.85  # from the centre of a pair to its rim, in full radii
_HITS = 9  # drops that make a bead
_NECK = 1.3e-4  # m of height over which beads that touch are blended
_SPEED, _SPACING = 0.05, 0.42  # m/s of a runner, and m to the next in its lane
_AHEAD = 0.008  # m below its middle from which a runner counts
_TURN = math.pi / 4  # between the planes of charts


class Bead(Record):
    centre: Vector
    radius: Scalar


class Pair(Record):
    first: Bead
    second: Bead


class Runner(Record):
    """The last one to have come by a place."""

    number: Scalar
    behind: Scalar  # m from it up to the place
    regrown: Scalar  # from 0 at it to 1 at the next


def chart_planes(normals: Array) -> Array:
    """For each unit normal the nearest of 26, so that a curved surface has few seams."""
    heading = np.floor(np.arctan2(normals[:, 1], normals[:, 0]) / _TURN + 0.49) * _TURN
    rise = np.floor(np.arcsin(np.clip(normals[:, 2], -1, 1)) / _TURN + 0.49) * _TURN
    level = np.round(np.cos(rise), 6)
    return np.column_stack([level * np.cos(heading), level * np.sin(heading), np.sin(rise)])


@formula
def charted(rest: Vector, plane: Vector) -> Vector:
    across = unit(vector(1e-5 - plane.y, 4e-6 + plane.x, 0))  # askew on a level plane
    return vector(dot(rest, across), dot(rest, crossed(plane, across)), 0)


@formula
def pair_of_beads(luck: Vector, more: Vector, age: Scalar) -> Pair:
    """In cells from the middle of one. Both grow as `age` goes to 1, and merge when they touch."""
    full, share = _LARGEST * (0.45 + 0.55 * luck.z), 0.55 + 0.43 * more.x
    radius = full * ((floor(age * _HITS) + 1) / _HITS) ** (1 / 3)
    larger, smaller = share ** (1 / 3), (1 - share) ** (1 / 3)
    touching = full * (0.55 + 0.55 * more.y)
    way = vector(cos(more.z * math.tau), sin(more.z * math.tau), 0)
    centre = (luck * vector(2, 2, 0) - vector(1, 1, 0)) * (0.5 - _FURTHEST * full)
    is_apart = radius < touching
    gap = way * where(is_apart, touching * (larger + smaller), 0)
    return Pair(
        Bead(centre - gap * (1 - share), radius * where(is_apart, larger, 1)),
        Bead(centre + gap * share, radius * where(is_apart, smaller, 0)),
    )


@formula
def last_runner(height: Scalar, clock: Scalar, luck: Vector) -> Runner:
    """Of a lane. It sticks and slips, and never goes up."""
    time = clock * (0.4 + 1.4 * luck.x) + 50 * luck.y
    gone = _SPEED * (time + 0.62 / 1.3 * sin(1.3 * time) + 0.38 / 4.7 * sin(4.7 * time))
    spacing = _SPACING * (0.7 + luck.z)
    passed = (height + gone + _AHEAD) / spacing
    share = passed - floor(passed)
    return Runner(floor(passed), share * spacing - _AHEAD, saturate(1.6 * share - 0.6))


@formula
def runner_radius(luck: Scalar, wet: Scalar) -> Scalar:
    """0 for one that is not there. The wetter the surface, the more there are."""
    return SLIDING * (1 + 0.6 * luck) * saturate((wet - 0.15 - 1.2 * luck) * 12)


@formula
def spared(aside: Scalar, runner: Runner, radius: Scalar) -> Scalar:
    """The share of its radius that a standing bead has, so many metres from a runner's path."""
    within = minimum(2.2 * radius - abs(aside), runner.behind + 2.2 * radius) / SLIDING
    return mix(1, runner.regrown, saturate(1.5 * within) * saturate(2 * radius / SLIDING))


@formula
def cap(offset: Vector, radius: Scalar) -> Vector:
    """A bead's slope at an offset from its centre, times a weight, and that weight as z.

    The sum of these blends beads that touch. Water is where the weight is over 1.
    """
    slope = offset / (radius + 1e-7)
    height = radius - dot(offset, slope)
    return (slope + vector(0, 0, 1)) * exp(maximum(height / _NECK, -40))


@formula
def running_water(
    aside: Scalar, runner: Runner, radius: Scalar, swell: Scalar, luck: Vector, along: Scalar
) -> Vector:
    """As `cap`, of a runner, its rivulet, and the bead left `along` metres below this place."""
    behind = runner.behind
    taper = 1 + 0.25 * maximum(behind, 0) / SLIDING
    head = cap(vector(aside * taper, behind * where(behind > 0, 0.42, 0.9), 0), radius)
    width = radius * swell * saturate(1 - behind * SLIDING * 9 / (radius + 1e-7))
    rivulet = cap(vector(aside, minimum(behind, 0), 0), 0.75 * width * (0.3 + swell))
    size = radius * 0.5 * luck.x**2 * saturate(behind * 40 - 0.3) * saturate(4 - 4 * runner.regrown)
    offset = vector(aside + (luck.y - 0.5) * 0.001, 0.8 * along + (luck.z - 0.5) * 0.002, 0)
    return head + rivulet + cap(offset, size)
