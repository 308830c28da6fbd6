"""The parts that panels are laid out from."""

import textwrap
from typing import ClassVar, Generic, Literal, TypeVar, cast

import bpy
from bpy.types import Context, Object, PropertyGroup, UILayout

from ..operators.base import active_effect
from ..properties.effects import carries, settings_of
from ..properties.kinds import Kind
from ..properties.presets import PRESETS
from ..scene.access.effect import Advice
from ..scene.access.members import members_of
from ..scene.access.narrow import layout_of, scene_of, some
from ..scene.shot import advice

Icon = Literal["ERROR", "PLAY", "CHECKMARK"]
_LETTER_WIDTH = 7  # pixels, at a scale of 1
_MARGINS = 85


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
        if any(preset.kind == self.kind for preset in PRESETS.values()):
            layout = layout_of(self)
            layout.emboss = "NONE"
            layout.menu("WATERWORKS_MT_presets", text="Presets", icon="PRESET")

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
        """The body of a subpanel, or None while it is closed."""
        header, body = layout.panel(f"waterworks {self.kind} {title}", default_closed=True)
        header.label(text=title)
        return body


def fields(layout: UILayout, group: PropertyGroup, *names: str) -> None:
    column = layout.column()
    for name in names:
        column.prop(group, name)


def material_slot(layout: UILayout, obj: Object | None) -> None:
    if obj and obj.material_slots:
        layout.prop(obj.material_slots[0], "material")


def paragraph(layout: UILayout, context: Context, text: str, icon: Icon) -> None:
    """Labels do not wrap."""
    letters = (
        some(context.region).width / some(context.preferences).system.ui_scale - _MARGINS
    ) / _LETTER_WIDTH
    column = layout.column(align=True)
    for number, line in enumerate(textwrap.wrap(text, max(int(letters), 16))):
        column.label(text=line, icon="BLANK1" if number else icon, translate=False)


def draw_advice(layout: UILayout, context: Context, each: Advice) -> None:
    box = layout.box()
    paragraph(box, context, each.text, "ERROR")
    button = box.operator(each.operator, text=each.label)
    for name, value in each.arguments:
        setattr(button, name, value)
    if each.other_operator:
        box.operator(each.other_operator)
