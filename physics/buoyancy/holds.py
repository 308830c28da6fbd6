"""The inside of an open boat: the room that water can fill, and the rim that it comes in over."""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Array
from . import lattice
from .pieces import Pieces

_RIM_POINTS = 40


@dataclass(frozen=True)
class Room:
    voxels: Pieces
    rim: Array  # (n, 3)
    rim_lengths: Array  # (n,) m that each point stands for
    bottom: Array  # (3,) where a leak is
    is_a_skin: bool  # the mesh has no thickness, so it tells nothing of its material

    def shifted(self, shift: Array) -> "Room":
        voxels = replace(self.voxels, centre=self.voxels.centre + shift)
        return replace(self, voxels=voxels, rim=self.rim + shift, bottom=self.bottom + shift)


def find_rim(
    crossings: list[lattice.Crossings], dry: Array, under_sky: Array, up: int, cell: Array
) -> tuple[Array, Array]:
    """Points on a boat's rim, in cells, and the metres of rim that each stands for.

    The dry cells end level with the rim's lowest point. From their edge, each side is followed up
    to where it ends, so a high bow stays dry in waves that would come in amidships.
    """
    axis, way = up % 3, 1 if up < 3 else -1
    lid = under_sky & ~np.roll(dry, -way, axis)
    plan = lid.any(axis=axis, keepdims=True)
    points, lengths = [], []
    for side in {0, 1, 2} - {axis}:
        crossed = crossings[side]
        passed = lattice.running_sum(crossed.cell, np.ones_like(crossed.sign), dry.shape, side)
        for outward in (1, -1):
            is_walled = passed < passed.take([-1], side) if outward > 0 else passed > 0
            edge = np.argwhere(lid & ~np.roll(plan, -outward, side))
            columns = np.moveaxis(is_walled, axis, -1)[*np.delete(edge, axis, axis=1).T]
            above = (np.arange(dry.shape[axis]) - edge[:, [axis]]) * way > 0
            top = (above & ~columns)[:, ::way].argmax(axis=1)
            place = edge + 0.5
            place[:, axis] = top if way > 0 else dry.shape[axis] - top
            points.append(place)
            lengths.append(np.full(len(edge), cell[3 - axis - side]))
    found, total = np.concatenate(points), np.concatenate(lengths).sum()
    kept = np.argsort(found[:, axis] * way, kind="stable")[:: len(found) // _RIM_POINTS + 1]
    return found[kept], np.full(len(kept), total / max(len(kept), 1))
