"""The momentum that water hands to what it hits."""

import numpy as np

from ..arrays import Array, cross, dot
from .arc import along_arc
from .packets import launch_time, select

_GRIP = 0.15  # share of its momentum along a surface that water leaves there


def landed_between(packets: Array, since: float, until: float) -> Array:
    time = launch_time(packets) + packets["flight"]
    landed = (time > since) & (time <= until) & (packets["target"] > 0) & (packets["end"] > since)
    return select(packets, np.flatnonzero(landed))


def impulse_on(packets: Array, origin: Array, mass: float) -> Array:
    """Linear impulse, then angular about `origin`, in world axes: (6,)."""
    relative = along_arc(packets, packets["flight"])[1] - packets["hit_velocity"]
    head_on = packets["hit_normal"] * np.minimum(dot(relative, packets["hit_normal"]), 0)[:, None]
    # As in any inelastic collision, a light body ends up no faster than the water.
    reduced = packets["mass"] * mass / (mass + packets["mass"].sum())
    impulses = reduced[:, None] * (head_on + _GRIP * (relative - head_on))
    return np.hstack([impulses, cross(packets["hit_point"] - origin, impulses)]).sum(axis=0)
