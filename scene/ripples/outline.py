"""What the ripples need to know of a water's own shape, whether it is generated or a mesh."""

from dataclasses import dataclass

import numpy as np
from bpy.types import Object, Scene

from ...physics.arrays import Array
from ...physics.flow.surface import FlowSurface
from ...physics.ripples.tiles import Grid
from ...physics.water.mesh_water import MeshWater
from ...physics.water.query import NO_WATER
from ...physics.water.waves import WaveSurface
from ...properties.effects import effect
from .. import water
from ..access import timing
from ..water.queries import Surface

_FINEST_IN_THE_OPEN = 2**-6  # m. Finer cells would hold too little of a pebble's rings
_CELLS_ACROSS_A_VESSEL = 64  # at least
_PROBES = 9  # along each edge of a mesh, to find its level


@dataclass(frozen=True)
class Outline:
    surface: Surface
    slab: Array  # (2, 3): a box that holds the surface
    level: float
    swell: float  # m that the surface may be above or below that
    depth: float
    is_enclosed: bool
    grid: Grid | None

    @property
    def finest(self) -> float:
        """The smallest cell that is chosen."""
        if isinstance(self.surface, FlowSurface):  # whose mesh shows none that are finer
            return float(2 ** np.round(np.log2(self.surface.cell / 2)))
        width = max(float(np.ptp(self.slab, axis=0)[:2].max()), 1e-3)
        return min(
            _FINEST_IN_THE_OPEN, float(2 ** np.round(np.log2(width / _CELLS_ACROSS_A_VESSEL)))
        )


def outline_of(scene: Scene, obj: Object) -> Outline | None:
    """None for a water with no area."""
    surface = water.surface_of(scene, obj, timing.frame(scene))
    if isinstance(surface, WaveSurface):
        return _generated(obj, surface)
    if isinstance(surface, FlowSurface):
        slab, swell = surface.bounds.astype(float), float(np.ptp(surface.bounds[:, 2])) / 2
        return Outline(surface, slab, slab[1, 2], swell, surface.depth, False, None)
    return _of_a_mesh(surface) if surface else None


def _generated(obj: Object, surface: WaveSurface) -> Outline | None:
    axes, middle = surface.matrix[:2, :2] * surface.size, surface.matrix[:3, 3]
    if not (np.isfinite(surface.matrix).all() and abs(np.linalg.det(axes)) > 1e-12):
        return None
    settings, inverse = effect(obj).water, np.linalg.inv(axes)
    to_shares = np.column_stack([inverse, -inverse @ middle[:2]])
    grid = Grid(to_shares, settings.detail, settings.viewport_detail, settings.viewport_share)
    swell = surface.swell
    half = np.array([*abs(axes).sum(axis=1) / 2, swell])
    slab = middle + np.array([-half, half])
    lined = None if water.is_ocean(obj) else grid  # an ocean's nodes refine its mesh
    shape = surface.mean_depth, surface.is_enclosed, lined
    return Outline(surface, slab, surface.level, swell, *shape)


def _of_a_mesh(surface: MeshWater) -> Outline | None:
    field = surface.history[0]
    slab = field.bounds.astype(float)
    shares = (np.indices((_PROBES, _PROBES)).reshape(2, -1) + 0.5) / _PROBES
    heights = field.sample(
        (slab[0, :2, None] + shares * np.ptp(slab, axis=0)[:2, None]).astype(np.float32)
    )[0]
    heights = heights[heights > NO_WATER]
    if len(heights):  # a solid block of water has a bottom, which is not its surface
        slab[0, 2] = max(slab[0, 2], heights.min() - np.ptp(heights))
    if not (np.ptp(slab, axis=0)[:2] > 0).all():
        return None
    level = float(heights.mean() if len(heights) else slab[:, 2].mean())
    return Outline(surface, slab, level, float(np.ptp(slab[:, 2])) / 2, surface.depth, False, None)
