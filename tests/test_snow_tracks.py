"""Tracks in a cover, and what it lies on: instances, bending branches, the foot of a tree."""

import bpy
import numpy as np
import pytest
from mathutils.bvhtree import BVHTree
from pytest import approx

from support import marks, processes, renders, shots
from support import scenes as s
from support.scenes import ww

DEPTH = 0.1


def cover(*meshes, **arguments):
    s.select(*meshes)
    ww.add_snow_cover(**{"depth": DEPTH} | arguments)
    return bpy.context.object


def heights(obj, *places):
    tree = BVHTree.FromObject(obj, bpy.context.evaluated_depsgraph_get())
    hits = (tree.ray_cast((x, y, 9), (0, 0, -1))[0] for x, y in places)
    return np.array([hit.z if hit else 0 for hit in hits])


def rolling_ball():
    bpy.ops.mesh.primitive_ico_sphere_add(subdivisions=3, radius=0.3)
    ball = bpy.context.object
    s.key(ball, "location", {1: (-1.5, 0, 0.3), 13: (1.5, 0, 0.3)})
    s.key(ball, "rotation_euler", {1: (0, 0, 0), 13: (0, 10, 0)})
    return ball


def test_a_ball_leaves_one_groove_with_rims_as_it_passes_and_no_hole():
    rolling_ball()
    snow = cover(s.sheet(5))
    along, across = (
        [(x, 0) for x in np.linspace(-1.5, 1.5, 31)],
        [(0, y) for y in np.arange(0, 0.9, 0.02)],
    )
    s.play(1)
    before = heights(snow, *across)
    assert heights(snow, *along).min() > 0.07
    s.play(7)
    assert heights(snow, *along)[:12].max() < 0.03 < 0.07 < heights(snow, *along)[20:].min()
    s.play(15)
    assert 0.004 < heights(snow, *along).min() < heights(snow, *along).max() < 0.03
    raised = heights(snow, *across) - before
    assert raised.max() > 0.008
    assert 0.2 < across[raised.argmax()][1] < 0.36
    assert abs(raised[-10:]).max() < 0.002


def test_feet_that_are_moved_by_bending_leave_separate_prints():
    foot = s.box((0.25, 0.12, 0.1), offset=(-1, 0, 0.05))
    marks.bent_by_a_key(foot, lambda p: p + np.array([2, 0, 0]), {2: 0, 6: 0.5, 8: 0.5, 12: 1})
    lift = foot.shape_key_add(from_mix=False)
    for point in lift.data:
        point.co.z += 0.3
    s.key(lift, "value", {2: 0, 3: 1, 5: 1, 6: 0, 8: 0, 9: 1, 11: 1, 12: 0})
    snow = cover(s.sheet(5))
    s.play(14)
    found = heights(snow, *((x, 0) for x in (-1, -0.5, 0, 0.5, 1)))
    assert (found < 0.03).tolist() == [True, False] * 2 + [True]
    assert found.min() > 0.004


@pytest.mark.every_version
def test_tracks_scrub_exactly_follow_an_edit_and_render_on_a_farm(tmp_path):
    s.scene().frame_end = 14
    ball, snow = rolling_ball(), cover(s.sheet(5))
    s.key(ball, "location", {1: (-1.5, 0, 0.6), 2: (-1.25, 0, 0.415), 3: (-1, 0, 0.3)})
    s.key(s.box(0.3), "location", {1: (-1, 0.6, 0.15), 13: (1, 0.6, 0.15)})  # cuts the same faces
    played = s.play(14, each=lambda: s.world_vertices(snow))
    for frame in (4, 13, 1, 9, 3):
        s.scene().frame_set(frame)
        assert np.array_equal(s.world_vertices(snow), played[frame - 1])
    ball.delta_location.y = 1
    ww.bake()
    s.play(14)
    assert (heights(snow, (0, 0), (0, 1)) < 0.03).tolist() == [False, True]
    assert s.status() == "BAKED"
    s.reopen(tmp_path)
    shots.assert_same(processes.on_a_farm(tmp_path / "shot.blend", 9), shots.rendered(9))


@pytest.mark.parametrize("how", ["tracks", "colliders"])
def test_tracks_can_be_turned_off_or_limited(how):
    rolling_ball()
    snow = cover(s.sheet(5))
    laid = len(s.world_vertices(snow))
    s.play(8)
    assert len(snow.data.vertices) > laid
    setattr(
        snow.waterworks.cover, how, False if how == "tracks" else s.collection(s.box(1, (9, 9, 0)))
    )
    s.update()
    s.play(8)
    assert len(snow.data.vertices) == laid
    assert heights(snow, (-1, 0)) > 0.07


def test_a_covers_colliders_say_what_shelters_it():
    s.sheet(2, (-1.5, 0, 2), "Left")
    only = s.collection(s.sheet(2, (1.5, 0, 2), "Right"))
    snow = cover(s.sheet(8))
    snow.waterworks.cover.colliders = only
    ww.update_snow_cover()
    assert (heights(snow, (-1.5, 0), (1.5, 0)) > 0).tolist() == [True, False]


def test_it_lies_on_a_collection_instance_and_goes_with_it():
    held = bpy.data.collections.new("Crate")
    held.objects.link(crate := s.box((1, 1, 1), (0, 0, 0.5)))
    s.scene().collection.objects.unlink(crate)
    instance = s.empty((4, 0, 0), instance_type="COLLECTION", instance_collection=held)
    snow = cover(instance)
    instance.location.y = 2
    points = renders.probe()[snow.name].points
    assert points.min(axis=0) == approx((3.5, 1.5, 1), abs=1e-3)
    assert points[:, 2].max() == approx(1 + DEPTH, abs=0.025)


@pytest.mark.parametrize("levels", [(0, 0), (1, 2)])
def test_it_follows_a_branch_that_bends(levels):
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=12, y_subdivisions=2, size=1)
    branch = bpy.context.object
    branch.data.transform(np.diag([3, 0.5, 1, 1]).tolist())
    s.assign(branch.modifiers.new("Smooth", "SUBSURF"), levels=levels[0], render_levels=levels[1])
    marks.bent_by_a_key(branch, lambda p: p - (p[:, :1] + 1.5) ** 2 * (0, 0, 0.1), {1: 0, 10: 1})
    snow = cover(branch)
    s.scene().frame_set(10)
    x, _, z = renders.probe()[snow.name].points.T
    over = z + 0.1 * (x + 1.5) ** 2
    assert x.max() > 1.3
    assert -0.015 < over.min() < 0.07 < over.max() < 0.13


@pytest.mark.parametrize("crown", ["ball", "leaves"])
def test_it_thins_softly_under_a_tree(crown):
    if crown == "ball":
        s.sphere(4, (0, 0, 4))
    else:
        chance = np.random.default_rng(1)
        middles = chance.normal(size=(1500, 1, 3)) * 0.8 + (0, 0, 4)
        corners = middles + chance.normal(size=(1500, 3, 3)) * 0.15
        s.mesh("Leaves", corners.reshape(-1, 3), np.arange(4500).reshape(-1, 3).tolist())
    snow = cover(s.sheet(12), detail=0.08)
    turns, radii = np.linspace(0, 6, 12), np.arange(0.25, 4.5, 0.25)
    rings = np.array(
        [heights(snow, *((r * np.cos(t), r * np.sin(t)) for t in turns)) for r in radii]
    )
    depth = rings.mean(axis=1)
    assert depth[0] < 0.25 * DEPTH
    assert depth[-1] == approx(DEPTH, rel=0.1)
    assert -0.05 * DEPTH < np.diff(depth).min() < np.diff(depth).max() < 0.2 * DEPTH
    assert rings[6:].min() > 0


def test_tracks_keep_what_the_user_has_done_to_the_cover():
    rolling_ball()
    snow = cover(s.sheet(5))
    s.play(6)
    snow.data.vertices[0].co.z = 1
    s.update()
    s.play(8)
    assert snow.data.vertices[0].co.z == 1
    assert heights(snow, (-1, 0)) < 0.03
    snow.data.attributes.new("Mine", "FLOAT", "POINT")
    s.update()
    s.play(12)
    assert "Mine" in snow.data.attributes
    assert "wipe" in s.notes(snow)[0].text
