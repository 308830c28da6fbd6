"""Batches of rotations, as (n, 3, 3) matrices and (n, 3) rotation vectors."""

import numpy as np

from ..arrays import Array, length

_GENERATORS = np.array([np.cross(axis, np.eye(3)).T for axis in np.eye(3)]).reshape(3, 9)
_IDENTITY = np.eye(3)


def skew(vectors: Array) -> Array:
    """The matrices of the cross product: skew(a) @ b = a × b."""
    return (vectors @ _GENERATORS).reshape(-1, 3, 3)


def axial(matrices: Array) -> Array:
    """For matrices Σ a bᵀ, the vectors Σ a × b."""
    return -matrices.reshape(-1, 9) @ _GENERATORS.T


def exp(vectors: Array) -> Array:
    """The matrices of rotation vectors, by Rodrigues' formula."""
    angle = length(vectors)[:, None, None] + 1e-30
    axis = skew(vectors) / angle
    return _IDENTITY + np.sin(angle) * axis + (1 - np.cos(angle)) * (axis @ axis)


def log(matrices: Array) -> Array:
    sine_axis = -0.5 * axial(matrices)
    sine = length(sine_axis) + 1e-30
    cosine = (np.einsum("nii->n", matrices) - 1) / 2
    return sine_axis * (np.arctan2(sine, cosine) / sine)[:, None]


def to_world(rotation: Array, vectors: Array) -> Array:
    return np.einsum("nij,nj->ni", rotation, vectors)


def to_body(rotation: Array, vectors: Array) -> Array:
    return np.einsum("nji,nj->ni", rotation, vectors)


def between(start: Array, end: Array) -> Array:
    """The turn from `start` to `end`, in the body's axes."""
    return log(start.transpose(0, 2, 1) @ end)
