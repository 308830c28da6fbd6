"""Readouts of a body as it floats now, and its pose at rest."""

from dataclasses import dataclass
from functools import cached_property
from typing import cast

import bpy
import numpy as np
from bpy.types import Object, Scene
from mathutils import Matrix

from ...physics.arrays import Array
from ...physics.buoyancy import statics
from ...physics.buoyancy.hull_batch import Displacement, HullBatch, Immersion, displace, immerse
from ...physics.errors import Refusal, quoted
from ...physics.water.query import NO_WATER, WaterSample
from ...properties.effects import carries
from ...properties.kinds import Kind
from .. import rig, water
from ..access import animation, objects, timing
from ..access.narrow import scene_of
from . import floods, hulls


@dataclass
class Survey:
    """One body at the current frame. Each part is worked out when it is first asked for."""

    scene: Scene
    obj: Object
    shape: hulls.Shape

    @cached_property
    def pose(self) -> tuple[Array, Array]:
        return rig.split_poses([self.obj.matrix_world])

    @cached_property
    def batch(self) -> HullBatch:
        return HullBatch([self.shape.hull])

    @cached_property
    def flow(self) -> WaterSample:
        waters = water.floating_surfaces(self.scene, timing.now(self.scene))
        return self.batch.sample(waters, *self.pose)

    @cached_property
    def immersion(self) -> Immersion:
        return immerse(self.batch, self.flow.height, *self.pose)

    @cached_property
    def displaced(self) -> Displacement:
        return displace(self.batch, self.immersion, self.flow.density)

    @property
    def volume(self) -> float:
        return self.shape.hull.volume

    @property
    def total_mass(self) -> float:
        return hulls.mass_of(self.obj, self.shape)

    @property
    def flood_volume(self) -> float:
        return floods.volume_in(self.scene, self.obj)

    @property
    def submerged(self) -> float:
        wet = self.immersion.wet[0, self.batch.voxels]
        return float(wet @ self.batch.volume[0] / self.shape.hull.displacement)

    @property
    def draft(self) -> float:
        heights = self.flow.height[self.flow.height > NO_WATER]
        (position,), (rotation,) = self.pose
        keel = position[2] + (self.shape.geometry.vertices @ (rotation[2] * self.shape.scale)).min()
        return max(float(heights.mean(dtype=float) - keel), 0) if len(heights) else 0

    @property
    def metacentric_height(self) -> float:
        centre = hulls.centre_of_mass(self.obj, self.shape)[None]
        return float(statics.metacentric_height(self.batch, self.flow, centre, *self.pose)[0])


def survey(scene: Scene, obj: Object) -> Survey | None:
    shape = hulls.shape_of(obj) if carries(obj, Kind.FLOATER) else None
    return Survey(scene, obj, shape) if shape else None


def read(obj: Object, name: str) -> float:
    """Serves the floater's read-only properties."""
    obj = cast(Object, obj.original)
    scenes = obj.users_scene
    scene = scene_of(bpy.context) if bpy.context.scene in scenes or not scenes else scenes[0]
    found = survey(scene, obj)
    return float(getattr(found, name)) if found else 0.0


def settle(scene: Scene, floaters: list[Object]) -> str:
    """Puts bodies at rest on the solver's first frame. Returns a warning if some of them sink."""
    shapes = []
    for obj in floaters:
        objects.require_local(obj)
        shape = hulls.shape_of(obj)
        if shape is None:
            raise Refusal(hulls.problem_with(obj))
        if animation.curves_under(obj, animation.TRANSFORM_PATHS):
            raise Refusal(f'"{obj.name}" has keys that set its pose, so it cannot settle')
        shapes.append(shape)
    with rig.at_start(scene, stay=True):
        return _settle(scene, floaters, shapes)


def _settle(scene: Scene, floaters: list[Object], shapes: list[hulls.Shape]) -> str:
    pairs = list(zip(floaters, shapes, strict=True))
    mass = np.array([hulls.mass_of(*pair) for pair in pairs])
    centre = np.array([hulls.centre_of_mass(*pair) for pair in pairs])
    pose = rig.split_poses([obj.matrix_world for obj in floaters])
    batch, waters = (
        HullBatch([s.hull for s in shapes]),
        water.floating_surfaces(scene, timing.frame(scene)),
    )
    position, rotation, floats = statics.settle(batch, mass, centre, waters, *pose)
    sunk = [floaters[row].name for row in np.flatnonzero(~floats)]
    message = f"{quoted(sunk)} cannot settle: too heavy to float, or not over any water"
    if not floats.any():
        raise Refusal(message)
    for row in np.flatnonzero(floats):
        change = np.eye(4)
        change[:3, :3] = rotation[row] @ pose[1][row].T
        change[:3, 3] = position[row] - change[:3, :3] @ pose[0][row]
        move(floaters[row], Matrix(change.tolist()))
    rig.outdate(scene)
    return message if sunk else ""


def move(obj: Object, change: Matrix, pose: Matrix | None = None) -> None:
    """Applies `change` to `pose`, or else to the object's world matrix, and keeps its scale.

    Setting a matrix turns one negative scale into three, and the mesh's numbers would jump.
    """
    scale = obj.scale.copy()
    obj.matrix_world = change @ (pose or obj.matrix_world)
    basis = obj.matrix_basis @ Matrix.Diagonal([1 / (value or 1) for value in scale[:]]).to_4x4()
    obj.matrix_basis = basis
    obj.scale = scale
