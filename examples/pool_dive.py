"""A keyed diver plunges into a sunlit pool, seen from under the water."""

import math

import bpy

import staging as st

ww = bpy.ops.waterworks
scene = st.new_shot(frames=110)
st.sky((0.7, 0.78, 0.88), (0.2, 0.4, 0.85))
st.lamp("SUN", (-0.6, -1.4, 4), 5.5, (1, 0.96, 0.9))
st.camera((0.1, -2.3, -1.5), (-0.6, 0, -1.1), lens=19)
tiles = st.paint((0.42, 0.62, 0.7), 0.4, bricks=(0.25, 0.25, (0.25, 0.4, 0.48)))
st.basin(24, 24, 3, st.paint((0.08, 0.2, 0.35)), tiles)
for x in (-3, 0.6, 4.2):
    st.solid("cube", (x, 0, -3), (0.25, 20, 0.004), st.paint((0.01, 0.04, 0.15)), "Lane")

ww.add_water()
ww.apply_preset(preset="POOL")
st.assign(bpy.context.object.waterworks.water, size=24.2, depth=3.1)

# She falls along a parabola until her hands touch at frame 17, and then the water slows her.
diver, place, velocity = st.diver(), [-2.8, 2.7], [2.2, 1.0]
for frame in range(1, scene.frame_end + 1):
    st.key(diver, "location", {frame: (place[0], 0, place[1])})
    st.key(diver, "rotation_euler", {frame: (0, math.atan2(*velocity), 0)})
    if place[1] > -0.3:
        velocity[1] -= 9.81 / 24
    else:
        velocity = [0.95 * velocity[0] + 0.03, 0.74 * velocity[1]]
    place = [each + step / 24 for each, step in zip(place, velocity, strict=True)]
ww.bake()
