"""`@formula` runs a Python function once, on expressions, and keeps what it returns."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from types import FunctionType
from typing import Annotated, Generic, ParamSpec, TypeVar, cast, get_args, get_origin

from .graph import Expression, Op, rewritten
from .values import Kind, Record, Value, checked, from_leaves, leaves

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result", bound=Expression, covariant=True)
# Marks a parameter that is as a rule the same for all points, so that work on it is done once.
Uniform = Annotated[Value, "uniform"]

_homes: dict[str, str] = {}  # the Python function of each name


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: Kind
    is_uniform: bool

    @property
    def input(self) -> Expression:
        return self.kind.of(Op.INPUT, payload=self.name)


class Function:
    """What the back ends see of a formula."""

    def __init__(self, python: FunctionType) -> None:
        """Its name becomes that of a GLSL function and a node group, so no other may have it."""
        name, home = python.__name__.lstrip("_"), f"{python.__module__}.{python.__qualname__}"
        if (first := _homes.setdefault(name, home)) != home:
            raise ValueError(f"{home} has the name of {first}")
        self.name, self.code, self._python = name, python.__code__, python
        self.signature = inspect.signature(python)
        self.parameters = list(map(_parameter, self.signature.parameters.values()))
        self.kind: Kind = self.signature.return_annotation

    @cached_property
    def body(self) -> Expression:
        return checked(self.trace(), self.kind)

    def trace(self) -> object:
        return self._python(*(parameter.input for parameter in self.parameters))

    def inlined(self, operands: Sequence[Expression], call: "Caller") -> Expression:
        inputs = (parameter.input for parameter in self.parameters)
        return flattened([self.body], call, dict(zip(inputs, operands, strict=True)))[0]


class Formula(Function, Generic[Arguments, Result]):
    """Calling it gives an expression. Only a back end gives numbers."""

    def __init__(self, function: Callable[Arguments, Result]) -> None:
        super().__init__(cast(FunctionType, function))

    def __call__(self, *values: Arguments.args, **named: Arguments.kwargs) -> Result:
        given = self.signature.bind(*values, **named).arguments
        operands = (checked(given[each.name], each.kind) for each in self.parameters)
        return cast(Result, self.kind.of(Op.CALL, *operands, payload=self))


def formula(function: Callable[Arguments, Result]) -> Formula[Arguments, Result]:
    return Formula(function)


def _parameter(declared: inspect.Parameter) -> Parameter:
    is_uniform = get_origin(declared.annotation) is Annotated
    kind = get_args(declared.annotation)[0] if is_uniform else declared.annotation
    return Parameter(declared.name, kind, is_uniform)


# Gives what is to stand for a call. Records in the operands and in the result are spelled out.
Caller = Callable[[Function, Sequence[Expression]], Expression]


def inline(function: Function, operands: Sequence[Expression]) -> Expression:
    return function.inlined(operands, inline)


def flattened(
    roots: Sequence[Expression], call: Caller, given: Mapping[Expression, Expression] | None = None
) -> list[Expression]:
    """Without calls, and with records only at the top, for back ends that have neither."""

    def rule(old: Expression, operands: list[Expression]) -> Expression:
        if old.op is Op.CALL:
            return call(cast(Function, old.payload), operands)
        if old.op is Op.MEMBER:
            return checked(operands[0], Record).member(str(old.payload))
        if old.op is Op.WHERE and isinstance(old, Record):
            holds, then, otherwise = operands[0], leaves(operands[1]), leaves(operands[2])
            return from_leaves(
                type(old), lambda path, kind: kind.of(Op.WHERE, holds, then[path], otherwise[path])
            )
        return old.on(operands)

    return rewritten(roots, rule, given)
