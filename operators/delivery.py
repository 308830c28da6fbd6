"""Operators that take a shot out of Blender."""

from pathlib import Path

import bpy
from bpy.props import StringProperty
from bpy.types import Context, Event

from .. import handlers
from ..properties.fields import option, settings, stored
from ..scene.access.narrow import scene_of, some
from ..scene.shot import delivery
from .base import Action, Outcome


@settings
class Export(Action):
    """Write the shot as it renders: to Alembic if the name ends in .abc, or to USD for .usd"""

    bl_idname = "waterworks.export"
    bl_label = "Export"
    bl_options = {"UNDO"}

    filepath: str = option(StringProperty, "File Path", "Alembic or USD", subtype="FILE_PATH")
    filter_glob: str = stored(StringProperty, default="*.abc;*.usd;*.usda;*.usdc;*.usdz")
    check_existing: bool = stored(bpy.props.BoolProperty, default=True)

    def invoke(self, context: Context, event: Event) -> Outcome:
        if bpy.app.background:
            return self.execute(context)
        self.filepath = self.filepath or str(Path(bpy.data.filepath or "shot").with_suffix(".abc"))
        some(context.window_manager).fileselect_add(self)
        return {"RUNNING_MODAL"}

    def run(self, context: Context) -> None:
        was_stale = delivery.is_stale(scene_of(context))
        path = delivery.export(context, self.filepath, handlers.refresh)
        self.report({"INFO"}, f'Wrote "{path.name}", {path.stat().st_size / 1e6:,.1f} MB')
        _tell_of_bake(self, was_stale)


class Playblast(Action):
    """Viewport Render Animation with the jets and snow in it, to the scene's output path"""

    bl_idname = "waterworks.playblast"
    bl_label = "Playblast"
    bl_options = {"UNDO"}

    def run(self, context: Context) -> None:
        was_stale = delivery.is_stale(scene_of(context))
        delivery.playblast(context, handlers.refresh)
        _tell_of_bake(self, was_stale)


def _tell_of_bake(action: Action, was_stale: bool) -> None:
    if was_stale:
        action.report({"INFO"}, "The bake was stale, so the shot was baked again first")
