"""Shows the part of a film that is wet at this frame, just off the surface that it lies on."""

from functools import reduce

from bpy.types import NodeTree

from ...formula.maths import dot, fract, length, maximum, minimum, mix, saturate, unit, where
from ...formula.values import Scalar, Vector, scalar, vector
from ...physics.meshes.ledger import PAGES
from ...physics.wetness.spells import wetness_from
from ...physics.wetness.tints import tint_from
from .. import anchors
from ..anchors import NORMAL
from ..building.builder import (
    FRAME,
    IN_VIEWPORT,
    POSITION,
    PREFIX,
    TO_LOCAL,
    TO_WORLD,
    Name,
    Socket,
    attribute,
    join,
    keep,
    named_attribute,
    node,
    on_domain,
    placed,
    sample,
    store,
)
from ..building.groups import INPUTS, geometry_group, part
from ..slow_motion import SHOWN, SOCKETS
from ..timeline import Row
from . import beads, drips

LIFT = 0.001  # m between a film and its surface
_ROUNDING = 3  # times that each point is blended with its neighbours
_BITS = "Sealed", "Beading", "Clear"
_WET, _DEPTH = attribute("wet", Scalar), attribute("puddle", Scalar)


def film_group() -> NodeTree:
    """`_BITS` have a bit for each of the ground's materials. `Mixed` is it, if those differ."""
    inputs = dict.fromkeys(("Frame_Rate", "Dry_Time", "Darken", "Beads", *_BITS), "Float")
    inputs |= {"Mixed": "Object", **anchors.SOCKETS, **SOCKETS, **beads.SOCKETS, **drips.SOCKETS}
    return geometry_group("Waterworks Film", _film, Material="Material", **inputs)


def _film() -> Socket:
    # What is wet is chosen at the frame shown, so that the faces hold while the shutter is open.
    mesh, whole, fps = INPUTS.socket("Geometry"), SHOWN, INPUTS.scalar("Frame Rate")
    row, now, dry_time = Row(mesh, whole), whole / fps, INPUTS.scalar("Dry Time")
    since = maximum(whole + 0.001 - sample(mesh, attribute("first_frame", Scalar), 0), 0)
    first = (
        sample(mesh, attribute("ledger", Scalar), since) * PAGES
    )  # see physics/wetness/spells.py
    spells = (wetness_from(_spell(first + each), now, dry_time) for each in range(PAGES))
    spelled, table = reduce(maximum, spells), mesh
    rained_on = attribute("exposure", Scalar) * row.held("soaked", Scalar)
    depth = dot(attribute("puddles0", Vector), row.held("early", Vector))
    depth += dot(attribute("puddles1", Vector), row.held("late", Vector))
    wet = maximum(spelled, maximum(rained_on, row.held("damp", Scalar)))
    mesh = store(mesh, ww_puddle=depth)
    mesh = store(mesh, ww_wet=saturate(maximum(wet, _DEPTH * 1e3)))
    mesh = keep(mesh, anchors.alive(whole) & (on_domain(_WET, "FACE") > 0), "FACE")
    is_tinted, has_drips, fed_frames = sample(table, attribute("holds", Vector), 0)
    mesh = where(is_tinted > 0, _tinted(mesh, now), mesh)

    smooth = anchors.on_the_ground(NORMAL, attribute("normal", Vector))
    mesh = anchors.tied(where(anchors.IS_TIED, store(mesh, ww_normal=smooth), mesh))
    mesh = anchors.fitted(mesh, LIFT, may_part=True)

    up = node("FunctionNodeTransformDirection", (0, 0, 1), TO_LOCAL).vector()
    scale = length(node("FunctionNodeTransformDirection", NORMAL, TO_WORLD).vector())
    weather = vector(FRAME / fps, row.held("rings", Scalar), INPUTS.scalar("Darken"))
    water = vector(
        where(is_tinted > 0, _rounded(_WET), _WET), _DEPTH, attribute("scattered", Scalar)
    )
    mesh = store(store(mesh, ww_weather=weather, ww_water=water), "FACE", ww_sealed=_bit("Sealed"))
    lift = where(anchors.HAS_GROUND, NORMAL / scale, attribute("out", Vector)) * LIFT
    lift += up * maximum(_DEPTH, 0) + NORMAL * anchors.clearance()
    mesh = placed(mesh, POSITION + lift)
    mesh = node("GeometryNodeSetMaterial", mesh, Material=INPUTS.socket("Material"))

    amount, feeding = INPUTS.scalar("Beads"), attribute("feeding", Vector)
    since = minimum(since, fed_frames - 2)
    fed = mix(sample(table, feeding, since), sample(table, feeding, since + 1), fract(since))
    finish = amount * _bit("Beading"), _bit("Clear")
    waterline = sample(table, feeding, since).z
    beaded = beads.beaded(mesh, finish, vector(fed.x, fed.y, waterline), _rounded(spelled), LIFT)
    mesh = where(amount * fed_frames > 0, beaded, mesh)
    return where(has_drips > 0, join(drips.drips(table), mesh), mesh)


def _rounded(wetness: Scalar) -> Scalar:
    """A spill has a sharp edge, which on a level face would else follow the film's triangles."""
    blurred = node("GeometryNodeBlurAttribute", wetness, Iterations=_ROUNDING).scalar()
    is_level = abs(unit(node("FunctionNodeTransformDirection", NORMAL, TO_WORLD).vector()).z) > 0.9
    return where(is_level & ~IN_VIEWPORT, minimum(blurred, 4 * wetness), wetness)


def _tinted(mesh: Socket, now: Scalar) -> Socket:
    """With the latest liquid that each point has had. See physics/wetness/tints.py."""
    latest = vector(0, 0, 0)
    for entry in (attribute(f"tint{page}", Vector) for page in range(PAGES)):
        latest = where((entry.x < now) & (length(entry) > 0), entry, latest)
    tint = tint_from(latest)
    return store(mesh, ww_absorbed=tint.absorbed, ww_scattered=tint.scattered)


def _bit(name: str) -> Scalar:
    """That of the ground's material, in the input of that name."""
    ground = node("GeometryNodeObjectInfo", INPUTS.socket("Mixed"), transform_space="RELATIVE")
    slots = node("GeometryNodeInputMaterialIndex").scalar()
    face = node("GeometryNodeSampleNearest", ground.socket("Geometry"), domain="FACE").scalar()
    slot = node("GeometryNodeSampleIndex", ground.socket("Geometry"), slots, face, domain="FACE")
    return where(fract(INPUTS.scalar(name) / scalar(2) ** (slot.scalar() + 1)) < 0.5, 0, 1)


@part
def _spell(page: Scalar) -> Vector:
    digits = node("FunctionNodeValueToString", page)
    name = node("FunctionNodeReplaceString", PREFIX + "spell#", "#", digits).output(0, Name)
    return named_attribute(name, Vector)
