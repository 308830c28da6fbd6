"""The curve that a guide from Follow Path travels along, and the keys that set its pace.

The keys follow the curve, the Speed and the frame range, until the user edits them.
"""

import math
from typing import cast

import bpy
import numpy as np
from bpy.types import Curve, FCurve, FollowPathConstraint, Object

from ... import compat
from ...physics.buoyancy.route import Route
from ..access import animation, motion, objects
from ..access.fingerprints.checksums import number
from ..access.fingerprints.contents import contents_of
from ..access.meshes import read_vertices
from ..access.narrow import some
from ..access.state import Memo

# Custom properties of a guide
ON_A_PATH = "waterworks_on_a_path"  # its +X is the way that it goes
_KEYED = "waterworks_keyed"  # the checksum of the keys that we last gave it

SHORTEST = 1e-3  # m of a path
_BRAKING = 2.0  # s in which a guide comes to rest at the end of an open path
_KEY_SPACING = 2  # frames, on a curve that is stretched unevenly

_routes: Memo[tuple[object, Route | None]] = Memo()  # by path, with what it was read from


def attach(guide: Object, path: Object) -> None:
    guide[ON_A_PATH], guide.empty_display_type = True, "ARROWS"
    rider = cast(FollowPathConstraint, guide.constraints.new("FOLLOW_PATH"))
    rider.target, rider.forward_axis = path, "FORWARD_X"
    rider.use_curve_follow = rider.use_fixed_location = True
    rider.keyframe_insert("offset_factor")
    guide[_KEYED] = _checksum(some(_pace_curve(guide)))
    path.update_tag(refresh={"DATA"})  # a curve that nothing has followed yet has no path


def path_of(guide: Object) -> Object | None:
    rider = _follow_constraint(guide)
    return rider.target if rider and rider.target and rider.target.type == "CURVE" else None


def read(path: Object) -> Route | None:
    """The route of a curve's first spline, which Blender follows. It briefly adds data-blocks."""
    curve, matrix = cast(Curve, path.data), animation.keyed_pose(path, 0)
    key, known = (contents_of(curve).digest, matrix), _routes.get(path.session_uid)
    if not path.data or curve.is_editmode or (known and known[0] == key):
        return known[1] if known else None
    bare = curve.copy()
    holder = bpy.data.objects.new(".Waterworks Path", bare)
    try:
        for spline in list(bare.splines)[1:]:
            bare.splines.remove(spline)
        bare.dimensions, bare.bevel_mode, bare.bevel_depth = "3D", "ROUND", 0
        bare.extrude = bare.offset = 0
        vertices = read_vertices(mesh) if (mesh := holder.to_mesh()) else np.empty((0, 3))
        is_loop = bool(bare.splines) and bare.splines[0].use_cyclic_u
        if is_loop and len(vertices) and (points := bare.splines[0].bezier_points):
            # Blender follows a closed Bézier curve from its last point.
            last = abs(vertices - points[-1].co[:]).sum(axis=1)[::-1].argmin()
            vertices = np.roll(vertices, last + 1, axis=0)
    finally:
        bpy.data.batch_remove([holder, bare])
    route = Route.of(vertices, np.array(matrix, float), is_loop)
    _routes[path.session_uid] = key, route if route and route.length > SHORTEST else None
    return _routes[path.session_uid][1]


def route_of(guide: Object) -> Route | None:
    """A guide's route as last read, or None unless that and `share_at` alone place the guide."""
    path, rider = path_of(guide), _follow_constraint(guide)
    if not (path and rider and rider.use_fixed_location and rider.influence == 1):
        return None
    is_alone = len(animation.constraints_of(guide)) == 1 and not (guide.parent or path.modifiers)
    is_plain = not (any(guide.location[:]) or animation.driven_paths(guide))
    has_other_keys = len(animation.curves_under(guide, "")) > bool(_pace_curve(guide))
    if not (is_alone and is_plain) or has_other_keys or motion.may_move(path):
        return None
    return _routes.get(path.session_uid, (None, None))[1]


def share_at(guide: Object, frame: float) -> float:
    pace = _pace_curve(guide)
    return pace.evaluate(frame) if pace else some(_follow_constraint(guide)).offset_factor


def has_our_pace(guide: Object) -> bool:
    pace = _pace_curve(guide)
    return bool(pace) and guide.get(_KEYED) == _checksum(some(pace))


def key_pace(guide: Object, route: Route, speed: float, fps: float, frames: range) -> bool:
    """Keys a guide to pass the route's start at the first of `frames`, already at `speed`.

    Returns whether the keys have changed.
    """
    pace, keys = some(_pace_curve(guide)), _keys(route, speed / fps, _BRAKING * fps, frames)
    if len(keys) == len(pace.keyframe_points) and all(
        np.allclose(point.co[:], key[:2], rtol=1e-6, atol=1e-7)
        for point, key in zip(pace.keyframe_points, keys, strict=True)
    ):
        return False
    data = some(guide.animation_data)
    if objects.is_shared(some(data.action)):
        compat.copy_action(data, data)
        pace = some(_pace_curve(guide))
    pace.keyframe_points.clear()
    pace.keyframe_points.add(len(keys))
    for point, (frame, share, is_braking) in zip(pace.keyframe_points, keys, strict=True):
        point.co, point.easing = (frame, share), "EASE_OUT"
        point.interpolation = "QUAD" if is_braking else "LINEAR"
    pace.extrapolation = "LINEAR"
    pace.update()
    guide[_KEYED] = _checksum(pace)
    guide.update_tag(refresh={"TIME"})
    return True


def _keys(
    route: Route, stride: float, braking: float, frames: range
) -> list[tuple[float, float, bool]]:
    """Each key's frame, share of the route, and whether braking starts. `stride` is m a frame."""
    if stride < SHORTEST * 1e-3:
        return [(frames[0], 0, False)]
    whole = route.length / stride
    braking = 0 if route.is_loop else min(braking, whole)
    steady = math.inf if route.is_loop else whole - braking / 2
    if not route.is_even:
        times = np.arange(-1, len(frames) + 2 * _KEY_SPACING, _KEY_SPACING, dtype=float)
        late = np.clip(times - steady, 0, braking)
        gone = stride * (np.minimum(times, steady) + late - late**2 / (2 * braking + 1e-9))
        return [(frames[0] + t, s, False) for t, s in zip(times, route.share_at(gone), strict=True)]
    ends = [(whole, 1.0, False)]
    if not route.is_loop:
        rest = steady + braking
        ends = [(steady, steady / whole, True), (rest, 1, False), (2 * rest, 1, False)]
    return [(frames[0] + time, share, slows) for time, share, slows in [(0, 0, False), *ends]]


def _follow_constraint(guide: Object) -> FollowPathConstraint | None:
    riders = (each for each in guide.constraints if isinstance(each, FollowPathConstraint))
    return next(riders, None) if guide.get(ON_A_PATH) else None


def _pace_curve(guide: Object) -> FCurve | None:
    rider = _follow_constraint(guide)
    found = animation.curves_under(guide, rider.path_from_id("offset_factor")) if rider else []
    return next(iter(found), None)


def _checksum(pace: FCurve) -> str:
    """A checksum of what the user can change in the keys, and not of the curve's name."""
    keys = [(*(round(v, 3) for v in key.co[:]), key.interpolation) for key in pace.keyframe_points]
    return f"{number([keys, pace.extrapolation, len(pace.modifiers)]):x}"
