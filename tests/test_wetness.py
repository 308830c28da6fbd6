"""Wet surfaces: what a hose, water and rain wet, and how it runs, pools and dries."""

import math

import bpy
import numpy as np
import pytest
from pytest import approx

from support import marks, processes, renders, shots
from support import scenes as s
from support.marks import film_on, wetness
from support.scenes import ww
from waterworks.physics.wetness import film as film_physics
from waterworks.scene.wetness import films

HIT = (3, 0, 1.5)


def hosed_wall(wall=None, **settings):
    """The jet lands after 0.3 s."""
    wall = wall or s.sheet(6, (3, 0, 3), "Wall", rotation_euler=(0, -math.pi / 2, 0))
    jet = s.jet((0, 0, 1.5 + 9.81 * 0.045), 0, diameter=0.012, splash=1, drop_rate=500)
    return film_on(wall, **settings), jet


def is_wet(film, *places):
    return [bool(wetness(film, place) > 0.5) for place in places]


def test_a_hose_wets_a_wall_round_the_hit_and_down_to_the_floor():
    film, _ = hosed_wall()
    s.play(7)
    assert wetness(film, HIT) == 0
    s.play(16, 8)
    assert is_wet(film, HIT, (3, 0, 0.05)) == [True, False]
    s.play(96, 17)
    assert is_wet(film, HIT, (3, 0, 1.65), (3, 0, 0.7), (3, 0, 0.05)) == [True] * 4
    assert [wetness(film, place) for place in ((3, 0, 3), (3, 1.5, 1.5), (3, -1.5, 0.2))] == [0] * 3
    points, wet = marks.read(film)
    assert points[:, 0] == approx(2.999, abs=1e-4)
    assert wet.min() >= 0 and wet.max() == 1
    # The two triangles are cut where the mark ends, and it ends within a few centimetres.
    assert wetness(film, (3, 0, points[wet > 0.95, 2].max() + 0.15), 0.05) < 0.6
    assert len(points) < 15_000


@pytest.mark.parametrize("make", ["flipped", "mirrored", "thick", "scaled", "doubled", "soup"])
def test_the_film_is_on_the_side_that_is_hit_whatever_the_mesh(make):
    corners = [(3, -3, 0), (3, 3, 0), (3, 3, 4), (3, -3, 4)]
    wall = {
        "flipped": lambda: s.mesh("Wall", corners, [(0, 1, 2, 3)]),
        "mirrored": lambda: s.mesh("Wall", corners, [(3, 2, 1, 0)], scale=(1, -1, 1)),
        "thick": lambda: s.box((0.05, 6, 4), (3.025, 0, 2)),
        "scaled": lambda: s.box((1, 1, 1), (3.1, 0, 2), scale=(0.2, 60, 4)),
        "doubled": lambda: s.mesh("Wall", corners, [(0, 1, 2, 3), (3, 2, 1, 0)]),
        "soup": lambda: s.mesh("Wall", corners * 2, [(0, 1, 2), (7, 6, 4)]),
    }[make]()
    film, _ = hosed_wall(wall)
    s.play(24)
    points, wet = marks.read(film)
    assert is_wet(film, HIT) == [True]
    assert points[wet > 0, 0] == approx(2.999, abs=2e-4)


@pytest.mark.parametrize("dry_time", [2, 4])
def test_it_dries_in_the_time_that_is_set(dry_time):
    film, jet = hosed_wall(dry_time=dry_time)
    s.key(jet.waterworks.jet, "emit", {1: True, 17: False})
    found = s.play(24 + 24 * dry_time + 12, each=lambda: wetness(film, HIT, 0.03))
    assert found[23] == 1
    assert found[24 + 12 * dry_time] == approx(0.5 / 0.85, abs=0.12)
    assert found[24 + 24 * dry_time + 8] == 0


def test_a_second_burst_wets_it_again_and_every_frame_scrubs_exactly():
    film, jet = hosed_wall(dry_time=1)
    s.key(jet.waterworks.jet, "emit", {1: True, 6: False, 45: True})
    played = s.play(70, each=lambda: marks.read(film))
    at_the_hit = [wet[abs(points - HIT).max(axis=1) < 0.05].sum() > 0 for points, wet in played]
    assert [at_the_hit[frame] for frame in (3, 14, 44, 62)] == [False, True, False, True]
    for frame in (15, 66, 3, 28, 1, 2, 60):
        s.scene().frame_set(frame)
        assert all(map(np.array_equal, marks.read(film), played[frame - 1]))
    assert not s.notes(film)


def test_a_jump_is_a_guess_that_says_so_and_an_edit_starts_afresh():
    film, jet = hosed_wall()
    s.scene().frame_set(80)
    assert is_wet(film, HIT, (3, 0, 0.3)) == [True, True]
    assert "Play from the start" in s.notes(film)[0].text
    s.play(24)
    jet.location.y = 2
    s.play(24)
    assert is_wet(film, HIT, (3, 2, 1.5)) == [False, True]


def test_a_shot_can_start_wet_or_with_its_hose_running():
    film = film_on(s.box((1, 1, 1), (0, 9, 0)), start_wet=1, dry_time=2)
    hosed, jet = hosed_wall()
    jet.waterworks.jet.preroll = 4
    s.play(1)
    assert marks.read(film)[1].tolist() == [1] * 8
    assert is_wet(hosed, HIT, (3, 0, 0.2)) == [True, True]
    s.play(50)
    assert len(marks.read(film)[1]) == 0


def test_splash_and_run_off_wet_the_floor_and_nothing_behind_the_wall():
    hosed_wall()
    floor = film_on(s.sheet(3, (1.5, 0, 0)))
    behind = film_on(s.box((0.2, 0.2, 0.2), (3.3, 0, 1.5)))
    beside = film_on(s.box((0.3, 0.1, 1), (2.8, 0.45, 1.5)))
    s.play(90)
    assert is_wet(floor, (2.9, 0, 0), (1, 0, 0)) == [True, False]
    assert len(marks.read(behind)[1]) == 0
    assert wetness(beside, (2.85, 0.4, 1.5)) > 0.2


@pytest.mark.parametrize("levels", [None, (1, 2)])
def test_marks_stay_on_a_skin_that_walks_and_bends(levels, tmp_path):
    s.scene().frame_end = 48
    figure = marks.bending_post((3.25, 0, 0), {1: 0, 20: 0, 44: 1}, levels)
    s.key(figure, "location", {20: (3.25, 0, 0), 44: (3.25, 2, 0)})
    film, jet = hosed_wall(figure)
    s.key(jet.waterworks.jet, "emit", {1: True, 8: False})
    ww.bake()
    s.scene().frame_set(48)
    assert s.status() == "BAKED"
    shown = renders.probe()
    points, wet = shown[film.name].mesh["position"], shown[film.name].mesh["ww_wet"]
    # At 1.5 m the post has bent 0.5625 m along x.
    assert wet[np.linalg.norm(points - (3.5625, 2, 1.5), axis=1) < 0.08].max() > 0.9
    assert points[wet > 0.5, 2].max() < 2
    figure.modifiers["Smooth"].levels = levels[1] if levels else 0
    assert marks.heights_over(figure, points) == approx(0.001, abs=6e-4)
    s.reopen(tmp_path)
    shots.assert_same(processes.on_a_farm(tmp_path / "shot.blend", 48), shots.rendered(48))


def test_a_crate_lifted_out_of_water_is_wet_up_to_its_waterline():
    s.water()
    crate = s.box((1, 1, 1))
    s.key(crate, "location", {1: (0, 0, 0.2), 10: (0, 0, 0.2), 20: (0, 0, 2)})
    film = film_on(crate)
    s.play(30)
    points, wet = marks.read(film)
    assert points[wet > 0.5, 2].max() == approx(1.8, abs=0.02)
    assert wet[points[:, 2] < 1.76].min() > 0.9
    assert abs(points[:, :2]).max() > 0.5


def test_rain_wets_what_it_reaches_and_fills_the_hollows_level():
    ground = marks.dented_ground([(2, 2, 0.06), (-2, 2, 0.03), (0, -3, 0.06)])
    s.sheet(3, (0, -3, 2.5), "Porch")
    marks.rain(wind=(0, 0, 0))
    film = film_on(ground)
    areas = []
    for frame in (30, 200):
        s.scene().frame_set(frame)
        shown = renders.probe()[film.name].mesh
        is_under = shown["ww_puddle"] > 0
        areas.append(is_under.sum())
        for x in (2, -2):
            pond = shown["position"][is_under & (shown["position"][:, 0] * x > 0)]
            assert len(pond) > 3
            assert np.ptp(pond[:, 2]) < 1e-4
            assert np.linalg.norm(pond[:, :2] - (x, 2), axis=1).max() < 1.5
    assert areas[1] > 1.5 * areas[0]
    assert [wetness(film, p, 0.2) for p in ((4, -3, 0), (1.75, -3, 0), (1.1, -3, 0))] == [1, 1, 0]
    assert shown["position"][is_under, 1].min() > 0
    assert not s.notes(film)


def test_what_walks_under_a_porch_gets_wet_only_once_it_is_out_and_leaves_no_dry_patch():
    s.sheet(3, (0, 0, 3), "Porch")
    walker = s.box((0.5, 0.5, 1.7), name="Walker")
    s.key(walker, "location", {40: (0, 0, 0.85), 50: (4, 0, 0.85)})
    s.key(s.box((1, 1, 1), name="Cart"), "location", {1: (-4, 0, 0.6), 50: (-4, 4, 0.6)})
    marks.rain(wind=(0, 0, 0))
    film, ground = film_on(walker), film_on(s.sheet(12))
    s.play(40)
    assert len(marks.read(film)[1]) == 0
    s.play(60, 41)
    assert wetness(film, (4, 0, 1.7)) > 0.9
    assert wetness(ground, (-4, 0, 0), 0.3) == 1


def test_it_darkens_any_material_and_shines():
    ground = s.shaded(s.sheet(20), "ShaderNodeBsdfDiffuse")
    s.scene().world = bpy.data.worlds.new("Sky")
    s.scene().world.color = (1, 1, 1)
    s.camera((0, 0, 1), (0, 0, 0), lens=200)
    grazing = s.camera((0, -4, 0.25), (86.4, 0, 0), lens=200)

    def seen():
        found = []
        for camera in (bpy.data.objects["Camera"], grazing):
            s.scene().camera = camera
            found.append(renders.picture(size=(16, 8))[..., :3].mean())
        return found

    dry = seen()
    film_on(ground, start_wet=1)
    s.update()
    wet = seen()
    assert wet[0] / dry[0] == approx(0.42, abs=0.08)
    assert wet[1] > 1.4 * wet[0]


def test_the_users_mesh_is_untouched_and_remove_leaves_nothing():
    wall = s.shaded(s.sheet(3), "ShaderNodeBsdfDiffuse")
    before = s.inventory()
    assert film_on(wall, start_wet=1) == film_on(wall)
    assert (len(wall.data.vertices), len(wall.modifiers), len(wall.material_slots)) == (4, 0, 1)
    s.select(wall)
    ww.remove()
    assert s.inventory() == before


def test_a_bake_goes_stale_when_the_hose_or_the_wall_changes():
    s.scene().frame_end = 20
    film, _ = hosed_wall()
    ww.bake()
    film.waterworks.wetness.darken = 0.3
    s.play(20)
    assert (s.status(), is_wet(film, HIT)) == ("BAKED", [True])
    film.waterworks.wetness.dry_time = 5
    assert s.status() == "STALE"


def test_what_cannot_get_wet_is_refused_by_name(monkeypatch):
    assert film_physics.MAX_VERTICES == 2_000_000
    monkeypatch.setattr(films, "MAX_VERTICES", 7)
    for obj, cause in ((s.empty(name="Peg"), '"Peg" is an empty'), (s.box(1), '"Box" has 8 vert')):
        s.select(obj)
        before = s.inventory()
        with pytest.raises(RuntimeError, match=cause):
            ww.add_wetness()
        assert s.inventory() == before


def test_a_film_is_hidden_from_renders_with_its_mesh():
    box = s.box(1)
    film = film_on(box, start_wet=1)
    for is_hidden in (True, False):
        box.hide_render = is_hidden
        s.update()
        assert (film.name in renders.probe()) != is_hidden


@pytest.mark.parametrize("first", ["film", "body"])
def test_a_subdivided_floating_body_gets_a_waterline(first):
    s.scene().frame_end = 12
    s.water()
    body = s.box((2, 2, 1), (0, 0, 0), offset=(0.5, 0, 0))
    s.assign(body.modifiers.new("Smooth", "SUBSURF"), levels=2, render_levels=3)
    film = film_on(body) if first == "film" else None
    s.floating(body)
    film = film or film_on(body)
    names = s.inventory()["objects"]
    ww.bake()
    s.scene().frame_set(12)
    shown = renders.probe()
    points, wet = shown[film.name].mesh["position"], shown[film.name].mesh["ww_wet"]
    assert points[wet > 0.5, 2].max() == approx(0, abs=0.04)
    assert points.min(axis=0) == approx(shown["Box"].points.min(axis=0), abs=0.005)
    assert not s.notes(film)
    assert [name for name in names if name.startswith("Box")] == ["Box", "Box Wet"]


def test_a_figure_on_an_armature_keeps_its_marks_as_it_walks_off():
    figure = s.sphere(1, (3.5, 0, 1.5))
    bpy.ops.object.armature_add(location=(0, 0, 0))
    rig = bpy.context.object
    figure.vertex_groups.new(name="Bone").add(range(len(figure.data.vertices)), 1, "REPLACE")
    figure.modifiers.new("Rig", "ARMATURE").object = rig
    s.key(rig.pose.bones[0], "location", {1: (0, 0, 2), 5: (0, 0, 0), 16: (0, 0, 0), 24: (0, 3, 0)})
    film, jet = hosed_wall(figure)
    s.key(jet.waterworks.jet, "emit", {1: True, 6: False})
    s.play(26)
    assert is_wet(film, (3, 0, 4.5), (4, 0, 4.5), HIT) == [True, False, False]
