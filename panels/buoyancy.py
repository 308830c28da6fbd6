"""The panels of water and of a floating body."""

from typing import Any

import bpy

from ..properties.effects import Kind
from ..scene.buoyancy import parts, water
from .base import EffectPanel, fields, material_slot


class WaterPanel(EffectPanel):
    bl_idname = "WATERWORKS_PT_water"
    bl_label = "Water"
    kind = Kind.WATER

    def draw_settings(self, layout: Any, obj: Any, group: Any) -> None:
        if not water.is_generated(obj):
            fields(layout, group, "density", "depth", "current")
            return
        fields(layout, group, "size", "wave_height", "wavelength")
        if body := self.section(layout, "Waves"):
            fields(body, group, "direction", "spread", "irregularity", "choppiness", "seed")
        if body := self.section(layout, "Body of Water"):
            fields(body, group, "density", "depth", "current")
        if body := self.section(layout, "Display"):
            material_slot(body, obj)
            fields(body, group, "detail", "viewport_detail")


class FloaterPanel(EffectPanel):
    bl_idname = "WATERWORKS_PT_floater"
    bl_label = "Floating Body"
    kind = Kind.FLOATER

    def draw_settings(self, layout: Any, obj: Any, group: Any) -> None:
        scene = bpy.context.scene
        if scene and (own := parts.of(scene, obj)):
            count = f"{len(own)} parts" if own[1:] else "1 part"
            layout.label(text=f"{obj.name} and {count}", icon="OUTLINER", translate=False)
        row = layout.row()
        row.active = not group.mass
        row.prop(group, "density")
        fields(layout, group, "mass")
        layout.operator("waterworks.settle", icon="MOD_OCEAN")
        if body := self.section(layout, "Balance and Drag"):
            fields(body, group, "ballast", "keep_origin", "drag")
        if body := self.section(layout, "Readouts"):
            fields(body, group, "volume", "total_mass", "draft", "submerged", "metacentric_height")
        if body := self.section(layout, "Voxels"):
            fields(body, group, "resolution", "show_overlay")
        if body := self.section(layout, "Export"):
            body.operator("waterworks.bake_to_keyframes", icon="KEY_HLT")
