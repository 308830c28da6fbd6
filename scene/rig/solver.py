"""What Blender's rigid body solver does with a body.

tests/test_blender_facts.py pins the motion, and the inertia of each shape.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import bpy
import numpy as np
from bpy.types import Collection, Object, RigidBodyObject, Scene
from mathutils import Matrix

from ...physics.arrays import Array, length
from ...physics.buoyancy.tracking import Clock
from ...properties.effects import shot
from ...properties.kinds import Kind
from ..access import animation, objects, timing, units, visibility
from ..access.members import members_of
from ..access.meshes import Geometry
from ..access.narrow import some, world_of
from ..access.step import Poses

LIGHTEST = 0.001  # kg; Blender clamps a mass to this


def ensure_world(scene: Scene) -> Collection:
    """Adds a rigid body world if the scene has none. Returns the collection of its bodies."""
    if scene.rigidbody_world is None:
        with objects.in_context(scene=scene):
            bpy.ops.rigidbody.world_add()
        shot(scene).owns_rigid_world = True
        cover_frame_range(scene)
    world = world_of(scene)
    if world.collection is None:
        world.collection = bpy.data.collections.new("RigidBodyWorld")
    return world.collection


def remove_bodies(scene: Scene, bodies: list[Object]) -> None:
    """Removes objects' rigid bodies in one call, as Blender evaluates the scene around each."""
    chosen = {"object": bodies[0], "active_object": bodies[0], "selected_objects": bodies}
    # The operator refuses to run if the active object is disabled.
    with (
        visibility.held_at(bodies[:1], "hide_viewport", False),
        objects.in_context(scene=scene, **chosen),
    ):
        bpy.ops.rigidbody.objects_remove()


def drop_world_if_unused(scene: Scene) -> None:
    world = scene.rigidbody_world
    if world and scene.is_property_set("waterworks") and shot(scene).owns_rigid_world:
        lists = [collection for collection in (world.collection, world.constraints) if collection]
        if not any(collection.all_objects for collection in lists):
            world.collection = world.constraints = None
            with objects.in_context(scene=scene):
                bpy.ops.rigidbody.world_remove()
            shot(scene).owns_rigid_world = False
            bpy.data.batch_remove([collection for collection in lists if collection.users == 0])


def cover_frame_range(scene: Scene) -> None:
    """Extends the cache over the scene's frames, as bodies freeze past its end, 250 by default."""
    cache = world_of(scene).point_cache
    if cache.is_baked:
        return
    if cache.frame_end < timing.end(scene):
        cache.frame_end = timing.end(scene)
    if shot(scene).owns_rigid_world and cache.frame_start != timing.start(scene):
        cache.frame_start = timing.start(scene)
        outdate(scene)


def is_baked(scene: Scene) -> bool:
    return bool(scene.rigidbody_world and scene.rigidbody_world.point_cache.is_baked)


def first_felt_frame(scene: Scene) -> int:
    """Where a water that bodies feel is stepped from. Their solver may start before the shot."""
    start = timing.start(scene)
    return min(start, first_frame(scene)) if members_of(scene)[Kind.FLOATER] else start


def first_frame(scene: Scene) -> int:
    """The solver's first frame, on which bodies are where the user put them."""
    world = scene.rigidbody_world
    return world.point_cache.frame_start if world else timing.start(scene)


def is_uncached(scene: Scene) -> bool:
    """Whether this is frame 0 of a run, where the solver steps but bodies show the last poses."""
    return timing.frame(scene) == 0 and bool(scene.rigidbody_world) and first_frame(scene) < 0


@contextmanager
def at_start(scene: Scene, stay: bool = False) -> Iterator[None]:
    """Goes to the first frame, and back again unless it is to `stay` and nothing was refused."""
    shown = scene.frame_current, scene.frame_subframe
    timing.go_to(scene, first_frame(scene))
    is_done = False
    try:
        yield
        is_done = True
    finally:
        if not (stay and is_done) and shown != (scene.frame_current, scene.frame_subframe):
            scene.frame_set(shown[0], subframe=shown[1])


def start_pose(scene: Scene, obj: Object) -> Matrix:
    return animation.keyed_pose(obj, first_frame(scene))


def outdate(scene: Scene) -> None:
    """Makes the solver start afresh when it next leaves its first frame."""
    world = scene.rigidbody_world
    if world and not world.point_cache.is_outdated and objects.is_local(scene):
        with objects.in_context(scene=scene):
            world.time_scale = world.time_scale


def clock(scene: Scene) -> Clock:
    world = world_of(scene)
    return Clock(world.time_scale / units.frame_rate(scene), world.substeps_per_frame)


def gravity(scene: Scene) -> Array:
    weights = some(world_of(scene).effector_weights)
    return np.array(units.gravity(scene), float) * weights.gravity * weights.all


def split_poses(matrices: list[Matrix]) -> Poses:
    """Positions and rotations. The solver sees a mirrored object with all its axes reversed."""
    stacked = np.array([value for m in matrices for row in m[:3] for value in row[:]])
    stacked = stacked.reshape(-1, 3, 4)
    signs = np.array([-1.0 if matrix.is_negative else 1.0 for matrix in matrices])
    scale = length(stacked[:, :, :3].transpose(0, 2, 1)) + 1e-30
    return Poses(stacked[:, :, 3], stacked[:, :, :3] * (signs[:, None] / scale)[:, None])


def inertia(body: RigidBodyObject, geometry: Geometry, scale: Array) -> Array:
    """(3,): the moments for each kilogram that the solver gives a body with these settings."""
    shape = body.collision_shape
    size = np.ptp(geometry.bounds, axis=0)
    if shape == "MESH":  # equal masses at the vertices
        squares = (np.square(geometry.vertices, dtype=float).mean(axis=0)) * scale**2
        return squares.sum() - squares
    if shape == "SPHERE":
        return np.full(3, 0.1 * (size.max() * scale[0]) ** 2)
    if shape in {"CYLINDER", "CAPSULE", "CONE"}:
        size[:2] = size[:2].max()
    size = size * abs(scale)
    if shape == "CYLINDER":
        return np.array([*[size[0] ** 2 / 16 + size[2] ** 2 / 12] * 2, size[0] ** 2 / 8])
    if shape == "CONE":
        size = size + 4 * body.collision_margin
    elif shape == "COMPOUND":  # its own margin, and about twice that of its pieces
        size = size + 6 * body.collision_margin
    elif shape == "CONVEX_HULL" and body.use_margin:
        size = size + 2 * body.collision_margin
    return ((size**2).sum() - size**2) / 12
