"""Makes the pieces that are clouds: bubbles under what plunges in, and mist over a heavy fall.

Sizes and counts with no source are fitted by eye.
"""

import numpy as np

from .. import barriers
from ..arrays import Array, joined, length, saturate
from ..hits import Cast
from ..impacts import ImpactKind
from ..water.query import NO_WATER
from . import spray
from .conditions import Conditions
from .spray import Form

INTERVAL = 1 / 6  # s for which one piece stands for a stream
_ONSET = 1.0  # m/s, from which a plunging stream drags air under (Chanson 1997, recalled)
_MOST_CLOUDS = 16  # that the streams on one water start in an interval
_MOST_BUBBLES, _MOST_IN_A_STREAM = 12_000, 2500  # in a piece
_BUBBLES_A_LITRE = 900  # of a fast stream
_LARGEST_BUBBLE = 0.0016, 0.026  # m of radius, under a trickle and under a torrent
_LONGEST_RISE = 6.0  # s
_MISTY = 60.0  # W that falling water must bring to one place, to raise mist there
_MIST = 0.0019, 2.4, 0.6  # m of radius as it is drawn; s that it lasts; s in which it slows
_SPECKS_A_JOULE = 160


def are_due(now: Conditions) -> bool:
    """Whether an interval starts in this frame."""
    ticks = np.floor((now.time - np.array([now.frame_time, 0])) / INTERVAL + 1e-6)
    return bool(ticks[1] > ticks[0] and now.settings.splash)


def ride_the_waves(pieces: Array, now: Conditions) -> None:
    """Lifts each cloud with the surface over it, so that no bubble is left in the air."""
    if len(pieces) == 0:
        return
    middle = (pieces["origin"] + pieces["origin_end"]) / 2
    middle += pieces["change"] * pieces["age"][:, None]
    middle[:, 2] = np.minimum(middle[:, 2], pieces["level"])
    level = now.water.sample(middle.T, 6 * pieces["radius"]).height
    rise = np.where(level > NO_WATER, level - pieces["level"], 0)
    pieces["level"] += rise
    pieces["floor"] += rise * (pieces["form"] == Form.MIST)
    for name in ("origin", "origin_end"):
        pieces[name][:, 2] += rise


def cloud(start: Array, end: Array, radius: Array, count: Array, now: Conditions) -> Array:
    """Bubbles along lines (n, 3), which stay still until the caller says otherwise."""
    pieces = np.zeros(len(start), spray.PIECE)
    pieces["form"], pieces["origin"], pieces["origin_end"] = Form.BUBBLES, start, end
    pieces["age"] = pieces["duration"] = now.frame_time
    pieces["seed"] = spray.seeds_for(len(start), now.time, start[0]) + 64
    pieces["drops"] = np.minimum(count, _MOST_BUBBLES) * now.settings.splash
    pieces["drop_radius"] = np.clip(radius / 9, *_LARGEST_BUBBLE)
    pieces["radius"], pieces["tear_time"] = radius, 0.25
    current = now.current_at(pieces["origin"][:, :2])
    pieces["change"][:, :2], pieces["gravity"], pieces["angle_end"] = current, now.gravity, 1
    return pieces


def confine(pieces: Array, level: Array | float, now: Conditions, cast: Cast) -> Array:
    """Sets the walls and the bed round clouds of bubbles, and how long they take to rise."""
    ends = np.array([pieces["origin"], pieces["origin_end"], pieces["origin"] + pieces["travel"]])
    plunge = pieces["velocity"] * pieces["tear_time"][:, None]
    depth = level - ends[:, :, 2].min(axis=0) - plunge[:, 2] + pieces["radius"]
    centres, times = ends.mean(axis=0), np.full(len(pieces), now.time)
    paths = np.stack([centres, centres - np.outer(depth, [0, 0, 1])], axis=1)
    bed = centres[:, 2] - np.minimum(cast(paths, times.repeat(2).reshape(-1, 2)).along, 2) * depth
    pieces["level"], pieces["floor"] = level, np.maximum(bed, level - (now.depth or np.inf) * 1.5)
    depth = np.minimum(depth, level - pieces["floor"])
    reach = length(plunge * [1, 1, 0]) + 3 * pieces["radius"]
    for name, values in barriers.trace(centres, reach, 0 * depth + 1e-3, times, cast).items():
        pieces[name] = values
    rising = np.minimum(depth / (0.5 * spray.FASTEST_BUBBLE), _LONGEST_RISE)
    pieces["life"] = pieces["duration"] + rising + 2 * pieces["tear_time"]
    return pieces


def under_streams(impacts: Array, now: Conditions) -> Array:
    """The clouds of one interval, for one frame's impacts of jets and propellers."""
    speed = length(impacts["velocity"] - impacts["surface_velocity"])
    is_stream = (impacts["kind"] == ImpactKind.JET) | (impacts["kind"] == ImpactKind.WASH)
    impacts, speed = (each[is_stream & (speed > _ONSET)] for each in (impacts, speed))
    if len(impacts) == 0:
        return np.empty(0, spray.PIECE)
    group = _grouped(impacts["place"][:, :2])
    volume = np.bincount(group, impacts["volume"]) + 1e-30

    def mean(values: Array) -> Array:
        return (
            np.column_stack([np.bincount(group, e * impacts["volume"]) for e in values.T])
            / volume[:, None]
        )

    place, velocity = mean(impacts["place"]), mean(impacts["velocity"])
    arm = np.sqrt(mean((impacts["place"] - place[group]) ** 2)) * 3**0.5
    arm[:, 1] *= np.sign(
        mean((impacts["place"] - place[group])[:, :2].prod(1, keepdims=True))[:, 0] + 1e-30
    )
    flow, speed = volume / now.frame_time, length(velocity) + 1e-9
    # Bubbles go down to 2.1·speed^0.775·diameter^0.67, in SI units (Biń 1993, recalled).
    depth = 2.1 * speed**0.775 * np.sqrt(4 * flow / (np.pi * speed)) ** 0.67
    is_falling = velocity[:, 2] < -0.1 * speed
    count = 1000 * flow * INTERVAL * _BUBBLES_A_LITRE * saturate((speed - _ONSET) / 3) ** 0.5
    pieces = cloud(
        place - arm, place + arm, 0.16 * depth, np.minimum(count, _MOST_IN_A_STREAM), now
    )
    pieces["duration"], pieces["tear_time"] = INTERVAL, np.sqrt(depth / now.gravity)
    plunge = velocity * (1.25 * depth / (speed * pieces["tear_time"]))[:, None]
    pieces["velocity"] = pieces["velocity_end"] = plunge
    level = np.where(is_falling, place[:, 2], now.water.sample(place.T).height.clip(place[:, 2]))
    for name in ("origin", "origin_end"):
        pieces[name][:, 2] = np.minimum(pieces[name][:, 2], level - 0.3 * pieces["radius"])
    pieces = confine(pieces, level, now, now.cast_past(None))
    power = 500 * flow * speed**2 * is_falling
    return joined(pieces, _mist(pieces[power > _MISTY], power[power > _MISTY], now))


def _mist(pieces: Array, power: Array, now: Conditions) -> Array:
    """Turns copies of clouds of bubbles into the mist over them."""
    pieces["form"], pieces["floor"], pieces["change"] = Form.MIST, pieces["level"], 0
    pieces["drop_radius"], pieces["life"], pieces["tear_time"] = _MIST
    pieces["drops"] = np.minimum(_SPECKS_A_JOULE * (power - _MISTY) * INTERVAL, _MOST_BUBBLES)
    pieces["drops"] *= now.settings.splash
    pieces["radius"] = 0.125 * power**0.25
    pieces["velocity"] = pieces["velocity_end"] = pieces["velocity"] * [0.5, 0.5, -0.12]
    return pieces


def _grouped(places: Array) -> Array:
    """A number for each place, by the finest squares of which there are few enough."""
    side = 0.1
    while True:
        group = np.unique(np.floor(places / side) @ [1 << 24, 1], return_inverse=True)[1]
        if group.max() < _MOST_CLOUDS:
            return group
        side *= 1.5
