"""`obj.waterworks.water`"""

import math
from collections.abc import Callable
from typing import cast

import bpy
from bpy.props import BoolProperty, PointerProperty
from bpy.types import Collection, Object
from mathutils import Color, Vector

from ..physics.ripples.patch import MAX_CELLS
from ..physics.water.optics import CLARITY, COLOR, PUREST
from ..physics.water.spectrum import MAX_WIND
from . import liquid as liquids
from .fields import (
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

# The volume needs the scene, a layer above this one, which adds itself here.
volume_readers: list[Callable[[Object], float]] = []


def _volume(water: "WaterProperties") -> float:
    return next((read(cast(Object, water.id_data)) for read in volume_readers), 0.0)


@settings
class WaterProperties(bpy.types.PropertyGroup):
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
    is_natural: bool = toggle(
        "Natural Waves",
        "Draw the waves from a sea's spectrum, with sharp crests and whitecaps",
        False,
    )
    is_ocean: bool = toggle(
        "Ocean", "Reach the horizon, with waves that follow from the wind and the swell", False
    )
    wind_speed: float = number(
        "Wind Speed", "10 m up. It raises an ocean's waves, and any sea's whitecaps",
        7, (0, MAX_WIND), (0, 25), "speed",
    )  # fmt: skip
    use_scene_wind: bool = scene_wind()
    fetch: float = number(
        "Fetch", "Open water that the wind has crossed. Less gives shorter waves. 0 is unlimited",
        0, (0, 1e8), (0, 200_000), "length",
    )  # fmt: skip
    swell_height: float = number(
        "Swell Height",
        "Of long waves from far away, whatever the wind",
        0,
        (0, 20),
        (0, 5),
        "length",
    )
    swell_period: float = number(
        "Swell Period", "From one of its crests to the next", 10, (2, 25), (6, 16), "time", False
    )
    swell_direction: float = number(
        "Swell Direction", "Where it travels, from +X toward +Y",
        1.4, (-1000, 1000), (-math.pi, math.pi), "angle", False,
    )  # fmt: skip
    # Off unless an operator turns it on, so that it is off in files from before it.
    surf: float = number(
        "Surf", "How high its waves come to the land. 1 is physical, and 0 ignores the ground",
        0, (0, 4), (0, 2), "share",
    )  # fmt: skip
    seed: int = count("Seed", "Picks another pattern of waves", 0, (0, 10_000))
    current: Vector = vector("Current", "Velocity of the whole water", (0, 0, 0), "VELOCITY", 100)
    detail: int = count(
        "Render Detail", "Faces along each edge. Side waves too short for them are left out",
        256, (1, 2048), 1024,
    )  # fmt: skip
    viewport_detail: int = count(
        "Viewport Detail", "Faces along each edge in viewports", 80, (1, 2048), 512
    )
    liquid: str = liquids.liquid()  # before what it sets, as presets are saved in this order
    density: float = number(
        "Density (kg/m³)",
        "1000 for fresh water, 1025 for the sea",
        1000,
        (1, 30_000),
        (700, 1400),
    )
    viscosity: float = liquids.viscosity()
    fizz: float = liquids.fizz()
    head: float = liquids.head()
    color: Color = colour("Color", "Of the water where it is too deep to see through", COLOR)
    clarity: float = number(
        "Clarity", f"The depth at which a white disc is lost to sight. Pure water has {PUREST} m",
        CLARITY, (0.001, 10_000), (0.1, PUREST), "length", keyable=False,
    )  # fmt: skip
    level: float = number(
        "Level", "Where it starts, from the floor to the brim. With keys, they rule",
        0.8, (0, 1), unit="share",
    )  # fmt: skip
    # Off unless Fill turns it on, so that it is off in files from before it.
    pours: bool = toggle(
        "Fills and Pours", "Keep its volume as it is filled, tilted and carried", False
    )
    drain: float = number(
        "Drain", "The area of a hole at its lowest point", 0, (0, 100), (0, 0.002), "area"
    )
    volume: float = readout("Volume", "What its container holds at this frame", _volume, "VOLUME")
    basin: Object | None = link("Basin", "The shape that Fill found in its container", Object)
    # Off unless an operator turns it on, so that it is off in files from before it.
    ripples: float = number(
        "Ripples", "How much things disturb it. 1 is physical. 0 turns off foam and splashes too",
        0, (0, 4), (0, 2), "share",
    )  # fmt: skip
    foam: float = number("Foam", "How readily it foams", 1, (0, 10), (0, 2), "share")
    splash: float = number(
        "Splash", "How much spray, mist and bubbles it has", 1, (0, 4), (0, 2), "share"
    )
    ripple_cell: float = number(
        "Cell Size", "The finest detail of the ripples. 0 chooses by the size of what makes them",
        0, (0, 100), (0, 1), "length", keyable=False,
    )  # fmt: skip
    ripple_reach: int = count(
        "Reach", "The most cells across one patch of ripples. More gives a longer wake",
        384, (96, MAX_CELLS), 1024,
    )  # fmt: skip
    viewport_share: float = number(
        "Viewport Share", "Share of the ripples' detail that viewports show",
        0.5, (0.1, 1), unit="share", keyable=False,
    )  # fmt: skip
    colliders: Collection | None = link(
        "Colliders",
        "Its ground, and what disturbs it. Empty means all that is enabled in viewport and render",
        Collection,
    )

    roughness: float = number(
        "Roughness", "Of the ground, as Manning's n: 0.015 is asphalt, and 0.05 a stony stream",
        0.03, (0, 1), (0, 0.15),
    )  # fmt: skip
    flow_cell: float = number(
        "Flow Cell", "The finest detail of the flow. 0 chooses by its sources and its ground",
        0, (0, 1000), (0, 2), "length", keyable=False,
    )  # fmt: skip
    preroll: float = number(
        "Pre-roll", "How long its springs have run before the first frame",
        0, (0, 86_400), (0, 120), "time", keyable=False,
    )  # fmt: skip
    flows: bool = stored(BoolProperty)  # it runs over the ground, from the scene's sources
    # See scene/cache/fields.py. They hold its flow, its ripples, the water in flooded boats, and
    # the state of a vessel.
    flow_field: Object | None = stored(PointerProperty, type=Object)
    field: Object | None = stored(PointerProperty, type=Object)
    flood_field: Object | None = stored(PointerProperty, type=Object)
    vessel_field: Object | None = stored(PointerProperty, type=Object)
    coarse_basin: Object | None = stored(PointerProperty, type=Object)  # for viewports, as it pours
    coast: Object | None = stored(PointerProperty, type=Object)  # see scene/water/coasts.py
    is_mesh: bool = stored(BoolProperty)  # the user's own mesh, from Make Water
