"""Meshes placed in the world: one at a time, or a scatter of many as arrays."""

import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...physics.arrays import Array
from ...physics.meshes.boxes import Boxes, bounds_under
from ...physics.water.waves import WaveSurface
from ..access.meshes import Geometry

Key = tuple[int, ...]  # the owner's session_uid, then what tells its instances apart


@dataclass(frozen=True, eq=False)
class Collider:
    key: Key
    geometry: Geometry
    matrix: Array
    kind: int
    waves: WaveSurface | None = None  # where set, `geometry` is only the rest level

    @property
    def owner(self) -> int:
        """The `session_uid` of the object in the scene, which may be an instancer."""
        return self.key[0]

    @cached_property
    def digest(self) -> int:
        placing, waves = zlib.crc32(self.matrix.tobytes()), self.waves and self.waves.digest
        return hash((self.owner, self.geometry.digest, placing, waves or 0))

    @cached_property
    def inverse(self) -> Array:
        return np.linalg.inv(self.matrix)

    @cached_property
    def bounds(self) -> Array:
        """(2, 3), in world space."""
        bounds = bounds_under(self.matrix, self.geometry.bounds)
        if self.waves:
            bounds[:, 2] += (
                self.waves.level - self.matrix[2, 3] + self.waves.swell * np.array([-1, 1])
            )
        return bounds

    @property
    def sums(self) -> Array:
        """As a scatter's."""
        return np.concatenate([self.matrix[:3], self.geometry.bounds], axis=None)


@dataclass(frozen=True, eq=False)
class Scatter:
    """Many instances that one object makes of another, or of its own geometry."""

    key: Key
    geometries: list[Geometry]
    choices: Array  # (n,) which of those each instance shows
    matrices: Array  # (n, 4, 4)
    ids: Array  # (n,) which an instance keeps from frame to frame
    kind: int

    @property
    def owner(self) -> int:
        return self.key[0]

    def collider(self, row: int) -> Collider:
        key, geometry = (*self.key, int(self.ids[row])), self.geometries[self.choices[row]]
        return Collider(key, geometry, self.matrices[row].astype(float), self.kind)

    def rows_in(self, earlier: "Scatter") -> Array:
        """Where each instance is in an earlier self of this scatter, or −1 for a new one."""
        order = np.argsort(earlier.ids)
        rows = order[np.searchsorted(earlier.ids, self.ids, sorter=order) % len(order)]
        return np.where(earlier.ids[rows] == self.ids, rows, -1)

    @cached_property
    def digest(self) -> int:
        placings = zlib.crc32(self.matrices.tobytes() + self.choices.tobytes())
        return hash((self.owner, placings, *(each.digest for each in self.geometries)))

    @cached_property
    def own_bounds(self) -> Array:
        """(n, 2, 3): of each instance's mesh, in its own space."""
        return np.array([each.bounds for each in self.geometries])[self.choices]

    @cached_property
    def boxes(self) -> Boxes:
        return Boxes(bounds_under(self.matrices.astype(float), self.own_bounds))

    @cached_property
    def bounds(self) -> Array:
        each = self.boxes.bounds
        return np.array([each[:, 0].min(axis=0), each[:, 1].max(axis=0)])

    @cached_property
    def sums(self) -> Array:
        """(18,): of the first three rows of the matrices, and then of `own_bounds`."""
        sums = self.matrices[:, :3].sum(axis=0, dtype=float), self.own_bounds.sum(axis=0)
        return np.concatenate(sums, axis=None)


Solid = Collider | Scatter


def bounds_of(solids: list[Solid]) -> Array:
    """(n, 2, 3). It finds those of plain colliders all at once, which is many times as quick."""
    new = [e for e in solids if isinstance(e, Collider) and not ("bounds" in vars(e) or e.waves)]
    if new:
        matrices, own = (
            np.array([e.matrix for e in new]),
            np.array([e.geometry.bounds for e in new]),
        )
        for each, bounds in zip(new, bounds_under(matrices, own), strict=True):
            vars(each)["bounds"] = bounds
    return np.array([each.bounds for each in solids]).reshape(-1, 2, 3)


def colliders_in(
    solids: Iterable[Solid], is_wanted: Callable[[Array], Array] | None = None
) -> Iterator[Collider]:
    """One by one. `is_wanted` takes bounds (n, 2, 3), and picks those of a scatter to give."""
    for solid in solids:
        if isinstance(solid, Collider):
            yield solid
        else:
            bounds = solid.boxes.bounds
            rows = np.flatnonzero(is_wanted(bounds)).tolist() if is_wanted else range(len(bounds))
            yield from map(solid.collider, rows)


def is_invertible(matrices: Array) -> Array:
    """For each of (..., 4, 4)."""
    is_finite = np.asarray(np.isfinite(matrices).all(axis=(-2, -1)))
    turns = np.where(is_finite[..., None, None], matrices[..., :3, :3], 0).astype(float)
    return abs(np.linalg.det(turns)) > 1e-24
