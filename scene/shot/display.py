"""Whether viewports show effects by their shaders or as real geometry. It is never both.

A modifier's switch covers all viewports, so while one of them needs the geometry, all show it.
"""

from collections.abc import Iterator
from typing import cast

import bpy
from bpy.types import ID, NodesModifier, NodeTree, Object, Scene, SpaceView3D

from ...nodes.building import stamps
from ...nodes.building.builder import ROLE
from ...nodes.exports import BLANK
from ...properties.effects import kind_of, kinds_of, shot
from ...properties.kinds import TRAITS
from ..access import objects
from ..access.evaluation import Evaluation
from ..access.members import members_of
from ..access.narrow import some
from ..access.state import Change, Memo, Part
from ..cache import runs
from . import guests, table

_applied: Memo[dict[str, bool]] = Memo()  # by object and role; a later flip is the user's own
_read: Part[set[Object] | None] = Part(lambda _: None, Change.MEMBERS)  # by the user's own things


def drawn(scene: Scene) -> Iterator[tuple[str, Object]]:
    """The role of each modifier that shaders are to stand in for, and its carrier."""
    for each, obj in table.carriers(scene):
        modifier = each.drawn_modifier(obj)
        if modifier and not modifier.show_viewport:
            yield some(modifier.node_group)[ROLE], obj


def follow(scene: Scene, evaluation: Evaluation) -> None:
    """After an edit, which may have pointed a modifier, a constraint or a node at a surface."""
    for block, _, is_reshaped in evaluation.updates if _read.peek(scene) is not None else ():
        may_point = isinstance(block, Object) and (is_reshaped or block.constraints)
        if isinstance(block, NodeTree) or (may_point and not kinds_of(cast(Object, block))):
            _read.take(scene)


def update(scene: Scene) -> None:
    found = ((obj, each.drawn_modifier(obj)) for each, obj in table.carriers(scene))
    switched = [(obj, modifier) for obj, modifier in found if modifier]
    shadings = list(_shadings(scene)) if switched else []
    is_all = bool(switched) and (shot(scene).show_geometry or "RENDERED" in shadings)
    is_shaded = "MATERIAL" in shadings or (bool(switched) and shot(scene).as_meshes)
    is_news = False
    for obj, modifier in switched:
        group = some(modifier.node_group)
        wanted = is_all or stamps.is_outdated(group)  # shaders read only today's format
        if _is_a_surface(obj, modifier):
            is_edited = stamps.is_given_up(group)
            wanted = wanted or is_shaded or is_edited or _has_dependents(scene, obj)
        is_news |= _switch(modifier, wanted) and wanted
    if is_news:
        runs.show(scene, table.stepped())
    for obj in guests.of(scene):
        for each in obj.modifiers:
            nodes = getattr(each, "node_group", None)
            if nodes and each.show_render and nodes.get(ROLE, BLANK) != BLANK:
                _switch(cast(NodesModifier, each), True)


def _is_a_surface(obj: Object, modifier: NodesModifier) -> bool:
    """Whether it makes a mesh that other things can use, and not only drops."""
    traits = TRAITS[kind_of(obj)]
    return traits.is_solid and some(modifier.node_group)[ROLE] == traits.role


def _has_dependents(scene: Scene, obj: Object) -> bool:
    """Whether anything of the user's reads its mesh, as a Shrinkwrap or a modifier on it does."""
    groups = (getattr(each, "node_group", None) for each in obj.modifiers if each.show_viewport)
    if obj.rigid_body or not all(group and objects.is_ours(group) for group in groups):
        return True
    if (read := _read.peek(scene)) is None:
        effects = members_of(scene).effects
        users = bpy.data.user_map(subset=effects, value_types={"OBJECT", "NODETREE"})
        read = {each for each in effects if any(_reads(user, each) for user in users[each])}
        _read.put(scene, read)
    return obj in read


def _reads(user: ID, obj: Object) -> bool:
    """A child only follows it, unless that is by a vertex or with a modifier of its own."""
    if not isinstance(user, Object):
        return not objects.is_ours(user)
    is_only_a_child = user.parent == obj and user.parent_type == "OBJECT"
    has_pointers = user.constraints or (user.modifiers and not kinds_of(user))
    return user != obj and bool(has_pointers or not (is_only_a_child or kinds_of(user)))


def _switch(modifier: NodesModifier, wanted: bool) -> bool:
    """Returns whether that is news to it."""
    holder, role = cast(Object, modifier.id_data), some(modifier.node_group)[ROLE]
    applied = _applied.setdefault(holder.session_uid, {})
    if applied.get(role) == wanted:
        return False
    applied[role] = wanted
    objects.assign(modifier, "show_viewport", wanted)  # on linked data, that is not saved
    if role == TRAITS[kind_of(holder)].role and (blank := objects.find_modifier(holder, BLANK)):
        objects.assign(blank, "show_viewport", not wanted)
    return True


def _shadings(scene: Scene) -> Iterator[str]:
    managers = () if bpy.app.background else bpy.data.window_managers
    windows = (window for each in managers for window in each.windows if window.scene == scene)
    views = (area.spaces.active for window in windows for area in window.screen.areas)
    return (view.shading.type for view in views if isinstance(view, SpaceView3D))
