"""Drops on surfaces: beads, runners, drips, and the stain of a liquid."""

import math

import bpy
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from support import marks, processes, renders, shots
from support import scenes as s
from support.marks import film_on
from support.scenes import ww
from waterworks.formula.numeric import run
from waterworks.physics import crowns
from waterworks.physics.arrays import unit
from waterworks.physics.impacts import ImpactKind, id_of
from waterworks.physics.liquids import Liquid
from waterworks.physics.wetness import beads, drips, outlets
from waterworks.properties.liquid import liquid_of
from waterworks.scene.shot import table

seeds = st.integers(0, 1 << 30)


def pane(kind="ShaderNodeBsdfGlass", thick=False, **settings):
    """20 cm wide, 30 cm from the lens, and rained on from behind."""
    upright = {"rotation_euler": (math.pi / 2, 0, 0)}
    obj = s.box((0.2, 0.004, 0.2)) if thick else s.sheet(0.2, name="Pane", **upright)
    s.camera((0, -0.3, 0), lens=70)
    marks.rain(count=0, wind=(0, -4, 0), rainfall=20, shelter=False)
    film = film_on(s.shaded(obj, kind) if kind else obj, rain_before=60, drips=0, **settings)
    s.scene().frame_set(1)
    return film


def domes(film):
    """The tops of the beads that a render gets as geometry, and their radii."""
    found = renders.probe()[film.name].shore  # which is any instance that is wet
    tops = np.linalg.norm(found["ww_chart"][:, :2], axis=1) < 1e-3 if found else []
    return (found["position"][tops], found["ww_size"][tops]) if found else (np.zeros((0, 3)), [])


def drops(film):
    return renders.probe()[film.name].dots


def landed():
    fps = s.scene().render.fps
    frame = s.scene().frame_current
    found = table.impacts_between(s.scene(), (frame - 1) / fps, frame / fps)
    return found[found["kind"] == ImpactKind.SPRAY]


def eaves(**settings):
    """A roof of 1 m² in plan, whose lower edge is at y = −0.5 and z = 2."""
    corners = [(-0.5, -0.5, 2), (0.5, -0.5, 2), (0.5, 0.5, 2.5), (-0.5, 0.5, 2.5)]
    rain = marks.rain(count=0, wind=(0, 0, 0), rainfall=18)
    return film_on(s.mesh("Roof", corners, [(0, 1, 2, 3)]), rain_before=60, **settings), rain


@given(seeds)
def test_two_beads_grow_and_merge_without_losing_water_or_leaving_their_cell(seed):
    luck, more = np.random.default_rng(seed).random((2, 1, 3))
    pair = run(beads.pair_of_beads, luck, more, np.linspace(0, 0.999, 90))
    centres, radii = (
        np.array([pair[f"{each}.{name}"] for each in ("first", "second")])
        for name in ("centre", "radius")
    )
    volume = (radii**3).sum(axis=0)
    gains = np.diff(volume)
    assert gains[abs(gains) > 1e-9] == approx(volume[0], rel=1e-3)  # one drop at a time
    middle = (centres * radii[..., None] ** 3).sum(axis=0) / volume[:, None]
    assert np.ptp(middle, axis=0).max() < 1e-6
    assert (abs(centres).max(axis=2) + radii).max() <= 0.5
    is_apart = radii[1] > 0
    assert (np.linalg.norm(centres[0] - centres[1], axis=1) >= radii.sum(axis=0))[is_apart].all()
    assert radii.max() * beads.CELLS[0] <= 0.002 + 1e-9


@given(seeds)
def test_a_runner_is_over_4_mm_only_goes_down_and_clears_its_path(seed):
    luck = np.random.default_rng(seed).random(3)
    runner = run(beads.last_runner, 0.0, np.linspace(0, 40, 2000), luck)
    gone = np.diff(runner["behind"])[np.diff(runner["number"]) == 0]
    assert gone.min() > -1e-6 and gone.max() > 1.5 * gone.mean() > 0
    radius = run(beads.runner_radius, 0.5 * luck[0], 1.0)
    assert 0.004 <= 2 * radius < 0.007
    just_by = {k: v[(runner["behind"] > 0) & (runner["behind"] < 0.05)] for k, v in runner.items()}
    assert [run(beads.spared, aside, just_by, radius).mean() for aside in (0.0, 0.01)] == [0, 1]


@given(seeds)
def test_what_runs_off_is_what_drips_and_is_the_same_mixture(seed):
    chance = np.random.default_rng(seed)
    places, points = chance.random((9, 3)), 1 + chance.random((5, 3))
    volumes, liquids = chance.random(5) * 1e-5, chance.random((5, len(Liquid)))
    runoff = drips.Runoff(len(places), 4)
    runoff.add(outlets.shares_of(places, points), volumes, liquids)
    fell = drips.all_of([runoff.step(step / 12, 1 / 12) for step in range(60)])["impact"]
    left = runoff.held.sum(axis=(0, 1))
    assert fell["volume"].sum() + left[0] == approx(volumes.sum())
    assert fell["volume"] @ fell["liquid"] + left[1:] == approx(volumes @ liquids)
    assert left[0] < 1.5 * drips.VOLUME * len(places)


@pytest.mark.parametrize("thick", [False, True])
def test_beads_and_their_runners_refract_what_is_behind_a_pane(thick):
    film = pane(thick=thick)
    # All that the lens sees through dry glass is black. Only bent rays find the light.
    s.shaded(s.box((9, 0.01, 9), (0, 1.2, 0), "Light"), "ShaderNodeEmission")
    s.shaded(s.box((0.9, 0.01, 0.55), (0, 1, 0), "Card"), "ShaderNodeHoldout")
    lit = []
    for frame in (1, 7):
        s.scene().frame_set(frame)
        lit.append(renders.picture(size=(160, 90), samples=1)[..., 1] > 0.3)
    assert 0.01 < lit[0].mean() < 0.3
    assert 0 < (lit[0] != lit[1]).sum() < lit[0].sum()
    film.waterworks.wetness.beads = 0
    assert (renders.picture(size=(160, 90), samples=1)[..., 1] > 0.3).mean() < 0.002


@pytest.mark.parametrize("degrees", [0, 90, 180])
def test_runners_go_down_however_the_pane_has_turned(degrees):
    film = pane()
    turns = {1: (math.pi / 2, 0, 0), 2: (math.pi / 2, math.radians(degrees), 0)}
    s.key(film.parent, "rotation_euler", turns)
    s.shaded(s.box((9, 0.01, 9), (0, 1.2, 0), "Light"), "ShaderNodeEmission")
    s.shaded(s.box((0.21, 0.01, 0.21), (0, 1, 0), "Card"), "ShaderNodeHoldout")
    s.assign(s.scene().camera.data, type="ORTHO", ortho_scale=0.2)
    lit = s.play(8, each=lambda: renders.picture(size=(200, 200), samples=1)[..., 1] > 0.3)
    assert lit[0].mean() == approx(lit[-1].mean(), rel=0.3)  # it opens wet
    changes = np.diff(np.array(lit[1:], float), axis=0)

    def likeness(axis, way):
        later = (np.roll(changes[1:], way * pixels, axis) for pixels in range(2, 12))
        return sum((changes[:-1] * each).sum() for each in later)

    assert likeness(1, 1) > 2 * max(likeness(1, -1), likeness(2, 1), likeness(2, -1), 10)


@given(seeds)
def test_a_crown_stands_on_its_surface_and_its_droplets_are_gone_in_time(seed):
    chance = np.random.default_rng(seed)
    normal = unit(chance.normal(size=3) * (0.2, 0.2, 0) + (0, 0, 1))
    ages, luck = np.linspace(1e-3, crowns.LASTS, 40)[:, None], chance.random((crowns.TEETH, 3))
    landing = {"place": np.zeros(3), "rebound": normal, "radius": 0.0023, "age": ages}
    landing["room"] = chance.uniform(0.015, 0.2)
    landing["speed"], turns = chance.uniform(1.5, 6), (np.arange(crowns.TEETH) + 0.5) / crowns.TEETH
    overs = np.linspace(-1, 1, 9)[:, None]
    heights = (
        run(crowns.crown_point, landing | {"age": 0.0}, 0.35, turns, overs, luck[:, 0]) @ normal
    )
    assert (heights[[0, -1]] < 0).all() and 0.001 < heights[4].min() < 0.01
    droplets = run(crowns.shed_droplet, landing, turns, luck, np.array([0, 0, -9.81]))
    assert (droplets["radius"] ** 3).sum(axis=1).max() < 0.0023**3
    assert droplets["radius"][2].all() and not droplets["radius"][-1].any()
    aside = np.cross(droplets["place"], normal)[droplets["radius"] > 0]
    assert np.linalg.norm(aside, axis=1).max() < landing["room"]
    assert not run(crowns.vigour, landing | {"speed": 0.9}).any()


def test_drips_splash_where_they_land_but_only_near_the_lens():
    s.sheet(4)
    camera = s.camera((0, -2, 0.3))
    film, _ = eaves()
    s.scene().frame_set(9)
    _, y, z = renders.probe()[film.name].loose["position"].T
    assert abs(y + 0.5).max() < 0.25 and -0.002 < z.min() < 0.02 < z.max() < 0.08
    camera.location.y = -9
    assert not renders.probe()[film.name].loose


def test_beads_are_geometry_only_near_the_lens_and_only_in_renders():
    film = pane()
    places, radii = domes(film)
    assert len(places) > 1000 and 0.0015 < radii.max() <= 0.002
    assert places[:, 1] == approx(0.7 * radii + 1e-4, abs=1e-5)  # on the side that the rain is on
    in_viewports = len(marks.read(film)[0])
    shown = bpy.context.evaluated_depsgraph_get().object_instances
    assert [each.is_instance and each.parent.name for each in shown].count(film.name) == 0
    s.scene().frame_set(200)
    later, grown = domes(film)
    assert 0.3 < np.isin(np.round(later[:, 0], 6), np.round(places[:, 0], 6)).mean() < 0.99
    assert not np.array_equal(np.sort(grown), np.sort(radii))
    s.scene().frame_set(1)
    assert np.array_equal(domes(film)[0], places)
    s.scene().camera.location.y = -2
    assert len(domes(film)[0]) == 0
    film.waterworks.wetness.beads = 0
    assert len(marks.read(film)[0]) == in_viewports


@pytest.mark.parametrize(
    ("kind", "has_beads"),
    [("ShaderNodeBsdfDiffuse", False), (None, False), ("ShaderNodeSubsurfaceScattering", True)],
)
def test_one_click_goes_by_the_material_and_a_script_overrules_that(kind, has_beads):
    film = pane(kind)
    assert (len(domes(film)[0]) > 0) == has_beads
    for amount in (1, 0):
        film.waterworks.wetness.beads = amount
        assert (len(domes(film)[0]) > 0) == amount


def test_beads_stay_on_a_mesh_that_bends_and_moves():
    """It stays too level for any to run."""
    sheet = s.sheet(0.1)
    marks.bent_by_a_key(sheet, lambda p: p + p[:, :1] * (0, 0, 0.35), {1: 0, 5: 1})
    s.key(sheet, "location", {1: (0, 0, 0), 5: (0, 0.02, 0)})
    s.camera((0, 0, 0.3), (0, 0, 0))
    film = film_on(sheet, beads=1, start_wet=1)
    (flat, radii), *_, (bent, same) = s.play(5, each=lambda: domes(film))
    assert len(flat) > 200 and same == approx(radii)
    normal = unit(np.array([-0.35, 0, 1]))
    feet = flat * (1, 1, 0) + flat[:, :1] * (0, 0, 0.35) + (0, 0.02, 0)
    assert bent == approx(feet + normal * flat[:, 2:], abs=3e-5)


def test_eaves_drip_the_rain_that_the_roof_catches_onto_the_first_surface_below():
    shelf = s.box((0.5, 0.4, 0.1), (0.25, -0.45, 0.95), "Shelf")
    floor = s.sheet(4)
    film, _ = eaves()
    fell = np.concatenate(s.play(49, each=landed)[1:])
    assert fell["volume"].sum() / 2 == approx(18e-3 / 3600, rel=0.1)
    assert fell["place"][:, 1] == approx(-0.5, abs=1e-4)
    on_shelf = fell["place"][:, 0] > 0
    assert fell["place"][:, 2] == approx(on_shelf * 1.0, abs=1e-4)
    targets = np.where(on_shelf, id_of(shelf.session_uid), id_of(floor.session_uid))
    assert np.array_equal(fell["target"], targets)

    shown = drops(film)
    (x, _, z), speed = shown["position"].T, -shown["velocity"][:, 2]
    assert (speed == 0).sum() > 5 and z[speed == 0] == approx(2, abs=0.003)
    assert (speed > 1).sum() > 10 and speed**2 / (2 * 9.81) == approx(2 - z, abs=0.004)
    assert z[x > 0].min() > 0.99 > z.min() > -0.005
    film.waterworks.wetness.drips = 0
    assert not drops(film) and not len(np.concatenate(s.play(3, each=landed)))


def test_drips_in_rain_are_the_same_after_a_jump_and_on_a_farm(tmp_path):
    s.scene().frame_end = 30
    film, _ = eaves(beads=1)
    s.scene().frame_set(30)
    jumped = shots.rendered(30)
    assert not s.notes(film) and len(drops(film)["position"]) > 20
    ww.bake()
    shots.assert_same(shots.rendered(30), jumped)
    s.reopen(tmp_path)
    shots.assert_same(processes.on_a_farm(tmp_path / "shot.blend", 30), jumped)


def test_a_hosed_ball_drips_its_liquid_from_the_bottom_wets_the_floor_and_tails_off():
    ball = film_on(s.sphere(0.2, (1, 0, 1)), dry_time=3)
    floor = film_on(s.sheet(4))
    jet = s.jet((0, 0, 1.09), 0, diameter=0.003, liquid="MILK")
    s.key(jet.waterworks.jet, "emit", {1: True, 9: False})
    played = s.play(96, each=lambda: (landed(), marks.wetness(floor, (1, 0, 0))))
    fell = np.concatenate([each for each, _ in played])
    assert abs(fell["place"] - (1, 0, 0)).max() < 0.05
    assert fell["volume"].sum() == approx(math.pi * 0.0015**2 * 10 / 3, rel=0.15)
    assert fell["liquid"] == approx(np.tile(liquid_of(jet.waterworks.jet), (len(fell), 1)))
    early, late = (fell["volume"][abs(fell["time"] - at) < 0.5].sum() for at in (1.3, 3.3))
    assert late < 0.1 * early
    assert played[8][1] == 0 and played[60][1] > 0.5
    for frame in (40, 20):
        s.scene().frame_set(frame)
        assert landed().tobytes() == played[frame - 1][0].tobytes()
    assert drops(ball)["ww_water"][:, 2].min() > 1000 and not s.notes(floor)


def test_a_lifted_crate_drips_from_its_lower_edges_into_its_water_and_scrubs_exactly():
    water = s.water(size=6, liquid="MUD")
    crate = s.box((0.5, 0.5, 0.5))
    s.key(crate, "location", {2: (0, 0, -0.1), 10: (0, 0, 0.75), 14: (0, 0, 0.75)})
    film = film_on(crate, detail=0.05)
    played = s.play(30, each=lambda: (landed(), s.scene().frame_current % 8 or drops(film)))
    fell = np.concatenate([each for each, _ in played])
    assert len(fell) > 50 and set(fell["target"]) == {id_of(water.session_uid)}
    assert abs(fell["place"][:, :2]).max(axis=1) == approx(0.25, abs=1e-3)
    hanging = played[23][1]["position"][played[23][1]["velocity"][:, 2] == 0]
    assert len(hanging) > 5 and hanging[:, 2] == approx(0.5, abs=0.003)
    s.scene().frame_set(16)
    shown = renders.probe()[film.name]
    assert np.array_equal(shown.dots["position"], played[15][1]["position"])
    mud = liquid_of(water.waterworks.water)
    assert shown.mesh["ww_absorbed"][shown.mesh["ww_wet"] > 0.5] == approx(
        np.tile(mud[:3], ((shown.mesh["ww_wet"] > 0.5).sum(), 1)), rel=0.01
    )


def test_a_spill_has_its_liquids_colour_and_size_mixes_by_volume_and_stays_on_the_table():
    top = s.shaded(s.box((1.2, 0.6, 0.04), (0, 0, -0.02)), "ShaderNodeEmission")
    film = film_on(top)
    pours = [(-0.35, "RED_WINE", 1), (0, "WATER", 1), (0.35, "RED_WINE", 20), (0.35, "WATER", 1)]
    for x, liquid, first in pours:
        jet = s.jet((x, 0, 0.1), -90, diameter=0.005, speed=1, liquid=liquid)  # 20 ml/s
        s.key(jet.waterworks.jet, "emit", {0: False, first: True})
    wine = liquid_of(s.assign(jet.waterworks.jet, liquid="RED_WINE"))[1]
    jet.waterworks.jet.liquid = "WATER"
    s.camera((0, 0, 2), (0, 0, 0), type="ORTHO", ortho_scale=1.2)

    def green_absorbed(frame, x):
        s.scene().frame_set(frame)
        shown = renders.probe()[film.name]
        assert not shown.dots
        is_near = np.linalg.norm(shown.mesh["position"] - (x, 0, 0), axis=1) < 0.03
        return shown.mesh["ww_absorbed"][is_near, 1].mean() / wine

    s.play(48)
    assert [green_absorbed(48, x) for x in (-0.35, 0)] == approx([1, 0], abs=0.01)
    assert 0.2 < green_absorbed(48, 0.35) < 0.45 and green_absorbed(18, 0.35) < 0.01
    s.scene().frame_set(48)
    pixels = renders.picture(size=(120, 60), samples=4)
    (red, green, _, _), plain = pixels[30, 25], pixels[30, 60]
    assert red > 4 * green and plain[0] == approx(plain[1], rel=0.02)
    area = (pixels[..., 0] > 2 * pixels[..., 1])[:, :45].sum() * 1e-4
    assert 0.001 < 37e-6 / area < 0.003  # m deep
