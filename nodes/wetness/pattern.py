"""Gives physics/wetness/beads.py its random numbers, which are the same in nodes and materials."""

import math
from typing import NamedTuple

from ...formula.maths import clamp, floor, fract, maximum, saturate
from ...formula.values import Scalar, Vector, vector
from ...physics.wetness import beads
from ...physics.wetness.beads import LIFE, Bead, Runner
from ..building.builder import node

FALLS = 12  # ways that runners can go on a chart. In between, they would slide as a mesh sways
_BENDS = 14  # of a runner's path, in a metre. By eye
_LOBES, _WARP = 210, 0.0013  # in a metre, and m: what makes beads less than round. By eye


class Lane(NamedTuple):
    runner: Runner
    radius: Scalar
    aside: Scalar  # m from its path
    swell: Scalar  # of its rivulet, about 0.5
    seed: Scalar


def luck_of(seed: Vector) -> Vector:
    return node("ShaderNodeTexWhiteNoise", seed).vector("Color")


def turn_of(fall: Scalar) -> Scalar:
    """The angle that turns a chart upright. `fall` counts from 1, and is 0 on a level face."""
    return maximum(fall - 1, 0) * (math.tau / FALLS)


def turned(value: Vector, angle: Scalar | float) -> Vector:
    return node("ShaderNodeVectorRotate", value, Angle=angle, rotation_type="Z_AXIS").vector()


def warp(place: Vector) -> Vector:
    noise = node("ShaderNodeTexNoise", place, Scale=_LOBES, Detail=0, noise_dimensions="2D")
    return (noise.vector("Color") - 0.5) * vector(_WARP, 1.3 * _WARP, 0)


def cell_at(place: Vector, size: Scalar) -> Vector:
    row = floor(place.y / size)
    return vector(floor(place.x / size - _stagger(row)), row, 0)


def _stagger(row: Scalar) -> Scalar:
    """In cells. By the golden ratio, no columns show."""
    return fract(row * 0.618)


def standing(cell: Vector, size: Scalar, clock: Scalar, wet: Scalar) -> list[Bead]:
    """The two beads of a cell, in metres. As it dries they shrink, and the small ones go first."""
    luck, more, last = (luck_of(cell + vector(0, 0, size + each)) for each in range(3))
    pair = beads.pair_of_beads(luck, more, fract(clock / LIFE + last.x))
    left = size * saturate(2.4 * wet - last.y * (2.9 - 190 * size)) ** 0.5
    middle = (cell + vector(0.5 + _stagger(cell.y), 0.5, 0)) * size
    return [Bead(middle + b.centre * size, b.radius * left) for b in (pair.first, pair.second)]


def lane_at(place: Vector, width: Scalar, clock: Scalar, wet: Scalar) -> Lane:
    number = floor(place.x / width)
    runner = beads.last_runner(place.y, clock, luck_of(vector(number, width, 0)))
    luck = luck_of(vector(number, width, runner.number + 0.5))
    along = vector(place.y * _BENDS, 90 * luck.y, 0)
    settings = {"Scale": 1, "Detail": 3, "Roughness": 0.5, "noise_dimensions": "2D"}
    sway, swell, _ = node("ShaderNodeTexNoise", along, **settings).vector("Color")
    leeway = width / 2 - 2.5 * beads.SLIDING
    aside = place.x - (number + 0.5) * width - leeway * clamp(3.6 * sway - 1.8, -1, 1)
    return Lane(runner, beads.runner_radius(luck.x, wet), aside, swell, luck.z)
