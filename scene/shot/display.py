"""Whether viewports show effects by their shaders or as real geometry. It is never both.

A modifier's switch covers all viewports, so while one of them renders, all show the geometry.
"""

from collections.abc import Iterator
from typing import cast

import bpy
from bpy.types import NodesModifier, Object, Scene, SpaceView3D, ViewLayer

from ...nodes.exports import BLANK
from ...properties.effects import shot
from ...properties.kinds import Kind
from ..access import objects
from ..access.narrow import some
from ..access.state import Memo
from . import guests, table

_applied: Memo[bool] = Memo()  # by object; a switch that the user flips after that is theirs


def drawn(
    scene: Scene, view_layer: ViewLayer, viewport: SpaceView3D | None = None
) -> Iterator[tuple[Kind, Object]]:
    """Those that shaders are to draw."""
    for each, obj in table.carriers(scene):
        modifier = each.drawn_modifier(obj)
        if modifier and not modifier.show_viewport and each.is_visible(obj, view_layer, viewport):
            yield each.kind, obj


def update(scene: Scene) -> None:
    switched = [(each, each.drawn_modifier(obj)) for each, obj in table.carriers(scene)]
    wanted = bool(switched) and (shot(scene).show_geometry or _is_rendered_in_a_viewport(scene))
    for each in {each for each, modifier in switched if modifier and _switch(modifier, wanted)}:
        if wanted:
            each.store(scene)
    for obj in guests.of(scene):
        for modifier in filter(None, (each.drawn_modifier(obj) for each in table.carried_by(obj))):
            _switch(modifier, True)


def _switch(modifier: NodesModifier, wanted: bool) -> bool:
    """Returns whether that is news to it."""
    holder = some(modifier.id_data)
    if _applied.get(holder.session_uid) == wanted:
        return False
    _applied[holder.session_uid] = wanted
    objects.assign(modifier, "show_viewport", wanted)  # on linked data, that is not saved
    if blank := objects.find_modifier(cast(Object, holder), BLANK):
        objects.assign(blank, "show_viewport", not wanted)
    return True


def _is_rendered_in_a_viewport(scene: Scene) -> bool:
    windows = (window for manager in bpy.data.window_managers for window in manager.windows)
    areas = (area for window in windows if window.scene == scene for area in window.screen.areas)
    views = (area.spaces.active for area in areas)
    return not bpy.app.background and any(
        isinstance(view, SpaceView3D) and view.shading.type == "RENDERED" for view in views
    )
