"""The open sea: its statistics, its mesh, and what floats on it."""

import bpy
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.spatial import KDTree

from support import boats as b
from support import renders, shots
from support import ripples as r
from support import scenes as s
from support.processes import on_a_farm
from support.scenes import ww
from waterworks.physics.water import spectrum
from waterworks.scene import water as waters

SCATTERED = np.random.default_rng(1).uniform(-3000, 3000, (3, 4000)) * [[1], [1], [0]]


def felt(points, frame=1):
    return waters.surfaces(s.scene(), frame)[0].sample(np.transpose(points))


def rendered(sea):
    """The attributes of the vertices that have edges."""
    found = renders.probe()[sea.name]
    used = np.unique(found.edges)
    return {name: values[used] for name, values in found.mesh.items()}


@pytest.mark.parametrize(
    ("wind", "fetch", "height", "period"),
    [(5, 0, 0.53, 3.65), (10, 0, 2.13, 7.3), (20, 0, 8.53, 14.6), (10, 10_000, 0.55, 2.9)],
)
def test_the_wind_raises_a_sea_of_the_known_height_and_period(wind, fetch, height, period):
    s.sea(wind_speed=wind, fetch=fetch)
    assert 4 * felt(SCATTERED.T).height.std() == approx(height, rel=0.15)
    times = np.arange(256) * period / 8
    gauges = np.array([felt(SCATTERED.T[:100], 24 * time).height for time in times])
    power = (abs(np.fft.rfft(gauges, axis=0)) ** 2).mean(axis=1) ** 4  # Young's weighted peak
    assert power.sum() / (power @ np.fft.rfftfreq(256, times[1])) == approx(period, rel=0.1)


def test_a_swell_has_its_own_height_period_and_direction():
    s.sea(wind_speed=0, swell_height=2, swell_period=12, swell_direction=np.pi / 2)
    flow = felt(SCATTERED.T)
    assert 4 * flow.height.std() == approx(2, rel=0.05)
    assert 2 * np.pi * flow.height.std() / flow.climb.std() == approx(12, rel=0.05)
    east, north = flow.velocity[:2] @ flow.height
    assert np.arctan2(north, east) == approx(np.pi / 2, abs=0.1)


@pytest.mark.parametrize("wind", [3, 7, 10, 15])
def test_whitecaps_cover_monahans_share(wind):
    s.camera((0, 0, wind**2), (0, 0, 0), lens=18)
    sea, shares = s.sea(wind_speed=wind, detail=384), []
    for frame in (1, 500, 1000):
        s.scene().frame_set(frame)
        mesh = rendered(sea)
        places = np.random.default_rng(frame).uniform(-1, 1, (20_000, 2)) * [1, 0.55] * wind**2
        nearest = KDTree(mesh["position"][:, :2]).query(places)[1]  # so that it goes by area
        shares.append((mesh["ww_foam"][nearest] > 0.5).mean())
    if wind == 3:
        assert max(shares) == 0
    else:
        assert 0.5 < np.mean(shares) / (3.84e-6 * wind**3.41) < 2


@pytest.mark.every_version
@pytest.mark.parametrize(("up", "lens"), [(2, 24), (2, 200), (200, 24), (200, 200)])
def test_the_sea_reaches_the_horizon_in_few_points(up, lens):
    s.camera((1000, 300, up), (88, 0, 30), lens=lens)
    ww.add_ocean()
    points = rendered(bpy.context.object)["position"]
    assert 50_000 < len(points) < 1_500_000
    assert (points[:, :2].max(axis=0) > 50_000).all() and (
        points[:, :2].min(axis=0) < -50_000
    ).all()
    assert s.scene().camera.data.clip_end > 50_000


def test_no_gap_shows_between_its_tiles():
    s.camera((0, 0, 6), (55, 0, 20), lens=30)
    sea = s.sea(wind_speed=10, detail=48)
    s.scene().camera.data.clip_end = 500  # short of what closes it from below
    sea.data.materials.clear()
    s.shaded(sea, "ShaderNodeEmission")
    assert renders.picture(samples=4)[..., 3].min() > 0.99


@pytest.mark.every_version
@pytest.mark.parametrize("place", [(0, 0), (1000, -400)])
def test_bodies_feel_the_surface_that_renders_wherever_the_camera_is(place):
    s.camera((40, 0, 2), (90, 0, -90))
    sea = s.sea(wind_speed=10, swell_height=1, current=(0.5, 0.2, 0), detail=256)
    s.floating(s.box((2, 2, 0.5), (*place, 0)))
    s.scene().frame_set(1)
    points = rendered(sea)["position"]
    points = points[abs(points[:, :2] - place).max(axis=1) < 1]
    assert len(points) > 30
    assert abs(felt(points).height - points[:, 2]).max() < 0.02 * 2.13


def test_bodies_move_the_same_wherever_the_camera_looks():
    camera = s.camera((0, -8, 2))
    s.sea(wind_speed=8)
    boat = b.afloat()
    near = b.voyage(boat, 24)
    s.assign(camera, location=(900, 0, 200), rotation_euler=(1, 0, 4)).data.lens = 200
    s.update()
    assert b.voyage(boat, 24) == approx(near, abs=1e-5) and np.ptp(near[:, 2]) > 0.05


def test_vertices_do_not_swim_as_the_camera_travels_and_the_mesh_follows_a_cut():
    first, second = s.camera((0, 0, 2)), s.camera((1000, 0, 2), (90, 0, 90), lens=200)
    sea = s.sea(wind_speed=8)
    before = rendered(sea)["position"]
    first.location.x = 0.13
    after = rendered(sea)["position"]
    near = after[np.hypot(*after[:, :2].T) < 30]
    assert np.median(KDTree(before).query(near)[0]) < 0.001
    for frame, camera in ((1, first), (10, second)):
        s.scene().timeline_markers.new("Cut", frame=frame).camera = camera
    s.scene().frame_set(10)
    after_the_cut = rendered(sea)["position"]
    s.scene().timeline_markers.clear()
    s.scene().camera = second
    s.scene().frame_set(10)
    assert abs(rendered(sea)["position"] - after_the_cut).max() < 0.01
    assert np.median(after_the_cut[:, 0]) > 700


def test_renders_get_the_waters_velocity_for_motion_blur():
    s.camera((0, 0, 2))
    sea = s.sea(wind_speed=8, detail=128)
    mesh = rendered(sea)
    s.scene().frame_set(1, subframe=0.25)
    moved = (rendered(sea)["position"] - mesh["position"]) * 96
    is_near = np.hypot(*mesh["position"][:, :2].T) < 30
    error = (mesh["velocity"] - moved)[is_near]
    assert error.std() < 0.45 * moved[is_near].std()


def test_a_keyed_wind_changes_the_sea_without_a_jump():
    sea = s.sea()
    s.key(sea.waterworks.water, "wind_speed", {1000: 5, 1240: 15})
    s.key(sea.waterworks.water, "direction", {1000: 0, 1240: 1})
    heights = np.array([felt(SCATTERED.T[:300], frame).height for frame in range(990, 1250)])
    assert 4 * heights[[0, -1]].std(axis=1) == approx((0.53, 4.8), rel=0.2)
    assert (np.diff(heights, axis=0).std(axis=1) * 24).max() < 1.4  # m/s; a steady 15 m/s has 1.0


@pytest.mark.parametrize("force", [0, 12])
def test_a_calm_and_a_wind_past_the_limit_give_finite_points(force):
    s.camera((0, 0, 20))
    sea = s.sea()
    ww.apply_preset(preset=f"BEAUFORT_{force}")
    sea.waterworks.water.wind_speed *= 100 * force
    boat = b.afloat()
    assert sea.waterworks.water.wind_speed == (40 if force else 0)
    assert np.isfinite(b.voyage(boat, 12)).all()
    assert all(np.isfinite(values).all() for values in rendered(sea).values())


def test_a_boat_leaves_a_wake_on_it_and_a_farm_renders_the_same(tmp_path):
    s.scene().frame_end = 30
    s.camera((2, -9, 3), (75, 0, 0))
    sea = s.sea(wind_speed=3, viewport_share=0.25)
    path = b.line((0, 0), (99, 0))
    s.select(b.afloat(lid=False))
    ww.follow_path(path=path.name, speed=4)
    s.play(30)
    mesh, played = rendered(sea), shots.rendered(30)
    is_white = mesh["ww_foam"] > 0.3
    assert is_white.sum() > 100 and abs(mesh["position"][is_white, 1]).max() < 3
    assert np.hypot(*(mesh["position"][:, :2] - (4.3, 0)).T).min() > 0.3  # none is in the boat
    ww.bake()
    s.reopen(tmp_path)
    shots.assert_same(on_a_farm(tmp_path / "shot.blend", 30), played)
    s.assign(s.scene().camera, location=(0, -20, 5)).data.lens = 80
    s.update()
    assert s.status() == "BAKED"


def test_a_jet_lands_on_it():
    sea = s.sea(wind_speed=3, viewport_share=0.5, viewport_detail=40)
    s.jet((-10, 0, 0.1))
    s.play(60)
    points, foam = r.foam(sea)
    white = points[foam > 0.3]  # it streams on from where it lands
    assert white[white[:, 0].argmin(), :2] == approx((0.3, 0), abs=0.6)


def white_sky():
    world = s.scene().world = s.assign(bpy.data.worlds.new("Sky"), use_nodes=True)
    world.node_tree.nodes["Background"].inputs["Color"].default_value = (1, 1, 1, 1)


def test_from_below_the_sky_shows_through_snells_window():
    s.camera((0, 0, -2), (180, 0, 0), lens=9)
    s.sea(wind_speed=0, clarity=60)
    white_sky()
    across = renders.picture(size=(160, 8), is_clear=False)[:, 80:, 1].mean(axis=0)
    edge = (np.argmin(np.diff(across)) + 1) / 80 * 18 / 9
    assert np.degrees(np.arctan(edge)) == approx(48.6, abs=1.5)
    assert across[-10:].mean() < 0.3 * across[:10].mean()


@pytest.mark.long
def test_in_eevee_the_sea_hides_the_world_below_the_horizon():
    s.camera((0, 0, 5), (70, 0, 0), lens=20, clip_end=1e5)
    s.sea(wind_speed=8, detail=16)
    white_sky()
    s.scene().eevee.use_shadows = False  # too slow to the horizon, with no GPU
    green = renders.picture(renders.EEVEE, (32, 32), 1, is_clear=False)[..., 1]
    assert green[-2:].mean() == approx(1, abs=0.01)
    assert green[:8].mean() < 0.25


def test_a_clip_end_that_is_shortened_again_gets_a_note_and_comes_back_with_remove():
    before = s.inventory()
    sea, camera = s.sea(), s.camera(clip_end=100)
    assert not s.notes(sea)
    camera.data.clip_end = 100
    (note,) = s.notes(sea)
    assert '"Camera"' in note.text
    s.press(note)
    assert not s.notes(sea)
    s.select(sea)
    ww.remove()
    assert camera.data.clip_end == 100
    bpy.data.objects.remove(camera)
    assert s.inventory()["objects"] == before["objects"]


def test_a_water_that_is_too_coarse_for_its_waves_says_so():
    water = s.water(size=2000, wave_height=0.5)
    (note,) = s.notes(water)
    assert '"Water" is too coarse for its waves' in note.text
    s.press(note)
    assert water.waterworks.water.is_ocean and not s.notes(water)


@given(st.floats(0.5, 40), st.floats(10, 1e6), st.floats(1.01, 3))
def test_more_wind_or_more_fetch_never_lowers_the_sea(wind, fetch, factor):
    winds, fetches = np.array([[1, factor, 1, 1], [1, 1, factor, 0]]) * [[wind], [fetch]]
    sizes = np.array(spectrum.wind_sea(winds, fetches, 9.81))
    assert (sizes[:, 1:] >= sizes[:, :1] * (1 - 1e-12)).all()


@given(st.floats(0.02, 0.6))
def test_the_spectrum_shares_out_all_the_energy(steepness):
    ratios = np.geomspace(0.3, 30, 2000)
    shares, _ = spectrum.energy_shares(ratios, np.array(steepness), 0.0135)
    assert shares.sum() * np.log(ratios[1] / ratios[0]) == approx(1, rel=0.01)
    assert ratios[np.argmax(shares / ratios)] == approx(1, rel=0.01)
