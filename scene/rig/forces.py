"""Puts a force and a torque on rigid bodies, for which Blender has no call.

A Motor constraint that chases an unreachable speed pushes with exactly its limit, in newtons.
Three at a body's origin push it along the world's axes, off an anchor that collides with nothing.
Three more, far out along its own axes, turn it with a force too small to move it.
"""

from collections.abc import Iterable
from contextlib import AbstractContextManager

import numpy as np
from bpy.types import Depsgraph, Object
from mathutils import Matrix

from ...physics.arrays import Array, beside
from ..access import objects
from ..access.narrow import some
from ..access.step import Poses
from . import guard

_LEVER = 1000.0  # m from a body to each pusher that turns it
_UNREACHABLE = 1e7  # m/s
_AXES = np.eye(3)
# A pusher pushes along its X axis. To turn a body about axis i, it sits out along the next axis
# and pushes along the last.
_PUSHING = [np.roll(_AXES, -axis, axis=1) for axis in range(3)]
_TURNING = [np.roll(_AXES, 1 - axis, axis=1) for axis in range(3)]


class Forces:
    """Writes to the pushers of some bodies: six for each, in the order of their slots."""

    def __init__(self, by_body: list[list[Object]]) -> None:
        self._pushers = [pusher for six in by_body for pusher in six]
        self._settings = [some(pusher.rigid_body_constraint) for pusher in self._pushers]
        self._signs = np.zeros(len(self._pushers))

    def seat(self, depsgraph: Depsgraph | None, poses: Poses) -> None:
        """Puts the pushers at their bodies, as the solver builds each from its starting pose."""
        position, rotation = poses
        matrices = np.tile(np.eye(4), (len(position), 6, 1, 1))
        matrices[:, :, :3, 3] = position[:, None]
        for axis in range(3):
            matrices[:, axis, :3, :3] = _PUSHING[axis]
            matrices[:, 3 + axis, :3, :3] = rotation @ _TURNING[axis]
            matrices[:, 3 + axis, :3, 3] += _LEVER * rotation[:, :, (axis + 1) % 3]
        for pusher, rows in zip(self._pushers, matrices.reshape(-1, 4, 4).tolist(), strict=True):
            pusher.matrix_world = Matrix(rows)
            # The solver races with the pusher's evaluation, and reads its old matrix or its new
            # one. So the old one is made the same, to the last bit.
            if copy := objects.evaluated_copy(pusher, depsgraph):
                copy.matrix_world = pusher.matrix_basis
        guard.examine_before_run(self._settings[0])

    def examine(self) -> None:
        """Runs the guard's checks. Call it after a step in which the solver built constraints."""
        guard.examine_after_run(self._settings)

    def push(self, rotation: Array, force: Array, torque: Array) -> None:
        """Sets `force` in world axes, and `torque` in each body's. Call it within `quietly`."""
        turning = torque / _LEVER
        force = force - np.einsum("nij,nj->ni", rotation, turning[:, [1, 2, 0]])
        # A pusher pushes its first object forward and its second back.
        values = beside(-force, turning).ravel()
        values[~np.isfinite(values)] = 0
        signs = np.where(values < 0, -1.0, 1.0)
        for index in np.flatnonzero(signs != self._signs).tolist():
            self._settings[index].motor_lin_target_velocity = signs[index] * _UNREACHABLE
        self._signs = signs
        for settings, value in zip(self._settings, abs(values).tolist(), strict=True):
            settings.motor_lin_max_impulse = value


def quietly() -> AbstractContextManager[object]:
    """A context with no scene, in which writing to a pusher does not outdate any cache."""
    return objects.in_context(scene=None)


def stop(pushers: Iterable[Object]) -> None:
    with quietly():
        for settings in filter(None, (pusher.rigid_body_constraint for pusher in pushers)):
            objects.assign(settings, "motor_lin_max_impulse", 0)
