"""The operator for wet surfaces."""

from bpy.types import Context

from ..physics.errors import quoted
from ..scene.wetness import films
from .base import Action, a_selection, selection


class AddWetness(Action):
    """Let jets, splashes, rain and water wet the selected meshes. Their materials are untouched"""

    bl_idname = "waterworks.add_wetness"
    bl_label = "Add Wetness"
    needs = (a_selection,)

    def run(self, context: Context) -> None:
        if dry := films.add_films(context, selection(context)):
            self.report({"INFO"}, f"{quoted(dry)} cannot get wet")
