"""Rain by the millimetre, its splashes, and haze."""

import bpy
import numpy as np
import pytest
from pytest import approx

from support import marks, offscreen, renders
from support import scenes as s
from waterworks.scene.shot import table


def quads(obj):
    """The centre, the width and the velocity of each."""
    mesh = renders.probe()[obj.name].mesh
    corners = mesh["position"].reshape(-1, 4, 3)
    sides = np.linalg.norm(corners[:, [1, 2]] - corners[:, :1], axis=2)
    return corners.mean(axis=1), sides.min(axis=1), mesh["velocity"][::4]


@pytest.mark.parametrize("rainfall", [2, 10, 50])
def test_the_drops_are_those_of_marshall_and_palmer(rainfall):
    rain = marks.rain(rainfall=rainfall, count=20_000, layers=1, range=3, streak=0, gusts=0)
    drops = renders.probe()[rain.name].dots
    sizes, slope = 2000 * drops["radius"], 4.1 * rainfall**-0.21
    assert len(sizes) / 216 == approx(8000 / slope * np.exp(-slope * sizes.min()), rel=0.03)
    assert sizes.mean() - sizes.min() == approx(1 / slope, rel=0.03)
    speed = 9.65 - 10.3 * np.exp(-0.6 * sizes)  # Atlas et al. 1973
    assert -drops["velocity"][:, 2].mean() == approx(speed.mean(), rel=0.04)


def test_keyed_rainfall_brings_more_and_larger_drops():
    rain = marks.rain(count=5000, layers=1, streak=0)
    s.key(rain.waterworks.snow, "rainfall", {1: 0, 10: 8, 20: 30})
    found = []
    for frame in (1, 10, 20):
        s.scene().frame_set(frame)
        found.append(renders.probe()[rain.name].dots.get("radius", np.zeros(0)))
    assert len(found[0]) == 0 < 3 * len(found[1]) < len(found[2])
    assert found[1].mean() < found[2].mean()


def test_drops_splash_on_what_they_hit_and_not_under_it(gpu_context):
    s.sheet(40)
    s.box((2, 2, 0.1), (0, 0, 0.95))
    rain = marks.rain(count=20_000, wind=(0, 0, 0), layers=1)
    s.scene().camera.rotation_euler.x = 1.25
    s.play(5)
    place, _, velocity = quads(rain)
    x, y, z = place[velocity[:, 2] > -2].T
    is_over = np.maximum(abs(x), abs(y)) < 0.8
    assert is_over.sum() > 100 < (~is_over).sum()
    assert 0.9 < z[is_over].min() < z[is_over].max() < 1.12
    assert z[np.maximum(abs(x), abs(y)) > 1.2].max() < 0.12
    splashing = offscreen.draw()[..., 3].sum()
    rain.waterworks.snow.splash = 0
    assert offscreen.draw()[..., 3].sum() < 0.9 * splashing
    assert quads(rain)[2][:, 2].max() < -2


def test_rain_rings_water_but_not_under_a_roof():
    s.water(size=20)
    s.sheet(3, (0, 0, 3), "Roof")
    marks.rain(count=20_000, wind=(0, 0, 0), gusts=0)
    s.play(3)
    places = table.impacts_between(s.scene(), 2 / 24, 3 / 24)["place"]
    assert len(places) > 100
    assert abs(places[:, :2]).max(axis=1).min() > 1.49


@pytest.mark.parametrize("kind", ["rain", "snow"])
def test_haze_hides_the_distance_by_beers_law_and_dims_no_lamp(kind):
    s.camera(lens=300)
    fall = (
        marks.rain(haze=10, count=0) if kind == "rain" else s.snow(count=8000, size=1e-4, layers=1)
    )
    snow = fall.waterworks.snow
    each_metre = 10 * 3.6e-4 * 10**0.63 if kind == "rain" else 0.02
    if kind == "snow":
        s.assign(snow, range=0.5, size=2e-4, haze=each_metre / (8000 * np.pi / 2 * 4e-8))
    snow.haze_color = (0, 0, 1)
    wall = s.sheet(9, (0, 40, 0), rotation_euler=(np.pi / 2, 0, 0))
    s.shaded(wall, "ShaderNodeEmission")
    s.update()
    red, _, blue, _ = np.median(renders.picture(size=(16, 8), samples=64), axis=(0, 1))
    assert (red, blue) == approx((np.exp(-40 * each_metre), 1), abs=0.04)
    snow.haze = 0
    s.update()
    assert "Haze" not in bpy.data.materials


def test_flakes_are_soft_and_uneven_and_white_in_viewports_under_any_sky(gpu_context):
    s.scene().world = bpy.data.worlds.new("Sky")
    s.one_flake(2, size=0.3)
    for sky in (0.02, 0.5):
        s.scene().world.color = (sky,) * 3
        s.update()
        drawn, rendered = offscreen.draw(), renders.picture()
        for picture in (drawn, rendered):
            alpha = picture[..., 3]
            assert ((alpha > 0.1) & (alpha < 0.9)).sum() > 0.25 * (alpha > 0.1).sum()
            assert abs(alpha - alpha[::-1, ::-1]).max() > 0.15
        assert drawn[90, 160, :3].min() > 0.9


def test_rain_that_has_stopped_leaves_a_mesh_water_alone():
    s.camera((0, -3, 1))
    s.select(s.sheet(4, name="Pond"))
    s.ww.make_water()
    s.ww.add_rain()
    bpy.context.object.waterworks.snow.intensity = 0
    s.play(3)
    assert np.ptp(s.world_vertices(bpy.data.objects["Pond"])[:, 2]) == 0
