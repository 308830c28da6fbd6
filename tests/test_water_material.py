"""The water's material, by rendering it."""

import bpy
import numpy as np
import pytest
from pytest import approx

from support import processes, renders, vessels
from support import scenes as s
from support.scenes import ww
from waterworks.scene import rig

PURE = np.array([0.34, 0.057, 0.009])  # Pope and Fry


def glowing_card(size, z):
    return s.shaded(s.sheet(size, (0, 0, z), "Card"), "ShaderNodeEmission")


def seen_from_above(width=0.02, size=(8, 8), samples=64):
    if not s.scene().camera:
        s.camera((0, 0, 5), (0, 0, 0), type="ORTHO", ortho_scale=width)
    return renders.picture(size=size, samples=samples)[..., :3]


def colour():
    return seen_from_above().mean(axis=(0, 1))


def sunlit():
    sun = bpy.data.objects.new("Sun", s.assign(bpy.data.lights.new("Sun", "SUN"), energy=np.pi))
    s.scene().collection.objects.link(s.assign(sun, rotation_euler=(0.6, 0, 0)))


@pytest.mark.every_version
def test_light_falls_off_as_pure_water_absorbs_it():
    s.water(clarity=80, detail=2)
    card = glowing_card(10, -1)
    shallow = colour()
    card.location.z = -4
    assert np.log(shallow / colour()) / 3 == approx(PURE, rel=0.05)
    assert shallow == approx(0.98 * np.exp(-PURE), rel=0.02)


def a_filled_glass():
    glass = vessels.glass(hide_render=True)
    return vessels.filled(glass)


def a_block_made_water():
    s.select(s.box((0.07, 0.07, 0.08), (0, 0, 0.05)))
    ww.make_water()


@pytest.mark.parametrize("make", [a_filled_glass, a_block_made_water])
def test_a_glass_of_it_has_no_tint(make):
    make()
    glowing_card(1, 0)
    found = colour()
    assert found.min() > 0.9 and np.ptp(found) < 0.04


def test_a_pool_is_turquoise_and_a_lake_is_dark():
    sunlit()
    s.shaded(s.sheet(100, (0, 0, -1.5)), "ShaderNodeBsdfDiffuse")
    water = s.water(size=30, depth=1.5, detail=2)
    found = {}
    for preset in ("POOL", "LAKE"):
        ww.apply_preset(preset=preset)
        water.waterworks.water.wave_height = 0
        found[preset] = colour()
    red, green, blue = found["POOL"]
    assert red < 0.45 * green and green > 0.4 and blue == approx(green, rel=0.25)
    assert found["LAKE"].max() < 0.3 * green


def test_calm_water_is_even_and_waves_show_under_an_even_sky():
    sunlit()
    water = s.water(size=20, detail=64)
    s.camera((0, -4, 3), (55, 0, 0), lens=80)

    def contrast():
        green = seen_from_above(size=(24, 24))[..., 1]
        return np.std(green - green.mean(axis=1, keepdims=True)) / green.mean()

    assert contrast() < 0.03
    water.waterworks.water.wave_height = 0.12
    assert contrast() > 0.1


def test_foam_thins_into_lace_on_a_users_mesh():
    sunlit()
    s.select(sheet := s.sheet(40))
    ww.make_water()
    foam = sheet.data.attributes.new("ww_foam", "FLOAT", "POINT")
    white = {}
    for amount in (0, 0.4, 1):
        sheet.data.attributes["ww_foam"].data.foreach_set("value", [amount] * len(foam.data))
        sheet.data.update()
        white[amount] = seen_from_above(8, (96, 96), 4)[..., 0]
    assert white[0].max() < 0.05
    assert (white[1] > 0.35).mean() > 0.9
    assert white[0.4].mean() / white[1].mean() == approx(0.4, abs=0.1)
    # Lace is webs and holes, and not an even grey.
    assert (white[0.4] > 0.35).mean() > 0.2 and (white[0.4] < 0.15).mean() > 0.2


def test_the_look_outdates_neither_the_solver_nor_a_bake():
    s.scene().frame_end = 6
    water = vessels.filled(vessels.tank()).waterworks.water
    s.floating(s.box((0.2, 0.2, 0.2), (0, 0, 0.5)))
    s.play(6)
    s.assign(water, color=(1, 0, 0), clarity=0.5)
    s.update()
    assert rig.has_reached(s.scene(), 6)
    ww.bake()
    s.assign(water, color=(0, 1, 0), clarity=2)
    s.update()
    assert s.status() == "BAKED"


def test_filled_water_renders_the_same_without_the_extension(tmp_path):
    water = vessels.filled(vessels.tank())
    s.assign(water.waterworks.water, color=(0.9, 0.1, 0.1), clarity=0.7, wave_height=0.1)
    s.key(water.waterworks.water, "level", {1: 0.2, 20: 0.9})
    glowing_card(0.5, 0.1)
    s.camera((0, 0, 5), (0, 0, 0), type="ORTHO", ortho_scale=0.4)
    s.update()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    script = """if True:
        import bpy, numpy, sys
        from support import renders
        bpy.ops.wm.open_mainfile(filepath=sys.argv[1])
        bpy.context.scene.frame_set(15)
        numpy.save("picture", renders.picture(size=(8, 8), samples=64)[..., :3])"""
    processes.python("-c", script, tmp_path / "shot.blend", cwd=tmp_path)
    s.scene().frame_set(15)
    here = seen_from_above()
    assert np.load(tmp_path / "picture.npy") == approx(here, abs=1e-3)
    assert here[..., 0].mean() > 1.3 * here[..., 1].mean()


def test_remove_leaves_a_users_mesh_without_the_look():
    s.select(sheet := s.sheet(color=(1, 0.5, 0, 1)))
    ww.make_water()
    assert sheet["waterworks_clarity"] == 8 and sheet.color[2] > 0
    ww.remove()
    assert list(sheet.keys()) == [] and sheet.color[:] == (1, 0.5, 0, 1)
