"""What a cast of rays gives back."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .arrays import Array

MISS, SOLID, WATER = 0, 1, 2  # the kinds of hit


@dataclass(frozen=True)
class Hits:
    """The first hit on each of n paths."""

    along: Array  # (n,) segment index plus the share of that segment; inf for a miss
    normal: Array  # (n, 3) unit, facing either way
    velocity: Array  # (n, 3) of the surface
    kind: Array  # (n,)
    target: Array  # (n,) names the collider to whoever cast the rays

    @classmethod
    def none(cls, count: int) -> "Hits":
        vectors, scalars = np.zeros((2, count, 3)), np.zeros((2, count))
        return cls(np.full(count, np.inf), vectors[0], vectors[1], scalars[0], scalars[1])


# Takes the points (n, k, 3) of n paths, and the times (n, k) at which water is there.
Cast = Callable[[Array, Array], Hits]


def cast_at_nothing(paths: Array, _times: Array) -> Hits:
    return Hits.none(len(paths))
