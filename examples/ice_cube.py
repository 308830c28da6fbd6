"""An ice cube drops into a glass of water, at a fifth of the speed."""

from itertools import pairwise

import bmesh
import bpy

import staging as st

ww = bpy.ops.waterworks
scene = st.new_shot(frames=120)
scene.render.fps = 120  # shown at 24, this is slow motion
st.assign(scene.cycles, max_bounces=24, transmission_bounces=24, glossy_bounces=8)
st.surroundings("interior", turn=150)
st.assign(st.lamp("AREA", (-0.3, 0.2, 0.45), 5, (0.8, 0.9, 1)).data, size=0.35)
camera = st.camera((0.04, -0.25, 0.145), (0, 0, 0.09), lens=74)
st.assign(camera.data, clip_start=0.01)
st.assign(camera.data.dof, use_dof=True, focus_distance=0.255, aperture_fstop=16)
slate = st.paint((0.012, 0.016, 0.024), 0.7, Specular_IOR_Level=0.1)
st.solid("cube", (0, 1.1, -0.0201), (3, 3, 0.04), slate, "Table")

# Half a section of the glass, as radius and height, turned about its axis.
section = [(0, 0), (0.031, 0), (0.033, 0.002), (0.041, 0.099), (0.04, 0.1), (0.0388, 0.099)]
section += [(0.0315, 0.016), (0.028, 0.012), (0, 0.011)]
shape = bmesh.new()
points = [shape.verts.new((radius, 0, height)) for radius, height in section]
edges = [shape.edges.new(pair) for pair in pairwise(points)]
bmesh.ops.spin(shape, geom=points + edges, axis=(0, 0, 1), angle=6.2832, steps=96, use_merge=True)
bmesh.ops.remove_doubles(shape, verts=shape.verts, dist=1e-6)
bmesh.ops.recalc_face_normals(shape, faces=shape.faces)
glass = bpy.data.objects.new("Glass", bpy.data.meshes.new("Glass"))
shape.to_mesh(glass.data)
glass.data.shade_smooth()
glass.data.set_sharp_from_angle(angle=0.5)
glass.data.materials.append(st.glass(1.5))
glass.visible_shadow = False
scene.collection.objects.link(glass)
st.select(glass)
ww.fill(level=0.93)

clear = st.glass(1.31, roughness=0.04)
ice = st.solid("cube", (0, 0, 0.205), (0.022, 0.022, 0.02), clear, "Ice", turn=(12, 8, 30))
st.assign(ice.modifiers.new("Melted", "BEVEL"), width=0.003, segments=4)
ice.data.shade_smooth()
ww.make_float(density=917)
ww.bake()
