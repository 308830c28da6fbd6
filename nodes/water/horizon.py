"""The level mesh of an ocean: square tiles out to the horizon, finer where more must show.

Tiles are halved from a fixed lattice, so vertices stay put as the camera moves. The grain of a
place is the widest cell that may lie there. It follows from the camera and the floating bodies.
"""

from ...formula.functions import Uniform
from ...formula.maths import across, dot, floor, fract, length, maximum, minimum, nearest, where
from ...formula.values import Condition, Record, Scalar, Vector, scalar, vector
from ...physics.water.sea import SHOWN_FROM, WIDTH
from ..building.builder import (
    CAMERA,
    FRAME,
    IN_VIEWPORT,
    ON_BORDER,
    POSITION,
    Socket,
    attribute,
    capture,
    join,
    node,
    placed,
    store,
    store_where,
)
from ..building.groups import part
from ..timeline import Row
from . import ripples
from .refining import FACE_SIZE, refined

GRAIN = attribute("grain", Scalar)
_PLAN = vector(1, 1, 0)
_ROOTS, _LEVELS = 8, 16  # tiles across at first, and how often they may be halved
_CUTS = where(IN_VIEWPORT, 2, 3)  # times that every tile is then halved into cells
_CELLS = where(IN_VIEWPORT, 4, 8)
# How fast the grain may grow with distance. No tile is then narrower than a cell that it meets.
_GROWTH = 0.42
_UNSEEN = 7  # times as coarse is the sea outside the camera's view
_FINEST = 0.025  # m


class View(Record):
    """All in the world's axes, and from the water's level."""

    eye: Vector
    gaze: Vector
    angle: Scalar  # rad that a cell may span
    sine: Scalar  # of half the angle of a cone that holds the camera's view
    cosine: Scalar
    finest: Scalar  # m: the smallest cell
    longest: Scalar  # m: the longest wave
    peak: Scalar  # m: the wavelength with the most energy


@part
def view_of(table: Socket, origin: Vector) -> View:
    row = Row(table, FRAME)
    has_camera = row.held("has_camera", Scalar) > 0
    eye = where(has_camera, CAMERA.vector("Location"), origin + vector(0, 0, 3))
    gaze = node("FunctionNodeRotateVector", (0, 0, -1), CAMERA.socket("Rotation")).vector()
    spread, sine, cosine = row.held("lens", Vector)
    detail, preview = (row.held(name, Scalar) for name in ("detail", "viewport_detail"))
    angle = minimum(spread / where(IN_VIEWPORT, minimum(preview, detail), detail), 0.1)
    shortest, longest, _ = row.held("span", Vector)
    finest = maximum(shortest / (2 * SHOWN_FROM), _FINEST) * where(IN_VIEWPORT, 4, 1)
    eye -= origin * vector(0, 0, 1)
    return View(eye, gaze, angle, sine, cosine, finest, longest, row.held("sea", Vector).y)


def anchor_of(view: View) -> Vector:
    """A place near the eye that is exact in float32."""
    return floor(view.eye / 8) * 8 * _PLAN


@part
def _grain_in_view(view: Uniform[View], slack: Scalar) -> Scalar:
    """The least within `slack` of each point."""
    ray = POSITION - view.eye
    distance = length(ray) - slack
    outside = length(across(ray, view.gaze)) * view.cosine - dot(ray, view.gaze * view.sine) - slack
    seen = distance * view.angle + maximum(outside, 0) * _GROWTH
    grain = minimum(seen, distance * minimum(view.angle * _UNSEEN, _GROWTH))
    # Where no wave would show on the mesh, it may as well be coarse.
    flat = (distance - view.longest / SHOWN_FROM / view.angle) * _GROWTH
    return maximum(maximum(grain, flat), view.finest)


@part
def ocean_sheet(view: View, field: Socket, bodies: Socket, body_cell: Scalar) -> Socket:
    """At a height of 0, with `GRAIN`. `bodies` are from `plans_of`."""
    has_bodies = node("GeometryNodeAttributeDomainSize", bodies).scalar() > 0
    to_body = node("GeometryNodeProximity", bodies).scalar("Distance")
    by_body = maximum(view.peak / 900, body_cell) * where(IN_VIEWPORT, 6, 1)
    slack = FACE_SIZE * 0.5**0.5
    wanted = _grain_in_view(view, slack)
    near_bodies = minimum(wanted, by_body + maximum(to_body - slack, 0) * _GROWTH)
    rippled = ripples.finest_cell(field, FACE_SIZE / 2 + FACE_SIZE / (_CELLS * _GROWTH), scalar(0))
    wanted = minimum(where(has_bodies, near_bodies, wanted), rippled * where(IN_VIEWPORT, 3, 1.5))
    mesh = _stitched(_tiles(view.eye, wanted * _CELLS < FACE_SIZE))
    mesh = store(mesh, ww_grain=_grain_in_view(view, scalar(0)))
    box = node("GeometryNodeBoundBox", bodies)
    to_box = length(maximum(maximum(box.vector("Min") - POSITION, POSITION - box.vector("Max")), 0))
    is_near, finer = by_body + to_box * _GROWTH < GRAIN, minimum(GRAIN, by_body + to_body * _GROWTH)
    return where(has_bodies, store_where(mesh, is_near, "grain", finer), mesh)


@part
def _tiles(eye: Vector, is_coarse: Condition) -> Socket:
    root, roots = WIDTH / _ROOTS, node("GeometryNodeMeshGrid", WIDTH, WIDTH, _ROOTS + 1, _ROOTS + 1)
    roots = placed(roots, POSITION + floor(eye / root + 0.5) * (_PLAN * root))
    return refined(roots, is_coarse, _LEVELS)


def abyss(view: View, origin: Vector) -> Socket:
    """Closes the sea from below, as Cycles forgets water on rays that hit nothing."""
    shape = {"Radius_Top": WIDTH * 0.6, "Radius_Bottom": 0, "Depth": 4000}
    cone = node("GeometryNodeMeshCone", 4, fill_type="NONE", **shape)
    centre = view.eye * _PLAN + vector(0, 0, origin.z - 4000)
    turned = node("GeometryNodeTransform", cone, Translation=centre, Rotation=(0, 0, 0.7854))
    return store(turned, ww_abyss=scalar(1))


def plans_of(collection: Socket) -> Socket:
    """The bounding boxes of its objects, flattened onto a height of 0."""
    bodies = node("GeometryNodeCollectionInfo", collection, Separate_Children=True)
    boxes = node("GeometryNodeRealizeInstances", node("GeometryNodeBoundBox", bodies))
    return placed(boxes, POSITION * _PLAN)


@part
def _stitched(tiles: Socket) -> Socket:
    """Where a tile meets a coarser one, its spare vertices move onto that one's.

    They are not welded, which would take a third of the time. The same place gets the same waves.
    """
    # EEVEE blurs vertex to vertex if their number holds. Loose ones keep it from holding by chance.
    hashed = fract(dot(POSITION, vector(0.1373, 0.2917, 0)))
    total = node("GeometryNodeAttributeStatistic", tiles, Attribute=hashed).scalar("Sum")
    loose = node("GeometryNodeMeshLine", nearest(fract(total) * 250), Offset=(0, 0, 0))
    loose = node("GeometryNodeDeleteGeometry", loose, domain="EDGE", mode="EDGE_FACE")

    mesh, own = capture(where(IN_VIEWPORT, tiles, join(tiles, loose)), FACE_SIZE)
    mesh = node("GeometryNodeSubdivideMesh", mesh, _CUTS)
    aside = _PLAN * (own[FACE_SIZE] * (0.3 / _CELLS))
    met = (
        node("GeometryNodeSampleNearestSurface", tiles, FACE_SIZE, Sample_Position=place).scalar()
        for place in (POSITION + aside, POSITION - aside)
    )
    cell = maximum(*met) / _CELLS
    return node("GeometryNodeSetPosition", mesh, ON_BORDER, floor(POSITION / cell + 0.5) * cell)
