"""A new user's clicks, in Blender's default scene. The manual shows the screens that it keeps."""

import bpy
from mathutils import Euler

import steps
from steps import LEFT, RIGHT, ROWS, click_in_sidebar, screenshot, select


def kind():
    return bpy.context.object.waterworks.kind


def script():
    scene, cube = bpy.context.scene, bpy.data.objects["Cube"]
    view = steps.viewport()["area"].spaces.active.region_3d
    view.view_distance, view.view_location = 11, (-0.5, 0.6, 0.6)
    view.view_rotation = Euler((1.25, 0, 0.5)).to_quaternion()
    yield from steps.open_sidebar()
    yield from screenshot("start")
    yield from click_in_sidebar(LEFT, ROWS[1])
    assert kind() == "WATER"
    water = bpy.context.object
    select(cube)
    yield from click_in_sidebar(RIGHT, ROWS[1])
    assert kind() == "FLOATER"
    select(water)
    yield from screenshot("water")
    scene.cursor.location = (-4.2, 0, 0.5)
    yield from click_in_sidebar(LEFT, ROWS[0])
    assert kind() == "JET"
    jet = bpy.context.object
    select(cube)
    yield from click_in_sidebar(LEFT, ROWS[6])
    assert kind() == "WETNESS"
    select(jet)
    yield from steps.play_to(70)
    assert cube.matrix_world.to_quaternion().angle > 0.001, "The waves rock it"
    yield from screenshot("jet")
    yield from click_in_sidebar(RIGHT, ROWS[0])
    assert kind() == "SNOW"
    yield from screenshot("snow")

    snow = bpy.context.object
    snow.hide_set(True)
    for obj in (cube, jet):
        getattr(obj.waterworks, obj.waterworks.kind.lower()).show_overlay = True
    select(cube)
    yield from screenshot("overlays")
    yield from click_in_sidebar(RIGHT, ROWS[2])
    assert kind() == "COVER"
    yield from screenshot("cover")


steps.drive(script())
