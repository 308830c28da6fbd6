"""Convex pieces that follow a concave body's surface, and leave its decks clear.

Blender's solver can move a concave skin, and that meets every convex shape exactly. But it passes
through other skins, such as a sea bed's or another ship's. These pieces are what meets those.
Each is the convex hull of one patch of the surface, cut back from wherever cargo could stand.
"""

import numpy as np

from ..arrays import Array, dot, length, unit
from ..meshes.surface import scatter
from .hull import Hull

_PATCH_COUNTS = (10, 8)  # in each round
_NEGLIGIBLE = 0.05  # share of the surface that is not worth another round
_SAMPLES = 6000
# In shares of the bulk's length: how far a piece may stand over a deck; how far it may be sunk
# so as not to; and the height over a deck that is kept clear.
_FLUSH, _SLACK, _HEADROOM = 0.0003, 0.01, 0.15
_LEAST_KEPT = 0.7  # share of its points that a flush piece must keep, or a sunken one is tried
_DECK_SLOPE = np.cos(np.radians(25))
_DENT = 0.005  # of a body's length. With none deeper, its convex hull stands for it


def _directions(count: int) -> Array:
    """(count, 3), spread evenly by the golden angle."""
    steps = np.arange(count) + 0.5
    z = 1 - 2 * steps / count
    across = np.sqrt(1 - z * z) * np.exp(2.399963j * steps)
    return np.column_stack([across.real, across.imag, z])


_DIRECTIONS = _directions(200)


def is_convex(vertices: Array, triangles: Array, hull: Hull) -> bool:
    """Whether all of the surface lies on or near its convex hull."""
    points, normals = scatter(vertices, triangles, 1000)
    outermost = _outermost(np.vstack([points, vertices[:: len(vertices) // 5000 + 1]]))
    along_normal = outermost @ normals.T - dot(points, normals)
    along_any = (outermost @ _DIRECTIONS.T).max(axis=0) - points @ _DIRECTIONS.T
    depth = np.min([along_normal.max(axis=0), -along_normal.min(axis=0), along_any.min(axis=1)], 0)
    return hull.hold is None and bool(depth.max() < _DENT * np.ptp(hull.bulk, axis=0).max())


def find_pieces(vertices: Array, triangles: Array, hull: Hull, up: Array) -> list[Array]:
    """The convex pieces, each as the points (n, 3) of its hull. `up` is a unit vector."""
    size = np.ptp(hull.bulk, axis=0).max()
    low, high = hull.bulk + np.array([[-_SLACK], [_SLACK]]) * size

    def in_bulk(points: Array) -> Array:
        return ((points >= low) & (points <= high)).all(axis=1)

    points, normals = scatter(vertices, triangles, _SAMPLES)
    points, normals = points[in_bulk(points)], normals[in_bulk(points)]
    room = _CargoRoom(points, normals, hull, up)
    corners = vertices[:: len(vertices) // (4 * _SAMPLES) + 1]
    members = np.vstack([points, corners[in_bulk(corners)]])

    # What the first pieces lose, such as the sides of an open boat, gets patches of its own.
    pieces, left = [], np.arange(len(members))
    for count in _PATCH_COUNTS:
        samples = left[left < len(points)]
        if len(samples) < _NEGLIGIBLE * len(points):
            break
        patch = _nearest(members[left], _patch_centres(points[samples], count))
        taken = []
        for whole in (left[patch == each] for each in np.unique(patch)):
            kept, drop = room.clear(members[whole], _FLUSH * size), 0.0
            if len(kept) < _LEAST_KEPT * len(whole):
                # No convex piece is flush with a curved floor. So that gets a sunken one.
                loose = room.clear(members[whole], _SLACK * size)
                if len(loose) * _LEAST_KEPT > len(kept):
                    kept, drop = loose, _SLACK * size
            if len(kept) >= 4:
                pieces.append(_outermost(members[whole[kept]]) - up * drop)
                taken += whole[kept].tolist()
        left = np.setdiff1d(left, taken)
    return pieces


class _CargoRoom:
    """Points in the air over all that is level enough for cargo to stand on."""

    def __init__(self, points: Array, normals: Array, hull: Hull, up: Array) -> None:
        normals = normals * np.sign(normals @ up)[:, None]  # they may face either way
        is_deck = (normals @ up > _DECK_SLOPE) & ~_is_solid_above(hull, points, up)
        heights = np.linspace(0, _HEADROOM * np.ptp(hull.bulk, axis=0).max(), 5)
        air = np.vstack([points[is_deck] + up * height for height in heights])
        is_free = ~_is_solid_above(hull, air, up)
        self._air, self._up = air[is_free], up
        self._slopes = np.vstack([normals[is_deck] * (height == 0) for height in heights])[is_free]

    def clear(self, members: Array, slack: float) -> Array:
        """The indices of `members` whose convex hull reaches at most `slack` into the cargo room.

        From a seed low among them, the nearest point of air cuts the rest with a plane: along the
        deck if the seed is under that, and else upright.
        """
        air, heights = self._air + self._up * slack, members @ self._up
        is_near = ((air >= members.min(axis=0)) & (air <= members.max(axis=0))).all(axis=1)
        low = members[heights <= np.quantile(heights, 0.25)]
        seed = low[length(low - low.mean(axis=0)).argmin()]
        order = np.flatnonzero(is_near)[np.argsort(length(air[is_near] - seed))]
        air, slopes, kept = air[order], self._slopes[order], np.arange(len(members))
        while len(air):
            offset = air[0] - seed
            aside = offset - 0.99 * (offset @ self._up) * self._up
            normal = slopes[0] if slopes[0] @ offset > 0 else unit(aside)
            limit = normal @ air[0] - 0.01 * (normal @ offset)
            kept, is_left = kept[members[kept] @ normal <= limit], air @ normal < limit
            is_left[0] = False
            air, slopes = air[is_left], slopes[is_left]
        return kept


def _outermost(points: Array) -> Array:
    """The points farthest out in any direction, once scaled to a ball, which suits flat pieces."""
    stretched = (points - points.mean(axis=0)) / (np.ptp(points, axis=0) + 1e-12)
    return points[np.unique((stretched @ _DIRECTIONS.T).argmax(axis=0))]


def _is_solid_above(hull: Hull, points: Array, up: Array) -> Array:
    """Whether the hull is solid one cell of its coarse lattice above each point."""
    cell = np.ptp(hull.bounds, axis=0) / hull.closed.shape
    cells = np.floor((points - hull.bounds[0]) / cell + up).astype(int)
    is_within = ((cells >= 0) & (cells < hull.closed.shape)).all(axis=1)
    return is_within & hull.closed[*(cells * is_within[:, None]).T]


def _patch_centres(points: Array, count: int) -> Array:
    """The centres of `count` clusters by Lloyd's algorithm, started from points far apart."""
    centres = points[:1]
    while len(centres) < count:
        gaps = length(points - centres[_nearest(points, centres)])
        centres = np.vstack([centres, points[gaps.argmax()]])
    for _ in range(8):
        patch = _nearest(points, centres)
        centres = np.array([points[patch == each].mean(axis=0) for each in np.unique(patch)])
    return centres


def _nearest(points: Array, centres: Array) -> Array:
    return (dot(centres, centres) - 2 * points @ centres.T).argmin(axis=1)
