"""The random numbers behind every drop and flake.

This is Bob Jenkins' lookup3 hash, keyed as Blender's Random Value node keys it for vectors.
It is integer arithmetic, so numpy, GLSL and that node give the same float32 values.
"""

import numpy as np

from .arrays import Array

_ROUNDS = ((2, 1, 14), (0, 2, 11), (1, 0, 25), (2, 1, 16), (0, 2, 4), (1, 0, 14), (2, 1, 24))
_START = np.uintc(0xDEADBEEF + (3 << 2) + 13)


def hashed(index: Array, seed: Array) -> Array:
    """(..., 3) in [0, 1], from whole numbers (..., 1)."""
    keys = np.broadcast_arrays(seed, index, np.arange(3))
    state = [key.astype(np.int64).astype(np.uintc) + _START for key in keys]
    for target, source, bits in _ROUNDS:
        word = state[source]
        state[target] = (state[target] ^ word) - ((word << bits) | (word >> (32 - bits)))
    return state[2].astype(np.float32) / np.float32(0xFFFFFFFF)
