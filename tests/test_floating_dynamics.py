"""How bodies move in water, and how they get on with the rest of Blender's physics."""

import bpy
import numpy as np
import pytest
from pytest import approx

from support import experiments
from support import scenes as s
from support.scenes import ww
from waterworks import compat


def heights(obj, frames):
    return np.array(s.play(frames, each=lambda: s.position(obj)[2]))


@pytest.mark.parametrize("fps", [24, 60])
def test_sphere_heaves_as_in_the_tank(fps):
    period, decay = experiments.period_and_decay(*experiments.sphere_heave(fps))
    assert period == approx(0.756, rel=0.06)
    assert decay == approx(0.7, rel=0.15)


@pytest.mark.parametrize(("fps", "row"), [(12, 0), (24, 1), (120, 2), (24, 3)])
def test_light_and_small_bodies_never_jump(fps, row):
    size, mass, rest, within = experiments.LIGHT_BODIES[row]
    s.scene().render.fps = fps
    s.water()
    body, path = s.floating(s.box(size, (0, 0, 0.55 * size[2])), mass=mass), []
    s.play_until_still(body, seconds=13, within=1e-4, each=lambda: path.append(s.position(body)[2]))
    assert max(path) <= path[0] + 1e-6
    assert s.draft(body) == approx(rest, abs=within)


def test_lead_sinks_at_its_terminal_speed():
    s.scene().render.fps = 12
    s.water()
    cube = s.floating(s.box((0.1, 0.1, 0.1), (0, 0, 0.1)), density=11_340)
    assert -np.diff(heights(cube, 48))[-1] * 12 == approx(experiments.LEAD_SPEED, rel=0.1)


def test_a_slab_dropped_from_a_height_slaps_and_slows():
    s.water()
    slab = s.floating(s.slab((0, 0, 3), roll=0))
    path = heights(slab, 96)
    speeds = -np.diff(path) * 24
    entry = speeds.argmax()
    assert speeds[entry] == approx(np.sqrt(2 * 9.81 * 2.75), rel=0.1)
    assert speeds[entry + 4] < 0.4 * speeds[entry]
    assert path[entry + 4 :].max() < 0.25


def test_out_of_the_water_a_body_falls_as_any_rigid_body():
    s.water(size=4)
    ours, plain = s.floating(s.slab((20, 0, 0))), s.rigid(s.slab((30, 0, 0)), linear_damping=0)
    s.play(48)
    assert s.position(ours)[2] == approx(s.position(plain)[2], rel=1e-4)
    assert s.position(ours)[2] < -18


def launched(obj, velocity):
    """Animated for ten frames, and then let go."""
    start = np.array(obj.location)
    s.key(obj, "location", {1: start, 13: start + np.array(velocity) / 2})
    s.key(obj.rigid_body, "kinematic", {10: True, 11: False})


def test_a_released_hull_glides_farther_forward_than_sideways():
    s.water()
    hulls = [s.floating(s.box((4, 0.8, 0.4), (20 * i, 0, 0))) for i in range(2)]
    launched(hulls[0], (2, 0, 0))
    launched(hulls[1], (0, 2, 0))
    s.play(10)
    starts = [s.position(hull) for hull in hulls]
    s.play(120, 11)
    forward, sideways = (
        np.linalg.norm(s.position(h) - p) for h, p in zip(hulls, starts, strict=True)
    )
    assert sideways > 0.2
    assert forward > 2 * sideways


@pytest.mark.parametrize("water", [s.plain_water, s.long(s.water)])
def test_a_current_carries_a_slab(water):
    water(current=(1, 0, 0))
    slab = s.floating(s.slab())
    path = np.array(s.play(30 * 24, each=lambda: s.position(slab)))
    assert path[-1] - path[-25] == approx((1, 0, 0), abs=0.02)


@pytest.mark.poisoned
@pytest.mark.parametrize(
    ("water", "constraints_are_in_scene"), [s.long(s.water, False), (s.plain_water, True)]
)
def test_a_mooring_holds_a_slab_in_a_current(water, constraints_are_in_scene):
    water(current=(1, 0, 0))
    moored, free = s.floating(s.slab((0, 0, 0), roll=0)), s.floating(s.slab((0, 8, 0.3)))
    post = s.rigid(s.box((0.1, 0.1, 0.1), (-2, 0, 0)), type="PASSIVE")
    s.constraint("POINT", post, moored, (-2, 0, 0))
    s.play(5)
    if constraints_are_in_scene:
        s.scene().collection.children.link(s.scene().rigidbody_world.constraints)
    s.play(20 * 24)
    assert s.position(moored) == approx((0, 0, 0), abs=0.02)
    assert s.draft(free) == approx(0.25, rel=0.02)
    assert s.position(free)[0] > 10
    assert not any("Motor" in obj.name for obj in s.scene().objects)


def test_played_frames_scrub_in_any_order():
    s.water(wave_height=0.3)
    slab = s.floating(s.slab())
    played = s.play(60, each=lambda: np.array(slab.matrix_world))
    for frame in (10, 55, 3, 41):
        s.scene().frame_set(frame)
        assert np.array(slab.matrix_world) == approx(played[frame - 1], abs=1e-6)


def test_playing_on_after_scrubbing_gives_the_same_motion():
    s.water(wave_height=0.3)
    slab = s.floating(s.slab())
    straight = heights(slab, 90)
    slab.waterworks.floater.drag = 2
    heights(slab, 5)
    slab.waterworks.floater.drag = 1
    heights(slab, 40)
    resumed = s.play(90, 20, lambda: s.position(slab)[2])
    assert resumed == approx(straight[19:], abs=1e-6)


def test_an_edit_of_the_water_outdates_the_played_frames():
    water = s.water()
    slab = s.floating(s.slab())
    s.play_until_still(slab, seconds=10, within=3e-3)
    water.waterworks.water.density = 2000
    s.play_until_still(slab, seconds=10)
    assert s.draft(slab) == approx(0.125, rel=0.03)


def test_a_sunk_body_rests_on_the_bed():
    s.plain_water()
    s.rigid(s.box((10, 10, 1), (0, 0, -2.5)), type="PASSIVE")
    stone = s.floating(s.slab(), density=2400)
    path = heights(stone, 10 * 24)
    assert s.draft(stone) == approx(2, abs=0.01)
    assert np.ptp(path[-48:]) < 0.001


def test_cargo_rests_on_the_floor_of_a_boat_and_weighs_it_down():
    s.water()
    boat = s.floating(s.box((2, 1, 0.5), (0, 0, 0.15), lid=False), mass=200)
    crate = s.floating(s.box((0.5, 0.5, 0.2), (0, 0, 0.7)), mass=100)
    s.play_until_still(boat, crate, seconds=15)
    assert s.draft(boat) == approx(0.15, rel=0.03)
    assert s.draft(crate) == approx(s.draft(boat), abs=0.015)


def test_floating_bodies_collide():
    s.water()
    first, second = (s.floating(s.slab((x, 0, 0), roll=0)) for x in (0, 3.5))
    launched(first, (3, 0, 0))
    gaps = s.play(96, each=lambda: s.position(second)[0] - s.position(first)[0])
    assert min(gaps) == approx(2, abs=0.1)
    assert s.position(second)[0] > 3.7


def test_a_force_field_pushes_a_floating_body():
    s.water()
    slab = s.floating(s.slab((0, 0, 0), roll=0))
    bpy.ops.object.effector_add(type="WIND", rotation=(0, np.pi / 2, 0), location=(-5, 0, 0))
    s.assign(bpy.context.object.field, strength=5000, flow=0)
    s.play(120)
    assert s.position(slab)[0] > 0.3
    assert s.position(slab)[2] == approx(0, abs=0.01)


@pytest.mark.parametrize(
    ("change", "slower"),
    [
        (lambda scene: s.assign(scene, gravity=(0, 0, -9.81 / 4)), 2),
        (lambda scene: s.assign(scene.rigidbody_world.effector_weights, gravity=0.25), 2),
        (lambda scene: s.assign(scene.rigidbody_world, time_scale=0.5), 2),
        (lambda scene: s.assign(scene.rigidbody_world, substeps_per_frame=1), 1),
        (lambda scene: s.assign(scene.render, fps=48, fps_base=2), 1),
    ],
)
def test_the_scene_and_its_rigid_body_world_are_honoured(change, slower):
    s.plain_water(density=998.2)
    ball = s.floating(s.sphere(0.3, (0, 0, 0.03)), mass=7.056)
    change(s.scene())
    path = heights(ball, 96 * slower)
    period, _ = experiments.period_and_decay(np.arange(len(path)) / 24 / slower, path)
    assert period == approx(0.756, rel=0.03)


def test_a_scene_that_starts_late_and_runs_past_frame_250():
    s.assign(s.scene(), frame_start=1001, frame_end=1400)
    s.plain_water()
    slab = s.floating(s.slab())
    s.play(1400)
    assert s.draft(slab) == approx(0.25, rel=0.02)


def test_a_keyed_density_sinks_a_body():
    s.plain_water()
    slab = s.floating(s.slab())
    s.key(slab.waterworks.floater, "density", {100: 500, 120: 800})
    s.play(20 * 24)
    assert s.draft(slab) == approx(0.4, rel=0.02)


@pytest.mark.poisoned
def test_bake_to_keyframes_keeps_the_motion_and_the_users_action():
    s.scene().frame_end = 40
    s.water(wave_height=0.4)
    slab = s.floating(s.slab(scale=(1, -1.5, 1)))
    s.key(slab, "color", {1: (1, 0, 0, 1), 40: (0, 0, 1, 1)})
    own = slab.animation_data.action
    played = s.play(40, each=lambda: np.array(slab.matrix_world))
    ww.bake_to_keyframes()
    ww.remove()
    assert slab.rigid_body is None
    for frame in (33, 7, 20):
        s.scene().frame_set(frame)
        assert np.array(slab.matrix_world) == approx(played[frame - 1], abs=1e-4)
    assert slab.color[2] == approx(19 / 39, abs=1e-3)
    slab.animation_data.action = own
    assert {curve.data_path for curve in compat.fcurves(slab.animation_data)} == {"color"}


def test_a_square_bar_that_rolls_has_newmans_added_inertia():
    assert experiments.bar_added_inertia() == approx(0.725, rel=0.1)


@pytest.mark.parametrize(
    ("ka", "water"),
    [
        (0.5, s.plain_water),
        (1, s.plain_water),
        s.missed(1.5, s.plain_water, by="it heaves 0.35 of the wave, and theory says 0.48"),
        s.long(1, s.water),
    ],
)
def test_a_hemisphere_heaves_in_waves_as_potential_theory_says(ka, water):
    assert experiments.hemisphere_heave(ka, water) == approx(experiments.HEAVE[ka], rel=0.2)
