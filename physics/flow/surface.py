"""Answers the query of physics/water/query.py from one frame of a flow."""

import zlib
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..water.query import NO_WATER, WaterSample
from . import frames
from .falls import Fall
from .frames import CELLS, FLAG_LEVELS, FLOW_LEVELS, FLOW_STEP, WHITE_LEVELS, Head, Plane, Slot
from .lattice import TILE, find, keys_of

_CORNERS = np.array([[0, 1, 0, 1], [0, 0, 1, 1]])[:, :, None]
_FOAM_UNIT = FLAG_LEVELS * WHITE_LEVELS**2
_UNDER = 3.0  # cells under the bed, to which a point is still in the water. A cell's bed is rough
_FILM = 0.02  # cells of depth, up to which water may lie between cells that count as dry
_WALL = 2.0  # the slope from which a rise of the bed is one
_STEEPEST = 0.5  # slope that a body feels. It falls over anything steeper


class Columns(NamedTuple):
    """The water over n places."""

    level: Array  # NO_WATER where it is dry
    bed: Array
    slope: Array  # (2, n)
    velocity: Array  # (2, n)
    foam: Array


class FlowSurface:
    def __init__(self, numbers: Array, density: float) -> None:
        """`numbers` is a frame that has some water."""
        self.numbers, self.density, self.current = numbers, density, np.zeros(3)
        self.cell, self.gravity = numbers[[Head.CELL, Head.GRAVITY]].tolist()
        first_fall, first_cell = numbers[[Head.FIRST_FALL, Head.FIRST_CELL]].astype(int)
        self._slots = numbers[len(Head) : first_fall].reshape(-1, len(Slot)).astype(np.intp)
        self.lips = numbers[first_fall:first_cell].reshape(-1, len(Fall))
        self._planes = numbers[first_cell:].reshape(len(Plane), -1)
        self._keys = keys_of(self._slots[1:, :2].T)

    @cached_property
    def digest(self) -> int:
        return zlib.crc32(self.numbers.data)

    @cached_property
    def wet(self) -> Array:
        """The numbers of the wet cells."""
        return np.flatnonzero(self._planes[Plane.WHITE].astype(np.intc) & frames.WET_BIT)

    @cached_property
    def depths(self) -> Array:
        """m, of those."""
        return np.asarray(self._planes[Plane.LEVEL, self.wet] - self._planes[Plane.BED, self.wet])

    @cached_property
    def depth(self) -> float:
        """The mean."""
        return max(float(self.depths.mean()), 1e-3)

    @cached_property
    def bounds(self) -> Array:
        """(2, 3)"""
        tiles, levels = self._slots[1:, :2], self._planes[Plane.LEVEL].take(self.wet)
        plan = np.array([tiles.min(axis=0), tiles.max(axis=0) + 1]) * (TILE * self.cell)
        return np.column_stack([plan, [levels.min(), levels.max()]])

    def some_places(self, count: int) -> Array:
        """(n, 3): on its surface, spread over all of it."""
        cells = self.wet[:: len(self.wet) // count + 1]
        plan = self._slots[cells // CELLS, :2] * TILE + np.column_stack(
            np.divmod(cells % CELLS, TILE)
        )
        return np.column_stack([(plan + 0.5) * self.cell, self._planes[Plane.LEVEL, cells]])

    def rest_of(self, places: Array, passes: int = 1) -> Array:
        """As a `WaveSurface`'s, which these three methods all stand in for."""
        return places

    def bed(self, points: Array, height: Array) -> Array:
        return self.columns(points[:2]).bed

    def whitecaps(self, places: Array) -> Array:
        return self.columns(places).foam

    def velocity_at(self, places: Array) -> Array:
        return self.columns(places).velocity

    def sample(self, points: Array, shortest: Array | None = None) -> WaterSample:
        level, bed, slope, flow, _ = self.columns(points[:2])
        height = np.where(points[2] > bed - _UNDER * self.cell - self.depth, level, NO_WATER)
        slope = slope.clip(-_STEEPEST, _STEEPEST)
        velocity = np.vstack([flow, (flow * slope).sum(axis=0)])
        still = np.zeros_like(height)
        pushed = np.vstack([-self.gravity * slope, still])
        return WaterSample(height, still, velocity, pushed, still + self.density, slope)

    def columns(self, places: Array) -> Columns:
        """At (2, n), linear between the centres of the cells."""
        at = np.clip(np.nan_to_num(places) / self.cell - 0.5, -1e9, 1e9)
        corner = np.floor(at).astype(np.intp)
        x, y = (at - corner).astype(np.float32)
        tile = find(self._keys, keys_of(corner // TILE)) + 1
        column, row = (corner % TILE)[:, None] + _CORNERS
        side = column // TILE + 2 * (row // TILE)
        tiles = np.where(side > 0, self._slots.take(tile * len(Slot) + Slot.Y + side), tile)
        level, bed, flow, white = self._planes.take(
            tiles * CELLS + column % TILE * TILE + row % TILE, 1
        )
        flags = white.astype(np.intc)
        is_wet = (flags & frames.WET_BIT).astype(np.float32)
        weights = np.array([(1 - x) * (1 - y), x * (1 - y), (1 - x) * y, x * y])
        wet_weights = weights * is_wet
        wetness = wet_weights.sum(axis=0)
        wet_weights /= np.maximum(wetness, 1e-9)
        # At a cliff or the ground's edge there is no face, and the nearest cell stands alone.
        is_joined = flags[0] & frames.SHOWN_BIT > 0
        nearest = (np.arange(4)[:, None] == weights.argmax(axis=0)).astype(np.float32)
        weights = np.where(is_joined, weights, nearest)
        rise = [(1 - y) * (level[1] - level[0]) + y * (level[3] - level[2])]
        rise += [(1 - x) * (level[2] - level[0]) + x * (level[3] - level[1])]
        slope = np.array(rise) * (is_joined & (is_wet.min(axis=0) > 0)) / np.float32(self.cell)
        # A wall would lift the bed halfway to it, and dry the water beside it.
        wet_bed = (wet_weights * bed).sum(axis=0)
        height, floor = (weights * level).sum(axis=0), (weights * bed).sum(axis=0)
        is_at_a_wall = bed.max(axis=0) - wet_bed > _WALL * self.cell
        floor = np.where(is_joined & (wetness > 0.5) & is_at_a_wall, wet_bed, floor)
        is_shore = is_joined & (height - floor < _FILM * self.cell)
        is_there = (((weights * is_wet).sum(axis=0) > 0) | is_shore) & (height > floor)
        steps = np.array(np.divmod(flow, FLOW_LEVELS)) - FLOW_LEVELS // 2
        velocity = (wet_weights * steps).sum(axis=1) * np.float32(FLOW_STEP)
        foam = (wet_weights * (flags // _FOAM_UNIT)).sum(axis=0) / (WHITE_LEVELS - 2)
        return Columns(np.where(is_there, height, NO_WATER), floor, slope, velocity, foam)
