"""Whether viewports show jets and snow as shaders or as real geometry. It is never both.

A modifier's switch covers all viewports, so while one of them renders, all show the geometry.
"""

from typing import Any

import bpy
from bpy.types import Object, SpaceView3D, ViewLayer

from ..properties.effects import Kind, effect, kind_of, shot
from . import objects
from .jet import nozzles, playback
from .roster import roster
from .runtime import Cache
from .snow import snowfall

_applied: Cache[bool] = Cache()  # by object; a switch that the user flips after that is theirs


def is_drawn(obj: Any) -> bool:
    """By the shaders."""
    modifier = _modifier(obj)
    return bool(modifier and not modifier.show_viewport)


def is_visible(obj: Object, view_layer: ViewLayer, viewport: SpaceView3D | None = None) -> bool:
    """A viewport that hides empties hides nozzles, and not their water."""
    if obj.visible_get(view_layer=view_layer, viewport=viewport):
        return True
    if viewport is None or kind_of(obj) != Kind.JET or viewport.show_object_viewport_empty:
        return False
    stream = effect(obj).jet.stream
    is_shown = stream and stream.visible_get(view_layer=view_layer, viewport=viewport)
    return bool(is_shown) and not (obj.hide_viewport or obj.hide_get(view_layer=view_layer))


def sync(scene: Any) -> None:
    members = roster(scene)
    effects = members[Kind.JET] + members[Kind.SNOW]
    wanted = bool(effects) and (shot(scene).show_geometry or _is_rendered_in_a_viewport(scene))
    for obj in effects:
        modifier = _modifier(obj)
        if modifier and _applied.get(modifier.id_data.session_uid) != wanted:
            _applied[modifier.id_data.session_uid] = wanted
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
