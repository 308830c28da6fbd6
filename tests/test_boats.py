"""Guides, paths, thrust and rudders."""

import bpy
import numpy as np
import pytest
from pytest import approx

from support import boats as b
from support import experiments, shots
from support import ripples as r
from support import scenes as s
from support.processes import on_a_farm
from support.scenes import ww
from waterworks import compat


def sent(boat, path, speed=3):
    s.select(boat)
    ww.follow_path(path=path.name, speed=speed)
    return boat.waterworks.floater.guide


def test_a_boat_follows_a_circle_bow_first_and_rides_the_waves():
    water = s.water(wave_height=0.3, wavelength=9, viewport_share=0.25)
    boat = b.afloat()
    sent(boat, b.circle())
    log = b.voyage(boat, 240)
    assert np.hypot(*log[:, :2].T) == approx(20, abs=0.5)
    assert b.speeds(log)[12:] == approx(3, rel=0.05)
    tangent = np.degrees(np.arctan2(log[:, 1], log[:, 0])) - 90  # the circle runs clockwise
    assert abs((tangent - log[:, 3] + 180) % 360 - 180).max() < 3
    assert (np.ptp(log[48:, [2, 4, 5]], axis=0) > (0.1, 3, 2)).all()
    points, foam = r.foam(water)
    astern = np.hypot(*(points[:, :2] - log[-40, :2]).T) < 1
    assert foam[astern].max() > 0.3


@pytest.mark.parametrize("bow", [(1, 0), (0, 1), (-1, 0), (0, -1)])
def test_the_bow_is_found_from_the_hull_and_can_be_set(bow):
    s.plain_water()
    boat = b.afloat(bow=bow, rotation_euler=(0, 0, 2))
    sent(boat, b.line((5, 0), (5, 99)))
    assert b.voyage(boat, 24, (*bow, 0))[[0, -1], 3] == approx(90, abs=1)
    axis = int(np.argmax(np.abs(bow)))
    boat.waterworks.floater.bow = "NEG_" * (bow[axis] > 0) + "XY"[axis]
    assert b.voyage(boat, 120, (*bow, 0))[-1, 3] == approx(-90, abs=1)


@pytest.mark.parametrize("how", ["imported on its side", "mirrored", "scaled path"])
def test_models_and_paths_as_they_come(how):
    s.plain_water()
    hull, path = b.launch(), b.circle(*[10] * (how == "scaled path"))
    if how == "imported on its side":
        hull.data.transform(
            s.assign(hull, rotation_euler=(np.pi / 2, 0, 0))
            .matrix_basis.to_3x3()
            .inverted()
            .to_4x4()
        )
    hull.scale.x = -1 if how == "mirrored" else 1
    path.scale = (2 if how == "scaled path" else 1,) * 3
    sent(s.floating(hull, mass=900), path)
    log = b.voyage(hull, 96)
    assert b.speeds(log)[12:] == approx(3, rel=0.05)
    tip = s.world_vertices(hull)[2, :2] - log[-1, :2]
    assert tip @ (log[-1, :2] - log[-2, :2]) * 24 / 3 == approx(np.hypot(*tip), rel=0.01)


def test_it_banks_into_a_turn_and_lifts_its_bow_with_speed():
    s.plain_water()
    boat = b.afloat()
    ww.settle()
    rest = b.attitude(boat)
    path = b.circle(15)
    attitudes = []
    for speed in (1, 5):
        sent(boat, path, speed)
        log = b.voyage(boat, 120)
        attitudes.append(log[-24:, 4:].mean(axis=0) - rest[4:])
    side = np.sign(np.diff(np.unwrap(log[:, 3], period=360)).mean())
    assert attitudes[0] == approx(0, abs=0.5)
    assert 2 < attitudes[1][0] < 8
    assert side * attitudes[1][1] == approx(np.degrees(np.arctan(25 / 15 / 9.81)), rel=0.35)


def test_it_comes_to_rest_at_the_end_of_an_open_path():
    s.plain_water()
    boat = b.afloat()
    sent(boat, b.line((0, 0), (12, 0)))
    log = b.voyage(boat, 168)
    assert log[48, 0] == approx(6, abs=0.1) and log[-24:, 0] == approx(12, abs=0.05)


def test_a_wall_stops_it_and_it_pushes_a_buoy_aside():
    s.plain_water()
    boat, buoy = b.afloat(), s.floating(s.box((0.5, 0.5, 0.3), (5, 0.4, 0), "Buoy"))
    s.rigid(s.box((1, 30, 6), (12.5, 0, 0), "Quay"), type="PASSIVE", collision_shape="BOX")
    sent(boat, b.line((0, 0), (99, 0)))
    log = b.voyage(boat, 240)
    assert 9 < log[-1, 0] < log[:, 0].max() + 1e-9 < 11.4
    assert s.position(buoy)[1] > 0.9


def test_it_carries_cargo():
    s.water(wave_height=0.1, wavelength=8)
    boat = b.afloat(lid=False, location=(0, 0, 0.08))
    crate = s.floating(s.box((0.5, 0.5, 0.3), (-0.5, 0, -0.04), "Crate"), mass=60)
    sent(boat, b.circle())
    s.play(1)
    start = boat.matrix_world.inverted() @ crate.matrix_world.translation
    s.play(192)
    assert start.xy.length < 1
    assert (boat.matrix_world.inverted() @ crate.matrix_world.translation - start).length < 0.3


@pytest.mark.parametrize("how", ["keys", "constraint", "driver", "parent"])
def test_an_animated_hull_gets_a_note_and_one_click_makes_its_guide(how):
    (s.water if how == "keys" else s.plain_water)(wave_height=0.2, wavelength=9)
    hull = b.launch()
    if how == "constraint":
        rider = s.assign(
            hull.constraints.new("FOLLOW_PATH"), target=b.circle(), forward_axis="FORWARD_X"
        )
        s.assign(rider, use_curve_follow=True, use_fixed_location=True)
        s.key(rider, "offset_factor", {1: 0, 1001: 1})
    elif how == "driver":
        hull.driver_add("location", 0).driver.expression = "frame / 8"
    else:
        mover = hull if how == "keys" else s.empty()
        hull.parent = None if how == "keys" else mover
        s.key(mover, "location", {1: (0, 0, 0.1), 97: (10, 4, 0.1)})
        s.key(mover, "rotation_euler", {1: (0, 0, 0), 97: (0, 0, 0.8)})
    wanted = b.voyage(hull, 90)
    s.scene().frame_set(1)
    s.floating(hull, mass=900, keep_origin=True)
    (note,) = [each for each in s.notes(hull) if each.label == "Make Guide"]
    s.press(note)
    log = b.voyage(hull, 90)
    assert log[:, :2] == approx(wanted[:, :2], abs=0.3) and log[6:, 3] == approx(
        wanted[6:, 3], abs=2
    )
    assert np.ptp(log[24:, 2]) > 0.05 and not s.notes(hull)
    ww.remove()
    assert b.voyage(hull, 90) == approx(wanted, abs=1e-3)
    assert "Launch Guide" not in bpy.data.objects


def test_a_guide_that_jumps_is_caught_up_with_and_gets_a_note():
    s.water()
    boat, guide = b.afloat(), s.empty(name="Lead")
    s.key(guide, "location", {1: (0, 0, 0), 10: (1e4, 0, 0), 20: (6, 0, 0)}, "CONSTANT")
    boat.waterworks.floater.guide = guide
    log = b.voyage(boat, 120)
    assert b.speeds(log).max() < 4.5 and log[-1, :2] == approx((6, 0), abs=0.05)
    assert '"Lead" jumps at frame 10' in s.notes(boat)[0].text


@pytest.mark.parametrize(
    ("path", "speed", "cause"),
    [
        (lambda: b.line((1, 1), (1, 1)).name, 3, '"Course" has no length'),
        (lambda: s.empty().name, 3, '"Empty" is an empty, and a path must be a curve'),
        (lambda: "Nothing", 3, 'no "Nothing" in the scene'),
        (lambda: b.circle().name, 0, "must be above 0"),
    ],
)
def test_a_path_that_leads_nowhere_is_refused(path, speed, cause):
    s.water()
    boat, name = b.afloat(), path()
    s.select(boat)
    before = s.inventory()
    with pytest.raises(RuntimeError, match=cause):
        ww.follow_path(path=name, speed=speed)
    assert s.inventory() == before


def test_an_edit_of_the_path_outdates_the_played_frames_and_a_bake(tmp_path):
    s.scene().frame_end = 30
    s.water(size=60, detail=32)
    boat, path = b.afloat(), b.line((0, 0), (99, 0))
    sent(boat, path)
    s.play(30)
    path.location.y = 0.5
    s.update()
    assert b.voyage(boat, 30)[-1, 1] == approx(0.5, abs=0.05)
    played = shots.rendered(25)
    ww.bake()
    s.reopen(tmp_path)
    shots.assert_same(on_a_farm(tmp_path / "shot.blend", 25), played)
    assert s.status() == "BAKED"
    compat.fcurves(bpy.data.objects["Launch Guide"].animation_data)[0].keyframe_points[1].co.x += 9
    assert s.status() == "STALE"


def test_keyed_thrust_drives_it_ahead_and_astern_and_leaves_a_wash():
    water = s.water(viewport_share=0.25, splash=0)
    boat = b.afloat(rotation_euler=(0, 0, np.pi / 2))
    s.key(boat.waterworks.floater, "thrust", {1: 900, 96: -900}, "CONSTANT")
    s.play(8)
    points, foam = r.foam(water)
    assert points[foam.argmax(), 1] < -1.5 and foam.max() > 0.3  # while it has hardly moved
    log = b.voyage(boat, 240)
    assert 1 < np.diff(log[:, 1])[90] * 24 < 3 and np.diff(log[:, 1])[-1] * 24 < -0.5
    assert abs(log[:, 0]).max() < 0.1


@pytest.mark.parametrize("rudder", [35, -35])
def test_the_rudder_turns_it_in_three_to_five_lengths(rudder):
    s.plain_water()
    boat = b.afloat()
    s.assign(boat.waterworks.floater, thrust=1500, rudder=np.radians(rudder))
    log = b.voyage(boat, 720)
    assert 3 < np.ptp(log[120:, 0]) / 4 < 5 and np.sign(log[:, 1].mean()) == np.sign(rudder)


@pytest.mark.long
@pytest.mark.parametrize(
    "froude",
    [
        0.19,
        s.missed(0.24, by="its residuary resistance is 1.10‰, and the tank's 0.91‰"),
        s.missed(0.34, by="its residuary resistance is 2.55‰, and the tank's 1.68‰"),
        0.41,
    ],
)
def test_a_ship_has_the_resistance_of_the_tank_test(froude):
    residuary, _ = experiments.ships_under_way()[froude]
    assert residuary == approx(experiments.RESIDUARY[froude], rel=0.2)


@pytest.mark.long
@pytest.mark.parametrize("froude", experiments.RESIDUARY)
def test_a_ship_turns_in_three_to_five_lengths(froude):
    assert 3 < experiments.ships_under_way()[froude][1] < 5
