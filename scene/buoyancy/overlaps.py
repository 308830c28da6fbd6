"""Whether two meshes cut into each other, or only touch."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...physics.arrays import Array, dot, length, transform, unit
from ...physics.meshes import surface
from ...physics.meshes.boxes import bounds_under
from ..access.meshes import Geometry

_TOUCH = 0.004  # of the smaller one's size: how far it may sink in, as things placed by eye do
_MOST_TOUCH = 0.01  # m
_MOST_GAP = 0.05  # m between two that touch
_SAMPLES, _MOST_TESTED = 400, 24
# Off the axes, so that no ray runs along an edge.
_RAYS = unit(np.vstack([np.eye(3), -np.eye(3)]) + np.array([0.0137, 0.0291, 0.0173])).tolist()


@dataclass(frozen=True, eq=False)
class Placed:
    geometry: Geometry
    matrix: Array

    @cached_property
    def bounds(self) -> Array:
        return bounds_under(self.matrix, self.geometry.bounds)

    @cached_property
    def size(self) -> float:
        return float(length(np.ptp(self.geometry.bounds, axis=0) * length(self.matrix[:3, :3].T)))


def near_pairs(placed: Sequence[Placed]) -> Iterator[tuple[int, int]]:
    """The pairs of indices of meshes whose bounds meet."""
    bounds = np.reshape([each.bounds for each in placed], (-1, 2, 3))
    for first, (low, high) in enumerate(bounds):
        meets = ((bounds[:first, 0] <= high) & (bounds[:first, 1] >= low)).all(axis=1)
        yield from ((first, second) for second in np.flatnonzero(meets).tolist())


def cut_into(first: Placed, second: Placed) -> bool:
    if (first.bounds[0] > second.bounds[1]).any() or (first.bounds[1] < second.bounds[0]).any():
        return False
    # In the space of the one with more triangles, whose BVH is then built only once.
    coarse, fine = sorted((first, second), key=lambda each: len(each.geometry.triangles))
    matrix = np.linalg.pinv(fine.matrix) @ coarse.matrix
    moved = Geometry(transform(matrix, coarse.geometry.vertices), coarse.geometry.triangles)
    depth = min(_TOUCH * min(first.size, second.size), _MOST_TOUCH)
    depth /= float(length(fine.matrix[:3, :3].T).max())
    pair = fine.geometry, moved
    return _faces_cross(*pair, depth) or _contains(*pair, depth) or _contains(*pair[::-1], depth)


def touch(first: Placed, second: Placed) -> bool:
    """Whether two meshes come as near as things that are placed on each other by eye."""
    gap = min(_TOUCH * max(first.size, second.size), _MOST_GAP)
    low, high = first.bounds
    if (low > second.bounds[1] + gap).any() or (high < second.bounds[0] - gap).any():
        return False
    meshes = [
        Geometry(transform(each.matrix, each.geometry.vertices), each.geometry.triangles)
        for each in (first, second)
    ]
    for mesh, other in (meshes, meshes[::-1]):
        points = surface.scatter(other.vertices, other.triangles, _SAMPLES)[0]
        points = np.vstack([points, other.vertices[:: len(other.vertices) // _SAMPLES + 1]])
        if (mesh.nearest(points, np.full(len(points), gap))[1] >= 0).any():
            return True
    return bool(meshes[0].tree.overlap(meshes[1].tree))


def _faces_cross(first: Geometry, second: Geometry, depth: float) -> bool:
    """Whether two triangles meet, and each reaches `depth` to both sides of the other."""
    pairs = np.reshape(first.tree.overlap(second.tree), (-1, 2)).astype(int)
    crosses = np.ones(len(pairs), bool)
    chosen = [(first, first.triangles[pairs[:, 0]]), (second, second.triangles[pairs[:, 1]])]
    for (mesh, triangles), (other, reaching) in (chosen, chosen[::-1]):
        normals = unit(surface.normals(mesh.vertices, triangles))
        heights = dot(other.vertices[reaching.T] - mesh.vertices[triangles[:, 0]], normals)
        crosses &= (heights.max(axis=0) > depth) & (heights.min(axis=0) < -depth)
    return bool(crosses.any())


def _contains(outer: Geometry, inner: Geometry, depth: float) -> bool:
    """Whether some of `inner` lies inside `outer`, as it does when their sides are flush."""
    points = surface.scatter(inner.vertices, inner.triangles, _SAMPLES)[0]
    low, high = outer.bounds
    points = points[((points > low + depth) & (points < high - depth)).all(axis=1)]
    points = points[:: len(points) // _MOST_TESTED + 1]
    middle = inner.bounds.mean(axis=0)  # for a copy in the same place, whose surface is on ours
    if _is_inside(inner, middle.tolist(), depth):
        points = np.vstack([points, middle])
    return any(_is_inside(outer, point, depth) for point in points.tolist())


def _is_inside(mesh: Geometry, point: list[float], depth: float) -> bool:
    """Whether rays from a point cross an odd number of faces each way. A boat's hold fails."""
    if mesh.tree.find_nearest(point, depth)[0] is not None:
        return False
    for ray in _RAYS:
        count, start = 0, point
        while count < 100 and (hit := mesh.tree.ray_cast(start, ray)[0]) is not None:
            count, start = count + 1, [a + b * depth / 20 for a, b in zip(hit[:], ray, strict=True)]
        if count % 2 == 0:
            return False
    return True
