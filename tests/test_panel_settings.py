"""What the panel offers beside an effect's own settings: the scene's wind, aim, presets, a list."""

import bpy
import numpy as np
import pytest
from pytest import approx

from support import renders, shots
from support import scenes as s
from support.scenes import ww
from waterworks.operators.base import active_effect
from waterworks.viewport import overlays

GUST = {1: (0, 0, 0), 12: (0, 6, 0)}


def weather():
    s.scene().frame_end = 12
    s.camera((0, -6, 2))
    jet = s.jet(air_drag=1, diameter=0.005, drop_rate=400)
    return jet.waterworks.jet, s.snow(count=50, layers=1).waterworks.snow


def test_the_scenes_wind_blows_as_an_effects_own_would():
    for group in weather():
        s.key(group, "wind", GUST)
    s.play(12)
    expected = shots.rendered(12)
    s.reset()
    jet, _ = weather()
    s.key(s.scene().waterworks, "wind", GUST)
    s.play(12)
    shots.assert_same(shots.rendered(12), expected)
    ww.bake()
    shots.assert_same(shots.rendered(12), expected)
    s.key(s.scene().waterworks, "wind", {12: (0, 7, 0)})
    assert s.status() == "STALE"
    jet.use_scene_wind = False
    ww.bake()
    assert abs(shots.rendered(12)["Jet Water"][:, 1].mean()) < 0.01


def test_the_scenes_wind_raises_a_sea():
    s.camera((0, -6, 4))
    water = s.sea(wind_speed=10, direction=np.pi / 2, detail=16).waterworks.water
    expected = shots.rendered(5)
    s.assign(water, wind_speed=2, direction=0)
    s.scene().waterworks.wind = (0, 10, 0)
    shots.assert_same(shots.rendered(5), expected, 1e-3)


def test_a_driven_scene_wind_is_refused_by_name():
    weather()
    s.scene().waterworks.driver_add("wind", 0).driver.expression = "frame"
    with pytest.raises(RuntimeError, match=r"Wind of .* has a driver"):
        ww.bake()


def test_a_new_jet_shows_where_it_will_land():
    s.sheet()
    jet = s.jet((0, 0, 0.001), emit=False)
    s.update()
    assert "Jet Water" not in renders.probe() or not len(renders.probe()["Jet Water"].points)
    (arc, _), (ring, _) = overlays.aim_of(s.scene(), jet)
    assert arc[..., 2].max() == approx(100 / 4 / 9.81, abs=0.01)
    assert ring.mean(axis=(0, 1)) == approx([100 / 9.81, 0, 0], abs=0.01)
    s.box((0.2, 4, 9), (3.1, 0, 0))
    s.update()
    assert overlays.aim_of(s.scene(), jet)[1][0][..., 0] == approx(3, abs=0.01)


def test_a_jet_aims_at_its_target_which_a_bake_ignores():
    s.scene().frame_end = 2
    target, jet = s.box((1, 1, 1), (0, 5, 0)), s.jet()
    jet.waterworks.jet.target = target
    s.select(jet)
    ww.aim_at()
    s.update()
    assert overlays.aim_of(s.scene(), jet)[1][0][..., 1].mean() == approx(4.5, abs=0.01)
    ww.bake()
    jet.waterworks.jet.target = None
    assert s.status() == "BAKED"


def test_a_jets_water_stands_for_it_and_the_list_selects():
    jet, water = s.jet(), s.water()
    s.update()
    bpy.context.view_layer.objects.active = jet.waterworks.jet.stream
    assert active_effect(bpy.context) == jet
    assert s.scene().objects[s.scene().waterworks.listed] == jet
    s.scene().waterworks.listed = s.scene().objects.find(water.name)
    assert (bpy.context.object, bpy.context.selected_objects) == (water, [water])


def test_make_float_adds_water_round_the_body():
    crate = s.floating(s.box((2, 2, 2), (50, 0, 7)), density=500)
    assert bpy.context.selected_objects == [crate] == [bpy.context.object]
    assert bpy.data.objects["Water"].location[:] == approx((50, 0, 7))
    floater = crate.waterworks.floater
    assert (floater.mass, floater.shown_mass) == (0, approx(4000))
    floater.shown_mass = 900
    assert crate.rigid_body.mass == approx(900)


def test_a_refused_make_float_adds_no_water():
    s.select(s.empty())
    with pytest.raises(RuntimeError):
        ww.make_float()
    assert s.inventory()["objects"] == ["Empty"]


@pytest.mark.every_version
@pytest.mark.parametrize("name", ["Mine", 'a"); import os #'])
def test_users_save_presets_of_their_own(tmp_path, monkeypatch, name):
    monkeypatch.setenv("BLENDER_USER_SCRIPTS", str(tmp_path))
    s.jet(speed=3.5, shape="FAN", wind=(1, 2, 0))
    ww.add_preset(name=name)
    (saved,) = (tmp_path / "presets" / "waterworks" / "jet").iterdir()
    assert "import os" not in saved.read_text()
    other = s.jet().waterworks.jet
    s.update()
    bpy.context.view_layer.objects.active = other.stream
    bpy.ops.script.execute_preset(filepath=str(saved), menu_idname="WATERWORKS_PT_presets")
    assert (other.speed, other.shape, other.wind[:]) == (3.5, "FAN", (1, 2, 0))
    ww.add_preset(name=bpy.path.display_name(saved.name, title_case=False), remove_name=True)
    assert not saved.exists()


def test_a_liquid_saved_from_a_jet_serves_a_water(tmp_path, monkeypatch):
    monkeypatch.setenv("BLENDER_USER_SCRIPTS", str(tmp_path))
    s.jet(liquid="BEER", color=(0.5, 0.25, 0), head=2)
    ww.add_liquid(name="Stout")
    (saved,) = (tmp_path / "presets" / "waterworks" / "liquid").iterdir()
    own = s.water().waterworks.water
    bpy.ops.script.execute_preset(filepath=str(saved), menu_idname="WATERWORKS_PT_liquids")
    assert (own.liquid, own.color[:], own.fizz, own.head) == ("BEER", (0.5, 0.25, 0), 0.5, 2)
