"""The mesh under a film at one frame, and how its points answer to those at rest."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from ...physics.arrays import Array, length, transform, unit
from ...physics.meshes import surface
from ...physics.meshes.boxes import bounds_under
from ...physics.wetness.landing import Found
from ...physics.wetness.substrate import Substrate
from ..access.meshes import Geometry

_DOWN = np.array([0, 0, -1.0])
_CROP_ABOVE = 2000  # triangles: a deformed mesh this large gets a BVH of only what is near


@dataclass(frozen=True, eq=False)
class Pose:
    geometry: Geometry
    matrix: Array
    tied_count: int = 0  # see scene/colliders/ties.py

    @cached_property
    def digest(self) -> int:
        return hash((self.geometry.digest, self.matrix.tobytes()))

    @cached_property
    def inverse(self) -> Array:
        return np.linalg.inv(self.matrix)

    @cached_property
    def bounds(self) -> Array:
        return bounds_under(self.matrix, self.geometry.bounds)

    @cached_property
    def shrink(self) -> float:
        """The most that a metre can be in its own space."""
        return float(length(self.inverse[:3, :3]).max())

    @cached_property
    def substrate(self) -> Substrate:
        """With this as the pose at rest."""
        mesh = self.geometry
        vertices = transform(self.matrix, mesh.vertices).astype(np.float32)
        is_mirrored = bool(np.linalg.det(self.matrix) < 0)
        return Substrate(vertices, mesh.triangles, ~mesh.are_twins, is_mirrored, self._nearest)

    def shaped_like(self, rest: "Pose") -> "Pose":
        """A mesh that has other faces now is followed only as a whole."""
        now, then = self.geometry, rest.geometry
        is_alike = now.vertices.shape == then.vertices.shape and len(now.triangles) == len(
            then.triangles
        )
        return self if is_alike else Pose(then, self.matrix)

    def placed(self, corners: Array, weights: Array) -> Array:
        """Where points are now that are each a mix of three vertices."""
        return transform(self.matrix, _mixed(self.geometry.vertices[corners], weights))

    def normals_of(self, triangles: Array) -> Array:
        local = surface.normals(self.geometry.vertices, triangles)
        return unit(local @ self.inverse[:3, :3])

    def find(self, rest: "Pose", is_below: bool, points: Array, reach: Array) -> Found:
        """The nearest point on it to each, or the one straight below."""
        local, reach = transform(self.inverse, points), reach * self.shrink
        mesh, rows = self.geometry, None
        is_deformed = mesh is not rest.geometry
        if is_deformed:  # Blender may cut its quads on other diagonals now
            mesh = Geometry(mesh.vertices, rest.geometry.triangles)
        if is_deformed and len(mesh.triangles) > _CROP_ABOVE:
            ends = local - reach[:, None], local + reach[:, None]
            rows = np.append(mesh.rows_in(np.array([ends[0].min(0), ends[1].max(0)])), 0)
            mesh = Geometry(*surface.compact(mesh.vertices, mesh.triangles[rows])[:2])
        seek = partial(mesh.met, way=self.inverse[:3, :3] @ _DOWN) if is_below else mesh.nearest
        place, triangle = seek(points=local, reach=reach)
        if rows is not None:
            triangle = np.where(triangle < 0, -1, rows[triangle])
        corners, at_rest = rest.geometry.triangles[triangle], place
        if is_deformed:
            weights = surface.weights_in(self.geometry.vertices[corners], place)
            at_rest = _mixed(rest.geometry.vertices[corners], weights)
        normals = self.normals_of(corners)
        return Found(
            transform(self.matrix, place), normals, triangle, transform(rest.matrix, at_rest)
        )

    def _nearest(self, points: Array, reach: Array) -> tuple[Array, Array]:
        place, triangle = self.geometry.nearest(
            transform(self.inverse, points), reach * self.shrink
        )
        return transform(self.matrix, place), triangle


def _mixed(corners: Array, weights: Array) -> Array:
    return np.asarray(np.einsum("nij,ni->nj", corners, weights))
