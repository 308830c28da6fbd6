"""An expression is an operation on other expressions. Equal ones are the same object."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from enum import Enum, auto
from typing import NoReturn, Self, cast


class Op(Enum):
    """What every back end can do. values.py and maths.py say what each means."""

    CONSTANT = auto()  # the payload is a number, or three
    INPUT = auto()  # the payload is a parameter's name
    CALL = auto()  # the payload is a formula
    RECORD = auto()
    MEMBER = auto()  # the payload is its name
    ADD = auto()
    SUBTRACT = auto()
    MULTIPLY = auto()
    DIVIDE = auto()
    POWER = auto()
    MINIMUM = auto()
    MAXIMUM = auto()
    SATURATE = auto()
    MIX = auto()
    ABSOLUTE = auto()
    FLOOR = auto()
    CEIL = auto()
    FRACT = auto()
    SQRT = auto()
    EXP = auto()
    SIN = auto()
    COS = auto()
    VECTOR = auto()
    X = auto()
    Y = auto()
    Z = auto()
    DOT = auto()
    CROSS = auto()
    LENGTH = auto()
    UNIT = auto()
    LESS = auto()
    AND = auto()
    OR = auto()
    NOT = auto()
    WHERE = auto()
    RANDOM = auto()
    ROW = auto()  # the payload is the table's attribute


_made: dict[object, "Expression"] = {}
watchers: list[Callable[["Expression"], None]] = []  # each is told of every expression asked for


class Expression:
    op: Enum  # an Op, or one that a back end adds for itself
    operands: tuple["Expression", ...]
    payload: Hashable

    @classmethod
    def of(cls, op: Enum, *operands: "Expression", payload: Hashable = None) -> Self:
        key = cls, op, operands, payload
        made = _made.get(key)
        if made is None:
            made = object.__new__(cls)
            made.op, made.operands, made.payload = op, operands, payload
            made = _made.setdefault(key, made)  # a render's thread may have been quicker
        for watcher in watchers:
            watcher(made)
        return cast(Self, made)

    def on(self, operands: Iterable["Expression"]) -> Self:
        """The same operation on other operands."""
        given = tuple(operands)
        return self if given == self.operands else self.of(self.op, *given, payload=self.payload)

    def __bool__(self) -> NoReturn:
        raise TypeError("An expression has no value yet. Use where, minimum, maximum, &, | and ~")


# Gives what is to stand for an expression, from what stands for its operands.
Rule = Callable[[Expression, list[Expression]], Expression]


def ordered(roots: Iterable[Expression]) -> list[Expression]:
    """All that the roots are made of, each once and after its operands."""
    found: dict[Expression, None] = {}

    def visit(expression: Expression) -> None:
        if expression not in found:
            for operand in expression.operands:
                visit(operand)
            found[expression] = None

    for root in roots:
        visit(root)
    return list(found)


def use_counts(roots: Sequence[Expression]) -> Counter[Expression]:
    """How often each is an operand or a root."""
    return Counter([*roots, *(operand for each in ordered(roots) for operand in each.operands)])


def rewritten(
    roots: Sequence[Expression], rule: Rule, given: Mapping[Expression, Expression] | None = None
) -> list[Expression]:
    """Applies a rule from the leaves up, except to those that are `given` a replacement."""
    new = dict(given or {})
    for old in ordered(roots):
        if old not in new:
            new[old] = rule(old, [new[operand] for operand in old.operands])
    return [new[root] for root in roots]
