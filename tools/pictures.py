"""Renders the manual's sheets of presets, and takes its screenshots in a real Blender."""

import math
import sys

import patterns
from PIL import Image, ImageDraw, ImageFont

from environment import ROOT
from rendering import SCRATCH, bpy, install, picture
from support import blender
from support.scenes import model_path

import staging as st  # isort: skip

IMAGES = ROOT / "docs" / "images"
TILE = (480, 320)
ww = bpy.ops.waterworks
# Each jet's height and elevation; the width of its picture, and the height of its middle; and
# where a wall stands.
JETS = {
    "WATER_GUN": (0.6, 10, 2.3, 0.55, 1.7), "GARDEN_HOSE": (0.4, 25, 3.6, 0.75, 2.8),
    "TAP": (0.36, -90, 0.7, 0.19, None), "FOUNTAIN": (0.05, 90, 4.2, 1.15, None),
    "SPRINKLER": (0.05, 75, 7, 1.5, None), "FIRE_HOSE": (1, 14, 11, 2, 8.5),
}  # fmt: skip


def jet(preset):
    height, elevation, width, middle, wall = JETS[preset]
    centre = (wall or 0) / 2 + (preset == "SPRINKLER") * 0.3
    st.sky((0.25, 0.3, 0.4), (0.3, 0.45, 0.8))
    st.lamp("SUN", (-3, 1, 3), 5, (1, 0.95, 0.88))
    st.camera(
        (centre - 0.35 * width, -1.35 * width, middle + 0.15 * width), (centre, 0, middle), 50
    )
    stone = st.paint((0.035, 0.04, 0.045), 0.9, bricks=(width / 6, width / 12, (0.015,) * 3))
    st.solid("plane", (0, 0, 0), (200, 200, 0), stone)
    st.solid("cube", (0, 1.2 * width, 0), (200, 0.1, 3 * width), stone).visible_shadow = False
    if wall:
        st.solid(
            "cube", (wall + 0.1, 0, 0), (0.2, width / 2, 3.6 * middle), st.paint((0.12, 0.04, 0.03))
        )
    bpy.context.scene.cursor.location = (0, 0, height)
    ww.add_jet()
    nozzle = bpy.context.object
    nozzle.rotation_euler = (0, math.radians(90 - elevation), 0)
    ww.apply_preset(preset=preset)
    nozzle.waterworks.jet.preroll = 3
    bore = nozzle.waterworks.jet.diameter
    brass = st.paint((0.8, 0.5, 0.15), 0.3, Metallic=1)
    st.solid(
        "cylinder", (0, 0, -5 * bore), (1.8 * bore, 1.8 * bore, 10 * bore), brass
    ).parent = nozzle


def water(preset):
    st.sky((0.75, 0.8, 0.88), (0.12, 0.27, 0.65))
    st.lamp("SUN", (-3, -1, 3), 4, (1, 0.95, 0.88))
    bpy.context.scene.cursor.location = (0, 0, 0)
    ww.add_water()
    ww.apply_preset(preset=preset)
    waves = bpy.context.object.waterworks.water
    span = waves.wavelength
    waves.size, waves.detail = 14 * span, 400
    st.solid("plane", (0, 0, -span), (400 * span, 400 * span, 0), st.paint((0.02, 0.09, 0.13)))
    st.camera((0, -1.1 * span, 0.36 * span), (0, 0, 0), 40)
    st.solid(
        "cube",
        (0, 0, 0),
        (0.2 * span, 0.14 * span, 0.07 * span),
        st.paint((0.8, 0.2, 0.03)),
        turn=(0, 0, 30),
    )
    ww.make_float(density=350)
    ww.settle()


def snow(preset):
    st.sky((0.1, 0.12, 0.17), (0.2, 0.24, 0.34))
    st.lamp("SUN", (-3, 2, 3), 1.5, (1, 0.9, 0.8))
    st.camera((0, 0, 1.7), (0, 10, 2.4), 35)
    ground = st.solid("plane", (0, 0, 0), (300, 300, 0), st.paint((0.03, 0.035, 0.035), 0.3))
    needles = st.paint((0.005, 0.02, 0.012), 1)
    for number in range(36):
        place = (math.sin(number * 2.4) * (5 + number), 13 + number * 1.2, 3.5)
        st.solid("cone", place, (3.4, 3.4, 7), needles)
    ww.add_snow()
    ww.apply_preset(preset=preset)
    bpy.context.object.waterworks.snow.shelter = True
    if preset != "RAIN":
        st.select(ground)
        ww.add_snow_cover()


def build_ship():
    st.new_shot(frames=120)
    st.sky((0.62, 0.66, 0.72), (0.2, 0.3, 0.5))
    st.lamp("SUN", (-3, -3, 3.4), 4.5, (1, 0.9, 0.78))
    st.camera((-14, -19, 19), (0.5, 0, 5), 30)
    ww.add_water()
    ww.apply_preset(preset="SEA")
    st.assign(bpy.context.object.waterworks.water, size=200, detail=600)
    st.solid("plane", (0, 0, -6), (4000, 4000, 0), st.paint((0.01, 0.05, 0.07)))
    bpy.ops.import_scene.gltf(filepath=str(model_path("dutch_ship/dutch_ship_medium_1k.gltf")))
    ww.float_as_placed()
    hull = bpy.data.objects["dutch_ship_medium_hull"]
    planks = st.paint((0.55, 0.33, 0.13), 0.7, bricks=(3, 0.125, (0.05, 0.025, 0.01)))
    st.solid("cube", (-4, 0.9, 2.2), (0.9, 0.9, 0.7), planks, "Crate")
    ww.make_float()
    st.select(hull)
    ww.add_snow_cover(detail=0.08)
    bpy.context.scene.cursor.location = (10, -15, 3)
    ww.add_jet()
    ww.apply_preset(preset="FIRE_HOSE")
    ww.aim_at(target=hull.name)
    ww.bake()


def ship():
    build_ship()
    picture(100, (960, 540), 8).save(IMAGES / "ship.jpg", quality=88)


def wake():
    st.new_shot(frames=260)
    st.surroundings("sunset", turn=100)
    st.lamp("SUN", (1, -5, 4), 3, (1, 0.9, 0.75))
    ww.add_water()
    look = {"color": (0.01, 0.07, 0.1), "clarity": 4}
    st.assign(bpy.context.object.waterworks.water, size=160, wave_height=0, **look)
    planks = st.paint((0.6, 0.07, 0.04), bricks=(9, 0.2, (0.1, 0.01, 0.01)))
    launch = st.boat("Launch", (1.7, 0.7, 0.7), planks)
    launch.location.z = 0.14
    launch.driver_add("location", 0).driver.expression = "(frame - 260) / 8"
    st.select(launch)
    ww.make_float(mass=450)
    st.assign(launch.waterworks.floater, floods=False, ballast=(0, 0, -0.15))
    ww.make_guide()
    st.camera((8, -7, 5.5), (-4.2, 0, 0), 35)
    ww.bake()
    picture(260, (960, 540), 8).save(IMAGES / "wake.jpg", quality=88)


def wetness():
    scene = st.new_shot(frames=600)
    st.surroundings("city", turn=200)
    st.lamp("SUN", (-3, -2, 3), 2.5, (1, 0.95, 0.88))
    bricks = st.paint((0.3, 0.12, 0.07), 0.9, bricks=(0.23, 0.075, (0.25, 0.23, 0.2)))
    wall = st.solid("cube", (0, 2.2, 2), (9, 0.4, 4), st.weathered(bricks, 0.3))
    floor = st.solid("plane", (0, 0, 0), (12, 12, 0), st.weathered(st.paint((0.25,) * 3, 0.9), 0.3))
    st.camera((0.9, -0.6, 1.1), (0, 2, 0.9), 42)
    bpy.ops.object.empty_add(location=(0, 2, 1.5))
    scene.cursor.location, target = (-1.3, 0, 1.1), bpy.context.object
    ww.add_jet()
    ww.apply_preset(preset="GARDEN_HOSE")
    ww.aim_at(target=target.name)
    ww.fire(duration=4.4)
    st.select(wall, floor)
    ww.add_wetness()
    ww.bake()
    whole = Image.new("RGB", (1280, 440))
    for number, frame in enumerate((13, 49, 125, 560)):
        whole.paste(picture(frame, (320, 440), 24), (320 * number, 0))
    whole.save(IMAGES / "wetness.jpg", quality=88)


def sheet(build, presets):
    columns = 3 if len(presets) > 4 else 2
    whole = Image.new("RGB", (columns * TILE[0], 2 * TILE[1]))
    for number, preset in enumerate(presets):
        st.new_shot(frames=1)
        build(preset)
        tile = picture(
            1, TILE, *((8, True) if build is water else (40, False))
        )  # denoising smears spray
        label = preset.replace("_", " ").title()
        ImageDraw.Draw(tile).text(
            (12, 8), label, font=ImageFont.load_default(19), stroke_width=1, stroke_fill="black"
        )
        whole.paste(tile, (number % columns * TILE[0], number // columns * TILE[1]))
        print(f"Rendered {label}")
    whole.save(IMAGES / f"{build.__name__}-presets.jpg", quality=88)


def screenshots():
    if not blender.find():
        sys.exit("The screenshots need Xvfb, xdotool, and a Blender on PATH or in BLENDER")
    real = blender.Blender(SCRATCH / "blender")
    real.run("first_minutes", interface=True)
    for name in ("water", "jet", "snow", "overlays"):
        Image.fromarray(real.screenshot(name)).save(IMAGES / f"viewport-{name}.jpg", quality=85)


JOBS = {
    "jet": lambda: sheet(jet, list(JETS)),
    "water": lambda: sheet(water, ["POOL", "POND", "LAKE", "HARBOUR", "SEA", "STORM"]),
    "snow": lambda: sheet(snow, ["FLURRY", "STEADY", "BLIZZARD", "RAIN"]),
    "ship": ship,
    "wake": wake,
    "wetness": wetness,
    "screenshots": screenshots,
    "patterns": patterns.draw,
}

if __name__ == "__main__":
    IMAGES.mkdir(parents=True, exist_ok=True)
    install()
    for job in sys.argv[1:] or JOBS:
        JOBS[job]()
