"""Takes effects off objects, with all that they made, and leaves the user's work as it was."""

import bpy
from bpy.types import ID, Mesh, Object, Scene

from ...properties.effects import carries, is_baked, kind_of, kinds_of
from ...properties.kinds import HELPERS
from .. import rig
from ..access import animation, blocks, members, motion, objects, state
from ..cache import fields
from . import bake, outputs, table


def with_effects(scene: Scene, selected: list[Object]) -> list[Object]:
    """The objects with effects that a selection stands for."""
    found: list[Object] = []
    for obj in selected:
        meant = [carrier for each in table.EFFECTS for carrier in each.meant_by(obj)]
        found += meant or (lying for each in table.EFFECTS for lying in each.lying_on(scene, obj))
    return list(dict.fromkeys(found))


def remove(scene: Scene, targets: list[Object]) -> None:
    """Objects that Waterworks added are deleted. The user's own meshes stay."""
    others = (obj for each in table.EFFECTS for obj in each.going_with(scene, targets))
    targets = list(dict.fromkeys([*targets, *others]))
    for obj in targets:
        objects.require_local(obj)
    carriers = {each: [obj for obj in targets if carries(obj, each.kind)] for each in table.EFFECTS}
    has_bodies = any(each.is_in_solver and carriers[each] for each in table.pushing())
    borrowed = {each: each.borrowed(scene, targets) for each in table.pushing()}
    has_bodies |= any(borrowed.values())
    if has_bodies:
        rig.require_no_users_bake(scene)
    if is_baked(scene) and (has_bodies or len(targets) == len(members.find_again(scene).effects)):
        bake.free_bake(scene)
    with rig.before_removal(scene, targets, has_bodies):
        outputs.unmake_meshes(targets)
        added: dict[Object, list[Object]] = {}
        for each, found in reversed(carriers.items()):
            for obj in each.remove(scene, found) if found else ():
                added.setdefault(obj, []).extend(filter(objects.is_local, each.helpers_of(obj)))
        for obj in filter(lambda obj: not kinds_of(obj), targets):
            obj.property_unset("waterworks")
        state.release({obj.session_uid for obj in targets})
        _delete([each for obj, helpers in added.items() for each in (obj, *helpers)])
        members.find_again(scene)
        for pushing, found in borrowed.items():
            pushing.give_back(scene, found)
        fields.sweep()
        rig.repair(scene, table.rigged_bodies(scene))
    blocks.purge_unused()


def reset_nodes(targets: list[Object]) -> None:
    for obj in targets:
        objects.require_local(obj)
        helpers = (helper for each in table.carried_by(obj) for helper in each.helpers_of(obj))
        for holder in (obj, *helpers):
            blocks.reset_nodes(holder)


def _delete(doomed: list[Object]) -> None:
    """One that the user's own things follow stays for them, with nothing of the effect on it."""
    users: dict[ID, set[ID]] = bpy.data.user_map(subset=doomed) if doomed else {}
    needed, going = [], set(doomed)
    for obj in doomed:
        followers = [user for user in users[obj] if _is_users_own(user) and user not in going]
        if all(_can_be_freed(user, obj) for user in followers):
            for child in (u for u in users[obj] if isinstance(u, Object) and u.parent == obj):
                pose = child.matrix_world.copy()
                child.parent, child.matrix_world = None, pose
        else:
            needed.append(obj)
    objects.delete(going - set(needed))
    for obj in needed:
        for modifier in list(obj.modifiers):
            objects.remove_modifier(obj, modifier)
        if isinstance(mesh := obj.data, Mesh):
            obj.data = bpy.data.meshes.new(mesh.name)
            if mesh.users == 0:
                bpy.data.meshes.remove(mesh)
        objects.hand_over(obj)


def _is_users_own(user: ID) -> bool:
    if isinstance(user, Object):
        return kind_of(user) not in HELPERS
    return user.id_type not in {"COLLECTION", "SCENE", "WINDOWMANAGER", "SCREEN"}


def _can_be_freed(user: ID, obj: Object) -> bool:
    """A child with no keys, of a parent that never moves, loses nothing by standing alone."""
    if not isinstance(user, Object) or user.parent != obj or not objects.is_local(user):
        return False
    return not (animation.sets_pose(user) or motion.may_move(obj) or user.modifiers)
