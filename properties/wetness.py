"""`obj.waterworks.wetness`"""

import bpy
from bpy.types import Collection, Context

from .changes import changed
from .fields import link, number, settings, toggle


def _set_by_hand(own: "WetnessProperties", context: Context) -> None:
    own.by_material = False
    changed(own, context)


@settings
class WetnessProperties(bpy.types.PropertyGroup):
    dry_time: float = number(
        "Dry Time", "How long a soaked surface takes to dry, once no more water reaches it",
        30, (0.5, 86_400), (1, 120), "time", keyable=False,
    )  # fmt: skip
    start_wet: float = number(
        "Start Wet", "How wet the whole surface is at the first frame",
        0, (0, 1), unit="share", keyable=False,
    )  # fmt: skip
    darken: float = number(
        "Darken", "Share of its brightness that water takes. Glass, metal and gloss lose none",
        0.55, (0, 1), unit="share", keyable=False,
    )  # fmt: skip
    beads: float = number(
        "Beads", "At 0 water soaks in, and at 1 it stands in drops that merge and run down",
        0, (0, 1), unit="share", keyable=False, update=_set_by_hand,
    )  # fmt: skip
    by_material: bool = toggle(
        "By Material", "Beads only on glass, paint, metal and skin. Setting Beads clears it", False
    )
    drips: float = number(
        "Drips", "Share of the water that runs to its lowest edges, and drips from there",
        0, (0, 1), unit="share", keyable=False,
    )  # fmt: skip
    colliders: Collection | None = link(
        "Colliders",
        "What its drips land on. Empty means all that is enabled in both viewport and render",
        Collection,
    )
    detail: float = number(
        "Detail", "Edge length of the film where water lands",
        0.02, (0.001, 10), (0.005, 0.2), "length", keyable=False,
    )  # fmt: skip
    rain_pace: float = number(
        "Rain Pace", "How many times faster than life rain soaks it and fills its hollows",
        60, (0, 100_000), (1, 600), keyable=False,
    )  # fmt: skip
    rain_before: float = number(
        "Rain Before", "How long it has really been raining before the first frame",
        0, (0, 86_400), (0, 3600), "time", keyable=False,
    )  # fmt: skip
