"""What an ocean's mesh needs to know of the scene's cameras, which nodes cannot read in 4.2."""

import numpy as np
from bpy.types import Camera, Object, Scene

from ...physics.arrays import Array
from ...physics.water.sea import WIDTH
from ..access import animation, objects
from ..access.narrow import some

HORIZON = 0.76 * WIDTH  # m, a clip end that takes in all of an ocean
_SHORTEST_CLIP = 10_000.0
_FORMER_CLIP = "waterworks_former_clip_end"
_RING = 1.5  # fewer cells across a view than Render Detail, as waves fill it many times over


def digest(scene: Scene) -> object:
    """Changes with `columns`."""
    size = scene.render.resolution_x, scene.render.resolution_y
    return size, [(frame, _facts(camera)) for frame, camera in _cuts(scene)]


def varies(scene: Scene) -> bool:
    cuts = _cuts(scene)
    return len(cuts) > 1 or any(animation.curves_under(each, "lens") for _, each in cuts)


def columns(scene: Scene, frames: Array) -> dict[str, Array]:
    """`lens` is a cell's angle times the detail, and the sine and cosine of the view's cone."""
    half, cuts = np.full(len(frames), np.pi), _cuts(scene)
    sides = sorted([scene.render.resolution_x, scene.render.resolution_y])
    for index, (first, camera) in enumerate(cuts):
        lens = animation.sample(camera, "", ["lens"], frames)["lens"]
        reach = np.hypot(1, sides[0] / sides[1]) / 2 + np.hypot(camera.shift_x, camera.shift_y)
        own = np.arctan(camera.sensor_width * reach / lens) if camera.type == "PERSP" else np.pi
        half = np.where((frames >= first) | (index == 0), own, half)
    cone = np.array([np.sin(half), np.cos(half)]) * (half < np.pi / 2)
    lens = np.column_stack([_RING * np.sqrt(2 * half), *cone])
    return {"lens": lens, "has_camera": np.full(len(frames), bool(cuts))}


def pixel_size(scene: Scene) -> tuple[float, float, float]:
    """The width of a rendered pixel at its finest: in metres, and what that gains in each metre
    from the camera. With no camera both are 0.
    """
    across, sizes = max(scene.render.resolution_x, scene.render.resolution_y), []
    for _, camera in _cuts(scene):
        keys = (curve.keyframe_points for curve in animation.curves_under(camera, "lens"))
        longest = max((key.co.y for each in keys for key in each), default=camera.lens)
        is_ortho, angle = camera.type == "ORTHO", camera.sensor_width / max(longest, 1)
        sizes.append((camera.ortho_scale * is_ortho, angle * (not is_ortho)))
    width, growth = np.min(sizes or [(0, 0)], axis=0) / across
    return float(width), float(growth), 0.0


def short_sighted(scene: Scene) -> list[Camera]:
    """Those whose Clip End cuts the sea off before the horizon."""
    cameras = dict.fromkeys(camera for _, camera in _cuts(scene))
    return [each for each in cameras if each.clip_end < _SHORTEST_CLIP and objects.is_local(each)]


def lengthen(scene: Scene, only_new: bool = False) -> list[Camera]:
    """`only_new` spares those that the user has shortened again."""
    cameras = [each for each in short_sighted(scene) if not (only_new and each.get(_FORMER_CLIP))]
    for camera in cameras:
        camera[_FORMER_CLIP], camera.clip_end = camera.clip_end, HORIZON
    return cameras


def restore(scene: Scene) -> None:
    """Unless the user has changed them since."""
    for _, camera in _cuts(scene):
        former = camera.pop(_FORMER_CLIP, None) if objects.is_local(camera) else None
        if former and abs(camera.clip_end - HORIZON) < 1:
            camera.clip_end = former


def _cuts(scene: Scene) -> list[tuple[int, Camera]]:
    markers = sorted((m for m in scene.timeline_markers if m.camera), key=lambda each: each.frame)
    shown: list[tuple[int, Object | None]] = [(m.frame, some(m.camera)) for m in markers]
    found = ((frame, obj and obj.data) for frame, obj in shown or [(0, scene.camera)])
    return [(frame, data) for frame, data in found if isinstance(data, Camera)]


def _facts(camera: Camera) -> object:
    keys = animation.curves_under(camera, "lens")
    lens = animation.curves_digest(keys) if keys else camera.lens
    return lens, camera.type, camera.sensor_width, camera.shift_x, camera.shift_y
