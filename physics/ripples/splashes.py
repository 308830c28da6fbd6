"""Keeps a water's spray from frame to frame: that of entries, and the sheet that a bow throws.

A bow's constants are fitted by eye.
"""

import math

import numpy as np

from ..arrays import Array, dot, joined, length, mix, saturate, unit
from ..impacts import IMPACT
from . import entries, spray
from .conditions import Conditions
from .entries import Entry
from .movers import Contact, Key
from .rims import outward_from, rim_of
from .sheets import Throw, landings_of, thrown_from
from .stirs import Stirs
from .walls import waterline

MAX_PIECES = 1500  # in the air at once, on one water
_SLOWEST_BOW = 1.4  # m/s of the water that it throws
_LEAST_FROUDE = 0.4  # that speed over √(g·size), below which a hull only makes waves
_SLAMMING = 0.5  # of the speed at which a bow comes down, that adds to the speed of its spray
_SHED = 0.5, 0.1  # of the hull's speed, that spray loses along its side and at its stem
_ASIDE, _UPWARD = 0.5, 0.68  # of the speed of the throw
_RIB_RATE = 5  # 1/s, at which the phase of the sheet's ribs grows
_SHATTERING = 5  # times a crown's drops, of the same water, as the wind tears a bow's sheet
_LANDING = np.dtype([("impact", IMPACT), ("size", float)])  # with that of the solid that threw it


class Splashes:
    def __init__(self) -> None:
        self.pieces = np.empty(0, spray.PIECE)
        self.landings = np.empty(0, _LANDING)  # of this frame and those to come
        self.entries: dict[Key, Entry] = {}  # whose cavities have not closed yet
        self._wet: set[Key] | None = None  # the movers that were, at the last frame

    def advance(self, contact: Contact | None, now: Conditions) -> tuple[list[Stirs], Array]:
        """The stirs of cavities, and for each mover whether they stand for all that it does."""
        self.pieces["age"] += now.frame_time
        self.pieces = spray.in_the_air(self.pieces)
        self.landings = self.landings[self.landings["impact"]["time"] > now.time - now.frame_time]
        if contact is None:
            self._wet, self.entries = set(), {}
            return [], np.zeros(0, bool)
        keys = [each.key for each in contact.movers]
        self.entries = {key: self.entries[key] for key in keys if key in self.entries}
        was_wet = np.array([self._wet is None or key in self._wet for key in keys])
        self._wet = {key for key, is_wet in zip(keys, contact.is_wet, strict=True) if is_wet}
        for mover in np.flatnonzero(contact.is_wet & ~was_wet).tolist():
            if entered := entries.enter(contact, mover, now):
                self.entries[keys[mover]], crown = entered
                self._add(crown, contact.movers[mover].size, now)

        is_opening, cavities = np.zeros(len(keys), bool), []
        for key, entry in list(self.entries.items()):
            mover, share = keys.index(key), entry.opened(now)
            cavities.append(entry.cavity.scaled(share, share).of_group(mover))
            is_opening[mover] = share > 0
            if now.time >= self.entries[key].closes_at:
                shallowest = contact.depth[contact.rows(mover)].min()
                self._add(entries.plume(self.entries.pop(key), shallowest, now), entry.size, now)
        if now.settings.splash:
            speeds = np.hypot(contact.slip[:, 0], contact.slip[:, 1]) * contact.wet
            is_fast = np.maximum.reduceat(speeds, contact.firsts) > _SLOWEST_BOW
            for mover in np.flatnonzero(contact.is_wet & ~is_opening & is_fast).tolist():
                self._add(_bow_spray(contact, mover, now), contact.movers[mover].size, now)
        return cavities, is_opening

    def _add(self, pieces: Array | None, size: float, now: Conditions) -> None:
        if pieces is None or not now.settings.splash or len(self.pieces) + len(pieces) > MAX_PIECES:
            return
        self.pieces = joined(self.pieces, pieces)
        impacts = landings_of(pieces[pieces["gravity"] > 0], now.time)
        landings = np.empty(len(impacts), _LANDING)
        landings["impact"], landings["size"] = impacts, size
        self.landings = joined(self.landings, landings)


def _bow_spray(contact: Contact, mover: int, now: Conditions) -> Array | None:
    """One frame's pieces, from wherever the waterline drives into the water fast enough."""
    solid, rows = contact.movers[mover], contact.rows(mover)
    near = np.flatnonzero(abs(contact.depth[rows]) < 2 * solid.spacing) + rows.start
    if len(near) == 0:
        return None
    # The waterline is where a plane, fitted to the waves round the hull, cuts it.
    points, level = contact.points[near], contact.level[near]
    plan = np.column_stack([points[:, :2] - points[0, :2], np.ones(len(near))])
    tilt = np.linalg.lstsq(plan, level, rcond=1e-3)[0]
    vertices, triangles = solid.mesh()
    heights = vertices[:, 2] - (vertices[:, :2] - points[0, :2]) @ tilt[:2] - tilt[2]
    rim = rim_of(waterline(vertices, triangles, heights), 0)
    if rim is None:
        return None
    rim[:, 2] = (rim[:, :2] - points[0, :2]) @ tilt[:2] + tilt[2]
    offsets = points - rim[0]
    nearest = near[np.argmin(dot(offsets, offsets) - 2 * (rim - rim[0]) @ offsets.T, axis=1)]
    slip, outward = contact.slip[nearest], outward_from(rim)
    ahead = np.maximum(dot(slip, outward), 0)
    thrown = np.sqrt(ahead * length(slip)) + _SLAMMING * np.maximum(-slip[:, 2], 0) * (ahead > 0)
    slowest = max(_SLOWEST_BOW, _LEAST_FROUDE * math.sqrt(now.gravity * solid.size))
    throws = np.minimum(thrown, np.roll(thrown, -1)) > slowest
    if not throws.any():
        return None
    # It keeps much of the hull's speed, and so curls aside and falls behind.
    heading = unit(slip * [1, 1, 0])
    facing = dot(outward, heading)[:, None]
    velocity = contact.velocity[nearest] - slip * mix(*_SHED, facing)
    velocity += (outward - heading * facing) * (_ASIDE * thrown)[:, None]
    velocity[:, 2] = _UPWARD * thrown
    travel = contact.velocity[nearest] * [now.frame_time, now.frame_time, 0]
    throw = Throw(now.frame_time, now.frame_time, 0, solid.size, math.inf)
    pieces = thrown_from(rim - travel, velocity, throw, now)
    pieces["travel"], pieces["rib_drift"] = travel, now.frame_time * _RIB_RATE
    pieces["rib_phase"] = now.time * _RIB_RATE % (20 * math.pi)
    onset = saturate(thrown / slowest - 0.8)  # so that the sheet starts thin
    pieces["lumps"] *= onset
    pieces["drops"] *= onset * _SHATTERING
    pieces["drop_radius"] /= _SHATTERING ** (1 / 3)
    return pieces[throws]
