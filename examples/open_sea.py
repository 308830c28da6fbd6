"""A pilot boat of several parts runs through a force 5 sea, with the camera alongside."""

import math

import bpy

import staging as st

ww = bpy.ops.waterworks
scene = st.new_shot(frames=200)
st.sea_sky()
scene.view_settings.exposure = 0.5
scene.render.use_motion_blur, scene.render.motion_blur_shutter = True, 0.35
camera = st.camera((13, -19, 3.1), (-2.4, 0, 0.5), lens=44)

ww.add_ocean()
ww.apply_preset(preset="BEAUFORT_5")
st.assign(bpy.context.object.waterworks.water, direction=math.radians(205), wind_speed=10.5)

hull, *fittings = st.pilot_boat()
st.select(*fittings, hull)
ww.float_as_placed(parts="ONE")
hull.waterworks.floater.ballast.z = -0.5

bpy.ops.curve.primitive_nurbs_path_add(radius=40, location=(80, 0, 0))
path = bpy.context.object
st.select(hull)
ww.follow_path(path=path.name, speed=7.5)

# The guide stays level, so it carries the camera as a steadied chase boat would.
camera.parent = hull.waterworks.floater.guide
ww.bake()
