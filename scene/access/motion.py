"""Tells what may move or deform over time from what only has a key, a constraint or a rig."""

import re
from collections.abc import Iterator

import numpy as np
from bpy.types import ID, Driver, FCurve, Object

from . import animation

# Constraints and modifiers that read the time themselves, with nothing keyed.
_TIMED_CONSTRAINTS = {"CAMERA_SOLVER", "FOLLOW_TRACK", "OBJECT_SOLVER", "TRANSFORM_CACHE"}
_TIMED_MODIFIERS = {
    "CLOTH", "DYNAMIC_PAINT", "FLUID", "MESH_CACHE", "MESH_SEQUENCE_CACHE", "PARTICLE_SYSTEM",
    "SOFT_BODY", "WAVE",
}  # fmt: skip
# The properties by which a constraint or a modifier names an object that it follows.
_POINTERS = ("object", "target", "pole_target", "space_object", "origin", "offset_object")
_NO_MOTION = ("waterworks.", "color")  # paths of an object


def may_move(obj: Object) -> bool:
    """False only if nothing that we know of could move or deform the object over time."""
    return _may_move(obj, set())


def may_deform(obj: Object) -> bool:
    """As `may_move`, for its shape alone. Nodes can read the time."""
    can_bend = bool(obj.modifiers or getattr(obj.data, "shape_keys", None))
    return any(each.type == "NODES" for each in obj.modifiers) or (can_bend and may_move(obj))


def varies(curve: FCurve) -> bool:
    """Whether a curve of keys has more than one value."""
    if curve.sampled_points or any(each.type != "CYCLES" for each in curve.modifiers):
        return True
    keys = curve.keyframe_points
    points = np.empty((3, 2 * len(keys)), np.float32)
    for row, name in zip(points, ("co", "handle_left", "handle_right"), strict=True):
        keys.foreach_get(name, row)
    return bool(keys) and bool(np.ptp(points[:, 1::2]))


def has_rekeyed(updated: set[ID] | None) -> bool:
    """A moved key can leave this frame as it was, and still change all that led up to it."""
    if not any(block.id_type == "ACTION" for block in updated or ()):
        return False
    movers = (
        b for b in updated or () if isinstance(b, Object) and b.type not in {"LIGHT", "CAMERA"}
    )
    keyed = (o for o in movers if o.animation_data and o.animation_data.action in (updated or ()))
    return any(
        may_move(obj) or not all(p.startswith(_NO_MOTION) for p in animation.animated_paths(obj))
        for obj in keyed
    )


def _may_move(obj: Object, seen: set[ID]) -> bool:
    """`seen` holds the blocks that are being asked already, as rigs refer to themselves."""
    if obj in seen:
        return False
    seen.add(obj)
    if animation.is_simulated(obj) or _is_animated(obj, seen, _NO_MOTION):
        return True
    if any(each.type in _TIMED_MODIFIERS for each in obj.modifiers):
        return True
    shapes = (obj.data, getattr(obj.data, "shape_keys", None))
    if obj.type not in {"LIGHT", "CAMERA"} and any(_is_animated(b, seen) for b in shapes if b):
        return True
    bones = obj.pose.bones if obj.pose else ()
    constraints = [*animation.constraints_of(obj), *(c for b in bones for c in b.constraints)]
    if any(each.type in _TIMED_CONSTRAINTS for each in constraints):
        return True
    followed = (other for each in (*constraints, *obj.modifiers) for other in _followed_by(each))
    # Nodes can read the time, and the waves do.
    return bool(obj.parent and _may_move(obj.parent, seen)) or any(
        _may_move(other, seen) or any(each.type == "NODES" for each in other.modifiers)
        for other in followed
    )


def _followed_by(follower: object) -> Iterator[Object]:
    for holder in (follower, *getattr(follower, "targets", ())):
        named = (getattr(holder, name, None) for name in _POINTERS)
        yield from (each for each in named if isinstance(each, Object))


def _is_animated(block: ID, seen: set[ID], ignored: tuple[str, ...] = ()) -> bool:
    data = animation.data_of(block)
    if data is None:
        return False
    if any(track.strips for track in data.nla_tracks if not track.mute):
        return True
    keyed = animation.curves_under(block, "")
    driven = (
        each for each in data.drivers if not (each.mute or each.data_path.startswith(ignored))
    )
    return any(varies(each) for each in keyed if not each.data_path.startswith(ignored)) or any(
        _may_vary(each.driver, seen) for each in driven if each.driver
    )


def _may_vary(driver: Driver, seen: set[ID]) -> bool:
    is_plain = driver.is_simple_expression and not re.search(r"\bframe\b", driver.expression)
    if driver.type == "SCRIPTED" and not is_plain:
        return True
    for target in (each for variable in driver.variables for each in variable.targets):
        source = target.id
        if source is None or source.id_type == "SCENE":  # which has the frame
            return True
        if target.data_path.startswith(_NO_MOTION):  # among our settings are readouts
            return True
        if isinstance(source, Object):
            if _may_move(source, seen):
                return True
        elif source not in seen and _is_animated(source, seen | {source}):
            return True
    return False
