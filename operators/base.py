"""What every operator shares: a reason when it is greyed, and a message when it refuses."""

from collections.abc import Callable
from typing import ClassVar, Literal

import bpy
from bpy.types import Context, Object

from .. import handlers
from ..physics.errors import Refusal
from ..properties.effects import carries
from ..properties.kinds import Kind
from ..scene.access import jobs, links, members, objects
from ..scene.access.members import members_of
from ..scene.access.narrow import scene_of, some
from ..scene.shot import lifecycle, migrations, saved, table

Need = Callable[[Context], str]  # says what is lacking, if anything
Outcome = set[Literal["RUNNING_MODAL", "CANCELLED", "FINISHED", "PASS_THROUGH", "INTERFACE"]]


class Action(bpy.types.Operator):
    bl_options = {"REGISTER", "UNDO"}
    needs: ClassVar[tuple[Need, ...]] = ()

    @classmethod
    def poll(cls, context: Context) -> bool:
        for need in (_an_editable_scene, *cls.needs):
            if reason := need(context):
                cls.poll_message_set(reason)
                return False
        return True

    def run(self, context: Context) -> None:
        raise NotImplementedError

    def execute(self, context: Context) -> Outcome:
        try:
            with lifecycle.held():
                members.with_newcomers(scene_of(context))  # a script may have only just appended
                migrations.migrate(scene_of(context))
                saved.release(scene_of(context))
                self.run(context)
        except Refusal as refusal:
            self.report({"ERROR"}, str(refusal))
            return {"CANCELLED"}
        finally:
            handlers.refresh(context)
        links.keep()
        return {"FINISHED"}


def selection(context: Context) -> list[Object]:
    """Scripts can override `selected_objects`, which a context without a window lacks."""
    return list(getattr(context, "selected_objects", some(context.view_layer).objects.selected))


def active(context: Context) -> Object | None:
    return getattr(context, "active_object", some(context.view_layer).objects.active)


def active_effect(context: Context) -> Object | None:
    return (obj := active(context)) and table.carrier_of(obj)


def selected_of(context: Context, kind: Kind) -> list[Object]:
    """The selected objects of a kind, or else the active one, whose panel holds the button.

    A part stands for its body, and a stream for its jet.
    """
    for chosen in (selection(context), filter(None, [active(context)])):
        whole = dict.fromkeys(map(table.carrier_of, chosen))
        if found := [obj for obj in whole if carries(obj, kind)]:
            return found
    return []


def an_active(kind: Kind, noun: str) -> Need:
    return lambda context: "" if carries(active_effect(context), kind) else f"Select {noun} first"


def a_selected(kind: Kind, noun: str) -> Need:
    return lambda context: "" if selected_of(context, kind) else f"Select {noun} first"


def a_selection(context: Context) -> str:
    return "" if selection(context) else "Select a mesh first"


def _an_editable_scene(context: Context) -> str:
    scene = scene_of(context)
    if context.mode != "OBJECT":
        mode = "Edit Mode" if context.mode.startswith("EDIT") else "this mode"
        return f"Leave {mode} first: Waterworks needs Object Mode"
    if not objects.is_local(scene):
        return f'The scene "{scene.name}" is linked from a library'
    if jobs.is_rendering():
        return "Wait for the render to finish"
    if name := members_of(scene).too_new:
        return (
            f'"{name}" was saved by a newer Waterworks. Update the extension to change this scene'
        )
    return ""
