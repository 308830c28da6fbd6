"""A swell rolls into a sandy bay, bursts on its rocks, and runs up the beach. Then from above."""

import math
import random

import bpy
import numpy as np
from mathutils import Vector, noise

import landscape as land
import staging as st

ww = bpy.ops.waterworks
scene = st.new_shot(frames=480)
st.assign(scene.render, use_motion_blur=True, motion_blur_shutter=0.25)
random.seed(5)
noise.seed_set(5)
st.sea_sky(clouds=0.44)
st.assign(scene.view_settings, view_transform="Khronos PBR Neutral", look="None", exposure=0.1)
cuts = {
    241: st.camera((8, 0, 62), (8, -10, 0), lens=24),
    1: st.camera((-5, 13, 2.7), (12, -10, -0.9), lens=33),
}
for frame, camera in cuts.items():
    scene.timeline_markers.new("Cut", frame=frame).camera = camera


def height(x, y):
    """A beach that curves between two headlands, with a bar off it and low hills behind."""
    inland = y + 95 * (1 - math.exp(-((x / 210) ** 2))) + 3 * noise.noise((x / 32, y / 50, 0))
    bar = 0.45 * math.exp(-(((inland + 34) / 9) ** 2)) * (1 + 1.6 * noise.noise((x / 45, 7, 0)))
    sand = np.interp(inland, (-400, -60, -12, 12, 40, 400), (-14, -3.2, -0.8, 0.85, 2, 4)) + bar
    sand += 0.035 * noise.noise((x / 5, y / 4, 3))
    rough = noise.fractal((x / 60, y / 60, 0), 0.85, 2, 6)
    hills = max(inland - 24, 0) ** 0.8 * (0.42 + 0.35 * rough)
    buttress = noise.cell((x / 9 + 2 * rough, y / 7 - 2 * rough, 0))
    head = 1 - math.hypot((x - 215) / 75, (y + 95) / 135) + 0.3 * rough + 0.03 * buttress
    cliff = np.interp(head, (0, 0.05, 0.11, 0.15, 0.24, 0.28, 1), (0, 6, 8, 15, 17, 22, 33))
    return sand + hills + cliff * (1 + 0.25 * rough)


def spots(count, xs, ys, heights, sizes):
    for _ in range(count):
        place, _ = on_ground(random.uniform(*xs), random.uniform(*ys))
        if heights[0] < place.z < heights[1] and noise.noise(place * 0.9 / xs[1] ** 0.6) > -0.1:
            yield place, sizes[0] + (sizes[1] - sizes[0]) * random.random() ** 4


xs, ys = (land.spaced(260, 900, 1.25) + 30, land.spaced(150, 500, 1.25) - 90)
ground = land.terrain(xs, ys, height, land.coast_ground())
on_ground, rock = land.surface_of(ground), land.sea_rock()
for x, y, size in (
    (16, -13, 1.9), (18.6, -11.5, 1.2), (13.8, -11.2, 0.75), (24, -19, 2.7), (26.5, -16, 1.5),
    (33, -27, 2.6), (21, -7.5, 0.8), (5.5, -1, 0.5), (6.4, -0.3, 0.25), (27, -5, 1.1),
    (28.5, -3.8, 0.6), (-0.6, 0.4, 0.6), (21, -15.5, 0.9), (12, -14, 0.6), (30, -23, 1),
    (17.5, -8.5, 0.45),
):  # fmt: skip
    land.crag(on_ground(x, y)[0] + Vector((0, 0, 0.3 * size)), size, rock)
fallen = spots(5000, (125, 290), (-260, 0), (-5, 3.5), (0.8, 4))
fallen = [each for each in fallen if on_ground(*each[0].xy)[1].z < 0.95]
land.scatter(land.crag(Vector(), 1, rock, 3), fallen, 0.5)
land.scatter(
    land.stone(rock, 1, 2), spots(14_000, (-25, 45), (4, 24), (0.72, 1.1), (0.015, 0.11)), 0.4
)
scrub = land.hazy(land.varied(st.paint((0.05, 0.075, 0.025), 0.8)))
land.scatter(land.bush(scrub), spots(14_000, (-150, 260), (-200, 90), (3, 60), (1.5, 5)), 0.2)

ww.add_ocean()
st.assign(
    bpy.context.object.waterworks.water,
    wind_speed=4.5,
    direction=1.1,
    swell_height=1.1,
    swell_period=8.5,
    swell_direction=1.35,
    color=(0.004, 0.1, 0.115),
    clarity=9,
)
ww.bake()
