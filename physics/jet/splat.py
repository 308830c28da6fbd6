"""The thin sheet that a stream spreads into where it hits a solid."""

import math

import numpy as np

from ...formula.functions import Uniform, formula
from ...formula.maths import across, cos, cross, dot, length, maximum, minimum, saturate, sin, unit
from ...formula.numeric import run
from ...formula.values import Condition, Record, Scalar, Vector, scalar, vector
from ..arrays import Array
from ..barriers import barrier_of, reach_of
from .arc import arc, launch_of
from .packets import Packet, select
from .shape import splat_radius

TURNS, RINGS = 72, 10  # faces round it, and from its middle to its rim
_THINNEST = 0.0016  # m over the surface, which clears a wet film
_LINGERS = 3  # spans of its packet, so that a stream whose flights differ always has one
_JUMP = 0.0025  # m: the height of the ring where a slow sheet ends


class Splat(Record):
    position: Vector
    normal: Vector
    opacity: Scalar
    froth: Scalar
    flow: Vector  # where the water is within the sheet, for its streaks


@formula
def is_landing(packet: Packet, now: Uniform[Scalar]) -> Condition:
    """Whether a packet that makes a sheet is landing now, or has just landed."""
    since = now - packet.birth - packet.flight
    return (splat_radius(packet) > 0) & (since > 0) & (since < _LINGERS * packet.span)


def _beyond(packet: Packet, position: Vector) -> Scalar:
    """The share of a point's distance from the barrier's centre that lies past its wall."""
    return 1 - 1 / maximum(reach_of(barrier_of(packet), position).share, 1)


@formula
def splat_point(packet: Packet, turn: Scalar, out: Scalar, now: Uniform[Scalar]) -> Splat:
    """A point of the sheet: `turn` runs round it and `out` to its rim, each from 0 to 1.

    The numbers that shape its fingers, its lift and its froth are fitted by eye.
    """
    normal, angle = packet.hit_normal, math.tau * turn
    landing = arc(packet, launch_of(packet, scalar(0.5), vector(0, 0, 0)), packet.flight)
    incoming = landing.velocity - packet.hit_velocity
    speed = length(incoming) + 1e-6
    first = unit(across(vector(0.8, 0.6, 0.013), normal))
    way = first * cos(angle) + cross(normal, first) * sin(angle)

    # A slanted stream sends its water forward (Hasson and Peck 1964).
    slant = across(incoming, normal) * (0.8 / speed)
    share = (1 - dot(slant, slant)) ** 1.5 / (1 - dot(slant, way)) ** 2
    tears = saturate((speed - 2.5) / 3 + 0.7 * (1 - abs(normal.z)))
    beat = now * vector(37, -59, 83) + packet.strand
    fingers = sin(
        angle * vector(5, 11, 17) + beat + 1.7 * sin(angle * vector(3, 7, 4) - 0.6 * beat)
    )
    ragged = 1 + (0.015 + 0.09 * tears) * out**2 * dot(fingers, vector(0.8, 0.7, 0.7))
    far = splat_radius(packet) * minimum(share**0.75, 2.2) * out * ragged

    sag = across(packet.gravity, normal) * (far / maximum(0.7 * speed, 1)) ** 2 / 2
    foot = 0.5 * packet.diameter * saturate(1 - far / (1.5 * packet.diameter)) ** 2
    jump = _JUMP * (1 - tears) * saturate(1 - abs(out - 0.9) * 10)
    lift = tears * far * out**2 * (0.14 + 0.05 * dot(fingers, vector(1, 1, 0)))
    since = now - packet.birth - packet.span / 2 - packet.flight
    centre = packet.hit_point + packet.hit_velocity * since
    position = centre + way * far + sag + normal * (_THINNEST + foot + jump + lift)
    position -= across(position - packet.barrier_centre, normal) * _beyond(packet, position)
    flow = way * (0.05 + 0.6 * far) + vector(0, 0, 2.3 * now) - normal * (0.4 * far)
    return Splat(
        position,
        unit(normal - way * out**4),
        1 - 0.85 * tears * out**1.5,
        tears * (0.15 + 0.75 * out),
        flow,
    )


def landing(packets: Array, now: float) -> Array:
    """The rows of the packets that show a sheet: of those landing, the latest in each strand."""
    rows = np.flatnonzero(packets["splat"])
    since = now - packets["birth"][rows] - packets["flight"][rows]
    rows = rows[(since > 0) & (since < _LINGERS * packets["span"][rows])]
    if len(rows) == 0:
        return rows
    rows = rows[run(is_landing, select(packets, rows), now)]
    rows = rows[np.argsort(-packets["order"][rows])]
    return rows[np.unique(packets["strand"][rows], True)[1]]
