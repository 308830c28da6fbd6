"""Bakes, render farms, and renders of shots that were not baked."""

import bpy
import pytest

from support import renders, shots
from support import scenes as s
from support.processes import on_a_farm
from support.scenes import ww
from waterworks import compat
from waterworks.scene.shot import bake, rendering

pytestmark = pytest.mark.poisoned  # a bake rebuilds the solver


def status():
    return s.scene().waterworks.status


def test_a_farm_without_the_add_on_renders_what_was_played(tmp_path):
    shots.build()
    s.play(48)
    played = {frame: shots.rendered(frame) for frame in (40, 3, 21)}
    ww.bake()
    baked = {frame: shots.rendered(frame) for frame in played}
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    for frame, expected in baked.items():
        shots.assert_same(on_a_farm(tmp_path / "shot.blend", frame), expected)
        assert sorted(expected) == ["Jet Water", "Roof", "Roof Snow", "Slab", "Snow", "Water"]
        shots.assert_same(expected, played[frame])


def test_subframes_leave_a_frame_as_it_was():
    shots.build()
    s.play(24)
    first = shots.rendered(20)
    for frame, subframe in ((20, 0), (19, 0.75), (20, 0.25)):
        s.scene().frame_set(frame, subframe=subframe)
        renders.probe()
        shots.assert_same(shots.rendered(20), first, within=1e-9)


def test_an_unbaked_animation_of_a_still_jet_and_snow_is_right(capsys):
    s.scene().frame_end = 12
    s.sheet()
    s.jet(drop_rate=1000)
    s.snow(count=100)
    unbaked = renders.probe(animation=True)
    assert "Bake first" not in capsys.readouterr().out
    ww.bake()
    for live, baked in zip(unbaked[1:], renders.probe(animation=True)[1:], strict=True):
        for name in ("Jet Water", "Snow"):
            assert len(live[name].points) > 10
            shots.assert_same({name: live[name].points}, {name: baked[name].points})


def test_an_unbaked_animation_with_bodies_says_to_bake(capsys):
    s.scene().frame_end = 6
    s.water()
    s.floating(s.slab())
    renders.probe(animation=True)
    assert capsys.readouterr().out.count('Bake first: frame 2 renders wrongly for "Slab"') == 1
    assert rendering.notice(s.scene())
    ww.bake()
    renders.probe(animation=True)
    assert not rendering.notice(s.scene())


def test_a_cancelled_bake_leaves_the_scene_as_it_was():
    shots.build(frames=24)
    s.play(10)
    seen, before = shots.rendered(1), s.inventory()
    steps = bake.bake(bpy.context)
    while next(steps) < 0.5:
        pass
    steps.close()
    assert (status(), s.scene().frame_current, s.inventory()) == ("LIVE", 1, before)
    assert not s.scene().rigidbody_world.point_cache.is_baked
    shots.assert_same(shots.rendered(1), seen)


CHANGES = {
    "a jet's setting": lambda objects: s.assign(objects["Jet"].waterworks.jet, speed=9),
    "the water": lambda objects: s.assign(objects["Water"].waterworks.water, wavelength=9),
    "a body": lambda objects: s.assign(objects["Slab"].waterworks.floater, density=800),
    "a collider": lambda objects: s.assign(objects["Roof"], location=(0, 0, 1)),
    "a key": lambda objects: s.key(objects["Jet"].waterworks.jet, "emit", {20: False}),
    "the frame range": lambda _: s.assign(s.scene(), frame_end=60),
    "a new object": lambda _: s.box((1, 1, 1)),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_makes_the_bake_stale(change):
    shots.build(frames=21, splash=0)
    assert status() == "LIVE"
    ww.bake()
    assert status() == "BAKED"
    CHANGES[change](bpy.data.objects)
    assert status() == "STALE"
    ww.bake()
    assert status() == "BAKED"


def a_node_input(obj):
    group = bpy.data.node_groups.new("Mine", "GeometryNodeTree")
    group.interface.new_socket("Height", socket_type="NodeSocketFloat")
    modifier = s.assign(obj.modifiers.new("Mine", "NODES"), node_group=group)
    return lambda: compat.set_modifier_input(modifier, "Height", 2.0)


def a_bone(_):
    bpy.ops.object.armature_add()
    return setting(bpy.context.object.pose.bones[0], location=(0, 1, 0))


def a_force_field(_):
    bpy.ops.object.effector_add(type="WIND")
    return setting(bpy.context.object.field, strength=7)


def a_joint(obj):
    joint = s.constraint("GENERIC_SPRING", s.rigid(obj), s.rigid(s.box((1, 1, 1), (5, 0, 0))))
    return setting(joint.rigid_body_constraint, spring_stiffness_x=3)


def setting(owner, **values):
    return lambda: s.assign(owner, **values)


# Each sets a box up, and returns the edit.
DEEPER_CHANGES = {
    "a driver": lambda obj: setting(obj.driver_add("location", 0).driver, expression="frame"),
    "a constraint": lambda obj: setting(obj.constraints.new("TRACK_TO"), target=s.scene().camera),
    "a shape key": lambda obj: setting(obj.shape_key_add() and obj.shape_key_add(), value=0.5),
    "a modifier": lambda obj: setting(obj.modifiers.new("Array", "ARRAY"), count=5),
    "a node input": a_node_input,
    "a bone": a_bone,
    "a force field": a_force_field,
    "a joint": a_joint,
}


@pytest.mark.parametrize("change", DEEPER_CHANGES)
def test_a_change_to_what_moves_a_collider_makes_the_bake_stale(change):
    s.scene().frame_end = 6
    s.camera()
    s.jet()
    edit = DEEPER_CHANGES[change](s.box((1, 1, 1), (3, 0, 1)))
    ww.bake()
    s.scene().frame_set(4)
    assert status() == "BAKED"
    edit()
    assert status() == "STALE"


def test_scrubbing_renaming_lighting_and_reopening_leave_it_baked(tmp_path):
    shots.build()
    ww.bake()
    s.scene().frame_set(33)
    bpy.data.objects["Slab"].name = "Raft"
    bpy.ops.object.light_add()
    assert status() == "BAKED"
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    assert status() == "BAKED"


def test_free_bake_follows_the_scene_again():
    shots.build()
    ww.bake()
    ww.free_bake()
    assert status() == "LIVE"
    bpy.data.objects["Slab"].waterworks.floater.density = 3000
    bpy.data.objects["Jet"].waterworks.jet.speed = 0
    s.play(40)
    assert s.position(bpy.data.objects["Slab"])[2] < -1
    assert "Jet Water" not in shots.rendered(40)


def test_a_bake_adds_under_five_megabytes_for_the_widest_jet(tmp_path):
    s.scene().frame_end = 250
    s.sheet()
    s.jet(spread=1, air_drag=1, splash=1)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "live.blend"), compress=False)
    ww.bake()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "baked.blend"), compress=False)
    live, baked = ((tmp_path / f"{name}.blend").stat().st_size for name in ("live", "baked"))
    assert 1e6 < baked - live < 5e6


def test_a_bake_past_its_limit_is_refused_at_once():
    s.jet()
    s.scene().frame_end = 200_000
    with pytest.raises(RuntimeError, match="at most 100,000"):
        ww.bake()
