"""Drives the solver one frame at a time.

Forces must be set before a frame is evaluated, when poses are still the last frame's. So the
poses are noted after each frame, and the step from any noted frame can be made again.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from bpy.types import Depsgraph, Object, Scene
from mathutils import Matrix

from ... import compat
from ...physics.arrays import Array
from ...physics.history import FrameHistory
from ..access import animation, objects, timing
from ..access.narrow import some, world_of
from ..access.state import Change, Part
from ..access.step import Poses, Step
from . import baking, forces, pushers, sharing, solver


class _Rigged:
    """The bodies that have their pushers. One that has none yet, as in a job, is left to fall."""

    def __init__(self, scene: Scene, wanted: list[Object]) -> None:
        found = pushers.complete(scene)
        self.bodies = [obj for obj in wanted if obj in found]
        self.uids = [obj.session_uid for obj in self.bodies]
        self.forces = forces.Forces([found[obj] for obj in self.bodies])
        self.mass = np.array([some(obj.rigid_body).mass for obj in self.bodies])


@dataclass
class _Progress:
    inputs: object = None
    uids: list[int] | None = None  # of the bodies that `poses` are of
    poses: FrameHistory[Poses] = field(default_factory=FrameHistory)
    solver_frame: int | None = None  # the solver steps only to the frame after this one
    under_way: int | None = None  # the frame that the present step leads to
    is_rebuilding: bool = False  # whether the solver makes its constraints anew in this step


_run = Part(lambda _: _Progress())
_rigged = Part(lambda scene: _Rigged(scene, []), Change.EDIT)


def require_inputs(scene: Scene, inputs: Callable[[], object]) -> None:
    """The solver knows nothing of water or jets, and would replay a cache that they outdate."""
    if _is_live(scene) and (now := inputs()) != _run.of(scene).inputs:
        _run.of(scene).inputs = now
        solver.outdate(scene)


def is_starting(scene: Scene) -> bool:
    """Whether the frame about to be evaluated is the first step of a run."""
    start = solver.first_frame(scene)
    if not _is_live(scene) or timing.frame(scene) != start + 1:
        return False
    return _run.of(scene).solver_frame in (None, start)


def has_reached(scene: Scene, frame: int) -> bool:
    """Whether the solver's cache holds this frame, as simulated with the rig's forces."""
    if not _is_live(scene):
        return True
    cache = world_of(scene).point_cache
    return frame <= cache.frame_start or (frame in _run.of(scene).poses and not cache.is_outdated)


def reached_until(scene: Scene) -> int:
    """The last frame that the solver's cache holds, as `has_reached` tells."""
    frames = (each for each in _run.of(scene).poses if has_reached(scene, each))
    return max(frames, default=solver.first_frame(scene))


def begin_step(
    scene: Scene,
    depsgraph: Depsgraph | None,
    wanted: Callable[[], list[Object]],
    inputs: Callable[[], object],
    offer: Callable[[Step], None],
) -> None:
    """If the solver will step to this frame, gives it the load that `offer` adds to the step."""
    baking.notice_freed_bake(scene)
    sharing.note_frame(scene)
    if not _will_step(scene):
        return
    run, frame, is_first = _run.of(scene), timing.frame(scene), is_starting(scene)
    rigged = None if is_first else _rigged.peek(scene)
    rigged = rigged or _rigged.put(scene, _Rigged(scene, wanted()))
    if not rigged.bodies:
        return
    is_from_rest = is_first or rigged.uids != run.uids
    if is_first:
        require_inputs(scene, inputs)
        _start(scene, depsgraph, run, rigged)
    elif is_from_rest:
        _note_at_rest(run, rigged, frame - 1, [obj.matrix_world for obj in rigged.bodies])
    start, load = run.poses[frame - 1], np.zeros((len(rigged.bodies), 6))
    step = Step(depsgraph, rigged.bodies, start, rigged.mass, is_first, is_from_rest, load)
    with forces.quietly():
        offer(step)
        rigged.forces.push(start.rotation, load[:, :3], load[:, 3:])
    run.under_way = frame


def end_step(scene: Scene) -> Poses | None:
    """After a frame. Gives the poses reached, if a step led to it."""
    if not _is_live(scene):
        return None
    run, frame, start = _run.of(scene), timing.frame(scene), solver.first_frame(scene)
    rigged, under_way, made = _rigged.peek(scene), run.under_way, None
    if (
        rigged
        and rigged.bodies
        and run.solver_frame in (None, frame - 1)
        and frame - 1 in run.poses
    ):
        poses = solver.split_poses([obj.matrix_world for obj in rigged.bodies])
        poses = _carried_on(run, poses) if solver.is_uncached(scene) else poses
        known = run.poses.get(frame)
        if known and not np.array_equal(known.position, poses.position):
            run.poses.cut(frame)
        run.poses.note(frame, poses)
        if under_way == frame:
            made = poses
        if run.is_rebuilding and frame == start + 1:
            rigged.forces.examine()
    run.under_way, run.is_rebuilding = None, False
    if frame <= start or frame in run.poses:
        run.solver_frame = max(frame, start)
    return made


def unseen_moves(scene: Scene) -> dict[int, Array]:
    """At frame 0, the matrices that take bodies and what they carry to where they really are."""
    run, rigged = _run.of(scene), _rigged.peek(scene)
    moves: dict[int, Array] = {}
    if rigged and solver.is_uncached(scene) and _is_live(scene) and {-1, 0} <= run.poses.keys():
        for obj, *poses in zip(rigged.bodies, *run.poses[-1], *run.poses[0], strict=False):
            (was_at, was_turned, at, turned), move = poses, np.eye(4)
            move[:3, :3] = turned @ was_turned.T
            move[:3, 3] = at - move[:3, :3] @ was_at
            moves |= {each.session_uid: move for each in (obj, *obj.children_recursive)}
    return moves


def set_mass(step: Step, row: int, mass: float) -> None:
    """Changes a mass in mid-run, without outdating the cache as a write to the original would.

    The solver also takes its inertia anew. Until then it ignores the object's scale.
    """
    step.mass[row] = max(mass, solver.LIGHTEST)
    copy = objects.evaluated_copy(step.bodies[row], step.depsgraph)
    if copy and copy.rigid_body:
        copy.rigid_body.mass = step.mass[row]


def rest(scene: Scene) -> None:
    """Without the add-on, a pusher would keep pushing with whatever it was last given."""
    if scene.rigidbody_world and pushers.is_safe(scene):
        forces.stop(filter(objects.is_local, pushers.all_in(scene)))


def _carried_on(run: _Progress, stale: Poses) -> Poses:
    """At frame 0, along a parabola through the three frames before."""
    last, before, first = (run.poses.get(-back) or stale for back in (1, 2, 3))
    position, turned = (3 * a - 3 * b + c for a, b, c in zip(last, before, first, strict=True))
    left, _, right = np.linalg.svd(np.nan_to_num(turned))
    return Poses(position, left @ right)


def _is_live(scene: Scene) -> bool:
    world = scene.rigidbody_world
    return bool(world and world.enabled and world.time_scale > 0 and not world.point_cache.is_baked)


def _will_step(scene: Scene) -> bool:
    if not _is_live(scene) or not pushers.is_safe(scene):
        return False
    run, frame, cache = _run.of(scene), timing.frame(scene), world_of(scene).point_cache
    # A job's writes outdate the cache, so it leaves alone what the solver need only read back.
    is_cached = frame in run.poses and not (cache.is_outdated or cache.is_baking)
    if is_cached and not compat.is_main_thread():
        return False
    return is_starting(scene) or (run.solver_frame == frame - 1 and frame - 1 in run.poses)


def _start(scene: Scene, depsgraph: Depsgraph | None, run: _Progress, rigged: _Rigged) -> None:
    start, cache = timing.frame(scene) - 1, world_of(scene).point_cache
    if cache.is_baking or start + 1 not in run.poses:  # a bake empties it, and tells no one
        solver.outdate(scene)
    if cache.is_outdated:
        run.poses.clear()
    run.is_rebuilding = cache.is_outdated
    _note_at_rest(run, rigged, start, [animation.keyed_pose(obj, start) for obj in rigged.bodies])
    run.solver_frame = start
    poses = solver.split_poses([animation.keyed_pose(obj, start + 1) for obj in rigged.bodies])
    with forces.quietly():
        rigged.forces.seat(depsgraph, poses)


def _note_at_rest(run: _Progress, rigged: _Rigged, frame: int, matrices: list[Matrix]) -> None:
    if rigged.uids != run.uids:
        run.uids = rigged.uids
        run.poses.clear()
    run.poses.note(frame, solver.split_poses(matrices))
