"""A poured stream thins as it speeds up, twists, wavers, and pinches into drops."""

import math

from ...formula.functions import Uniform, formula
from ...formula.maths import (
    cos,
    cross,
    exp,
    fract,
    length,
    maximum,
    minimum,
    mix,
    saturate,
    sin,
    sqrt,
    unit,
)
from ...formula.values import Record, Scalar, Vector, vector
from ..drops import CAPILLARITY, DROP_OVER_STREAM
from .frames import Parcel

_PINCHING_SPEED = 1.4  # m/s, after a fall of 10 cm, at which the size of its drops is taken
_BREAKUP = 17  # capillary times, √(r³ρ/σ), for which a smooth stream stays whole. By eye
SWELL = 1.35  # of its radius: how far its bulges reach
_WAVER = 0.005  # m/s. By eye
_RETRACTION = 0.3  # m/s at which surface tension draws in the edges of a sheet
BEAD_VOLUME = (
    4 / 3 * math.pi * DROP_OVER_STREAM**3 / (math.pi * _PINCHING_SPEED) ** 1.5
)  # by flow^1.5


class Ring(Record):
    """An ellipse round the stream."""

    velocity: Vector
    wide: Vector  # its two half axes
    thin: Vector
    radius: Scalar  # of a circle of its area


@formula
def thrown(parcel: Parcel) -> Scalar:
    """0 for what is poured, and 1 for what leaves upward, which is far more ragged."""
    return saturate(4 * parcel.velocity.z - 0.4)


@formula
def poured_place(
    parcel: Parcel, age: Scalar, gravity: Uniform[Scalar], thickness: Uniform[Scalar]
) -> Vector:
    """Of the middle of the stream. `thickness` is that of physics/liquids.py."""
    time = parcel.birth + parcel.strand
    waver = vector(sin(23 * time) + 0.7 * sin(57 * time), sin(37 * time), 0) / (
        1 + thickness**2 / 3
    )
    return (
        parcel.origin + (parcel.velocity + vector(0, 0, -gravity / 2) * age + waver * _WAVER) * age
    )


@formula
def poured_ring(
    parcel: Parcel, age: Scalar, ahead: Vector, gravity: Uniform[Scalar], thickness: Uniform[Scalar]
) -> Ring:
    """It is square to `ahead`, which runs along the stream."""
    fall = vector(0, 0, -gravity) * age
    velocity, flow = parcel.velocity + fall, maximum(parcel.flow, 1e-12)
    speed = maximum(length(velocity), 0.8 * length(parcel.velocity) + 1e-3)
    whole, pinching = sqrt(flow / (math.pi * speed)), sqrt(flow / (math.pi * _PINCHING_SPEED))
    capillary, calm = sqrt(pinching**3 / CAPILLARITY), 1 / (1 + thickness**2 / 3)

    # Bulges grow until each is a drop (Rayleigh 1878). No two are spaced quite alike.
    grown = minimum(exp(4.5 * (age * calm / (_BREAKUP * capillary) - 1)), 1)
    beads = parcel.beads + 0.22 * sin(2.3 * parcel.beads) + 0.3 * sin(0.83 * parcel.beads)
    along = (fract(beads) - 0.5) * speed * BEAD_VOLUME * sqrt(flow)
    bead = sqrt(maximum((DROP_OVER_STREAM * pinching) ** 2 - along**2, 0))
    swell = 0.06 * sin(0.9 * beads) + 0.05 * sin(2.1 * beads + 1) + 0.03 * sin(5.3 * beads)
    unsettled = minimum(age * 9, 1) * calm
    radius = mix(whole * (1 + swell * unsettled), bead, grown) * (1 - 0.25 * thrown(parcel))

    # It leaves the lip flat, and swings through round to flat the other way, like a chain's links.
    half_width = length(parcel.across)
    first = sqrt(flow / (math.pi * (length(parcel.velocity) + 1e-3)))
    swing = age * minimum(sqrt(6 * CAPILLARITY / first**3), 1.6 * _RETRACTION / (half_width + 1e-6))
    flat = minimum(maximum(half_width / first, 1) ** 1.6, 12)
    flat **= (
        cos(swing)
        * exp(-swing * (0.12 + 0.2 * thickness))
        * (1 - grown)
        * (1 - 0.3 * thrown(parcel))
    )

    thin = unit(cross(ahead, parcel.across + vector(1e-7, 2e-7, 0)))
    return Ring(velocity, cross(thin, ahead) * (radius * flat), thin * (radius / flat), radius)
