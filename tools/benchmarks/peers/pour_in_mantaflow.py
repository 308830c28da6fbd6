"""The pour of ../vessels.py in Blender's own liquid solver, baked with its mesh.

Its cells are 2.5 mm, so that the stream and the walls are two or three across.
"""

import json
import math
import time
from pathlib import Path

import bpy

FRAMES = 10


def fluid(kind):
    modifier = bpy.context.object.modifiers.new("Fluid", "FLUID")
    modifier.fluid_type = kind
    return modifier


def cup(radius, height, location, wall=0.006):
    profile = [(0, -wall), (radius + wall, -wall), (radius + wall, height), (radius, height)]
    profile += [(radius, 0), (0, 0)]
    turns = [math.tau * side / 48 for side in range(48)]
    points = [(r * math.cos(a), r * math.sin(a), z) for r, z in profile for a in turns]
    beside = [n - n % 48 + (n + 1) % 48 for n in range(len(points) - 48)]
    mesh = bpy.data.meshes.new("Cup")
    mesh.from_pydata(points, [], [(n, m, m + 48, n + 48) for n, m in enumerate(beside)])
    bpy.context.scene.collection.objects.link(obj := bpy.data.objects.new("Cup", mesh))
    obj.location, bpy.context.view_layer.objects.active = location, obj
    fluid("EFFECTOR")
    return obj


bpy.data.batch_remove(list(bpy.data.objects))
jug = cup(0.06, 0.16, (0, 0, 0.04))
for frame, tilt in ((1, 0.55), (FRAMES, 0.7)):
    jug.rotation_euler.y = tilt
    jug.keyframe_insert("rotation_euler", frame=frame)
cup(0.05, 0.1, (0.18, 0, 0))
bpy.context.scene.frame_set(1)
bpy.ops.mesh.primitive_cylinder_add(radius=0.059, depth=0.136, location=(0, 0, 0.069))
bpy.context.object.parent = jug
wine = fluid("FLOW").flow_settings
wine.flow_type, wine.flow_behavior = "LIQUID", "GEOMETRY"
bpy.ops.mesh.primitive_cube_add(size=1, location=(0.085, 0, 0.11), scale=(0.32, 0.15, 0.25))
box = fluid("DOMAIN").domain_settings
box.domain_type, box.resolution_max, box.use_mesh = "LIQUID", 128, True
box.cache_directory, box.cache_type = str(Path(__file__).parent / "cache"), "ALL"
box.cache_frame_end = FRAMES
start = time.perf_counter()
bpy.ops.fluid.bake_all()
took = time.perf_counter() - start
bpy.context.scene.frame_set(FRAMES)
baked = bpy.context.object.evaluated_get(bpy.context.evaluated_depsgraph_get())
places = [baked.matrix_world @ vertex.co for vertex in baked.data.vertices]
assert len(places) > 1000, "It baked no liquid"
in_the_air = sum(x > 0.16 and 0.1 < z < 0.12 for x, _, z in places)
print(json.dumps({"seconds": took, "version": bpy.app.version_string, "in_the_air": in_the_air}))
