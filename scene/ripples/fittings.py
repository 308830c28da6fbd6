"""Gives a rippling water its Field and its modifiers, and takes them off any other."""

from itertools import pairwise

import bpy
from bpy.types import NodesModifier, Object, Scene

from ... import compat
from ...nodes.materials import jet_material
from ...nodes.ripples import ripples_group
from ...nodes.spray import spray_group
from ...properties.effects import effect
from ...properties.kinds import TRAITS, Kind
from .. import water
from ..access import objects
from ..access.members import members_of
from ..access.state import Change, Part
from . import storage

_RIPPLES, _SPRAY = "Waterworks Ripples", "Waterworks Spray"  # the roles of the modifiers


_is_swept = Part(lambda _: False, Change.MEMBERS)


def repair(scene: Scene) -> bool:
    changed = False
    for obj in filter(objects.is_local, members_of(scene)[Kind.WATER]):
        if water.has_ripples(obj):
            changed |= _fit(obj)
        elif not storage.is_baked(obj):
            changed |= strip(obj)
    return sweep(scene) or changed


def sweep(scene: Scene) -> bool:
    """Deletes the Fields of waters that have been deleted."""
    unused = [] if _is_swept.of(scene) else storage.unused_fields()
    _is_swept.put(scene, True)
    if unused:
        objects.delete(unused)
    return bool(unused)


def strip(obj: Object) -> bool:
    field, modifiers = effect(obj).water.field, _own_modifiers(obj)
    for modifier in modifiers:
        objects.remove_modifier(obj, modifier)
    if field:
        effect(obj).water.field = None
        write(obj)
        if objects.is_local(field) and not _owners(field):
            objects.delete([field])
    return bool(field or modifiers)


def write(obj: Object) -> None:
    """Ripples come before the cut that boats make, and spray after it."""
    field, spray = storage.field_of(obj), spray_modifier(obj)
    for role in (TRAITS[Kind.WATER].role, _RIPPLES, _SPRAY):
        if modifier := objects.find_modifier(obj, role):
            objects.set_inputs(modifier, Field=field)
    if (
        spray
        and "Material" in compat.input_names(spray)
        and not compat.modifier_input(spray, "Material")
    ):
        objects.set_inputs(spray, Material=jet_material())
    found = filter(
        None, (objects.find_modifier(obj, r) for r in (_RIPPLES, water.KEEP_OUT, _SPRAY))
    )
    names = [modifier.name for modifier in found]
    for earlier, later in pairwise(names):
        if obj.modifiers.find(later) < obj.modifiers.find(earlier):
            obj.modifiers.move(obj.modifiers.find(later), obj.modifiers.find(earlier))


def spray_modifier(obj: Object) -> NodesModifier | None:
    return objects.find_modifier(obj, _SPRAY)


def _fit(obj: Object) -> bool:
    field, before = storage.field_of(obj), len(obj.modifiers)
    # A copy of a water starts out with the Field of the first.
    is_others = field and (
        not objects.is_local(field) or min(_owners(field) | {obj.session_uid}) < obj.session_uid
    )
    if field is None or is_others:
        effect(obj).water.field = storage.new_field(field)
    if not (objects.is_generated(obj) or objects.find_modifier(obj, _RIPPLES)):
        objects.add_modifier(obj, ripples_group())
    if not spray_modifier(obj):
        objects.add_modifier(obj, spray_group()).show_viewport = False
    has_changed = field != storage.field_of(obj) or len(obj.modifiers) != before
    if has_changed:
        write(obj)
    return has_changed


def _own_modifiers(obj: Object) -> list[NodesModifier]:
    return list(filter(None, (objects.find_modifier(obj, role) for role in (_RIPPLES, _SPRAY))))


def _owners(field: Object) -> set[int]:
    waters = (obj for scene in bpy.data.scenes for obj in members_of(scene)[Kind.WATER])
    return {obj.session_uid for obj in waters if effect(obj).water.field == field}
