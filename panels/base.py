"""The parts that panels are laid out from."""

import textwrap
from typing import ClassVar, Generic, Literal, TypeVar, cast

import bpy
from bpy.types import Context, Object, PropertyGroup, UILayout

from ..operators import presets
from ..operators.base import active_effect
from ..properties.effects import carries, settings_of
from ..properties.kinds import Kind
from ..scene.access import winds
from ..scene.access.effect import Advice
from ..scene.access.members import members_of
from ..scene.access.narrow import layout_of, scene_of, some
from ..scene.shot import advice

Icon = Literal["ERROR", "PLAY", "CHECKMARK"]
_LETTER_WIDTH = 7  # pixels, at a scale of 1
_MARGINS, _BESIDE_FIELDS = 85, 50
_LABEL_SHARE = 0.4  # of a row, as Blender splits it


class Sidebar(bpy.types.Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Waterworks"


Settings = TypeVar("Settings", bound=PropertyGroup)


class EffectPanel(Sidebar, Generic[Settings]):
    """Shows for the active object, if that carries its effect or is a part of one that does."""

    kind: ClassVar[Kind]

    @classmethod
    def poll(cls, context: Context) -> bool:
        is_carried = carries(active_effect(context), cls.kind)
        return is_carried and not members_of(scene_of(context)).too_new

    def draw_header_preset(self, context: Context) -> None:
        layout = layout_of(self)
        layout.emboss = "NONE"
        layout.popover(presets.MENU, text="Presets", icon="PRESET")

    def draw(self, context: Context) -> None:
        layout, obj = layout_of(self), some(active_effect(context))
        layout.use_property_split = True
        for each in advice.on_effect(scene_of(context), obj, self.kind):
            draw_advice(layout, context, each)
        self.draw_settings(layout, obj, cast(Settings, settings_of(obj, self.kind)))
        layout.operator("waterworks.remove", icon="X")

    def draw_settings(self, layout: UILayout, obj: Object, group: Settings) -> None:
        raise NotImplementedError

    def section(self, layout: UILayout, title: str) -> UILayout | None:
        return section(layout, self.kind, title)


def section(layout: UILayout, owner: str, title: str) -> UILayout | None:
    """The body of a subpanel, or None while it is closed."""
    header, body = layout.panel(f"waterworks {owner} {title}", default_closed=True)
    header.label(text=title)
    return body


def fields(layout: UILayout, group: PropertyGroup, *names: str) -> None:
    """A name that would be cut off beside its value goes on the value's own button."""
    column = layout.column()
    room = (_width() - _BESIDE_FIELDS) * _LABEL_SHARE / _LETTER_WIDTH
    for name in names:
        declared, row = group.bl_rna.properties[name], column.column()
        is_number = declared.type in {"FLOAT", "INT"} and not getattr(declared, "is_array", False)
        if is_number and len(declared.name) > room:
            row.use_property_split = False
        row.prop(group, name)


def wind(layout: UILayout, group: PropertyGroup, *own: str) -> None:
    """An effect's own wind is greyed while it takes the scene's."""
    scene, column = scene_of(bpy.context), layout.column()
    column.active = not winds.is_shared_by(scene, group)
    fields(column, group, *own)
    if winds.blows(scene):
        fields(layout, group, "use_scene_wind")


def material_slot(layout: UILayout, obj: Object | None) -> None:
    if obj and obj.material_slots:
        layout.prop(obj.material_slots[0], "material")


def paragraph(layout: UILayout, context: Context, text: str, icon: Icon) -> None:
    """Labels do not wrap."""
    letters = (_width() - _MARGINS) / _LETTER_WIDTH
    column = layout.column(align=True)
    for number, line in enumerate(textwrap.wrap(text, max(int(letters), 16))):
        column.label(text=line, icon="BLANK1" if number else icon, translate=False)


def draw_advice(layout: UILayout, context: Context, each: Advice) -> None:
    box = layout.box()
    paragraph(box, context, each.text, "ERROR")
    if not each.operator:
        return
    button = box.operator(each.operator, text=each.label)
    for name, value in each.arguments:
        setattr(button, name, value)
    if each.other_operator:
        box.operator(each.other_operator)


def _width() -> float:
    context = bpy.context
    return float(some(context.region).width / some(context.preferences).system.ui_scale)


def liquid(layout: UILayout, group: PropertyGroup) -> None:
    row = layout.row(align=True)
    row.prop(group, "liquid")
    row.popover(presets.LIQUIDS, text="", icon="PRESET")
