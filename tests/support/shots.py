"""One small shot with every effect and their interplay.

As a module, it saves that shot with its points and the stored schema in tests/released/.
"""

import json
from unittest import mock

import bpy
import numpy as np

from support import renders
from support import scenes as s
from support.scenes import ww


def build(frames=48, **water_settings):
    s.scene().frame_end = frames
    camera = s.camera((0, -8, 2))
    s.key(camera, "location", {1: (0, -8, 2), 48: (3, -7, 2)})
    water = s.water(wave_height=0.2, size=20, detail=24, viewport_detail=24, **water_settings)
    s.key(water.waterworks.water, "wave_height", {1: 0.1, 30: 0.3})
    s.floating(s.slab(), density=200)
    jet = s.jet((-4, 0, 0.5), speed=6.5, air_drag=1, splash=1, push=True, drop_rate=1500)
    s.key(jet.waterworks.jet, "emit", {1: True, 35: False})
    s.select(s.box((2, 2, 0.2), (3, 0, 2), "Roof"))
    ww.add_snow_cover(detail=0.3)
    s.key(bpy.context.object.waterworks.cover, "depth", {1: 0.02, 48: 0.2})
    snow = s.snow(count=150, shelter=True)
    s.key(snow.waterworks.snow, "wind", {1: (0, 0, 0), 40: (3, 0, 0)})
    snow.waterworks.snow.driver_add("gusts").driver.expression = "frame / 40"


def build_with_a_boat(**water_settings):
    build(**water_settings)
    hull = s.box((3, 1.5, 0.8), (0, 5, 0.1), "Hull")
    s.select(s.box((0.1, 0.1, 2), (0, 5, 1.4), "Mast"), hull)
    ww.float_as_placed()


def rendered(frame):
    """Every point that a render of the frame is handed, by object."""
    s.scene().frame_set(frame)
    return {name: each.points for name, each in renders.probe().items() if len(each.points)}


def assert_same(found, expected, within=1e-4):
    assert sorted(found) == sorted(expected)
    for name in expected:
        assert found[name].shape == expected[name].shape, name
        assert abs(found[name] - expected[name]).max() < within, name


def build_with_marks():
    """Adds what format 4 brought to jets and weather."""
    build_with_a_boat(ripples=0)  # as the released files and their schemas have it
    s.select(wall := s.box((0.2, 3, 2), (6, -4, 1), "Wall"))
    ww.add_wetness()
    bpy.context.object.waterworks.wetness.detail = 0.08
    s.jet((wall.location.x - 2, -4, 1), 10, air_drag=1, splash=1, drop_rate=500)
    s.key(s.box((0.3,) * 3, name="Sledge"), "location", {1: (2.3, 0, 2.25), 48: (3.7, 0, 2.25)})


def build_with_a_river():
    """Adds what format 8 brought, out of the way of the rest."""
    from support import flows  # which needs the add-on, and a farm has none

    build_with_marks()
    ground = flows.terrain(lambda x, y: 3 - 0.02 * y - 1.5 * (y > 33), (-3, 3), (28, 36), 0.25)
    flows.river(ground, (0, 27), (0, 37), width=2, depth=0.3, flow_cell=0.25, detail=4, splash=0.02)


def build_with_a_shore():
    """Adds what format 9 brought: a lake that laps a beach, out of the way of the rest."""
    from support import flows

    build_with_a_river()
    flows.terrain(lambda x, y: 9 + (y + 40) / 8, (-3, 3), (-46, -38), 2, "Beach")
    with mock.patch("waterworks.physics.coast.charting.MOST_CELLS", 2000):  # for a small file
        s.water((0, -42, 9), size=6, wave_height=0.12, detail=12, ripples=0, splash=0.02)
        bpy.context.object.name = "Lake"
        s.update()


def build_with_a_pour():
    """Adds what format 10 brought: a glass of beer that tips onto a table which gets wet."""
    from support import vessels

    build_with_a_shore()
    glass = vessels.glass(location=(30, 0, 5.1), sides=6)
    s.key(glass, "rotation_euler", {20: (0, 0, 0), 40: (0, 1.2, 0)})
    with mock.patch("waterworks.physics.water.hollows._FACES", 2000):  # for a small file
        s.assign(vessels.filled(glass).waterworks.water, liquid="BEER", detail=8, fizz=0.01)
    s.select(s.box((0.5, 0.5, 0.05), (30, 0, 5), "Table"))
    ww.add_wetness()


if __name__ == "__main__":
    import waterworks
    from support import schema
    from waterworks.stored_format import FORMAT_VERSION

    waterworks.register()
    stem = s.ROOT / "tests" / "released" / f"format-{FORMAT_VERSION}"
    stem.with_suffix(".json").write_text(json.dumps(schema.describe(), indent=1) + "\n")
    s.reset()
    build_with_a_pour()
    ww.bake()
    bpy.ops.wm.save_as_mainfile(filepath=f"{stem}.blend", compress=True)
    np.savez_compressed(stem, **{k: v.astype("f4") for k, v in rendered(30).items()})
