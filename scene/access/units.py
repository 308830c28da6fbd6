"""The scene's clock and gravity. As in Blender's own physics, one unit is one metre."""

from bpy.types import Scene

from . import timing


def frame_rate(scene: Scene) -> float:
    return float(scene.render.fps / scene.render.fps_base)


def current_time(scene: Scene) -> float:
    """Seconds since frame 0."""
    return timing.now(scene) / frame_rate(scene)


def gravity(scene: Scene) -> tuple[float, float, float]:
    x, y, z = scene.gravity[:] if scene.use_gravity else (0.0, 0.0, 0.0)
    return x, y, z


def shutter(scene: Scene) -> float:
    """Frames that the shutter stays open on either side of a frame."""
    render = scene.render
    return float(render.motion_blur_shutter / 2 * render.use_motion_blur / timing.stretch(scene))


def slowing(scene: Scene) -> float:
    """As nodes/slow_motion.py takes it."""
    return timing.stretch(scene) - 1
