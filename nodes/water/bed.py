"""Sounds the depth under a water's mesh, for EEVEE. Cycles sends rays of its own."""

from ...formula.maths import maximum, minimum, where
from ...formula.values import Scalar, vector
from ..building.builder import POSITION, Socket, attribute, join, node, store
from ..building.groups import INPUTS, part
from .material import BOTTOMLESS

BEDS = tuple(f"Bed_{number}" for number in (1, 2, 3))  # inputs, for the solids under the water
SOCKETS = dict.fromkeys(BEDS, "Object")
_OVER = 0.3  # m over the surface that a ray starts, so that it finds a beach that has just dried
_FEWEST_VERTICES = 1000  # of a mesh. Those of a coarser one may all lie on the bank


def _in_world(name: str) -> Socket:
    solid = node("GeometryNodeObjectInfo", INPUTS.socket(name.replace("_", " ")))
    pose = {each: solid.socket(each) for each in ("Rotation", "Scale")}
    mesh = node("GeometryNodeSeparateComponents", solid.socket("Geometry"))
    return node("GeometryNodeTransform", mesh, Translation=solid.vector("Location"), **pose)


_BED = join(*map(_in_world, BEDS))
HAS_ONE = node("GeometryNodeAttributeDomainSize", _BED).scalar() > 0


def sounded(mesh: Socket) -> Socket:
    """Stores `ww_depth` on a mesh in world space, if there is a bed."""
    return where(HAS_ONE, _sounded(mesh, _BED), mesh)


@part
def _sounded(mesh: Socket, bed: Socket) -> Socket:
    start, known = POSITION + vector(0, 0, _OVER), attribute("depth", Scalar)
    ray = node("GeometryNodeRaycast", bed, Source_Position=start, Ray_Length=BOTTOMLESS + _OVER)
    depth = maximum(ray.scalar("Hit Distance") - _OVER, 1e-3)  # a miss gives its whole length
    is_fine = node("GeometryNodeAttributeDomainSize", mesh).scalar() > _FEWEST_VERTICES
    found = store(mesh, ww_depth=where(known > 0, minimum(known, depth), depth))
    return where(is_fine, found, mesh)
