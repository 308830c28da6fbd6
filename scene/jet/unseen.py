"""Objects that render but are disabled in viewports, which jets therefore cannot hit."""

from bpy.types import Object, Scene

from ...properties.effects import effect
from ...properties.kinds import Kind
from ..access import objects
from ..access.members import members_of
from ..colliders import listing


def unseen_colliders(scene: Scene) -> set[Object]:
    collections = {effect(obj).jet.colliders for obj in members_of(scene)[Kind.JET]}
    listed = {o for each in collections for o in listing.listing_for(scene, each).unseen.values()}
    return listed.intersection(objects.view_layer_of(scene).objects) if listed else listed


def enable_colliders(scene: Scene) -> None:
    unseen = unseen_colliders(scene)
    holders = [c for c in scene.collection.children_recursive if unseen & set(c.all_objects)]
    for block in filter(objects.is_local, (*unseen, *holders)):
        objects.assign(block, "hide_viewport", False)
