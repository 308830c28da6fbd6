"""Gives bodies guides, from a curve or from their own animation, and takes those away again."""

import json

import bpy
import numpy as np
from bpy.types import Context, Object, Scene
from mathutils import Matrix

from ... import compat
from ...physics.buoyancy.helm import FASTEST_GUIDE
from ...physics.errors import Refusal
from ...properties.effects import effect, kind_of
from ...properties.kinds import Kind, noun_for
from ..access import animation, motion, objects
from ..access.effect import Advice
from ..access.members import members_of
from ..access.narrow import scene_of, some
from . import courses, floating, hulls, hydrostatics, paths, starts

_MADE = "waterworks_guide"  # a custom property of the guides that we add
_HAS_ITS_PARENT = "waterworks_has_its_parent"  # another: the guide took over its body's parent
_MOVED = ("location", "rotation_", "delta_location", "delta_rotation")
_CHANNELS = (
    "parent", "parent_type", "parent_bone", "matrix_parent_inverse", "rotation_mode", "location",
    "rotation_euler", "rotation_quaternion", "rotation_axis_angle", "delta_location",
    "delta_rotation_euler", "delta_rotation_quaternion",
)  # fmt: skip


def follow_path(context: Context, obj: Object, path: Object, speed: float) -> None:
    """Gives a body a new guide that travels along `path`. Call it on the solver's first frame."""
    scene, shape = scene_of(context), hulls.shape_of(obj)
    objects.require_local(obj)
    if shape is None:
        raise Refusal(hulls.problem_with(obj))
    if not 0 < speed <= FASTEST_GUIDE:
        raise Refusal(f"The speed must be above 0, and at most {FASTEST_GUIDE:g} m/s")
    _require_no_strips(obj)
    if obj in objects.ancestors(path):
        raise Refusal(f'"{path.name}" moves with "{obj.name}", so it cannot lead it')
    if path.type != "CURVE":
        raise Refusal(f'"{path.name}" is {objects.a_type(path)}, and a path must be a curve')
    if paths.read(path) is None:
        raise Refusal(f'"{path.name}" has no length, so there is nothing to follow')
    release(obj)
    _mute(obj)
    paths.attach(_new_guide(scene, obj), path)
    effect(obj).floater.speed = speed


def take_motion(scene: Scene, obj: Object) -> None:
    """Hands a body's keys, drivers and constraints to a new guide, and mutes its own."""
    objects.require_local(obj)
    if not _is_animated(obj):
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
            for curve in [each for each in curves if not _is_motion_path(each.data_path)]:
                curves.remove(curve)
        for driver in (each for each in source.drivers if _is_motion_path(each.data_path)):
            copy.drivers.from_existing(src_driver=driver)
    objects.view_layer_of(scene).update()
    _mute(obj)
    pose = obj.matrix_world.copy()
    if obj.parent and motion.may_move(obj.parent):
        obj.parent, guide[_HAS_ITS_PARENT] = None, True
        obj.matrix_world = pose
    hydrostatics.move(obj, Matrix())  # from where its constraints had put it


def release(obj: Object) -> None:
    """Gives a body its own motion back, and deletes the guide that we made, if nothing needs it."""
    floater = effect(obj).floater
    guide, muted = floater.guide, json.loads(floater.muted_motion or "[]")
    floater.guide, floater.muted_motion = None, ""
    starts.forget(obj)
    for each in _motion_sources(obj):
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


def repair(scene: Scene) -> bool:
    """Gives a copied boat its own copy of the guide that we made. Returns whether any needed it."""
    claimed, changed = set[Object](), False
    for obj in sorted(members_of(scene)[Kind.FLOATER], key=lambda obj: obj.session_uid):
        floater = effect(obj).floater
        guide = floater.guide
        if guide in claimed and guide and guide.get(_MADE) and objects.is_local(obj):
            starts.keep_offset(obj)
            floater.guide = copy = guide.copy()
            copy.name, changed = f"{obj.name} Guide", True
            if (data := copy.animation_data) and data.action and objects.is_shared(data.action):
                compat.copy_action(data, data)
            _collection_for(scene, obj).objects.link(copy)
        elif guide:
            claimed.add(guide)
    return changed


def advise(scene: Scene, obj: Object) -> list[Advice]:
    floater = effect(obj).floater
    if floater.guide and not courses.guide_of(obj):
        is_carried = obj in (floater.guide, *objects.ancestors(floater.guide))
        noun = noun_for(kind_of(floater.guide))
        cause = f'moves with "{obj.name}"' if is_carried else f"is {noun}"
        text = f'"{floater.guide.name}" {cause}, so it cannot guide it'
        return [Advice(text, "waterworks.follow_path", "Follow Path")]
    if floater.guide and (frame := floating.first_jump(scene, obj)):
        jump = f'"{floater.guide.name}" jumps at frame {frame}'
        text = f'{jump}. "{obj.name}" has to catch up with it'
        return [Advice(text, "screen.frame_jump", "Go to Start")]
    is_released = "rigid_body.kinematic" in animation.animated_paths(obj)
    is_free = not (floater.guide or is_released)
    if is_free and _is_animated(obj) and not some(obj.rigid_body).kinematic:
        text = f'"{obj.name}" is animated, but the water now moves it. It can follow that motion'
        return [Advice(text, "waterworks.make_guide", "Make Guide")]
    return []


def _is_motion_path(path: str) -> bool:
    return path.startswith((*_MOVED, "constraints["))


def _motion_curves(obj: Object) -> list[bpy.types.FCurve]:
    data = obj.animation_data
    curves = [*compat.fcurves(data), *data.drivers] if data else []
    return [each for each in curves if each.data_path.startswith(_MOVED)]


def _motion_sources(obj: Object) -> list[bpy.types.FCurve | bpy.types.Constraint]:
    return [*_motion_curves(obj), *(c for c in obj.constraints if not animation.is_baked_motion(c))]


def _name_of(part: bpy.types.FCurve | bpy.types.Constraint) -> str:
    if isinstance(part, bpy.types.FCurve):
        return f"{part.data_path}[{part.array_index}]"
    return f"constraint {part.name}"


def _is_animated(obj: Object) -> bool:
    is_carried = obj.parent and motion.may_move(obj.parent)
    curves = (each for each in _motion_curves(obj) if not each.mute)
    is_keyed = any(each.driver or motion.varies(each) for each in curves)
    return bool(is_carried or is_keyed or animation.constraints_of(obj))


def _require_no_strips(obj: Object) -> None:
    tracks = obj.animation_data.nla_tracks if obj.animation_data else ()
    strips = (strip for track in tracks for strip in track.strips)
    curves = (curve for strip in strips for curve in compat.fcurves(strip))
    if any(curve.data_path.startswith(_MOVED) for curve in curves):
        raise Refusal(f'"{obj.name}" is moved by NLA strips. Put them on an empty, as its Guide')


def _mute(obj: Object) -> None:
    data, floater = obj.animation_data, effect(obj).floater
    if data and data.action and objects.is_shared(data.action) and _motion_curves(obj):
        compat.copy_action(data, data)
    live = [each for each in _motion_sources(obj) if not each.mute]
    floater.muted_motion = json.dumps(list(map(_name_of, live)))
    floater.former_basis = json.dumps(np.array(obj.matrix_basis, float).tolist())
    for each in live:
        each.mute = True


def _new_guide(scene: Scene, obj: Object) -> Object:
    guide = bpy.data.objects.new(f"{obj.name} Guide", None)
    guide[_MADE] = True
    _collection_for(scene, obj).objects.link(guide)
    effect(obj).floater.guide = guide
    return guide


def _collection_for(scene: Scene, obj: Object) -> bpy.types.Collection:
    world = scene.rigidbody_world
    homes = (c for c in obj.users_collection if c in scene.collection.children_recursive)
    usable = (c for c in homes if objects.is_local(c) and not (world and c == world.collection))
    return next(usable, scene.collection)
