"""What shelters each cover, and a checksum of all that its shape follows from."""

import numpy as np
from bpy.types import Collection, Object, Scene

from ...physics.arrays import Array
from ...properties.effects import carries, effect
from ...properties.kinds import Kind
from ..access import extents, motion
from ..access.evaluation import Evaluation
from ..access.fingerprints import dependencies
from ..access.fingerprints.checksums import number
from ..access.members import members_of
from ..access.state import Memo
from ..colliders import listing, shelter, tangibility, ties
from .sky import CONE, fall_from

_EVERYWHERE = np.array([[-1e30] * 3, [1e30] * 3])

_bounds: Memo[Array] = Memo(until_edited=True)


def colliders_of(scene: Scene, obj: Object | None) -> Collection | None:
    """A cover's Colliders, or else the first snow's. `obj` is None for a cover not yet made."""
    snow = next(iter(members_of(scene)[Kind.SNOW]), None)
    own = effect(obj).cover.colliders if obj else None
    return own or (effect(snow).snow.colliders if snow else None)


def over(scene: Scene, ground: Object, obj: Object | None) -> list[Object]:
    """The objects that may keep snow off a ground, and do not just pass by. `obj` is its cover."""
    listed = listing.listing_for(scene, colliders_of(scene, obj)).shown.values()
    found = [each for each in listed if each != ground and not carries(each, Kind.COVER)]
    bounds = np.reshape(list(map(_bounds_of, found)), (-1, 2, 3))
    is_over = shelter.may_shade(bounds, _bounds_of(ground), fall_from(scene), CONE)
    above = filter(tangibility.has_solids, (found[row] for row in np.flatnonzero(is_over)))
    return [each for each in above if not shelter.passes_by(scene, each)]


def checksum(scene: Scene, obj: Object, ground: Object, roofs: list[Object]) -> int:
    still = (each for each in (ground, *roofs) if not motion.may_move(each))
    places = sorted(np.round(_bounds_of(each), 4).tolist() for each in still)
    settings = effect(obj).cover.detail, np.round(fall_from(scene), 3).tolist()
    shapes = dependencies.digest_of([ground, *roofs]), ties.viewport_levels(scene, [obj])
    return number((places, settings, shapes))


def follow(evaluation: Evaluation) -> bool:
    """Drops outdated bounds. Returns whether a still object has moved, as a script can move it."""
    has_moved = False
    for block, *changes in evaluation.updates if evaluation.is_told else ():
        before = _bounds.pop(block.session_uid, None) if any(changes) else None
        if before is not None and isinstance(block, Object) and not motion.may_move(block):
            has_moved |= not np.array_equal(before, _bounds_of(block))
    if not evaluation.is_told:
        _bounds.clear()
    return has_moved


def _bounds_of(obj: Object) -> Array:
    """An object's world bounds (2, 3): all of space if it may have instances, which those omit."""
    if obj.session_uid not in _bounds:
        has_more = obj.is_instancer or any(each.type == "NODES" for each in obj.modifiers)
        own = extents.present_bounds(obj)
        _bounds[obj.session_uid] = _EVERYWHERE if has_more else np.nan_to_num(own)
    return _bounds[obj.session_uid]
