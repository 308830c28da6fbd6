"""Random user actions, with a check after each. `python3 tools/run.py stress` runs them."""

from bpy.app import timers

from waterworks import handlers


def has_timer():
    return timers.is_registered(handlers._tick)


def swap_undo_guard():
    """Undo is guarded one way in scripts, and another where the interface's timer is set."""
    if has_timer():
        timers.unregister(handlers._tick)
    else:
        timers.register(handlers._tick, persistent=True)  # with no window, it never fires
