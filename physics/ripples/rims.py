"""A rim is the outline of a solid at the water's surface, as a ring of points (n, 3)."""

import math

import numpy as np

from ..arrays import Array, length, unit

_SPOKES = 32


def rim_of(segments: Array, level: float) -> Array | None:
    """(_SPOKES, 3): the outermost points of a waterline, anticlockwise and at that height."""
    if len(segments) < 3:
        return None
    weights = length(segments[:, 1] - segments[:, 0]) + 1e-30
    middle = weights @ segments[:, :, :2].mean(axis=1) / weights.sum()
    start, end = (segments[:, :, :2] - middle).transpose(1, 0, 2)
    # Spokes are spread as on an ellipse, so that a long hull has as many at its bow.
    spread = (start.T * weights) @ start + (end.T * weights) @ end
    values, axes = np.linalg.eigh(spread)
    stretch = axes * np.sqrt(np.maximum(values, values[1] / 400)) @ axes.T
    angles = np.linspace(0, math.tau, _SPOKES, endpoint=False) + 1e-3
    ways = unit(np.column_stack([np.cos(angles), np.sin(angles)]) @ stretch)
    aside = ways[:, ::-1] * [-1, 1]
    first, last = aside @ start.T, aside @ end.T
    share = first / np.where(first == last, 1, first - last)
    reach = ((ways @ start.T) * (1 - share) + (ways @ end.T) * share) * (first * last < 0)
    reach = np.maximum(reach.max(axis=1), 0.05 * reach.max())
    if not reach.all():
        return None
    return np.column_stack([middle + ways * reach[:, None], np.full(_SPOKES, level)])


def rim_round(points: Array, margin: float) -> Array:
    """(_SPOKES, 3): an ellipse at a height of 0 that fits some points, with a margin round them."""
    middle, angles = points[:, :2].mean(axis=0), np.linspace(0, math.tau, _SPOKES, endpoint=False)
    values, axes = np.linalg.eigh(np.cov(points[:, :2].T, bias=True))
    stretch = axes * (2 * np.sqrt(np.maximum(values, 0)) + margin) @ axes.T
    ring = middle + np.column_stack([np.cos(angles), np.sin(angles)]) @ stretch
    return np.pad(ring, ((0, 0), (0, 1)))


def outward_from(rim: Array) -> Array:
    along = unit(np.roll(rim, -1, axis=0) - rim) + unit(rim - np.roll(rim, 1, axis=0))
    return unit(along[:, [1, 0, 2]] * [1, -1, 0])


def area_within(rim: Array) -> float:
    x, y = (rim - rim[0])[:, :2].T
    return float(x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2
