"""Maps of how high the colliders reach along the way to the sky, for the snow's shelter."""

from typing import Any
from weakref import WeakKeyDictionary

import gpu
import numpy as np

from ..gpu_shaders.programs import ROOFS
from ..physics.arrays import Array, cross, length, unit
from ..properties.effects import Kind, effect
from ..scene import stage
from ..scene.meshes import Geometry
from ..scene.roster import roster
from ..scene.runtime import Cache
from . import resources
from .resources import View

OPEN_AIR = dict.fromkeys(("roof_reach", "roof_centre", "roof_x", "roof_y", "sky"), 0)
_TEXELS = 1024
_SLACK = 0.2  # share of its reach by which a map is wider, so that it outlasts small moves
_HIGHEST = 20_000.0  # m
_MAPS_KEPT = 12  # the layers of two views

_maps: Cache[dict[object, Any]] = Cache()
_batches: WeakKeyDictionary[Geometry, Any] = WeakKeyDictionary()


def heights(
    scene: Any, obj: Any, sky: Array, centre: Array, reach: float
) -> tuple[dict[str, Any], Any]:
    """The shader's values and the texture, for a ball of flakes."""
    colliders = stage.stage_for(scene, effect(obj).snow.colliders)
    step = _SLACK * reach
    centre, reach = np.round(centre / step) * step, reach + step
    across = unit(cross(np.array([0, 1.0, 1e-4]), sky))
    axes = np.array([across, cross(sky, across), sky])
    key = (colliders.digest, axes.tobytes(), centre.tobytes(), float(reach))
    maps = _maps.setdefault(obj.session_uid, {})
    texture = maps.pop(key, None) or _draw_map(scene, colliders, axes, centre, reach)
    maps[key] = texture
    if len(maps) > _MAPS_KEPT:
        del maps[next(iter(maps))]
    return dict(zip(OPEN_AIR, (reach, centre, *axes), strict=True)), texture


def _draw_map(scene: Any, colliders: stage.Stage, axes: Array, centre: Array, reach: float) -> Any:
    to_map = np.eye(4)
    to_map[:3, :3], to_map[:3, 3] = axes, -axes @ centre
    projection = np.diag([1 / reach, 1 / reach, -1 / _HIGHEST, 1])
    covers = {cover.session_uid for cover in roster(scene)[Kind.COVER]}
    texture = gpu.types.GPUTexture((_TEXELS, _TEXELS), format="R32F")
    depth = gpu.types.GPUTexture((_TEXELS, _TEXELS), format="DEPTH_COMPONENT32F")
    target: Any = gpu.types.GPUFrameBuffer(depth_slot=depth, color_slots=texture)
    blend: Any = gpu.state.blend_get()
    with target.bind():
        gpu.state.blend_set("NONE")
        gpu.state.depth_mask_set(True)
        target.clear(color=(-_HIGHEST, 0, 0, 0), depth=1)
        for collider in colliders.colliders.values():
            low, high = collider.bounds
            aside = abs(axes[:2] @ ((low + high) / 2 - centre)).max()
            if collider.owner not in covers and aside < reach + length(high - low) / 2:
                view = View(to_map @ collider.matrix, projection, 0)
                resources.run(ROOFS, _batch(collider.geometry), 1, view, {})
        gpu.state.depth_mask_set(False)
        gpu.state.blend_set(blend)
    return texture


def _batch(geometry: Geometry) -> Any:
    if geometry not in _batches:
        _batches[geometry] = resources.triangle_batch(geometry.vertices, geometry.triangles)
    return _batches[geometry]
