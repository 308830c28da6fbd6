"""How many drops of each size rain has: 8000·exp(−Λ·D) in each m³ and mm of diameter.

Λ is 4.1·R^−0.21 for each mm, at R mm an hour (Marshall and Palmer 1948).
"""

import numpy as np

from .. import drops
from ..arrays import Array

_DROPS = 8000  # in each m³ and mm, at a diameter of zero
_FINEST = 0.5  # mm; smaller drops are drizzle, and do not show
MM_AN_HOUR = 1 / 3.6e6  # m/s


def drawn(rainfall: Array, count: Array, half_size: Array) -> dict[str, Array]:
    """The snow settings that show only a cube's largest drops, `count` in the heaviest rain.

    Each argument has a row for each frame. `share` is how many of that count fall.
    """
    slope = _slope(rainfall)
    all_sizes = _DROPS / slope * (2 * half_size) ** 3
    smallest = max((np.log(all_sizes / np.maximum(count, 1)) / slope).max(), _FINEST)
    falling = all_sizes * np.exp(-slope * smallest)
    # Above any size they average 1/Λ more. weather.py's sizes then start at the smallest too.
    mean = smallest + 1 / slope
    sizes = smallest - np.log((np.arange(16) + 0.5) / 16) / slope[:, None]
    return {
        "share": np.minimum(falling / np.maximum(count, 1), 1),
        "size": mean / 1000,
        "size_variation": 1 / (0.8 * slope * mean),
        "fall_speed": drops.rain_speed(sizes / 1000).mean(axis=1),
    }


def extinction(rainfall: Array) -> Array:
    """The share of light lost in each metre: twice the cross-sections of all the drops."""
    return np.pi * _DROPS * 1e-6 / _slope(rainfall) ** 3


def _slope(rainfall: Array) -> Array:
    """Λ, in 1/mm."""
    return 4.1 * np.maximum(rainfall, 1e-6) ** -0.21
