"""Coasts through the operators: what renders, what bodies feel, and what edits do."""

import math

import bpy
import numpy as np
import pytest

import waterworks
from support import beaches as b
from support import flows, offscreen, renders
from support import scenes as s
from support.scenes import ww
from waterworks.physics.coast.chart import Head
from waterworks.scene.shot import advice
from waterworks.scene.water import coasts

ACROSS = [(0, y) for y in np.arange(-60, 3, 1.5)]


def heights(places=ACROSS):
    s.update()
    return waterworks.sample(s.scene(), [(x, y, 50) for x, y in places]).height


def coast_of(obj):
    s.update()
    return obj.waterworks.water.coast


def rendered(obj, detail=96):
    obj.waterworks.water.detail = detail
    s.update()
    return renders.probe()[obj.name]


def watched_beach(*arguments, **settings):
    s.camera((0, 12, 4), (75, 0, 180))
    return b.beach(*arguments, **settings)


def test_a_default_ocean_answers_a_beach_with_nothing_set_up():
    flows.terrain(lambda x, _: x / 20, (-200, 40), (-60, 60), spacing=10)
    ww.add_ocean()
    s.update()
    line = [(x, 0, 9) for x in np.arange(-100, 12, 0.5)]
    found = [
        waterworks.sample(s.scene(), line) for _ in map(s.scene().frame_set, range(1, 360, 12))
    ]
    foam, is_wet = np.array([e.foam for e in found]), np.isfinite([e.height for e in found])
    assert foam[:, 170:195].max(axis=1).mean() > 0.7 > 0.05 > foam[:, :60].mean()
    assert np.ptp(is_wet.sum(axis=1)) >= 4  # the waterline moves by metres
    assert not is_wet[:, -1].any()
    assert found[0].depth[0] == pytest.approx(5 + found[0].height[0], abs=0.02)


def test_the_shipped_swell_shortens_and_runs_up_as_it_should():
    b.beach()
    places = [(0, -101.5), (0, -98.5), *((0, y) for y in np.arange(0, 16, 0.2))]
    frames = np.arange(0, 20 * 192, 12)
    found = np.array([heights(places) for _ in map(s.scene().frame_set, frames.tolist())])
    near, far = np.exp(2j * np.pi * frames / 192) @ found[:, :2]
    assert 6 * np.pi / np.angle(far / near) == pytest.approx(53.1, rel=0.05)
    reach = np.isfinite(found[:, 2:]).sum(axis=1).reshape(20, -1).max(axis=1) * 0.2 / 20
    assert b.significant(reach) == pytest.approx(0.45, rel=0.35)


@pytest.mark.every_version
def test_what_renders_is_what_bodies_feel():
    _, ocean = watched_beach(wind_speed=4)
    s.scene().frame_set(77)
    mesh = rendered(ocean).mesh
    x, y, z = mesh["position"].T
    rows = np.flatnonzero((abs(x) < 5) & (y > -50) & (y < 12))[::7]
    felt = waterworks.sample(s.scene(), mesh["position"][rows])
    is_wet = np.isfinite(felt.height)
    assert np.percentile(abs(felt.height - z[rows])[is_wet], 90) < 0.04
    assert (z[rows] < y[rows] / 20 + 0.005)[~is_wet].all()
    assert np.corrcoef(felt.foam[is_wet], mesh["ww_foam"][rows][is_wet])[0, 1] > 0.8
    assert abs(felt.velocity[:, 1] - mesh["ww_flow"][rows, 1])[is_wet].mean() < 0.15


def test_the_sand_shines_where_swash_has_drained_and_then_dulls():
    _, ocean = watched_beach()
    shines, was_wet = [], []
    for frame in range(1, 400, 24):
        s.scene().frame_set(frame)
        film = rendered(ocean, 8).shore
        damp, shine, _ = film["ww_wet"].T
        x, y, _ = film["position"].T
        shines.append(shine[np.hypot(x, y - 6).argmin()])
        was_wet.append(np.isfinite(heights([(0, 6)])[0]))
        assert (
            damp[(abs(x) < 20) & (abs(y - 4) < 3)].min()
            > 1
            > 0
            > damp[(abs(x) < 20) & (y > 14)].max()
        )
    shines, was_wet = np.array(shines), np.array(was_wet)
    assert shines[1:][was_wet[:-1] & ~was_wet[1:]].min() > 0.7
    assert np.diff(shines)[~was_wet[:-1] & ~was_wet[1:]].max() <= 0
    assert shines.min() < 0.5


def test_a_wall_in_the_surf_throws_spray_with_each_wave():
    _, ocean = watched_beach()
    s.box((12, 2, 4), (0, -14, 0), "Wall")
    highest = []
    for frame in range(1, 192, 16):
        s.scene().frame_set(frame)
        x, y, z = rendered(ocean, 16).dots.get("position", np.zeros((1, 3))).T
        highest.append(z[(abs(x) < 5) & (abs(y + 15) < 2)].max(initial=0))
    assert max(highest) > 1.2
    assert min(highest) < 0.6  # which is only the crest
    ocean.waterworks.water.splash = 0
    s.scene().frame_set(1 + 16 * int(np.argmax(highest)))
    assert not rendered(ocean, 16).dots


def test_surf_of_0_ignores_the_ground_and_no_land_adds_nothing():
    ocean = b.ocean()
    open_sea, nothing = heights(), s.inventory()
    assert coast_of(ocean) is None
    sand = flows.terrain(lambda _, y: y / 20, (-50, 50), (-200, 40), spacing=20)
    assert coast_of(ocean)
    assert not np.allclose(heights(), open_sea, atol=0.05)
    ocean.waterworks.water.surf = 0
    assert coast_of(ocean) is None
    assert heights() == pytest.approx(open_sea)
    ocean.waterworks.water.surf = 1
    assert coast_of(ocean)
    bpy.data.batch_remove([sand.data, sand])
    assert coast_of(ocean) is None
    assert s.inventory() == nothing


@pytest.mark.parametrize("is_evaluated", [True, False])
def test_the_surf_follows_the_ground_as_it_is_moved_and_edited(is_evaluated):
    sand, _ = b.beach()

    def waterline():
        if is_evaluated:
            s.update()
        s.scene().frame_set(s.scene().frame_current + 1)
        ys = np.arange(-90, 60)
        return ys[np.isnan(waterworks.sample(s.scene(), [(0, y, 9) for y in ys]).height)].min()

    assert 0 < waterline() < 10
    sand.location.y = -30
    assert -30 < waterline() < -20
    for vertex in sand.data.vertices:
        vertex.co.z += 1
    sand.data.update()
    assert -50 < waterline() < -40
    assert len([obj for obj in bpy.data.objects if "Coast" in obj.name]) == 1


def test_only_still_ground_that_the_waves_reach_is_charted_again():
    _, ocean = b.beach()
    before = coasts.digest_of(ocean)
    s.box((5, 5, 5), (0, 30, 9), "Hut")
    s.key(s.box((30, 5, 5), (0, -30, 0), "Ship"), "location", {1: (0, -30, 0), 9: (9, -30, 0)})
    s.floating(s.box((2, 1, 0.5), (0, -20, 0)))
    s.play(3)
    assert coasts.digest_of(ocean) == before


def test_trees_pebbles_and_a_pier_overhead_leave_the_surf_as_it_is():
    b.beach()
    before = heights()
    crown = [(x, y, 7) for x, y in ((-9, -15), (9, -15), (9, 18), (-9, 18))]
    s.mesh("Palm", [(0, 16, 0.7), *crown], [(1, 2, 3, 4), (0, 3, 4)])
    s.box((12, 60, 0.5), (0, -30, 4), "Deck")
    holder = s.mesh("Pebbles", [(0, y, y / 20) for y in range(-20, 0)], [], instance_type="VERTS")
    s.box((0.3, 0.3, 0.3), name="Pebble", parent=holder)
    assert heights() == pytest.approx(before, abs=0.01, nan_ok=True)


def test_swash_does_not_climb_a_low_stone():
    _, ocean = watched_beach()
    frames = range(1, 200, 8)
    swash = [heights([(0, 3)])[0] for _ in map(s.scene().frame_set, frames)]
    s.scene().frame_set(frames[np.nanargmax(swash)])
    before = rendered(ocean, 160).mesh["position"]
    s.box((0.3, 0.3, 0.2), (0, 3, 0.14), "Stone")
    after = rendered(ocean, 160).mesh["position"]
    is_on_it = (abs(before[:, :2] - (0, 3)) < 0.14).all(axis=1)
    assert is_on_it.sum() > 1
    assert after[is_on_it, 2] == pytest.approx(before[is_on_it, 2], abs=0.02)


def test_a_keyed_level_is_a_tide():
    _, ocean = b.beach()
    s.key(ocean, "location", {1: (0, 0, -1), 250: (0, 0, 0.8)})
    chart, ys = coast_of(ocean), np.arange(-60, 40, 0.5)
    for frame, level in ((1, -1), (125, -0.1), (250, 0.8)):
        s.scene().frame_set(frame)
        found = waterworks.sample(s.scene(), [(0, y, 9) for y in ys])
        assert 0 < ys[np.isnan(found.height)].min() / 20 - level < 0.6
        assert -1.6 < ys[found.foam.argmax()] / 20 - level < 0.6
        x, y, z = rendered(ocean, 16).mesh["position"].T
        assert z[(abs(x) < 9) & (abs(y / 20 - level + 1) < 1)].mean() == pytest.approx(
            level, abs=0.3
        )
    assert coast_of(ocean) == chart


@pytest.mark.parametrize("is_natural", [False, True])
def test_a_lake_laps_its_shore_all_round(is_natural):
    flows.terrain(lambda x, y: (np.hypot(x, y) - 7) / 8, (-12, 12), (-12, 12))
    ww.add_water()
    lake = bpy.context.object
    lake.waterworks.water.is_natural = is_natural
    rim = [(7.35 * math.cos(turn), 7.35 * math.sin(turn)) for turn in range(6)]
    is_wet = np.isfinite([heights(rim) for _ in map(s.scene().frame_set, range(1, 200, 3))])
    assert (is_wet.any(axis=0) & ~is_wet.all(axis=0)).all()
    points = rendered(lake, 256).mesh["position"]
    points = points[np.hypot(*points[:, :2].T) < 6.9][::50]
    assert np.percentile(abs(heights(points[:, :2]) - points[:, 2]), 90) < 0.01


def test_a_pool_has_no_coast():
    s.box((8, 5, 2), (0, 0, -0.7), lid=False)
    assert coast_of(s.water(wave_height=0.1, size=8)) is None


@pytest.mark.long
def test_a_dinghy_is_carried_in_and_left_on_the_sand():
    b.beach(ripples=0)
    s.scene().frame_end = 2000
    dinghy = s.floating(s.box((2.6, 1.2, 0.5), (0, -14, 0.1), "Dinghy"))
    dinghy.waterworks.floater.mass = 70
    track = np.array(s.play(1700, each=lambda: s.position(dinghy)))
    assert track[-1, 1] > 3
    assert track[-1, 2] - track[-1, 1] / 20 == pytest.approx(0.25, abs=0.06)
    assert track[-400:, 1].min() > 2


def test_it_scrubs_exactly_and_a_copy_has_its_own():
    _, ocean = b.beach()
    s.scene().frame_set(90)
    first = heights()
    s.play(5)
    s.scene().frame_set(90)
    assert np.array_equal(heights(), first, equal_nan=True)
    s.select(ocean)
    bpy.ops.object.duplicate()
    (copy := bpy.context.object).location.z = -2
    assert coast_of(copy) not in (None, coast_of(ocean))


@pytest.mark.every_version
def test_a_bake_renders_on_a_farm_and_goes_stale_with_its_ground(tmp_path):
    sand, ocean = watched_beach()
    s.scene().frame_end = 4
    ww.bake()
    s.scene().frame_set(3)
    before, name = rendered(ocean, 24), ocean.name
    sand.location.z = 0.5
    assert s.status() == "STALE"
    assert np.array_equal(rendered(ocean, 24).mesh["position"], before.mesh["position"])
    ww.bake()
    before = rendered(ocean, 24)
    with flows.on_a_farm(tmp_path):
        after = renders.probe()[name]
    for part in ("mesh", "dots", "shore"):
        assert getattr(after, part)["position"] == pytest.approx(getattr(before, part)["position"])
    assert heights([(0, 2)]) == pytest.approx(np.nan, nan_ok=True)


def test_it_is_not_charted_again_when_opened(tmp_path):
    coast_of(b.beach()[1])["is_the_first"] = True
    s.reopen(tmp_path)
    s.play(2)
    assert "is_the_first" in coast_of(bpy.data.objects["Ocean"])


def test_a_small_beach_and_one_of_many_tiles_have_surf():
    ocean = b.ocean()
    for x in range(-12, 12, 6):
        for y in range(-12, 6, 6):
            flows.terrain(lambda _, y: y / 8, (x, x + 6), (y, y + 6), spacing=3)
    assert coast_of(ocean)
    assert max(flows.at((0, -3)).foam[0] for _ in map(s.scene().frame_set, range(1, 400, 8))) > 0.8


def test_an_ebb_leaves_the_sand_wet():
    _, ocean = watched_beach()
    s.key(ocean, "location", {1: (0, 0, 0), 100: (0, 0, 1), 200: (0, 0, -0.5)})
    for frame, is_wet in ((1, False), (200, True)):
        s.scene().frame_set(frame)
        film = rendered(ocean, 8).shore
        x, y, _ = film["position"].T
        assert (film["ww_wet"][np.hypot(x, y - 20).argmin(), 0] > 0) == is_wet


def test_remove_leaves_nothing_and_frees_the_ground():
    sand = flows.terrain(lambda _, y: y / 20, (-50, 50), (-200, 40), spacing=20)
    body = s.box((2, 1, 0.5), (0, -20, 0))
    before = s.inventory()
    ocean = b.ocean()
    s.floating(body)
    s.play(2)
    assert sand.rigid_body.type == "PASSIVE"
    s.select(ocean, body)
    ww.remove()
    assert sand.rigid_body is None
    assert s.inventory() | {"collections": []} == before


def test_a_force_12_sea_on_a_cliff_renders_no_nan_or_spike():
    s.camera((0, 30, 50), (60, 0, 180))
    flows.terrain(
        lambda _, y: np.where(y > 0, 40, y / 10 - 3), (-400, 400), (-600, 200), spacing=10
    )
    ww.add_ocean()
    ww.apply_preset(preset="BEAUFORT_12")
    found = rendered(ocean := bpy.context.object, 32)
    assert coast_of(ocean)
    assert all(np.isfinite(e).all() for part in (found.mesh, found.dots) for e in part.values())
    assert abs(found.mesh["position"][:, 2]).max() < 20


def test_viewports_draw_the_foam_where_it_is():
    offscreen.start()
    b.beach()
    s.camera((0, -10, 45), (0, 0, 0))
    s.scene().frame_set(40)
    places = [(x, y, 0) for x in (-5, 0, 5) for y in np.arange(-18, -2, 0.1)]
    foam, (x, y) = waterworks.sample(s.scene(), places).foam, offscreen.to_pixels(places).T
    red = offscreen.draw()[y.astype(int), x.astype(int), 0]
    assert red[foam > 0.8].mean() > 0.4 > 0.15 > red[foam < 0.2].mean()


def test_waves_pass_under_a_low_jetty_on_piles():
    b.beach()
    before, parts = heights(), [s.box((0.3, 0.3, 5), (4, y, -1.5)) for y in (-50, -30)]
    s.joined(s.box((10, 60, 0.3), (0, -30, 1), "Jetty"), *parts)
    assert heights() == pytest.approx(before, abs=0.08, nan_ok=True)


def test_a_huge_seabed_and_a_far_prop_do_not_coarsen_the_chart():
    _, ocean = b.beach()
    s.sheet(10_000, (0, 0, -2), "Seabed")
    s.box((5, 5, 5), (5000, 5000, 0))
    s.update()
    assert coasts.chart_of(ocean)[Head.PLACE, 2] < 3.5
    assert max(flows.at((0, -8)).foam[0] for _ in map(s.scene().frame_set, range(1, 200, 6))) > 0.8


def test_another_scene_does_not_take_a_baked_coast_away():
    _, ocean = b.beach()
    s.scene().frame_end = 2
    ww.bake()
    digest, other = coasts.digest_of(ocean), bpy.data.scenes.new("Other")
    other.collection.objects.link(ocean)
    bpy.context.window.scene = other
    s.update()
    s.play(2)
    assert coasts.digest_of(ocean) == digest


def test_a_driven_level_follows_edits_and_is_not_charted_at_each_frame():
    sand, ocean = b.beach()
    ocean.driver_add("location", 2).driver.expression = "frame / 100"
    s.update()
    digests = s.play(20, each=lambda: coasts.digest_of(ocean))
    assert len(set(digests[1:])) == 1
    sand.location.y = -30
    assert np.isnan(heights([(0, -10)])[0])


def test_an_export_spares_the_spray_and_leaves_the_shot_as_it_was(tmp_path):
    _, ocean = watched_beach()
    s.box((12, 2, 4), (0, -14, 0), "Wall")
    s.assign(s.scene(), frame_start=48, frame_end=49).frame_set(48)
    drops = len(rendered(ocean, 12).dots["position"])
    ww.export(filepath=str(tmp_path / "surf.abc"))
    assert (tmp_path / "surf.abc").stat().st_size < 60e6
    assert len(rendered(ocean, 12).dots["position"]) == drops > 100_000


def test_land_that_is_disabled_in_viewports_is_named_and_can_be_enabled():
    sand, ocean = b.beach()
    sand.hide_viewport = True
    s.update()
    (note,) = advice.on_bake(s.scene())
    assert sand.name in note.text
    s.press(note)
    assert coast_of(ocean)


def test_land_that_is_added_to_a_baked_open_sea_makes_it_stale():
    ocean = b.ocean()
    s.scene().frame_end = 2
    ww.bake()
    flows.terrain(lambda _, y: y / 20, (950, 1050), (-200, 40), spacing=20)
    assert s.status() == "STALE"
    ww.bake()
    assert coast_of(ocean)
