"""Esc stops a bake, and a viewport that renders swaps the shaders for geometry."""

import bpy

import steps


def is_baking():
    return bool(steps.viewport()["window"].modal_operators)


def script():
    scene = bpy.context.scene
    steps.all_effects()
    scene.frame_end = 20_000
    yield from steps.xdotool("mousemove", 400, 400)
    steps.ww.bake("INVOKE_DEFAULT")
    yield from steps.until(lambda: scene.frame_current > 30)
    yield from steps.xdotool("key", "Escape")
    yield from steps.until(lambda: not is_baking(), patience=30)
    assert (scene.waterworks.status, scene.frame_current) == ("LIVE", 1)

    scene.frame_end = 60
    steps.ww.bake("INVOKE_DEFAULT")
    yield from steps.until(lambda: not is_baking())
    assert scene.waterworks.status == "BAKED"

    steps.small_render(16, 9)
    modifier = bpy.data.objects["Snow"].modifiers[0]
    for shading in ("RENDERED", "SOLID"):
        steps.viewport()["area"].spaces.active.shading.type = shading
        yield from steps.until(lambda: modifier.show_viewport == (shading == "RENDERED"), 60)  # noqa: B023
    assert scene.waterworks.status == "BAKED"


steps.drive(script())
