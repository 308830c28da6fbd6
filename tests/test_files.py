"""Files, scenes, libraries, and switching the add-on on and off."""

from pathlib import Path

import bpy
import numpy as np
import pytest
from pytest import approx

import waterworks
from support import scenes as s
from support import shots
from support.jets import packets
from support.processes import TESTS, python
from support.scenes import ww
from waterworks import compat
from waterworks.properties.effects import FORMAT_VERSION

pytestmark = pytest.mark.every_version
RELEASED = sorted(
    (Path(__file__).parent / "released").glob("format-*.blend"),
    key=lambda path: int(path.stem.split("-")[1]),
)


def our_handlers():
    lists = {name: getattr(bpy.app.handlers, name) for name in dir(bpy.app.handlers)}
    return sorted(
        name
        for name, callbacks in lists.items()
        if isinstance(callbacks, list)
        for callback in callbacks
        if callback.__module__.startswith("waterworks")
    )


def saved(folder):
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "shot.blend"))
    return str(folder / "shot.blend")


def test_every_format_has_a_released_file():
    assert [path.stem for path in RELEASED] == [f"format-{n + 1}" for n in range(FORMAT_VERSION)]


@pytest.mark.parametrize("path", RELEASED, ids=lambda path: path.stem)
def test_a_released_file_opens_whole(path):
    """Blender 4.2 saved it, so every later Blender is tested too."""
    bpy.ops.wm.open_mainfile(filepath=str(path))
    expected, jet = dict(np.load(path.with_suffix(".npz"))), bpy.data.objects["Jet"]
    assert s.scene().waterworks.status == "BAKED"
    shots.assert_same(shots.rendered(30), expected)
    assert (jet.waterworks.jet.speed, jet.waterworks.jet.push) == (6.5, True)
    (emit,) = compat.fcurves(jet.animation_data)
    assert [key.co[:] for key in emit.keyframe_points] == [(1, 1), (35, 0)]
    assert bpy.data.objects["Snow"].waterworks.snow.wind[0] == approx(3 * 29 / 39)

    ww.free_bake()
    s.play(30)
    live, baked = shots.rendered(30)["Slab"], expected["Slab"]
    assert live[:, :2] == approx(baked[:, :2], abs=0.01)
    assert live[:, 2].mean() == approx(baked[:, 2].mean(), abs=0.01)
    # Releases before format 4 overstated the added mass in roll, so their slab tilts otherwise.
    if RELEASED.index(path) + 1 >= 4:
        assert live == approx(baked, abs=0.01)


def test_a_file_from_a_newer_release_is_left_untouched(tmp_path):
    shots.build()
    bpy.data.objects["Jet"].waterworks.format_version = FORMAT_VERSION + 1
    bpy.ops.wm.open_mainfile(filepath=saved(tmp_path))
    before = s.inventory(), len(bpy.data.objects["Jet Water"].data.polygons)
    s.play(30)
    with pytest.raises(RuntimeError, match='"Jet" was saved by a newer Waterworks'):
        ww.bake()
    assert (s.inventory(), len(bpy.data.objects["Jet Water"].data.polygons)) == before


def test_nothing_runs_for_each_frame_without_an_effect():
    assert not [name for name in our_handlers() if name.startswith("frame")]
    s.jet()
    assert "frame_change_post" in our_handlers()
    ww.remove()
    assert not [name for name in our_handlers() if name.startswith("frame")]


def test_disabling_leaves_no_handler_and_enabling_carries_on():
    s.water()
    slab, jet = s.floating(s.slab()), s.jet((0, 5, 1))
    handlers = our_handlers()
    for _ in range(5):
        waterworks.unregister()
        assert our_handlers() == []
        waterworks.register()
    assert our_handlers() == handlers
    s.play(200)
    assert s.position(slab)[2] == approx(0, abs=0.01)
    assert len(packets(jet)) > 50


def test_a_reopened_file_plays_as_before(tmp_path):
    shots.build()
    s.play(30)
    expected = shots.rendered(30)
    bpy.ops.wm.open_mainfile(filepath=saved(tmp_path))
    s.play(30)
    shots.assert_same(shots.rendered(30), expected)


@pytest.mark.parametrize("first", [25, 30])
def test_playing_on_in_a_reopened_file_never_drops_the_bodies(tmp_path, first):
    s.water()
    s.floating(s.slab())
    s.play(30)
    bpy.ops.wm.open_mainfile(filepath=saved(tmp_path))
    s.play(90, first)
    assert abs(s.position(bpy.data.objects["Slab"])[2]) < 0.35


def test_playing_on_after_an_edit_to_saved_frames_never_drops_the_bodies(tmp_path):
    s.scene().frame_end = 90
    s.water(ripples=0)
    s.floating(s.slab())
    s.play(90)
    bpy.ops.wm.open_mainfile(filepath=saved(tmp_path))
    s.play(15)
    bpy.data.objects["Water"].waterworks.water.wave_height = 0.05
    s.update()
    heights = s.play(90, 16, each=lambda: s.position(bpy.data.objects["Slab"])[2])
    assert np.abs(heights).max() < 0.35


def test_effects_stay_in_their_own_scene():
    s.water()
    jet, first = s.jet((0, 0, 1)), s.scene()
    s.play(10)
    count = len(packets(jet))
    second = bpy.context.window.scene = bpy.data.scenes.new("Second")
    box = s.rigid(s.box((1, 1, 1)))
    s.play(30)
    assert s.position(box)[2] < -5
    assert [obj.name for obj in second.objects] == ["Box"]
    bpy.context.window.scene = first
    s.update()
    assert len(packets(jet)) == count


def test_a_full_copy_of_a_scene_works_on_its_own():
    s.water()
    s.floating(s.slab())
    original = s.jet((0, 5, 1))
    bpy.ops.scene.new(type="FULL_COPY")
    s.play(200)
    slab, jet = s.scene().objects["Slab.001"], s.scene().objects["Jet.001"]
    assert s.position(slab)[2] == approx(0, abs=0.01)
    assert len(packets(jet)) > 50
    assert jet.waterworks.jet.stream != original.waterworks.jet.stream


def brought_in(folder, link):
    s.water()
    s.floating(s.slab())
    s.jet((0, 5, 1))
    s.snow(count=100)
    s.box((1, 1, 1), (9, 9, 9))
    path = saved(folder)
    s.reset()
    with bpy.data.libraries.load(path, link=link) as (_, wanted):
        wanted.objects = ["Water", "Slab", "Jet", "Snow", "Camera", "Box"]
    for obj in wanted.objects:
        s.scene().collection.objects.link(obj)
    s.scene().camera = bpy.data.objects["Camera"]
    s.update()


def test_appended_effects_work(tmp_path):
    brought_in(tmp_path, link=False)
    s.play(200)
    assert s.position(bpy.data.objects["Slab"])[2] == approx(0, abs=0.01)
    assert {"Jet Water", "Snow", "Water"} < set(shots.rendered(200))


@pytest.mark.parametrize(("name", "operator"), [("Box", "make_float"), ("Jet", "remove")])
def test_linked_data_is_refused_by_name(tmp_path, name, operator):
    brought_in(tmp_path, link=True)
    s.play(5)
    s.select(bpy.data.objects[name])
    before = s.inventory()
    with pytest.raises(RuntimeError, match=f'"{name}" is linked from a library'):
        getattr(ww, operator)()
    assert s.inventory() == before


def poisoned(*arguments):
    return python("-m", *arguments, paths=(TESTS, TESTS.parent / ".dev"), MALLOC_PERTURB_="17")


def test_a_played_body_can_be_deleted_by_any_route():
    assert "Survived" in poisoned("support.deletions")


def test_the_users_bodies_play_on_when_the_last_effect_has_gone():
    assert "Survived" in poisoned("support.leftovers")


def test_bodies_play_alike_in_a_scene_and_its_linked_copy_by_turns():
    s.water(viewport_detail=8)
    body, first = s.floating(s.slab()), s.scene()
    played = s.play(12, each=lambda: s.position(body))
    bpy.ops.scene.new(type="LINK_COPY")
    for scene in (s.scene(), first) * 2:
        bpy.context.window.scene = scene
        s.play(9, first=5)
        assert abs(np.subtract(s.play(12, each=lambda: s.position(body)), played)).max() < 1e-6


def test_make_float_on_a_listed_body_that_has_lost_its_settings():
    s.water(viewport_detail=4)
    slab = s.rigid(s.slab())
    listed = s.scene().rigidbody_world.collection
    listed.children.link(s.collection(slab))
    bpy.ops.rigidbody.object_remove()
    assert slab.rigid_body is None and slab.name in listed.all_objects
    s.floating(slab)
    s.play(24)
    assert s.position(slab)[2] > -0.5


def test_a_scene_learns_that_an_effect_was_removed_in_its_linked_copy():
    surface, first = s.sheet(10), s.scene()
    s.select(surface)
    ww.make_water()
    body = s.floating(s.slab())
    s.play(3)
    bpy.ops.scene.new(type="LINK_COPY")
    s.select(surface)
    ww.remove()
    bpy.context.window.scene = first
    s.play(24)
    assert s.position(body)[2] < -3


@pytest.mark.parametrize("name", ["collection", "constraints"])
def test_bodies_float_on_when_the_world_is_given_a_new_collection(tmp_path, name):
    s.water()
    s.floating(s.slab())
    s.play(5)
    count = len(bpy.data.objects)
    setattr(s.scene().rigidbody_world, name, bpy.data.collections.new("Mine"))
    s.update()
    bpy.ops.wm.open_mainfile(filepath=saved(tmp_path))
    s.play_until_still(bpy.data.objects["Slab"], seconds=8, within=5e-3)
    assert s.position(bpy.data.objects["Slab"])[2] == approx(0, abs=0.01)
    assert len(bpy.data.objects) == count
