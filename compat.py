"""Every difference between the supported versions of Blender."""

import _thread
import atexit
import sys
from collections.abc import Callable
from functools import cache
from typing import Any, cast

import bpy
from bpy.types import ID, AnimData, FCurve, Material, NlaStrip, Node, NodesModifier, NodeTree

_MAIN_THREAD = _thread.get_ident()  # Blender imports add-ons on it
# Settings and inputs of nodes that a later Blender added or gave another default. It sets them
# when it opens an older file, so their values do not tell whether a user has changed them.
UNSTEADY_IN_NODES = {
    "Filter Width", "Subsurface Scale", "input_type", "realize_to_point_domain",
    "subsurface_method",
}  # fmt: skip
# In 5.2 each save adds a user, which is never taken off, to what a nodes modifier has as an input.
OVERCOUNTS_USERS = bpy.app.version[:2] == (5, 2)


def is_main_thread() -> bool:
    """Blender's jobs call handlers from threads of their own, and which do so varies by version."""
    return _thread.get_ident() == _MAIN_THREAD


def fcurve_collections(user: AnimData | NlaStrip | None) -> list[Any]:
    """The collections of F-curves that animation data, or an NLA strip, takes from its action."""
    if user is None or user.action is None:
        return []
    if bpy.app.version < (4, 4):
        return [cast(Any, user.action).fcurves]
    strips: Any = (strip for layer in user.action.layers for strip in layer.strips)
    bags = (strip.channelbag(user.action_slot) for strip in strips) if user.action_slot else ()
    return [bag.fcurves for bag in bags if bag]


def fcurves(user: AnimData | NlaStrip | None) -> list[FCurve]:
    return [curve for collection in fcurve_collections(user) for curve in collection]


def input_names(modifier: NodesModifier) -> list[str]:
    return [item.name for item in _inputs(modifier)]


def modifier_input(modifier: NodesModifier, name: str) -> Any:
    identifier = _identifier(modifier, name)
    if hasattr(modifier, "properties"):
        return getattr(cast(Any, modifier).properties.inputs, identifier).value
    return modifier[identifier]


def custom_inputs(modifier: NodesModifier) -> list[tuple[str, object]]:
    """The inputs that are custom properties. From 5.2 they are declared ones, and this is empty."""
    if hasattr(modifier, "properties"):
        return []
    # Some that are False or True come back from a saved file as 0 or 1.
    return [(key, int(v) if isinstance(v, bool) else v) for key, v in modifier.items()]


def set_modifier_input(modifier: NodesModifier, name: str, value: Any) -> None:
    """Writes only a change, as each write makes Blender evaluate the object again."""
    old = modifier_input(modifier, name)
    if isinstance(value, tuple) and tuple(old) == value:
        return
    if old == value or (isinstance(value, float) and abs(old - value) <= 1e-6 * abs(value)):
        return
    identifier = _identifier(modifier, name)
    if hasattr(modifier, "properties"):
        getattr(cast(Any, modifier).properties.inputs, identifier).value = value
    else:
        modifier[identifier] = value
    cast(ID, modifier.id_data).update_tag()


def copy_inputs(source: NodesModifier, target: NodesModifier) -> None:
    """The two have the same node group, or none."""
    for item in _inputs(source) if source.node_group else ():
        if hasattr(item, "default_value"):
            set_modifier_input(target, item.name, modifier_input(source, item.name))


def swap_group(modifier: NodesModifier, group: NodeTree) -> None:
    """Keeps its data-blocks by the name of their input, where Blender goes by the position."""
    held = {item.name: modifier_input(modifier, item.name) for item in _block_inputs(modifier)}
    release_inputs(modifier)
    modifier.node_group = group
    for item in _block_inputs(modifier):
        set_modifier_input(modifier, item.name, held.get(item.name))


def release_inputs(modifier: NodesModifier) -> None:
    """From 5.2, a modifier that is removed still counts as a user of its inputs."""
    for item in _block_inputs(modifier):
        set_modifier_input(modifier, item.name, None)


def _block_inputs(modifier: NodesModifier) -> list[Any]:
    kinds = ("Material", "Collection", "Image", "Object")
    return [item for item in _inputs(modifier) if item.socket_type.endswith(kinds)]


def new_node_material(name: str) -> Material:
    material = bpy.data.materials.new(name)
    if bpy.app.version < (5, 0):
        material.use_nodes = True
    return material


def keep_from_lighting(material: Material) -> None:
    """Cycles then does not sample its glow. A Blender without Cycles lacks the setting."""
    if hasattr(material, "cycles"):
        cast(Any, material).cycles.emission_sampling = "NONE"


def _is_curve_scale(node: Node, key: object) -> bool:
    """It asks for `bl_idname`, as Blender searches a long list for a node's `type`."""
    return key == "Scale" and node.bl_idname == "GeometryNodeCurveToMesh"


def is_implied_input(node: Node, key: object) -> bool:
    """Before 4.5, Curve to Mesh has no Scale, and scales by the curve's radius unasked."""
    return _is_curve_scale(node, key) and all(each.identifier != key for each in node.inputs)


def is_steady_input(node: bpy.types.Node, socket: bpy.types.NodeSocket) -> bool:
    is_radius = _is_curve_scale(node, socket.identifier)
    return socket.enabled and not is_radius and socket.identifier not in UNSTEADY_IN_NODES


def steady_input_name(node: bpy.types.Node, socket: bpy.types.NodeSocket) -> str:
    """Up to Blender 4, Compare has other identifiers for its inputs of each type."""
    return socket.name if node.bl_idname == "FunctionNodeCompare" else socket.identifier


def steady_name(node: bpy.types.Node, output: bpy.types.NodeSocket) -> str | int:
    """Blender has renamed many outputs, and has put new ones before the old in three nodes."""
    if node.bl_idname == "GeometryNodeCaptureAttribute":
        return output.name
    if node.bl_idname == "GeometryNodeSeparateComponents":
        return output.identifier
    names = [each.identifier for each in node.outputs if each.enabled]
    if node.bl_idname == "ShaderNodeLightPath":
        names.sort(key=lambda name: name == "Is Volume Scatter Ray")  # 4.2 lacks it
    return names.index(output.identifier)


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


def _identifier(modifier: NodesModifier, name: str) -> str:
    return str(next(item.identifier for item in _inputs(modifier) if item.name == name))


def _inputs(modifier: NodesModifier) -> list[Any]:
    items = cast(Any, modifier.node_group).interface.items_tree
    return [item for item in items if getattr(item, "in_out", "") == "INPUT"]


def copy_action(source: AnimData, target: AnimData) -> None:
    """Gives `target` a copy of the action. From 4.4 it needs the same slot of that, too."""
    slot = getattr(source, "action_slot", None)
    target.action = source.action and cast(Any, source.action.copy())
    if slot and target.action:
        target.action_slot = target.action.slots[slot.identifier]


def usd_has_points() -> bool:
    """Whether the USD exporter writes a Point Cloud object."""
    return "export_points" in cast(Any, bpy.ops.wm).usd_export.get_rna_type().properties


def new_point_cloud(name: str) -> Any:
    return bpy.data.pointclouds.new(name)


def export(kind: str, **options: object) -> set[str]:
    """Runs the "alembic" or "usd" exporter on what renders. From 5.0 it writes no more unasked."""
    operator = getattr(bpy.ops.wm, f"{kind}_export")
    if "visible_objects_only" in operator.get_rna_type().properties:
        options["visible_objects_only"] = True
    return cast(set[str], operator(evaluation_mode="RENDER", **options))
