"""Decides what each view shows, and leaves the GPU's state as it found it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Literal, cast

import bpy
import gpu
import numpy as np
from bpy.types import Scene, SpaceView3D, ViewLayer
from mathutils import Matrix

from ..properties.effects import carries
from ..properties.kinds import TRAITS, Kind
from ..scene.access import jobs, members, objects
from ..scene.access.narrow import scene_of, some
from ..scene.shot import display
from . import jet, overlays, resources, snow, spray, water

_MOST_AIMS = 16
# By the role of the modifier that each stands in for. Water comes first, as it hides what is in it.
_DRAWERS = {
    TRAITS[Kind.WATER].role: water.draw,
    "Waterworks Spray": spray.draw,
    TRAITS[Kind.STREAM].role: jet.draw,
    TRAITS[Kind.SNOW].role: snow.draw,
}


def draw(scene: Scene, view_matrix: Matrix, projection_matrix: Matrix) -> None:
    """Draws water, jets and snow into the bound framebuffer, tested against its depth."""
    view_layer = objects.view_layer_of(scene)
    view_layer.update()  # a script's last settings may not have been evaluated yet
    _draw_effects(scene, _view(view_matrix, projection_matrix), view_layer)


def draw_in_viewport() -> None:
    context = bpy.context
    scene, view_layer, region = (
        scene_of(context),
        some(context.view_layer),
        some(context.region_data),
    )
    space = cast(SpaceView3D, context.space_data)
    is_see_through = space.shading.type == "WIREFRAME" or space.shading.show_xray
    view = replace(_view(region.view_matrix, region.window_matrix), is_see_through=is_see_through)
    _draw_effects(scene, view, view_layer, space)
    if space.overlay.show_overlays:
        with _blending("NONE"):
            for kind, obj in overlays.wanted(scene):
                if obj.visible_get(view_layer=view_layer, viewport=space):
                    overlays.draw(overlays.lines_of(scene, obj, kind))
            _draw_nozzles(scene, view, space)


def _view(view_matrix: Matrix, projection_matrix: Matrix) -> resources.View:
    projection = np.array(projection_matrix, float)
    pixel = 2 / abs(projection[0, 0] * gpu.state.viewport_get()[2])
    return resources.View(np.array(view_matrix, float), projection, pixel)


def _draw_nozzles(scene: Scene, view: resources.View, space: SpaceView3D) -> None:
    jets = [obj for obj in members.members_of(scene)[Kind.JET] if obj.visible_get(viewport=space)]
    if jets and space.overlay.show_extras:  # as Blender's own outlines of lights and empties
        overlays.draw(overlays.nozzles_of(jets, view))
    if not jobs.is_playing():
        for obj in [obj for obj in jets if obj.select_get()][:_MOST_AIMS]:
            overlays.draw(overlays.aim_of(scene, obj))


def _draw_effects(
    scene: Scene, view: resources.View, view_layer: ViewLayer, viewport: SpaceView3D | None = None
) -> None:
    with _blending("LESS_EQUAL"), members.trusted(scene):
        for role, obj in sorted(display.drawn(scene), key=lambda each: [*_DRAWERS].index(each[0])):
            is_shown = obj.visible_get(view_layer=view_layer, viewport=viewport)
            if is_shown or (carries(obj, Kind.JET) and jet.is_visible(obj, view_layer, viewport)):
                _DRAWERS[role](scene, obj, view)


@contextmanager
def _blending(depth_test: Literal["NONE", "LESS_EQUAL"]) -> Iterator[None]:
    with resources.keeping_the_state():
        gpu.state.blend_set("ALPHA")
        gpu.state.depth_test_set(depth_test)
        gpu.state.depth_mask_set(False)
        yield
