"""Maps of how high the colliders reach along the way to the sky, for the snow's shelter."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import cast
from weakref import WeakKeyDictionary

import gpu
import numpy as np
from bpy.types import Object, Scene
from gpu.types import GPUBatch, GPUTexture

from ..gpu_shaders.programs import ROOFS
from ..physics.arrays import Array, cross, length, unit
from ..properties.kinds import Kind
from ..scene.access.members import members_of
from ..scene.access.meshes import Geometry
from ..scene.access.state import Memo
from ..scene.colliders.snapshots import Snapshot
from ..scene.colliders.solids import colliders_in
from . import resources
from .resources import View

OPEN_AIR: resources.Values = dict.fromkeys(
    ("roof_reach", "roof_centre", "roof_x", "roof_y", "sky"), 0
)
_TEXELS = 1024
_SLACK = 0.2  # share of its reach by which a map is wider, so that it outlasts small moves
_HIGHEST = 20_000.0  # m
_MAPS_KEPT = 12  # the layers of two views

_maps: Memo[dict[object, GPUTexture]] = Memo()
_batches: WeakKeyDictionary[Geometry, GPUBatch] = WeakKeyDictionary()


def heights(
    scene: Scene, obj: Object, roofs: Snapshot, sky: Array, centre: Array, reach: float
) -> tuple[resources.Values, GPUTexture]:
    """The shader's values and the texture, for a ball of flakes."""
    step = _SLACK * reach
    centre, reach = np.round(centre / step) * step, reach + step
    across = unit(cross(np.array([0, 1.0, 1e-4]), sky))
    axes = np.array([across, cross(sky, across), sky])
    key = (roofs.digest, axes.tobytes(), centre.tobytes(), float(reach))
    maps = _maps.setdefault(obj.session_uid, {})
    texture = maps.pop(key, None) or _draw_map(scene, roofs, axes, centre, reach)
    maps[key] = texture
    if len(maps) > _MAPS_KEPT:
        del maps[next(iter(maps))]
    return dict(zip(OPEN_AIR, (reach, centre, *axes), strict=True)), texture


def _draw_map(
    scene: Scene, roofs: Snapshot, axes: Array, centre: Array, reach: float
) -> GPUTexture:
    def is_on_the_map(bounds: Array) -> Array:
        aside = abs((bounds.mean(axis=1) - centre) @ axes[:2].T).max(axis=1)
        return aside < reach + length(bounds[:, 1] - bounds[:, 0]) / 2

    to_map = np.eye(4)
    to_map[:3, :3], to_map[:3, 3] = axes, -axes @ centre
    projection = np.diag([1 / reach, 1 / reach, -1 / _HIGHEST, 1])
    covers = {cover.session_uid for cover in members_of(scene)[Kind.COVER]}
    solids = [solid for solid in roofs.solids(is_on_the_map) if solid.owner not in covers]
    texture = GPUTexture((_TEXELS, _TEXELS), format="R32F")
    depth = GPUTexture((_TEXELS, _TEXELS), format="DEPTH_COMPONENT32F")
    target = gpu.types.GPUFrameBuffer(depth_slot=depth, color_slots=texture)
    with (
        cast(Callable[[], AbstractContextManager[None]], target.bind)(),
        resources.keeping_the_state(),
    ):
        gpu.state.blend_set("NONE")
        gpu.state.depth_mask_set(True)
        target.clear(color=(-_HIGHEST, 0, 0, 0), depth=1)
        for collider in colliders_in(solids, is_on_the_map):
            view = View(to_map @ collider.matrix, projection, 0)
            resources.run(ROOFS, _batch(collider.geometry), 1, view, {})
    return texture


def _batch(geometry: Geometry) -> GPUBatch:
    if geometry not in _batches:
        _batches[geometry] = resources.triangle_batch(geometry.vertices, geometry.triangles)
    return _batches[geometry]
