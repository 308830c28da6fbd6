"""A new user's clicks on a downloaded ship: it floats, takes a crate, a jet and snow, and bakes."""

import bpy
from mathutils import Euler

import steps
from steps import choose, select

(MODEL,) = steps.ARGUMENTS
FRAMES = 48


def on(hull, obj):
    return (hull.matrix_world.inverted() @ obj.matrix_world).translation


def script():
    scene, objects = bpy.context.scene, bpy.data.objects
    scene.frame_end = FRAMES
    objects.remove(objects["Cube"])
    space = steps.viewport()["area"].spaces.active
    space.region_3d.view_distance, space.region_3d.view_location = 34, (2, 0, 5)
    space.region_3d.view_rotation = Euler((1.25, 0, 0.35)).to_quaternion()
    yield from steps.open_sidebar()
    yield from choose("Water")
    water = bpy.context.object.waterworks.water
    water.size, water.viewport_detail = 100, 40
    steps.ww.apply_preset(preset="SEA")

    bpy.ops.import_scene.gltf(filepath=MODEL)
    meshes, hull = list(bpy.context.selected_objects), objects["dutch_ship_medium_hull"]
    yield from choose("Floating", 1)
    assert hull.waterworks.kind == "FLOATER"
    yield from steps.screenshot("ship")

    bpy.ops.mesh.primitive_cube_add(size=1, location=(-4, -0.9, 2.1), scale=(0.7, 0.7, 0.5))
    crate = bpy.context.object
    yield from choose("Floating")
    scene.cursor.location = (2, -9, 2)
    steps.ww.add_jet()
    bpy.context.object.waterworks.jet.speed = 14
    steps.ww.aim_at(target=hull.name)
    jet = bpy.context.object
    select(hull)
    steps.ww.add_snow_cover(detail=0.2)
    cover = bpy.context.object
    aboard = [on(hull, obj) for obj in (*meshes, cover, crate)]

    steps.ww.bake("INVOKE_DEFAULT")
    yield from steps.until(lambda: not steps.viewport()["window"].modal_operators)
    scene.frame_set(FRAMES)
    assert scene.waterworks.status == "BAKED"
    assert 0.005 < hull.matrix_world.to_quaternion().angle < 0.3, "The waves rock it"
    moved = [
        (on(hull, o) - was).length for o, was in zip((*meshes, cover, crate), aboard, strict=True)
    ]
    assert max(moved[:-1]) < 1e-3 and moved[-1] < 0.1, moved
    kinds = [each.value for each in jet.waterworks.jet.stream.data.attributes["ww_kind"].data]
    assert kinds.count(1) > 100, "The jet hits it"

    select(jet)
    space.show_object_viewport_empty = False
    yield from steps.screenshot("ship_hosed")
    jet.hide_set(True)
    yield from steps.screenshot("ship_dry")

    scene.camera.location, scene.camera.rotation_euler = (14, -42, 12), (1.45, 0, 0.3)
    steps.small_render(160, 90)
    bpy.context.preferences.view.render_display_type = "NONE"
    scene.render.filepath = str(steps.FOLDER / "ship.png")
    bpy.ops.render.render("INVOKE_DEFAULT", write_still=True)
    yield from steps.until((steps.FOLDER / "ship.png").exists)
    yield from steps.until(lambda: not bpy.app.is_job_running("RENDER"))  # it is still writing
    assert scene.waterworks.status == "BAKED"


steps.drive(script())
