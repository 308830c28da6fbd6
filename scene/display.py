"""Whether viewports show jets and snow as shaders or as real geometry. It is never both.

A modifier's switch covers all viewports, so while one of them renders, all show the geometry.
"""

from typing import Any

import bpy

from ..properties.effects import Kind, kind_of, shot
from . import objects
from .jet import nozzles, playback
from .roster import roster
from .runtime import Cache
from .snow import snowfall

_applied: Cache[bool] = Cache()  # by object; a switch that the user flips after that is theirs


def view_layer_of(scene: Any) -> Any:
    """The one whose evaluation Waterworks follows."""
    context = bpy.context
    return context.view_layer if context.scene == scene else scene.view_layers[0]


def is_drawn(obj: Any) -> bool:
    """By the shaders."""
    modifier = _modifier(obj)
    return bool(modifier and not modifier.show_viewport)


def sync(scene: Any) -> None:
    members = roster(scene)
    effects = members[Kind.JET] + members[Kind.SNOW]
    wanted = bool(effects) and (shot(scene).show_geometry or _is_rendered_in_a_viewport(scene))
    for obj in effects:
        modifier = _modifier(obj)
        if modifier and _applied.get(obj.session_uid) != wanted:
            _applied[obj.session_uid] = wanted
            if objects.is_local(modifier.id_data):
                objects.assign(modifier, "show_viewport", wanted)
            if wanted and kind_of(obj) == Kind.JET:
                playback.store(obj)


def _modifier(obj: Any) -> Any:
    if kind_of(obj) == Kind.JET:
        return nozzles.stream_modifier(obj)
    return objects.find_modifier(obj, snowfall.ROLE)


def _is_rendered_in_a_viewport(scene: Any) -> bool:
    return not bpy.app.background and any(
        area.type == "VIEW_3D" and area.spaces.active.shading.type == "RENDERED"
        for manager in bpy.data.window_managers
        for window in manager.windows
        if window.scene == scene
        for area in list[Any](window.screen.areas)
    )
