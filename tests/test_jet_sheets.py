"""Sheets, slugs, mist and ledges: how a tap spreads on a plate, and a waterfall falls."""

import bpy
import numpy as np
import pytest
from pytest import approx

from support import offscreen, renders
from support import scenes as s
from support.jets import packets, water_of
from support.scenes import ww
from waterworks.physics.meshes import surface


def sheet_of(jet):
    mesh = water_of(jet).mesh
    return mesh["position"][mesh.get("ww_sheet", mesh["ww_froth"] * 0) > 0.5]


def tap(litres_a_minute=2, **settings):
    speed = litres_a_minute / 6e4 / (np.pi / 4 * 0.008**2)
    return s.jet((0, 0, 0.1), -90, diameter=0.008, speed=speed, splash=1, air_drag=1, **settings)


def waterfall(**settings):
    s.scene().cursor.location = (0, 0, 3)
    ww.add_waterfall()
    s.assign(bpy.context.object.waterworks.jet, **{"drop_rate": 2000} | settings)
    return bpy.context.object


@pytest.mark.parametrize(("flow", "radius"), [(2, 0.045), (4, 0.045 * 2**0.75)])
def test_a_tap_spreads_to_a_ring(flow, radius):
    s.sheet()
    jet = tap(flow)
    s.play(2)
    assert len(sheet_of(jet)) == 0
    s.play(14, 3)
    x, y, z = sheet_of(jet).T
    assert [x.max(), -x.min(), y.max(), -y.min()] == approx([radius] * 4, rel=0.25)
    assert 0 < z.min() < z.max() < 0.008


@pytest.mark.parametrize("off", ["splat", "splash"])
def test_the_sheet_can_be_turned_off(off):
    s.sheet()
    jet = tap()
    setattr(jet.waterworks.jet, off, 0)
    s.play(14)
    assert len(sheet_of(jet)) == 0


def test_on_a_wall_it_fans_forward_and_its_rim_sheds_the_drops():
    s.box((0.2, 9, 9), (1.1, 0, 0))
    jet = s.jet((0, 0, 0), 35, diameter=0.012, speed=8, splash=1)
    s.play(12)
    hit, sheet = packets(jet)["hit_point"][0], sheet_of(jet)
    out = np.linalg.norm(sheet - hit, axis=1)
    assert sheet[:, 0].max() < 1
    assert sheet[:, 2].max() - hit[2] > 2 * (hit[2] - sheet[:, 2].min())
    assert out.max() > 0.13
    drops = water_of(jet).dots["position"]
    skimming = drops[drops[:, 0] > 0.996]
    assert np.percentile(np.linalg.norm(skimming - hit, axis=1), 20) > 0.08


def test_a_waterfall_is_one_sheet_on_the_parabola():
    jet = waterfall(air_drag=0, splash=0)
    s.play(18)
    x, y, z = water_of(jet).mesh["position"].T
    assert (x.min(), x.max()) == approx((-1, 1), abs=1e-3)
    assert z == approx(3 - 9.81 / 2 * (y / 1.4) ** 2, abs=2e-3)
    assert z.min() < 0.7
    assert len(set(surface.components(len(x), water_of(jet).edges))) == 1
    assert packets(jet)["mass"].sum() * 24 / 17 == approx(jet.waterworks.jet.flow, rel=1e-3)


def test_it_whitens_and_frays_as_it_falls_and_a_rock_splits_it():
    s.box((0.5, 2, 0.3), (0, -1, 1.8))
    jet = waterfall(drop_rate=0)
    s.play(30)
    x, _, z = water_of(jet).mesh["position"].T
    below = (z < 1.5) & (z > 0.5)
    assert abs(x[below]).min() == approx(0.25, abs=0.05)
    assert x[below].min() < -0.9 < 0.9 < x[below].max()
    assert abs(x[z > 2.2]).min() < 0.02

    bpy.data.objects["Box"].visible_camera = False
    s.scene().world = bpy.data.worlds.new("Sky")
    s.scene().camera = s.camera((0.6, -6, 0.5), type="ORTHO", ortho_scale=5)
    alpha = renders.picture(size=(32, 400), samples=4)[..., 3]
    top, middle, foot = alpha[370:395], alpha[180:260], alpha[:50]
    assert middle.mean() > 1.5 * top.mean()
    assert (foot < 0.02).mean() > 0.15 > (top < 0.02).mean()


def test_a_thick_stream_breaks_into_uneven_slugs_and_a_thin_one_does_not():
    found = {}
    for name, diameter, slugs in (("slugs", 0.02, 1), ("none", 0.02, 0), ("thin", 0.003, 1)):
        jet = s.jet(diameter=diameter, air_drag=1, slugs=slugs, breakup=0.3)
        s.play(30)
        found[name] = water_of(jet).mesh["position"].reshape(-1, 10, 3)
    assert found["slugs"][..., 0].max() > 3 * found["none"][..., 0].max()
    assert found["thin"][..., 0].max() < 0.2
    rings = found["slugs"][found["slugs"][:, 0, 0] > 2]
    radii = np.linalg.norm(rings - rings.mean(axis=1, keepdims=True), axis=2).mean(axis=1)
    assert 0.2 < (radii < 1e-4).mean() < 0.9
    assert radii.max() > 0.008


def test_mist_drifts_on_the_wind_and_hardly_falls():
    reached = []
    for mist in (0, 1):
        jet = s.jet(elevation=90, speed=6, air_drag=1, wind=(0, 2, 0), mist=mist, lifetime=3)
        s.play(60)
        _, y, z = water_of(jet).dots["position"].T
        reached.append(((y > 1.5) & (z > 0.5)).sum())
    assert reached[0] == 0
    assert reached[1] > 500


@pytest.mark.parametrize("turn", [0, 0.6])
def test_splash_falls_off_a_table_and_does_not_skim_the_air(turn):
    s.sheet()
    table = s.box((0.5, 0.5, 0.05), (0, 0, 0.975), rotation_euler=(0, 0, turn))
    jet = s.jet((0.1, 0, 1.5), -90, speed=7, splash=1, splat=0)
    s.play(30)
    drops = water_of(jet).dots
    local = drops["position"] @ np.array(table.matrix_world)[:3, :3]
    is_off = abs(local[:, :2]).max(axis=1) > 0.35
    is_level = (abs(local[:, 2] - 1 - drops["radius"]) < 1e-4) & (
        abs(drops["velocity"][:, 2]) < 1e-3
    )
    assert (is_level & ~is_off).sum() > 20
    assert not (is_level & is_off).any()
    assert (is_off & (local[:, 2] < 0.9)).sum() > 20
    assert local[:, 2].min() > 0


def test_viewports_draw_the_sheets(gpu_context):
    s.sheet()
    s.camera((0, 0, 0.4), (0, 0, 0))
    jet = tap(drop_rate=0)
    s.play(14)
    share = (offscreen.draw()[..., 3] > 0.2).mean()
    assert share == approx(np.pi * 0.042**2 / (0.288 * 0.162), rel=0.2)
    s.select(jet)
    ww.remove()
    waterfall(drop_rate=0)
    s.scene().camera = s.camera((0, -6, 2), type="ORTHO", ortho_scale=4)
    s.play(24)
    assert (offscreen.draw()[90, :, 3] > 0.2).mean() == approx(0.5, abs=0.02)
