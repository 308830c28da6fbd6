"""Adds up the water that has landed on each small piece of a substrate."""

import numpy as np

from ..arrays import Array
from ..liquids import Liquid

_CELL = 0.08  # m
_GROWTH = 2  # a spot's mark is made again once its volume has grown by this factor
_MOST_AT_ONCE = 48  # marks that are made in one frame. The others wait

SPOT = np.dtype(
    [
        ("place", float, 3),
        ("normal", float, 3),  # facing the water
        ("triangle", int),
        ("volume", float),  # m³
        ("spread", float),  # m over which its drops land
        ("halo", float),  # m over which its splash does
        ("delay", float),  # s that the water takes to get there from where it landed
        ("flow", float),  # m³/s
        ("liquid", float, len(Liquid)),
        ("marked", float),  # the volume that its mark was made for
        ("hit_at", float),
        ("marked_at", float),
    ]
)


def cells_of(places: Array) -> Array:
    """The number of the grid cell that each place (n, 3) lies in."""
    return (np.floor(places / _CELL + 0.37).astype(np.int64) & 0x1FFFFF) @ [1, 1 << 21, 1 << 42]


class Spots:
    def __init__(self, hold: float) -> None:
        self._cells, self._spots = np.empty(0, np.int64), np.empty(0, SPOT)
        self._hold = hold
        self.are_tinted = False  # whether any has had a liquid other than water

    def add(self, landed: Array, now: float) -> None:
        """Adds this frame's water, an array of SPOT, to the totals of the cells that it is in."""
        cells = cells_of(landed["place"])
        rows = np.searchsorted(self._cells, cells)
        is_new = self._cells.take(rows, mode="clip") != cells if len(self._cells) else rows == 0
        if is_new.any():
            by_volume = np.flatnonzero(is_new)[np.argsort(-landed["volume"][is_new])]
            fresh, first = np.unique(cells[by_volume], return_index=True)
            spots, at = landed[by_volume[first]], np.searchsorted(self._cells, fresh)
            spots["volume"], spots["hit_at"] = 0, now
            self._cells = np.insert(self._cells, at, fresh)
            self._spots = np.insert(self._spots, at, spots)
            rows = np.searchsorted(self._cells, cells)
        spots = self._spots
        if len(gone := rows[spots["hit_at"][rows] < now - self._hold]):  # it has run off
            spots["volume"][gone] = spots["marked"][gone] = spots["flow"][gone] = 0
        if landed["liquid"].any() or self.are_tinted:
            self._mix_in(rows, landed)
        np.add.at(spots["volume"], rows, landed["volume"])
        for name in ("flow", "halo"):
            np.maximum.at(spots[name], rows, landed[name])
        spots["hit_at"][rows] = now

    def take_due(self, now: float) -> Array:
        """The spots whose marks are to be remade: any that grew, and periodically all still hit."""
        spots, period = self._spots, self._hold / 3
        has_grown = spots["volume"] > _GROWTH * spots["marked"]
        is_old = spots["marked_at"] < now // period * period
        rows = np.flatnonzero(has_grown | (is_old & (spots["hit_at"] > spots["marked_at"])))
        if len(rows) > _MOST_AT_ONCE:
            unmarked = (spots["volume"] - spots["marked"])[rows]
            rows = rows[np.argsort(-unmarked, kind="stable")[:_MOST_AT_ONCE]]
        spots["marked"][rows], spots["marked_at"][rows] = spots["volume"][rows], now
        return spots[rows]

    def since(self, time: float) -> Array:
        """Those that have been hit since then."""
        return self._spots[self._spots["hit_at"] >= time]

    def _mix_in(self, rows: Array, landed: Array) -> None:
        hit, group = np.unique(rows, return_inverse=True)
        volumes = self._spots["volume"][hit]
        sums = self._spots["liquid"][hit] * volumes[:, None]
        np.add.at(sums, group, landed["liquid"] * landed["volume"][:, None])
        self._spots["liquid"][hit] = (
            sums / (volumes + np.bincount(group, landed["volume"]))[:, None]
        )
        self.are_tinted = True
