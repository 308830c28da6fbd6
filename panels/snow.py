"""The panels of snowfall, of rain and of settled snow."""

from bpy.types import Context, Object, UILayout

from ..operators.base import active_effect
from ..properties.effects import effect
from ..properties.kinds import Kind
from ..properties.snow import CoverProperties, SnowProperties
from ..scene.access.narrow import some
from .base import EffectPanel, fields, material_slot, wind


class SnowPanel(EffectPanel[SnowProperties]):
    bl_idname = "WATERWORKS_PT_snow"
    bl_label = "Snow"
    kind = Kind.SNOW

    @classmethod
    def poll(cls, context: Context) -> bool:
        return super().poll(context) and not _is_rain(context)

    def draw_settings(self, layout: UILayout, obj: Object, group: SnowProperties) -> None:
        fields(layout, group, "count", "intensity", "size", "fall_speed", "shelter")
        if group.shelter:
            fields(layout, group, "colliders")
        if body := self.section(layout, "Motion"):
            wind(body, group, "wind")
            fields(body, group, "gusts", "flutter", "precipitation", "loop", "seed")
        if body := self.section(layout, "Flakes"):
            body.template_ID(group, "image", open="image.open", text="Image")
            body.operator_menu_enum("waterworks.use_crystal", "crystal", icon="FREEZE")
            fields(body, group, "flake_object", "size_variation", "tumble", "streak")
        if body := self.section(layout, "Haze"):
            fields(body, group, "haze", "haze_color")
        if body := self.section(layout, "Display"):
            material_slot(body, obj)
            fields(body, group, "range", "layers", "cull", "viewport_share", "show_overlay")


class RainPanel(EffectPanel[SnowProperties]):
    bl_idname = "WATERWORKS_PT_rain"
    bl_label = "Rain"
    kind = Kind.SNOW

    @classmethod
    def poll(cls, context: Context) -> bool:
        return super().poll(context) and _is_rain(context)

    def draw_settings(self, layout: UILayout, obj: Object, group: SnowProperties) -> None:
        fields(layout, group, "rainfall", "intensity")
        wind(layout, group, "wind")
        fields(layout, group, "shelter")
        if group.shelter:
            fields(layout, group, "colliders", "splash")
        if body := self.section(layout, "Drops"):
            by_hand = () if group.rainfall else ("size", "size_variation", "fall_speed")
            fields(body, group, "count", *by_hand, "streak", "gusts", "flutter")
            fields(body, group, "precipitation", "loop", "seed", "flake_object")
        if body := self.section(layout, "Haze"):
            fields(body, group, "haze", "haze_color")
        if body := self.section(layout, "Display"):
            material_slot(body, obj)
            fields(body, group, "range", "layers", "cull", "viewport_share", "show_overlay")


class CoverPanel(EffectPanel[CoverProperties]):
    bl_idname = "WATERWORKS_PT_cover"
    bl_label = "Snow Cover"
    kind = Kind.COVER

    def draw_settings(self, layout: UILayout, obj: Object, group: CoverProperties) -> None:
        fields(layout, group, "depth", "tracks", "detail", "colliders")
        material_slot(layout, obj)


def _is_rain(context: Context) -> bool:
    return effect(some(active_effect(context))).snow.precipitation == "RAIN"
