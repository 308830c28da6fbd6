"""The relation between the volume of still water and its level, in vessels, holds and puddles.

The room in each is a set of upright slabs, so the volume is linear in the level between their ends.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Array, mix, saturate


class Slabs(NamedTuple):
    bottom: Array  # (n,) m
    top: Array
    area: Array  # (n,) m²
    vessel: Array  # (n,) the number of the one that it is part of

    def under(self, level: Array) -> tuple[Array, Array]:
        """For a level in each vessel, the volume of its water and the area of that surface."""
        own = level[self.vessel]
        depth = np.maximum(np.minimum(self.top, own) - self.bottom, 0)
        is_cut = (self.bottom < own) & (own <= self.top)
        volume, area = (
            np.bincount(self.vessel, self.area * each, len(level)) for each in (depth, is_cut)
        )
        return volume, area

    def profile(self) -> tuple[Array, Array]:
        """Of a single vessel: rising heights, and the volume under each."""
        ends, _, passed = self._stacked()
        return ends, passed

    def _stacked(self) -> tuple[Array, Array, Array]:
        """The slabs' ends in order, the vessel of each, and the volume of all before it."""
        ends, vessel = np.concatenate([self.bottom, self.top]), np.tile(self.vessel, 2)
        order = np.argsort(ends)
        order = order[np.argsort(vessel[order], kind="stable")]
        ends, vessel = ends[order].astype(float), vessel[order]
        # Up one vessel after another: the area from each end to the next, and the volume so far.
        areas = np.cumsum(np.concatenate([self.area, -self.area])[order], dtype=float)
        gains = np.maximum(areas[:-1] * np.diff(ends), 0) * (np.diff(vessel) == 0)
        return ends, vessel, np.concatenate([[0], np.cumsum(gains)])

    def level_of(self, volume: Array) -> Array:
        """For a volume in each vessel. It stays within their slabs, and is 0 for one with none."""
        ends, vessel, passed = self._stacked()
        firsts = np.flatnonzero(np.diff(vessel, prepend=-1))
        lasts, found = np.append(firsts[1:], len(ends)) - 1, vessel[firsts]
        wanted = passed[firsts] + volume[found]
        below = np.clip(np.searchsorted(passed, wanted) - 1, firsts, lasts - 1)
        share = saturate((wanted - passed[below]) / (passed[below + 1] - passed[below] + 1e-30))
        level = np.zeros(len(volume))
        level[found] = mix(ends[below], ends[below + 1], share)
        return level
