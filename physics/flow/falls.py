"""Finds where a flow leaves the ground, and where it comes down.

The solver takes the water down a cliff itself, so none is lost. What is found here shows the fall,
and whitens the pool under it.
"""

from enum import IntEnum

import numpy as np

from ..arrays import Array, clamp
from ..impacts import IMPACT, ImpactKind
from ..water.query import Water
from .bed import AXES
from .solver import WET, Flow
from .step import SHUT

MAX_LIPS = 6000  # stretches, each a cell wide. Past that the strongest are kept
_STEEP = 1.2  # the slope from which water leaves the ground
_LOWEST = 2.0  # cells: the least drop that is a fall
_FARTHEST = 40  # cells from a lip to the foot of its cliff
_MOST_IMPACTS = 24  # a frame, in another water
_POOL_RADIUS = 0.55  # m that a fall of 1 m churns round it. It goes by the root. By eye
# Shares of that radius, at which its power is put in: a spiral that is densest in the middle.
_TURNS = np.arange(48)
_SPIRAL = (_TURNS / len(_TURNS)) ** 1.3 * np.array([np.cos(2.4 * _TURNS), np.sin(2.4 * _TURNS)])
# A little comes up again further out, as boils and bubbles. By eye.
_SPREAD = np.hstack([_SPIRAL, 4.5 * _SPIRAL])
_SHARES = np.repeat([0.98, 0.02], len(_TURNS)) / len(_TURNS)


class Fall(IntEnum):
    X, Y, Z = 0, 1, 2  # of the surface at the lip
    U, V = 3, 4  # m/s
    WIDTH, DEPTH, DROP = 5, 6, 7  # m
    FOAM = 8  # at the lip


def velocity_of(flow: Flow) -> tuple[Array, Array]:
    """At each cell's centre: its flux over its depth, but no faster than through its faces."""
    grids, found = flow.grids, []
    for name, (axis, (x, y)) in zip("uv", AXES.items(), strict=True):
        flux, speed = grids[f"q{axis}"], abs(grids[name])
        flux, speed = (
            flux + flow.lattice.beside(flux, -x, -y),
            np.maximum(speed, flow.lattice.beside(speed, -x, -y)),
        )
        found.append(clamp(flux / (2 * np.maximum(grids["depth"], WET)), -speed, speed))
    return found[0], found[1]


def find(flow: Flow, gravity: float) -> Array:
    """(n, len(Fall))"""
    lattice, grids, cell = flow.lattice, flow.grids, flow.cell
    depth, found = grids["depth"], []
    for axis, step in AXES.items():
        flux, over = grids[f"q{axis}"], depth - grids[f"near_{axis}"]
        beyond = lattice.beside(depth, *step) - grids[f"far_{axis}"]
        is_steep = np.where(flux > 0, beyond, over) < -_STEEP * cell
        faces = np.flatnonzero(is_steep & (np.maximum(over, beyond) > WET) & (flux != 0))
        sign, ways = np.sign(flux[faces]).astype(int), np.array(step)[:, None]
        upper = lattice.cells[:, faces] + ways * (sign < 0)
        found.append((upper, ways * sign, np.maximum(over, beyond)[faces], abs(flux[faces])))
    upper, way, thickness, flux = (
        np.concatenate(each, axis=-1) for each in zip(*found, strict=True)
    )
    if len(flux) == 0:
        return np.empty((0, len(Fall)))
    top, under = lattice.index_of(upper), lattice.index_of(upper + way)
    # What is poured on a cliff from above is no lip. Nor does a fall past the ground's edge show.
    is_cliff = np.zeros(lattice.size, bool)
    is_cliff[top] = True
    poured = np.bincount(under, flux, lattice.size)[top]
    is_lip = (poured < flux / 2) & ~flow.bed.is_void[under] & ~flow.has_left[top]
    rows = np.flatnonzero(is_lip)[np.argsort(-flux[is_lip])[:MAX_LIPS]]
    rows.sort()
    upper, way, thickness, flux, top = (e[..., rows] for e in (upper, way, thickness, flux, top))
    # It leaves between the way that it came and the way over the face, which evens out a stair.
    heading = np.array([each[top] for each in velocity_of(flow)]) + 0.05 * way
    heading /= np.hypot(*heading) + 1e-9
    facing = (heading * way).sum(axis=0).clip(0.2, 1)
    speed = np.maximum(flux / facing / thickness, np.sqrt(gravity * thickness) / 2)
    place, level = upper + 0.5 + 0.5 * way, flow.bed.height + depth
    ahead = place[:, :, None] + heading[:, :, None] * (np.arange(_FARTHEST) + 0.5)
    passed = lattice.index_of(np.floor(ahead).astype(int).reshape(2, -1)).reshape(-1, _FARTHEST)
    is_foot = ~is_cliff[passed] & (level[passed] < level[top, None] - _STEEP * cell)
    reach = is_foot.argmax(axis=1)
    foot = level[passed[np.arange(len(top)), reach]]
    drop = (level[top] - foot) * (is_foot.any(axis=1) & (foot > -SHUT / 2))
    speed = np.maximum(speed, reach * cell / np.sqrt(2 * drop.clip(cell) / gravity))
    pool = place + heading * (speed * np.sqrt(2 * drop.clip(0) / gravity) / cell)
    pool = lattice.index_of(np.floor(pool).astype(int))
    is_in_a_pool = (depth[pool] > WET) & (abs(level[pool] - foot) < drop / 2)
    drop = np.where(is_in_a_pool, level[top] - level[pool], drop)
    columns = *(place * cell), level[top], *(heading * speed), facing * cell, flux / facing / speed
    lips = np.column_stack([*columns, drop, grids["foam"][top]])
    return lips[drop - thickness > _LOWEST * cell]


def landings(lips: Array, gravity: float) -> tuple[Array, Array]:
    """Where each comes down (3, n), and its flow in m³/s."""
    x, y, z, u, v, width, depth, drop, _ = lips.T
    seconds = np.sqrt(2 * drop / gravity)
    return np.array([x + u * seconds, y + v * seconds, z - drop]), np.hypot(u, v) * width * depth


def impacts_in(lips: Array, other: Water, gravity: float, seconds: float) -> Array:
    """Of those that come down in another water, over so long. A few stand for all."""
    place, discharge = landings(lips, gravity)
    level = other.sample((place - [[0], [0], [1e-3]]).astype(np.float32)).height
    rows = np.flatnonzero(abs(level - place[2]) < lips[:, Fall.DROP] / 4)
    chosen = rows[:: len(rows) // _MOST_IMPACTS + 1]
    impacts, lip = np.zeros(len(chosen), IMPACT), lips[chosen].T
    impacts["kind"], impacts["place"], impacts["normal"] = (
        ImpactKind.JET,
        place.T[chosen],
        (0, 0, 1),
    )
    falling = -np.sqrt(2 * gravity * lip[Fall.DROP])
    impacts["velocity"] = np.column_stack([lip[Fall.U], lip[Fall.V], falling])
    impacts["volume"] = discharge[rows].sum() * seconds / max(len(chosen), 1)
    return impacts


def plunge(flow: Flow, lips: Array, gravity: float) -> Array:
    """The grid of that name in churning.py."""
    (place, discharge), drop = landings(lips, gravity), lips[:, Fall.DROP]
    spots = place[:2, :, None] + _SPREAD[:, None] * (_POOL_RADIUS * np.sqrt(drop))[:, None]
    cells = flow.lattice.index_of(np.floor(spots.reshape(2, -1) / flow.cell).astype(int))
    power = np.outer(discharge * gravity * drop / flow.cell**2, _SHARES).ravel()
    is_below = flow.bed.height[cells] < (place[2] + drop / 2).repeat(len(_SHARES))
    return np.bincount(cells, power * is_below, flow.lattice.size)
