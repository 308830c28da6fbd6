"""The liquid in a container: its lining, cut at the surface, and a sheet that closes it.

The cut is made in the axes of the surface's plane, with the slosh taken off, so it is always level.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

from ...formula.maths import clamp, cross, exp, length, maximum, saturate, sin, where
from ...formula.values import Scalar, Vector, vector
from ..building.builder import (
    IN_VIEWPORT,
    POSITION,
    TO_LOCAL,
    TO_WORLD,
    Socket,
    attribute,
    capture,
    join,
    keep,
    node,
    placed,
    store,
)
from ..building.groups import part
from ..field import between, field_in
from ..timeline import Row
from ..water import basin
from ..water.caustics import with_bend
from .contents import (
    FIELD,
    IS_KNOWN,
    PLAN,
    UP,
    Plane,
    contents_in,
    sloshing,
    surface_plane,
    world_direction,
)

_RING_PACE = 48  # rad/s, of the rings round a stream. The other numbers of its waves are by eye too


class Body(NamedTuple):
    mesh: Socket  # in the world
    plane: Plane
    lining: Socket  # these two are in the plane's axes, without the slosh
    waterline: Socket


def body_of(grid: Socket, row: Row, cell: Scalar, stirred: Callable[[Socket], Socket]) -> Body:
    """`grid` is a square of the water's size. `stirred` adds waves and ripples in the world."""
    held, size = contents_in(FIELD), row.blended("size", Scalar)
    plane = surface_plane(FIELD, row.blended("depth", Scalar))
    depth = where(IS_KNOWN, held.depth, row.blended("depth", Scalar))
    climb = world_direction(UP * row.blended("meniscus", Scalar)).z
    meniscus = where(IS_KNOWN, held.meniscus, climb)
    edge = meniscus + held.froth

    lining = where(IN_VIEWPORT & IS_KNOWN, field_in("Coarse"), field_in("Basin"))
    lining = basin.under(_in_the_plane(lining, FIELD, plane), edge)
    sides = basin.cut_at(lining, edge)
    waterline = basin.waterline_of(sides)
    along, across = (
        plane.direction_within(world_direction(where(IS_KNOWN, known / size, axis))) * PLAN
        for known, axis in ((held.along, vector(1, 0, 0)), (held.across, vector(0, 1, 0)))
    )
    grid = placed(grid, along * POSITION.x + across * POSITION.y + UP * edge)
    grid = where(cross(along, across).z < 0, node("GeometryNodeFlipFaces", grid), grid)
    sheet = basin.with_meniscus(basin.clipped(grid, lining, waterline), waterline, meniscus)

    sheet, flat = capture(basin.with_depth(sheet, lining, depth), POSITION)
    sheet = stirred(placed(sheet, plane.in_world(POSITION)))
    sheet = placed(sheet, flat[POSITION] + (POSITION - plane.in_world(flat[POSITION])))
    sheet = where(held.chop + held.stream_radius > 0, _ruffled(sheet, FIELD), sheet)
    sheet = basin.run_up(with_bend(sheet), lining, edge, cell)
    sides = store(basin.up_to(sides, sheet), ww_depth=depth / 2)
    whole = _in_the_world(basin.tidied(join(basin.unfolded(sheet), sides)), FIELD, plane)
    whole = where(depth > 0, basin.upright(whole), keep(grid, POSITION.z < -1e30))
    return Body(whole, plane, lining, waterline)


@part
def _in_the_plane(lining: Socket, field: Socket, plane: Plane) -> Socket:
    moved = node("FunctionNodeTransformPoint", POSITION + attribute("overlap", Vector), TO_WORLD)
    lining = placed(lining, plane.within(moved.vector()))
    return node("GeometryNodeSetPosition", lining, Offset=-sloshing(field))


@part
def _ruffled(sheet: Socket, field: Socket) -> Socket:
    """Small waves all over, and a dimple and rings where a stream comes in."""
    held = contents_in(field)
    stream, place = held.stream_radius + 1e-6, POSITION * PLAN
    scale = 1 / clamp(0.45 * held.radius, 0.016, 0.1)
    noise = {"W": held.time * 5, "Scale": 1, "Detail": 1.2, "noise_dimensions": "4D"}
    chop = node("ShaderNodeTexNoise", place * scale, **noise).scalar() - 0.5
    away = length(place - held.plunge)
    phase = away * (math.tau / (1.5 * stream + 0.005)) - _RING_PACE * held.time + 7 * chop
    calm = 1 / (1 + held.thickness**2 / 6)
    rings = 0.1 * calm * sin(phase) * exp(away / -(5 * stream + 0.004))
    dimple = 0.5 * exp(-((away / (3 * stream)) ** 2)) - 0.7 * calm * exp(-((away / stream) ** 2))
    covered = (3 * stream / (held.radius + 1e-6)) ** 2
    dimple -= 0.5 * covered * (1 - exp(-1 / covered))  # the mean of its swell, which adds no volume
    height = (6 * held.chop * chop + stream * (rings + dimple)) / (1 + 300 * held.froth)
    boiling = held.air * exp(-((away / (3.5 * stream + 0.004)) ** 2)) * (0.38 + 0.8 * chop)
    sheet = store(sheet, ww_foam=maximum(attribute("foam", Scalar), boiling))
    return node("GeometryNodeSetPosition", sheet, Offset=UP * maximum(height, -0.7 * held.depth))


@part
def _in_the_world(mesh: Socket, field: Socket, plane: Plane) -> Socket:
    """Its faces change, so Cycles blurs it by `velocity`, which adds to the object's own motion."""
    held = contents_in(field)
    offset = (POSITION - held.middle) * PLAN + UP
    rise = offset.x * held.rate.x + offset.y * held.rate.y + held.rate.z
    near = saturate(1 + POSITION.z / (0.3 * held.radius + 1e-9)) / (1 + between(field).z)
    velocity = node("FunctionNodeTransformDirection", plane.up * (rise * near), TO_LOCAL).vector()
    mesh = where(IN_VIEWPORT, mesh, store(mesh, velocity=velocity))
    mesh = where(held.is_known > 0, store(mesh, ww_rest=POSITION), mesh)
    return placed(mesh, plane.in_world(POSITION + sloshing(field)))
