"""The panel of a jet."""

from bpy.types import Object, UILayout

from ..properties.jet import CURVES, JetProperties
from ..properties.kinds import Kind
from ..properties.liquid import NAMES
from ..scene.jet.curves import curve_node
from .base import EffectPanel, fields, liquid, material_slot, wind


class JetPanel(EffectPanel[JetProperties]):
    bl_idname = "WATERWORKS_PT_jet"
    bl_label = "Jet"
    kind = Kind.JET

    def draw_settings(self, layout: UILayout, obj: Object, group: JetProperties) -> None:
        liquid(layout, group)
        fields(layout, group, "emit", "speed", "diameter", "width", "flow", "spread")
        if group.spread:
            layout.row().prop(group, "shape", expand=True)
        fields(layout, group, "target")
        row = layout.row(align=True)
        row.operator("waterworks.fire", icon="KEY_HLT")
        row.operator("waterworks.aim_at", icon="CON_TRACKTO")
        if body := self.section(layout, "Liquid"):
            fields(body, group, *NAMES)
        if body := self.section(layout, "Nozzles"):
            fields(body, group, "nozzles", *(("align", "delay") if group.nozzles else ()))
        if body := self.section(layout, "Flight"):
            wind(body, group, "wind")
            fields(body, group, "air_drag", "breakup", "slugs", "mist")
            fields(body, group, "inherit", "lifetime", "preroll")
        if body := self.section(layout, "Collisions"):
            fields(body, group, "colliders", "push", "splash", "splash_time", "splat")
        if body := self.section(layout, "Over Life"):
            body.use_property_split = False
            for name in CURVES:
                body.prop(group, f"use_{name}")
                node = curve_node(group, name)
                if node and getattr(group, f"use_{name}"):
                    body.template_curve_mapping(node, "mapping")
        if body := self.section(layout, "Display"):
            material_slot(body, group.stream)
            fields(body, group, "drop_rate", "viewport_share", "seed", "show_overlay")
