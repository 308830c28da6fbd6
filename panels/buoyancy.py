"""The panels of water and of a floating body."""

import bpy
from bpy.types import Object, UILayout

from ..properties.buoyancy import FloaterProperties, WaterProperties
from ..properties.kinds import Kind
from ..scene.access import objects
from ..scene.access.narrow import scene_of
from ..scene.buoyancy import parts
from .base import EffectPanel, fields, material_slot


class WaterPanel(EffectPanel[WaterProperties]):
    bl_idname = "WATERWORKS_PT_water"
    bl_label = "Water"
    kind = Kind.WATER

    def draw_settings(self, layout: UILayout, obj: Object, group: WaterProperties) -> None:
        if not objects.is_generated(obj):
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


class FloaterPanel(EffectPanel[FloaterProperties]):
    bl_idname = "WATERWORKS_PT_floater"
    bl_label = "Floating Body"
    kind = Kind.FLOATER

    def draw_settings(self, layout: UILayout, obj: Object, group: FloaterProperties) -> None:
        scene = scene_of(bpy.context)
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
