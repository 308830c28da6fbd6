"""Reads physics/timeline.py's table from the first points of a mesh.

Each read is one node, for a group that takes the column's name. That halves what a read costs the
tree, and an effect has dozens.
"""

from ..formula.maths import floor, maximum, minimum, mix, nearest
from ..formula.values import Scalar, Value, Vector, checked
from .building.builder import Name, Socket, attribute, attribute_name, named_attribute, sample
from .building.groups import part


@part
def _read_number(mesh: Socket, name: Name, row: Scalar) -> Scalar:
    return sample(mesh, named_attribute(name, Scalar), row)


@part
def _read_vector(mesh: Socket, name: Name, row: Scalar) -> Vector:
    return sample(mesh, named_attribute(name, Vector), row)


@part
def _blend_numbers(mesh: Socket, name: Name, row: Scalar, share: Scalar) -> Scalar:
    column = named_attribute(name, Scalar)
    return mix(sample(mesh, column, row), sample(mesh, column, row + 1), share)


@part
def _blend_vectors(mesh: Socket, name: Name, row: Scalar, share: Scalar) -> Vector:
    column = named_attribute(name, Vector)
    return mix(sample(mesh, column, row), sample(mesh, column, row + 1), share)


class Row:
    """The table at one frame. A column is of Scalar or of Vector."""

    def __init__(self, mesh: Socket, frame: Scalar, lag: float = 0) -> None:
        """With a `lag` of half a frame, a value is held until the next row."""
        self._mesh = mesh
        offset = frame - sample(mesh, attribute("first_frame", Scalar), 0)
        last = sample(mesh, attribute("rows", Scalar), 0) - 1
        self._nearest = maximum(minimum(nearest(offset - lag), last), 0)
        self._before = maximum(minimum(floor(offset), last - 1), 0)
        self._share = offset - self._before

    def held(self, name: str, kind: type[Value]) -> Value:
        """The value in the nearest row."""
        read = _read_vector if kind is Vector else _read_number
        return checked(read(self._mesh, attribute_name(name), self._nearest), kind)

    def blended(self, name: str, kind: type[Value]) -> Value:
        read = _blend_vectors if kind is Vector else _blend_numbers
        return checked(read(self._mesh, attribute_name(name), self._before, self._share), kind)
