"""Shows a film's drips. Each is a row of attributes on the first vertices of its mesh."""

from ...formula.maths import length, maximum, minimum, saturate, where
from ...formula.values import Scalar, Vector, scalar, vector
from ...physics.crowns import LASTS, Landing
from ...physics.meshes.tiling import FOREVER
from ...physics.wetness.drips import Drip, drip_at
from ...physics.wetness.tints import tint_from
from .. import anchors
from ..building.builder import (
    CAMERA,
    FRAME,
    IN_VIEWPORT,
    POSITION,
    TO_LOCAL,
    TO_WORLD,
    Socket,
    attribute,
    join,
    node,
    sample,
    store,
)
from ..building.drops import VELOCITY, as_drops
from ..building.groups import INPUTS
from ..crowns import splashes
from ..slow_motion import SHOWN, STRETCH

SOCKETS = {"Gravity": "Vector", "Drip_Material": "Material"}
_SPLASHES_WITHIN = 4  # m of the lens. They fade over the last metre


def drips(mesh: Socket) -> Socket:
    fps, times = INPUTS.scalar("Frame Rate"), attribute("drip_times", Vector)
    now, late = SHOWN / fps, (FRAME - SHOWN) / fps
    points = node("GeometryNodeMeshToPoints", mesh, (times.x < now) & (times.z > now))
    outlets = anchors.tied(node("GeometryNodeMeshToPoints", mesh, attribute("outlet", Scalar) > 0))
    look = attribute("drip_look", Vector)  # its outlet, and its tint
    outlet = sample(
        outlets, node("FunctionNodeTransformPoint", POSITION, TO_WORLD).vector(), look.x
    )
    start, velocity = attribute("drip_start", Vector), attribute("drip_velocity", Vector)
    leaving = Drip(start, velocity, attribute("drip_radius", Scalar))
    is_held = times.z > FOREVER / 2  # between frames, before its fall is known
    drip = drip_at(
        where(is_held, minimum(now, times.y), now), times, outlet, leaving, INPUTS.vector("Gravity")
    )
    moving = where((now > times.y) & ~is_held, drip.velocity, 0)
    place = node("FunctionNodeTransformPoint", drip.place + moving * late, TO_LOCAL).vector()
    moving = node("FunctionNodeTransformDirection", moving / STRETCH, TO_LOCAL).vector()
    x, y, z = abs(TO_WORLD.vector("Scale"))
    points = as_drops(
        _tinted(points), place, moving, drip.radius / maximum(x * y * z, 1e-18) ** (1 / 3)
    )
    points = _in_water(points)
    return where(IN_VIEWPORT, points, join(_splashes(mesh, leaving), points))


def _tinted(points: Socket) -> Socket:
    tint = tint_from(attribute("drip_look", Vector))
    return store(points, ww_absorbed=tint.absorbed, ww_water=vector(1, 0, tint.scattered))


def _in_water(geometry: Socket) -> Socket:
    return node("GeometryNodeSetMaterial", geometry, Material=INPUTS.socket("Drip Material"))


def _splashes(mesh: Socket, leaving: Drip) -> Socket:
    """Of the drips that have just landed near the lens, as an instance."""
    (_, leaves, lands), gravity = attribute("drip_times", Vector), INPUTS.vector("Gravity")
    flight, age = lands - leaves, SHOWN / INPUTS.scalar("Frame Rate") - lands
    place = leaving.place + (leaving.velocity + gravity * flight / 2) * flight
    lens = node("FunctionNodeTransformPoint", vector(0, 0, 0), CAMERA).vector()
    rebound = attribute("drip_rebound", Vector) * saturate(_SPLASHES_WITHIN - length(place - lens))
    points = node(
        "GeometryNodeMeshToPoints", mesh, (age > 0) & (age < LASTS) & (length(rebound) > 0)
    )
    speed = length(leaving.velocity + gravity * flight)
    landing = Landing(place, rebound, speed, leaving.radius, attribute("drip_room", Scalar), age)
    mesh = splashes(_tinted(points), landing, lands / 7 + place.x, scalar(1), gravity)
    mesh = node(
        "GeometryNodeGeometryToInstance", _in_water(store(mesh, velocity=VELOCITY / STRETCH))
    )
    return node("GeometryNodeSetInstanceTransform", mesh, Transform=TO_LOCAL)
