"""Rain runs down a window at night, 30 cm from the lens, with a city out of focus behind it."""

import random

import bpy
from mathutils import Vector

import staging as st

ww = bpy.ops.waterworks
scene = st.new_shot(frames=96)
st.sky(horizon=(0.03, 0.035, 0.06), zenith=(0.012, 0.03, 0.07))
camera = st.camera((0, -0.32, 0), (0, 0, 0), lens=60)
pane = st.solid("cube", (0, 0.002, 0), (0.6, 0.004, 0.5), st.glass(1.5), "Pane")
st.assign(camera.data.dof, use_dof=True, focus_distance=0.324, aperture_fstop=20)

ww.add_rain()
st.assign(bpy.context.object.waterworks.snow, rainfall=25, wind=(0, -3, 0), count=0)
st.select(pane)
ww.add_wetness()
bpy.context.object.waterworks.wetness.rain_before = 60
ww.bake()
