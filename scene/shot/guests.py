"""Effects that a scene shows only through a collection instance.

Nothing simulates those and no shader draws them, so they play by their bake and their nodes.
"""

from collections.abc import Iterator

import bpy
from bpy.types import Collection, Object, Scene

from ...physics.errors import quoted
from ...properties.effects import carries, is_from_newer_release, kinds_of
from .. import rig
from ..access.state import Change, Part
from ..cache import fields
from . import table


def _find(scene: Scene) -> list[Object]:
    if len(bpy.data.scenes) == 1 and not bpy.data.libraries:  # where they must have come from
        return []
    own = set(scene.objects)
    held = {obj for each in set(_instanced(own)) for obj in each.all_objects} - own
    ours = (obj for obj in held if kinds_of(obj) and not is_from_newer_release(obj))
    return sorted(ours, key=lambda obj: obj.name_full)


def _instanced(holders: set[Object]) -> Iterator[Collection]:
    instancers = (obj for obj in holders if obj.instance_type == "COLLECTION")
    for collection in filter(None, {obj.instance_collection for obj in instancers}):
        yield collection
        yield from _instanced(set(collection.all_objects))


_guests = Part(_find, Change.MEMBERS)


def of(scene: Scene) -> list[Object]:
    """With their helpers."""
    try:
        return [obj for obj in _guests.of(scene) if obj.session_uid]
    except ReferenceError:  # a script has removed their library
        return _guests.put(scene, _find(scene))


def are_in_the_file() -> bool:
    return any(map(of, bpy.data.scenes))


def problem(scene: Scene) -> str:
    """Says which need a bake, and where."""
    late = [o for o in of(scene) if _lacks_a_bake(o)]
    late = [obj for obj in late if not obj.hide_render]
    if not late:
        return ""
    first = late[0]
    homes = [each.name for each in first.users_scene if not each.library]
    home = bpy.path.basename(first.library.filepath) if first.library else next(iter(homes), "")
    where = f'in "{home}"' if home else "in a scene of its own"
    return f"{quoted([obj.name for obj in late])} cannot play in an instance. Bake it {where} first"


def _lacks_a_bake(obj: Object) -> bool:
    stepped = (each for each in table.stepped() if carries(obj, each.kind) and each.is_on(obj))
    is_pushed = any(each.is_in_solver and carries(obj, each.kind) for each in table.pushing())
    is_loose = obj.rigid_body and not (obj.rigid_body.kinematic or rig.has_baked_motion(obj))
    return bool(is_pushed and is_loose) or not all(fields.is_locked(e.holder(obj)) for e in stepped)
