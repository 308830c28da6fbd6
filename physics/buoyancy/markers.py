"""Tells from a few vertices whether a whole mesh has been turned."""

import numpy as np

from ..arrays import Array

_COUNT = 12  # four fix any linear map, and the others check it
_TOLERANCE = 1e-3  # of their spread
_LEAST_TURN = 1e-4  # rad


def choose_markers(vertices: Array) -> Array:
    """The rows of a few vertices that lie far apart, and not in one plane if the mesh allows."""
    if len(vertices) == 0 or not np.isfinite(vertices).all():
        return np.zeros(0, int)
    rows, rest = [0], (vertices - vertices[0]).astype(float)
    for _ in range(3):
        rows.append(int(np.einsum("ij,ij->i", rest, rest).argmax()))
        way = rest[rows[-1]]
        rest = rest - np.outer(rest @ way, way / (way @ way + 1e-300))
    return np.unique([*rows, *np.linspace(0, len(vertices) - 1, _COUNT - 4).astype(int)])


def turn_between_markers(before: Array, after: Array) -> Array | None:
    """The rotation (3, 3), with any mirroring. None if the markers have not turned as one."""
    if len(before) == 0 or not np.isfinite(after).all():
        return None
    before, after = (each - each.mean(axis=0, dtype=float) for each in (before, after))
    linear = np.linalg.lstsq(before, after, rcond=1e-6)[0]
    left, scales, right = np.linalg.svd(linear.T)
    if abs(before @ linear - after).max() > _TOLERANCE * abs(after).max() or scales[1] <= 0:
        return None
    if scales[2] < 1e-6 * scales[0]:  # a flat mesh, which a modifier may thicken
        left[:, 2] *= np.linalg.det(left @ right)
    turn = left @ right
    return turn if abs(turn - np.eye(3)).max() > _LEAST_TURN else None
