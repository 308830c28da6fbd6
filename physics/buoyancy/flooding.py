"""Water inside open boats. It comes in over the rim and through a leak, and lies level at once."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np

from ..arrays import Array, clamp
from ..water.levels import Slabs
from ..water.query import NO_WATER, Water, sample_waters
from .holds import Room
from .hull import Hull
from .hull_batch import HullBatch, displace, immerse

_DISCHARGE = 0.6  # of a sharp-edged hole or weir
_FULL = 0.97  # share of a hold, from which what is in it meets the water outside
_AWASH = 1.15  # the lift of a swamped skin's material, over its weight


class Boat(IntEnum):
    """The numbers that nodes and shaders get of each boat, while any holds water."""

    X, Y, Z = 0, 1, 2  # of its middle
    LEVEL, DEPTH, VOLUME = 3, 4, 5  # of the water in it


@dataclass(frozen=True)
class Flood:
    """Of n boats, at one frame."""

    volume: Array  # m³
    level: Array  # of its surface in the world, which is NO_WATER while there is none
    depth: Array
    mass: Array
    moment: Array  # (n, 3): mass times centre, in the body's axes
    is_full: Array

    @classmethod
    def dry(cls, count: int) -> "Flood":
        zero = np.zeros(count)
        return cls(zero, zero + NO_WATER, zero, zero, np.zeros((count, 3)), zero > 0)


class Holds:
    def __init__(self, hulls: Sequence[Hull], rooms: Sequence[Room]) -> None:
        pairs = zip(hulls, rooms, strict=True)
        self._batch = HullBatch([replace(hull, voxels=room.voxels) for hull, room in pairs])
        self._is_a_skin = np.array([room.is_a_skin for room in rooms])
        self._capacity = self._batch.volume.sum(axis=1, dtype=float)
        # The leak comes first. Rims are padded with points of no length.
        count = 1 + max(len(room.rim) for room in rooms)
        self._gaps = np.array([np.resize([room.bottom, *room.rim], (count, 3)) for room in rooms])
        self._lengths = np.zeros((len(rooms), count))
        for lengths, room in zip(self._lengths, rooms, strict=True):
            lengths[1 : 1 + len(room.rim)] = room.rim_lengths

    def flow_in(
        self,
        flood: Flood,
        waters: Sequence[Water],
        pose: tuple[Array, Array],
        leak: Array,
        material: Array,
        gravity: float,
        duration: float,
    ) -> Flood:
        """`material` is the density that each boat's mass comes from, or else infinite."""
        position, rotation = pose
        gaps = position[:, None] + self._gaps @ rotation.transpose(0, 2, 1)
        flow = sample_waters(waters, gaps.reshape(-1, 3).T)
        sills, outside = gaps[:, :, 2], flow.height.reshape(len(gaps), -1).astype(float)
        is_open = np.column_stack([leak, self._lengths[:, 1:]]) > 0
        if not (flood.volume.any() or (is_open & (outside > sills)).any()):
            return flood
        density = flow.density.reshape(outside.shape).max(axis=1).astype(float)
        density = np.where(density > 0, density, 1000)
        # A skin has no walls to float on, so the lift of its material is spread through its hold.
        spare = clamp(1 - _AWASH * material / density, 0.03, 1)
        openness = np.where(self._is_a_skin & (material < density), spare, 1)

        level, area = self._level_of(flood.volume / openness, pose)
        inner, outer = np.maximum(level[:, None], sills), np.maximum(outside, sills)
        head = outer - inner
        # The whole depth over a sill flows once both sides are above it, and two thirds before.
        opening = self._lengths * (np.minimum(inner, outer) - sills + 2 / 3 * abs(head))
        opening[:, 0] = leak
        rate = _DISCHARGE * np.sign(head) * np.sqrt(2 * gravity * abs(head))
        gained = (rate * np.minimum(opening, area[:, None])).sum(axis=1) * duration
        # No further than would level the two sides.
        heads = np.where(is_open, head, 0) * (area * openness / 2)[:, None]
        gained = clamp(gained, np.minimum(heads.min(axis=1), 0), np.maximum(heads.max(axis=1), 0))
        filled = clamp((flood.volume + gained) / openness, 0, self._capacity)
        filled *= filled > 1e-7 * self._capacity

        level, _ = self._level_of(filled, pose)
        heights = level.astype(np.float32)[:, None]
        immersion = immerse(self._batch, heights, position, rotation)
        held = displace(self._batch, immersion, np.ones_like(immersion.depth))
        mass = filled * openness * density
        moment = held.moment * (mass / (held.mass + 1e-30))[:, None]
        depth = np.maximum(immersion.depth[:, self._batch.voxels].max(axis=1), 0)
        level = np.where(filled > 0, level, NO_WATER)
        return Flood(filled * openness, level, depth, mass, moment, filled > _FULL * self._capacity)

    def _level_of(self, volume: Array, pose: tuple[Array, Array]) -> tuple[Array, Array]:
        """The level of a volume in each hold, and the area there, kept near the hold's mean."""
        batch, voxels = self._batch, self._batch.voxels
        immersion = immerse(batch, np.zeros((len(volume), 1), np.float32), *pose)
        middle, thickness = -immersion.depth[:, voxels], immersion.thickness[:, voxels]
        bottom, top, hold = (
            middle - thickness / 2,
            middle + thickness / 2,
            np.indices(middle.shape)[0],
        )
        slabs = Slabs(*(each.ravel() for each in (bottom, top, batch.volume / thickness, hold)))
        level = slabs.level_of(volume)
        mean_area = self._capacity / (top.max(axis=1) - bottom.min(axis=1))
        return level, clamp(slabs.under(level)[1], mean_area / 3, mean_area * 2)
