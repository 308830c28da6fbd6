"""Operators for water and floating bodies."""

from typing import Any

from bpy.props import BoolProperty, FloatProperty

from ..physics.errors import Refusal, quoted
from ..properties.buoyancy import DENSITY_LIMITS
from ..properties.effects import Kind, is_baked, kind_of
from ..properties.fields import option, settings
from ..scene.buoyancy import floaters, hydrostatics, keyframes, water
from ..scene.roster import roster
from .base import Action, a_selected, a_selection, active, selected_of, selection


def _some_water(context: Any) -> str:
    has_water = roster(context.scene)[Kind.WATER]
    return "" if has_water else "There is no water in the scene. Add Water first"


def _an_active_object(context: Any) -> str:
    return "" if active(context) else "Select a mesh first"


def _a_live_shot(context: Any) -> str:
    return "The shot is baked. Free the bake first" if is_baked(context.scene) else ""


class AddWater(Action):
    """Add a body of water. Its rest level is the height of its origin"""

    bl_idname = "waterworks.add_water"
    bl_label = "Add Water"

    def run(self, context: Any) -> None:
        water.add_water(context)


class MakeWater(Action):
    """Make the active mesh water, with its Ocean modifier, shape keys or nodes"""

    bl_idname = "waterworks.make_water"
    bl_label = "Make Water"
    needs = (_an_active_object,)

    def run(self, context: Any) -> None:
        obj = active(context)
        water.make_water(obj, context.evaluated_depsgraph_get())
        if cause := water.render_mismatch(obj):
            self.report({"WARNING"}, f'Bodies will not feel "{obj.name}" as it renders: {cause}')


class MatchRender(Action):
    """Give the viewport the surfaces that render, so that bodies float on what the shot shows"""

    bl_idname = "waterworks.match_render"
    bl_label = "Match Render"
    needs = (_some_water,)

    def run(self, context: Any) -> None:
        water.match_render(roster(context.scene)[Kind.WATER])


@settings
class MakeFloat(Action):
    """Make the selected meshes rigid bodies that float or sink by their shape and mass"""

    bl_idname = "waterworks.make_float"
    bl_label = "Make Float"
    needs = (_some_water, a_selection)

    density: float = option(
        FloatProperty, "Density", "Of the material, in kg/m³. Water is 1000",
        default=500, min=DENSITY_LIMITS[0], max=DENSITY_LIMITS[1],
    )  # fmt: skip
    mass: float = option(
        FloatProperty, "Mass", "Above 0, this is used in place of the density", min=0, unit="MASS"
    )
    keep_origin: bool = option(
        BoolProperty, "Keep Origin", "Leave the origin where it is, as the centre of mass"
    )

    def run(self, context: Any) -> None:
        selected = selection(context)
        meshes = [
            obj
            for obj in selected
            if obj.type == "MESH" and kind_of(obj) in (Kind.NONE, Kind.FLOATER)
        ]
        floaters.make_float(context, meshes or selected, self.density, self.mass, self.keep_origin)
        if others := [obj.name for obj in selected if obj not in meshes]:
            self.report({"WARNING"}, f"Left as they were, as they cannot float: {quoted(others)}")


class Settle(Action):
    """Put the selected bodies at their floating pose on the first frame"""

    bl_idname = "waterworks.settle"
    bl_label = "Settle"
    needs = (a_selected(Kind.FLOATER, "a floating body"), _some_water, _a_live_shot)

    def run(self, context: Any) -> None:
        bodies = selected_of(context, Kind.FLOATER)
        sunk = hydrostatics.settle(context.scene, bodies)
        message = f"{quoted(sunk)} cannot settle: too heavy to float, or not over any water"
        if len(sunk) == len(bodies):
            raise Refusal(message)
        if sunk:
            self.report({"WARNING"}, message)


class BakeToKeyframes(Action):
    """Key the selected bodies' motion in new actions, for export. Their old actions are kept"""

    bl_idname = "waterworks.bake_to_keyframes"
    bl_label = "Bake to Keyframes"
    needs = (a_selected(Kind.FLOATER, "a floating body"),)

    def run(self, context: Any) -> None:
        keyframes.bake_to_keyframes(context.scene, selected_of(context, Kind.FLOATER))
