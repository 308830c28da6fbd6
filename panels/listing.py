"""The list of a scene's effects. A click on one selects it."""

from typing import Literal

import bpy
from bpy.types import Context, Object, Scene, UILayout

from ..properties.effects import kind_of, shot
from ..properties.kinds import Kind
from ..scene.access.members import members_of
from ..scene.access.narrow import layout_of, scene_of
from .base import Sidebar

_Icon = Literal[
    "MOD_FLUIDSIM",
    "MOD_OCEAN",
    "RIGID_BODY",
    "FREEZE",
    "MOD_SHRINKWRAP",
    "MATFLUID",
    "FORCE_CURVE",
    "FORCE_FORCE",
    "CUBE",
]
_ICONS: dict[Kind, _Icon] = {
    Kind.JET: "MOD_FLUIDSIM",
    Kind.WATER: "MOD_OCEAN",
    Kind.FLOATER: "RIGID_BODY",
    Kind.SNOW: "FREEZE",
    Kind.COVER: "MOD_SHRINKWRAP",
    Kind.WETNESS: "MATFLUID",
    Kind.SPRING: "FORCE_FORCE",
    Kind.RIVER: "FORCE_CURVE",
    Kind.RELEASE: "CUBE",
}


class EffectList(bpy.types.UIList):
    bl_idname = "WATERWORKS_UL_effects"

    def draw_item(
        self,
        context: Context,
        layout: UILayout,
        scene: Scene,
        obj: Object,
        icon: int,
        active_data: object,
        active_property: str,
    ) -> None:
        shown = _ICONS.get(kind_of(obj), "MATFLUID")
        layout.prop(obj, "name", text="", icon=shown, emboss=False)
        layout.prop(obj, "hide_render", text="", emboss=False)

    def filter_items(
        self, context: Context, scene: Scene, name: str
    ) -> tuple[list[int], list[int]]:
        wanted = self.filter_name.lower()
        shown = {obj for obj in members_of(scene).effects if wanted in obj.name.lower()}
        flag = self.bitflag_filter_item
        return [flag * (obj in shown) for obj in scene.objects], []


class EffectsPanel(Sidebar):
    bl_idname = "WATERWORKS_PT_effects"
    bl_label = "Effects"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool(members_of(scene_of(context)).effects)

    def draw(self, context: Context) -> None:
        scene = scene_of(context)
        layout_of(self).template_list(
            EffectList.bl_idname, "", scene, "objects", shot(scene), "listed", rows=2, maxrows=4
        )
