"""The impacts that a jet's packets make."""

import numpy as np

from ..arrays import Array
from ..drops import WATER_DENSITY
from ..impacts import IMPACT, ImpactKind
from .arc import along_arc
from .packets import launch_time, select


def impacts_between(
    packets: Array, since: float, until: float, source: int, liquid: Array
) -> Array:
    """Of those that land after one time and by another."""
    time = launch_time(packets) + packets["flight"]
    has_landed = (time > since) & (time <= until) & (packets["end"] > since)
    index = np.flatnonzero(has_landed & (packets["target"] > 0))
    # In an order that does not depend on how the pool came to hold them.
    index = index[np.lexsort((packets["strand"][index], packets["order"][index]))]
    landed, impacts = select(packets, index), np.empty(len(index), IMPACT)
    impacts["time"], impacts["place"] = time[index], landed["hit_point"]
    impacts["velocity"] = along_arc(landed, landed["flight"])[1]
    impacts["volume"] = landed["mass"].astype(float) / WATER_DENSITY
    impacts["kind"], impacts["source"], impacts["target"] = ImpactKind.JET, source, landed["target"]
    impacts["normal"], impacts["surface_velocity"] = landed["hit_normal"], landed["hit_velocity"]
    impacts["spread"] = landed["scatter"] * np.maximum(landed["flight"] - landed["breakup"], 0)
    impacts["splash"], impacts["liquid"] = landed["splash"], liquid
    return impacts
