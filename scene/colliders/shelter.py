"""What keeps rain and snow off a surface for long enough to show."""

import numpy as np
from bpy.types import Object, Scene

from ...physics.arrays import Array
from ...physics.jet.hits import Hits
from ..access import animation, motion, objects
from .raycast import Caster, Clearance
from .snapshots import Snapshot
from .solids import Solid

_SKY = 1000.0  # m
_TALLEST_WALKER = 2.6  # m


def lasting(scene: Scene, roofs: Snapshot, ground: int) -> Snapshot:
    """Without what passes by, which would leave a bare patch where it stood at first."""
    moving = {obj.session_uid: obj for obj in scene.objects if motion.may_move(obj)}
    solids = roofs.solids(lambda bounds: np.ones(len(bounds), bool))
    passing = (s for s in solids if s.owner in moving and _passes_by(moving[s.owner], s))
    return roofs.changed({solid.key: None for solid in passing if solid.owner != ground})


def is_clear(roofs: Snapshot, sky: Array, points: Array) -> Array:
    return np.isinf(toward_the_sky(roofs, sky, points).along)


def toward_the_sky(roofs: Snapshot, sky: Array, points: Array) -> Hits:
    """`sky` is a unit vector, or one for each point."""
    if len(points) == 0:
        return Hits.none(0)
    paths = np.stack([points, points + sky * _SKY], axis=1)
    return Caster(roofs).cast(paths, np.zeros(paths.shape[:2]), Clearance())


def _passes_by(obj: Object, solid: Solid) -> bool:
    """A tall or wide thing that only bends, as a tree or an awning does, stays where it is."""
    carriers = (obj, *objects.ancestors(obj))
    travels = any(animation.sets_place(each) or animation.is_simulated(each) for each in carriers)
    return travels or bool(np.ptp(solid.bounds, axis=0).max() < _TALLEST_WALKER)
