"""Reads the numbers of a Field, which scene/cache/fields.py describes.

These nodes do not read the time, so what nothing disturbs is not evaluated again. In slow motion a
Field also holds the `later` frame, and `between`: the share of the way to that, the seconds since
the whole frame, and the Time Stretching less 1.

A stored Field has a vertex for each frame, with that frame's first line in an image and its length.
"""

from bpy.types import NodeTree

from ..formula.maths import floor, fract, maximum, where
from ..formula.values import Number, Scalar, Vector, scalar, vector
from .building.builder import FRAME, INDEX, Socket, attribute, node, sample, store
from .building.groups import INPUTS, geometry_group
from .slow_motion import LAST_WHOLE, SHOWN, SOCKETS, STRETCH

PICKER = "Waterworks Stored Frames"  # the role of a stored Field's modifier
LINE = 1024  # numbers in a line of its image, at four to a pixel


def field_in(name: str) -> Socket:
    """The geometry of the object in that input of a modifier."""
    return node("GeometryNodeObjectInfo", INPUTS.socket(name)).socket("Geometry")


def number(field: Socket, index: Number) -> Scalar:
    return sample(field, attribute("numbers", Scalar), scalar(index))


def between(field: Socket) -> Vector:
    return sample(field, attribute("between", Vector), 0)


def picker_group() -> NodeTree:
    numbers = dict.fromkeys(("Lines", "First", "Frame_Rate"), "Float")
    return geometry_group(PICKER, _picked, Image="Image", **numbers, **SOCKETS)


def _picked() -> Socket:
    row, share = LAST_WHOLE - INPUTS.scalar("First"), SHOWN - LAST_WHOLE
    (count, numbers), (later_count, later) = _frame(row), _frame(row + 1)
    is_blended = (share > 0.001) & (later_count > 0)
    late = (FRAME - LAST_WHOLE) / INPUTS.scalar("Frame Rate")
    points = node("GeometryNodePoints", maximum(count, where(is_blended, later_count, 1)))
    points = store(points, ww_numbers=numbers)
    points = where(is_blended, store(points, ww_later=later), points)
    points = store(points, ww_between=vector(where(is_blended, share, 0), late, STRETCH - 1))
    return where(count > 0, points, node("GeometryNodePoints", 0))


def _frame(row: Scalar) -> tuple[Scalar, Scalar]:
    """Its length, and its numbers as a field of the index."""
    first, count, _ = sample(INPUTS.socket("Geometry"), attribute("frames", Vector), row)
    along, lines = (INDEX + 0.5) / LINE, INPUTS.scalar("Lines")
    place = vector(fract(along), (floor(along) + (first + 0.5)) / lines, 0)
    pixel = node("GeometryNodeImageTexture", INPUTS.socket("Image"), place, interpolation="Closest")
    channel = node("ShaderNodeMath", INDEX, 4, operation="MODULO").scalar()
    (red, green, blue), alpha = pixel.vector("Color"), pixel.scalar("Alpha")
    early, late = where(channel < 0.5, red, green), where(channel < 2.5, blue, alpha)
    return count, where(channel < 1.5, early, late)
