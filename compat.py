"""Every difference between the supported versions of Blender."""

import atexit
import ctypes
import sys
from collections.abc import Callable
from functools import cache
from typing import Any

import bpy

_LAST_KNOWN_LAYOUT = (5, 3)


class _RigidBodyCon(ctypes.Structure):
    """The struct of that name in Blender's DNA_rigidbody_types.h."""

    _fields_ = (
        ("objects", ctypes.c_void_p * 2),
        ("other_settings", ctypes.c_byte * 112),
        ("motor", ctypes.c_float * 4),
        ("physics_constraint", ctypes.c_void_p),
    )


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


def disown_constraint(settings: Any) -> bool:
    """Makes Blender forget the solver's constraint for these settings, and so never free it.

    In 4.5 and later, freeing a constraint reads both its bodies. Blender frees a deleted body
    first and tells no handler, so the constraint can never be freed safely, and no call lets go
    of it. This costs 1.4 kB. It writes only where the struct is as expected, and returns whether.
    """
    if bpy.app.version[:2] > _LAST_KNOWN_LAYOUT:
        return False
    struct = _RigidBodyCon.from_address(settings.as_pointer())
    ends = [obj.as_pointer() if obj else None for obj in (settings.object1, settings.object2)]
    motor = [
        settings.motor_lin_target_velocity, settings.motor_ang_target_velocity,
        settings.motor_lin_max_impulse, settings.motor_ang_max_impulse,
    ]  # fmt: skip
    is_known = list(struct.objects) == ends and list(struct.motor) == motor
    if is_known:
        struct.physics_constraint = None
    return is_known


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
    inputs = (item for item in items if getattr(item, "in_out", "") == "INPUT")
    return str(next(item.identifier for item in inputs if item.name == name))
