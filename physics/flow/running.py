"""A flow from its sources to its frames. One that has settled keeps one frame."""

import math
from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Array
from . import channel, falls, frames, sources
from .bed import Mover
from .frames import Looks
from .ground import Ground
from .lattice import TILE
from .solver import NO_INFLOW, WET, Backend, Conditions, Flow, Inflow
from .sources import Course, River, Sources, Spring

HEAVY_RAIN = 20 / 3.6e6  # m/s, from which dry ground sheds it. Lighter rain soaks in
_CATCHMENT = 16  # tiles each way from a source, over which it does
_WINDOW = 20  # times √(cell/g), over which a flow is watched
_BALANCE = 0.015  # of what comes in, by which a settled flow's volume may still change
_FLUTTER = 0.008  # of its depth, by which its surface may
_AT_REST = 2e-5  # likewise, where nothing comes in
_SETTLING_WORK = 9e7  # cell-steps, at most, on each of the two lattices
_FEWEST_STEPS = 900  # that a river of any size is given
_EVENED_STEPS = 500  # of those, during which its reaches are evened out
_NEARLY = 5  # times the bounds above, within which a river counts as settled after that work
_STEP_OVERHEAD = 10_000  # cells that take as long as a step's fixed cost
_COARSEST = 8  # cells across a river, on the lattice that settles it first
_DRY = "so it gives no water"
_DAMMED = "is dammed where its grounds meet, as each is cut by itself. Join them into one object"


@dataclass(frozen=True)
class Forcing:
    """All that acts on a flow at one frame. Two that are equal have the same effect."""

    key: object  # changes with any of the rest
    shared: Conditions  # without the water that comes in, and without outlets
    springs: list[Spring]
    river_flows: list[float]  # m³/s as the user has set them, in the order of the rivers
    landed: Array  # (3, n): the x and y of water from jets, and its m³/s
    movers: list[Mover]


class Running:
    def __init__(self, ground: Ground, given: Sources, backend: Backend) -> None:
        self.flow, self.sources, self._backend = Flow(ground, backend), given, backend
        self.problems: dict[str, str] = {}  # by the name of a source
        self.is_ready = False
        self.lips = np.empty((0, len(falls.Fall)))
        self._courses: dict[int, Course] = {}  # by the number of the river
        self._floors: dict[tuple[float, ...], float] = {}  # by the place of a spring
        self._key: object = None
        self._frame: Array | None = None
        self._looks = Looks()  # of that frame
        self._watch = _Watch()

    @property
    def is_settled(self) -> bool:
        return self._watch.is_settled

    def copy(self, ground: Ground) -> "Running":
        other = copy(self)
        other.flow, other._watch = self.flow.copy(ground), copy(self._watch)
        other.problems, other._floors = dict(self.problems), dict(self._floors)
        return other

    def start(self, forcing: Forcing, preroll: float) -> Iterator[float]:
        """Brings it to the first frame, and yields the share of that work that it has done."""
        for block in self.sources.blocks:
            low, high = (f(block.mesh.vertices, axis=0) for f in (np.min, np.max))
            self.flow.ground.stand_on((low + high) / 2, (high - low)[2] / 4, may_be_indoors=True)
        for number, river in enumerate(self.sources.rivers):
            if course := sources.course_of(self.flow, river):
                self._courses[number] = course
                if course.is_dammed:
                    self.problems[river.name] = _DAMMED
                sources.bound_ends(self.flow, river, course)
            else:
                self.problems[river.name] = f"is over no ground, {_DRY}"
        for spring in forcing.springs:
            self._floor_of(spring)
        share = (0.5 if preroll else 1.0) * bool(self._courses)
        if self._courses:
            dry = replace(forcing, springs=[], landed=np.empty((3, 0)))
            yield from (share * each for each in self._settle_rivers(dry))
        is_dry = not (any(each.flow for each in forcing.springs) or forcing.landed.size)
        self._watch = self._watch if is_dry else _Watch()
        left = preroll
        while left > 1e-6 and not (self.is_settled or self.flow.has_overrun):
            left -= self._run(min(left, self._window(forcing) / 4), forcing, most_steps=100)
            yield 1 - (1 - share) * left / preroll
        for block in self.sources.blocks:
            self._watch = _Watch()
            if sources.release(self.flow, block) <= 0:
                self.problems[block.name] = f"is over no ground, or all under it, {_DRY}"
        self.flow.trim(self._conditions(forcing))
        self.flow.fetch()
        self.is_ready = True

    def hold(self, key: object) -> None:
        """Takes that as the key of the forcing under which it has started."""
        self._key = key

    def advance(self, seconds: float, forcing: Forcing, most_steps: int, looks: Looks) -> Array:
        """Gives the frame, which is the same array for as long as nothing changes."""
        if forcing.key != self._key:
            self._key, self._watch, self._frame = forcing.key, _Watch(), None
        if seconds and not self.is_settled:
            self.flow.has_lagged |= self._run(seconds, forcing, most_steps) < seconds - 1e-6
            self._frame = None
        elif self._frame is None and self.is_ready:  # a copy has yet to find the other waters
            self.flow.meet(self._conditions(forcing))
        if self._frame is None or looks != self._looks:
            self._looks = looks
            self._frame = frames.frame_of(self.flow, self.lips, forcing.shared.gravity, looks)
        return self._frame

    def reread(self, box: Array) -> None:
        """The ground has changed in a box (2, 2)."""
        self._floors = {}
        if self.flow.reread(box) or self.problems:
            self._key = None

    def _run(self, seconds: float, forcing: Forcing, most_steps: int) -> float:
        flow, gravity = self.flow, forcing.shared.gravity
        now = self._conditions(forcing)
        ran = flow.advance(seconds, now, most_steps)
        had_lips, self.lips = len(self.lips), falls.find(flow, gravity)
        if had_lips or len(self.lips):
            flow.grids["plunge"] = falls.plunge(flow, self.lips, gravity)
        if self._watch.is_due(ran, self._window(forcing)):
            flow.trim(now)
            self._watch.look_at(flow)
        return ran

    def _window(self, forcing: Forcing) -> float:
        return _WINDOW * math.sqrt(self.flow.cell / forcing.shared.gravity)

    def _settle_rivers(self, forcing: Forcing) -> Iterator[float]:
        """On a coarse lattice first, which gets eight times as far for its work."""
        fine = self.flow
        narrowest = min(self.sources.rivers[number].width for number in self._courses)
        flows = [fine]
        if narrowest >= 2 * _COARSEST * fine.cell:
            coarse = fine.ground.copy(2 * fine.cell, fine.ground.triangles_in)
            flows.insert(0, Flow(coarse, self._backend))
        for number, flow in enumerate(flows):
            self.flow, self._watch = flow, _Watch()
            if number:
                _refine(flows[0], fine)
            beds = [
                (river, course, discharge, sources.bed_cells(river, course, flow.cell))
                for river, course, discharge in self._rivers(forcing)
            ]
            for river, course, discharge, bed in () if number else beds:
                whole = self._filling_flow(river, course, forcing)
                depth = river.depth * min(math.sqrt(discharge / whole), 1 + channel.FREEBOARD)
                speed = discharge / (channel.AREA * river.width * max(depth, 1e-3))
                sources.prime(flow, course, bed, depth, speed)
            flow.trim(self._conditions(forcing))
            is_alone = not any(map(self._joins_another, self._courses.values()))
            work = done = 0.0  # cell-steps, and the share of all that it is given
            while done < 1 and not (self.is_settled or flow.has_overrun):
                before = flow.steps
                self._run(self._window(forcing) / 4, forcing, most_steps=100)
                work += (flow.steps - before) * (flow.lattice.size + _STEP_OVERHEAD)
                done = min(work / _SETTLING_WORK, flow.steps / _FEWEST_STEPS, 1)
                if is_alone and flow.steps < _EVENED_STEPS:
                    for _, course, discharge, bed in beds:
                        sources.even_out(flow, course, bed, discharge)
                yield (number + done) / len(flows)
        self._watch.lower_the_bar()

    def _rivers(self, forcing: Forcing) -> Iterator[tuple[River, Course, float]]:
        for number, course in self._courses.items():
            river = self.sources.rivers[number]
            yield (
                river,
                course,
                forcing.river_flows[number] or self._filling_flow(river, course, forcing),
            )

    def _filling_flow(self, river: River, course: Course, forcing: Forcing) -> float:
        now = forcing.shared
        return channel.discharge(river.width, river.depth, course.slope, now.roughness, now.gravity)

    def _floor_of(self, spring: Spring) -> float:
        """NaN if it has none."""
        if spring.place not in self._floors:
            ground, place = self.flow.ground, np.array(spring.place)
            footing = ground.stand_on(place, max(spring.radius, ground.cell) / 2)
            self._floors[spring.place] = footing.floor
            self.problems.pop(spring.name, None)
            if math.isnan(footing.floor):
                where = "under the ground" if footing.is_buried else "over no ground"
                self.problems[spring.name] = f"is {where}, {_DRY}"
            elif not self.is_ready and spring.flow >= 0:
                ground.let_in_at(place, spring.backwater)
        return self._floors[spring.place]

    def _conditions(self, forcing: Forcing) -> Conditions:
        flow, rivers = self.flow, list(self._rivers(forcing))
        floors = {spring: self._floor_of(spring) for spring in forcing.springs}
        standing = {spring: floor for spring, floor in floors.items() if not math.isnan(floor)}
        inflows = [sources.poured(flow, *each) for each in standing.items() if each[0].flow]
        inflows += [sources.fed(flow, *each) for each in rivers]
        cells, landed = np.floor(forcing.landed[:2] / flow.cell).astype(int), forcing.landed[2]
        inflows.append(Inflow(cells, landed, np.full(len(landed), sources.LOWEST_FLOOR)))
        outlets = tuple(
            (*course.points[:, -1].tolist(), 0.7 * river.width, river.depth)
            for river, course, _ in rivers
            if river.has_outlet and course.ends_on_ground and not self._joins_another(course)
        )
        catchment = NO_INFLOW
        if forcing.shared.rain >= HEAVY_RAIN:
            heads = [(*spring.place[:2], floor) for spring, floor in standing.items()]
            heads += [(*course.points[:, 0], course.bed[0]) for _, course, _ in rivers]
            heads += [tuple(each.mesh.vertices.mean(axis=0)) for each in self.sources.blocks]
            catchment = sources.joined([_catchment(np.array(head), flow.cell) for head in heads])
        given = {"inflow": sources.joined(inflows), "catchment": catchment, "outlets": outlets}
        return replace(forcing.shared, movers=forcing.movers, **given)  # type: ignore[arg-type]

    def _joins_another(self, course: Course) -> bool:
        return any(
            np.hypot(*(other.points - course.points[:, -1:])).min() < self.sources.rivers[n].width
            for n, other in self._courses.items()
            if other is not course
        )


class _Watch:
    """Tells when a flow has settled: twice in a row, it has hardly changed over a while."""

    def __init__(self) -> None:
        self._seconds, self._calm = 0.0, 0
        self._unrest = math.inf  # at the last look, where 1 is the most that is calm
        self._last: tuple[Array, Array] | None = None  # its cells, and their depths

    @property
    def is_settled(self) -> bool:
        return self._calm >= 2

    def lower_the_bar(self) -> None:
        self._calm = 2 if self._unrest < _NEARLY else self._calm

    def is_due(self, seconds: float, window: float) -> bool:
        self._seconds += seconds
        return self._seconds >= window - 1e-6

    def look_at(self, flow: Flow) -> None:
        depth, supplied = flow.added_depth, flow.supply() * self._seconds / flow.cell**2
        if self._last:
            change = depth.astype(float)
            change -= np.bincount(flow.lattice.index_of(self._last[0]), self._last[1], len(change))
            flutter = abs(change).sum() / (depth.sum(dtype=float) + WET)
            self._unrest = flutter / _AT_REST
            if supplied:
                self._unrest = max(abs(change.sum()) / (_BALANCE * supplied), flutter / _FLUTTER)
        self._calm, self._seconds = (self._calm + 1) * bool(self._unrest < 1), 0.0
        self._last = flow.lattice.cells[:, depth != 0], depth[depth != 0]


def _catchment(head: Array, cell: float) -> Inflow:
    tiles = np.indices([2 * _CATCHMENT] * 2).reshape(2, -1) - _CATCHMENT
    cells = np.floor(head[:2, None] / cell).astype(int) + tiles * TILE
    return Inflow(cells, np.zeros(cells.shape[1]), np.full(cells.shape[1], head[2] + cell))


def _refine(coarse: Flow, fine: Flow) -> None:
    """Gives each of the fine cells the level and the flow of the coarse one round it."""
    wet = np.flatnonzero(coarse.own_depth > WET)
    depth = coarse.grids["depth"][wet]
    quarters = np.indices((2, 2)).reshape(2, 1, 4)
    cells = (2 * coarse.lattice.cells[:, wet, None] + quarters).reshape(2, -1)
    level = (coarse.bed.height[wet] + depth).repeat(4)
    index = fine.cover(cells, level)
    own = (level - fine.bed.height[index]).clip(0, 2 * depth.repeat(4)) * ~fine.bed.is_void[index]
    fine.grids["depth"] = np.bincount(index, own, fine.lattice.size)
    for name in ("u", "v", "foam", "wave", "phase"):
        values = coarse.grids[name][wet].repeat(4) * (own > 0)
        fine.grids[name] = np.bincount(index, values, fine.lattice.size)
