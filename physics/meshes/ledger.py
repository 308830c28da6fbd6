"""What has happened to each point of a surface: a few entries of three numbers, oldest first."""

import numpy as np

from ..arrays import Array
from .tiling import padded

PAGES = 8  # entries that a point can have


class Ledger:
    def __init__(self) -> None:
        self.pages: list[Array] = []  # (points, 3) each, and zero where there is no entry
        self.counts = np.zeros(0, np.intc)

    def grow(self, count: int) -> None:
        """Gives it that many points."""
        if count > len(self.counts):
            self.pages = [padded(page, count) for page in self.pages]
            self.counts = padded(self.counts, count)

    def last(self, points: Array) -> Array:
        entries, counts = np.zeros((len(points), 3), np.float32), self.counts[points]
        for number, page in enumerate(self.pages, 1):
            entries[counts == number] = page[points[counts == number]]
        return entries

    def add(self, points: Array, entries: Array) -> None:
        self.counts[points] += 1
        if self.counts[points].max(initial=0) > len(self.pages):
            self.pages.append(np.zeros((len(self.counts), 3), np.float32))
        self.amend(points, entries)

    def amend(self, points: Array, entries: Array) -> None:
        """Replaces the last entry of each."""
        counts = self.counts[points]
        for number, page in enumerate(self.pages, 1):
            page[points[counts == number]] = entries[counts == number]

    def latest(self, count: int) -> "Ledger":
        """A new one with only the last so many entries of each point."""
        kept, pages, points = Ledger(), np.array(self.pages), np.arange(len(self.counts))
        kept.counts = np.minimum(self.counts, count)
        kept.pages = [pages[self.counts - kept.counts + each, points] for each in range(count)]
        return kept
