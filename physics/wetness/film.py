"""The wet part of a substrate: its tiling, and what has wetted each point."""

from collections.abc import Callable

import numpy as np

from ..arrays import Array, dot, length, saturate, unit
from ..meshes import surface, tiling
from ..meshes.ledger import Ledger
from ..meshes.tiling import FOREVER, Tiling
from . import puddles, tints
from .spells import Spells
from .spots import Spots
from .stains import Blots, Trickles
from .substrate import Substrate

MAX_VERTICES = 2_000_000  # of a mesh that can get wet
_MOST_ADDED = 400_000  # points, after which marks get no finer
_COARSE_POINTS = 12_000  # that a wide ground has before the edges of shelter are found
_LIFT = 0.002  # m off a surface at which its ray to the sky starts
_AHEAD = 0.1  # m round a mark that are cut with it, so that the next need not be

# Takes points (n, 3), and says from which of them the sky is clear.
Sky = Callable[[Array], Array]


class Film:
    def __init__(self, substrate: Substrate, detail: float, dry_time: float) -> None:
        self.substrate, self.tiling = substrate, Tiling(len(substrate.vertices) + _MOST_ADDED)
        self.spells = Spells(dry_time)
        self.spots = Spots(self.spells.hold)
        self.tints = Ledger()  # as tints.py has it
        self.sides = np.zeros(
            len(substrate.triangles), np.int8
        )  # 1 is along the normal; 0 is not added
        self.exposure = np.zeros(0, np.float32)  # to rain, of the first points
        self.puddles: Array | None = None  # at the substrate's vertices, as puddles.py gives them
        self.starts_wet = False
        self.version = 0  # goes up with each change
        self.detail = detail
        self.head_start = 0.0  # s for which the water on the next marks has been there already
        self.is_smooth = np.zeros(len(substrate.triangles), bool)  # of those that are added
        self._weights = np.empty((0, 3), np.float32)
        self._point_of = np.full(len(substrate.vertices), -1, np.intc)
        self._added = np.zeros((2, 3))  # a box in which all triangles have been added

    def cover_all(self) -> None:
        if not self.sides.all():
            self._add(np.arange(len(self.sides)))

    def stain(self, now: float, frame: int, down: Array) -> None:
        """Makes the marks of the spots that are due."""
        spots = self.spots.take_due(now)
        if len(spots) == 0:
            return
        blots = Blots.of(spots, down)
        runs = Trickles.of(blots, self.substrate, down)
        beads = runs.places[np.unique(np.round(runs.places / _AHEAD), axis=0, return_index=True)[1]]
        balls = np.column_stack(
            [
                np.vstack([spots["place"], spots["place"], beads]),
                np.concatenate([1.3 * blots.radius, blots.reach, np.zeros(len(beads))]) + _AHEAD,
            ]
        )
        # Specks need only be placed roughly, and the rim of a wide pool less finely than a run.
        edges = np.concatenate([blots.radius / 10, blots.reach / 5, np.zeros(len(beads))])
        box = tiling.box_round(balls)
        self._add_within(box)
        self._turn_to(spots, blots.reach, runs)
        self._note(self.tiling.refine_round(balls, np.maximum(edges, 1.4 * self.detail), frame))

        rows = tiling.within(self.tiling.points, box)
        points, homes = self.tiling.points[rows], self.tiling.homes[rows]
        normals = unit(self.substrate.normals[homes]) * self.sides[homes, None]
        (level, wait), (run, later) = (m.on(points, normals, self.detail) for m in (blots, runs))
        level, wait = np.maximum(level, run), np.where(run > level + 0.15, later, wait)
        wet = level > 0
        if self.spots.are_tinted:
            # Dry points round a mark take its liquid too, or its rim would be water.
            near = rows[wet | (self.spells.ledger.counts[rows] == 0)]
            lying = self.spots.since(min(now - self.spells.hold, spots["hit_at"].min()))
            self._tint(near, tints.blended_at(self.tiling.points[near], lying), now)
        self._soak(
            rows[wet], level[wet], now + np.maximum(wait[wet] - self.head_start, -0.1) - 0.04, now
        )

    def dunk(
        self, depth_of: Callable[[Array], Array], liquid: Array, now: float, frame: int
    ) -> None:
        """`depth_of` takes the rows of points, and gives how far each is under water."""
        tiles, extent = self.tiling, self.substrate.area**0.5
        self.cover_all()
        fine, depth = max(1.4 * self.detail, extent / 250), np.zeros(0)

        def rule(edges: Array) -> Array:
            nonlocal depth
            depth = np.concatenate([depth, depth_of(np.arange(len(depth), len(tiles.points)))])
            span, under = self._spans(edges), depth[edges]
            # A wave may cross a long edge twice.
            is_near = abs(under).min(axis=1) < np.where(span > extent / 24, span / 4, 0)
            crosses = (under.min(axis=1) <= 0) & (under.max(axis=1) > 0)
            return np.asarray((span > fine) & (crosses | is_near))

        rows = tiles.whole()
        rule(np.empty((0, 2), int))
        over = depth[tiles.triangles[rows]]
        near = (over.max(axis=1) > -extent / 8) & (over.min(axis=1) < extent / 8)
        self._note(tiles.refine(rows[near], rule, frame))
        rule(np.empty((0, 2), int))
        wet = np.flatnonzero(depth > -fine / 2)
        if liquid[tints.SEEN].any() or self.tints.pages:
            self._tint(np.flatnonzero(depth > -2 * fine), liquid, now)
        self._soak(wet, saturate(0.5 + depth[wet] / fine), now - 0.1, now)

    def expose(self, sky: Array, is_clear: Sky) -> None:
        """Finds what rain, from the way of `sky`, reaches of a substrate that stands still."""
        self.cover_all()
        tiles, extent = (
            self.tiling,
            max(self.substrate.area**0.5, np.ptp(self.substrate.vertices, axis=0).max()),
        )
        coarse = max(12 * self.detail, extent * (2 / _COARSE_POINTS) ** 0.5)
        fine = max(4 * self.detail, coarse / 8)

        def rule(edges: Array) -> Array:
            rows = np.arange(len(self.exposure), len(tiles.points))
            normals = self._normals_at(rows, sky)
            found = exposure_of(tiles.points[rows], normals, sky, is_clear)
            self.exposure = np.concatenate([self.exposure, found], dtype=np.float32)
            differs = np.ptp(self.exposure[edges], axis=1) > 0.35
            return np.asarray(self._spans(edges) > np.where(differs, fine, coarse))

        tiles.refine(tiles.whole(), rule, -FOREVER)
        rule(np.empty((0, 2), int))
        self._note(True)
        self._gather_puddles(sky)

    def even_out(self) -> None:
        """Cuts long edges, so that shelter can show on a substrate that moves."""
        edge = max(4 * self.detail, (self.substrate.area / 1500) ** 0.5)
        tiles = self.tiling
        self._note(tiles.refine(tiles.whole(), lambda edges: self._spans(edges) > edge, -FOREVER))

    def rain_on(self, rows: Array, level: Array, since: float, now: float) -> None:
        """For a substrate that moves, whose shelter changes."""
        self._soak(rows, level, since, now)

    def dry(self, until: float) -> None:
        self.version += self.spells.end_stale(until)

    def anchors(self, rows: Array) -> tuple[Array, Array]:
        """For each of those points, three vertices of the substrate and their weights."""
        substrate, tiles, known = self.substrate, self.tiling, len(self._weights)
        if known < len(tiles.points):
            corners = substrate.vertices[substrate.triangles[tiles.homes[known:]]]
            more = surface.weights_in(corners, tiles.points[known:])
            self._weights = np.concatenate([self._weights, more], dtype=np.float32)
        return substrate.triangles.take(tiles.homes[rows], 0), self._weights.take(rows, 0)

    def shown(self) -> Array:
        """The rows of the triangles that are ever wet."""
        tiles = self.tiling
        lasts = tiles.lives[:, 1] > tiles.lives[:, 0]
        if self.starts_wet:
            return np.flatnonzero(lasts)
        is_wet = self.spells.ledger.counts > 0
        if len(self.exposure):
            is_wet |= tiles.spread(self.exposure) > 0
        if self.puddles is not None:
            is_wet |= (self.puddles[:, -1] > 0)[self.substrate.triangles[tiles.homes]].any(axis=1)
        return np.flatnonzero(lasts & is_wet[tiles.triangles].any(axis=1))

    def _soak(self, rows: Array, level: Array, start: Array | float, now: float) -> None:
        self.version += self.spells.soak(rows, level, start, now)

    def _tint(self, rows: Array, liquids: Array, now: float) -> None:
        self.version += tints.tint(self.tints, rows, liquids, now - 1e-3)

    def _note(self, has_grown: bool) -> None:
        self.spells.follow(self.tiling, self.tints)
        self.version += has_grown

    def _spans(self, edges: Array) -> Array:
        return length(self.tiling.points[edges[:, 0]] - self.tiling.points[edges[:, 1]])

    def _add_within(self, box: Array) -> None:
        if (box[0] < self._added[0]).any() or (box[1] > self._added[1]).any():
            self._added = box + np.array([[-3], [3]]) * _AHEAD
            self._add(np.flatnonzero(tiling.meet(self.substrate.balls, self._added)))

    def _add(self, roots: Array) -> None:
        substrate, roots = self.substrate, roots[self.sides[roots] == 0]
        self.sides[roots] = -1 if substrate.is_inside_out else 1
        roots = roots[substrate.is_used[roots]]
        corners, self.is_smooth[roots] = substrate.triangles[roots], substrate.is_smooth(roots)
        fresh = np.unique(corners[self._point_of[corners] < 0])
        self._point_of[fresh] = len(self.tiling.points) + np.arange(len(fresh))
        self.tiling.add(substrate.vertices[fresh], self._point_of[corners], roots)
        self._note(len(roots) > 0)

    def _turn_to(self, spots: Array, reach: Array, runs: Trickles) -> None:
        """Puts the film on the side that the water is on, whichever way the faces there turn."""
        substrate = self.substrate
        behind = (
            dot(substrate.normals[spots["triangle"]], spots["normal"])
            * self.sides[spots["triangle"]]
        )
        behind[~substrate.is_used[spots["triangle"]]] = -1  # its twin is the one that has a film
        balls = np.column_stack([spots["place"], reach])
        for normal, ball in zip(spots["normal"][behind < 0], balls[behind < 0], strict=True):
            beads = np.column_stack([runs.places, np.full(len(runs.places), _AHEAD)])
            box = tiling.box_round(np.vstack([ball, beads]))
            roots = np.flatnonzero(tiling.meet(substrate.balls, box) & (self.sides != 0))
            sides = np.where(substrate.normals[roots] @ normal < 0, -1, 1)
            self.version += bool((sides != self.sides[roots]).any())
            self.sides[roots] = sides

    def _normals_at(self, rows: Array, sky: Array) -> Array:
        """Faces that turn from the rain count from their other side, as normals may be flipped."""
        tiles = self.tiling
        if len(rows) and rows[0] == 0:
            faces = toward(self.substrate.normals[tiles.roots], sky)
            return unit(surface.summed_at_corners(tiles.triangles, faces, len(rows)))
        return toward(unit(self.substrate.normals[tiles.homes[rows]]), sky)

    def _gather_puddles(self, sky: Array) -> None:
        substrate, tiles, rows = self.substrate, self.tiling, self.tiling.whole()
        roots, exposure = tiles.roots[rows], self.exposure[tiles.triangles[rows]]
        plan = abs(surface.normals(tiles.points, tiles.triangles[rows])[:, 2]) / 2
        caught = np.bincount(roots, plan * exposure.min(axis=1), len(self.sides))
        facing = unit(substrate.normals) @ sky * self.sides
        self.sides[(caught > 0) & (facing < -0.05)] *= -1
        is_ground = substrate.is_used & (unit(substrate.normals)[:, 2] * self.sides > 0.3)
        same = surface.first_at_each_place(substrate.vertices)
        ground = same[substrate.triangles[is_ground]]
        caught = np.bincount(ground.ravel(), caught[is_ground].repeat(3) / 3, len(same))
        depths = puddles.depths(substrate.vertices, ground, caught)[same]
        self.puddles = depths if (depths > 0).any() else None


def toward(normals: Array, sky: Array) -> Array:
    return np.where((unit(normals) @ sky < -0.05)[:, None], -normals, normals)


def exposure_of(points: Array, normals: Array, sky: Array, is_clear: Sky) -> Array:
    """How wet rain makes each point. Gusts bring a little to a wall that it falls straight past."""
    return is_clear(points + (normals + sky) * _LIFT) * saturate(0.3 + 2 * normals @ sky)
