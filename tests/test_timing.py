"""Time Stretching, a trimmed range, a bake's own range and its run-up."""

import bpy
import numpy as np
import pytest

from support import renders, shots
from support import scenes as s
from support.scenes import ww


def stretch(times):
    s.scene().render.frame_map_new = round(100 * times)
    s.update()


def a_shot(frames=12):
    s.scene().frame_end = frames
    s.camera((0, -8, 2))
    s.water(wave_height=0.2, size=12, detail=16, ripple_cell=0.15, splash=0)
    slab = s.floating(s.slab((0, 0, 0.6)), density=300)
    s.jet((-4, 0, 0.5), speed=6, air_drag=1, spread=0.1, drop_rate=600)
    s.snow(count=60, layers=1)
    return slab


def poses(obj, frames):
    return np.array([s.scene().frame_set(frame) or obj.matrix_world.copy() for frame in frames])


def roughness(track):
    """The largest step over the mean one: 1 for even motion, and 4 if only whole frames move."""
    steps = abs(np.diff(track, axis=0)).reshape(len(track) - 1, -1).max(axis=1)
    return steps.max() / steps.mean()


@pytest.mark.every_version
@pytest.mark.parametrize(("times", "is_set_first"), [(4, False), (4, True), (2.5, True)])
def test_slow_motion_has_the_poses_of_real_time(times, is_set_first):
    a_shot()
    ww.bake()
    expected = shots.rendered(10)
    if is_set_first:
        ww.free_bake()
    stretch(times)
    s.scene().frame_end = round(12 * times)
    if is_set_first:
        ww.bake()
    assert (s.status(), s.scene().render.frame_map_new) == ("BAKED", 100 * times)
    shots.assert_same(shots.rendered(round(10 * times)), expected, 5e-4)
    assert s.status() == "BAKED"


def test_every_effect_moves_between_whole_frames():
    slab = a_shot()
    water = bpy.data.objects["Water"]
    water.waterworks.water.wave_height = 0
    ww.bake()
    stretch(4)
    frames = range(40, 45)
    assert roughness(poses(slab, frames)) < 1.1
    seen = [shots.rendered(frame) for frame in frames]
    fronts = np.array([each["Jet Water"][:, 0].max() for each in seen])
    assert (np.diff(fronts) > 0).all() and roughness(fronts) < 1.5
    flake = seen[0]["Snow"][np.linalg.norm(seen[0]["Snow"] - (0, -3, 2), axis=1).argmin()]
    path = [each["Snow"][np.linalg.norm(each["Snow"] - flake, axis=1).argmin()] for each in seen]
    assert roughness(np.array(path)) < 1.1
    ripples = np.array([each["Water"][:, 2] for each in seen[:4]])  # on one frame's mesh
    assert np.ptp(ripples, axis=0).max() > 1e-3 and roughness(ripples) < 1.05


def test_blur_is_that_of_the_film_and_not_of_the_action():
    a_shot()
    ww.bake()
    s.scene().frame_set(10)
    quick = renders.probe()
    stretch(4)
    s.scene().frame_set(40)
    slow = renders.probe()
    for name in ("Jet Water", "Snow"):
        assert abs(quick[name].dots["velocity"]).max() > 1
        assert np.allclose(4 * slow[name].dots["velocity"], quick[name].dots["velocity"], atol=1e-3)
    s.scene().frame_set(41, subframe=0.25)
    late = renders.probe()["Snow"].dots
    s.scene().frame_set(41)
    now = renders.probe()["Snow"].dots
    assert np.allclose(late["position"], now["position"] + now["velocity"] / 96, atol=1e-4)


def test_a_seas_blur_slows_with_it():
    s.camera((0, -8, 3))
    s.sea(wind_speed=8, detail=16)
    s.scene().frame_set(10)
    quick = renders.probe()["Ocean"].mesh["velocity"]
    stretch(4)
    s.scene().frame_set(40)
    assert abs(quick).max() > 0.5
    assert np.allclose(4 * renders.probe()["Ocean"].mesh["velocity"], quick, atol=1e-3)


def test_slow_motion_plays_live():
    slab = a_shot()
    s.play(10)
    expected = shots.rendered(10)
    stretch(4)
    s.scene().frame_end = 48
    s.play(40)
    shots.assert_same(shots.rendered(40), expected, 5e-4)
    assert not s.notes(slab)


def test_an_uneven_stretch_says_to_bake():
    from waterworks.scene.shot import advice

    a_shot()
    stretch(2.5)
    assert "Time Stretching" in advice.on_bake(s.scene())[0].text


def test_a_trimmed_shot_keeps_its_bake(tmp_path):
    a_shot()
    bpy.data.objects["Snow"].waterworks.snow.loop = True
    ww.bake()
    expected = shots.rendered(8)
    s.assign(s.scene(), frame_start=6, frame_end=9)
    s.reopen(tmp_path)
    shots.assert_same(shots.rendered(8), expected)
    assert s.status() == "BAKED"
    s.scene().frame_end = 13
    assert s.status() == "STALE"
    s.assign(s.scene(), frame_start=1, frame_end=12)
    assert s.status() == "BAKED"


def test_a_bake_of_its_own_range_is_the_same_whatever_the_scene_shows():
    a_shot()
    ww.bake()
    expected = shots.rendered(8)
    s.assign(s.scene(), frame_start=6, frame_end=9)
    s.assign(s.scene().waterworks, use_own_range=True, bake_start=1, bake_end=12)
    ww.bake()
    shots.assert_same(shots.rendered(8), expected)
    s.scene().waterworks.bake_end = 20
    assert s.status() == "STALE"


@pytest.mark.every_version
@pytest.mark.parametrize("is_users_world", [False, True])
def test_a_run_up_is_the_same_as_an_earlier_start(is_users_world):
    s.scene().frame_end = 30
    if is_users_world:
        s.rigid(s.box((1, 1, 1), (30, 0, 0)), type="PASSIVE")
    s.water(size=12, detail=16, ripple_cell=0.15, splash=0)
    slab = s.floating(s.slab((0, 0, 0.6)), density=300)
    s.camera()
    ww.bake()
    track, ripples = poses(slab, range(25, 31)), shots.rendered(25)
    s.scene().frame_set(27, subframe=0.5)
    between = s.position(slab)
    ww.free_bake()
    before = s.inventory(), len(bpy.data.actions)

    s.scene().frame_end, s.scene().waterworks.run_up = 6, 1
    ww.bake()
    assert np.allclose(poses(slab, range(1, 7)), track, atol=1e-3)  # frame 0 is estimated
    shots.assert_same(shots.rendered(1), ripples, 5e-4)
    s.scene().frame_set(3, subframe=0.5)
    assert np.allclose(s.position(slab), between, atol=2e-3)
    assert s.status() == "BAKED"
    s.scene().waterworks.run_up = 2
    assert s.status() == "STALE"

    ww.free_bake()
    s.scene().frame_set(1)
    world = s.scene().rigidbody_world
    assert (world.enabled, world.point_cache.frame_start) == (True, 1)
    assert np.allclose(s.position(slab), (0, 0, 0.6))
    assert (s.inventory(), len(bpy.data.actions)) == before
    assert not (slab.constraints or slab.animation_data)
