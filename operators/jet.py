"""Operators for jets."""

import bpy
from bpy.props import BoolProperty, FloatProperty, StringProperty
from bpy.types import Context

from ..physics.errors import Refusal
from ..properties.effects import effect
from ..properties.fields import option, settings
from ..properties.kinds import Kind
from ..scene.access import objects
from ..scene.access.narrow import layout_of, scene_of, some
from ..scene.jet import aiming, nozzles
from .base import Action, a_selected, active_effect, an_active, selected_of, selection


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
    """Turn the nozzle so that its stream lands on its Target, or on the other selected object"""

    bl_idname = "waterworks.aim_at"
    bl_label = "Aim At"
    needs = (an_active(Kind.JET, "a jet"),)

    target: str = option(
        StringProperty, "Target", "Empty means the other selected object, or else the jet's Target"
    )
    high: bool = option(BoolProperty, "High Arc", "Lob the water, in place of the direct arc")

    def draw(self, context: Context) -> None:
        layout_of(self).prop(self, "high")

    def run(self, context: Context) -> None:
        nozzle = some(active_effect(context))
        jet = effect(nozzle).jet
        others = (obj for obj in selection(context) if obj not in (nozzle, jet.stream))
        target = bpy.data.objects.get(self.target) if self.target else next(others, jet.target)
        if target is None:
            lacking = f'There is no object "{self.target}"' if self.target else "Choose a target"
            raise Refusal(f'{lacking} for "{nozzle.name}" to aim at')
        aiming.aim_at(context, nozzle, target, self.high)
