"""Takes a shot out of Blender, with Blender's own exporters, and leaves the scene as it was."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import bpy
from bpy.types import Context, Scene, bpy_struct

from ... import compat
from ...physics.errors import Refusal
from ...properties.effects import is_baked, shot
from ..access import jobs, objects
from ..access.members import members_of
from ..access.narrow import scene_of
from . import bake, exporting, guests

ALEMBIC, USD = (".abc",), (".usd", ".usda", ".usdc", ".usdz")
Refresh = Callable[[Context], None]


def export(context: Context, filepath: str, refresh: Refresh) -> Path:
    scene, path = scene_of(context), Path(bpy.path.abspath(filepath)).absolute()
    if path.suffix.lower() not in ALEMBIC + USD:
        raise Refusal(f'"{path.name}" must end in one of {", ".join(ALEMBIC + USD)}')
    if path.is_dir() or not (path.parent.is_dir() and os.access(path.parent, os.W_OK)):
        raise Refusal(f'"{path}" cannot be written. Choose a file in a folder that exists')
    is_usd = path.suffix.lower() in USD
    name = "USD" if is_usd else "Alembic"
    if not getattr(bpy.app.build_options, name.lower()):  # as Debian's has neither
        raise Refusal(f"This Blender was built without {name}. Use one from blender.org")
    with _baked(context, refresh), ExitStack() as undo:
        scene.frame_set(scene.frame_start)  # of a single frame, exporters write the one shown
        exporting.dress(scene, is_usd, undo)
        undo.callback(jobs.end_render)
        jobs.begin_render()  # as the exporter, too, has a depsgraph of its own
        write = _write_usd if is_usd else _write_alembic
        if "FINISHED" not in write(scene, str(path)):
            raise Refusal(f'Blender could not write "{path}"')
    return path


def is_stale(scene: Scene) -> bool:
    return bool(members_of(scene).effects) and bake.status_now(scene) == bake.Status.STALE.value


def playblast(context: Context, refresh: Refresh) -> None:
    """From the viewport that it is called in, or else from the camera in Workbench."""
    scene, area = scene_of(context), context.area
    has_view = not bpy.app.background and area and area.type == "VIEW_3D"
    if not (has_view or scene.camera):
        raise Refusal("The scene has no camera to see the shot from. Add one first")
    with _baked(context, refresh), _set_for_now(shot(scene), "show_geometry", True):
        refresh(context)
        if has_view:
            bpy.ops.render.opengl(animation=True)
            return
        with _set_for_now(scene.render, "engine", "BLENDER_WORKBENCH"):
            bpy.ops.render.render(animation=True)


@contextmanager
def _baked(context: Context, refresh: Refresh) -> Iterator[None]:
    """Nothing is simulated for an exporter or a render, so a live shot is baked for the while.

    A stale one is baked again, and stays so.
    """
    scene = scene_of(context)
    refresh(context)
    if problem := guests.problem(scene):
        raise Refusal(problem)
    is_live = bool(members_of(scene).effects) and not is_baked(scene)
    shown = scene.frame_current, scene.frame_subframe
    for _ in bake.bake(context) if is_live or is_stale(scene) else ():
        pass
    try:
        refresh(context)
        yield
    finally:
        if is_live:
            bake.free_bake(scene)
            refresh(context)
        scene.frame_set(shown[0], subframe=shown[1])
        if is_live and not bake.is_ready(scene):
            bake.replay(scene)


@contextmanager
def _set_for_now(owner: bpy_struct, name: str, value: object) -> Iterator[None]:
    before = getattr(owner, name)
    objects.assign(owner, name, value)
    try:
        yield
    finally:
        objects.assign(owner, name, before)


def _write_alembic(scene: Scene, path: str) -> set[str]:
    frames = {"start": scene.frame_start, "end": scene.frame_end}
    options = {"vcolors": True, "face_sets": True, "export_custom_properties": False}
    return compat.export("alembic", filepath=path, as_background_job=False, **frames, **options)


def _write_usd(scene: Scene, path: str) -> set[str]:
    options = {"export_custom_properties": False, "convert_world_material": False}
    return compat.export("usd", filepath=path, export_animation=True, **options)
