"""Makes the pieces of a sheet along a rim. Sizes and counts with no source are fitted by eye."""

import math
from typing import NamedTuple

import numpy as np

from ..arrays import Array, dot, length, saturate
from ..drops import CAPILLARITY, WATER_DENSITY
from . import spray
from .conditions import Conditions

_THINNEST, _FINEST_DROP = 0.00035, 0.0011  # m of radius, as surface tension allows
_SHEETS_ACROSS, _DROPS_ACROSS = 70, 55  # a small solid, by their half thickness and their radius
_SHEET_BY_ROOT, _DROP_BY_ROOT = 0.005, 0.016  # √m: those, over the root of a large one's size
_MOST_DOTS, _MOST_DROPS = 12_000, 50_000  # in a crown
_TEARING = 0.5  # of the time that the fastest water rises for, by which its sheet has torn
_RAGGED_WEBERS = 1500, 40_000  # ρ·speed²·size/σ, from a smooth splash to one that shatters
_DROP_COVER = 0.012, 2.2  # of a smooth and a ragged sheet's area, were its drops all the largest


class Throw(NamedTuple):
    """When and how hard a rim throws water, as in `spray.Piece`."""

    age: float
    duration: float
    slowing: float
    size: float  # m, of the solid
    energy: float  # J that the sheet may hold


def raggedness(speed: float, size: float) -> float:
    weber = max(speed**2 * size / CAPILLARITY, 1)
    return float(np.interp(math.log(weber), np.log(_RAGGED_WEBERS), (0, 1)))


def largest_drop(size: float) -> float:
    """m of radius, in the splash of a solid of that size."""
    return max(min(size / _DROPS_ACROSS, _DROP_BY_ROOT * size**0.5), _FINEST_DROP)


def thrown_from(rims: Array, velocities: Array, throw: Throw, now: Conditions) -> Array:
    """A piece from each point of a rim to the next. Both are (2, n, 3): at first and at last."""
    (age, duration, slowing, size, energy), rim, velocity = throw, rims[0], velocities[0]
    pieces, following = np.zeros(len(rim), spray.PIECE), np.arange(1, len(rim) + 1) % len(rim)
    starts = rim, velocity, rims[1] - rim, velocities[1] - velocity
    for name, values in zip(("origin", "velocity", "travel", "change"), starts, strict=True):
        pieces[name], pieces[f"{name}_end"] = values, values[following]
    pieces["age"], pieces["duration"], pieces["slowing"] = age, duration, slowing
    widths, rise = length(rim[following] - rim) + 1e-9, velocities[:, :, 2].max(axis=0)
    pieces["angle_end"] = np.cumsum(widths) / widths.sum() * math.tau
    pieces["angle"][1:] = pieces["angle_end"][:-1]
    pieces["seed"] = spray.seeds_for(len(rim), now.time - age, rim[0])
    pieces["rib_phase"], pieces["rib_drift"] = pieces["seed"][0] // 128 % 60, 1

    # The sheet is as high as it gets before it tears.
    areas = widths * rise * (duration * (1 - slowing / 2) + 0.3 * slowing * rise / now.gravity)
    mean_square = dot(velocity, velocity) * (1 - slowing + slowing**2 / 3)
    affordable = energy / (
        WATER_DENSITY * float(areas @ mean_square) + 1e-30
    )  # m of half thickness
    half = max(min(size / _SHEETS_ACROSS, _SHEET_BY_ROOT * size**0.5, affordable), _THINNEST)
    ragged, drop = raggedness(rise.max(), size), largest_drop(size)
    dots = areas / drop**2 * saturate(np.array(affordable / half)) / 2
    drops = dots * np.interp(ragged, (0, 1), _DROP_COVER) * 2 + 0.9
    for name, count, most in (("dots", dots, _MOST_DOTS), ("drops", drops, _MOST_DROPS)):
        pieces[name] = count * min(most / (count.sum() + 1e-30), 1) * now.settings.splash
    pieces["drop_radius"], pieces["radius"], pieces["ragged"] = drop, half, ragged
    pieces["level"] = pieces["floor"] = rim[:, 2]
    pieces["gravity"] = now.gravity
    pieces["tear_time"] = max(_TEARING * rise.max() / now.gravity, 1e-3)
    return pieces


def volumes_of(pieces: Array) -> Array:
    """m³ of water in each piece of a sheet or a column."""
    return np.asarray(4 * pieces["dots"] * pieces["drop_radius"] ** 2 * pieces["radius"])
