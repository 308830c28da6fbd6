"""A stir is some water that is pushed up or drawn down at one place, and the foam made there.

Hulls, splashes, jets and rain all disturb the surface by these alone.
"""

from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

import numpy as np

from ..arrays import Array, dot
from ..drops import WATER_DENSITY
from ..hashing import random_vector

_LEVELS = 6  # of ever coarser lattices, for stirs that spread wide
_WAVE_SHARE = 0.02  # of an impact's energy. The rest is lost in eddies and spray
_FOAMING_SPEED = 1.0  # m/s, at which a stream begins to drag air under
_BOILS = 6  # a frame, in a propeller's wash
_SMALLEST_FOAMING = 2e-7  # m³. A lone raindrop leaves no foam


Span: TypeAlias = "slice[int, int, None]"
Inflow = tuple[tuple[Span, Span], Array]  # a part of a window, and what each cell there gains


class Stirs(NamedTuple):
    place: Array  # (2, n)
    volume: Array  # (n,) m³
    spread: Array  # (n,) m: the standard deviation of the bump
    foam: Array  # (n,) m² that it covers
    group: Array  # (n,) those of a group go on one patch

    def take(self, rows: Array) -> "Stirs":
        return Stirs(*(each[..., rows] for each in self))


def join(batches: Iterable[Stirs]) -> Stirs:
    none = Stirs(np.empty((2, 0)), np.empty(0), np.empty(0), np.empty(0), np.empty(0, int))
    return Stirs(*(np.concatenate(each, axis=-1) for each in zip(none, *batches, strict=True)))


def crater_radius(volume: Array, speed: Array, gravity: float) -> Array:
    """Of the hemisphere that falling water has the energy to dig (Engel 1966)."""
    return (2 * volume * speed**2 / (np.pi * gravity)) ** 0.25


def craters(
    place: Array, volume: Array, velocity: Array, seeds: Array, gravity: float, finest: Array
) -> Stirs:
    """Falling water (n, 3) digs a hollow within a rim. `finest` is the least spread that shows."""
    speed = np.sqrt(dot(velocity, velocity))
    radius, chance = crater_radius(volume, speed, gravity), random_vector(seeds, 11)
    spread = np.maximum(radius / 2, finest)
    energy = _WAVE_SHARE * WATER_DENSITY * volume * speed**2 / 2
    # A Gaussian of volume V, less one twice as wide, holds 0.45·ρ·g·V²/(8π·spread²).
    dug = spread * np.sqrt(8 * np.pi * energy / (0.45 * WATER_DENSITY * gravity))
    is_churning = volume > _SMALLEST_FOAMING
    # A steady stream would hold a steady hollow. It is its unsteadiness that makes rings.
    dug *= np.where(is_churning, 2.4 * chance[:, 2] - 0.7, 1)
    place = place[:, :2].T + (chance[:, :2].T - 0.5) * (2 * radius * is_churning)
    foam = is_churning * 1.5 * radius**2 * np.clip(speed / _FOAMING_SPEED / 3 - 1 / 3, 0, 1)
    group = np.zeros(len(volume), int)
    hollow = Stirs(place, -dug, spread, foam / 2, group)
    return join([hollow, Stirs(place, dug, 2 * spread, foam, group)])


def splat(at: Array, amounts: Array, spread: Array, shape: Array) -> Inflow:
    """Spreads amounts over a window, and gives the part that they reach, with its sums.

    `at` (2, n) and `spread` are in cells. Each goes on the two lattices whose quadratic B-splines
    are nearest its spread, and the lattices are then refined into one.
    """
    # Refined from level n, a spline has a variance of 4ⁿ/2 − 1/4. A mix of two levels comes out
    # up to 18% wider than asked.
    fineness = np.clip(np.log2(2 * spread**2 + 0.5) / 2, 0, _LEVELS - 1)
    top = int(np.ceil(fineness.max()))
    block = 1 << top
    low = (np.floor(at.min(axis=1) / block).astype(int) - 3) * block
    size = np.floor((at.max(axis=1) - low) / block).astype(int) + 4
    at = (at - low[:, None]).astype(np.float32)
    sums = np.zeros(size, np.float32)
    for level in range(top, -1, -1):
        share = 1 - abs(fineness - level)
        if len(rows := np.flatnonzero(share > 0)):
            sums += _spline(at[:, rows] / (1 << level), (amounts * share)[rows], sums.shape)
        if level:
            sums = _refined(_refined(sums).T).T
    first, last = np.clip([low, low + sums.shape], 0, shape)
    (x, y), part = map(slice, first, last), map(slice, first - low, last - low)
    return (x, y), sums[*part]


def _spline(at: Array, amounts: Array, shape: tuple[int, ...]) -> Array:
    cell = at.astype(np.intp)
    within = at - np.floor(at)
    before, after = (1 - within) ** 2 / 2, within**2 / 2
    x, y = np.stack([before, 1 - before - after, after], axis=1)
    steps = np.add.outer(np.arange(-1, 2) * shape[1], np.arange(-1, 2))[:, :, None]
    cells, weights = steps + (cell[0] * shape[1] + cell[1]), (x * amounts)[:, None] * y
    return np.bincount(cells.ravel(), weights.ravel(), shape[0] * shape[1]).reshape(shape)


def _refined(sums: Array) -> Array:
    """Twice as many along the first axis, by Chaikin's corner cutting."""
    finer = np.repeat(sums * 0.375, 2, axis=0)
    finer[2::2] += sums[:-1] * 0.125
    finer[1:-1:2] += sums[1:] * 0.125
    return finer


def wash(stream: Array, frame_time: float) -> Stirs:
    """One impact that runs level, from a propeller. It boils up in white lumps astern."""
    speed = float(np.hypot(*stream["velocity"][:2])) + 1e-9
    width = np.sqrt(stream["volume"] / (speed * frame_time))
    astern = stream["velocity"][:2] / speed
    chance = random_vector(np.arange(_BOILS), int(stream["time"] * 997) % 100_000)
    along, aside = chance[:, 0] ** 2 * width * (2 + speed), (chance[:, 1] - 0.5) * width
    place = stream["place"][:2, None] + np.outer(astern, along)
    place += np.outer(astern[::-1] * [1, -1], aside * (1.5 + 0.5 * along / width))
    rise = 0.35 * stream["volume"] * (chance[:, 2] - chance[:, 2].mean())
    foam = 2.2 * width * speed * frame_time * np.clip(speed / _FOAMING_SPEED / 2 - 0.3, 0, 1)
    each = np.ones(_BOILS)
    return Stirs(place, rise, each * width * 0.45, each * foam / _BOILS, np.zeros(_BOILS, int))
