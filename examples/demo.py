"""Falls drop over a ledge into a forest pool, where a log drifts among boulders."""

import math
import random

import bpy

import staging as st

ww = bpy.ops.waterworks
scene = st.new_shot(frames=68)
st.assign(scene.render, use_motion_blur=True, motion_blur_shutter=0.3)
st.surroundings("forest", turn=40, strength=0.9)
st.lamp("SUN", (-3, -2.2, 4), 4, (1, 0.9, 0.75))
st.camera((-3.4, -7.2, 1.35), (0, 0, 1.05), lens=33)

chance, stone = random.Random(4), st.mossy_stone()
# The cliff is beds of rock, and stands higher to either side of the lip.
for height in (-0.5, 0.45, 1.3, 2.05, 2.9):
    for x in range(-7, 11, 2):
        if height < 2.5 or not -3 < x < 3:
            place = (
                x + chance.uniform(-0.3, 0.3),
                1.45 + chance.uniform(0, 0.3) - 0.1 * height,
                height,
            )
            st.boulder(place, (3, 2.5, 1.15), stone)
for x, y, size in (
    (-3, -1.3, 1.3),
    (2.9, -1.5, 1.5),
    (0.75, -0.75, 0.8),
    (-2.9, -4, 0.7),
    (4.6, -2, 2),
):
    st.boulder((x, y, 0), (size, size, 0.7 * size), stone)
st.solid(
    "plane", (0, -5, -1), (30, 16, 0), st.weathered(st.paint((0.16, 0.13, 0.08))), "Bed", (-5, 0, 0)
)

ww.add_water()
ww.apply_preset(preset="POND")
pool = st.assign(bpy.context.object.waterworks.water, size=22, wave_height=0.03, ripple_cell=0.04)
st.assign(pool, color=(0.015, 0.13, 0.1), clarity=3.5, current=(0, -0.25, 0))

for x, z, width, depth, turn in (
    (-0.75, 2.62, 1.7, 0.04, -5),
    (0.75, 2.58, 0.9, 0.025, 8),
    (1.7, 2.6, 0.35, 0.02, 0),
):
    scene.cursor.location = (x, 0.25, z)
    ww.add_jet()
    ww.apply_preset(preset="WATERFALL")
    bpy.context.object.rotation_euler = (math.pi / 2, 0, math.radians(turn))
    st.assign(
        bpy.context.object.waterworks.jet,
        width=width,
        diameter=depth,
        preroll=4,
        drop_rate=round(25_000 * width),
    )

bark = st.weathered(st.paint((0.05, 0.028, 0.014), 0.5))
log = st.boulder((-0.4, -2.9, 0), (1.8, 0.24, 0.22), bark)
st.assign(log, name="Log", rotation_euler=(0, 0, 0.35))
ww.make_float(density=600)
ww.bake()
