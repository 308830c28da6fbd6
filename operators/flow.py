"""Operators for water that flows."""

import bpy
from bpy.props import FloatProperty, StringProperty
from bpy.types import Context, Event

from .. import handlers
from ..physics.errors import Refusal
from ..properties.effects import effect
from ..properties.fields import option, settings
from ..scene.access import objects
from ..scene.access.narrow import layout_of, scene_of, some
from ..scene.flow import making, settling, sources
from ..scene.shot import advice
from .base import Action, Outcome, active, selection

_WORK_A_TICK = 0.1  # s between redraws


def _an_active_mesh(context: Context) -> str:
    return "" if active(context) else "Select a closed mesh first"


def _flowing_water(context: Context) -> str:
    return "" if sources.flowing_water(scene_of(context)) else "There is no flowing water"


class _AddSource(Action):
    def execute(self, context: Context) -> Outcome:
        outcome = super().execute(context)
        water = sources.flowing_water(scene_of(context)) if outcome == {"FINISHED"} else None
        for each in advice.on_effect(scene_of(context), water) if water else ():
            if not each.operator:  # nothing but the user can put it right
                self.report({"WARNING"}, each.text)
        return outcome


@settings
class AddSpring(_AddSource):
    """Add a spring at the 3D cursor. Its water finds its own way over the ground"""

    bl_idname = "waterworks.add_spring"
    bl_label = "Add Spring"

    flow: float = option(
        FloatProperty, "Flow (m³/s)", "Below 0 it drains", default=1, min=-1e6, max=1e6
    )

    def run(self, context: Context) -> None:
        making.add_spring(context, self.flow)


@settings
class AddRiver(_AddSource):
    """Run a river along the selected curve, in a bed that it cuts into the selected ground"""

    bl_idname = "waterworks.add_river"
    bl_label = "Add River"

    path: str = option(StringProperty, "Path", "The name of a curve. Empty means the selected one")
    width: float = option(
        FloatProperty, "Width", "From one waterline to the other",
        default=4, min=0.01, max=2000, unit="LENGTH",
    )  # fmt: skip
    depth: float = option(
        FloatProperty, "Depth", "In the middle of its bed",
        default=0.6, min=0.001, max=100, unit="LENGTH",
    )  # fmt: skip

    def draw(self, context: Context) -> None:
        for name in ("width", "depth"):
            layout_of(self).prop(self, name)

    def run(self, context: Context) -> None:
        chosen = list(filter(None, dict.fromkeys([active(context), *selection(context)])))
        curves = (obj for obj in chosen if obj.type == "CURVE")
        path = scene_of(context).objects.get(self.path) if self.path else next(curves, None)
        if path is None:
            lacking = f'The scene has no object "{self.path}"' if self.path else "Select a curve"
            raise Refusal(f"{lacking} for the river to follow")
        making.add_river(context, path, selection(context), self.width, self.depth)


class ReleaseWater(_AddSource):
    """Turn the active closed mesh into water, which is let go on the first frame"""

    bl_idname = "waterworks.release_water"
    bl_label = "Release Water"
    needs = (_an_active_mesh,)

    def run(self, context: Context) -> None:
        making.release(context, some(active(context)))


class ChooseFlowCell(Action):
    """Let the flowing water choose the size of its cells"""

    bl_idname = "waterworks.choose_flow_cell"
    bl_label = "Choose Flow Cell"
    bl_options = {"INTERNAL", "UNDO"}
    needs = (_flowing_water,)

    def run(self, context: Context) -> None:
        water = some(sources.flowing_water(scene_of(context)))
        objects.require_local(water)
        effect(water).water.flow_cell = 0


class SettleFlow(Action):
    """Run the flowing water up to the first frame"""

    bl_idname = "waterworks.settle_flow"
    bl_label = "Settle Flow"
    bl_options = {"INTERNAL"}
    needs = (_flowing_water,)

    def run(self, context: Context) -> None:
        settling.finish(scene_of(context))

    def invoke(self, context: Context, event: Event) -> Outcome:
        if bpy.app.background:
            return self.execute(context)
        settling.set_watched(scene_of(context), True)
        self._timer = some(context.window_manager).event_timer_add(0.01, window=context.window)
        some(context.window_manager).modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> Outcome:
        """The user can go on working. An edit starts the settling again."""
        if event.type == "ESC":
            settling.stop(scene_of(context))
            return self._end(context, "CANCELLED")
        if event.type == "TIMER":
            progress = settling.work(scene_of(context), _WORK_A_TICK)
            if progress is None:
                return self._end(context, "FINISHED")
            bar = "█" * round(20 * progress) + "░" * (20 - round(20 * progress))
            some(context.workspace).status_text_set(f"Settling {bar} {progress:.0%}. Esc stops")
        return {"PASS_THROUGH"}

    def cancel(self, context: Context) -> None:
        some(context.window_manager).event_timer_remove(self._timer)
        some(context.workspace).status_text_set(None)
        settling.set_watched(scene_of(context), False)

    def _end(self, context: Context, outcome: str) -> Outcome:
        self.cancel(context)
        handlers.refresh(context)
        return {"FINISHED"} if outcome == "FINISHED" else {"CANCELLED"}
