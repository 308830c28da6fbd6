"""Render Animation, with the interface locked or not: unplayed, played, and then baked."""

import bpy

import steps

(LOCK,) = steps.ARGUMENTS


def render():
    bpy.ops.render.render("INVOKE_DEFAULT", animation=True)
    yield 0.5
    yield from steps.until(lambda: not bpy.app.is_job_running("RENDER"), patience=1400)


def script():
    from bl_ext.user_default.waterworks.scene.shot import rendering

    scene = bpy.context.scene
    steps.all_effects()
    steps.small_render(48, 27)
    bpy.context.preferences.view.render_display_type = "NONE"
    bpy.data.objects["Water"].waterworks.water.detail = 8
    scene.render.use_lock_interface = LOCK == "locked"
    scene.render.filepath, scene.frame_end = str(steps.FOLDER / LOCK) + "/", 5
    yield from render()
    assert "Bake first" in rendering.notice(scene)
    yield from steps.xdotool("key", "Escape")

    for frame in range(1, 6):
        scene.frame_set(frame)
    yield from render()
    assert not rendering.notice(scene)

    scene.frame_end = 72
    steps.ww.bake()
    bpy.ops.wm.save_as_mainfile(filepath=str(steps.FOLDER / "animation.blend"))
    yield from render()
    assert not rendering.notice(scene)


steps.drive(script())
