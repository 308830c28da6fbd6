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
st.surroundings("interior", turn=95, strength=1.1)
camera = st.camera((0.02, -0.86, 0.25), (0.02, 0, 0.19), lens=62)
st.assign(camera.data, clip_start=0.02)
st.assign(camera.data.dof, use_dof=True, focus_distance=0.855, aperture_fstop=2.8)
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
green = st.glass(1.5)
green.node_tree.nodes["Principled BSDF"].inputs["Base Color"].default_value = 0.42, 0.55, 0.16, 1
bottle = st.turned("Bottle", rounded(outside + lip + inside), green)
st.select(bottle)
ww.fill(level=0.6)
bpy.context.object.waterworks.water.liquid = "RED_WINE"

# A hand turns the bottle about its lip, and is never quite still.
hand = bpy.data.objects.new("Hand", None)
scene.collection.objects.link(hand)
st.assign(bottle, parent=hand, location=(0, 0, -0.3))
tilts = {1: 72, 22: 84, 50: 88.5, 84: 91.5, 104: 76}
st.key(hand, "rotation_euler", {f: (0, -math.radians(a), 0.15) for f, a in tilts.items()})
st.key(hand, "location", {1: (0.035, 0, 0.28), 26: (0.024, 0.003, 0.262), 90: (0.028, 0, 0.27)})
for each in (glass, bottle):
    each.visible_shadow = each is bottle
ww.bake()
