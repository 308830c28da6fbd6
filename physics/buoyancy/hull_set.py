"""All the floating bodies of a scene."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Array, length
from .hull import Hull
from .hull_batch import HullBatch

_FEW_VOXELS = 1024  # hulls up to this share one batch; a finer one would pad all the others
_ABOARD = 0.2  # share of its voxels that a body has in a hold before it counts as cargo


class HullSet:
    def __init__(self, hulls: Sequence[Hull]) -> None:
        self.hulls = hulls
        counts = np.array([len(hull.voxels.measure) for hull in hulls])
        classes = np.ceil(np.log2(np.maximum(counts / _FEW_VOXELS, 1)) / 2)
        batches = [np.flatnonzero(classes == size) for size in np.unique(classes)]
        self.batches: list[tuple[Array | slice[None, None, None], HullBatch]] = [
            (
                rows if len(batches) > 1 else slice(None),
                HullBatch([hulls[i] for i in rows.tolist()]),
            )
            for rows in batches
        ]
        self._sizes = np.array([np.ptp(hull.bounds, axis=0).max() for hull in hulls])
        self._boats = [(row, hull.hold) for row, hull in enumerate(hulls) if hull.hold is not None]

    def carriers(self, position: Array, rotation: Array) -> Array:
        """For each body, the open boat whose hold it is in, or −1."""
        found = np.full(len(position), -1)
        for boat, hold in self._boats:
            size, (low, high) = self._sizes[boat], self.hulls[boat].bounds
            near = (length(position - position[boat]) < size) & (self._sizes < size)
            for body in np.flatnonzero(near).tolist():
                points = position[body] + self.hulls[body].voxels.centre @ rotation[body].T
                share = ((points - position[boat]) @ rotation[boat] - low) / (high - low)
                cells = (share[((share >= 0) & (share < 1)).all(axis=1)] * hold.shape).astype(int)
                if hold[*cells.T].sum() > _ABOARD * len(points):
                    found[body] = boat
        return found
