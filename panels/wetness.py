"""The panel of a wet surface."""

from bpy.types import Object, UILayout

from ..properties.kinds import Kind
from ..properties.wetness import WetnessProperties
from .base import EffectPanel, fields, material_slot


class WetnessPanel(EffectPanel[WetnessProperties]):
    bl_idname = "WATERWORKS_PT_wetness"
    bl_label = "Wetness"
    kind = Kind.WETNESS

    def draw_settings(self, layout: UILayout, obj: Object, group: WetnessProperties) -> None:
        fields(layout, group, "dry_time", "start_wet", "darken")
        if body := self.section(layout, "Drops"):
            fields(body, group, "beads", "by_material", "drips", "colliders")
        if body := self.section(layout, "Rain"):
            fields(body, group, "rain_before", "rain_pace")
        if body := self.section(layout, "Display"):
            material_slot(body, obj)
            fields(body, group, "detail")
