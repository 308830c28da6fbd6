"""Operators that serve every effect: presets, baking and removal."""

import time
from collections.abc import Generator
from typing import Any

import bpy
from bpy.props import EnumProperty

from .. import handlers
from ..physics.errors import Refusal
from ..properties.effects import Kind, effect, is_baked, kind_of, settings_of
from ..properties.fields import option, settings
from ..properties.presets import PRESETS
from ..scene import advice, bake, blocks, links, objects, removal
from ..scene.roster import roster
from .base import Action, active, active_effect, selected_of, selection

_WORK_A_TICK = 0.1  # s between two chances to redraw, and to notice Esc


def _an_effect(context: Any) -> str:
    return "" if roster(context.scene).effects else "The scene has no jet, water or snow"


def _a_selected_effect(context: Any) -> str:
    return "" if removal.with_effects(selection(context)) else "Select an effect first"


def _an_effect_with_presets(context: Any) -> str:
    return "" if kind_of(active_effect(context)) in PRESETS else "Select an effect first"


def _restore_bake() -> None:
    """The solver has one cache, so only undo can bring back the bake that a new one freed."""
    context: Any = bpy.context
    with objects.in_context(window=context.window_manager.windows[0]):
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
        items=[(key, label, "") for each in PRESETS.values() for key, (label, _) in each.items()],
    )  # fmt: skip

    def run(self, context: Any) -> None:
        kind = kind_of(active_effect(context))
        if self.preset not in PRESETS[kind]:
            known = ", ".join(PRESETS[kind])
            raise Refusal(f'"{active(context).name}" takes these presets only: {known}')
        targets = selected_of(context, kind)
        for obj in targets:
            objects.require_local(obj)
        for obj in targets:
            for name, value in PRESETS[kind][self.preset][1].items():
                setattr(settings_of(obj), name, value)


class Bake(Action):
    """Store the whole shot in the .blend, so that it renders anywhere, even without Waterworks"""

    bl_idname = "waterworks.bake"
    bl_label = "Bake"
    bl_options = {"UNDO"}
    needs = (_an_effect,)

    def run(self, context: Any) -> None:
        handlers.refresh(context)
        shown = 0
        for progress in bake.bake(context):
            if int(progress * 10) > shown:
                shown = int(progress * 10)
                print(f"Waterworks: baking, {progress:.0%}", flush=True)
        self._warn(context)

    def invoke(self, context: Any, event: Any) -> Any:
        if bpy.app.background:
            return self.execute(context)
        bpy.ops.screen.animation_cancel(restore_frame=False)
        self._replaces_a_bake = is_baked(context.scene) and context.preferences.edit.undo_steps > 1
        if self._replaces_a_bake:
            bpy.ops.ed.undo_push("EXEC_DEFAULT", message="Before Bake")
        self._steps: Generator[float, None, None] = bake.bake(context)
        self._timer = context.window_manager.event_timer_add(0.01, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> Any:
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
                    context.workspace.status_text_set(f"Baking: {progress:.0%}. Esc cancels")
                    return {"RUNNING_MODAL"}
        except Refusal as refusal:
            self.report({"ERROR"}, str(refusal))
            return self._end(context, "CANCELLED")
        self._warn(context)
        return self._end(context, "FINISHED")

    def cancel(self, context: Any) -> None:
        self._replaces_a_bake = False  # the file or the window is closing
        self._end(context, "CANCELLED")

    def _end(self, context: Any, outcome: str) -> set[str]:
        self._steps.close()
        context.window_manager.event_timer_remove(self._timer)
        context.workspace.status_text_set(None)
        handlers.refresh(context)
        if outcome == "FINISHED":
            links.keep()
        elif self._replaces_a_bake and not is_baked(context.scene):
            bpy.app.timers.register(_restore_bake)
        return {outcome}

    def _warn(self, context: Any) -> None:
        for each in advice.on_bake(context.scene):
            self.report({"WARNING"}, each.text)


class FreeBake(Action):
    """Drop the bake, so that the effects follow the scene live again"""

    bl_idname = "waterworks.free_bake"
    bl_label = "Free Bake"

    def run(self, context: Any) -> None:
        bake.free_bake(context.scene)


class EnableColliders(Action):
    """Enable in viewports the objects that only render, so that jets can hit them"""

    bl_idname = "waterworks.enable_colliders"
    bl_label = "Enable in Viewports"

    def run(self, context: Any) -> None:
        advice.enable_colliders(context.scene)


class ResetNodes(Action):
    """Give the effect Waterworks' own nodes again. Your edited ones stay in the file"""

    bl_idname = "waterworks.reset_nodes"
    bl_label = "Reset Nodes"
    needs = (_a_selected_effect,)

    def run(self, context: Any) -> None:
        for obj in removal.with_effects(selection(context)):
            objects.require_local(obj)
            blocks.reset_nodes((kind_of(obj) == Kind.JET and effect(obj).jet.stream) or obj)


class Remove(Action):
    """Take the effect off the selected objects, with all that it made"""

    bl_idname = "waterworks.remove"
    bl_label = "Remove"
    needs = (_a_selected_effect,)

    def run(self, context: Any) -> None:
        removal.remove(context.scene, removal.with_effects(selection(context)))
