"""Bubbles in a vessel, and the drops that a stream throws from it. Their numbers are by eye.

Each is a formula of its index and the time. They are placed in the axes of the surface's plane.
"""

import math
from enum import IntEnum

from ...formula.maths import cos, floor, fract, length, minimum, mix, random, sin, sqrt, where
from ...formula.values import Index, Scalar, Vector, scalar, vector
from ..building.builder import (
    IN_VIEWPORT,
    INDEX,
    POSITION,
    Socket,
    attribute,
    join,
    keep,
    node,
    placed,
    store,
)
from ..building.drops import VELOCITY, balls, clump_of
from ..building.groups import part
from ..field import between
from .contents import PLAN, UP, Plane, contents_in, sloshing


class Ball(IntEnum):
    """As the attribute `ww_air` has it."""

    DROP, BUBBLE, DOME = range(3)  # a dome floats on the surface


_FIZZ, _CARRIED, _FLOATING, _THROWN, _GLUGGED = 1400, 520, 260, 26, 40  # how many, at full strength
_TRAIN = 9  # bubbles that rise from one flaw in the wall
_IN_VIEWPORTS = 0.1  # of them
_SIZE = attribute("size", Scalar)


@part
def bubbles_in(field: Socket, lining: Socket, waterline: Socket, plane: Plane) -> Socket:
    """In the world."""
    under = join(_fizz(field, lining), _carried_down(field), _glugged(field))
    # Under the surface, a ray down from within leaves by the lining's back.
    ray = node("GeometryNodeRaycast", lining, Ray_Direction=-UP, Ray_Length=1e3)
    is_within = (ray.vector("Hit Normal").z < 0) & (ray.scalar("Hit Distance") > _SIZE)
    points = join(keep(under, is_within), _floating(field, waterline), _splashed(field))
    points = store(points, velocity=plane.direction(VELOCITY) * (1 / (1 + between(field).z)))
    points = placed(keep(points, _SIZE > 0), plane.in_world(POSITION + sloshing(field)))
    return balls(points, _SIZE, 2)


def _points(count: Scalar) -> Socket:
    return node("GeometryNodePoints", count * where(IN_VIEWPORT, _IN_VIEWPORTS, 1))


def _made(points: Socket, place: Vector, velocity: Vector, size: Scalar, ball: Ball) -> Socket:
    points = store(points, ww_size=size, velocity=velocity, ww_air=scalar(int(ball)))
    return placed(points, place)


def _toward(turns: Scalar) -> Vector:
    return vector(cos(turns * math.tau), sin(turns * math.tau), 0)


def _life(index: Index, seed: int, time: Scalar, lasts: Scalar) -> tuple[Scalar, Vector]:
    """How far through its life it is, and random numbers that differ from life to life."""
    cycle = time / lasts + random(index, scalar(seed)).x
    return fract(cycle), random(index, fract(floor(cycle) / 4096) * 4096 + (seed * 4096))


@part
def _fizz(field: Socket, lining: Socket) -> Socket:
    held, (turn, out, pace) = contents_in(field), random(clump_of(INDEX, _TRAIN), scalar(1))
    site = held.middle + _toward(turn) * (held.radius * out**0.35)
    down = {"Source_Position": site, "Ray_Direction": -UP, "Ray_Length": 1e3}
    depth = node("GeometryNodeRaycast", lining, **down).scalar("Hit Distance")
    lag, stray, size = random(INDEX, scalar(2))
    speed = 0.04 + 0.07 * pace
    risen = fract(held.time * speed / (2.5 * held.radius) + (INDEX + 0.6 * lag) / _TRAIN)
    drift = _toward(stray + 0.3 * risen) * (0.05 * held.radius * risen)
    place = site + drift + UP * (depth * (risen**1.3 - 1))
    radius = (1.2e-4 + 3.6e-4 * risen) * (0.6 + 0.5 * pace + 0.4 * size)
    return _made(_points(held.fizz * _FIZZ), place, UP * speed, radius, Ball.BUBBLE)


@part
def _carried_down(field: Socket) -> Socket:
    held, size = contents_in(field), random(INDEX, scalar(3)).y ** 4
    lasts = 0.75 - 0.4 * size
    age, (turn, out, reach) = _life(INDEX, 3, held.time, lasts)
    deepest = minimum(held.depth, 0.05 * sqrt(held.air) + 4 * held.stream_radius) * reach
    spread = _toward(turn) * (minimum(held.radius, 0.06) * (0.15 + 0.85 * out))
    radius, swing = 1.5e-4 + 1.3e-3 * size, math.pi * sqrt(age)
    place = held.plunge + spread * age**0.7 - UP * (deepest * sin(swing) + radius)
    velocity = (spread - UP * (deepest * cos(swing) * math.pi / (2 * sqrt(age) + 0.3))) / lasts
    return _made(_points(held.air * _CARRIED), place, velocity, radius, Ball.BUBBLE)


@part
def _glugged(field: Socket) -> Socket:
    """Each glug is a few large ones and many small, which go from the mouth up to the surface."""
    held, (lag, turn, size) = contents_in(field), random(INDEX, scalar(4))
    age = fract((held.glugs + INDEX + 0.35 * lag) / 2)
    radius = held.mouth_radius * where(INDEX < 6, 0.55 + 0.5 * size, 0.06 + 0.2 * size**2)
    radius *= minimum(0.4 + 3 * age, 1)
    way = held.middle - held.mouth
    place = held.mouth + way * age + _toward(turn) * (1.2 * held.mouth_radius * age)
    count = where(held.glugs > 0, _GLUGGED, 0)
    return _made(node("GeometryNodePoints", count), place, way * 2, radius, Ball.BUBBLE)


@part
def _floating(field: Socket, waterline: Socket) -> Socket:
    """They drift out from the stream, and gather at the wall."""
    held, size = contents_in(field), random(INDEX, scalar(5)).y ** 3
    age, (turn, out, _) = _life(INDEX, 5, held.time, 1 + 2 * random(INDEX, scalar(6)).x)
    aim = held.middle + _toward(turn + 0.03 * sin(turn * 44)) * held.radius
    wall = node("GeometryNodeProximity", waterline, target_element="EDGES", Sample_Position=aim)
    radius, start = 2.5e-4 + 1.2e-3 * size, held.plunge + _toward(turn) * held.stream_radius
    way = wall.vector("Position") * PLAN - start
    gone = minimum(2.2 * age**0.6, 1) * (1 - (1.3 * radius + 0.003 * out**3) / (length(way) + 1e-3))
    place = start + way * gone + UP * (held.froth + held.meniscus * 0.6 * gone**12)
    count = minimum(held.air + 0.5 * held.fizz, 1) * _FLOATING
    return _made(_points(count), place, 0 * way, radius * minimum(age * 12, 1), Ball.DOME)


@part
def _splashed(field: Socket) -> Socket:
    held, lasts = contents_in(field), 0.08 + 0.08 * random(INDEX, scalar(7)).y
    age, (turn, out, size) = _life(INDEX, 7, held.time, lasts)
    aside = _toward(turn) * (0.7 * minimum(held.radius, 0.06) * out / lasts)
    rise = held.gravity * lasts / 2
    place = held.plunge + (aside + UP * (rise * (1 - age))) * (age * lasts)
    count = minimum(held.stream_radius / 0.004, 1) * held.air * _THROWN / (1 + held.thickness**2)
    velocity, radius = aside + UP * (rise * (1 - 2 * age)), mix(2e-4, 8e-4, size**2)
    return _made(_points(count / (1 + 2e3 * held.froth)), place, velocity, radius, Ball.DROP)
