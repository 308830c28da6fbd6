"""Puts a force and a torque on rigid bodies, for which Blender has no call.

A motor constraint that chases an unreachable speed pushes with exactly its limit, in newtons.
Three at a body's origin push it along the world's axes, off an anchor that collides with nothing.
Three more, far out along its own axes, turn it with a force too small to move it.
"""

from typing import Any

import numpy as np
from mathutils import Matrix

from ...physics.arrays import Array, beside
from .. import objects
from . import guard, motors

_LEVER = 1000.0  # m
_UNREACHABLE = 1e7  # m/s
_AXES = np.eye(3)
# A motor pushes along its X axis. To turn a body about axis i, it sits out along the next axis
# and pushes along the last.
_PUSHING = [np.roll(_AXES, -axis, axis=1) for axis in range(3)]
_TURNING = [np.roll(_AXES, 1 - axis, axis=1) for axis in range(3)]


class Rig:
    """The motors of some bodies, six each."""

    def __init__(self, scene: Any, bodies: list[Any]) -> None:
        found = motors.by_body(scene)
        self._motors = [found[body][slot] for body in bodies for slot in range(6)]
        self._settings = [motor.rigid_body_constraint for motor in self._motors]
        self._signs = np.zeros(len(self._motors))

    def seat(self, depsgraph: Any, position: Array, rotation: Array) -> None:
        """The solver builds each constraint from where its object is when a run starts."""
        matrices = np.tile(np.eye(4), (len(position), 6, 1, 1))
        matrices[:, :, :3, 3] = position[:, None]
        for axis in range(3):
            matrices[:, axis, :3, :3] = _PUSHING[axis]
            matrices[:, 3 + axis, :3, :3] = rotation @ _TURNING[axis]
            matrices[:, 3 + axis, :3, 3] += _LEVER * rotation[:, :, (axis + 1) % 3]
        for motor, rows in zip(self._motors, matrices.reshape(-1, 4, 4).tolist(), strict=True):
            motor.matrix_world = Matrix(rows)
            # The solver races with the motor's evaluation, and reads its old matrix or its new
            # one. So the old one is made the same, to the last bit.
            if copy := objects.evaluated_copy(motor, depsgraph):
                copy.matrix_world = motor.matrix_basis

        guard.examine_before_run(self._settings[0])

    def examine(self) -> None:
        """After a step in which the solver built the constraints."""
        guard.examine_after_run(self._settings)

    def push(self, rotation: Array, force: Array, torque: Array) -> None:
        """`force` is in world axes and `torque` in each body's. Call it within `quietly`."""
        turning = torque / _LEVER
        force = force - np.einsum("nij,nj->ni", rotation, turning[:, [1, 2, 0]])
        # A motor pushes its first object forward and its second back.
        values = beside(-force, turning).ravel()
        values[~np.isfinite(values)] = 0
        signs = np.where(values < 0, -1.0, 1.0)
        for index in np.flatnonzero(signs != self._signs).tolist():
            self._settings[index].motor_lin_target_velocity = signs[index] * _UNREACHABLE
        self._signs = signs
        for settings, value in zip(self._settings, abs(values).tolist(), strict=True):
            settings.motor_lin_max_impulse = value


def quietly() -> Any:
    """With a scene in the context, each write to a motor would outdate that scene's cache."""
    return objects.in_context(scene=None)


def release(scene: Any) -> None:
    """Without the add-on, a motor would keep pushing with whatever it was last given."""
    if scene.rigidbody_world and motors.is_safe(scene):
        with quietly():
            for motor in motors.all_in(scene):
                if motor.rigid_body_constraint and objects.is_local(motor):
                    objects.assign(motor.rigid_body_constraint, "motor_lin_max_impulse", 0)
