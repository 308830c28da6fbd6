"""The objects, modifiers and collections that effects are made of."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, nullcontext
from typing import cast

import bpy
import numpy as np
from bpy.types import (
    ID,
    Collection,
    Context,
    Depsgraph,
    Material,
    Mesh,
    Modifier,
    NodesModifier,
    NodeTree,
    Object,
    RigidBodyObject,
    Scene,
    ViewLayer,
    bpy_struct,
)

from ... import compat
from ...nodes.building.builder import ROLE
from ...nodes.exports import BLANK, MESHES
from ...physics.errors import Refusal
from ...properties.effects import kinds_of, mark
from ...properties.kinds import TRAITS, Kind
from . import links, users
from .narrow import mesh_of, scene_of, some


def is_local(block: ID | None) -> bool:
    return block is None or (block.library is None and block.override_library is None)


def is_writable(obj: Object) -> bool:
    """Whether our mesh attributes can be written now."""
    mesh = obj.data
    return is_local(obj) and is_local(mesh) and isinstance(mesh, Mesh) and not mesh.is_editmode


def is_shared(block: ID, among: int = 1) -> bool:
    """Whether a data-block has more users than the `among` that the caller knows of."""
    return block.users - block.use_fake_user > among


def is_ours(block: ID) -> bool:
    """Of a collection, a material or a node group."""
    return block.get(ROLE) is not None


def is_generated(obj: Object) -> bool:
    """Whether our nodes make all its shape. With those applied, it is a mesh like any other."""
    traits = (TRAITS[kind] for kind in kinds_of(obj))
    return any(each.is_generated and find_modifier(obj, each.role) for each in traits)


def edited_meshes(ours: list[Object], edited: set[ID] | None) -> list[Object]:
    """Those that can be written, and that an edit has changed or whose mesh it has."""
    changed = (obj for obj in ours if edited is None or obj in edited or obj.data in edited)
    return list(filter(is_writable, changed))


def yield_to_model(obj: Object, kind: Kind, holds_a_model: Callable[[Mesh], bool]) -> bool:
    """Takes our nodes off if they would hide what the user has put in the mesh, and says so."""
    modifier = find_modifier(obj, TRAITS[kind].role)
    if modifier is None or not holds_a_model(mesh_of(obj)):
        return False
    remove_modifier(obj, modifier)
    return True


def require_local(obj: Object) -> None:
    if not (is_local(obj) and is_local(obj.data)):
        raise Refusal(f'"{obj.name}" is linked from a library. Make it local first')


def ancestors(obj: Object) -> Iterator[Object]:
    while parent := obj.parent:
        yield (obj := parent)


def a_type(obj: Object) -> str:
    """As in "a camera" or "an empty"."""
    noun = obj.type.lower().replace("_", " ")
    return f"an {noun}" if noun[0] in "aeiou" else f"a {noun}"


def new_mesh_effect(name: str, kind: Kind, group: NodeTree, material: Material) -> Object:
    """An object, not yet in any scene, whose nodes make all that shows of it."""
    obj = bpy.data.objects.new(name, bpy.data.meshes.new(name))
    mark(obj, kind)
    mesh_of(obj).materials.append(material)
    add_modifier(obj, group)
    return obj


def place(context: Context, obj: Object) -> None:
    """Puts a new object in the active collection, as the only one selected."""
    collection, layer = context.collection, some(context.view_layer).active_layer_collection
    if not (collection and is_local(collection) and layer and layer.is_visible):
        collection = scene_of(context).collection
    collection.objects.link(obj)
    select_only(context, [obj])


def select_only(context: Context, objects: list[Object]) -> None:
    view_layer = some(context.view_layer)
    view_layer.update()
    for other in list(view_layer.objects.selected):
        other.select_set(False)
    for obj in objects:
        obj.select_set(True)
    view_layer.objects.active = objects[-1]


def add_modifier(obj: Object, group: NodeTree) -> NodesModifier:
    modifier = cast(NodesModifier, obj.modifiers.new(group.name, "NODES"))
    modifier.node_group = group
    return modifier


def remove_modifier(obj: Object, modifier: Modifier) -> None:
    if isinstance(modifier, NodesModifier) and modifier.node_group:
        compat.release_inputs(modifier)
    obj.modifiers.remove(modifier)


def find_modifier(obj: Object, role: str) -> NodesModifier | None:
    """Our modifier, or None once the user has applied or removed it."""
    for modifier in obj.modifiers:
        group = isinstance(modifier, NodesModifier) and modifier.node_group
        if group and group.get(ROLE) == role:
            return cast(NodesModifier, modifier)
    return None


def set_inputs(modifier: NodesModifier, **values: float | tuple[float, ...] | ID | None) -> None:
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


def first_material(obj: Object) -> Material | None:
    """Nodes cannot read a material slot, so this is passed to them as an input."""
    return obj.material_slots[0].material if obj.material_slots else None


def last_material_input(obj: Object, before: NodesModifier | None) -> Material | None:
    """That of the last of our other modifiers to take one, which is what made its points."""
    ours = (m for m in obj.modifiers if isinstance(m, NodesModifier) and m != before)
    taking = [m for m in ours if m.node_group and is_ours(m.node_group)]
    taking = [each for each in taking if "Material" in compat.input_names(each)]
    return compat.modifier_input(taking[-1], "Material") if taking else first_material(obj)


def in_context(**members: object) -> AbstractContextManager[object]:
    """For Blender's operators and updates, which act on whatever the context holds.

    A job shares the main thread's context, and changing it from there crashes that thread.
    """
    if not compat.is_main_thread():
        return nullcontext()
    # Through the class: a file browser that is still opening answers None for any member.
    return Context.temp_override(bpy.context, **members)  # type: ignore[arg-type, return-value]


def view_layer_of(scene: Scene) -> ViewLayer:
    """The one whose evaluation Waterworks follows."""
    context = bpy.context
    return (context.scene == scene and context.view_layer) or scene.view_layers[0]


def evaluated_copy(obj: Object, depsgraph: Depsgraph | None) -> Object | None:
    """None before its first evaluation, as when a window turns to another scene."""
    copy = obj.evaluated_get(depsgraph) if depsgraph else None
    return copy if isinstance(copy, Object) and copy != obj else None


def assign(owner: bpy_struct, name: str, value: object) -> None:
    """Writes only a change, as each write makes Blender evaluate the owner again."""
    if getattr(owner, name) != value:
        setattr(owner, name, value)


def set_custom(obj: Object, values: Mapping[str, list[float] | float | None]) -> None:
    """As `assign`, for the custom properties that materials read. None deletes one."""
    for key, value in values.items():
        if value is None and obj.get(key) is not None:
            del obj[key]
        elif value is None or np.array_equal(obj.get(key, ()), value):
            continue
        else:
            obj[key] = value
        obj.update_tag(refresh={"OBJECT"})


def helper_collection(
    current: Collection | None, name: str, members: Iterable[Object]
) -> Collection:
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


def own_collection(modifier: NodesModifier, name: str) -> Collection | None:
    """The helper collection in that input. A copy of an object starts out with the first one's."""
    listed = compat.modifier_input(modifier, name)
    return listed if listed and is_local(listed) and not users.has_several(listed) else None


def lock(
    obj: Object, is_locked: bool, channels: Iterable[str] = ("location", "rotation", "scale")
) -> None:
    for channel in channels:
        setattr(obj, f"lock_{channel}", (is_locked,) * 3)


def collide_with_nothing(body: RigidBodyObject) -> None:
    body.collision_collections = [False] * 20  # type: ignore[assignment]


def hand_over(obj: Object) -> None:
    """Makes an object that we added a plain one of the user's."""
    obj.property_unset("waterworks")
    obj.hide_select = False
    lock(obj, False)
    for modifier in filter(None, [find_modifier(obj, role) for role in (BLANK, MESHES)]):
        remove_modifier(obj, modifier)
    for kept in obj.modifiers:
        if ROLE in (getattr(kept, "node_group", None) or ()):
            kept.show_viewport = True  # as no shader draws it any more


def delete(objects: Iterable[Object]) -> None:
    objects = list(objects)
    meshes = {obj.data for obj in objects if obj.data}
    bpy.data.batch_remove(objects)
    bpy.data.batch_remove([mesh for mesh in meshes if mesh.users == 0])
