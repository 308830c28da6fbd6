"""`obj.waterworks` and `scene.waterworks`, and typed access to them."""

from collections.abc import Callable, Sequence
from typing import cast

import bpy
from bpy.props import (
    BoolProperty,
    EnumProperty,
    IntProperty,
    IntVectorProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Collection, Object, PropertyGroup, Scene
from mathutils import Vector

from ..stored_format import FORMAT_VERSION
from .buoyancy import FloaterProperties, PartProperties
from .fields import count, number, settings, stored, toggle, vector
from .flow import ReleaseProperties, RiverProperties, SpringProperties
from .jet import JetProperties
from .kinds import TRAITS, Kind
from .snow import CoverProperties, SnowProperties
from .water import WaterProperties
from .wetness import WetnessProperties

_ITEMS = [(kind.value, kind.value.title(), "") for kind in Kind]
_FRAMES = (-500_000, 500_000)
_KINDS = {kind.value: kind for kind in TRAITS}

# Telling a stale bake needs the scene, a layer above this one, which adds itself here.
status_readers: list[Callable[[Scene], str]] = []
carrier_finders: list[Callable[[Object], Object]] = []  # likewise


def _status(group: PropertyGroup) -> str:
    return next((read(cast(Scene, group.id_data)) for read in status_readers), "")


def _active_row(group: PropertyGroup) -> int:
    """In the panel's list, whose rows are the scene's objects."""
    active = bpy.context.view_layer.objects.active if bpy.context.view_layer else None
    shown = effect(active).carrier if active and active.is_property_set("waterworks") else active
    return cast(Scene, group.id_data).objects.find(shown.name) if shown else -1


def _select_row(group: PropertyGroup, row: int) -> None:
    listed, layer = cast(Scene, group.id_data).objects, bpy.context.view_layer
    if layer and 0 <= row < len(listed) and listed[row].name in layer.objects:
        for obj in list(layer.objects.selected):
            obj.select_set(False)
        listed[row].select_set(True)
        layer.objects.active = listed[row]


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
    spring: SpringProperties = stored(PointerProperty, type=SpringProperties)
    river: RiverProperties = stored(PointerProperty, type=RiverProperties)
    release: ReleaseProperties = stored(PointerProperty, type=ReleaseProperties)
    part: PartProperties = stored(PointerProperty, type=PartProperties)

    @property
    def carrier(self) -> Object:
        """The object whose panel this one shows, as a stream does its jet's. Presets use it."""
        own = cast(Object, self.id_data)
        return next((find(own) for find in carrier_finders), own)

    @property
    def poured(self) -> JetProperties | WaterProperties:
        """The settings that hold its carrier's liquid. Users' own liquids use it."""
        own = effect(self.carrier)
        return own.jet if own.kind == Kind.JET else own.water


@settings
class SceneProperties(bpy.types.PropertyGroup):
    show_geometry: bool = toggle(
        "Real Geometry",
        "Show water, jets and snow in every viewport as they render. This is slower",
        False,
    )
    as_meshes: bool = toggle(
        "Drops as Meshes",
        "Make a mesh of every drop and flake, which File > Export can write. Renders are slower",
        False,
    )
    wind: Vector = vector(
        "Wind", "Blows on jets, snow, rain and seas in place of their own. At 0, each has its own",
        (0, 0, 0), "VELOCITY", 200,
    )  # fmt: skip
    run_up: float = number(
        "Run-up", "How long a bake runs before its first frame, so that the shot opens settled",
        0, (0, 600), (0, 10), "time", keyable=False,
    )  # fmt: skip
    use_own_range: bool = toggle("Own Range", "Bake other frames than the scene's", False)
    bake_start: int = count("Start", "The first frame of the bake", 1, _FRAMES)
    bake_end: int = count("End", "The last frame of the bake", 250, _FRAMES)
    status: str = stored(StringProperty, get=_status)  # LIVE, BAKED or STALE
    listed: int = stored(IntProperty, name="Effect", get=_active_row, set=_select_row)
    bake_digest: str = stored(StringProperty)  # of what the bake was made from; empty if live
    baked_span: Sequence[int] = stored(IntVectorProperty)  # see scene/access/timing.py
    # Of the played frames that a live shot was saved with. See scene/shot/saved.py.
    saved_digest: str = stored(StringProperty)
    saved_until: int = stored(IntProperty)
    # What a bake with a run-up changed in the rigid body world. See scene/rig/baking.py.
    has_stopped_world: bool = stored(BoolProperty)
    former_cache_start: int = stored(IntProperty)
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


def has_saved_frames(scene: Scene) -> bool:
    return bool(scene.is_property_set("waterworks") and shot(scene).saved_digest)


def is_from_newer_release(obj: Object) -> bool:
    return obj.is_property_set("waterworks") and effect(obj).format_version > FORMAT_VERSION


def _store(obj: Object, kinds: list[Kind]) -> None:
    first, *later = dict.fromkeys(kinds or [Kind.NONE])
    effect(obj).kind, effect(obj).format_version = first.value, FORMAT_VERSION
    if later or effect(obj).later_kinds:
        effect(obj).later_kinds = {kind.value for kind in later}
