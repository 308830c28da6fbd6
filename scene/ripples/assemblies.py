"""An assembly is the solids that stir water as one: a crate, or a boat with all its parts."""

import math
from dataclasses import replace
from functools import partial
from itertools import pairwise
from weakref import WeakKeyDictionary

import numpy as np
from mathutils.bvhtree import BVHTree

from ...physics.arrays import Array, length, transform
from ...physics.meshes import surface
from ...physics.meshes.boxes import bounds_under
from ...physics.ripples.movers import Mover
from ...physics.ripples.surface_points import SurfacePoints
from ..access.meshes import Geometry
from ..colliders.solids import Collider

_RIGID = 1e-4  # by which the matrices from one part to the others may differ, as rounding does
_SAME = np.eye(4)[None]
# The points of lone meshes, which many bodies may share, by their scale, way up and spacing.
_shared: WeakKeyDictionary[Geometry, dict[object, "_Sampled"]] = WeakKeyDictionary()


class _Sampled:
    """The points on some solids, and which vertices of each solid they need."""

    def __init__(self, members: list[Collider], cell: float, thinning: int) -> None:
        vertices, triangles = _in_world(members, has_twins=False)
        vertices -= members[0].matrix[:3, 3]  # as rays are cast in float32
        tree = BVHTree.FromPolygons(vertices.tolist(), triangles.tolist(), all_triangles=True)
        found = SurfacePoints.of(
            vertices,
            triangles,
            cell,
            thinning,
            lambda at, way: tree.ray_cast(at, way)[0] is not None,
        )
        firsts = np.cumsum([0, *(len(each.geometry.vertices) for each in members)])
        used, corners = np.unique(found.corners, return_inverse=True)
        self._used = [used[(used >= a) & (used < b)] - a for a, b in pairwise(firsts)]
        self.points = replace(found, corners=corners.reshape(3, -1))
        # Meshes go by their digests, as one that is held here would never leave `_shared`.
        self._rigid: tuple[list[int], Array, Array, Array] | None = None

    def placed(self, members: list[Collider]) -> tuple[Array, Array]:
        """The points in the world, and the area of each as a vector that points outward."""
        digests, first = [each.geometry.digest for each in members], members[0]
        layout = first.inverse @ np.array([e.matrix for e in members]) if members[1:] else _SAME
        known = self._rigid
        is_alike = known and (known[1] is layout or abs(known[1] - layout).max() < _RIGID)
        if not (known and is_alike and known[0] == digests):
            parts = zip(layout, members, self._used, strict=True)
            vertices = [transform(matrix, e.geometry.vertices[used]) for matrix, e, used in parts]
            known = self._rigid = digests, layout, *self.points.on(np.concatenate(vertices))
        (a, b, c), (d, e, f), (g, h, i) = first.matrix[:3, :3].tolist()
        cofactors = [  # which turn an area as the matrix turns its edges
            [e * i - f * h, c * h - b * i, b * f - c * e],
            [f * g - d * i, a * i - c * g, c * d - a * f],
            [d * h - e * g, b * g - a * h, a * e - b * d],
        ]
        return transform(first.matrix, known[2]), known[3] @ cofactors


class Assembly:
    def __init__(self, members: list[Collider]) -> None:
        self.keys = [each.key for each in members]
        self.body, self.mass = 0, math.inf  # as a `Mover`'s
        self.still_for = 0.0  # s
        self._counts = _counts(members)
        self._leader = int(np.argmax([np.ptp(each.bounds, axis=0).prod() for each in members]))
        leader = members[self._leader]
        boxes = [bounds_under(leader.inverse @ e.matrix, e.geometry.tidy.bounds) for e in members]
        low, high = np.min(boxes, axis=(0, 1)), np.max(boxes, axis=(0, 1))
        scale = length(leader.matrix[:3, :3].T)
        edges, rise = (high - low) * scale, leader.matrix[2, :3] / scale
        up, extent = int(np.argmax(abs(rise))), float(length(edges))
        self.size = float(np.sqrt(np.maximum(np.delete(edges, up), extent / 30).prod()))
        half = np.maximum(high - low, extent / 1000 / scale) / 2
        self._to_box = np.diag([*1 / half, 1])
        self._to_box[:3, 3] = -(low + high) / 2 / half
        self._shape = (
            *np.round(np.log(scale), 2),
            up,
            rise[up] > 0,
            np.linalg.det(leader.matrix) > 0,
        )
        self._sampled = _shared.setdefault(leader.geometry, {}) if len(members) == 1 else {}
        self._last: tuple[list[Collider], _Sampled, Array] | None = None

    def fits(self, members: list[Collider]) -> bool:
        """Whether these are its solids still, however they have moved or bent."""
        return _counts(members) == self._counts

    def mover(
        self,
        members: list[Collider],
        before: list[Collider],
        fell: float,
        cell: float,
        thinning: int,
    ) -> Mover | None:
        if (how := (self._shape, cell, thinning)) not in self._sampled:
            self._sampled[how] = _Sampled(members, cell, thinning)
        sampled, last, leader = self._sampled[how], self._last, members[self._leader]
        earlier = last[2] if last and last[:2] == (before, sampled) else sampled.placed(before)[0]
        points, areas = sampled.placed(members)
        self._last = members, sampled, points
        facts = fell, sampled.points.spacing, self.size, self.mass, self.body
        shape = lambda: self._to_box @ leader.inverse, partial(_in_world, members)
        return Mover(self.keys[0], points, areas, earlier, *facts, *shape) if len(points) else None


def _counts(members: list[Collider]) -> list[tuple[int, int]]:
    return [(len(each.geometry.vertices), len(each.geometry.triangles)) for each in members]


def _in_world(members: list[Collider], has_twins: bool = True) -> tuple[Array, Array]:
    meshes = [(transform(each.matrix, each.geometry.vertices), each.geometry) for each in members]
    return surface.combine([(v, m.triangles if has_twins else m.without_twins) for v, m in meshes])
