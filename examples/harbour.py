"""A launch passes a dinghy moored among crates, on an Ocean modifier. Two more crates fall."""

import math
import random

import bpy

import staging as st

ww = bpy.ops.waterworks
scene = st.new_shot(frames=220)
st.surroundings("sunset", turn=100)
st.lamp("SUN", (1, -5, 2.6), 3, (1, 0.82, 0.62))
st.camera((-8.2, -7.4, 3.6), (0.4, -1.2, 0.1), lens=36)
stone = st.paint((0.2, 0.18, 0.16), 0.9, bricks=(1.1, 0.45, (0.04, 0.04, 0.03)))
st.solid("cube", (-8, 11, -1.4), (30, 12, 5), stone, "Quay")
st.solid("cube", (13, 0, -0.6), (3, 90, 5), stone, "Mole")
st.solid("plane", (0, 0, -7), (60, 60, 0), st.paint((0.02, 0.07, 0.08)), "Bed")

bpy.ops.mesh.primitive_plane_add()
ocean = bpy.context.object.modifiers.new("Ocean", "OCEAN")
st.assign(ocean, resolution=11, viewport_resolution=11, spatial_size=26, choppiness=1.2)
st.assign(ocean, wind_velocity=2.6, wave_scale=0.12, wave_scale_min=0.02)
ocean.driver_add("time").driver.expression = "frame / 24"
ww.make_water()
st.assign(bpy.context.object.waterworks.water, color=(0.015, 0.12, 0.13), clarity=3, density=1025)

red = st.paint((0.6, 0.07, 0.04), bricks=(9, 0.2, (0.1, 0.01, 0.01)))
dinghy = st.boat("Dinghy", (1.9, 0.85, 0.7), red)
launch = st.boat("Launch", (1.7, 0.7, 0.7), st.paint((0.8, 0.8, 0.75), 0.3))
dinghy.rotation_euler.z, launch.rotation_euler.z = 0.25, math.pi - 0.1
for place, size in (((0, 0, 0.25), (1.3, 1.3, 0.3)), ((0, 0, 0.8), (0.6, 1.1, 0.9))):
    st.solid("cube", place, size, st.paint((0.25, 0.1, 0.04), 0.3), "Cabin").parent = launch
bpy.context.preferences.edit.keyframe_new_interpolation_type = "LINEAR"
st.key(launch, "location", {60: (9.5, -5.5, 0.14), 220: (-11, -3.5, 0.14)})
bpy.context.preferences.edit.keyframe_new_interpolation_type = "BEZIER"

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
for number in range(9):
    angle, reach = 0.7 + number * 0.4, 1.25 + 0.42 * (number % 2) + chance.uniform(0, 0.1)
    place = (2.2 * reach * math.cos(angle), 1.55 * reach * math.sin(angle), 0.3)
    turn = (chance.uniform(-25, 25), 0, chance.uniform(0, 90))
    crates.append(st.solid("cube", place, (0.7, 0.6, 0.42), planks, "Crate", turn))
cargo = st.solid("cube", (-0.5, -0.3, 1.5), (0.6, 0.5, 0.42), planks, "Cargo", (4, 0, 20))
lost = st.solid("cube", (-3.9, -0.3, 3.4), (0.7, 0.6, 0.42), planks, "Lost Crate", (6, 4, 30))
st.select(*crates, lost, cargo)
ww.make_float(density=380, parts="EACH")
cargo.waterworks.floater.mass = 110
st.key(cargo.rigid_body, "kinematic", {1: True, 60: False})
st.key(lost.rigid_body, "kinematic", {1: True, 102: False})
ww.bake()
