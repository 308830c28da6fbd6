"""Bodies and boats stay right whatever is edited after the click that set them up."""

import math

import bpy
import numpy as np
import pytest
from mathutils import Matrix
from mathutils.bvhtree import BVHTree

import staging
from support import boats, renders
from support import scenes as s
from support.scenes import ww
from waterworks import compat

FRAMES = 16


def calm(ripples=0, **settings):
    """Most tests here are of where a boat starts and goes, which its wake does not change."""
    return s.water(ripples=ripples, detail=16, **settings)


def laden(path, speed=4):
    s.scene().frame_end = FRAMES
    boat = s.floating(s.box((6, 2.5, 0.8), name="Barge"))
    crate = s.floating(s.box((0.5, 0.5, 0.3), (-1.5, 0, 0.56), "Crate"))
    s.select(boat)
    ww.follow_path(path=path.name, speed=speed)
    return boat, crate


def assert_under_way(boat, crate, start, heading, speed=4):
    """From the first frame of the shot."""
    scene, aboard = s.scene(), []

    def read():
        aboard.append((boat.matrix_world.inverted() @ crate.matrix_world).translation[:2])
        return boats.attitude(boat)

    log = np.array(s.play(scene.frame_end, each=read))
    assert log[0, :2] == pytest.approx(start, abs=0.05)
    assert log[:, 3] == pytest.approx(heading, abs=1)
    assert boats.speeds(log)[3:] == pytest.approx(speed, rel=0.05)
    assert abs(np.array(aboard) - (-1.5, 0)).max() < 0.25


def redraw(path):
    for point, place in zip(path.data.splines[0].points, [(5, 5), (5, 30)], strict=True):
        point.co = (*place, 0, 1)


EDITS = {
    "moved": (lambda path: s.assign(path, location=(0, 15, 0)), (0, 15), 0),
    "turned": (lambda path: s.assign(path, rotation_euler=(0, 0, math.pi / 2)), (0, 0), 90),
    "scaled": (lambda path: s.assign(path, scale=(3, 3, 3)), (0, 0), 0),
    "redrawn": (redraw, (5, 5), 90),
    "range": (lambda _: s.assign(s.scene(), frame_end=1016, frame_start=1001), (0, 0), 0),
    "frame rate": (lambda _: s.assign(s.scene().render, fps=30), (0, 0), 0),
    "run-up": (lambda _: s.assign(s.scene().waterworks, run_up=0.5), (0, 0), 0),
}


@pytest.mark.parametrize("is_baked", [False, True], ids=["live", "baked"])
@pytest.mark.parametrize("name", EDITS)
def test_a_boat_opens_on_its_curve_at_its_speed_with_its_cargo(name, is_baked):
    calm()
    boat, crate = laden(path := boats.line((0, 0), (60, 0)))
    s.play(5)
    edit, start, heading = EDITS[name]
    edit(path)
    if is_baked:
        ww.bake()
    assert_under_way(boat, crate, start, heading)
    assert s.status() == ("BAKED" if is_baked else "LIVE")


def test_a_curve_that_is_stretched_one_way_is_still_followed_at_a_steady_speed():
    calm()
    boat, _ = laden(path := boats.circle(20))
    path.scale, s.scene().frame_end = (3, 1, 1), 30
    assert boats.speeds(boats.voyage(boat, 30))[8:] == pytest.approx(4, rel=0.03)  # once launched
    guide = s.position(boat.waterworks.floater.guide)
    assert s.position(boat)[:2] == pytest.approx(guide[:2], abs=0.2)


@pytest.mark.every_version
@pytest.mark.parametrize("is_closed", [False, True])
@pytest.mark.parametrize("kind", ["bezier_circle", "nurbs_circle", "POLY"])
def test_it_goes_where_blender_takes_its_guide(kind, is_closed):
    calm()
    if kind == "POLY":
        path = boats.line((0, 0), (0, 30), (30, 30))
    else:
        getattr(bpy.ops.curve, f"primitive_{kind}_add")(radius=20)
        path = bpy.context.object
    path.data.splines[0].use_cyclic_u, path.data.bevel_depth = is_closed, 0.01
    boat = boats.afloat()
    ww.follow_path(path=path.name)
    s.key(boat.waterworks.floater.guide.constraints[0], "offset_factor", {1: 0.15})
    s.scene().frame_set(1)
    guide = s.position(boat.waterworks.floater.guide)
    assert s.position(boat)[:2] == pytest.approx(guide[:2], abs=0.05)


def test_after_a_run_up_it_has_its_wake_and_free_bake_puts_it_back():
    calm(ripples=1, size=60)
    boat, crate = laden(boats.line((0, 0), (25, 0)))
    s.assign(s.scene(), frame_end=5).waterworks.run_up = 1.5
    ww.bake()
    assert_under_way(boat, crate, (0, 0), 0)
    s.scene().frame_set(1)
    x, y, z = renders.probe()["Water"].mesh["position"].T
    assert abs(z[(x < -4) & (abs(y) < 3)]).max() > 0.03
    ww.free_bake()
    assert boat.location[:2] == pytest.approx((0, 0), abs=1e-3)
    assert crate.location[:2] == pytest.approx((-1.5, 0), abs=1e-3)


@pytest.mark.parametrize("behind", ["the water's edge", "a quay"])
def test_with_no_room_behind_its_curve_it_sets_out_early(behind):
    calm(size=100, location=(46 * (behind != "a quay"), 0, 0))
    if behind == "a quay":
        s.rigid(s.box((2, 30, 4), (-4.5, 0, 0), "Quay"), type="PASSIVE")
    boat, crate = laden(boats.line((0, 0), (40, 0)))
    s.scene().waterworks.run_up = 1.5
    ww.bake()
    assert_under_way(boat, crate, (6, 0), 0)


def test_a_keyed_guide_comes_up_to_its_first_key_in_a_run_up():
    calm()
    boat, crate = laden(boats.line((0, 0), (60, 0)))
    boat.waterworks.floater.guide = guide = s.empty()
    s.key(guide, "location", {1: (9, 9, 0), 25: (13, 9, 0)})
    s.scene().waterworks.run_up = 1
    ww.bake()
    assert_under_way(boat, crate, (9, 9), 0)


def test_speed_is_a_setting_until_the_user_edits_the_keys():
    calm()
    boat, crate = laden(path := boats.line((0, 0), (60, 0)))
    boat.waterworks.floater.speed = 2
    assert_under_way(boat, crate, (0, 0), 0, speed=2)
    (pace,) = compat.fcurves(boat.waterworks.floater.guide.animation_data)
    pace.keyframe_points[1].co.x /= 2
    theirs = [point.co[:] for point in pace.keyframe_points]
    path.scale = (2, 2, 2)
    ww.bake()
    assert [point.co[:] for point in pace.keyframe_points] == theirs


def test_what_it_tows_comes_along():
    calm()
    boat, _ = laden(path := boats.line((0, 0), (60, 0)))
    dinghy = s.floating(s.box((1, 1, 0.4), (-6, 0, 0), "Dinghy"))
    rope = s.constraint("POINT", boat, dinghy, (-4, 0, 0))
    path.location.y = 15
    s.scene().frame_set(1)
    assert [s.position(each)[1] for each in (boat, dinghy, rope)] == pytest.approx([15] * 3)


@pytest.mark.parametrize("how", ["Follow Path", "Make Guide", "an empty"])
def test_a_copy_of_a_boat_keeps_its_offset(how):
    calm()
    boat = boats.afloat()
    if how == "Follow Path":
        ww.follow_path(path=boats.line((0, 0), (60, 0)).name)
    else:
        leader = s.empty() if how == "an empty" else boat
        s.key(leader, "location", {1: (0, 0, 0), 25: (3, 0, 0)})
        ww.make_guide() if leader == boat else s.assign(boat.waterworks.floater, guide=leader)
    s.select(boat)
    bpy.ops.object.duplicate()
    copy = bpy.context.object
    copy.location.y += 6
    s.play(FRAMES)
    assert s.position(boat)[0] > 1
    assert s.position(copy) - s.position(boat) == pytest.approx([0, 6, 0], abs=0.02)
    assert (copy.waterworks.floater.guide == boat.waterworks.floater.guide) == (how == "an empty")
    s.select(copy)
    ww.remove()
    assert sum("Guide" in obj.name for obj in bpy.data.objects) == (how != "an empty")


def test_a_boat_that_is_moved_with_its_curve_gets_no_offset():
    calm()
    boat, crate = laden(path := boats.line((0, 0), (60, 0)))
    s.select(path, crate, boat)
    bpy.ops.transform.translate(value=(3, 8, 0))
    assert boat.waterworks.floater.guide_offset[:] == (0, 0)
    assert_under_way(boat, crate, (3, 8), 0)


@pytest.mark.parametrize("corner", [(12, 40), (-18, 30), "keyed"], ids=str)
def test_a_boat_rounds_a_sharp_corner_upright(corner):
    calm()
    boat = boats.afloat()
    if corner == "keyed":
        boat.waterworks.floater.guide = guide = s.empty()
        s.key(guide, "location", {1: (0, 0, 0), 25: (6, 0, 0), 73: (6, 12, 0)})
    else:
        ww.follow_path(path=boats.line((0, 0), (12, 0), corner).name, speed=6)
    log = boats.voyage(boat, 60 if corner == "keyed" else 110)
    assert abs(log[:, 5]).max() < 25
    assert log[-1, 1] > 5


def test_cargo_stays_aboard_round_a_corner():
    calm()
    boat, crate = laden(boats.line((0, 0), (10, 0), (10, 40)), speed=5)
    s.scene().frame_end = 110
    s.play(110)
    aboard = (boat.matrix_world.inverted() @ crate.matrix_world).translation
    assert boats.attitude(boat)[3] == pytest.approx(90, abs=2)
    assert aboard[:2] == pytest.approx((-1.5, 0), abs=0.5)


def test_water_and_weather_are_not_offered_as_a_guide():
    water, boat = calm(), boats.afloat()
    from waterworks.properties.buoyancy import can_guide

    others = water, s.snow(count=10), boat, s.empty(parent=boat), s.empty()
    assert [can_guide(boat.waterworks.floater, each) for each in others] == [False] * 4 + [True]
    boat.waterworks.floater.guide = water
    assert '"Water" is water, so it cannot guide it' in [each.text for each in s.notes(boat)]


@pytest.mark.parametrize("turn", [(90, 0, 0), (0, 0, 35), (-90, 0, 120)], ids=str)
@pytest.mark.parametrize("location", [False, True], ids=["rotation", "all transforms"])
def test_applying_a_transform_changes_nothing(turn, location):
    calm()
    hull = boats.launch((8, 5, 0.1), lid=False, rotation_euler=np.radians(turn))
    hull.data.transform(Matrix.Rotation(-math.radians(turn[0]), 4, "X"))
    s.select(hull)
    ww.float_as_placed()
    hull.waterworks.floater.thrust = 1500
    s.play(FRAMES)
    expected = s.world_vertices(hull)
    s.scene().frame_set(1)
    bpy.ops.object.transform_apply(location=location)
    s.play(FRAMES)
    assert abs(s.world_vertices(hull) - expected).max() < 0.04


def stacked():
    blocks = (20, 6, 4, 0, 0.5), (20, 6, 1, 0, 3), (4, 4, 2, -7, 4.5)
    return [s.box(each[:3], (each[3], 0, each[4])) for each in blocks]


@pytest.mark.parametrize("build", [stacked, staging.pilot_boat])
def test_float_as_placed_makes_one_upright_boat_of_parts_that_only_touch(build):
    calm()
    s.select(*(chosen := build()))
    ww.float_as_placed()
    assert [obj for obj in chosen if obj.waterworks.kind == "FLOATER"] == chosen[:1]
    start = [s.position(obj) for obj in chosen]
    s.play(48)
    assert abs(np.array([s.position(obj) for obj in chosen]) - start).max() < 0.05


def test_float_as_placed_leaves_apart_boats_that_lie_side_by_side():
    calm()
    s.select(*(pair := [s.box((4, 2, 1), (0, y, 0.2)) for y in (0, 2)]))
    ww.float_as_placed()
    assert [obj.waterworks.kind for obj in pair] == ["FLOATER"] * 2


@pytest.mark.parametrize("kind", ["PASSIVE", "ACTIVE", "floating"])
def test_a_rigid_body_that_is_parented_to_a_boat_rides_along_until_it_is_let_go(kind):
    calm()
    boat = boats.afloat()
    ww.settle()
    box = s.box((0.4, 0.4, 0.4), (0, 0, 0.6))
    s.floating(box) if kind == "floating" else s.rigid(box, type=kind)
    s.play(3)
    s.scene().frame_set(1)
    s.select(box, boat)
    bpy.ops.object.parent_set()
    start = s.position(box)
    s.play(24)
    assert s.tilt(boat) < 2 and s.position(box) == pytest.approx(start, abs=0.02)
    s.scene().frame_set(1)
    s.select(box)
    bpy.ops.object.parent_clear(type="CLEAR_KEEP_TRANSFORM")
    assert box.name in s.scene().rigidbody_world.collection.objects


@pytest.mark.parametrize("level", [0, 3])
def test_a_body_floats_on_the_water_that_it_is_in(level):
    calm(size=20), calm(size=20, location=(0, 15, 3))
    raft = s.floating(s.box((1, 1, 0.4), (0, 7, level)))
    s.play(FRAMES)
    assert s.position(raft)[2] == pytest.approx(level, abs=0.01)


def test_a_body_that_is_scaled_down_gets_a_margin_to_match():
    calm()
    cube = s.floating(s.box((10, 10, 10)))
    cube.scale = (0.01,) * 3
    s.update()
    assert cube.rigid_body.collision_margin < 0.001


def test_only_what_looks_meant_to_stay_upright_is_said_to_capsize():
    calm()
    cube = s.floating(s.box((2, 2, 2)))
    hull = boats.launch((0, 9, 0), scale=(1, 1, 3))
    hull.data.vertices[0].co.z = hull.data.vertices[4].co.z = -0.1
    texts = [[each.text for each in s.notes(obj)] for obj in (cube, s.floating(hull))]
    assert texts == [[], ['"Launch" will capsize, as it is not stable this way up']]


def is_dry_inside(water, middle):
    s.scene().waterworks.show_geometry = True
    tree = BVHTree.FromObject(water, bpy.context.evaluated_depsgraph_get())
    starts = [(middle + x, y, -0.25) for x in (-1.5, 0, 1.5) for y in (-0.6, 0.6)]
    assert tree.ray_cast((middle, 5, -0.25), (0, 0, 1))[0], "There is water beside it"
    return not any(tree.ray_cast(start, (0, 0, 1))[0] for start in starts)


@pytest.mark.parametrize("how", ["floating", "keyed"])
@pytest.mark.parametrize("build", ["open", "decked", "one skin"])
def test_a_boat_is_dry_inside(build, how):
    water = calm(size=60)
    hull = boats.launch((0, 0, 0), lid=build != "open", scale=(2, 2, 3))
    hull.data.vertices[2].co.z = -0.1
    if build == "decked":
        hull.modifiers.new("Walls", "SOLIDIFY").thickness = 0.03
    s.select(hull)
    if how == "keyed":
        s.key(hull, "location", {1: (0, 0, 0), 25: (6, 0, 0)})
    else:
        ww.float_as_placed()
    s.play(9)
    assert is_dry_inside(water, s.position(hull)[0] - 0.5)


def test_a_basin_that_moves_with_its_water_keeps_that():
    water = calm(size=12)
    basin = s.box((13, 13, 2), lid=False)
    s.key(basin, "location", {1: (0, 0, 0), 25: (0.2, 0, 0)})
    s.play(3)
    assert not is_dry_inside(water, 0)


@pytest.mark.parametrize("has_modifier", [False, True])
@pytest.mark.parametrize("how", ["a negative scale", "Mirror"])
def test_a_boat_that_is_mirrored_later_floats_as_its_mirror_image(how, has_modifier):
    calm()
    boat, image = (boats.launch((x, 0, 0.1), lid=False) for x in (6, -6))
    for each in (boat, image):
        s.floating(each, mass=900).waterworks.floater.ballast = (0.2, 0.05, -0.3)
        if has_modifier:
            each.modifiers.new("Triangles", "TRIANGULATE")
    s.select(image)
    if how == "Mirror":
        bpy.ops.transform.mirror(constraint_axis=(True, False, False))
    else:
        image.scale.x = -1
    image.location.x = -boat.location.x
    s.play(18)
    assert s.notes(image) == [] and s.tilt(boat) > 1
    assert s.world_vertices(image) * (-1, 1, 1) == pytest.approx(s.world_vertices(boat), abs=0.01)


def test_an_open_boat_that_a_script_scales_and_plays_at_once_keeps_its_cache():
    calm()
    boat = s.floating(boats.launch(lid=False), mass=900)
    boat.scale = (2, 2, 2)
    s.play(4)
    assert not s.scene().rigidbody_world.point_cache.is_outdated and s.notes(boat) == []
