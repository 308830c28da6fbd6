"""Reads physics/timeline.py's table from the first points of a mesh."""

from typing import TypeVar

from ..formula.maths import floor, maximum, minimum, mix, nearest
from ..formula.values import Scalar, Value, Vector
from .builder import Socket, attribute, sample
from .groups import part

_Column = TypeVar("_Column", Scalar, Vector)


@part("Blend Numbers")
def _numbers(mesh: Socket, column: Scalar, row: Scalar, share: Scalar) -> Scalar:
    return mix(sample(mesh, column, row), sample(mesh, column, row + 1), share)


@part("Blend Vectors")
def _vectors(mesh: Socket, column: Vector, row: Scalar, share: Scalar) -> Vector:
    return mix(sample(mesh, column, row), sample(mesh, column, row + 1), share)


class Row:
    """The table at one frame."""

    def __init__(self, mesh: Socket, frame: Scalar) -> None:
        self._mesh = mesh
        offset = frame - sample(mesh, attribute("first_frame", Scalar), 0)
        last = sample(mesh, attribute("rows", Scalar), 0) - 1
        self._nearest = maximum(minimum(nearest(offset), last), 0)
        self._before = maximum(minimum(floor(offset), last - 1), 0)
        self._share = offset - self._before

    def held(self, name: str, kind: type[Value]) -> Value:
        """The value in the nearest row."""
        return sample(self._mesh, attribute(name, kind), self._nearest)

    def blended(self, name: str, kind: type[_Column]) -> _Column:
        column = attribute(name, kind)
        if isinstance(column, Vector):
            return _vectors(self._mesh, column, self._before, self._share)
        return _numbers(self._mesh, column, self._before, self._share)
