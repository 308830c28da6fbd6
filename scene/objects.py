"""The objects, modifiers and collections that effects are made of."""

from collections.abc import Iterable
from contextlib import nullcontext
from typing import Any

import bpy
from bpy.types import Depsgraph, Material, Modifier, NodesModifier, Object, Scene, ViewLayer

from .. import compat
from ..nodes.builder import ROLE
from ..physics.errors import Refusal
from ..properties.effects import Kind, mark
from . import links


def is_local(data: Any) -> bool:
    return data is None or (data.library is None and data.override_library is None)


def is_writable(obj: Any) -> bool:
    """Whether our mesh attributes can be written now."""
    return is_local(obj) and is_local(obj.data) and not obj.data.is_editmode


def is_shared(block: Any, among: int = 1) -> bool:
    """Whether a data-block has more users than the `among` that the caller knows of."""
    return bool(block.users - block.use_fake_user > among)


def require_local(obj: Any) -> None:
    if not (is_local(obj) and is_local(obj.data)):
        raise Refusal(f'"{obj.name}" is linked from a library. Make it local first')


def a_type(obj: Object) -> str:
    """As in "a camera" or "an empty"."""
    noun = obj.type.lower().replace("_", " ")
    return f"an {noun}" if noun[0] in "aeiou" else f"a {noun}"


def new_mesh_effect(name: str, kind: Kind, group: Any, material: Any) -> Any:
    """An object, not yet in any scene, whose nodes make all that shows of it."""
    obj: Any = bpy.data.objects.new(name, bpy.data.meshes.new(name))
    mark(obj, kind)
    obj.data.materials.append(material)
    add_modifier(obj, group)
    return obj


def place(context: Any, obj: Any) -> None:
    """Puts a new object in the active collection, as the only one selected."""
    collection = context.collection
    if not is_local(collection) or not context.view_layer.active_layer_collection.is_visible:
        collection = context.scene.collection
    collection.objects.link(obj)
    select_only(context, [obj])


def select_only(context: Any, objects: list[Any]) -> None:
    context.view_layer.update()
    for other in list(context.view_layer.objects.selected):
        other.select_set(False)
    for obj in objects:
        obj.select_set(True)
    context.view_layer.objects.active = objects[-1]


def add_modifier(obj: Any, group: Any) -> Any:
    modifier = obj.modifiers.new(group.name, "NODES")
    modifier.node_group = group
    return modifier


def remove_modifier(obj: Object, modifier: Modifier) -> None:
    if isinstance(modifier, NodesModifier) and modifier.node_group:
        compat.release_inputs(modifier)
    obj.modifiers.remove(modifier)


def find_modifier(obj: Any, role: str) -> Any:
    """Our modifier, or None once the user has applied or removed it."""
    for modifier in obj.modifiers:
        if (
            modifier.type == "NODES"
            and modifier.node_group
            and modifier.node_group.get(ROLE) == role
        ):
            return modifier
    return None


def set_inputs(modifier: Any, **values: Any) -> None:
    """An input that the user has taken out of the group is passed over."""
    names = compat.input_names(modifier)
    for key, value in values.items():
        if (name := key.replace("_", " ")) in names:
            compat.set_modifier_input(modifier, name, value)


def swap_input(modifier: NodesModifier, old: Material, new: Material) -> None:
    if (
        "Material" in compat.input_names(modifier)
        and compat.modifier_input(modifier, "Material") == old
    ):
        set_inputs(modifier, Material=new)


def first_material(obj: Any) -> Any:
    """Nodes cannot read a material slot, so this is passed to them as an input."""
    return obj.material_slots[0].material if obj.material_slots else None


def in_context(**members: Any) -> Any:
    """For Blender's operators and updates, which act on whatever the context holds.

    A job shares the main thread's context, and changing it from there crashes that thread.
    """
    return bpy.context.temp_override(**members) if compat.is_main_thread() else nullcontext()


def view_layer_of(scene: Scene) -> ViewLayer:
    """The one whose evaluation Waterworks follows."""
    context = bpy.context
    return (context.scene == scene and context.view_layer) or scene.view_layers[0]


def evaluated_copy(obj: Object, depsgraph: Depsgraph | None) -> Object | None:
    """None before its first evaluation, as when a window turns to another scene."""
    copy = obj.evaluated_get(depsgraph) if depsgraph else None
    return copy if isinstance(copy, Object) and copy != obj else None


def assign(owner: Any, name: str, value: Any) -> None:
    """Writes only a change, as each write makes Blender evaluate the owner again."""
    if getattr(owner, name) != value:
        setattr(owner, name, value)


def helper_collection(current: Any, name: str, members: Iterable[Any]) -> Any:
    """A collection in no scene that lists objects for nodes. It makes one if given None."""
    collection = current or bpy.data.collections.new(name)
    if not current:
        collection[ROLE] = name
    wanted, listed = set(members), set(collection.objects)
    for obj in listed - wanted:
        collection.objects.unlink(obj)
    for obj in wanted - listed:
        links.add(collection, obj)
    return collection


def hand_over(obj: Object) -> None:
    """Makes an object that we added a plain one of the user's."""
    obj.property_unset("waterworks")
    obj.hide_select = False
    obj.lock_location = obj.lock_rotation = obj.lock_scale = (False,) * 3  # type: ignore[assignment]
    for modifier in obj.modifiers:
        if ROLE in (getattr(modifier, "node_group", None) or ()):
            modifier.show_viewport = True  # as no shader draws it any more


def delete(objects: Iterable[Any]) -> None:
    objects = list(objects)
    meshes = {obj.data for obj in objects if obj.data}
    bpy.data.batch_remove(objects)
    bpy.data.batch_remove([mesh for mesh in meshes if mesh.users == 0])
