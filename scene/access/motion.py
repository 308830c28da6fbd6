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
    """Whether anything that we know of could move or deform an object over time."""
    return _may_move(obj, set())


def may_deform(obj: Object) -> bool:
    """Whether an object's shape may change over time. Any nodes may, as they can read the time."""
    can_bend = bool(obj.modifiers or getattr(obj.data, "shape_keys", None))
    return any(each.type == "NODES" for each in obj.modifiers) or (can_bend and may_move(obj))


def varies(curve: FCurve) -> bool:
    """Whether a curve of keys has more than one value."""
    if curve.sampled_points or any(each.type != "CYCLES" for each in curve.modifiers):
        return True
    return bool(curve.keyframe_points) and bool(np.ptp(animation.key_points(curve)[:, 1::2]))


def has_rekeyed(updated: set[ID] | None) -> bool:
    """Whether an edit changed keys that move something, even if this frame looks the same."""
    if not updated or not any(block.id_type == "ACTION" for block in updated):
        return False
    movers = (b for b in updated if isinstance(b, Object) and b.type not in {"LIGHT", "CAMERA"})
    keyed = (o for o in movers if o.animation_data and o.animation_data.action in updated)
    return any(
        may_move(obj) or not all(p.startswith(_NO_MOTION) for p in animation.animated_paths(obj))
        for obj in keyed
    )


def _may_move(obj: Object, seen: set[ID]) -> bool:
    """`may_move`, skipping the data-blocks in `seen`, as rigs refer to themselves."""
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
    keyed = (c for c in animation.curves_under(block, "") if not c.data_path.startswith(ignored))
    driven = (c for c in data.drivers if not (c.mute or c.data_path.startswith(ignored)))
    return any(map(varies, keyed)) or any(_may_vary(c.driver, seen) for c in driven if c.driver)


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
