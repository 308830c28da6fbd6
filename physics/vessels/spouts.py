"""Finds the tips of spouts.

A lining ends in a level lid, where it would first spill. A teapot's has one piece of that lid in
its body and one in its spout. From each, the walls are followed up to where they end.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..arrays import Array, cross, length, unit
from ..meshes.surface import normals

_SPOKES = np.linspace(0, 2 * np.pi, 12, endpoint=False)  # rad, at which the wall is felt for
_STRIDE, _LAST_STRIDE = 0.4, 0.02  # radii
_REACH = 3  # radii, beyond which a wall is another one
_ACROSS = (0.35, 0.7)  # radii from the middle, at which a lid is felt for
_MOST_STRIDES = 400

# For (n, 3) starts, one direction or n, and a reach: where they meet the container, or NaN.
Rays = Callable[[Array, Array, float], Array]


class Spout(NamedTuple):
    """In the water's own space."""

    crest: Array  # (n, 3), round its tip
    axis: Array  # (3,) out of that
    area: float
    on_the_way: Array  # (2, n, 3): round its inlet, and round its piece of the lid

    def first_spill(self, rises: Array) -> Array:
        """The point that liquid must rise over to leave by it. `rises` gives a point's height."""
        lowest = (min(ring, key=rises.dot) for ring in (self.crest, *self.on_the_way))
        return np.asarray(max(lowest, key=rises.dot))


def facing_of(edges: Array) -> Array:
    """The normal of the opening within `edges` (n, 2, 3), times its area."""
    sides = edges - edges.mean(axis=(0, 1))
    return np.asarray(cross(sides[:, 0], sides[:, 1]).sum(axis=0) / 2)


def spout_of(edges: Array, to_the_tip: Array, to_the_inlet: Array) -> Spout:
    """`edges` (n, 2, 3) run anticlockwise round its piece of the lid. The rest shift those."""
    tip, inlet = edges + to_the_tip, edges + np.nan_to_num(to_the_inlet)
    facing, on_the_way = facing_of(tip), np.mean([inlet, edges], axis=2)
    return Spout(tip.mean(axis=1), unit(facing), float(length(facing)), on_the_way)


def spout_axis(ring: Array, vertices: Array, walls: Array) -> Array:
    """The way up the tube of the triangles `walls`, near a ring of its vertices."""
    middle = ring.mean(axis=0)
    is_near = length(vertices[walls[:, 0]] - middle) < 1.5 * length(ring - middle).max()
    facing = normals(vertices, walls[is_near])
    axis = np.linalg.eigh(facing.T @ facing)[1][:, 0]
    return np.asarray(axis if axis[2] > 0 else -axis)


def end_of_the_walls(ring: Array, axis: Array, back: float, rays: Rays) -> Array:
    """Where each point of a level ring comes to, or NaN if the walls close over it.

    The search starts `back` radii behind it. A ring whose walls do not go on stays where it is.
    """
    spokes = ring - ring.mean(axis=0)
    spokes -= np.outer(spokes @ axis, axis)
    first = radius = float(length(spokes).mean())
    centre, stride, has_moved = ring.mean(axis=0) - axis * (back * radius), _STRIDE, False
    for _ in range(_MOST_STRIDES):
        ahead = centre + axis * (stride * radius)
        aside = unit(spokes[0] - axis * (spokes[0] @ axis))
        ways = np.outer(np.cos(_SPOKES), aside) + np.outer(np.sin(_SPOKES), cross(axis, aside))
        across = centre + np.vstack([0 * axis, *(ways * (radius * share) for share in _ACROSS)])
        if radius < 0.1 * first or np.isfinite(rays(across, axis, stride * radius)).all():
            return np.full(ring.shape, np.nan)
        walls = rays(np.tile(ahead, (len(ways), 1)), ways, _REACH * radius)
        if np.isfinite(walls).all():
            middle, has_moved = walls.mean(axis=0), True
            if back and stride == _STRIDE:
                axis = unit(3 * axis + unit(middle - centre))
            centre, radius = middle, float(length(walls - middle).mean())
            spokes -= np.outer(spokes @ axis, axis)
        elif (stride := stride / 2) < _LAST_STRIDE:
            break
    if not has_moved:
        return ring
    ends = rays(np.tile(centre, (len(ring), 1)), unit(spokes), _REACH * radius)
    return np.where(np.isnan(ends), centre + unit(spokes) * radius, ends)
