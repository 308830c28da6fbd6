"""Whether something closes a vessel's mouth: a cork in it, a cap or a lid on it, or a table."""

from collections.abc import Callable

import numpy as np

from ...physics.arrays import Array, length, transform
from ...physics.vessels.interior import Interior
from ...physics.vessels.outflow import mouth_radius
from ..colliders.solids import Collider

_UP = np.array([0, 0, 1.0])
_DEEPEST, _HIGHEST = 0.25, 1.0  # of the vessel's height: how far from the rim a stopper is sought
_GAP, _GAP_IN_A_NECK = 0.025, 0.4  # of that height, and of the mouth's radius. The less counts
_TRIED = 48  # points round the rim, at least

# Gives the other solids whose bounds (n, 2, 3) pass a test.
Search = Callable[[Callable[[Array], Array]], list[Collider]]


def reach_of(interior: Interior) -> Array:
    """(2, 3): a box round the vessel's inside, which any stopper reaches into."""
    top = max(interior.bounds[1, 2], interior.rim.crest[:, 2].max()) + _GAP * interior.basin.height
    return np.array([interior.bounds[0], [*interior.bounds[1, :2], top]])


def is_stoppered(interior: Interior, pose: Array, solids_where: Search) -> bool:
    """One solid must lie across all of the mouth, and meet the rim all round."""
    rim, height = interior.rim, interior.basin.height
    starts, ends = (transform(pose, rim.across + _UP * z * height) for z in (-_DEEPEST, _HIGHEST))
    lows, highs = np.minimum(starts, ends), np.maximum(starts, ends)

    def may_close(bounds: Array) -> Array:
        is_across = (bounds[:, 0] <= highs.min(axis=0)) & (bounds[:, 1] >= lows.max(axis=0))
        return np.asarray(is_across.all(axis=1))

    def lies_across(solid: Collider) -> bool:
        first, last = (transform(solid.inverse, each) for each in (starts, ends))
        return bool((solid.geometry.met(first, last - first, length(last - first))[1] >= 0).all())

    def meets_the_rim(solid: Collider) -> bool:
        gap = min(_GAP * height, _GAP_IN_A_NECK * mouth_radius(rim))
        every = max(len(rim.crest) // _TRIED, 1)
        sides = rim.crest[::every], rim.lip[::every], rim.crest[::every] - _UP * (2 * gap)
        points = transform(pose, np.vstack(sides))
        own, _ = solid.geometry.nearest(transform(solid.inverse, points), np.full(len(points), 1e9))
        gaps = length((transform(solid.matrix, own) - points) @ np.linalg.inv(pose[:3, :3]).T)
        return bool(gaps.reshape(len(sides), -1).min(axis=0).max() < gap)

    return any(lies_across(each) and meets_the_rim(each) for each in solids_where(may_close))
