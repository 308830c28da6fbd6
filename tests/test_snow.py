"""Snowfall, through the operators and in the geometry that renders."""

import math

import bpy
import numpy as np
import pytest
from pytest import approx
from scipy.spatial import KDTree

from support import renders
from support import scenes as s
from support.scenes import ww
from waterworks.physics import drops
from waterworks.physics.weather.crystals import CRYSTALS
from waterworks.scene.shot import advice

STILL = {"gusts": 0, "flutter": 0, "wind": (0, 0, 0), "layers": 1}


def flakes(snow, frame=None):
    if frame is not None:
        s.scene().frame_set(math.floor(frame), subframe=frame % 1)
    return renders.probe()[snow.name].dots


def gaps(points, others):
    return KDTree(others).query(points)[0]


def test_the_default_fills_the_cube_ahead_on_the_first_frame():
    snow = s.snow(layers=1)
    points = flakes(snow)["position"]
    assert len(points) == approx(16_000, rel=0.01)
    assert np.array([points.min(axis=0), points.max(axis=0)]) == approx(
        np.array([(-5, 0, -5), (5, 10, 5)]), abs=0.2
    )


@pytest.mark.parametrize(
    ("location", "turn", "shared"),
    [((1, 0, 0), 0, 0.9), ((0, 0, 0), 90, 0.25), ((1000, 0, 0), 0, 0)],
)
def test_flakes_stay_put_as_the_camera_moves(location, turn, shared):
    snow = s.snow(layers=1)
    before = flakes(snow, 30)["position"]
    s.assign(s.scene().camera, location=location, rotation_euler=np.radians((90, 0, turn)))
    after = flakes(snow)["position"]
    assert len(after) == approx(len(before), rel=0.01)
    assert (gaps(after, before) < 0.002).mean() == approx(shared, abs=0.02)


def test_it_follows_marker_cuts():
    snow = s.snow(layers=1)
    for frame, camera in ((1, s.scene().camera), (10, s.camera((1000, 0, 0)))):
        s.scene().timeline_markers.new("Cut", frame=frame).camera = camera
    assert flakes(snow, 9)["position"].mean(axis=0) == approx((0, 5, 0), abs=0.1)
    assert flakes(snow, 10)["position"].mean(axis=0) == approx((1000, 5, 0), abs=0.1)


def test_keyed_wind_is_integrated():
    snow = s.snow(**STILL, fall_speed=0, range=20, count=2000)
    s.key(snow.waterworks.snow, "wind", {1: (0, 0, 0), 49: (5, 0, 0)})
    late, early = flakes(snow, 49)["position"], flakes(snow, 1)["position"]
    assert (gaps(late, early + np.array([5, 0, 0])) < 0.002).mean() == approx(35 / 40, abs=0.03)


@pytest.mark.parametrize(
    ("name", "values"),
    [("fall_speed", (0.5, 4)), ("wind", ((0, 0, 0), (4, 0, 0))), ("intensity", (1, 0.3))],
)
def test_flakes_never_jump_when_a_setting_changes(name, values):
    snow = s.snow(layers=1, count=500)
    s.key(snow.waterworks.snow, name, {500: values[0], 501: values[1]})
    before, after = flakes(snow, 500), flakes(snow, 501)
    assert np.percentile(gaps(after["position"], before["position"]), 95) < 0.25


def test_any_frame_in_any_order():
    snow = s.snow(count=300)
    s.key(snow.waterworks.snow, "wind", {1: (0, 0, 0), 49: (5, 0, 0)})
    first = flakes(snow, 20)["position"]
    for frame in (20, 19.75, 20.25, 900, 3):
        flakes(snow, frame)
        assert np.array_equal(flakes(snow, 20)["position"], first)


def test_without_gusts_flakes_move_with_the_wind_and_fall_at_the_mean_speed():
    snow = s.snow(**STILL | {"wind": (2, -1, 0), "fall_speed": 1.5})
    dots = flakes(snow, 10)
    assert dots["velocity"][:, :2] == approx(np.tile((2, -1), (len(dots["radius"]), 1)), abs=1e-5)
    assert dots["velocity"][:, 2].mean() == approx(-1.5, rel=0.005)
    assert 2 * dots["radius"].mean() == approx(0.015, rel=0.01)
    moved = dots["position"] + dots["velocity"] / 24
    assert np.median(gaps(moved, flakes(snow, 11)["position"])) < 1e-4


def test_gusts_vary_over_space_and_time():
    snow = s.snow(**STILL | {"gusts": 1})
    winds = np.array([flakes(snow, frame)["velocity"][:5000, 0] for frame in (1, 60, 120, 180)])
    assert winds.std(axis=1).min() > 0.1
    assert np.ptp(winds.mean(axis=1)) > 1


def test_real_speeds():
    assert drops.snow_speed(np.array(0.004)) == approx(0.8 * 4**0.16)
    sizes = np.array([0.5, 1, 2, 3, 4, 5]) / 1000
    assert drops.rain_speed(sizes) == approx([2.06, 4.03, 6.49, 8.06, 8.83, 9.09])


@pytest.mark.parametrize("preset", s.presets("SNOW"))
def test_each_preset_falls_at_the_speed_of_its_flakes(preset):
    snow = s.snow()
    ww.apply_preset(preset=preset)
    s.assign(snow.waterworks.snow, **STILL, streak=0, count=3000)
    s.update()
    dots = flakes(snow)
    law = drops.rain_speed if preset == "RAIN" else drops.snow_speed
    assert -dots["velocity"][:, 2] == approx(law(2 * dots["radius"]), rel=0.06)


def test_a_loop_has_no_seam():
    s.scene().frame_end = 48
    snow = s.snow(layers=1, count=1000, loop=True, wind=(1.3, 0, 0))
    last, first = flakes(snow, 48), flakes(snow, 1)
    steady = last["ww_opacity"] > 0.5
    moved = (last["position"] + last["velocity"] / 24)[steady]
    assert steady.mean() > 0.5
    assert gaps(moved, first["position"]).max() < 0.005


def test_no_flake_wraps_within_a_shutter():
    snow = s.snow(layers=1, count=3000, wind=(20, 0, 0))
    s.key(s.scene().camera, "location", {1: (0, 0, 0), 25: (0, 30, 0)})
    s.scene().frame_end = 24
    ww.bake()
    opens, middle, closes = (flakes(snow, frame) for frame in (11.75, 12, 12.25))
    assert closes["position"] - opens["position"] == approx(middle["velocity"] / 48, abs=1e-3)


def test_layers_reach_far_with_fewer_larger_flakes():
    dots = flakes(s.snow())
    far = dots["position"][:, 1] > 35
    assert dots["position"][:, 1].max() > 85
    assert dots["radius"][far].mean() > 2 * 0.0075
    assert np.linalg.norm(dots["position"], axis=1).min() > 0.4


def roof(slope=0):
    s.sheet()
    s.camera((0, -6, 1.5))
    return s.sheet(4, (0, 0, 3), "Roof", rotation_euler=(slope, 0, 0))


@pytest.mark.parametrize("slope", [0, 0.4])
def test_it_is_dry_under_a_roof_and_under_the_ground(slope):
    roof(slope)
    x, y, z = flakes(s.snow(**STILL, count=60_000, shelter=True))["position"].T
    beneath = (abs(x) < 2) & (abs(y) < 2 * math.cos(slope))
    assert z.min() >= 0
    assert (z - y * math.tan(slope))[beneath].min() == approx(3, abs=0.02)
    assert z[~beneath].min() < 0.02


def test_wind_shifts_the_dry_patch():
    roof()
    snow = s.snow(**STILL | {"wind": (1, 0, 0)}, fall_speed=1, count=400_000, range=7, shelter=True)
    x, y, z = flakes(snow)["position"].T
    landing = np.sort((x + z)[(z < 0.3) & (abs(y) < 1.9)])
    gap = np.diff(landing).argmax()
    assert landing[gap : gap + 2] == approx((1, 5), abs=0.05)


def test_colliders_limits_what_shelters():
    only = bpy.data.collections.new("Only")
    only.objects.link(roof())
    x, y, z = flakes(s.snow(**STILL, shelter=True, colliders=only))["position"].T
    assert z.min() < -3
    assert z[(abs(x) < 2) & (abs(y) < 2)].min() >= 3


@pytest.mark.parametrize("crystal", CRYSTALS)
def test_an_image_shows_on_quads_that_face_the_camera(crystal):
    snow = s.snow(**STILL, count=200)
    ww.use_crystal(crystal=crystal)
    corners = renders.probe()[snow.name].mesh["position"].reshape(-1, 4, 3)
    assert len(corners) == approx(200, abs=4)
    assert np.ptp(corners[..., 1], axis=1).max() < 1e-5
    image = snow.waterworks.snow.image
    assert image.packed_file
    assert 0.1 < np.mean(image.pixels[:][3::4]) < 0.6


def test_flakes_can_be_instances_of_an_object():
    snow = s.snow(**STILL, count=200, size=0.1, size_variation=0)
    snow.waterworks.snow.flake_object = s.box((2, 1, 1), hide_render=True)
    matrices = np.array(renders.probe()[snow.name].instances)
    assert len(matrices) == approx(200, abs=4)
    assert np.linalg.norm(matrices[:, :3, 0], axis=1).max() == approx(0.05)


def test_a_missing_image_gives_round_flakes_and_a_message(tmp_path):
    image = s.assign(
        bpy.data.images.new("Lost", 4, 4), source="FILE", filepath=str(tmp_path / "no.png")
    )
    snow = s.snow(**STILL, count=200, image=image)
    assert len(flakes(snow)["radius"]) > 190
    assert '"Lost" is missing' in advice.on_effect(s.scene(), snow)[0].text


def test_count_and_range_stop_at_their_limits():
    settings = s.snow(count=2 * 10**9, range=0).waterworks.snow
    assert (settings.count, settings.range) == approx((10_000_000, 0.05))


@pytest.mark.parametrize("engine", ["CYCLES", renders.EEVEE])
def test_a_million_flakes_add_little_to_the_file(tmp_path, engine):
    s.scene().render.engine = engine
    s.camera()
    s.scene().frame_end = 250
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "bare.blend"), compress=False)
    s.snow(count=1_000_000)
    ww.bake()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "snow.blend"), compress=False)
    assert (tmp_path / "snow.blend").stat().st_size - (tmp_path / "bare.blend").stat().st_size < 1e6


@pytest.mark.parametrize("engine", ["CYCLES", s.long(renders.EEVEE)])
def test_a_flake_catches_lamplight_and_takes_depth_of_field_and_blur(engine):
    s.scene().render.engine = engine
    s.one_flake(1, size=0.03, wind=(6, 0, 0))
    camera, size = s.scene().camera, (160, 60)

    def seen():
        """Its brightness, and the standard deviations of its pixels in x and y."""
        pixels = renders.picture(engine, size, 12)
        weights = pixels[..., 3].ravel()
        spread = np.cov(np.indices(size[::-1]).reshape(2, -1), aweights=weights).diagonal() ** 0.5
        return pixels[..., 0].sum(), spread[::-1]

    dark, sharp = seen()
    bpy.ops.object.light_add(type="POINT", location=camera.location)
    s.assign(bpy.context.object.data, energy=100, use_shadow=False)
    s.assign(camera.data.dof, use_dof=True, focus_distance=0.3, aperture_fstop=1.4)
    lit, unfocused = seen()
    assert lit > 3 * dark
    assert (unfocused > 2 * sharp).all()

    camera.data.dof.use_dof, s.scene().render.use_motion_blur = False, True
    s.scene().eevee.motion_blur_steps = 8
    _, blurred = seen()
    streak = 6 / 48 * size[0] * 50 / 36  # pixels
    assert blurred == approx((np.hypot(sharp[0], streak / 12**0.5), sharp[1]), rel=0.2)


@pytest.mark.parametrize(
    "lens",
    [{}, {"lens": 18, "shift_x": 0.3}, {"type": "ORTHO"}, {"lens": 200, "sensor_fit": "VERTICAL"}],
    ids=str,
)
def test_only_in_view_keeps_every_flake_that_the_camera_sees(lens):
    from bpy_extras.object_utils import world_to_camera_view
    from mathutils import Vector

    camera = s.camera((1, 2, 3), (70, 10, 30), **lens)
    snow = s.snow(count=1500, wind=(3, 0, 0)).waterworks.snow
    s.scene().frame_set(9)
    every = renders.probe()["Snow"].points
    snow.cull = True
    kept = renders.probe()["Snow"].points
    seen = np.array([world_to_camera_view(s.scene(), camera, Vector(each)) for each in every])
    in_view = every[(abs(seen[:, :2] - 0.5) < 0.5).all(axis=1) & (seen[:, 2] > 0)]
    assert len(in_view) > 10 and len(kept) < 0.97 * len(every)
    assert np.linalg.norm(in_view[:, None] - kept, axis=2).min(axis=1).max() < 1e-4
