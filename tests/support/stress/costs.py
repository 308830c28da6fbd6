"""Holds down the settings that only cost time. All others keep their defaults."""

import bpy

from waterworks.properties.effects import kinds_of, settings_of
from waterworks.properties.kinds import EFFECTS, Kind

UNEDITED = ("count", "drop_rate", "detail", "viewport_detail", "resolution")
_ANY = float("inf")
_RANGES = {
    Kind.JET: {"drop_rate": (0, 500)},
    Kind.WATER: {"detail": (0, 12), "viewport_detail": (0, 8), "preroll": (0, 1)},
    Kind.RIVER: {"flow": (0, 10_000)},
    Kind.SNOW: {"count": (0, 100)},
    Kind.COVER: {"detail": (0.125, _ANY)},
    Kind.WETNESS: {"detail": (0.125, _ANY)},
}


def lighten():
    """After each action, as buttons, presets and libraries all bring such settings."""
    for obj in bpy.data.objects:
        for kind in () if obj.library else set(kinds_of(obj)) & set(EFFECTS):
            group = settings_of(obj, kind)
            for name, (least, most) in _RANGES.get(kind, {}).items():
                if not least <= (value := getattr(group, name)) <= most:
                    setattr(group, name, min(max(value, least), most))
            if kind == Kind.WATER and group.flows and group.flow_cell < 0.4:
                group.flow_cell = 0.4
