"""Measured facts about drops and flakes. Lengths are in metres."""

import numpy as np

from .arrays import Array

WATER_DENSITY = 1000.0  # kg/m³
_SURFACE_TENSION = 0.072  # N/m
CAPILLARITY = _SURFACE_TENSION / WATER_DENSITY  # m³/s²
_VISCOSITY = 1e-6  # m²/s
_EARTH_GRAVITY = 9.81
# Terminal speeds of rain in m/s, by diameter in mm (Gunn and Kinzer 1949).
_RAIN_DIAMETERS = np.array([0, 0.5, 1, 2, 3, 4, 5])
_RAIN_SPEEDS = np.array([0, 2.06, 4.03, 6.49, 8.06, 8.83, 9.09])
_LARGEST_WHOLE_NOZZLE = 0.005


def rain_speed(diameter: Array) -> Array:
    return np.interp(diameter * 1000, _RAIN_DIAMETERS, _RAIN_SPEEDS)


def snow_speed(diameter: Array) -> Array:
    return 0.8 * (diameter * 1000) ** 0.16


def drag_constant(diameter: Array) -> Array:
    """c in dv/dt = −c·v², in 1/m. Past the largest raindrop, it falls as a rigid sphere's does."""
    oversize = np.maximum(diameter * 1000 / _RAIN_DIAMETERS[-1], 1)
    return _EARTH_GRAVITY / (np.maximum(rain_speed(diameter), 0.1) ** 2 * oversize)


def breakup_length(diameter: Array, speed: Array) -> Array:
    """How far a turbulent stream stays whole: 8.5·d·We^0.32."""
    weber = WATER_DENSITY * speed**2 * diameter / _SURFACE_TENSION
    return np.asarray(8.5 * diameter * weber**0.32)


def main_drop_size(diameter: Array) -> Array:
    """A stream pinches into drops of 1.9 diameters. Those of a thick one shatter again."""
    return np.asarray(1.9 * np.minimum(diameter, (diameter * _LARGEST_WHOLE_NOZZLE) ** 0.5))


def sheet_radius(flow: Array) -> Array:
    """How far a stream of so many m³/s spreads over a plate as a thin sheet, before it jumps.

    Surface tension sets it, so it holds on a wall too (Bhagat et al. 2018, J. Fluid Mech. 851).
    """
    return 0.277 * (flow**3 / (_VISCOSITY * CAPILLARITY)) ** 0.25
