"""Where snow settles: the faces that the fall reaches, refined so that the rim can be round."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..arrays import Array, dot, length, saturate, smoothstep, unit
from ..meshes import surface
from ..meshes.tiling import Tiling

MAX_VERTICES = 200_000
_MAX_PASSES = 20  # each halves the edges that are too long
_BARE_SLOPE, _FULL_SLOPE = np.cos(np.radians([65, 10]))  # no snow, and full depth. By eye
_COARSEST = 12  # times the detail: a shadow narrower than this can be missed
_COARSE_VERTICES = 20_000  # for a wide ground, the coarsest edges lengthen to stay near this
_RIM_SPREAD = 24  # rings of vertices whose distance from the rim is measured
_FAR = 1e3  # m: the inset of a vertex beyond those rings
_LEAF = 0.15  # m² in plan, below which a loose piece of a mesh counts as a leaf

# Takes points (n, 3) and says which of them the fall reaches.
Exposure = Callable[[Array], Array]


@dataclass(frozen=True)
class Cover:
    vertices: Array  # (n, 3) on the surface
    triangles: Array
    share: Array  # (n,) of the full depth, by slope
    inset: Array  # (n,) distance from the rim


def build_cover(vertices: Array, triangles: Array, exposure: Exposure, detail: float) -> Cover:
    """The cover of a mesh in world space, which may be empty. `detail` is the rim's edge length."""
    vertices, triangles = surface.weld(vertices, triangles)  # or each seam would get a rim
    normals = surface.normals(vertices, triangles)
    # Faces count from either side, as normals are often flipped. Undersides are never exposed.
    triangles = np.where(normals[:, 2:] < 0, triangles[:, ::-1], triangles)
    gentle = abs(unit(normals)[:, 2]) > _BARE_SLOPE
    vertices, triangles, _ = surface.compact(vertices, triangles[gentle])
    area = length(normals[gentle]).sum() / 2
    coarse = max(_COARSEST * detail, np.sqrt(2 * area / _COARSE_VERTICES))

    exposed = exposure(vertices)
    for passes_left in reversed(range(_MAX_PASSES)):
        edges, sides, on_border = _edges(triangles, len(vertices))
        inset = _inset(vertices, edges, on_border | ~exposed)
        span = length(vertices[edges[:, 0]] - vertices[edges[:, 1]])
        wanted = np.clip(0.8 * inset[edges].mean(axis=1), detail, coarse)
        split = span > np.where(exposed[edges].any(axis=1), wanted, coarse)
        if not (split.any() and passes_left) or len(vertices) + split.sum() > MAX_VERTICES:
            break
        middles = vertices[edges[split]].mean(axis=1)
        middle_of = np.where(split, len(vertices) + np.cumsum(split) - 1, -1)
        vertices = np.vstack([vertices, middles])
        exposed = np.concatenate([exposed, exposure(middles)])
        triangles, _ = surface.split(vertices, triangles, middle_of[sides])

    upright = np.zeros_like(vertices)
    np.add.at(upright, triangles, surface.normals(vertices, triangles)[:, None])
    share = smoothstep((unit(upright)[:, 2] - _BARE_SLOPE) / (_FULL_SLOPE - _BARE_SLOPE))
    share = _smoothed(share, edges)
    # A shadow's edge zigzags between vertices, but a mesh's own border is exact.
    to_border = _inset(vertices, edges, on_border, along=edges[np.bincount(sides.ravel()) == 1])
    inset = np.minimum(to_border, _smoothed(_inset(vertices, edges, ~exposed), edges) * exposed)
    has_snow = (inset[triangles] > 0).any(axis=1)
    vertices, triangles, kept = surface.compact(vertices, triangles[has_snow])
    return Cover(vertices, triangles, share[kept], inset[kept])


def thinned(cover: Cover, passing: Exposure, detail: float) -> Cover:
    """Thins a cover under foliage. `passing` gives the share of the fall that reaches points."""
    tiles, shares = Tiling(MAX_VERTICES), np.zeros(0)
    tiles.add(cover.vertices, cover.triangles, np.arange(len(cover.triangles)))

    def needs_split(edges: Array) -> Array:
        nonlocal shares
        shares = np.concatenate([shares, passing(tiles.points[len(shares) :])])
        span = length(tiles.points[edges[:, 0]] - tiles.points[edges[:, 1]])
        return np.asarray((shares[edges].min(axis=1) < 1) & (span > 4 * detail))

    tiles.refine(tiles.whole(), needs_split, 0)
    needs_split(np.empty((0, 2), int))
    triangles = tiles.triangles[tiles.whole()]
    edges, _ = surface.edges_of(triangles, len(shares))
    shares = _smoothed(_smoothed(shares, edges), edges)
    share = tiles.spread(cover.share) * shares
    return Cover(tiles.points, triangles, share, tiles.spread(cover.inset))


def is_foliage(vertices: Array, triangles: Array) -> bool:
    """Whether a mesh is round or in many small pieces, as a tree is, and not a few planes."""
    vertices, triangles = surface.weld(vertices, triangles)
    normals = surface.normals(vertices, triangles)
    plan = abs(normals[:, 2]) / 2
    pieces = surface.components(len(vertices), triangles[:, [0, 1, 1, 2]].reshape(-1, 2))
    areas = np.bincount(pieces[triangles[:, 0]], plan)
    ways = np.round(unit(normals) * np.sign(normals[:, 2:]) * 8) @ [1, 17, 289]
    planes = np.sort(np.bincount(np.unique(ways, return_inverse=True)[1], plan))
    return bool(max(areas[areas < _LEAF].sum(), planes[:-5].sum()) > 0.35 * plan.sum())


def _edges(triangles: Array, count: int) -> tuple[Array, Array, Array]:
    """The edges, each triangle's three (side i runs from corner i), and the border's vertices."""
    edges, sides = surface.edges_of(triangles, count)
    on_border = np.zeros(count, bool)
    on_border[edges[np.bincount(sides.ravel()) == 1]] = True
    return edges, sides, on_border


def _inset(vertices: Array, edges: Array, on_rim: Array, along: Array | None = None) -> Array:
    """Each vertex's distance to the nearest rim vertex, spread from neighbour to neighbour.

    Given the edges `along` the rim, it measures to those edges, so that the rim has no scallops.
    """
    nearest = np.arange(len(vertices))
    inset = np.where(on_rim, 0, _FAR)
    source, target = np.vstack([edges, edges[:, ::-1]]).T
    changed = on_rim
    for _ in range(_RIM_SPREAD):
        active = changed[source]
        offered, to = nearest[source[active]], target[active]
        distance = length(vertices[offered] - vertices[to])
        better = np.flatnonzero(distance < inset[to])
        better = better[np.argsort(-distance[better])]  # the last one assigned, the least, stays
        inset[to[better]], nearest[to[better]] = distance[better], offered[better]
        changed = np.zeros_like(on_rim)
        changed[to[better]] = True
    for starts, ends in () if along is None else _both_neighbours(along):
        beside = np.arange(len(vertices))
        beside[starts] = ends
        side, offset = vertices[beside[nearest]] - vertices[nearest], vertices - vertices[nearest]
        share = saturate(dot(offset, side) / (dot(side, side) + 1e-30))
        to_edge = length(offset - side * share[:, None])
        inset = np.where(inset < _FAR, np.minimum(inset, to_edge), inset)
    return inset


def _both_neighbours(edges: Array) -> tuple[Array, Array]:
    """Every directed edge, in two orders: assigning by start then keeps each of two neighbours."""
    directed = np.vstack([edges, edges[:, ::-1]])
    return directed.T, directed[::-1].T


def _smoothed(values: Array, edges: Array) -> Array:
    source, target = np.vstack([edges, edges[:, ::-1]]).T
    neighbours = np.bincount(target, minlength=len(values)) + 1
    for _ in range(2):
        values = (values + np.bincount(target, values[source], len(values))) / neighbours
    return values
