"""Turns the ground of a flow's tiles, and the solids that move over it, into what a step reads."""

from typing import NamedTuple

import numpy as np

from ..arrays import Array
from . import sections
from .lattice import TILE, Lattice
from .sections import NARROWEST_GAP, Triangles, Window
from .step import SHUT

AXES = {"x": (1, 0), "y": (0, 1)}
_ABYSS = 1e3  # m down from the ground's edge
_FASTEST_SOLID = 60.0  # m/s. Anything faster has been cut to a new place


class Mover(NamedTuple):
    mesh: Triangles
    velocity: Array  # (triangles, 2), m/s in plan


class Bed:
    """`grids` are by the names that step.py gives them."""

    def __init__(self, lattice: Lattice, layers: Array, cell: float) -> None:
        self._lattice, self._cell = lattice, cell
        height, lid, lid_top, *walls = (lattice.flat(each) for each in layers)
        self.is_void = np.isinf(height) | ~lattice.flat(np.ones(layers.shape[1:], bool))
        self.is_covered = np.isfinite(lid)
        self.height = np.where(self.is_void, -SHUT, height)
        self.grids: dict[str, Array] = {}
        self._sills: dict[str, Array] = {}
        for (axis, way), low, top in zip(AXES.items(), walls[::2], walls[1::2], strict=True):
            beyond = lattice.beside(self.height, *way)
            sill = np.maximum(self.height, beyond)
            stands = (low < sill + NARROWEST_GAP * cell) & (top > sill + NARROWEST_GAP * cell)
            sill = self._sills[axis] = np.where(stands, top, sill)
            is_shut = lattice.near_the_edge(1, way) | (sill <= -SHUT)
            for name, own in (("near", self.height), ("far", beyond)):
                over = np.where(own > -SHUT, sill - own, _ABYSS)
                self.grids[f"{name}_{axis}"] = np.where(is_shut, SHUT, over)
            low = np.where(stands | (top <= sill + NARROWEST_GAP * cell), np.inf, low)
            for each in ((lid, lid_top), [lattice.beside(e, *way) for e in (lid, lid_top)]):
                is_lower = (each[0] < low) & (each[1] > sill)
                low, top = np.where(is_lower, each[0], low), np.where(is_lower, each[1], top)
            hangs = np.isfinite(low) & ~is_shut
            opening = self.grids[f"opening_{axis}"] = np.where(hangs, (low - sill).clip(0), SHUT)
            self.grids[f"solid_{axis}"] = np.where(hangs, top - sill - opening, 0)
            self.grids[f"carried_{axis}"] = np.zeros(lattice.size)

    def with_movers(self, movers: list[Mover]) -> dict[str, Array]:
        """The grids that they change. Water within one is not taken out, but goes with it."""
        names = [f"{name}_{axis}" for axis in AXES for name in ("opening", "solid", "carried")]
        grids = {name: self.grids[name].copy() for name in names}
        for mover in movers:
            for window in self._windows(mover.mesh):
                for number, axis in enumerate(AXES):
                    self._cover(grids, mover, window, number, axis)
        return grids

    def _windows(self, mesh: Triangles) -> list[Window]:
        """One round it, as far as there are tiles."""
        tiles = self._lattice.tiles
        if not (tiles.size and len(mesh.corners)):
            return []
        plan = mesh.vertices[:, :2] / self._cell
        low = np.maximum(np.floor(plan.min(axis=0)) - 1, tiles.min(axis=1) * TILE).astype(int)
        end = np.minimum(np.ceil(plan.max(axis=0)) + 1, (tiles.max(axis=1) + 1) * TILE).astype(int)
        return [Window(low, tuple(end - low), self._cell)] if (end > low).all() else []

    def _cover(
        self, grids: dict[str, Array], mover: Mover, window: Window, number: int, axis: str
    ) -> None:
        # A face is within a solid if a wall of it lies between its cells, or either cell is.
        within = sections.columns(mover.mesh, window, np.empty(0))
        before = within._replace(cell=within.cell - (window.shape[1], 1)[number])
        found = zip(sections.walls(mover.mesh, window, number), within, before, strict=True)
        spans = sections.Spans(*map(np.concatenate, found))
        spans = sections.Spans(*(each[spans.cell >= 0] for each in spans))
        cell, low, high, triangle = sections.merged(spans, NARROWEST_GAP * self._cell)
        faces = self._lattice.index_of(window.corner[:, None] + np.divmod(cell, window.shape[1]))
        sill = self._sills[axis][faces]
        opening = np.where(low - sill < NARROWEST_GAP * self._cell, 0, low - sill)
        is_lower = (faces > 0) & (high > sill) & (opening < grids[f"opening_{axis}"][faces])
        rows = np.flatnonzero(is_lower)[::-1]  # the last one assigned, the lowest, stays
        speed = mover.velocity[triangle[rows], number]
        grids[f"opening_{axis}"][faces[rows]] = opening[rows]
        grids[f"solid_{axis}"][faces[rows]] = (high - sill - opening)[rows]
        grids[f"carried_{axis}"][faces[rows]] = np.where(abs(speed) < _FASTEST_SOLID, speed, 0)
