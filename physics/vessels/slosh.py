"""The two lowest modes in which a surface rocks, along each of its two main axes.

Each mode is the normal of a plane, and swings as a pendulum does about the direction that the
liquid feels as up (Abramson 1966, NASA SP-106).
"""

import numpy as np

from ...formula.functions import Uniform, formula
from ...formula.maths import dot, minimum
from ...formula.values import Scalar, Vector
from ..arrays import Array, length, unit
from ..drops import CAPILLARITY
from .interior import Section

# Each mode's wavenumber, times the standard deviation of the surface along it. A circle has 0.92
# and 2.67, and a rectangle 0.91 and 2.72.
_WAVENUMBERS = np.array([[0.915], [2.69]])
_DAMPING = 0.03  # of the critical, by the contact line of a glass. By eye
_BREAKING = 0.5  # more, for each squared radian of the swing. By eye
_BENDS = np.array([-0.6, 0.9])  # of each mode's slope, into the cubic of `slosh_height`
_STEEPEST = 0.9  # slope
_AT_REST = 2e-4  # rad


class Slosh:
    def __init__(self, up: Array) -> None:
        self.up = up  # as the liquid feels it
        self._normals, self._rates = np.tile(up, (2, 1)), np.zeros((2, 3))

    @property
    def normal(self) -> Array:
        """Of the mean surface. A vessel that is flung over passes through none."""
        return unit(self._normals[0]) if length(self._normals[0]) > 0.05 else self.up

    @property
    def turning(self) -> Array:
        """How fast that changes, in 1/s."""
        return np.asarray(self._rates[0])

    @property
    def is_at_rest(self) -> bool:
        return not self._rates.any()

    def shape(self) -> tuple[Array, Array]:
        """The `slope` and `bend` of `slosh_height`, in the world."""
        normal, slopes = self.normal, self.up - self._normals
        slopes = slopes - np.outer(slopes @ normal, normal)
        slopes *= _STEEPEST / np.maximum(length(slopes), _STEEPEST)[:, None]
        return slopes[0], _BENDS @ slopes

    def tune(self, section: Section, volume: float, felt: Array, viscosity: float) -> None:
        """`felt` is gravity less the vessel's acceleration, and `viscosity` is in m²/s."""
        gravity = float(length(felt))
        self.up = -felt / gravity if gravity > 0.05 else self.up
        variances, self._axes = np.linalg.eigh(section.spread)
        deviations = np.sqrt(np.maximum(variances[[1, 1, 2]], 1e-8))  # the least is the normal's
        k, depth = _WAVENUMBERS / deviations, max(volume / section.area, 0.1 * deviations[1])
        self._pace = np.sqrt((gravity * k + CAPILLARITY * k**3) * np.tanh(k * depth))
        by_walls = np.sqrt(viscosity / self._pace) * (0.5 / deviations + 0.3 / depth)
        self._damping = _DAMPING + by_walls

    def advance(self, seconds: float) -> None:
        """Exact for a step of any length."""
        swing = self._normals - self.up
        if abs(swing).max() < _AT_REST and abs(self._rates / self._pace).max() < _AT_REST:
            self._normals[:], self._rates[:] = self.up, 0
            return
        damping = np.minimum(self._damping + _BREAKING * length(swing)[:, None] ** 2, 0.95)
        decay, pace = damping * self._pace, self._pace * np.sqrt(1 - damping**2)
        place, rate = swing @ self._axes, self._rates @ self._axes
        cos, sin, left = np.cos(pace * seconds), np.sin(pace * seconds), np.exp(-decay * seconds)
        moved = place * cos + (rate + decay * place) / pace * sin
        rate = rate * cos - (decay * rate + self._pace**2 * place) / pace * sin
        self._normals, self._rates = (
            self.up + left * moved @ self._axes.T,
            left * rate @ self._axes.T,
        )


@formula
def slosh_height(
    offset: Vector, slope: Uniform[Vector], bend: Uniform[Vector], radius: Uniform[Scalar]
) -> Scalar:
    """Over the mean plane, at an offset within it. Over a circle it adds no volume and no tilt.

    The cubic makes the modes' own shapes of their planes. The square sharpens the crest at the
    wall and flattens the trough, as in a steep standing wave.
    """
    rim = minimum(dot(offset, offset) / radius**2, 1.3)
    crest = dot(slope, offset) ** 2 / radius - dot(slope, slope) * radius / 4
    return dot(bend, offset) * (rim - 2 / 3) + 1.1 * crest
