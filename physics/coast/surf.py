"""Surf, as a formula of a chart's site and the time.

Each crest of the train has a number, and a size of its own that varies along it. It grows and
steepens as it slows, breaks where it is too high for the depth, runs on as a bore, and ends as a
sheet of swash. Numbers that have no source here are fitted by eye.
"""

import math

from ...formula.functions import Uniform, formula
from ...formula.maths import (
    clamp,
    cos,
    dot,
    exp,
    floor,
    maximum,
    minimum,
    mix,
    saturate,
    sin,
    sqrt,
    where,
)  # fmt: skip
from ...formula.values import Record, Scalar, Vector, scalar, vector
from .chart import Site
from .seabed import RUN_UP

BREAKING = 0.78  # a wave's height over the depth (McCowan 1894)
_BORE = 0.55  # that ratio far inside the surf (Thornton and Guza 1982, with their Hrms as 0.42)
_SET_UP = 0.22  # of the run-up, by which breaking raises the level at the shore
_PLUNGING = 0.62, 1.1  # Iribarren's number, over which spilling turns to plunging (Battjes 1974)
_ROOM = 10  # times its room is the longest wave that the open sea has lost entirely
_BACKWASH = 1.4  # times as long as the uprush
_SHINE = 3.0  # s in which drained sand dulls to 1/e
_RAFTS = 100  # units of the pattern of foam's rafts, in a deep-water wavelength
_TINY = 1e-4


class Sea(Record):
    level: Scalar
    height: Scalar  # m: the train's significant one, in deep water
    period: Scalar
    seconds: Scalar
    gravity: Scalar
    foaming: Scalar  # the setting Foam


class Beach(Record):
    """What is the same for all waves at one place."""

    plan: Vector  # the place, in deep-water wavelengths
    height: Scalar  # m: the significant one that comes here, before it shoals
    shoaled: Scalar  # m: and after, if it did not break
    run_up: Scalar  # m: the significant one
    set_up: Scalar  # m
    depth: Scalar  # m, with that
    speed: Scalar  # m/s of a crest
    cycles: Scalar  # the number of the last crest to reach the waterline, and its age in periods
    torn: Scalar  # about ±1, along a bore
    climb: Scalar  # m: the least that swash must be able to rise, to come this far inland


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


class Swash(Record):
    surface: Scalar  # m, in the world. It is under the ground where that is dry
    speed: Scalar
    shift: Scalar
    foam: Scalar
    shine: Scalar  # 1 on sand that has just drained


class Surf(Record):
    surface: Scalar  # m, in the world
    flow: Vector  # m/s
    shift: Vector  # m that the foam has been carried
    foam: Scalar
    air: Scalar
    sheet: Scalar  # 1 where it is swash, and 0 where it is sea


def _wavelength(sea: Sea) -> Scalar:
    """In deep water."""
    return sea.gravity * sea.period**2 / math.tau


def _frothing(sea: Sea) -> Scalar:
    """Small waves trap little air."""
    return saturate(1.8 * sea.height) * sea.foaming


@formula
def open_share(room: Scalar, wavelength: Uniform[Scalar]) -> Scalar:
    """Of the height of an open sea's wave, what is left near land. The train has the rest."""
    return saturate(room * (_ROOM / 2 / wavelength) - 0.5)


@formula
def beach_at(place: Vector, site: Site, sea: Uniform[Sea]) -> Beach:
    wavelength = _wavelength(sea)
    still = sea.level - site.bed
    height = sea.height * site.exposure * sqrt(1 - open_share(site.room, wavelength) ** 2) + _TINY
    run_up = minimum(site.slope * sqrt(height * wavelength), RUN_UP * height)  # Hunt (1959)
    climb = site.inland * sqrt(sea.gravity * sea.height / 2) * site.slope * 0.7
    set_up = minimum(_SET_UP * run_up, 0.2 * height) * saturate(1 - still / (1.5 * height))
    set_up *= saturate(2 - 2 * maximum(climb, -still) / run_up)
    depth = maximum(still + set_up, _TINY)
    # Linear theory, as series in the depth over the deep-water wavelength.
    felt = maximum(depth, (depth + sea.height) / 2)
    deep = minimum(felt * (math.tau / wavelength), 1.6)
    growth = (1 + deep * (1 / 4 + deep * (13 / 228))) / sqrt(sqrt(4 * deep))
    speed = sqrt(deep * (sea.gravity * wavelength / math.tau)) * (1 - deep * (1 / 6 - deep / 90))
    plan, cycles = place / wavelength, (sea.seconds - site.delay) / sea.period
    early = _wavy(plan, cycles, (0.5, 1.9, 0.83), (2.1, -4.3, 1.9), (-9.7, 5.1, 2.7))
    ragged = _wavy(plan, cycles, (23, 17, 2.3), (-29, 47, 4.1), (101, 53, 5.3))
    cycles += dot(early, vector(0.1, 0.025, 0.008))
    frayed = _wavy(plan, cycles, (167, -89, 3.3), (-283, 131, 7.1), (509, 347, 11.3))
    cycles += dot(ragged, vector(0.02, 0.013, 0.009)) * saturate(2.4 * height / depth - 1.35)
    cycles += dot(frayed, vector(0.007, 0.005, 0.003)) * saturate(2.4 * height / depth - 1.7)
    torn = dot(ragged, vector(0.3, 0.35, 0.45)) + dot(frayed, vector(0.4, 0.35, 0.2))
    # A crest runs ahead of its wave, which is what steepens the face.
    cycles += 0.11 * saturate(0.68 * height * growth / (BREAKING * depth)) ** 2
    return Beach(plan, height, height * growth, run_up, set_up, depth, speed, cycles, torn, climb)


def _wavy(plan: Vector, number: Scalar, *waves: tuple[float, float, float]) -> Vector:
    """Three sines. Each wave is its radians in a wavelength along x and y, and in a crest."""
    east, north, onward = (vector(*each) for each in zip(*waves, strict=True))
    return sin(east * plan.x + north * plan.y + onward * number)


@formula
def _size_of_crest(plan: Vector, number: Scalar) -> Scalar:
    """Over the significant height. Its mean square is a half, as in a sea, and it comes in sets."""
    sets = _wavy(plan, number, (0.3, -0.2, 0.86), (1.3, 2.9, 2.4), (-5.9, 3.7, 4.0))
    peaks = _wavy(plan, number, (9.1, 7.3, 1.3), (-13, 19, 5.1), (37, -23, 2.9))
    return 0.68 + dot(sets, vector(0.2, 0.13, 0.1)) + dot(peaks, vector(0.07, 0.045, 0.025))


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
    free = beach.shoaled * _size_of_crest(beach.plan, number)
    # Its face takes its shape from the depth under its top.
    under = beach.depth + slope * beach.speed * sea.period * clamp(lead, -0.03, 0.12)
    excess = free / (BREAKING * maximum(under, _TINY))
    height = minimum(free, beach.depth * mix(BREAKING, _BORE, saturate(excess - 1.2)))
    fall = sqrt(2 * free / sea.gravity) * beach.speed * slope  # m of depth that it loses meanwhile
    flight = (free / BREAKING - under) / (2.1 * fall) + 0.35
    white = mix(saturate((excess - 0.94) * 6), saturate((flight - 0.92) * 4), plunging)
    width = height * mix(mix(2.2, 1.1, plunging), 1.8, white) / (beach.speed * sea.period)
    steep = saturate(excess) ** 3
    face = 1 / mix(2, 1 / clamp(maximum(width, blur), _TINY, 0.5), steep)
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
    frothing = _frothing(sea)
    roller = maximum(roller, feathered)
    foam = maximum(0.93 * roller, 1 - (1 - 0.9 * left) * (1 - old)) * frothing
    air = (0.75 * roller + 0.55 * last.white * until**3 + old) * frothing
    air *= saturate(2.2 * beach.depth / beach.height - 0.25)

    # A lip is the top of the face, thrown on a parabola. Its tip has flown the longest.
    is_face = since > 0.5
    flight = where(is_face, coming.flight, last.flight)
    across = where(is_face, down, -since / last.face)
    top = where(is_face, coming.height, last.height)
    flown = saturate(flight) * saturate(minimum((across + 0.75) / 0.97, (0.62 - across) / 0.4))
    curl = plunging * saturate(3 * (1.4 - flight)) * saturate(3 - 12 * grain / (top + _TINY))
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


class _Sheet(Record):
    reach: Scalar  # m over the still level, of its front now
    depth: Scalar  # m, and below 0 past that front
    speed: Scalar
    foam: Scalar
    shine: Scalar


@formula
def _sheet_of_wave(
    beach: Beach, number: Scalar, climb: Scalar, slope: Scalar, grain: Scalar, sea: Uniform[Sea]
) -> _Sheet:
    """The swash of one wave. Its front rises and falls as a stone thrown up the beach would."""
    lobes = _wavy(beach.plan, number, (31, 19, 2.2), (-43, 71, 3.9), (151, 97, 5.6))
    fingers = _wavy(beach.plan, number, (-271, 193, 1.7), (563, 311, 4.3), (-419, 1291, 6.1))
    size = 1 + dot(lobes, vector(0.11, 0.06, 0.032)) + dot(fingers, vector(0.017, 0.009, 0.004))
    size *= sqrt(_size_of_crest(beach.plan, number))
    top, age = beach.run_up * size, (beach.cycles - number) * sea.period
    uprush = clamp(0.8 * sqrt(2 * top / sea.gravity) / slope, 0.25 * sea.period, 0.5 * sea.period)
    late = age / uprush - 1
    ebb = maximum(late / _BACKWASH, 0)
    reach = top * (1 - maximum(-late, ebb) ** 2)
    gap, fresh = reach - climb, saturate(0.75 - 0.9 * late)
    front = clamp(gap / (slope * maximum(0.16 * beach.height, 1.5 * grain)), -1, 1)
    depth = gap * mix(0.1, 0.22, fresh) + front * (0.03 * beach.height * fresh**2 + 0.004 * grain)
    speed = where(late < 0, -late, -0.6 * minimum(ebb, 1) / _BACKWASH) * 2 * top / (uprush * slope)

    behind = maximum(gap, 0) / (slope * (beach.height * (0.16 + 1.0 * fresh**3) + grain))
    foam = saturate(1.25 * exp(-behind)) * saturate(1 - 1.5 * ebb)
    foam = 1 - (1 - foam) * (1 - 0.55 * exp(-age / (0.45 * sea.period)))
    drained = age - uprush * (1 + _BACKWASH * sqrt(saturate(1 - climb / top)))
    was_covered = saturate((top - climb) / (slope * (0.1 * beach.height + grain)))
    has_come = saturate(maximum(gap * 1e3, late * 1e3))
    shine = exp(-maximum(drained, 0) / _SHINE) * saturate(3 - age / sea.period)
    return _Sheet(reach, depth, speed, foam, shine * was_covered * has_come)


def _climb_to(beach: Beach, rise: Scalar) -> Scalar:
    """Swash spends itself on level ground too, and not only by its `rise` over the still level."""
    return maximum(rise, beach.climb + 2 * minimum(rise, 0) - 0.05 * beach.height)


@formula
def dampness(beach: Beach, rise: Scalar, rocky: Scalar, sea: Uniform[Sea]) -> Scalar:
    """From 1 where the highest waves keep the ground wet, to below 0 where none come.

    It also fades out under water, where the water's own colour takes over.
    """
    cusps = _wavy(beach.plan, scalar(0.4), (27, 23, 2.2), (-47, 61, 3.9), (131, 107, 5.6))
    top = mix(beach.run_up * 1.2, maximum(beach.run_up, 1.35 * beach.height), rocky)
    top *= 1 + dot(cusps, vector(0.06, 0.03, 0.012))
    under = 1.3 + 1.5 * rise / (sea.height + _TINY)
    return minimum(
        9 * (1 - _climb_to(beach, rise) / top), where(rise < 0, under, 1.3 + 9 * rise / top)
    )


@formula
def swash_at(beach: Beach, site: Site, ground: Scalar, grain: Scalar, sea: Uniform[Sea]) -> Swash:
    """`ground` is the height of the sand, which may be more exact than the site's bed."""
    rise, number = ground - sea.level, floor(beach.cycles)
    climb = _climb_to(beach, rise)
    new, old, older = (
        _sheet_of_wave(beach, number - back, climb, site.slope, grain, sea) for back in range(3)
    )
    is_new = (new.depth > 0) | (new.depth > old.depth)
    depth, reach = maximum(new.depth, old.depth), maximum(new.reach, old.reach)
    surface = minimum(rise, maximum(reach, 0) + 0.05 * beach.height) + depth
    # The foam of each sheet rides up with it, and the backwash draws it out.
    carried = maximum(where(is_new, new.reach, old.reach), 0) / site.slope
    foam = where(is_new, new.foam, old.foam) * _frothing(sea)
    shine = maximum(maximum(new.shine, old.shine), older.shine)
    speed = where(is_new, new.speed, old.speed)
    return Swash(sea.level + surface, speed, 0.42 * carried, saturate(foam), shine)


@formula
def _rafts(place: Vector, sea: Uniform[Sea]) -> Scalar:
    """About ±1. Eddies gather old foam into rafts, and open clear water between them."""
    clock = sea.seconds / sea.period
    bent = place + _wavy(place, clock, (0.11, 0.37, 0.7), (-0.43, 0.13, 0.9), (0.5, 0.5, 0)) * 2.6
    broad = _wavy(bent, clock, (0.23, 0.09, 1.1), (-0.13, 0.31, 0.6), (0.47, -0.29, 1.7))
    fine = _wavy(bent, clock, (0.83, 0.41, 1.9), (-0.67, 0.97, 2.3), (1.7, -0.53, 2.9))
    return dot(broad, vector(0.45, 0.4, 0.4)) + dot(fine, vector(0.3, 0.27, 0.2))


@formula
def surf_of(beach: Beach, site: Site, breakers: Breakers, swash: Swash, sea: Uniform[Sea]) -> Surf:
    """Whichever is higher shows, and the two blend where they are nearly level."""
    open_surface = sea.level + breakers.rise
    sheet = saturate(0.5 + (swash.surface - open_surface) / (0.12 * beach.height))
    sheet *= saturate(3 - 4 * beach.depth / beach.height)
    sheet = maximum(sheet, saturate(1 - 25 * beach.depth / beach.height))
    flow = site.heading * mix(breakers.speed, swash.speed, sheet)
    ashore = saturate(1 - 1.3 * beach.depth / beach.height)
    shift = site.heading * (breakers.shift + swash.shift * ashore)
    foam = mix(breakers.foam, swash.foam, sheet)
    highest = where(beach.depth < beach.height, maximum(open_surface, swash.surface), open_surface)
    rafts = _rafts((beach.plan - shift / _wavelength(sea)) * _RAFTS, sea)
    foam, air = (
        foam ** maximum(1.22 - 0.95 * rafts, 0.5),
        breakers.air * (1 - sheet) * (1 + 0.55 * rafts),
    )
    return Surf(highest, flow, shift, foam, saturate(air), sheet)


@formula
def surf_at(place: Vector, site: Site, grain: Scalar, sea: Uniform[Sea]) -> Surf:
    """On the chart's own bed."""
    beach = beach_at(place, site, sea)
    breakers, swash = (
        breakers_at(beach, site, grain, sea),
        swash_at(beach, site, site.bed, grain, sea),
    )
    return surf_of(beach, site, breakers, swash, sea)
