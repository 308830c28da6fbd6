"""Points on the outside of a mesh, each standing for some of its area."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..arrays import Array, cross, length, unit
from ..meshes.surface import normals

# Whether a ray from a point in a direction meets the mesh.
Meets = Callable[[list[float], list[float]], bool]

_FEWEST, _MOST = 250, 3000  # points
_CELLS_APART = 1.4  # between them
_MOST_CUTS = 12  # of a triangle, in half
# Water comes at a hull from the sides or from below, so not into a hold. None is along an axis,
# where it would graze the faces of a box.
_WAYS_OUT = unit(np.array([[9, 1, 0.1], [-1, 9, 0.1], [-9, -1, 0.1], [1, -9, 0.1], [1, 1, -9]]))


@dataclass(frozen=True)
class SurfacePoints:
    corners: Array  # (3, n): the vertices of each point's triangle
    weights: Array  # (3, n, 1): of those
    shares: Array  # (n, 1): of the triangle's area, negative on its back
    spacing: float  # m between points

    @classmethod
    def of(
        cls, vertices: Array, triangles: Array, cell: float, thinning: int, meets: Meets
    ) -> "SurfacePoints":
        """`vertices` are in the world, and faces may point either way. A crowd has `thinning`
        times fewer points on each mesh.
        """
        sides = normals(vertices, triangles)
        areas = length(sides) / 2
        total = float(areas.sum()) + 1e-30
        each = thinning * total / np.clip(total / (_CELLS_APART * cell) ** 2, _FEWEST, _MOST)
        owner, weights, shares = _halved(vertices[triangles], areas, 1.4 * each)
        # A piece that is much too small for a point takes its turn with the others.
        is_small = shares * areas[owner] < 0.25 * each
        passed = np.floor(np.cumsum(shares * areas[owner] * is_small) / each + 0.5)
        rows = np.flatnonzero(~is_small | (np.diff(passed, prepend=0) > 0))
        owner, weights = owner[rows], weights[rows].T[:, :, None]
        shares, corners = (
            np.where(is_small[rows], each / areas[owner], shares[rows]),
            triangles[owner].T,
        )

        points, outward = (vertices[corners] * weights).sum(axis=0), unit(sides[owner])
        gap = 0.02 * each**0.5
        front, back = (_is_outside(points, outward * side, gap, meets) for side in (1, -1))
        kept = np.concatenate([front, back])
        signs = np.repeat([1, -1], [len(front), len(back)])
        return cls(corners[:, kept], weights[:, kept], (shares[kept] * signs)[:, None], each**0.5)

    def on(self, vertices: Array) -> tuple[Array, Array]:
        """The points (n, 3), and the area of each as a vector that points outward."""
        a, b, c = triangle = vertices[self.corners]
        return (triangle * self.weights).sum(axis=0), cross(b - a, c - a) * (self.shares / 2)


def _halved(corners: Array, areas: Array, largest: float) -> tuple[Array, Array, Array]:
    """Cuts triangles (n, 3, 3) across their longest edges, until no piece is large or long.

    Gives each piece's triangle, the weights (m, 3) of its middle, and its share of the area.
    """
    owner, weights = np.arange(len(areas)), np.broadcast_to(np.eye(3), corners.shape)
    done = []
    for cuts in range(_MOST_CUTS + 1):
        places, area = weights @ corners[owner], areas[owner] / 2**cuts
        edges = length(np.roll(places, 1, axis=1) - np.roll(places, -1, axis=1))
        is_long = (edges.max(axis=1, initial=0) ** 2 > 8 * largest) & (area > largest / 50)
        is_cut = ((area > largest) | is_long) & (cuts < _MOST_CUTS)
        done.append(
            (owner[~is_cut], weights[~is_cut].mean(axis=1), np.full((~is_cut).sum(), 0.5**cuts))
        )
        order = (edges[is_cut].argmax(axis=1)[:, None] + np.arange(3)) % 3
        apex, left, right = np.take_along_axis(weights[is_cut], order[:, :, None], 1).swapaxes(0, 1)
        halves = [np.stack([apex, (left + right) / 2, end], axis=1) for end in (left, right)]
        owner, weights = owner[is_cut].repeat(2), np.stack(halves, axis=1).reshape(-1, 3, 3)
    owners, middles, shares = map(np.concatenate, zip(*done, strict=True))
    return owners, middles, shares


def _is_outside(points: Array, outward: Array, gap: float, meets: Meets) -> Array:
    """The rows of those from which some way out is clear."""
    starts, facing = (points + outward * gap).tolist(), (outward @ _WAYS_OUT.T > -0.02).tolist()
    ways = _WAYS_OUT.tolist()
    is_clear = [
        any(not meets(start, way) for way, faces in zip(ways, flags, strict=True) if faces)
        for start, flags in zip(starts, facing, strict=True)
    ]
    return np.flatnonzero(is_clear)
