"""`obj.waterworks` and `scene.waterworks`, and typed access to them."""

from collections.abc import Callable
from typing import cast

import bpy
from bpy.props import BoolProperty, EnumProperty, IntProperty, PointerProperty, StringProperty
from bpy.types import Collection, Object, PropertyGroup, Scene

from ..stored_format import FORMAT_VERSION
from .buoyancy import FloaterProperties, PartProperties
from .fields import settings, stored, toggle
from .jet import JetProperties
from .kinds import TRAITS, Kind
from .snow import CoverProperties, SnowProperties
from .water import WaterProperties
from .wetness import WetnessProperties

_ITEMS = [(kind.value, kind.value.title(), "") for kind in Kind]
_KINDS = {kind.value: kind for kind in TRAITS}

# Telling a stale bake needs the scene, a layer above this one, which adds itself here.
status_readers: list[Callable[[Scene], str]] = []


def _status(group: PropertyGroup) -> str:
    return next((read(cast(Scene, group.id_data)) for read in status_readers), "")


@settings
class ObjectProperties(bpy.types.PropertyGroup):
    kind: str = stored(EnumProperty, items=_ITEMS)  # the first that it was given
    later_kinds: set[str] = stored(EnumProperty, items=_ITEMS, options={"ENUM_FLAG"})
    format_version: int = stored(IntProperty)
    jet: JetProperties = stored(PointerProperty, type=JetProperties)
    water: WaterProperties = stored(PointerProperty, type=WaterProperties)
    floater: FloaterProperties = stored(PointerProperty, type=FloaterProperties)
    snow: SnowProperties = stored(PointerProperty, type=SnowProperties)
    cover: CoverProperties = stored(PointerProperty, type=CoverProperties)
    wetness: WetnessProperties = stored(PointerProperty, type=WetnessProperties)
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
    retired: Collection | None = stored(PointerProperty, type=Collection)  # see rig/pushers.py
    # The user's own collection of constraints, while the rig's stands in for it.
    former_constraints: Collection | None = stored(PointerProperty, type=Collection)


def effect(obj: Object) -> ObjectProperties:
    """Reading it adds it to an object that has none. `kinds_of` does not."""
    return obj.waterworks  # type: ignore[attr-defined]


def shot(scene: Scene) -> SceneProperties:
    return cast(SceneProperties, scene.waterworks)  # type: ignore[attr-defined]


def settings_of(obj: Object, kind: Kind) -> PropertyGroup:
    return cast(PropertyGroup, getattr(effect(obj), kind.lower()))


def kind_of(obj: Object | None) -> Kind:
    """The first of `kinds_of`. It tells a plain object, and a helper, which has only the one."""
    if obj is None or not obj.is_property_set("waterworks"):
        return Kind.NONE
    kind = _KINDS.get(effect(obj).kind)
    return kind if kind and (obj.type == "MESH" or not TRAITS[kind].is_mesh) else Kind.NONE


def kinds_of(obj: Object | None) -> list[Kind]:
    first = kind_of(obj)
    if obj is None or first == Kind.NONE:
        return []
    later = effect(obj).later_kinds
    return [first, *(kind for kind in TRAITS if kind in later)] if later else [first]


def carries(obj: Object | None, kind: Kind) -> bool:
    return kind in kinds_of(obj)


def is_placed(obj: Object) -> bool:
    """Whether where it stands makes a difference to anything."""
    return any(TRAITS[kind].is_placed for kind in kinds_of(obj)) or kind_of(obj) == Kind.NONE


def mark(obj: Object, *kinds: Kind) -> None:
    """Adds to what the object carries, and stamps it with today's format."""
    _store(obj, [*kinds_of(obj), *kinds])


def unmark(obj: Object, kind: Kind) -> None:
    """Takes one effect off, with its settings."""
    _store(obj, [each for each in kinds_of(obj) if each != kind])
    effect(obj).property_unset(kind.lower())


def is_baked(scene: Scene) -> bool:
    return bool(scene.is_property_set("waterworks") and shot(scene).bake_digest)


def is_from_newer_release(obj: Object) -> bool:
    return obj.is_property_set("waterworks") and effect(obj).format_version > FORMAT_VERSION


def _store(obj: Object, kinds: list[Kind]) -> None:
    first, *later = dict.fromkeys(kinds or [Kind.NONE])
    effect(obj).kind, effect(obj).format_version = first.value, FORMAT_VERSION
    if later or effect(obj).later_kinds:
        effect(obj).later_kinds = {kind.value for kind in later}
