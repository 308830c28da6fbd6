"""The splash of a solid that enters the water: a crown and a cavity, and a column as that closes.

Speeds and times are those of Duclaux et al. 2007 (doi:10.1017/S0022112007007343) and Gekle and
Gordillo 2010 (doi:10.1017/S0022112010003526), for discs and spheres. Constants with no other source
are fitted by eye. A size is the root of the waterline's area, and a period is √(size/g).
"""

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import Array, length, mix, saturate, unit
from ..drops import CAPILLARITY, WATER_DENSITY
from ..hashing import random_vector
from . import bubbles, spray
from .bows import flare_of
from .conditions import Conditions
from .movers import Contact
from .rims import area_within, outward_from, rim_of, rim_round
from .sheets import Throw, largest_drop, raggedness, thrown_from
from .spray import Form
from .spray_surfaces import CAVITY_LIFE
from .stirs import Stirs
from .walls import waterline

SLOWEST = 0.6  # m/s. Surface tension holds back the water of any slower entry
_LEAST_FROUDE = 0.5  # the speed over √(g·size), below which a solid only makes waves
_SECTIONS = 0.4, 1.3, 2.6  # sizes over its lowest point, at which a solid may be widest
_ADDED_MASS = 0.3  # of ρ·size³, that a flat bottom sets moving at once. A disc has 0.24 (Lamb)
_SHEET_ENERGY = 0.25  # the most that a crown holds, as a share of what the solid loses
_CROWN_SPEED = 0.5, 0.78  # upward over the entry's, for a sharp solid and for a flat one
_SHEETS_ACROSS = 45  # a solid, by their thickness, which sets how fast their edges draw back
_CROWN_FLARE = 0.36  # its speed outward, over that upward
_CROWN_LEAN = 0.5  # by which it throws harder ahead of a slanting entry, or under a raised side
_CORNERS = 0.9  # the power of the distance from its middle, by which its corners throw less
_LOBES = 0.13  # of its speed, by which a ragged crown is uneven at each of three sizes
_CARRIED = np.array([0.4, 0.4, 0])  # of the solid's own velocity, that the crown keeps
_THROW_TIME = 0.7  # periods for which a crown or a column throws
_CROWN_SLOWING, _COLUMN_SLOWING = 0.85, 0.8  # the share of its speed that each loses in that time
_LIP_SPREAD, _LIP_SINKING = 0.2, 0.3  # of the size and the hollow's depth, as the crown's foot goes
_HOLLOW_DEPTH, _DEEPEST_HOLLOW = 0.4, 0.9  # of the way that it goes in a period; of its size
_OPENING = 0.8  # periods in which the hollow opens
_PINCH_OFF = 2.06  # of √(radius/g): when the cavity closes (Duclaux)
# The hollow in the surface is three rings of stirs. The rows are their radius, over the rim's;
# their volume, over size² · depth; their spread, over the size; and their foam and air, over size².
_HOLLOW = np.array(
    [[0.5, 1.15, 2.5], [-0.4, -1.3, 1.7], [0.2, 0.2, 0.33], [1.1, 2.4, 0.8], [4, 5, 0]]
)
_AWASH = 0.35  # of its size that may stand out of the water, with the hollow still closing over it
_COLUMN_SPEED = 0.62, 0.65  # of the entry's speed, and of size / period, which add up
_COLUMN_RADIUS = 0.15  # of its size
_COLUMN_DROPS = 3, 16_000  # in a smooth one and a ragged one
_TRAILING = 3.5  # times the time to pinch off, for which a solid sheds bubbles
_BUBBLES = 60, 80_000  # that a smooth and a ragged entry shed in all


@dataclass
class Entry:
    time: float  # s since frame 0
    speed: float  # m/s, once it has set the water moving
    size: float  # m
    period: float  # s
    middle: Array  # (3,) on the surface
    depth: float  # m, of the hollow that it opens in the surface
    hollow: Stirs
    front: Array  # (3,) the place in the solid where the cavity ends, at the last frame
    velocity: Array  # (3,) of that place

    @property
    def pinch_time(self) -> float:
        return _PINCH_OFF * self.period / math.pi**0.25

    def closes_in(self, now: Conditions) -> bool:
        """Whether the cavity pinches off in this frame."""
        return 0 <= now.time - self.time - self.pinch_time < now.frame_time

    def is_over(self, now: Conditions) -> bool:
        return now.time > self.time + _TRAILING * self.pinch_time + now.frame_time

    def opened(self, now: Conditions) -> float:
        """The share of the hollow that opens in this frame."""
        ages = now.time - self.time - np.array([now.frame_time, 0])
        return float(np.diff(np.sin(saturate(ages / (_OPENING * self.period)) * np.pi / 2))[0])


def enter(contact: Contact, mover: int, now: Conditions) -> tuple[Entry, Array] | None:
    """The entry and the crown of a mover that has just got wet, unless it is too slow for one."""
    solid, rows = contact.movers[mover], contact.rows(mover)
    wet = contact.wet[rows]
    slip = wet @ contact.slip[rows] / wet.sum()
    speed, level = -slip[2], float(wet @ contact.level[rows].clip(-1e8) / wet.sum())
    if solid.mass < math.inf:
        speed = max(speed, solid.fell / now.frame_time)
    if speed < max(SLOWEST, _LEAST_FROUDE * math.sqrt(now.gravity * solid.size)):
        return None
    if contact.depth[rows].max() > speed * now.frame_time + 0.3 * solid.size + solid.spacing:
        return None  # it is too deep to have come through the surface
    vertices, triangles = solid.mesh()
    heights = vertices[:, 2] - vertices[:, 2].min()
    cuts = np.unique(np.minimum(np.multiply(_SECTIONS, solid.size), 0.45 * heights.max()))
    rims = [rim_of(waterline(vertices, triangles, heights - cut), level) for cut in cuts]
    rim = max((each for each in rims if each is not None), key=area_within, default=None)
    if rim is None:
        return None
    age = min((level - vertices[:, 2].min()) / speed, now.frame_time)
    flare = flare_of(vertices, heights - cuts[0], rim, outward_from(rim), solid.size) / 2
    rim[:, :2] -= slip[:2] * age
    motion = np.array([*slip[:2], -speed])
    return _splash(rim, motion, age, contact.areas[rows], solid.mass, flare, now)


def slap(contact: Contact, mover: int, now: Conditions) -> tuple[Entry, Array] | None:
    """As `enter`, for the part of a wet mover that comes down faster than the rest, as an oar."""
    solid, rows = contact.movers[mover], contact.rows(mover)
    depth, slip, areas = contact.depth[rows], contact.slip[rows], contact.areas[rows]
    sunk = -slip[:, 2] * now.frame_time
    is_fast = slip[:, 2] < np.median(slip[:, 2]) - 2 * SLOWEST
    came_in = np.flatnonzero(is_fast & (depth > 0) & (depth < sunk) & (areas[:, 2] < 0))
    if len(came_in) < 3:
        return None
    rim = rim_round(contact.points[rows][came_in], solid.spacing / 2)
    rim[:, 2], motion = contact.level[rows][came_in].mean(), slip[came_in].mean(axis=0)
    if -motion[2] < max(SLOWEST, _LEAST_FROUDE * math.sqrt(now.gravity * area_within(rim) ** 0.5)):
        return None
    age = float(depth[came_in].max() / -motion[2])
    return _splash(rim, motion, min(age, now.frame_time), areas[came_in], solid.mass, 0, now)


def _splash(
    rim: Array,
    motion: Array,
    age: float,
    areas: Array,
    mass: float,
    flare: Array | float,
    now: Conditions,
) -> tuple[Entry, Array]:
    """`motion` is the solid's through the water, and `areas` are those of its points."""
    size, middle, speed = area_within(rim) ** 0.5, rim.mean(axis=0), -motion[2]
    downward, normals = np.maximum(-areas[:, 2], 0), unit(areas)
    bluntness = downward @ normals[:, 2] ** 2 / (downward.sum() + 1e-30)
    added = _ADDED_MASS * WATER_DENSITY * size**3 * bluntness
    kept, period = 1 / (1 + added / mass), math.sqrt(size / now.gravity)
    depth = min(_HOLLOW_DEPTH * speed * kept * period, _DEEPEST_HOLLOW * size)
    depth *= 0.4 + 0.6 * bluntness
    hollow = _hollow(rim, middle, size, depth, raggedness(speed, size))

    # Surface tension draws the sheet's edge back at Taylor and Culick's speed.
    rise = speed * kept**0.5 * mix(*_CROWN_SPEED, bluntness)
    rise = max(rise - math.sqrt(2 * CAPILLARITY * _SHEETS_ACROSS / size) * 0.8, 0.4 * rise)
    # A tilted bottom squeezes the water out under its raised side.
    raised = 3 * (downward * normals[:, 2] ** 4) @ normals / (downward.sum() + 1e-30)
    outward, arms = outward_from(rim), length(rim - middle)
    lean = 1 + _CROWN_LEAN * np.tanh(outward @ (motion / speed + raised))
    chance = random_vector(np.arange(3), spray.seeds_for(1, now.time, middle)[0]) * math.tau
    turns = np.outer(np.linspace(0, math.tau, len(rim), endpoint=False), [2, 3, 5]) + chance[:, 0]
    ragged = raggedness(rise, size)
    lean *= 1 + _LOBES * (0.2 + 0.8 * ragged) * np.sin(turns).sum(axis=1)
    corners = (arms.mean() / arms) ** (_CORNERS * (0.2 + 0.8 * ragged))
    spread = np.maximum(_CROWN_FLARE * (1 + 0.4 * ragged * np.sin(turns[:, 1] + 2)), flare)
    velocity = (outward * spread[:, None] + [0, 0, 1]) * rise
    velocity = velocity * (lean * corners.clip(0.6, 1.2))[:, None] + motion * _CARRIED
    throw = Throw(
        age, _THROW_TIME * period, _CROWN_SLOWING, size, _SHEET_ENERGY * added * kept * speed**2 / 2
    )
    # Its foot stays on the lip of the hollow, which widens and sinks.
    last = rim + outward * _LIP_SPREAD * size - [0, 0, _LIP_SINKING * depth]
    launches = np.array([velocity, velocity * (1 - _CROWN_SLOWING)])
    crown = thrown_from(np.array([rim, last]), launches, throw, now)
    crown["level"] -= 2 / 3 * _LIP_SINKING * depth
    return Entry(
        now.time - age, speed * kept, size, period, middle, depth, hollow, middle, motion
    ), crown


def column(entry: Entry, shallowest: float, now: Conditions) -> Array | None:
    """What a cavity throws up as it closes. `shallowest` is the depth of the solid's top."""
    size, period, piece = entry.size, entry.period, np.zeros(1, spray.PIECE)
    if shallowest < -_AWASH * size and entry.front[2] > entry.middle[2] - size:
        return None
    rise = float(np.dot(_COLUMN_SPEED, [entry.speed, size / period]))
    ragged = raggedness(rise, size)
    rise = max(rise - math.sqrt(2 * CAPILLARITY / (_COLUMN_RADIUS * size)), 0.4 * rise)
    piece["form"], piece["ragged"], piece["radius"] = Form.COLUMN, ragged, _COLUMN_RADIUS * size
    piece["origin"] = piece["origin_end"] = entry.middle
    piece["velocity"] = piece["velocity_end"] = 0, 0, rise
    piece["change"] = piece["change_end"] = -_COLUMN_SLOWING * piece["velocity"]
    piece["age"], piece["duration"] = now.time - entry.time - entry.pinch_time, _THROW_TIME * period
    piece["slowing"], piece["gravity"] = _COLUMN_SLOWING, now.gravity
    piece["level"] = piece["floor"] = entry.middle[2]
    piece["tear_time"], piece["angle_end"] = rise / now.gravity, math.tau
    piece["seed"] = spray.seeds_for(1, entry.time, entry.middle) + 96
    piece["rib_phase"], piece["drop_radius"] = piece["seed"] // 128 % 60, 1.6 * largest_drop(size)
    piece["drops"] = mix(*_COLUMN_DROPS, ragged**3) * now.settings.splash
    piece["dots"] = min(rise**2 / now.gravity * size / piece["drop_radius"][0] ** 2 / 40, 2000)
    return piece


def air_behind(entry: Entry, points: Array | None, now: Conditions) -> tuple[Array, Array]:
    """The cavity at this frame, and the bubbles that it sheds. `points` are on the solid.

    With none, the solid has sunk too deep to be followed, and is taken to slow down on its course.
    """
    size, age, level = entry.size, now.time - entry.time, entry.middle[2]
    before = entry.front
    if points is None:
        entry.front = before + entry.velocity * now.frame_time * math.exp(
            -now.frame_time / entry.period
        )
    else:
        entry.front = points[points[:, 2] < points[:, 2].min() + size].mean(axis=0)
    entry.velocity = (entry.front - before) / now.frame_time
    progress, ragged = age / entry.pinch_time, raggedness(entry.speed, size)
    mouth = entry.middle - [0, 0, 0.5 * entry.depth * min(2 * progress, 1, max(2 - progress, 0))]
    is_under = entry.front[2] < mouth[2] - 0.2 * size
    cavity = np.zeros(int(is_under and progress < CAVITY_LIFE), spray.PIECE)
    cavity["form"], cavity["origin"], cavity["travel"] = Form.CAVITY, mouth, entry.front - mouth
    cavity["velocity"], cavity["age"] = entry.velocity, age
    cavity["radius"], cavity["tear_time"] = size / math.sqrt(math.pi), entry.pinch_time
    cavity["ragged"], cavity["gravity"], cavity["angle_end"] = ragged, now.gravity, math.tau
    if not is_under:
        return cavity, cavity
    # Most are shed as the cavity breaks up, all along it. The rest trail from the solid.
    shares = np.diff(
        np.interp(
            [age - now.frame_time, age],
            np.multiply([0.3, 0.9, CAVITY_LIFE, _TRAILING], entry.pinch_time),
            [0, 0.1, 0.75, 1],
        )
    )
    start = mix(mouth, entry.front, 0.2) if progress < CAVITY_LIFE else before
    count = shares * mix(*_BUBBLES, ragged**2)
    shed = bubbles.cloud(start[None], entry.front[None], np.array([0.8 * size]), count, now)
    shed["velocity_end"] = 0.3 * entry.velocity
    shed["level"], shed["tear_time"] = level, entry.period
    return cavity, shed[shed["drops"] >= 1]


def _hollow(rim: Array, middle: Array, size: float, depth: float, foaminess: float) -> Stirs:
    """It is a little wider than the solid, and round it is the water that was there."""
    count, arms = len(rim), (rim - middle)[:, :2]
    reach, volume, spread, foam, air = _HOLLOW.repeat(count, axis=1)
    place = middle[:2] + np.tile(arms, (3, 1)) * reach[:, None]
    uneven, each = 3 * random_vector(np.arange(3 * count), 5)[:, 0] ** 2, size**2 / count
    white = foam * uneven * each * foaminess, air * each * foaminess
    return Stirs.of(place.T, volume * each * depth, spread * size, *white)
