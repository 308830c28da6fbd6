"""Which objects renders show, and which Blender evaluates as the scene plays."""

from bpy.types import Collection, LayerCollection, Object, Scene, ViewLayer
from mathutils import Matrix

from . import animation, objects, timing


def rendered(scene: Scene) -> set[Object]:
    def within(collection: Collection) -> set[Object]:
        found = {obj for obj in collection.objects if not obj.hide_render}
        return found.union(*(within(each) for each in collection.children if not each.hide_render))

    return within(scene.collection)


def evaluated(view_layer: ViewLayer) -> set[Object]:
    """Those that are neither disabled in viewports nor excluded. Hiding one makes no difference."""

    def within(layer: LayerCollection) -> set[Object]:
        own = () if layer.exclude else layer.collection.objects
        children = (each for each in layer.children if not each.collection.hide_viewport)
        return {obj for obj in own if not obj.hide_viewport}.union(*map(within, children))

    return within(view_layer.layer_collection)


def enabled_in(collection: Collection) -> set[Object]:
    """Those that an instance of it shows in viewports."""
    if collection.hide_viewport:
        return set()
    own = {obj for obj in collection.objects if not obj.hide_viewport}
    return own.union(*map(enabled_in, collection.children))


def blinks(obj: Object) -> bool:
    """Whether its visibility is animated."""
    switches = {"hide_render", "hide_viewport"}
    return bool(obj.animation_data and switches & animation.animated_paths(obj))


def pose_of(scene: Scene, obj: Object) -> Matrix:
    """Its world matrix, which Blender does not keep up while the object is not evaluated."""
    if obj.visible_get(view_layer=objects.view_layer_of(scene)):
        return obj.matrix_world
    return animation.pose_at(obj, timing.frame(scene)) or obj.matrix_world
