"""The panels that are always there: adding effects, and baking them."""

from bpy.types import Context, Header, Scene, UILayout

from ..properties.effects import shot
from ..scene.access.effect import Advice
from ..scene.access.members import members_of
from ..scene.access.narrow import layout_of, scene_of
from ..scene.shot import advice, bake, guests, rendering, staleness
from ..viewport import resources
from .base import Icon, Sidebar, draw_advice, fields, paragraph, section
from .menus import draw_groups

_ICONS: dict[bake.Status, Icon] = {
    bake.Status.LIVE: "PLAY",
    bake.Status.BAKED: "CHECKMARK",
    bake.Status.STALE: "ERROR",
}


class AddPanel(Sidebar):
    bl_idname = "WATERWORKS_PT_add"
    bl_label = "Add"

    def draw(self, context: Context) -> None:
        layout = layout_of(self)
        if name := members_of(scene_of(context)).too_new:
            text = f'"{name}" was saved by a newer Waterworks, so this scene is left as it is'
            draw_advice(layout, context, Advice(text, "screen.userpref_show", "Update"))
        grid = layout.grid_flow(row_major=True, columns=2, even_columns=True, align=True)
        grid.scale_y = 1.2
        draw_groups(grid)


class BakePanel(Sidebar):
    """It comes before every effect's settings, and its header serves while it is closed."""

    bl_idname = "WATERWORKS_PT_bake"
    bl_label = "Shot"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool(members_of(scene_of(context)).effects or guests.of(scene_of(context)))

    def draw_header_preset(self, context: Context) -> None:
        _draw_bake(layout_of(self), scene_of(context))

    def draw(self, context: Context) -> None:
        layout, scene = layout_of(self), scene_of(context)
        if bake.status(scene) == bake.Status.STALE:
            paragraph(layout, context, f"Stale: {staleness.cause(scene)}", "ERROR")
        found = advice.on_bake(scene)
        if (notice := rendering.notice(scene)) and notice not in (each.text for each in found):
            draw_advice(layout, context, Advice(notice, "waterworks.bake", "Bake"))
        for each in found:
            draw_advice(layout, context, each)
        if resources.failures:
            text = "This GPU did not compile a shader. Real Geometry shows the effects without it"
            paragraph(layout.box(), context, text, "ERROR")
        row = layout.row(align=True)
        row.operator("waterworks.playblast", icon="RENDER_ANIMATION")
        row.operator("waterworks.export", icon="EXPORT")
        if body := section(layout, "shot", "Range, Wind and Display"):
            body.use_property_split, own = True, shot(scene)
            ends = ("bake_start", "bake_end") if own.use_own_range else ()
            fields(body, own, "run_up", "use_own_range", *ends)
            fields(body, own, "wind", "show_geometry", "as_meshes")


def draw_in_header(header: Header, context: Context) -> None:
    """In the viewport's own header, which no scrolling hides."""
    if members_of(scene_of(context)).effects and context.mode == "OBJECT":
        _draw_bake(layout_of(header), scene_of(context))


def _draw_bake(layout: UILayout, scene: Scene) -> None:
    status, row = bake.status(scene), layout.row(align=True)
    row.label(text=status.value.title(), icon=_ICONS[status])
    row.operator("waterworks.bake")
    free = row.row(align=True)
    free.enabled = status != bake.Status.LIVE
    free.operator("waterworks.free_bake", text="", icon="TRASH")
    row.separator()
