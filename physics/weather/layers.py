"""The cubes that flakes wrap in. Each holds the same count, so larger ones are sparser."""

import numpy as np

from ..arrays import Array, saturate

SLOTS = 6
MAX_LAYERS = 3
# In units of the range: half-size, distance to the centre, and the distance within which
# flakes are hidden, as a nearer layer is there. Then the scale of the flakes.
_NESTED = np.array([[1, 1, 0, 1], [3, 3, 1.4, 1.7], [9, 9, 4.2, 3.4]])
# A long lens sees only a needle through those, so small cubes line up along its axis as well.
_LINED_UP = np.array([[1.5, 3.2, 0, 1], [2, 6.2, 0, 1.2], [3, 10.5, 0, 1.6]])
_TABLE = np.vstack([_NESTED, _LINED_UP])
_NORMAL_LENS, _LONG_LENS = 0.3, 0.14  # tangents of half the view: 60 mm and 130 mm
_CLEAR_OF_FADE = 0.8  # the share of a cube that its faces do not fade


def layers_for(half_size: Array, count: Array, lens: Array) -> Array:
    """(frames, SLOTS, 6): half-size, distance, hidden distance, scale, opacity, and identity.

    `lens` is the tangent of half the view, or minus half its width if it is orthographic.
    Layers that show come first.
    """
    opacity = np.zeros((len(lens), SLOTS))
    opacity[:, :MAX_LAYERS] = np.arange(MAX_LAYERS) < count[:, None]
    zoom = saturate((_NORMAL_LENS - lens) / (_NORMAL_LENS - _LONG_LENS))
    opacity[:, MAX_LAYERS:] = (zoom * (count > 1))[:, None]
    layers = np.empty((len(lens), SLOTS, 6))
    layers[..., :4] = _TABLE
    layers[..., :3] *= half_size[:, None, None]
    layers[..., 4], layers[..., 5] = opacity, np.arange(SLOTS)

    # With no perspective a nearer cube would show as a square. One cube covers the whole view.
    flat = lens < 0
    needed = -lens[flat] / (_CLEAR_OF_FADE * half_size[flat])
    level = np.ceil(np.log(np.maximum(needed, 1)) / np.log(3))
    reach = half_size[flat] * 3**level
    layers[flat, :, 4] = 0
    layers[flat, 0] = np.column_stack([reach, reach, 0 * level, 2.4**level, level * 0 + 1, level])

    order = np.argsort(layers[..., 4] == 0, axis=1, kind="stable")
    return np.take_along_axis(layers, order[..., None], axis=1)
