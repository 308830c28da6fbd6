"""Every callback that Blender makes. Those of each frame run only while the file has an effect."""

from typing import Any

import bpy
from bpy.app import handlers, timers
from bpy.app.handlers import persistent

from . import compat
from .physics.errors import Refusal
from .properties.effects import Kind
from .scene import display, jobs, objects, rendering, roster, runtime, undo, upkeep
from .scene.buoyancy import rig
from .scene.shot import staleness
from .viewport import drawing

_TICK = 0.2  # s
_drawers: list[Any] = []


def attach() -> None:
    _set_handlers(_always(), True)
    # While Blender enables an add-on, it hides the file.
    _set_running(not isinstance(bpy.data, bpy.types.BlendData) or roster.file_has_effects())


def detach() -> None:
    _set_running(False)
    _set_handlers(_always(), False)


def refresh(context: Any) -> None:
    """After a change that the depsgraph does not tell of."""
    with upkeep.held():
        depsgraph = context.evaluated_depsgraph_get()
    upkeep.refresh(context.scene, depsgraph)
    _set_running(roster.file_has_effects())


def after_setting(scene: Any, owner: Any) -> None:
    """Blender lets no exception out of a property's callback, so a refusal is only announced."""
    try:
        upkeep.after_setting(scene, owner)
    except Refusal as refusal:
        print(f"Waterworks: {refusal}")
        _pop_up(str(refusal))


def _always() -> list[tuple[Any, Any]]:
    return [
        (handlers.depsgraph_update_post, _after_edit),
        (handlers.load_pre, _before_load),
        (handlers.load_post, _after_load),
        (handlers.undo_pre, _before_undo),
        (handlers.undo_post, _after_undo),
        (handlers.redo_pre, _before_undo),
        (handlers.redo_post, _after_undo),
        *((each, _after_import) for each in compat.import_handlers()),
    ]


def _with_effects() -> list[tuple[Any, Any]]:
    return [
        (handlers.frame_change_pre, _before_frame),
        (handlers.frame_change_post, _after_frame),
        (handlers.animation_playback_post, _after_playback),
        (handlers.save_pre, _before_save),
        (handlers.render_init, _before_render),
        (handlers.render_complete, _after_render),
        (handlers.render_cancel, _after_render),
    ]


def _set_handlers(table: list[tuple[Any, Any]], wanted: bool) -> None:
    for callbacks, callback in table:
        if wanted and callback not in callbacks:
            callbacks.append(callback)
        elif not wanted and callback in callbacks:
            callbacks.remove(callback)


def _set_running(wanted: bool) -> None:
    _set_handlers(_with_effects(), wanted)
    if bpy.app.background:
        return
    space: Any = bpy.types.SpaceView3D
    if wanted and not _drawers:
        _drawers.append(space.draw_handler_add(drawing.draw_in_viewport, (), "WINDOW", "POST_VIEW"))
        timers.register(_tick, first_interval=0, persistent=True)
    elif not wanted and _drawers:
        space.draw_handler_remove(_drawers.pop(), "WINDOW")
        timers.unregister(_tick)


def _is_followed(scene: Any, depsgraph: Any) -> bool:
    """Renders and exporters evaluate the scene in depsgraphs of their own."""
    return not jobs.is_rendering() and depsgraph == objects.view_layer_of(scene).depsgraph


@persistent
def _after_edit(scene: Any, depsgraph: Any) -> None:
    if not upkeep.is_held() and jobs.may_write() and _is_followed(scene, depsgraph):
        upkeep.after_edit(scene, depsgraph)
        _set_running(roster.file_has_effects())


@persistent
def _before_frame(scene: Any, _: Any) -> None:
    jobs.note_frame()
    if jobs.is_rendering():
        rendering.before_frame(scene)
    elif upkeep.is_needed(scene):
        upkeep.before_frame(scene, objects.view_layer_of(scene).depsgraph)


@persistent
def _after_frame(scene: Any, depsgraph: Any) -> None:
    if _is_followed(scene, depsgraph) and upkeep.is_needed(scene):
        upkeep.after_frame(scene, depsgraph)


@persistent
def _after_playback(scene: Any, _: Any) -> None:
    if jobs.may_write():
        upkeep.store_jets(scene)


@persistent
def _before_save(*_: Any) -> None:
    for scene in bpy.data.scenes if jobs.may_write() else ():
        staleness.before_save(scene)
        members = roster.roster(scene)
        if members[Kind.FLOATER] or members[Kind.JET]:
            rig.release(scene)
            upkeep.store_jets(scene)


@persistent
def _before_load(*_: Any) -> None:
    undo.disconnect()
    runtime.forget_all()


@persistent
def _after_load(*_: Any) -> None:
    runtime.forget_all()
    jobs.forget_renders()
    upkeep.after_load()
    if roster.file_has_effects():
        refresh(bpy.context)
    else:
        _set_running(False)


@persistent
def _before_undo(*_: Any) -> None:
    undo.prepare(has_timer=timers.is_registered(_tick))
    runtime.forget_after_undo()


@persistent
def _after_undo(*_: Any) -> None:
    runtime.forget_after_undo()
    if undo.finish():
        refresh(bpy.context)  # as after a load, no edit is announced
    elif roster.file_has_effects():
        _set_running(True)  # nor is one if they came back with a whole scene


@persistent
def _after_import(*_: Any) -> None:
    _set_running(True)  # until the next evaluation tells whether any effect came in


@persistent
def _before_render(scene: Any, *_: Any) -> None:
    rendering.begin(scene)


@persistent
def _after_render(*_: Any) -> None:
    jobs.end_render()


def _tick() -> float:
    """Blender has no callback for shading or an undo step, nor a main-thread one in a render."""
    context: Any = bpy.context
    for window in context.window_manager.windows:
        scene = window.scene
        if rendering.take_unannounced(scene):
            with context.temp_override(window=window):
                _pop_up(rendering.notice(scene))
        if not jobs.is_busy():
            if scene == context.scene and not upkeep.is_following(scene):
                refresh(context)  # the add-on was enabled, the scene changed, or a drag ended
            display.sync(scene)
            if roster.roster(scene).effects:
                undo.note_edit(scene)
    return _TICK


def _pop_up(text: str) -> None:
    def draw(menu: Any, _: Any) -> None:
        menu.layout.label(text=text, translate=False)

    manager: Any = bpy.context.window_manager
    if not bpy.app.background:
        manager.popup_menu(draw, title="Waterworks", icon="ERROR")
