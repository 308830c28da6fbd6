"""How much of a train's height reaches each cell, from the density of its rays.

Rays gather on headlands, spread in bays and stop at the land. They come from a fan of directions,
so the edge of a lee is soft.
"""

import math

import numpy as np

from ..arrays import Array, saturate
from . import grids
from .trains import Train

_FAN, _RAYS = 9, 320  # directions, and rays from each
_SPREADING = 0.1  # wavelengths over which energy evens out along a crest. It stands for diffraction
# The cosine of the turn past which a ray fades, to nothing at a right angle. It has then run far
# over shallows, and lost its energy to the bed. By eye.
_TURNED = 0.75
_RE_FORMED = 0.5  # of the depth over a reef: the height that is left behind it (Dally et al. 1985)


def exposure(depth: Array, is_blocked: Array, train: Train, cell: float) -> Array:
    """1 in open water. The growth of a wave as it slows is not in it."""
    is_open = (depth > 0) & ~is_blocked
    bending = np.gradient(grids.blurred(np.log(train.slowness(depth)), 1))
    # A ring of closed cells ends the rays that leave.
    table = np.pad([*bending, np.where(is_open, depth, 0)], ((0, 0), (1, 1), (1, 1)))
    table, shape = table.reshape(3, -1).astype(np.float32), np.array(table.shape[1:])
    x, y, heading, weight = _launched(np.array(depth.shape), train).astype(np.float32)
    least = np.full_like(x, np.inf)
    visits: list[tuple[Array, Array]] = []
    for _ in range(shape.sum()):
        cells = (x + 1).astype(np.intp) * shape[1] + (y + 1).astype(np.intp)
        if not (is_on := table[2].take(cells) > 0).all():
            rays = x, y, heading, weight, least, cells

            x, y, heading, weight, least, cells = (each[is_on] for each in rays)
        if len(cells) == 0:
            break
        along_x, along_y, here = table.take(cells, axis=1)
        least = np.minimum(least, here)
        left = np.minimum(least * (_RE_FORMED / train.height), 1) ** 2
        cosine, sine = np.cos(heading), np.sin(heading)
        onward = cosine * math.cos(train.heading) + sine * math.sin(train.heading)
        left = np.where(here > 1.3 * least, left, 1) * saturate(onward / _TURNED)
        visits.append((cells, weight * left))
        x, y, heading = x + cosine, y + sine, heading + (along_y * cosine - along_x * sine)
    if not visits:
        return np.zeros(depth.shape)
    cells, weights = map(np.concatenate, zip(*visits, strict=True))
    density = np.bincount(cells, weights, shape.prod()).reshape(shape)[1:-1, 1:-1]
    radius = max(_SPREADING * train.wavelength / cell, 1.2 * shape.max() / _RAYS, 2)
    return np.sqrt(np.maximum(grids.blurred_within(density, is_open, radius), 0))


def _launched(size: Array, train: Train) -> Array:
    """The x, y, heading and weight of each, where it enters a grid of that size."""
    turns = np.linspace(-1, 1, _FAN)[:, None]
    heading, share = train.heading + train.spread * turns, np.exp(-1.5 * turns**2)
    way = np.array([np.cos(heading), np.sin(heading)]) + 1e-9
    width = abs(way[0]) * size[1] + abs(way[1]) * size[0]
    offset = ((np.arange(_RAYS) + (turns * math.e) % 1) / _RAYS - 0.5) * width
    half = size[:, None, None] / 2
    middle = np.array([-way[1], way[0]]) * offset
    entry = ((-np.sign(way) * half - middle) / way).max(axis=0)
    x, y = np.clip(half + middle + way * entry, 0.01, 2 * half - 0.01)
    rays = np.broadcast_arrays(x, y, heading, share / share.sum() * width / _RAYS)
    return np.reshape(rays, (4, -1))
