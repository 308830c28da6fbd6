"""A motor boat turns across a clear sea, seen from a drone."""

import bpy

import staging as st

ww = bpy.ops.waterworks
scene = st.new_shot(frames=240)
st.sea_sky()
ww.add_ocean()
ww.apply_preset(preset="BEAUFORT_2")
st.assign(bpy.context.object.waterworks.water, color=(0.003, 0.11, 0.13), clarity=9)

hull, *fittings = st.pilot_boat()
hull.name = "Motor Boat"
st.select(*fittings, hull)
ww.float_as_placed(parts="ONE")
hull.waterworks.floater.ballast = (0.35, 0, -0.5)
bpy.ops.curve.primitive_bezier_circle_add(radius=120, location=(0, 120, 0))
path = bpy.context.object
st.select(hull)
ww.follow_path(path=path.name, speed=6)

camera = st.camera((-16, -12, 56), (-16, 0, 0), lens=34)
camera.parent = hull.waterworks.floater.guide
ww.bake()
