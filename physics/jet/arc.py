"""The path of water, as a closed form of its age.

A whole stream hardly feels the air, so the path is a parabola up to the breakup. From there,
under any drag along the velocity, it is x + wind·t + (v − wind)·A(t) + g·B(t), where A and B are
scalars. They take the form that linear drag gives them, with exp(−z) replaced by 1/(1 + z + z²/2)
so that no drag is exactly the parabola. Each has its own rate, fitted to quadratic drag.
"""

import numpy as np

from ...formula.functions import formula
from ...formula.maths import minimum, mix, where
from ...formula.numeric import run
from ...formula.values import Record, Scalar, Vector
from ..arrays import Array, dot, length
from .packets import Packet

_FIT_STEPS = 8
_SHORTEST_FIT = 0.7  # s


class Motion(Record):
    position: Vector
    velocity: Vector


class Launch(Record):
    """What sets some water apart from the rest of its packet."""

    origin: Vector
    velocity: Vector
    stray: Vector  # velocity gained at the breakup


class Response(Record):
    """A or B, and its derivative."""

    distance: Scalar
    speed: Scalar


@formula
def coast(rate: Scalar, time: Scalar) -> Response:
    """A(t)"""
    z = rate * time
    rise = 1 + z / 2
    q = 1 + z * rise
    return Response(time * rise / q, (1 + z) / q**2)


@formula
def fall(rate: Scalar, time: Scalar) -> Response:
    """B(t)"""
    z = rate * time
    rise = 1 + z / 2
    q = 1 + z * rise
    slowed = time / q
    return Response(time * slowed * (1 + z) / 2, slowed * (1 + z + z * rise * rise) / q)


@formula
def launch_of(packet: Packet, share: Scalar, stray: Vector) -> Launch:
    """`share` picks the water within the packet."""
    origin = mix(packet.origin, packet.origin_end, share)
    return Launch(origin, mix(packet.velocity, packet.velocity_end, share), stray)


@formula
def arc(packet: Packet, launch: Launch, age: Scalar) -> Motion:
    gravity, wind = packet.gravity, packet.wind
    whole = minimum(age, packet.breakup)
    broken = age - whole
    a, b = coast(packet.drag_launch, broken), fall(packet.drag_fall, broken)
    through_air = launch.velocity + gravity * whole + where(broken > 0, launch.stray, 0) - wind
    fallen = whole**2 / 2 + b.distance
    carried = launch.velocity * whole + wind * broken + through_air * a.distance
    position = launch.origin + carried + gravity * fallen
    return Motion(position, wind + through_air * a.speed + gravity * b.speed)


@formula
def _arc_of_share(packet: Packet, age: Scalar, share: Scalar, stray: Vector) -> Motion:
    return arc(packet, launch_of(packet, share, stray), age)


def along_arc(
    packets: Array, age: Array, share: Array | float = 0.5, stray: Array | float = 0
) -> tuple[Array, Array]:
    """Position and velocity, for ages (n,) or (k, n)."""
    motion = run(_arc_of_share, packets, age, share, stray)
    return motion["position"], motion["velocity"]


def fit_drag(velocity: Array, gravity: Array, drag: Array) -> tuple[Array, Array]:
    """The rates of A and B that match dv/dt = g − drag·|v|·v about when it is back at its height.

    `velocity` (n, 3) is through the air, at the breakup.
    """
    pull = max(float(length(gravity)), 1e-6)
    rising = np.maximum(-velocity @ gravity / pull, 0)
    terminal = np.sqrt(pull / np.maximum(drag, 1e-9))
    time = np.clip(2.2 * terminal / pull * np.arctan(rising / terminal), _SHORTEST_FIT, 8)

    # Half a kick of gravity, an exact glide under drag, and the other half (Strang splitting).
    step = time / _FIT_STEPS
    vv, vg, gg = dot(velocity, velocity), 2 * velocity @ gravity, gravity @ gravity
    a, b, da, db = np.zeros_like(time), np.zeros_like(time), np.ones_like(time), step / 2
    for _ in range(_FIT_STEPS):
        speed = np.sqrt(np.maximum(da * (da * vv + db * vg) + db * db * gg, 0))
        loss = drag * speed * step + 1e-12
        glide = step * np.log1p(loss) / loss
        a, b = a + da * glide, b + db * glide
        da, db = da / (1 + loss), db / (1 + loss) + step

    # Each is a quadratic in z.
    a, b = np.minimum(a / time, 1), np.minimum(2 * b / time**2, 1)
    launch = (0.5 - a + np.sqrt(0.25 + a - a * a)) / a
    falling = (1 - b + np.sqrt(1 - b * b)) / b
    return launch / time * (drag > 0), falling / time * (drag > 0)
