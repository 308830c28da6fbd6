"""Gives effects the modifiers of nodes/exports.py, and takes them off again."""

from collections.abc import Iterable

from bpy.types import NodesModifier, Object, Scene

from ...nodes.exports import BLANK, MESHES, blank_group, meshes_group
from ...properties.effects import kind_of, shot
from ...properties.kinds import TRAITS
from ..access import blocks, objects
from ..access.members import members_of
from . import table


def repair(scene: Scene) -> bool:
    """Returns whether it changed anything."""
    found, changed = members_of(scene), False
    for obj in filter(objects.is_local, found.effects + found.shown_helpers):
        traits = TRAITS[kind_of(obj)]
        own = objects.find_modifier(obj, traits.role)
        is_drawn = traits.is_helper or own in (e.drawn_modifier(obj) for e in table.carried_by(obj))
        if own and is_drawn and not (objects.find_modifier(obj, BLANK) or blocks.has_outdated(obj)):
            _add_blank(obj, own, traits.blank)
            changed = True
        if traits.exported_colour is not None:
            changed |= make_meshes(obj) if shot(scene).as_meshes else unmake_meshes([obj])
    return changed


def make_meshes(obj: Object) -> bool:
    """Returns whether it lacked the modifier."""
    traits, modifier = TRAITS.get(kind_of(obj)), objects.find_modifier(obj, MESHES)
    colour = traits.exported_colour if traits else None
    if colour is None:
        return False
    is_new = modifier is None
    if modifier is None:
        modifier = objects.add_modifier(obj, meshes_group(colour))
        modifier.show_viewport = not colour  # water and films are read back in viewports
    if (place := obj.modifiers.find(modifier.name)) < len(obj.modifiers) - 1:
        obj.modifiers.move(place, len(obj.modifiers) - 1)
    drops = objects.last_material_input(obj, before=modifier)
    objects.set_inputs(modifier, Material=drops, Own=objects.first_material(obj))
    return is_new


def unmake_meshes(holders: Iterable[Object]) -> bool:
    found = {obj: modifier for obj in holders if (modifier := objects.find_modifier(obj, MESHES))}
    for obj, modifier in found.items():
        objects.remove_modifier(obj, modifier)
    return bool(found)


def _add_blank(obj: Object, own: NodesModifier, variant: str) -> None:
    blank = objects.add_modifier(obj, blank_group(variant))
    blank.show_render = blank.show_in_editmode = blank.show_expanded = False
    blank.show_viewport = not own.show_viewport
    obj.modifiers.move(len(obj.modifiers) - 1, obj.modifiers.find(own.name) + 1)
    obj.modifiers.active = own
