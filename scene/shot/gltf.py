"""Keeps tables and helpers out of glTF, whose exporter applies no modifier unless it is asked."""

from typing import Protocol

from bpy.types import Object

from ...properties.effects import kind_of
from ...properties.kinds import TRAITS
from ..access import objects


class _Option(Protocol):
    export_mesh: bool


class _Node(Protocol):
    blender_object: object
    keep_tag: bool


class _Tree(Protocol):
    nodes: dict[str, _Node]


class Hooks:
    """The exporter calls these by name."""

    def gather_node_mesh_hook(
        self, option: _Option, obj: Object | None, settings: dict[str, object]
    ) -> None:
        traits = TRAITS.get(kind_of(obj))
        if obj and traits and objects.find_modifier(obj, traits.role):
            option.export_mesh &= bool(settings["gltf_apply"])

    def gather_tree_filter_tag_hook(self, tree: _Tree, settings: dict[str, object]) -> None:
        """It takes all of a body's children, also the collision pieces that are in no scene."""
        for each in tree.nodes.values():
            obj = each.blender_object
            traits = TRAITS.get(kind_of(obj)) if isinstance(obj, Object) else None
            if traits and traits.is_helper and not traits.role:
                each.keep_tag = False
