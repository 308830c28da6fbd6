"""Water that comes into open boats."""

import bpy
import numpy as np
import pytest
from pytest import approx

from support import boats as b
from support import ripples as r
from support import scenes as s
from support import shots
from support.processes import on_a_farm
from support.scenes import ww


def inside(boat):
    return boat.waterworks.floater.flood_volume


@pytest.mark.parametrize(
    ("fps", "make"), [s.long(12, s.water), (12, s.plain_water), s.long(30, s.plain_water)]
)
def test_a_leak_fills_a_boat_at_torricellis_rate_and_sinks_it(fps, make):
    s.scene().render.fps, s.scene().frame_end = fps, 60 * fps
    water = make(size=20, viewport_detail=2)
    boat = b.skiff(leak=0.02)
    s.play(20 * fps)
    assert inside(boat) / 20 == approx(0.0168, rel=0.15)
    floor = s.world_vertices(boat)[:, 2].min()
    shown = r.heights(water, [-0.9, 0, 0.9, 0.3], [0, 0.42, -0.4, 0])
    assert shown == approx(floor + inside(boat) / 2, abs=0.005) and shown.max() < -0.08
    rims = s.play(60 * fps, 20 * fps + 1, lambda: s.world_vertices(boat)[:, 2].max())
    assert np.argmax(np.array(rims) < 0) / fps + 20 == approx(0.8 / 0.0168, rel=0.1)
    assert rims[-1] < -3


def test_a_sound_boat_stays_dry_and_a_closed_one_does_not_flood():
    s.water(wave_height=0.1)
    boat, block = b.skiff(), s.floating(s.box((1, 1, 1), (5, 0, 0)))
    assert boat.waterworks.floater.floods and not block.waterworks.floater.floods
    s.play(240)
    assert inside(boat) == 0


def pushed_under(boat):
    """The height of its rim once it is still, or has sunk."""
    s.key(boat, "location", {1: (0, 0, 0.15), 12: (0, 0, -0.45)})
    s.key(boat.rigid_body, "kinematic", {1: True, 96: False})
    s.play(96)
    for second in range(4, 15):
        rims = s.play(24 * second + 24, 24 * second + 1, lambda: s.world_vertices(boat)[:, 2].max())
        if np.ptp(rims) < 5e-3 or rims[-1] < -2:
            break
    return rims[-1]


@pytest.mark.parametrize("thickness", [0, 0.03])
def test_a_boat_that_is_pushed_under_fills_and_then_its_material_decides(thickness):
    s.plain_water()
    boat = b.skiff(thickness)
    assert pushed_under(boat) < -2 and inside(boat) > 0.8
    ww.apply_preset(preset="PINE")
    boat.waterworks.floater.ballast = (0, 0, -0.1)
    assert 0 < pushed_under(boat) < (0.42 if thickness else 0.12)
    assert inside(boat) > 0.1
    boat.waterworks.floater.floods = False
    assert pushed_under(boat) > 0.2 and inside(boat) == 0


def test_a_capsized_boat_loses_its_displacement():
    s.water()
    boat = s.assign(b.skiff(), rotation_euler=(np.pi, 0, 0))
    boat.waterworks.floater.ballast = (0, 0, 0)
    s.play(8 * 24)
    assert s.world_vertices(boat)[:, 2].max() < -1


def test_water_inside_runs_to_the_low_side_and_adds_to_the_heel():
    s.plain_water()
    boat = b.skiff()
    boat.waterworks.floater.ballast = (0, 0.02, -0.5)
    s.key(boat.waterworks.floater, "leak", {1: 0.1, 96: 0}, "CONSTANT")
    s.play(96)
    s.play_until_still(boat, seconds=16, within=2e-4, window=2, first=97)
    # The free surface takes away the whole waterplane's moment, and leaves that of the weights.
    level = inside(boat) / 2
    lever = 200 * (0.25 + (0.1 + level) / 2) + 1000 * inside(boat) * (0.05)
    assert level > 0.1
    assert s.tilt(boat) == approx(np.degrees(np.arctan(200 * 0.02 / lever)), rel=0.15)


def test_a_high_bow_keeps_out_water_that_would_come_in_amidships():
    def shipped(pitch):
        s.reset()
        s.water()
        hull = s.box((4, 1, 0.5), (0, 0, 0.05), lid=False)
        for vertex in hull.data.vertices:
            vertex.co.z += 0.6 * (vertex.co.x > 0 and vertex.co.z > 0)
        s.assign(s.floating(hull, mass=500), rotation_euler=(0, pitch, 0))
        hull.rigid_body.kinematic = True
        s.play(12)
        return inside(hull)

    assert shipped(0.22) == 0 < shipped(-0.22)


def test_a_flood_scrubs_bakes_and_renders_on_a_farm(tmp_path):
    s.scene().frame_end = 40
    s.water(size=8, detail=16)
    boat = b.skiff(leak=0.3)
    volumes = s.play(40, each=lambda: inside(boat))
    played = shots.rendered(30)
    assert inside(boat) == volumes[29] > 0.2
    ww.bake()
    s.reopen(tmp_path)
    shots.assert_same(shots.rendered(30), played)
    shots.assert_same(on_a_farm(tmp_path / "shot.blend", 30), played)
    assert inside(bpy.data.objects["Skiff"]) == approx(volumes[29]) and s.status() == "BAKED"
    s.select(bpy.data.objects["Skiff"])
    ww.remove()
    assert sorted(bpy.data.objects.keys()) == ["Camera", "Skiff", "Water", s.FIELD]
    assert not list(bpy.data.objects["Skiff"].keys())
