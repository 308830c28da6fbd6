"""Adds a vessel's stream and bubbles to its mesh, and gives all three the look of its liquid."""

from ...formula.maths import where
from ...formula.values import scalar, vector
from ..building.builder import POSITION, TO_LOCAL, Socket, join, node, placed, store
from ..building.groups import INPUTS, part
from .body import Body
from .bubbles import bubbles_in
from .contents import FIELD, IS_KNOWN, contents_in
from .stream import spilt

SOCKETS = {"Basin": "Object", "Coarse": "Object", "Vessel": "Object"}
SOCKETS |= {"Liquid": "Material", "Inside": "Material", "Dyed": "Float", "Has_Our_Look": "Float"}
_SHRUNK = 0.998  # of the body: the copy that holds its volume, so that no two faces coincide


def dressed(mesh: Socket, body: Body) -> Socket:
    """`mesh` is the body in the object's own space. The rest are instances."""
    held, is_ours = contents_in(FIELD), INPUTS.scalar("Has Our Look") > 0
    loose = _with_liquid(
        join(spilt(FIELD), bubbles_in(FIELD, body.lining, body.waterline, body.plane)), FIELD
    )
    loose = where(is_ours, _wearing(loose, "Liquid"), _wearing(loose, "Material"))
    loose = node("GeometryNodeGeometryToInstance", loose)
    loose = node("GeometryNodeSetInstanceTransform", loose, Transform=TO_LOCAL)
    is_dyed = is_ours & (held.is_dyed + INPUTS.scalar("Dyed") > 0)
    dyed = _dyed(mesh, FIELD, INPUTS.socket("Liquid"), INPUTS.socket("Inside"))
    mesh = where(is_dyed & (held.depth > 0), dyed, mesh)
    has_loose = held.parcels + (held.air + held.fizz + held.glugs) * held.depth > 0
    return where(IS_KNOWN & has_loose, join(mesh, loose), mesh)


def _wearing(mesh: Socket, name: str) -> Socket:
    return node("GeometryNodeSetMaterial", mesh, Material=INPUTS.socket(name))


@part
def _with_liquid(mesh: Socket, field: Socket) -> Socket:
    held = contents_in(field)
    return store(mesh, ww_absorbed=held.absorbed, ww_scattered=held.scattered)


def _dyed(mesh: Socket, field: Socket, liquid: Socket, inside: Socket) -> Socket:
    """A volume can read an instance's attributes and not a mesh's, so a copy of it has that."""
    held, bounds = contents_in(field), node("GeometryNodeBoundBox", mesh)
    middle = (bounds.vector("Min") + bounds.vector("Max")) / 2
    copy = placed(mesh, middle + (POSITION - middle) * _SHRUNK)
    copy = node(
        "GeometryNodeGeometryToInstance", node("GeometryNodeSetMaterial", copy, Material=inside)
    )
    copy = store(
        copy, "INSTANCE", ww_absorbed=held.absorbed, ww_haze=scalar(1)
    )  # exports skip haze
    body = vector(held.radius, held.froth, held.depth)
    mesh = store(_with_liquid(mesh, field), ww_body=body)
    return join(node("GeometryNodeSetMaterial", mesh, Material=liquid), copy)
