"""Gives bodies guides, from a curve or from their own animation, and takes those away again."""

import json
import math
from itertools import compress
from typing import cast

import bpy
import numpy as np
from bpy.types import Context, Curve, FollowPathConstraint, Object, Scene
from mathutils import Matrix

from ... import compat
from ...physics.buoyancy.guiding import are_aboard
from ...physics.buoyancy.helm import FASTEST_GUIDE, turn_between
from ...physics.errors import Refusal
from ...properties.effects import effect
from .. import rig
from ..access import animation, objects, timing, units
from ..access.effect import Advice
from ..access.narrow import scene_of, some
from . import floating, hulls, hydrostatics, steering

_MADE = "waterworks_guide"  # a custom property of the guides that we add
_HAS_ITS_PARENT = "waterworks_has_its_parent"  # another: its body has left the parent to it
_MOVED = ("location", "rotation_", "delta_location", "delta_rotation")
_CHANNELS = (
    "parent", "parent_type", "parent_bone", "matrix_parent_inverse", "rotation_mode", "location",
    "rotation_euler", "rotation_quaternion", "rotation_axis_angle", "delta_location",
    "delta_rotation_euler", "delta_rotation_quaternion",
)  # fmt: skip
_SHORTEST = 1e-3  # m of a path
_BRAKING = 2.0  # s in which a guide comes to rest at the end of an open path


def follow_path(context: Context, obj: Object, path: Object, speed: float) -> None:
    """The scene must be at the solver's first frame."""
    scene, shape = scene_of(context), hulls.shape_of(obj)
    objects.require_local(obj)
    if shape is None:
        raise Refusal(hulls.problem_with(obj))
    if not 0 < speed <= FASTEST_GUIDE:
        raise Refusal(f"The speed must be above 0, and at most {FASTEST_GUIDE:g} m/s")
    if obj in objects.ancestors(path):
        raise Refusal(f'"{path.name}" moves with "{obj.name}", so it cannot lead it')
    length, is_loop = _measure(path)
    _require_no_strips(obj)
    release(obj)
    _mute(obj)

    guide = _new_guide(scene, obj)
    guide[steering.ON_A_PATH], guide.empty_display_type = True, "ARROWS"
    rider = cast(FollowPathConstraint, guide.constraints.new("FOLLOW_PATH"))
    rider.target, rider.forward_axis = path, "FORWARD_X"
    rider.use_curve_follow = rider.use_fixed_location = True
    _key_progress(rider, scene, length / speed, is_loop)
    path.update_tag(refresh={"DATA"})  # a curve that nothing has followed yet has no path
    context.evaluated_depsgraph_get()
    _start_at(scene, obj, guide, shape)


def take_motion(scene: Scene, obj: Object) -> None:
    """Hands a body's keys, drivers and constraints to a new guide, and mutes its own."""
    objects.require_local(obj)
    if not _is_led(obj):
        raise Refusal(f'"{obj.name}" has no keys, constraint or moving parent to make a guide of')
    _require_no_strips(obj)
    release(obj)
    guide = _new_guide(scene, obj)
    for name in _CHANNELS:
        setattr(guide, name, getattr(obj, name))
    for constraint in animation.constraints_of(obj):
        guide.constraints.copy(constraint)
    if source := obj.animation_data:
        copy = some(guide.animation_data_create())
        compat.copy_action(source, copy)
        for curves in compat.fcurve_collections(copy):
            for curve in [each for each in curves if not _moves(each.data_path)]:
                curves.remove(curve)
        for driver in (each for each in source.drivers if _moves(each.data_path)):
            copy.drivers.from_existing(src_driver=driver)
    objects.view_layer_of(scene).update()
    _mute(obj)
    pose = obj.matrix_world.copy()
    if obj.parent and animation.may_move(obj.parent):
        obj.parent, guide[_HAS_ITS_PARENT] = None, True
        obj.matrix_world = pose
    hydrostatics.move(obj, Matrix())  # from where its constraints had put it


def release(obj: Object) -> None:
    """Gives a body its own motion back, and deletes the guide that we made, if nothing needs it."""
    floater = effect(obj).floater
    guide, muted = floater.guide, json.loads(floater.muted_motion or "[]")
    floater.guide, floater.muted_motion = None, ""
    for each in _movers(obj):
        if _name_of(each) in muted:
            each.mute = False
    if guide and guide.get(_HAS_ITS_PARENT) and not obj.parent:
        for name in _CHANNELS[:4]:
            setattr(obj, name, getattr(guide, name))
    if floater.former_basis and (muted or (guide and guide.get(_HAS_ITS_PARENT))):
        obj.matrix_basis = Matrix(json.loads(floater.former_basis))
    if guide and guide.get(_MADE) and objects.is_local(guide):
        users = bpy.data.user_map(subset=[guide])[guide]
        if all(user.id_type in {"COLLECTION", "SCENE"} for user in users):
            action = guide.animation_data and guide.animation_data.action
            bpy.data.batch_remove([guide, *([action] if action and action.users == 1 else [])])


def advise(scene: Scene, obj: Object) -> list[Advice]:
    floater = effect(obj).floater
    if floater.guide and not steering.guide_of(obj):
        text = f'"{floater.guide.name}" moves with "{obj.name}", so it cannot guide it'
        return [Advice(text, "waterworks.follow_path", "Follow Path")]
    if floater.guide and (frame := floating.first_jump(scene, obj)):
        text = (
            f'"{floater.guide.name}" jumps at frame {frame}. "{obj.name}" has to catch up with it'
        )
        return [Advice(text, "screen.frame_jump", "Go to Start")]
    is_released = "rigid_body.kinematic" in animation.animated_paths(obj)
    if not floater.guide and _is_led(obj) and not (is_released or some(obj.rigid_body).kinematic):
        text = f'"{obj.name}" is animated, but the water now moves it. It can follow that motion'
        return [Advice(text, "waterworks.make_guide", "Make Guide")]
    return []


def _moves(path: str) -> bool:
    return path.startswith((*_MOVED, "constraints["))


def _curves(obj: Object) -> list[bpy.types.FCurve]:
    data = obj.animation_data
    curves = [*compat.fcurves(data), *data.drivers] if data else []
    return [each for each in curves if each.data_path.startswith(_MOVED)]


def _movers(obj: Object) -> list[bpy.types.FCurve | bpy.types.Constraint]:
    return [*_curves(obj), *animation.constraints_of(obj)]


def _name_of(part: bpy.types.FCurve | bpy.types.Constraint) -> str:
    if isinstance(part, bpy.types.FCurve):
        return f"{part.data_path}[{part.array_index}]"
    return f"constraint {part.name}"


def _is_led(obj: Object) -> bool:
    is_carried = obj.parent and animation.may_move(obj.parent)
    return bool(is_carried) or not all(each.mute for each in _movers(obj))


def _require_no_strips(obj: Object) -> None:
    tracks = obj.animation_data.nla_tracks if obj.animation_data else ()
    curves = (
        curve for track in tracks for strip in track.strips for curve in compat.fcurves(strip)
    )
    if any(curve.data_path.startswith(_MOVED) for curve in curves):
        raise Refusal(f'"{obj.name}" is moved by NLA strips. Put them on an empty, as its Guide')


def _mute(obj: Object) -> None:
    data, floater = obj.animation_data, effect(obj).floater
    if data and data.action and objects.is_shared(data.action) and _curves(obj):
        compat.copy_action(data, data)
    live = [each for each in _movers(obj) if not each.mute]
    floater.muted_motion = json.dumps(list(map(_name_of, live)))
    floater.former_basis = json.dumps(np.array(obj.matrix_basis).tolist())
    for each in live:
        each.mute = True


def _new_guide(scene: Scene, obj: Object) -> Object:
    guide = bpy.data.objects.new(f"{obj.name} Guide", None)
    guide[_MADE] = True
    world = scene.rigidbody_world
    homes = (c for c in obj.users_collection if c in scene.collection.children_recursive)
    usable = (c for c in homes if objects.is_local(c) and not (world and c == world.collection))
    next(usable, scene.collection).objects.link(guide)
    effect(obj).floater.guide = guide
    return guide


def _measure(path: Object) -> tuple[float, bool]:
    """The length in the world of the first spline, which Blender follows, and whether it closes."""
    curve = path.data
    if path.type != "CURVE" or not isinstance(curve, Curve):
        raise Refusal(f'"{path.name}" is {objects.a_type(path)}, and a path must be a curve')
    bare = curve.copy()
    try:
        for spline in list(bare.splines)[1:]:
            bare.splines.remove(spline)
        bare.dimensions, bare.bevel_mode, bare.bevel_depth, bare.extrude = "3D", "ROUND", 0, 0
        bare.transform(path.matrix_world)
        length = bare.splines[0].calc_length() if bare.splines else 0
    finally:
        bpy.data.curves.remove(bare)
    if not _SHORTEST < length < math.inf:
        raise Refusal(f'"{path.name}" has no length, so there is nothing to follow')
    return length, curve.splines[0].use_cyclic_u


def _key_progress(rider: FollowPathConstraint, scene: Scene, seconds: float, is_loop: bool) -> None:
    braking = 0 if is_loop else min(_BRAKING, seconds)
    keys = {0.0: 0.0, seconds - braking / 2: 1 - braking / 2 / seconds, seconds + braking / 2: 1.0}
    rider.keyframe_insert("offset_factor")
    (curve,) = compat.fcurves(cast(Object, rider.id_data).animation_data)
    curve.keyframe_points.add(len(keys) - 1)
    for index, (point, (time, share)) in enumerate(
        zip(curve.keyframe_points, keys.items(), strict=True)
    ):
        point.co = rig.first_frame(scene) + time * units.frame_rate(scene), share
        point.interpolation = "QUAD" if index and braking else "LINEAR"
        point.easing = "EASE_OUT"
    curve.extrapolation = "LINEAR" if is_loop else "CONSTANT"
    curve.update()


def _start_at(scene: Scene, obj: Object, guide: Object, shape: hulls.Shape) -> None:
    """It keeps its height and its tilt, and takes its cargo along."""
    bow, (position, rotation) = steering.bow_of(obj, shape), rig.split_poses([obj.matrix_world])
    place, ahead = steering.place_of(guide, obj, bow, timing.frame(scene)), rotation[0] @ bow
    turn = Matrix.Rotation(float(turn_between(np.arctan2(ahead[1], ahead[0]), place[2])), 4, "Z")
    change = Matrix.Translation((*place[:2], 0)) @ turn @ Matrix.Translation((*-position[0, :2], 0))
    loose = (each for each in scene.objects if animation.is_simulated(each) and each != obj)
    others = [o for o in loose if objects.is_local(o) and not (o.parent or animation.sets_pose(o))]
    places = np.reshape([each.matrix_world.translation for each in others], (-1, 3))
    is_aboard = are_aboard(shape.hull.bounds, position[0], rotation[0], places)
    for each in (obj, *compress(others, is_aboard)):
        if each == obj or max(each.dimensions[:]) < np.ptp(shape.hull.bounds, axis=0).max():
            hydrostatics.move(each, change)
