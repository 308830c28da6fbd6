"""The numpy back end. A formula becomes a list of numpy calls, once, and `run` makes them.

While it runs, a scalar has a last axis of 1 and a vector one of 3, so all broadcast as they are.
"""

from collections.abc import Callable, Mapping, Sequence
from enum import Enum
from functools import cache
from operator import itemgetter
from typing import TypeAlias, cast, overload

import numpy as np

from .arrays import Array
from .functions import Arguments, Formula, Function, inline
from .graph import Expression, Op, ordered
from .hashing import hashed
from .values import Condition, Record, Scalar, Vector, from_leaves, leaves

# A record is given as a structured array, or as a mapping by name.
Given: TypeAlias = "Array | float | Mapping[str, Given]"
_Operation = Callable[[*tuple[Array, ...]], Array]


def _dot(a: Array, b: Array) -> Array:
    return np.einsum("...i,...i->...", a, b)[..., None]


def _length(vectors: Array) -> Array:
    return np.sqrt(_dot(vectors, vectors))


_OPERATIONS = cast(
    dict[Enum, _Operation],
    {
        Op.ADD: np.add,
        Op.SUBTRACT: np.subtract,
        Op.MULTIPLY: np.multiply,
        Op.DIVIDE: np.divide,
        Op.POWER: np.power,
        Op.MINIMUM: np.minimum,
        Op.MAXIMUM: np.maximum,
        Op.SATURATE: lambda value: np.minimum(np.maximum(value, 0), 1),
        Op.MIX: lambda a, b, share: a + (b - a) * share,
        Op.ABSOLUTE: np.abs,
        Op.FLOOR: np.floor,
        Op.CEIL: np.ceil,
        Op.FRACT: lambda value: value - np.floor(value),
        Op.SQRT: np.sqrt,
        Op.EXP: np.exp,
        Op.SIN: np.sin,
        Op.COS: np.cos,
        Op.VECTOR: lambda *parts: np.concatenate(np.broadcast_arrays(*np.atleast_1d(*parts)), -1),
        Op.X: lambda vectors: vectors[..., :1],
        Op.Y: lambda vectors: vectors[..., 1:2],
        Op.Z: lambda vectors: vectors[..., 2:],
        Op.DOT: _dot,
        Op.CROSS: np.cross,
        Op.LENGTH: _length,
        Op.UNIT: lambda vectors: vectors / np.maximum(_length(vectors), 1e-30),
        Op.LESS: np.less,
        Op.AND: np.logical_and,
        Op.OR: np.logical_or,
        Op.NOT: np.logical_not,
        Op.WHERE: np.where,
        Op.RANDOM: hashed,
        Op.ROW: lambda table, number: table[np.atleast_1d(number)[..., 0].astype(int)],
    },
)


@overload
def run(formula: Formula[Arguments, Record], *given: Given) -> dict[str, Array]: ...
@overload
def run(formula: Formula[Arguments, Scalar | Vector | Condition], *given: Given) -> Array: ...
def run(formula: Function, *given: Given) -> Array | dict[str, Array]:
    """Scalars are (...) and vectors (..., 3), and they broadcast.

    Each result has the shape and the precision of the inputs that it depends on.
    """
    results = _program(formula).run(given)
    return results.get("", results)


def folded(expression: Expression) -> Expression:
    """An operation on constants as a constant. Any other is left as it is."""
    operands = expression.operands
    if expression.op not in _OPERATIONS or any(each.op is not Op.CONSTANT for each in operands):
        return expression
    value = _OPERATIONS[expression.op](*(np.array(each.payload, ndmin=1) for each in operands))
    numbers = (value + 0.0).tolist()  # never −0, nor a bool
    if len(numbers) == 1:
        return Scalar.of(Op.CONSTANT, payload=numbers[0])
    return Vector.of(Op.CONSTANT, payload=tuple(numbers))


class _Program:
    """Values sit in numbered slots. A slot is used again, which frees the array that was in it."""

    def __init__(self, function: Function) -> None:
        inputs = [
            from_leaves(each.kind, lambda path, kind: kind.of(Op.INPUT, payload=path), str(number))
            for number, each in enumerate(function.parameters)
        ]
        results = leaves(inline(function, inputs))
        order = ordered(results.values())
        last_user = {operand: each for each in order for operand in each.operands}
        slots = {each: slot for slot, each in enumerate(e for e in order if not e.operands)}
        self._start = list(map(_constant, slots))
        self._inputs = [
            (slot, int(number), names, _has_axis_of_one(each))
            for each, slot in slots.items()
            if each.op is Op.INPUT
            for number, *names in [str(each.payload).split(".")]
        ]
        self._steps: list[tuple[int, _Operation, Callable[[list[Array]], Sequence[Array]]]] = []
        free: list[int] = []
        for each in (each for each in order if each.operands):
            done = [e for e in dict.fromkeys(each.operands) if last_user[e] is each]
            free += [slots[operand] for operand in done if operand not in results.values()]
            if not free:
                free.append(len(self._start))
                self._start.append(_UNSET)
            slots[each] = free.pop()
            taken = [slots[operand] for operand in each.operands]
            take = itemgetter(*taken) if taken[1:] else itemgetter(slice(taken[0], taken[0] + 1))
            self._steps.append((slots[each], _OPERATIONS[each.op], take))
        self._results = [(path, slots[e], _has_axis_of_one(e)) for path, e in results.items()]

    def run(self, given: Sequence[Given]) -> dict[str, Array]:
        values = self._start.copy()
        for slot, number, names, has_axis in self._inputs:
            value = cast(Array, given[number])
            for name in names:
                value = value[name]
            # A Python number stays one, so that it does not widen float32.
            values[slot] = value[..., None] if has_axis and type(value) is np.ndarray else value
        for slot, operation, take in self._steps:
            values[slot] = operation(*take(values))
        return {
            path: np.atleast_1d(values[slot])[..., 0] if has_axis else values[slot]
            for path, slot, has_axis in self._results
        }


_program = cache(_Program)
_UNSET = np.empty(0)


def _constant(leaf: Expression) -> Array:
    if leaf.op is not Op.CONSTANT:
        return _UNSET
    return np.array(leaf.payload) if isinstance(leaf, Vector) else cast(Array, leaf.payload)


def _has_axis_of_one(value: Expression) -> bool:
    return isinstance(value, Scalar | Condition)
