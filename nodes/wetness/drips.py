"""Shows a film's drips. Each is a row of attributes on the first vertices of its mesh."""

from ...formula.maths import maximum, minimum, where
from ...formula.values import Scalar, Vector, vector
from ...physics.meshes.tiling import FOREVER
from ...physics.wetness.drips import Drip, drip_at
from ...physics.wetness.tints import tint_from
from .. import anchors
from ..building.builder import (
    FRAME,
    POSITION,
    TO_LOCAL,
    TO_WORLD,
    Socket,
    attribute,
    node,
    sample,
    store,
)
from ..building.drops import as_drops
from ..building.groups import INPUTS
from ..slow_motion import SHOWN, STRETCH

SOCKETS = {"Gravity": "Vector", "Drip_Material": "Material"}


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
    tint = tint_from(look)
    points = store(points, ww_absorbed=tint.absorbed, ww_water=vector(1, 0, tint.scattered))
    points = as_drops(points, place, moving, drip.radius / maximum(x * y * z, 1e-18) ** (1 / 3))
    return node("GeometryNodeSetMaterial", points, Material=INPUTS.socket("Drip Material"))
