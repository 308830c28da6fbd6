"""The water's surface: the one that renders is the one that bodies feel."""

import bpy
import numpy as np
import pytest
from mathutils import Vector
from pytest import approx

from support import renders
from support import scenes as s
from support.scenes import ww
from waterworks.scene import water as waters
from waterworks.scene.shot import advice


def surface_under(obj, x, y):
    evaluated = s.evaluated_copy(obj)
    hit, point, *_ = evaluated.ray_cast(Vector((x, y, 50)), Vector((0, 0, -1)))
    return point.z if hit else None


@pytest.mark.parametrize("button", ["add_water", "add_ocean", "make_water"])
def test_the_scenes_of_the_tests_ripple_as_a_users_do(button):
    s.select(s.sheet())
    getattr(ww, button)()
    assert bpy.context.object.waterworks.water.ripples == s.RIPPLES


def test_a_wave_of_ten_metres_has_its_period_and_height():
    water = s.water(wave_height=0.5, wavelength=10, irregularity=0, size=20, choppiness=0)
    heights = np.array(s.play(240, each=lambda: surface_under(water, 0, 0)))
    before = np.flatnonzero((heights[:-1] < 0) & (heights[1:] >= 0))
    crossings = before + heights[before] / (heights[before] - heights[before + 1])
    assert np.diff(crossings).mean() / 24 == approx(2.531, abs=0.002)
    assert np.ptp(heights) == approx(0.5, rel=0.01)


@pytest.mark.parametrize("preset", [each for each in s.presets("WATER") if "BEAUFORT" not in each])
def test_bodies_feel_the_surface_that_renders(preset):
    water = s.water((3, -2, 1.5), size=30, current=(0.5, 0.2, 0), seed=3)
    s.assign(water, rotation_euler=(0, 0, 0.7), scale=(1.5, 1, 1))
    ww.apply_preset(preset=preset)
    s.key(water.waterworks.water, "direction", {1: 0, 100: 0.1})
    s.scene().frame_set(1234)
    points = renders.probe()[water.name].points
    points = points[np.hypot(*(points[:, :2] - (3, -2)).T) < 12]
    felt = waters.surfaces(s.scene(), 1234)[0].sample(points.T).height
    assert abs(felt - points[:, 2]).max() < 0.001
    assert np.ptp(points[:, 2]) > 0.5 * water.waterworks.water.wave_height


@pytest.mark.parametrize("ripples", [0, s.long(1)])  # they divide its mesh anew at every frame
def test_a_raft_rides_an_ocean_modifier(ripples):
    ocean = s.ocean()
    ocean.waterworks.water.ripples = ripples
    raft = s.floating(s.box((0.4, 0.4, 0.1)))
    ww.settle()

    def gap():
        x, y, z = s.position(raft)
        surface = surface_under(ocean, x, y)
        return z - surface, surface

    gaps, surface = np.array(s.play(240, each=gap))[24:].T
    wave_height = 4 * surface.std()  # the significant height
    assert wave_height > 0.15
    assert np.sqrt(np.mean(gaps**2)) < 0.05 * wave_height


def test_waves_roll_and_carry_a_small_body():
    s.plain_water(wave_height=0.6, wavelength=10, irregularity=0, direction=0)
    raft = s.floating(s.box((0.4, 0.4, 0.1)))
    ww.settle()
    rows = np.array(s.play(480, each=lambda: [*s.position(raft), s.tilt(raft)]))[240:]
    sway = rows[:, 0] - np.polyval(np.polyfit(range(len(rows)), rows[:, 0], 1), range(len(rows)))
    assert np.ptp(rows[:, 2]) == approx(0.6, rel=0.05)
    assert np.ptp(sway) == approx(0.6, rel=0.25)
    assert rows[:, 3].max() == approx(np.degrees(0.3 * 2 * np.pi / 10), rel=0.2)


def test_several_waters_and_none():
    s.water((0, 0, 0), size=10)
    s.water((20, 0, 5), size=10, density=2000)
    low, high, outside = (s.floating(s.slab((x, 0, z))) for x, z in ((0, 0.3), (20, 5.3), (40, 0)))
    s.play_until_still(low, high, seconds=15)
    assert s.draft(low) == approx(0.25, rel=0.02)
    assert s.draft(high, 5) == approx(0.125, rel=0.02)
    assert s.position(outside)[2] < -100


def test_below_its_depth_there_is_no_water():
    s.water(depth=1)
    slab = s.floating(s.slab((0, 0, -2)))
    s.play(24)
    assert s.position(slab)[2] < -6


def test_a_keyed_level_lifts_a_body():
    water = s.plain_water()
    slab = s.floating(s.slab((0, 0, 0), roll=0))
    s.key(water, "location", {1: (0, 0, 0), 241: (0, 0, 2)})
    s.play(200)
    assert s.draft(slab, water.location.z) == approx(0.25, rel=0.02)


def test_a_shape_key_raises_mesh_water():
    pool = s.box((10, 10, 2), (0, 0, -1), name="Pool")
    pool.shape_key_add()
    full = pool.shape_key_add()
    for point in full.data:
        point.co.z += 1
    s.key(full, "value", {1: 0, 100: 1})
    s.select(pool)
    ww.make_water()
    slab = s.floating(s.slab())
    pool.waterworks.water.viewport_share = 0.1
    s.play(100)
    s.play_until_still(slab, seconds=14, within=3e-3, first=101)
    assert s.draft(slab, 1) == approx(0.25, rel=0.02)


def test_an_ocean_that_renders_differently_gets_a_warning_and_a_fix():
    ocean = s.ocean(resolution=12, viewport_resolution=6)
    (warning,) = advice.on_bake(s.scene())
    assert '"Ocean" has another resolution in renders' in warning.text
    ww.match_render()
    assert ocean.modifiers[0].viewport_resolution == 12
    assert advice.on_bake(s.scene()) == []


@pytest.mark.parametrize("make", [lambda: s.water(size=20, wave_height=0.05), s.ocean])
def test_no_surface_shows_inside_an_open_boat(make):
    water = make()
    boat = s.floating(s.box((2, 1, 0.6), lid=False, rotation_euler=(0, 0, 0.4)), mass=300)
    ww.settle()
    s.play(12)

    def is_wet(x, y):
        return surface_under(water, *(boat.matrix_world @ Vector((x, y, 0))).xy) is not None

    assert not any(is_wet(x, y) for x in np.linspace(-0.9, 0.9, 9) for y in (-0.4, 0, 0.4))
    assert all(is_wet(x, y) for x in np.linspace(-1.2, 1.2, 9) for y in (-0.6, 0.6))
    assert boat.waterworks.floater.draft == approx(0.15, abs=0.07)
