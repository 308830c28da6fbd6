"""The corners of the quads that show flakes and drops, as offsets from their centres."""

from ..formula.functions import Uniform, formula
from ..formula.maths import across, cos, cross, dot, length, maximum, sin, unit
from ..formula.values import Record, Scalar, Vector, vector


class Streak(Record):
    corner: Vector
    stretch: Scalar  # its length over its width


@formula
def facing(x: Scalar, y: Scalar, gaze: Uniform[Vector]) -> Vector:
    """The offset `x` to the right and `y` up, in the plane square to the gaze."""
    right = unit(cross(gaze, vector(0, 1e-4, 1)))
    return right * x + cross(right, gaze) * y


@formula
def tumbled(x: Scalar, y: Scalar, turn: Scalar, gaze: Uniform[Vector]) -> Vector:
    """A corner of a quad that faces the camera, spins, and narrows as if it turned over."""
    x = x * (0.4 + 0.6 * abs(cos(0.7 * turn)))
    return facing(x * cos(turn) - y * sin(turn), x * sin(turn) + y * cos(turn), gaze)


@formula
def stretched(corner: Vector, motion: Vector, stretch: Scalar) -> Vector:
    heading = unit(motion)
    return corner + heading * (dot(corner, heading) * (stretch - 1))


@formula
def streaked(
    corner: Vector, velocity: Vector, size: Scalar, exposure: Uniform[Scalar], gaze: Uniform[Vector]
) -> Streak:
    """A corner, stretched along the path that its drop is seen to take in `exposure` seconds."""
    motion = across(velocity, gaze)
    stretch = maximum(length(motion) * exposure / size, 1)
    return Streak(stretched(corner, motion, stretch), stretch)
