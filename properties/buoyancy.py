"""`obj.waterworks.floater`"""

import math
from collections.abc import Callable
from typing import cast

import bpy
from bpy.props import BoolProperty, FloatProperty, IntProperty, PointerProperty, StringProperty
from bpy.types import Object, PropertyGroup
from mathutils import Vector

from ..physics.buoyancy.helm import FASTEST_GUIDE
from ..physics.buoyancy.hull import MAX_RESOLUTION
from .fields import (
    choice,
    count,
    link,
    number,
    plan_vector,
    readout,
    settings,
    stored,
    toggle,
    vector,
)
from .kinds import Kind

DEFAULT_RESOLUTION = 8
DENSITY_LIMITS = (0.01, 30_000.0)
_BOWS = [
    ("AUTO", "Auto", "The sharper end of its longer side"),
    *((axis, f"+{axis}", "") for axis in "XYZ"),
    *((f"NEG_{axis}", f"-{axis}", "") for axis in "XYZ"),
]
# Measuring a body needs the scene, a layer above this one, which adds itself here.
measurers: list[Callable[[Object, str], float]] = []


def _measured(name: str) -> Callable[[PropertyGroup], float]:
    return lambda group: next((each(cast(Object, group.id_data), name) for each in measurers), 0.0)


def can_guide(floater: PropertyGroup, obj: Object) -> bool:
    """Not what moves with the body, nor water, weather or a helper."""
    kind = obj.waterworks.kind if obj.is_property_set("waterworks") else Kind.NONE  # type: ignore[attr-defined]
    carrier: Object | None = obj
    while carrier and carrier != floater.id_data:
        carrier = carrier.parent
    return carrier is None and kind in (Kind.NONE, Kind.FLOATER, Kind.JET)


def _set_mass(floater: "FloaterProperties", mass: float) -> None:
    floater.mass = mass


@settings
class FloaterProperties(bpy.types.PropertyGroup):
    density: float = number(
        "Density (kg/m³)", "Of the material. It sets the mass", 500, DENSITY_LIMITS, (10, 2000)
    )
    mass: float = number(
        "Mass",
        "Used in place of the density. Set it to 0 to go back to that",
        0,
        (0, 1e12),
        (0, 10_000),
        "mass",
    )
    ballast: Vector = vector(
        "Ballast",
        "Moves the centre of mass along the object's axes. Lower it to steady a boat",
        (0, 0, 0), "TRANSLATION", 10_000,
    )  # fmt: skip
    drag: float = number(
        "Drag", "Scales the damping and drag that come from the shape", 1, (0, 100), (0, 4)
    )
    resolution: int = count(
        "Resolution",
        f"Voxels along each edge of a cube, up to {MAX_RESOLUTION}. Other shapes get as many",
        DEFAULT_RESOLUTION, (2, 2**31 - 1), MAX_RESOLUTION,  # more is refused, and not clamped
    )  # fmt: skip
    keep_origin: bool = toggle(
        "Mass at Origin", "Take the origin as the centre of mass, and not the centroid", False
    )
    guide: Object | None = link(
        "Guide", "It keeps to this object's place and heading in plan, and rides the waves",
        Object, can_guide,
    )  # fmt: skip
    speed: float = number(
        "Speed", "Along the curve that Follow Path gave it",
        3, (0, FASTEST_GUIDE), (0, 20), "speed", keyable=False,
    )  # fmt: skip
    guide_offset: Vector = plan_vector(
        "Offset", "How far ahead of its guide it keeps, and how far to port. Moving it sets this"
    )
    guide_turn: float = number(
        "Turn", "How far to port of its guide's heading it points. Turning it sets this",
        0, (-math.pi, math.pi), unit="angle", keyable=False,
    )  # fmt: skip
    bow: str = choice("Bow", "The end that goes first", _BOWS)
    thrust: float = number(
        "Thrust (N)", "Toward the bow. A guide overrides it", 0, (-1e10, 1e10), (-2e3, 1e4)
    )
    rudder: float = number(
        "Rudder", "Above 0 turns it to port, and below 0 to starboard",
        0, (-math.pi / 3, math.pi / 3), (-math.radians(35), math.radians(35)), "angle",
    )  # fmt: skip
    # Off unless Make Float turns it on, so that it is off in files from before it.
    floods: bool = toggle("Floods", "Water comes into an open boat, and weighs it down", False)
    leak: float = number(
        "Leak", "The area of a hole at its lowest point", 0, (0, 10_000), (0, 0.1), "area"
    )
    show_overlay: bool = toggle(
        "Overlay", "Draw the voxels, their lift, and the centres of mass and buoyancy", False
    )

    volume: float = readout("Volume", "Of the material", _measured("volume"), "VOLUME")
    total_mass: float = readout("Mass", "As simulated", _measured("total_mass"), "MASS")
    draft: float = readout("Draft", "Depth of the lowest point", _measured("draft"), "LENGTH")
    submerged: float = readout(
        "Under Water", "Share of the hull that is under water", _measured("submerged")
    )
    flood_volume: float = readout(
        "Water Inside", "That has come in", _measured("flood_volume"), "VOLUME"
    )
    metacentric_height: float = readout(
        "Stability (GM)",
        "The least metacentric height. Above 0 the body rights itself, and below 0 it tips over",
        _measured("metacentric_height"), "LENGTH",
    )  # fmt: skip

    shown_mass: float = stored(
        FloatProperty, name="Mass", description="From its density. Type one to use that instead",
        get=_measured("total_mass"), set=_set_mass, unit="MASS", min=0, precision=1,
    )  # fmt: skip
    up: int = stored(IntProperty, default=2)  # the axis that a hold opens along; see lattice.py
    accepted_resolution: int = stored(IntProperty, default=DEFAULT_RESOLUTION)
    applied_mass: float = stored(FloatProperty)  # what we last gave the rigid body
    applied_margin: float = stored(FloatProperty)  # likewise
    applied_shape: str = stored(StringProperty)  # likewise; empty if the user chose it
    muted_motion: str = stored(StringProperty)  # JSON: the keys and constraints that a guide mutes
    former_basis: str = stored(StringProperty)  # JSON: its own transform when those were muted
    start: str = stored(StringProperty)  # JSON: where it was last put on its guide; see starts.py
    markers: str = stored(StringProperty)  # JSON: a few of its vertices; see axes.py
    owns_rigid_body: bool = stored(BoolProperty)
    former_body: str = stored(StringProperty)  # JSON: what Make Float changed in the user's own


@settings
class PartProperties(bpy.types.PropertyGroup):
    """What Make Float did to an object so that it moves with a body, or apart from one."""

    is_part: bool = stored(BoolProperty)  # it adds to the shape of the body above it
    has_new_parent: bool = stored(BoolProperty)
    former_parent: Object | None = stored(PointerProperty, type=Object)
    left_solver: bool = stored(BoolProperty)  # its own rigid body is out of the world
