"""Operators for jets."""

import bpy
from bpy.props import BoolProperty, FloatProperty, StringProperty
from bpy.types import Context, Event

from ..physics.errors import Refusal
from ..properties.fields import option, settings
from ..properties.kinds import Kind
from ..scene.access import objects
from ..scene.access.narrow import layout_of, scene_of, some
from ..scene.jet import aiming, nozzles
from .base import Action, Outcome, a_selected, active, an_active, selected_of, selection


class AddJet(Action):
    """Add a nozzle at the 3D cursor. It fires along its Z axis while the animation plays"""

    bl_idname = "waterworks.add_jet"
    bl_label = "Add Jet"

    def run(self, context: Context) -> None:
        nozzles.add_jet(context)


class AddWaterfall(Action):
    """Add a level lip at the 3D cursor, which pours a sheet of water while the animation plays"""

    bl_idname = "waterworks.add_waterfall"
    bl_label = "Add Waterfall"

    def run(self, context: Context) -> None:
        nozzles.add_waterfall(context)


@settings
class Fire(Action):
    """Key a burst of water from each selected jet, which starts at the current frame"""

    bl_idname = "waterworks.fire"
    bl_label = "Fire"
    needs = (a_selected(Kind.JET, "a jet"),)

    duration: float = option(
        FloatProperty, "Duration", "How long the burst lasts",
        default=0.4, min=0, max=3600, subtype="TIME_ABSOLUTE", unit="TIME_ABSOLUTE",
    )  # fmt: skip

    def run(self, context: Context) -> None:
        jets = selected_of(context, Kind.JET)
        for obj in jets:
            objects.require_local(obj)
        for obj in jets:
            aiming.fire(scene_of(context), obj, self.duration)


@settings
class AimAt(Action):
    """Turn the nozzle so that its stream lands on another object"""

    bl_idname = "waterworks.aim_at"
    bl_label = "Aim At"
    needs = (an_active(Kind.JET, "a jet"),)

    target: str = option(StringProperty, "Target", "Empty means the other selected object")
    high: bool = option(BoolProperty, "High Arc", "Lob the water, in place of the direct arc")

    def invoke(self, context: Context, event: Event) -> Outcome:
        if len(selection(context)) > 1:
            return self.execute(context)
        return some(context.window_manager).invoke_props_dialog(self)

    def draw(self, context: Context) -> None:
        layout = layout_of(self)
        layout.use_property_split = True
        layout.prop_search(self, "target", scene_of(context), "objects")
        layout.prop(self, "high")

    def run(self, context: Context) -> None:
        nozzle = some(active(context))
        others = [obj for obj in selection(context) if obj != nozzle]
        target = bpy.data.objects.get(self.target) if self.target else next(iter(others), None)
        if target is None:
            lacking = f'There is no object "{self.target}"' if self.target else "Choose a target"
            raise Refusal(f'{lacking} for "{nozzle.name}" to aim at')
        aiming.aim_at(context, nozzle, target, self.high)
