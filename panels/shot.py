"""The panels that are always there: adding effects, and baking them."""

from typing import Any

from ..properties.effects import shot
from ..scene import advice, bake, rendering
from ..scene.roster import roster
from ..scene.shot import staleness
from ..viewport import resources
from .base import Sidebar, draw_advice, paragraph
from .menus import EFFECT_BUTTONS

_STATUS = {
    bake.Status.LIVE: ("Live. Bake before you render an animation", "PLAY"),
    bake.Status.BAKED: ("Baked", "CHECKMARK"),
}


class AddPanel(Sidebar):
    bl_idname = "WATERWORKS_PT_add"
    bl_label = "Waterworks"

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        if name := roster(context.scene).too_new:
            text = f'"{name}" was saved by a newer Waterworks, so this scene is left as it is'
            draw_advice(layout, context, advice.Advice(text, "screen.userpref_show", "Update"))
        column = layout.column(align=True)
        column.scale_y = 1.2
        for buttons in EFFECT_BUTTONS:
            row = column.row(align=True)
            for operator, icon in buttons:
                text = "Snow Cover" if operator == "add_snow_cover" else ""
                row.operator(f"waterworks.{operator}", icon=icon, **{"text": text} if text else {})


class BakePanel(Sidebar):
    bl_idname = "WATERWORKS_PT_bake"
    bl_label = "Shot"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return bool(roster(context.scene).effects)

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        scene = context.scene
        status = bake.status(scene)
        said = _STATUS.get(status) or (f"Stale: {staleness.cause(scene)}", "ERROR")
        paragraph(layout, context, *said)
        row = layout.row(align=True)
        row.scale_y = 1.2
        row.operator("waterworks.bake", icon="FILE_CACHE")
        free = row.row(align=True)
        free.enabled = status != bake.Status.LIVE
        free.operator("waterworks.free_bake", icon="TRASH")
        if notice := rendering.notice(scene):
            draw_advice(layout, context, advice.Advice(notice, "waterworks.bake", "Bake"))
        for each in advice.on_bake(scene):
            draw_advice(layout, context, each)
        if resources.failures:
            text = "This GPU did not compile a shader. Real Geometry shows the effects without it"
            paragraph(layout.box(), context, text, "ERROR")
        layout.prop(shot(scene), "show_geometry")
