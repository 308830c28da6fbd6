"""Takes the rig from under a solver that runs on with the user's bodies. It may crash."""

import faulthandler
from itertools import product

import bpy

import waterworks
from support import library
from support import scenes as s
from support.scenes import ww


def a_floater():
    s.water(viewport_detail=8)
    return s.floating(s.slab())


def a_pushing_jet():
    s.rigid(s.box((1, 1, 1), (2, 0, 1)))
    return s.jet((0, 0, 1), 0, push=True)


ENDINGS = {
    "remove": (a_floater, lambda _: ww.remove()),
    "delete": (a_floater, lambda _: bpy.ops.object.delete()),
    "data": (a_floater, lambda body: bpy.data.objects.remove(body)),
    "keyframes": (a_floater, lambda _: ww.bake_to_keyframes()),
    "push off": (a_pushing_jet, lambda jet: s.assign(jet.waterworks.jet, push=False)),
    "remove the jet": (a_pushing_jet, lambda _: ww.remove()),
}


def run(make, end, kind, next_frame):
    s.reset()
    s.scene().frame_end = 8
    theirs, effect = s.rigid(s.box((1, 1, 1), (30, 0, 0)), type=kind), make()
    s.play(6)
    end(effect)
    s.play(8, first=next_frame)
    s.play(8)
    fallen = 9.81 / 2 * (7 / 24) ** 2 * (kind == "ACTIVE")
    assert abs(s.position(theirs)[2] + fallen) < 0.01


def undo_with_constraints_in_the_scene():
    s.reset()
    s.water(viewport_detail=4)
    joint = s.constraint("POINT", *(s.rigid(s.box((1, 1, 1), (x, 0, 0))) for x in (0, 2)))
    joint.rigid_body_constraint.disable_collisions = True
    s.scene().collection.children.link(s.scene().rigidbody_world.constraints)
    for _ in range(2):
        s.empty()
        bpy.ops.ed.undo_push()
    s.play(4)
    bpy.ops.ed.undo()
    s.play(4)


def undo_the_deletion_of_the_only_scene_with_effects():
    s.reset()
    bpy.ops.scene.new(type="EMPTY")
    a_floater()
    s.update()
    for _ in range(2):
        bpy.ops.ed.undo_push()
    bpy.ops.scene.delete()
    s.empty()
    s.update()
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()
    s.play(24)
    assert s.position(bpy.data.objects["Slab"])[2] > -0.5


if __name__ == "__main__":
    faulthandler.enable()
    waterworks.register()
    sequels = (("PASSIVE", 1), ("ACTIVE", 2), ("ACTIVE", 4), ("PASSIVE", 7))
    with library.in_use():
        for name, (kind, next_frame) in product(ENDINGS, sequels):
            print(name, kind, next_frame, flush=True)
            run(*ENDINGS[name], kind, next_frame)
    undo_with_constraints_in_the_scene()
    undo_the_deletion_of_the_only_scene_with_effects()
    s.reset()
    print("Survived")
