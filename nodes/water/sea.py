"""Moves a mesh by the sea of physics/water/sea.py, and marks its whitecaps."""

import math
from functools import reduce

from ...formula.maths import clamp, dot, floor, fract, mix, saturate, sqrt, where
from ...formula.values import Condition, Record, Scalar, Vector, condition, scalar, vector
from ...physics.coast.beach import open_share
from ...physics.water.sea import BAND_ROWS, BANDS, SHOWN_FROM, TRIPLETS, Fact, whitecap_foam
from ..building.builder import (
    FRAME,
    IN_VIEWPORT,
    POSITION,
    PREFIX,
    TO_LOCAL,
    Socket,
    attribute,
    node,
    sample,
    store,
    store_where,
)
from ..building.groups import part
from ..timeline import Row

# While the bands are summed. The sum that decides where waves break is a height, a climb and
# their variance.
_SWAY, _BREAKING, _MOTION = (attribute(name, Vector) for name in ("sway", "breaking", "motion"))
# Of sin(2π·(t + ½)) / t and cos(2π·(t + ½)), in powers of t² from the highest: least squares, for
# t within ±½. They are off by less than 0.0003.
_SINE = (56.03449, -77.90791, 41.09096, -6.27855)
_COSINE = (-45.61849, 82.38968, -64.67129, 19.73094, -0.99996)
_ALL = vector(1, 1, 1)


class Land(Record):
    """What it leaves of the open sea at each vertex, as in a chart's `Site`."""

    is_near: Condition  # to any of them. If not, the rest costs nothing
    room: Scalar
    calm: Scalar


NO_LAND = Land(condition(False), scalar(0), scalar(1))


def left_by(land: Land, wavelength: Scalar) -> Scalar:
    return where(land.is_near, open_share(land.room, wavelength) * land.calm, 1)


@part
def waved(
    mesh: Socket, table: Socket, place: Vector, anchor: Vector, grain: Scalar, land: Land
) -> Socket:
    """The mesh is level, in world space. `place` is from `anchor`, which keeps the angles small.

    A vertex gets the waves that cells as wide as its `grain` can show. Both must be captured.
    """
    row = Row(table, FRAME)
    clock = (anchor - row.blended("drift", Vector)) * vector(1, 1, 0)
    clock += vector(0, 0, row.blended("time", Scalar))
    first, rows = (sample(table, attribute(name, Scalar), 0) for name in ("first_frame", "rows"))
    along, stride = clamp(FRAME - first, 0, rows - 1.001), row.held("stride", Scalar)
    frame = vector(floor(along) * stride, stride, fract(along))
    for band in range(BANDS):
        mesh = _with_band(mesh, table, scalar(band), place, grain, land, clock, frame)
    return mesh


def whitecaps(row: Row) -> Scalar:
    return whitecap_foam(_BREAKING, row.blended("breaking", Vector))


def crests(row: Row, level: Scalar) -> Scalar:
    """From 0 to 1, how thin and high the water stands."""
    height, variance = row.blended("sea", Vector).x, row.blended("breaking", Vector).y
    sharp = _BREAKING.x / sqrt(variance + 1e-12)
    return saturate(0.1 + 0.17 * sharp + 0.6 * (POSITION.z - level) / (height + 1e-6))


@part
def with_velocity(mesh: Socket, surf: Vector, stretch: Scalar) -> Socket:
    """Cycles blurs by `velocity`, so the mesh may change while the shutter is open."""
    motion = (_MOTION + surf) * (1 / stretch)
    velocity = node("FunctionNodeTransformDirection", motion, TO_LOCAL).vector()
    mesh = where(IN_VIEWPORT, mesh, store(mesh, velocity=velocity))
    for name in ("sway", "breaking", "motion"):
        mesh = node("GeometryNodeRemoveAttribute", _with(mesh, name), Name=PREFIX + name)
    return mesh


def _with(mesh: Socket, name: str) -> Socket:
    """Removing an attribute that is not there shows a warning."""
    return store_where(mesh, scalar(1) < 0, name, vector(0, 0, 0))


@part
def _of_band(table: Socket, index: Scalar, frame: Vector) -> Vector:
    """`frame` is where its rows start, how far on the next frame's do, and the share of those."""
    bands, start = attribute("bands", Vector), frame.x + index
    return mix(sample(table, bands, start), sample(table, bands, start + frame.y), frame.z)


@part
def _three_waves(
    place: Vector,
    east: Vector,
    north: Vector,
    phase: Vector,
    amplitude: Vector,
    sway_x: Vector,
    sway_y: Vector,
) -> Vector:
    """Their summed sway. Angles are in turns. Polynomials take half the time of Blender's sines."""
    turn = fract(east * place.x + (north * place.y + phase)) - 0.5
    square = turn * turn
    sine, cosine = (
        reduce(lambda total, each: total * square + each, terms[1:], _ALL * terms[0])
        for terms in (_SINE, _COSINE)
    )
    sine *= turn
    return vector(dot(sine, sway_x), dot(sine, sway_y), dot(cosine, amplitude))


@part
def _with_band(
    mesh: Socket,
    table: Socket,
    band: Scalar,
    place: Vector,
    grain: Scalar,
    land: Land,
    clock: Vector,
    frame: Vector,
) -> Socket:
    """Each vector node works on three waves."""
    sizes, rising, running = (_of_band(table, band * BAND_ROWS + each, frame) for each in Fact)
    sums, strength = [], scalar(0)
    for triplet in range(TRIPLETS):
        east, north, phase, frequency = (
            sample(table, attribute(name, Vector), band * TRIPLETS + triplet)
            for name in ("east", "north", "phase", "frequency")
        )
        amplitude = _of_band(table, band * BAND_ROWS + triplet, frame)
        turns = (east * clock.x + north * clock.y + phase - frequency * clock.z) / math.tau
        # The wavenumber is ω²/g, which is also the length of (east, north).
        gravity = frequency.x**2 / sqrt(east.x**2 + north.x**2)
        lean = amplitude * (-sizes.x * gravity) / (frequency * frequency)
        east_turns, north_turns = east / math.tau, north / math.tau
        wave = _three_waves(
            place, east_turns, north_turns, fract(turns), amplitude, lean * east, lean * north
        )
        sums.append(wave)
        strength += dot(amplitude, _ALL)
    finest = running.z / SHOWN_FROM
    is_shown, weight = grain < finest, saturate(finest / grain - 1)
    middle = sample(table, attribute("frequency", Vector), band * TRIPLETS + TRIPLETS // 2).y
    weight *= left_by(land, math.tau * gravity / middle**2)
    sway = (sums[0] + sums[1] + sums[2]) * weight

    moved = node("GeometryNodeSetPosition", mesh, is_shown, Offset=sway)
    known = node(
        "GeometryNodeSetPosition", store_where(mesh, is_shown, "sway", sway), is_shown, Offset=_SWAY
    )
    climb = dot(_SWAY, rising * vector(1, 1, 0))
    breaking = vector(_SWAY.z, climb, weight**2) * vector(sizes.y, sizes.y, sizes.z)
    breaks, flows = sizes.y > 0, (rising.z > 0) & ~IN_VIEWPORT
    known = where(breaks, store_where(known, is_shown, "breaking", _BREAKING + breaking), known)
    motion = vector(_SWAY.z, _SWAY.z, climb) * (vector(running.x, running.y, 1) * rising.z)
    known = where(flows, store_where(known, is_shown, "motion", _MOTION + motion), known)
    return where(strength > 1e-4, where(breaks | flows, known, moved), mesh)
