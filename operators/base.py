"""What every operator shares: a reason when it is greyed, and a message when it refuses."""

from collections.abc import Callable
from typing import Any, ClassVar

import bpy
from bpy.types import Context, Object

from .. import handlers
from ..physics.errors import Refusal
from ..properties.effects import Kind, kind_of
from ..scene import jobs, links, objects, upkeep
from ..scene.buoyancy import parts
from ..scene.roster import roster
from ..scene.shot import migrations

Need = Callable[[Any], str]  # takes the context, and says what is lacking, if anything


class Action(bpy.types.Operator):
    bl_options = {"REGISTER", "UNDO"}
    needs: ClassVar[tuple[Need, ...]] = ()

    @classmethod
    def poll(cls, context: Any) -> bool:
        for need in (_an_editable_scene, *cls.needs):
            if reason := need(context):
                cls.poll_message_set(reason)
                return False
        return True

    def run(self, context: Any) -> None:
        raise NotImplementedError

    def execute(self, context: Any) -> Any:
        try:
            with upkeep.held():
                migrations.migrate(context.scene)  # a script may have only just appended
                self.run(context)
        except Refusal as refusal:
            self.report({"ERROR"}, str(refusal))
            return {"CANCELLED"}
        finally:
            handlers.refresh(context)
        links.keep()
        return {"FINISHED"}


def selection(context: Any) -> list[Any]:
    """Scripts can override `selected_objects`, which a context without a window lacks."""
    return list(getattr(context, "selected_objects", context.view_layer.objects.selected))


def active(context: Any) -> Any:
    return getattr(context, "active_object", context.view_layer.objects.active)


def active_effect(context: Context) -> Object | None:
    return parts.body_of(active(context)) or active(context)


def selected_of(context: Any, kind: Kind) -> list[Any]:
    """The selected objects of a kind, or else the active one, whose panel holds the button.

    A part stands for its body.
    """
    for chosen in (selection(context), [active(context)]):
        whole = dict.fromkeys(parts.body_of(obj) or obj for obj in chosen)
        if found := [obj for obj in whole if kind_of(obj) == kind]:
            return found
    return []


def an_active(kind: Kind, noun: str) -> Need:
    return lambda context: "" if kind_of(active(context)) == kind else f"Select {noun} first"


def a_selected(kind: Kind, noun: str) -> Need:
    return lambda context: "" if selected_of(context, kind) else f"Select {noun} first"


def a_selection(context: Any) -> str:
    return "" if selection(context) else "Select a mesh first"


def _an_editable_scene(context: Any) -> str:
    scene = context.scene
    if context.mode != "OBJECT":
        mode = "Edit Mode" if context.mode.startswith("EDIT") else "this mode"
        return f"Leave {mode} first: Waterworks needs Object Mode"
    if not objects.is_local(scene):
        return f'The scene "{scene.name}" is linked from a library'
    if jobs.is_rendering():
        return "Wait for the render to finish"
    if name := roster(scene).too_new:
        return (
            f'"{name}" was saved by a newer Waterworks. Update the extension to change this scene'
        )
    return ""
