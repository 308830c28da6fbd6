"""One cache for all that is simulated: rows K1 to K5, and what a new effect gets from it."""

import gc
from pathlib import Path
from typing import NamedTuple
from unittest import mock
from weakref import WeakValueDictionary

import bpy
import numpy as np
import pytest
from pytest import approx

import waterworks
from support import marks, renders, shots
from support import ripples as r
from support import scenes as s
from support.processes import on_a_farm
from support.scenes import ww
from waterworks import handlers
from waterworks.nodes.building.builder import node
from waterworks.nodes.building.groups import geometry_group
from waterworks.nodes.field import field_in, number
from waterworks.physics.ripples.solver import RippleSolver
from waterworks.properties.kinds import Kind
from waterworks.scene.access import jobs, objects
from waterworks.scene.cache import fields, runs
from waterworks.scene.cache.stepped import SteppedEffect
from waterworks.scene.colliders import reading
from waterworks.scene.shot import table


def tap(x=-2, **settings):
    return s.jet((x, 0, 0.5), -90, speed=3, diameter=0.03, drop_rate=100, **settings)


def roughness(water, x):
    points = s.world_vertices(water)
    return points[np.hypot(points[:, 0] - x, points[:, 1]) < 1, 2].std()


def busy_shot(frames=30):
    """A hose swings over a floating crate and a wall that gets wet, and a keyed hull passes."""
    s.scene().frame_end = frames
    s.water(size=12, wave_height=0.1, detail=32)
    s.floating(s.box((1, 1, 0.5), (2, 0, 0.3), "Crate"))
    r.hull(y=-3, start=-3)
    marks.film_on(s.box((0.2, 3, 2), (3.5, 0, 1), "Wall"))
    hose = s.jet((0, 0, 0.6), 5, speed=7, splash=1, drop_rate=2000, push=True)
    s.key(hose, "rotation_euler", {1: (0, 1.5, -0.3), frames: (0, 1.4, 0.3)})


def counting_steps():
    return mock.patch.object(
        RippleSolver, "advance", autospec=True, side_effect=RippleSolver.advance
    )


@pytest.mark.parametrize("edit", ["move", "move one that has stopped", "slow", "delete", "rekey"])
def test_nothing_of_the_old_run_shows_after_a_jet_is_edited(edit):
    water, jet = r.water(size=8), tap()
    if edit in ("move one that has stopped", "rekey"):
        s.key(jet.waterworks.jet, "emit", {1: True, 8: False})
    s.play(30)
    before = roughness(water, -2)
    if edit.startswith("move"):
        jet.location.x = 2
    elif edit == "slow":
        jet.waterworks.jet.speed = 0
    elif edit == "rekey":
        s.key(jet.waterworks.jet, "emit", {1: False})
    else:
        s.select(jet)
        ww.remove()
    s.update()
    s.scene().frame_set(25)
    assert roughness(water, -2) == 0 and before > 3e-4


def test_a_live_shot_reopens_and_renders_as_it_was_played(tmp_path, capsys):
    busy_shot()
    s.play(14)
    played = {frame: shots.rendered(frame) for frame in (9, 14)}
    names = s.inventory()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    assert s.inventory() == names
    s.play(20, first=15)  # saving has not stopped it
    assert not any(s.notes(obj) for obj in s.scene().objects)
    later = shots.rendered(20)

    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    for frame in (14, 9):
        shots.assert_same(shots.rendered(frame), played[frame])
    shots.assert_same(on_a_farm(tmp_path / "shot.blend", 9), played[9])
    assert s.status() == "LIVE" and "Bake first" not in capsys.readouterr().out
    s.play(20)
    shots.assert_same(shots.rendered(20), later)
    assert s.inventory() == names


def test_saved_frames_go_at_the_first_edit_and_not_before(tmp_path):
    s.scene().frame_end = 20
    r.water(size=20)
    r.hull(start=-3)
    s.play(20)
    s.reopen(tmp_path)
    water, hull = bpy.data.objects["Water"], bpy.data.objects["Hull"]
    s.select(hull)
    with counting_steps() as steps:
        s.play(20)
    assert steps.call_count == 0 and roughness(water, -2) > 0.01
    hull.scale.y = 2
    assert "Play from the start" in s.notes(water)[0].text and roughness(water, -2) == 0


def test_a_played_range_renders_as_an_animation_with_no_bake(capsys):
    busy_shot(frames=10)
    s.play(10)
    still = shots.rendered(7)
    s.scene().frame_set(1)
    frames = renders.probe(animation=True)
    assert frames[6]["Water"].points == approx(still["Water"], abs=1e-5)
    assert frames[6]["Crate"].points == approx(still["Crate"], abs=1e-5)
    assert "Bake first" not in capsys.readouterr().out


def missed(*values, reason):
    mark = pytest.mark.xfail(strict=True, raises=AssertionError, reason=reason)
    return pytest.param(*values, marks=mark)


@pytest.mark.parametrize(
    ("has_played", "names"),
    [
        (True, ["Water", "Crate", "Hull"]),
        (False, ["Water", "Crate", "Hull"]),
        missed(True, ["Wall Wet"], reason="A film's corners differ by 0.4 mm, and its rim by 0.12"),
        missed(True, ["Jet Water"], reason="Drops about to meet a moving solid differ by 0.48 m"),
    ],
)
def test_a_busy_shot_bakes_as_it_played(has_played, names):
    busy_shot(frames=40)
    played = s.play(40, each=lambda: s.scene().frame_current % 10 == 0 and renders.probe())
    if not has_played:
        runs.forget(s.scene())
    ww.bake()
    for frame in (20, 30, 40):
        s.scene().frame_set(frame)
        found = renders.probe()
        for name in names:
            live, baked = played[frame - 1][name], found[name]
            assert np.abs(baked.points - live.points).max() < 1e-4, (frame, name)
            assert np.max(abs(baked.mesh.get("ww_wet", 0) - live.mesh.get("ww_wet", 0))) < 0.02


def test_closing_a_file_frees_the_meshes_that_were_read(monkeypatch):
    monkeypatch.setattr(reading, "_distinct", read := WeakValueDictionary())
    busy_shot(frames=12)
    s.play(12)
    assert len(read) > 2
    s.reset()
    gc.collect()
    assert not list(read.values())


def test_twelve_bursts_wet_a_wall_in_a_bake_as_they_did_live():
    s.assign(s.scene(), frame_end=120).render.fps = 6
    film = marks.film_on(s.box((0.1, 2, 2), (1, 0, 1)))
    film.waterworks.wetness.dry_time = 1
    emit = {1 + 10 * burst + end: not end for burst in range(12) for end in (0, 1)}
    s.key(s.jet((0, 0, 1.2), 0, drop_rate=100).waterworks.jet, "emit", emit)

    def wettest():
        values = s.evaluated_copy(film).data.attributes.get("ww_wet")
        return max((each.value for each in values.data), default=0) if values else 0

    def seen():
        return s.play(120, each=lambda: s.scene().frame_current % 10 in (3, 7) and wettest())

    live = seen()
    ww.bake()
    assert min(live[2::10]) > 0.9 and seen() == approx(live, abs=0.02)


def test_a_bake_plays_only_the_rest_unless_something_was_edited():
    s.scene().frame_end = 20
    r.water(splash=0)
    hull = r.hull()
    s.play(15)
    with counting_steps() as steps:
        ww.bake()
        assert steps.call_count == 6  # to the frame after the last
        ww.free_bake()
        s.play(15)
        hull.scale.y = 2  # which a script need not evaluate
        steps.reset_mock()
        ww.bake()
        assert steps.call_count >= 20 and s.status() == "BAKED"


def test_playback_goes_round_again_from_the_cache():
    r.water(splash=0)
    hull = r.hull()
    with mock.patch.object(jobs, "is_playing", lambda: True), counting_steps() as steps:
        for _ in range(2):
            s.play(10)
        assert steps.call_count == 9
        hull.delta_location.y = 1
        s.update()
        s.play(10)
        assert steps.call_count == 18


@pytest.mark.parametrize(
    "kind", ["nudged wall", "pier", missed("slanting pier", reason="0.17 gets through")]
)
def test_walls_stop_waves(kind):
    """Waves of 4 m come from a paddle 1.5 m in front of it."""

    def behind(has_wall):
        s.reset()
        r.water(size=60, splash=0, ripple_cell=0.125)
        turn = 0.6 * (kind == "slanting pier")
        ahead = np.array([np.cos(turn), np.sin(turn), 0])
        paddle = s.box((1, 1, 1), -2 * ahead)
        bob = {f: (*(-2 * ahead[:2]), 0.1 * np.sin(f / 24 * 3.93)) for f in range(1, 100, 2)}
        s.key(paddle, "location", bob)
        if has_wall:
            size = (0.3, 200, 4) if kind == "nudged wall" else (1, 24, 4)
            wall = s.box(size, rotation_euler=(0, 0, turn))
            if kind == "nudged wall":
                s.key(wall, "location", {1: (0, 0, 0.01), 2: (0, 0, 0)})
        places = np.outer(np.linspace(1, 3, 9), ahead)
        return np.std(s.play(96, each=lambda: waterworks.sample(s.scene(), places).height)[58:])

    assert behind(True) < 0.15 * behind(False)


def test_old_bakes_are_in_no_undo_step():
    """A step holds what a file with no packed data would. Undo still brings the last bake back."""
    s.scene().frame_end = 30
    water, hull = r.water(splash=0), r.hull()
    bpy.ops.ed.undo_push()
    ww.bake()
    field, first = water.waterworks.water.field, shots.rendered(25)
    bpy.ops.ed.undo_push()
    (image,) = (each for each in bpy.data.images if "Field" in each.name)
    assert len(field.data.vertices) < 40 and not (image.packed_file or image.is_dirty)
    hull.scale.y = 2
    ww.bake()
    bpy.ops.ed.undo_push()
    assert len([each for each in bpy.data.images if "Field" in each.name]) == 1
    bpy.ops.ed.undo()
    assert s.status() == "BAKED"
    shots.assert_same(shots.rendered(25), first)


def test_a_bake_whose_temporary_file_has_gone_is_stale():
    s.scene().frame_end = 5
    r.water()
    r.hull()
    ww.bake()
    (image,) = (each for each in bpy.data.images if "Field" in each.name)
    Path(image.filepath_from_user()).unlink()
    assert s.status() == "STALE"


class Seen(NamedTuple):
    height: float
    digest: int


class Odometer(SteppedEffect):
    """All that a new effect must write. Its one number is the sum of the heights of "Gauge"."""

    kind = Kind.WATER  # whose Field it takes, as a test cannot add a property
    field_name = "flood_field"

    def inputs(self, scene, obj, impacts):
        height = scene.objects["Gauge"].matrix_world.translation.z
        return Seen(height, hash(height))

    def start(self, scene, obj, inputs):
        return [0.0]

    def advance(self, scene, obj, state, inputs, frames):
        state[0] += inputs.height * frames
        return np.array(state, np.float32)


def test_a_new_effect_needs_no_replay_storage_or_staleness_of_its_own(monkeypatch, tmp_path):
    others = [each for each in table.EFFECTS if getattr(each, "field_name", "") != "flood_field"]
    monkeypatch.setattr(table, "EFFECTS", (*others, Odometer()))
    s.scene().frame_end = 10
    gauge, water = s.empty((0, 0, 2), "Gauge"), s.water(ripples=0, detail=1)
    gauge.parent = water
    handlers.refresh(bpy.context)
    reader = s.box((1, 1, 1), name="Reader")
    lifted = lambda: node("GeometryNodeMeshLine", 1, number(field_in("Field"), 0))  # noqa: E731
    shown = lambda: node("GeometryNodeMeshToPoints", lifted())  # noqa: E731
    modifier = objects.add_modifier(reader, geometry_group("Reader", shown, Field="Object"))
    objects.set_inputs(modifier, Field=water.waterworks.water.flood_field)

    def at(frame):
        s.scene().frame_set(frame)
        return renders.probe()["Reader"].points[0, 0]

    s.play(8)
    assert (at(8), at(3)) == (14, 4)
    s.reopen(tmp_path)
    assert (at(6), s.status()) == (10, "LIVE")
    ww.bake()
    assert (at(10), at(2), s.status()) == (18, 2, "BAKED")
    ww.free_bake()
    s.play(5)
    bpy.data.objects["Gauge"].location.z = 3
    assert at(4) == 0 and "every frame" in s.notes(bpy.data.objects["Water"])[0].text
    assert not fields.is_locked(bpy.data.objects["Water"].waterworks.water.flood_field)
