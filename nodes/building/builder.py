"""Nodes as expressions, which mix with those of formula/. Nothing is made until trees.py runs.

So equal nodes are one node, and one that nothing uses is never made.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from ...formula.graph import Expression, Op
from ...formula.values import Condition, Index, Kind, Scalar, Value, Vector

ROLE = "waterworks_role"  # a custom property that names our trees and materials in any language
PREFIX = "ww_"  # of our attributes, clear of those that Blender and Cycles give a meaning

Key = int | str  # a socket's name, or its place among those that are enabled


class NodeOp(Enum):
    NODE = auto()  # the payload is a Setup
    OUTPUT = auto()  # the payload is a Key
    UNIFORM = auto()  # its operand, which is the same for all points
    MULTIPLY_ADD = auto()


@dataclass(frozen=True)
class Setup:
    kind: str
    settings: tuple[tuple[str, Hashable], ...]
    literals: tuple[tuple[Key, Hashable], ...]  # inputs that are plain values
    linked: tuple[Key, ...]  # the input that each operand goes to


class Socket(Expression):
    """What only nodes know: geometry, a shader, a matrix. A node stands for its first output."""

    def output(self, key: Key, kind: type[Value]) -> Value:
        return kind.of(NodeOp.OUTPUT, self, payload=key)

    def socket(self, key: Key) -> "Socket":
        return self.output(key, Socket)

    def scalar(self, key: Key = 0) -> Scalar:
        return self.output(key, Scalar)

    def vector(self, key: Key = 0) -> Vector:
        return self.output(key, Vector)

    def condition(self, key: Key = 0) -> Condition:
        return self.output(key, Condition)


class Name(Expression):
    """Of an attribute."""


def node(kind: str, /, *inputs: Hashable, **named: Hashable) -> Socket:
    """Lower-case keywords set its properties, and capitalised ones its inputs. None is left out."""
    given: dict[Key, Hashable] = dict(enumerate(inputs))
    given |= {key.replace("_", " "): value for key, value in named.items() if key[0].isupper()}
    linked = {key: value for key, value in given.items() if isinstance(value, Expression)}
    literals = tuple((k, v) for k, v in given.items() if k not in linked and v is not None)
    settings = tuple((key, value) for key, value in named.items() if key[0].islower())
    setup = Setup(kind, settings, literals, tuple(linked))
    return Socket.of(NodeOp.NODE, *linked.values(), payload=setup)


def data_type(kind: Kind) -> str:
    """Of an attribute that holds such values."""
    return {Scalar: "FLOAT", Index: "INT", Vector: "FLOAT_VECTOR", Condition: "BOOLEAN"}[kind]


POSITION = node("GeometryNodeInputPosition").vector()
INDEX = node("GeometryNodeInputIndex").output(0, Index)
RADIUS = node("GeometryNodeInputRadius").scalar()
FRAME = node("GeometryNodeInputSceneTime").scalar("Frame")
IN_VIEWPORT = node("GeometryNodeIsViewport").condition()
ON_BORDER = node("GeometryNodeInputMeshEdgeNeighbors").scalar() < 2  # of an edge
TO_WORLD = node("GeometryNodeObjectInfo", node("GeometryNodeSelfObject"))
TO_LOCAL = node("FunctionNodeInvertMatrix", TO_WORLD)
CAMERA = node("GeometryNodeObjectInfo", node("GeometryNodeInputActiveCamera"))


def attribute_name(name: str) -> Name:
    return Name.of(Op.CONSTANT, payload=PREFIX + name)


def named_attribute(name: Name, kind: type[Value]) -> Value:
    return node("GeometryNodeInputNamedAttribute", name, data_type=data_type(kind)).output(0, kind)


def attribute(name: str, kind: type[Value]) -> Value:
    """One of ours."""
    return named_attribute(attribute_name(name), kind)


def sample(geometry: Socket, field: Value, index: Scalar | int) -> Value:
    kind = type(field)
    read = node("GeometryNodeSampleIndex", geometry, field, index, data_type=data_type(kind))
    return read.output(0, kind)


def capture(geometry: Socket, *fields: Expression) -> tuple[Socket, "Captured"]:
    """Evaluates fields on points in one pass. Each later use would else evaluate it anew."""
    inputs = {f"Value_{number}": field for number, field in enumerate(fields)}
    result = node("GeometryNodeCaptureAttribute", geometry, **inputs)
    return result, Captured(result, fields)


@dataclass(frozen=True)
class Captured:
    """Gives each field as it was captured."""

    _node: Socket
    _fields: Sequence[Expression]

    def __getitem__(self, field: Value) -> Value:
        return self._node.output(f"Value {self._fields.index(field)}", type(field))


def store(geometry: Socket, domain: str = "POINT", /, **fields: Scalar | Vector) -> Socket:
    for name, field in fields.items():
        settings = {"data_type": data_type(type(field)), "domain": domain}
        geometry = node(
            "GeometryNodeStoreNamedAttribute", geometry, Name=name, Value=field, **settings
        )
    return geometry


def store_where(mesh: Socket, selection: Condition, name: str, value: Scalar | Vector) -> Socket:
    """Into one of our attributes. Other points keep what they had, and cost next to nothing."""
    inputs = mesh, selection, PREFIX + name, value
    return node("GeometryNodeStoreNamedAttribute", *inputs, data_type=data_type(type(value)))


def on_domain(field: Scalar, domain: str) -> Scalar:
    """Evaluated on that domain, and mixed from there onto any other."""
    return node("GeometryNodeFieldOnDomain", field, domain=domain).scalar()


def keep(geometry: Socket, selection: Condition, domain: str = "POINT") -> Socket:
    """The rest is its second output."""
    return node("GeometryNodeSeparateGeometry", geometry, selection, domain=domain)


def join(*geometries: Socket) -> Socket:
    setup = Setup("GeometryNodeJoinGeometry", (), (), (0,) * len(geometries))
    return Socket.of(NodeOp.NODE, *geometries, payload=setup)


def point_count(points: Socket) -> Scalar:
    return node("GeometryNodeAttributeDomainSize", points, component="POINTCLOUD").scalar()


def placed(geometry: Socket, position: Vector) -> Socket:
    return node("GeometryNodeSetPosition", geometry, Position=position)


def placed_in_world(geometry: Socket, position: Vector) -> Socket:
    return placed(geometry, node("FunctionNodeTransformPoint", position, TO_LOCAL).vector())
