"""Gives baked bodies their motion wherever the solver's cache cannot.

The cache belongs to one scene, so a body hangs still in a collection instance or in another scene.
So each also copies the transform of an empty in no scene, which has that motion as samples. A
driver switches this off in the scene with the cache, where the body then behaves as any other.
"""

import zlib
from typing import cast

import bpy
import numpy as np
from bpy.types import Constraint, CopyTransformsConstraint, FCurve, Object, Scene

from ... import compat
from ...nodes.building.builder import ROLE
from ...physics.arrays import Array
from ...properties.effects import is_baked, shot
from ..access import animation, objects, timing
from ..access.animation import BAKED_MOTION
from ..access.narrow import some, world_of

_HOME = "waterworks_cache"  # a custom property of the scene: a number that stands for its bake
_MOTION = "waterworks_motion"  # a custom property of the body
_CHANNELS = {"location": slice(0, 3), "rotation_quaternion": slice(3, 7), "scale": slice(7, 10)}


class MotionBaker:
    def __init__(self, scene: Scene) -> None:
        self._scene, self._first = scene, timing.frame(scene)
        self._simulated = list(filter(animation.is_simulated, _in_the_world(scene)))
        self._bodies = list(filter(objects.is_local, self._simulated))
        self._poses: list[Array] = []

    def note_frame(self) -> None:
        poses = (obj.matrix_world.decompose() for obj in self._bodies)
        values = [value for pose in poses for channel in pose for value in channel[:]]
        self._poses.append(np.array(values, np.float32).reshape(-1, 10))

    def store(self) -> None:
        scene, poses = self._scene, np.nan_to_num(np.stack(self._poses, axis=1))
        turns = poses[..., _CHANNELS["rotation_quaternion"]]
        is_flipped = (turns[:, 1:] * turns[:, :-1]).sum(axis=2) < 0  # q and -q are the same turn
        turns[:, 1:] *= np.cumprod(1 - 2 * is_flipped, axis=1)[..., None]
        if self._first < 0 < self._first + poses.shape[1] - 1:  # see `solver.is_uncached`
            poses[:, -self._first] = (poses[:, -self._first - 1] + poses[:, 1 - self._first]) / 2
        home = zlib.crc32(poses.tobytes()) % 1_000_000 + 1  # exact in a driver's float32
        for obj, own in zip(self._bodies, poses, strict=True):
            _follow(obj, _new_motion(obj, self._first, own), home)
        # A cache that starts before frame 1 gives wrong poses between frames, and so a wrong blur.
        if self._first < 1 and self._bodies == self._simulated and shot(scene).owns_rigid_bake:
            world_of(scene).enabled, shot(scene).has_stopped_world = False, True
        else:
            scene[_HOME] = home


def has_baked_motion(obj: Object) -> bool:
    return any(map(animation.is_baked_motion, obj.constraints))


def drop(scene: Scene) -> None:
    if shot(scene).has_stopped_world and scene.rigidbody_world:
        scene.rigidbody_world.enabled = True
    shot(scene).property_unset("has_stopped_world")
    scene.pop(_HOME, None)
    _release({*scene.objects, *_in_the_world(scene)})


def drop_strays(scene: Scene) -> None:
    """A body that was appended from a baked shot is live here."""
    if scene.rigidbody_world and not is_baked(scene):
        held = filter(has_baked_motion, _in_the_world(scene))
        if strays := {obj for obj in held if not any(map(is_baked, obj.users_scene))}:
            _release(strays)


def _in_the_world(scene: Scene) -> list[Object]:
    world = scene.rigidbody_world
    return list(world.collection.all_objects) if world and world.collection else []


def _new_motion(body: Object, first: int, poses: Array) -> Object:
    motion = bpy.data.objects.new(f".Waterworks Motion {body.session_uid}", None)
    motion[ROLE], motion.rotation_mode = BAKED_MOTION, "QUATERNION"
    for name, columns in _CHANNELS.items():
        setattr(motion, name, poses[0, columns].tolist())
        if np.ptp(poses[:, columns], axis=0).max() > 1e-5:
            motion.keyframe_insert(name, frame=first)
    frames = np.arange(first, first + len(poses), dtype=np.float32)
    for curve in compat.fcurves(motion.animation_data):
        values = poses[:, _CHANNELS[curve.data_path]][:, curve.array_index]
        curve.keyframe_points.add(len(frames) - 1)
        curve.keyframe_points.foreach_set("co", np.column_stack([frames, values]).ravel())
        curve.update()
        curve.convert_to_samples(first, first + len(poses) - 1)  # under a quarter of the size
    return motion


def _follow(body: Object, motion: Object, home: int) -> None:
    constraint = cast(CopyTransformsConstraint, body.constraints.new("COPY_TRANSFORMS"))
    constraint.name, constraint.target, constraint.show_expanded = BAKED_MOTION, motion, False
    body[_MOTION] = motion  # a constraint is no user of its target, which would then not be saved
    driver = some(cast(FCurve, constraint.driver_add("influence")).driver)
    variable = driver.variables.new()
    variable.name, variable.type = "cache", "CONTEXT_PROP"
    source = variable.targets[0]
    source.data_path, source.use_fallback_value = f'["{_HOME}"]', True
    driver.expression = f"cache != {home}"  # simple enough to run with auto-run off


def _release(bodies: set[Object]) -> None:
    for obj in filter(objects.is_local, bodies):
        obj.pop(_MOTION, None)
        for constraint in list(filter(animation.is_baked_motion, obj.constraints)):
            _remove(obj, constraint)
    unused = (obj for obj in bpy.data.objects if obj.users == 0 and objects.is_local(obj))
    if motions := [obj for obj in unused if obj.get(ROLE) == BAKED_MOTION]:
        actions = {obj.animation_data.action for obj in motions if obj.animation_data}
        objects.delete(motions)
        bpy.data.batch_remove([action for action in actions if action and action.users == 0])


def _remove(obj: Object, constraint: Constraint) -> None:
    constraint.driver_remove("influence")
    obj.constraints.remove(constraint)
    data = obj.animation_data
    if data and not (data.action or data.drivers or data.nla_tracks):
        obj.animation_data_clear()
