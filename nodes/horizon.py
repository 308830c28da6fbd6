"""The level mesh of an ocean: square tiles out to the horizon, finer where more must show.

Tiles are halved from a fixed lattice, so vertices stay put as the camera moves. The grain of a
place is the widest cell that may lie there. It follows from the camera and the floating bodies.
"""

from dataclasses import dataclass

from ..formula.maths import (
    across,
    dot,
    floor,
    fract,
    length,
    maximum,
    minimum,
    nearest,
    sqrt,
    where,
)
from ..formula.values import Number, Scalar, Vector, scalar, vector
from ..physics.water.sea import SHOWN_FROM, WIDTH
from . import ripples
from .builder import (
    IN_VIEWPORT,
    ON_BORDER,
    POSITION,
    PREFIX,
    Socket,
    attribute,
    capture,
    join,
    keep,
    node,
    placed,
    store,
)
from .groups import INPUTS, part
from .timeline import Row

GRAIN = attribute("grain", Scalar)
_PLAN = vector(1, 1, 0)
_ROOTS, _LEVELS = 8, 16  # tiles across at first, and how often they may be halved
_CUTS = where(IN_VIEWPORT, 2, 3)  # times that every tile is then halved into cells
_CELLS = where(IN_VIEWPORT, 4, 8)
# How fast the grain may grow with distance. No tile is then narrower than a cell that it meets.
_GROWTH = 0.42
_UNSEEN = 7  # times as coarse is the sea outside the camera's view
_FINEST = 0.025  # m
_TILE = sqrt(node("GeometryNodeInputMeshFaceArea").scalar())


@dataclass(frozen=True)
class View:
    row: Row
    origin: Vector  # of the water

    @property
    def eye(self) -> Vector:
        has_camera = self.row.held("has_camera", Scalar) > 0
        return where(has_camera, self._camera.vector("Location"), self.origin + vector(0, 0, 3))

    @property
    def anchor(self) -> Vector:
        """Near the eye, and exact in float32."""
        return floor(self.eye / 8) * 8 * _PLAN

    def grain(self, slack: Number) -> Scalar:
        """The least within `slack` of each point."""
        spread, sine, cosine = self.row.held("lens", Vector)
        detail, preview = (self.row.held(name, Scalar) for name in ("detail", "viewport_detail"))
        angle = minimum(spread / where(IN_VIEWPORT, minimum(preview, detail), detail), 0.1)
        shortest, longest, _ = self.row.held("span", Vector)
        finest = maximum(shortest / (2 * SHOWN_FROM), _FINEST) * where(IN_VIEWPORT, 4, 1)
        gaze = node(
            "FunctionNodeRotateVector", (0, 0, -1), self._camera.socket("Rotation")
        ).vector()
        ray = POSITION - (self.eye - self.origin * vector(0, 0, 1))
        distance = length(ray) - slack
        outside = length(across(ray, gaze)) * cosine - dot(ray, gaze * sine) - slack
        seen = distance * angle + maximum(outside, 0) * _GROWTH
        grain = minimum(seen, distance * minimum(angle * _UNSEEN, _GROWTH))
        # Where no wave would show on the mesh, it may as well be coarse.
        flat = (distance - longest / SHOWN_FROM / angle) * _GROWTH
        return maximum(maximum(grain, flat), finest)

    @property
    def _camera(self) -> Socket:
        return node("GeometryNodeObjectInfo", node("GeometryNodeInputActiveCamera"))


def sheet(view: View) -> Socket:
    """At a height of 0, with `GRAIN`."""
    bodies = _plans_of(INPUTS.socket("Bodies"))
    has_bodies = node("GeometryNodeAttributeDomainSize", bodies).scalar() > 0
    to_body = node("GeometryNodeProximity", bodies).scalar("Distance")
    peak = view.row.held("sea", Vector).y
    by_body = maximum(peak / 900, INPUTS.scalar("Body Cell")) * where(IN_VIEWPORT, 6, 1)

    slack = _TILE * 0.5**0.5
    wanted = view.grain(slack)
    wanted = where(
        has_bodies, minimum(wanted, by_body + maximum(to_body - slack, 0) * _GROWTH), wanted
    )
    rippled = ripples.finest_cell(_TILE / 2, _TILE / (_CELLS * _GROWTH))
    wanted = minimum(wanted, rippled * where(IN_VIEWPORT, 3, 1.5))
    root = WIDTH / _ROOTS
    tiles = node("GeometryNodeMeshGrid", WIDTH, WIDTH, _ROOTS + 1, _ROOTS + 1)
    tiles = placed(tiles, POSITION + floor(view.eye / root + 0.5) * (_PLAN * root))
    leaves = []
    for _ in range(_LEVELS):
        split = keep(tiles, wanted * _CELLS < _TILE, "FACE")
        leaves.append(split.socket(1))
        tiles = node("GeometryNodeSubdivideMesh", split)
    mesh = store(_stitched(join(tiles, *leaves)), ww_grain=view.grain(0))

    box = node("GeometryNodeBoundBox", bodies)
    to_box = length(maximum(maximum(box.vector("Min") - POSITION, POSITION - box.vector("Max")), 0))
    inputs = by_body + to_box * _GROWTH < GRAIN, PREFIX + "grain"
    finer = minimum(GRAIN, by_body + to_body * _GROWTH)
    return where(has_bodies, node("GeometryNodeStoreNamedAttribute", mesh, *inputs, finer), mesh)


def abyss(view: View) -> Socket:
    """Closes the sea from below, as Cycles forgets water on rays that hit nothing."""
    shape = {"Radius_Top": WIDTH * 0.6, "Radius_Bottom": 0, "Depth": 4000}
    cone = node("GeometryNodeMeshCone", 4, fill_type="NONE", **shape)
    centre = view.eye * _PLAN + vector(0, 0, view.origin.z - 4000)
    turned = node("GeometryNodeTransform", cone, Translation=centre, Rotation=(0, 0, 0.7854))
    return store(turned, ww_abyss=scalar(1))


def _plans_of(collection: Socket) -> Socket:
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

    mesh, own = capture(where(IN_VIEWPORT, tiles, join(tiles, loose)), _TILE)
    mesh = node("GeometryNodeSubdivideMesh", mesh, _CUTS)
    aside = _PLAN * (own[_TILE] * (0.3 / _CELLS))
    met = (
        node("GeometryNodeSampleNearestSurface", tiles, _TILE, Sample_Position=place).scalar()
        for place in (POSITION + aside, POSITION - aside)
    )
    cell = maximum(*met) / _CELLS
    return node("GeometryNodeSetPosition", mesh, ON_BORDER, floor(POSITION / cell + 0.5) * cell)
