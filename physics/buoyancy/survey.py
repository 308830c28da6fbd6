"""Fits a lattice to a mesh, with enough cells for the hull however tall its masts are."""

import numpy as np

from ..arrays import Array
from ..errors import Refusal
from . import lattice

_LATTICE_ACROSS = 80  # fine cells along each edge of a cube
_MOST_CELLS = 1_200_000  # of a lattice that is refined for a hull under tall masts
_SLENDER = 0.08  # share of the widest cross-section, below which one is of a mast or a spar
_MIN_VOXELS_ACROSS = 3


class Survey:
    """A mesh on a lattice of `fine` cells along each edge of a voxel."""

    def __init__(self, corners: Array, bounds: Array, counts: Array, fine: int, up: int) -> None:
        self.counts, self.fine = counts, fine
        self.cell = (bounds[1] - bounds[0]) / (counts * fine)
        self.origin = bounds[0] - self.cell  # one empty cell all round
        shape = tuple(counts * fine + 2)
        in_cells = (corners - self.origin[:, None]) / self.cell[:, None]
        self.crossings = [lattice.find_crossings(in_cells, shape, axis) for axis in range(3)]
        self.interior = lattice.find_interior(self.crossings, shape)
        self.dry = lattice.find_dry(self.crossings, self.interior.solid, up)
        if not self.dry.any():
            raise Refusal("it encloses no volume")
        if not self.interior.is_clean:
            pockets = lattice.find_pockets(self.crossings, self.dry, up)
            self.dry[pockets] = self.interior.solid[pockets] = False

    def find_bulk(self) -> Array:
        sections = (self.dry.sum(axis=others) for others in ((1, 2), (0, 2), (0, 1)))
        ends = [np.flatnonzero(each > _SLENDER * each.max())[[0, -1]] for each in sections]
        return self.origin + (np.transpose(ends) + np.array([[0], [1]])) * self.cell


def survey_of(corners: Array, bounds: Array, resolution: int, up: int) -> tuple[Survey, Array]:
    """Surveys a mesh, and gives its bulk (2, 3): the bounds without masts, spars and sails."""
    size, fine = bounds[1] - bounds[0], max(3, _LATTICE_ACROSS // resolution)
    survey = Survey(corners, bounds, _voxel_counts(size, resolution), fine, up)
    bulk = survey.find_bulk()
    girth = np.ptp(bulk, axis=0)
    if girth.prod() > size.prod() / 3:
        return survey, bounds
    # Most of the voxels have gone to the air round the masts.
    counts = _voxel_counts(girth, resolution) * size / girth
    counts = np.ceil(counts * min(1, np.cbrt(_MOST_CELLS / 27 / counts.prod()))).astype(int)
    fine = int(np.clip(np.cbrt(_MOST_CELLS / counts.prod()), 3, fine))
    return Survey(corners, bounds, counts, fine, up), bulk


def _voxel_counts(size: Array, resolution: int) -> Array:
    # The square root gives a long hull more voxels along it, yet enough across it to roll well.
    stretch = np.sqrt(size / np.prod(size) ** (1 / 3))
    return np.clip(np.rint(resolution * stretch), _MIN_VOXELS_ACROSS, 3 * resolution).astype(int)
