"""What an object can be to Waterworks, and what code that serves every effect must know of each."""

from dataclasses import dataclass
from enum import StrEnum


class Kind(StrEnum):
    """Files store the position of a kind, so new ones go last."""

    NONE = "NONE"
    JET = "JET"
    WATER = "WATER"
    FLOATER = "FLOATER"
    SNOW = "SNOW"
    COVER = "COVER"
    STREAM = "STREAM"  # holds a jet's packets
    PUSHER = "MOTOR"  # one of the rig's Motor constraints
    ANCHOR = "ANCHOR"  # what they push off
    PIECE = "PIECE"  # of a concave body's collision shape
    WETNESS = "WETNESS"  # a film on its parent
    SPRING = "SPRING"  # these three feed the scene's flowing water
    RIVER = "RIVER"
    RELEASE = "RELEASE"


@dataclass(frozen=True)
class Traits:
    role: str = ""  # of the modifier whose nodes show it
    is_helper: bool = False  # an effect or the rig made it, and users do not work with it
    is_mesh: bool = True  # so that it is no longer ours once converted to anything else
    is_solid: bool = True  # water and snow can hit it
    is_generated: bool = False  # its nodes make all its shape, from a table in its mesh
    is_placed: bool = True  # where it stands makes a difference
    meets_water: bool = False  # it queries the water's surface
    keeps_its_vertices: bool = True  # none are added by thresholds, as round boats

    lies_on_its_parent: bool = False  # so that what shelters that makes a difference
    blank: str = ""  # what stands in for it while shaders draw it. See nodes/exports.py
    exported_colour: str | None = None  # see nodes/exports.py. None needs no help to be exported


TRAITS = {
    Kind.JET: Traits(is_mesh=False, meets_water=True),
    Kind.WATER: Traits(
        "Waterworks Water",
        is_generated=True,
        keeps_its_vertices=False,
        blank="Sheet",
        exported_colour="Foam",
    ),
    Kind.FLOATER: Traits(meets_water=True),
    Kind.SNOW: Traits(
        "Waterworks Snow",
        is_solid=False,
        is_generated=True,
        is_placed=False,
        blank="Emblem",
        exported_colour="",
    ),
    Kind.COVER: Traits("Waterworks Snow Cover", lies_on_its_parent=True),
    Kind.WETNESS: Traits(
        "Waterworks Film",
        is_solid=False,
        is_generated=True,
        meets_water=True,
        lies_on_its_parent=True,
        exported_colour="Wet",
    ),
    Kind.SPRING: Traits(is_mesh=False, is_solid=False),
    Kind.RIVER: Traits(is_mesh=False, is_solid=False),
    Kind.RELEASE: Traits(is_solid=False),
    Kind.STREAM: Traits("Waterworks Jet", is_helper=True, is_solid=False, exported_colour=""),
    Kind.PUSHER: Traits(is_helper=True, is_solid=False, is_mesh=False),
    Kind.ANCHOR: Traits(is_helper=True, is_solid=False),
    Kind.PIECE: Traits(is_helper=True, is_solid=False),
}
EFFECTS = tuple(kind for kind, traits in TRAITS.items() if not traits.is_helper)
SOURCES = Kind.SPRING, Kind.RIVER, Kind.RELEASE
HELPERS = tuple(kind for kind, traits in TRAITS.items() if traits.is_helper)

_NOUNS = {
    Kind.JET: "a jet", Kind.WATER: "water", Kind.FLOATER: "a floating body",
    Kind.SNOW: "snow or rain", Kind.COVER: "a snow cover", Kind.WETNESS: "a wet film",
    Kind.STREAM: "a jet's water", Kind.SPRING: "a spring", Kind.RIVER: "a river",
    Kind.RELEASE: "released water",
}  # fmt: skip


def noun_for(kind: Kind) -> str:
    """As messages name it."""
    return _NOUNS.get(kind, "a helper of Waterworks")
