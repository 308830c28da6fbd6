"""Users' own presets, which Blender's preset system keeps in their profile."""

from typing import ClassVar

import bpy
from bl_operators.presets import AddPresetBase
from bpy.types import Context

from ..properties.effects import kind_of
from ..properties.kinds import EFFECTS, Kind
from ..properties.liquid import NAMES
from ..properties.presets import saved_names
from ..scene.access.narrow import some
from .base import active_effect

MENU, LIQUIDS = "WATERWORKS_PT_presets", "WATERWORKS_PT_liquids"


def folder_for(context: Context) -> str:
    """Within Blender's folder of presets."""
    return f"waterworks/{kind_of(active_effect(context)).lower()}"


class AddPreset(AddPresetBase, bpy.types.Operator):  # type: ignore[misc]
    """Save this effect's settings as a preset of your own, or delete one"""

    bl_idname = "waterworks.add_preset"
    bl_label = "Add Preset"
    preset_menu: ClassVar[str] = MENU

    @classmethod
    def poll(cls, context: Context) -> bool:
        return kind_of(active_effect(context)) in EFFECTS

    def pre_cb(self, context: Context) -> None:
        obj = some(active_effect(context))
        own = f"bpy.context.object.waterworks.carrier.waterworks.{kind_of(obj).lower()}"
        self.preset_subdir = folder_for(context)
        names = saved_names(obj, kind_of(obj))
        self.preset_values = [f"{own}.{name}" for name in names]
        getattr(bpy.types, MENU).preset_subdir = self.preset_subdir


class AddLiquid(AddPresetBase, bpy.types.Operator):  # type: ignore[misc]
    """Save this liquid as one of your own, for any jet or water, or delete one"""

    bl_idname = "waterworks.add_liquid"
    bl_label = "Add Liquid"
    preset_menu: ClassVar[str] = LIQUIDS
    preset_subdir = "waterworks/liquid"
    preset_values: ClassVar[list[str]] = [
        f"bpy.context.object.waterworks.poured.{name}" for name in ("liquid", *NAMES)
    ]

    @classmethod
    def poll(cls, context: Context) -> bool:
        return kind_of(active_effect(context)) in (Kind.JET, Kind.WATER)
