"""Adds up the water that has landed on each small piece of a skin."""

import numpy as np

from ..arrays import Array

_CELL = 0.08  # m
_GROWTH = 2  # times the volume that a spot's mark was last made for, when it is made again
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
        ("marked", float),  # the volume that its mark was made for
        ("hit_at", float),
        ("marked_at", float),
    ]
)


def cells_of(places: Array) -> Array:
    """A number for each, which is the same within a cube."""
    return (np.floor(places / _CELL + 0.37).astype(np.int64) & 0x1FFFFF) @ [1, 1 << 21, 1 << 42]


class Spots:
    def __init__(self, hold: float) -> None:
        self._cells, self._spots = np.empty(0, np.int64), np.empty(0, SPOT)
        self._hold = hold

    def add(self, landed: Array, now: float) -> None:
        """`landed` are spots, of only this frame's water."""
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
        np.add.at(spots["volume"], rows, landed["volume"])
        for name in ("flow", "halo"):
            np.maximum.at(spots[name], rows, landed[name])
        spots["hit_at"][rows] = now

    def take_due(self, now: float) -> Array:
        """Those that have grown, and from time to time all that are still being hit."""
        spots, period = self._spots, self._hold / 3
        is_due = spots["volume"] > _GROWTH * spots["marked"]
        is_due |= (spots["hit_at"] > spots["marked_at"]) & (
            spots["marked_at"] < now // period * period
        )
        rows = np.flatnonzero(is_due)
        if len(rows) > _MOST_AT_ONCE:
            owed = (spots["volume"] - spots["marked"])[rows]
            rows = rows[np.argsort(-owed, kind="stable")[:_MOST_AT_ONCE]]
        spots["marked"][rows], spots["marked_at"][rows] = spots["volume"][rows], now
        return spots[rows]
