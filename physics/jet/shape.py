"""The stream and the drops that packets stand for, at any time."""

import math
from dataclasses import dataclass, fields

import numpy as np

from ...formula.functions import Uniform, formula
from ...formula.maths import (
    across,
    clamp,
    cos,
    cross,
    dot,
    fract,
    length,
    maximum,
    minimum,
    mix,
    random,
    saturate,
    sin,
    sqrt,
    unit,
    where,
)
from ...formula.numeric import run
from ...formula.values import (
    Condition,
    Index,
    Record,
    Scalar,
    Table,
    Vector,
    condition,
    scalar,
    vector,
)
from ..arrays import Array, expand
from ..barriers import barrier_of, passage
from ..hits import MISS, SOLID
from .arc import Launch, Motion, arc, coast, fall, launch_of
from .packets import Packet
from .surrounds import SPLASH_DRAG
from .tracing import MAX_LATENESS

CURVE_SAMPLES = 64  # of each over-life curve
RINGS = 8  # segments of stream in a packet
FADE_SHARE = 0.25  # of the lifetime, over which a miss fades out
STREAM_END = 1.3  # times the breakup age, where the last of the stream has pinched off
DROPS_START = 0.6  # times the breakup age, where drops begin to show
BULGE_RATES = vector(53, 97, 151)  # Hz at the nozzle
WOBBLE_RATES = vector(31, 43, 71)
SLUG_RATES = vector(13.3, 29.1, 67.7)
SIZE_FALLOFF = -0.8  # the exponent of a small drop's size, by its rank over the main drops
SPLASH_FINE_SPEED = 1.6  # how much faster than the main drops the finest leave a splash
SKIMMING = 0.3  # share of the splash that runs along the surface
SLOWEST_CLOSING = 0.1  # m/s; a drop that nears its plane more slowly is taken to be this fast


class Curves(Table):
    """Size and opacity as x and y, in the rows of `flat_curves`."""

    attribute = "curves"


class Piece(Record):
    """The shares of a packet between which it is stream."""

    head: Scalar
    tail: Scalar


class Water(Record):
    """A drop, or the centre of a ring of the stream."""

    position: Vector
    velocity: Vector
    radius: Scalar  # 0 if it does not show
    opacity: Scalar
    leeway: Scalar  # s of straight motion, either way, that keep clear of the nozzle and the hit
    is_splash: Condition


class Ring(Record):
    water: Water
    age: Scalar
    width: Scalar  # the radius without bulges, pinching or fading
    froth: Scalar  # from 0 at the nozzle to 1 at the breakup
    left_at: Scalar  # the time, which goes with the water


class Drop(Record):
    """What chance gave one drop."""

    launch: Launch
    direction: Vector  # in a cube from −1 to 1
    reach: Scalar  # from 0 to 1: how far it strays, and how far it splashes
    radius: Scalar
    lag: Scalar  # s after the packet's middle that it left the nozzle
    age: Scalar


@formula
def height_over_hit(packet: Packet, position: Vector, since_hit: Scalar) -> Scalar:
    """Over the plane that was hit, which keeps the velocity that it had."""
    return dot(position - packet.hit_point - packet.hit_velocity * since_hit, packet.hit_normal)


def hits(packet: Packet) -> Condition:
    return packet.kind > MISS


def is_sheet(packet: Packet) -> Condition:
    return length(packet.across) > 0


def is_thread(packet: Packet) -> Condition:
    return fract(packet.strand) > 0.25


@formula
def splat_radius(packet: Packet) -> Scalar:
    """0 unless it lands on a solid as a stream or as slugs."""
    is_whole = packet.flight < STREAM_END * packet.breakup + 0.5 * packet.slugs
    spreads = is_whole & (abs(packet.kind - SOLID) < 0.5) & (packet.splash > 0)
    edge = length(packet.ledge)
    room = where(edge > 0, maximum(edge, 3 * packet.diameter), packet.splat)
    return where(spreads, minimum(packet.splat, room), 0)


def _chance(packet: Packet, rank: Index, draw: int) -> Vector:
    return random(rank, 3 * packet.seed + draw)


@formula
def _fade(packet: Packet, age: Scalar) -> Scalar:
    return saturate((1 - age / packet.lifetime) / FADE_SHARE)


def _over_life(curves: Curves, progress: Scalar, first_row: int) -> Vector:
    return curves.row(saturate(progress) * (CURVE_SAMPLES - 1) + (first_row + 0.5))


@formula
def _look_in_flight(packet: Packet, age: Scalar, curves: Curves) -> Vector:
    """Size and opacity, as x and y."""
    return _over_life(curves, age / (packet.life + 1e-6), 0) * _fade(packet, age)


@formula
def stream_piece(packet: Packet, now: Uniform[Scalar]) -> Piece:
    elapsed = now - packet.birth
    oldest = minimum(packet.flight, STREAM_END * packet.breakup + packet.slugs)
    return Piece(saturate((elapsed - oldest) / packet.span), saturate(elapsed / packet.span))


@formula
def has_stream(packet: Packet, now: Uniform[Scalar]) -> Condition:
    piece = stream_piece(packet, now)
    return (piece.tail > piece.head) & (packet.diameter > 0)


@formula
def stream_share(packet: Packet, along: Scalar, now: Uniform[Scalar]) -> Scalar:
    """`along` runs from 0 to 1 over the part of the packet that is stream."""
    piece = stream_piece(packet, now)
    return mix(piece.head, piece.tail, along)


@formula
def stream_ring(packet: Packet, share: Scalar, now: Uniform[Scalar], curves: Curves) -> Ring:
    left_at = packet.birth + share * packet.span
    age = maximum(now - packet.birth - share * packet.span, 0)
    launch = launch_of(packet, share, vector(0, 0, 0))
    motion = arc(packet, launch, age)

    # The same flow passes every ring, so the stream thins as it speeds up.
    thinning = sqrt(length(launch.velocity) / (length(motion.velocity) + 1e-6))
    width = minimum(thinning, 1.4) * packet.diameter / 2
    ripeness = minimum(age / packet.breakup, STREAM_END)
    froth = ripeness * (0.3 + 0.7 * ripeness)
    beat = left_at + 0.618 * packet.strand + where(is_thread(packet), 7.3 * packet.order, 0)
    bulge = dot(sin(math.tau * fract(beat * BULGE_RATES)), vector(1, 1, 1))
    wobble = sin(math.tau * fract(beat * WOBBLE_RATES))
    torn = maximum(age - 0.8 * packet.breakup, 0)
    pinch = saturate(torn / ((STREAM_END - 0.8) * packet.breakup + packet.slugs))
    look = _look_in_flight(packet, age, curves)

    # Water gathers in the bulges, and the necks between them draw out and part.
    has_slugs = packet.slugs > 0
    lumps = sin(math.tau * fract(beat * SLUG_RATES) + 1.3 * wobble)
    lump = dot(lumps, vector(0.3, 0.4, 0.5)) + 0.13 * bulge
    parting = saturate(froth * torn * 6)
    slug = sqrt(saturate(1 - parting * (0.62 + 0.7 * pinch - lump))) * (1 + 0.35 * parting * lump)
    ends = where(is_thread(packet), sqrt(saturate(5 * minimum(share, 1 - share))), 1)
    girth = where(has_slugs, slug * ends * (1 - pinch**8), 1 - pinch**2)
    stray = where(has_slugs, where(is_thread(packet), 0.05, 0.22) * packet.scatter * torn, 0)
    sway = wobble * (0.35 * width * froth) + (lumps + 0.2 * wobble) * stray
    is_round = ~is_sheet(packet)

    position = motion.position + where(is_round, sway, 0)
    radius = (
        width * where(is_round, maximum(1 + 0.22 * froth * bulge, 0) * girth, thinning) * look.x
    )
    leeway = minimum(age, packet.flight - age)
    opacity = look.y * where(is_round, 1, 1 - pinch**2)
    water = Water(position, motion.velocity, radius, opacity, leeway, condition(False))
    return Ring(water, age, width + stray / 3, froth, left_at)


@formula
def on_the_strip(packet: Packet, ring: Ring, side: Scalar) -> Vector:
    """`side` runs from −1 to 1. Folds go by the place along the lip, so that strips meet."""
    offset, along = packet.across * side, unit(packet.across)
    lip = dot(packet.origin + offset, along)
    folds = sin(lip * vector(9, 23, 53) + 2 * sin(ring.left_at * vector(7.1, 11.3, 19.7) + 3 * lip))
    flaps = sin(ring.left_at * vector(23, 41, 67) + 2.5 * folds)
    height = (
        dot(folds + flaps, vector(0.5, 0.3, 0.15)) * 0.07 * minimum(packet.slugs, 1) * ring.age**2
    )
    outward = unit(cross(along, ring.water.velocity))
    sway = dot(flaps, vector(0.2, 0.1, 0.05)) * 0.1 * minimum(packet.slugs, 1) * ring.age**2
    # No lip is even. Where more water comes over, it flies further and draws its neighbours in.
    ropes = lip * vector(2.9, 6.7, 12.1) + sin(ring.left_at * vector(1.1, 1.9, 3.1)) * 0.5
    uneven = minimum(packet.slugs, 1) * minimum(ring.age, 0.8) * minimum(10 * packet.diameter, 0.5)
    height += dot(sin(ropes), vector(0.35, 0.25, 0.12)) * uneven
    sway += dot(cos(ropes), vector(0.3, 0.15, 0.06)) * uneven * minimum(ring.age, 0.8)
    return ring.water.position + offset + outward * height + along * sway


@formula
def drop_of(packet: Packet, rank: Index, now: Uniform[Scalar]) -> Drop:
    """The larger drops have the lower ranks."""
    share, jitter, reach = _chance(packet, rank, 0)
    direction = 2 * _chance(packet, rank, 1) - 1
    smallness = maximum((rank + jitter) / packet.main_drops, 1) ** SIZE_FALLOFF
    radius = packet.drop_size * smallness * (0.425 + 0.15 * jitter)
    stray = unit(direction) * (packet.scatter * reach * (1 - 0.5 * smallness))
    born = packet.birth + share * packet.span
    lag = (share - 0.5) * packet.span
    launch = launch_of(packet, share, stray)
    origin = launch.origin + packet.across * (2 * fract(37 * reach) - 1)
    return Drop(Launch(origin, launch.velocity, stray), direction, reach, radius, lag, now - born)


@formula
def landing_age(packet: Packet, drop: Drop) -> Scalar:
    """When the drop's own path touches its packet's plane. A miss has no normal, so no delay."""
    flight = packet.flight
    due = arc(packet, drop.launch, flight)
    closing = maximum(dot(packet.hit_velocity - due.velocity, packet.hit_normal), SLOWEST_CLOSING)
    gap = height_over_hit(packet, due.position, drop.lag) - where(hits(packet), drop.radius, 0)
    return flight + clamp(gap / closing, -flight, MAX_LATENESS * flight)


@formula
def flying(packet: Packet, drop: Drop, motion: Motion, lands_at: Scalar, curves: Curves) -> Water:
    look = _look_in_flight(packet, drop.age, curves)
    ripe = saturate((drop.age / packet.breakup - DROPS_START) / (1 - DROPS_START))
    # Until they have pinched off, slugs hold the water of the largest drops.
    freed = saturate((drop.age - packet.breakup) / (packet.slugs + 1e-6))
    most = where(packet.slugs > 0, packet.drop_size * (0.1 + 0.5 * freed), drop.radius)
    radius = where(drop.age < lands_at, minimum(drop.radius, most) * look.x * ripe, 0)
    leeway = minimum(drop.age, lands_at - drop.age)
    return Water(motion.position, motion.velocity, radius, look.y, leeway, condition(False))


@formula
def _rebound(packet: Packet, drop: Drop, incoming: Vector, radius: Scalar, luck: Vector) -> Vector:
    """The velocity at which a drop leaves the surface, relative to that."""
    normal, outward, lift = packet.hit_normal, luck.x, luck.y
    relative = incoming - packet.hit_velocity
    impact = maximum(-dot(relative, normal), 0)
    along = relative + normal * impact
    ring = unit(across(drop.direction, normal))

    # Head-on, all the speed goes into the ring; at a grazing angle most of it carries on.
    into_water = packet.kind > SOLID
    agility = mix(SPLASH_FINE_SPEED, 1, 2 * radius / packet.drop_size)
    push = impact * (0.5 + 0.5 * packet.splash) * agility
    ring_speed = push * (0.08 + 0.42 * outward**2) * where(into_water, 0.6, 1)
    lift_speed = where(lift < SKIMMING, 0, push * 0.45 * lift**2 * (1.2 - outward))
    onward = (0.15 + 0.5 * drop.reach) * where(into_water, 0.4, 1)
    return ring * ring_speed + normal * lift_speed + along * onward


@formula
def splashing(
    packet: Packet,
    rank: Index,
    drop: Drop,
    landing: Motion,
    lands_at: Scalar,
    curves: Curves,
) -> Water:
    normal, carried, gravity = packet.hit_normal, packet.hit_velocity, packet.gravity
    luck = _chance(packet, rank, 2)
    landed_radius = drop.radius * _fade(packet, lands_at)
    thrown = _rebound(packet, drop, landing.velocity, landed_radius, luck)
    age = drop.age - lands_at
    a, b = coast(scalar(SPLASH_DRAG), age), fall(scalar(SPLASH_DRAG / 2), age)
    rim = unit(across(thrown, normal)) * (splat_radius(packet) * saturate(1.25 - 1.3 * luck.y))
    position = landing.position + rim + carried * age + thrown * a.distance + gravity * b.distance
    velocity = carried + thrown * a.speed + gravity * b.speed

    skims = luck.y < SKIMMING
    lasts = packet.splash_time * (0.4 + 0.6 * drop.reach) * where(skims, 0.5, 1) + 1e-6
    look = _over_life(curves, age / lasts, CURVE_SAMPLES)
    # The rim of a sheet sheds only small drops.
    largest = where(splat_radius(packet) > 0, 0.035 * packet.splat, landed_radius)
    radius = minimum(landed_radius, largest) * look.x * (0.85 - 0.45 * luck.x)

    # What has sunk into the surface slides on it if it skims, and is else soon gone.
    height = height_over_hit(packet, position, drop.age + drop.lag - packet.flight)
    sunk = maximum(radius - height, 0)
    # Past a ledge it falls, by the square of the time since then.
    ledge, hit = packet.ledge, packet.hit_point + carried * age
    edge = dot(ledge, ledge)
    fallen = saturate(1 - edge / maximum(dot(position - hit, ledge), 1e-12)) * where(edge > 0, 1, 0)
    aside = across(position - hit, normal)
    is_held = (skims | (sunk < 0.02)) & ((edge < 1e-12) | (dot(aside, aside) < edge))
    position = position + normal * (sunk * (1 - fallen**2))
    held = where(sunk > 0, minimum(dot(velocity, normal), 0) * (1 - fallen), 0)
    velocity = velocity - normal * held
    has_ground = dot(landing.position - packet.hit_point, ledge) < 2 * edge + 1e-12
    lives = hits(packet) & has_ground & (luck.z < packet.splash) & (age > 0) & (age < lasts)
    is_clear = is_held | (fallen > 0) | (sunk < 1e-9)
    passed = passage(barrier_of(packet), landing.position, position, -gravity.z * b.distance)
    shows = lives & is_clear & ~passed.is_stopped & (position.z > packet.floor_height + radius)
    leeway = minimum(age, (height + sunk) / (abs(dot(velocity - carried, normal)) + 1e-6))
    return Water(position, velocity, where(shows, radius, 0), look.y, leeway, condition(True))


@formula
def drop_water(packet: Packet, rank: Index, now: Uniform[Scalar], curves: Curves) -> Water:
    """In flight or in a splash. Nodes sort the drops by that first, and take the steps singly."""
    drop = drop_of(packet, rank, now)
    lands_at = landing_age(packet, drop)
    motion = arc(packet, drop.launch, clamp(drop.age, 0, lands_at))
    return where(
        drop.age > lands_at,
        splashing(packet, rank, drop, motion, lands_at, curves),
        flying(packet, drop, motion, lands_at, curves),
    )


def flat_curves() -> Array:
    """(2 × CURVE_SAMPLES, 2): size and opacity, over the flight and then over the splash."""
    return np.ones((2 * CURVE_SAMPLES, 2), np.float32)


@dataclass(frozen=True)
class Points:
    position: Array  # (n, 3)
    velocity: Array  # (n, 3)
    radius: Array  # (n,)
    opacity: Array  # (n,)
    is_splash: Array  # (n,)


def is_stream(packets: Array, now: float) -> Array:
    return run(has_stream, packets, now)


def stream_points(packets: Array, now: float, curves: Array) -> Points:
    """The centres of the rings of the stream, RINGS + 1 for each packet that has any."""
    index, ring = expand((RINGS + 1) * is_stream(packets, now))
    share = run(stream_share, packets[index], ring / RINGS, now)
    rings = run(stream_ring, packets[index], share, now, _as_vectors(curves))
    names = "position", "velocity", "radius", "opacity"
    position, velocity, radius, opacity = (rings[f"water.{name}"] for name in names)
    return Points(position, velocity, radius, opacity, np.zeros(len(ring), bool))


def drop_points(packets: Array, now: float, curves: Array, drop_share: float = 1) -> Points:
    """The drops that show, in flight or in a splash. A share of them keeps the largest."""
    index, rank = expand(np.ceil(packets["drops"] * np.float32(drop_share)).astype(int))
    drops = run(drop_water, packets[index], rank, now, _as_vectors(curves))
    shown = drops["radius"] > 0
    return Points(*(drops[field.name][shown] for field in fields(Points)))


def _as_vectors(curves: Array) -> Array:
    return np.pad(curves, ((0, 0), (0, 1)))
