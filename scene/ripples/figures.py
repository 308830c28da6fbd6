"""A figure is the solids that stir water as one: a crate, or a boat with all its parts."""

import math
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from weakref import WeakKeyDictionary

import numpy as np
from mathutils.bvhtree import BVHTree

from ...physics import surface
from ...physics.arrays import Array, length, transform
from ...physics.boxes import bounds_under
from ...physics.ripples.movers import Mover
from ...physics.ripples.skin import Skin
from ..access.meshes import Geometry
from ..colliders.solids import Collider

# The skins of lone meshes, which many bodies may share, by their scale, way up and cell.
_skins: WeakKeyDictionary[Geometry, dict[object, Skin]] = WeakKeyDictionary()


class Figure:
    def __init__(self, members: list[Collider], cell_for: Callable[[float], float]) -> None:
        self.keys = [each.key for each in members]
        self.body, self.mass = 0, math.inf
        self._counts = _counts(members)
        self._leader = max(
            range(len(members)), key=lambda row: np.ptp(members[row].bounds, 0).prod()
        )
        leader = members[self._leader]
        boxes = [bounds_under(leader.inverse @ e.matrix, e.geometry.tidy.bounds) for e in members]
        low, high = np.min(boxes, axis=(0, 1)), np.max(boxes, axis=(0, 1))
        scale = length(leader.matrix[:3, :3].T)
        edges, rise = (high - low) * scale, leader.matrix[2, :3] / scale
        up = int(np.argmax(abs(rise)))
        self.extent = float(length(edges))
        across = np.maximum(np.delete(edges, up), self.extent / 30)
        self.size = float(np.sqrt(across.prod()))
        half = np.maximum(high - low, self.extent / 1000 / scale) / 2
        self._to_box = np.diag([*1 / half, 1])
        self._to_box[:3, 3] = -(low + high) / 2 / half

        cell = cell_for(self.size)
        known = _skins.setdefault(leader.geometry, {}) if len(members) == 1 else {}
        how = (
            *np.round(np.log(scale), 2),
            up,
            rise[up] > 0,
            np.linalg.det(leader.matrix) > 0,
            cell,
        )
        self._skin = known[how] = known.get(how) or _skin_of(members, cell)
        firsts = np.cumsum([0, *(vertices for vertices, _ in self._counts)])
        used, corners = np.unique(self._skin.corners, return_inverse=True)
        self._used = [used[(used >= a) & (used < b)] - a for a, b in pairwise(firsts)]
        self._skin = Skin(
            corners.reshape(3, -1), self._skin.weights, self._skin.shares, self._skin.spacing
        )
        self._rigid: tuple[Geometry, Array, Array] | None = None
        self._last: tuple[list[Collider], Array] | None = None

    def fits(self, members: list[Collider]) -> bool:
        """Whether these are its solids still, however they have moved or bent."""
        return _counts(members) == self._counts

    def mover(self, members: list[Collider], before: list[Collider], fell: float) -> Mover | None:
        points, areas = self._place(members)
        is_known = self._last is not None and self._last[0] == before
        earlier = self._last[1] if self._last and is_known else self._place(before)[0]
        self._last = members, points
        box = self._to_box @ members[self._leader].inverse
        facts = fell, self._skin.spacing, self.size, self.mass, self.body
        mesh = partial(_in_world, members)
        return (
            Mover(self.keys[0], points, areas, earlier, *facts, box, mesh) if len(points) else None
        )

    def _place(self, members: list[Collider]) -> tuple[Array, Array]:
        if len(members) > 1:
            pairs = zip(members, self._used, strict=True)
            placed = [transform(each.matrix, each.geometry.vertices[used]) for each, used in pairs]
            return self._skin.on(np.concatenate(placed))
        (only,) = members
        if self._rigid is None or self._rigid[0] is not only.geometry:
            vertices = only.geometry.vertices[self._used[0]].astype(float)
            self._rigid = only.geometry, *self._skin.on(vertices)
        turned = only.inverse[:3, :3] * np.linalg.det(only.matrix)  # as a cross product turns
        return transform(only.matrix, self._rigid[1]), self._rigid[2] @ turned


def _counts(members: list[Collider]) -> list[tuple[int, int]]:
    return [(len(each.geometry.vertices), len(each.geometry.triangles)) for each in members]


def _in_world(members: list[Collider]) -> tuple[Array, Array]:
    return surface.combine(
        [(transform(e.matrix, e.geometry.vertices), e.geometry.triangles) for e in members]
    )


def _skin_of(members: list[Collider], cell: float) -> Skin:
    meshes = [(transform(e.matrix, e.geometry.vertices), e.geometry.without_twins) for e in members]
    vertices, triangles = surface.combine(meshes)
    vertices -= members[0].matrix[:3, 3]  # as rays are cast in float32
    tree = BVHTree.FromPolygons(vertices.tolist(), triangles.tolist(), all_triangles=True)
    return Skin.of(
        vertices, triangles, cell, lambda start, way: tree.ray_cast(start, way)[0] is not None
    )
