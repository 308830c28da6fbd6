"""Lists the objects that an effect can hit. It reads no evaluated data."""

from dataclasses import dataclass, field
from typing import NamedTuple

from bpy.types import Collection, Material, Object, Scene, ViewLayer

from ..access import motion, objects, visibility
from ..access.evaluation import Evaluation
from ..access.state import Change, Part
from . import tangibility


class _Nature(NamedTuple):
    """All that the lists depend on in one object."""

    is_solid: bool
    is_scenery: bool
    is_large: bool  # enough to be the sky, which also depends on where the camera is
    may_move: bool
    blinks: bool  # its visibility is animated
    switches: tuple[bool, bool]


@dataclass(frozen=True, eq=False)
class Listing:
    """For one `colliders` setting. It stays the same object while it holds the same."""

    shown: dict[int, Object]  # those that are evaluated, by `session_uid`
    unseen: dict[int, Object]  # those that are not, but render
    blinking: list[Object]  # any with a surface whose visibility is animated, whatever it is now
    movable: list[Object]  # those that anything we know of could move


@dataclass
class _Lists:
    natures: dict[Object, _Nature] = field(default_factory=dict)
    shaders: dict[int, set[str]] = field(default_factory=dict)  # by material, as `natures` found
    large: list[Object] = field(default_factory=list)
    blinking: list[Object] = field(default_factory=list)
    evaluated: dict[ViewLayer, set[Object]] = field(default_factory=dict)
    listings: dict[tuple[Collection | None, ViewLayer], Listing] = field(default_factory=dict)


_lists = Part(lambda _: _Lists(), Change.MEMBERS)


def listing_for(
    scene: Scene, collection: Collection | None, view_layer: ViewLayer | None = None
) -> Listing:
    """Its objects may be gone, if a script has deleted some since the last evaluation."""
    lists, key = _lists.of(scene), (collection, view_layer or objects.view_layer_of(scene))
    if key not in lists.listings:
        lists.listings[key] = _list(scene, *key)
    return lists.listings[key]


def evaluated(scene: Scene, view_layer: ViewLayer) -> set[Object]:
    known = _lists.of(scene).evaluated
    if view_layer not in known:
        known[view_layer] = visibility.evaluated(view_layer)
    return known[view_layer]


def start_again(scene: Scene) -> None:
    _lists.take(scene)


def candidates(scene: Scene, collection: Collection | None) -> list[Object]:
    """Found afresh: the objects of `collection`, or else those of the scene that renders show."""
    found = collection.all_objects if collection else visibility.rendered(scene)
    solid = filter(tangibility.is_solid, found)
    return [obj for obj in solid if collection or not tangibility.is_only_scenery(scene, obj)]


def follow(scene: Scene, evaluation: Evaluation) -> None:
    """Looks again at only the objects that may have changed."""
    lists = _lists.peek(scene)
    if lists is None:
        return
    suspects = [obj for obj in lists.blinking if _switches(obj) != lists.natures[obj].switches]
    if evaluation.is_edit:
        updated = evaluation.updated or ()
        materials = [
            b for b in updated if isinstance(b, Material) and b.session_uid in lists.shaders
        ]
        if any(tangibility.shaders_of(m) != lists.shaders[m.session_uid] for m in materials):
            start_again(scene)
            return
        suspects += [*lists.large, *(b for b in updated if isinstance(b, Object))]
    else:  # a script can change a setting and go straight on to another frame
        unmoved = (block for block, *changes in evaluation.updates if not any(changes))
        suspects += [block for block in unmoved if isinstance(block, Object)]
    for obj in filter(lists.natures.__contains__, suspects):
        if (nature := _nature_of(scene, obj)) != lists.natures[obj]:
            lists.natures[obj] = nature
            lists.listings.clear()
            lists.evaluated.clear()


def _list(scene: Scene, collection: Collection | None, view_layer: ViewLayer) -> Listing:
    lists = _lists.of(scene)
    held = list(collection.all_objects if collection else scene.objects)
    natures = lists.natures
    natures.update({obj: _nature_of(scene, obj) for obj in held if obj not in natures})
    lists.shaders = tangibility.known_shaders()
    lists.large = [obj for obj, nature in natures.items() if nature.is_large]
    lists.blinking = [obj for obj, nature in natures.items() if nature.blinks]
    solid = [obj for obj in held if natures[obj].is_solid]
    if collection is None:
        rendered = visibility.rendered(scene)
        solid = [obj for obj in solid if obj in rendered and not natures[obj].is_scenery]
    enabled = evaluated(scene, view_layer)
    return Listing(
        shown={obj.session_uid: obj for obj in solid if obj in enabled},
        unseen={o.session_uid: o for o in solid if o not in enabled and not o.hide_render},
        blinking=[obj for obj in held if natures[obj].blinks and tangibility.has_surface(obj)],
        movable=[obj for obj in solid if natures[obj].may_move],
    )


def _nature_of(scene: Scene, obj: Object) -> _Nature:
    is_solid = tangibility.is_solid(obj)
    return _Nature(
        is_solid=is_solid,
        is_scenery=is_solid and tangibility.is_only_scenery(scene, obj),
        is_large=is_solid and tangibility.is_large(obj),
        may_move=is_solid and _may_move(obj),
        blinks=visibility.blinks(obj),
        switches=_switches(obj),
    )


def _switches(obj: Object) -> tuple[bool, bool]:
    return obj.hide_render, obj.hide_viewport


def _may_move(obj: Object) -> bool:
    parts = obj.instance_collection.all_objects if obj.instance_collection else ()
    moves = motion.may_move(obj) or any(map(_may_move, parts))
    return moves and tangibility.has_surface(obj)
