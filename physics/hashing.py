"""The random numbers of formulas, for code that works on arrays."""

import numpy as np

from ..formula.hashing import hashed
from .arrays import Array


def random_vector(index: Array, seed: Array | int) -> Array:
    """Three numbers in [0, 1] for each index: shape (n, 3)."""
    return hashed(index[:, None], np.asarray(seed)[..., None])
