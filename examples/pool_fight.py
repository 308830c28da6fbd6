"""A water gun on a bone fires bursts across a swaying figure, a glass pane and a floating duck."""

import math

import bpy

import staging as st

ww = bpy.ops.waterworks
scene = st.new_shot(frames=150)
st.assign(scene.render, use_motion_blur=True, motion_blur_shutter=0.12)
st.surroundings("forest", turn=60, strength=0.8)
st.lamp("SUN", (-3, -2.5, 4), 4.5, (1, 0.94, 0.85))
st.camera((-3.7, -1.75, 1.45), (0.5, 0.1, 0.66), lens=37)
deck = st.paint((0.5, 0.36, 0.24), 0.7, bricks=(1.6, 0.16, (0.08, 0.05, 0.03)))
decks = st.basin(
    4.4, 4.4, 0.9, deck, st.paint((0.25, 0.65, 0.8), bricks=(0.25, 0.25, (0.8, 0.85, 0.9)))
)
st.select(*decks)
bpy.ops.rigidbody.objects_add(type="PASSIVE")
boards = st.paint((0.02, 0.13, 0.17), 0.8, bricks=(3, 0.2, (0.004, 0.02, 0.03)))
st.solid("cube", (0, 4.2, 1.5), (16, 0.2, 4), boards, "Fence")
st.solid("cube", (4.6, 0, 1.5), (0.2, 16, 4), boards, "Fence")

figure = st.swimmer((2.5, 1.7, 0.15))
sway = st.assign(figure.modifiers.new("Sway", "SIMPLE_DEFORM"), deform_method="TWIST")
sway.deform_axis = "Z"
st.key(sway, "angle", {1 + 15 * beat: 0.9 * (-1) ** beat for beat in range(11)})
glass = st.paint((0.72, 0.95, 0.92), 0, Transmission_Weight=1, IOR=1.02)  # reflections are grainy
st.solid("cube", (2.3, -0.1, 0.85), (0.006, 1.3, 1.4), glass, "Pane").visible_shadow = False
for y in (-0.76, 0.56):
    st.solid("cube", (2.3, y, 0.85), (0.03, 0.03, 1.4), st.paint((0.8, 0.8, 0.8)), "Frame")

ww.add_water()
ww.apply_preset(preset="POOL")
bpy.context.object.waterworks.water.size = 4.5
duck = st.duck((0.2, -1.05, 0.1), 0.55)
duck.rotation_euler.z = 3.6
ww.make_float(mass=10)
duck.waterworks.floater.ballast.z = -0.12
ww.settle()
ball = st.solid("uv_sphere", (0.1, 0.9, 3), (0.3,) * 3, st.paint((0.8, 0.05, 0.03), 0.3), "Ball")
ww.make_float(density=650)
st.key(ball.rigid_body, "kinematic", {1: True, 54: False})

st.solid("cylinder", (-2.1, -0.2, 0), (0.035, 0.035, 1.9), st.paint((0.6, 0.6, 0.6)), "Stand")
bpy.ops.object.armature_add(location=(-2.1, -0.2, 0.9), radius=0.12)
arm = bpy.context.object
bone = st.assign(arm.pose.bones[0], rotation_mode="ZXY")
gun = st.joined(
    st.solid("cube", (0, 0.06, -0.09), (0.045, 0.06, 0.16), st.paint((0.1, 0.6, 0.1))),
    st.solid("uv_sphere", (0, 0.02, 0.07), (0.11, 0.22, 0.11), st.paint((0.1, 0.6, 0.1))),
    st.solid("cylinder", (0, 0, 0), (0.06, 0.06, 0.42), st.paint((1, 0.35, 0)), "Gun", (90, 0, 0)),
)
st.assign(gun, parent=arm, parent_type="BONE", parent_bone=bone.name)
gun.rotation_euler = (0, -math.pi / 2, 0)
# The bone's Y is up, so these are the gun's pitch and heading, by frame.
aims = {
    1: (12, 23.2),
    42: (14, 21.6),
    56: (11, 6),
    86: (11, -3),
    100: (-17.5, -21),
    115: (-17, -21),
    150: (-10, -20.5),
}
turns = {f: (0, math.radians(heading), math.radians(pitch)) for f, (pitch, heading) in aims.items()}
st.key(bone, "rotation_euler", turns)

ww.add_jet()
nozzle = st.assign(bpy.context.object, parent=gun, location=(0, 0, -0.2))
nozzle.rotation_euler = (math.pi, 0, 0)
ww.apply_preset(preset="WATER_GUN")
st.assign(nozzle.waterworks.jet, push=True, diameter=0.024, breakup=0.45, drop_rate=60_000)
for frame, seconds in ((3, 1.6), (52, 1.4), (102, 1.6)):
    scene.frame_set(frame)
    ww.fire(duration=seconds)
ww.bake()
