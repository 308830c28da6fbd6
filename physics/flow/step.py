"""One step of the shallow-water equations, by the scheme of Stelling and Duinmeijer (2003).

Each cell has a depth. Its east face has a velocity `u` and a flux `qx`, and its north face `v` and
`qy`. A step is `moved_water`, and then `moved_faces` or, where solids hang into the water,
`moved_faces_under_solids`. Heights are taken from each face's sill, the highest ground between its
two cells, so a lake stays at rest on any bed and at any altitude.
"""

from ...formula.functions import Uniform, formula
from ...formula.maths import maximum, minimum, sqrt
from ...formula.stencil import Around
from ...formula.values import Record, Scalar, scalar

DRY = 1e-4  # m of water that clings to the ground, and does not flow
SHUT = 1e5  # m: a sill that no water passes
# Of a drop to the next cell, only so many cells' widths speed the water up. It falls the rest, and
# loses that energy where it lands. The paper has no such limit, and cliffs then give spikes.
_STEEPEST = 1.0
_FASTEST = 0.9  # cells a step
_SEIZING = 1e-7  # m. It stops a dry face even on a smooth bed
_TINY = 1e-20  # m, in place of a division by 0


class Water(Record):
    depth: Scalar  # m


class Faces(Record):
    u: Scalar  # m/s
    v: Scalar
    qx: Scalar  # m²/s
    qy: Scalar


class _Face(Record):
    """What one face needs, along its own axis. Fluxes are each the sum of two."""

    velocity: Scalar
    behind: Scalar  # the velocities of the faces round it
    ahead: Scalar
    right: Scalar
    left: Scalar
    from_behind: Scalar  # the fluxes between it and those
    from_ahead: Scalar
    from_right: Scalar
    from_left: Scalar
    depths: Scalar  # of its two cells, summed
    near: Scalar  # m by which the surface of its own cell is over its sill
    far: Scalar  # and that of the next


class _Pace(Record):
    ratio: Scalar  # s/m: the step over the cell
    gravity: Scalar  # m/s²
    cell: Scalar  # m


class _Passed(Record):
    velocity: Scalar
    flux: Scalar


@formula
def moved_water(
    depth: Scalar,
    qx: Around,
    qy: Around,
    inflow: Scalar,
    step: Uniform[Scalar],
    cell: Uniform[Scalar],
) -> Water:
    """`inflow` is in m²/s, as if it came through a face."""
    return Water(depth + (qx.west - qx.here + (qy.south - qy.here) + inflow) * (step / cell))


@formula
def _next_velocity(
    face: _Face, moving: Scalar, passage: Scalar, drag: Scalar, pace: _Pace
) -> Scalar:
    """`moving` is what of its cells' depths is free to move, and `passage` what flows through it.

    `drag` is g·n²/∛h.
    """
    own, depths = face.velocity, maximum(moving, DRY)
    # 1. Water that comes in brings its momentum, which gives bores their true speed.
    brought = maximum(face.from_behind, 0) * (face.behind - own)
    brought += minimum(face.from_ahead, 0) * (own - face.ahead)
    brought += maximum(face.from_right, 0) * (face.right - own)
    brought += minimum(face.from_left, 0) * (own - face.left)
    # 2. The slope of the surface pushes it.
    lowest = -_STEEPEST * pace.cell
    fall = maximum(face.near, lowest) - maximum(face.far, lowest)
    free = own + (brought / depths + pace.gravity * fall) * pace.ratio
    # 3. The bed slows it. Manning's friction is implicit, and solved as a quadratic.
    across = (face.from_right + face.from_left) / (depths + depths)
    slowing = sqrt(free * free + across * across) * drag * (pace.ratio * pace.cell) + _SEIZING
    slowed = free / (0.5 + sqrt(0.25 + slowing / maximum(passage - DRY, _TINY)))
    limit = _FASTEST / pace.ratio
    return minimum(maximum(slowed, -limit), limit)


def _upwind(velocity: Scalar, near: Scalar, far: Scalar) -> Scalar:
    return maximum(velocity, 0) * near + minimum(velocity, 0) * far


@formula
def _open_face(face: _Face, drag: Scalar, pace: _Pace) -> _Passed:
    near, far = maximum(face.near, 0), maximum(face.far, 0)
    velocity = _next_velocity(face, face.depths, maximum(near, far), drag, pace)
    return _Passed(velocity, _upwind(velocity, near, far))


@formula
def _covered_face(
    face: _Face, opening: Scalar, solid: Scalar, carried: Scalar, drag: Scalar, pace: _Pace
) -> _Passed:
    """A solid fills it from `opening` over its sill, for a height of `solid`.

    Water passes under that and over it. What is level with it goes with it, at `carried` m/s.
    """
    near, far = maximum(face.near, 0), maximum(face.far, 0)
    held_near, held_far = (minimum(maximum(each - opening, 0), solid) for each in (near, far))
    near, far = near - held_near, far - held_far
    coming = abs(face.from_behind) + abs(face.from_ahead) + abs(face.from_right + face.from_left)
    moving = minimum(maximum(face.depths - held_near - held_far, coming * pace.ratio), face.depths)
    velocity = _next_velocity(face, moving, maximum(near, far), drag, pace)
    return _Passed(velocity, _upwind(velocity, near, far) + _upwind(carried, held_near, held_far))


def _east_face(depth: Around, u: Around, qx: Around, qy: Around, sills: list[Scalar]) -> _Face:
    fluxes = qx.west + qx.here, qx.here + qx.east, qy.south + qy.south_east, qy.here + qy.east
    over = depth.here - sills[0], depth.east - sills[1]
    return _Face(u.here, u.west, u.east, u.south, u.north, *fluxes, depth.here + depth.east, *over)


def _north_face(depth: Around, v: Around, qx: Around, qy: Around, sills: list[Scalar]) -> _Face:
    fluxes = qy.south + qy.here, qy.here + qy.north, qx.west + qx.north_west, qx.here + qx.north
    over = depth.here - sills[0], depth.north - sills[1]
    return _Face(v.here, v.south, v.north, v.west, v.east, *fluxes, depth.here + depth.north, *over)


@formula
def moved_faces(
    depth: Around, u: Around, v: Around, qx: Around, qy: Around, drag: Around,
    near_x: Scalar, far_x: Scalar, near_y: Scalar, far_y: Scalar,
    step: Uniform[Scalar], cell: Uniform[Scalar], gravity: Uniform[Scalar],
) -> Faces:  # fmt: skip
    """The east face's sill is `near_x` over this cell's bed, and `far_x` over the next one's."""
    pace, drags = _Pace(step / cell, gravity, scalar(cell)), _drags(drag)
    x = _open_face(_east_face(depth, u, qx, qy, [near_x, far_x]), drags[0], pace)
    y = _open_face(_north_face(depth, v, qx, qy, [near_y, far_y]), drags[1], pace)
    return Faces(x.velocity, y.velocity, x.flux, y.flux)


@formula
def moved_faces_under_solids(
    depth: Around, u: Around, v: Around, qx: Around, qy: Around, drag: Around,
    near_x: Scalar, far_x: Scalar, near_y: Scalar, far_y: Scalar,
    opening_x: Scalar, solid_x: Scalar, carried_x: Scalar,
    opening_y: Scalar, solid_y: Scalar, carried_y: Scalar,
    step: Uniform[Scalar], cell: Uniform[Scalar], gravity: Uniform[Scalar],
) -> Faces:  # fmt: skip
    pace, drags = _Pace(step / cell, gravity, scalar(cell)), _drags(drag)
    east = _east_face(depth, u, qx, qy, [near_x, far_x])
    north = _north_face(depth, v, qx, qy, [near_y, far_y])
    x = _covered_face(east, opening_x, solid_x, carried_x, drags[0], pace)
    y = _covered_face(north, opening_y, solid_y, carried_y, drags[1], pace)
    return Faces(x.velocity, y.velocity, x.flux, y.flux)


def _drags(drag: Around) -> tuple[Scalar, Scalar]:
    """Each face takes that of its deeper cell."""
    return minimum(drag.here, drag.east), minimum(drag.here, drag.north)
