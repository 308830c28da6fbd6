"""Row-wise vector arithmetic. The last axis holds x, y and z."""

from typing import cast

import numpy as np

from ..formula.arrays import Array
from ..formula.arrays import dot as dot
from ..formula.arrays import length as length
from ..formula.arrays import unit as unit


def cross(a: Array, b: Array) -> Array:
    """As np.cross, which takes several times as long on a few rows."""
    return a.take(_NEXT, -1) * b.take(_LAST, -1) - a.take(_LAST, -1) * b.take(_NEXT, -1)


def beside(*blocks: Array) -> Array:
    """As np.hstack, for the same reason."""
    return np.concatenate(blocks, axis=1)


def joined(*records: Array) -> Array:
    """As np.concatenate, which is slow to find that structured arrays have the same type."""
    return np.concatenate([each.view(np.uint8) for each in records]).view(records[0].dtype)


def clamp(values: Array, low: Array | float, high: Array | float) -> Array:
    """As np.clip, for the same reason."""
    return np.minimum(np.maximum(values, low), high)


def mix(a: Array | float, b: Array | float, share: Array | float) -> Array:
    return cast(Array, a + (b - a) * share)


def saturate(values: Array) -> Array:
    return clamp(values, 0, 1)


def smoothstep(values: Array) -> Array:
    values = saturate(values)
    return values * values * (3 - 2 * values)


def transform(matrix: Array, points: Array) -> Array:
    return points @ matrix[:3, :3].T + matrix[:3, 3]


def expand(counts: Array) -> tuple[Array, Array]:
    """Gives item i `counts[i]` rows. Returns each row's item, and its rank within that item."""
    owner = np.repeat(np.arange(len(counts)), counts)
    return owner, np.arange(len(owner)) - (np.cumsum(counts) - counts)[owner]


_NEXT = np.array([1, 2, 0])
_LAST = np.array([2, 0, 1])
EVEN_STEPS = np.array([0.8191725134, 0.6710436067, 0.5497004779])  # which fill a cube evenly
