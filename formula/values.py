"""The kinds of value that a formula computes with, and their operators."""

import inspect
from collections.abc import Callable, Iterator
from functools import partial
from numbers import Real
from typing import ClassVar, Generic, Self, TypeAlias, TypeVar, cast, dataclass_transform

from .graph import Expression, Op

Kind = type[Expression]
Value = TypeVar("Value", bound=Expression)
_Other = TypeVar("_Other")
_Result = TypeVar("_Result")


class _Arithmetic(Expression, Generic[_Other, _Result]):
    __array_ufunc__ = None  # or a numpy number on the left would make an array of expressions

    def __add__(self, other: _Other) -> _Result:
        return cast(_Result, elementwise(Op.ADD, self, other))

    def __radd__(self, other: _Other) -> _Result:
        return cast(_Result, elementwise(Op.ADD, other, self))

    def __sub__(self, other: _Other) -> _Result:
        return cast(_Result, elementwise(Op.SUBTRACT, self, other))

    def __rsub__(self, other: _Other) -> _Result:
        return cast(_Result, elementwise(Op.SUBTRACT, other, self))

    def __mul__(self, other: _Other) -> _Result:
        return cast(_Result, elementwise(Op.MULTIPLY, self, other))

    def __rmul__(self, other: _Other) -> _Result:
        return cast(_Result, elementwise(Op.MULTIPLY, other, self))

    def __truediv__(self, other: _Other) -> _Result:
        return cast(_Result, elementwise(Op.DIVIDE, self, other))

    def __rtruediv__(self, other: _Other) -> _Result:
        return cast(_Result, elementwise(Op.DIVIDE, other, self))

    def __neg__(self) -> _Result:
        return cast(_Result, elementwise(Op.MULTIPLY, -1, self))

    def __abs__(self) -> _Result:
        return cast(_Result, elementwise(Op.ABSOLUTE, self))


class Scalar(_Arithmetic["Number", "Scalar"]):
    def __pow__(self, exponent: "Number") -> "Scalar":
        """Only a square may have a negative base."""
        return self * self if exponent == 2 else Scalar.of(Op.POWER, self, scalar(exponent))

    def __lt__(self, other: "Number") -> "Condition":
        return Condition.of(Op.LESS, self, scalar(other))

    def __gt__(self, other: "Number") -> "Condition":
        return Condition.of(Op.LESS, scalar(other), self)


Number: TypeAlias = Scalar | float


class Index(Scalar):
    """A point's number. It reaches `random` as an integer, so it is exact beyond 2²⁴."""


class Vector(_Arithmetic["Vector | Scalar | float", "Vector"]):
    """Three numbers. Arithmetic is on each, and a scalar stands for three that are equal."""

    @property
    def x(self) -> Scalar:
        return Scalar.of(Op.X, self)

    @property
    def y(self) -> Scalar:
        return Scalar.of(Op.Y, self)

    @property
    def z(self) -> Scalar:
        return Scalar.of(Op.Z, self)

    def __iter__(self) -> Iterator[Scalar]:
        return iter((self.x, self.y, self.z))


class Condition(Expression):
    def __and__(self, other: "Condition") -> "Condition":
        return Condition.of(Op.AND, self, checked(other, Condition))

    def __or__(self, other: "Condition") -> "Condition":
        return Condition.of(Op.OR, self, checked(other, Condition))

    def __invert__(self) -> "Condition":
        return Condition.of(Op.NOT, self)


class Table(Expression):
    """Rows of vectors: an array, a texture, or the points of a mesh. Each has its own subclass."""

    attribute: ClassVar[str]  # that holds them on the mesh

    def row(self, number: Scalar) -> Vector:
        """The number is rounded down, and must be that of a row."""
        return Vector.of(Op.ROW, self, number, payload=self.attribute)


@dataclass_transform(eq_default=False)
class Record(Expression):
    """Named values, which a subclass declares as a dataclass does."""

    members: ClassVar[dict[str, Kind]]

    def __init_subclass__(cls) -> None:
        cls.members = inspect.get_annotations(cls)
        for name in cls.members:
            setattr(cls, name, property(partial(cls.member, name=name)))

    def __new__(cls, *values: Expression, **named: Expression) -> Self:
        given = dict(zip(cls.members, values, strict=False)) | named
        if given.keys() != cls.members.keys() or len(given) != len(values) + len(named):
            raise TypeError(f"{cls.__name__} takes {', '.join(cls.members)}")
        return cls.of(Op.RECORD, *(checked(given[name], k) for name, k in cls.members.items()))

    def member(self, name: str) -> Expression:
        if self.op is Op.RECORD:
            return self.operands[list(self.members).index(name)]
        return self.members[name].of(Op.MEMBER, self, payload=name)


def checked(value: object, kind: type[Value]) -> Value:
    if not isinstance(value, kind):
        raise TypeError(f"Expected {kind.__name__}, not {type(value).__name__}")
    return value


def scalar(value: Number) -> Scalar:
    if isinstance(value, Real):
        return Scalar.of(Op.CONSTANT, payload=float(value) + 0.0)  # which is never −0
    return checked(value, Scalar)


def vector(x: Number, y: Number, z: Number) -> Vector:
    parts = scalar(x), scalar(y), scalar(z)
    if all(part.op is Op.CONSTANT for part in parts):
        return Vector.of(Op.CONSTANT, payload=tuple(part.payload for part in parts))
    return Vector.of(Op.VECTOR, *parts)


def condition(holds: bool) -> Condition:
    return Condition.of(Op.CONSTANT, payload=holds)


def elementwise(op: Op, *values: object) -> Scalar | Vector:
    operands = [each if isinstance(each, Vector) else scalar(cast(float, each)) for each in values]
    kind = Vector if any(isinstance(each, Vector) for each in operands) else Scalar
    return kind.of(op, *operands)


def leaves(value: Expression, path: str = "") -> dict[str, Expression]:
    """What a value holds that is not a record, by paths such as `drop.start.origin`."""
    if not isinstance(value, Record):
        return {path: value}
    members = (leaves(value.member(name), _within(path, name)) for name in value.members)
    return {where: leaf for member in members for where, leaf in member.items()}


def from_leaves(
    kind: type[Value], leaf: Callable[[str, Kind], Expression], path: str = ""
) -> Value:
    """The value that holds `leaf(path, kind)` at each path."""
    if not issubclass(kind, Record):
        return cast(Value, leaf(path, kind))
    members = (from_leaves(each, leaf, _within(path, name)) for name, each in kind.members.items())
    return kind.of(Op.RECORD, *members)


def _within(path: str, name: str) -> str:
    return f"{path}.{name}" if path else name
