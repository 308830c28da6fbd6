"""The panels of snowfall and of settled snow."""

from bpy.types import Object, UILayout

from ..properties.kinds import Kind
from ..properties.snow import CoverProperties, SnowProperties
from .base import EffectPanel, fields, material_slot


class SnowPanel(EffectPanel[SnowProperties]):
    bl_idname = "WATERWORKS_PT_snow"
    bl_label = "Snow"
    kind = Kind.SNOW

    def draw_settings(self, layout: UILayout, obj: Object, group: SnowProperties) -> None:
        fields(layout, group, "count", "intensity", "size", "fall_speed", "shelter")
        if group.shelter:
            fields(layout, group, "colliders")
        if body := self.section(layout, "Motion"):
            fields(body, group, "wind", "gusts", "flutter", "precipitation", "loop", "seed")
        if body := self.section(layout, "Flakes"):
            body.template_ID(group, "image", open="image.open", text="Image")
            body.operator_menu_enum("waterworks.use_crystal", "crystal", icon="FREEZE")
            fields(body, group, "flake_object", "size_variation", "tumble", "streak")
        if body := self.section(layout, "Display"):
            material_slot(body, obj)
            fields(body, group, "range", "layers", "viewport_share", "show_overlay")


class CoverPanel(EffectPanel[CoverProperties]):
    bl_idname = "WATERWORKS_PT_cover"
    bl_label = "Snow Cover"
    kind = Kind.COVER

    def draw_settings(self, layout: UILayout, obj: Object, group: CoverProperties) -> None:
        fields(layout, group, "depth", "detail")
        material_slot(layout, obj)
        layout.operator("waterworks.update_snow_cover", icon="FILE_REFRESH")
