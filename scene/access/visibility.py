"""Which objects renders show, and which Blender evaluates as the scene plays."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import cast

from bpy.types import Collection, FCurve, LayerCollection, Object, Scene, ViewLayer
from mathutils import Matrix

from . import animation, objects, timing
from .fingerprints.animated import all_curves
from .narrow import some

SWITCHES = ("hide_render", "hide_viewport")
_LEADER = "waterworks_leader"  # the name of the variable in our drivers
_WAS_HIDDEN = "waterworks_was_hidden"  # a custom property: the leader's switch, as last passed on


def rendered(scene: Scene, at_any_frame: bool = False) -> set[Object]:
    def within(collection: Collection) -> set[Object]:
        own = collection.objects
        found = {obj for obj in own if not obj.hide_render or (at_any_frame and may_render(obj))}
        return found.union(*(within(each) for each in collection.children if not each.hide_render))

    return within(scene.collection)


def evaluated(view_layer: ViewLayer, by_collections_alone: bool = False) -> set[Object]:
    """The objects that are neither disabled in viewports nor excluded. Hidden ones count."""

    def within(layer: LayerCollection) -> set[Object]:
        own = () if layer.exclude else layer.collection.objects
        children = (each for each in layer.children if not each.collection.hide_viewport)
        enabled = {obj for obj in own if by_collections_alone or not obj.hide_viewport}
        return enabled.union(*map(within, children))

    return within(view_layer.layer_collection)


def enabled_in(collection: Collection) -> set[Object]:
    """The objects that an instance of a collection shows in viewports."""
    if collection.hide_viewport:
        return set()
    own = {obj for obj in collection.objects if not obj.hide_viewport}
    return own.union(*map(enabled_in, collection.children))


def blinks(obj: Object) -> bool:
    """Whether an object's visibility is animated."""
    return bool(obj.animation_data and animation.animated_paths(obj).intersection(SWITCHES))


def may_render(obj: Object) -> bool:
    """Whether an object's own switch lets it render at any frame."""
    return not obj.hide_render or "hide_render" in animation.animated_paths(obj)


def pose_of(scene: Scene, obj: Object) -> Matrix:
    """An object's world matrix, from its keys if it is hidden, as Blender may not update it."""
    if obj.visible_get(view_layer=objects.view_layer_of(scene)):
        return obj.matrix_world
    return animation.pose_at(obj, timing.frame(scene)) or obj.matrix_world


def follow(helper: Object, leader: Object | None, is_frozen: bool = False) -> None:
    """Hides a stream, a film or a cover with what it belongs to.

    Animated switches are passed on by drivers, which work on a farm. A plain one is passed on when
    it changes, so that the helper can still be hidden on its own. A bake `is_frozen`, and keeps
    the drivers that it was made with.
    """
    if not objects.is_local(helper):
        return
    keyed = animation.animated_paths(leader) if leader else set()
    for switch in SWITCHES if not is_frozen and (keyed or helper.animation_data) else ():
        _drive(helper, switch, leader if switch in keyed else None)
    if leader and "hide_render" not in keyed and helper.get(_WAS_HIDDEN, 0) != leader.hide_render:
        helper.hide_render = leader.hide_render
        helper[_WAS_HIDDEN] = int(leader.hide_render)


@contextmanager
def held_at(wanted: Iterable[Object], switch: str, value: bool) -> Iterator[None]:
    """A context in which objects' `switch` has `value`, whatever their keys and drivers say."""
    before = {obj: (getattr(obj, switch), _curves_on(obj, switch)) for obj in wanted}
    for obj, (_, curves) in before.items():
        _mute(curves, True)
        objects.assign(obj, switch, value)
    try:
        yield
    finally:
        for obj, (was, curves) in before.items():
            objects.assign(obj, switch, was)
            _mute(curves, False)


def _curves_on(obj: Object, switch: str) -> list[FCurve]:
    curves = all_curves(obj.animation_data) if obj.animation_data else []
    return [each for each in curves if each.data_path == switch]


def _mute(curves: list[FCurve], is_muted: bool) -> None:
    for each in curves:
        each.mute = is_muted


def _drive(helper: Object, switch: str, leader: Object | None) -> None:
    """Drives a helper's switch from `leader`, or stops. The user's own keys or driver stay."""
    data = helper.animation_data
    driver = (curve := data and data.drivers.find(switch)) and curve.driver
    source = None
    if driver and _LEADER in driver.variables:
        source = driver.variables[_LEADER].targets[0]
    if source and leader:
        objects.assign(source, "id", leader)
    elif source and data:
        helper.driver_remove(switch)
        setattr(helper, switch, False)
        helper.pop(_WAS_HIDDEN, None)
        if not (data.action or data.drivers or data.nla_tracks):
            helper.animation_data_clear()
    elif leader and not driver and switch not in animation.animated_paths(helper):
        driver = some(cast(FCurve, helper.driver_add(switch)).driver)
        driver.type, variable = "AVERAGE", driver.variables.new()
        variable.name, variable.targets[0].id = _LEADER, leader
        variable.targets[0].data_path = switch
