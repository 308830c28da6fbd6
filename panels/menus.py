"""Entries in Blender's menus, and the presets."""

from typing import Literal, cast

import bpy
from bpy.types import Context, Menu

from ..operators import presets
from ..operators.base import active_effect
from ..properties.presets import presets_for
from ..scene.access.narrow import layout_of

# Pairs that the sidebar shows as rows: operator and icon.
_Icon = Literal[
    "MOD_FLUIDSIM", "FREEZE", "MOD_OCEAN", "RIGID_BODY", "MOD_WAVE", "MOD_SHRINKWRAP", "PINNED",
    "MOD_FLUID", "WORLD", "CURVE_DATA", "MATFLUID", "MOD_PARTICLES", "FORCE_TURBULENCE",
]  # fmt: skip
EFFECT_BUTTONS: tuple[tuple[tuple[str, _Icon], ...], ...] = (
    (("add_jet", "MOD_FLUIDSIM"), ("add_snow", "FREEZE")),
    (("add_water", "MOD_OCEAN"), ("make_float", "RIGID_BODY")),
    (("make_water", "MOD_WAVE"), ("add_snow_cover", "MOD_SHRINKWRAP")),
    (("fill", "MOD_FLUID"), ("float_as_placed", "PINNED")),
    (("add_ocean", "WORLD"), ("follow_path", "CURVE_DATA")),
    (("add_waterfall", "FORCE_TURBULENCE"), ("add_rain", "MOD_PARTICLES")),
    (("add_wetness", "MATFLUID"),),
)


class AddMenu(bpy.types.Menu):
    bl_idname = "WATERWORKS_MT_add"
    bl_label = "Waterworks"

    def draw(self, context: Context) -> None:
        layout = layout_of(self)
        for row in EFFECT_BUTTONS:
            for name, icon in row:
                layout.operator(f"waterworks.{name}", icon=icon)


class PresetPanel(bpy.types.Panel):
    """Those that come with Waterworks, and then the user's own."""

    bl_idname = presets.MENU
    bl_label = "Presets"
    bl_space_type = "VIEW_3D"
    bl_region_type = "HEADER"
    path_menu = Menu.path_menu
    preset_operator = "script.execute_preset"
    preset_add_operator = presets.AddPreset.bl_idname

    def draw(self, context: Context) -> None:
        layout = layout_of(self)
        layout.emboss, layout.operator_context = "PULLDOWN_MENU", "EXEC_DEFAULT"
        column = layout.column(align=True)
        for name, preset in presets_for(active_effect(context)).items():
            column.operator("waterworks.apply_preset", text=preset.label).preset = name
        layout.separator()
        self.preset_subdir = presets.folder_for(context)
        Menu.draw_preset(cast(Menu, self), context)


def draw_add_entry(menu: Menu, context: Context) -> None:
    layout_of(menu).menu(AddMenu.bl_idname, icon="MOD_FLUIDSIM")


def draw_export_entry(menu: Menu, context: Context) -> None:
    layout_of(menu).operator("waterworks.export", text="Waterworks Shot (.abc, .usd)")
