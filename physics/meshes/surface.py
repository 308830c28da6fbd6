"""Triangle meshes as models come, made fit to measure. Vertices are (n, 3), triangles (m, 3)."""

import numpy as np

from ..arrays import Array, cross, dot, length

_MIXERS = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0x165667B19E3779F9], np.uint64)


def are_twins(vertices: Array, triangles: Array, faces: Array) -> Array:
    """Which triangles only make a face double-sided.

    `faces` (m,) is the polygon of each triangle, in order: twins may be cut on other diagonals.
    """
    if len(triangles) == 0:
        return np.zeros(0, bool)
    return _spare_twins(_place_keys(vertices), triangles, faces)[faces]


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
    return compact(vertices, first_at_each_place(vertices)[triangles])[:2]


def first_at_each_place(vertices: Array) -> Array:
    """For each vertex, the first that is at the same place."""
    _, first, group = np.unique(_place_keys(vertices), return_index=True, return_inverse=True)
    return first[group]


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
    corners, weights = scatter_mixes(vertices, triangles, count)
    (a, b, c), sides = vertices[corners.T], normals(vertices, corners)
    points = a + (b - a) * weights[:, 1:2] + (c - a) * weights[:, 2:]
    return points, sides / (length(sides)[:, None] + 1e-30)


def scatter_mixes(vertices: Array, triangles: Array, count: int) -> tuple[Array, Array]:
    """The same points, each as three vertices and their weights."""
    areas = np.cumsum(length(normals(vertices, triangles)), dtype=float)
    steps = np.arange(count) + 0.5
    chosen = np.searchsorted(areas, steps / count * areas[-1])
    u, v = (steps[:, None] * [0.7548776662, 0.5698402910] % 1).T  # an even 2D sequence
    u, v = np.where(u + v > 1, [1 - u, 1 - v], [u, v])
    return triangles[chosen], np.column_stack([1 - u - v, u, v])


def edges_of(triangles: Array, count: int) -> tuple[Array, Array]:
    """The edges among `count` vertices, and each triangle's three. Side i runs from corner i."""
    ends = triangles.astype(np.int64), np.roll(triangles, -1, axis=1).astype(np.int64)
    keys, sides = np.unique(np.minimum(*ends) * count + np.maximum(*ends), return_inverse=True)
    return np.column_stack(np.divmod(keys, max(count, 1))), sides.reshape(-1, 3)


def split(vertices: Array, triangles: Array, middles: Array) -> tuple[Array, Array]:
    """Halves triangles at their longest side with a middle, until none is left. −1 is no middle.

    Also gives the row of `triangles` that each piece comes from.
    """
    done, rows = [], np.arange(len(triangles))
    while len(triangles):
        marked = (middles >= 0).any(axis=1)
        done.append((triangles[~marked], rows[~marked]))
        triangles, middles, rows = triangles[marked], middles[marked], np.tile(rows[marked], 2)
        spans = length(vertices[triangles] - vertices[np.roll(triangles, -1, axis=1)])
        order = (np.where(middles < 0, -1, spans).argmax(axis=1)[:, None] + np.arange(3)) % 3
        a, b, c = np.take_along_axis(triangles, order, axis=1).T
        ab, bc, ca = np.take_along_axis(middles, order, axis=1).T
        none = np.full_like(a, -1)
        triangles = np.hstack([[a, ab, c], [ab, b, c]]).T
        middles = np.hstack([[none, none, ca], [none, bc, none]]).T
    pieces, sources = zip(*done, strict=True)
    return np.vstack(pieces), np.concatenate(sources)


def summed_at_corners(triangles: Array, values: Array, count: int) -> Array:
    """For each of `count` vertices, the sum of the vectors (m, 3) of its triangles."""
    sums = [np.bincount(triangles.ravel(), axis.repeat(3), count) for axis in values.T]
    return np.column_stack(sums)


def weights_in(corners: Array, points: Array) -> Array:
    """(n, 3): the mix of each triangle's corners (n, 3, 3) that is nearest to its point."""
    a, b, c = (corners.astype(float) - points[:, None]).transpose(1, 0, 2)
    normal = cross(b - a, c - a)
    areas = np.column_stack([dot(cross(p, q), normal) for p, q in ((b, c), (c, a), (a, b))])
    areas = np.maximum(areas, 0) + 1e-60
    return areas / areas.sum(axis=1, keepdims=True)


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
