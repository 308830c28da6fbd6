"""Every callback that Blender makes. Those of each frame run only while the file has an effect."""

from collections.abc import Callable
from typing import cast

import bpy
from bpy.app import handlers, timers
from bpy.app.handlers import persistent
from bpy.types import ID, Context, Depsgraph, Scene, SpaceView3D

from . import compat
from .physics.errors import Refusal
from .scene.access import jobs, members, objects, state
from .scene.access.narrow import layout_of, scene_of, some
from .scene.access.state import Change
from .scene.cache import fields
from .scene.flow import settling
from .scene.shot import display, guests, lifecycle, rendering, saved, undo
from .viewport import drawing

_TICK, _TICK_IN_A_RENDER = 0.2, 0.02  # s
# Whatever stores an undo step changes what one of these editors shows.
_EDITORS = (
    "View3D", "Outliner", "Properties", "DopeSheetEditor", "GraphEditor", "NLA", "NodeEditor",
    "ImageEditor", "SequenceEditor", "ClipEditor", "TextEditor", "FileBrowser", "Spreadsheet",
)  # fmt: skip
_drawers: list[tuple[type[bpy.types.Space], object]] = []

_Table = list[tuple[object, object]]  # each of Blender's lists of callbacks, and ours for it


def attach() -> None:
    _set_handlers(_always(), True)
    # While Blender enables an add-on, it hides the file.
    _set_running(not isinstance(bpy.data, bpy.types.BlendData) or _is_needed())


def detach() -> None:
    _set_running(False)
    _set_handlers(_always(), False)


def refresh(context: Context) -> None:
    """After a change that the depsgraph does not tell of."""
    with lifecycle.held():
        depsgraph = context.evaluated_depsgraph_get()
    lifecycle.refresh(scene_of(context), depsgraph)
    _set_running(_is_needed())


def settle(scene: Scene) -> None:
    """Before a script's query, which is to find the flowing water as a render would."""
    objects.view_layer_of(scene).update()
    if settling.finish(scene):
        lifecycle.refresh(scene, some(objects.view_layer_of(scene).depsgraph))


def after_setting(scene: Scene, owner: ID) -> None:
    """Blender lets no exception out of a property's callback, so a refusal is only announced."""
    try:
        lifecycle.after_setting(scene, owner)
    except Refusal as refusal:
        print(f"Waterworks: {refusal}")
        _pop_up(str(refusal))


def _is_needed() -> bool:
    return members.file_has_effects() or guests.are_in_the_file()


def _always() -> _Table:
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


def _with_effects() -> _Table:
    return [
        (handlers.frame_change_pre, _before_frame),
        (handlers.frame_change_post, _after_frame),
        (handlers.animation_playback_post, _after_playback),
        (handlers.save_pre, _before_save),
        (handlers.save_post, _after_save),
        (handlers.save_post_fail, _after_save),
        (handlers.render_init, _before_render),
        (handlers.render_complete, _after_render),
        (handlers.render_cancel, _after_render),
    ]


def _set_handlers(entries: _Table, wanted: bool) -> None:
    for callbacks, callback in cast(list[tuple[list[object], object]], entries):
        if wanted and callback not in callbacks:
            callbacks.append(callback)
        elif not wanted and callback in callbacks:
            callbacks.remove(callback)


def _set_running(wanted: bool) -> None:
    _set_handlers(_with_effects(), wanted)
    if bpy.app.background or wanted == bool(_drawers):
        return
    if wanted:
        _add_drawer(SpaceView3D, drawing.draw_in_viewport, "POST_VIEW")
        for name in _EDITORS:
            _add_drawer(getattr(bpy.types, f"Space{name}"), _after_redraw, "POST_PIXEL")
        timers.register(_tick, first_interval=0, persistent=True)
    else:
        for space, drawer in _drawers:
            space.draw_handler_remove(drawer, "WINDOW")
        _drawers.clear()
        timers.unregister(_tick)


def _add_drawer(space: type[bpy.types.Space], callback: Callable[[], None], stage: str) -> None:
    drawer = space.draw_handler_add(callback, (), "WINDOW", stage)
    _drawers.append((space, drawer))


def _is_followed(scene: Scene, depsgraph: Depsgraph) -> bool:
    """Renders and exporters evaluate the scene in depsgraphs of their own."""
    return not jobs.is_rendering() and depsgraph == objects.view_layer_of(scene).depsgraph


@persistent
def _after_edit(scene: Scene, depsgraph: Depsgraph) -> None:
    if lifecycle.is_held() or not jobs.may_write():
        lifecycle.miss(scene)
    elif _is_followed(scene, depsgraph):
        lifecycle.after_edit(scene, depsgraph)
        undo.mark_if_bare(scene)
        _set_running(_is_needed())


@persistent
def _before_frame(scene: Scene, _: object) -> None:
    jobs.note_frame()
    if jobs.is_rendering():
        rendering.before_frame(scene)
    else:
        lifecycle.before_frame(scene, objects.view_layer_of(scene).depsgraph)


@persistent
def _after_frame(scene: Scene, depsgraph: Depsgraph) -> None:
    if _is_followed(scene, depsgraph):
        lifecycle.after_frame(scene, depsgraph)


@persistent
def _after_playback(scene: Scene, _: object) -> None:
    if jobs.may_write():
        lifecycle.store(scene)


@persistent
def _before_save(*_: object) -> None:
    for scene in bpy.data.scenes if jobs.may_write() else ():
        lifecycle.before_save(scene)
    fields.pack_all()


@persistent
def _after_save(*_: object) -> None:
    fields.unpack_all()
    with lifecycle.held():
        for scene in bpy.data.scenes:
            saved.after_save(scene)


@persistent
def _before_load(*_: object) -> None:
    undo.before_load()


@persistent
def _after_load(*_: object) -> None:
    state.outdate(None, Change.LOAD)
    jobs.forget_renders()
    lifecycle.after_load()
    if _is_needed():
        refresh(bpy.context)
    else:
        _set_running(False)


@persistent
def _before_undo(*_: object) -> None:
    undo.before_undo(has_timer=timers.is_registered(_tick))


@persistent
def _after_undo(*_: object) -> None:
    if undo.after_undo():
        refresh(bpy.context)  # as after a load, no edit is announced
    elif members.file_has_effects():
        _set_running(True)  # nor is one if they came back with a whole scene


@persistent
def _after_import(*_: object) -> None:
    _set_running(True)  # until the next evaluation tells whether any effect came in


@persistent
def _before_render(*_: object) -> None:
    rendering.begin()


@persistent
def _after_render(*_: object) -> None:
    jobs.end_render()


def _after_redraw() -> None:
    undo.note_activity(scene_of(bpy.context))


def _tick() -> float:
    """Blender has no callback for shading or an undo step, nor a main-thread one in a render."""
    jobs.run_errands()
    context = bpy.context
    for window in some(context.window_manager).windows:
        scene = window.scene
        if rendering.take_unannounced(scene):
            with objects.in_context(window=window):
                _pop_up(rendering.notice(scene))
        if not jobs.is_busy():
            if scene == context.scene and not lifecycle.is_following(scene):
                refresh(context)  # the add-on was enabled, the scene changed, or a drag ended
            display.update(scene)
            if settling.is_waiting(scene):
                with objects.in_context(window=window):
                    bpy.ops.waterworks.settle_flow("INVOKE_DEFAULT")  # type: ignore[attr-defined]
            if members.file_has_effects():
                undo.mark_if_active(scene)
    return _TICK_IN_A_RENDER if jobs.is_rendering() else _TICK


def _pop_up(text: str) -> None:
    def draw(menu: bpy.types.UIPopupMenu, _: Context) -> None:
        layout_of(menu).label(text=text, translate=False)

    if not bpy.app.background:
        some(bpy.context.window_manager).popup_menu(draw, title="Waterworks", icon="ERROR")
