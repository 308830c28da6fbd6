"""Objects that render but are disabled in viewports, which water therefore cannot meet."""

from bpy.types import Collection, Object, Scene

from ...properties.effects import effect
from ...properties.kinds import Kind
from ..access import extents, objects
from ..access.members import members_of
from . import listing


def unseen_by_jets(scene: Scene) -> set[Object]:
    return _unseen(scene, {effect(obj).jet.colliders for obj in members_of(scene)[Kind.JET]})


def unseen_land(scene: Scene) -> set[Object]:
    """Those that reach through the level of a water that has surf."""
    found = set()
    for water in (obj for obj in members_of(scene)[Kind.WATER] if effect(obj).water.surf):
        for obj in _unseen(scene, {effect(water).water.colliders}) - {water}:
            low, high = extents.present_bounds(obj)[:, 2]
            found |= {obj} if low < water.matrix_world.translation.z < high else set()
    return found


def _unseen(scene: Scene, collections: set[Collection | None]) -> set[Object]:
    listed = {o for each in collections for o in listing.listing_for(scene, each).unseen.values()}
    return listed.intersection(objects.view_layer_of(scene).objects) if listed else listed


def enable_colliders(scene: Scene) -> None:
    unseen = unseen_by_jets(scene) | unseen_land(scene)
    holders = [c for c in scene.collection.children_recursive if unseen & set(c.all_objects)]
    for block in filter(objects.is_local, (*unseen, *holders)):
        objects.assign(block, "hide_viewport", False)
