"""Which hulls have an inside that the water's surface must stay out of.

Those are floating bodies, and meshes that keys or the solver move through the water. A still one is
left alone, as nothing tells a moored boat from a basin that is meant to hold the water.
"""

import numpy as np
from bpy.types import Object, Scene

from ...physics.buoyancy import statics
from ...physics.buoyancy.hull import Hull
from ...physics.errors import Refusal
from ...properties.effects import effect, kind_of
from ...properties.kinds import Kind
from .. import water
from ..access import jobs, objects
from ..access.evaluation import Evaluation
from ..access.members import members_of
from ..access.state import Memo, Part
from ..colliders import listing
from . import hulls, parts

_HOLLOW = 1.3  # what it displaces over its material, from which a shut hull has a room. By eye
_SMALLEST_CABIN = 1.2  # m across and high, that a person or a camera could be in
_SMALLEST_BOAT = 0.2  # m across, of one that is keyed
_LARGEST_SHARE = 0.5  # of the water's width. Anything wider is its bed
_MOST_KEYED = 32  # the largest are taken
_RESOLUTION = 4  # enough to tell a hold

_shapes: Memo[hulls.Shape | None] = Memo()  # of keyed meshes
_has_changed = Part(lambda _: False)  # a boat has been found or lost since the last repair


def has_room(hull: Hull) -> bool:
    """An open boat's hold, or a cabin whose walls have a thickness."""
    return hull.hold is not None or hull.displacement > _HOLLOW * hull.volume


def is_a_boat(shape: hulls.Shape, up: int) -> bool:
    """A hull of one skin may have a cabin too, if it is large enough and is no crate."""
    hull = shape.hull
    if has_room(hull) or np.ptp(hull.bounds, axis=0).min() < _SMALLEST_CABIN:
        return has_room(hull)
    is_plain = len(shape.geometry.triangles) <= len(shape.own.triangles)
    return not is_plain or statics.has_a_right_way_up(shape.mirrored_axes, np.eye(3)[up % 3])


def floating_boats(scene: Scene) -> dict[Object, Hull]:
    shapes = {obj: hulls.shape_of(obj) for obj in members_of(scene)[Kind.FLOATER]}
    return {o: s.hull for o, s in shapes.items() if s and is_a_boat(s, effect(o).floater.up)}


def keyed_boats(scene: Scene, surface: Object) -> dict[Object, Hull]:
    shapes = {o: _shapes.get(o.session_uid) for o in _candidates(scene, surface)}
    return {obj: shape.hull for obj, shape in shapes.items() if shape}


def needs_repair(scene: Scene) -> bool:
    return _has_changed.of(scene)


def note_repair(scene: Scene) -> None:
    _has_changed.take(scene)


def follow(scene: Scene, evaluation: Evaluation) -> None:
    """After an edit, or at the first frame."""
    if jobs.is_dragging():
        return
    found = {obj for each in members_of(scene)[Kind.WATER] for obj in _candidates(scene, each)}
    reshaped = (
        {block for block, _, is_reshaped in evaluation.updates if is_reshaped} if found else ()
    )
    for obj in found:
        is_due = obj.session_uid not in _shapes or obj in reshaped or not evaluation.is_told
        if is_due and obj.mode != "EDIT":
            up = hulls.upward_axes([obj])[obj]
            try:
                shape = hulls.measure(obj, [], evaluation.depsgraph, _RESOLUTION, up)
            except Refusal:
                shape = None
            shape = shape if shape and is_a_boat(shape, up) else None
            if bool(shape) != bool(_shapes.get(obj.session_uid)):
                _has_changed.put(scene, True)
            _shapes[obj.session_uid] = shape


def _candidates(scene: Scene, surface: Object) -> list[Object]:
    movable = listing.listing_for(scene, effect(surface).water.colliders).movable
    own = effect(surface).water.size * surface.matrix_world.median_scale
    width = own if objects.is_generated(surface) else max(surface.dimensions[:2])
    widest = np.inf if water.is_ocean(surface) else _LARGEST_SHARE * width
    carriers = set(objects.ancestors(surface))
    meshes = (o for o in movable if o.type == "MESH" and kind_of(o) == Kind.NONE)
    sized = {obj: sorted(obj.dimensions[:]) for obj in meshes if obj not in carriers}
    fitting = [o for o, size in sized.items() if size[1] > _SMALLEST_BOAT and size[2] < widest]
    rigid = (o for o in fitting if not (parts.body_of(o) or _bends(o)))
    return sorted(rigid, key=lambda obj: -sized[obj][2])[:_MOST_KEYED]


def _bends(obj: Object) -> bool:
    return any(each.type in {"ARMATURE", "CLOTH", "SOFT_BODY"} for each in obj.modifiers)
