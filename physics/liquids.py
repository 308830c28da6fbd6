"""A liquid is a row of numbers that mix by volume. Those of plain water are all 0.

Its colour follows Kubelka and Munk's (1931) two fluxes, in which absorption and scattering add up.
So a little milk clouds coffee, and a little wine tints water.
"""

from collections.abc import Sequence
from enum import IntEnum

import numpy as np

from ..formula.functions import formula
from ..formula.maths import exp, sqrt
from ..formula.values import Scalar, Vector, vector
from .arrays import Array
from .water.optics import SECCHI

WATER_VISCOSITY = 0.001  # Pa·s, at 20 °C
_FAINT = 1.0  # m of clarity, from which water is too clear for a stream of it to show a colour
_THIN, _THICK = 0.002, 0.05  # Pa·s, between which a liquid ceases to make spray. By eye


class Liquid(IntEnum):
    RED, GREEN, BLUE = 0, 1, 2  # absorbed, in 1/m
    SCATTERED = 3  # 1/m
    THICKNESS = 4  # ln of its viscosity over water's, which mixes by volume (Arrhenius 1887)
    FIZZ = 5  # 1 is a fresh cola
    HEAD = 6  # how well its foam lasts. 1 is a lager


PLAIN = np.zeros(len(Liquid))


def liquid_from(
    is_water: bool,
    color: Sequence[float],
    clarity: float,
    viscosity: float,
    fizz: float,
    head: float,
) -> Array:
    """`color` is where it is too deep to see through, and `clarity` the depth of that, in m."""
    returned = np.clip(color, 1e-4, 0.995)
    ratio = (1 - returned) ** 2 / (2 * returned)  # of absorption to scattering
    scattered = SECCHI / clarity / np.sqrt(ratio * (ratio + 2)).min()
    scattered *= not (is_water and clarity >= _FAINT)
    thickness = max(round(float(np.log(viscosity / WATER_VISCOSITY)), 4), 0)
    return np.array([*(ratio * scattered), scattered, thickness, fizz, head])


def blend(volumes: Array, liquids: Array) -> Array:
    """The mixture of `liquids` (n, 7). It is plain water if there is none of any."""
    total = volumes.sum()
    return np.asarray(volumes @ liquids / total) if total > 0 else PLAIN


def sprayed_share(viscosity: float) -> float:
    """Of the splash and mist that water would make."""
    return float(np.clip(np.log(_THICK / viscosity) / np.log(_THICK / _THIN), 0, 1))


@formula
def deep_colour(absorbed: Vector, scattered: Scalar) -> Vector:
    """The share of the light that comes back from a layer too thick to see through."""
    ratio = absorbed / (scattered + 1e-6)
    return 1 / (1 + ratio + vector(*map(sqrt, ratio * (ratio + 2))))


@formula
def passed_through(absorbed: Vector, path: Scalar) -> Vector:
    """The share of the light that is left after so many metres."""
    return vector(*map(exp, absorbed * -path))


@formula
def cloudiness(scattered: Scalar, path: Scalar) -> Scalar:
    """The share of the light that a layer so many metres thick sends back, if none is absorbed."""
    return scattered * path / (1 + scattered * path)
