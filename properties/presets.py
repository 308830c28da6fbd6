"""Named sets of settings, in real units."""

from math import radians
from typing import Any

import numpy as np

from ..physics.drops import rain_speed, snow_speed
from ..physics.snow.weather import size_factor
from .effects import Kind


def _jet(diameter: float, speed: float, drop_rate: int, **others: Any) -> dict[str, Any]:
    usual = {"spread": 0, "shape": "CONE", "breakup": 1, "splash": 1, "splash_time": 0.7}
    sizes = {"diameter": diameter, "speed": speed, "drop_rate": drop_rate}
    return usual | {"air_drag": 1, "lifetime": 4} | sizes | others


def _waves(height: float, length: float, spread: float, choppiness: float) -> dict[str, Any]:
    shape = {"spread": radians(spread), "choppiness": choppiness, "irregularity": 1}
    return {"wave_height": height, "wavelength": length} | shape


def _weather(count: int, size: float, wind: float, gusts: float, **others: Any) -> dict[str, Any]:
    speed = rain_speed if others.get("precipitation") == "RAIN" else snow_speed
    usual: Any = {"precipitation": "SNOW", "flutter": 0.05, "streak": 0, "size_variation": 0.6}
    sizes = size * size_factor(np.linspace(0, 1, 50), (usual | others)["size_variation"])
    air = {"wind": (wind, 0, 0), "gusts": gusts, "fall_speed": float(speed(sizes).mean())}
    return usual | {"count": count, "size": size} | air | others


# For each kind: identifier, then label and settings.
PRESETS: dict[Kind, dict[str, tuple[str, dict[str, Any]]]] = {
    Kind.JET: {
        "WATER_GUN": ("Water Gun", _jet(0.005, 11, 8_000, breakup=1.6, splash_time=0.5)),
        "GARDEN_HOSE": ("Garden Hose", _jet(0.012, 7, 20_000)),
        "TAP": ("Tap", _jet(0.012, 0.8, 4_000, breakup=3, splash=0.7, splash_time=0.35)),
        "FOUNTAIN": ("Fountain", _jet(0.04, 6.5, 48_000, spread=radians(5), splash_time=0.9)),
        "SPRINKLER": ("Sprinkler", _jet(0.012, 8, 40_000, spread=radians(35), shape="FAN")),
        "FIRE_HOSE": (
            "Fire Hose", _jet(0.05, 24, 150_000, spread=radians(1.4), splash_time=1.1, lifetime=6)
        ),
    },
    Kind.WATER: {
        "POOL": ("Pool", _waves(0.02, 1.2, 180, 0.3)),
        "POND": ("Pond", _waves(0.05, 2, 90, 0.6)),
        "LAKE": ("Lake", _waves(0.12, 4, 63, 0.8)),
        "HARBOUR": ("Harbour", _waves(0.25, 5, 70, 1)),
        "SEA": ("Open Sea", _waves(0.7, 12, 45, 1)),
        "STORM": ("Storm", _waves(1.8, 20, 50, 1.3)),
    },
    Kind.FLOATER: {
        identifier: (identifier.title(), {"density": density, "mass": 0})
        for identifier, density in {
            "FOAM": 30, "CORK": 240, "PINE": 500, "OAK": 750, "ICE": 917, "RUBBER": 1100,
            "CONCRETE": 2400, "ALUMINIUM": 2700, "STEEL": 7850, "LEAD": 11_340,
        }.items()
    },
    Kind.SNOW: {
        "FLURRY": ("Flurry", _weather(4_000, 0.012, 0.6, 0.9, flutter=0.09)),
        "STEADY": ("Steady Snow", _weather(16_000, 0.015, 0.4, 0.5)),
        "BLIZZARD": ("Blizzard", _weather(120_000, 0.009, 7, 2.5, streak=0.006)),
        "RAIN": (
            "Rain",
            _weather(
                50_000, 0.0026, 1, 0.3, precipitation="RAIN", flutter=0, streak=0.02,
                size_variation=0.35,
            ),
        ),
    },
}  # fmt: skip
