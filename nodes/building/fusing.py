"""Rewrites arithmetic so that it takes few nodes, and few of those for each point.

Sums and products are put in another order, so results may differ in their last digits.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum
from functools import partial, reduce

from ...formula.graph import Expression, Op, ordered, rewritten, use_counts
from ...formula.numeric import folded
from ...formula.values import Scalar, Vector, scalar
from .builder import NodeOp

_ZERO, _ONE, _MINUS_ONE = scalar(0), scalar(1), scalar(-1)
_SUMS, _PRODUCTS = (Op.ADD, Op.SUBTRACT), (Op.MULTIPLY, Op.DIVIDE)
_AXES = (Op.X, Op.Y, Op.Z)
_POINT_COST = 3  # of an operation for each point, where one that is done once costs 1


def fused(roots: Sequence[Expression], has_switch: bool) -> list[Expression]:
    """Shader trees have no Switch node."""
    roots = rewritten(roots, partial(_simplified, has_switch))
    return _Fuser(roots).results


def _simplified(has_switch: bool, old: Expression, operands: list[Expression]) -> Expression:
    """Folds constants, and turns logic into arithmetic: in nodes a condition is 0 or 1."""
    match old.op, operands:
        case Op.CONSTANT, _ if isinstance(old.payload, bool):
            return scalar(old.payload)
        case NodeOp.UNIFORM, [value] if value.op is Op.CONSTANT:
            return value
        case Op.X | Op.Y | Op.Z, [value] if value.op is Op.VECTOR:
            return value.operands[_AXES.index(old.op)]
        case Op.AND, [a, b]:
            return _apply(Op.MULTIPLY, a, b)
        case Op.OR, [a, b]:
            return _apply(Op.MAXIMUM, a, b)
        case Op.NOT, [holds]:
            return _apply(Op.SUBTRACT, _ONE, holds)
        case Op.WHERE, [holds, then, otherwise] if holds.op is Op.CONSTANT:
            return then if holds.payload else otherwise
        case Op.WHERE, [holds, then, otherwise] if _equals(otherwise, 0):
            return _apply(Op.MULTIPLY, then, holds)
        case Op.WHERE, [holds, then, otherwise] if _equals(then, 0):
            return _apply(Op.MULTIPLY, otherwise, _apply(Op.SUBTRACT, _ONE, holds))
        case Op.WHERE, [holds, then, otherwise] if (
            not has_switch or then.op is otherwise.op is Op.CONSTANT
        ):
            return _mixed(otherwise, then, holds)
        case Op.MIX, [a, b, share]:
            return _mixed(a, b, share)
        case op, [a, b] if op in _SUMS + _PRODUCTS:
            return _apply(op, a, b)
    return _folded(old.on(operands))


def _folded(expression: Expression) -> Expression:
    """Nodes spread a scalar over a vector, so this gives one wherever a vector is wanted."""
    if expression.op in (*_AXES, Op.DOT, Op.CROSS, Op.LENGTH, Op.UNIT):
        spread = (
            Vector.of(Op.CONSTANT, payload=(each.payload,) * 3)
            if each.op is Op.CONSTANT and not isinstance(each, Vector)
            else each
            for each in expression.operands
        )
        expression = expression.on(spread)
    return folded(expression)


def _mixed(a: Expression, b: Expression, share: Expression) -> Expression:
    return _apply(Op.ADD, a, _apply(Op.MULTIPLY, _apply(Op.SUBTRACT, b, a), share))


def _equals(value: Expression, number: float) -> bool:
    return value.op is Op.CONSTANT and value.payload in (number, (number,) * 3)


def _apply(op: Enum, *operands: Expression) -> Expression:
    """An operation on each of a vector's numbers, unless it would change nothing."""
    first, last = operands[0], operands[-1]
    if op is Op.MULTIPLY and (_equals(first, 0) or _equals(last, 0)):
        return _ZERO
    if (op in _SUMS and _equals(last, 0)) or (op in _PRODUCTS and _equals(last, 1)):
        return first
    if (op is Op.ADD and _equals(first, 0)) or (op is Op.MULTIPLY and _equals(first, 1)):
        return last
    return folded((Vector if any(map(_is_vector, operands)) else Scalar).of(op, *operands))


def _is_vector(value: Expression) -> bool:
    return isinstance(value, Vector)


@dataclass(frozen=True)
class _Term:
    """constant × factors ÷ divisors"""

    constant: Expression = _ONE
    factors: tuple[Expression, ...] = ()
    divisors: tuple[Expression, ...] = ()

    def __mul__(self, other: "_Term") -> "_Term":
        constant = _apply(Op.MULTIPLY, self.constant, other.constant)
        return _Term(constant, self.factors + other.factors, self.divisors + other.divisors)

    def inverse(self) -> "_Term":
        return _Term(_apply(Op.DIVIDE, _ONE, self.constant), self.divisors, self.factors)


class _Fuser:
    """Takes each sum apart into terms, as far as nothing else uses the parts, and rebuilds it."""

    def __init__(self, roots: Sequence[Expression]) -> None:
        self._uses = use_counts(roots)
        self._uniform: dict[Expression, bool] = {}
        self._new: dict[Expression, Expression] = {}
        self.results = list(map(self._fused, roots))

    def _fused(self, old: Expression) -> Expression:
        if old not in self._new:
            if old.op in _SUMS + _PRODUCTS:
                terms, spread_terms = self._terms(old, False), self._terms(old, True)
                plain = self._sum(terms)
                spread = plain if spread_terms == terms else self._sum(spread_terms)
                is_better = spread is not plain and self._cost(spread) < self._cost(plain)
                self._new[old] = spread if is_better else plain
            else:
                self._new[old] = old.on(map(self._fused, old.operands))
        return self._new[old]

    def _is_uniform(self, value: Expression) -> bool:
        if value not in self._uniform:
            follows = value.op is not NodeOp.OUTPUT and all(map(self._is_uniform, value.operands))
            self._uniform[value] = follows or value.op is NodeOp.UNIFORM
        return self._uniform[value]

    def _cost(self, value: Expression) -> int:
        operations = (each for each in ordered([value]) if each.op is not Op.CONSTANT)
        return sum(1 if self._is_uniform(each) else _POINT_COST for each in operations)

    def _is_own(self, part: Expression, ops: Sequence[Op]) -> bool:
        return part.op in ops and self._uses[part] == 1

    def _terms(self, old: Expression, spreads: bool) -> list[_Term]:
        """With `spreads`, what is uniform in a product is multiplied into a sum within it."""
        if old.op in _SUMS:
            first, second = (
                self._terms(part, spreads)
                if self._is_own(part, _SUMS + _PRODUCTS)
                else [self._term(part)]
                for part in old.operands
            )
            sign = _Term(_ONE if old.op is Op.ADD else _MINUS_ONE)
            return first + [sign * term for term in second]
        product = self._product(old)
        uniform, rest = self._split(product)
        sums = [each for each in rest.factors if self._is_own(each, _SUMS)]
        if not (spreads and sums) or uniform == _Term():
            return [product]
        inner = [uniform * term for term in self._gathered(self._terms(sums[-1], spreads))]
        others = tuple(each for each in rest.factors if each is not sums[-1])
        if not others and not rest.divisors:
            return inner
        total = self._sum(inner)
        self._new[total] = total
        return [_Term(_ONE, (*others, total), rest.divisors)]

    def _term(self, old: Expression) -> _Term:
        if old.op is Op.CONSTANT:
            return _Term(old)
        return self._product(old) if self._is_own(old, _PRODUCTS) else _Term(factors=(old,))

    def _product(self, old: Expression) -> _Term:
        first, second = map(self._term, old.operands)
        return first * (second if old.op is Op.MULTIPLY else second.inverse())

    def _split(self, term: _Term) -> tuple[_Term, _Term]:
        """What is uniform in it, and the rest."""

        def part(constant: Expression, is_uniform: bool) -> _Term:
            factors, divisors = (
                tuple(each for each in values if self._is_uniform(each) == is_uniform)
                for values in (term.factors, term.divisors)
            )
            return _Term(constant, factors, divisors)

        return part(term.constant, True), part(_ONE, False)

    def _gathered(self, terms: list[_Term]) -> list[_Term]:
        """All that are uniform as one term, which comes first."""
        varying = [term for term in terms if self._split(term)[1] != _Term()]
        uniform = [term for term in terms if term not in varying]
        if len(uniform) < 2 or not varying:
            return uniform + varying
        total = self._sum(uniform)
        self._new[total] = total
        return [_Term(total) if total.op is Op.CONSTANT else _Term(factors=(total,)), *varying]

    def _sum(self, terms: list[_Term]) -> Expression:
        """What is added, less what is taken away: negating a term would cost a node."""
        constant: Expression = _ZERO
        added: list[list[Expression]] = []
        taken: list[list[Expression]] = []
        for term in self._gathered(terms):
            uniform, rest = self._split(term)
            if not term.factors and not term.divisors:
                constant = _apply(Op.ADD, constant, term.constant)
            elif term.constant is _MINUS_ONE and (rest == _Term() or not uniform.factors):
                taken.append(self._pair(replace(term, constant=_ONE), len(terms) > 1))
            else:
                added.append(self._pair(term, len(terms) > 1))
        if not _equals(constant, 0):
            added.insert(0, [constant])
        return _apply(Op.SUBTRACT, self._chain(added), self._chain(taken))

    def _chain(self, terms: list[list[Expression]]) -> Expression:
        """It starts from a term that needs no multiply-add of its own."""
        total: Expression = _ZERO
        for term in sorted(terms, key=lambda t: (not all(map(self._is_uniform, t)), len(t))):
            is_apart = all(map(self._is_uniform, term)) and not self._is_uniform(total)
            if len(term) == 2 and total is not _ZERO and not is_apart:
                total = _apply(NodeOp.MULTIPLY_ADD, *term, total)
            else:
                total = _apply(Op.ADD, _multiplied(term), total)
        return total

    def _pair(self, term: _Term, is_in_sum: bool) -> list[Expression]:
        """The term as one value, or as two whose product is left to a multiply-add."""
        uniform, rest = self._split(term)
        # On its own, a division takes one node, and a product with the inverse two.
        only_divides = not uniform.factors and uniform.constant is _ONE and not is_in_sum
        if rest == _Term() or only_divides:
            factors, divisors = [*map(self._fused, term.factors), term.constant], term.divisors
        else:
            once = _multiplied(self._pair(uniform, False))
            factors, divisors = [*map(self._fused, rest.factors), once], rest.divisors
        # Scalars go first, as work on them is a third of that on vectors.
        first, *others = sorted((e for e in factors if e is not _ONE), key=_is_vector) or [_ONE]
        first = reduce(partial(_apply, Op.DIVIDE), map(self._fused, divisors), first)
        return [_multiplied([first, *others[:-1]]), *others[-1:]]


def _multiplied(factors: list[Expression]) -> Expression:
    return reduce(partial(_apply, Op.MULTIPLY), factors)
