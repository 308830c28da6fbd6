"""Vessels keep a volume: rows V1 to V6, through the operators."""

import bpy
import numpy as np
import pytest
from pytest import approx

import waterworks
from support import marks, renders, vessels
from support import scenes as s
from support.scenes import long, ww
from support.vessels import filled, shown_volume
from waterworks.physics.vessels import frames
from waterworks.scene.cache import fields, runs
from waterworks.scene.jet.effect import JETS
from waterworks.scene.shot import table

ML = 1e-6


def held(water):
    return water.waterworks.water.volume


def row(water):
    return fields.numbers_in(s.scene(), water.waterworks.water.vessel_field)


def contents(water):
    return frames.contents_in(row(water))


def calm(container, **arguments):
    """Without ripples, which take most of the time."""
    water = filled(container, **arguments)
    water.waterworks.water.ripples = 0
    return water


def tap(at, litres, diameter=0.02, **settings):
    speed = litres / 1000 / (np.pi * diameter**2 / 4)
    return s.jet(at, -90, diameter=diameter, speed=speed, **settings)


def tilt(obj, degrees, frames):
    s.key(obj, "rotation_euler", {frames[0]: (0, 0, 0), frames[1]: (0, np.radians(degrees), 0)})


def pour(poured="WATER", **settings):
    """Tips a full glass over an empty one, in half a second."""
    tilt(upper := vessels.tumbler(location=(0, 0, 0.15)), 70, (1, 13))
    lower = vessels.tumbler(radius=0.11, height=0.06, location=(0.17, 0, 0))
    waters = filled(upper, level=0.9), filled(lower, level=settings.pop("level", 0))
    s.assign(waters[0].waterworks.water, liquid=poured)
    s.assign(waters[1].waterworks.water, **settings)
    return waters


def sink():
    return s.box((0.4, 0.3, 0.15), offset=(0, 0, 0.075), lid=False, name="Sink")


def test_a_tap_fills_a_sink():
    water = filled(sink(), level=0)
    tap((0, 0, 0.25), 0.63)
    s.play(241)
    assert held(water) / 0.12 == approx(0.052, rel=0.03)
    top = s.world_vertices(water)[:, 2]
    assert np.median(top[top > 0.045]) == approx(0.052, rel=0.03)
    places = np.mgrid[-0.19:0.19:20j, -0.14:0.14:15j, 0.01:0.01:1j].reshape(3, -1).T
    assert waterworks.sample(s.scene(), places).depth.mean() == approx(0.052, rel=0.03)


def test_a_drain_settles_by_torricellis_law():
    water = calm(sink(), level=0.5)
    water.waterworks.water.drain = 2e-3
    below = calm(s.box((1, 1, 0.2), (0, 0, -0.4), lid=False), level=0)
    tap((0.1, 0, 0.25), 2, 0.04)
    s.scene().render.fps = 6
    s.play(180)
    assert held(water) / 0.12 == approx(1 / (2 * 9.81), rel=0.02)
    assert held(water) + held(below) == approx(0.009 + 0.002 * 179 / 6, rel=0.02)


@pytest.mark.parametrize("wall", [0, 0.01])
def test_a_full_vessel_spills_only_at_its_notch(wall):
    bowl = (
        vessels.tumbler(0.1, 0.1, wall) if wall else vessels.turned([(0, 0), (0.1, 0), (0.1, 0.1)])
    )
    for vertex in bowl.data.vertices:
        vertex.co.z -= 0.015 * (vertex.co.z > 0.09 and vertex.co.y > 0.097)
    water = calm(bowl, level=1)
    tap((0, 0, 0.2), 0.05, 0.008)
    s.play(48)
    spilt = frames.parcels_in(row(water))
    assert set(spilt["strand"]) - {frames.DROP} == {1}
    assert spilt["origin"][:, 1] == approx(0.1 + wall, abs=0.006)
    assert 10 * ML < spilt["flow"].max() < 50 * ML


def test_a_tilted_glass_pours_into_what_stands_below():
    tilt(glass := vessels.tumbler(location=(0, 0, 0.1)), 45, (1, 72))
    upper = filled(glass, level=0.9)
    lower = filled(vessels.tumbler(radius=0.07, height=0.05, location=(0.13, 0, 0)), level=0)
    seen = []
    s.play(200, each=lambda: seen.append(frames.parcels_in(row(upper)).copy()))
    assert held(upper) == approx(402 * ML, rel=0.03)
    assert held(lower) == approx(141 * ML, abs=0.03 * 402 * ML)
    assert held(upper) + held(lower) == approx(0.9 * 0.12 * np.pi * 0.04**2, rel=0.01)
    assert shown_volume(upper) == approx(402 * ML, rel=0.05)
    streams = [each[each["strand"] > 0] for each in seen]
    assert len({strand for each in streams for strand in each["strand"]}) == 1
    flows = [each["flow"].max() for each in streams[76:] if len(each)]
    assert flows[0] > 5 * flows[-1]
    assert any((each["strand"] == frames.DROP).sum() > 1 for each in seen[76 + len(flows) :])


def test_a_stream_that_meets_the_far_wall_runs_down_it_and_stays_in():
    tilt(vessels.tumbler(location=(0, 0, 0.3)), 50, (1, 25))
    upper = filled(bpy.data.objects["Tumbler"], level=0.9)
    lower = filled(vessels.tumbler(radius=0.06, height=0.3, location=(0.1, 0, 0)), level=0)
    before, (vessel_effect, *_) = held(upper), table.EFFECTS
    s.play(40)
    state = runs.run_of(s.scene(), vessel_effect, upper, 40).state
    landed = np.concatenate([each for frame, each in state.landed.items() if frame > 22])
    assert landed["place"][:, 0].max() > 0.15
    assert landed["place"][:, 2].max() < 0.03
    kept = (
        held(upper) + held(lower) + state.vessel.falling.volume + state.landed[40]["volume"].sum()
    )
    assert kept == approx(before, rel=0.01)


def slopes(water, last):
    found = []

    def measure(*_):
        x = water.matrix_world.translation.x
        heights = waterworks.sample(s.scene(), [(x + d, 0, 0.05) for d in (-0.02, 0.02)]).height
        found.append(np.diff(heights)[0] / 0.04)

    s.play(last, each=measure)
    return np.array(found)


def test_a_nudged_glass_sloshes_at_its_own_frequency():
    glass = vessels.tumbler(height=0.16)
    s.key(glass, "location", {3: (0, 0, 0), 6: (0.004, 0, 0)})
    tilts = slopes(filled(glass, level=0.625), 60)[8:]
    spectrum = abs(np.fft.rfft(tilts * np.hanning(len(tilts)), 4800))
    assert spectrum.argmax() * 24 / 4800 == approx(3.38, rel=0.02)


@pytest.mark.parametrize("fps", [24, 120])
def test_a_glass_that_stood_still_feels_a_sudden_start(fps):
    s.scene().render.fps, glass = fps, vessels.tumbler(height=0.16)
    s.key(glass, "location", {4: (0, 0, 0), 4 + fps: (0.1, 0, 0)})
    swing = 0.1 * 2 * np.pi * 3.38 / 9.81  # of a pendulum whose pivot takes on 0.1 m/s
    assert slopes(filled(glass, level=0.625), 4 + fps // 5).min() == approx(-swing, rel=0.2)


def test_a_carried_glass_leans():
    glass = vessels.tumbler(height=0.16)
    s.key(glass, "location", {frame: ((frame - 1) ** 2 / 576, 0, 0) for frame in range(1, 121)})
    water = filled(glass, level=0.625)
    assert np.degrees(np.arctan(slopes(water, 120)[-14:].mean())) == approx(-11.5, abs=0.2)
    x, _, z = (s.world_vertices(water) - s.position(glass)).T
    assert z[x < -0.039].max() - z[x > 0.039].max() == approx(0.08 * 2 / 9.81, abs=0.002)
    assert held(water) == approx(0.1 * np.pi * 0.04**2, rel=0.005)


def test_a_hard_shake_throws_some_over_the_rim():
    glass = vessels.tumbler()
    s.key(glass, "location", {f: (0.015 * np.sin(f * 0.85), 0, 0) for f in range(1, 25)})
    water, rising = filled(glass, level=0.8), []
    before = held(water)
    s.play(30, each=lambda: rising.extend(frames.parcels_in(row(water))["velocity"][:, 2]))
    assert 0.5 * before < held(water) < 0.98 * before
    assert max(rising) > 0.3


@pytest.mark.parametrize(("density", "share"), [(2500, 1), (917, 0.917), (500, 0.5)])
def test_the_level_rises_by_what_a_body_displaces(density, share):
    water = calm(vessels.tumbler(), level=0.5)
    s.floating(s.box((0.04, 0.04, 0.02), (0, 0, 0.075)), density=density)
    levels = s.play(120, each=lambda: waterworks.sample(s.scene(), [(0, 0.037, 0.03)]).height[0])
    rise = np.mean(levels[-24:]) - levels[0]
    assert rise == approx(share * 32 * ML / (np.pi * 0.04**2), abs=2.5e-4)
    assert held(water) == approx(0.06 * np.pi * 0.04**2, rel=0.01)


def test_an_upended_bottle_glugs_and_empties():
    tilt(bottle := vessels.bottle(location=(0, 0, 1)), 180, (1, 13))
    water, volumes = filled(bottle, level=0.75), []
    s.play(280, each=lambda: volumes.append(held(water)))
    flows = -np.diff(volumes)[24:120] * 24
    assert 6 < np.argmin(np.array(volumes) > 0) / 24 < 11
    assert flows.max() > 4 * flows.min() > 0
    assert 3 < abs(np.fft.rfft(flows - flows.mean())).argmax() / 4 < 7


@pytest.mark.parametrize(("tip", "has_a_lid"), [(0.1, False), (0.15, False), (0.11, True)])
def test_a_teapot_pours_from_the_tip_of_its_spout(tip, has_a_lid):
    degrees = 100 if has_a_lid else 30
    tilt(pot := vessels.teapot(tip, has_a_lid), degrees, (1, 25))
    water, seen = filled(pot, level=0.7), []
    s.play(36, each=lambda: seen.append(frames.parcels_in(row(water)).copy()))
    end = np.array(pot.matrix_world) @ (0.14, 0, tip, 1)
    assert len({strand for each in seen for strand in each["strand"]} - {frames.DROP}) == 1
    last = seen[-1][-1]
    assert last["origin"] == approx(end[:3], abs=0.005)
    heading = np.arctan2(tip - 0.03, 0.1) - np.radians(degrees)
    assert np.arctan2(last["velocity"][2], last["velocity"][0]) == approx(heading, abs=0.05)
    head = (np.array(water.matrix_world) @ (*contents(water)["centre"], 1))[2] - end[2]
    assert last["flow"] == approx(0.8 * np.pi * 0.008**2 * np.sqrt(2 * 9.81 * head), rel=0.12)


def test_a_spout_is_dry_while_its_inlet_is_in_the_air():
    water = calm(pot := vessels.teapot(0.11, has_a_lid=True), level=0.3)
    before, pot.rotation_euler.y = held(water), np.pi
    assert s.play(12, each=lambda: held(water)) == approx([before] * 12, rel=0.005)


def test_a_bar_across_a_tank_makes_no_spout():
    tank = sink()
    s.select(s.box((0.02, 0.3, 0.02), (0.04, 0, 0.14)), tank)
    bpy.context.view_layer.objects.active = tank
    bpy.ops.object.join()
    water = calm(tank, level=0)
    s.snow(precipitation="RAIN", rainfall=100, shelter=False, count=10)
    s.play(25)
    assert held(water) == approx(0.1 / 3600 * 0.38 * 0.3, rel=0.06)


@pytest.mark.parametrize(("radius", "aside", "holds"), [(0.043, 0, True), (0.043, 0.012, False)])
def test_a_domed_lid_seals_only_if_it_meets_the_rim_all_round(radius, aside, holds):
    water = filled(jar := vessels.tumbler(), level=0.5)
    before = held(water)
    vessels.turned([(radius, 0.12), (0.03, 0.14), (0, 0.15)], location=(aside, 0, 0)).parent = jar
    tilt(jar, 120, (1, 8))
    s.play(16)
    assert (held(water) > 0.99 * before) == holds


@pytest.mark.parametrize("stopper", ["cork", "lid", "table"])
def test_a_stopper_holds_it_all_in_until_it_is_taken_away(stopper):
    vessel = vessels.bottle() if stopper == "cork" else vessels.tumbler()
    water, top = filled(vessel, level=0.5), s.world_vertices(vessel)[:, 2].max()
    before = held(water)
    size = {"cork": (0.022, 0.022, 0.04), "lid": (0.1, 0.1, 0.002), "table": (2, 2, 0.05)}[stopper]
    place = -top - (size[2] / 2 if stopper != "cork" else 0)
    s.key(s.box(size), "location", {6: (0, 0, place), 7: (0, 0, place - 1)})
    vessel.rotation_euler.x = np.pi
    assert s.play(12, each=lambda: held(water))[:6] == approx([before] * 6, rel=0.01)
    assert held(water) < 0.98 * before and not s.notes(water)


def test_a_bake_is_stale_once_a_lid_is_moved_off():
    s.scene().frame_end, glass = 4, vessels.tumbler()
    filled(glass, level=0.5)
    lid = s.box((0.1, 0.1, 0.002), (0, 0, -0.1222))
    glass.rotation_euler.x = np.pi
    ww.bake()
    lid.location.z = -1
    s.update()
    assert s.status() == "STALE"


@pytest.mark.parametrize(("liquid", "drain"), [("WATER", 1e-6), ("WATER", 4e-5), ("OIL", 1e-6)])
def test_what_lands_on_a_table_splashes_unless_it_is_thick(liquid, drain):
    s.sheet()
    s.scene().render.fps = 60
    water = calm(vessels.tumbler(location=(0, 0, 0.4)), level=0.5)
    s.assign(water.waterworks.water, liquid=liquid, drain=drain)
    s.play(20)

    def beside_its_fall():
        points = renders.probe()[water.name].loose["position"]
        return points[(np.hypot(*points.T[:2]) > 0.012) & (points[:, 2] < 0.3)]

    splash = np.vstack(s.play(28, 21, each=beside_its_fall))
    assert (len(splash) > 1000) == (liquid == "WATER") == (len(splash) > 0)
    assert ((splash[:, 2] > -0.002) & (splash[:, 2] < 0.08)).all()


def test_a_drips_splash_stays_in_the_glass_that_it_falls_into():
    water = calm(vessels.tumbler(location=(0, 0, 0.6)), level=0.5)
    water.waterworks.water.drain = 1e-6
    calm(vessels.tumbler(radius=0.025), level=0.3)
    s.play(12)
    splash = np.vstack(s.play(20, 13, each=lambda: renders.probe()[water.name].loose["position"]))
    assert 0.015 < np.hypot(*splash.T[:2]).max() < 0.026


def test_what_is_dipped_is_stained_by_the_mixture():
    _, lower = pour("RED_WINE", level=0.4)
    spoon = s.box((0.01, 0.01, 0.05))
    s.key(spoon, "location", {30: (0.2, 0.07, 0.2), 33: (0.2, 0.07, 0.035), 36: (0.2, 0.07, 0.2)})
    film = marks.film_on(spoon, drips=0)
    s.play(36)
    shown = renders.probe()[film.name].mesh
    stain = shown["ww_absorbed"][shown["ww_wet"] > 0.5].max(axis=0)
    assert stain == approx(contents(lower)["absorbed"], rel=0.05) and stain[1] > 50


@pytest.mark.parametrize("fill_first", [True, long(False)])
def test_a_hosed_bucket_settles_and_sinks(fill_first):
    s.plain_water()
    bucket = vessels.tumbler(0.15, 0.16, 0.004, location=(0, 0, -0.02))
    water = filled(bucket, level=0) if fill_first else None
    s.floating(bucket).waterworks.floater.mass = 1.6
    water = water or filled(bucket, level=0)
    tap((0, 0, 0.4), 1.5, 0.04)
    s.play(72)
    draft = s.draft(bucket) - 0.154 * np.sin(np.radians(s.tilt(bucket)))
    assert held(water) == approx(0.0015 * 68 / 24, rel=0.04)
    assert 1000 * draft * np.pi * 0.154**2 == approx(1.6 + 1000 * held(water), rel=0.08)
    s.play(250, 73)
    assert s.position(bucket)[2] < -0.25


def test_three_tiers_keep_all_that_one_jet_gives():
    sizes = (0.08, 0.02, 0.5), (0.2, 0.01, 0.3), (0.5, 0.1, 0)
    tiers = [calm(vessels.tumbler(r, h, location=(0, 0, z)), level=0) for r, h, z in sizes]
    jet = tap((0, 0, 0.6), 1, 0.03)
    s.key(jet.waterworks.jet, "emit", {1: True, 73: False})
    s.play(144)
    given = runs.run_of(s.scene(), JETS, jet, 144).state.recording.all_packets()["mass"].sum()
    assert given == approx(3, rel=0.02)
    assert sum(map(held, tiers)) == approx(given / 1000, rel=0.01)
    assert held(tiers[0]) == approx(0.02 * np.pi * 0.08**2, rel=0.05)
    assert held(tiers[2]) > 0.001


def test_rain_fills_what_stands_in_the_open():
    open_one, sheltered = (calm(vessels.tumbler(location=(x, 0, 0)), level=0) for x in (0, 9))
    s.box((4, 4, 0.1), (9, 0, 0.5))
    s.snow(precipitation="RAIN", rainfall=100, shelter=True, count=10)
    s.play(25)
    assert held(open_one) == approx(0.1 / 3600 * np.pi * 0.04**2, rel=0.02)
    assert held(sheltered) == 0


def test_a_keyed_level_rules_whatever_comes_in():
    glass = vessels.tumbler()
    water = calm(glass, level=0.2)
    water.waterworks.water.liquid = "MUD"
    s.key(water.waterworks.water, "level", {1: 0.2, 13: 0.5})
    tap((0, 0, 0.3), 0.3)
    s.play(24)
    assert held(water) == approx(0.06 * np.pi * 0.04**2, rel=0.01)
    x, y, z = s.world_vertices(water).T
    assert np.median(z[(z > 0.03) & (np.hypot(x, y) < 0.035)]) == approx(0.06, abs=0.001)


def test_a_bone_pours_and_so_does_a_glass_that_falls_over():
    bpy.ops.object.armature_add()
    rig, glass = bpy.context.object, vessels.tumbler(rotation_euler=(-np.pi / 2, 0, 0))
    s.assign(glass, parent=rig, parent_type="BONE", parent_bone=rig.pose.bones[0].name)
    s.key(
        s.assign(rig.pose.bones[0], rotation_mode="XYZ"),
        "rotation_euler",
        {1: (0, 0, 0), 24: (2, 0, 0)},
    )
    s.rigid(s.box((1, 1, 0.1), (3, 0, -0.05)), type="PASSIVE")
    falling = s.rigid(vessels.tumbler(location=(3, 0, 0.06), rotation_euler=(1.3, 0, 0)))
    s.update()
    waters = filled(glass), filled(falling)
    before = np.array(list(map(held, waters)))
    s.play(48)
    assert (list(map(held, waters)) < before * (0.01, 0.3)).all()


def test_a_bottle_that_is_filled_while_tipped_holds_it_all_when_stood_up():
    bottle = vessels.bottle(rotation_euler=(0, 1.2, 0))
    water = filled(bottle, level=0.5)
    tipped = held(water)
    bottle.rotation_euler.y = 0
    assert held(water) == approx(tipped, rel=0.005) == approx(0.146 * np.pi * 0.035**2, rel=0.01)


def test_milk_clouds_coffee_by_volume():
    milk, coffee = pour("MILK", liquid="COFFEE", level=0.5)
    s.update()
    before, black, white = held(coffee), contents(coffee).copy(), contents(milk).copy()
    s.play(36)
    share = 1 - before / held(coffee)
    assert share > 0.2
    for name in ("absorbed", "scattered"):
        assert contents(coffee)[name] == approx(
            black[name] + (white[name] - black[name]) * share, rel=1e-3
        )


def test_a_jet_brings_its_liquid_and_beer_grows_a_head():
    glasses = {
        n: vessels.tumbler(location=(x, 0, 0)) for x, n in enumerate(("BEER", "COLA", "OIL"))
    }
    waters = {name: calm(glass, level=0) for name, glass in glasses.items()}
    jets = {n: tap((x, 0, 0.25), 0.15, 0.012, liquid=n) for x, n in enumerate(glasses)}
    for jet in jets.values():
        s.key(jet.waterworks.jet, "emit", {1: True, 36: False})
    s.play(144)
    beer, cola, oil = map(contents, waters.values())
    assert beer["froth"] > 0.012 > 0.002 > cola["froth"] > oil["froth"] == 0
    assert (beer["fizz"], cola["fizz"], oil["is_dyed"]) == approx((0.5, 1, 1))
    assert s.world_vertices(waters["BEER"])[:, 2].max() > beer["depth"] + beer["froth"]


def test_oil_makes_no_spray():
    s.sheet()
    jets = [s.jet((x, 0, 1), -90, splash=1, liquid=name) for x, name in ((0, "WATER"), (20, "OIL"))]
    s.play(24)
    drops = renders.probe()
    water, oil = (
        len(drops[each.waterworks.jet.stream.name].dots.get("position", ())) for each in jets
    )
    assert water > 1000 > 10 > oil


@pytest.mark.parametrize("is_caught", [True, False])
def test_wine_stains_the_table_only_if_it_misses_the_glass(is_caught):
    _, lower = pour("RED_WINE")
    lower.parent.location.y = 0 if is_caught else 1
    s.select(s.box((1, 0.5, 0.02), (0, 0, -0.015)))
    ww.add_wetness()
    film = bpy.context.object
    s.play(20)
    x, y, _ = s.world_vertices(film).T
    assert ((abs(x - 0.16) < 0.05) & (abs(y) < 0.05)).any() != is_caught


def test_a_preset_of_water_makes_it_water_again():
    own = s.assign(filled(vessels.tumbler()).waterworks.water, liquid="OIL")
    assert (own.density, own.viscosity) == approx((915, 0.08))
    ww.apply_preset(preset="POOL")
    assert (own.liquid, own.density, own.clarity) == ("WATER", 1000, 25)


def test_it_scrubs_exactly_and_bakes_as_it_played(tmp_path):
    s.scene().frame_end = 24
    names, played = [each.name for each in pour("RED_WINE")], {}

    def shown():
        return [row(bpy.data.objects[name]).tobytes() for name in names]

    s.play(24, each=lambda: played.update({s.scene().frame_current: shown()}))
    for frame in (9, 20, 14):
        s.scene().frame_set(frame)
        assert shown() == played[frame]
    live = [s.world_vertices(bpy.data.objects[name]) for name in names]
    ww.bake()
    s.reopen(tmp_path)
    s.scene().frame_set(14)
    assert (shown(), s.status()) == (played[14], "BAKED")
    for name, points in zip(names, live, strict=True):
        assert s.world_vertices(bpy.data.objects[name]) == approx(points, abs=1e-6)
    bpy.data.objects[names[0]].waterworks.water.color = (0, 0.1, 0)
    assert s.status() == "STALE"


def test_what_a_jet_has_filled_scrubs_exactly_also_after_an_edit():
    water, jet = filled(vessels.tumbler(), level=0.2), tap((0, 0, 0.3), 0.1, 0.01)
    for place in (0, 0.01):
        jet.location.x = place
        played = s.play(16, each=lambda: held(water))
        s.scene().frame_set(11)
        assert held(water) == played[10] > played[0] + 10 * ML
        assert not s.notes(water)


def test_an_edit_upstream_reaches_the_vessel_below():
    upper, lower = pour()
    s.play(30)
    before = held(lower)
    upper.waterworks.water.level = 0.6
    assert held(lower) != before
    s.play(30)
    assert 100 * ML < held(lower) < before - 100 * ML


def test_one_that_stands_still_has_no_state():
    water = filled(vessels.tumbler(), level=0.5)
    s.play(5)
    assert len(row(water)) == 0
    assert held(water) == approx(0.06 * np.pi * 0.04**2, rel=0.005)


@pytest.mark.parametrize(
    ("name", "keys", "kept"),
    [
        ("location", {3: (0, 0, 0), 4: (50, -20, 3)}, 1),
        ("rotation_euler", {3: (0, 0, 0), 12: (0, 0, 40)}, 1),
        ("scale", {3: (1, 1, 1), 4: (0, 0, 0), 8: (0, 0, 0), 9: (1, 1, 1)}, 1),
        ("scale", {3: (1, 1, 1), 12: (2, 2, 2)}, 8),
        ("rotation_euler", {3: (0, 0, 0), 4: (np.pi, 0, 0)}, 0),
    ],
)
def test_wild_motion_gives_a_sane_result(name, keys, kept):
    s.key(glass := vessels.tumbler(), name, keys)
    water = filled(glass, level=0.5)
    before = held(water)
    s.play(24, each=lambda: np.isfinite(s.world_vertices(water)).all() or pytest.fail())
    assert held(water) == approx(before * kept, rel=0.005)


def test_a_vessel_that_can_hold_nothing_is_named():
    water = filled(glass := vessels.tumbler())
    glass.rotation_euler.x = np.pi
    assert held(water) == 0
    assert '"Tumbler" starts upside down' in s.notes(water)[0].text
    glass.scale = 0, 0, 0
    s.update()
    assert '"Tumbler" has no size' in s.notes(water)[0].text


def test_remove_leaves_nothing():
    glasses = [each.parent for each in pour("BEER")]
    s.play(14)
    s.select(*glasses)
    ww.remove()
    assert set(bpy.data.objects) == set(glasses)
    assert not (bpy.data.node_groups or bpy.data.materials.get("Liquid"))
