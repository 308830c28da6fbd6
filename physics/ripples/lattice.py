"""Arithmetic on a window of square cells. Arrays are (columns, rows), along x and then y."""

import numpy as np

from ..arrays import Array


def shifted(values: Array, shift: Array, shape: Array) -> Array:
    """Planes of cells, as seen through a window of `shape` that starts `shift` cells further on."""
    seen, low = np.zeros((len(values), *shape), np.float32), np.maximum(shift, 0)
    high = np.maximum(np.minimum(shift + shape, values.shape[1:]), low)
    seen[:, *map(slice, low - shift, high - shift)] = values[:, *map(slice, low, high)]
    return seen


def peak(values: Array) -> float:
    return float(max(values.max(), -values.min()))


def gradient(values: Array, out: Array) -> None:
    """From each cell to the next. The window wraps round, as its Fourier modes do."""
    np.subtract(values[1:], values[:-1], out=out[0, :-1])
    flat = values.ravel()  # one long row is several times as quick as many
    np.subtract(flat[1:], flat[:-1], out=out[1].reshape(-1)[:-1])
    out[0, -1], out[1, :, -1] = values[0] - values[-1], values[:, 0] - values[:, -1]


def divergence(flow: Array, out: Array | None = None) -> Array:
    found = np.add(flow[0], flow[1], out=out)
    first = found[:, 0] - flow[1, :, -1]
    found.reshape(-1)[1:] -= flow[1].ravel()[:-1]
    found[:, 0] = first
    found[1:] -= flow[0, :-1]
    found[0] -= flow[0, -1]
    return found
