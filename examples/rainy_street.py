"""A street at night in steady rain: lamps in the wet road, and a dry patch under an awning."""

import bpy
from mathutils import noise

import staging as st

ww = bpy.ops.waterworks
scene = st.new_shot(frames=96)
st.surroundings("night", turn=90, strength=0.35)
camera = st.camera((1.1, 0, 0.8), (-0.3, 14, 0.5), lens=32)
st.assign(camera.data.dof, use_dof=True, focus_distance=4.5, aperture_fstop=1.8)
iron, WARM = st.paint((0.012,) * 3, 0.4), (1, 0.62, 0.3)
glow = st.paint(WARM, Emission_Color=(*WARM, 1), Emission_Strength=25)
glow.cycles.emission_sampling = "NONE"

# The road has a camber, two ruts and some wear, which is all that puddles need.
bpy.ops.mesh.primitive_grid_add(x_subdivisions=50, y_subdivisions=400, size=1)
road = st.assign(bpy.context.object, name="Road")
for vertex in road.data.vertices:
    x, y = vertex.co.xy = 7 * vertex.co.x, 80 * vertex.co.y + 38
    wear = noise.noise((0.9 * x, 0.5 * y, 3)) + 0.35 * noise.noise((2.6 * x, 2.1 * y, 0))
    vertex.co.z = 0.022 * wear - 0.0012 * x**2
road.data.materials.append(st.weathered(st.paint((0.06, 0.06, 0.062), 0.85), 0.3))
road.data.shade_smooth()
flags = st.weathered(st.paint((0.2, 0.19, 0.18), 0.9, bricks=(0.6, 0.45, (0.04,) * 3)), 0.4)
pavements = [st.solid("cube", (x, 38, 0), (2.6, 80, 0.2), flags, "Pavement") for x in (-4.7, 4.7)]

for number in range(10):
    for side in (-1, 1):
        st.town_house((6 * side, 7.5 * number + 2, 0.1), -90 * side, number + 2 + side, lit=2.2)
    if number % 2:
        x, y = 3.8 * (-1) ** (number // 2 + 1), 7.5 * number + 2
        st.solid("cylinder", (x, y, 2.1), (0.09, 0.09, 4), iron)
        st.solid("cone", (x, y, 4.42), (0.6, 0.6, 0.22), iron)
        st.solid("uv_sphere", (x, y, 4.2), (0.28,) * 3, glow, segments=12).visible_shadow = False
        st.lamp("POINT", (x, y, 4.15), 520, WARM)
st.town_house((0, 77, 0), 0, 4, lit=2.2).scale.x = 2
st.solid(
    "cube", (4.9, 9.5, 2.9), (2.3, 6.5, 0.05), st.paint((0.03, 0.1, 0.06)), "Awning", (0, -12, 0)
)
st.lamp("POINT", (4.9, 9.5, 2.3), 25, (0.8, 0.9, 1))
st.lamp("POINT", (1.5, 4.5, 4.2), 330, (0.75, 0.88, 1))  # overhead, it picks out the near drops
car = st.assign(st.car((0.02, 0.03, 0.05), lit=14), location=(-2.2, 15, 0))

ww.add_rain()
st.assign(
    bpy.context.object.waterworks.snow,
    rainfall=30,
    range=4,
    streak=0.012,
    wind=(0.6, 0.3, 0),
    haze=8,
    count=25_000,
)
bpy.context.object.waterworks.snow.haze_color = (0.05, 0.045, 0.05)
st.select(road, car, *pavements)
ww.add_wetness()
for film in bpy.context.selected_objects:
    st.assign(film.waterworks.wetness, rain_before=400, rain_pace=10)
ww.bake()
