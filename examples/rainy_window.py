"""Rain runs down a window at night, 30 cm from the lens, with a city out of focus behind it."""

import bpy
import numpy as np

import staging as st

ww = bpy.ops.waterworks
scene = st.new_shot(frames=96)
camera = st.camera((0.05, -0.32, 0), (0, 0, 0), lens=80)
st.assign(camera.data.dof, use_dof=True, focus_distance=0.328, aperture_fstop=45)
camera.data.clip_start = 0.02
pane = st.solid("cube", (0, 0.002, 0), (0.6, 0.004, 0.5), st.glass(1.5), "Pane")

# The city is a picture whose lights are blurred already, as true blur takes thousands of samples.
WIDE, HIGH, PER_DEGREE, BLUR = 1600, 1100, 14, 12  # pixels. The last is the radius of a light
SODIUM, WARM, WHITE = (1, 0.33, 0.04), (1, 0.6, 0.22), (0.7, 0.85, 1)
RED, GREEN, BLUE = (1, 0.025, 0.008), (0.03, 0.8, 0.5), (0.06, 0.3, 1)
chance = np.random.default_rng(5)
rise = (np.arange(HIGH) - HIGH / 2)[:, None, None] / PER_DEGREE
city = np.exp(-(((rise + 4) / 7) ** 2)) * (0.022, 0.011, 0.007) + (0.001, 0.002, 0.004)
city += np.exp(-(((rise + 18) / 6) ** 2)) * (0.7, 0.3, 0.08)  # the wet street
city = np.repeat(city + np.clip(rise / 24 + 0.1, 0, 1) ** 2 * (0.1, 0.28, 0.5), WIDE, axis=1)
offsets = np.hypot(*np.mgrid[-80:81, -80:81])[..., None] / BLUR
halo = 0.022 * np.exp(-((offsets / 2.8) ** 2))
# Each row of lights: how many, its two ends and its scatter in degrees, a brightness and colours.
for count, start, end, scatter, power, colours in (
    (260, (-50, 2), (50, 2), 4, 0.022, (WARM, WARM, WHITE, SODIUM, BLUE)),
    (70, (-50, -2.5), (50, -2.5), 1.6, 0.22, (SODIUM, SODIUM, WARM, WHITE, GREEN)),
    (7, (-30, 7), (-9, 0), 0.3, 1.1, (SODIUM,)),
    (12, (-26, -8), (-10, -3), 0.7, 0.4, (RED,)),
    (10, (8, -8), (-5, -3), 0.8, 0.5, (WARM, WHITE)),
    (70, (-48, -17), (48, -17), 4, 0.9, (SODIUM, RED, WARM)),
    (26, (-48, 17), (48, 17), 3, 4.0, (SODIUM, WHITE, WARM)),
):
    for place in np.linspace(start, end, count) + chance.normal(0, scatter, (count, 2)):
        x, y = np.clip(place * PER_DEGREE + (WIDE / 2, HIGH / 2), 80, (WIDE - 81, HIGH - 81))
        light = np.multiply(chance.choice(colours), power * chance.lognormal(0, 0.9))
        spread = offsets / chance.uniform(0.7, 1.15)  # as some are nearer
        disc = np.clip((1 - spread) * BLUR / 1.6, 0, 1) * (0.8 + 0.25 * spread**4)
        city[int(y) - 80 : int(y) + 81, int(x) - 80 : int(x) + 81] += (disc + halo) * light
image = bpy.data.images.new("City", WIDE, HIGH, float_buffer=True)
image.pixels.foreach_set(np.insert(city, 3, 1, axis=2).astype(np.float32).ravel())
image.pack()

world = scene.world = st.assign(bpy.data.worlds.new("City"), use_nodes=True)
node = st.node_maker(world.node_tree)
x, ahead, z = node("SeparateXYZ", node("TexCoord")).node.outputs
flat = node("VectorMath", node("CombineXYZ", x, z), ahead, operation="DIVIDE")
scale = np.degrees(PER_DEGREE) / np.array([WIDE, HIGH, 1])
flat = node("VectorMath", flat, scale, (0.5, 0.5, 0), operation="MULTIPLY_ADD")
colour, strength = next(n for n in world.node_tree.nodes if n.type == "BACKGROUND").inputs[:2]
world.node_tree.links.new(node("TexImage", flat, image=image, extension="EXTEND"), colour)
world.node_tree.links.new(node("Math", ahead, 0, operation="GREATER_THAN"), strength)
world.cycles.sampling_method = "NONE"

ww.add_rain()
st.assign(bpy.context.object.waterworks.snow, rainfall=25, wind=(0, -3, 0), count=0)
st.select(pane)
ww.add_wetness()
bpy.context.object.waterworks.wetness.rain_before = 60
ww.bake()
