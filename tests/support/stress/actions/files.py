"""Undo, saving, scenes and libraries."""

import shutil
from pathlib import Path

import bpy

from support import scenes as s
from support.stress import has_timer, steering, swap_undo_guard
from support.stress.actions import playing
from support.stress.user import MOST_OBJECTS
from waterworks import handlers

FIRST_FORMAT = Path(__file__).parents[3] / "released" / "format-1.blend"


def undo(user):
    if steering.survives_undo():
        user.press(bpy.ops.ed.undo)
    user.is_pushed = True


def redo(user):
    if steering.survives_undo():
        user.press(bpy.ops.ed.redo)
    user.is_pushed = True


def scrub(user):
    """It stores an undo step with no edit. In a script, the next action follows at once."""
    user.pick(steering.survives_plain_delete)
    playing.jump(user)
    for _ in range(user.chance.randint(1, 2)):
        bpy.ops.ed.undo_push()
    if has_timer():
        handlers._tick()
    edits = [(bpy.ops.object.delete, {}), (bpy.ops.transform.translate, {"value": (1, 0, 0)})]
    if len(s.scene().objects) <= MOST_OBJECTS:
        edits += [(bpy.ops.object.duplicate, {}), (bpy.ops.mesh.primitive_cube_add, {})]
    operator, arguments = user.choose(*edits)
    user.press(operator, **arguments)
    for action in (undo, playing.play, redo)[: user.chance.randint(0, 3)]:
        if not steering.is_unguarded():
            action(user)


def save(user):
    bpy.ops.wm.save_as_mainfile(filepath=user.path, compress=False)


def reopen(user):
    bpy.ops.wm.open_mainfile(filepath=user.path)
    swap_undo_guard()


def scenes(user):
    own, choice = [each for each in bpy.data.scenes if not each.library], user.chance.random()
    if len(own) < 3 and choice < 0.35:
        user.press(bpy.ops.scene.new, type=user.choose("EMPTY", "LINK_COPY", "FULL_COPY"))
    elif choice < 0.7:
        user.set(bpy.context.window, scene=user.one_of(own))
        user.is_pushed = user.does(0.5)  # the interface stores no undo step for it
    elif len(own) > 1:
        user.press(bpy.ops.scene.delete)


def library(user):
    """From the file as it was last saved, or from one of format 1."""
    path, link = _new_library(user, FIRST_FORMAT if user.does(0.5) else user.path), user.does(0.4)
    with bpy.data.libraries.load(str(path), link=link) as (found, wanted):
        names = sorted(name for name in found.objects if not name.startswith("."))
        wanted.objects = user.chance.sample(names, min(2, len(names)))
        user.say(f"{'link' if link else 'append'} {wanted.objects} from {path.name}")
    for obj in wanted.objects:
        if obj and obj not in s.scene().objects[:]:
            s.scene().collection.objects.link(obj)


def instance(user):
    """Of a collection of the file as it was last saved."""
    path = _new_library(user, user.path)
    with bpy.data.libraries.load(str(path), link=True) as (found, wanted):
        wanted.collections = [name for name in found.collections if name.startswith("Set")][:1]
    for each in filter(None, wanted.collections):
        user.say(f"of {each.name!r}")
        user.named(s.empty(user.place(), instance_type="COLLECTION", instance_collection=each))


def purge(user):
    if user.does(0.5) and (linked := user.one_of(bpy.data.libraries)):
        user.say(f"bpy.data.libraries.remove({linked.name!r})")
        bpy.data.libraries.remove(linked)
    elif steering.survives_purge():
        bpy.data.orphans_purge(do_recursive=True)


def _new_library(user, source):
    """Each stays as it is, as saved files and undo steps link to it.

    None is linked from twice, which can crash Blender 5.2. See support/crashes.py.
    """
    return shutil.copy(source, user.folder / f"{Path(source).stem} {user.step}.blend")


WEIGHTS = {
    undo: 4, redo: 2, scrub: 3, save: 1.5, reopen: 1, scenes: 2, library: 0.7, instance: 0.5,
    purge: 0.7,
}  # fmt: skip
