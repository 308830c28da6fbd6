"""Fill: water in the shape of a container, at any level, which holds what floats in it."""

import bpy
import numpy as np
import pytest
from pytest import approx

from support import renders, vessels
from support import scenes as s
from support.scenes import ww
from support.vessels import filled, shown_volume
from waterworks.physics.water.query import NO_WATER
from waterworks.scene import water as waters
from waterworks.scene.jet.effect import JETS


def felt(water):
    s.update()
    return waters.surface_of(s.scene(), water, s.scene().frame_current)


def is_wet(water, *points):
    return (felt(water).sample(np.array(points, float).T).height > NO_WATER).tolist()


def cap(radius):
    """The volume of a sphere up to a depth, and the area there."""
    return lambda h: (np.pi * h**2 * (radius - h / 3), np.pi * h * (2 * radius - h))


def prism(area):
    return lambda h: (area * h, area)


# The floor, the brim, and the volume and area by depth.
KNOWN = {
    vessels.glass: (0.01, 0.11, prism(np.pi * 0.035**2)),
    vessels.wine_glass: (0.08, 0.1511, cap(0.04)),
    vessels.bowl: (0, 0.15, cap(0.15)),
    vessels.ring: (0, 0.5, prism(3 * np.pi)),
    vessels.sink: (0, 0.2, prism(np.pi * 0.2**2)),
    vessels.tank: (0, 0.625, prism(2)),
    vessels.terrain: (-2, 0, lambda h: (16 * np.pi * h**2, 32 * np.pi * h)),
}


@pytest.mark.parametrize("make", KNOWN)
def test_water_has_the_inner_shape_at_any_keyed_level(make):
    floor, brim, measure = KNOWN[make]
    water = filled(make())
    assert water.waterworks.water.ripples == 1
    assert felt(water).level == approx(floor + 0.8 * (brim - floor), abs=0.005 * (brim - floor))
    s.key(water.waterworks.water, "level", {1: 0.3, 11: 0.9})
    for frame, level in ((11, 0.9), (1, 0.3), (6, 0.6)):
        s.scene().frame_set(frame)
        volume, area = measure(level * (brim - floor))
        assert felt(water).is_enclosed
        assert felt(water).mean_depth == approx(volume / area, rel=0.01)
        # What shows reaches into the walls, and climbs them.
        assert shown_volume(water) == approx(volume, rel=0.05)
        plan = np.mgrid[-1:1:300j, -1:1:300j].reshape(2, -1) * felt(water).size / 2
        heights = felt(water).sample(np.vstack([plan, np.full(300**2, brim)])).height
        assert (heights > NO_WATER).mean() * felt(water).size ** 2 == approx(area, rel=0.02)


def test_water_reaches_into_the_wall_and_climbs_it():
    water = filled(vessels.glass(), level=0.5)
    x, y, z = renders.probe()[water.name].points.T
    radius, is_top = np.hypot(x, y), z > 0.059
    assert 0.035 < radius[z > 0.061].max() <= radius.max() < 0.036
    assert 0.009 < z.min() < 0.01
    assert z[is_top & (radius < 0.015)] == approx(0.06, abs=2e-4)
    assert z.max() == approx(0.062, abs=2e-4)


def test_no_water_shows_outside_a_wall_of_no_thickness():
    water = filled(vessels.bowl())
    assert np.linalg.norm(s.world_vertices(water) - (0, 0, 0.15), axis=1).max() < 0.15


def test_waves_run_up_a_sloping_wall_and_stay_within_it():
    water = filled(vessels.bowl(), level=0.5)
    water.waterworks.water.wave_height = 0.02
    s.assign(water.waterworks.water, wavelength=0.15, irregularity=0)
    points = s.world_vertices(water)
    assert points[:, 2].max() > 0.085
    radius = np.linalg.norm(points - (0, 0, 0.15), axis=1)
    assert radius[points[:, 2] > 0.085].max() == approx(0.15, abs=0.001)


def test_there_is_water_only_within_the_shape():
    ring = filled(vessels.ring())
    points = [(1.5, 0, 0.2), (0, 0, 0.2), (1.6, 1.6, 0.2), (1.5, 0, -0.2), (0, -1.5, 9)]
    assert is_wet(ring, *points) == [True, False, False, False, True]
    wine = filled(vessels.wine_glass(), level=0.95)
    points = [(0.038, 0, 0.12), (0.038, 0, 0.146), (0.038, 0, 0.09)]
    assert is_wet(wine, *points) == [True, False, False]


def test_at_level_zero_there_is_none():
    water = filled(vessels.tank(), level=0)
    assert len(s.world_vertices(water)) == 0
    assert is_wet(water, (0, 0, 0), (0, 0, 1)) == [False, False]
    water.waterworks.water.level = 1
    assert shown_volume(water) == approx(2 * 0.625, rel=0.03)


@pytest.mark.parametrize("scale", [(2, 1, 3), (-2, 1, 3)])
def test_a_turned_and_scaled_model_with_flipped_normals(scale):
    tank = s.box((1, 1, 0.2), (5, -3, 2), lid=False, scale=scale, rotation_euler=(0, 0, 0.6))
    tank.data.flip_normals()
    water = filled(tank, level=0.5)
    assert felt(water).level == approx(2, abs=0.002)
    assert shown_volume(water) == approx(2 * 0.3, rel=0.01)


def test_a_basin_with_a_shelf_and_diagonal_walls():
    water = filled(vessels.turned([(0, 0), (1, 0), (1, 0.5), (2, 0.5), (2, 1)], sides=4))
    for level, volume in ((0.45, 2 * 0.45), (0.55, 1 + 8 * 0.05)):
        water.waterworks.water.level = level
        assert shown_volume(water) == approx(volume, rel=0.015)


def test_a_tilted_glass_spills_at_its_lowest_lip():
    water = filled(vessels.glass(rotation_euler=(0.5, 0, 0)), level=1)
    assert felt(water).level == approx(0.11 * np.cos(0.5) - 0.035 * np.sin(0.5), abs=0.001)


def test_water_goes_with_its_container_and_stays_level():
    glass = vessels.glass()
    water = filled(glass, level=0.5)
    s.assign(glass, location=(1, 2, 3), rotation_euler=(0.3, 0, 1), scale=(-2, 2, 2))
    level = 3 + 0.12 * np.cos(0.3)
    assert felt(water).level == approx(level, abs=0.001)
    assert s.world_vertices(water)[:, 2].max() == approx(level + 0.002, abs=0.001)
    assert shown_volume(water) == approx(8 * 0.05 * np.pi * 0.035**2, rel=0.04)


def test_the_teapot_fills_to_its_rim():
    water = filled(s.model("teapot.obj"), level=1)
    assert felt(water).level == approx(2.498, abs=0.01)
    assert is_wet(water, (0, 0, 1), (2.2, 0, 0.2)) == [True, False]


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: s.box((1, 1, 1), name="It"), "has no hollow"),
        (lambda: s.sheet(name="It"), "is flat"),
        (lambda: s.mesh("It", [(0, 0, 0)], []), "has no faces"),
        (lambda: s.empty(name="It"), "is an empty"),
        (lambda: s.assign(vessels.bowl(rotation_euler=(3.14, 0, 0)), name="It"), "is open under"),
        (lambda: vessels.turned([(1, 0), (1, 1)], "It"), "is open underneath"),
        (lambda: s.assign(s.water(), name="It"), "is water"),
    ],
)
def test_a_refusal_names_the_object_and_the_cause(make, cause):
    obj = make()
    s.update()
    before = s.inventory()
    with pytest.raises(RuntimeError, match=f'"It" {cause}'):
        filled(obj)
    assert s.inventory() == before


def drop_ice(container, at):
    water = filled(container, level=0.6)
    water.waterworks.water.viewport_share = 0.1
    ice = s.box((0.02, 0.02, 0.02), at, "Ice", rotation_euler=(0.3, 0.2, 0))
    return water, s.floating(ice, density=917)


@pytest.mark.parametrize(
    ("make", "at", "reach"),
    [
        (vessels.glass, (0.012, 0, 0.16), (0, 0.026)),
        (vessels.bowl, (0.135, 0, 0.2), (0, 0.13)),
        (vessels.ring, (1.5, 0, 0.5), (1, 2)),
    ],
)
def test_an_ice_cube_floats_and_stays_in(make, at, reach):
    water, ice = drop_ice(make(), at)
    water.waterworks.water.current = (0.03, 0, 0)  # which presses it to the wall
    s.play(144)
    x, y, z = s.position(ice)
    assert reach[0] <= np.hypot(x, y) < reach[1]
    assert felt(water).level - z == approx(0.02 * 0.417, abs=0.002)


def test_a_stone_lies_on_the_floor_of_a_glass_and_ice_rises_with_the_level():
    water, ice = drop_ice(vessels.glass(), (-0.017, 0, 0.07))
    stone = s.floating(s.box((0.01, 0.01, 0.01), (0.02, 0, 0.1)), density=2500)
    s.key(water.waterworks.water, "level", {1: 0.6, 25: 0.3, 73: 0.9})
    s.play(120)
    assert s.position(stone)[2] == approx(0.015, abs=0.0005)
    assert s.position(ice)[2] == approx(0.1 - 0.02 * 0.417, abs=0.002)


def test_remove_restores_the_container():
    glass = vessels.glass()
    before = s.inventory()
    water, ice = drop_ice(glass, (0, 0, 0.1))
    s.play(5)
    s.select(water, ice)
    ww.remove()
    bpy.data.batch_remove([ice.data, ice])
    assert (glass.rigid_body, list(glass.keys())) == (None, [])
    assert s.scene().rigidbody_world is None
    assert s.inventory() == before


def test_a_rigid_body_of_the_users_holds_ice_and_is_given_back():
    glass = s.rigid(vessels.glass(), type="PASSIVE", friction=0.9)
    _, ice = drop_ice(glass, (0, 0, 0.15))
    s.play(48)
    assert 0.05 < s.position(ice)[2] < 0.07
    s.select(glass)
    ww.remove()
    body = glass.rigid_body
    assert (body.collision_shape, body.use_margin, body.kinematic) == ("CONVEX_HULL", False, False)
    assert not glass.children


def test_filling_again_fits_the_same_water_to_an_edited_container():
    tank = s.box((1, 1, 1), lid=False)
    water = filled(tank, level=0.5)
    before = len(bpy.data.objects)
    for vertex in tank.data.vertices:
        vertex.co.x *= 3
    assert filled(tank) == water
    assert shown_volume(water) == approx(1.5, rel=0.01)
    assert len(bpy.data.objects) == before


def test_a_copy_keeps_its_shape_when_the_first_is_removed():
    water = filled(vessels.tank())
    bpy.ops.object.duplicate()
    copy = bpy.context.object
    s.select(water)
    ww.remove()
    assert shown_volume(copy) == approx(1, rel=0.03)


def test_undo_takes_it_away_and_redo_brings_it_back():
    s.select(vessels.tank())
    before = s.inventory()
    bpy.ops.ed.undo_push()
    ww.fill("EXEC_DEFAULT", True)
    bpy.ops.ed.undo()
    assert s.inventory() == before
    bpy.ops.ed.redo()
    assert shown_volume(bpy.data.objects["Water"]) == approx(1, rel=0.03)


@pytest.mark.parametrize(("x", "lands"), [(1.5, 0.4), (0, -1)])
def test_jets_hit_only_the_real_water(x, lands):
    filled(vessels.ring())
    s.sheet(location=(0, 0, -1))
    jet = s.jet((x, 0, 2), -90)
    s.play(12)
    packets = JETS.pool(s.scene(), jet)
    assert packets["hit_point"][packets["birth"].argmax(), 2] == approx(lands, abs=0.005)


def test_a_presets_waves_fit_the_container_and_are_those_that_bodies_feel(capfd):
    water = filled(vessels.tank())
    ww.apply_preset(preset="STORM")
    assert "to fit its container" in capfd.readouterr().out
    s.scene().frame_set(40)
    points = renders.probe()[water.name].points
    assert abs(points[:, :2]).max(axis=0) == approx([1, 0.5], abs=0.005)
    top = points[(abs(points[:, :2]) < (0.99, 0.49)).all(axis=1) & (points[:, 2] > 0.1)]
    assert 0.05 < np.ptp(top[:, 2]) < 0.25
    assert felt(water).sample(top.T).height == approx(top[:, 2], abs=0.001)
    assert points[:, 2].max() < top[:, 2].max() + 0.01


def test_a_preset_says_that_a_mesh_keeps_its_own_waves(capfd):
    ocean = s.ocean()
    ww.apply_preset(preset="POND")
    assert "its waves are its own mesh's" in capfd.readouterr().out
    assert ocean.waterworks.water.clarity == approx(1.2)


def test_a_bake_goes_stale_with_the_level_and_the_shape():
    s.scene().frame_end = 4
    water, _ = drop_ice(vessels.glass(), (0, 0, 0.1))
    ww.bake()
    for level, status in ((0.7, "STALE"), (0.6, "BAKED")):
        water.waterworks.water.level = level
        s.update()
        assert s.status() == status
    water.parent.scale.z = 2
    s.update()
    assert s.status() == "STALE"
