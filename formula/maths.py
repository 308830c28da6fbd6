"""The functions that a formula can use, beside the operators of values.py."""

from typing import TypeVar, cast, overload

from .graph import Expression, Op
from .values import Condition, Index, Number, Scalar, Value, Vector, checked, elementwise, scalar

_Either = TypeVar("_Either", Scalar, Vector)


def sin(angle: _Either) -> _Either:
    return cast(_Either, elementwise(Op.SIN, angle))


def cos(angle: _Either) -> _Either:
    return cast(_Either, elementwise(Op.COS, angle))


def floor(value: _Either) -> _Either:
    return cast(_Either, elementwise(Op.FLOOR, value))


def ceil(value: _Either) -> _Either:
    return cast(_Either, elementwise(Op.CEIL, value))


def fract(value: _Either) -> _Either:
    """value − floor(value)"""
    return cast(_Either, elementwise(Op.FRACT, value))


def nearest(value: Scalar) -> Scalar:
    """The nearest whole number. A half goes up."""
    return floor(value + 0.5)


def sqrt(value: Scalar) -> Scalar:
    return Scalar.of(Op.SQRT, scalar(value))


def exp(value: Scalar) -> Scalar:
    return Scalar.of(Op.EXP, scalar(value))


def minimum(a: _Either, b: _Either | Number) -> _Either:
    return cast(_Either, elementwise(Op.MINIMUM, a, b))


def maximum(a: _Either, b: _Either | Number) -> _Either:
    return cast(_Either, elementwise(Op.MAXIMUM, a, b))


def clamp(value: Scalar, low: Number, high: Number) -> Scalar:
    return minimum(maximum(value, low), high)


def saturate(value: Scalar) -> Scalar:
    """Clamped to [0, 1]."""
    return Scalar.of(Op.SATURATE, scalar(value))


@overload
def mix(a: Number, b: Number, share: Number) -> Scalar: ...
@overload
def mix(a: Vector, b: Vector, share: Number) -> Vector: ...
def mix(a: Vector | Number, b: Vector | Number, share: Number) -> Scalar | Vector:
    """a + (b − a) · share"""
    return elementwise(Op.MIX, a, b, scalar(share))


def dot(a: Vector, b: Vector) -> Scalar:
    return Scalar.of(Op.DOT, checked(a, Vector), checked(b, Vector))


def cross(a: Vector, b: Vector) -> Vector:
    return Vector.of(Op.CROSS, checked(a, Vector), checked(b, Vector))


def length(value: Vector) -> Scalar:
    return Scalar.of(Op.LENGTH, checked(value, Vector))


def unit(value: Vector) -> Vector:
    """The zero vector stays zero."""
    return Vector.of(Op.UNIT, checked(value, Vector))


def largest(value: Vector) -> Scalar:
    """Of its three numbers."""
    return maximum(maximum(value.x, value.y), value.z)


def across(value: Vector, axis: Vector) -> Vector:
    """The part that is square to a unit vector."""
    return value - axis * dot(value, axis)


def random(index: Index, seed: Scalar) -> Vector:
    """Three numbers in [0, 1]. The seed is a whole number below 2²⁴."""
    return Vector.of(Op.RANDOM, checked(index, Index), scalar(seed))


@overload
def where(holds: Condition, then: Number, otherwise: Number) -> Scalar: ...
@overload
def where(holds: Condition, then: Vector, otherwise: Vector | float) -> Vector: ...
@overload
def where(holds: Condition, then: Value, otherwise: Value) -> Value: ...
def where(holds: Condition, then: Expression | float, otherwise: Expression | float) -> Expression:
    """Both sides may be computed, so both must be finite."""
    sides = [each if isinstance(each, Expression) else scalar(each) for each in (then, otherwise)]
    kind = Scalar if isinstance(sides[0], Scalar) else type(sides[0])
    if kind is Vector and not isinstance(otherwise, Expression):
        sides[1] = Vector.of(Op.CONSTANT, payload=(sides[1].payload,) * 3)
    return kind.of(Op.WHERE, checked(holds, Condition), sides[0], checked(sides[1], kind))
