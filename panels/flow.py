"""The panels of the sources of flowing water. The water's own is with those of the others."""

from typing import TypeVar

from bpy.types import Object, UILayout

from ..properties.effects import effect
from ..properties.flow import ReleaseProperties, RiverProperties, SpringProperties
from ..properties.kinds import Kind
from .base import EffectPanel, fields

Source = TypeVar("Source", SpringProperties, RiverProperties, ReleaseProperties)


class _SourcePanel(EffectPanel[Source]):
    names: tuple[str, ...] = ()

    def draw_header_preset(self, context: object) -> None:
        """A source has no presets."""

    def draw_settings(self, layout: UILayout, obj: Object, group: Source) -> None:
        fields(layout, group, *self.names)
        if (water := group.water) and (body := self.section(layout, "Flowing Water")):
            fields(body, effect(water).water, "roughness", "flow_cell", "preroll", "colliders")


class SpringPanel(_SourcePanel[SpringProperties]):
    bl_idname = "WATERWORKS_PT_spring"
    bl_label = "Spring"
    kind, names = Kind.SPRING, ("flow", "radius")


class RiverPanel(_SourcePanel[RiverProperties]):
    bl_idname = "WATERWORKS_PT_river"
    bl_label = "River"
    kind, names = Kind.RIVER, ("width", "depth", "flow", "has_outlet")


class ReleasePanel(_SourcePanel[ReleaseProperties]):
    bl_idname = "WATERWORKS_PT_release"
    bl_label = "Released Water"
    kind = Kind.RELEASE
