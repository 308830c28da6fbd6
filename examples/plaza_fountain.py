"""A round fountain in a plaza: a plume, a ring of arcs that a wave runs round, and a spillway."""

import math

import bpy

import staging as st

ww = bpy.ops.waterworks
scene = st.new_shot(frames=96)
st.assign(scene.render, use_motion_blur=True, motion_blur_shutter=0.06)
st.surroundings("city", turn=200, strength=0.9)
st.lamp("SUN", (-5, 2.5, 3.6), 3.5, (1, 0.9, 0.75))
camera = st.camera((1.6, -7.4, 1.75), (0, 0, 1.35), lens=36)
st.assign(camera.data.dof, use_dof=True, focus_distance=6.5, aperture_fstop=0.9)

stone = st.weathered(st.paint((0.33, 0.29, 0.23), 0.85))
paving = st.weathered(st.paint((0.2, 0.18, 0.16), 0.85, bricks=(0.6, 0.4, (0.05, 0.045, 0.04))))
plaza = st.solid("plane", (0, 0, 0), (70, 70, 0), paving, "Plaza")
for number in range(9):
    turn = math.radians(20 + 17.5 * number)
    st.town_house((24 * math.cos(turn), 24 * math.sin(turn), 0), math.degrees(turn) - 90, number)
rim = [(3.3, 0), (3.3, 0.1), (3.05, 0.1), (3.05, 0.4), (3.13, 0.44), (3.13, 0.52), (2.75, 0.52)]
basin = st.turned("Basin", [*rim, (2.75, 0.03), (0, 0.03)], stone)
foot = [(0.6, 0.03), (0.6, 0.55), (0.42, 0.62), (0.26, 0.9), (0.34, 1.1), (0.24, 1.25), (0.7, 1.42)]
lip = [(1.02, 1.6), (1.1, 1.66), (1.1, 1.7), (0.12, 1.7), (0.08, 1.9), (0, 1.9)]
bowl = st.turned("Bowl", foot + lip, stone)

st.select(basin)
ww.fill(level=0.8)
ww.apply_preset(preset="POOL")
pool = bpy.context.object.waterworks.water
st.assign(pool, color=(0.03, 0.2, 0.18), clarity=1.2, ripple_cell=0.035)


def ring(count, radius, height, **settings):
    """A jet whose nozzles point outward, and can be tilted up and over with `align`."""
    bpy.ops.mesh.primitive_circle_add(vertices=count, radius=radius, location=(0, 0, height))
    nozzles = st.assign(bpy.context.object, name="Nozzles")
    ww.add_jet()
    bpy.context.object.rotation_euler = (0, 0, 0)
    return st.assign(bpy.context.object.waterworks.jet, nozzles=nozzles, preroll=3, **settings)


ring(40, 1.1, 1.706, width=0.1731, diameter=0.012, speed=0.55, drop_rate=1500, mist=0.3)
arcs = ring(24, 2.62, 0.5, diameter=0.013, align=1.2, delay=1 / 12, drop_rate=3500)
st.key(arcs, "speed", {frame: 5.2 if frame % 48 else 3.4 for frame in range(-144, 121, 24)})

scene.cursor.location = (0, 0, 1.91)
ww.add_jet()
ww.apply_preset(preset="FOUNTAIN")
bpy.context.object.rotation_euler = (0, 0, 0)
st.assign(bpy.context.object.waterworks.jet, speed=5, diameter=0.03, preroll=3, wind=(0.8, 0, 0))

st.select(plaza, basin, bowl)
ww.add_wetness()
bpy.data.objects["Bowl Wet"].waterworks.wetness.start_wet = 1
bpy.data.objects["Basin Wet"].waterworks.wetness.start_wet = 0.42
ww.bake()
