"""Wakes, rings, walls and foam, against known answers."""

import math
from functools import cache

import bpy
import numpy as np
import pytest
from pytest import approx

from support import renders
from support import ripples as r
from support import scenes as s
from support.scenes import ww
from waterworks.physics.ripples.walls import Walls

G = 9.81
LENGTH = math.tau * r.SPEED**2 / G


def wavelength_astern(water, hull, y=0):
    behind = np.linspace(5, 15, 201)
    ends = r.crossings(behind, r.heights(water, hull.location.x - behind, y))
    assert len(ends) >= 4
    return 2 * np.polyfit(np.arange(len(ends)), ends, 1)[0]


@pytest.mark.parametrize(("fps", "current"), [(24, 0), s.long(60, 0), s.long(24, -r.SPEED)])
def test_a_hull_leaves_kelvins_wake(fps, current):
    s.scene().render.fps = fps
    water = r.water(current=(current, 0, 0), splash=0, viewport_share=0.5)
    hull = r.hull(speed=r.SPEED + current)
    r.play_unseen(water, 16 * fps)
    assert wavelength_astern(water, hull) == approx(LENGTH, rel=0.01)

    points = s.world_vertices(water)
    astern, aside, height = hull.location.x + 1.5 - points[:, 0], abs(points[:, 1]), points[:, 2]
    is_far = (astern > 12) & (astern < 18)
    angle = np.degrees(np.arctan2(aside - 0.55, astern))
    # The waves fill the wedge, and die away within a wavelength beyond its edge.
    assert (height[is_far & (angle < 19.5)] ** 2).sum() > 0.95 * (height[is_far] ** 2).sum()
    assert abs(height[is_far & (angle > 17)]).max() > 0.2 * abs(height[is_far]).max()
    assert abs(height[is_far & (angle > 28)]).max() < 0.1 * abs(height[is_far]).max()
    assert abs(height[astern < -3]).max() < 0.03 * abs(height).max()


@pytest.mark.long
def test_waves_on_shallow_water_are_longer():
    water, hull = r.water(depth=0.9, splash=0, viewport_share=0.5), r.hull()
    r.play_unseen(water, 400)
    k = math.tau / wavelength_astern(water, hull)
    assert math.sqrt(G * math.tanh(0.9 * k) / k) == approx(r.SPEED, rel=0.025)
    assert math.tau / k > 1.1 * LENGTH


def test_a_pebbles_rings_spread_with_the_long_ones_first():
    water, pebble = r.water(size=20), s.sphere(0.08)
    s.key(pebble, "location", {1: (0, 0, 0.12), 25: (0, 0, -1.88)})
    r.play_unseen(water, 2 + 72)
    radii = np.linspace(0.565, 1.45, 400)  # nearer rings are under six cells long, and have died
    ends = r.crossings(radii, r.heights(water, radii * 0.8, radii * 0.6))
    lengths, middles = ends[2:] - ends[:-2], (ends[2:] + ends[:-2]) / 2
    assert len(lengths) > 5 and lengths[-1] > 2 * lengths[0]
    assert lengths == approx(8 * math.pi * middles**2 / (G * 3**2), rel=0.04)


def dipped(place, size=(0.3, 0.8, 0.3)):
    box, (x, y) = s.box(size, name="Dipper"), place
    s.key(box, "location", {1: (x, y, 0.2), 12: (x, y, 0.1), 24: (x, y, 0.2)}, "BEZIER")
    return box


def main_period(values, fps=24):
    spectrum = abs(np.fft.rfft((values - np.mean(values)) * np.hanning(len(values)), 1 << 14))
    rates = np.fft.rfftfreq(1 << 14, 1 / fps)
    return 1 / rates[np.argmax(spectrum * (rates < 0.75))]


@pytest.mark.parametrize("how", ["fill", "a sheet through the walls"])
def test_a_tank_sloshes_at_its_period_and_holds_its_water(how, monkeypatch):
    tank = s.box((2, 1, 1), name="Tank", lid=False)
    if how == "fill":
        s.select(tank)
        ww.fill(level=0.5)
        water = bpy.context.object
    else:
        water = r.water(size=4, depth=0.5)
    dipped((0.8, 0))
    settle, gains = Walls.settle, []

    def noting_the_gain(walls, height):  # which `settle` takes away again at each frame
        gains.append(float(height[walls.is_wet].sum()) / max(walls.is_wet.sum(), 1))
        settle(walls, height)

    monkeypatch.setattr(Walls, "settle", noting_the_gain)
    ends = np.array(s.play(330, each=lambda: r.heights(water, [-0.9, 0.9], 0)))[40:]
    assert np.ptp(ends[:, 0]) > 0.004
    assert main_period(ends[:, 0] - ends[:, 1]) == approx(1.976, rel=0.01)
    # The dipper raises the level by 6 mm, and is out again by frame 24.
    assert max(gains) > 5e-4 and len(gains) > 300 and abs(np.array(gains[30:])).sum() < 1e-6
    points = s.world_vertices(water)
    outside = points[(abs(points[:, :2]) > (1.15, 0.65)).any(axis=1) & (points[:, 2] > -0.4)]
    assert len(outside) == 0 if how == "fill" else abs(outside[:, 2]).max() == 0


def test_waves_leave_open_water_without_an_echo():
    water = r.water(ripple_reach=96, ripple_cell=0.05)
    dipped((0, 0), (0.4, 0.4, 0.3))
    seen = abs(np.array(s.play(240, each=lambda: r.gauges(water, (0.6, 0)))))
    assert seen[150:].max() < 0.02 * seen.max()


def test_a_buoy_is_still_until_the_wake_comes():
    s.water(splash=0)
    r.hull(start=-20)
    buoy = s.floating(s.box((0.5, 0.5, 0.2), (0, 2.5, 0), "Buoy"))
    heave, tilt = np.array(s.play(330, each=lambda: (s.position(buoy)[2], s.tilt(buoy)))).T
    assert abs(heave[:140]).max() < 0.002 and tilt[:140].max() < 0.2  # 4 m before the bow passes
    assert np.ptp(heave[230:]) > 0.05 and tilt[230:].max() > 3


@pytest.mark.long
def test_a_pier_reflects_a_wake_and_shelters_what_is_behind():
    def roughness(has_pier):
        s.reset()
        water = r.water(splash=0, viewport_share=0.5)
        r.hull(start=-15)
        if has_pier:
            s.box((24, 1, 4), (0, 4, 0), "Pier")
        seen = s.play(380, each=lambda: r.gauges(water, (0, 3.25), (0, 5.5)))
        return np.std(seen, axis=0)

    before, behind = roughness(True) / roughness(False)
    assert before > 1.5 and behind < 0.5  # a long wave gets round and under a short wall


@pytest.mark.long
def test_a_boat_that_travels_500_m_and_another_far_off_both_keep_their_wakes():
    s.scene().render.fps = 6
    water = r.water(size=2000, splash=0, ripple_reach=256, viewport_share=0.5)
    hulls = r.hull(), r.hull(y=-600, start=-400)
    r.play_unseen(water, 1200)
    assert hulls[0].location.x > 499
    for hull in hulls:
        assert wavelength_astern(water, hull, hull.location.y) == approx(LENGTH, rel=0.05)
    assert len(s.world_vertices(water)) < 300**2


@pytest.mark.parametrize("kind", ["swell", *map(s.long, ("plane", "ocean", "turned"))])
def test_a_wake_rides_on_any_water(kind):
    if kind == "ocean":
        water = s.ocean(spatial_size=60)
    elif kind == "plane":
        s.select(water := s.sheet(60, name="Plane"))
        ww.make_water()
    else:
        water = r.water(size=60, wave_height=0.1 * (kind == "swell"), viewport_detail=200)
        s.assign(water, rotation_euler=(0, 0, 0.6 * (kind == "turned")), scale=(1.2, 1, 1))
    s.assign(water.waterworks.water, splash=0, ripples=0, viewport_share=0.5)
    hull, behind = r.hull(start=-22), np.linspace(5, 15, 101)

    def heights_at(frame):
        s.scene().frame_set(frame)
        return r.heights(water, hull.location.x - behind, 0)

    # The hull also scatters the water's own waves. Those pass, and its wake stays behind it.
    frames = (294, 306, 318, 330)
    bare = np.mean([heights_at(frame) for frame in frames], axis=0)
    water.waterworks.water.ripples = 1
    r.play_unseen(water, 330)
    wake = np.mean([heights_at(frame) for frame in frames], axis=0) - bare
    lengths = np.linspace(1, 8, 400)
    power = abs(np.exp(2j * np.pi * behind / lengths[:, None]) @ (wake - wake.mean()))
    assert lengths[power.argmax()] == approx(LENGTH, rel=0.1) and np.ptp(wake) > 0.05
    assert r.foam(water)[1].max() > 0.3


def test_a_deforming_mesh_stirs_as_a_keyed_one():
    def wake(by_shape_key):
        s.reset()
        water, hull = r.water(splash=0), r.hull(speed=0 if by_shape_key else r.SPEED)
        if by_shape_key:
            hull.shape_key_add()
            moved = hull.shape_key_add()
            for point in moved.data:
                point.co.x += 10
            s.key(moved, "value", {1: 0, 97: 1})
        r.play_unseen(water, 72)
        return r.heights(water, np.linspace(0, 6, 30), 1.0)

    keyed = wake(False)
    assert np.ptp(keyed) > 0.05 and wake(True) == approx(keyed, abs=1e-3)


def flipped(hull):
    hull.data.flip_normals()


def mirrored(hull):
    hull.scale.y = -1


def open_with_a_floor_and_a_crate(hull):
    hull.data = s.box((3, 1.1, 0.5), lid=False).data
    bpy.data.objects.remove(bpy.data.objects["Box"])
    s.assign(hull.modifiers.new("Planks", "SOLIDIFY"), thickness=0.03, use_even_offset=True)
    s.box((0.5, 0.5, 0.4), (0, 0, 0), "Crate", parent=hull)


def in_halves(hull):
    hull.data = s.box((1.5, 1.1, 0.5), offset=(0.75, 0, 0)).data
    bpy.data.objects.remove(bpy.data.objects["Box"])
    s.box((1.6, 1.1, 0.5), (-0.7, 0, 0), "Stern", parent=hull)


def double_sided(hull):
    faces = s.BOX_FACES + [face[::-1] for face in s.BOX_FACES]
    hull.data.clear_geometry()
    hull.data.from_pydata((s.BOX_CORNERS * (3, 1.1, 0.5)).tolist(), [], faces)


@cache
def wake_of(change=None):
    s.reset()
    water, hull = r.water(splash=0), r.hull()
    if change:
        change(hull)
    r.play_unseen(water, 96)
    return r.heights(water, np.linspace(0, 7, 40), 1.5)


@pytest.mark.parametrize(
    "spoil", [flipped, mirrored, open_with_a_floor_and_a_crate, in_halves, double_sided]
)
def test_a_hull_as_models_come_makes_the_wake_of_a_clean_one(spoil):
    assert np.std(wake_of(spoil) - wake_of()) < 0.15 * np.std(wake_of())


def test_only_the_waters_colliders_stir_it():
    water = r.water(splash=0)
    r.hull()
    water.waterworks.water.colliders = s.collection(r.hull(y=30))
    s.play(30)
    points = s.world_vertices(water)
    assert abs(points[abs(points[:, 1]) < 5, 2]).max() == approx(0)
    assert abs(r.heights(water, [4], 31)) > 0.002


def test_a_jet_churns_foams_and_rings_where_it_lands():
    water = r.water(size=40)
    s.jet((-10.19, 0, 1e-3), diameter=0.02)
    s.play(34)
    assert r.heights(water, [0, 0.5], 0) == approx(0)  # it is 1.44 s on its way
    s.play(100, first=35)
    points, foam = r.foam(water)
    x, y = points[foam > 0.05, :2].T  # it streams on, the way that the jet points
    assert 0.4 < foam.max() < 0.8 and x.min() > -0.8 and x.mean() > 0.2 and abs(y).mean() < x.mean()
    assert np.ptp(r.heights(water, np.linspace(-0.2, 0.2, 20), 0)) > 0.02
    radii = np.linspace(0.6, 1.5, 90)
    assert len(r.crossings(radii, r.heights(water, 0, radii))) >= 4


def test_each_near_raindrop_leaves_a_ring():
    water = r.water(size=40)
    s.camera((0, 0, 1))
    ww.add_snow()
    rain = s.assign(bpy.context.object.waterworks.snow, precipitation="RAIN", streak=0)
    s.assign(rain, count=3000, range=4, layers=1, size=0.004, size_variation=0, fall_speed=6)
    s.assign(rain, wind=(0, 0, 0), gusts=0, flutter=0)
    s.play(1)
    drops = renders.probe()["Snow"].points
    s.play(2, 2)
    is_near = (abs(drops[:, :2] - (0, 4)) < 3).all(axis=1)
    landed = drops[is_near & (drops[:, 2] < 6 / 24)]
    assert len(landed) > 20
    points = s.world_vertices(water)
    moved = points[abs(points[:, 2]) > 5e-5]
    apart = np.hypot(*(moved[:, None, :2] - landed[:, :2]).T)
    assert apart.min(axis=1).max() < 0.06
    assert apart.min(axis=0)[(abs(moved[:, :2] - (0, 4)) < 2.7).all(axis=1)].max() < 0.3
    assert r.foam(water)[1].max() == 0


@pytest.mark.long
def test_twenty_bodies_come_to_rest_in_a_calm_tank():
    s.select(s.box((4, 3, 1.2), name="Tank", lid=False))
    ww.fill(level=0.7)
    s.assign(bpy.context.object.waterworks.water, viewport_detail=8, viewport_share=0.1)
    places = np.mgrid[-1.4:1.5:0.7, -1.05:1.1:0.7].reshape(2, -1).T
    boxes = [s.box((0.4, 0.4, 0.15), (x, y, 0.4 + 0.05 * x)) for x, y in places]
    s.floating(*boxes, parts="EACH")

    def levels():
        return [s.position(each)[2] for each in boxes]

    heights = s.play(96, each=levels)
    while len(heights) < 60 * 24 and np.ptp(heights[-48:], axis=0).max() > 1e-4:
        heights += s.play(len(heights) + 24, len(heights) + 1, levels)
    assert np.ptp(heights[48:96], axis=0).max() > 0.003
    assert np.ptp(heights[-48:], axis=0).max() < 5e-4
    assert np.array(heights[-1]) == approx(0.24, abs=0.005)
