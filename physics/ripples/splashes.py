"""Decides when a solid throws spray, and how much: a crown and a plume as it enters, and at a bow.

Speeds and times are those of Duclaux et al. 2007 (doi:10.1017/S0022112007007343) and Gekle and
Gordillo 2010 (doi:10.1017/S0022112010003526), for discs and spheres. The rest is fitted by eye.
"""

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import Array, dot, length, unit
from ..drops import WATER_DENSITY
from ..hashing import random_vector
from ..impacts import IMPACT
from . import spray, stirs
from .movers import Contact, Key
from .rims import area_within, outward_from, rim_of
from .sheets import Occasion, landings_of, thrown_from
from .stirs import Stirs
from .walls import waterline

MAX_PIECES = 1500  # in the air at once, on one water
_SLOWEST_ENTRY = 0.6  # m/s. Surface tension holds back the water of any slower
_SLOWEST_BOW = 1.4  # m/s of the water that it throws
_BOW_SHATTERING = 5  # times as many drops, of the same water
_PINCH_OFF = 2.06  # of √(radius/g): when the cavity closes
_BUBBLE_SPEED = 0.15  # m/s, at which bubbles of a millimetre or two rise
_SHEET_ENERGY = 0.25  # the most, as a share of what the body loses as it enters
_LANDING = np.dtype([("impact", IMPACT), ("size", float)])  # with that of the solid that threw it


@dataclass
class _Entry:
    time: float
    speed: float
    size: float  # m: the root of its waterline's area
    middle: Array  # (3,) on the surface
    cavity: Stirs
    lasts: float  # s in which the cavity opens
    plume_at: float


class Splashes:
    def __init__(self) -> None:
        self.pieces = np.empty(0, spray.PIECE)
        self.landings = np.empty(0, _LANDING)  # of the largest drops, each for its share of a piece
        self._entries: dict[Key, _Entry] = {}
        self._wet: set[Key] | None = None  # at the last frame

    @property
    def has_cavity(self) -> bool:
        return bool(self._entries)

    def advance(self, contact: Contact | None, on: Occasion) -> tuple[Stirs, Array]:
        """The stirs of cavities, and for each mover whether they stand for all that it does."""
        self.pieces = self.pieces[spray.ends(self.pieces) > on.now]
        self.landings = self.landings[self.landings["impact"]["time"] > on.now - on.frame_time]
        if contact is None:
            self._wet, self._entries = set(), {}
            return stirs.join([]), np.zeros(0, bool)
        keys = [each.key for each in contact.movers]
        self._entries = {key: self._entries[key] for key in keys if key in self._entries}
        was_wet = np.array([self._wet is None or key in self._wet for key in keys])
        self._wet = {key for key, is_wet in zip(keys, contact.is_wet, strict=True) if is_wet}
        for mover in np.flatnonzero(contact.is_wet & ~was_wet).tolist():
            self._enter(contact, mover, on)
        opening = np.zeros(len(keys), bool)
        cavities = []
        for key, entry in list(self._entries.items()):
            mover, times = keys.index(key), on.now - entry.time - np.array([on.frame_time, 0])
            share = float(np.diff(np.sin(np.clip(times / entry.lasts, 0, 1) * np.pi / 2))[0])
            place, volume, spread, foam, group = entry.cavity
            cavities.append(Stirs(place, volume * share, spread, foam * share, group + mover))
            opening[mover] = share > 0
            if on.now >= entry.plume_at:
                self._add(_plume(contact, mover, self._entries.pop(key), on), entry.size, on)
        if on.amount:
            fastest = np.maximum.reduceat(length(contact.slip[:, :2]) * contact.wet, contact.firsts)
            for mover in np.flatnonzero(
                contact.is_wet & ~opening & (fastest > _SLOWEST_BOW)
            ).tolist():
                self._add(_bow_spray(contact, mover, on), contact.movers[mover].size, on)
        return stirs.join(cavities), opening

    def _enter(self, contact: Contact, mover: int, on: Occasion) -> None:
        solid, rows = contact.movers[mover], contact.rows(mover)
        wet, areas = contact.wet[rows], contact.areas[rows]
        slip = wet @ contact.slip[rows] / wet.sum()
        speed, level = -slip[2], float(wet @ contact.level[rows].clip(-1e8) / wet.sum())
        if solid.mass < math.inf:
            speed = max(speed, solid.fell / on.frame_time)
        if speed < max(_SLOWEST_ENTRY, 0.5 * math.sqrt(on.gravity * solid.size)):
            return
        if contact.depth[rows].max() > speed * on.frame_time + 0.3 * solid.size:
            return  # it has not come through the surface
        vertices, triangles = solid.mesh()
        lowest, highest = vertices[:, 2].min(), vertices[:, 2].max()
        cut = lowest + min(0.4 * solid.size, 0.45 * (highest - lowest))
        rim = rim_of(waterline(vertices, triangles, vertices[:, 2] - cut), level)
        if rim is None:
            return
        ago = min((level - lowest) / speed, on.frame_time)
        rim[:, :2] -= slip[:2] * ago
        size, middle = area_within(rim) ** 0.5, rim.mean(axis=0)
        downward = np.maximum(-areas[:, 2], 0)
        bluntness = downward @ (downward / (length(areas) + 1e-30)) ** 2 / (downward.sum() + 1e-30)
        added = 0.3 * WATER_DENSITY * size**3 * bluntness  # the water that it sets moving at once
        kept = 1 / (1 + added / solid.mass)  # of its speed
        period = math.sqrt(size / on.gravity)

        depth = min(0.4 * speed * kept * period, 0.9 * size) * (0.4 + 0.6 * bluntness)
        cavity = _cavity(rim, middle, size, depth, min(max(speed / 2 - 0.5, 0), 1))
        closes_at = on.now - ago + _PINCH_OFF * period / math.pi**0.25
        entry = _Entry(on.now - ago, speed * kept, size, middle, cavity, 0.8 * period, closes_at)
        self._entries[solid.key] = entry

        rise = speed * kept**0.5 * (0.5 + 0.35 * bluntness)
        outward = outward_from(rim)
        lean = 1 + 0.7 * np.tanh(outward @ slip / speed)[:, None]  # it throws most ahead
        velocity = (0.4 * outward + [0, 0, 1]) * rise * lean + slip * [0.4, 0.4, 0]
        energy = _SHEET_ENERGY * added * kept * speed**2 / 2
        timing = entry.time, 0.7 * period, 0.85
        crown = thrown_from(rim, velocity, timing, size, energy, on)
        # Its foot stays on the lip of the cavity, which widens and sinks.
        crown["travel"] = outward * (0.3 * size) * (not on.is_enclosed) - [0, 0, 0.45 * depth]
        crown["sizes"][:, 2] -= 0.3 * depth
        self._add(crown, solid.size, on)

    def _add(self, pieces: Array | None, size: float, on: Occasion) -> None:
        if pieces is not None and on.amount and len(self.pieces) + len(pieces) <= MAX_PIECES:
            self.pieces = np.concatenate([self.pieces, pieces])
            impacts = landings_of(pieces[pieces["air"][:, 0] > 0])
            landings = np.empty(len(impacts), _LANDING)
            landings["impact"], landings["size"] = impacts, size
            self.landings = np.concatenate([self.landings, landings])


def _plume(contact: Contact, mover: int, entry: _Entry, on: Occasion) -> Array | None:
    """The cavity closes only over a body that has gone under."""
    rows = contact.rows(mover)
    if contact.depth[rows].min() < -0.15 * entry.size:
        return None
    angles = np.linspace(0, math.tau, 8, endpoint=False)
    outward = np.column_stack([np.cos(angles), np.sin(angles), 0 * angles])
    period = math.sqrt(entry.size / on.gravity)
    rise = 0.55 * entry.speed + 0.7 * entry.size / period
    ragged = min(entry.size / 0.4, 1)
    uneven = random_vector(np.arange(8), int(entry.time * 997) % 1000) * ragged
    velocity = (0.07 * outward * uneven[:, :1] + [0, 0, 1]) * rise * (0.75 + 0.3 * uneven[:, 1:2])
    energy = 0.1 * WATER_DENSITY * entry.size**3 * entry.speed**2 / 2
    rim = entry.middle + outward * 0.06 * entry.size
    pieces = thrown_from(rim, velocity, (entry.plume_at, 0.7 * period, 0.8), entry.size, energy, on)
    # A solid column, and not a sheet: its lumps fill the ring.
    pieces["origin_end"] = np.roll(rim, -3, axis=0)
    pieces["travel"] = (outward * 0.17 - [0, 0, 0.1]) * entry.size  # it widens toward its foot
    pieces["sizes"][:, 0] *= 2.4 - ragged
    pieces["counts"][:, :2] *= 3
    pieces["air"][:, 1] *= 3
    return np.concatenate([pieces, _bubbles(pieces, entry, contact.depth[rows].min(), ragged)])


def _bubbles(plume: Array, entry: _Entry, deepest: float, ragged: float) -> Array:
    """The air that the cavity shuts in, over the body. In a large splash, foam hides it."""
    pieces, depth = plume[: len(plume) * (ragged < 1)].copy(), max(deepest, 0.3 * entry.size)
    arms = unit(pieces["origin"] - entry.middle)
    pieces["origin_end"] = pieces["origin"] = entry.middle - [0, 0, 0.3 * depth]
    pieces["travel"] = arms * 0.25 * entry.size - [0, 0, 0.7 * depth]
    pieces["velocity"] = arms * 0.1 * _BUBBLE_SPEED - [0, 0, 0.2 * _BUBBLE_SPEED]
    pieces["velocity_end"] = -pieces["velocity"] * [1, 1, -1]
    pieces["timing"] = entry.time + entry.lasts, entry.plume_at - entry.time - entry.lasts, 0
    pieces["counts"] = pieces["counts"] * [0, 0, 1] + [0, 3 + 150 * entry.size, 16]
    pieces["sizes"][:, :2] *= 0.4, 0.9
    pieces["air"] = -2 * _BUBBLE_SPEED**2 / depth, entry.lasts, 0
    return pieces


def _bow_spray(contact: Contact, mover: int, on: Occasion) -> Array | None:
    solid, rows = contact.movers[mover], contact.rows(mover)
    near = np.flatnonzero(abs(contact.depth[rows]) < 2 * solid.spacing) + rows.start
    if len(near) == 0:
        return None
    points, level = contact.points[near], contact.level[near]
    plan = np.column_stack([points[:, :2] - points[0, :2], np.ones(len(near))])
    tilt = np.linalg.lstsq(plan, level, rcond=1e-3)[0]
    vertices, triangles = solid.mesh()
    heights = vertices[:, 2] - (vertices[:, :2] - points[0, :2]) @ tilt[:2] - tilt[2]
    rim = rim_of(waterline(vertices, triangles, heights), 0)
    if rim is None:
        return None
    rim[:, 2] = (rim[:, :2] - points[0, :2]) @ tilt[:2] + tilt[2]
    nearest = near[np.argmin(length(rim[:, None] - points), axis=1)]
    slip, outward = contact.slip[nearest], outward_from(rim)
    ahead = np.maximum(dot(slip, outward), 0)
    thrown = np.sqrt(ahead * length(slip)) + 0.5 * np.maximum(-slip[:, 2], 0) * (ahead > 0)
    slowest = max(_SLOWEST_BOW, 0.4 * math.sqrt(on.gravity * solid.size))
    throws = np.minimum(thrown, np.roll(thrown, -1)) > slowest
    if not throws.any():
        return None
    # It keeps much of the hull's speed, and so curls aside and falls behind.
    heading = unit(slip * [1, 1, 0])
    aside = outward - heading * dot(outward, heading)[:, None]
    velocity = contact.velocity[nearest] - slip * (0.5 - 0.4 * dot(outward, heading))[:, None]
    velocity += aside * (0.5 * thrown)[:, None]
    velocity[:, 2] = 0.68 * thrown
    travel = contact.velocity[nearest] * [on.frame_time, on.frame_time, 0]
    timing = on.now - on.frame_time, on.frame_time, 0
    pieces = thrown_from(rim - travel, velocity, timing, solid.size, math.inf, on)
    pieces["travel"], pieces["lane"][:, 2] = travel, on.now * 5 % (20 * math.pi)
    pieces["air"][:, 2] = on.frame_time * 5
    pieces["counts"][:, :2] *= np.minimum(thrown / slowest - 0.8, 1).clip(0)[:, None]
    # The wind of its passage shatters a bow's sheet more finely than a crown.
    pieces["counts"][:, 1] *= _BOW_SHATTERING
    pieces["sizes"][:, 1] /= _BOW_SHATTERING ** (1 / 3)
    return pieces[throws]


def _cavity(rim: Array, middle: Array, size: float, depth: float, foaminess: float) -> Stirs:
    """A hollow a little wider than the body, and round it the water that was there."""
    count, arms = len(rim), (rim - middle)[:, :2]
    shares = np.array([[0.5, 1.15, 2.5], [-0.4, -1.3, 1.7], [0.2, 0.2, 0.33], [0.5, 1.4, 0.5]])
    reach, volume, spread, foam = shares.repeat(count, axis=1)
    place = middle[:2] + np.tile(arms, (3, 1)) * reach[:, None]
    uneven = 0.4 + 1.2 * random_vector(np.arange(3 * count), 5)[:, 0]
    each = size**2 / count
    foam = foam * uneven * each * foaminess
    return Stirs(place.T, volume * each * depth, spread * size, foam, np.zeros(3 * count, int))
