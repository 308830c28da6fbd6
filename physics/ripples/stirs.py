"""A stir is some water that is pushed up, drawn down or dragged at one place, with its foam.

Hulls, splashes, jets and rain all disturb the surface by these alone. Constants and shapes with no
other source are fitted by eye.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

import numpy as np

from ..arrays import Array, dot
from ..drops import WATER_DENSITY
from ..hashing import random_vector
from ..impacts import ImpactKind

_LEVELS = 6  # of ever coarser lattices, for stirs that spread wide
_WAVE_SHARE = 0.02  # of an impact's energy. The rest is lost in eddies and spray
_FOAMING_SPEED = 1.0  # m/s, at which a stream begins to drag air under
_ENTRAINED = 0.15  # of a jet's velocity, that the surface round its crater takes on
_WASH_AT_SURFACE = 0.5  # likewise, over a propeller
_SHOWERED = 0.15  # of the square of the spread of a landing of spray, that it makes white
_THINNEST_SHOWER = 0.02  # m of spray that must fall on the water to make it white
_DEEP_AIR = 16  # times the area that a jet makes white, under which it drives air
_BOILS = 6  # a frame, in a propeller's wash
_SMALLEST_FOAMING = 2e-7  # m³. A lone raindrop leaves no foam


Span: TypeAlias = "slice[int, int, None]"
Inflow = tuple[tuple[Span, Span], Array]  # a part of a window, and what each cell there gains


class Stirs(NamedTuple):
    place: Array  # (2, n)
    volume: Array  # (n,) m³
    spread: Array  # (n,) m: the standard deviation of the bump
    foam: Array  # (n,) m² that it covers
    air: Array  # (n,) m² under which it clouds the water
    crest: Array  # (n,) m² that is white at this frame alone
    dragged: Array  # (n,) m² of the surface that it brings to...
    velocity: Array  # (2, n) ...this velocity
    group: Array  # (n,) those of a group go on one patch

    @classmethod
    def of(cls, place: Array, volume: Array, spread: Array, foam: Array, air: Array) -> "Stirs":
        """Stirs that have no crest and drag nothing, all in the first group."""
        still = 0 * volume, 0 * volume, 0 * place, np.zeros(len(volume), int)
        return cls(place, volume, spread, foam, air, *still)

    def take(self, is_wanted: Array) -> "Stirs":
        rows = np.flatnonzero(is_wanted)
        return self if len(rows) == len(is_wanted) else Stirs(*(e.take(rows, -1) for e in self))

    def scaled(self, volume: Array | float, foam: float) -> "Stirs":
        white = {"foam": self.foam * foam, "air": self.air * foam, "crest": self.crest * foam}
        return self._replace(volume=self.volume * volume, **white)

    def of_group(self, group: Array | int) -> "Stirs":
        return self._replace(group=self.group * 0 + group)


def join(batches: Iterable[Stirs]) -> Stirs:
    none = Stirs.of(np.empty((2, 0)), *np.empty((4, 0)))
    return Stirs(*(np.concatenate(each, axis=-1) for each in zip(none, *batches, strict=True)))


def crater_radius(volume: Array, speed: Array, gravity: float) -> Array:
    """Of the hemisphere that falling water has the energy to dig (Engel 1966)."""
    return (2 * volume * speed**2 / (np.pi * gravity)) ** 0.25


def craters(impacts: Array, seeds: Array, gravity: float, finest: Array) -> Stirs:
    """Falling water digs a hollow within a rim. `finest` is the least spread that shows."""
    place, volume = impacts["place"], impacts["volume"]
    velocity, is_jet = (
        impacts["velocity"] - impacts["surface_velocity"],
        impacts["kind"] == ImpactKind.JET,
    )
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
    foam = is_churning * radius**2 * np.clip(speed / _FOAMING_SPEED / 3 - 1 / 3, 0, 1)
    # Foam comes up in clots, each to one side of where the water falls.
    foam *= 0.55 * chance[:, 0] ** 2
    is_spray = impacts["kind"] == ImpactKind.SPRAY
    showered = np.minimum(_SHOWERED * impacts["spread"] ** 2, volume / _THINNEST_SHOWER)
    foam += is_spray * showered * np.clip(speed / _FOAMING_SPEED - 2, 0, 1)
    hollow = Stirs.of(place, -dug, spread, 0 * foam, _DEEP_AIR * foam * is_jet)
    rim = Stirs.of(place, dug, 2 * spread, 0 * foam, 0 * foam)
    # A stream carries the surface on with it, and what wells up round it runs outward.
    angle = math.tau * chance[:, 2]
    outward = np.array([np.cos(angle), np.sin(angle)])
    onward = _ENTRAINED * (velocity[:, :2].T + outward * abs(velocity[:, 2]) / 2)
    area, ring = np.pi * (2 * spread) ** 2 * is_churning, place + outward * 3 * spread
    outflow = Stirs.of(ring, 0 * dug, spread / 2, foam, 0 * dug)
    return join([hollow, rim, outflow._replace(dragged=area, velocity=onward)])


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
    at, amounts, fineness = (e.astype(np.float32) for e in (at - low[:, None], amounts, fineness))
    sums = np.zeros(size, np.float32)
    for level in range(top, -1, -1):
        share = 1 - abs(fineness - level)
        if len(rows := np.flatnonzero(share > 0)):
            _add_splines(sums, at.take(rows, 1) / (1 << level), amounts[rows] * share[rows])
        if level:
            sums = _refined(sums)
    first, last = np.clip([low, low + sums.shape], 0, shape)
    (x, y), part = map(slice, first, last), map(slice, first - low, last - low)
    return (x, y), sums[*part]


def _add_splines(sums: Array, at: Array, amounts: Array) -> None:
    """Each reaches three cells along each axis."""
    within = at - np.floor(at)
    before, after = (1 - within) ** 2 / 2, within**2 / 2
    x, y = np.stack([before, 1 - before - after, after], axis=1)
    first = (at[0].astype(np.intp) - 1) * sums.shape[1] + (at[1].astype(np.intp) - 1)
    for (column, row), weights in zip(
        np.ndindex(3, 3), (e * amounts * o for e in x for o in y), strict=True
    ):
        np.add.at(sums.reshape(-1)[column * sums.shape[1] + row :], first, weights)


def _refined(sums: Array) -> Array:
    """Twice as many along each axis, by Chaikin's corner cutting."""
    for _ in range(2):
        sums = np.ascontiguousarray(sums.T)
        finer, aside = np.empty((len(sums), 2, sums.shape[1]), np.float32), sums * np.float32(0.125)
        finer[:] = (sums * np.float32(0.375))[:, None]
        finer[1:, 0] += aside[:-1]
        finer[:-1, 1] += aside[1:]
        sums = finer.reshape(-1, sums.shape[1])
    return sums


def wash(stream: Array, frame_time: float) -> Stirs:
    """The impact of a propeller's wash, which boils up in white lumps astern."""
    speed = float(np.hypot(*stream["velocity"][:2])) + 1e-9
    width = np.sqrt(stream["volume"] / (speed * frame_time))
    astern = stream["velocity"][:2] / speed
    chance = random_vector(np.arange(_BOILS), int(stream["time"] * 997) % 100_000)
    along, aside = chance[:, 0] ** 3 * width * (2 + speed), (chance[:, 1] - 0.5) * width
    place = stream["place"][:2, None] + np.outer(astern, along)
    place += np.outer(astern[::-1] * [1, -1], aside * (1.3 + 0.3 * along / width))
    rise = 0.35 * stream["volume"] * (chance[:, 2] - chance[:, 2].mean())
    white = width * speed * frame_time * np.clip(speed / _FOAMING_SPEED / 2 - 0.3, 0, 1) / _BOILS
    each = np.ones(_BOILS)
    boils = Stirs.of(place, rise, each * width * 0.45, each * 6 * white, each * 20 * white)
    velocity = np.outer(_WASH_AT_SURFACE * stream["velocity"][:2], each)
    return boils._replace(dragged=each * width**2, velocity=velocity)
