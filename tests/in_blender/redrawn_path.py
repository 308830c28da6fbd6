"""A boat with cargo is sent along a curve, which is then redrawn. It bakes with a run-up."""

import math

import bpy

import steps
from steps import choose, select, ww

SPEED, FRAMES = 3, 6  # m/s, as Follow Path has it
START, HEADING = (4, -6), math.pi / 2  # of the curve once it is redrawn


def box(name, location, size):
    bpy.ops.mesh.primitive_cube_add(size=1, location=location, scale=size)
    bpy.context.object.name = name
    return bpy.context.object


def assert_under_way(barge, crate):
    scene, poses = bpy.context.scene, []
    for frame in (1, 2):
        scene.frame_set(frame)
        poses.append(barge.matrix_world.copy())
        aboard = (poses[-1].inverted() @ crate.matrix_world).translation
        assert math.dist(aboard, (-1, 0, 0.55)) < 0.25, aboard
    first, second = (pose.translation.xy for pose in poses)
    assert math.dist(first, START) < 0.1, first
    assert math.dist((second - first) * scene.render.fps, (0, SPEED)) < 0.15, second - first


def script():
    scene, objects = bpy.context.scene, bpy.data.objects
    scene.frame_end = FRAMES
    objects.remove(objects["Cube"])
    yield from steps.open_sidebar()
    yield from choose("Water")
    water = bpy.context.object
    water.waterworks.water.size, water.waterworks.water.wave_height = 60, 0.05
    barge = box("Barge", (0, 0, 0), (5, 2, 0.8))
    yield from choose("Floating")
    crate = box("Crate", (-1, 0, 0.56), (0.6, 0.6, 0.3))
    yield from choose("Floating")
    bpy.ops.curve.primitive_nurbs_path_add(radius=8)
    path = bpy.context.object
    select(path, barge)
    yield from choose("Floating", 2)
    yield from steps.xdotool("key", "Return")  # takes the speed that it offers
    assert barge.waterworks.floater.guide
    yield from steps.play_to(3)

    select(path)
    bpy.ops.object.mode_set(mode="EDIT")
    for number, point in enumerate(path.data.splines[0].points):
        point.co = (START[0], START[1] + 7 * number, 0, 1)
    yield from steps.redraw()
    bpy.ops.object.mode_set(mode="OBJECT")
    scene.waterworks.run_up = 3
    ww.bake("INVOKE_DEFAULT")
    yield from steps.until(lambda: not steps.viewport()["window"].modal_operators)
    assert_under_way(barge, crate)

    scene.frame_set(1)
    scene.camera.location, scene.camera.rotation_euler = (4, -9, 22), (0, 0, HEADING)
    steps.small_render(320, 180)
    scene.cycles.samples = 4
    bpy.context.preferences.view.render_display_type = "NONE"
    scene.render.filepath = str(steps.FOLDER / "under_way.png")
    bpy.ops.render.render("INVOKE_DEFAULT", write_still=True)
    yield from steps.until((steps.FOLDER / "under_way.png").exists)
    yield from steps.until(lambda: not bpy.app.is_job_running("RENDER"))
    bpy.ops.wm.save_as_mainfile(filepath=str(steps.FOLDER / "under_way.blend"))
    try:
        ww.export(filepath=str(steps.FOLDER / "under_way.abc"))
    except RuntimeError as refusal:  # test_exports.py reads such a file back, with the bpy module
        assert "built without Alembic" in str(refusal)
    assert (steps.FOLDER / "under_way.abc").exists() == bpy.app.build_options.alembic
    assert scene.waterworks.status == "BAKED"


steps.drive(script())
