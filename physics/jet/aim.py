"""Which way to point a nozzle so that its stream passes through a target."""

from dataclasses import replace

import numpy as np

from ..arrays import Array, length, unit
from ..errors import Refusal
from .arc import along_arc
from .emitter import JetSettings, Nozzle, Vector, emit

_CLOSE_ENOUGH = 1e-3  # m
_ITERATIONS = 40
FASTEST = 200.0  # m/s, the limit of a jet's Speed
_SLOWEST = 1.0  # m/s, from which a speed that reaches is sought
_WITH_THE_WIND = 0.7  # share of the least speed in a vacuum: no slower one is tried
_SPEED_STEP = 1.06  # from one speed tried to the next: enough to change its second digit


def aim(settings: JetSettings, start: Vector, target: Vector, gravity: Vector, high: bool) -> Array:
    """The unit direction in which to fire: along the low arc, or with `high` the steep one."""
    offset = np.subtract(target, start)
    if length(offset) < _CLOSE_ENOUGH:
        raise Refusal("it is at the nozzle")

    flight = _flight_to(settings, offset, gravity, high)
    if flight is None:
        advice = _advice_on_speed(settings, offset, gravity, high)
        raise Refusal(f"it is out of reach at {settings.speed:.3g} m/s{advice}")
    if length(flight) > settings.lifetime:
        raise Refusal(f"the water fades out before the {length(flight):.1f} s that it takes")
    return unit(flight)


def _advice_on_speed(settings: JetSettings, offset: Array, gravity: Vector, high: bool) -> str:
    """The end of a refusal, naming a Speed that reaches. Speeds are tried rounded, as printed."""
    in_a_vacuum = np.sqrt(max(length(np.array(gravity)) * length(offset) - offset @ gravity, 0))
    speed = max(settings.speed, _SLOWEST, _WITH_THE_WIND * float(in_a_vacuum))
    while speed < FASTEST:
        speed = min(float(f"{speed * _SPEED_STEP:.2g}"), FASTEST)
        if _flight_to(replace(settings, speed=speed), offset, gravity, high) is not None:
            return f". A Speed of {speed:g} m/s would reach"
    return ", and at any Speed. Move it nearer, or widen the nozzle"


def _flight_to(settings: JetSettings, offset: Array, gravity: Vector, high: bool) -> Array | None:
    """The launch direction times the flight time to `offset`, or None if that is out of reach."""

    def miss(guess: Array) -> Array:
        stream = stream_along(settings, (0, 0, 0), unit(guess), gravity)
        return along_arc(stream, length(guess)[None])[0][0] - offset

    # Newton's method, from the answer without air. Air only shortens the reach, unless it blows.
    guess = _without_air(settings.speed, offset, np.array(gravity), high)
    for _ in range(_ITERATIONS if settings.speed > _CLOSE_ENOUGH else 0):
        error = miss(guess)
        if length(error) < _CLOSE_ENOUGH:
            return guess
        nudge = 0.003 * length(guess)
        slopes = np.column_stack([miss(guess + nudge * axis) - error for axis in np.eye(3)]) / nudge
        step = np.linalg.lstsq(slopes, error, rcond=None)[0]
        guess = guess - step * min(1, 0.2 * float(length(guess) / (length(step) + 1e-30)))
    return None


def stream_along(settings: JetSettings, start: Vector, forward: Array, gravity: Vector) -> Array:
    """One packet of the stream's core, fired along `forward` and not yet traced."""
    sideways = unit(np.cross(forward, np.eye(3)[abs(forward).argmin()]))
    core = replace(settings, emit=True, drop_rate=0, width=0)
    nozzle = Nozzle(core, start, tuple(forward), tuple(sideways))
    return emit(None, nozzle, nozzle, 0, 24, gravity)[:1]


def cores(nozzle: Nozzle, gravity: Vector) -> Array:
    """One packet for each outlet and each strip of a sheet, not yet traced."""
    opened = replace(nozzle, settings=replace(nozzle.settings, emit=True, drop_rate=0, spread=0))
    packets = emit(None, opened, opened, 0, 24, gravity)
    return packets[packets["order"] == 0]


def _without_air(speed: float, offset: Array, gravity: Array, high: bool) -> Array:
    """Solves |offset − g·t²/2| = speed·t, a quadratic in t², or takes the nearest miss."""
    a, b, c = gravity @ gravity / 4, speed**2 + offset @ gravity, offset @ offset
    root = np.sqrt(max(b * b - 4 * a * c, 0))
    squared = (b + root) / (2 * a) if high and a > 0 else 2 * c / max(b + root, 1e-9)
    return unit(offset - gravity * squared / 2) * np.sqrt(max(squared, 1e-6))
