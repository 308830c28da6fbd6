"""Red wine is poured from a bottle into a glass."""

import math

import bpy
import numpy as np

import staging as st

ww = bpy.ops.waterworks
scene = st.new_shot(frames=120)
st.assign(scene.render, use_motion_blur=True, motion_blur_shutter=0.04)
st.assign(scene.cycles, max_bounces=32, transmission_bounces=32, glossy_bounces=12, blur_glossy=0)
scene.view_settings.view_transform, scene.view_settings.look = "Filmic", "Medium High Contrast"
st.surroundings("courtyard", turn=205, strength=1.25)
for place, power in (((-0.55, 0.35, 0.45), 9), ((0.5, 0.6, 0.3), 4)):  # two tall windows
    st.assign(
        st.lamp("AREA", place, power, (1, 0.97, 0.92)).data,
        shape="RECTANGLE",
        size=0.12,
        size_y=0.5,
    )
camera = st.camera((0.0, -0.8, 0.3), (0.03, 0, 0.182), lens=68)
st.assign(camera.data, clip_start=0.02)
st.assign(camera.data.dof, use_dof=True, focus_distance=0.8, aperture_fstop=3.2)
st.assign(scene.eevee, use_bokeh_jittered=True, bokeh_overblur=10)  # so that glass is in focus too
st.solid("cube", (0, 0.15, -0.0201), (2.4, 1.1, 0.04), st.oak(), "Table")


def rounded(profile, passes=3):
    """Cuts the corners of a list of radii and heights, and keeps its ends."""
    points = np.array(profile) / 1000
    for _ in range(passes):
        steps = np.diff(points, axis=0)[:, None] * [[0.25], [0.75]]
        points = np.vstack([points[0], (points[:-1, None] + steps).reshape(-1, 2), points[-1]])
    return points.tolist()


# In millimetres, up the outside and down the inside.
foot = [(0, 2), (30, 0), (38, 0), (38, 2), (12, 5), (3.6, 10), (3.1, 45), (3.6, 84), (12, 91)]
outside = [(36, 104), (47, 128), (44, 162), (35, 198), (34.2, 202), (34.2, 203.3)]
inside = [
    (33, 203.3),
    (33, 202),
    (33.8, 198),
    (42.8, 162),
    (45.7, 128),
    (35, 105),
    (12, 94),
    (0, 93),
]
glass = st.turned("Glass", rounded(foot + outside + inside), st.glass(1.5))
st.select(glass)
ww.fill(level=0)

outside = [
    (0, 14),
    (22, 2),
    (37, 0),
    (38, 8),
    (38, 175),
    (37, 200),
    (16, 222),
    (14, 240),
    (13.6, 283),
]
lip = [(13.6, 285), (15, 286), (15, 295), (13.6, 296), (13.6, 300), (9.5, 300), (9.3, 296)]
inside = [(10, 240), (13, 221), (34, 199), (35, 175), (35, 10), (30, 6), (20, 8), (0, 19)]
green = st.glass(1.5, colour=(0.3, 0.38, 0.12))
bottle = st.turned("Bottle", rounded(outside + lip + inside), green)
st.select(bottle)
ww.fill(level=0.33)
bpy.context.object.waterworks.water.liquid = "RED_WINE"

# A hand turns the bottle about its lip, and is never quite still.
hand = bpy.data.objects.new("Hand", None)
scene.collection.objects.link(hand)
st.assign(bottle, parent=hand, location=(0, 0, -0.3))
tilts = {1: 80, 20: 90.5, 50: 93, 88: 96.4, 106: 83}
st.key(hand, "rotation_euler", {f: (0, -math.radians(a), 0.15) for f, a in tilts.items()})
st.key(hand, "location", {1: (0.02, 0, 0.26), 26: (0.027, 0.003, 0.248), 90: (0.028, 0, 0.252)})
glass.visible_shadow = False
foil = [(0.01445, 0.238), (0.0139, 0.283), (0.0141, 0.2845)]
st.turned("Foil", foil, st.paint((0.1, 0.004, 0.01), 0.33, Metallic=0.8)).parent = bottle
paper, gilt = st.paint((0.03, 0.025, 0.022), 0.5), st.paint((0.7, 0.5, 0.2), 0.35, Metallic=1)
st.turned("Label", [(0.0383, 0.03), (0.0383, 0.12)], paper).parent = bottle
for radius, low, high in ((0.0384, 0.113, 0.116), (0.0384, 0.11, 0.1106), (0.0145, 0.242, 0.245)):
    st.turned("Gilding", [(radius, low), (radius, high)], gilt).parent = bottle
ww.bake()
