"""`obj.waterworks` and `scene.waterworks`, and typed access to them."""

from collections.abc import Callable
from enum import StrEnum
from typing import Any, cast

import bpy
from bpy.props import BoolProperty, EnumProperty, IntProperty, PointerProperty, StringProperty

from ..stored_format import FORMAT_VERSION
from .buoyancy import FloaterProperties, PartProperties, WaterProperties
from .fields import settings, stored, toggle
from .jet import JetProperties
from .snow import CoverProperties, SnowProperties


class Kind(StrEnum):
    """Files store the position of a kind, so new ones go last."""

    NONE = "NONE"
    JET = "JET"
    WATER = "WATER"
    FLOATER = "FLOATER"
    SNOW = "SNOW"
    COVER = "COVER"
    STREAM = "STREAM"  # the helper that holds a jet's packets
    MOTOR = "MOTOR"  # helpers of the force rig
    ANCHOR = "ANCHOR"
    PIECE = "PIECE"  # of a concave body's collision shape


EFFECTS = (Kind.JET, Kind.WATER, Kind.FLOATER, Kind.SNOW, Kind.COVER)
HELPERS = (Kind.STREAM, Kind.MOTOR, Kind.ANCHOR, Kind.PIECE)
_EMPTIES = (Kind.JET, Kind.MOTOR)  # all others are meshes


# Telling a stale bake needs the scene, a layer above this one, which adds itself here.
status_readers: list[Callable[[Any], str]] = []


def _status(settings: Any) -> str:
    return next((read(settings.id_data) for read in status_readers), "")


@settings
class ObjectProperties(bpy.types.PropertyGroup):
    kind: str = stored(EnumProperty, items=[(k.value, k.value.title(), "") for k in Kind])
    format_version: int = stored(IntProperty)
    jet: JetProperties = stored(PointerProperty, type=JetProperties)
    water: WaterProperties = stored(PointerProperty, type=WaterProperties)
    floater: FloaterProperties = stored(PointerProperty, type=FloaterProperties)
    snow: SnowProperties = stored(PointerProperty, type=SnowProperties)
    cover: CoverProperties = stored(PointerProperty, type=CoverProperties)
    part: PartProperties = stored(PointerProperty, type=PartProperties)


@settings
class SceneProperties(bpy.types.PropertyGroup):
    show_geometry: bool = toggle(
        "Real Geometry",
        "Show jets and snow in every viewport as they render. This is slower",
        False,
    )
    status: str = stored(StringProperty, get=_status)  # LIVE, BAKED or STALE
    bake_digest: str = stored(StringProperty)  # of what the bake was made from; empty if live
    owns_rigid_world: bool = stored(BoolProperty)
    owns_rigid_bake: bool = stored(BoolProperty)
    retired: Any = stored(PointerProperty, type=bpy.types.Collection)  # see buoyancy/motors.py
    # The user's own collection of constraints, while the rig's stands in for it.
    former_constraints: bpy.types.Collection | None = stored(
        PointerProperty, type=bpy.types.Collection
    )


def effect(obj: Any) -> ObjectProperties:
    return cast(ObjectProperties, obj.waterworks)


def shot(scene: Any) -> SceneProperties:
    return cast(SceneProperties, scene.waterworks)


def kind_of(obj: Any) -> Kind:
    """Reading `obj.waterworks` would add it to an object that has none, so this asks first."""
    if obj is None or not obj.is_property_set("waterworks"):
        return Kind.NONE
    kind = Kind(obj.waterworks.kind or "NONE")
    return kind if obj.type == "MESH" or kind in _EMPTIES else Kind.NONE  # it has been converted


def settings_of(obj: Any) -> Any:
    return getattr(obj.waterworks, kind_of(obj).lower())


def is_baked(scene: Any) -> bool:
    return bool(scene.is_property_set("waterworks") and shot(scene).bake_digest)


def is_from_newer_release(obj: Any) -> bool:
    return bool(obj.is_property_set("waterworks") and effect(obj).format_version > FORMAT_VERSION)


def mark(obj: Any, kind: Kind) -> None:
    effect(obj).kind = kind.value
    effect(obj).format_version = FORMAT_VERSION
