"""Takes played bodies from under the rig by every route. Run it as a module, as it may crash."""

import faulthandler

import bpy

import waterworks
from support import library
from support import scenes as s
from support.stress import swap_undo_guard
from waterworks.properties.effects import kind_of
from waterworks.properties.kinds import Kind

ROUNDS = 8  # a read of freed memory crashes only now and then


def drop_scene(body):
    old, bpy.context.window.scene = s.scene(), bpy.data.scenes.new("Next")
    s.scene().collection.objects.link(body)
    bpy.data.scenes.remove(old)
    s.play(4)
    bpy.data.objects.remove(body)


def redo_deletion(_):
    bpy.ops.ed.undo_push()
    bpy.ops.object.delete("EXEC_DEFAULT", True)
    bpy.ops.ed.undo()
    s.play(4)
    bpy.ops.ed.redo()
    s.update()


def redo_deletion_as_in_the_interface(body):
    swap_undo_guard()
    redo_deletion(body)
    swap_undo_guard()


ROUTES = {
    "redo": redo_deletion,
    "redo in the interface": redo_deletion_as_in_the_interface,
    "delete": lambda _: bpy.ops.object.delete(),
    "delete everywhere": lambda _: bpy.ops.object.delete(use_global=True),
    "data": lambda body: bpy.data.objects.remove(body),
    "rigid body": lambda _: bpy.ops.rigidbody.object_remove(),
    "world": lambda _: bpy.ops.rigidbody.world_remove(),
    "scene": drop_scene,
}


def run(route):
    s.reset()
    for turn in range(ROUNDS):
        s.water(viewport_detail=8)
        body = s.floating(s.slab((3 * turn, 0, 0)))
        s.play(4)
        route(body)
        s.play(6, first=5)
        s.play(3)
        assert not [obj for obj in bpy.data.objects if kind_of(obj) in (Kind.PUSHER, Kind.ANCHOR)]


if __name__ == "__main__":
    faulthandler.enable()
    waterworks.register()
    with library.in_use():
        for name, each in ROUTES.items():
            print(name, flush=True)
            run(each)
    s.reset()
    print("Survived")
