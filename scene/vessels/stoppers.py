"""Whether something closes a vessel's mouth: a cork in it, a cap or a lid on it, or a table."""

from collections.abc import Callable

import numpy as np

from ...physics.arrays import Array, length, transform
from ...physics.vessels.interior import Interior
from ...physics.vessels.outflow import mouth_radius
from ..colliders.solids import Collider

_DEEPEST = 0.25  # of the vessel's height: how far in a cork may reach
_GAP, _GAP_IN_A_NECK = 0.02, 0.2  # of that height, and of the mouth's radius. The less counts


# Gives the other solids whose bounds (n, 2, 3) pass a test.
Search = Callable[[Callable[[Array], Array]], list[Collider]]


def reach_of(interior: Interior) -> Array:
    """(2, 3): a box round the vessel's inside, and round all that can close its mouth."""
    top = max(interior.bounds[1, 2], interior.rim.crest[:, 2].max()) + _GAP * interior.basin.height
    return np.array([interior.bounds[0], [*interior.bounds[1, :2], top]])


def is_stoppered(interior: Interior, pose: Array, solids_where: Search) -> bool:
    rim, height = interior.rim, interior.basin.height
    gap = min(_GAP * height, _GAP_IN_A_NECK * mouth_radius(rim))
    starts, ends = (
        transform(pose, np.add(rim.across, (0, 0, z))) for z in (-_DEEPEST * height, gap)
    )
    lows, highs = np.minimum(starts, ends), np.maximum(starts, ends)

    def may_cross_all(bounds: Array) -> Array:
        is_across = (bounds[:, 0] <= highs.min(axis=0)) & (bounds[:, 1] >= lows.max(axis=0))
        return np.asarray(is_across.all(axis=1))

    def crosses_all(solid: Collider) -> bool:
        first, last = (transform(solid.inverse, each) for each in (starts, ends))
        return bool((solid.geometry.met(first, last - first, length(last - first))[1] >= 0).all())

    return any(map(crosses_all, solids_where(may_cross_all)))
