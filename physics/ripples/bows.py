"""The sheet that a fast hull throws from its waterline. Its constants are fitted by eye."""

import math
from typing import NamedTuple

import numpy as np

from ..arrays import Array, dot, length, mix, saturate, smoothstep, unit
from .conditions import Conditions
from .movers import Contact
from .rims import outward_from, rim_of
from .sheets import Throw, thrown_from
from .walls import waterline

SLOWEST = 1.4  # m/s of the water that it throws
_LEAST_FROUDE = 0.35  # that speed over √(g·size), below which a hull only makes waves
_SLAMMING = 0.5  # of the speed at which a bow comes down, that adds to the speed of its spray
_SHED = 0.5, 0.1  # of the hull's speed, that spray loses along its side and at its stem
_ASIDE, _UPWARD = 0.6, 0.88  # of the speed of the throw
_CLEARING = 0.42  # m outward for each metre up, beyond the hull's flare, which covers the scatter
_WIDEST_FLARE = 1.2  # likewise. Spray under any wider overhang is not seen
_RIB_RATE = 5  # 1/s, at which the phase of the sheet's ribs grows
_RAGGED = (1, 3.5), (0.4, 1)  # m/s upward, and how ragged the sheet is then
_SHATTERING = 3  # times a crown's drops, of the same water, as the wind tears a bow's sheet
_MOST_VERTICES = 1500  # that the flare is measured from


class Bow(NamedTuple):
    """At one frame, round a hull's waterline."""

    rim: Array  # (n, 3)
    launch: Array  # (n, 3) m/s of the water that leaves it
    travel: Array  # (n, 3) m that it has moved in this frame
    slip: Array  # (3,) m/s of the whole hull through the water, in plan


def bow_of(contact: Contact, mover: int, now: Conditions) -> Bow | None:
    """None unless the waterline drives into the water fast enough somewhere."""
    solid, rows = contact.movers[mover], contact.rows(mover)
    near = np.flatnonzero(abs(contact.depth[rows]) < 2 * solid.spacing) + rows.start
    if len(near) == 0:
        return None
    # The waterline is where a plane, fitted to the waves round the hull, cuts it.
    points, level = contact.points[near], contact.level[near]
    plan = np.column_stack([points[:, :2] - points[0, :2], np.ones(len(near))])
    tilt = np.linalg.lstsq(plan, level, rcond=1e-3)[0]
    vertices, triangles = solid.mesh()
    heights = vertices[:, 2] - (vertices[:, :2] - points[0, :2]) @ tilt[:2] - tilt[2]
    cut = waterline(vertices, triangles, heights)
    rim = rim_of(cut, 0)
    if rim is None:
        return None
    # Between its points, the rim would cut the corner at a sharp stem.
    outward = outward_from(rim)
    beyond = (outward @ (cut.reshape(-1, 3) - rim[0]).T).max(axis=1) - dot(outward, rim - rim[0])
    rim += outward * np.clip(1.5 * beyond, 0, 0.05 * solid.size)[:, None]
    rim[:, 2] = (rim[:, :2] - points[0, :2]) @ tilt[:2] + tilt[2]
    offsets = points - rim[0]
    nearest = near[np.argmin(dot(offsets, offsets) - 2 * (rim - rim[0]) @ offsets.T, axis=1)]
    slip, own = contact.slip[nearest], contact.velocity[nearest]
    ahead = np.maximum(dot(slip, outward), 0)
    thrown = np.sqrt(ahead * length(slip)) + _SLAMMING * np.maximum(-slip[:, 2], 0) * (ahead > 0)
    slowest = max(SLOWEST, _LEAST_FROUDE * math.sqrt(now.gravity * solid.size))
    thrown *= smoothstep(2 * thrown / slowest - 1.4)  # so that the sheet tapers to nothing
    # A sharp stem cuts the water, and throws next to none ahead.
    thrown *= saturate(0.7 + 0.8 * dot(np.roll(outward, 1, axis=0), np.roll(outward, -1, axis=0)))
    if not thrown.any():
        return None
    # It keeps much of the hull's speed, and so curls aside and falls behind.
    heading = unit(slip * [1, 1, 0])
    facing = dot(outward, heading)[:, None]
    launch = own - slip * mix(*_SHED, facing)
    launch += (outward - heading * facing) * (_ASIDE * thrown)[:, None]
    launch[:, 2] = _UPWARD * thrown
    # It leaves along the hull's flare at the least, and so stays outside the hull.
    lean = flare_of(vertices, heights, rim, outward, 2 * launch[:, 2].max() ** 2 / now.gravity)
    launch[:, 2] /= np.hypot(1, lean * (0.3 + 1.2 * facing[:, 0] ** 2))
    lacking = (1.15 * lean + _CLEARING) * launch[:, 2] - dot(launch - own, outward)
    launch += outward * (np.maximum(lacking, 0) * (thrown > 0))[:, None]
    return Bow(
        rim, launch, own * [now.frame_time, now.frame_time, 0], slip.mean(axis=0) * [1, 1, 0]
    )


def flare_of(vertices: Array, heights: Array, rim: Array, outward: Array, reach: float) -> Array:
    """m that a solid leans out over each point of its rim in a metre, up to a height of `reach`."""
    rows = np.flatnonzero(heights > 0.05 * reach)
    rows = rows[:: len(rows) // _MOST_VERTICES + 1]
    out = outward @ (vertices[rows] - rim[0]).T - dot(outward, rim - rim[0])[:, None]
    return np.minimum((out / heights[rows]).max(axis=1, initial=0), _WIDEST_FLARE)


def sheet_of(bow: Bow, last: Bow | None, size: float, now: Conditions) -> Array:
    """One frame's pieces, which join those of the frame before."""
    last = last or bow._replace(rim=bow.rim - bow.travel)
    throw = Throw(now.frame_time, now.frame_time, 0, size, math.inf)
    rims, launches = np.array([last.rim, bow.rim]), np.array([last.launch, bow.launch])
    pieces = thrown_from(rims, launches, throw, now)
    pieces["rib_drift"] = now.frame_time * _RIB_RATE
    pieces["rib_phase"] = now.time * _RIB_RATE % (20 * math.pi)
    rise = launches[:, :, 2].max(axis=0)
    pieces["ragged"] = np.interp(rise.max(), *_RAGGED)
    pieces["drops"] *= _SHATTERING * pieces["ragged"] ** 2
    pieces["drop_radius"] /= _SHATTERING**0.5
    pieces["dots"] *= _SHATTERING  # which keeps its volume
    pieces["tear_time"] *= 1.5  # as it runs along the hull
    return pieces[np.maximum(rise, np.roll(rise, -1)) > 0]
