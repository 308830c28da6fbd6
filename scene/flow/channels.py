"""The modifiers by which rivers cut their beds into the ground."""

import bpy
from bpy.types import NodesModifier, Object, Scene

from ... import compat
from ...nodes.building.builder import ROLE
from ...nodes.flow.channel import CHANNEL, channel_group
from ...properties.effects import carries, effect, kinds_of
from ...properties.kinds import Kind
from ..access import objects
from ..access.members import members_of
from ..access.state import Change, Part

_CUT_FOR = "waterworks_cut_for"  # a custom property of a river: its name, which a copy's is not
_cut: Part[list[Object]] = Part(lambda scene: _find_cut(scene), Change.MEMBERS)


def cut(scene: Scene, ground: Object, path: Object) -> None:
    """Before any particles, which then stand on the ground as it is cut."""
    modifier = objects.add_modifier(ground, channel_group())
    own = effect(path).river
    objects.set_inputs(modifier, Path=path, Width=own.width, Depth=own.depth)
    kinds = [each.type for each in ground.modifiers]
    if "PARTICLE_SYSTEM" in kinds:
        ground.modifiers.move(ground.modifiers.find(modifier.name), kinds.index("PARTICLE_SYSTEM"))
    _cut.take(scene)


def grounds(scene: Scene) -> list[Object]:
    """Those that a river cuts."""
    return list(filter(_modifiers_of, _cut.of(scene)))


def grounds_of(scene: Scene, path: Object) -> list[Object]:
    return [obj for obj in _cut.of(scene) if path in map(_path_of, _modifiers_of(obj))]


def write(scene: Scene) -> None:
    for ground in filter(objects.is_local, _cut.of(scene)):
        for modifier in _modifiers_of(ground):
            if (path := _path_of(modifier)) and carries(path, Kind.RIVER):
                own = effect(path).river
                objects.set_inputs(modifier, Width=own.width, Depth=own.depth)


def repair(scene: Scene) -> bool:
    """A river that has gone takes its bed along, and a copy of one cuts the same ground."""
    rivers, changed = members_of(scene)[Kind.RIVER], False
    for ground in filter(objects.is_local, list(_cut.of(scene))):
        for modifier in _modifiers_of(ground):
            path = _path_of(modifier)
            if not (path and path.users_scene and carries(path, Kind.RIVER)):
                _remove(ground, modifier)
                changed = True
    for path in rivers:
        if objects.is_local(path) and path.get(_CUT_FOR, path.name) != path.name:
            first = next((each for each in rivers if each.name == path[_CUT_FOR]), None)
            if first and not grounds_of(scene, path):
                for ground in filter(objects.is_local, grounds_of(scene, first)):
                    cut(scene, ground, path)
                    changed = True
        if objects.is_local(path) and path.get(_CUT_FOR) != path.name:
            path[_CUT_FOR] = path.name
    return changed


def fill_in(scene: Scene, path: Object) -> None:
    path.pop(_CUT_FOR, None)
    for ground in grounds_of(scene, path):
        objects.require_local(ground)
        for modifier in (each for each in _modifiers_of(ground) if _path_of(each) == path):
            _remove(ground, modifier)


def _remove(ground: Object, modifier: NodesModifier) -> None:
    objects.remove_modifier(ground, modifier)
    if not (_modifiers_of(ground) or kinds_of(ground)):
        ground.property_unset("waterworks")  # which holds only the count of scene/shot/undo.py


def _find_cut(scene: Scene) -> list[Object]:
    if not any(group.get(ROLE) == CHANNEL for group in bpy.data.node_groups):
        return []
    return [obj for obj in scene.objects if obj.type == "MESH" and _modifiers_of(obj)]


def _modifiers_of(obj: Object) -> list[NodesModifier]:
    found = (each for each in obj.modifiers if isinstance(each, NodesModifier))
    return [each for each in found if each.node_group and each.node_group.get(ROLE) == CHANNEL]


def _path_of(modifier: NodesModifier) -> Object | None:
    has_one = "Path" in compat.input_names(modifier)
    return compat.modifier_input(modifier, "Path") if has_one else None
