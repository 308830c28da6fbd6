"""Operators that send a floating body somewhere."""

import bpy
from bpy.props import FloatProperty, StringProperty
from bpy.types import Context, Event, Object

from ..physics.buoyancy.helm import FASTEST_GUIDE
from ..physics.errors import Refusal
from ..properties.fields import option, settings
from ..properties.kinds import Kind
from ..scene import rig
from ..scene.access.narrow import layout_of, scene_of, some
from ..scene.buoyancy import guides
from .base import Action, Outcome, a_selected, active_effect, selected_of, selection


def _the_body(context: Context) -> Object:
    bodies = selected_of(context, Kind.FLOATER)
    return some(active_effect(context)) if active_effect(context) in bodies else bodies[0]


def _likely_path(context: Context) -> Object | None:
    """The one curve that is selected, or else the scene's only one."""
    for listed in (selection(context), scene_of(context).objects):
        if len(curves := [obj for obj in listed if obj.type == "CURVE"]) == 1:
            return curves[0]
    return None


@settings
class FollowPath(Action):
    """Send the selected body along a curve, bow first, while it rides the waves"""

    bl_idname = "waterworks.follow_path"
    bl_label = "Follow Path"
    needs = (a_selected(Kind.FLOATER, "a floating body"),)

    path: str = option(StringProperty, "Path", "The curve. Empty takes the one that is selected")
    speed: float = option(
        FloatProperty, "Speed", "Along the curve",
        default=3, min=0, max=FASTEST_GUIDE, soft_max=20, unit="VELOCITY",
    )  # fmt: skip

    def invoke(self, context: Context, event: Event) -> Outcome:
        if bpy.app.background:
            return self.execute(context)
        self.path = self.path or getattr(_likely_path(context), "name", "")
        return some(context.window_manager).invoke_props_dialog(self)

    def draw(self, context: Context) -> None:
        layout = layout_of(self)
        layout.use_property_split = True
        layout.prop_search(self, "path", scene_of(context), "objects")
        layout.prop(self, "speed")

    def run(self, context: Context) -> None:
        scene = scene_of(context)
        path = scene.objects.get(self.path) if self.path else _likely_path(context)
        if path is None:
            named = f'There is no "{self.path}" in the scene'
            raise Refusal(named if self.path else "Select a curve too, or name one")
        with rig.at_start(scene, stay=True):
            guides.follow_path(context, _the_body(context), path, self.speed)


class MakeGuide(Action):
    """Hand this body's animation to a guide, which it then follows while it rides the waves"""

    bl_idname = "waterworks.make_guide"
    bl_label = "Make Guide"
    needs = (a_selected(Kind.FLOATER, "a floating body"),)

    def run(self, context: Context) -> None:
        with rig.at_start(scene_of(context), stay=True):
            guides.take_motion(scene_of(context), _the_body(context))
