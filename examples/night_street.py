"""A 24 mm camera travels 100 m through snow and lamplight, stops under a porch, and cuts to 135."""

import math

import bpy

import staging as st

ww = bpy.ops.waterworks
scene = st.new_shot(frames=240)
st.assign(scene.render, use_motion_blur=True, motion_blur_shutter=0.12)
st.sky(horizon=(0.035, 0.045, 0.085), zenith=(0.006, 0.01, 0.03))
st.lamp("SUN", (2, -2, 4), 0.22, (0.5, 0.65, 1))
WARM = (1, 0.6, 0.27)
BARS = ((0.16, 0.06, 1.2), (0.16, 0.9, 0.06))  # of a window
brick = st.paint((0.25, 0.1, 0.07), 0.9, bricks=(0.5, 0.18, (0.12, 0.11, 0.1)))
slate, iron = st.paint((0.03, 0.03, 0.04)), st.paint((0.015, 0.015, 0.015), 0.4)
glow = st.paint(WARM, Emission_Color=(1, 0.42, 0.1, 1), Emission_Strength=1.3)
glow.cycles.emission_sampling = "NONE"

ground = st.solid("plane", (0, 70, 0), (60, 220, 0), st.paint((0.09, 0.08, 0.08), 0.6), "Street")
houses, roofs = [], []
for y in range(0, 160, 11):
    for side in (-1, 1):
        height = 3.2 + (y + side) % 3 * 0.7
        houses.append(st.solid("cube", (side * 9, y, height / 2), (6, 9, height), brick))
        for slope in (-1, 1):
            place = (side * 9 + slope * 1.72, y, height + 0.8)
            roofs.append(st.solid("cube", place, (4, 9.6, 0.14), slate, "Roof", (0, slope * 30, 0)))
        gable = st.solid(
            "cylinder", (side * 9, y, height + 1.73 / 3), (6, 1.73, 8.9), brick, vertices=3
        )
        houses.append(st.assign(gable, rotation_euler=(math.pi / 2, 0, 0)))
        houses.append(st.solid("cube", (side * 8, y + 2, height + 1.5), (0.6, 0.6, 1.4), brick))
        for offset in (-2.6, 0, 2.6):
            window = (side * 6, y + offset, 1.8)
            light = glow if (y + side + 3 * offset) % 5 > 1 else slate
            houses.append(st.solid("cube", window, (0.1, 0.9, 1.2), light))
            houses += [st.solid("cube", window, bar, iron) for bar in BARS]
            roofs.append(st.solid("cube", (*window[:2], 1.16), (0.45, 1.15, 0.08), slate))
    x = 4.2 * (-1) ** y
    houses.append(st.solid("cylinder", (x, y + 5, 1.7), (0.1, 0.1, 3.4), iron))
    roofs.append(st.solid("cone", (x, y + 5, 3.95), (0.7, 0.7, 0.25), iron))
    st.lamp("POINT", (x, y + 5, 3.62), 260, WARM)
    st.solid("uv_sphere", (x, y + 5, 3.62), (0.34,) * 3, glow, segments=12).visible_shadow = False
roofs.append(st.solid("cube", (4.1, 100.5, 2.9), (3.8, 7, 0.14), slate, "Porch"))
houses += [st.solid("cube", (2.4, y, 1.45), (0.14, 0.14, 2.9), iron) for y in (97.2, 103.8)]
st.joined(*houses).name = "Houses"
roofs = st.assign(st.joined(*roofs), name="Roofs")

wide = st.camera((0, 0, 1.7), (0, 20, 2.6), lens=24)
st.key(wide, "location", {1: (0, 0, 1.7), 120: (0.5, 78, 1.7), 170: (4.2, 100, 1.6)})
st.key(wide, "rotation_euler", {120: wide.rotation_euler[:], 170: (1.6, 0, 0.45)})
long = st.camera((4.6, 100.4, 1.6), (-4.4, 126, 3), lens=135)
st.assign(long.data.dof, use_dof=True, focus_distance=27, aperture_fstop=4)
for frame, camera in ((1, wide), (196, long)):
    scene.timeline_markers.new(camera.name, frame=frame).camera = camera

# A car drives up the street ahead of the camera, and leaves its tracks.
car = st.car((0.25, 0.02, 0.02), lit=6)
st.key(car, "location", {1: (0.4, 62, 0), 110: (0.2, 96, 0), 240: (-1.5, 122, 0)})

ww.add_snow()
snow = bpy.context.object.waterworks.snow
st.assign(snow, count=20_000, size=0.014, shelter=True, gusts=1.4, wind=(0.3, -0.2, 0))
st.select(ground, roofs)
ww.add_snow_cover(depth=0.14, detail=0.14)
ww.bake()
