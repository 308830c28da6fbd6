"""Shares a frame's water among its packets, and sets when and into what drops each breaks up.

Numbers with no source are fitted by eye.
"""

import math
from typing import NamedTuple

import numpy as np

from .. import drops
from ..arrays import Array, mix, saturate
from .arc import fit_drag

MAX_DROP_RATE = 1_000_000  # a second, from all the nozzles of a jet
_TURBULENCE = 0.022  # share of its speed that a drop strays by, in real air
_WIDEST_SCATTER = math.radians(2)  # wider, and drops would slip past what their packet hits
# Spray that follows a stream shelters in its wake, and slows as a drop this much larger would.
_DRAFTING = 4.0
_IN_MAIN_DROPS = 0.6  # share of the water. Smaller drops hold the rest; see shape.py
_WIDEST_SPLAT = 11  # diameters of the stream, by which a turbulent sheet has torn
_MIST_SIZE, _MIST_LIFE, _MIST_SCATTER = 0.0016, 1.8, 0.7  # m as it is drawn, s, m/s
_MIST_DRAG = 3.0, 30.0  # 1/s: the air that the stream drags along slows, and mist hardly falls


class Openings(NamedTuple):
    """The openings that water leaves by. Arrays are (lanes, 1), a lane being an outlet or strip."""

    speed: Array
    diameter: Array  # or the thickness of a sheet
    spread: Array
    width: float  # of one strip of a sheet, or 0
    breakup: float
    air_drag: float
    drops: float  # in this frame, for each lane
    slugs: float
    mist: float
    splat: float


def scatter_angle(spread: Array) -> Array:
    """The part of `spread`, in rad, that drops cover by straying from their packet."""
    return np.minimum(0.3 * spread, _WIDEST_SCATTER)


def fill(
    packets: Array,
    mouth: Openings,
    streams: int,
    mists: int,
    chance: Array,
    fps: float,
    gravity: Array,
) -> None:
    """Sets the mass, drops and drag of `packets` (lanes, n): stream, then spray, then mist."""
    rank, luck = np.arange(packets.shape[1]), chance[..., 2]
    is_stream, is_mist = rank < streams, rank >= len(rank) - mists
    speed, diameter, spread, air = mouth.speed, mouth.diameter, mouth.spread, min(mouth.air_drag, 1)
    opening = 1 - np.exp(-spread / math.radians(2))  # 0 a stream, 1 all spray
    flow = speed * diameter * (mouth.width or math.pi / 4 * diameter)

    whole = _breakup_time(mouth, gravity)
    peels_at = (0.35 + 0.65 * luck) * (spread == 0)
    packets["breakup"] = np.maximum(whole * np.where(is_stream, 1, peels_at), 1e-4)

    weight = np.where(is_stream, mix(12.0, 0.3, opening), np.where(is_mist, 0.002, 1))
    volume = flow / fps * weight / weight.sum(axis=1, keepdims=True)
    packets["mass"] = drops.WATER_DENSITY * volume

    fineness = np.where(is_stream, 1, mix(0.15 + 0.35 * luck, 0.6 + 0.5 * luck, opening))
    largest = drops.main_drop_size(diameter / (4 if mouth.width else 1))
    size = largest * (1 - 0.6 * opening) * fineness
    packets["drop_size"] = size
    packets["main_drops"] = np.maximum(_IN_MAIN_DROPS * volume / (np.pi / 6 * size**3), 0.5)
    weight = np.sqrt(weight) * ~is_mist
    weight += is_mist * (0.3 * mouth.mist / max(mists, 1) * weight.sum(axis=1, keepdims=True))
    shares = np.rint(np.cumsum(weight, axis=1) / weight.sum(axis=1, keepdims=True) * mouth.drops)
    packets["drops"] = np.diff(shares, prepend=0)
    turbulence = _TURBULENCE * air * np.where(is_stream, 1, 1.6)
    packets["scatter"] = speed * np.maximum(turbulence, scatter_angle(spread))

    # A thin stream pinches evenly into drops. A thick one tears, and slow slugs last longest.
    lasts = np.clip(8 / speed, 0.15, 1.3) * np.exp(-spread / math.radians(20))
    slugs = mouth.slugs * air * saturate((diameter - 0.004) / 0.008) * lasts
    is_thread = ~is_stream & ~is_mist & (slugs * opening > 0.2) & (mouth.width == 0)
    packets["slugs"] = slugs * (is_stream + is_thread * (0.6 + 0.8 * chance[..., 1]))
    packets["diameter"] = np.where(is_stream, diameter, 1.15 * size * is_thread)
    if mouth.splat and not mouth.width:
        radius = np.minimum(drops.sheet_radius(flow), _WIDEST_SPLAT * diameter)
        packets["splat"] = mouth.splat * radius * (1 - opening) * is_stream

    if mouth.air_drag > 0:
        slug = drops.DROP_OVER_STREAM * diameter * (1 - opening)
        slug = np.maximum(slug, size * mix(_DRAFTING, 1.5, opening))
        drag_diameter = np.where(is_stream, slug, slug * np.sqrt(fineness))
        launch = (packets["velocity"] + packets["velocity_end"]) / 2
        through_air = launch + gravity * packets["breakup"][..., None] - packets["wind"]
        drag = mouth.air_drag * drops.drag_constant(drag_diameter)
        packets["drag_launch"], packets["drag_fall"] = fit_drag(through_air, gravity, drag)
    if mists:
        _make_mist(packets[:, -mists:], whole + 0.7 * chance[:, -mists:, 0] ** 2)


def is_mist(packets: Array) -> Array:
    return np.asarray(packets["drag_fall"] == _MIST_DRAG[1])


def _breakup_time(mouth: Openings, gravity: Array) -> Array:
    """The seconds for which a stream or a sheet flies before it breaks up."""
    if mouth.width:
        # A sheet of q m²/s falls 6·q^0.32 m before it breaks (Horeni 1956).
        intact_length = 6 * (mouth.speed * mouth.diameter) ** 0.32
        fall_time = np.sqrt(2 * intact_length / (np.linalg.norm(gravity) + 1e-9))
        return np.asarray(np.minimum(fall_time, intact_length / mouth.speed) * mouth.breakup)
    intact_length = drops.breakup_length(mouth.diameter, mouth.speed) * mouth.breakup
    fanned = 1.5 * mouth.diameter / (np.tan(np.minimum(mouth.spread, 1.5)) + 1e-30)
    return np.asarray(np.minimum(intact_length, fanned) / mouth.speed)


def _make_mist(packets: Array, peels_at: Array) -> None:
    packets["breakup"] = np.maximum(peels_at, 1e-4)
    packets["lifetime"] = np.minimum(packets["lifetime"], peels_at + _MIST_LIFE)
    packets["drop_size"], packets["main_drops"] = _MIST_SIZE, np.maximum(packets["drops"] / 2, 0.5)
    packets["scatter"], packets["splash"] = _MIST_SCATTER, 0
    packets["drag_launch"], packets["drag_fall"] = _MIST_DRAG
