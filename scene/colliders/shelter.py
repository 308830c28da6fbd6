"""What keeps rain and snow off a surface for long enough to show.

What passes by does not, as it would leave a bare patch where it stood at first. Keys tell that
beforehand. For anything else that may move it is a guess, until the shot has played through.
"""

from collections.abc import Iterable

import numpy as np
from bpy.types import Object, Scene

from ...physics.arrays import Array
from ...physics.hits import Hits
from ...physics.meshes.boxes import bounds_under
from ..access import animation, motion, objects, timing
from ..access.observed import Observed
from .raycast import Caster, Clearance
from .snapshots import Snapshot

SKY = 1000.0  # m: how far off a shelter can be
_TALLEST_WALKER = 2.6  # m
_LEEWAY = 0.25  # of its width: how far a shelter can shift in plan, and still be one. By eye
_MOST_POSES = 100  # of its keys that are tried, over the shot

_seen_bounds = Observed()


def follow(scene: Scene, movable: Iterable[Object]) -> None:
    """After a whole frame has been evaluated."""
    for obj in movable:
        if not _is_foreseen(obj):
            _seen_bounds.note(scene, obj, _bounds(obj, np.array(obj.matrix_world, float)))


def passes_by(scene: Scene, obj: Object) -> bool:
    if not motion.may_move(obj):
        return False
    first, _, last = timing.span(scene)
    if _is_foreseen(obj):
        frames = np.linspace(first, last, min(last - first + 1, _MOST_POSES))
        poses = np.array([animation.keyed_pose(obj, frame) for frame in frames.tolist()], float)
        return _shifts(np.array([_bounds(obj, pose) for pose in poses]))
    if (seen := _seen_bounds.rows(scene, obj, np.arange(first, last + 1))) is not None:
        return _shifts(seen)
    # A tall or wide thing that only bends, as a tree or an awning does, stays where it is.
    carriers = (obj, *objects.ancestors(obj))
    travels = any(animation.sets_place(each) or animation.is_simulated(each) for each in carriers)
    return travels or max(obj.dimensions[:]) < _TALLEST_WALKER


def lasting(scene: Scene, roofs: Snapshot, ground: int) -> Snapshot:
    """Without what passes by, unless that is the ground itself."""
    solids = list(roofs.solids(lambda bounds: np.ones(len(bounds), bool)))
    owners = {solid.owner for solid in solids} - {ground}
    passing = {
        o.session_uid for o in scene.objects if o.session_uid in owners and passes_by(scene, o)
    }
    return roofs.changed({solid.key: None for solid in solids if solid.owner in passing})


def may_shade(roofs: Array, ground: Array, sky: Array, spread: float) -> Array:
    """For bounds (n, 2, 3), over a ground's (2, 3). `spread` is the tangent of the fall's cone."""
    height = np.maximum(roofs[:, 1, 2] - ground[0, 2], 0)[:, None]
    lean = height * sky[:2] / max(float(sky[2]), 1e-3)
    low = ground[0, :2] + np.minimum(lean, 0) - spread * height
    high = ground[1, :2] + np.maximum(lean, 0) + spread * height
    is_over = ((roofs[:, 0, :2] <= high) & (roofs[:, 1, :2] >= low)).all(axis=1)
    return np.asarray(is_over & (roofs[:, 1, 2] >= ground[0, 2]))


def is_clear(roofs: Snapshot, sky: Array, points: Array) -> Array:
    return np.isinf(toward_the_sky(roofs, sky, points).along)


def toward_the_sky(roofs: Snapshot, sky: Array, points: Array) -> Hits:
    """`sky` is a unit vector, or one for each point."""
    if len(points) == 0:
        return Hits.none(0)
    paths = np.stack([points, points + sky * SKY], axis=1)
    return Caster(roofs).cast(paths, np.zeros(paths.shape[:2]), Clearance())


def _is_foreseen(obj: Object) -> bool:
    """Whether its keys tell all of its motion."""
    bends = obj.modifiers or getattr(obj.data, "shape_keys", None)
    return not (bends or animation.is_simulated(obj)) and animation.pose_at(obj, 0) is not None


def _bounds(obj: Object, pose: Array) -> Array:
    box = np.array(obj.bound_box)[[0, 6]]
    return bounds_under(pose, box if np.ptp(box) else np.array([[-0.5] * 3, [0.5] * 3]))


def _shifts(bounds: Array) -> bool:
    """Of bounds (frames, 2, 3)."""
    plan = np.nan_to_num(bounds[:, :, :2])
    return bool(np.ptp(plan, axis=0).max() > _LEEWAY * np.ptp(plan[0], axis=0).min())
