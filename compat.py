"""Every difference between the supported versions of Blender."""

import atexit
import sys
from collections.abc import Callable
from functools import cache
from typing import Any

import bpy


def fcurve_collections(user: Any) -> list[Any]:
    """The collections of F-curves that animation data, or an NLA strip, takes from its action."""
    if user is None or user.action is None:
        return []
    if bpy.app.version < (4, 4):
        return [user.action.fcurves]
    strips = (strip for layer in user.action.layers for strip in layer.strips)
    bags = (strip.channelbag(user.action_slot) for strip in strips) if user.action_slot else ()
    return [bag.fcurves for bag in bags if bag]


def fcurves(user: Any) -> list[Any]:
    return [curve for collection in fcurve_collections(user) for curve in collection]


def modifier_input(modifier: Any, name: str) -> Any:
    identifier = _identifier(modifier, name)
    if hasattr(modifier, "properties"):
        return getattr(modifier.properties.inputs, identifier).value
    return modifier[identifier]


def set_modifier_input(modifier: Any, name: str, value: Any) -> None:
    """Writes only a change, as each write makes Blender evaluate the object again."""
    old = modifier_input(modifier, name)
    if old == value or (isinstance(value, float) and abs(old - value) <= 1e-6 * abs(value)):
        return
    identifier = _identifier(modifier, name)
    if hasattr(modifier, "properties"):
        getattr(modifier.properties.inputs, identifier).value = value
    else:
        modifier[identifier] = value
    modifier.id_data.update_tag()


def new_node_material(name: str) -> Any:
    material = bpy.data.materials.new(name)
    if bpy.app.version < (5, 0):
        material.use_nodes = True
    return material


def curve_to_mesh_takes_scale(node: Any) -> bool:
    """Before 4.5 the node scales its profile by the curve's radius unasked."""
    return any(socket.identifier == "Scale" for socket in node.inputs)


def import_handlers() -> list[Any]:
    """From 4.3, Blender says when data has been appended or linked."""
    handlers = getattr(bpy.app.handlers, "blend_import_post", None)
    return [] if handlers is None else [handlers]


@cache
def exit_cleanly(unregister: Callable[[], None]) -> None:
    """The bpy module shuts down too late if it is still referred to, and 4.2 then crashes.

    Registered classes refer to it, and so do the property callbacks that Blender never frees.
    """

    def let_go() -> None:
        unregister()
        for name, module in list(sys.modules.items()):
            if name.startswith(f"{__package__}."):
                vars(module).pop("bpy", None)

    if not bpy.app.binary_path:
        atexit.register(let_go)


def _identifier(modifier: Any, name: str) -> str:
    items = modifier.node_group.interface.items_tree
    return str(next(item.identifier for item in items if item.name == name))
