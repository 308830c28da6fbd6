"""Measured facts about drops and flakes. Lengths are in metres."""

import numpy as np

from .arrays import Array

WATER_DENSITY = 1000.0  # kg/m³
_SURFACE_TENSION = 0.072  # N/m
CAPILLARITY = _SURFACE_TENSION / WATER_DENSITY  # m³/s²
_VISCOSITY = 1e-6  # m²/s
EARTH_GRAVITY = 9.81  # m/s²
# Terminal speeds of rain in m/s, by diameter in mm (Gunn and Kinzer 1949).
_RAIN_DIAMETERS = np.array([0, 0.5, 1, 2, 3, 4, 5])
_RAIN_SPEEDS = np.array([0, 2.06, 4.03, 6.49, 8.06, 8.83, 9.09])
DROP_OVER_STREAM = 1.9  # ratio of their diameters, in the Rayleigh–Plateau instability
_LARGEST_WHOLE_NOZZLE = 0.005  # m. The drops of a wider one shatter. Fitted by eye


def rain_speed(diameter: Array) -> Array:
    return np.interp(diameter * 1000, _RAIN_DIAMETERS, _RAIN_SPEEDS)


def snow_speed(diameter: Array) -> Array:
    """m/s, of clumps of dendrites (Locatelli and Hobbs 1974)."""
    return 0.8 * (diameter * 1000) ** 0.16


def drag_constant(diameter: Array) -> Array:
    """c in dv/dt = −c·v², in 1/m. Past the largest raindrop, c ∝ 1/d, as for a rigid sphere."""
    oversize = np.maximum(diameter * 1000 / _RAIN_DIAMETERS[-1], 1)
    return EARTH_GRAVITY / (np.maximum(rain_speed(diameter), 0.1) ** 2 * oversize)


def breakup_length(diameter: Array, speed: Array) -> Array:
    """How far a turbulent stream stays whole (Grant and Middleman 1966)."""
    weber = WATER_DENSITY * speed**2 * diameter / _SURFACE_TENSION
    return np.asarray(8.5 * diameter * weber**0.32)


def main_drop_size(diameter: Array) -> Array:
    """The diameter of the drops that a stream pinches into. Those of a thick one shatter again."""
    unshattered = np.minimum(diameter, (diameter * _LARGEST_WHOLE_NOZZLE) ** 0.5)
    return np.asarray(DROP_OVER_STREAM * unshattered)


def sheet_radius(flow: Array) -> Array:
    """How far a stream of so many m³/s spreads over a plate as a thin sheet, before it jumps.

    Surface tension sets it, so it holds on a wall too (Bhagat et al. 2018, J. Fluid Mech. 851).
    """
    return 0.277 * (flow**3 / (_VISCOSITY * CAPILLARITY)) ** 0.25
