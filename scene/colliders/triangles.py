"""Solids as triangles in the world, for water that lies on the ground."""

from collections.abc import Iterator

import numpy as np

from ...physics.arrays import Array, transform
from ...physics.flow import sections
from ...physics.flow.sections import Triangles
from .snapshots import Snapshot
from .solids import Collider, Scatter

_SMALLEST_INSTANCE = 0.7  # cells across. Grass and gravel are the ground's roughness
_CROP_ABOVE = 200  # triangles
_FIRST_INSTANCE, _INSTANCES = 1 << 32, 1 << 48  # the numbers of solids that are instances


def meeting(boxes: Array, bounds: Array) -> Array:
    """For each of `bounds` (n, 2, 3), whether it overlaps any of `boxes` (m, 2, 2) in plan."""
    rows, is_met = np.arange(len(bounds)), np.zeros(len(bounds), bool)
    if len(boxes) > 1:  # most lie far from all of them
        whole = np.array([[boxes[:, 0].min(axis=0), boxes[:, 1].max(axis=0)]])
        rows = np.flatnonzero(meeting(whole, bounds))
    low, high = bounds[rows, None, 0, :2], bounds[rows, None, 1, :2]
    is_met[rows] = np.any(np.all((low <= boxes[:, 1]) & (high >= boxes[:, 0]), axis=2), axis=1)
    return is_met


class GroundReader:
    """As physics/flow/ground.py asks for triangles."""

    def __init__(
        self, ground: Snapshot, cell: float, earlier: "GroundReader | None" = None
    ) -> None:
        self.ground, self._cell = ground, cell
        # By the digest of a large collider: its triangles, and their corners' least and most.
        self._placed: dict[int, tuple[Triangles, Array, Array]] = {}
        self._earlier = earlier._placed if earlier else {}

    def __call__(self, box: Array) -> Triangles:
        def is_wanted(bounds: Array) -> Array:
            return meeting(box[None], bounds)

        found: list[Triangles] = []
        for solid in self.ground.solids(is_wanted):
            if isinstance(solid, Scatter):
                bounds = solid.boxes.bounds
                widths = np.ptp(bounds, axis=1)[:, :2].max(axis=1)
                rows = np.flatnonzero(
                    is_wanted(bounds) & (widths > _SMALLEST_INSTANCE * self._cell)
                )
                found += _instances(solid, rows, box)
            elif len(solid.geometry.triangles) > _CROP_ABOVE:
                if (key := solid.digest) not in self._placed:
                    self._placed[key] = self._earlier.get(key) or _measured(triangles_of(solid))
                found.append(_cropped(*self._placed[key], box))
            else:
                found.append(triangles_of(solid))
        return sections.combined(found)


def triangles_of(collider: Collider) -> Triangles:
    """A plain object's solid has the number of its owner, by which a river names its ground."""
    corners, key = collider.geometry.without_twins, collider.key
    is_mirrored = np.linalg.det(collider.matrix[:3, :3]) < 0
    number = key[0] if len(key) == 1 else _FIRST_INSTANCE + hash(key) % _INSTANCES
    vertices = transform(collider.matrix, collider.geometry.vertices)
    return Triangles(
        vertices, corners[:, :: -1 if is_mirrored else 1], np.full(len(corners), number)
    )


def _instances(scatter: Scatter, rows: Array, box: Array) -> Iterator[Triangles]:
    """Those of each mesh all at once."""
    for choice in np.unique(scatter.choices[rows]).tolist():
        geometry, own = scatter.geometries[choice], rows[scatter.choices[rows] == choice]
        matrices, corners = scatter.matrices[own].astype(float), geometry.without_twins
        vertices = (
            geometry.vertices @ matrices[:, :3, :3].transpose(0, 2, 1) + matrices[:, None, :3, 3]
        )
        firsts = np.arange(len(own))[:, None, None] * len(geometry.vertices)
        numbers = (_FIRST_INSTANCE + (scatter.ids[own] ^ hash(scatter.key)) % _INSTANCES).repeat(
            len(corners)
        )
        mesh = Triangles(vertices.reshape(-1, 3), (firsts + corners).reshape(-1, 3), numbers)
        yield _cropped(*_measured(mesh), box)


def _measured(mesh: Triangles) -> tuple[Triangles, Array, Array]:
    plan = np.ascontiguousarray(mesh.vertices[:, :2].T)
    a, b, c = (plan.take(each, axis=1) for each in mesh.corners.T)
    return mesh, np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)


def _cropped(mesh: Triangles, low: Array, high: Array, box: Array) -> Triangles:
    rows = np.flatnonzero((low[0] <= box[1, 0]) & (high[0] >= box[0, 0]))
    rows = rows[(low[1, rows] <= box[1, 1]) & (high[1, rows] >= box[0, 1])]
    vertices = mesh.vertices[mesh.corners[rows].ravel()]
    return Triangles(vertices, np.arange(len(vertices)).reshape(-1, 3), mesh.solid[rows])
