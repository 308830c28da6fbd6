"""The surface that gets wet, as it stood in the world when the shot began."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Array, dot, length, unit
from ..meshes import surface, tiling

_SMOOTH = np.cos(np.radians(25))

# Takes points (n, 3) and a reach (n,). Gives the nearest points, and their triangles or else −1.
Nearest = Callable[[Array, Array], tuple[Array, Array]]


@dataclass(frozen=True, eq=False)
class Substrate:
    vertices: Array
    triangles: Array
    is_used: Array  # (m,) False for the twin of a double-sided face
    is_mirrored: bool  # so that its triangles turn the other way
    nearest: Nearest

    @cached_property
    def normals(self) -> Array:
        """Of its triangles, each twice as long as the area."""
        return surface.normals(self.vertices, self.triangles) * (-1 if self.is_mirrored else 1)

    @cached_property
    def vertex_normals(self) -> Array:
        used = self.normals * self.is_used[:, None]
        return unit(surface.summed_at_corners(self.triangles, used, len(self.vertices)))

    @cached_property
    def balls(self) -> Array:
        return np.asfortranarray(tiling.balls_round(self.vertices, self.triangles))

    @cached_property
    def area(self) -> float:
        return float(length(self.normals[self.is_used]).sum() / 2)

    @cached_property
    def is_inside_out(self) -> bool:
        """Only a closed surface can be."""
        normals = self.normals[self.is_used].astype(float)
        centres = self.balls[self.is_used, :3]
        is_closed = length(normals.sum(axis=0)) < 1e-3 * self.area
        return bool(is_closed and dot(normals, centres - centres.mean(axis=0)).sum() < 0)

    def is_smooth(self, rows: Array) -> Array:
        """Whether each of those triangles is part of a curve, and not beside a crease."""
        corners = self.vertex_normals[self.triangles[rows]]
        return np.asarray(dot(corners, unit(self.normals[rows])[:, None]).min(axis=1) > _SMOOTH)
