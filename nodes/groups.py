"""Node groups from Python functions. Each is built once in a file, when it is first needed."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any

import bpy

from . import stamps
from .builder import ROLE, Tree, Value

Recipe = Callable[[Tree, dict[str, Value]], Value]
Part = Callable[..., list[Value]]

_SOCKET_TYPES = {"VALUE": "Float", "INT": "Int", "BOOLEAN": "Bool"}


def geometry_group(name: str, recipe: Recipe, variant: str = "", **inputs: str) -> Any:
    """A modifier's group. `inputs` give their socket types."""
    sockets = {"Geometry": "Geometry"} | {k.replace("_", " "): kind for k, kind in inputs.items()}
    return _group(name, variant, sockets, lambda tree, given: {"Geometry": recipe(tree, given)})


def part(name: str, *outputs: str) -> Callable[[Part], Part]:
    """Makes a function of a tree and some values a group, which each call adds one node for.

    Blender updates a whole tree after every change, so one large tree takes seconds to build.
    """

    def wrap(function: Part) -> Part:
        names = list(inspect.signature(function).parameters)[1:]

        def recipe(tree: Tree, given: dict[str, Value]) -> dict[str, Value]:
            return dict(zip(outputs, function(tree, *(given[n] for n in names)), strict=True))

        @wraps(function)
        def call(tree: Tree, *values: Any) -> list[Value]:
            inputs = dict(zip(names, map(_socket_type, values), strict=True))
            group = _group(f".Waterworks {name}", "", inputs, recipe)
            return tree.outputs("GeometryNodeGroup", *values, node_tree=group)

        return call

    return wrap


def _socket_type(value: Any) -> str:
    if isinstance(value, Value):
        return _SOCKET_TYPES.get(value.socket.type) or str(value.socket.type.title())
    return "Vector" if isinstance(value, tuple) else "Float"


def _group(
    name: str,
    variant: str,
    inputs: dict[str, str],
    recipe: Callable[[Tree, dict[str, Value]], dict[str, Value]],
) -> Any:
    if known := stamps.find(bpy.data.node_groups, name, variant):
        return known
    group: Any = bpy.data.node_groups.new(f"{name} {variant}".strip(), "GeometryNodeTree")
    group[ROLE], group[stamps.VARIANT] = name, variant
    for key, kind in inputs.items():
        group.interface.new_socket(key, socket_type=f"NodeSocket{kind}")
    tree = Tree(group)
    results = recipe(tree, tree.named_outputs("NodeGroupInput"))
    for key, value in results.items():
        group.interface.new_socket(
            key, in_out="OUTPUT", socket_type=f"NodeSocket{_socket_type(value)}"
        )
    tree.outputs("NodeGroupOutput", *results.values())
    tree.arrange()
    stamps.stamp(group)
    return group
