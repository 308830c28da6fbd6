"""Foam, air, bubbles, and spray among solids, through the operators."""

import math
from unittest import mock

import bpy
import numpy as np
import pytest
from pytest import approx

import waterworks
from support import boats, marks, renders, vessels
from support import ripples as r
from support import scenes as s
from support.scenes import ww
from waterworks.physics.ripples import spray
from waterworks.physics.ripples.spray import MAX_POINTS, Form
from waterworks.physics.water.field import Channel, summed, tiles_in
from waterworks.scene.cache import fields, runs


def channel(water, which, x, y):
    frame = fields.numbers_in(s.scene(), water.waterworks.water.field)
    return summed(tiles_in(frame, which), np.array(np.broadcast_arrays(x, y), float))[0]


def thrown(water):
    both = r.droplets(water), r.surface_dots(water, Form.SHEET, Form.COLUMN)
    return np.vstack([each["position"] for each in both])


def tube(radius, height, **properties):
    profile = [
        (0, 0),
        (radius, 0),
        (radius, height),
        (0.97 * radius, height),
        (0.97 * radius, 0.005),
    ]
    return vessels.turned([*profile, (0, 0.005)], **properties)


@pytest.mark.parametrize(("aside", "level"), [(0, 0), (0.02, 0.3)])
def test_a_taps_splash_stays_in_a_tall_glass(aside, level):
    glass = tube(0.04, 0.2)
    vessels.filled(glass, level=level) if level else None
    s.jet((aside, 0, 0.35), -90)
    ww.apply_preset(preset="TAP")
    s.play(14)
    points = renders.probe()["Jet Water"].points
    assert (np.hypot(*(points[:, :2] - (aside, 0)).T) > 0.012).sum() > 20  # it does splash
    assert np.hypot(*points[:, :2].T).max() < 0.0405


@pytest.mark.parametrize("is_round", [False, s.long(True)])
def test_a_crates_spray_stays_in_a_narrow_tank_and_wets_it(is_round):
    tank = tube(0.7, 6) if is_round else s.box((1.2, 1.2, 6), (0, 0, 3), lid=False)
    water = vessels.filled(tank, level=0.15)
    film = marks.film_on(tank, detail=0.05)
    s.floating(s.box((0.4, 0.4, 0.3), (0.3, 0, 1.8)), density=700)
    points = np.vstack(s.play(22, each=lambda: thrown(water)))
    out = np.hypot(*points[:, :2].T) / 0.68 if is_round else abs(points[:, :2]).max(axis=1) / 0.6
    assert 0.95 < out.max() < 1.001 and points[:, 2].max() > 1.3
    places, wet = marks.read(film)
    assert places[wet > 0.3, 2].max() > 1.05  # the water is at 0.9


def test_spray_flies_over_a_low_wall_and_not_through_a_high_one():
    water = r.water()
    s.box((0.1, 20, 0.3), (-1, 0, 0), "Kerb"), s.box((0.1, 20, 20), (1, 0, 0), "Wall")
    s.floating(s.box((0.8, 0.8, 0.8), (0, 0, 3.4)), density=700)
    s.play(36)
    x = thrown(water)[:, 0]
    assert x.min() < -1.3 and 0.85 < x.max() < 0.951


@pytest.mark.parametrize("turn", [0, 0.26, s.long(0.4)])
def test_a_pile_stops_the_spray_that_meets_it_and_no_more_and_is_wetted(turn):
    water, way = r.water(), np.array([math.cos(turn), math.sin(turn)])
    film = marks.film_on(s.box((0.2, 0.2, 12), (*1.3 * way, 0), "Pile"), detail=0.05)
    s.floating(s.box((0.8, 0.8, 0.8), (0, 0, 3.4)), density=700)
    plan = np.vstack(s.play(40, each=lambda: thrown(water)))[:, :2]
    assert abs(plan - 1.3 * way).max(axis=1).min() > 0.1
    far = plan[np.hypot(*plan.T) > 1.8]
    aside = (np.arctan2(far[:, 1], far[:, 0]) - turn + math.pi) % math.tau - math.pi
    assert ((aside > 0.25) & (aside < 0.45)).any() and ((aside < -0.25) & (aside > -0.45)).any()
    places, wet = marks.read(film)
    assert places[wet > 0.3, 2].max() > 0.3


def test_spray_that_clears_a_tubs_rim_falls_to_the_floor_and_wets_it():
    film = marks.film_on(s.sheet(8, (0, 0, -0.001), "Floor"), detail=0.05)
    water = vessels.filled(s.box((1, 1, 0.8), (0, 0, 0.4), lid=False), level=0.9)
    s.floating(s.box((0.4, 0.4, 0.3), (0, 0, 2.4)), density=700)
    points = np.vstack(s.play(44, each=lambda: r.droplets(water)["position"]))
    heights = points[abs(points[:, :2]).max(axis=1) > 0.6, 2]
    assert -0.03 < heights.min() < 0.1
    assert marks.read(film)[1].max() > 0.3


def test_no_drop_goes_through_a_jetty_that_is_lowered_after_the_splash_has_played():
    water, deck = r.water(), s.box((4, 8, 0.1), (2.9, 0, 5), "Deck")
    s.floating(s.box((0.8, 0.8, 0.8), (0, 0, 3.4)), density=700)

    def crossings(height):
        """Of the drops' paths with the deck's plane, within its outline."""
        s.play(22)
        crown = r.pieces(water, Form.SHEET)
        count = 0
        for _ in range(60):
            before = spray.droplets(crown, crown["drops"] / 5)[1]
            crown["age"] += 0.02
            after = spray.droplets(crown, crown["drops"] / 5)[1]
            (x, _, z), earlier = after["position"].T, before["position"][:, 2]
            is_through = (z - height) * (earlier - height) < 0
            count += (is_through & (x > 0.95) & (after["radius"] > 0)).sum()
        return count

    assert crossings(0.7) > 300
    deck.location.z = 0.7
    s.update()
    assert crossings(0.7) == 0
    s.play(30, first=23)
    assert (r.droplets(water)["position"][:, 2] > 0.8).any()  # on the open side


def test_a_bows_spray_stays_outside_its_flared_hull():
    water, plan = r.water(size=60), [(-3, -1), (1.2, -1), (3, 0), (1.2, 1), (-3, 1)]
    points = [(x * grow, y * grow, z) for z, grow in ((-0.4, 0.8), (0.8, 1)) for x, y in plan]
    sides = [(i, (i + 1) % 5, (i + 1) % 5 + 5, i + 5) for i in range(5)]
    hull = s.mesh("Hull", points, [(4, 3, 2, 1, 0), (5, 6, 7, 8, 9), *sides])
    s.key(hull, "location", {1: (0, 0, 0), 25: (7, 0, 0)})
    s.play(24)
    x, y, z = (thrown(water) - hull.location).T
    grow = np.interp(z, (-0.4, 0.8), (0.8, 1))
    inside = np.minimum.reduce(
        [grow - abs(y), (3 * grow - x) / 1.8 - abs(y), x + 3 * grow, 0.8 - z]
    )
    assert (z > 0.3).sum() > 500 and inside.max() < 0.02


@pytest.mark.long
def test_a_boat_leaves_a_v_of_white_crests_and_a_trail_of_air_that_outlasts_them():
    sea, boat = s.sea(wind_speed=0), boats.afloat()
    ww.follow_path(path=boats.line((0, 0), (200, 0)).name, speed=6)
    s.play(170)
    x, across = s.position(boat)[0], np.linspace(-12, 12, 97)
    foam = np.array([channel(sea, Channel.FOAM, x - aft, across) for aft in np.arange(4, 14, 0.5)])
    assert min(foam[:, across < -2].max(), foam[:, across > 2].max()) > 0.25
    for aft, out in ((0, 1.8), (3, 3.2)):  # the V starts at the bow, and opens by 15° to 35°
        beside = channel(sea, Channel.FOAM, x - aft, across)
        for side in (-1, 1):
            rows = np.flatnonzero(side * across > 1)
            crest = rows[beside[rows].argmax()]
            assert beside[crest] > 0.4 and abs(across[crest]) == approx(out, abs=0.8)
    assert (foam[:, abs(across) < 4] > 0.7).mean() < 0.1  # and it is no slab
    air, foam = (channel(sea, each, x - 30, across) for each in (Channel.AIR, Channel.FOAM))
    assert abs(across[air.argmax()]) < 2 and air.max() > max(0.15, foam.max())
    assert foam[abs(across) > 4].max() < 0.15  # the crests are white no more


@pytest.mark.long
def test_foam_drifts_with_the_current_and_lasts_longer_on_the_sea():
    def patches(density):
        s.reset()
        water, stone = r.water(current=(0.5, 0, 0), splash=0, density=density), s.sphere(0.5)
        s.key(stone, "location", {1: (0, 0, 0.4), 25: (0, 0, -4)})
        stone.keyframe_insert("hide_viewport", frame=24)
        s.key(stone, "hide_viewport", {25: True})
        x, y = np.mgrid[-3:6:0.05, -3:3:0.05].reshape(2, -1)
        for first, last in ((1, 36), (37, 84)):
            s.play(last, first)
            foam = channel(water, Channel.FOAM, x, y)
            yield foam.sum(), foam @ x / foam.sum()

    (fresh, here), (fresh_later, there) = patches(1000)
    (salt, _), (salt_later, _) = patches(1025)
    assert there - here == approx(1, abs=0.15)
    assert 1 > salt_later / salt > 1.15 * fresh_later / fresh


def test_white_water_behind_a_rock_has_height_and_froth_that_stays_on_its_side_of_a_wall():
    water = r.water(size=12, current=(2.2, 0, 0))
    s.sphere(0.9), s.box((40, 0.05, 2), (0, 0.6, 0), "Wall")
    froth = np.vstack(s.play(40, each=lambda: r.droplets(water, Form.FROTH)["position"]))
    assert len(froth) > 10_000 and froth[:, 1].max() < 0.575
    assert np.linalg.norm(froth, axis=1).min() > 0.45
    mesh = renders.probe()[water.name].mesh
    runs.forget(s.scene())
    with mock.patch("waterworks.physics.ripples.froth.heap"):
        s.play(40)
    over = mesh["position"][:, 2] - waterworks.sample(s.scene(), mesh["position"]).height
    is_thick = mesh["ww_foam"] > 0.4
    assert over[is_thick].mean() > 0.01 and over[is_thick].std() > 0.005
    assert np.nanmax(abs(over[mesh["ww_foam"] == 0])) < 0.002


@pytest.mark.long
def test_bubbles_stay_under_a_rough_sea():
    water, stone = r.water(size=40, wave_height=1.2, wavelength=14), s.sphere(0.5)
    s.key(stone, "location", {1: (0, 0, 2), 25: (0, 0, -4)})

    def highest():
        points = r.droplets(water, Form.BUBBLES)["position"]
        return (points[:, 2] - waterworks.sample(s.scene(), points).height).max(initial=-1)

    assert -0.1 < max(s.play(80, each=highest)) < 0.35


def air_in(water):
    """The rendered vertices of its cavities."""
    mesh = renders.probe()[water.name].instanced
    return mesh["position"][mesh["ww_air"] > 0.5] if "ww_air" in mesh else np.empty((0, 3))


@pytest.mark.parametrize(("radius", "speed", "fps"), [(0.012, 1.5, 240), (0.15, 6, 60)])
def test_a_keyed_bodys_cavity_pinches_off_at_duclauxs_time(radius, speed, fps):
    s.scene().render.fps = fps
    water, ball = r.water(size=40 * radius, detail=16), s.sphere(2 * radius)
    s.key(ball, "location", {2: (0, 0, radius), 2 + fps: (0, 0, radius - speed)})
    s.update()
    known = 2.06 * math.sqrt(radius / 9.81)

    def neck(share):
        s.play(2 + round(share * known * fps))
        x, y, z = air_in(water).T
        girths = np.hypot(x, y)[abs(z / z.min() - 0.55) < 0.1]
        return girths.min() if len(girths) else 0

    assert neck(0.75) > 0.4 * radius and neck(1.25) < 0.02 * radius
    assert len(r.pieces(water, Form.COLUMN)) == 1 and len(r.droplets(water, Form.BUBBLES)["radius"])


def test_an_ice_cube_throws_a_small_clear_crown_and_its_bubbles_stay_in_the_glass():
    s.scene().render.fps = 120
    water = vessels.filled(tube(0.035, 0.1), level=0.8)
    s.floating(s.box((0.02,) * 3, (0, 0, 0.19)), density=917)
    s.play(24)
    mesh = renders.probe()[water.name].instanced
    is_crown = mesh["ww_air"] < 0.5
    assert 0.005 < mesh["position"][is_crown, 2].max() - 0.081 < 0.03
    assert mesh["ww_froth"][is_crown].max() < 0.05 and not mesh.get("ww_sheet", np.zeros(1)).any()
    s.play(44, first=25)
    bubbles = r.droplets(water, Form.BUBBLES)["position"]
    assert len(bubbles) > 5 and np.hypot(*bubbles[:, :2].T).max() < 0.034
    assert bubbles[:, 2].min() > 0.005 and bubbles[:, 2].max() < 0.082


def test_a_crates_crown_is_uneven_and_leans_to_its_raised_side():
    def rises(roll):
        s.reset()
        water = r.water()
        s.floating(s.box((1, 1, 1), (0, 0, 3.5), rotation_euler=(roll, 0, 0)), density=700)
        s.play(22)
        crown = r.pieces(water, Form.SHEET)
        return crown["velocity"][:, 2], crown["origin"][:, 1] > 0

    (level, _), (tilted, is_raised) = rises(0), rises(0.3)
    assert level.max() > 1.5 * level.min()
    assert tilted[is_raised].mean() > 1.2 * tilted[~is_raised].mean()


def test_an_arm_that_slaps_the_water_splashes_where_it_lands():
    water, arm = r.water(), s.box((2, 0.3, 0.1), (0, 0, -0.1), offset=(0.9, 0, 0))
    s.key(arm, "rotation_euler", {1: (0, -1.2, 0), 6: (0, -1.2, 0), 12: (0, 0.4, 0)})
    s.play(12)
    crowns = r.pieces(water, Form.SHEET)
    crowns = crowns[crowns["slowing"] > 0]
    assert len(crowns) and crowns["origin"][:, 0].max() > 1


def waterfall(preroll):
    water = r.water(size=12, depth=3)
    s.jet((0, 0, 2.5), 0)
    ww.apply_preset(preset="WATERFALL")
    s.assign(bpy.context.object.waterworks.jet, preroll=preroll, drop_rate=100)
    s.play(1)
    return water


def test_a_waterfall_with_a_preroll_opens_with_foam_bubbles_and_mist():
    water = waterfall(preroll=3)
    line = np.column_stack([np.linspace(0, 3, 40), np.zeros((40, 2))])
    assert waterworks.sample(s.scene(), line).foam.max() > 0.2
    bubbles, mist = (r.droplets(water, each) for each in (Form.BUBBLES, Form.MIST))
    assert -3 < bubbles["position"][:, 2].min() < -0.5 and bubbles["position"][:, 2].max() < 0.05
    assert np.median(bubbles["velocity"][:, 2]) == approx(0.2, abs=0.1)
    assert len(mist["radius"]) > 5000 and 0.05 < mist["position"][:, 2].mean() < 1
    s.reset()
    assert len(r.pieces(waterfall(preroll=0))) == 0


@pytest.mark.long
def test_spray_keeps_to_its_budget_and_a_far_splash_is_cheap():
    water = r.water(splash=4, detail=8)
    s.floating(*(s.box((1, 1, 1), (x, 0, 3.5)) for x in (-2, 2)), density=700)
    camera, counts = s.camera((0, -4, 1)), []
    s.play(30)
    for distance in (4, 100, 800):
        camera.location.y = -distance
        s.update()
        counts.append(len(renders.probe()["Water"].dots["radius"]))
    assert r.pieces(water)["drops"].sum() > 2 * MAX_POINTS
    assert MAX_POINTS >= counts[0] > 0.5 * MAX_POINTS and counts[0] > counts[1] > 8 * counts[2]


@pytest.mark.long
def test_a_fast_boat_exports_in_under_forty_megabytes_a_frame(tmp_path):
    s.scene().frame_end = 40
    s.camera((5, -15, 3))
    s.sea(wind_speed=2.4), boats.afloat()
    ww.follow_path(path=boats.line((0, 0), (200, 0)).name, speed=6)
    ww.bake()
    s.scene().frame_start = 39
    ww.export(filepath=str(path := tmp_path / "wake.abc"))
    assert 2 < path.stat().st_size / 2e6 < 40
