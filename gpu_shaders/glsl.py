"""The GLSL back end: a struct for each record, and a function for each formula.

Locals have the names that they have in Python, and each statement says which line it came from.
"""

import inspect
from collections.abc import Collection, Iterable, Iterator
from enum import Enum
from pathlib import Path
from types import FrameType
from typing import cast

from ..formula import graph
from ..formula.functions import Function
from ..formula.graph import Expression, Op, ordered, use_counts
from ..formula.values import Condition, Index, Kind, Record, Scalar, Vector

_TYPES = {Scalar: "float", Index: "int", Vector: "vec3", Condition: "bool"}
_TIGHTEST = 8
# How tightly each binds, and its text. common.glsl has the functions that GLSL lacks.
_OPERATORS: dict[Enum, tuple[int, str]] = {
    Op.OR: (2, "||"),
    Op.AND: (3, "&&"),
    Op.LESS: (4, "<"),
    Op.ADD: (5, "+"),
    Op.SUBTRACT: (5, "-"),
    Op.MULTIPLY: (6, "*"),
    Op.DIVIDE: (6, "/"),
}
_FUNCTIONS: dict[Enum, str] = {
    Op.POWER: "pow",
    Op.MINIMUM: "min",
    Op.MAXIMUM: "max",
    Op.SATURATE: "unit_range",
    Op.ABSOLUTE: "abs",
    Op.VECTOR: "vec3",
    Op.UNIT: "direction_of",
    Op.RANDOM: "random_vector",
    Op.ROW: "table_row",
    **{op: op.name.lower() for op in (Op.MIX, Op.FLOOR, Op.CEIL, Op.FRACT, Op.SQRT, Op.EXP)},
    **{op: op.name.lower() for op in (Op.SIN, Op.COS, Op.DOT, Op.CROSS, Op.LENGTH)},
}
_PARTS = (Op.MEMBER, Op.X, Op.Y, Op.Z)
# Words that Python allows and a shader does not. On Metal, Blender compiles GLSL as C++.
_KEYWORDS = """active attribute auto bool buffer case cast catch char common const constant default
    delete device discard do double explicit external filter fixed flat float fragment friend goto
    half inline inout input int interface kernel layout long mutable namespace new operator out
    output partition patch precise private protected public register resource sample sampler
    shared short signed smooth static struct switch template this thread threadgroup throw typedef
    typename uniform union unsigned using varying vertex virtual void volatile xor"""
_RESERVED = {*_KEYWORDS.split(), *_FUNCTIONS.values()}


def library(formulas: Iterable[Function], globals_: Collection[str] = ()) -> str:
    """With all that they call. No local takes the name of a global, which may be a macro."""
    functions = list(dict.fromkeys(each for f in formulas for each in _with_callees(f)))
    kinds = [
        kind for f in functions for each in _inputs_and_steps(f) for kind in _records(type(each))
    ]
    taken = {*_RESERVED, *globals_, *(function.name for function in functions)}
    structs = map(_struct, dict.fromkeys(kinds))
    return "\n".join([*structs, *(_Writer(function, taken).text for function in functions)])


def type_name(kind: Kind) -> str:
    return kind.__name__.lstrip("_") if issubclass(kind, Record) else _TYPES.get(kind, "sampler2D")


def member_name(name: str) -> str:
    return f"{name}_" if name in _RESERVED else name


def _with_callees(function: Function) -> Iterator[Function]:
    for each in ordered([function.body]):
        if each.op is Op.CALL:
            yield from _with_callees(cast(Function, each.payload))
    yield function


def _inputs_and_steps(function: Function) -> list[Expression]:
    return ordered([*(parameter.input for parameter in function.parameters), function.body])


def _records(kind: Kind) -> Iterator[type[Record]]:
    if issubclass(kind, Record):
        for member in kind.members.values():
            yield from _records(member)
        yield kind


def _struct(kind: type[Record]) -> str:
    members = (f"  {type_name(each)} {member_name(name)};\n" for name, each in kind.members.items())
    return f"struct {type_name(kind)} {{\n{''.join(members)}}};\n"


def _names_and_lines(function: Function) -> tuple[dict[Expression, str], dict[Expression, int]]:
    """Runs the Python again, and looks at its locals whenever it makes an expression."""
    names: dict[Expression, str] = {}
    lines: dict[Expression, int] = {}
    frames: list[FrameType] = []

    def read_locals() -> None:
        for name, value in frames[-1].f_locals.items() if frames else ():
            if isinstance(value, Expression) and name != "_":
                names.setdefault(value, name)

    def watch(made: Expression) -> None:
        frame = inspect.currentframe()
        while frame and frame.f_code is not function.code:
            frame = frame.f_back
        if frame:
            frames[:] = [frame]
            lines.setdefault(made, frame.f_lineno)
            read_locals()

    graph.watchers.append(watch)
    try:
        function.trace()
    finally:
        graph.watchers.remove(watch)
    read_locals()
    return names, lines


class _Writer:
    """A value gets a statement if Python names it, or if it is needed more than once."""

    def __init__(self, function: Function, taken: set[str]) -> None:
        self._taken = set(taken)
        self._locals = {each.input: self._unique(each.name) for each in function.parameters}
        declared = ", ".join(f"{type_name(type(e))} {name}" for e, name in self._locals.items())
        names, lines = _names_and_lines(function)
        file, body = Path(function.code.co_filename).name, function.body
        order, uses = ordered([body]), use_counts([body])
        statements: list[tuple[str, Expression]] = []
        # In the order of the Python, in which a value also comes after its operands.
        place = {each: number for number, each in enumerate(lines)}
        for each in sorted(order, key=lambda each: place.get(each, -1)):
            is_repeated = uses[each] > 1 and each.op not in _PARTS
            if each.operands and (each in names or is_repeated or each.op is Op.RECORD):
                name = self._unique(names.get(each, "result" if each is body else "term"))
                statements += [(text, each) for text in self._declaration(each, name)]
                self._locals[each] = name
        statements.append((f"return {self._text(body, type(body))};", body))
        first_line = function.code.co_firstlineno
        self.text = f"{type_name(type(body))} {function.name}({declared})\n{{\n"
        for text, each in statements:
            self.text += f"  {text} /* {file}:{lines.get(each, first_line)} */\n"
        self.text += "}\n"

    def _unique(self, name: str) -> str:
        stem = name = name.strip("_")
        number = 1
        while name in self._taken:
            number += 1
            name = f"{stem}_{number}"
        self._taken.add(name)
        return name

    def _declaration(self, value: Expression, name: str) -> list[str]:
        start = f"{type_name(type(value))} {name}"
        if not (isinstance(value, Record) and value.op is Op.RECORD):
            return [f"{start} = {self._text(value, type(value))};"]
        # Structs have no constructors on Metal.
        return [f"{start};"] + [
            f"{name}.{member_name(member)} = {self._text(value.member(member), kind)};"
            for member, kind in value.members.items()
        ]

    def _text(self, value: Expression, wanted: Kind | None = None, tightness: int = 0) -> str:
        """As the kind that is `wanted`, and in brackets unless it binds as tightly as that."""
        wanted = wanted or (Scalar if isinstance(value, Index) else type(value))
        binds, text = self._spelled(value)
        if type(value) is not wanted:
            return f"{type_name(wanted)}({text})"
        return text if binds >= tightness else f"({text})"

    def _spelled(self, value: Expression) -> tuple[int, str]:
        op, operands = value.op, value.operands
        if value in self._locals:
            return _TIGHTEST, self._locals[value]
        if op is Op.CONSTANT:
            text = repr(value.payload).lower()
            return _TIGHTEST - text.startswith("-"), "vec3" * isinstance(value, Vector) + text
        if op in _PARTS:
            part = member_name(str(value.payload)) if op is Op.MEMBER else op.name.lower()
            return _TIGHTEST, f"{self._text(operands[0], None, _TIGHTEST)}.{part}"
        if op is Op.NOT or (op is Op.MULTIPLY and operands[0].payload == -1):
            sign = "!" if op is Op.NOT else "-"
            return _TIGHTEST - 1, sign + self._text(operands[-1], None, _TIGHTEST)
        if op in _OPERATORS:
            binds, sign = _OPERATORS[op]
            left, right = (self._text(each, None, binds + n) for n, each in enumerate(operands))
            return binds, f"{left} {sign} {right}"
        if op is Op.WHERE:  # only the side that is chosen runs, if it has no statement of its own
            then, otherwise = (self._text(each, type(value), 2) for each in operands[1:])
            return 1, f"{self._text(operands[0], None, 2)} ? {then} : {otherwise}"
        name, kinds = _signature(value)
        return _TIGHTEST, f"{name}({', '.join(map(self._text, operands, kinds))})"


def _signature(call: Expression) -> tuple[str, list[Kind | None]]:
    """The function's name, and the kinds that it takes where they may not be its operands'."""
    if call.op is Op.CALL:
        function = cast(Function, call.payload)
        return function.name, [parameter.kind for parameter in function.parameters]
    kinds: dict[Enum, list[Kind | None]] = {
        Op.RANDOM: [Index, Index],
        Op.ROW: [None, Index],
        Op.MIX: [type(call), type(call), None],
        Op.MINIMUM: [type(call)] * 2,
        Op.MAXIMUM: [type(call)] * 2,
    }
    return _FUNCTIONS[call.op], kinds.get(call.op, [None] * len(call.operands))
