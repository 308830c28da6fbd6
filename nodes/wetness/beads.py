"""Readies a film for its beads' material, and makes domes of those that are near the lens."""

import math

from ...formula.maths import (
    clamp,
    cross,
    dot,
    floor,
    fract,
    length,
    maximum,
    minimum,
    saturate,
    unit,
    where,
)
from ...formula.values import Scalar, Vector, scalar, vector
from ...physics.wetness.beads import CELLS, LANES, Bead, charted, spared
from ..building.builder import (
    CAMERA,
    IN_VIEWPORT,
    INDEX,
    POSITION,
    PREFIX,
    TO_WORLD,
    Socket,
    attribute,
    join,
    keep,
    node,
    placed_in_world,
    point_count,
    sample,
    store,
)
from ..building.groups import INPUTS, part
from .pattern import FALLS, lane_at, standing, turn_of, turned, warp

SOCKETS = {"Pixel_Angle": "Float", "Bead_Material": "Material"}
DOMED = 2  # of the grids, from the coarsest
_TELLING = 0.003 / 8  # m: the pixel at which a bead of 3 mm shows its height. By eye
_FURTHEST = 0.6  # m from the lens, which bounds the number of domes
_HEIGHT = 0.7  # of a bead over its radius, for a contact angle of 70°
_LEVEL = 0.92  # the z of a normal, over which no bead runs
_SMALLEST = 1e-4  # m of radius
_IN_WORLD = node("FunctionNodeTransformPoint", POSITION, TO_WORLD).vector()
_CHART = attribute("chart", Vector)  # its z is how wet the place is, for beads
_ACROSS, _UPWARD = attribute("across", Vector), attribute("upward", Vector)
_FOCUS, _BEADING = attribute("focus", Vector), attribute("beading", Vector)
_CENTRE, _FLAT = attribute("centre", Vector), vector(1, 1, 0)
_ASIDE = _CENTRE - attribute("a", Vector)
_FOOT = attribute("origin", Vector) + _ACROSS * _ASIDE.x + _UPWARD * _ASIDE.y  # of a seed
_SHADED_BY = "water", "absorbed", "weather", "beading", "finish", "focus", "across", "upward"


def beaded(
    mesh: Socket, finish: tuple[Scalar, Scalar], feeding: Vector, hosed: Scalar, lift: float
) -> Socket:
    """`finish` is how much each face beads, and if it is clear. For `feeding`, see feeding.py.

    Domes are within a ball in front of the camera, and in renders alone.
    """
    clock, sheet, waterline = feeding
    is_in_air = (_IN_WORLD.z > waterline) & ~(attribute("puddle", Scalar) > 0)
    sheet *= saturate(2.5 * hosed - 1.25)
    angle = INPUTS.scalar("Pixel Angle")
    reach = where(IN_VIEWPORT | ~(angle > 0), 0, minimum(_TELLING / angle, _FURTHEST))
    focus = node("FunctionNodeTransformPoint", vector(0, 0, 0), CAMERA).vector()
    gaze = unit(node("FunctionNodeTransformDirection", (0, 0, -1), CAMERA).vector())
    focus, radius = focus + gaze * (0.5 * reach), 0.55 * reach
    mesh = store(mesh, ww_beading=vector(clock, sheet, radius), ww_focus=focus)
    mesh = store(mesh, "FACE", ww_finish=vector(*finish, 0))
    wet = where(is_in_air, attribute("wet", Scalar) * (1 - _BEADING.y), 0)
    wet *= attribute("finish", Vector).x
    chart = charted(attribute("rest", Vector), attribute("plane", Vector))
    mesh = store(mesh, "CORNER", ww_chart=chart + vector(0, 0, wet))

    across, upward = _chart_axes(mesh, _IN_WORLD)
    mesh = store(mesh, "FACE", ww_across=across, ww_upward=upward)
    finish_and_fall = attribute("finish", Vector) + vector(0, 0, _fall(mesh))
    mesh = store(mesh, "FACE", ww_finish=finish_and_fall)
    has_beads, material = attribute("finish", Vector).x > 0, INPUTS.socket("Bead Material")
    mesh = node("GeometryNodeSetMaterial", mesh, has_beads, material)

    faces = _near_faces(keep(mesh, has_beads, "FACE"))
    seeds = join(*(_seeds(faces, scalar(size)) for size in CELLS[:DOMED]))
    domes = node("GeometryNodeSetMaterial", _domes(seeds, scalar(lift)), Material=material)
    return where(reach > 0, join(node("GeometryNodeGeometryToInstance", domes), mesh), mesh)


def _chart_axes(mesh: Socket, place: Vector) -> tuple[Vector, Vector]:
    """On each face, how a place changes along the chart's x and along its y."""
    (a, b, c), (p, q, r) = (_corners(mesh, field) for field in (_CHART, place))
    area = cross(b - a, c - a).z
    across = ((q - p) * (c - a).y - (r - p) * (b - a).y) / area
    return across, ((r - p) * (b - a).x - (q - p) * (c - a).x) / area


def _fall(mesh: Socket) -> Scalar:
    """Which way water runs on each face as it now stands. See `turn_of` in pattern.py."""
    now, at_rest = (
        node("ShaderNodeMath", across.z, upward.z, operation="ARCTAN2").scalar()
        for across, upward in ((_ACROSS, _UPWARD), _chart_axes(mesh, attribute("rest", Vector)))
    )
    turn = now - where(abs(attribute("plane", Vector).z) < _LEVEL, at_rest, 0)
    is_steep = abs(unit(cross(_ACROSS, _UPWARD)).z) < _LEVEL
    return where(is_steep, 1 + floor(FALLS * fract(turn / math.tau + 0.5 / FALLS)), 0)


def _corners(mesh: Socket, field: Vector) -> list[Vector]:
    """At the first three of each face."""
    corners = (node("GeometryNodeCornersOfFace", Sort_Index=each).scalar() for each in range(3))
    settings = {"data_type": "FLOAT_VECTOR", "domain": "CORNER"}
    return [node("GeometryNodeSampleIndex", mesh, field, at, **settings).vector() for at in corners]


@part
def _near_faces(mesh: Socket) -> Socket:
    """A point for each triangle, with its corners on the chart.

    `low` and `high` bound the part of it that is within the ball.
    """
    mesh = node("GeometryNodeTriangulate", mesh)
    a, b, c = _corners(mesh, _CHART)
    mesh = store(mesh, "FACE", ww_a=a, ww_b=b, ww_c=c, ww_origin=_corners(mesh, _IN_WORLD)[0])
    normal = node("GeometryNodeInputNormal").vector()
    normal = node("FunctionNodeTransformDirection", normal, TO_WORLD).vector()
    points = node("GeometryNodeMeshToPoints", store(mesh, "FACE", ww_side=normal), mode="FACES")

    a, b, c = (attribute(name, Vector) for name in "abc")
    away, normal = _FOCUS - attribute("origin", Vector), cross(_ACROSS, _UPWARD)
    duals = (
        cross(_UPWARD, normal) / dot(normal, normal),
        cross(normal, _ACROSS) / dot(normal, normal),
    )
    middle = a + vector(dot(away, duals[0]), dot(away, duals[1]), 0)
    half = minimum(vector(length(duals[0]), length(duals[1]), 0), 2) * (_BEADING.z + CELLS[0])
    low = maximum(minimum(minimum(a, b), c), middle - half)
    high = minimum(maximum(maximum(a, b), c), middle + half)
    is_near = (abs(dot(away, unit(normal))) < _BEADING.z) & (low.x < high.x) & (low.y < high.y)
    return keep(store(points, ww_low=low, ww_high=high), is_near)


@part
def _seeds(faces: Socket, size: Scalar) -> Socket:
    """A point for each bead of one grid, with its place on the chart and its radius."""
    first = floor(attribute("low", Vector) / size) * _FLAT - vector(1, 0, 0)
    columns, rows, _ = floor(attribute("high", Vector) / size) - first + 1
    points = node("GeometryNodeDuplicateElements", faces, Amount=2 * columns * rows)
    rank = points.scalar(1)
    number = floor(rank / 2)
    row = floor((number + 0.5) / columns)
    cell = first + vector(number - row * columns, row, 0)

    a, b, c = (attribute(name, Vector) for name in "abc")

    def weights_at(place: Vector) -> Vector:
        sides = (cross(p - place, q - place).z for p, q in ((b, c), (c, a), (a, b)))
        return vector(*sides) / cross(b - a, c - a).z

    wet = clamp(dot(weights_at((cell + 0.5) * size), vector(a.z, b.z, c.z)), 0, 1)
    one, other = standing(cell, size, _BEADING.x, wet)
    bead: Bead = where(rank > 2 * number + 0.5, other, one)
    fall = attribute("finish", Vector).z
    radius, runs, upright = bead.radius, wet * minimum(fall, 1), turned(bead.centre, turn_of(fall))
    for width in LANES:
        lane = lane_at(upright, scalar(width), _BEADING.x, runs)
        radius *= spared(lane.aside, lane.runner, lane.radius)
    points = store(points, ww_centre=bead.centre, ww_size=radius)
    x, y, z = weights_at(_CENTRE)
    is_within = (minimum(minimum(x, y), z) > 0) & (length(_FOOT - _FOCUS) < _BEADING.z + size)
    return keep(points, is_within & (attribute("size", Scalar) > _SMALLEST))


@part
def _domes(seeds: Socket, lift: Scalar) -> Socket:
    """They stand on the ground, under the film. Their `chart` is the slope, and −1."""
    ball = node("GeometryNodeMeshUVSphere", Segments=10, Rings=6)
    dome = store(keep(ball, POSITION.z > -0.01), ww_dome=POSITION)
    dome = node("GeometryNodeSetShadeSmooth", dome)
    bare = store(node("GeometryNodePoints", point_count(seeds)), ww_seed=INDEX + 0.5)
    mesh = node("GeometryNodeInstanceOnPoints", bare, Instance=dome)
    mesh, seed = node("GeometryNodeRealizeInstances", mesh), attribute("seed", Scalar)
    for name in _SHADED_BY:
        mesh = store(mesh, **{PREFIX + name: sample(seeds, attribute(name, Vector), seed)})
    for name in ("wet", "sealed", "size"):
        mesh = store(mesh, **{PREFIX + name: sample(seeds, attribute(name, Scalar), seed)})

    shape, size = attribute("dome", Vector), attribute("size", Scalar)
    place = sample(seeds, _CENTRE, seed) + shape * size
    normal = unit(cross(_ACROSS, _UPWARD))
    normal = sample(seeds, normal * where(dot(normal, attribute("side", Vector)) > 0, 1, -1), seed)
    x, y, _ = shape * size - warp(place)
    place = sample(seeds, _FOOT, seed) + _ACROSS * x + _UPWARD * y
    mesh = placed_in_world(mesh, place + normal * (shape.z * size * _HEIGHT - 0.9 * lift))
    return store(mesh, ww_chart=shape * _FLAT - vector(0, 0, 1), velocity=vector(0, 0, 0))
