"""How water takes light."""

from collections.abc import Sequence

PURE = (0.34, 0.057, 0.009)  # of red, green and blue, absorbed a metre (Pope and Fry 1997)
SECCHI = 1.7  # light lost a metre, times the depth at which a white disc is lost to sight
PUREST = 80  # m: that depth in water that holds nothing
COLOR, CLARITY = (0.015, 0.16, 0.24), 8  # of new water: a clear coast


def object_color(color: Sequence[float], clarity: float) -> list[float]:
    """1 / (1 + a), where a is what is absorbed a metre beyond what pure water takes."""
    turbidity = max(SECCHI / clarity - SECCHI / PUREST, 0)
    return [1 / (1 + (1 - 0.85 * each) * turbidity) for each in color]
