"""Esc stops a bake, and a viewport that renders swaps the shaders for geometry."""

import bpy

import steps


def is_baking():
    return bool(steps.viewport()["window"].modal_operators)


def cancelled_bake():
    bpy.context.scene.frame_end = 20_000
    yield from steps.xdotool("mousemove", 200, 600)
    steps.ww.bake("INVOKE_DEFAULT")
    yield from steps.until(lambda: bpy.context.scene.frame_current > 30)
    yield from steps.xdotool("key", "Escape")
    yield from steps.until(lambda: not is_baking(), patience=30)
    yield 0.5


def slab_at(frame):
    bpy.context.scene.frame_set(frame)
    pose = bpy.data.objects["Slab"].matrix_world.copy()
    bpy.context.scene.frame_set(1)
    return pose


def script():
    scene = bpy.context.scene
    steps.all_effects()
    yield from cancelled_bake()
    assert (scene.waterworks.status, scene.frame_current) == ("LIVE", 1)

    scene.frame_end = 60
    steps.ww.bake("INVOKE_DEFAULT")
    yield from steps.until(lambda: not is_baking())
    assert scene.waterworks.status == "BAKED"

    baked = slab_at(55)
    yield from cancelled_bake()
    scene = bpy.context.scene
    scene.frame_end = 60
    assert scene.waterworks.status == "BAKED"
    assert slab_at(55) == baked != slab_at(1)

    steps.small_render(16, 9)
    modifier = bpy.data.objects["Snow"].modifiers[0]
    for shading in ("RENDERED", "SOLID"):
        steps.viewport()["area"].spaces.active.shading.type = shading
        yield from steps.until(lambda: modifier.show_viewport == (shading == "RENDERED"), 60)  # noqa: B023
    assert scene.waterworks.status == "BAKED"


steps.drive(script())
