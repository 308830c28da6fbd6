"""Entries in Blender's menus, and the presets."""

from typing import ClassVar, Literal, cast

import bpy
from bpy.types import Context, Menu, UILayout

from ..operators import presets
from ..operators.base import active_effect
from ..properties.presets import presets_for
from ..scene.access.narrow import layout_of

_Icon = Literal[
    "MOD_FLUIDSIM", "FREEZE", "MOD_OCEAN", "RIGID_BODY", "MOD_WAVE", "MOD_SHRINKWRAP", "PINNED",
    "MOD_FLUID", "WORLD", "CURVE_DATA", "MATFLUID", "MOD_PARTICLES", "FORCE_TURBULENCE",
    "FORCE_CURVE", "FORCE_FORCE", "CUBE",
]  # fmt: skip


class _Group(bpy.types.Menu):
    """The buttons that add the effects of one subject. It shows with the icon of its first."""

    buttons: ClassVar[dict[str, _Icon]]  # by the name of the operator

    def draw(self, context: Context) -> None:
        layout = layout_of(self)
        layout.operator_context = "INVOKE_REGION_WIN"
        for name, icon in self.buttons.items():
            layout.operator(f"waterworks.{name}", icon=icon)


class WaterMenu(_Group):
    bl_idname = "WATERWORKS_MT_water"
    bl_label = "Water"
    buttons = {
        "add_water": "MOD_OCEAN",
        "add_ocean": "WORLD",
        "fill": "MOD_FLUID",
        "make_water": "MOD_WAVE",
        "add_river": "FORCE_CURVE",
        "add_spring": "FORCE_FORCE",
        "release_water": "CUBE",
    }


class FloatingMenu(_Group):
    bl_idname = "WATERWORKS_MT_floating"
    bl_label = "Floating"
    buttons = {"make_float": "RIGID_BODY", "float_as_placed": "PINNED", "follow_path": "CURVE_DATA"}


class JetsMenu(_Group):
    bl_idname = "WATERWORKS_MT_jets"
    bl_label = "Jets"
    buttons = {"add_jet": "MOD_FLUIDSIM", "add_waterfall": "FORCE_TURBULENCE"}


class WeatherMenu(_Group):
    bl_idname = "WATERWORKS_MT_weather"
    bl_label = "Weather"
    buttons = {
        "add_snow": "FREEZE",
        "add_snow_cover": "MOD_SHRINKWRAP",
        "add_rain": "MOD_PARTICLES",
        "add_wetness": "MATFLUID",
    }


GROUPS = (WaterMenu, FloatingMenu, JetsMenu, WeatherMenu)


class AddMenu(bpy.types.Menu):
    bl_idname = "WATERWORKS_MT_add"
    bl_label = "Waterworks"

    def draw(self, context: Context) -> None:
        draw_groups(layout_of(self))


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


class LiquidPanel(bpy.types.Panel):
    """The user's own liquids, as a popover."""

    bl_idname = presets.LIQUIDS
    bl_label = "Your Liquids"
    bl_space_type = "VIEW_3D"
    bl_region_type = "HEADER"
    path_menu = Menu.path_menu
    preset_subdir = presets.AddLiquid.preset_subdir
    preset_operator = "script.execute_preset"
    preset_add_operator = presets.AddLiquid.bl_idname

    def draw(self, context: Context) -> None:
        Menu.draw_preset(cast(Menu, self), context)


def draw_groups(layout: UILayout) -> None:
    for group in GROUPS:
        layout.menu(group.bl_idname, icon=next(iter(group.buttons.values())))


def draw_add_entry(menu: Menu, context: Context) -> None:
    layout_of(menu).menu(AddMenu.bl_idname, icon="MOD_FLUIDSIM")


def draw_export_entry(menu: Menu, context: Context) -> None:
    layout_of(menu).operator("waterworks.export", text="Waterworks Shot (.abc, .usd)")
