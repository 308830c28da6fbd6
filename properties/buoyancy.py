"""`obj.waterworks.water` and `obj.waterworks.floater`"""

import math
from collections.abc import Callable
from typing import cast

import bpy
from bpy.props import BoolProperty, FloatProperty, IntProperty, PointerProperty, StringProperty
from bpy.types import Object, PropertyGroup
from mathutils import Vector

from ..physics.buoyancy.hull import MAX_RESOLUTION
from .fields import count, number, readout, settings, stored, toggle, vector

DEFAULT_RESOLUTION = 8
DENSITY_LIMITS = (0.01, 30_000.0)
# Measuring a body needs the scene, a layer above this one, which adds itself here.
measurers: list[Callable[[Object, str], float]] = []


def _measured(name: str) -> Callable[[PropertyGroup], float]:
    return lambda group: next((each(cast(Object, group.id_data), name) for each in measurers), 0.0)


@settings
class WaterProperties(bpy.types.PropertyGroup):
    density: float = number(
        "Density",
        "In kg/m³: 1000 for fresh water, 1025 for the sea",
        1000,
        (1, 30_000),
        (700, 1400),
    )
    size: float = number("Size", "Length of each edge", 20, (0.01, 100_000), (1, 500), "length")
    depth: float = number(
        "Depth", "Below this there is no water. 0 is bottomless", 0, (0, 10_000), (0, 20), "length"
    )
    wave_height: float = number(
        "Wave Height", "From crest to trough. 0 is calm", 0.12, (0, 50), (0, 5), "length"
    )
    wavelength: float = number(
        "Wavelength", "From crest to crest of the main wave", 4, (0.05, 1000), (0.5, 100), "length"
    )
    direction: float = number(
        "Direction", "Where the waves travel, from +X toward +Y",
        0.5, (-1000, 1000), (-math.pi, math.pi), "angle",
    )  # fmt: skip
    spread: float = number(
        "Spread", "How far side waves turn from the main one", 1.1, (0, math.pi), unit="angle"
    )
    irregularity: float = number(
        "Irregularity", "0 is one regular wave, and 1 a natural mix", 1, (0, 1), unit="share"
    )
    choppiness: float = number(
        "Choppiness", "Sharpens crests and flattens troughs", 0.8, (0, 2), (0, 1), "share"
    )
    seed: int = count("Seed", "Picks another pattern of waves", 0, (0, 10_000))
    current: Vector = vector("Current", "Velocity of the whole water", (0, 0, 0), "VELOCITY", 100)
    detail: int = count(
        "Render Detail", "Faces along each edge. Side waves too short for them are left out",
        256, (1, 2048), 1024,
    )  # fmt: skip
    viewport_detail: int = count(
        "Viewport Detail", "Faces along each edge in viewports", 80, (1, 2048), 512
    )
    is_mesh: bool = stored(BoolProperty)  # the user's own mesh, from Make Water


@settings
class FloaterProperties(bpy.types.PropertyGroup):
    density: float = number(
        "Density", "Of the material, in kg/m³. It sets the mass", 500, DENSITY_LIMITS, (10, 2000)
    )
    mass: float = number(
        "Mass", "Above 0, this is used in place of the density", 0, (0, 1e12), (0, 10_000), "mass"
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
    show_overlay: bool = toggle(
        "Overlay", "Draw the voxels, their lift, and the centres of mass and buoyancy", False
    )

    volume: float = readout("Volume", "Of the material", _measured("volume"), "VOLUME")
    total_mass: float = readout("Mass", "As simulated", _measured("total_mass"), "MASS")
    draft: float = readout("Draft", "Depth of the lowest point", _measured("draft"), "LENGTH")
    submerged: float = readout(
        "Under Water", "Share of the hull that is under water", _measured("submerged")
    )
    metacentric_height: float = readout(
        "Metacentric Height",
        "GM about the weakest axis. Above 0 the body rights itself, and below 0 it tips over",
        _measured("metacentric_height"), "LENGTH",
    )  # fmt: skip

    up: int = stored(IntProperty, default=2)  # the axis that a hold opens along; see lattice.py
    accepted_resolution: int = stored(IntProperty, default=DEFAULT_RESOLUTION)
    applied_mass: float = stored(FloatProperty)  # what we last gave the rigid body
    applied_shape: str = stored(StringProperty)  # likewise; empty if the user chose it
    owns_rigid_body: bool = stored(BoolProperty)
    former_body: str = stored(StringProperty)  # JSON: what Make Float changed in the user's own


@settings
class PartProperties(bpy.types.PropertyGroup):
    """What Make Float did to an object so that it moves with a body, or apart from one."""

    is_part: bool = stored(BoolProperty)  # it adds to the shape of the body above it
    has_new_parent: bool = stored(BoolProperty)
    former_parent: Object | None = stored(PointerProperty, type=Object)
    left_solver: bool = stored(BoolProperty)  # its own rigid body is out of the world
