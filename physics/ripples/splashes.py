"""Keeps a water's spray and bubbles from frame to frame."""

import math

import numpy as np

from ..arrays import Array, joined
from ..impacts import IMPACT
from . import bows, bubbles, entries, landings, rollers, spray
from .bows import Bow
from .conditions import Conditions, Key
from .entries import Entry
from .movers import Contact
from .stirs import Stirs

MAX_PIECES = 1500  # of spray at once, on one water
MAX_CLOUDS = 500  # likewise, of bubbles and mist, and again of froth
_LANDING = np.dtype([("impact", IMPACT), ("size", float)])  # with that of the solid that threw it
_NONE = np.empty(0, spray.PIECE)


class Splashes:
    def __init__(self) -> None:
        self._thrown = self._clouds = self._froth = self._cavities = _NONE
        self._landings = np.empty(0, _LANDING)  # of the frames to come
        self.landed = self._landings  # in this frame
        self._entries: dict[Key, Entry] = {}  # that still shed bubbles
        self._bows: dict[Key, Bow] = {}  # at the last frame
        self._rollers: dict[Key, Array] = {}
        self._wet: set[Key] | None = None  # the movers that were, at the last frame

    @property
    def pieces(self) -> Array:
        return joined(self._thrown, self._cavities, self._clouds, self._froth)

    def has_cavity(self, now: Conditions) -> bool:
        return any(now.time < each.time + each.pinch_time for each in self._entries.values())

    def advance(
        self, contact: Contact | None, impacts: Array, now: Conditions
    ) -> tuple[list[Stirs], Array]:
        """The stirs of hollows and rollers, and for each mover whether those are all it does."""
        kept = self._thrown, self._clouds, self._froth
        self._thrown, self._clouds, self._froth = (_aged(each, now) for each in kept)
        self._entries = {key: each for key, each in self._entries.items() if not each.is_over(now)}
        bubbles.ride_the_waves(self._clouds, now)
        if len(impacts) and bubbles.are_due(now):
            self._add_clouds(bubbles.under_streams(impacts, now))
        if contact is None:
            self._wet, self._bows, self._rollers = set(), {}, {}
        else:
            self._enter(contact, now)
        hollows, is_opening = self._follow_entries(contact, now)
        if contact:
            self._throw_bows(contact, is_opening, now)
            hollows += self._roll(contact, now)
        is_due = self._landings["impact"]["time"] <= now.time
        self.landed, self._landings = self._landings[is_due], self._landings[~is_due]
        return hollows, is_opening

    @property
    def is_landing(self) -> bool:
        """Whether any spray has yet to come down."""
        return len(self._landings) > 0

    def _enter(self, contact: Contact, now: Conditions) -> None:
        keys = [each.key for each in contact.movers]
        was_wet = np.array([self._wet is None or key in self._wet for key in keys])
        self._wet = {key for key, is_wet in zip(keys, contact.is_wet, strict=True) if is_wet}
        # Only what is keyed or bends can bring one part down much faster than the rest.
        sinking = (f.reduceat(contact.slip[:, 2], contact.firsts) for f in (np.maximum, np.minimum))
        may_slap = np.subtract(*sinking) > 2 * entries.SLOWEST
        may_slap &= np.array([each.mass == math.inf for each in contact.movers])
        for mover in np.flatnonzero(contact.is_wet & (~was_wet | may_slap)).tolist():
            last = self._entries.get(keys[mover])
            if was_wet[mover] and last and now.time < last.time + last.pinch_time + now.frame_time:
                continue
            if entered := (entries.slap if was_wet[mover] else entries.enter)(contact, mover, now):
                self._entries[keys[mover]], crown = entered
                self._throw(crown, keys[mover], contact.movers[mover].size, now)

    def _follow_entries(
        self, contact: Contact | None, now: Conditions
    ) -> tuple[list[Stirs], Array]:
        movers = {each.key: row for row, each in enumerate(contact.movers if contact else ())}
        self._cavities, is_opening, hollows = _NONE, np.zeros(len(movers), bool), []
        for key, entry in self._entries.items():
            points, shallowest = None, math.inf  # once it has sunk out of reach
            if contact and key in movers:
                rows, share = contact.rows(movers[key]), entry.opened(now)
                points, shallowest = contact.points[rows], contact.depth[rows].min()
                is_opening[movers[key]] = share > 0
                if share > 0:
                    hollows.append(entry.hollow.scaled(share, share).of_group(movers[key]))
            cavity, shed = entries.air_behind(entry, points, now)
            self._cavities = joined(self._cavities, cavity) if now.settings.splash else _NONE
            if len(shed):
                self._add_clouds(bubbles.confine(shed, entry.middle[2], now, now.cast_past(key)))
            if entry.closes_in(now):
                self._throw(entries.column(entry, shallowest, now), key, entry.size, now)
        return hollows, is_opening

    def _throw_bows(self, contact: Contact, is_opening: Array, now: Conditions) -> None:
        last, self._bows = self._bows, {}
        speeds = np.hypot(contact.slip[:, 0], contact.slip[:, 1]) * contact.wet
        is_fast = np.maximum.reduceat(speeds, contact.firsts) > bows.SLOWEST
        is_thrown = contact.is_wet & ~is_opening & is_fast
        for mover in np.flatnonzero(is_thrown).tolist():
            if bow := bows.bow_of(contact, mover, now):
                key, size = contact.movers[mover].key, contact.movers[mover].size
                self._bows[key] = bow
                self._throw(bows.sheet_of(bow, last.get(key), size, now), key, size, now)

    def _roll(self, contact: Contact, now: Conditions) -> list[Stirs]:
        last, self._rollers, made = self._rollers, {}, []
        for mover, solid in enumerate(contact.movers if last or self._bows else ()):
            own = rollers.advanced(last[solid.key], now) if solid.key in last else rollers.NONE
            if bow := self._bows.get(solid.key):
                own = joined(own, rollers.shed_by(bow, solid.size, now, now.cast_past(solid.key)))
            if len(own):
                self._rollers[solid.key] = own
                made.append(rollers.stirs_of(own, now.frame_time).of_group(mover))
        return made

    def add_froth(self, pieces: Array) -> None:
        self._froth = joined(self._froth, pieces)[-MAX_CLOUDS:]

    def _throw(self, pieces: Array | None, key: Key, size: float, now: Conditions) -> None:
        if pieces is None or not now.settings.splash:
            return
        if len(self._thrown) + len(pieces) <= MAX_PIECES:
            impacts = landings.land(pieces, now, now.cast_past(key))
            due = np.empty(len(impacts), _LANDING)
            due["impact"], due["size"] = impacts, size
            self._thrown, self._landings = joined(self._thrown, pieces), joined(self._landings, due)

    def _add_clouds(self, pieces: Array) -> None:
        """Past the limit the oldest go, which have the fewest bubbles left."""
        self._clouds = joined(self._clouds, pieces)[-MAX_CLOUDS:]


def _aged(pieces: Array, now: Conditions) -> Array:
    pieces["age"] += now.frame_time
    return pieces[pieces["age"] < pieces["life"]]
