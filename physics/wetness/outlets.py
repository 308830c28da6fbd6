"""The places at which water that runs down a mesh leaves it: its lowest points and edges."""

import numpy as np

from ..arrays import Array, expand, length, unit
from ..hashing import random_vector
from ..meshes import surface
from ..meshes.tiling import distances

MOST_OUTLETS = 200
_SPACING = 0.035  # m between drops under a wet edge, a few capillary wavelengths. By eye
_LEVEL = 0.1  # the sine of the least slope along which hanging water runs. By eye
_UNDERSIDE = -0.93  # z of a normal from which water lets go, on a slope too. By eye
_WANDER = 0.08  # m past the nearest outlet within which others get a share. By eye
_WEIGHT_OF_HEIGHT = 0.15  # of a metre down, against one across. By eye
OUTLET = np.dtype([("corners", int, 3), ("weights", float, 3)])  # a mix of three vertices


def outlets_of(vertices: Array, triangles: Array, is_inside_out: bool) -> Array:
    """Of a mesh in the world, where z is up."""
    triangles = surface.first_at_each_place(vertices)[triangles]
    edges, sides = surface.edges_of(triangles, len(vertices))
    spans = np.diff(vertices[edges], axis=1)[:, 0]
    slope = unit(spans)[:, 2]
    drains = np.zeros(len(vertices), bool)
    drains[edges[slope > _LEVEL, 1]] = drains[edges[slope < -_LEVEL, 0]] = True

    faces = unit(surface.normals(vertices, triangles)) * (-1 if is_inside_out else 1)
    facing = np.bincount(sides.ravel(), faces[:, 2].repeat(3))
    uses = np.bincount(sides.ravel())
    is_sloped = np.bincount(sides.ravel(), (length(faces * (1, 1, 0)) > _LEVEL).repeat(3)) > 0
    hangs = is_sloped & ((uses == 1) | (facing < -_LEVEL))  # a border, or on an underside
    is_lowest = hangs & (abs(slope) <= _LEVEL) & ~drains[edges].any(axis=1)
    is_lowest |= hangs & (facing / uses < _UNDERSIDE) & (uses > 1) & (length(spans) < _SPACING)
    tips = np.unique(edges[hangs])
    tips = tips[~drains[tips]]

    lengths = length(spans[is_lowest])
    spacing = max(_SPACING, float(lengths.sum()) / MOST_OUTLETS)
    edge, rank = expand(np.ceil(lengths / spacing).astype(int))
    share = (rank + random_vector(rank, edge)[:, 0]) / np.ceil(lengths / spacing)[edge]
    found = np.zeros(len(tips) + len(edge), OUTLET)
    found["corners"] = np.vstack(
        [tips.repeat(3).reshape(-1, 3), edges[is_lowest][edge][:, [0, 1, 1]]]
    )
    found["weights"][:, 1] = np.concatenate([np.zeros(len(tips)), share])
    found["weights"][:, 0] = 1 - found["weights"][:, 1]
    return found[_lowest_apart(places_of(found, vertices))]


def places_of(outlets: Array, vertices: Array) -> Array:
    return np.asarray(np.einsum("nij,ni->nj", vertices[outlets["corners"]], outlets["weights"]))


def shares_of(outlets: Array, points: Array) -> Array:
    """(points, outlets): how water at each point divides among outlets at those places."""
    fall = points[:, 2:] - outlets[:, 2]
    cost = distances(points * (1, 1, 0), outlets * (1, 1, 0)) + _WEIGHT_OF_HEIGHT * fall
    cost = np.where(fall > -0.005, cost, 1e9)
    weights = np.maximum(cost.min(axis=1, keepdims=True) - cost + _WANDER, 0) ** 2 * (cost < 1e9)
    return np.asarray(weights / (weights.sum(axis=1, keepdims=True) + 1e-30))


def _lowest_apart(places: Array) -> Array:
    """The rows of the lowest in each cube, for cubes so large that not too many are left."""
    order, cell = np.argsort(places[:, 2], kind="stable"), 0.7 * _SPACING
    while True:
        cubes = np.floor(places[order] / cell + 0.37).astype(np.int64) @ [1, 1 << 21, 1 << 42]
        if len(first := np.unique(cubes, return_index=True)[1]) <= MOST_OUTLETS:
            return order[first]
        cell *= 1.25
