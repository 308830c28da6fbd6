"""Undo, redo, renaming, duplicating and deleting, all while the shot plays."""

import bpy

import steps


def pushed(operator, **arguments):
    operator("EXEC_DEFAULT", True, **arguments)
    yield 0.2


def height(name):
    return bpy.data.objects[name].matrix_world.translation.z


def redo_a_deletion_after_a_scrub():
    """A scrub stores an undo step that no handler hears of."""
    steps.select(bpy.data.objects["Slab"])
    for _ in range(2):
        yield 0.5
        bpy.ops.ed.undo_push()
    yield 0.5
    yield from pushed(bpy.ops.object.delete)
    for operator in (bpy.ops.ed.undo, bpy.ops.ed.redo, bpy.ops.ed.undo):
        operator()
        yield 0.2
    bpy.context.scene.frame_set(1)
    yield from steps.play_to(30)


def script():
    yield from steps.open_sidebar()
    steps.all_effects()
    bpy.ops.ed.undo_push()
    yield from steps.play_to(30)
    yield from redo_a_deletion_after_a_scrub()
    yield from pushed(steps.ww.add_jet)
    bpy.ops.screen.animation_play()
    for _ in range(20):
        for operator in (bpy.ops.ed.undo, bpy.ops.ed.redo):
            operator()
            yield 0.1
            assert abs(height("Slab")) < 0.5
    for name in ("Jet", "Slab", "Snow", "Water"):
        original = bpy.data.objects[name]
        steps.select(original)
        yield from pushed(bpy.ops.object.duplicate)
        copy = bpy.context.object
        original.name, copy.name = "Old", name
        yield 0.2
        steps.select(original)
        yield from pushed(bpy.ops.object.delete)
    bpy.ops.screen.animation_cancel(restore_frame=False)

    bpy.context.scene.frame_set(1)
    yield from steps.play_to(100)
    assert abs(height("Slab")) < 0.05
    assert len(bpy.data.objects["Jet"].waterworks.jet.stream.data.polygons) > 200
    kinds = [obj.waterworks.kind for obj in bpy.data.objects]
    assert (kinds.count("MOTOR"), kinds.count("STREAM")) == (6, 2), kinds

    floater = bpy.data.objects["Slab"].waterworks.floater
    floater.resolution = 99
    yield from steps.screenshot("refusal")
    assert floater.resolution == 8


steps.drive(script())
