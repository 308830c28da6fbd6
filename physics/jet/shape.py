"""The stream and the drops that packets stand for, at any time.

This is the reference. gpu_shaders/jet_shape.glsl and nodes/jet.py compute the same, and the tests
hold them to it. The constants here reach both by name.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array, dot, expand, length, mix, saturate, unit
from ..hashing import random_vector
from .arc import along_arc, coast, fall
from .packets import MISS, WATER, launch_time
from .tracing import MAX_LATENESS

CURVE_SAMPLES = 64  # of each over-life curve
RINGS = 8  # segments of stream in a packet
FADE_SHARE = 0.25  # of the lifetime, over which a miss fades out
STREAM_END = 1.3  # times the breakup age, where the last of the stream has pinched off
DROPS_START = 0.6  # times the breakup age, where drops begin to show
BULGE_RATES = (53.0, 97.0, 151.0)  # Hz at the nozzle
WOBBLE_RATES = (31.0, 43.0, 71.0)
SIZE_FALLOFF = -0.8  # the exponent of a small drop's size, by its rank over the main drops
SPLASH_DRAG = 2.5  # 1/s
SPLASH_FINE_SPEED = 1.6  # how much faster than the main drops the finest leave a splash
SKIMMING = 0.3  # share of the splash that runs along the surface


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
    head, tail = _stream_ends(packets, now)
    return (tail > head) & (packets["diameter"] > 0)


def stream_points(packets: Array, now: float, curves: Array) -> Points:
    """The centres of the rings of the stream, RINGS + 1 for each packet that has any."""
    elapsed = now - packets["birth"]
    head, tail = _stream_ends(packets, now)
    index, ring = expand((RINGS + 1) * is_stream(packets, now))
    packets = packets[index]
    share = mix(head[index], tail[index], ring / RINGS)
    age = np.maximum(elapsed[index] - share * packets["span"], 0)
    position, velocity = along_arc(packets, age, share)

    # The same flow passes every ring, so the stream thins as it speeds up.
    launch = length(mix(packets["velocity"], packets["velocity_end"], share[:, None]))
    width = np.minimum(np.sqrt(launch / (length(velocity) + 1e-6)), 1.4) * packets["diameter"] / 2
    ripeness = age / packets["breakup"]
    left_at = (packets["birth"] + share * packets["span"])[:, None]
    bulge = np.sin(2 * np.pi * (left_at * BULGE_RATES % 1)).sum(axis=1)
    wobble = np.sin(2 * np.pi * (left_at * WOBBLE_RATES % 1))
    growth = ripeness * (0.3 + 0.7 * ripeness)
    pinch = saturate((ripeness - 0.8) / (STREAM_END - 0.8))
    size, opacity = _over_life(curves, age / (packets["life"] + 1e-6), False).T
    fade = _fade(packets, age)
    radius = width * np.maximum(1 + 0.22 * growth * bulge, 0) * (1 - pinch * pinch) * size * fade
    position = position + wobble * (0.35 * width * growth)[:, None]
    return Points(position, velocity, radius, opacity * fade, np.zeros(len(age), bool))


def drop_points(packets: Array, now: float, curves: Array, drop_share: float = 1) -> Points:
    """The drops that show, in flight or in a splash. A share of them keeps the largest."""
    index, rank = expand(np.ceil(packets["drops"] * np.float32(drop_share)).astype(int))
    packets = packets[index]
    seed = 3 * packets["seed"].astype(np.int64)
    share, jitter, reach = random_vector(rank, seed).T
    direction = 2 * random_vector(rank, seed + 1) - 1

    smallness = np.maximum((rank + jitter) / packets["main_drops"], 1) ** SIZE_FALLOFF
    radius = packets["drop_size"] * smallness * (0.425 + 0.15 * jitter)
    stray = unit(direction) * (packets["scatter"] * reach * (1 - 0.5 * smallness))[:, None]
    born = packets["birth"] + share * packets["span"]
    age = now - born
    lands_at = _landing_age(packets, share, stray, radius, born)
    flown = np.clip(age, 0, lands_at)
    position, velocity = along_arc(packets, flown, share, stray)

    size, opacity = _over_life(curves, flown / (packets["life"] + 1e-6), False).T
    fade = _fade(packets, flown)
    ripe = saturate((flown / packets["breakup"] - DROPS_START) / (1 - DROPS_START))
    flying = Points(position, velocity, radius * size * fade * ripe, opacity * fade, age < -np.inf)

    splashing = _splash(
        packets, position, velocity, radius * fade, now, age - lands_at, direction, curves,
        random_vector(rank, seed + 2), reach,
    )  # fmt: skip
    landed = age > lands_at
    shown = np.where(landed, splashing.radius, flying.radius) > 0
    return Points(
        *(
            np.where(landed, after.T, before.T).T[shown]
            for before, after in zip(vars(flying).values(), vars(splashing).values(), strict=True)
        )
    )


def _stream_ends(packets: Array, now: float) -> tuple[Array, Array]:
    """The shares of each packet between which it is stream."""
    elapsed = now - packets["birth"]
    oldest = np.minimum(packets["flight"], STREAM_END * packets["breakup"])
    return saturate((elapsed - oldest) / packets["span"]), saturate(elapsed / packets["span"])


def _over_life(curves: Array, progress: Array, is_splash: bool) -> Array:
    sample = (saturate(progress) * (CURVE_SAMPLES - 1) + 0.5).astype(int)
    return curves[sample + CURVE_SAMPLES * is_splash]


def _fade(packets: Array, age: Array) -> Array:
    return saturate((1 - age / packets["lifetime"]) / FADE_SHARE)


def _height(packets: Array, position: Array, time: Array | float) -> Array:
    """Over the plane that was hit, which keeps the velocity that it had."""
    moved = packets["hit_velocity"] * (time - launch_time(packets) - packets["flight"])[:, None]
    return dot(position - packets["hit_point"] - moved, packets["hit_normal"])


def _landing_age(packets: Array, share: Array, stray: Array, radius: Array, born: Array) -> Array:
    """When each drop's own path touches its packet's plane. A miss has no normal, so no delay."""
    flight = packets["flight"]
    position, velocity = along_arc(packets, flight, share, stray)
    closing = np.maximum(dot(packets["hit_velocity"] - velocity, packets["hit_normal"]), 0.1)
    gap = _height(packets, position, born + flight) - radius * (packets["kind"] != MISS)
    return flight + np.clip(gap / closing, -flight, MAX_LATENESS * flight)


def _splash(
    packets: Array,
    start: Array,
    incoming: Array,
    radius: Array,
    now: float,
    age: Array,
    direction: Array,
    curves: Array,
    chance: Array,
    reach: Array,
) -> Points:
    outward, lift, luck = chance.T
    normal, strength = packets["hit_normal"], packets["splash"]
    relative = incoming - packets["hit_velocity"]
    impact = np.maximum(-dot(relative, normal), 0)
    along = relative + normal * impact[:, None]
    ring = unit(direction - normal * dot(direction, normal)[:, None])

    # Head-on, all the speed goes into the ring; at a grazing angle most of it carries on.
    skims = lift < SKIMMING
    into_water = packets["kind"] == WATER
    agility = mix(SPLASH_FINE_SPEED, 1, 2 * radius / packets["drop_size"])
    throw = impact * (0.5 + 0.5 * strength) * agility
    thrown = (
        ring * (throw * (0.08 + 0.42 * outward * outward) * (1 - 0.4 * into_water))[:, None]
        + normal * (throw * 0.45 * lift * lift * (1.2 - outward) * ~skims)[:, None]
        + along * ((0.15 + 0.5 * reach) * (1 - 0.6 * into_water))[:, None]
    )
    age = np.maximum(age, 0)
    a, da = (value[:, None] for value in coast(SPLASH_DRAG, age))
    b, db = (value[:, None] for value in fall(SPLASH_DRAG / 2, age))
    position = start + packets["hit_velocity"] * age[:, None] + thrown * a + packets["gravity"] * b
    velocity = packets["hit_velocity"] + thrown * da + packets["gravity"] * db

    lasts = packets["splash_time"] * (0.4 + 0.6 * reach) * np.where(skims, 0.5, 1) + 1e-6
    size, opacity = _over_life(curves, age / lasts, True).T
    radius = radius * size * (0.85 - 0.45 * outward)
    sunk = np.maximum(radius - _height(packets, position, now), 0)
    position = position + normal * sunk[:, None]
    velocity = velocity - normal * (np.minimum(dot(velocity, normal), 0) * (sunk > 0))[:, None]
    shows = (packets["kind"] != MISS) & (luck < strength) & (age < lasts)
    shows &= (skims | (sunk < 0.02)) & (position[:, 2] > packets["floor_height"] + radius)
    return Points(position, velocity, radius * shows, opacity, np.ones(len(age), bool))
