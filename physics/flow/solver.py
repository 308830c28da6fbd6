"""Steps a flow through time, on the tiles that it wets or is about to."""

import math
from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ...formula.stencil import Grids
from ..arrays import Array
from . import churning, step
from .bed import AXES, Bed, Mover
from .ground import Ground, Layer
from .lattice import TILE, Lattice, find, keys_of, near, tiles_of
from .step import DRY, SHUT

MAX_CELLS = 3_000_000  # so that float32 can number all that a frame holds
MAX_STEPS = 400  # in a frame
WET = 3 * DRY  # m, from which water keeps its tile
_COURANT = 0.92  # of a cell that the fastest signal crosses in a step, along x and y together
_LONGEST_STEP = 0.5  # of √(cell/g), for dry ground, where no signal sets a limit
_ROUND = 4  # steps from one look at the speed and the tiles to the next
_MARGIN = 2  # cells of dry ground round the water, at least
_SHALLOWS = 1.5  # cells of another water's depth, from which that takes all that comes
_MERGED = 0.05  # cells over another water's level, within which the flow is part of it
_FADING = 0.5  # cells more, within which its surface fades into that water. By eye
_POND = 0.005  # m, from which water takes the rain that falls on it
_STATE = ("depth", "u", "v", "qx", "qy", "foam", "wave", "phase", "plunge")
_WAYS = [(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1) if x or y]

Backend = Callable[[Array, Array], Grids]


class Inflow(NamedTuple):
    cells: Array  # (2, n)
    flow: Array  # (n,) m³/s. Below 0 it drains
    level: Array  # (n,) m, from which it finds the ground


NO_INFLOW = Inflow(np.empty((2, 0), int), np.empty(0), np.empty(0))


@dataclass(frozen=True)
class Conditions:
    gravity: float = 9.81  # m/s²
    roughness: float = 0.03  # Manning's n
    inflow: Inflow = NO_INFLOW
    rain: float = 0  # m/s
    catchment: Inflow = NO_INFLOW  # a cell of each tile whose dry ground sheds the rain too
    movers: list[Mover] = field(default_factory=list)
    outlets: tuple[tuple[float, ...], ...] = ()  # x, y, radius, and the depth left there, in m
    # The level of any other water at points (3, n), or far below. `mouths_key` changes with it.
    other_level: Callable[[Array], Array] | None = None
    mouths_key: object = None


class Flow:
    def __init__(self, ground: Ground, backend: Backend = Grids) -> None:
        self.ground, self.cell, self._backend = ground, ground.cell, backend
        self.lattice = Lattice(np.empty(0, np.int64))
        self._layers = np.empty((len(Layer), 0, TILE, TILE))
        self._levels = np.empty(0)  # for each tile, that of the water which first came to it
        self.steps = 0  # in all
        self.has_overrun = self.has_lagged = False  # it has met `MAX_CELLS`, or `MAX_STEPS`
        self._mouths_key: object = None  # as they were last found
        self._has_mouths = self._has_movers = False
        self._inflow: Array = np.zeros(0)  # the grid of that name, before drains are limited
        self._lay_out({})
        self._was_wet = np.zeros(self.lattice.size, bool)  # when the tiles were last chosen

    def copy(self, ground: Ground) -> "Flow":
        other = copy(self)
        other.ground = ground
        other._lay_out({name: self.grids[name] for name in _STATE})
        return other

    def fetch(self) -> None:
        """Brings its state back from a GPU, so that any thread can go on with it."""
        for name in _STATE:
            self.grids[name]

    @property
    def volume(self) -> float:
        """m³"""
        return float(self.own_depth.sum(dtype=float)) * self.cell**2

    @property
    def own_depth(self) -> Array:
        """Without what is in another water, or past the ground's edge."""
        return np.asarray(self.grids["depth"] * ~self.has_left)

    @property
    def added_depth(self) -> Array:
        """As `own_depth`, and without what another water would have there anyway."""
        return np.asarray(np.maximum(self.own_depth - self._others.clip(0, SHUT), 0))

    @property
    def has_left(self) -> Array:
        """For each cell, whether its water is past the edge, or no higher than another water."""
        return (
            np.asarray(self.grids["depth"] <= self._others)
            if self._has_mouths
            else self.bed.is_void
        )

    @property
    def is_merged(self) -> Array:
        """For each cell, whether it is in another water, and hardly higher than that."""
        is_low = self.grids["depth"] <= self._others + _FADING * self.cell
        return np.asarray(is_low & (self.merged_depth > 0))

    def cover(self, cells: Array, levels: Array) -> Array:
        """Makes sure that it has those cells (2, n), and gives their index in its grids."""
        wanted, first = np.unique(keys_of(cells // TILE), return_index=True)
        if (find(self.lattice.keys, wanted) < 0).any():
            self._retile(np.union1d(self.lattice.keys, wanted), wanted, levels[first])
        return self.lattice.index_of(cells)

    def reread(self, box: Array) -> bool:
        """The ground has changed in a box (2, 2). Returns whether it has cells there.

        Each of them keeps its depth.
        """
        self.ground.forget(box)
        corners = self.lattice.tiles.T * (TILE * self.cell)
        is_met = (corners <= box[1]) & (corners + (TILE + 1) * self.cell >= box[0])
        if len(rows := np.flatnonzero(is_met.all(axis=1))):
            levels = np.where(np.isfinite(low := self._lowest_levels()), low, self._levels)
            self._layers = self._layers.copy()
            self._layers[:, rows] = self.ground.read(self.lattice.keys[rows], levels[rows])
            self._lay_out({name: self.grids[name] for name in _STATE})
        return len(rows) > 0

    def advance(self, seconds: float, now: Conditions, most_steps: int = MAX_STEPS) -> float:
        """Gives the seconds that it has run, which are fewer if those would take more steps."""
        left, last = seconds, self.steps + most_steps
        self.meet(now)
        while left > 1e-9 and self.steps < last and len(self.lattice.keys):
            # 1. Wake the tiles that the water is about to reach.
            if (
                self.grids["depth"].take(self._rim[0]) > self._rim[1]
            ).any() and not self.has_overrun:
                self.trim(now, lead=TILE)
            # 2. Let water leave, and choose the step.
            grids, shared = self.grids, {"cell": self.cell, "gravity": now.gravity}
            grids.run(churning.prepared, roughness=now.roughness, gravity=now.gravity)
            speed = max(float(grids["speed"].max()), self._solid_speed)
            longest = _LONGEST_STEP * math.sqrt(self.cell / now.gravity)
            count = math.ceil(left / min(_COURANT * self.cell / speed, longest))
            length, count = left / count, min(count, _ROUND)
            self._drain(length * count)
            # 3. Move the water, and then the foam on it.
            is_covered = (grids["depth"].take(self._lids[0]) > self._lids[1]).any()
            faces = step.moved_faces_under_solids if is_covered else step.moved_faces
            for _ in range(count):
                grids.run(step.moved_water, step=length, cell=self.cell)
                grids.run(faces, step=length, **shared)
            grids.run(churning.churned, seconds=length * count, **shared)
            left, self.steps = left - length * count, self.steps + count
        return seconds - left if len(self.lattice.keys) else seconds

    def trim(self, now: Conditions, lead: int = _MARGIN) -> None:
        """Keeps the tiles round the water. Where that has spread, it looks `lead` cells ahead."""
        self.meet(now)
        lattice, is_wet = self.lattice, self.own_depth > WET
        is_inner = is_wet.copy()
        for way in ((1, 0), (-1, 0), (0, 1), (0, -1)):
            is_inner &= lattice.beside(is_wet, *way)
        shore = is_wet & ~is_inner | is_wet & lattice.near_the_edge(1, *_WAYS)
        kept = [lattice.keys[lattice.by_tile(is_wet).any(axis=(1, 2))]]
        kept += [near(lattice.cells[:, shore], _MARGIN), near(now.inflow.cells, _MARGIN)]
        kept += [near(lattice.cells[:, shore & ~self._was_wet], lead), near(now.catchment.cells, 0)]
        if self._has_mouths:  # where its surface fades out over the other water
            is_merged = self.is_merged
            is_met = np.any([lattice.beside(is_merged, *way) for way in _WAYS], axis=0)
            kept += [near(lattice.cells[:, is_wet & ~is_merged & is_met], TILE)]
        keys = np.unique(np.concatenate(kept))
        # A new tile takes the lowest water beside it, so that a river goes under a low bridge.
        own = np.where(np.isfinite(low := self._lowest_levels()), low, np.inf)
        beside = [find(lattice.keys, keys_of(tiles_of(keys) + np.array(w)[:, None])) for w in _WAYS]
        wet, dry = (np.append(each, np.inf)[beside].min(axis=0) for each in (own, self._levels))
        self._retile(keys, keys, np.where(np.isfinite(wet), wet, dry))
        self._was_wet = self.grids["depth"] > WET
        self.meet(now)

    def meet(self, now: Conditions) -> None:
        """Sets the grids that follow from the conditions."""
        for source in (now.inflow, now.catchment):
            self.cover(source.cells, source.level)
        lattice, grids = self.lattice, self.grids
        if self._mouths_key != (key := (now.mouths_key, now.outlets)):
            self._mouths_key = key
            self._find_mouths(now)
        cells = lattice.index_of(now.inflow.cells)
        self._inflow = np.bincount(cells, now.inflow.flow / self.cell, lattice.size)
        if now.rain:
            sheds = np.isin(lattice.keys, near(now.catchment.cells, 0))
            sheds = lattice.flat(sheds[:, None, None] & np.ones((TILE, TILE), bool))
            is_open = (sheds | (grids["depth"] > _POND)) & ~self.bed.is_covered
            self._inflow = self._inflow + is_open * (now.rain * self.cell)
        grids["inflow"], self._drains = self._inflow, np.flatnonzero(self._inflow < 0)
        if now.movers or self._has_movers:
            self._set_solids(self.bed.with_movers(now.movers))
        self._has_movers = bool(now.movers)

    def supply(self) -> float:
        """m³/s that come in under the last conditions."""
        return float((self._inflow * ~self.has_left).clip(0).sum()) * self.cell

    def _drain(self, seconds: float) -> None:
        """A drain takes no more than there is."""
        if len(self._drains):
            most = self.grids["depth"][self._drains].clip(0) * (self.cell / seconds / 2)
            inflow = self._inflow.copy()
            inflow[self._drains] = np.maximum(inflow[self._drains], -most)
            self.grids["inflow"] = inflow

    def _lowest_levels(self) -> Array:
        levels = np.where(self.own_depth > WET, self.bed.height + self.grids["depth"], np.inf)
        return np.asarray(self.lattice.by_tile(levels).min(axis=(1, 2)))

    def _retile(self, keys: Array, named: Array, levels: Array) -> None:
        """`levels` are those of the water that comes to the tiles `named`."""
        if len(keys) * TILE * TILE > MAX_CELLS:
            self.has_overrun = True
            return
        old, rows = self.lattice, find(self.lattice.keys, keys)
        is_kept, new = rows >= 0, Lattice(keys)
        layers, first = np.empty((len(Layer), len(keys), TILE, TILE)), np.empty(len(keys))
        first[is_kept], first[~is_kept] = (
            self._levels[rows[is_kept]],
            levels[find(named, keys[~is_kept])],
        )
        layers[:, is_kept] = self._layers[:, rows[is_kept]]
        layers[:, ~is_kept] = self.ground.read(keys[~is_kept], first[~is_kept])
        strips = np.zeros(new.size // TILE, np.intp)
        strips[new.strips[is_kept]] = old.strips[rows[is_kept]]
        state = {name: self.grids[name] for name in _STATE} | {"was_wet": self._was_wet}
        state = {
            name: each.reshape(-1, TILE).take(strips, 0).ravel() for name, each in state.items()
        }
        self.lattice, self._layers, self._levels = new, layers, first
        self._was_wet = state.pop("was_wet")
        self._lay_out(state)

    def _lay_out(self, state: dict[str, Array]) -> None:
        self.bed = Bed(self.lattice, self._layers, self.cell)
        self.grids = self._backend(self.lattice.sides[1], self.lattice.sides[-1])
        for name, values in state.items():
            self.grids[name] = values
        self._set_solids(self.bed.grids)
        self._has_mouths = self._has_movers = False
        self._others = np.zeros(self.lattice.size)  # the depth up to which each cell has left
        self.merged_depth = np.zeros(self.lattice.size)  # just over another water's, or else 0
        self._rim = np.empty(0, int), np.empty(0)  # cells near a missing tile, and when each is wet
        self._mouths_key = None
        self._inflow, self._drains = np.zeros(self.lattice.size), np.empty(0, int)

    def _set_solids(self, grids: dict[str, Array]) -> None:
        for name, values in grids.items():
            self.grids[name] = values
        # The depth at which each cell's water may touch a solid that hangs over one of its faces.
        touch: Array = np.full(self.lattice.size, SHUT)
        for axis, (x, y) in AXES.items():
            near_side, far_side = (
                grids[f"opening_{axis}"] + self.bed.grids[f"{side}_{axis}"]
                for side in ("near", "far")
            )
            far_side[:TILE] = SHUT
            touch = np.minimum(touch, np.minimum(near_side, self.lattice.beside(far_side, -x, -y)))
        cells = np.flatnonzero(touch < SHUT / 2)
        self._lids = cells, 0.7 * touch[cells] - 0.5 * self.cell  # it may rise within a round
        self._solid_speed = sum(float(abs(grids[f"carried_{axis}"]).max()) for axis in AXES)

    def _find_mouths(self, now: Conditions) -> None:
        """Water leaves where the ground ends, where another water stands, and at an outlet."""
        bed, places = self.bed, (self.lattice.cells + 0.5) * self.cell
        deepest, self._others = np.where(bed.is_void, 0, SHUT), np.where(bed.is_void, np.inf, -1)
        for x, y, radius, left in now.outlets:
            is_within = np.hypot(places[0] - x, places[1] - y) < max(radius, self.cell)
            lowest = bed.height[is_within & ~bed.is_void].min(initial=SHUT)
            deepest = np.where(is_within, (lowest + left - bed.height).clip(0, deepest), deepest)
        self.merged_depth = np.zeros(self.lattice.size)
        if now.other_level:
            other = now.other_level(np.vstack([places, bed.height + 0.1 * self.cell])) - bed.height
            is_mouth = (other > 0) & ~bed.is_void
            # In that one's shallows the flow runs on over it, and so comes down to it gradually.
            deepest = np.where(is_mouth & (other > _SHALLOWS * self.cell), other, deepest)
            self.merged_depth = np.where(is_mouth, other + _MERGED * self.cell, 0)
            self._others = np.where(is_mouth, self.merged_depth, self._others)
            self._others[is_mouth & (deepest < SHUT)] = np.inf
            depth = self.grids["depth"]
            self.grids["depth"] = np.where(is_mouth, np.maximum(depth, other), depth)
        self._has_mouths = bool(now.other_level)
        self.grids["deepest"] = deepest
        rim = np.flatnonzero(self.lattice.near_the_edge(_MARGIN, *_WAYS) & (deepest > 0))
        self._rim = rim, np.maximum(self._others[rim], WET)
