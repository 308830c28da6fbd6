"""Makes the nodes that expressions stand for, in one of Blender's trees."""

from collections.abc import Hashable, Iterable, Sequence
from typing import cast

from bpy.types import (
    GeometryNodeCaptureAttribute,
    GeometryNodeIndexSwitch,
    Node,
    NodeSocket,
    NodeTree,
)

from ... import compat
from ...formula.graph import Expression, Op, ordered
from ...formula.values import Index, Vector
from .builder import Key, NodeOp, Setup

_SPACING = 220


def fill(tree: NodeTree, ends: Sequence[Expression]) -> None:
    """`ends` are the output nodes, from maths.py. A setting that can be called is called first."""
    tree.nodes.clear()
    wanted = [each for each in ordered(ends) if each.op is NodeOp.NODE]
    outputs: dict[Expression, dict[Key, NodeSocket]] = {}
    for each in wanted:
        setup = cast(Setup, each.payload)
        made = _new_node(tree, setup, each.operands)
        inputs, outputs[each] = _by_key(made.inputs), _by_key(made.outputs)
        for key, value in setup.literals:
            _set(inputs[key], value)
        for key, operand in zip(setup.linked, each.operands, strict=True):
            if operand.op is Op.CONSTANT:
                _set(inputs[key], operand.payload)
            elif not compat.is_implied_input(made, key):
                source, output = _source(operand)
                tree.links.new(outputs[source][output], inputs[key])
    _arrange(tree, wanted)


def _source(value: Expression) -> tuple[Expression, Key]:
    if value.op is NodeOp.OUTPUT:
        return value.operands[0], cast(Key, value.payload)
    return value, 0


def _new_node(tree: NodeTree, setup: Setup, operands: Sequence[Expression]) -> Node:
    made = tree.nodes.new(setup.kind)
    for name, value in setup.settings:
        value = value() if callable(value) else value
        if getattr(made, name) != value:
            setattr(made, name, value)
    if isinstance(made, GeometryNodeCaptureAttribute):
        made.capture_items.clear()
        for key, field in zip(setup.linked[1:], operands[1:], strict=True):
            kind = {Vector: "VECTOR", Index: "INT"}.get(type(field), "FLOAT")
            made.capture_items.new(kind, str(key))  # type: ignore[arg-type]
    if isinstance(made, GeometryNodeIndexSwitch):
        while len(made.index_switch_items) < len(operands) - 1:
            made.index_switch_items.new()
    return made


def _by_key(sockets: Iterable[NodeSocket]) -> dict[Key, NodeSocket]:
    """Of two with one name, the first."""
    enabled = [socket for socket in sockets if socket.enabled]
    return {socket.name: socket for socket in reversed(enabled)} | dict(enumerate(enabled))


def _set(socket: NodeSocket, value: Hashable) -> None:
    if isinstance(value, int | float):
        spread = {"VECTOR": (value,) * 3, "INT": int(value), "BOOLEAN": value > 0}
        value = spread.get(socket.type, value)
    elif isinstance(value, tuple) and socket.type == "RGBA":
        value = (*value, 1)[:4]
    socket.default_value = value  # type: ignore[attr-defined]


def _arrange(tree: NodeTree, nodes: Sequence[Expression]) -> None:
    """Lays the nodes out in columns, by their distance from the output."""
    columns = dict.fromkeys(nodes, 0)
    heights: dict[int, int] = {}
    places: list[int] = []
    for each in reversed(nodes):
        column = columns[each]
        for source, _ in map(_source, each.operands):
            columns[source] = max(columns.get(source, 0), column + 1)
        heights[column] = heights.get(column, -1) + 1
        places[:0] = -_SPACING * column, -_SPACING * heights[column]
    # Set one by one, each would update the whole tree.
    tree.nodes.foreach_set("location", places)
    tree.nodes.foreach_set("select", [False] * len(nodes))
