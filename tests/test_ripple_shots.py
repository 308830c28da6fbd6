"""Ripples in a shot: scrubbing, bakes, farms, copies, limits and removal."""

import bpy
import numpy as np
import pytest
from pytest import approx

from support import renders, shots
from support import ripples as r
from support import scenes as s
from support.processes import on_a_farm
from support.scenes import ww
from waterworks.scene.cache import runs


def a_mesh(**settings):
    s.select(water := s.sheet(60, name="Water"))
    ww.make_water()
    s.assign(water.waterworks.water, **settings)
    return water


@pytest.mark.long
def test_a_wake_scrubs_and_renders_on_a_farm_as_it_played(tmp_path):
    s.scene().frame_end = 250
    water = r.water(viewport_share=0.25)
    r.hull()
    frames = 10, 235, 3, 141
    seen = s.play(250, each=lambda: s.scene().frame_current in frames and s.world_vertices(water))
    for frame in frames:
        s.scene().frame_set(frame)
        assert s.world_vertices(water) == approx(seen[frame - 1], abs=1e-6)
    played = shots.rendered(235)
    assert np.ptp(played["Water"][:, 2]) > 0.3
    ww.bake()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"), compress=True)
    size = (tmp_path / "shot.blend").stat().st_size
    assert size < 30e6
    shots.assert_same(on_a_farm(tmp_path / "shot.blend", 235), played)


@pytest.mark.parametrize("make", [r.water, a_mesh])
def test_a_bake_stays_current_until_what_stirs_the_water_changes(make, tmp_path):
    s.scene().frame_end = 30
    make()
    r.hull()
    pier, roof = s.box((9, 1, 2), (0, 2, 0), "Pier"), s.box((1, 1, 1), (0, 0, 9), "Roof")
    s.floating(s.box((0.5, 0.5, 0.2), (2, -1.5, 0), "Buoy"))
    s.play(30)
    played = shots.rendered(25)
    ww.bake()
    shots.assert_same(shots.rendered(25), played)
    assert set(s.play(30, each=s.status)) == {"BAKED"}
    s.reopen(tmp_path)
    shots.assert_same(shots.rendered(25), played)
    shots.assert_same(on_a_farm(tmp_path / "shot.blend", 25), played)
    pier, roof = bpy.data.objects["Pier"], bpy.data.objects["Roof"]
    roof.location.x = 1
    assert s.status() == "BAKED"
    pier.location.y = 3
    assert s.status() == "STALE"


def test_playing_on_after_scrubbing_gives_the_same_ripples():
    water = r.water()
    r.hull()
    s.play(40)
    straight = s.world_vertices(water)
    runs.forget(s.scene())
    s.play(30)
    s.play(5)
    s.play(40, first=22)
    assert s.world_vertices(water) == approx(straight, abs=1e-6) and not s.notes(water)


def test_a_jump_or_an_edit_gets_a_note_and_a_render_says_to_bake(capsys):
    s.scene().frame_end = 4
    water = r.water()
    s.scene().frame_set(20)
    assert not s.notes(water)  # nothing moves
    hull = r.hull()
    s.scene().frame_set(21)
    assert "Play from the start" in s.notes(water)[0].text
    s.play(21)
    assert not s.notes(water)
    hull.scale.y = 2
    assert "Play from the start" in s.notes(water)[0].text
    renders.probe(animation=True)
    assert 'renders wrongly for "Water"' in capsys.readouterr().out


def test_a_buoy_follows_an_edit_of_the_boat_that_rocks_it():
    r.water(splash=0)
    hull, buoy = r.hull(), s.floating(s.box((0.5, 0.5, 0.2), (1, 1.5, 0), "Buoy"))
    assert max(s.play(60, each=lambda: s.tilt(buoy))) > 1
    hull.delta_location.y = -100
    s.update()
    assert max(s.play(60, each=lambda: s.tilt(buoy))) < 0.1


def test_memory_for_scrubbing_is_capped_and_flat_over_loops(monkeypatch):
    r.water(splash=0, viewport_share=0.1)
    r.hull()
    held = [s.play(40, each=lambda: runs.held_bytes(s.scene()))[-1] for _ in range(3)]
    assert held[0] == held[1] == held[2] > 1 << 19
    monkeypatch.setattr(runs, "MAX_BYTES", 1 << 19)
    assert max(s.play(60, each=lambda: runs.held_bytes(s.scene()))[5:]) <= 1 << 19


def test_still_water_is_not_evaluated_again():
    water = r.water()
    s.floating(s.box((1, 1, 0.4)))
    s.play(3)
    updated = []

    def note(_, depsgraph):
        updated.extend(each.id.original for each in depsgraph.updates)

    bpy.app.handlers.frame_change_post.append(note)
    s.play(10, first=4)
    bpy.app.handlers.frame_change_post.remove(note)
    assert updated and water not in updated


def test_too_many_cells_are_refused_at_once_with_their_number():
    water = r.water(ripple_cell=1 / 1024)
    r.hull()
    s.update()
    assert "3,145 cells across" in s.notes(water)[0].text
    with pytest.raises(RuntimeError, match=r'"Hull" would take 3,145 cells.*2,048'):
        ww.bake()
    assert s.status() == "LIVE"


def test_a_bake_that_is_too_large_is_refused_with_its_size(monkeypatch):
    monkeypatch.setattr(runs, "MAX_BYTES", 1 << 20)
    r.water()
    r.hull()
    with pytest.raises(RuntimeError, match=r'"Water" would take 0\.\d GB'):
        ww.bake()
    assert s.status() == "LIVE"


def test_a_copy_of_a_water_has_ripples_of_its_own():
    first = r.water(size=20)
    s.select(first)
    bpy.ops.object.duplicate()
    second = s.assign(bpy.context.object, location=(0, 40, 0))
    r.hull(y=40)
    s.play(20)
    assert np.ptp(s.world_vertices(first)[:, 2]) == 0 < np.ptp(s.world_vertices(second)[:, 2])
    assert first.waterworks.water.field != second.waterworks.water.field


@pytest.mark.parametrize("how", ["remove", "switch off", "delete"])
@pytest.mark.parametrize("is_mesh", [False, True])
def test_nothing_of_the_ripples_is_left(how, is_mesh):
    r.hull()
    water = a_mesh(ripples=0) if is_mesh else s.water(ripples=0)
    s.play(2)
    before = s.inventory()
    water.waterworks.water.ripples = 1
    s.play(10)
    assert np.ptp(s.world_vertices(water)[:, 2]) > 0.05
    s.select(water)
    if how == "switch off":
        water.waterworks.water.ripples = 0
        s.update()
        assert s.inventory() == before and np.ptp(s.world_vertices(water)[:, 2]) == 0
    else:
        ww.remove() if how == "remove" else bpy.ops.object.delete()
        s.update()
        assert not [name for name in bpy.data.objects.keys() if "Field" in name]  # noqa: SIM118
    if how == "remove":
        assert not bpy.data.node_groups and not (is_mesh and water.modifiers)
