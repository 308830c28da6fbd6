"""The parts that panels are laid out from."""

import textwrap
from typing import Any, ClassVar

import bpy

from ..operators.base import active_effect
from ..properties.effects import Kind, kind_of, settings_of
from ..properties.presets import PRESETS
from ..scene import advice
from ..scene.roster import roster

_LETTER_WIDTH = 7  # pixels, at a scale of 1
_MARGINS = 85


class Sidebar(bpy.types.Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Waterworks"


class EffectPanel(Sidebar):
    """Shows for the active object, if that is of its kind or a part of one that is."""

    kind: ClassVar[Kind]

    @classmethod
    def poll(cls, context: Any) -> bool:
        return kind_of(active_effect(context)) == cls.kind and not roster(context.scene).too_new

    def draw_header_preset(self, context: Any) -> None:
        if self.kind in PRESETS:
            layout: Any = self.layout
            layout.emboss = "NONE"
            layout.menu("WATERWORKS_MT_presets", text="Presets", icon="PRESET")

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        layout.use_property_split = True
        obj = active_effect(context)
        for each in advice.on_effect(context.scene, obj):
            draw_advice(layout, context, each)
        self.draw_settings(layout, obj, settings_of(obj))
        layout.operator("waterworks.remove", icon="X")

    def draw_settings(self, layout: Any, obj: Any, group: Any) -> None:
        raise NotImplementedError

    def section(self, layout: Any, title: str) -> Any:
        """The body of a subpanel, or None while it is closed."""
        header, body = layout.panel(f"waterworks {self.kind} {title}", default_closed=True)
        header.label(text=title)
        return body


def fields(layout: Any, group: Any, *names: str) -> None:
    column = layout.column()
    for name in names:
        column.prop(group, name)


def material_slot(layout: Any, obj: Any) -> None:
    if obj and obj.material_slots:
        layout.prop(obj.material_slots[0], "material")


def paragraph(layout: Any, context: Any, text: str, icon: str) -> None:
    """Labels do not wrap."""
    letters = (
        context.region.width / context.preferences.system.ui_scale - _MARGINS
    ) / _LETTER_WIDTH
    column = layout.column(align=True)
    for number, line in enumerate(textwrap.wrap(text, max(int(letters), 16))):
        column.label(text=line, icon="BLANK1" if number else icon, translate=False)


def draw_advice(layout: Any, context: Any, each: advice.Advice) -> None:
    box = layout.box()
    paragraph(box, context, each.text, "ERROR")
    button = box.operator(each.operator, text=each.label)
    for name, value in each.arguments:
        setattr(button, name, value)
    if each.other_operator:
        box.operator(each.other_operator)
