"""Smoothing and filling of grids that are indexed by x and then y. Distances are in cells."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from ..arrays import Array

_FAR = 1e6 + 0j  # the source of a cell that has none yet


def sweeps(*grids: Array) -> Iterator[list[Array]]:
    """Views of the grids whose rows run along +x, +y, −x and −y in turn."""
    for way in (1, -1):
        yield [each[::way] for each in grids]
        yield [each.T[::way] for each in grids]


def blurred(grid: Array, radius: float) -> Array:
    """By a tent that reaches about twice that far. Past its edge, a grid stays as it is there."""
    if (reach := round(radius)) == 0:
        return grid
    for _ in range(4):
        sums = np.cumsum(np.pad(grid, ((reach + 1, reach), (0, 0)), "edge"), axis=0, dtype=float)
        grid = (sums[2 * reach + 1 :] - sums[: -2 * reach - 1]).T / (2 * reach + 1)
    return grid


def blurred_within(grid: Array, is_open: Array, radius: float) -> Array:
    """As `blurred`, but nothing passes a closed cell, and those hold 0."""
    reach = round(radius)
    for _ in range(4):
        rows = np.arange(count := len(grid))[:, None]
        first = np.maximum.accumulate(np.where(is_open, 0, rows + 1), axis=0)
        end = np.minimum.accumulate(np.where(is_open, count, rows)[::-1], axis=0)[::-1]
        first, end = np.maximum(first, rows - reach), np.minimum(end, rows + reach + 1)
        sums = np.cumsum(np.pad(grid, ((1, 0), (0, 0))), axis=0)
        total = np.take_along_axis(sums, end, 0) - np.take_along_axis(sums, first, 0)
        grid, is_open = (total * is_open / np.maximum(end - first, 1)).T, is_open.T
    return grid


def mean_near(grid: Array, weights: Array, radius: float, otherwise: Array | float) -> Array:
    """The weighted mean round each cell, or `otherwise` where nothing near has weight."""
    total = blurred(weights.astype(float), radius)
    return (blurred(grid * weights, radius) + 1e-6 * otherwise) / (total + 1e-6)


def lowest_round(grid: Array) -> Array:
    """Of each cell and the eight that touch it."""
    for _ in range(2):
        wider = np.pad(grid, ((1, 1), (0, 0)), "edge")
        grid = np.minimum(np.minimum(wider[2:], wider[:-2]), grid).T
    return grid


def without_pits(grid: Array, radius: int) -> Array:
    """With every hollow filled that is no wider than twice that. An even slope stays as it is."""
    grid = np.pad(grid, radius, "edge")
    for _ in range(2):
        grid = -grid
        for _ in range(radius):
            grid = lowest_round(grid)
    return grid[radius:-radius, radius:-radius]


def slope_limited(grid: Array, slope: float) -> Array:
    """The highest grid that is nowhere above this one, and nowhere steeper than `slope`."""
    grid = grid.copy()
    for (rows,) in sweeps(grid):
        for before, row in pairwise(rows):
            np.minimum(row, before + slope, out=row)
            slanted = before + slope * 2**0.5
            np.minimum(row[1:], slanted[:-1], out=row[1:])
            np.minimum(row[:-1], slanted[1:], out=row[:-1])
    return grid


def nearest(is_known: Array) -> tuple[tuple[Array, Array], Array]:
    """For each cell, the index of the nearest known one and how far off that is.

    Each row takes over the sources of the one before it (Danielsson 1980). One must be known.
    """
    x, y = np.indices(is_known.shape)
    places = np.asarray(x + 1j * y)
    sources, gaps = np.where(is_known, places, _FAR), np.where(is_known, 0, np.inf)
    for place, source, gap in sweeps(places, sources, gaps):
        for row in np.flatnonzero(gap[1:].any(axis=1)) + 1:
            for own, other in (np.s_[:, :], np.s_[1:, :-1], np.s_[:-1, 1:]):
                offered = abs(source[row - 1, other] - place[row, own])
                is_nearer = offered < gap[row, own]
                np.copyto(gap[row, own], offered, where=is_nearer)
                np.copyto(source[row, own], source[row - 1, other], where=is_nearer)
    return (sources.real.astype(int), sources.imag.astype(int)), gaps
