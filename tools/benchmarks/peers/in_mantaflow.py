"""The dam break of ../flow.py in Blender's own liquid solver, baked with its mesh."""

import json
import time
from pathlib import Path

import bpy


def box(size, location, kind):
    bpy.ops.mesh.primitive_cube_add(size=1, location=location, scale=size)
    modifier = bpy.context.object.modifiers.new("Fluid", "FLUID")
    modifier.fluid_type = kind
    return modifier


bpy.data.batch_remove(list(bpy.data.objects))
block = box((4, 3.2, 1), (-4.4, 0, 0.5), "FLOW").flow_settings
block.flow_type, block.flow_behavior = "LIQUID", "GEOMETRY"
tank = box((12.8, 3.2, 2), (0, 0, 1), "DOMAIN").domain_settings
tank.domain_type, tank.resolution_max, tank.use_mesh = "LIQUID", 256, True
tank.cache_directory, tank.cache_type = str(Path(__file__).parent / "cache"), "ALL"
tank.cache_frame_end = 60
start = time.perf_counter()
bpy.ops.fluid.bake_all()
took = time.perf_counter() - start
bpy.context.scene.frame_set(60)
baked = bpy.context.object.evaluated_get(bpy.context.evaluated_depsgraph_get())
assert len(baked.data.vertices) > 1000, "It baked no liquid"
print(json.dumps({"seconds": took, "version": bpy.app.version_string}))
