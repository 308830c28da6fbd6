"""The panels of water and of a floating body."""

import bpy
from bpy.types import Object, UILayout

from ..properties.buoyancy import FloaterProperties
from ..properties.kinds import Kind
from ..properties.water import WaterProperties
from ..scene.access import objects
from ..scene.access.narrow import scene_of
from ..scene.buoyancy import hulls, parts, paths
from ..scene.water import flows, is_ocean
from .base import EffectPanel, fields, liquid, material_slot, wind


class WaterPanel(EffectPanel[WaterProperties]):
    bl_idname = "WATERWORKS_PT_water"
    bl_label = "Water"
    kind = Kind.WATER

    def draw_settings(self, layout: UILayout, obj: Object, group: WaterProperties) -> None:
        liquid(layout, group)
        if not objects.is_generated(obj):
            layout.label(text="Its waves are those of its mesh", icon="INFO")
            fields(layout, group, "color", "clarity", "density", "depth", "current")
            self._draw_ripples(layout, group)
            return
        if flows(obj):
            fields(layout, group, "roughness", "flow_cell", "preroll", "color", "clarity")
            self._draw_ripples(layout, group)
            if body := self.section(layout, "Display"):
                material_slot(body, obj)
                fields(body, group, "detail", "density")
            return
        # A container settles these.
        sway, depth = ((), ()) if group.basin else (("choppiness",), ("depth",))
        shape: tuple[str, ...]
        if is_ocean(obj):
            wind(layout, group, "wind_speed", "direction")
            fields(layout, group, "fetch", "swell_height")
            shape = ("swell_period", "swell_direction", "spread", "choppiness", "seed", "is_ocean")
        else:
            fields(layout, group, "level" if group.basin else "size", "wave_height", "wavelength")
            sea = ("is_natural", *["wind_speed", "use_scene_wind"] * group.is_natural, "is_ocean")
            shape = ("direction", "spread", "irregularity", *sway, "seed", *sea * (not group.basin))
        fields(layout, group, *["surf"] * (not group.basin), "color", "clarity")
        if group.basin and (body := self.section(layout, "Vessel")):
            fields(body, group, "pours", "volume", "drain", "viscosity", "fizz", "head")
        self._draw_ripples(layout, group)
        if body := self.section(layout, "Waves"):
            fields(body, group, *shape)
        if body := self.section(layout, "Body of Water"):
            fields(body, group, "density", *depth, "current")
        if body := self.section(layout, "Display"):
            material_slot(body, obj)
            fields(body, group, "detail", "viewport_detail")

    def _draw_ripples(self, layout: UILayout, group: WaterProperties) -> None:
        fields(layout, group, "ripples")
        if body := self.section(layout, "Ripples and Foam"):
            body.active = group.ripples > 0 or group.surf > 0
            fields(body, group, "foam", "splash", "colliders")
            fields(body, group, "ripple_cell", "ripple_reach", "viewport_share")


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
        fields(row, group, "density")
        fields(layout, group, "mass" if group.mass else "shown_mass")
        layout.operator("waterworks.settle", icon="MOD_OCEAN")
        if body := self.section(layout, "Steering"):
            body.operator("waterworks.follow_path", icon="CURVE_DATA")
            fields(body, group, "guide", "bow")
            if group.guide and paths.has_our_pace(group.guide):
                fields(body, group, "speed")
            if group.guide:
                fields(body, group, "guide_offset", "guide_turn")
            engine = body.column()
            engine.active = not group.guide
            fields(engine, group, "thrust", "rudder")
        shape = hulls.shape_of(obj)
        if shape and shape.hull.room and (body := self.section(layout, "Flooding")):
            fields(body, group, "floods", "leak", "flood_volume")
        if body := self.section(layout, "Balance and Drag"):
            fields(body, group, "ballast", "keep_origin", "drag")
        if body := self.section(layout, "Readouts"):
            fields(body, group, "volume", "total_mass", "draft", "submerged", "metacentric_height")
        if body := self.section(layout, "Voxels"):
            fields(body, group, "resolution", "show_overlay")
        if body := self.section(layout, "Export"):
            body.operator("waterworks.bake_to_keyframes", icon="KEY_HLT")
