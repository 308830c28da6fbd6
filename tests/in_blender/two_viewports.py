"""Snow in two viewports side by side: the left one orthographic, and with no scene camera."""

import bpy

import steps


def script():
    bpy.ops.screen.area_split(direction="VERTICAL", factor=0.5)
    yield 1
    views = [area for area in bpy.context.screen.areas if area.type == "VIEW_3D"]
    left, _ = sorted(views, key=lambda area: area.x)
    left.spaces.active.region_3d.view_perspective = "ORTHO"
    yield from steps.screenshot("two_dry")
    steps.ww.add_snow()
    bpy.context.scene.camera = None
    yield from steps.play_to(3)
    yield from steps.screenshot("two_snowing")


steps.drive(script())
