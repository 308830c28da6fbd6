"""Whether Blender is at work in a way that limits what may be written.

A render from the interface, the Bake buttons of the physics panels, Viewport Render Animation and
the exporters all call handlers from a thread of their own. Only a render says so first.
"""

import time
from collections.abc import Callable

import bpy

from ... import compat

_LONGEST_WAIT = 5.0  # s. The main thread may itself be waiting for the render, to cancel it
_DRAGS = "TRANSFORM_OT", "SCULPT_OT_brush_stroke"  # operators, or how their names start
_LINGER = 1.0  # s after its last frame, for which a job is taken to be running


_renders: list[None] = []  # they nest: a scene strip starts one in each frame of another
_errands: list[Callable[[], None]] = []  # that a render's thread is waiting for
_last_job_frame = [-_LINGER]


def begin_render() -> None:
    _renders.append(None)


def end_render() -> None:
    del _renders[-1:]


def forget_renders() -> None:
    _renders.clear()


def is_rendering() -> bool:
    return bool(_renders)


def note_frame() -> None:
    if not compat.is_main_thread():
        _last_job_frame[0] = time.monotonic()


def may_write() -> bool:
    """Whether data-blocks may be added, changed and deleted from here."""
    return compat.is_main_thread() and not _renders


def on_main_thread(errand: Callable[[], None]) -> None:
    """Writing data from a render's thread crashes Blender, so that waits for the timer to do it."""
    _errands.append(errand)
    if compat.is_main_thread():
        run_errands()
    until = time.monotonic() + _LONGEST_WAIT
    while _errands and time.monotonic() < until:
        time.sleep(0.002)
    _errands.clear()


def run_errands() -> None:
    try:
        for errand in _errands[:]:
            errand()
    finally:
        _errands.clear()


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
    return any(operator.bl_idname.startswith(_DRAGS) for operator in running)
