"""An open dinghy is moored on a choppy Ocean modifier among 20 crates. One drops aboard."""

import math
import random

import bpy

import staging as st

ww = bpy.ops.waterworks
scene = st.new_shot(frames=400)
st.sky(horizon=(0.9, 0.72, 0.55), zenith=(0.17, 0.3, 0.58))
st.lamp("SUN", (1, -5, 2.6), 4, (1, 0.82, 0.62))
st.camera((-5.6, -4.9, 2.7), (0.2, 0.2, 0.25), lens=36)
stone = st.paint((0.2, 0.18, 0.16), 0.9, bricks=(1.1, 0.45, (0.04, 0.04, 0.03)))
st.solid("cube", (-8, 11, -1.4), (30, 12, 5), stone, "Quay")
st.solid("cube", (13, 0, -0.6), (3, 90, 5), stone, "Mole")
st.solid("plane", (0, 0, -3), (60, 60, 0), st.paint((0.02, 0.07, 0.08)), "Bed")

bpy.ops.mesh.primitive_plane_add()
ocean = bpy.context.object.modifiers.new("Ocean", "OCEAN")
st.assign(ocean, resolution=11, viewport_resolution=11, spatial_size=26, choppiness=1.2)
st.assign(ocean, wind_velocity=2.6, wave_scale=0.3, wave_scale_min=0.02)
ocean.driver_add("time").driver.expression = "frame / 24"
ww.make_water()

# A unit hull, one skin thick, stretched by the object's scale.
rows = [
    (x / 8, math.sqrt(1 - max(x / 8, 0) ** 2.4) * (1 - 0.2 * min(x / 8, 0) ** 2))
    for x in range(-8, 9)
]
section = (
    (-1, 0.5),
    (-0.9, 0),
    (-0.72, -0.42),
    (-0.4, -0.5),
    (0.4, -0.5),
    (0.72, -0.42),
    (0.9, 0),
    (1, 0.5),
)
points = [
    (x + 0.1 * z * max(x, 0), y * beam, z + 0.25 * max(x, 0) ** 3)
    for x, beam in rows
    for y, z in section
]
faces = [(n, n + 1, n + 9, n + 8) for n in range(8 * 16) if n % 8 < 7] + [tuple(range(7, -1, -1))]
dinghy = bpy.data.objects.new("Dinghy", bpy.data.meshes.new("Dinghy"))
dinghy.data.from_pydata(points, [], faces)
dinghy.data.materials.append(st.paint((0.6, 0.07, 0.04), bricks=(9, 0.2, (0.1, 0.01, 0.01))))
scene.collection.objects.link(dinghy)
st.assign(dinghy, scale=(1.9, 0.85, 0.7), rotation_euler=(0, 0, 0.25))
st.assign(dinghy.modifiers.new("Planks", "SOLIDIFY"), thickness=0.05)
st.select(dinghy)
ww.make_float(mass=260)
dinghy.waterworks.floater.ballast.z = -0.15
ww.settle()

post = st.solid("cylinder", (2.35, 0.6, 0), (0.22, 0.22, 2.4), st.paint((0.1, 0.06, 0.03)), "Post")
bpy.ops.rigidbody.object_add(type="PASSIVE")
bpy.ops.object.empty_add(location=(2, 0.5, 0.2))
bpy.context.object.name = "Bow Rope"
bpy.ops.rigidbody.constraint_add(type="GENERIC")
rope = st.assign(bpy.context.object.rigid_body_constraint, object1=post, object2=dinghy)
st.assign(rope, disable_collisions=False, use_limit_lin_x=True, use_limit_lin_y=True)
st.assign(
    rope,
    limit_lin_x_lower=-0.2,
    limit_lin_x_upper=0.1,
    limit_lin_y_lower=-0.2,
    limit_lin_y_upper=0.2,
)

chance, crates = random.Random(3), []
planks = st.paint((0.55, 0.33, 0.13), 0.7, bricks=(3, 0.125, (0.05, 0.025, 0.01)))
for number in range(19):
    angle, reach = 0.6 + number * 0.295, 1.25 + 0.42 * (number % 2) + chance.uniform(0, 0.1)
    place = (2.2 * reach * math.cos(angle), 1.55 * reach * math.sin(angle), 0.3)
    turn = (chance.uniform(-25, 25), 0, chance.uniform(0, 90))
    crates.append(st.solid("cube", place, (0.7, 0.6, 0.42), planks, "Crate", turn))
cargo = st.solid("cube", (-0.5, -0.3, 1.5), (0.6, 0.5, 0.42), planks, "Cargo", (4, 0, 20))
st.select(*crates, cargo)
ww.make_float(density=380, parts="EACH")
cargo.waterworks.floater.mass = 110
st.key(cargo.rigid_body, "kinematic", {1: True, 60: False})
ww.bake()
