"""What a jet hits, how it splashes there, and how it pushes."""

import math
from unittest import mock

import bpy
import numpy as np
import pytest
from pytest import approx

from support import scenes as s
from support.jets import hits, packets, water_of
from support.scenes import ww
from waterworks.physics.hits import WATER
from waterworks.scene.access import meshes
from waterworks.scene.colliders import reading
from waterworks.scene.shot import advice


def wall(x=5, **properties):
    return s.sheet(8, (x, 0, 1), "Wall", rotation_euler=(0, math.pi / 2, 0), **properties)


def fast_jet():
    return s.jet((0, 0, 1), 0, speed=50, splash=1, drop_rate=4000)


def test_a_beam_across_the_arc_stops_it():
    s.sheet()
    s.box((0.1, 4, 0.3), (2.5, 0, 1.9))
    jet = s.jet()
    s.play(48)
    assert hits(jet)["hit_point"][:, 0] == approx(2.45, abs=1e-4)
    assert water_of(jet).points[:, 0].max() < 2.4501


def flipped():
    wall().data.flip_normals()


def collection_instance():
    source, parts = wall(2), bpy.data.collections.new("Parts")
    s.scene().collection.children.link(parts)
    s.scene().collection.objects.unlink(source)
    parts.objects.link(source)
    bpy.context.view_layer.layer_collection.children["Parts"].exclude = True
    bpy.ops.object.collection_instance_add(collection="Parts", location=(3, 0, 0))


def node_instance():
    source = wall(2, hide_render=True)
    group = bpy.data.node_groups.new("Instance", "GeometryNodeTree")
    group.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    info, output = (group.nodes.new(kind) for kind in ("GeometryNodeObjectInfo", "NodeGroupOutput"))
    info.inputs[0].default_value, info.inputs["As Instance"].default_value = source, True
    group.links.new(info.outputs["Geometry"], output.inputs[0])
    owner = s.mesh("Owner", [], [], location=(5, 0, 1), rotation_euler=source.rotation_euler)
    owner.modifiers.new("Nodes", "NODES").node_group = group


def deformed(x=2):
    sheet = wall(x)
    bpy.ops.object.armature_add()
    sheet.modifiers.new("Rig", "ARMATURE").object = rig = bpy.context.object
    sheet.vertex_groups.new(name="Bone").add(range(4), 1, "REPLACE")
    return s.assign(rig.pose.bones[0], location=(3, 0, 0))


def curve_object():
    bpy.ops.curve.primitive_bezier_circle_add(
        radius=4, location=(5, 0, 1), rotation=(0, math.pi / 2, 0)
    )
    s.assign(bpy.context.object.data, dimensions="2D", fill_mode="BOTH")


@pytest.mark.parametrize(
    "make", [wall, flipped, collection_instance, node_instance, deformed, curve_object]
)
def test_a_fast_jet_stops_at_a_sheet(make):
    make()
    jet = fast_jet()
    s.play(20)
    assert abs(hits(jet)["hit_point"] - (5, 0, 0.951)).max() < 1e-3
    assert hits(jet)["flight"] == approx(0.1, abs=1e-4)
    assert 4.9 < water_of(jet).points[:, 0].max() <= 5.0001


@pytest.mark.parametrize("by", ["keys", "armature"])
def test_nothing_passes_an_approaching_sheet(by):
    if by == "keys":
        s.key(wall(), "location", {1: (8, 0, 1), 25: (-2, 0, 1)})
    else:
        s.key(deformed(0), "location", {1: (8, 0, 0), 25: (-2, 0, 0)})
    jet = fast_jet()
    s.play(4)
    for frame in range(5, 17):
        s.scene().frame_set(frame)
        front = 8 - 10 * (frame - 1) / 24
        assert front - 0.1 < water_of(jet).points[:, 0].max() <= front + 1e-3


def test_water_in_flight_hits_what_has_moved_in_and_misses_what_has_left():
    s.sheet()
    plate = s.sheet(2, (9, 0, 1), "Plate")
    s.key(plate, "location", {20: (9, 0, 1), 24: (9, 4, 1), 60: (9, 4, 1), 64: (9, 0, 1)})
    jet = s.jet()
    s.play(50)
    assert hits(jet)["hit_point"][:, 2] == approx(0, abs=1e-3)
    s.play(75, 51)
    assert water_of(jet).points[:, 2][water_of(jet).points[:, 0] > 8].min() > 0.999


def test_it_hits_a_falling_rigid_body():
    crate = s.rigid(s.box((1, 1, 6), (5, 0, 3)))
    jet = s.jet((0, 0, 0), 0, speed=40)
    s.play(12)
    assert crate.matrix_world.translation.z < 2.5
    assert water_of(jet).points[:, 0].max() == approx(4.5, abs=0.03)


@pytest.mark.parametrize("height", [0, 0.5])
def test_it_lands_on_waterworks_water(height):
    s.water(wave_height=height, wavelength=6)
    jet = s.jet((0, 0, 1))
    landed = np.concatenate(s.play(90, each=lambda: hits(jet, 0))[60:])
    assert (landed["kind"] == WATER).all()
    assert np.ptp(landed["hit_point"][:, 2]) == approx(height, abs=0.5 * height + 1e-3)


@pytest.mark.parametrize("name", ["spot.obj", "teapot.obj", "stanford-bunny.obj"])
def test_it_hits_real_models_as_they_float(name):
    s.water()
    obj = s.model(name)
    s.update()
    obj.scale = (2 / max(obj.dimensions),) * 3
    s.floating(obj, density=200)
    ww.settle()
    jet = s.jet((-4, 0, 1))
    ww.aim_at(target=obj.name)
    s.play(24)
    solid = hits(jet)[hits(jet)["kind"] != WATER][-1]
    local = obj.matrix_world.inverted() @ type(obj.location)(solid["hit_point"])
    assert (obj.closest_point_on_mesh(local)[1] - local).length * obj.scale.x < 0.02


def test_the_edges_of_a_wide_spray_stop_too():
    s.scene().use_gravity = False
    s.sheet(4, (3, 2.4, 1), rotation_euler=(0, math.pi / 2, 0))  # clear of the axis
    jet = s.jet((0, 0, 1), 0, spread=math.radians(25))
    s.play(24)
    x, y, _ = water_of(jet).points.T
    assert (x > 5).sum() > 1000
    assert (y / x)[x > 3.001].max() < 0.4 / 3 + 0.04


def test_the_gun_does_not_block_its_own_muzzle():
    s.sheet()
    gun = s.box((0.5, 0.1, 0.1), (0, 0, 1))
    jet = s.assign(s.jet(elevation=0), parent=gun)
    s.play(24)
    assert hits(jet)["hit_point"][:, 2] == approx(0, abs=1e-3)


def test_colliders_limits_what_is_hit():
    wall()
    only = bpy.data.collections.new("Only")
    only.objects.link(wall(7))
    jet = fast_jet()
    jet.waterworks.jet.colliders = only
    s.play(12)
    assert hits(jet)["hit_point"][:, 0] == approx(7)


def test_what_only_renders_is_not_hit_and_gets_a_warning_with_a_fix():
    wall(hide_viewport=True)
    jet = fast_jet()
    s.play(12)
    assert len(hits(jet, 0)) == 0
    assert '"Wall"' in advice.on_bake(s.scene())[0].text
    ww.enable_colliders()
    assert hits(jet)["hit_point"][:, 0] == approx(5)


def test_one_bvh_serves_every_copy_of_a_mesh_until_it_is_edited(monkeypatch):
    monkeypatch.setattr(reading, "_distinct", {})  # or an earlier test's wall may lend its BVH
    first = wall(4)
    s.key(first, "location", {1: (4, 0, 1), 48: (5, 0, 1)})
    s.scene().collection.objects.link(s.assign(wall(6).copy(), data=first.data))
    with mock.patch.object(meshes, "BVHTree", wraps=meshes.BVHTree) as trees:
        fast_jet()
        s.play(30)
        assert trees.FromPolygons.call_count == 1
        first.data.vertices[0].co.x -= 1
        s.play(30)
        assert trees.FromPolygons.call_count == 2


def splash_around(jet, point):
    dots = water_of(jet).dots["position"]
    return dots - point


def test_a_head_on_splash_is_a_ring_above_the_surface():
    s.sheet()
    jet = s.jet((0, 0, 1), -90, splash=1, breakup=1000)
    s.play(30)
    x, y, z = splash_around(jet, 0).T
    sectors = np.histogram(np.arctan2(y, x), 8, (-np.pi, np.pi))[0]
    assert sectors.min() > 0.7 * sectors.mean()
    assert z.min() >= 0
    assert z.max() > 0.1


def test_a_grazing_splash_goes_forward():
    s.sheet()
    jet = s.jet((0, 0, 0.2), -8, splash=1, breakup=1000)
    s.play(30)
    offsets = splash_around(jet, hits(jet)["hit_point"][0])
    assert (offsets[:, 0] > 0).mean() > 0.95
    assert offsets[:, 0].mean() > 3 * offsets[:, 1].std()


def test_splash_off_a_wall_falls_but_not_through_the_floor():
    s.sheet()
    wall(1)
    jet = s.jet((0, 0, 0.5), 0, splash=1, splash_time=2)
    s.play(60)
    heights = water_of(jet).points[:, 2]
    assert 0 <= heights.min() < 0.02


def test_splash_off_a_slope_stops_at_the_waves_of_a_small_pool():
    s.water(size=6, wave_height=0.02)
    s.sheet(0.6, (0, 0, 0.5), "Slope", rotation_euler=(0, 0.6, 0))
    jet = s.jet((0, 0, 1), elevation=-90, speed=3, splash=1, splash_time=1.5)
    s.play(48)
    assert -0.03 < water_of(jet).dots["position"][:, 2].min() < 0.05


def test_no_splash_means_no_drops_after_the_hit():
    s.sheet()
    jet = s.jet((0, 0, 1), -90, breakup=1000)
    s.play(30)
    assert not water_of(jet).dots


def pushed_crate(offset=0, **settings):
    s.scene().use_gravity = False
    crate = s.rigid(s.box((1, 1, 1), (2, 0, 0)), mass=100, linear_damping=0, angular_damping=0)
    s.jet((0, offset, 0), 0, diameter=math.sqrt(4e-4 / math.pi), **settings)
    return crate


def test_a_litre_a_second_at_ten_metres_a_second_pushes_with_ten_newtons():
    crate = pushed_crate(push=True)
    path = s.play(60, each=lambda: s.position(crate)[0])[12:]
    acceleration = 2 * np.polyfit(np.arange(len(path)) / 24, path, 2)[0]
    assert 100 * acceleration == approx(10, rel=0.15)


def test_the_push_acts_at_the_point_hit():
    crate = pushed_crate(0.4, push=True)
    s.play(24)
    time = 23 / 24 - 0.15 - 1 / 24
    assert crate.matrix_world.to_euler().z == approx(-4 / (100 / 6) * time**2 / 2, rel=0.25)


def test_without_push_nothing_moves():
    crate = pushed_crate()
    s.play(24)
    assert s.position(crate) == approx((2, 0, 0))


def test_a_jet_drives_a_floating_body():
    s.water()
    duck = s.floating(s.box((0.3, 0.3, 0.2), (2, 0, 0.05)), density=250)
    jet = s.jet((0, 0, 0.3), diameter=0.01, push=True)
    ww.aim_at(target=duck.name)
    s.play(72)
    assert s.position(duck)[0] > 2.3
    assert s.position(duck)[2] == approx(0.05, abs=0.02)
    assert len(packets(jet)) > 0
