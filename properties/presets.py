"""Named sets of settings, in real units."""

from math import radians
from typing import NamedTuple

import numpy as np
from bpy.types import Object

from ..physics.drops import rain_speed, snow_speed
from ..physics.weather.weather import size_factor
from .effects import effect, kinds_of, settings_of
from .kinds import Kind

Settings = dict[str, float | str | tuple[float, float, float]]

# What says where one object's water is, or how one model goes, and so fits no other.
_OF_ONE_OBJECT = {
    Kind.JET: ("emit",),
    Kind.WATER: (
        "size",
        "level",
        "pours",
        "drain",
        "depth",
        "is_ocean",
        "detail",
        "viewport_detail",
        "ripple_cell",
        "flow_cell",
        "preroll",
    ),
    Kind.FLOATER: ("keep_origin", "bow", "speed", "guide_offset", "guide_turn"),
}


class Preset(NamedTuple):
    kind: Kind
    label: str
    settings: Settings


def _jet(
    label: str, diameter: float, speed: float, drop_rate: int, **others: float | str
) -> Preset:
    usual: Settings = {"spread": 0, "shape": "CONE", "breakup": 1, "air_drag": 1, "lifetime": 4}
    usual |= {"splash": 1, "splash_time": 0.7, "width": 0}
    sizes = {"diameter": diameter, "speed": speed, "drop_rate": drop_rate}
    return Preset(Kind.JET, label, {**usual, **sizes, **others})


def _waves(
    label: str, height: float, length: float, spread: float, choppiness: float, look: Settings
) -> Preset:
    shape = {"spread": radians(spread), "choppiness": choppiness, "irregularity": 1}
    return Preset(Kind.WATER, label, {"wave_height": height, "wavelength": length, **shape, **look})


def _breeze(wind: float) -> Settings:
    return {"is_natural": True, "wind_speed": wind}


def _beaufort(force: int, name: str) -> Preset:
    """A gale seldom blows long enough over enough water to raise a fully developed sea."""
    wind = {"wind_speed": round(0.836 * force**1.5, 1), "fetch": 0 if force < 7 else 300_000}
    look = _look(18 if force < 7 else 9, 0.006, 0.085, 0.19)
    return Preset(Kind.WATER, f"Force {force}: {name}", {**wind, **look})


def _look(clarity: float, *color: float) -> Settings:
    return {"clarity": clarity, "color": (color[0], color[1], color[2])}


def _weather(
    label: str,
    count: int,
    size: float,
    wind: float,
    gusts: float,
    precipitation: str = "SNOW",
    flutter: float = 0.05,
    streak: float = 0,
    size_variation: float = 0.6,
) -> Preset:
    speed = rain_speed if precipitation == "RAIN" else snow_speed
    fall_speed = float(speed(size * size_factor(np.linspace(0, 1, 50), size_variation)).mean())
    flakes = {"count": count, "size": size, "size_variation": size_variation, "streak": streak}
    air: Settings = {"wind": (wind, 0, 0), "gusts": gusts, "flutter": flutter}
    fall: Settings = {"precipitation": precipitation, "fall_speed": fall_speed, "rainfall": 0}
    return Preset(Kind.SNOW, label, {**flakes, **air, **fall})


_FORCES = (
    "Calm", "Light Air", "Light Breeze", "Gentle Breeze", "Moderate Breeze", "Fresh Breeze",
    "Strong Breeze", "Near Gale", "Gale", "Strong Gale", "Storm", "Violent Storm", "Hurricane",
)  # fmt: skip
_DENSITIES = {
    "FOAM": 30, "CORK": 240, "PINE": 500, "OAK": 750, "ICE": 917, "RUBBER": 1100,
    "CONCRETE": 2400, "ALUMINIUM": 2700, "STEEL": 7850, "LEAD": 11_340,
}  # fmt: skip
PRESETS = {
    "WATER_GUN": _jet("Water Gun", 0.005, 11, 8_000, breakup=1.6, splash_time=0.5),
    "GARDEN_HOSE": _jet("Garden Hose", 0.012, 7, 20_000),
    "TAP": _jet("Tap", 0.012, 0.8, 4_000, breakup=3, splash=0.7, splash_time=0.35),
    "FOUNTAIN": _jet("Fountain", 0.04, 6.5, 48_000, spread=radians(5), splash_time=0.9),
    "SPRINKLER": _jet("Sprinkler", 0.012, 8, 40_000, spread=radians(35), shape="FAN"),
    "FIRE_HOSE": _jet(
        "Fire Hose", 0.05, 24, 150_000, spread=radians(1.4), splash_time=1.1, lifetime=6
    ),
    "POOL": _waves("Pool", 0.02, 1.2, 180, 0.3, _look(25, 0.02, 0.75, 0.7) | _breeze(0.5)),
    "POND": _waves("Pond", 0.05, 2, 90, 0.6, _look(1.2, 0.1, 0.14, 0.04) | _breeze(1.5)),
    "LAKE": _waves("Lake", 0.12, 4, 63, 0.8, _look(4, 0.02, 0.1, 0.11) | _breeze(2.5)),
    "HARBOUR": _waves("Harbour", 0.25, 5, 70, 1, _look(3, 0.03, 0.17, 0.15) | _breeze(3)),
    "SEA": _waves("Open Sea", 0.7, 12, 45, 1, _look(12, 0.005, 0.09, 0.2) | _breeze(8)),
    "STORM": _waves("Storm", 1.8, 20, 50, 1.3, _look(6, 0.03, 0.11, 0.13) | _breeze(17)),
    **{
        name: Preset(Kind.FLOATER, name.title(), {"density": density, "mass": 0})
        for name, density in _DENSITIES.items()
    },
    "FLURRY": _weather("Flurry", 4_000, 0.012, 0.6, 0.9, flutter=0.09),
    "STEADY": _weather("Steady Snow", 16_000, 0.015, 0.4, 0.5),
    "BLIZZARD": _weather("Blizzard", 120_000, 0.009, 7, 2.5, streak=0.006),
    "RAIN": _weather(
        "Rain", 50_000, 0.0026, 1, 0.3, "RAIN", flutter=0, streak=0.02, size_variation=0.35
    ),
    **{f"BEAUFORT_{force}": _beaufort(force, name) for force, name in enumerate(_FORCES)},
    "WATERFALL": _jet("Waterfall", 0.03, 1.4, 100_000, width=2),
}


def presets_for(obj: Object | None) -> dict[str, Preset]:
    kinds = kinds_of(obj)
    found = {name: preset for name, preset in PRESETS.items() if preset.kind in kinds}
    if obj and Kind.WATER in kinds and effect(obj).water.is_ocean:
        return found
    return {name: preset for name, preset in found.items() if "fetch" not in preset.settings}


def saved_names(obj: Object, kind: Kind) -> list[str]:
    """The settings that a user's preset holds: the numbers, switches and choices of its look."""
    declared = (each for each in settings_of(obj, kind).bl_rna.properties if each.is_runtime)
    own = (each for each in declared if not (each.is_hidden or each.is_readonly))
    names = (each.identifier for each in own if each.type not in {"POINTER", "STRING"})
    return [name for name in names if name not in ("show_overlay", *_OF_ONE_OBJECT.get(kind, ()))]
