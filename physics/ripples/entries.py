"""The splash of a solid that enters the water: a crown and a cavity, and a plume as that closes.

Speeds and times are those of Duclaux et al. 2007 (doi:10.1017/S0022112007007343) and Gekle and
Gordillo 2010 (doi:10.1017/S0022112010003526), for discs and spheres. Constants with no other source
are fitted by eye. A size is the root of the waterline's area, and a period is √(size/g).
"""

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import Array, length, mix, saturate, unit
from ..drops import WATER_DENSITY
from ..hashing import random_vector
from .conditions import Conditions
from .movers import Contact
from .rims import area_within, outward_from, rim_of
from .sheets import Throw, thrown_from
from .stirs import Stirs
from .walls import waterline

_SLOWEST = 0.6  # m/s. Surface tension holds back the water of any slower entry
_LEAST_FROUDE = 0.5  # the speed over √(g·size), below which a solid only makes waves
_ADDED_MASS = 0.3  # of ρ·size³, that a flat bottom sets moving at once. A disc has 0.24 (Lamb)
_SHEET_ENERGY = 0.25  # the most that a crown holds, as a share of what the solid loses
_CROWN_SPEED = 0.5, 0.85  # upward over the entry's, for a sharp solid and for a flat one
_CROWN_FLARE = 0.4  # its speed outward, over that upward
_CROWN_LEAN = 0.7  # by which it throws harder ahead of a slanting entry
_CARRIED = np.array([0.4, 0.4, 0])  # of the solid's own velocity, that the crown keeps
_THROW_TIME = 0.7  # periods for which a crown or a plume throws
_CROWN_SLOWING, _PLUME_SLOWING = 0.85, 0.8  # the share of its speed that each loses in that time
_LIP_SPREAD, _LIP_SINKING = (
    0.3,
    0.45,
)  # of the size and the cavity's depth, as the crown's foot goes
_CAVITY_DEPTH, _DEEPEST_CAVITY = 0.4, 0.9  # of the way that it goes in a period; of its size
_OPENING = 0.8  # periods in which the cavity opens
_PINCH_OFF = 2.06  # of √(radius/g): when it closes (Duclaux)
_FOAMING_SPEEDS = 1.0, 3.0  # m/s of the entry, from a cavity with no foam to a white one
# A cavity is three rings of stirs. The rows are their radius, over the rim's; their volume, over
# size² · depth; their spread, over the size; and their foam, over size².
_CAVITY = np.array([[0.5, 1.15, 2.5], [-0.4, -1.3, 1.7], [0.2, 0.2, 0.33], [0.5, 1.4, 0.5]])
_AWASH = 0.15  # of its size that may stand out of the water, with the cavity still closing over it
_PLUME_SPEED = 0.55, 0.7  # of the entry's speed, and of size / period, which add up
_PLUME_ENERGY = 0.1  # of that of a cube of water of its size, at the entry's speed
_PLUME_RADIUS, _PLUME_FOOT = 0.06, 0.17  # of its size, at first, and what its foot then gains
_PLUME_DENSITY = 3  # times a sheet's lumps, drops and time to tear, as it is a solid column
_RAGGED_SIZE = 0.4  # m, from which a plume is all ragged, and foam hides the bubbles
_BUBBLE_SPEED = 0.15  # m/s, at which bubbles of a millimetre or two rise (Clift et al. 1978)
_BUBBLES = 3, 150  # in each piece: at least, and for each metre of size


@dataclass
class Entry:
    time: float  # s since frame 0
    speed: float  # m/s, once it has set the water moving
    size: float  # m
    period: float  # s
    middle: Array  # (3,) on the surface
    cavity: Stirs

    @property
    def closes_at(self) -> float:
        return self.time + _PINCH_OFF * self.period / math.pi**0.25

    def opened(self, now: Conditions) -> float:
        """The share of the cavity that opens in this frame."""
        ages = now.time - self.time - np.array([now.frame_time, 0])
        return float(np.diff(np.sin(saturate(ages / (_OPENING * self.period)) * np.pi / 2))[0])


def enter(contact: Contact, mover: int, now: Conditions) -> tuple[Entry, Array] | None:
    """The entry and the crown of a mover that has just got wet, unless it is too slow for one."""
    solid, rows = contact.movers[mover], contact.rows(mover)
    wet, areas = contact.wet[rows], contact.areas[rows]
    slip = wet @ contact.slip[rows] / wet.sum()
    speed, level = -slip[2], float(wet @ contact.level[rows].clip(-1e8) / wet.sum())
    if solid.mass < math.inf:
        speed = max(speed, solid.fell / now.frame_time)
    if speed < max(_SLOWEST, _LEAST_FROUDE * math.sqrt(now.gravity * solid.size)):
        return None
    if contact.depth[rows].max() > speed * now.frame_time + 0.3 * solid.size:
        return None  # it is too deep to have come through the surface
    vertices, triangles = solid.mesh()
    lowest, highest = vertices[:, 2].min(), vertices[:, 2].max()
    cut = lowest + min(0.4 * solid.size, 0.45 * (highest - lowest))  # where a ball is nearly widest
    rim = rim_of(waterline(vertices, triangles, vertices[:, 2] - cut), level)
    if rim is None:
        return None
    age = min((level - lowest) / speed, now.frame_time)
    rim[:, :2] -= slip[:2] * age
    size, middle = area_within(rim) ** 0.5, rim.mean(axis=0)
    downward = np.maximum(-areas[:, 2], 0)
    bluntness = downward @ (downward / (length(areas) + 1e-30)) ** 2 / (downward.sum() + 1e-30)
    added = _ADDED_MASS * WATER_DENSITY * size**3 * bluntness
    kept, period = 1 / (1 + added / solid.mass), math.sqrt(size / now.gravity)
    depth = min(_CAVITY_DEPTH * speed * kept * period, _DEEPEST_CAVITY * size)
    depth *= 0.4 + 0.6 * bluntness
    cavity = _cavity(rim, middle, size, depth, float(np.interp(speed, _FOAMING_SPEEDS, (0, 1))))

    rise, outward = speed * kept**0.5 * mix(*_CROWN_SPEED, bluntness), outward_from(rim)
    lean = 1 + _CROWN_LEAN * np.tanh(outward @ slip / speed)[:, None]
    velocity = (_CROWN_FLARE * outward + [0, 0, 1]) * rise * lean + slip * _CARRIED
    energy = _SHEET_ENERGY * added * kept * speed**2 / 2
    throw = Throw(age, _THROW_TIME * period, _CROWN_SLOWING, size, energy)
    crown = thrown_from(rim, velocity, throw, now)
    # Its foot stays on the lip of the cavity, which widens and sinks.
    spread = _LIP_SPREAD * size * (now.enclosed_at is None)
    crown["travel"] = outward * spread - [0, 0, _LIP_SINKING * depth]
    crown["level"] -= 2 / 3 * _LIP_SINKING * depth
    return Entry(now.time - age, speed * kept, size, period, middle, cavity), crown


def plume(entry: Entry, shallowest: float, now: Conditions) -> Array | None:
    """What a cavity throws up as it closes. `shallowest` is the depth of the solid's top."""
    size, period = entry.size, entry.period
    if shallowest < -_AWASH * size:
        return None
    angles = np.linspace(0, math.tau, 8, endpoint=False)
    outward = np.column_stack([np.cos(angles), np.sin(angles), 0 * angles])
    rise, ragged = np.dot(_PLUME_SPEED, [entry.speed, size / period]), min(size / _RAGGED_SIZE, 1)
    uneven = random_vector(np.arange(8), int(entry.time * 997) % 1000) * ragged
    velocity = (0.07 * outward * uneven[:, :1] + [0, 0, 1]) * rise * (0.75 + 0.3 * uneven[:, 1:2])
    energy = _PLUME_ENERGY * WATER_DENSITY * size**3 * entry.speed**2 / 2
    rim = entry.middle + outward * _PLUME_RADIUS * size
    throw = Throw(now.time - entry.closes_at, _THROW_TIME * period, _PLUME_SLOWING, size, energy)
    pieces = thrown_from(rim, velocity, throw, now)
    pieces["origin_end"] = np.roll(rim, -3, axis=0)  # so that its lumps fill the ring
    pieces["travel"] = (outward * _PLUME_FOOT - [0, 0, 0.1]) * size
    pieces["lump_radius"] *= 2.4 - ragged
    for name in ("lumps", "drops", "tear_time"):
        pieces[name] *= _PLUME_DENSITY
    bubbles = _bubbles(pieces[: len(pieces) * (ragged < 1)].copy(), entry, shallowest)
    return np.concatenate([pieces, bubbles])


def _bubbles(pieces: Array, entry: Entry, shallowest: float) -> Array:
    """Turns pieces of a plume into the air that the cavity shuts in, over the solid."""
    depth, arms = max(shallowest, 0.3 * entry.size), unit(pieces["origin"] - entry.middle)
    pieces["origin_end"] = pieces["origin"] = entry.middle - [0, 0, 0.3 * depth]
    pieces["travel"] = arms * 0.25 * entry.size - [0, 0, 0.7 * depth]
    pieces["velocity"] = (0.1 * arms - [0, 0, 0.2]) * _BUBBLE_SPEED
    pieces["velocity_end"] = -pieces["velocity"] * [1, 1, -1]
    opening = _OPENING * entry.period  # they leave from its end until the cavity closes
    pieces["duration"], pieces["slowing"] = entry.closes_at - entry.time - opening, 0
    pieces["age"] += pieces["duration"]
    pieces["lumps"], pieces["drops"] = 0, _BUBBLES[0] + _BUBBLES[1] * entry.size
    pieces["seed"] += 16
    pieces["lump_radius"] *= 0.4
    pieces["drop_radius"] *= 0.9
    pieces["gravity"] = -2 * _BUBBLE_SPEED**2 / depth  # which gives that mean speed on the way up
    pieces["tear_time"], pieces["rib_drift"] = opening, 0
    return pieces


def _cavity(rim: Array, middle: Array, size: float, depth: float, foaminess: float) -> Stirs:
    """A hollow a little wider than the solid, and round it the water that was there."""
    count, arms = len(rim), (rim - middle)[:, :2]
    reach, volume, spread, foam = _CAVITY.repeat(count, axis=1)
    place = middle[:2] + np.tile(arms, (3, 1)) * reach[:, None]
    uneven, each = 0.4 + 1.2 * random_vector(np.arange(3 * count), 5)[:, 0], size**2 / count
    return Stirs.of(place.T, volume * each * depth, spread * size, foam * uneven * each * foaminess)
