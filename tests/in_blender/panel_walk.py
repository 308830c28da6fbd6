"""The Shot panel, the list, the presets and the eyedropper, with real clicks."""

import bpy
from mathutils import Euler

import steps
from steps import LEFT, RIGHT, choose, click_in_sidebar, screenshot, xdotool

# Pixels down the sidebar, once its first panel is closed
SHOT, JET_IN_THE_LIST, PRESETS, TARGET = 40, 206, 276, 473


def script():
    scene, cube = bpy.context.scene, bpy.data.objects["Cube"]
    scene.frame_end = 6
    view = steps.viewport()["area"].spaces.active.region_3d
    view.view_distance, view.view_location = 11, (-0.5, 0.6, 0.6)
    view.view_rotation = Euler((1.25, 0, 0.5)).to_quaternion()
    yield from steps.open_sidebar()
    yield from choose("Floating")
    assert "Water" in bpy.data.objects and bpy.context.object == cube
    yield from screenshot("floater")
    scene.cursor.location = (-4.2, 0, 0.5)
    yield from choose("Jets")
    yield from screenshot("aim")
    jet = bpy.context.object
    yield from choose("Weather")
    yield from click_in_sidebar(0.5, 12)  # closes the first panel

    yield from click_in_sidebar(0.5, JET_IN_THE_LIST)
    assert bpy.context.object == jet
    yield from click_in_sidebar(0.765, TARGET)  # the eyedropper
    yield from xdotool("mousemove", 580, 430)
    yield from xdotool("mousemove", 584, 432, "click", 1)
    assert jet.waterworks.jet.target == cube
    turn = jet.rotation_euler.copy()
    yield from click_in_sidebar(RIGHT, TARGET + 26)
    assert jet.rotation_euler != turn, "Aim At turns it"
    steps.ww.add_preset(name="My Hose")
    yield from click_in_sidebar(0.7, PRESETS)
    yield from screenshot("presets")
    yield from xdotool("key", "Escape")

    steps.small_render(160, 90)
    scene.render.filepath = str(steps.FOLDER / "blast")
    yield from click_in_sidebar(LEFT, SHOT + 32)
    yield from steps.until((steps.FOLDER / "blast0006.png").exists)
    assert (scene.waterworks.status, scene.waterworks.show_geometry) == ("LIVE", False)
    yield from click_in_sidebar(0.63, SHOT)
    yield from steps.until(lambda: scene.waterworks.status == "BAKED", 60)
    yield from click_in_sidebar(RIGHT, SHOT + 32)
    yield from steps.until(lambda: len(bpy.context.window_manager.windows) == 2, 60)


steps.drive(script())
