"""What the force rig takes for granted. If a new Blender changes one, start here."""

import bpy
import numpy as np
import pytest
from pytest import approx

from support import scenes as s
from waterworks.physics.buoyancy import rotations
from waterworks.scene import rig
from waterworks.scene.access.evaluation import Evaluation
from waterworks.scene.access.meshes import read_geometry
from waterworks.scene.access.step import Poses
from waterworks.scene.rig import forces, guard, pushers, solver

pytestmark = pytest.mark.every_version
SHAPES = ["BOX", "SPHERE", "CYLINDER", "CONVEX_HULL", "MESH"]


def pushed(force, torque, frames, **settings):
    """A bare rigid body of 3 kg under the rig, with no effect in the scene."""
    s.scene().use_gravity = False
    body = s.box((2, 1, 0.5))
    s.rigid(body, mass=3, linear_damping=0, angular_damping=0, use_margin=True, **settings)
    pushers.repair(s.scene(), [body])
    force_rig, (position, rotation) = (
        forces.Forces([pushers.complete(s.scene())[body]]),
        solver.split_poses([body.matrix_world]),
    )
    s.scene().frame_set(1)
    depsgraph = bpy.context.evaluated_depsgraph_get()
    with forces.quietly():
        force_rig.seat(depsgraph, Poses(position, rotation))
        force_rig.push(rotation, np.array([force], float), np.array([torque], float))
    s.play(1 + frames, first=2)
    return body


def travel(frames):
    """Under an acceleration of 1, by ten steps of symplectic Euler a frame."""
    return (frames / 24) ** 2 / 2 * (1 + 1 / (10 * frames))


def test_a_motor_pushes_with_its_limit_in_newtons():
    body = pushed((6, -3, 1.5), (0, 0, 0), 24)
    assert s.position(body) == approx(np.array([2, -1, 0.5]) * travel(24), rel=1e-3)


@pytest.mark.parametrize("shape", SHAPES)
def test_the_inertia_of_each_shape(shape):
    body = pushed((0, 0, 0), (0, 0.5, 0), 6, collision_shape=shape)
    inertia = 3 * solver.inertia(body.rigid_body, read_geometry(body), np.ones(3))
    turn = rotations.log(solver.split_poses([body.matrix_world])[1])[0]
    assert turn == approx((0, 0.5 / inertia[1] * travel(6), 0), rel=0.01, abs=1e-4)


def test_a_compound_has_the_inertia_of_the_box_round_its_pieces():
    s.scene().use_gravity = False
    s.water((0, 0, -50))
    body = s.joined(s.box((2, 1, 0.5)), s.box((0.2, 0.2, 3), (0, 0, 1.5)))
    s.floating(body, mass=3)
    assert body.rigid_body.collision_shape == "COMPOUND"
    spin = s.constraint("MOTOR", body, s.rigid(s.box((1, 1, 1), (30, 0, 0)), type="PASSIVE"))
    motor = {"use_motor_ang": True, "motor_ang_target_velocity": 99}
    s.assign(spin.rigid_body_constraint, motor_ang_max_impulse=0.5, **motor)  # N m about X
    s.play(2)
    inertia = 3 * solver.inertia(body.rigid_body, read_geometry(body), np.ones(3))
    assert np.radians(s.tilt(body)) == approx(0.5 / inertia[0] * travel(1), rel=0.01)


def test_quiet_writes_keep_the_cache():
    pushed((1, 0, 0), (0, 0, 0), 5)
    rig.rest(s.scene())
    s.update()
    assert not s.scene().rigidbody_world.point_cache.is_outdated


def test_a_disowned_motor_no_longer_reaches_the_solver():
    """Pins the struct that `guard.disown` writes to."""
    body = pushed((3, 0, 0), (0, 0, 0), 3)
    assert all(guard.disown(m.rigid_body_constraint) for m in pushers.all_in(s.scene()))
    rig.rest(s.scene())
    s.play(13, first=5)
    assert s.position(body)[0] == approx(travel(12), rel=1e-3)


def test_the_solver_steps_only_to_the_next_frame():
    body = s.rigid(s.box((1, 1, 1)))
    s.scene().frame_set(1)
    s.scene().frame_set(10)
    assert s.position(body)[2] == 0


def test_the_solver_drops_the_sign_of_a_scale():
    body = s.rigid(s.box((1, 1, 1), scale=(-1, 1, 1)))
    s.play(3)
    assert not body.matrix_world.is_negative


def has_regrouped(act, evaluate):
    seen = []

    def note(_, depsgraph):
        seen.append(Evaluation(depsgraph, is_edit=True).has_regrouped)

    lists = bpy.app.handlers.depsgraph_update_post, bpy.app.handlers.frame_change_post
    for each in lists:
        each.append(note)
    act()
    evaluate()
    for each in lists:
        each.remove(note)
    return seen


@pytest.mark.parametrize("by", ["an update", "a frame"])
def test_the_depsgraph_tells_when_objects_come_and_go(by):
    body, inner = s.rigid(s.box((1, 1, 1))), s.box((1, 1, 1))
    group, spare = s.collection(inner), bpy.data.objects.new("Spare", None)
    layer = bpy.context.view_layer.layer_collection.children[group.name]
    s.play(2)

    def evaluate():
        s.update() if by == "an update" else s.scene().frame_set(s.scene().frame_current + 1)

    for act in (
        lambda: group.objects.link(spare),
        lambda: group.objects.unlink(spare),
        lambda: s.assign(inner, hide_viewport=True),
        lambda: s.assign(inner, hide_viewport=False),
        lambda: s.assign(inner, hide_render=True),
        lambda: s.assign(group, hide_render=True),
        lambda: s.assign(layer, exclude=True),
        lambda: s.assign(layer, exclude=False),
        lambda: inner.modifiers.new("Felt", "COLLISION"),
        lambda: bpy.data.objects.remove(inner),
    ):
        assert has_regrouped(act, evaluate) == [True]
    assert has_regrouped(lambda: s.assign(body, location=(1, 0, 0)), evaluate) == [False]
