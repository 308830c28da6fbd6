"""Builds, bakes and renders a shot under `blender --background`."""

import bpy

import steps

scene = bpy.context.scene
scene.frame_end = 120
steps.all_effects()
bpy.data.objects["Jet"].waterworks.jet.push = False
steps.ww.bake()
scene.frame_set(120)
assert abs(bpy.data.objects["Slab"].matrix_world.translation.z) < 0.02
steps.small_render(160, 90)
bpy.ops.wm.save_as_mainfile(filepath=str(steps.FOLDER / "shot.blend"))
scene.frame_set(40)
scene.render.filepath = str(steps.FOLDER / "own.png")
bpy.ops.render.render(write_still=True)
print("All steps passed")
