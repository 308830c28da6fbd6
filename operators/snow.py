"""Operators for snowfall and settled snow."""

from collections.abc import Iterator
from contextlib import contextmanager

from bpy.props import EnumProperty, FloatProperty
from bpy.types import Context

from .. import handlers
from ..physics.errors import quoted
from ..physics.weather.crystals import CRYSTALS
from ..properties.effects import effect
from ..properties.fields import option, settings
from ..properties.kinds import Kind
from ..scene.access import objects
from ..scene.access.narrow import scene_of, some
from ..scene.shot import bake
from ..scene.weather import cover, images, snowfall
from .base import Action, a_selected, a_selection, active, an_active, selected_of, selection


def _a_camera(context: Context) -> str:
    return "" if scene_of(context).camera else snowfall.NO_CAMERA


@contextmanager
def _keeping_the_frame_ready(context: Context) -> Iterator[None]:
    """Jets hit a cover, so a new one changes the water that led up to this frame."""
    was_ready = bake.is_ready(scene_of(context))
    yield
    handlers.refresh(context)  # gives the cover its depth
    handlers.refresh(context)  # shows jets the result
    if was_ready and not bake.is_ready(scene_of(context)):
        bake.replay(scene_of(context))


class AddSnow(Action):
    """Add snowfall that follows the scene camera, and the eye of each viewport"""

    bl_idname = "waterworks.add_snow"
    bl_label = "Add Snow"
    needs = (_a_camera,)

    def run(self, context: Context) -> None:
        snowfall.add_snow(context)


class AddRain(Action):
    """Add rain that follows the scene camera, splashes on what it hits, and rings any water"""

    bl_idname = "waterworks.add_rain"
    bl_label = "Add Rain"
    needs = (_a_camera,)

    def run(self, context: Context) -> None:
        snowfall.add_rain(context)


@settings
class UseCrystal(Action):
    """Draw a snow crystal, pack it into the file, and show it on every flake"""

    bl_idname = "waterworks.use_crystal"
    bl_label = "Use Crystal"
    needs = (an_active(Kind.SNOW, "the snow"),)

    crystal: str = option(
        EnumProperty, "Crystal", "The shape of the crystal",
        items=[(name, name.title(), "") for name in CRYSTALS],
    )  # fmt: skip

    def run(self, context: Context) -> None:
        objects.require_local(some(active(context)))
        effect(some(active(context))).snow.image = images.crystal_image(self.crystal)


@settings
class AddSnowCover(Action):
    """Lay settled snow on the selected meshes, wherever the fall reaches them"""

    bl_idname = "waterworks.add_snow_cover"
    bl_label = "Add Snow Cover"
    needs = (a_selection,)

    depth: float = option(
        FloatProperty, "Depth", "Of the snow on open, level ground",
        default=0.08, min=0, max=10, unit="LENGTH",
    )  # fmt: skip
    detail: float = option(
        FloatProperty, "Detail", "Edge length at the rim of the snow",
        default=0.04, min=0.001, max=10, unit="LENGTH",
    )  # fmt: skip

    def run(self, context: Context) -> None:
        with _keeping_the_frame_ready(context):
            bare = cover.add_cover(context, selection(context), self.depth, self.detail)
        if bare:
            self.report({"INFO"}, f"No snow settles on {quoted(bare)}")


class UpdateSnowCover(Action):
    """Lay the selected covers anew, which wipes any edits of their meshes"""

    bl_idname = "waterworks.update_snow_cover"
    bl_label = "Update Cover"
    needs = (a_selected(Kind.COVER, "a snow cover"),)

    def run(self, context: Context) -> None:
        with _keeping_the_frame_ready(context):
            cover.update_covers(context, selected_of(context, Kind.COVER))
