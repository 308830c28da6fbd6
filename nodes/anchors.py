"""Keeps a film or a cover on a mesh that deforms. scene/colliders/grounds.py ties it there."""

from ..formula.maths import where
from ..formula.values import Condition, Scalar, Vector
from .builder import POSITION, Socket, attribute, node, placed, sample
from .groups import INPUTS

SOCKETS = {"Ground": "Object", "Viewport_Count": "Float", "Render_Count": "Float"}
GROUND = node("GeometryNodeObjectInfo", INPUTS.socket("Ground")).socket("Geometry")
NORMAL = node("GeometryNodeInputNormal").vector()

_COUNT = node("GeometryNodeAttributeDomainSize", GROUND, component="MESH").scalar()


def _has(count: Scalar) -> Condition:
    return (abs(_COUNT - count) < 0.5) & (_COUNT > 0)


_IS_AS_TIED = _has(INPUTS.scalar("Viewport Count"))
IS_TIED = _IS_AS_TIED | _has(INPUTS.scalar("Render Count"))
HAS_GROUND = _COUNT > 0  # only one that may deform is given to the nodes
IS_ROUGHLY_PLACED = ~_IS_AS_TIED & HAS_GROUND  # as the ground has other vertices here


def on_the_ground(field: Vector, otherwise: Vector) -> Vector:
    """A field of the ground, at the place that each point is tied to."""
    corners = where(_IS_AS_TIED, attribute("corners", Vector), attribute("twins", Vector))
    weights = attribute("weights", Vector)
    a, b, c = (sample(GROUND, field, at) * w for at, w in zip(corners, weights, strict=True))
    return where(IS_TIED, a + b + c, otherwise)


def nearest_on_the_ground() -> Vector:
    return node("GeometryNodeProximity", GROUND, target_element="FACES").vector("Position")


def alive(frame: Scalar) -> Condition:
    """Of a face of physics/tiling.py."""
    born, cut, _ = attribute("life", Vector)
    return (born < frame + 0.5) & (cut > frame + 0.5)


def tied(mesh: Socket) -> Socket:
    # Make Float moves the ground's origin, and leaves its children where they were.
    pose = node("GeometryNodeObjectInfo", INPUTS.socket("Ground"), transform_space="RELATIVE")
    place = node("FunctionNodeTransformPoint", on_the_ground(POSITION, POSITION), pose).vector()
    moved = placed(mesh, place + attribute("aside", Vector))
    return where(IS_TIED, moved, mesh)
