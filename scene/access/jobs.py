"""Whether Blender is at work in a way that limits what may be written.

A render from the interface, the Bake buttons of the physics panels, Viewport Render Animation and
the exporters all call handlers from a thread of their own. Only a render says so first.
"""

import time
from dataclasses import dataclass

import bpy
from bpy.types import Scene

from ... import compat

_LINGER = 1.0  # s after its last frame, for which a job is taken to be running


@dataclass(frozen=True)
class _Render:
    scene: int  # session_uid
    frame: int  # that the scene was at when the render began


_renders: list[_Render] = []  # they nest: a scene strip starts one in each frame of another
_last_job_frame = [-_LINGER]


def begin_render(scene: Scene) -> None:
    _renders.append(_Render(scene.session_uid, scene.frame_current))


def end_render() -> None:
    del _renders[-1:]


def forget_renders() -> None:
    _renders.clear()


def is_rendering() -> bool:
    return bool(_renders)


def frame_before_render(scene: Scene) -> int | None:
    return next((each.frame for each in _renders if each.scene == scene.session_uid), None)


def note_frame() -> None:
    if not compat.is_main_thread():
        _last_job_frame[0] = time.monotonic()


def may_write() -> bool:
    """Whether data-blocks may be added, changed and deleted from here."""
    return compat.is_main_thread() and not _renders


def is_busy() -> bool:
    """For the timer, which runs beside a job."""
    manager = bpy.context.window_manager
    is_locked = bool(manager and manager.is_interface_locked)
    return is_rendering() or is_locked or time.monotonic() < _last_job_frame[0] + _LINGER


def is_playing() -> bool:
    screen = bpy.context.screen
    return bool(screen and screen.is_animation_playing and not screen.is_scrubbing)


def is_dragging() -> bool:
    managers = bpy.data.window_managers
    running = (op for each in managers for window in each.windows for op in window.modal_operators)
    return any(operator.bl_idname.startswith("TRANSFORM_OT") for operator in running)
