"""A stencil is a formula that gives each cell of a lattice new values, from the cells round it.

Its parameters are named after grids, and so are the members of the record that it returns. A
`Scalar` is the cell's own value, an `Around` has its neighbours' too, and a `Uniform` is given at
each run. This file has the numpy back end, and gpu_shaders/stencil.py the compute shader's.

A grid is flat, in strips of cells that run along y. So the cell to the north is the next one, and
only east and west need a table. The first strip and the last are blank, and are never written.
"""

from enum import Enum
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from .arrays import Array
from .functions import Function, inline
from .graph import Expression, Op, ordered
from .values import Record, Scalar, from_leaves, leaves

STRIP = 8  # cells. numpy has a quick way to gather rows of 32 bytes
_BATCH = 16_384  # strips that are worked on at once, so that what is between stays in the cache
_LINE, _PAGE = 16, 1024  # numbers in a line of that cache, and in a page of memory


class Around(Record):
    here: Scalar
    east: Scalar
    west: Scalar
    north: Scalar
    south: Scalar
    north_west: Scalar
    south_east: Scalar


# By member, the cells along x and y that it lies from the one that is being worked out.
OFFSETS = {
    "here": (0, 0), "east": (1, 0), "west": (-1, 0), "north": (0, 1), "south": (0, -1),
    "north_west": (-1, 1), "south_east": (1, -1),
}  # fmt: skip
_UFUNCS: dict[Enum, np.ufunc] = {
    Op.ADD: np.add, Op.SUBTRACT: np.subtract, Op.MULTIPLY: np.multiply, Op.DIVIDE: np.divide,
    Op.MINIMUM: np.minimum, Op.MAXIMUM: np.maximum, Op.ABSOLUTE: np.absolute, Op.SQRT: np.sqrt,
    Op.EXP: np.exp,
}  # fmt: skip
_Call = tuple[
    np.ufunc, int, int, int
]  # the slots of its operands, of which one may be −1, and result


class Read(NamedTuple):
    """One value that a stencil takes."""

    name: str  # of a grid or a uniform
    member: str  # of `Around`, or empty

    @property
    def offset(self) -> tuple[int, int]:
        return OFFSETS[self.member or "here"]


class Stencil:
    """What the back ends need to know of one."""

    def __init__(self, function: Function) -> None:
        given = [
            from_leaves(each.kind, lambda path, kind: kind.of(Op.INPUT, payload=path), each.name)
            for each in function.parameters
        ]
        self.results = leaves(inline(function, given))
        self.order = ordered(self.results.values())
        self.uniforms = [each.name for each in function.parameters if each.is_uniform]
        paths = {each: str(each.payload) for each in self.order if each.op is Op.INPUT}
        self.reads = {each: Read(*path.partition(".")[::2]) for each, path in paths.items()}
        names = dict.fromkeys(read.name for read in self.reads.values())
        self.grids = [name for name in names if name not in self.uniforms]


stencil_of = cache(Stencil)


class Grids:
    """Named float32 values for each cell. One that has never been set is 0."""

    def __init__(self, east: Array, west: Array) -> None:
        """For each strip, the number of the one on that side, or 0."""
        self.sides, self.size = {1: east, -1: west}, len(east) * STRIP
        self._grids: dict[str, Array] = {}
        self._spares: dict[str, Array] = {}  # which the next run of a stencil writes to

    def __getitem__(self, name: str) -> Array:
        """To read. It holds until the next run."""
        return self._held(self._grids, name)

    def __setitem__(self, name: str, values: Array) -> None:
        grid = self._held(self._grids, name)
        grid[:] = values
        grid[:STRIP] = grid[-STRIP:] = 0

    def run(self, function: Function, **uniforms: float) -> None:
        program = _Program(function)
        written = {name: self._held(self._spares, name) for name in program.stencil.results}
        program.run(self, written, uniforms)
        for name, grid in written.items():
            self._spares[name], self._grids[name] = self[name], grid

    def _held(self, grids: dict[str, Array], name: str) -> Array:
        if name not in grids:
            grids[name] = _aligned(self.size, len(self._grids) + len(self._spares))
        return grids[name]


def beside(grid: Array, sides: dict[int, Array], x: int, y: int) -> Array:
    """A copy in which each cell has the value of the one so far along x and y, from −1 to 1."""
    moved = grid.reshape(-1, STRIP).take(sides[x], axis=0).ravel() if x else grid
    return np.roll(moved, -y) if y else moved


def _aligned(size: int, number: int) -> Array:
    """Zeros that start on a line of the processor's cache, and on another for each `number`."""
    room = np.zeros(size + _PAGE, np.float32)
    return room[(5 * _LINE * number - room.ctypes.data // 4) % _PAGE :][:size]


@cache
def _scratch(number: int) -> Array:
    return _aligned((_BATCH + 2) * STRIP, 7 * number)


@cache
class _Program:
    """A stencil as a list of numpy calls that allocate nothing. Each value has a slot."""

    def __init__(self, function: Function) -> None:
        stencil = self.stencil = stencil_of(function)
        slots = {each: number for number, each in enumerate(stencil.order)}
        self._values: list[Array] = [np.zeros((), np.float32) for _ in slots]
        self._once: list[_Call] = []  # for what is the same in all cells
        self._calls: list[_Call] = []
        self._reads = {slots[each]: read for each, read in stencil.reads.items()}
        self._writes = {slots[each]: name for name, each in stencil.results.items()}
        self._bounds: dict[int, Array] = {}  # by the slot of a number, an array that is full of it
        self._between: list[int] = []  # slots for what is neither read nor written
        last_use = {operand: each for each in stencil.order for operand in each.operands}
        varying = {each for each, read in stencil.reads.items() if read.name in stencil.grids}
        free: list[int] = []
        for each in stencil.order:
            operands = [slots[operand] for operand in each.operands]
            if varying.isdisjoint(each.operands):
                self._values[slots[each]][...] = each.payload if each.op is Op.CONSTANT else 0
                self._once += [_call(each, operands, slots[each])] if operands else []
                continue
            varying.add(each)
            # numpy finds the larger of two arrays several times as fast as of one and a number.
            if each.op in (Op.MINIMUM, Op.MAXIMUM) and each.operands[1] not in varying:
                self._bounds[operands[1]] = np.zeros(_BATCH * STRIP, np.float32)
                operands[1] += len(slots)
            done = {slots[operand] for operand in each.operands if last_use[operand] is each}
            free += done.intersection(self._between)
            if slots[each] not in self._writes:
                self._between += [] if free else [slots[each]]
                slots[each] = free.pop() if free else slots[each]
            self._calls.append(_call(each, operands, slots[each]))

    def run(self, grids: Grids, written: dict[str, Array], uniforms: dict[str, float]) -> None:
        values, sides = self._values * 2, grids.sides
        for slot, (name, _) in self._reads.items():
            if name in self.stencil.uniforms:
                values[slot][...] = uniforms[name]
        _run(self._once, values)
        strips = len(sides[1]) - 2
        batches = -(-strips // _BATCH)
        for first, end in pairwise(1 + strips * n // (batches or 1) for n in range(batches + 1)):
            count, columns = (end - first) * STRIP, dict[tuple[str, int], Array]()
            for slot, read in self._reads.items():
                if read.name not in uniforms:
                    (x, y), name = read.offset, read.name
                    if (name, x) not in columns:  # with a strip to spare at each end
                        spare = _scratch(len(self._between) + len(columns))
                        columns[name, x] = _column(grids, name, x, slice(first - 1, end + 1), spare)
                    values[slot] = columns[name, x][STRIP + y : STRIP + y + count]
            for slot, name in self._writes.items():
                values[slot] = written[name][first * STRIP : end * STRIP]
            for number, slot in enumerate(self._between):
                values[slot] = _scratch(number)[:count]
            for slot, bound in self._bounds.items():
                values[slot + len(self._values)] = bound[:count]
                bound[:count] = values[slot]
            _run(self._calls, values)


def _column(
    grids: Grids, name: str, x: int, strips: "slice[int, int, None]", spare: Array
) -> Array:
    """Those strips of a grid, or the ones to one side of them."""
    whole = grids[name].reshape(-1, STRIP)
    if x == 0:
        return whole[strips].ravel()
    rows = grids.sides[x][strips]
    return whole.take(rows, 0, spare.reshape(-1, STRIP)[: len(rows)], "clip").ravel()


def _call(operation: Expression, operands: list[int], result: int) -> _Call:
    return _UFUNCS[operation.op], operands[0], operands[1] if operands[1:] else -1, result


def _run(calls: list[_Call], values: list[Array]) -> None:
    for ufunc, first, second, result in calls:
        if second < 0:
            ufunc(values[first], out=values[result])
        else:
            ufunc(values[first], values[second], out=values[result])
