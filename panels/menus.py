"""The Add menu's entries, and the presets."""

from typing import Any

import bpy

from ..operators.base import active_effect
from ..properties.effects import kind_of
from ..properties.presets import PRESETS

# Pairs that the sidebar shows as rows: operator and icon.
EFFECT_BUTTONS = (
    (("add_jet", "MOD_FLUIDSIM"), ("add_snow", "FREEZE")),
    (("add_water", "MOD_OCEAN"), ("make_float", "RIGID_BODY")),
    (("make_water", "MOD_WAVE"), ("add_snow_cover", "MOD_SHRINKWRAP")),
    (("float_as_placed", "PINNED"),),
)


class AddMenu(bpy.types.Menu):
    bl_idname = "WATERWORKS_MT_add"
    bl_label = "Waterworks"

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        for row in EFFECT_BUTTONS:
            for name, icon in row:
                layout.operator(f"waterworks.{name}", icon=icon)


class PresetMenu(bpy.types.Menu):
    """Set the effect to the values of a real example"""

    bl_idname = "WATERWORKS_MT_presets"
    bl_label = "Presets"

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        for identifier, (label, _) in PRESETS.get(kind_of(active_effect(context)), {}).items():
            layout.operator("waterworks.apply_preset", text=label).preset = identifier


def draw_add_entry(menu: Any, context: Any) -> None:
    menu.layout.menu(AddMenu.bl_idname, icon="MOD_FLUIDSIM")
