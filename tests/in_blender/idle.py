"""The count that marks undo steps stands still while Blender is idle, until an editor redraws."""

import bpy

import steps


def count():
    return bpy.context.scene.rigidbody_world.constraints.objects[0]["waterworks_edits"]


def script():
    cube = bpy.context.object
    steps.ww.add_water()
    bpy.context.object.select_set(False)
    cube.select_set(True)
    steps.ww.make_float()

    def has_stood_still():
        before = count()
        for _ in range(8):  # in short waits: one long drawing must not pass for two idle seconds
            yield 0.25
        return count() == before

    for _ in range(30):  # the first drawing can take long
        if (yield from has_stood_still()):
            break
    assert (yield from has_stood_still())
    before = count()
    bpy.context.scene.timeline_markers.new("Here")  # which is no edit to the depsgraph
    for area in bpy.context.screen.areas:
        if area.type == "DOPESHEET_EDITOR":
            area.tag_redraw()
    yield from steps.until(lambda: count() != before, patience=60)


steps.drive(script())
