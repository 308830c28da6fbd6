"""Operators for water and floating bodies."""

import math
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from typing import ClassVar

from bpy.props import BoolProperty, EnumProperty, FloatProperty
from bpy.types import Context, Object

from ..physics.errors import Refusal, quoted
from ..properties.buoyancy import DENSITY_LIMITS
from ..properties.effects import carries, is_baked
from ..properties.fields import option, settings
from ..properties.kinds import Kind
from ..scene import rig
from ..scene.access import animation, objects
from ..scene.access.members import members_of
from ..scene.access.narrow import scene_of, some
from ..scene.buoyancy import (
    containers,
    floaters,
    guides,
    hulls,
    hydrostatics,
    keyframes,
    parts,
    placing,
)
from ..scene.water import filling, lenses, making, render_match
from .base import Action, a_selected, a_selection, active, active_effect, selected_of, selection

_MOST_EXAMINED = 8  # new bodies whose start is checked at once. The others' panels still tell
_GROUPINGS = [
    ("AUTO", "Auto", "One body of meshes that cut into each other or descend from a selected mesh"),
    ("ONE", "One Body", "One body of all that is selected"),
    ("EACH", "Each", "A body of each mesh"),
]


def _some_water(context: Context) -> str:
    has_water = members_of(scene_of(context))[Kind.WATER]
    return "" if has_water else "There is no water in the scene. Add Water first"


def _an_active_object(context: Context) -> str:
    return "" if active(context) else "Select a mesh first"


def _an_active_body(context: Context) -> str:
    body = active_effect(context)
    is_body = body and carries(body, Kind.FLOATER) and not hulls.problem_with(body)
    return "" if is_body else "Select a floating body first"


def _a_selection_or_body(context: Context) -> str:
    return _an_active_body(context) and a_selection(context)


def _a_live_shot(context: Context) -> str:
    return "The shot is baked. Free the bake first" if is_baked(scene_of(context)) else ""


class AddWater(Action):
    """Add a body of water. Its rest level is the height of its origin"""

    bl_idname = "waterworks.add_water"
    bl_label = "Add Water"

    def run(self, context: Context) -> None:
        making.add_water(context)


class ReachHorizon(Action):
    """Raise the Clip End of the shot's cameras, so that they see an ocean out to the horizon"""

    bl_idname = "waterworks.reach_horizon"
    bl_label = "Reach Horizon"

    def run(self, context: Context) -> None:
        _reach_horizon(self, context)


class AddOcean(Action):
    """Add a sea that reaches the horizon, with waves that follow from the wind"""

    bl_idname = "waterworks.add_ocean"
    bl_label = "Add Ocean"

    def run(self, context: Context) -> None:
        making.add_ocean(context)
        _reach_horizon(self, context)


def _reach_horizon(action: Action, context: Context) -> None:
    if names := [camera.name for camera in lenses.lengthen(scene_of(context))]:
        action.report({"INFO"}, f"Raised the Clip End of {quoted(names)} to reach the horizon")


class MakeWater(Action):
    """Make the active mesh water, with its Ocean modifier, shape keys or nodes"""

    bl_idname = "waterworks.make_water"
    bl_label = "Make Water"
    needs = (_an_active_object,)

    def run(self, context: Context) -> None:
        obj = some(active(context))
        making.make_water(obj, context.evaluated_depsgraph_get())
        if cause := render_match.render_mismatch(obj):
            self.report({"WARNING"}, f'Bodies will not feel "{obj.name}" as it renders: {cause}')


@settings
class Fill(Action):
    """Add water in the shape of the active mesh's inside, or fit the water that it has anew"""

    bl_idname = "waterworks.fill"
    bl_label = "Fill"
    needs = (_an_active_object,)

    level: float = option(
        FloatProperty, "Level", "Share of the way from its floor to where it would spill",
        default=0.8, min=0, max=1, subtype="FACTOR",
    )  # fmt: skip

    def run(self, context: Context) -> None:
        if not math.isfinite(self.level):
            raise Refusal("The level must be a number")
        is_given = some(self.properties).is_property_set("level")
        filling.fill(context, some(active(context)), self.level, is_given)
        containers.hold(scene_of(context))


class MatchRender(Action):
    """Give the viewport the surfaces that render, so that bodies float on what the shot shows"""

    bl_idname = "waterworks.match_render"
    bl_label = "Match Render"
    needs = (_some_water,)

    def run(self, context: Context) -> None:
        render_match.match_render(members_of(scene_of(context))[Kind.WATER])


class _Floating(Action):
    """What the operators that make bodies share."""

    stays_at_start: ClassVar[bool] = True

    def make_bodies(
        self,
        context: Context,
        selected: list[Object],
        how: str,
        make: Callable[[floaters.Plan], dict[Object, str]],
    ) -> None:
        scene = scene_of(context)
        involved = (each for obj in selected for each in (obj, *objects.ancestors(obj)))
        has_moved = any(map(animation.is_simulated, involved)) or parts.rigid_bodies_under(
            scene, selected
        )
        with rig.at_start(scene, stay=self.stays_at_start) if has_moved else nullcontext():
            planned = floaters.plan(context, selected, how)
            kept = make(planned)
            containers.hold(scene)
        if others := [obj.name for obj in planned.passed_over]:
            self.report({"WARNING"}, f"Left as they were, as they cannot float: {quoted(others)}")
        for obj, cause in kept.items():
            text = f'"{obj.name}" keeps its origin, as {cause} depends on it, and turns about that'
            self.report({"WARNING"}, text)
        for body in planned.bodies[:_MOST_EXAMINED]:
            obj = body.leader
            for each in placing.advise_on_start(scene, obj) + guides.advise(scene, obj):
                self.report({"WARNING"}, f"{each.text}. Its panel has {each.label}")


@settings
class MakeFloat(_Floating):
    """Make the selected meshes rigid bodies that float or sink. It adds water if there is none"""

    bl_idname = "waterworks.make_float"
    bl_label = "Make Float"
    needs = (a_selection,)
    stays_at_start = False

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
    parts: str = option(EnumProperty, "Parts", "Which meshes make one body", items=_GROUPINGS)

    def run(self, context: Context) -> None:
        if not (math.isfinite(self.density) and math.isfinite(self.mass)):
            raise Refusal("The density and the mass must be numbers")
        values = {"density": self.density, "mass": self.mass, "keep_origin": self.keep_origin}

        def make(planned: floaters.Plan) -> dict[Object, str]:
            if not members_of(scene_of(context))[Kind.WATER]:
                making.add_water_round(context, [body.leader for body in planned.bodies])
                self.report({"INFO"}, "Added water, as the scene had none")
            return floaters.make_float(context, planned, values)

        self.make_bodies(context, selection(context), self.parts, make)


@settings
class FloatAsPlaced(_Floating):
    """Make the selection float, with the mass and balance at which it rests just where it stands"""

    bl_idname = "waterworks.float_as_placed"
    bl_label = "Float As Placed"
    needs = (_some_water, _a_selection_or_body)

    parts: str = option(EnumProperty, "Parts", "Which meshes make one body", items=_GROUPINGS)

    def run(self, context: Context) -> None:
        selected = selection(context) or selected_of(context, Kind.FLOATER)
        how = "AS_PLACED" if self.parts == "AUTO" else self.parts
        self.make_bodies(context, selected, how, partial(placing.float_as_placed, context))


class MakeOneBody(_Floating):
    """Make the bodies that this one starts inside, or that hang under it, one body with it"""

    bl_idname = "waterworks.make_one_body"
    bl_label = "Make One Body"
    needs = (_an_active_body,)

    def run(self, context: Context) -> None:
        body = active_effect(context)
        assert body
        others = placing.tangled_with(scene_of(context), body)
        if not others:
            raise Refusal(f'"{body.name}" starts inside no body that could move with it')
        make = partial(floaters.make_float, context, settings={})
        self.make_bodies(context, [body, *others], "ONE", make)


class MoveApart(Action):
    """Move this body and those that it starts inside just clear of each other"""

    bl_idname = "waterworks.move_apart"
    bl_label = "Move Apart"
    needs = (_an_active_body,)

    def run(self, context: Context) -> None:
        body = active_effect(context)
        assert body
        with rig.at_start(scene_of(context), stay=True):
            placing.move_apart(scene_of(context), body)


class Settle(Action):
    """Put the selected bodies at their floating pose on the first frame"""

    bl_idname = "waterworks.settle"
    bl_label = "Settle"
    needs = (a_selected(Kind.FLOATER, "a floating body"), _some_water, _a_live_shot)

    def run(self, context: Context) -> None:
        if message := hydrostatics.settle(scene_of(context), selected_of(context, Kind.FLOATER)):
            self.report({"WARNING"}, message)


class BakeToKeyframes(Action):
    """Key the selected bodies' motion in new actions, for export. Their old actions are kept"""

    bl_idname = "waterworks.bake_to_keyframes"
    bl_label = "Bake to Keyframes"
    needs = (a_selected(Kind.FLOATER, "a floating body"),)

    def run(self, context: Context) -> None:
        keyframes.bake_to_keyframes(scene_of(context), selected_of(context, Kind.FLOATER))
