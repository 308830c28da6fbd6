"""The numpy back end. A formula becomes nested Python functions, once, and `run` calls them."""

from collections.abc import Callable, Mapping, Sequence
from enum import Enum, auto
from functools import cache
from operator import itemgetter
from typing import TypeAlias, cast, overload

import numpy as np

from .arrays import Array, dot, length, unit
from .functions import Arguments, Formula, Function, inline
from .graph import Expression, Op, ordered, rewritten, use_counts
from .hashing import hashed
from .values import Condition, Record, Scalar, Vector, from_leaves, leaves, scalar, vector

# A record is given as a structured array, or as a mapping by name.
Given: TypeAlias = "Array | float | Mapping[str, Given]"
_Operation = Callable[[*tuple[Array, ...]], Array]
_Step = Callable[[list[Array]], Array]  # computes a value from those that are kept


class _Own(Enum):
    WIDEN = auto()  # gives a scalar a last axis, so that it broadcasts against vectors


def _vector(x: Array, y: Array, z: Array) -> Array:
    vectors = np.empty((*np.broadcast(x, y, z).shape, 3), np.result_type(x, y, z, 0.0))
    vectors[..., 0], vectors[..., 1], vectors[..., 2] = x, y, z
    return vectors


_OPERATIONS = cast(
    dict[Enum, _Operation],
    {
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
        Op.VECTOR: _vector,
        Op.X: itemgetter((..., 0)),
        Op.Y: itemgetter((..., 1)),
        Op.Z: itemgetter((..., 2)),
        Op.DOT: dot,
        Op.CROSS: np.cross,
        Op.LENGTH: length,
        Op.UNIT: unit,
        Op.LESS: np.less,
        Op.AND: np.logical_and,
        Op.OR: np.logical_or,
        Op.NOT: np.logical_not,
        Op.WHERE: np.where,
        Op.RANDOM: hashed,
        Op.ROW: lambda table, number: table[np.asarray(number, int)],
    },
)


@overload
def run(formula: Formula[Arguments, Record], *given: Given) -> dict[str, Array]: ...
@overload
def run(formula: Formula[Arguments, Scalar | Vector | Condition], *given: Given) -> Array: ...
def run(formula: Function, *given: Given) -> Array | dict[str, Array]:
    """Scalars are (...) and vectors (..., 3), and they broadcast.

    Each result has the shape of the inputs that it depends on.
    """
    return _program(formula).run(given)


def folded(expression: Expression) -> Expression:
    """An operation on constants as a constant. Any other is left as it is."""
    operands = expression.operands
    if not isinstance(expression.op, Op) or {each.op for each in operands} != {Op.CONSTANT}:
        return expression
    step = _step(expression.op, [itemgetter(place) for place in range(len(operands))])
    numbers = np.asarray(step(list(map(_constant, operands))), float).tolist()
    return vector(*numbers) if isinstance(numbers, list) else scalar(numbers)


def _widened(old: Expression, operands: list[Expression]) -> Expression:
    if not isinstance(old, Vector) or old.op in (Op.VECTOR, Op.ROW):
        return old.on(operands)
    return old.on(
        each if isinstance(each, Vector) or each.op is Op.CONSTANT else Vector.of(_Own.WIDEN, each)
        for each in operands
    )


class _Program:
    """Inputs and values that are used more than once are kept in a list. No others are."""

    def __init__(self, function: Function) -> None:
        # An input's name is its parameter's place, and then the members that lead to it.
        inputs = [
            from_leaves(each.kind, lambda path, kind: kind.of(Op.INPUT, payload=path), str(place))
            for place, each in enumerate(function.parameters)
        ]
        named = leaves(inline(function, inputs))
        results = rewritten(list(named.values()), _widened)
        order, uses = ordered(results), use_counts(results)
        constants = [each for each in order if each.op is Op.CONSTANT]
        inputs = [each for each in order if each.op is Op.INPUT]
        shared = [each for each in order if each.operands and uses[each] > 1]
        kept = {each: itemgetter(n) for n, each in enumerate(constants + inputs + shared)}

        def step(value: Expression) -> _Step:
            return _step(value.op, [kept.get(each) or step(each) for each in value.operands])

        self._constants = list(map(_constant, constants))
        paths = (str(each.payload).split(".") for each in inputs)
        self._inputs = [(int(place), names) for place, *names in paths]
        self._shared = list(map(step, shared))
        self._results = {p: kept.get(e) or step(e) for p, e in zip(named, results, strict=True)}

    def run(self, given: Sequence[Given]) -> Array | dict[str, Array]:
        values = self._constants.copy()
        for place, names in self._inputs:
            value: Array = given[place]  # type: ignore[assignment]
            for name in names:
                value = value[name]
            values.append(value)
        for step in self._shared:
            values.append(step(values))
        if "" in self._results:
            return self._results[""](values)
        return {path: step(values) for path, step in self._results.items()}


_program = cache(_Program)


def _step(op: Enum, operands: Sequence[_Step]) -> _Step:
    """Operators are spelled out, as numpy then works in place on a large temporary."""
    match op, operands:
        case Op.ADD, [a, b]:
            return lambda values: a(values) + b(values)
        case Op.SUBTRACT, [a, b]:
            return lambda values: a(values) - b(values)
        case Op.MULTIPLY, [a, b]:
            return lambda values: a(values) * b(values)
        case Op.DIVIDE, [a, b]:
            return lambda values: a(values) / b(values)
        case _Own.WIDEN, [a]:
            return lambda values: np.asarray(a(values))[..., None]
    operation = _OPERATIONS[op]
    match operands:
        case [a]:
            return lambda values: operation(a(values))
        case [a, b]:
            return lambda values: operation(a(values), b(values))
    a, b, c = operands
    return lambda values: operation(a(values), b(values), c(values))


def _constant(value: Expression) -> Array:
    """A scalar stays a Python number, which does not turn float32 into float64."""
    return np.array(value.payload) if isinstance(value, Vector) else cast(Array, value.payload)
