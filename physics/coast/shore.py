"""The ground's own triangles, as far as waves can wet them, and the places where those strike."""

import numpy as np

from ..arrays import Array, expand, length, unit
from ..flow.sections import Triangles
from ..meshes.surface import compact, normals
from ..water.crossings import slices
from .seabed import RUN_UP, STEEP
from .trains import Train

_BARED = 1.0  # wave heights under the level, to which a trough may bare the ground
_STEEPEST_SAND = 0.43  # the slope of a shingle beach, which is the steepest kind
_WIDEST_ROCK = 8.0  # wave heights across a solid's gentle part, from which that is ground
_MOST_STRIKES = 20_000
_SPACING = 0.3  # wave heights along the waterline from one strike to the next
_BEACH, _LONGEST = 0.5, 10.0  # wavelengths of gentle waterline that make a beach; m that one counts


def band_of(ground: Triangles, levels: Array, train: Train, within: Array) -> Triangles:
    """`within` (2, 2) bounds the water in plan."""
    low, high = levels[0] - _BARED * train.height, levels[-1] + 1.25 * RUN_UP * train.height
    box = np.column_stack([within, [low, high]])
    is_beyond = np.hstack([ground.vertices < box[0], ground.vertices > box[1]])
    a, b, c = np.packbits(is_beyond, axis=1).ravel().take(ground.corners.T)
    is_kept = (a & b & c) == 0
    return Triangles(*compact(ground.vertices, ground.corners[is_kept])[:2], ground.solid[is_kept])


def beaches_of(shore: Triangles, levels: Array, train: Train) -> Array:
    """The solids that have a gentle waterline. There are none unless it is long enough in all."""
    owner, one, other, _, is_steep = _waterline(shore, levels)
    is_long = length(other - one)[~is_steep].sum() > _BEACH * min(train.wavelength, _LONGEST)
    return np.unique(shore.solid[owner[~is_steep & is_long]])


def is_sand(shore: Triangles, train: Train) -> Array:
    """For each triangle, whether swash lies on it. The gentle top of a small rock is no sand."""
    normal = normals(shore.vertices, shore.corners)
    areas, solid = length(normal) / 2, np.unique(shore.solid, return_inverse=True)[1]
    is_gentle = np.hypot(*normal[:, :2].T) < _STEEPEST_SAND * abs(normal[:, 2])
    gentle, steep = (np.bincount(solid, areas * each) for each in (is_gentle, ~is_gentle))
    is_ground = gentle > np.minimum(steep, (_WIDEST_ROCK * train.height) ** 2)
    return np.asarray(is_gentle & is_ground[solid])


def strikes_on(shore: Triangles, levels: Array, train: Train) -> tuple[Array, float]:
    """(n, 2, 3): evenly spaced places on steep ground at each level, and the normal at each.

    Also gives their spacing.
    """
    _, *found, is_steep = _waterline(shore, levels)
    one, other, normal = (each[is_steep] for each in found)
    ends = np.cumsum(lengths := length(other - one))
    spacing = max(_SPACING * train.height, lengths.sum() / _MOST_STRIKES)
    before = np.floor((ends - lengths) / spacing)
    row, rank = expand((np.floor(ends / spacing) - before).astype(int))
    share = 1 - (ends[row] - (before[row] + rank + 1) * spacing) / lengths[row]
    places = one[row] + (other - one)[row] * share[:, None]
    return np.stack([places, normal[row]], axis=1), spacing


def _waterline(shore: Triangles, levels: Array) -> tuple[Array, ...]:
    """Of each segment: its triangle, its two ends, its normal, and whether that is steep."""
    owner, _, one, other = slices(shore.vertices, shore.corners, levels, 2)
    normal = unit(normals(shore.vertices, shore.corners[owner]))
    return owner, one, other, normal, np.hypot(*normal[:, :2].T) > STEEP * abs(normal[:, 2])
