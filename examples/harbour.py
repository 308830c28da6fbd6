"""A launch passes a dinghy moored among crates, on an Ocean modifier. Two more crates fall."""

import math
import random

import bpy

import staging as st

ww = bpy.ops.waterworks
scene = st.new_shot(frames=220)
st.surroundings("sunset", turn=100)
st.lamp("SUN", (1, -5, 2.6), 3, (1, 0.82, 0.62))
st.camera((-8.6, -8.6, 2.7), (0.2, -1.4, 0.35), lens=34)
stone = st.weathered(st.paint((0.14, 0.125, 0.11), 0.9, bricks=(1.1, 0.45, (0.03, 0.03, 0.025))))
for number in range(4):
    st.town_house((-10 + 7.4 * number, 9.5, 1.1), 0, number)
    st.town_house((15.5, 6 - 7.4 * number, 1.9), -90, number + 1)
st.solid("cube", (-8, 11, -1.4), (40, 12, 5), stone, "Quay")
st.solid("cube", (17.5, 0, -0.6), (12, 90, 5), stone, "Mole")
st.solid("plane", (0, 0, -7), (60, 60, 0), st.paint((0.02, 0.07, 0.08)), "Bed")

bpy.ops.mesh.primitive_plane_add()
ocean = bpy.context.object.modifiers.new("Ocean", "OCEAN")
st.assign(ocean, resolution=12, viewport_resolution=12, spatial_size=26, choppiness=1.2)
st.assign(ocean, wind_velocity=2.6, wave_scale=0.12, wave_scale_min=0)
ocean.driver_add("time").driver.expression = "frame / 24"
ww.make_water()
st.assign(bpy.context.object.waterworks.water, color=(0.015, 0.12, 0.13), clarity=3, density=1025)

red = st.weathered(st.paint((0.3, 0.035, 0.02), bricks=(9, 0.2, (0.05, 0.01, 0.01))), 0.3)
dinghy = st.boat("Dinghy", (1.9, 0.85, 0.7), red)
launch, *fittings = st.pilot_boat()
for each in fittings:
    each.parent = launch
st.assign(launch, name="Launch", scale=(0.5, 0.5, 0.5))
dinghy.rotation_euler.z, launch.rotation_euler.z = 0.25, math.pi - 0.1
bpy.context.preferences.edit.keyframe_new_interpolation_type = "LINEAR"
st.key(launch, "location", {60: (9, -5.2, 0), 220: (-13, -3.6, 0)})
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
planks = st.weathered(st.paint((0.26, 0.15, 0.07), 0.6, bricks=(3, 0.125, (0.03, 0.015, 0.01))))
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
