"""The path of water, as a closed form of its age.

A whole stream hardly feels the air, so the path is a parabola up to the breakup. From there,
under any drag along the velocity, it is x + wind·t + (v − wind)·A(t) + g·B(t), where A and B are
scalars. They take the form that linear drag gives them, with exp(−z) replaced by 1/(1 + z + z²/2)
so that no drag is exactly the parabola. Each has its own rate, fitted to quadratic drag.
"""

import numpy as np

from ..arrays import Array, dot, length, mix

_FIT_STEPS = 8
_SHORTEST_FIT = 0.7  # s


def coast(rate: Array | float, time: Array) -> tuple[Array, Array]:
    """A(t) and its derivative."""
    z = rate * time
    q = 1 + z + z * z / 2
    return time * (1 + z / 2) / q, (1 + z) / (q * q)


def fall(rate: Array | float, time: Array) -> tuple[Array, Array]:
    """B(t) and its derivative."""
    z = rate * time
    q = 1 + z + z * z / 2
    return time * time * (1 + z) / (2 * q), time * (1 + z * (2 + z * (1 + z / 4))) / (q * q)


def along_arc(
    packets: Array, age: Array, share: Array | float = 0.5, stray: Array | float = 0
) -> tuple[Array, Array]:
    """Position and velocity, for ages (n,) or (k, n).

    `share` picks the water within each packet, and `stray` is velocity gained at the breakup.
    """
    share = np.asarray(share)[..., None]
    launch = mix(packets["velocity"], packets["velocity_end"], share)
    gravity, wind = packets["gravity"], packets["wind"]
    whole = np.minimum(age, packets["breakup"])
    broken = age - whole
    a, da = (value[..., None] for value in coast(packets["drag_launch"], broken))
    b, db = (value[..., None] for value in fall(packets["drag_fall"], broken))
    whole, broken = whole[..., None], broken[..., None]
    through_air = launch + gravity * whole + stray * (broken > 0) - wind
    start = mix(packets["origin"], packets["origin_end"], share)
    start = start + (launch + gravity * whole / 2) * whole
    position = start + wind * broken + through_air * a + gravity * b
    return position, wind + through_air * da + gravity * db


def fit_drag(velocity: Array, gravity: Array, drag: Array) -> tuple[Array, Array]:
    """The rates of A and B that match dv/dt = g − drag·|v|·v about when it is back at its height.

    `velocity` (n, 3) is through the air, at the breakup.
    """
    pull = max(float(length(gravity)), 1e-6)
    rising = np.maximum(-velocity @ gravity / pull, 0)
    terminal = np.sqrt(pull / np.maximum(drag, 1e-9))
    time = np.clip(2.2 * terminal / pull * np.arctan(rising / terminal), _SHORTEST_FIT, 8)

    # Half a kick of gravity, an exact glide under drag, and the other half (Strang splitting).
    step = time / _FIT_STEPS
    vv, vg, gg = dot(velocity, velocity), 2 * velocity @ gravity, gravity @ gravity
    a, b, da, db = np.zeros_like(time), np.zeros_like(time), np.ones_like(time), step / 2
    for _ in range(_FIT_STEPS):
        speed = np.sqrt(np.maximum(da * (da * vv + db * vg) + db * db * gg, 0))
        loss = drag * speed * step + 1e-12
        glide = step * np.log1p(loss) / loss
        a, b = a + da * glide, b + db * glide
        da, db = da / (1 + loss), db / (1 + loss) + step

    # Each is a quadratic in z.
    a, b = np.minimum(a / time, 1), np.minimum(2 * b / time**2, 1)
    launch = (0.5 - a + np.sqrt(0.25 + a - a * a)) / a
    falling = (1 - b + np.sqrt(1 - b * b)) / b
    return launch / time * (drag > 0), falling / time * (drag > 0)
