"""A mountain stream carries a log round rocks, and over a fall into a pool."""

import math
import random

import bpy
import numpy as np
from mathutils import Vector, noise

import landscape as land
import staging as st

ww = bpy.ops.waterworks
scene = st.new_shot(frames=240)
st.assign(scene.render, use_motion_blur=True, motion_blur_shutter=0.3)
random.seed(3)
noise.seed_set(3)
st.sky((0.9, 0.92, 0.95), (0.5, 0.64, 0.9))
st.assign(st.lamp("SUN", (3, -2.5, 9), 5, (1, 0.95, 0.85)).data, angle=0.03)
st.camera((3.4, -9, 2.2), (-0.3, 2, -0.1), lens=30)


def middle(y):
    return 1.6 * math.sin(0.22 * max(y - 2, 0))


def height(x, y):
    """A valley that falls toward the camera, with a ledge across it and a hollow under that."""
    rough = noise.fractal((0.5 * x, 0.5 * y, 0), 0.9, 2, 4)
    ledge = y + 0.06 * x * x * math.exp(-x * x / 90) + 0.7 * noise.fractal((0.6 * x, 0, 7), 1, 2, 3)
    aside = abs(x - middle(y))
    sides = 0.035 * aside + 0.4 * max(aside - 7, 0) * (1 + noise.noise((0.04 * x, 0.04 * y, 0)))
    pool = 1.5 * math.exp(-((x / 4.6) ** 4) - ((y + 3.2) / 4.6) ** 4)
    face = 0.2 + 0.5 * max(abs(x) - 2.5, 0)  # sheer under the stream, and a slope beside it
    below = np.interp(ledge + 0.25 * noise.noise((2 * x, 2 * y, 3)), (-face, 0.15), (1, 0))
    hills = 0.25 * max(y - 45, 0)
    return 0.7 + 0.04 * y + sides + hills + 0.1 * rough - below * (2.3 + pool)


ys = land.spaced(14, 160, 0.16) + 4
ys = ys[ys > -13]
rock = st.mossy_stone()
rock.node_tree.nodes["Principled BSDF"].inputs["Specular IOR Level"].default_value = 0.15
ground = land.terrain(land.spaced(8, 120, 0.13), ys, height, rock)

course = bpy.data.objects.new("Course", bpy.data.curves.new("Course", "CURVE"))
scene.collection.objects.link(course)
spline = course.data.splines.new("NURBS")
spline.points.add(19)
for point, y in zip(spline.points, np.linspace(44, 0.5, 20), strict=True):
    point.co = (middle(y), y, 0, 1)
spline.use_endpoint_u = True

st.select(ground)
ww.add_river(path=course.name, width=4.5, depth=0.4)
water = bpy.context.object
water.waterworks.water.flow_cell = 0.125

on_ground, pale = land.surface_of(ground), st.weathered(st.paint((0.13, 0.105, 0.07), 0.8), 0.9)
for aside, y, size in (
    (-1.6, 1, 1), (1.3, 4.5, 1), (-1.3, 8, 1.1), (1.4, 11.5, 0.9), (-0.9, 16, 1), (0.8, 21, 1.2),
    (3, -0.2, 1.7), (-3.3, -0.4, 1.8), (3.1, -1.2, 1.6), (-3.3, -1.5, 1.8), (4.4, -2, 1.9),
    (-5.3, -2.6, 2.4), (-3, -7.2, 1.3), (5.4, -5, 1.4),
):  # fmt: skip
    place = on_ground(middle(y) + aside, y)[0] + Vector((0, 0, 0.12 * size))
    st.boulder(place, (size, 0.9 * size, 0.85 * size), rock)


def spots(count, asides, ys, sizes):
    for _ in range(count):
        y, aside = random.uniform(*ys), random.uniform(*asides) * random.choice((-1, 1))
        place, normal = on_ground(middle(y) + aside, y)
        is_in_the_pool = asides[0] > 1 and y < 1.5 and abs(aside) < 5.5
        if place and normal.z > 0.86 and not is_in_the_pool:
            yield place, sizes[0] + (sizes[1] - sizes[0]) * random.random() ** 4


land.varied(pale, 0.85)
for seed in range(3):
    land.scatter(land.stone(pale, seed), spots(5000, (0, 6), (-12, 30), (0.07, 0.42)), 0.4)
needles = land.varied(st.paint((0.018, 0.04, 0.014), 0.7))
leaves = land.varied(st.paint((0.075, 0.13, 0.02), 0.5))
bark = st.weathered(st.paint((0.06, 0.036, 0.02), 0.75), 0.9)
trees = [*spots(500, (9, 50), (2, 70), (7, 15)), *spots(500, (0, 60), (42, 130), (9, 16))]
plants = [
    land.scatter(land.fir(needles, bark), trees),
    land.scatter(land.bush(leaves), spots(330, (4.6, 13), (-7, 44), (1.1, 3)), 0.2),
    land.scatter(land.tuft(leaves), spots(5000, (3.4, 14), (-12, 42), (0.6, 1.3)), 0.2),
]
water.waterworks.water.colliders = solids = bpy.data.collections.new("Solids")
for obj in scene.objects:
    if obj not in plants and obj.parent is None and obj.type == "MESH":
        solids.objects.link(obj)

course.waterworks.river.has_outlet = False  # so it runs on, over the ledge

start = on_ground(middle(10), 10)[0] + Vector((-0.1, 0, 0.45))
trunk = [(0.15 - 0.02 * z, z) for z in np.linspace(-0.95, 0.95, 24)]
log = st.turned("Log", [(0.001, -0.95), *trunk, (0.001, 0.95)], st.mossy_stone(), sides=40)
for vertex in log.data.vertices:  # furrowed, bent, and broken at its ends
    furrow = noise.noise(vertex.co * Vector((30, 30, 2.5)))
    vertex.co.xy *= 1 + 0.2 * furrow + 0.25 * noise.noise(vertex.co * 4)
    vertex.co += Vector((0.09 * vertex.co.z**2, 0, 0.25 * furrow * vertex.co.z**7))
st.assign(log, location=start, rotation_euler=(math.pi / 2, 0, 0.44))
solids.objects.link(log)
st.select(log)
ww.make_float()
ww.bake()
