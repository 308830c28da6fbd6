"""Where every flake is, from its index and the weather.

This is the reference. gpu_shaders/snow_flakes.glsl and nodes/snow.py compute the same, and the
tests hold them to it. The constants here reach both by name.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array, length, saturate
from ..hashing import random_vector
from .weather import size_factor

EDGE_FADE = 0.15  # share of the half-size over which flakes fade at a cube's faces
LENS_FADE = 0.4  # m: flakes are gone at this distance from the eye, and whole at twice it
RENEWAL = 0.25  # s that a flake takes to fade out, or in, once in each loop
GUST_RATES = (0.61, 0.53, 0.83)  # rad/s along each axis: periods of about 10 s
GUST_REACH = (1.15, 1.15, 0.25)  # m for each m/s of gusts
SWIRL_WAVES = (0.9, 1.3, 1.1)  # rad/m; each axis is swayed by position along the next
SWIRL_RATES = (1.1, -0.9, 1.4)  # rad/s
SWIRL_REACH = 0.27  # m for each m/s of gusts
MAX_SWIRL = 0.8  # m
FLUTTER_RATES = (3.1, 2.6, 0.0)  # rad/s
FLUTTER_REACH = (1.0, 1.0, 0.0)
SEEDS_A_LAYER = 3
SEEDS = 64 * SEEDS_A_LAYER  # between one `seed` setting and the next


@dataclass(frozen=True)
class Flakes:
    position: Array  # (n, 3)
    velocity: Array  # (n, 3)
    size: Array  # (n,) diameter
    opacity: Array  # (n,)


def flakes_in(row: dict[str, Array], slot: int, count: int, eye: Array, gaze: Array) -> Flakes:
    """One layer, seen from `eye` along the unit vector `gaze`. `row` is from `weather_at`."""
    half, distance, hidden = row[f"box{slot}"]
    scale, opacity, identity = row[f"look{slot}"]
    index, seed = np.arange(count), round(float(row["seed"] * SEEDS + identity * SEEDS_A_LAYER))
    home, traits, phases = (random_vector(index, seed + i).astype(np.float64) for i in range(3))
    chance, rank, renews_at = traits.T

    # In a loop each flake jumps back by one whole loop at its own moment, while it is faded out.
    time, drift, fallen = row["time"], row["drift"], row["fallen"]
    if row["loop_time"] > 0:
        back = (row["loop_share"] > renews_at)[:, None]
        time = time - back * row["loop_time"]
        drift, fallen = drift - back * row["loop_drift"], fallen - back * row["loop_fallen"]
        apart = abs((row["loop_share"] - renews_at + 0.5) % 1 - 0.5)
        opacity = opacity * saturate(apart * row["loop_time"] / RENEWAL)

    powers = chance[:, None] ** np.arange(3)
    down = np.array([0, 0, -1])
    gust, gust_reach = time * np.array(GUST_RATES), row["gusts"] * np.array(GUST_REACH)
    moved = drift + down * (powers * fallen).sum(axis=1)[:, None] + gust_reach * np.sin(gust)
    velocity = row["wind"] + down * (powers @ row["fall"])[:, None]
    velocity = velocity + gust_reach * GUST_RATES * np.cos(gust)

    centre = eye + gaze * distance
    offset = (home + (moved - centre) / (2 * half)) % 1 * 2 - 1
    position = centre + offset * half
    opacity = opacity * saturate((1 - abs(offset).max(axis=1)) / EDGE_FADE)

    swirl = position[:, [1, 2, 0]] * SWIRL_WAVES + time * np.array(SWIRL_RATES)
    swirl_rate = velocity[:, [1, 2, 0]] * SWIRL_WAVES + SWIRL_RATES
    swirl_reach = min(float(row["gusts"]) * SWIRL_REACH, MAX_SWIRL)
    sway_rate = (0.6 + 0.8 * phases[:, 2:]) * FLUTTER_RATES
    sway = 2 * np.pi * phases + time * sway_rate
    sway_reach = row["flutter"] * np.array(FLUTTER_REACH)
    position = position + swirl_reach * np.sin(swirl) + sway_reach * np.sin(sway)
    velocity = velocity + swirl_reach * swirl_rate * np.cos(swirl)
    velocity = velocity + sway_reach * sway_rate * np.cos(sway)

    opacity = opacity * saturate(length(position - eye) / max(hidden * 0.7, LENS_FADE) - 1)
    opacity = opacity * saturate((row["intensity"] * 1.05 - rank) * 20)
    size = row["size"] * scale * size_factor(chance, row["size_variation"])
    return Flakes(position, velocity, size, opacity)
