"""Where a flow's water comes from: springs, rivers and blocks that are let go."""

from typing import NamedTuple, TypeVar

import numpy as np

from ..arrays import Array
from . import channel, sections
from .lattice import keys_of
from .sections import Triangles, Window
from .solver import NO_INFLOW, Flow, Inflow
from .step import SHUT

LOWEST_FLOOR = -1e30  # as a level from which to find the ground
_BACKWATER = 12  # m up a gentle valley that 1 m³/s backs up, going by the power 0.4. By eye
# m of radius for 1 m³/s, going by the power 0.4. In less, it would stand half as high as wide.
_NARROWEST = 0.46
_POINTS_A_WIDTH = 6  # along a river's course
_POINTS_A_REACH = 3 * _POINTS_A_WIDTH
_BANKS = 0.75  # widths from its middle, within which a river's water lies
_END = 3  # widths round each end of a river, within which it may meet the ground's edge
_EVENING = 0.25  # of its depth, for an excess of all its flow. Manning's law would give 0.6
_LEVEL = 1e-3  # m, by which a backdrop may fall along a whole river
_MOST_POINTS = 20_000

Owner = TypeVar("Owner")


class Spring(NamedTuple):
    name: str
    place: tuple[float, ...]
    flow: float  # m³/s
    radius: float  # m

    @property
    def spread(self) -> float:
        """m: its radius, or as much more as its flow needs."""
        return float(max(self.radius, _NARROWEST * abs(self.flow) ** 0.4))

    @property
    def backwater(self) -> float:
        """m round it, within which the ground's edge is shut if a valley comes in there."""
        return float(max(5 * self.spread, _BACKWATER * abs(self.flow) ** 0.4))


class River(NamedTuple):
    name: str
    points: Array  # (n, 2)
    width: float  # m
    depth: float  # m
    flow: float  # m³/s, and 0 fills it
    has_outlet: bool
    grounds: tuple[int, ...]  # the solids that it has cut

    @property
    def length(self) -> float:
        return float(np.hypot(*np.diff(self.points, axis=0).T).sum())


class Block(NamedTuple):
    name: str
    mesh: Triangles


class Sources(NamedTuple):
    springs: list[Spring]
    rivers: list[River]
    blocks: list[Block]


class Course(NamedTuple):
    """A river as it lies on the ground, from its upper end."""

    points: Array  # (2, n)
    bed: Array  # (n,) m: the height of its middle
    slope: float
    ends_on_ground: bool
    backdrops: list[float]  # the solids that lie under its ground at both ends, as a floor does
    is_dammed: bool  # its grounds are each cut by themselves, and their beds do not meet


def joined(inflows: list[Inflow]) -> Inflow:
    return Inflow(*(np.concatenate(e, axis=-1) for e in zip(NO_INFLOW, *inflows, strict=True)))


def disc(place: Array, radius: float, cell: float) -> Array:
    """(2, n): the cells within it, which are at least the four nearest."""
    reach = max(radius / cell, 1.0)
    first = np.floor(place[:2] / cell - reach).astype(int)
    cells = np.indices([int(2 * reach) + 2] * 2).reshape(2, -1) + first[:, None]
    return cells[:, np.hypot(*(cells + 0.5 - place[:2, None] / cell)) <= reach]


def poured(flow: Flow, spring: Spring, floor: float) -> Inflow:
    """Evenly over its disc, apart from what is past the ground's edge, or on top of a wall."""
    cells = disc(np.array(spring.place), spring.spread, flow.cell)
    level = np.full(cells.shape[1], floor + flow.cell)
    index = flow.cover(cells, level)
    rise = flow.bed.height[index] - floor
    is_open = abs(rise) <= max(spring.spread / 2, abs(rise).min())
    share = np.full(is_open.sum(), spring.flow / is_open.sum())
    return Inflow(cells[:, is_open], share, level[is_open])


def release(flow: Flow, block: Block) -> float:
    """Stands it on the ground, and gives its volume in m³. What hung in the air drops at once."""
    plan = block.mesh.vertices[:, :2] / flow.cell
    first, end = np.floor(plan.min(axis=0)).astype(int), np.ceil(plan.max(axis=0)).astype(int)
    window = Window(first, tuple(np.maximum(end - first, 1)), flow.cell)
    cell, low, high, _ = sections.columns(block.mesh, window, np.empty(0))
    cells = first[:, None] + np.divmod(cell, window.shape[1])
    index = flow.cover(cells, (low + high) / 2)
    bed = flow.bed.height[index]
    added = (high - np.maximum(low, bed)).clip(0) * ~flow.bed.is_void[index]
    # Water that is there already has taken up some of the block.
    there = (bed + flow.grids["depth"][index] - np.maximum(low, bed)).clip(0, added)
    flow.grids["depth"] = flow.grids["depth"] + np.bincount(index, added - there, flow.lattice.size)
    return float(added.sum()) * flow.cell**2


def course_of(flow: Flow, river: River) -> Course | None:
    """None if it is over no ground."""
    flow.ground.tread(river.grounds)
    run = np.append(0, np.cumsum(np.hypot(*np.diff(river.points, axis=0).T)))
    count = int(np.clip(_POINTS_A_WIDTH * run[-1] / river.width, 2, _MOST_POINTS))
    along = np.linspace(0, run[-1], count)
    points = np.array([np.interp(along, run, axis) for axis in river.points.T])
    cells = np.floor(points / flow.cell).astype(int)
    bed = flow.ground.floors_at(cells, LOWEST_FLOOR)
    own = np.flatnonzero(np.isin(flow.ground.solids_at(cells), river.grounds).any(axis=1))
    under = [flow.ground.solids_under(cells[:, row], bed[row]) for row in (*own[:1], *own[-1:])]
    backdrops = sorted((under[0] & under[1]) - set(river.grounds)) if under else []
    rows = np.arange(own[0], own[-1] + 1) if backdrops else np.arange(count)
    rows = rows[bed[rows] < SHUT / 2]
    if len(rows) < 2:
        return None
    ends = len(rows) // 10 + 1  # a rock may lie on either
    is_reversed = bed[rows[:ends]].min() < bed[rows[-ends:]].min()
    rows = rows[::-1] if is_reversed else rows
    found, bed = bed[rows], np.minimum.accumulate(bed[rows])
    is_high = (found > bed + river.depth) & np.isin(rows, own)
    is_dammed = len(river.grounds) > 1 and is_high.sum() > _POINTS_A_WIDTH
    stride = min(_POINTS_A_WIDTH, len(rows) - 1)
    slopes = (bed[:-stride] - bed[stride:]) / (stride * along[1])
    gentle = slopes[slopes <= max(channel.STEEPEST_REACH, 2 * np.median(slopes))]
    slope = max(float(gentle.mean()), channel.LEAST_SLOPE)
    return Course(points[:, rows], bed, slope, rows[-1] in (0, count - 1), backdrops, is_dammed)


def terrain_of(courses: dict[Owner, Course]) -> list[Owner]:
    """Of grounds from the widest down, the tiles that a river is to be cut in.

    Trees carry it only in bits, and a bridge only a little of it. A backdrop is level, and is
    mostly covered. Ground that slopes is none, so a roof over that is spared.
    """
    beds = {
        ground: dict(zip(map(tuple, course.points.T.tolist()), course.bed.tolist(), strict=True))
        for number, (ground, course) in enumerate(courses.items())
        if number == 0 or _is_unbroken(course)
    }
    tiles: list[Owner] = []
    taken: set[tuple[float, ...]] = set()
    for ground, own in beds.items():
        over = beds.values() if np.ptp(courses[ground].bed) < _LEVEL else ()
        covered = {at for other in over for at in own if other.get(at, -np.inf) > own[at]}
        if len(covered | (taken & own.keys())) < len(own) / 2:
            tiles.append(ground)
            taken |= own.keys()
    return tiles or list(beds)[:1]


def _is_unbroken(course: Course) -> bool:
    steps = np.hypot(*np.diff(course.points))
    return len(steps) >= _POINTS_A_WIDTH and steps.max() < 2 * np.median(steps)


def bound_ends(flow: Flow, river: River, course: Course) -> None:
    """It does not run back out at its head, nor flood a backdrop from there or from its outlet."""
    head, tail = course.points[:, [0, -1]].T
    reach = _END * river.width
    for end in (head, tail) if river.has_outlet else (head,):
        flow.ground.leave_out(course.backdrops, end, reach)
    flow.ground.shut_edge(head, min(reach, float(abs(tail - head).max()) / 2))


def fed(flow: Flow, river: River, course: Course, discharge: float) -> Inflow:
    """Over the first stretch of its bed."""
    middle = course.points[:, min(_POINTS_A_WIDTH // 3, course.points.shape[1] - 1)]
    spring = Spring(river.name, tuple(middle), discharge, 0.4 * river.width)
    return poured(flow, spring, float(course.bed[0]))


def bed_cells(river: River, course: Course, cell: float) -> tuple[Array, Array]:
    """Those (2, n) between its banks, and the nearest point of its course to each."""
    offsets: Array = disc(np.zeros(2), _BANKS * river.width, cell)
    cells = (np.floor(course.points / cell).astype(int)[:, :, None] + offsets[:, None]).reshape(
        2, -1
    )
    point = np.arange(course.points.shape[1]).repeat(offsets.shape[1])
    order = np.argsort((((cells + 0.5) * cell - course.points[:, point]) ** 2).sum(axis=0))
    nearest = order[np.unique(keys_of(cells[:, order]), return_index=True)[1]]
    return cells[:, nearest], point[nearest]


def even_out(flow: Flow, course: Course, bed: tuple[Array, Array], discharge: float) -> None:
    """Deepens each reach that carries too little, and lowers each that carries too much.

    Left to itself, a long river would take minutes to wash a first guess out of its bed.
    """
    index, reach = flow.lattice.index_of(bed[0]), bed[1] // _POINTS_A_REACH
    way = np.asarray(np.gradient(course.points, axis=1))
    lengths = np.bincount(np.arange(way.shape[1]) // _POINTS_A_REACH, np.hypot(*way))
    way = (way / (np.hypot(*way) + 1e-12))[:, bed[1]]
    passing = flow.grids["qx"][index] * way[0] + flow.grids["qy"][index] * way[1]
    carried = np.bincount(reach, passing, len(lengths)) * flow.cell**2 / lengths
    excess = np.clip(carried / discharge - 1, -0.2, 0.2)
    excess[[0, -1]] = 0  # where the water comes and goes
    middles = (np.arange(len(lengths)) + 0.5) * _POINTS_A_REACH
    depth = flow.grids["depth"].copy()
    depth[index] *= 1 - _EVENING * np.interp(bed[1], middles, excess) * ~flow.has_left[index]
    flow.grids["depth"] = depth


def prime(flow: Flow, course: Course, bed: tuple[Array, Array], depth: float, speed: float) -> None:
    """Fills its bed with running water, as a first guess."""
    cells, point = bed
    index = flow.cover(cells, course.bed[point] + depth)
    own = (course.bed[point] + depth - flow.bed.height[index]).clip(0, 1.2 * depth)
    tangent = np.gradient(course.points, axis=1)
    velocity = (tangent * (speed / (np.hypot(*tangent) + 1e-12)))[:, point] * (own > 0)
    for name, values in (
        ("depth", own * ~flow.bed.is_void[index]),
        *zip("uv", velocity, strict=True),
    ):
        grid = flow.grids[name].copy()
        grid[index] = values
        flow.grids[name] = grid
