"""Triangle meshes as models come, made fit to measure. Vertices are (n, 3), triangles (m, 3)."""

import numpy as np

from .arrays import Array, cross, length

_MIXERS = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0x165667B19E3779F9], np.uint64)


def tidy(vertices: Array, triangles: Array, faces: Array) -> tuple[Array, Array]:
    """Drops vertices that have no face, and the twins that make a face double-sided.

    `faces` (m,) is the polygon of each triangle, in order: twins may be cut on other diagonals.
    """
    if len(triangles):
        triangles = triangles[~_spare_twins(_place_keys(vertices), triangles, faces)[faces]]
    return compact(vertices, triangles)[:2]


def compact(vertices: Array, triangles: Array) -> tuple[Array, Array, Array]:
    """Without unused vertices. The last array holds the old index of each that is left."""
    is_used = np.zeros(len(vertices), bool)
    is_used[triangles] = True
    kept = np.flatnonzero(is_used)
    if len(kept) == len(vertices):
        return vertices, triangles, kept
    return vertices[kept], (np.cumsum(is_used, dtype=np.intc) - 1)[triangles], kept


def weld(vertices: Array, triangles: Array) -> tuple[Array, Array]:
    """Joins vertices at the same place, which exporters split at every seam and sharp edge."""
    _, first, group = np.unique(_place_keys(vertices), return_index=True, return_inverse=True)
    return compact(vertices, first[group][triangles])[:2]


def coarsen(vertices: Array, triangles: Array, cell: float) -> tuple[Array, Array]:
    """Merges the vertices in each cube of that edge at their mean."""
    group = np.unique(_place_keys(np.floor(vertices / cell)), return_inverse=True)[1]
    sums = np.column_stack([np.bincount(group, axis) for axis in vertices.T])
    a, b, c = (merged := group[triangles]).T
    return compact(sums / np.bincount(group)[:, None], merged[(a != b) & (b != c) & (c != a)])[:2]


def combine(meshes: list[tuple[Array, Array]]) -> tuple[Array, Array]:
    firsts = np.cumsum([0, *(len(vertices) for vertices, _ in meshes)]).tolist()
    triangles = [each + first for (_, each), first in zip(meshes, firsts, strict=False)]
    return np.vstack([vertices for vertices, _ in meshes]), np.vstack(triangles)


def normals(vertices: Array, triangles: Array) -> Array:
    """Each is twice as long as its triangle's area."""
    a, b, c = vertices[triangles.T]
    return cross(b - a, c - a)


def enclosed_volume(vertices: Array, triangles: Array) -> float:
    """Exact for a closed mesh, and a rough guide for any other."""
    a, b, c = (vertices - vertices.mean(axis=0, dtype=float))[triangles.T]
    return abs(float(np.einsum("ni,ni->", a, cross(b, c)))) / 6


def scatter(vertices: Array, triangles: Array, count: int) -> tuple[Array, Array]:
    """Points spread evenly over the surface, and the unit normal at each."""
    sides = normals(vertices, triangles)
    areas = np.cumsum(length(sides), dtype=float)
    steps = np.arange(count) + 0.5
    chosen = np.searchsorted(areas, steps / count * areas[-1])
    u, v = (steps[:, None] * [0.7548776662, 0.5698402910] % 1).T  # an even 2D sequence
    u, v = np.where(u + v > 1, [1 - u, 1 - v], [u, v])
    a, b, c = vertices[triangles[chosen].T]
    points = a + (b - a) * u[:, None] + (c - a) * v[:, None]
    return points, sides[chosen] / (length(sides[chosen])[:, None] + 1e-30)


def components(count: int, pairs: Array) -> Array:
    """For each of `count` items, the least item that a chain of `pairs` (n, 2) joins it to."""
    label = np.arange(count)
    while len(pairs := np.sort(label[pairs], axis=1)) and (pairs[:, 0] != pairs[:, 1]).any():
        pairs = pairs[pairs[:, 0] != pairs[:, 1]]
        np.minimum.at(label, pairs[:, 1], pairs[:, 0])
        while (label != (jumped := label[label])).any():
            label = jumped
    return label


def _place_keys(vertices: Array) -> Array:
    """One 64-bit hash for each position. Adding 0 makes −0 the same as +0."""
    words = (vertices.astype(np.float32) + np.float32(0)).view(np.uintc)
    keys = np.zeros(len(vertices), np.uint64)
    for axis, mixer in enumerate(_MIXERS):
        keys = (keys ^ words[:, axis]) * mixer
        keys ^= keys >> np.uint64(29)
    return keys


def _spare_twins(places: Array, triangles: Array, faces: Array) -> Array:
    """For each face, whether an earlier one has the same corners and can stand for both."""
    if faces[-1] + 1 == len(faces):
        keys = np.add.reduce([places.take(corner) for corner in triangles.T])
    else:
        pairs = np.sort((faces[:, None].astype(np.int64) << 32 | triangles).ravel())
        corners = pairs[np.diff(pairs, prepend=-1) > 0]
        firsts = np.flatnonzero(np.diff(corners >> 32, prepend=-1))
        keys = np.add.reduceat(places[corners & 0xFFFFFFFF], firsts)
    is_spare = np.zeros(faces[-1] + 1, bool)
    if np.diff(np.sort(keys)).all():
        return is_spare
    _, first, group, sizes = np.unique(
        keys, return_index=True, return_inverse=True, return_counts=True
    )
    is_twin = sizes[group] > 1

    # Two solids that touch have twin faces between them too, and need both. Such a patch of
    # twins ends at edges that two single faces share.
    ends = places[triangles], places[np.roll(triangles, -1, axis=1)]
    edge = np.unique(ends[0] + ends[1], return_inverse=True)[1].ravel()
    face = faces.repeat(3)
    twinned = is_twin[face]
    singles = np.bincount(edge[~twinned], minlength=edge.max() + 1)
    patch = components(len(keys) + len(singles), np.column_stack([face, len(keys) + edge])[twinned])
    is_wall = np.isin(patch[: len(keys)], patch[face[twinned & (singles[edge] >= 2)]])
    return (first[group] != np.arange(len(keys))) & ~is_wall
