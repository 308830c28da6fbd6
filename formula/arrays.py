"""The type of a numpy array, and the vector arithmetic that physics shares with formulas."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]  # type: ignore[explicit-any]


def dot(a: Array, b: Array) -> Array:
    return np.einsum("...i,...i->...", a, b)


def length(vectors: Array) -> Array:
    return np.sqrt(dot(vectors, vectors))


def unit(vectors: Array) -> Array:
    """Zero vectors stay zero."""
    return vectors / np.maximum(length(vectors), 1e-30)[..., None]
