"""Replaces and deletes our node groups, materials and images, but none that the user has edited."""

from collections.abc import Callable

import bpy
from bpy.types import ID, Material, NodesModifier, NodeTree, Object

from ... import compat
from ...nodes.building import stamps
from ...nodes.building.builder import ROLE
from ...nodes.exports import BLANK, MESHES, blank_group, meshes_group
from ...nodes.field import PICKER, picker_group
from ...nodes.flow.channel import CHANNEL, channel_group
from ...nodes.jet import jet_group
from ...nodes.materials import MATERIALS
from ...nodes.origin import mirror_group, origin_group
from ...nodes.water.keep_out import keep_out_group
from ...nodes.water.ripples import ripples_group
from ...nodes.water.spray import spray_group
from ...nodes.water.surface import water_group
from ...nodes.weather.cover import cover_group
from ...nodes.weather.snow import Features, snow_group
from ...nodes.wetness.film import film_group
from . import objects, users

CURVES = "Curves"  # the role of a jet's over-life curves, which are among its settings
# By role. Each takes the variant.
GROUPS: dict[str, Callable[[str], NodeTree]] = {
    "Waterworks Jet": lambda _: jet_group(),
    "Waterworks Water": water_group,
    "Waterworks Ripples": lambda _: ripples_group(),
    CHANNEL: lambda _: channel_group(),
    PICKER: lambda _: picker_group(),
    "Waterworks Spray": lambda _: spray_group(),
    "Waterworks Keep Out": lambda _: keep_out_group(),
    "Waterworks Origin": lambda _: origin_group(),
    "Waterworks Mirror": lambda axis: mirror_group("XYZ".index(axis)),
    "Waterworks Snow": lambda variant: snow_group(Features.of(variant)),
    "Waterworks Snow Cover": cover_group,
    "Waterworks Film": lambda _: film_group(),
    BLANK: blank_group,
    MESHES: meshes_group,
}


def use_variant(modifier: NodesModifier, variant: str) -> None:
    """Edited nodes stay, and the panel then says that they lack a setting."""
    group = modifier.node_group
    is_current = group and not stamps.is_outdated(group)  # an old bake keeps its own
    if group and is_current and stamps.variant_of(group) != variant and _is_replaceable(group):
        compat.swap_group(modifier, GROUPS[group[ROLE]](variant))
        purge_unused()


def reset_nodes(obj: Object) -> None:
    """Gives an effect our nodes in place of edited ones, which stay in the file."""
    for modifier in _our_modifiers(obj):
        group = modifier.node_group
        if group and not _is_replaceable(group):
            modifier.node_group = GROUPS[group[ROLE]](stamps.variant_of(group))
    purge_unused()


def has_edited_nodes(modifier: NodesModifier, variant: str) -> bool:
    """Whether edited nodes stand where those of another variant are wanted."""
    group = modifier.node_group
    return bool(group and stamps.is_given_up(group) and stamps.variant_of(group) != variant)


def has_outdated(obj: Object) -> bool:
    held = [getattr(each, "node_group", None) for each in obj.modifiers]
    held += [slot.material for slot in obj.material_slots]
    return any(stamps.is_outdated(each) and not stamps.is_given_up(each) for each in held if each)


def renew(obj: Object) -> None:
    """Swaps what an earlier release built for what this one builds."""
    renewed: list[stamps.Block] = []
    for modifier in _our_modifiers(obj):
        group = modifier.node_group
        if group and stamps.is_outdated(group) and stamps.is_still_ours(group):
            modifier.node_group = GROUPS[group[ROLE]](stamps.variant_of(group))
            renewed.append(modifier.node_group)
    for slot in obj.material_slots if objects.is_local(obj.data) else ():
        old = slot.material
        if old and stamps.is_outdated(old) and stamps.is_still_ours(old):
            slot.material = MATERIALS[old[ROLE]]()
            renewed.append(slot.material)
            for modifier in _our_modifiers(obj):
                objects.swap_input(modifier, old, slot.material)
    if renewed:
        purge_unused()


def give_material(modifier: NodesModifier, name: str, make: Callable[[], Material]) -> None:
    """To the input of that name, if it has none or one that an earlier release built."""
    if name in compat.input_names(modifier):
        held = compat.modifier_input(modifier, name)
        if not held or (stamps.is_outdated(held) and stamps.is_still_ours(held)):
            objects.set_inputs(modifier, **{name: make()})


def purge_unused() -> None:
    """Drops ours once nothing uses them. Those that the user has edited are kept in the file."""
    data, freed, examined = bpy.data, set[str](), set[int]()
    for blocks in (data.collections, data.materials, data.node_groups, data.images):
        while unused := users.unused(b for b in blocks if b.get(ROLE) and not b.library):
            ours = [block for block in unused if _is_disposable(block, examined)]
            for block in set(unused) - set(ours):
                del block[ROLE]
                block.use_fake_user = True
            freed |= {block.name for block in ours}
            data.batch_remove(ours)  # which frees the groups within them
    for made in (*data.node_groups, *data.materials) if freed else ():
        name = ROLE in made and not made.library and stamps.given_name(made)
        if name in freed and made.name.removeprefix(name)[1:].isdigit():
            made.name = name  # built beside the one that it replaced, it was numbered


def _is_disposable(block: ID, examined: set[int]) -> bool:
    if not isinstance(block, stamps.Block) or block[ROLE] == CURVES:
        return True
    return stamps.is_still_ours(block, examined)


def _is_replaceable(group: NodeTree) -> bool:
    return bool(group.library) or stamps.is_still_ours(group)


def _our_modifiers(obj: Object) -> list[NodesModifier]:
    return list(filter(None, (objects.find_modifier(obj, role) for role in GROUPS)))
