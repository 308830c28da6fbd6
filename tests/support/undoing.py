"""Undoes edits of played bodies in files with several scenes. Run it as a module: it may crash."""

import faulthandler

import bpy

import waterworks
from support import library
from support import scenes as s
from support.stress import swap_undo_guard
from waterworks import handlers


def turn_to(name):
    bpy.context.window.scene = bpy.data.scenes.get(name) or bpy.data.scenes.new(name)
    s.update()
    handlers._tick()


def a_played_floater():
    s.water(viewport_detail=4)
    body = s.floating(s.slab())
    s.play(4)
    return body


def a_played_box(location=(0, 0, 0), name="Box"):
    body = s.rigid(s.box((1, 1, 1), location, name))
    s.play(4)
    return body


def nudge(body):
    """Often enough that the last two undo steps differ in nothing else."""
    s.scene().frame_set(1)
    s.select(body)
    for _ in range(4):
        bpy.ops.transform.translate("EXEC_DEFAULT", True, value=(1, 0, 0))
        s.update()
        handlers._tick()


def undo_a_nudge(name):
    bpy.ops.ed.undo()
    assert bpy.data.objects[name].location.x == 3


def in_a_linked_copy():
    body = a_played_floater()
    bpy.ops.scene.new(type="LINK_COPY")
    nudge(body)
    turn_to("Scene")
    s.play(4)
    undo_a_nudge("Slab")


def in_a_scene_that_only_shows_the_body():
    body = a_played_box()
    turn_to("Other")
    s.water(viewport_detail=4)
    s.scene().collection.objects.link(body)
    nudge(body)
    undo_a_nudge("Box")


def in_a_scene_with_bodies_and_no_effect():
    a_played_floater()
    turn_to("Other")
    nudge(a_played_box())
    undo_a_nudge("Box")


def in_the_only_world_with_effects_elsewhere():
    s.water(viewport_detail=4)
    turn_to("Other")
    nudge(a_played_box())
    undo_a_nudge("Box")


def before_a_deletion_in_a_scene_that_has_not_played_since():
    s.water(viewport_detail=4)
    for name in ("Scene", "Other"):
        turn_to(name)
        a_played_box()
        a_played_box((2, 0, 0), f"{name} Box")
    for played, idle in (("Scene", "Other"), ("Other", "Scene")):
        for _ in range(3):
            s.empty()
            s.update()
            bpy.ops.ed.undo_push()
        bpy.ops.ed.undo()
        turn_to(played)
        s.play(4)
        turn_to(idle)
        s.select(bpy.data.objects[f"{idle} Box"])
        bpy.ops.object.delete()


CASES = (
    in_a_linked_copy,
    in_a_scene_that_only_shows_the_body,
    in_a_scene_with_bodies_and_no_effect,
    in_the_only_world_with_effects_elsewhere,
    before_a_deletion_in_a_scene_that_has_not_played_since,
)


def run(case):
    s.reset()
    bpy.ops.ed.undo_push()
    case()
    for scene in bpy.data.scenes:
        turn_to(scene.name)
        s.play(16)
        for obj in s.scene().objects:
            if obj.rigid_body and s.scene().rigidbody_world:
                assert (s.position(obj)[2] > -1) == (obj.name == "Slab"), obj.name


if __name__ == "__main__":
    faulthandler.enable()
    waterworks.register()
    swap_undo_guard()
    with library.in_use():
        for each in CASES:
            print(each.__name__, flush=True)
            run(each)
    s.reset()
    print("Survived")
