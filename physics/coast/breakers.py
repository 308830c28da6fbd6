"""A crest steepens as it slows, breaks where it is too high for the depth, and runs on as a bore.

Numbers that have no source here are fitted by eye.
"""

import math

from ...formula.functions import Uniform, formula
from ...formula.maths import (
    clamp,
    cos,
    exp,
    floor,
    maximum,
    minimum,
    mix,
    saturate,
    sin,
    sqrt,
    where,
)
from ...formula.values import Record, Scalar, Vector, vector
from .beach import (
    BREAKING,
    TINY,
    Beach,
    Sea,
    frothing,
    size_of_crest,
)
from .chart import Site

_BORE = 0.55  # that ratio far inside the surf (Thornton and Guza 1982, with their Hrms as 0.42)
_PLUNGING = 0.62, 1.1  # Iribarren's number, over which spilling turns to plunging (Battjes 1974)


class Breakers(Record):
    rise: Scalar  # m over the still level
    speed: Scalar  # m/s of the water, along the heading
    shift: Scalar  # m that it has been carried that way
    foam: Scalar
    air: Scalar
    roller: Scalar  # 1 in the tumbling front of a bore
    lip: Vector  # m that a plunging crest has thrown this water
    curl: Scalar  # 1 all over a crest whose lip is in the air
    thin: Scalar  # 1 where light comes through a crest
    number: Scalar  # of the last crest that passed
    age: Scalar  # s since then
    height: Scalar  # m of that crest
    violence: Scalar  # 0 if it passed unbroken, 1 as a bore, and more as its lip came down


class _Crest(Record):
    height: Scalar  # m
    excess: Scalar  # its unbroken height over that at which it breaks
    face: Scalar  # periods from its toe to its top
    flight: Scalar  # the share of its fall that its lip has made
    white: Scalar  # how far it has broken, from 0 to 1


@formula
def _crest(
    beach: Beach, number: Scalar, lead: Scalar, slope: Scalar, plunging: Scalar, blur: Scalar,
    sea: Uniform[Sea],
) -> _Crest:  # fmt: skip
    """`lead` is how many periods it has yet to come, and `blur` the least that its face takes."""
    free = beach.shoaled * size_of_crest(beach.plan, number)
    # Its face takes its shape from the depth under its top.
    under = beach.depth + slope * beach.speed * sea.period * clamp(lead, -0.03, 0.12)
    excess = free / (BREAKING * maximum(under, TINY))
    height = minimum(free, beach.depth * mix(BREAKING, _BORE, saturate(excess - 1.2)))
    fall = sqrt(2 * free / sea.gravity) * beach.speed * slope  # m of depth that it loses meanwhile
    flight = (free / BREAKING - under) / (2.1 * fall) + 0.35
    white = mix(saturate((excess - 0.94) * 6), saturate((flight - 0.92) * 4), plunging)
    width = height * mix(mix(2.2, 1.1, plunging), 1.8, white) / (beach.speed * sea.period)
    steep = saturate(excess) ** 3
    face = 1 / mix(2, 1 / clamp(maximum(width, blur), TINY, 0.5), steep)
    return _Crest(height, excess, face, flight, white)


def _hump(along: Scalar) -> Scalar:
    """From 1 at 0, smoothly to 0 at 1."""
    return 0.5 + 0.5 * cos(math.pi * saturate(along))


@formula
def breakers_at(beach: Beach, site: Site, grain: Scalar, sea: Uniform[Sea]) -> Breakers:
    """Nothing is much narrower than `grain`, in metres."""
    cycles, length = beach.cycles - site.inland / sea.period, beach.speed * sea.period
    number = floor(cycles)
    since, blur = cycles - number, 2.5 * grain / length
    until, age = 1 - since, since * sea.period
    plunging = saturate(
        (beach.run_up / beach.height - _PLUNGING[0]) / (_PLUNGING[1] - _PLUNGING[0])
    )
    last = _crest(beach, number, -since, site.slope, plunging, blur, sea)
    coming = _crest(beach, number + 1, until, site.slope, plunging, blur, sea)

    # The shape: the back of the last crest and the face of the next, over a trough between them.
    down = until / coming.face
    peaked = until * (0.45 + 0.55 / (1 + (since / (0.05 + last.face / 2)) ** 2))
    back = mix(_hump(2 * since), peaked, saturate(1.4 * last.excess - 0.3))
    usual = minimum(0.68 * beach.shoaled, _BORE * 1.15 * beach.depth)
    steep = saturate(0.68 * beach.shoaled / (BREAKING * beach.depth))
    trough = mix(mix(last.height, coming.height, since) / 2, 0.3 * usual, steep)
    wave = last.height * back + coming.height * _hump(down) - trough

    # White water spills down the face, and is left behind to thin into lace.
    spilt = coming.white * saturate(3 * (1.25 * coming.white - down))
    trail = length * since / (last.height + 0.1 * beach.height + grain)
    roller = maximum(spilt, last.white * exp(-0.42 * trail * exp(-0.9 * beach.torn)))
    left = last.white * (
        0.55 * exp(-age * exp(-0.7 * beach.torn)) + 0.42 * exp(-age / 3.2) * saturate(4 * until)
    )
    old = 0.16 * saturate(2.2 * beach.shoaled / (BREAKING * beach.depth) - 1.95)
    feathered = 0.85 * plunging * saturate(3 * coming.flight - 0.5) * _hump(abs(down - 0.2) * 4)
    roller = maximum(roller, feathered)
    foam = maximum(0.93 * roller, 1 - (1 - 0.9 * left) * (1 - old)) * frothing(sea)
    air = (0.75 * roller + 0.55 * last.white * until**3 + old) * frothing(sea)
    air *= saturate(2.2 * beach.depth / beach.height - 0.25)

    # A lip is the top of the face, thrown on a parabola. Its tip has flown the longest.
    is_face = since > 0.5
    flight = where(is_face, coming.flight, last.flight)
    across = where(is_face, down, -since / last.face)
    top = where(is_face, coming.height, last.height)
    flown = saturate(flight) * saturate(minimum((across + 0.75) / 0.97, (0.62 - across) / 0.4))
    curl = plunging * saturate(3 * (1.4 - flight)) * saturate(3 - 12 * grain / (top + TINY))
    ahead = 1.6 * flown - 1.25 * maximum(across, 0) * saturate(2.5 * flown)  # all from the top
    lip = (site.heading * ahead + vector(0, 0, 0.62 - 1.35 * flown) * flown) * (top * curl)
    thin = saturate(2.5 * coming.excess - 1.3) * _hump(down * 0.8) * (1 - coming.white)
    thin = maximum(thin, saturate(2.5 * last.excess - 1.3) * back**2 * (1 - last.white))

    pace = sea.gravity / (beach.speed + 0.5 * sqrt(sea.gravity * usual))
    speed = wave * pace + beach.speed * (0.55 * roller + 0.06 * steep**4)
    swing = mix(sin(math.tau * since) / math.tau * 0.5, 0.75 * (since * until**2 - 0.08), steep)
    landed = saturate(1 - abs(last.flight - 1.15) * 2.5) * plunging
    return Breakers(
        beach.set_up + wave, speed, swing * usual * pace * sea.period, saturate(foam),
        saturate(air), roller, lip, curl, thin, number, age, last.height,
        last.white * (1 + saturate(3 - 1.6 * last.excess)) + 2.5 * landed,
    )  # fmt: skip
