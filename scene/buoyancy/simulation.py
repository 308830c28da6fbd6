"""Drives floating and pushed bodies through Blender's solver, one frame at a time.

Forces must be set before a frame is evaluated, when poses are still the last frame's. So the
poses are noted after each frame, and the step from any noted frame can be made again.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from bpy.types import Object

from ... import compat
from ...physics.arrays import Array
from ...physics.buoyancy import rotations
from ...physics.buoyancy.dynamics import Bodies
from ...physics.buoyancy.hull_set import HullSet
from ...physics.buoyancy.tracking import Track, observe, plan_step
from ...physics.jet import push
from ...physics.jet.packets import join
from ...physics.water.flow import Water, sped_up
from ...properties.effects import Kind, effect
from .. import animation, units
from ..jet import playback
from ..raycast import target_of
from ..roster import roster
from ..runtime import Cache
from ..shot import dependencies
from . import collision, hulls, motors, rig, solver, water

_UNSCALED = np.ones(3)


def _solver_inertia(obj: Object, shape: hulls.Shape, scale: Array) -> Array:
    is_compound = obj.rigid_body and obj.rigid_body.collision_shape == "COMPOUND"
    return solver.inertia(obj.rigid_body, shape.geometry if is_compound else shape.own, scale)


class _Crew:
    """The rigged bodies, floaters first, and what the solver knows of them."""

    def __init__(self, scene: Any) -> None:
        # A body whose motors are not made yet, as in a job, is left to fall.
        rigged = motors.by_body(scene)
        self.objects = [obj for obj in rigged_bodies(scene) if len(rigged.get(obj, ())) == 6]
        shapes = {obj: shape for obj in self.objects if (shape := hulls.shape_of(obj))}
        self.objects.sort(key=lambda obj: obj not in shapes)
        self.uids = [obj.session_uid for obj in self.objects]
        self.floaters, self.shapes = list(shapes), list(shapes.values())
        self.key = self.uids, len(shapes)
        self.rig = rig.Rig(scene, self.objects)
        self.hull_set = HullSet([shape.hull for shape in self.shapes]) if shapes else None
        self.solver_mass = np.array([obj.rigid_body.mass for obj in self.objects])
        self.inertia, self.first_inertia = (
            np.array([_solver_inertia(obj, shape, scale(shape)) for obj, shape in shapes.items()])
            for scale in (lambda shape: shape.scale, lambda _: _UNSCALED)
        )
        # Much more than the solver's, and steering would overshoot at each contact.
        self.true_inertia = np.minimum(
            [shape.hull.inertia for shape in self.shapes], 2 * self.inertia
        )
        count = len(shapes)
        self.mass, self.drag, self.centre = np.ones(count), np.ones(count), np.zeros((count, 3))
        self.is_animated = np.zeros(count, bool)
        self.keyed = [row for row, obj in enumerate(self.floaters) if obj.animation_data]
        self.read_settings(range(count))

    def read_settings(self, rows: Any) -> None:
        for row in rows:
            obj, shape = self.floaters[row], self.shapes[row]
            self.mass[row], self.drag[row] = hulls.mass_of(obj, shape), effect(obj).floater.drag
            self.centre[row] = hulls.centre_of_mass(obj, shape)
            self.is_animated[row] = obj.rigid_body.kinematic or not obj.rigid_body.enabled


@dataclass
class _Frame:
    position: Array  # of every rigged body
    rotation: Array
    track: Track  # of the floaters


@dataclass
class _Run:
    crew: _Crew | None = None
    crew_key: object = None
    key: object = None
    frames: dict[int, _Frame] = field(default_factory=dict)
    solver_frame: int | None = None  # the solver steps only to the frame after this one
    expected: tuple[int, Track] | None = None
    is_rebuilding: bool = False  # whether the solver makes its constraints anew in this step


_runs: Cache[_Run] = Cache()


def pushing_jets(scene: Any) -> list[Any]:
    jets = roster(scene)[Kind.JET]
    keyed = "waterworks.jet.push"
    return [obj for obj in jets if effect(obj).jet.push or keyed in animation.animated_paths(obj)]


def rigged_bodies(scene: Any) -> list[Any]:
    """Floaters, and with a jet that pushes, every other active rigid body."""
    world = scene.rigidbody_world
    if world is None or world.collection is None:
        return []
    bodies = list(roster(scene)[Kind.FLOATER])
    if pushing_jets(scene):
        others = set(world.collection.all_objects).intersection(scene.objects) - set(bodies)
        bodies += sorted(filter(_moves_alone, others), key=lambda obj: obj.session_uid)
    return [obj for obj in bodies if animation.is_simulated(obj)]


def _moves_alone(obj: Object) -> bool:
    """The children of a compound shape are only pieces of it."""
    holder = obj.parent and obj.parent.rigid_body
    return not (holder and holder.collision_shape == "COMPOUND")


def reconsider(scene: Any) -> None:
    """After an edit. Bodies and their settings are read again before the next step."""
    if scene.session_uid in _runs:
        _runs[scene.session_uid].crew = None


def check_inputs(scene: Any) -> None:
    """The solver knows nothing of water or jets, and would replay a cache that they outdate."""
    members, jets = roster(scene), pushing_jets(scene)
    if not _is_live(scene) or not (members[Kind.FLOATER] or jets):
        return
    key = (
        dependencies.digest_of(members[Kind.WATER]),
        [water.first_shape(scene, obj) for obj in members[Kind.WATER]],
        [(playback.inputs_key(scene, o), animation.pose_at(o, scene.frame_start)) for o in jets],
        [animation.curves_digest(animation.curves_under(o, "")) for o in members[Kind.FLOATER]],
    )
    if key != _run(scene).key:
        _run(scene).key = key
        solver.outdate(scene)


def is_starting(scene: Any) -> bool:
    """Whether the frame about to be evaluated is the first step of a run."""
    world = scene.rigidbody_world
    if not _is_live(scene) or scene.frame_current != world.point_cache.frame_start + 1:
        return False
    return _run(scene).solver_frame in (None, world.point_cache.frame_start)


def has_reached(scene: Any, frame: int) -> bool:
    """Whether the solver's cache holds this frame, as simulated in the water."""
    if not rigged_bodies(scene) or not _is_live(scene):
        return True
    cache = scene.rigidbody_world.point_cache
    return frame <= cache.frame_start or (frame in _run(scene).frames and not cache.is_outdated)


def before_frame(scene: Any, depsgraph: Any) -> None:
    if not _is_live(scene) or not motors.is_safe(scene):
        return
    run, frame = _run(scene), scene.frame_current
    first_step, cache = is_starting(scene), scene.rigidbody_world.point_cache
    # A job's writes outdate the cache, so it leaves alone what the solver need only read back.
    is_cached = frame in run.frames and not (cache.is_outdated or cache.is_baking)
    if is_cached and not compat.is_main_thread():
        return
    if first_step:
        run.crew = None
    elif run.solver_frame != frame - 1 or frame - 1 not in run.frames:
        return
    if run.crew is None:
        run.crew = _Crew(scene)
    crew = run.crew
    if not crew.objects:
        return
    if first_step:
        _start(scene, depsgraph, run, crew)
    elif crew.key != run.crew_key:  # bodies came or went in mid-shot
        _note_at_rest(run, crew, frame - 1, [obj.matrix_world for obj in crew.objects])

    last = run.frames[frame - 1]
    load = _jet_loads(scene, crew, last)
    with rig.quietly():
        if crew.hull_set:
            run.expected = frame, _float(scene, depsgraph, crew, last.track, load, first_step)
        crew.rig.push(last.rotation, load[:, :3], load[:, 3:])


def after_frame(scene: Any) -> None:
    if not _is_live(scene):
        return
    run, frame = _run(scene), scene.frame_current
    start = scene.rigidbody_world.point_cache.frame_start
    crew, expected, run.expected = run.crew, run.expected, None
    if crew and crew.objects and run.solver_frame in (None, frame - 1) and frame - 1 in run.frames:
        position, rotation = solver.split_poses([obj.matrix_world for obj in crew.objects])
        track, count = run.frames[frame - 1].track, len(crew.floaters)
        if expected and expected[0] == frame:
            crew.read_settings(crew.keyed)
            pose = position[:count], rotation[:count]
            track = observe(track, expected[1], pose, crew.is_animated.copy(), solver.clock(scene))
        known = run.frames.get(frame)
        if known and not np.array_equal(known.position, position):
            run.frames = {number: f for number, f in run.frames.items() if number < frame}
        if expected or frame not in run.frames:
            run.frames[frame] = _Frame(position, rotation, track)
        if run.is_rebuilding and frame == start + 1:
            crew.rig.examine()
    run.is_rebuilding = False
    if frame <= start or frame in run.frames:
        run.solver_frame = max(frame, start)


def _run(scene: Any) -> _Run:
    return _runs.setdefault(scene.session_uid, _Run())


def _is_live(scene: Any) -> bool:
    world = scene.rigidbody_world
    return bool(world and world.enabled and world.time_scale > 0 and not world.point_cache.is_baked)


def _start(scene: Any, depsgraph: Any, run: _Run, crew: _Crew) -> None:
    start = scene.frame_current - 1
    check_inputs(scene)
    cache = scene.rigidbody_world.point_cache
    if cache.is_baking or start + 1 not in run.frames:  # a bake empties it, and tells no one
        solver.outdate(scene)
    if cache.is_outdated:
        run.frames.clear()
    run.is_rebuilding = cache.is_outdated
    _note_at_rest(run, crew, start, [solver.keyed_pose(obj, start) for obj in crew.objects])
    run.solver_frame = start
    with rig.quietly():
        poses = [solver.keyed_pose(obj, start + 1) for obj in crew.objects]
        crew.rig.seat(depsgraph, *solver.split_poses(poses))
        collision.seat(scene, depsgraph)


def _note_at_rest(run: _Run, crew: _Crew, frame: int, matrices: list[Any]) -> None:
    if crew.key != run.crew_key:
        run.crew_key, run.frames = crew.key, {}
    position, rotation = solver.split_poses(matrices)
    count = len(crew.floaters)
    run.frames[frame] = _Frame(
        position, rotation, Track.at_rest(position[:count], rotation[:count])
    )


def _jet_loads(scene: Any, crew: _Crew, last: _Frame) -> Array:
    """(n, 6): the force and torque of the water that landed during the last frame."""
    load, fps = np.zeros((len(crew.objects), 6)), units.frame_rate(scene)
    window = (scene.frame_current - 2) / fps, (scene.frame_current - 1) / fps
    jets = [obj for obj in roster(scene)[Kind.JET] if effect(obj).jet.push]
    if not jets:
        return load
    landed = join([push.landed_between(playback.pool(obj), *window) for obj in jets])
    targets = np.array([target_of(uid) for uid in crew.uids])
    for row in np.flatnonzero(np.isin(targets, landed["target"])):
        packets = landed[landed["target"] == targets[row]]
        load[row] = push.impulse_on(packets, last.position[row], crew.solver_mass[row]) * fps
    load[:, 3:] = rotations.to_body(last.rotation, load[:, 3:])
    return load


def _float(
    scene: Any, depsgraph: Any, crew: _Crew, track: Track, load: Array, first_step: bool
) -> Track:
    """Replaces the floaters' rows of `load` with what the solver is to be given."""
    assert crew.hull_set
    count, clock = len(crew.floaters), solver.clock(scene)
    if not first_step:
        _hand_over_masses(scene, depsgraph, crew)
    gravity = np.tile(solver.gravity(scene), (count, 1))
    inertia, solver_inertia = (
        each * crew.mass[:, None] for each in (crew.true_inertia, crew.inertia)
    )
    bodies = Bodies(crew.mass, inertia, crew.centre, gravity, crew.drag)
    frame = scene.frame_current - 1 + clock.sample_time / clock.frame_time
    speed = scene.rigidbody_world.time_scale
    waters: list[Water] = [sped_up(each, 1 / speed) for each in water.surfaces(scene, frame)]
    acceleration, expected = plan_step(
        crew.hull_set, bodies, waters, track, load[:count] / bodies.masses, clock, solver_inertia
    )
    mass = crew.solver_mass[:count, None]
    load[:count, :3] = acceleration[:, :3] * mass
    load[:count, 3:] = (
        acceleration[:, 3:] * mass * (crew.first_inertia if first_step else crew.inertia)
    )
    return expected


def _hand_over_masses(scene: Any, depsgraph: Any, crew: _Crew) -> None:
    """Of keyed bodies at every step, and of all once the solver has built them."""
    is_second_step = scene.frame_current == scene.rigidbody_world.point_cache.frame_start + 2
    for row in range(len(crew.floaters)) if is_second_step else crew.keyed:
        crew.solver_mass[row] = max(crew.mass[row], solver.LIGHTEST)
        solver.set_mass(crew.floaters[row], depsgraph, crew.solver_mass[row])
