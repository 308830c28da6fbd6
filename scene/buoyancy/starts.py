"""Puts each guided body on its guide at the first frame, with its cargo, whatever has been edited.

If the guide has moved since then, the body follows. If the user has moved or turned the body, that
becomes its Offset or its Turn. To tell which, `floater.start` holds where it was last put.
"""

import json
import math
from itertools import compress

import numpy as np
from bpy.types import Object, Scene
from mathutils import Matrix

from ...physics.arrays import Array
from ...physics.buoyancy.guiding import are_aboard, offset_by
from ...physics.buoyancy.helm import turn_between
from ...physics.water.query import NO_WATER, sample_waters
from ...properties.effects import effect, is_baked, kind_of
from ...properties.kinds import HELPERS, Kind
from .. import rig, water
from ..access import animation, jobs, objects, timing, units
from ..access.members import members_of
from ..access.narrow import some
from ..access.state import Part
from . import courses, hulls, hydrostatics, paths, placing
from .courses import Lead

_STILL = 1e-4  # m or rad: a smaller difference is rounding
_ROUNDING = 1e-6  # of a coordinate, in Blender's float32
_PARTS = slice(0, 2), slice(2, None)  # of a start: the place, and the rotation
_MOST_TRIALS = 100  # places along a run-up at which a hull is tried

_is_due = Part(lambda _: False)
_is_at_start = Part(lambda _: False)  # of the frame that was last evaluated


def follow(scene: Scene, is_at_start: bool) -> None:
    """Notes after each evaluation whether it was of the first frame, which places some guides."""
    _is_at_start.put(scene, is_at_start)
    for obj in _guided(scene) if is_at_start else ():
        _is_due.put(scene, True)
        if obj.session_uid not in courses.clear_frames and (lead := _lead_of(scene, obj)):
            _measure_run_up(scene, lead)


def needs_repair(scene: Scene) -> bool:
    return _is_due.of(scene) and not jobs.is_dragging()


def repair(scene: Scene) -> None:
    guided = _guided(scene)
    _is_due.put(scene, bool(guided) and jobs.is_dragging())
    if timing.span(scene).opening <= rig.first_frame(scene):
        courses.clear_frames.clear()
    for obj in members_of(scene)[Kind.FLOATER]:
        floater = effect(obj).floater
        if floater.start and not floater.guide and objects.is_local(obj):
            forget(obj)
    for obj in () if _is_due.of(scene) else guided:
        _keep_pace(scene, obj)
        lead = _lead_of(scene, obj)
        if lead and (lead.is_foreseen or _is_at_start.of(scene)) and _is_free(obj):
            _put_on_guide(scene, lead, guided)


def keep_offset(obj: Object) -> None:
    """Makes the next repair leave a body where it stands, and take that as its Offset and Turn."""
    floater = effect(obj).floater
    floater.start = floater.start or json.dumps(_flat_pose(Matrix() * math.nan).tolist())


def forget(obj: Object) -> None:
    """Clears a body's start, Offset and Turn, so that its next guide takes it with no offset."""
    for name in ("start", "guide_offset", "guide_turn"):
        effect(obj).floater.property_unset(name)


def _guided(scene: Scene) -> list[Object]:
    """The guided bodies, oldest first. Empty for a bake, which keeps them where they were."""
    world = scene.rigidbody_world
    if world is None or world.point_cache.is_baked or is_baked(scene):
        return []
    found = (obj for obj in members_of(scene)[Kind.FLOATER] if courses.guide_of(obj))
    return sorted(filter(objects.is_local, found), key=lambda obj: obj.session_uid)


def _lead_of(scene: Scene, obj: Object) -> Lead | None:
    shape = hulls.shape_of(obj)
    return Lead(scene, obj, shape, some(courses.guide_of(obj))) if shape else None


def _keep_pace(scene: Scene, obj: Object) -> None:
    """Keys a guide's speed along its path. With no room for the run-up, it sets out early."""
    guide, first, span = some(courses.guide_of(obj)), rig.first_frame(scene), timing.span(scene)
    route = (path := paths.path_of(guide)) and paths.read(path)
    if route and objects.is_local(guide) and paths.has_our_pace(guide):
        latest = first + courses.clear_frames.get(obj.session_uid, math.inf)
        leaving = int(max(min(span.opening, latest), first))
        frames, fps = range(leaving, max(span.end, leaving) + 1), units.frame_rate(scene)
        if paths.key_pace(guide, route, effect(obj).floater.speed, fps, frames):
            rig.outdate(scene)


def _put_on_guide(scene: Scene, lead: Lead, guided: list[Object]) -> None:
    obj, frame = lead.obj, rig.first_frame(scene)
    floater, pose = effect(obj).floater, _start_pose(obj)
    if not np.isfinite([*lead.place(frame), *_place_of(lead, pose)]).all():
        return
    if any(effect(o).floater.start and courses.guide_of(o) == lead.guide for o in guided):
        keep_offset(obj)  # the second body to take one guide cannot be in the same place
    last = np.array(json.loads(floater.start)) if floater.start else _flat_pose(pose)
    is_moved, is_turned = (_differ(last[part], _flat_pose(pose)[part]) for part in _PARTS)
    for _ in range(2 * (is_moved or is_turned)):  # twice, as the offset widens its corners
        offset = lead.offset_to(_place_of(lead, pose), frame)
        offset[abs(offset) < _STILL] = 0
        if is_moved:
            floater.guide_offset = offset[:2].tolist()
        if is_turned:
            floater.guide_turn = float(offset[2])
    change = _motion_between(_place_of(lead, pose), lead.place(frame))
    if _differ(_flat_pose(change @ pose), _flat_pose(pose)):
        for each in [obj, *_carried_by(scene, obj, guided)]:
            hydrostatics.move(each, change, _start_pose(each))
        rig.outdate(scene)
    objects.assign(floater, "start", json.dumps(_flat_pose(_start_pose(obj)).tolist()))


def _flat_pose(pose: Matrix) -> Array:
    return np.append(pose.translation[:2], np.array(pose.to_3x3().normalized(), float))


def _differ(first: Array, second: Array) -> bool:
    return not np.allclose(first, second, rtol=_ROUNDING, atol=_STILL)


def _start_pose(obj: Object) -> Matrix:
    """A body's pose at the first frame. Its channels keep that, as the solver never writes them."""
    return animation.parent_pose(obj) @ obj.matrix_basis


def _place_of(lead: Lead, pose: Matrix) -> Array:
    (position,), (rotation,) = rig.split_poses([pose])
    ahead = rotation @ lead.bow
    return np.array([*position[:2], math.atan2(ahead[1], ahead[0])])


def _motion_between(start: Array, end: Array) -> Matrix:
    """The motion in plan from one place to another, which keeps heights and tilts."""
    turn = Matrix.Rotation(float(turn_between(start[2], end[2])), 4, "Z")
    return Matrix.Translation((*end[:2], 0)) @ turn @ Matrix.Translation((*-start[:2], 0))


def _is_free(obj: Object) -> bool:
    """Whether an object's pose at the first frame is ours to set."""
    is_placed = animation.sets_pose(obj) or (obj.parent and obj.parent_type != "OBJECT")
    return objects.is_local(obj) and not is_placed


def _carried_by(scene: Scene, obj: Object, guided: list[Object]) -> list[Object]:
    """A boat's cargo and the bodies that it tows, with the constraints that hold them."""
    world, hull = some(scene.rigidbody_world), some(hulls.shape_of(obj)).hull
    listed = world.collection.all_objects if world.collection else ()
    loose = [o for o in listed if animation.is_simulated(o) and _is_free(o) and o not in guided]
    places = np.array([_start_pose(each).translation for each in loose], float).reshape(-1, 3)
    (position,), (rotation,) = rig.split_poses([_start_pose(obj)])
    aboard = compress(loose, are_aboard(hull.bounds, position, rotation, places))
    found = {obj, *(o for o in aboard if max(o.dimensions[:]) < np.ptp(hull.bounds, axis=0).max())}
    holders = world.constraints.all_objects if world.constraints else ()
    joints = {o: o.rigid_body_constraint for o in holders if kind_of(o) not in HELPERS}
    ends = {holder: {joint.object1, joint.object2} for holder, joint in joints.items() if joint}
    movable = {obj, *loose}
    for _ in ends:  # each round takes in at least one more link of a chain
        for holder, pair in ends.items():
            if pair <= movable and not found.isdisjoint(pair):
                found |= {each for each in (holder, *pair) if each and _is_free(each)}
    return [each for each in found - {obj} if found.isdisjoint(objects.ancestors(each))]


def _measure_run_up(scene: Scene, lead: Lead) -> None:
    """Goes back along the run-up, until the hull would leave the water or meet the scenery."""
    first, opening = rig.first_frame(scene), timing.span(scene).opening
    if opening <= first or not lead.is_foreseen:
        return
    pose, waters = _start_pose(lead.obj), water.floating_surfaces(scene, first)
    stride = np.hypot(*(lead.place(opening) - lead.place(opening - 1))[:2])
    trials = min(math.ceil(2 * stride * (opening - first) / lead.length), _MOST_TRIALS)
    clear = 0.0
    for frames in np.linspace(0, opening - first, trials + 1)[1:]:
        place = lead.place(opening - frames)
        stern = offset_by(place, np.array([-lead.length / 2, 0, 0]))
        under = np.array([[stern[0]], [stern[1]], [pose.translation.z]], np.float32)
        is_dry = sample_waters(waters, under).height[0] <= NO_WATER
        there = _motion_between(_place_of(lead, pose), place) @ pose
        if is_dry or placing.meets_scenery(scene, lead.obj, there):
            break
        clear = frames
    courses.clear_frames[lead.obj.session_uid] = clear if trials else math.inf
