"""A winter fountain: a toy boat circles Suzanne, jets wet her and a wall, and a ball drops in."""

import bpy

import staging as st

ww = bpy.ops.waterworks
scene = st.new_shot(frames=96)
st.surroundings("sunrise", turn=200, strength=0.5)
st.lamp("SUN", (-4, -3, 3.2), 4, (1, 0.8, 0.6))
st.camera((0.7, -5.6, 1.75), (0, 0, 0.8), lens=31)
stone = st.paint((0.07, 0.085, 0.12), 0.8, bricks=(0.7, 0.3, (0.03, 0.03, 0.03)))
bronze = st.paint((0.8, 0.42, 0.16), 0.3, Metallic=0.8)
deck = st.basin(6, 6, 1.2, stone, st.paint((0.05, 0.2, 0.25)))
plaster = st.paint((0.27, 0.24, 0.21), 0.9, bricks=(0.7, 0.3, (0.1, 0.09, 0.08)))
wall = st.solid("cube", (0, 3.2, 1.5), (30, 0.4, 4), plaster, "Wall")

ww.add_water()
ww.apply_preset(preset="POND")
bpy.context.object.waterworks.water.size = 6.2

suzanne = st.solid("monkey", (0, 0, 0.3), (1.7, 1.05, 1.2), bronze, turn=(-35, 0, 10))
suzanne.data.attributes.remove(suzanne.data.attributes["sharp_edge"])
st.assign(suzanne.modifiers.new("Smooth", "SUBSURF"), levels=2, render_levels=2)
ww.make_float(density=220)
suzanne.waterworks.floater.ballast = (0, 0.12, -0.2)
ww.settle()
ball = st.solid(
    "uv_sphere", (-1.15, -1.3, 3.3), (0.4,) * 3, st.paint((0.6, 0.03, 0.02), 0.3), "Ball"
)
ww.make_float(density=750)
st.key(ball.rigid_body, "kinematic", {1: True, 36: False})

boat = st.boat("Toy Boat", (0.36, 0.13, 0.14), st.paint((0.8, 0.8, 0.75), 0.3))
boat.location.x = 1.9
st.select(boat)
ww.make_float(mass=6)
boat.waterworks.floater.ballast.z = -0.04
ww.settle()
bpy.ops.curve.primitive_bezier_circle_add(radius=1.9, rotation=(0, 0, 1.9))
st.select(bpy.context.object, boat)
ww.follow_path(speed=1.3)

for x, y, spot in ((-2.6, -0.9, (-0.12, -0.42, 0.3)), (2.5, 0.9, (1.3, 3, 1.2))):
    bpy.ops.object.empty_add(location=spot)
    target = bpy.context.object
    st.solid("cylinder", (x, y, 0), (0.16, 0.16, 0.6), bronze, "Spout")
    scene.cursor.location = (x, y, 0.3)
    ww.add_jet()
    st.assign(bpy.context.object.waterworks.jet, speed=6.3, diameter=0.036, breakup=0.7, preroll=2)
    ww.aim_at(target=target.name, high=x < 0)

st.select(wall, suzanne)
ww.add_wetness()

ww.add_snow()
st.assign(bpy.context.object.waterworks.snow, shelter=True, count=8000, size=0.011)
st.select(*deck)
ww.add_snow_cover(detail=0.08)
ww.bake()
