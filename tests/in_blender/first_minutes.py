"""A new user's clicks, in Blender's default scene. The manual shows the screens that it keeps."""

import bpy
from mathutils import Euler

import steps
from steps import choose, screenshot, select


def kind():
    return bpy.context.object.waterworks.kind


def script():
    scene, cube = bpy.context.scene, bpy.data.objects["Cube"]
    view = steps.viewport()["area"].spaces.active.region_3d
    view.view_distance, view.view_location = 11, (-0.5, 0.6, 0.6)
    view.view_rotation = Euler((1.25, 0, 0.5)).to_quaternion()
    yield from steps.open_sidebar()
    yield from screenshot("start")
    yield from choose("Water")
    assert kind() == "WATER"
    water = bpy.context.object
    select(cube)
    yield from choose("Floating")
    assert kind() == "FLOATER"
    select(water)
    yield from screenshot("water")
    scene.cursor.location = (-4.2, 0, 0.5)
    yield from choose("Jets")
    assert kind() == "JET"
    jet = bpy.context.object
    select(cube)
    yield from choose("Weather", 3)
    assert kind() == "WETNESS"
    select(jet)
    yield from steps.play_to(70)
    assert cube.matrix_world.to_quaternion().angle > 0.001, "The waves rock it"
    yield from screenshot("jet")
    scene.cursor.location = (0, 3, 4)
    yield from choose("Weather")
    assert kind() == "SNOW"
    yield from screenshot("snow")

    snow = bpy.context.object
    snow.hide_set(True)
    for obj in (cube, jet):
        getattr(obj.waterworks, obj.waterworks.kind.lower()).show_overlay = True
    select(cube)
    yield from screenshot("overlays")
    yield from choose("Weather", 1)
    assert kind() == "COVER"
    yield from screenshot("cover")


steps.drive(script())
