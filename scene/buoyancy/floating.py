"""Turns the water's loads on floating bodies into what the solver must be given at each step."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from bpy.types import Object, Scene

from ...physics.arrays import Array
from ...physics.buoyancy.dynamics import Bodies
from ...physics.buoyancy.hull_set import HullSet
from ...physics.buoyancy.tracking import Track, observe, plan_step
from ...physics.history import FrameHistory
from ...physics.water.flow import sped_up
from ...properties.effects import carries, effect
from ...properties.kinds import Kind
from .. import rig, water
from ..access.narrow import some, world_of
from ..access.state import Part
from ..access.step import Poses, Step
from . import hulls

_UNSCALED = np.ones(3)


class _Floaters:
    """The bodies of a step that have a hull, and their settings as arrays."""

    def __init__(self, rigged: list[Object]) -> None:
        self.rigged = rigged
        found = {row: hulls.shape_of(obj) for row, obj in enumerate(rigged)}
        shapes = {row: s for row, s in found.items() if s and carries(rigged[row], Kind.FLOATER)}
        self.rows, self.shapes = np.array(list(shapes), int), list(shapes.values())
        self.objects = [rigged[row] for row in shapes]
        self.uids = [obj.session_uid for obj in self.objects]
        pairs, count = list(zip(self.objects, self.shapes, strict=True)), len(shapes)
        self.solver_inertia = np.array([_solver_inertia(o, s, s.scale) for o, s in pairs])
        self.first_inertia = np.array([_solver_inertia(o, s, _UNSCALED) for o, s in pairs])
        # Much more than the solver's, and tracking would overshoot at each contact.
        self.inertia = np.minimum([s.hull.inertia for s in self.shapes], 2 * self.solver_inertia)
        self.mass, self.drag, self.centre = np.ones(count), np.ones(count), np.zeros((count, 3))
        self.is_animated = np.zeros(count, bool)
        self.keyed = [index for index, obj in enumerate(self.objects) if obj.animation_data]
        self.read_settings(range(count))

    @cached_property
    def hulls(self) -> HullSet:
        return HullSet([shape.hull for shape in self.shapes])

    def read_settings(self, indices: Iterable[int]) -> None:
        for index in indices:
            obj, shape = self.objects[index], self.shapes[index]
            body = some(obj.rigid_body)
            self.mass[index], self.drag[index] = hulls.mass_of(obj, shape), effect(obj).floater.drag
            self.centre[index] = hulls.centre_of_mass(obj, shape)
            self.is_animated[index] = body.kinematic or not body.enabled


@dataclass
class _Run:
    floaters: _Floaters = field(default_factory=lambda: _Floaters([]))
    tracks: FrameHistory[Track] = field(default_factory=FrameHistory)
    expected: Track | None = None  # of the step under way


_run = Part(lambda _: _Run())


def push(scene: Scene, step: Step) -> None:
    """Replaces the floaters' rows of the load, as what was offered acts on them in the water."""
    run, last = _run.of(scene), scene.frame_current - 1
    run.expected = None
    if run.floaters.rigged is not step.bodies:
        before, run.floaters = run.floaters.uids, _Floaters(step.bodies)
        if run.floaters.uids != before:
            run.tracks.clear()
    rows = run.floaters.rows
    if len(rows) == 0:
        return
    if step.is_from_rest or last not in run.tracks:
        run.tracks.note(last, Track.at_rest(step.start.position[rows], step.start.rotation[rows]))
    if not step.is_first:
        _hand_over_masses(scene, step, run.floaters)
    run.expected = _float(scene, step, run.floaters, run.tracks[last])


def note_poses(scene: Scene, reached: Poses) -> None:
    """After the step that `push` was last called for."""
    run, frame = _run.of(scene), scene.frame_current
    if run.expected:
        floaters = run.floaters
        floaters.read_settings(floaters.keyed)
        pose = reached.position[floaters.rows], reached.rotation[floaters.rows]
        before, is_animated = run.tracks[frame - 1], floaters.is_animated.copy()
        run.tracks.note(frame, observe(before, run.expected, pose, is_animated, rig.clock(scene)))


def _solver_inertia(obj: Object, shape: hulls.Shape, scale: Array) -> Array:
    body = some(obj.rigid_body)
    geometry = shape.geometry if body.collision_shape == "COMPOUND" else shape.own
    return rig.inertia(body, geometry, scale)


def _float(scene: Scene, step: Step, floaters: _Floaters, track: Track) -> Track:
    """Returns the track that the step should lead to."""
    rows, clock, masses = floaters.rows, rig.clock(scene), floaters.mass[:, None]
    gravity = np.tile(rig.gravity(scene), (len(rows), 1))
    bodies = Bodies(
        floaters.mass, floaters.inertia * masses, floaters.centre, gravity, floaters.drag
    )
    frame = scene.frame_current - 1 + clock.sample_time / clock.frame_time
    speed = world_of(scene).time_scale
    waters = [sped_up(each, 1 / speed) for each in water.surfaces(scene, frame)]
    offered = step.load[rows] / bodies.masses
    acceleration, expected = plan_step(
        floaters.hulls, bodies, waters, track, offered, clock, floaters.solver_inertia * masses
    )
    inertia = floaters.first_inertia if step.is_first else floaters.solver_inertia
    step.load[rows] = acceleration * step.mass[rows, None]
    step.load[rows, 3:] *= inertia
    return expected


def _hand_over_masses(scene: Scene, step: Step, floaters: _Floaters) -> None:
    """Of keyed bodies at every step, and of all once the solver has built them."""
    is_second_step = scene.frame_current == rig.first_frame(scene) + 2
    for index in range(len(floaters.rows)) if is_second_step else floaters.keyed:
        rig.set_mass(step, floaters.rows[index], floaters.mass[index])
