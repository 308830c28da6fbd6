"""The ground's own triangles, as far as waves can wet them, and the places where those strike."""

from typing import NamedTuple

import numpy as np

from ..arrays import Array, cross, expand, length, unit
from ..flow.sections import Triangles
from ..meshes.surface import compact
from ..water.crossings import slices
from .seabed import RUN_UP, STEEP
from .trains import Train

_BARED = 1.0  # wave heights under the level, to which a trough may bare the ground
_MOST_STRIKES = 20_000
_SPACING = 0.3  # wave heights along the waterline from one strike to the next
_BEACH = 0.5  # wavelengths of gentle waterline that make a beach


class Shore(NamedTuple):
    vertices: Array  # (n, 3), in the world
    triangles: Array  # (m, 3)


def band_of(ground: Triangles, levels: Array, train: Train) -> Shore:
    heights = ground.vertices[:, 2].take(ground.corners.T)
    is_low = heights.min(axis=0) < levels[-1] + 1.25 * RUN_UP * train.height
    is_high = heights.max(axis=0) > levels[0] - _BARED * train.height
    return Shore(*compact(ground.vertices, ground.corners[is_low & is_high])[:2])


def has_a_beach(shore: Shore, levels: Array, train: Train) -> bool:
    one, other, _, is_steep = _waterline(shore, levels)
    return bool(length(other - one)[~is_steep].sum() > _BEACH * train.wavelength)


def strikes_on(shore: Shore, levels: Array, train: Train) -> tuple[Array, float]:
    """(n, 2, 3): evenly spaced places on steep ground at each level, and the normal at each.

    Also gives their spacing.
    """
    *found, is_steep = _waterline(shore, levels)
    one, other, normal = (each[is_steep] for each in found)
    ends = np.cumsum(lengths := length(other - one))
    spacing = max(_SPACING * train.height, lengths.sum() / _MOST_STRIKES)
    before = np.floor((ends - lengths) / spacing)
    row, rank = expand((np.floor(ends / spacing) - before).astype(int))
    share = 1 - (ends[row] - (before[row] + rank + 1) * spacing) / lengths[row]
    places = one[row] + (other - one)[row] * share[:, None]
    return np.stack([places, normal[row]], axis=1), spacing


def _waterline(shore: Shore, levels: Array) -> tuple[Array, Array, Array, Array]:
    """The two ends of each of its segments, the normal there, and whether that is steep."""
    owner, _, one, other = slices(*shore, levels, 2)
    a, b, c = shore.vertices[shore.triangles[owner].T]
    normal = unit(cross(b - a, c - a))
    return one, other, normal, np.hypot(*normal[:, :2].T) > STEEP * abs(normal[:, 2])
