"""Keeps a film or a cover on a mesh that deforms. scene/colliders/ties.py ties it there."""

from ..formula.maths import ceil, clamp, length, minimum, where
from ..formula.values import Condition, Scalar, Vector
from .building.builder import (
    POSITION,
    TO_WORLD,
    Socket,
    attribute,
    join,
    keep,
    node,
    on_domain,
    placed,
    sample,
)
from .building.groups import INPUTS

SOCKETS = {"Ground": "Object", "Viewport_Count": "Float", "Render_Count": "Float"}
GROUND = node("GeometryNodeObjectInfo", INPUTS.socket("Ground")).socket("Geometry")
# Make Float moves the ground's origin, and leaves its children where they were.
_FROM_HERE = node("GeometryNodeObjectInfo", INPUTS.socket("Ground"), transform_space="RELATIVE")
_NEAREST = node("GeometryNodeProximity", _FROM_HERE.socket("Geometry"), target_element="FACES")
_MOST_FACES = 250_000  # that a layer is cut into, to follow a ground that renders finer
_PEAK_OVER_MEAN = 4  # of the gap under a vertex's edges, where one of them spans a crease
NORMAL = node("GeometryNodeInputNormal").vector()

_COUNT = node("GeometryNodeAttributeDomainSize", GROUND, component="MESH").scalar()


def _ground_has_vertices(count: Scalar) -> Condition:
    return (abs(_COUNT - count) < 0.5) & (_COUNT > 0)


_IS_AS_TIED = _ground_has_vertices(INPUTS.scalar("Viewport Count"))
IS_TIED = _IS_AS_TIED | _ground_has_vertices(INPUTS.scalar("Render Count"))
HAS_GROUND = _COUNT > 0  # only one that may deform is given to the nodes
IS_ROUGHLY_PLACED = ~_IS_AS_TIED & HAS_GROUND  # as the ground has other vertices here


def on_the_ground(field: Vector, otherwise: Vector) -> Vector:
    """A field of the ground, at the place that each point is tied to."""
    corners = where(_IS_AS_TIED, attribute("corners", Vector), attribute("twins", Vector))
    weights = attribute("weights", Vector)
    a, b, c = (sample(GROUND, field, at) * w for at, w in zip(corners, weights, strict=True))
    return where(IS_TIED, a + b + c, otherwise)


def fitted(mesh: Socket, gap: float, may_part: bool) -> Socket:
    """Subdivides a mesh until it is within `gap` metres of a ground whose faces have changed.

    With `may_part`, only the faces that need it are cut, and those part from the rest.
    """
    scale = length(node("FunctionNodeTransformDirection", (3**-0.5,) * 3, TO_WORLD).vector())
    excess = on_domain(_NEAREST.scalar("Distance"), "EDGE") * scale / gap
    finer = _snapped(node("GeometryNodeSubdivideMesh", mesh))
    rough = keep(finer, on_domain(excess, "FACE") > 0.5, "FACE") if may_part else finer
    worst = node("GeometryNodeAttributeStatistic", rough, Attribute=excess, domain="EDGE")
    faces = node("GeometryNodeAttributeDomainSize", rough).scalar("Face Count")
    affordable = _log2(_MOST_FACES / (faces + 1)) / 2 - 1
    level = clamp(ceil(minimum(_log2(worst.scalar("Max")), affordable)), 0, 6)
    finest = _snapped(node("GeometryNodeSubdivideMesh", rough, level))
    return where(IS_ROUGHLY_PLACED, join(finest, rough.socket(1)) if may_part else finest, mesh)


def clearance() -> Scalar:
    """How far to lift each vertex of a `fitted` mesh, for its faces to clear the ground."""
    gap = on_domain(on_domain(_NEAREST.scalar("Distance"), "EDGE"), "POINT")
    return where(IS_ROUGHLY_PLACED, _PEAK_OVER_MEAN * gap, 0)


def alive(frame: Scalar) -> Condition:
    """Whether a face of physics/meshes/tiling.py has been made by `frame`, and not yet split."""
    born, cut, _ = attribute("life", Vector)
    return (born < frame + 0.5) & (cut > frame + 0.5)


def tied(mesh: Socket) -> Socket:
    on_ground = on_the_ground(POSITION, POSITION)
    place = node("FunctionNodeTransformPoint", on_ground, _FROM_HERE).vector()
    moved = placed(mesh, place + attribute("aside", Vector))
    return where(IS_TIED, moved, mesh)


def _snapped(mesh: Socket) -> Socket:
    return placed(mesh, _NEAREST.vector("Position"))


def _log2(value: Scalar) -> Scalar:
    return node("ShaderNodeMath", value, 2, operation="LOGARITHM").scalar()
