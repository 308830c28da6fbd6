"""Operators that serve every effect: presets, baking and removal."""

import time
from collections.abc import Generator
from typing import Literal

import bpy
from bpy.props import EnumProperty
from bpy.types import Context, Event, Object

from .. import handlers
from ..physics.errors import Refusal
from ..properties.effects import effect, is_baked, settings_of
from ..properties.fields import option, settings
from ..properties.kinds import Kind
from ..properties.presets import PRESETS, presets_for
from ..scene.access import links, objects
from ..scene.access.members import members_of
from ..scene.access.narrow import scene_of, some
from ..scene.colliders import unseen
from ..scene.shot import advice, bake, removal
from ..scene.water import filling
from .base import Action, Outcome, active, active_effect, selected_of, selection

_WORK_A_TICK = 0.1  # s between two chances to redraw, and to notice Esc


def _an_effect(context: Context) -> str:
    return "" if members_of(scene_of(context)).effects else "The scene has no jet, water or snow"


def _selected_effects(context: Context) -> list[Object]:
    return removal.with_effects(scene_of(context), selection(context))


def _a_selected_effect(context: Context) -> str:
    return "" if _selected_effects(context) else "Select an effect first"


def _an_effect_with_presets(context: Context) -> str:
    return "" if presets_for(active_effect(context)) else "Select an effect first"


def _restore_bake() -> None:
    """The solver has one cache, so only undo can bring back the bake that a new one freed."""
    with objects.in_context(window=some(bpy.context.window_manager).windows[0]):
        bpy.ops.ed.undo_push(message="Cancelled Bake")
        bpy.ops.ed.undo()


@settings
class ApplyPreset(Action):
    """Set the selected effects to the values of a real example"""

    bl_idname = "waterworks.apply_preset"
    bl_label = "Apply Preset"
    needs = (_an_effect_with_presets,)

    preset: str = option(
        EnumProperty, "Preset", "One of those for the active effect",
        items=[(name, preset.label, "") for name, preset in PRESETS.items()],
    )  # fmt: skip

    def run(self, context: Context) -> None:
        known = presets_for(active_effect(context))
        if self.preset not in known:
            name = some(active(context)).name
            raise Refusal(f'"{name}" takes these presets only: {", ".join(known)}')
        kind, _, values = known[self.preset]
        targets = selected_of(context, kind)
        for obj in targets:
            objects.require_local(obj)
        for obj in targets:
            if kind == Kind.WATER and effect(obj).water.liquid != "WATER":
                effect(obj).water.liquid = "WATER"
            for name, value in values.items():
                setattr(settings_of(obj, kind), name, value)
            if kind == Kind.WATER and (text := filling.limit_on_waves(obj)):
                self.report({"WARNING"}, text)


class Bake(Action):
    """Store the whole shot in the .blend, so that it renders anywhere, even without Waterworks"""

    bl_idname = "waterworks.bake"
    bl_label = "Bake"
    bl_options = {"UNDO"}
    needs = (_an_effect,)

    def run(self, context: Context) -> None:
        handlers.refresh(context)
        shown = 0
        for progress in bake.bake(context):
            if int(progress * 10) > shown:
                shown = int(progress * 10)
                print(f"Waterworks: baking, {progress:.0%}", flush=True)
        self._warn(context)

    def invoke(self, context: Context, event: Event) -> Outcome:
        if bpy.app.background:
            return self.execute(context)
        bpy.ops.screen.animation_cancel(restore_frame=False)
        self._replaces_a_bake = (
            is_baked(scene_of(context)) and some(context.preferences).edit.undo_steps > 1
        )
        if self._replaces_a_bake:
            bpy.ops.ed.undo_push("EXEC_DEFAULT", message="Before Bake")
        self._steps: Generator[float, None, None] = bake.bake(context)
        self._timer = some(context.window_manager).event_timer_add(0.01, window=context.window)
        some(context.window_manager).modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> Outcome:
        """It takes every event, so nothing can be edited in mid-bake."""
        if event.type == "ESC":
            self.report({"INFO"}, "Bake cancelled")
            return self._end(context, "CANCELLED")
        if event.type != "TIMER":
            return {"RUNNING_MODAL"}
        until = time.monotonic() + _WORK_A_TICK
        try:
            for progress in self._steps:
                if time.monotonic() > until:
                    some(context.workspace).status_text_set(f"Baking: {progress:.0%}. Esc cancels")
                    return {"RUNNING_MODAL"}
        except Refusal as refusal:
            self.report({"ERROR"}, str(refusal))
            return self._end(context, "CANCELLED")
        self._warn(context)
        return self._end(context, "FINISHED")

    def cancel(self, context: Context) -> None:
        self._replaces_a_bake = False  # the file or the window is closing
        self._end(context, "CANCELLED")

    def _end(self, context: Context, outcome: Literal["FINISHED", "CANCELLED"]) -> Outcome:
        self._steps.close()
        some(context.window_manager).event_timer_remove(self._timer)
        some(context.workspace).status_text_set(None)
        handlers.refresh(context)
        if outcome == "FINISHED":
            links.keep()
        elif self._replaces_a_bake and not is_baked(scene_of(context)):
            bpy.app.timers.register(_restore_bake)
        return {outcome}

    def _warn(self, context: Context) -> None:
        for each in advice.on_bake(scene_of(context)):
            self.report({"WARNING"}, each.text)


class FreeBake(Action):
    """Drop the bake, so that the effects follow the scene live again"""

    bl_idname = "waterworks.free_bake"
    bl_label = "Free Bake"

    def run(self, context: Context) -> None:
        bake.free_bake(scene_of(context))


class EnableColliders(Action):
    """Enable in viewports the objects that only render, so that jets and surf can meet them"""

    bl_idname = "waterworks.enable_colliders"
    bl_label = "Enable in Viewports"

    def run(self, context: Context) -> None:
        unseen.enable_colliders(scene_of(context))


class ResetNodes(Action):
    """Give the effect Waterworks' own nodes again. Your edited ones stay in the file"""

    bl_idname = "waterworks.reset_nodes"
    bl_label = "Reset Nodes"
    needs = (_a_selected_effect,)

    def run(self, context: Context) -> None:
        removal.reset_nodes(_selected_effects(context))


class Remove(Action):
    """Take the effect off the selected objects, with all that it made"""

    bl_idname = "waterworks.remove"
    bl_label = "Remove"
    needs = (_a_selected_effect,)

    def run(self, context: Context) -> None:
        removal.remove(scene_of(context), _selected_effects(context))
