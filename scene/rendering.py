"""What happens during a render, when Blender calls handlers from its own thread.

In the interface nothing may be written then, so a frame that needs a bake gets a message. In the
background there is only one thread, and jets are brought to each frame as far as can be known.
"""

from typing import Any

import bpy

from ..physics.errors import quoted
from ..properties.effects import Kind, effect
from . import bake, jobs, upkeep
from .jet import playback, storage
from .roster import roster
from .runtime import Cache

_notices: Cache[str] = Cache()  # by scene: what was wrong with its last render
_unannounced: Cache[bool] = Cache()


def begin(scene: Any) -> None:
    if not jobs.is_rendering():
        _notices.clear()
    jobs.begin_render(scene)


def before_frame(scene: Any) -> None:
    frame = scene.frame_current
    if scene.frame_subframe:
        return
    if bpy.app.background:
        for obj in roster(scene)[Kind.JET]:
            if not storage.is_baked(effect(obj).jet.stream):
                playback.foresee(scene, obj, frame)
        upkeep.store_jets(scene)
    is_stored = bpy.app.background or frame == jobs.frame_before_render(scene)
    names = bake.unready(scene, frame, is_stored)
    if names and scene.session_uid not in _notices:
        listed = quoted(names)
        _notices[scene.session_uid] = f"Bake first: frame {frame} renders wrongly for {listed}"
        _unannounced[scene.session_uid] = True
        print(f"Waterworks: {_notices[scene.session_uid]}", flush=True)


def notice(scene: Any) -> str:
    is_outdated = bake.status(scene) == bake.Status.BAKED
    return "" if is_outdated else _notices.get(scene.session_uid, "")


def take_unannounced(scene: Any) -> bool:
    """True once for each notice."""
    return _unannounced.pop(scene.session_uid, False)
