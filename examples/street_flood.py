"""A flash flood comes down a street, round parked cars, and takes the bins with it."""

import random

import bpy
import numpy as np
from mathutils import noise

import landscape as land
import staging as st

ww = bpy.ops.waterworks
scene = st.new_shot(frames=192)
st.assign(scene.render, use_motion_blur=True, motion_blur_shutter=0.15)
random.seed(1)
st.surroundings("city", turn=200, strength=1.1)
st.camera((0.9, -1, 2.1), (-0.4, 14, 0.5), lens=32)
GRADE = 0.03


def height(x, y):
    return GRADE * y - 0.004 * x * x + 0.03 * noise.noise((0.8 * x, 0.3 * y, 3))


asphalt = st.weathered(st.paint((0.03, 0.03, 0.032), 0.33), 0.5)  # after the storm
road = land.terrain(np.linspace(-7, 7, 57), np.linspace(-4, 56, 181), height, asphalt)
flags = st.weathered(st.paint((0.25, 0.24, 0.22), 0.9, bricks=(0.6, 0.45, (0.05,) * 3)), 0.4)
tilt, iron = (np.degrees(GRADE), 0, 0), st.paint((0.012,) * 3, 0.4)
for side in (-1, 1):
    st.solid("cube", (5.2 * side, 26, 26 * GRADE - 0.1), (3, 60, 0.36), flags, "Pavement", tilt)
    for number in range(8):
        y = 7.4 * number
        st.town_house((6 * side, y, GRADE * y - 0.25), -90 * side, number + 2 + side)
        if (number + (side > 0)) % 2:
            st.solid("cylinder", (4 * side, y + 3, 2.1 + GRADE * y), (0.16, 0.16, 4.4), iron)
st.town_house((0, 54, 1.3), 0, 4).scale.x = 2
for x, y, colour in (
    (-2.5, 11, (0.3, 0.02, 0.015)),
    (2.5, 19, (0.5,) * 3),
    (-2.5, 27, (0.02, 0.05, 0.1)),
):
    st.assign(st.car(colour), location=(x, y, height(x, y)), rotation_euler=(GRADE, 0, 0))

scene.cursor.location = (0, 42, 2)
ww.add_spring(flow=24)
spring = bpy.context.object.waterworks.spring
spring.radius = 3.5
mud = {"color": (0.19, 0.12, 0.055), "clarity": 0.12, "foam": 0.45}
st.assign(spring.water.waterworks.water, roughness=0.022, flow_cell=0.125, preroll=6.5, **mud)

green, wood = st.paint((0.02, 0.09, 0.04), 0.4), st.weathered(st.paint((0.3, 0.2, 0.1), 0.7))
loose = []
for x, y in ((1.2, 17), (-0.6, 20), (0.3, 13.5), (3.1, 12)):
    shape, size, material = random.choice(
        [("cylinder", (0.5, 0.5, 0.75), green), ("cube", (0.6, 0.45, 0.35), wood)]
    )
    loose.append(st.solid(shape, (x, y, height(x, y) + size[2] / 2 + 0.02), size, material, "Bin"))
st.select(*loose)
ww.make_float(parts="EACH")
for obj in loose:
    obj.waterworks.floater.density = 450
ww.bake()
