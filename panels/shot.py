"""The panels that are always there: adding effects, and baking them."""

from bpy.types import Context

from ..properties.effects import shot
from ..scene.access.effect import Advice
from ..scene.access.members import members_of
from ..scene.access.narrow import layout_of, scene_of
from ..scene.shot import advice, bake, rendering, staleness
from ..viewport import resources
from .base import Icon, Sidebar, draw_advice, paragraph
from .menus import EFFECT_BUTTONS

_STATUS: dict[bake.Status, tuple[str, Icon]] = {
    bake.Status.LIVE: ("Live. Bake before you render an animation", "PLAY"),
    bake.Status.BAKED: ("Baked", "CHECKMARK"),
}


class AddPanel(Sidebar):
    bl_idname = "WATERWORKS_PT_add"
    bl_label = "Waterworks"

    def draw(self, context: Context) -> None:
        layout = layout_of(self)
        if name := members_of(scene_of(context)).too_new:
            text = f'"{name}" was saved by a newer Waterworks, so this scene is left as it is'
            draw_advice(layout, context, Advice(text, "screen.userpref_show", "Update"))
        column = layout.column(align=True)
        column.scale_y = 1.2
        for buttons in EFFECT_BUTTONS:
            row = column.row(align=True)
            for operator, icon in buttons:
                if operator == "add_snow_cover":  # whose own label is too long for half a row
                    row.operator(f"waterworks.{operator}", icon=icon, text="Snow Cover")
                else:
                    row.operator(f"waterworks.{operator}", icon=icon)


class BakePanel(Sidebar):
    bl_idname = "WATERWORKS_PT_bake"
    bl_label = "Shot"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool(members_of(scene_of(context)).effects)

    def draw(self, context: Context) -> None:
        layout = layout_of(self)
        scene = scene_of(context)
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
            draw_advice(layout, context, Advice(notice, "waterworks.bake", "Bake"))
        for each in advice.on_bake(scene):
            draw_advice(layout, context, each)
        if resources.failures:
            text = "This GPU did not compile a shader. Real Geometry shows the effects without it"
            paragraph(layout.box(), context, text, "ERROR")
        layout.prop(shot(scene), "show_geometry")
