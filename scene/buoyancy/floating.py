"""Turns the water's loads on floating bodies into what the solver must be given at each step."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from bpy.types import Object, Scene

from ...physics.arrays import Array, length
from ...physics.buoyancy import contacts, rotations
from ...physics.buoyancy.dynamics import Bodies
from ...physics.buoyancy.flooding import Boat, Flood, Holds
from ...physics.buoyancy.hull_set import HullSet
from ...physics.buoyancy.tracking import Track, observe, plan_step
from ...physics.history import FrameHistory
from ...physics.impacts import ImpactKind, id_of
from ...physics.water.query import NO_WATER, sped_up
from ...properties.effects import carries, effect
from ...properties.kinds import Kind
from .. import rig, water
from ..access import objects, timing, units
from ..access.members import members_of
from ..access.narrow import some, world_of
from ..access.state import Part
from ..access.step import Poses, Step
from . import drifting, hulls, insides, instances, steering

_UNSCALED, _CALM = np.ones(3), np.zeros(6)


class _Floaters:
    """The bodies of a step that have a hull, and their settings as arrays."""

    def __init__(self, scene: Scene, rigged: list[Object]) -> None:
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
        self.boats = steering.Boats(scene, self.objects, self.shapes)
        own = [(effect(obj).floater, shape) for obj, shape in pairs]
        self.dry_inside = [i for i, (each, s) in enumerate(own) if insides.is_a_boat(s, each.up)]
        self.open = [i for i, (each, shape) in enumerate(own) if shape.hull.room and each.floods]
        rows = {obj: row for row, obj in enumerate(self.objects)}
        above = ((w, each) for w in members_of(scene)[Kind.WATER] for each in objects.ancestors(w))
        self.vessels = {
            w: rows[each] for w, each in above if each in rows and water.container_of(w)
        }
        self.leak, self.material = np.zeros((2, count))
        self.read_settings(range(count))

    @cached_property
    def holds(self) -> Holds:
        boats = [self.shapes[index].hull for index in self.open]
        return Holds(boats, [some(hull.room) for hull in boats])

    @cached_property
    def hulls(self) -> HullSet:
        return HullSet([shape.hull for shape in self.shapes])

    @cached_property
    def feelers(self) -> contacts.Feelers:
        return contacts.feelers_of(list(map(instances.skin_of, self.shapes)))

    def read_settings(self, indices: Iterable[int]) -> None:
        for index in indices:
            obj, shape = self.objects[index], self.shapes[index]
            body, floater = some(obj.rigid_body), effect(obj).floater
            self.mass[index], self.drag[index] = hulls.mass_of(obj, shape), floater.drag
            self.leak[index] = floater.leak
            self.material[index] = np.inf if floater.mass else floater.density
            self.centre[index] = hulls.centre_of_mass(obj, shape)
            self.is_animated[index] = body.kinematic or not body.enabled


@dataclass(frozen=True)
class _State:
    """The bodies at one frame."""

    track: Track
    courses: steering.Courses
    thrust: dict[int, float]
    flood: Flood  # of `_Floaters.open`


@dataclass
class _History:
    floaters: _Floaters
    states: FrameHistory[_State] = field(default_factory=FrameHistory)
    expected: Track | None = None  # of the step under way


def push(scene: Scene, step: Step) -> None:
    """Replaces the floaters' rows of the load, as what was offered acts on them in the water."""
    run, last = _run.of(scene), timing.frame(scene) - 1
    run.expected = None
    if run.floaters.rigged is not step.bodies:
        before, run.floaters = run.floaters, _Floaters(scene, step.bodies)
        if (run.floaters.uids, run.floaters.open) != (before.uids, before.open):
            run.states.clear()
    floaters, rows = run.floaters, run.floaters.rows
    if len(rows) == 0:
        return
    if step.is_from_rest or last not in run.states:
        track = Track.at_rest(step.start.position[rows], step.start.rotation[rows])
        if step.is_first:
            drift = floaters.objects, floaters.shapes, floaters.mass, track.position
            track = replace(
                track, velocity=np.pad(drifting.first_velocity(scene, *drift), ((0, 0), (0, 4)))
            )
        courses = floaters.boats.courses({}, last, rig.clock(scene).frame_time)
        run.states.note(last, _State(track, courses, {}, Flood.dry(len(floaters.open))))
    if not step.is_first:
        _hand_over_masses(scene, step, floaters)
    run.expected = _float(scene, step, floaters, run.states[last])


def note_poses(scene: Scene, reached: Poses) -> None:
    """After the step that `push` was last called for."""
    run, frame = _run.of(scene), timing.frame(scene)
    if not run.expected:
        return
    floaters, before, clock = run.floaters, run.states[frame - 1], rig.clock(scene)
    floaters.read_settings(floaters.keyed)
    pose = reached.position[floaters.rows], reached.rotation[floaters.rows]
    track = observe(before.track, run.expected, pose, floaters.is_animated.copy(), clock)
    courses, flood = floaters.boats.courses(before.courses, frame, clock.frame_time), before.flood
    if boats := floaters.open:
        gaps = floaters.leak[boats], floaters.material[boats]
        waters, gravity = water.floating_surfaces(scene, frame), float(length(rig.gravity(scene)))
        placed = pose[0][boats], pose[1][boats]
        flood = floaters.holds.flow_in(flood, waters, placed, *gaps, gravity, clock.frame_time)
    run.states.note(frame, _State(track, courses, floaters.boats.thrusts(), flood))


def flood_rows(scene: Scene, frame: int) -> Array:
    """The numbers of `Boat` for each boat at that frame, or no rows while all are dry."""
    run = _run.of(scene)
    state, floaters = run.states.get(frame), run.floaters
    if state is None or not state.flood.volume.any():
        return np.empty((0, len(Boat)))
    middles = np.array([each.hull.bulk.mean(axis=0) for each in floaters.shapes])
    rows, flood = np.zeros((len(middles), len(Boat))), state.flood
    rows[:, :3] = state.track.position + rotations.to_world(state.track.rotation, middles)
    rows[floaters.open, 3:] = np.column_stack([flood.level, flood.depth, flood.volume])
    return rows[floaters.dry_inside]


def first_jump(scene: Scene, obj: Object) -> int | None:
    """The frame at which its guide has been seen to jump."""
    run = _run.of(scene)
    index = run.floaters.uids.index(obj.session_uid) if obj.session_uid in run.floaters.uids else -1
    seen = ((frame, state.courses.get(index)) for frame, state in run.states.items())
    return min((frame for frame, course in seen if course and course.has_jumped), default=None)


def _float(scene: Scene, step: Step, floaters: _Floaters, state: _State) -> Track:
    """Returns the track that the step should lead to."""
    rows, clock, masses = floaters.rows, rig.clock(scene), floaters.mass[:, None]
    gravity = np.tile(rig.gravity(scene), (len(rows), 1))
    aboard, inside = np.zeros((len(rows), 4)), np.full(len(rows), NO_WATER)
    if state.flood.volume.any():
        aboard[floaters.open] = np.column_stack([state.flood.mass, state.flood.moment])
        inside[floaters.open] = np.where(state.flood.is_full, np.nan, state.flood.level)
    for obj, row in floaters.vessels.items():
        is_swamped = np.isnan(inside[row])  # what it holds then weighs what it displaces
        pose = state.track.position[row], state.track.rotation[row]
        aboard[row] += 0 if is_swamped else water.weight_of(scene, obj, *pose)
    inertia = floaters.inertia * masses
    bodies = Bodies(floaters.mass, inertia, floaters.centre, gravity, floaters.drag, aboard, inside)
    frame = timing.frame(scene) - 1 + clock.sample_time / clock.frame_time
    speed = world_of(scene).time_scale
    waters = [sped_up(each, 1 / speed) for each in water.floating_surfaces(scene, frame)]
    offered = step.load[rows] / bodies.masses
    helm = floaters.boats.helm(state.courses, clock)
    if helm:
        offered += floaters.boats.launch(state.courses, state.track, clock.frame_time)
    ripples = None
    if step.ripples:
        ripples = np.array([step.ripples.get(uid, _CALM) for uid in floaters.uids])
        ripples[:, 2] += ripples[:, 5] * clock.sample_time / speed
        ripples[:, 5] /= speed
    solver_inertia = floaters.solver_inertia * masses
    acceleration, expected = plan_step(
        floaters.hulls, bodies, waters, state.track, offered, clock, solver_inertia, ripples, helm
    )
    if cast := instances.cast_at(scene):
        free, moments = acceleration + np.pad(gravity, ((0, 0), (0, 3))), floaters.solver_inertia
        acceleration += contacts.push(floaters.feelers, state.track, free, moments, cast, clock)
    inertia = floaters.first_inertia if step.is_first else floaters.solver_inertia
    step.load[rows] = acceleration * step.mass[rows, None]
    step.load[rows, 3:] *= inertia
    return expected


_run = Part(lambda scene: _History(_Floaters(scene, [])))


def _solver_inertia(obj: Object, shape: hulls.Shape, scale: Array) -> Array:
    body = some(obj.rigid_body)
    geometry = shape.geometry if body.collision_shape == "COMPOUND" else shape.own
    return rig.inertia(body, geometry, scale)


def _hand_over_masses(scene: Scene, step: Step, floaters: _Floaters) -> None:
    """Of keyed bodies at every step, and of all once the solver has built them."""
    is_second_step = timing.frame(scene) == rig.first_frame(scene) + 2
    for index in range(len(floaters.rows)) if is_second_step else floaters.keyed:
        rig.set_mass(step, floaters.rows[index], floaters.mass[index])


def washes(scene: Scene, since: float, until: float) -> list[Array]:
    """The impacts of propellers on every water, at the frames between two times."""
    run, fps, found = _run.of(scene), units.frame_rate(scene), []
    boats, frames = run.floaters.boats, range(round(since * fps) + 1, round(until * fps) + 1)
    for frame in run.states.keys() & frames if boats.objects else ():
        state = run.states[frame]
        streams = boats.streams(state.courses, state.track, state.thrust, 1 / fps)
        streams["kind"], streams["time"] = ImpactKind.WASH, frame / fps
        for obj in members_of(scene)[Kind.WATER]:
            streams["target"] = id_of(obj.session_uid)
            found.append(streams.copy())
    return found
