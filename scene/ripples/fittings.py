"""Gives a rippling water its modifiers, and takes them off any other."""

from itertools import pairwise

from bpy.types import NodesModifier, Object, Scene

from ...nodes.building import stamps
from ...nodes.jet_material import jet_material
from ...nodes.water.bed import BEDS
from ...nodes.water.ripples import ripples_group
from ...nodes.water.spray import spray_group
from ...nodes.water.underwater import Box, underwater_material
from ...properties.effects import effect
from ...properties.kinds import TRAITS, Kind
from .. import water
from ..access import blocks, motion, objects
from ..access.narrow import mesh_of, some
from .beds import beds_of

_RIPPLES, _SPRAY = "Waterworks Ripples", "Waterworks Spray"  # the roles of the modifiers


def fit(scene: Scene, obj: Object) -> bool:
    """Returns whether it added any."""
    before = len(obj.modifiers)
    if not (objects.is_generated(obj) or objects.find_modifier(obj, _RIPPLES)):
        objects.add_modifier(obj, ripples_group())
    if not spray_modifier(obj):
        objects.add_modifier(obj, spray_group()).show_viewport = False
    if is_changed := len(obj.modifiers) != before:
        write(scene, obj)
    return is_changed


def strip(obj: Object) -> bool:
    """Returns whether it had any."""
    found = list(filter(None, (objects.find_modifier(obj, role) for role in (_RIPPLES, _SPRAY))))
    for modifier in found:
        objects.remove_modifier(obj, modifier)
    return bool(found)


def write(scene: Scene, obj: Object) -> None:
    """Ripples come before the cut that boats make, and spray after it."""
    spray, own = spray_modifier(obj), effect(obj).water
    groups = (getattr(each, "node_group", None) for each in obj.modifiers)
    is_still = all(g and objects.is_ours(g) for g in groups) and not mesh_of(obj).shape_keys
    beds = beds_of(scene, obj) if spray else dict.fromkeys(BEDS)
    for role in (TRAITS[Kind.WATER].role, _RIPPLES, _SPRAY):
        if modifier := objects.find_modifier(obj, role):
            objects.set_inputs(
                modifier, Field=own.field, Current=own.current[:], Still=float(is_still), **beds
            )
    if spray and not stamps.is_outdated(some(spray.node_group)):
        _write_spray(scene, obj, spray)
    found = (objects.find_modifier(obj, role) for role in (_RIPPLES, water.KEEP_OUT, _SPRAY))
    for earlier, later in pairwise([modifier.name for modifier in found if modifier]):
        if obj.modifiers.find(later) < obj.modifiers.find(earlier):
            obj.modifiers.move(obj.modifiers.find(later), obj.modifiers.find(earlier))


def _write_spray(scene: Scene, obj: Object, spray: NodesModifier) -> None:
    box = _box_for(scene, obj)
    objects.set_inputs(spray, Pixel=water.pixel_size(scene), Box=float(box))
    blocks.give_material(spray, "Material", jet_material)
    if box != Box.NONE:
        blocks.give_material(spray, "Haze", underwater_material)


def _box_for(scene: Scene, obj: Object) -> Box:
    """Only water whose level is its origin's has a box for a camera under it."""
    is_open = objects.is_generated(obj) and not (water.container_of(obj) or water.flows(obj))
    cameras = filter(None, (scene.camera, *(marker.camera for marker in scene.timeline_markers)))
    level = obj.matrix_world.translation.z
    may_dive = any(motion.may_move(e) or e.matrix_world.translation.z < level for e in cameras)
    if not (is_open and may_dive):
        return Box.NONE
    if "EEVEE" in scene.render.engine:
        return Box.FILLED
    own = effect(obj).water
    is_bare = scene.render.engine == "CYCLES" and not (own.depth or own.is_ocean)
    return Box.WALLS if is_bare else Box.NONE


def spray_modifier(obj: Object) -> NodesModifier | None:
    return objects.find_modifier(obj, _SPRAY)


def reading_the_field(obj: Object) -> list[NodesModifier]:
    roles = TRAITS[Kind.WATER].role, _RIPPLES, _SPRAY
    return list(filter(None, (objects.find_modifier(obj, role) for role in roles)))
