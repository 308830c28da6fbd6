"""`obj.waterworks.jet`"""

import math

import bpy
from bpy.props import PointerProperty
from bpy.types import Collection, NodeTree, Object
from mathutils import Color, Vector

from ..physics.jet.aim import FASTEST
from ..physics.jet.droplets import MAX_DROP_RATE
from ..physics.water.optics import COLOR, PUREST
from . import liquid as liquids
from .fields import (
    choice,
    colour,
    count,
    link,
    number,
    readout,
    scene_wind,
    settings,
    stored,
    toggle,
    vector,
)

# In the order of physics/jet/shape.py's table, each with its default points.
CURVES = {
    "flight_size": ((0, 1), (1, 1)),
    "flight_opacity": ((0, 1), (1, 1)),
    "splash_size": ((0, 1), (0.6, 0.85), (1, 0.2)),
    "splash_opacity": ((0, 1), (0.7, 0.95), (1, 0.3)),
}


def _litres_a_second(jet: "JetProperties") -> float:
    return float(1000 * (jet.width or math.pi / 4 * jet.diameter) * jet.diameter * jet.speed)


def _is_a_mesh(_: "JetProperties", obj: Object) -> bool:
    return obj.type == "MESH" and not obj.name.startswith(".")


def _is_another(jet: "JetProperties", obj: Object) -> bool:
    return obj not in (jet.id_data, jet.stream) and bool(obj.users_scene)


@settings
class JetProperties(bpy.types.PropertyGroup):
    emit: bool = toggle("Emit", "Let water out of the nozzle", True, keyable=True)
    speed: float = number(
        "Speed", "Speed of the water at the nozzle", 7, (0, FASTEST), (0, 50), "speed"
    )
    diameter: float = number(
        "Diameter",
        "Width of the stream at the nozzle, or thickness of a sheet",
        0.025,
        (0.0005, 1),
        (0.002, 0.1),
        "length",
    )
    liquid: str = liquids.liquid()  # before what it sets, as presets are saved in this order
    color: Color = colour("Color", "Of the liquid where it is too deep to see through", COLOR)
    clarity: float = number(
        "Clarity", "The depth of it at which a white disc is lost to sight",
        PUREST, (0.001, 10_000), (0.001, 1), "length", keyable=False,
    )  # fmt: skip
    viscosity: float = liquids.viscosity()
    fizz: float = liquids.fizz()
    head: float = liquids.head()
    flow: float = readout("Flow (L/s)", "Litres a second through each nozzle", _litres_a_second)
    width: float = number(
        "Width", "Pour a sheet this wide, along the nozzle's X axis. 0 is a round stream",
        0, (0, 1000), (0, 10), "length",
    )  # fmt: skip
    nozzles: Object | None = link(
        "Nozzles", "Fire from every vertex of this mesh, along its normal", Object, _is_a_mesh
    )
    align: float = number(
        "Align",
        "Turn the nozzles from their normals toward the jet's own direction. Over 1 goes past it",
        0, (0, 2), unit="share",
    )  # fmt: skip
    delay: float = number(
        "Delay", "Keys on Emit, Speed, Diameter and Spread reach each nozzle this much later",
        0, (0, 60), (0, 0.5), "time", keyable=False,
    )  # fmt: skip
    spread: float = number(
        "Spread", "Half the angle of the spray", 0, (0, math.pi / 2), (0, math.pi / 4), "angle"
    )
    shape: str = choice(
        "Shape",
        "How the water spreads",
        [
            ("CONE", "Cone", "Spread all round the nozzle's axis"),
            ("FAN", "Fan", "Spread flat, along the nozzle's X axis"),
        ],
    )
    air_drag: float = number(
        "Air Drag", "0 is a vacuum and 1 is real air", 1, (0, 10), (0, 1), "share"
    )
    wind: Vector = vector(
        "Wind", "Velocity of the air. Small drops drift most", (0, 0, 0), "VELOCITY", 200
    )
    use_scene_wind: bool = scene_wind()
    breakup: float = number(
        "Breakup",
        "Scales the length at which the stream turns to drops. 1 is a real, turbulent stream",
        1, (0, 1000), (0, 10),
    )  # fmt: skip
    slugs: float = number(
        "Slugs", "How long a thick stream flies on as slugs and ligaments, once it has broken up",
        0, (0, 10), (0, 2),
    )  # fmt: skip
    mist: float = number(
        "Mist", "Fine spray that peels off and drifts on the wind", 0, (0, 10), (0, 2)
    )
    inherit: float = number(
        "Inherit", "Share of the nozzle's own velocity that water keeps", 1, (0, 2), (0, 1), "share"
    )
    lifetime: float = number(
        "Lifetime",
        "Water that hits nothing has faded out by then",
        4,
        (0.05, 20),
        (0.5, 10),
        "time",
    )
    preroll: float = number(
        "Preroll", "How long the jet has run before the scene's first frame",
        0, (0, 60), (0, 5), "time", keyable=False,
    )  # fmt: skip
    splash: float = number("Splash", "0 is none and 1 is full", 1, (0, 1), unit="share")
    splash_time: float = number(
        "Splash Time", "How long the drops of a splash can last", 0.7, (0, 5), (0.1, 2), "time"
    )
    splat: float = number(
        "Splat", "Scales the thin sheet that a stream spreads into on a solid. 1 is real",
        0, (0, 10), (0, 2),
    )  # fmt: skip
    drop_rate: int = count(
        "Render Drops", "Drops a second from each nozzle in renders. More adds finer ones",
        24_000, (0, MAX_DROP_RATE), 200_000, keyable=True,
    )  # fmt: skip
    viewport_share: float = number(
        "Viewport Share", "Share of the drops that viewports show, largest first",
        0.5, (0, 1), unit="share", keyable=False,
    )  # fmt: skip
    target: Object | None = link("Target", "What Aim turns the nozzle toward", Object, _is_another)
    seed: int = count("Seed", "Picks another set of random drops", 0, (0, 10_000))
    colliders: Collection | None = link(
        "Colliders",
        "What the water can hit. Empty means all that is enabled in both viewport and render",
        Collection,
    )
    push: bool = toggle("Push", "Push the active rigid bodies that the water hits", False, True)
    show_overlay: bool = toggle("Overlay", "Draw the rays, their hits and the normals there", False)

    use_flight_size: bool = toggle("Flight Size", "Scale the water over its flight", True)
    use_flight_opacity: bool = toggle("Flight Opacity", "Fade the water over its flight", True)
    use_splash_size: bool = toggle("Splash Size", "Scale splash drops over their life", True)
    use_splash_opacity: bool = toggle("Splash Opacity", "Fade splash drops over their life", True)

    curves: NodeTree | None = stored(PointerProperty, type=NodeTree)  # hosts the curve widgets
    stream: Object | None = stored(PointerProperty, type=Object)  # holds the packets
