"""The bed that Add River cuts, and the flow that fills it."""

import math

from ...formula.functions import formula
from ...formula.maths import maximum, minimum
from ...formula.values import Scalar

FREEBOARD = 0.55  # of its depth, by which the lower bank stands over the water
LEAST_SLOPE = 0.003  # that it is given on level ground, which is a lowland stream's
STEEPEST_REACH = 0.06  # slope. What is steeper is a fall, and does not set the flow
AREA = 0.75  # of width × depth
_CONVEYANCE = 0.656  # ∫(1 − s³)^(5/3) ds, from 0 to 1
# Steep streams build steps and pools until their flow is no more than critical (Grant 1997).
_FROUDE = 0.85


@formula
def bank_height(aside: Scalar) -> Scalar:
    """In depths over the middle of the bed. `aside` is 0 there, and 1 at the waterline."""
    within = minimum(aside, 1)
    return within * within * within + 3 * maximum(aside - 1, 0)


def discharge(width: float, depth: float, slope: float, roughness: float, gravity: float) -> float:
    """m³/s that fill it, by Manning's formula."""
    by_friction = _CONVEYANCE * width * depth ** (5 / 3) * math.sqrt(slope) / max(roughness, 1e-6)
    return min(by_friction, _critical(width, depth, gravity))


def roughness_for(width: float, depth: float, slope: float, gravity: float) -> float:
    """The least Manning's n at which that flow is as deep as the bed."""
    return discharge(width, depth, slope, 1, math.inf) / _critical(width, depth, gravity)


def _critical(width: float, depth: float, gravity: float) -> float:
    return _FROUDE * AREA * width * depth * math.sqrt(gravity * AREA * depth)
