"""Reads a vessel's frame, which physics/vessels/frames.py lays out, from its Field."""

from functools import partial

from ...formula.graph import Expression
from ...formula.maths import cross, dot, mix, unit, where
from ...formula.values import Kind, Record, Scalar, Vector, from_leaves, scalar, vector
from ...physics.vessels.frames import CONTENTS, Contents, place_of
from ...physics.vessels.slosh import slosh_height
from ..building.builder import POSITION, TO_WORLD, Socket, attribute, node, sample
from ..building.groups import part
from ..field import between, field_in, number

FIELD = field_in("Vessel")
IS_PENDING, IS_KNOWN = number(FIELD, 0) < -0.5, number(FIELD, 0) > 0.5
PLAN, UP = vector(1, 1, 0), vector(0, 0, 1)


class Plane(Record):
    """The mean surface, with its origin and its own axes in the world."""

    origin: Vector
    x: Vector
    y: Vector
    up: Vector

    def within(self, point: Vector) -> Vector:
        return self.direction_within(point - self.origin)

    def direction_within(self, way: Vector) -> Vector:
        return vector(dot(way, self.x), dot(way, self.y), dot(way, self.up))

    def direction(self, way: Vector) -> Vector:
        return self.x * way.x + self.y * way.y + self.up * way.z

    def in_world(self, point: Vector) -> Vector:
        return self.origin + self.direction(point)


@part
def _blended_number(field: Socket, index: Scalar) -> Scalar:
    """In slow motion it is on its way to that of the next frame."""
    later = sample(field, attribute("later", Scalar), index)
    return mix(number(field, index), later, between(field).x)


@part
def _blended_vector(field: Socket, index: Scalar) -> Vector:
    return vector(*(_blended_number(field, index + each) for each in range(3)))


def _member(field: Socket, name: str, kind: Kind) -> Expression:
    read = _blended_vector if kind is Vector else _blended_number
    return read(field, scalar(place_of(name, CONTENTS)))


def contents_in(field: Socket) -> Contents:
    """All is 0 while it has no frame."""
    return from_leaves(Contents, partial(_member, field))


def world_direction(way: Vector) -> Vector:
    return node("FunctionNodeTransformDirection", way, TO_WORLD).vector()


@part
def surface_plane(field: Socket, depth: Scalar) -> Plane:
    """While it has no frame, it is level at that depth over the water's origin."""
    held, is_known = contents_in(field), number(field, 0) > 0.5
    centre = where(is_known, held.centre, UP * depth)
    x = where(is_known, unit(world_direction(held.along)), vector(1, 0, 0))
    up = where(is_known, unit(cross(x, world_direction(held.across))), UP)
    origin = node("FunctionNodeTransformPoint", centre, TO_WORLD).vector()
    return Plane(origin, x, cross(up, x), up)


@part
def sloshing(field: Socket) -> Vector:
    """How far slosh lifts each point over the plane. Its position is in the plane's axes."""
    held = contents_in(field)
    offset = (POSITION - held.middle) * PLAN
    return UP * slosh_height(offset, held.slope, held.bend, held.radius + 1e-9)
