"""Builds node trees from Python expressions: `a * b + 1` makes two math nodes."""

from collections.abc import Sequence
from typing import Any

ROLE = "waterworks_role"  # a custom property that names our trees and materials in any language
PREFIX = "ww_"  # of our attributes, clear of those that Blender and Cycles give a meaning

_DATA_TYPES = {"VALUE": "FLOAT", "INT": "INT", "BOOLEAN": "BOOLEAN", "VECTOR": "FLOAT_VECTOR"}
_SCALAR_RESULTS = {"DOT_PRODUCT", "LENGTH", "DISTANCE"}


class Value:
    """An output socket."""

    def __init__(self, tree: "Tree", socket: Any) -> None:
        self.tree, self.socket = tree, socket
        self._axes: list[Value] = []

    def __add__(self, other: Any) -> "Value":
        return self.tree.math("ADD", self, other)

    def __sub__(self, other: Any) -> "Value":
        return self.tree.math("SUBTRACT", self, other)

    def __rsub__(self, other: Any) -> "Value":
        return self.tree.math("SUBTRACT", other, self)

    def __mul__(self, other: Any) -> "Value":
        return self.tree.math("MULTIPLY", self, other)

    def __truediv__(self, other: Any) -> "Value":
        return self.tree.math("DIVIDE", self, other)

    def __rtruediv__(self, other: Any) -> "Value":
        return self.tree.math("DIVIDE", other, self)

    def __neg__(self) -> "Value":
        return self * -1

    def __lt__(self, other: Any) -> "Value":
        return self.tree.math("LESS_THAN", self, other)

    def __gt__(self, other: Any) -> "Value":
        return self.tree.math("GREATER_THAN", self, other)

    def __getitem__(self, axis: int) -> "Value":
        self._axes = self._axes or self.tree.outputs("ShaderNodeSeparateXYZ", self)
        return self._axes[axis]

    __radd__, __rmul__ = __add__, __mul__

    def dot(self, other: Any) -> "Value":
        return self.tree.math("DOT_PRODUCT", self, other)

    def cross(self, other: Any) -> "Value":
        return self.tree.math("CROSS_PRODUCT", self, other)

    def min(self, other: Any) -> "Value":
        return self.tree.math("MINIMUM", self, other)

    def max(self, other: Any) -> "Value":
        return self.tree.math("MAXIMUM", self, other)

    def times_plus(self, factor: Any, addend: Any) -> "Value":
        """One node for self × factor + addend."""
        return self.tree.math("MULTIPLY_ADD", self, factor, addend)

    def apply(self, operation: str) -> "Value":
        """A function of one argument, such as SINE, FLOOR, LENGTH or NORMALIZE."""
        return self.tree.math(operation, self)

    def saturated(self) -> "Value":
        """Clamps to [0, 1] in the math node that made this, so use it on a fresh result only."""
        self.socket.node.use_clamp = True
        return self


def _is_vector(value: Any) -> bool:
    return value.socket.type == "VECTOR" if isinstance(value, Value) else isinstance(value, tuple)


class Tree:
    def __init__(self, node_tree: Any) -> None:
        self.node_tree = node_tree
        node_tree.nodes.clear()
        self._sources: dict[object, Value] = {}

    def outputs(self, kind: str, *inputs: Any, **named: Any) -> list[Value]:
        """Adds a node. Lower-case keywords set its properties, and capitalised ones its inputs."""
        node = self.node_tree.nodes.new(kind)
        for key, value in named.items():
            if key[0].islower() and getattr(node, key) != value:
                setattr(node, key, value)
        sockets = [socket for socket in node.inputs if socket.enabled]
        for socket, value in zip(sockets, inputs, strict=False):
            self.connect(value, socket)
        for key, value in named.items():
            if key[0].isupper():
                name = key.replace("_", " ")
                self.connect(value, next(socket for socket in sockets if socket.name == name))
        return [Value(self, socket) for socket in node.outputs if socket.enabled]

    def node(self, kind: str, *inputs: Any, **named: Any) -> Value:
        """Adds a node and gives its first output."""
        return self.outputs(kind, *inputs, **named)[0]

    def source(self, kind: str, *inputs: Any, **named: Any) -> Value:
        """As `node`, but all who ask for the same get one node. Each costs the file 3 kB."""
        key = (kind, inputs, tuple(named.items()))
        if key not in self._sources:
            self._sources[key] = self.node(kind, *inputs, **named)
        return self._sources[key]

    def named_outputs(self, kind: str, *inputs: Any, **named: Any) -> dict[str, Value]:
        return {value.socket.name: value for value in self.outputs(kind, *inputs, **named)}

    def connect(self, value: Any, socket: Any) -> None:
        if isinstance(value, Value):
            self.node_tree.links.new(value.socket, socket)
        elif socket.type == "VECTOR" and not isinstance(value, tuple) and value is not None:
            socket.default_value = (value,) * 3
        elif value is not None:
            socket.default_value = value

    def math(self, operation: str, *values: Any) -> Value:
        vectors = [_is_vector(value) for value in values]
        if not any(vectors) and operation not in _SCALAR_RESULTS:
            operation = "FRACT" if operation == "FRACTION" else operation
            return self.node("ShaderNodeMath", *values, operation=operation)
        if operation == "MULTIPLY" and not all(vectors):
            operation, values = "SCALE", values if vectors[0] else values[::-1]
        return self.node("ShaderNodeVectorMath", *values, operation=operation)

    def vector(self, x: Any, y: Any, z: Any) -> Value:
        return self.node("ShaderNodeCombineXYZ", x, y, z)

    def mix(self, a: Any, b: Any, share: Any) -> Value:
        return self.math("SUBTRACT", b, a).times_plus(share, a)

    def switch(self, condition: Value, if_true: Any, if_false: Any, kind: str = "") -> Value:
        """With a condition that is not a field, only the chosen side is evaluated."""
        kind = kind or ("VECTOR" if _is_vector(if_true) or _is_vector(if_false) else "FLOAT")
        return self.node("GeometryNodeSwitch", condition, if_false, if_true, input_type=kind)

    def random(self, index: Value, seed: Any) -> Value:
        """physics/hashing.py"""
        return self.node("FunctionNodeRandomValue", data_type="FLOAT_VECTOR", ID=index, Seed=seed)

    def attribute(self, name: str, is_vector: bool = False) -> Value:
        kind = "FLOAT_VECTOR" if is_vector else "FLOAT"
        return self.source("GeometryNodeInputNamedAttribute", PREFIX + name, data_type=kind)

    def sample(self, geometry: Value, field: Value, index: Any) -> Value:
        kind = _DATA_TYPES[field.socket.type]
        return self.source("GeometryNodeSampleIndex", geometry, field, index, data_type=kind)

    def capture(self, geometry: Value, fields: Sequence[Value]) -> tuple[Value, list[Value]]:
        """Evaluates fields on points in one pass. Each later use would else evaluate it anew."""
        result = self.node("GeometryNodeCaptureAttribute", geometry)
        node = result.socket.node
        node.capture_items.clear()
        for number, field in enumerate(fields):
            kind = "FLOAT" if field.socket.type == "VALUE" else field.socket.type
            node.capture_items.new(kind, f"Value {number}")
            self.connect(field, node.inputs[f"Value {number}"])
        return result, [Value(self, node.outputs[f"Value {n}"]) for n in range(len(fields))]

    def store(self, geometry: Value, domain: str = "POINT", /, **fields: Value) -> Value:
        for name, field in fields.items():
            kind = _DATA_TYPES[field.socket.type]
            geometry = self.node(
                "GeometryNodeStoreNamedAttribute", geometry, Name=name, Value=field,
                data_type=kind, domain=domain,
            )  # fmt: skip
        return geometry

    def keep(self, geometry: Value, selection: Value) -> Value:
        return self.node("GeometryNodeSeparateGeometry", geometry, selection)

    def join(self, *geometries: Value) -> Value:
        result = self.node("GeometryNodeJoinGeometry")
        for geometry in geometries:
            self.connect(geometry, result.socket.node.inputs[0])
        return result

    def object_transform(self) -> Value:
        return self.source("GeometryNodeObjectInfo", self.source("GeometryNodeSelfObject"))

    def to_local(self, geometry: Value, position: Value) -> Value:
        """Sets positions that are given in world space."""
        inverse = self.source("FunctionNodeInvertMatrix", self.object_transform())
        local = self.node("FunctionNodeTransformPoint", position, inverse)
        return self.node("GeometryNodeSetPosition", geometry, Position=local)

    def frame(self) -> Value:
        return self.named_outputs("GeometryNodeInputSceneTime")["Frame"]

    def arrange(self) -> None:
        """Lays the nodes out in columns, by their distance from the output."""
        users: dict[Any, list[Any]] = {node: [] for node in self.node_tree.nodes}
        for link in self.node_tree.links:
            users[link.from_node].append(link.to_node)
        columns: dict[Any, int] = {}

        def column_of(node: Any) -> int:
            if node not in columns:
                columns[node] = max((column_of(user) + 1 for user in users[node]), default=0)
            return columns[node]

        heights: dict[int, int] = {}
        places: list[int] = []
        for node in reversed(users):
            column = column_of(node)
            heights[column] = heights.get(column, -1) + 1
            places[:0] = -220 * column, -220 * heights[column]
        # Set one by one, each would update the whole tree.
        self.node_tree.nodes.foreach_set("location", places)
        self.node_tree.nodes.foreach_set("select", [False] * len(users))
