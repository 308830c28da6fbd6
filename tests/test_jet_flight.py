"""Where a jet's water goes, through the operators and in the geometry that renders."""

import math

import bpy
import numpy as np
import pytest
from pytest import approx
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from support import renders
from support import scenes as s
from support.jets import hits, packets, water_of
from support.scenes import ww
from waterworks.physics.hits import MISS
from waterworks.physics.jet.arc import along_arc
from waterworks.scene.jet.curves import curve_node
from waterworks.scene.shot import advice


@pytest.mark.parametrize("fps", [12, 24, 60])
def test_range_apex_and_flight_time(fps):
    s.scene().render.fps = fps
    s.sheet()
    jet = s.jet(diameter=0.002, breakup=1000)
    s.play(2 * fps)
    assert hits(jet)["hit_point"] == approx(np.tile([10.194, 0, 0], (len(hits(jet)), 1)), abs=1e-3)
    assert hits(jet)["flight"] == approx(1.442, abs=1e-3)
    assert water_of(jet).points.max(axis=0) == approx((10.194, 0, 2.548), abs=0.004)


def test_it_is_dry_on_the_first_frame_unless_it_has_a_preroll():
    s.sheet()
    jet = s.jet()
    assert len(water_of(jet).points) == 0
    jet.waterworks.jet.preroll = 2
    assert water_of(jet).points[:, 0].max() == approx(10.194, abs=0.05)


@pytest.mark.parametrize("elevation", [90, -90, 0])
@pytest.mark.parametrize("ground", [0, 2, 100])
def test_any_aim_gives_finite_water_and_a_miss_fades_out(elevation, ground):
    if ground:
        s.sheet(ground)
    jet = s.jet((0, 0, 1), elevation, air_drag=1, splash=1, lifetime=2.5)
    s.play(80)
    dots = water_of(jet).dots or water_of(jet).mesh
    assert all(np.isfinite(values).all() for values in dots.values())
    if not ground or (ground, elevation) == (2, 0):
        assert (packets(jet)["kind"] == MISS).all()
        lowest = dots["position"][:, 2].argsort()[:20]
        assert dots["ww_opacity"][lowest].max() < 0.2


@pytest.mark.parametrize("motion", ["slide", "swing"])
def test_a_moving_nozzle_draws_one_smooth_stream(motion):
    jet = s.jet((0, 0, 0), 20, breakup=1000, inherit=0)
    if motion == "slide":
        s.key(jet, "location", {5: (0, 0, 0), 17: (0, 6, 0)})
    else:
        turn = jet.rotation_euler.y
        s.key(jet, "rotation_euler", {5: (0, turn, 0), 11: (0, turn, math.pi / 2)}, "BEZIER")
    s.play(16)
    water = water_of(jet)
    graph = coo_matrix((np.ones(len(water.edges)), water.edges.T), shape=[len(water.points)] * 2)
    assert connected_components(graph, directed=False)[0] == 1
    spans = np.linalg.norm(np.diff(water.points[water.edges], axis=1), axis=2)
    assert spans.max() < 0.05
    time = 15 / 24  # the first water out has kept its arc
    head = (10 * math.cos(math.radians(20)) * time, 0, 3.4202 * time - 9.81 / 2 * time**2)
    assert np.linalg.norm(water.points - head, axis=1).min() < 0.02


@pytest.mark.parametrize("inherit", [0, 0.5, 1])
def test_water_inherits_the_nozzles_velocity(inherit):
    jet = s.jet(inherit=inherit)
    s.key(jet, "location", {1: (0, 0, 0), 25: (0, 12, 0)})
    s.play(12)
    assert packets(jet)["velocity"][:, 1] == approx(12 * inherit, abs=1e-3)


@pytest.mark.parametrize("by", ["keys", "fire"])
def test_a_burst_comes_loose(by):
    jet = s.jet((0, 0, 0), 90)
    if by == "keys":
        s.key(jet.waterworks.jet, "emit", {1: False, 11: True, 21: False})
    else:
        s.scene().frame_set(11)
        ww.fire(duration=10 / 24)
    s.play(9)
    assert len(water_of(jet).points) == 0
    s.play(31, 10)
    heights = water_of(jet).points[:, 2]
    ages = np.array([10, 20]) / 24
    assert (heights.min(), heights.max()) == approx(10 * ages - 9.81 / 2 * ages**2, abs=0.02)


def test_speed_and_diameter_are_keyable():
    jet = s.jet()
    s.key(jet.waterworks.jet, "speed", {1: 2, 25: 14})
    s.key(jet.waterworks.jet, "diameter", {1: 0.01, 25: 0.034})
    s.play(25)
    stream = packets(jet)
    since = stream["birth"] - 1 / 24
    assert np.linalg.norm(stream["velocity"], axis=1) == approx(2 + 12 * since, abs=1e-3)
    assert stream["diameter"] == approx(0.01 + 0.024 * since, abs=0.0011)


def test_flow_is_shown_in_litres_a_second():
    assert s.jet(diameter=0.02).waterworks.jet.flow == approx(math.pi)


def test_a_thin_stream_breaks_up_at_its_physical_length():
    s.scene().use_gravity = False
    jet = s.jet(elevation=0, diameter=0.003, air_drag=1)
    s.play(6)
    water = water_of(jet)
    expected = 8.5 * 0.003 * (1000 * 100 * 0.003 / 0.072) ** 0.32
    assert expected == approx(0.4, rel=0.1)
    assert expected < water.mesh["position"][:, 0].max() < 1.35 * expected
    radius = water.dots["radius"][water.dots["position"][:, 0] > 2 * expected]
    mass_median = np.repeat(np.sort(radius), (np.sort(radius) ** 3 * 1e10).astype(int))
    assert 2 * np.median(mass_median) / 0.003 == approx(1.9, rel=0.15)


def test_a_falling_stream_thins_as_it_speeds_up():
    jet = s.jet(elevation=-90, speed=1, diameter=0.02, breakup=1000)
    s.play(24)
    points = water_of(jet).points
    for depth in (0.05, 1, 3):
        ring = points[abs(points[:, 2] + depth) < 0.02]
        expected = 0.01 * (1 + 2 * 9.81 * -ring[:, 2].mean()) ** -0.25
        assert np.hypot(*ring[:, :2].T).mean() == approx(expected, rel=0.03)


def test_wind_carries_small_drops_farthest():
    jet = s.jet(diameter=0.008, air_drag=1, wind=(0, 4, 0), mist=0)
    s.play(36)
    live = packets(jet)
    drift = along_arc(live, np.ones(len(live)))[0][:, 1]
    assert drift.min() > 0
    assert np.corrcoef(live["drop_size"], drift)[0, 1] < -0.8
    assert water_of(jet).dots["position"][:, 1].mean() > 0.1


@pytest.mark.parametrize(("shape", "height"), [("CONE", 20), ("FAN", 2)])
def test_spread_is_a_half_angle(shape, height):
    s.scene().use_gravity = False
    jet = s.jet(elevation=90, spread=math.radians(20), shape=shape)
    s.play(24)
    x, y, z = water_of(jet).dots["position"].T
    assert np.degrees(np.arctan2(abs(x), z)[z > 2]).max() == approx(20, abs=1.5)
    assert np.degrees(np.arctan2(abs(y), z)[z > 2]).max() == approx(height, abs=1.5)


def on_a_bone(jet):
    bpy.ops.object.armature_add()
    rig = bpy.context.object
    s.assign(jet, parent=rig, parent_type="BONE", parent_bone="Bone")
    s.key(rig.pose.bones[0], "location", {1: (0, 0, 0), 25: (3, 0, 0)})


def on_a_constraint(jet):
    leader = s.mesh("Leader", [], [])
    s.key(leader, "location", {1: (0, 0, 0), 25: (3, 0, 0)})
    jet.constraints.new("COPY_LOCATION").target = leader


def on_a_rigid_body(jet):
    jet.parent = s.rigid(s.box((0.1, 0.1, 0.1), (0, 0, 1)))
    jet.location.x = 0.06


@pytest.mark.parametrize("mount", [on_a_bone, on_a_constraint, on_a_rigid_body])
def test_nozzles_fire_from_where_they_are_carried(mount):
    jet = s.jet()
    mount(jet)
    path = s.play(20, each=lambda: s.position(jet))
    assert np.linalg.norm(path[-1] - path[0]) > 2
    assert packets(jet)["origin_end"][-1] == approx(path[-1], abs=1e-4)
    assert len(hits(jet, at_least=0)) == 0


@pytest.mark.parametrize("air_drag", [0, 1])
@pytest.mark.parametrize("high", [False, True])
def test_aim_at_lands_on_the_target(air_drag, high):
    target = s.box((0.2, 0.2, 0.2), (3, 4, 1), name="Can")
    jet = s.jet(air_drag=air_drag, wind=(0.5, 0, 0))
    ww.aim_at(target="Can", high=high)
    s.play(60)
    stream = hits(jet)[hits(jet)["diameter"] > 0]
    assert len(stream) > 10
    assert abs(stream["hit_point"] - target.location).max() < 0.101
    assert (jet.matrix_world.col[2].z > 0.85) == high


def test_aim_at_says_when_the_target_is_out_of_reach():
    target = s.box((1, 1, 1), (11, 0, 0), name="Can")
    jet = s.jet()
    s.select(target, jet)
    before = jet.rotation_euler[:]
    with pytest.raises(RuntimeError, match='"Jet" cannot hit "Can": it is out of reach at 10 m/s'):
        ww.aim_at()
    assert jet.rotation_euler[:] == before


@pytest.mark.parametrize("preset", s.presets("JET"))
def test_every_preset_fires(preset):
    s.sheet()
    jet = s.jet((0, 0, 0.5))
    ww.apply_preset(preset=preset)
    s.play(20)
    points = water_of(jet).points
    assert len(points) > 300
    assert np.isfinite(points).all()


@pytest.mark.parametrize(("change", "says"), [("speed", "speed of 0"), ("scale", "no scale")])
def test_zero_speed_or_scale_is_dry_and_says_why(change, says):
    jet = s.jet(speed=10 * (change != "speed"))
    jet.scale = (change != "scale",) * 3
    s.play(10)
    assert len(water_of(jet).points) == 0
    assert says in advice.on_effect(s.scene(), jet)[0].text


def test_drop_rate_sets_the_render_count_and_stops_at_its_limit():
    jet = s.jet(drop_rate=4800, breakup=0, viewport_share=0.1)
    s.play(25)
    assert len(water_of(jet).dots["radius"]) == approx(4800, rel=0.01)
    jet.waterworks.jet.drop_rate = 10**9
    assert jet.waterworks.jet.drop_rate == 1_000_000


def test_an_over_life_curve_shapes_the_render_until_it_is_switched_off():
    s.sheet()
    jet = s.jet(breakup=0)
    s.play(48)
    plain = water_of(jet).dots
    for name in ("flight_size", "flight_opacity"):
        mapping = curve_node(jet.waterworks.jet, name).mapping
        for point in mapping.curves[0].points:
            point.location.y = 0.5
    halved = water_of(jet).dots
    assert halved["radius"] == approx(plain["radius"] / 2)
    assert halved["ww_opacity"] == approx(0.5)
    jet.waterworks.jet.use_flight_size = False
    assert water_of(jet).dots["radius"] == approx(plain["radius"])


def test_recorded_frames_scrub_exactly():
    s.sheet()
    jet = s.jet(air_drag=1, splash=1, drop_rate=500)
    wall = s.box((0.1, 4, 4), (5, 0, 2))
    s.key(wall, "location", {1: (6, 0, 2), 60: (3, 0, 2)})
    on_a_constraint(jet)
    visited = (10, 55, 3, 41, 55, 10, 41, 3)
    played = s.play(60, each=lambda: s.scene().frame_current in visited and water_of(jet).points)
    scrubbed = {}
    for frame in visited:
        s.scene().frame_set(frame)
        points = water_of(jet).points
        assert np.array_equal(scrubbed.setdefault(frame, points), points)
        # A hit that a later frame found can reorder the drops, and round them another way.
        assert len(points) == len(played[frame - 1]) > 10
        assert KDTree(points).query(played[frame - 1])[0].max() < 2e-6
        assert advice.on_effect(s.scene(), jet) == []


def test_a_jump_shows_what_playing_would():
    s.sheet()
    jet = s.jet(air_drag=1, splash=1, drop_rate=500)
    s.key(jet, "location", {1: (0, 0, 0), 200: (0, 5, 1)})
    s.scene().frame_set(180)
    jumped = water_of(jet).points
    assert advice.on_effect(s.scene(), jet) == []
    s.play(180)
    assert water_of(jet).points == approx(jumped, abs=1e-3)


def test_a_jump_past_moving_colliders_says_to_bake():
    s.key(s.box((1, 1, 1)), "location", {1: (6, 0, 2), 60: (3, 0, 2)})
    jet = s.jet()
    s.update()
    s.scene().frame_set(50)
    assert advice.on_effect(s.scene(), jet)[0].operator == "waterworks.bake"


def test_an_edit_drops_what_it_outdates():
    ground = s.sheet()
    jet = s.jet()
    s.play(60)
    jet.waterworks.jet.speed = 5
    s.update()
    assert hits(jet)["hit_point"][:, 0] == approx(25 / 9.81, abs=1e-3)
    ground.location.z = -1
    s.scene().frame_set(50)
    assert hits(jet)["hit_point"][:, 2] == approx(-1, abs=1e-3)


def one_drop(width):
    """At 10 m/s along +X, in the middle of a view this wide. Returns its radius."""
    s.scene().use_gravity = False
    s.camera((2, -5, 0), type="ORTHO", ortho_scale=width)
    jet = s.jet(elevation=0, breakup=0, drop_rate=24, diameter=0.004)
    s.key(jet.waterworks.jet, "emit", {1: True, 2: False})
    s.play(6)
    dots = water_of(jet).dots
    ((s.scene().camera.location.x, _, _),) = dots["position"]
    return dots["radius"][0]


@pytest.mark.parametrize("engine", ["CYCLES", s.long(renders.EEVEE)])
def test_a_drop_blurs_along_its_path(engine):
    one_drop(1)
    s.assign(s.scene().render, use_motion_blur=True, motion_blur_shutter=0.5)
    s.scene().eevee.motion_blur_steps = 32
    alpha = renders.picture(engine, (400, 40), 256 if engine == "CYCLES" else 64)[..., 3]
    along = alpha.sum(axis=0)
    streak = np.flatnonzero(along > along.max() / 2)
    assert np.ptp(streak) / 400 == approx(0.208, abs=0.01)
    if engine == "CYCLES":  # EEVEE 5.3 leaves a few faint pixels within the streak
        assert len(streak) / 400 == approx(0.208, abs=0.01)
    assert (alpha.sum(axis=1) > 0.05).sum() / 400 < 0.02


@pytest.mark.parametrize(("engine", "width"), [("CYCLES", 1), s.long(renders.EEVEE, 0.74)])
def test_a_drop_is_round(engine, width):
    radius = one_drop(0.008)
    covered = renders.picture(engine, (64, 64), 20)[..., 3] > 0.05
    assert covered.any(axis=0).mean() * 0.008 == approx(2 * radius * width, rel=0.06)
    assert covered.sum() / covered.any(axis=0).sum() ** 2 == approx(math.pi / 4, abs=0.06)


def test_a_swing_traced_ahead_lands_as_one_traced_frame_by_frame(monkeypatch):
    from waterworks.scene.cache import runs
    from waterworks.scene.jet import firing
    from waterworks.scene.jet.effect import JETS

    def landed():
        s.reset()
        s.sheet()
        s.box((1, 1, 2), (3, 0, 0))
        jet = s.jet((0, 0, 1), speed=6, air_drag=1, spread=0.05)
        s.key(jet, "rotation_euler", {1: (0, 1, -1), 40: (0, 1.3, 1)}, "BEZIER")
        s.play(40)
        return runs.run_of(s.scene(), JETS, jet, 1).state.recording.all_packets()

    ahead = landed()
    monkeypatch.setattr(firing, "_foreseen", lambda *_: [])
    single = landed()
    assert np.array_equal(ahead["seed"], single["seed"])
    assert np.allclose(ahead["velocity_end"], single["velocity_end"], atol=1e-4)
    apart = np.linalg.norm(ahead["hit_point"] - single["hit_point"], axis=1)
    assert np.quantile(apart, 0.995) < 0.005  # a ray that grazes an edge may pass either side
