"""A surface that is cut finer as a shot plays, just where marks are left on it.

Points are only ever added, and a triangle that is cut is kept with the frame at which that
happened. So any earlier frame can be shown again exactly.
"""

from collections.abc import Callable

import numpy as np

from ..arrays import Array, dot, length
from . import surface

FOREVER = 1e9  # frames or seconds, and exact in float32
_MAX_PASSES = 24  # each halves the edges that are too long

# Takes edges (n, 2) and says which to halve. It must give the same for an edge from either end.
Rule = Callable[[Array], Array]


class Tiling:
    def __init__(self, most_points: int) -> None:
        self.points = np.empty((0, 3), np.float32)
        self.parents = np.empty((0, 2), np.intc)  # the edge that each halves, or itself twice
        self.homes = np.empty(0, np.intc)  # the root of a triangle that each was made for
        self.triangles = np.empty((0, 3), np.intc)
        self.roots = np.empty(0, np.intc)  # the triangle of the first surface that each lies in
        self.lives = np.empty((0, 2), np.float32)  # the frames at which each is made and cut
        self._balls = np.empty((0, 4), np.float32)
        self._batches: list[int] = []  # the count of points after each addition
        self._most_points = most_points

    def add(self, points: Array, triangles: Array, roots: Array) -> None:
        """`triangles` number the points there are, and then `points`, each of which one uses."""
        first = len(self.points)
        homes = np.zeros(first + len(points), np.intc)
        homes[triangles] = roots[:, None]
        self._add_points(points, np.arange(first, len(homes)).repeat(2), homes[first:])
        self._add_triangles(triangles, roots, -FOREVER)

    def whole(self) -> Array:
        """The rows of the triangles that have not been cut."""
        return np.flatnonzero(self.lives[:, 1] == FOREVER)

    def near(self, box: Array) -> Array:
        """Those of `whole` that may be within their own size of a box (2, 3)."""
        return np.flatnonzero(meet(self._balls, box, 3) & (self.lives[:, 1] == FOREVER))

    def refine(self, rows: Array, rule: Rule, frame: float) -> bool:
        """Returns whether any of those triangles was cut. It stops at the limit on points."""
        triangles, roots, finished = self.triangles[rows], self.roots[rows], []
        for done in range(_MAX_PASSES):
            edges, sides = surface.edges_of(triangles, len(self.points))
            halved = rule(edges) if len(edges) else np.zeros(0, bool)
            if not 0 < halved.sum() <= self._most_points - len(self.points):
                break
            middle_of = np.where(halved, len(self.points) + np.cumsum(halved) - 1, -1)
            homes = np.zeros(len(edges), np.intc)
            homes[sides] = roots[:, None]
            ends = edges[halved]
            self._add_points(self.points[ends].sum(axis=1) / 2, ends, homes[halved])
            is_cut = halved[sides].any(axis=1)
            if done == 0:
                self.lives[rows[is_cut], 1] = frame
            kept = ~is_cut & (done > 0)
            finished.append((triangles[kept], roots[kept]))
            triangles, wholes = surface.split(
                self.points, triangles[is_cut], middle_of[sides[is_cut]]
            )
            roots = roots[is_cut][wholes]
        if finished:
            made, owners = zip(*finished, (triangles, roots), strict=True)
            self._add_triangles(np.vstack(made), np.concatenate(owners), frame)
        return bool(finished)

    def refine_round(self, balls: Array, edge: Array, frame: float) -> bool:
        """Down to its `edge` (n,) within each of `balls` (n, 4), and ever coarser outside."""

        balls, edge = balls.astype(np.float32), edge.astype(np.float32)

        def rule(edges: Array) -> Array:
            ends = self.points[edges]
            span = length(ends[:, 0] - ends[:, 1])
            long = np.flatnonzero(span > edge.min())
            gap = distances(ends[long].sum(axis=1) / 2, balls[:, :3]) - balls[:, 3]
            halved = np.zeros(len(edges), bool)
            halved[long] = (np.maximum(gap, edge) < span[long, None]).any(axis=1)
            return halved

        rows = self.near(box_round(balls))
        # No edge is longer than twice its triangle's radius, nor further off than that radius.
        rows = rows[2 * self._balls[rows, 3] > edge.min()]
        own = self._balls[rows]
        gap = distances(own[:, :3], balls[:, :3]) - balls[:, 3] - own[:, 3:]
        return self.refine(rows[(np.maximum(gap, edge) < 2 * own[:, 3:]).any(axis=1)], rule, frame)

    def spread(self, values: Array) -> Array:
        """Values of the first points, carried on to the rest as the mean of their parents'."""
        known = len(values)
        values = padded(values, len(self.points))
        for end in self._batches:
            if end > known:
                first, second = self.parents[known:end].T
                values[known:end], known = (values[first] + values[second]) / 2, end
        return values

    def _add_points(self, points: Array, parents: Array, homes: Array) -> None:
        self.points = np.concatenate([self.points, points], dtype=np.float32)
        self.parents = np.concatenate([self.parents, parents.reshape(-1, 2)], dtype=np.intc)
        self.homes = np.concatenate([self.homes, homes])
        self._batches.append(len(self.points))

    def _add_triangles(self, triangles: Array, roots: Array, frame: float) -> None:
        self.triangles = np.concatenate([self.triangles, triangles], dtype=np.intc)
        self.roots = np.concatenate([self.roots, roots], dtype=np.intc)
        lives = np.tile(np.array([frame, FOREVER], np.float32), (len(roots), 1))
        self.lives = np.concatenate([self.lives, lives])
        self._balls = np.concatenate([self._balls, balls_round(self.points, triangles)])


def balls_round(points: Array, triangles: Array) -> Array:
    """(n, 4): a centre and a radius that hold each triangle."""
    a, b, c = points[triangles.T]
    centre = (a + b + c) / 3
    radius = np.maximum(np.maximum(length(a - centre), length(b - centre)), length(c - centre))
    return np.column_stack([centre, radius])


def box_round(balls: Array) -> Array:
    centres, radii = balls[:, :3], balls[:, 3:]
    return np.array([(centres - radii).min(axis=0), (centres + radii).max(axis=0)])


def meet(balls: Array, box: Array, scale: float = 1) -> Array:
    """Which of them may reach into a box (2, 3), with their radii scaled."""
    found, reach = np.ones(len(balls), bool), balls[:, 3] * scale
    for axis, (low, high) in enumerate(box.T.tolist()):
        found &= abs(balls[:, axis] - (low + high) / 2) <= reach + (high - low) / 2
    return found


def within(points: Array, box: Array) -> Array:
    """The rows of those in a box (2, 3)."""
    rows = np.flatnonzero((points[:, 0] >= box[0, 0]) & (points[:, 0] <= box[1, 0]))
    return rows[((points[rows] >= box[0]) & (points[rows] <= box[1])).all(axis=1)]


def distances(points: Array, centres: Array) -> Array:
    """(points, centres). It takes a difference of squares, so it works near the centres."""
    middle = centres.mean(axis=0)
    points, centres = (points - middle).astype(np.float32), (centres - middle).astype(np.float32)
    squares = points @ (-2 * centres.T) + dot(centres, centres) + dot(points, points)[:, None]
    return np.sqrt(np.maximum(squares, 0, out=squares), out=squares)


def padded(values: Array, count: int) -> Array:
    """A copy with rows of zeros after it, up to that count."""
    return np.concatenate(
        [values, np.zeros((count - len(values), *values.shape[1:]), values.dtype)]
    )
