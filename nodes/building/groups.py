"""Node groups from expressions. Each is built once in a file, when it is first needed.

Blender updates a whole tree after every change, so one large tree takes seconds to build. Hence
a call to any but the shortest formula is one node, for a group of its own.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal

import bpy
from bpy.types import NodeTree

from ...formula.functions import Arguments, Formula, Function, Parameter, Result, flattened
from ...formula.graph import Expression, Op, ordered
from ...formula.values import Condition, Index, Scalar, Vector, from_leaves, leaves
from . import stamps
from .builder import ROLE, Name, NodeOp, Socket, node
from .maths import as_nodes
from .trees import fill

INPUTS = node("NodeGroupInput")  # of the group that is being built

_FEWEST_NODES = 7  # in a group; its sockets would take up more of the file than fewer do
_SOCKET_TYPES = {
    Scalar: "Float",
    Condition: "Float",
    Index: "Int",
    Vector: "Vector",
    Name: "String",
}


def geometry_group(
    name: str, geometry: Callable[[], Socket], variant: str = "", **inputs: str
) -> NodeTree:
    """A modifier's group. `inputs` give their socket types."""
    if known := stamps.find(bpy.data.node_groups, name, variant):
        return known
    sockets = {"Geometry": "Geometry"} | {k.replace("_", " "): kind for k, kind in inputs.items()}
    (result,) = as_nodes(flattened([geometry()], _call), has_switch=True)
    return _Group(name, variant, sockets, {"Geometry": "Geometry"}, (result,))()


class _Part(Formula[Arguments, Result]):
    """A group however short it is."""


def part(function: Callable[Arguments, Result]) -> Formula[Arguments, Result]:
    """As `formula`, for one that holds nodes."""
    return _Part(function)


@dataclass(frozen=True, eq=False)
class _Group:
    name: str
    variant: str
    inputs: Mapping[str, str]  # socket types
    outputs: Mapping[str, str]
    results: Sequence[Expression]
    tree: Literal["GeometryNodeTree", "ShaderNodeTree"] = "GeometryNodeTree"

    def __call__(self) -> NodeTree:
        if known := stamps.find(bpy.data.node_groups, self.name, self.variant):
            return known
        group = bpy.data.node_groups.new(f"{self.name} {self.variant}".strip(), self.tree)
        group[ROLE], group[stamps.VARIANT] = self.name, self.variant
        assert group.interface
        for way, sockets in (("INPUT", self.inputs), ("OUTPUT", self.outputs)):
            for name, kind in sockets.items():
                group.interface.new_socket(name, in_out=way, socket_type=f"NodeSocket{kind}")  # type: ignore[arg-type]
        fill(group, [node("NodeGroupOutput", *self.results)])
        stamps.stamp(group)
        return group


def call_in_a_material(function: Function, operands: Sequence[Expression]) -> Expression:
    """There only a `part` is a group."""
    if isinstance(function, _Part):
        return _group_node(function, operands, in_a_material=True)
    return function.inlined(operands, call_in_a_material)


def _call(function: Function, operands: Sequence[Expression]) -> Expression:
    """A constant condition picks a variant, so it is folded in place."""
    has_choice = any(each.op is Op.CONSTANT and isinstance(each, Condition) for each in operands)
    if has_choice or not (isinstance(function, _Part) or _size(function) >= _FEWEST_NODES):
        return function.inlined(list(map(_marked, function.parameters, operands)), _call)
    return _group_node(function, operands, in_a_material=False)


def _group_node(
    function: Function, operands: Sequence[Expression], in_a_material: bool
) -> Expression:
    given = {
        path: leaf
        for parameter, operand in zip(function.parameters, operands, strict=True)
        for path, leaf in leaves(operand, parameter.name).items()
    }
    group, constants = _group_of(function, in_a_material)
    called = node(
        group.tree.replace("Tree", "Group"),
        *(given[path] for path in group.inputs),
        node_tree=group,
    )
    return from_leaves(
        function.kind,
        lambda path, kind: constants.get(path, called.output(path or function.name, kind)),
    )


def _marked(parameter: Parameter, value: Expression) -> Expression:
    if not parameter.is_uniform:
        return value
    held = leaves(value)
    return from_leaves(parameter.kind, lambda path, kind: kind.of(NodeOp.UNIFORM, held[path]))


@cache
def _size(function: Function) -> int:
    nodes = ordered(_group_of(function, False)[0].results)
    return sum(each.op is NodeOp.NODE and each is not INPUTS for each in nodes)


@cache
def _group_of(function: Function, in_a_material: bool) -> tuple[_Group, dict[str, Expression]]:
    """It has a socket only for what it reads, and none for a result that is constant."""
    given = [from_leaves(each.kind, INPUTS.output, each.name) for each in function.parameters]
    call, other = (call_in_a_material, "Shader") if in_a_material else (_call, "Geometry")
    results = leaves(function.inlined(list(map(_marked, function.parameters, given)), call))
    constants = {path: each for path, each in results.items() if each.op is Op.CONSTANT}
    varying = {path: each for path, each in results.items() if path not in constants}
    nodes = as_nodes(list(varying.values()), has_switch=not in_a_material)
    used = set(ordered(nodes))
    inputs = {
        str(leaf.payload): _SOCKET_TYPES.get(type(leaf), other)
        for value in given
        for leaf in leaves(value).values()
        if leaf in used
    }
    outputs = {
        path or function.name: _SOCKET_TYPES.get(type(each), other)
        for path, each in varying.items()
    }
    title = function.name.replace("_", " ").title()
    group = _Group(f".Waterworks {title}", "", inputs, outputs, nodes)
    return replace(group, tree="ShaderNodeTree") if in_a_material else group, constants
