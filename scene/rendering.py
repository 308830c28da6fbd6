"""What happens during a render, when Blender calls handlers from its own thread.

In the interface nothing may be written then, so a frame that needs a bake gets a message. In the
background there is only one thread, and jets are brought to each frame as far as can be known.
"""

from dataclasses import dataclass
from typing import Any

import bpy

from ..physics.errors import quoted
from ..properties.effects import Kind, effect
from . import bake, upkeep
from .jet import playback, storage
from .roster import roster
from .runtime import Cache


@dataclass
class _Render:
    frame: int  # that the scene was at when the render began


_renders: list[_Render] = []
_notices: Cache[str] = Cache()  # by scene: what was wrong with its last render
_unannounced: Cache[bool] = Cache()


def is_running() -> bool:
    return bool(_renders)


def begin(scene: Any) -> None:
    _renders[:] = [_Render(scene.frame_current)]
    _notices.pop(scene.session_uid, None)


def end() -> None:
    _renders.clear()


def before_frame(scene: Any) -> None:
    frame = scene.frame_current
    if scene.frame_subframe or not _renders:
        return
    if bpy.app.background:
        for obj in roster(scene)[Kind.JET]:
            if not storage.is_baked(effect(obj).jet.stream):
                playback.foresee(scene, obj, frame)
        upkeep.store_jets(scene)
    names = bake.unready(scene, frame, bpy.app.background or frame == _renders[0].frame)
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
