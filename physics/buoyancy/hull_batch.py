"""Many hulls as one batch of arrays, and the loads that still water puts on them.

Arrays are (bodies, ..., pieces), padded with pieces of no size. Loads are in the body's axes,
as six numbers: force, then torque about the origin.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Array, beside, clamp, cross, saturate
from ..water.query import Water, WaterSample, sample_waters
from . import rotations
from .hull import COLUMN, ROW, Hull

_TO_MATRIX = np.array([[0, 3, 4], [3, 1, 5], [4, 5, 2]])
_OFF_DIAGONAL_TWICE = np.where(ROW == COLUMN, 1, 2)
_SOFTEST_CUT = np.float32(0.1)  # of a voxel's thickness, over which it joins the waterplane
_THINNEST = 1e-4  # of a hull's size: the depth over which a level panel turns wet
_SHORTEST_WAVE = 4 * np.pi / 3  # voxels. A probe stands for two, and needs two in a wavelength
_PAIRS_OF_4, _PAIRS_OF_6 = np.triu_indices(4), np.triu_indices(6)


def _places_of(pairs: tuple[Array, ...]) -> Array:
    """For each entry of a symmetric matrix, its place among the pairs."""
    places = np.zeros((pairs[0].max() + 1,) * 2, int)
    places[pairs] = places[pairs[::-1]] = np.arange(len(pairs[0]))
    return places


_AS_4_BY_4, AS_6_BY_6 = _places_of(_PAIRS_OF_4), _places_of(_PAIRS_OF_6)


class HullBatch:
    def __init__(self, hulls: Sequence[Hull]) -> None:
        self.hulls = hulls
        hulls = hulls if len(set(hulls)) > 1 else hulls[:1]
        voxels = max(len(hull.voxels.measure) for hull in hulls)
        panels = max(len(hull.panels.measure) for hull in hulls)
        self.voxels, self.panels = slice(0, voxels), slice(voxels, voxels + panels)

        def both(name: str) -> Array:
            first = _batch([getattr(hull.voxels, name) for hull in hulls], voxels)
            second = _batch([getattr(hull.panels, name) for hull in hulls], panels)
            return np.concatenate([first, second], axis=-1)

        centre = both("centre")
        self.points = np.concatenate([np.ones_like(centre[:, :1]), centre], axis=1)  # 1, x, y, z
        self.covariance = both("covariance")
        self.volume = _batch([hull.voxels.measure for hull in hulls], voxels, padding=0)
        self.area = _batch([hull.panels.measure for hull in hulls], panels, padding=0)
        self.entrained = _batch([hull.entrained for hull in hulls], panels)
        self.turning_share = np.array([hull.turning_share for hull in hulls])
        # A panel's speed along its normal is this row times the body's six velocities.
        levers = [beside(h.normals, cross(h.panels.centre, h.normals)) for h in hulls]
        self.levers = _batch(levers, panels)
        # Products that every step sums with new weights, each pair once.
        within, wide = self.points[:, :, self.voxels], self.levers.astype(np.float64)
        self.voxel_products = within[:, _PAIRS_OF_4[0]] * within[:, _PAIRS_OF_4[1]]
        self.lever_products = beside(wide, wide[:, _PAIRS_OF_6[0]] * wide[:, _PAIRS_OF_6[1]])
        self.voxel_columns = np.ascontiguousarray(within.transpose(0, 2, 1))
        self.panel_squares = self.points[:, :, self.panels] ** 2
        self.voxel_size = np.array([hull.voxel_size for hull in hulls])
        self.size = np.array([np.ptp(hull.bounds, axis=0).max() for hull in hulls])
        self.thinnest = (_THINNEST * self.size).astype(np.float32)[:, None]

        # Sampling the water costs most, so eight voxels share one sample and its slope.
        blocks = {hull: _blocks(hull) for hull in set(hulls)}
        count = max(len(centres) for centres, _ in blocks.values())
        probes = _batch([np.insert(blocks[hull][0], 0, 1, axis=1) for hull in hulls], count)
        self._probes = np.concatenate([probes, self.points[:, :, self.panels]], axis=2)
        of_voxel = _batch([blocks[hull][1] for hull in hulls], voxels).astype(np.intp)
        of_piece = beside(of_voxel, np.tile(count + np.arange(panels), (len(hulls), 1)))
        self._offsets = centre - np.take_along_axis(self._probes[:, 1:], of_piece[:, None], axis=2)
        # Copies of one hull share its arrays, which then stay in the processor's cache.
        for name, held in list(vars(self).items()):
            if isinstance(held, np.ndarray) and len(held) < len(self):
                setattr(self, name, np.broadcast_to(held, (len(self), *held.shape[1:])))
        self._middles = np.array([hull.bulk.mean(axis=0) for hull in hulls])
        self._probe_of = of_piece + (count + panels) * np.arange(len(self))[:, None]
        self._shortest = (_SHORTEST_WAVE * np.median(self.voxel_size, axis=1)).repeat(
            count + panels
        )

    def __len__(self) -> int:
        return len(self.hulls)

    def sample(self, waters: Sequence[Water], position: Array, rotation: Array) -> WaterSample:
        """The water at every piece. Each field's last axis becomes (bodies, pieces)."""
        pose = np.concatenate([position[:, :, None], rotation], axis=2).astype(np.float32)
        probes = times(pose, self._probes).transpose(1, 0, 2).reshape(3, -1)
        middles = None
        if waters[1:]:  # the height by which a body takes one of them
            middles = (position[:, 2] + (rotation[:, 2] * self._middles).sum(axis=1)).repeat(
                self._probes.shape[2]
            )
        fields = sample_waters(waters, probes, middles, self._shortest)
        flow = WaterSample(*(field.take(self._probe_of, axis=-1, mode="clip") for field in fields))
        aside = times(pose[:, :2, 1:], self._offsets)
        flow.height[:] += flow.slope[0] * aside[:, 0] + flow.slope[1] * aside[:, 1]
        return flow

    def add_ripples(
        self, flow: WaterSample, planes: Array, position: Array, rotation: Array, gravity: Array
    ) -> None:
        """`planes` (bodies, 6) are a place in plan, and there a height, a slope and a climb."""
        slope, climb = planes[:, 3:5], planes[:, 5:]
        height = planes[:, 2] + ((position[:, :2] - planes[:, :2]) * slope).sum(axis=1)
        tilt = (slope[:, None] @ rotation[:, :2])[:, 0]
        flow.height[:] += weigh(beside(height[:, None], tilt), self.points)
        flow.climb[:] += climb
        flow.velocity[2] += climb
        flow.acceleration[:2] -= (gravity * slope.T)[:, :, None]


@dataclass(frozen=True)
class Immersion:
    up: Array  # (bodies, 3) the world's +Z in the body's axes
    depth: Array  # (bodies, pieces) of each centre
    thickness: Array  # (bodies, pieces) of each piece, along `up`
    wet: Array  # (bodies, pieces) share under water


def immerse(batch: HullBatch, height: Array, position: Array, rotation: Array) -> Immersion:
    """Each piece is a slab with its true variance along the vertical: exact for a level box."""
    up = rotation[:, 2]
    depth = height - weigh(beside(position[:, 2:], up), batch.points)
    variance = weigh(12 * _OFF_DIAGONAL_TWICE * up[:, ROW] * up[:, COLUMN], batch.covariance)
    thickness = np.sqrt(np.maximum(variance, batch.thinnest**2, out=variance), out=variance)
    wet = depth / thickness
    wet += 0.5
    return Immersion(up, depth, thickness, np.clip(wet, 0, 1, out=wet))


@dataclass(frozen=True)
class Displacement:
    """The water that each body displaces, by mass."""

    voxel_mass: Array  # (bodies, voxels)
    mass: Array  # (bodies,)
    moment: Array  # (bodies, 3) mass times centre of buoyancy
    waterplane: Array  # (bodies, voxels) mass gained for each metre of sinking


def displace(batch: HullBatch, immersion: Immersion, density: Array) -> Displacement:
    """A tilted voxel's area rises, holds and falls with depth, as a trapezoid.

    That is the sum of a wide and a narrow even spread, which are given the voxel's second and
    fourth moments along the vertical. It is exact for a box that is tilted about one axis.
    """
    voxels, thickness = batch.voxels, immersion.thickness[:, batch.voxels]
    share = (immersion.up * batch.voxel_size) ** 2
    share /= share.sum(axis=1, keepdims=True)
    gap = np.sqrt(clamp(2 * (share**2).sum(axis=1, keepdims=True) - 1, 1e-8, 1 - 1e-6))
    wide, narrow = (np.sqrt((1 + side * gap) / 2).astype(np.float32) for side in (1, -1))

    # In thicknesses. The tip is what the surface cuts off, above it or below.
    depth = immersion.depth[:, voxels] / thickness
    reach = wide / 2 - abs(depth)
    sloped, flat = (reach / narrow + 0.5).clip(0, 1), (reach - narrow / 2).clip(0, 1)
    corner = sloped * sloped * (narrow / 2)
    full = batch.volume * density[:, voxels]
    voxel_mass = full * (0.5 + np.copysign(0.5 - (corner + flat) / wide, depth))
    totals = gather(batch.points[:, :, voxels], voxel_mass)

    # The wet part of a cut voxel lies off its centre. Without this shift, n voxels across would
    # lose 1/n² of the waterplane's inertia. Along the voxel's most upright axis the shift is about
    # a parabola in the wet share; along the other two it is the same wherever the cut lies.
    full /= thickness * wide
    cut = (reach / np.maximum(narrow, _SOFTEST_CUT) + 0.5).clip(0, 1)
    waterplane = full * (cut * cut * (3 - 2 * cut))
    arch = corner * (wide / 2 - narrow / 3 * sloped) + flat * (wide - narrow - flat) / 2
    covariance = batch.covariance[:, :, voxels]
    level, upright = gather(covariance, waterplane), gather(covariance, full * arch) * 12 / wide**2
    level, upright = (rotations.to_world(m[:, _TO_MATRIX], immersion.up) for m in (level, upright))
    moment = totals[:, 1:] - level - saturate((share - narrow**2) / gap) * (upright - level)
    return Displacement(voxel_mass, totals[:, 0], moment, waterplane)


def static_load(displaced: Displacement, mass: Array, centre: Array, gravity: Array) -> Array:
    """Weight and buoyancy. `centre` of mass and `gravity` are in the body's axes."""
    moment = mass[:, None] * centre - displaced.moment
    return beside((mass - displaced.mass)[:, None] * gravity, cross(moment, gravity))


def stiffness(batch: HullBatch, displaced: Displacement, up: Array, gravity: float) -> Array:
    """(bodies, 6, 6): how fast the waterplane pushes back."""
    moments = gather(batch.voxel_products, displaced.waterplane).take(_AS_4_BY_4, axis=1)
    sinking = np.zeros((len(batch), 6, 4))
    sinking[:, :3, 0] = up
    sinking[:, 3:, 1:] = -rotations.skew(up)
    return sinking @ (gravity * moments) @ sinking.transpose(0, 2, 1).copy()


def weigh(weights: Array, rows: Array) -> Array:
    """(bodies, k) and (bodies, k, pieces) give (bodies, pieces)."""
    return times(weights.astype(np.float32)[:, None], rows)[:, 0]


def gather(rows: Array, weights: Array) -> Array:
    """(bodies, k, pieces) and (bodies, pieces) give (bodies, k)."""
    return times(weights[:, None], rows.transpose(0, 2, 1))[:, 0].astype(np.float64)


def times(left: Array, right: Array) -> Array:
    """`left @ right` for each body. Where all share `right`, that is one product."""
    if right.strides[0]:
        return np.asarray(left @ right)
    return np.asarray(left.reshape(-1, left.shape[2]) @ right[0]).reshape(*left.shape[:2], -1)


def _blocks(hull: Hull) -> tuple[Array, Array]:
    """The centres of blocks two voxels across, and each voxel's block."""
    centre = hull.voxels.centre
    cells = ((centre - hull.bounds[0]) // (2 * hull.voxel_size)).astype(int)
    block = np.unique(cells @ [1 << 16, 1 << 8, 1], return_inverse=True)[1]
    sums = np.column_stack([np.bincount(block, axis) for axis in centre.T])
    return sums / np.bincount(block)[:, None], block


def _batch(arrays: list[Array], count: int, padding: float | None = None) -> Array:
    """Stacks (n, ...) arrays as (bodies, ..., count), padded with `padding` or the first row."""
    batch = np.empty((len(arrays), *arrays[0].shape[1:], count), np.float32)
    for rows, array in zip(batch, arrays, strict=True):
        rows[..., : len(array)] = array.T
        rows[..., len(array) :] = array[0][..., None] if padding is None else padding
    return batch
