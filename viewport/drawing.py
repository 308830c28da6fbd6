"""Decides what each view shows, and leaves the GPU's state as it found it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy
import gpu
import numpy as np

from ..properties.effects import Kind, settings_of
from ..scene import display, objects
from ..scene.roster import roster
from . import jet, overlays, resources, snow

_DRAWERS = {Kind.JET: jet.draw, Kind.SNOW: snow.draw}


def draw(scene: Any, view_matrix: Any, projection_matrix: Any) -> None:
    """Draws the scene's jets and snow into the bound framebuffer, tested against its depth."""
    view_layer = objects.view_layer_of(scene)
    view_layer.update()  # a script's last settings may not have been evaluated yet
    _draw_effects(scene, view_matrix, projection_matrix, view_layer=view_layer)


def draw_in_viewport() -> None:
    context: Any = bpy.context
    scene, space, region = context.scene, context.space_data, context.region_data
    where = {"view_layer": context.view_layer, "viewport": space}
    _draw_effects(scene, region.view_matrix, region.window_matrix, **where)
    if space.overlay.show_overlays:
        with _blending("NONE"):
            for kind in (Kind.JET, Kind.FLOATER, Kind.SNOW):
                for obj in roster(scene)[kind]:
                    if settings_of(obj).show_overlay and obj.visible_get(**where):
                        overlays.draw(scene, obj)


def _draw_effects(scene: Any, view_matrix: Any, projection_matrix: Any, **where: Any) -> None:
    projection = np.array(projection_matrix, float)
    pixel = 2 / abs(projection[0, 0] * gpu.state.viewport_get()[2])
    view = resources.View(np.array(view_matrix, float), projection, pixel)
    with _blending("LESS_EQUAL"):
        for kind, drawer in _DRAWERS.items():
            for obj in roster(scene)[kind]:
                if display.is_drawn(obj) and display.is_visible(obj, **where):
                    drawer(scene, obj, view)


@contextmanager
def _blending(depth_test: Any) -> Iterator[None]:
    state: Any = gpu.state
    before = state.blend_get(), state.depth_test_get(), state.depth_mask_get()
    state.blend_set("ALPHA")
    state.depth_test_set(depth_test)
    state.depth_mask_set(False)
    try:
        yield
    finally:
        state.blend_set(before[0])
        state.depth_test_set(before[1])
        state.depth_mask_set(before[2])
