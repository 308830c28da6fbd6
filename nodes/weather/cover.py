"""Raises the mesh of physics/weather/cover.py to the depth that the snow has at this frame."""

from functools import partial, reduce
from operator import add

from bpy.types import NodeTree

from ...formula.maths import maximum, nearest, saturate, where
from ...formula.values import Scalar, Vector, condition
from ...physics.meshes.ledger import PAGES
from .. import anchors
from ..building.builder import (
    FRAME,
    POSITION,
    TO_WORLD,
    Socket,
    attribute,
    capture,
    keep,
    node,
    sample,
    store,
)
from ..building.groups import INPUTS, geometry_group
from ..timeline import Row

_DUSTING = 0.012  # m, below which the ground shows between the grains
_GAP = 0.005  # m from the ground, which does not show under snow
_THINNEST = 2e-4  # m; thinner snow would flicker against the surface under it


def cover_group(variant: str) -> NodeTree:
    """The cover's nodes. Only "Keyed" and "Tracked" variants read the time, and run each frame."""
    build = partial(_cover, "Keyed" in variant, "Tracked" in variant)
    return geometry_group("Waterworks Snow Cover", build, variant, **anchors.SOCKETS)


def _cover(is_keyed: bool, has_tracks: bool) -> Socket:
    mesh = INPUTS.socket("Geometry")
    if is_keyed:
        depth = Row(mesh, FRAME).blended("depth", Scalar)
    else:
        depth = sample(mesh, attribute("depth", Scalar), 0)
    # The rim starts steep and rounds off over twice the depth. It and the noise are fitted by eye.
    from_top = saturate(1 - attribute("inset", Scalar) / (2 * depth))
    profile = 1 - from_top**2.6
    world = node("FunctionNodeTransformDirection", POSITION, TO_WORLD)
    lumps = 0.75 + 0.5 * node("ShaderNodeTexNoise", world, Scale=1.3, Detail=1.0).scalar()
    height = depth * profile * lumps * attribute("share", Scalar)
    if has_tracks:
        whole = nearest(FRAME)
        entries = (attribute(f"dent{number}", Vector) for number in range(PAGES))
        dent = reduce(add, (where(each.x < whole + 0.5, each.y, 0) for each in entries))
        crumbs = node("ShaderNodeTexNoise", world, Scale=17, Detail=1.0).scalar()
        pressed = dent / (depth + 1e-9)
        height *= maximum(1 - pressed * where(dent < 0, 2 * crumbs, 0.92 + 0.16 * crumbs), 0.05)
        mesh = store(mesh, ww_packed=saturate(pressed))
    mesh = store(mesh, ww_dusting=saturate(1 - depth * attribute("share", Scalar) / _DUSTING))
    mesh, captured = capture(mesh, height)
    up = attribute("up", Vector)
    mesh = anchors.tied(mesh)
    is_shown = (captured[height] > _THINNEST) & (
        anchors.alive(whole) if has_tracks else condition(True)
    )
    mesh = anchors.fitted(keep(mesh, is_shown, "FACE"), _GAP, may_part=False)
    mesh = node("GeometryNodeSetPosition", mesh, Offset=up * captured[height])
    return node("GeometryNodeSetShadeSmooth", mesh)
