"""A number that tells whether a node group, a material or an image is still as it was built.

Blender adds sockets and settings from version to version. So only what differs from a new node
counts, and the number is the same in every version. The layout of the nodes does not count.
"""

import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache, partial

import bpy
import numpy as np
from bpy.types import (
    Image,
    Material,
    Node,
    NodeSocket,
    NodeTree,
    NodeTreeInterfaceSocket,
    bpy_struct,
)

from ... import compat

_VALUES = {"BOOLEAN", "INT", "FLOAT", "STRING", "ENUM"}
_MATERIAL_SETTINGS = (
    "diffuse_color",
    "roughness",
    "metallic",
    "surface_render_method",
    "displacement_method",
    "use_raytrace_refraction",
    "use_backface_culling",
    "pass_index",
)

_Comparison = tuple[list[object], dict[str, object]]
_compared: dict[str, _Comparison] = {}  # by a node's type and settings


def fingerprint(block: NodeTree | Material | Image) -> int:
    """It may add a tree to the file for a moment, so do not call it while drawing."""
    if isinstance(block, Image):
        pixels = np.empty(len(block.pixels), np.float32)  # type: ignore[arg-type]
        block.pixels.foreach_get(pixels)
        return _number(np.rint(pixels * 255).astype(np.uint8).tobytes())
    tree = block.node_tree if isinstance(block, Material) else block
    facts: list[object] = []
    if isinstance(block, Material):
        driven = (
            [each.data_path for each in block.animation_data.drivers]
            if block.animation_data
            else []
        )
        facts += [name in driven or _plain(getattr(block, name)) for name in _MATERIAL_SETTINGS]
    if tree:
        with ExitStack() as stack:
            # Removing a tree is slow, so it is made only if a node needs it.
            scratch = cache(lambda: stack.enter_context(_scratch(tree.bl_idname)))
            facts += [bool(tree.animation_data), _of_nodes(tree, scratch)]
    return _number(facts)


def _number(facts: object) -> int:
    return zlib.crc32(repr(facts).encode()) >> 1  # custom properties hold 31 bits


@contextmanager
def _scratch(kind: str) -> Iterator[NodeTree]:
    tree = bpy.data.node_groups.new(".Waterworks Scratch", kind)  # type: ignore[arg-type]
    try:
        yield tree
    finally:
        bpy.data.node_groups.remove(tree)


def _of_nodes(tree: NodeTree, scratch: Callable[[], NodeTree]) -> list[int]:
    """Each node's number includes those of the nodes that feed it, so names play no part."""
    sources: dict[NodeSocket, list[tuple[Node, NodeSocket]]] = {}
    for link in tree.links:
        target, source, socket = link.to_socket, link.from_node, link.from_socket
        if target and source and socket and link.is_valid and not link.is_muted:
            sources.setdefault(target, []).append((source, socket))
    numbers: dict[Node, int] = {}

    def number(node: Node) -> int:
        if node not in numbers:
            settings, defaults = _against_a_new_node(node, scratch)
            facts: list[object] = [node.bl_idname, settings]
            for socket in filter(partial(compat.is_steady_input, node), node.inputs):
                name = compat.steady_input_name(node, socket)
                if socket in sources:
                    facts.append((name, sorted(map(output, sources[socket]))))
                    continue
                value = _plain(getattr(socket, "default_value", None))
                if value != defaults.get(socket.identifier, value):
                    facts.append((name, value))
            numbers[node] = _number(sorted(map(repr, facts)))
        return numbers[node]

    def output(source: tuple[Node, NodeSocket]) -> str:
        return f"{number(source[0])} {compat.steady_name(*source)}"

    feeding = {node for linked in sources.values() for node, _ in linked}
    return sorted(number(node) for node in tree.nodes if node not in feeding)


def _against_a_new_node(node: Node, scratch: Callable[[], NodeTree]) -> _Comparison:
    """The settings in which `node` differs from a new one, and the inputs' defaults then."""
    if node.bl_idname == "NodeUndefined":  # of a later Blender
        return [], {}
    marks: list[object] = [node.label] if node.label else []
    if node.mute and node.type != "TEX_IMAGE":  # the snow's image is a setting of the effect
        marks.append("muted")
    if hasattr(node, "node_tree"):
        return marks, _defaults_of(node.node_tree)
    kind: type = type(node)
    settings = [_plain(getattr(node, name)) for name in _own_settings(kind)]
    key = repr([type(node.id_data).__name__, node.bl_idname, settings])
    if key not in _compared:
        _compared[key] = _compare(node, _own_settings(kind), scratch())
    changed, defaults = _compared[key]
    return marks + changed, defaults


def _defaults_of(group: NodeTree | None) -> dict[str, object]:
    items = group.interface.items_tree if group and group.interface else ()
    sockets = (each for each in items if isinstance(each, NodeTreeInterfaceSocket))
    return {each.identifier: _plain(getattr(each, "default_value", None)) for each in sockets}


def _compare(node: Node, settings: list[str], scratch: NodeTree) -> _Comparison:
    new = scratch.nodes.new(node.bl_idname)
    changed: list[object] = []
    for name in settings:
        value = getattr(node, name)
        if _plain(value) != _plain(getattr(new, name)):
            setattr(new, name, value)
            changed += [] if name in compat.UNSTEADY_IN_NODES else [_plain(value)]
    defaults = {s.identifier: _plain(getattr(s, "default_value", None)) for s in new.inputs}
    scratch.nodes.remove(new)
    return changed, defaults


@cache
def _own_settings(kind: type[bpy_struct]) -> list[str]:
    values = (e for e in kind.bl_rna.properties if e.type in _VALUES and not e.is_readonly)
    names = (each.identifier for each in values)
    return [name for name in names if name not in Node.bl_rna.properties and "active" not in name]


def _plain(value: object) -> object:
    if isinstance(value, float):
        return f"{value:.5g}"
    if isinstance(value, bpy_struct):
        return True
    return value if isinstance(value, str | int | None) else list(map(_plain, value))  # type: ignore[call-overload]
