"""The still instances in flowing water, such as scattered rocks. No rigid body can hold those."""

from functools import partial

import numpy as np
from bpy.types import Scene

from ...physics.arrays import Array
from ...physics.hits import Cast
from ...properties.effects import effect
from ...properties.kinds import Kind
from .. import water
from ..access.members import members_of
from ..access.state import Part
from ..colliders import following, listing
from ..colliders.listing import Listing
from ..colliders.raycast import Caster, Clearance
from ..colliders.snapshots import Index, Snapshot
from ..colliders.solids import Key
from .hulls import Shape

# The index and the listing that the last came from, and the still instances in that index.
_known: Part[tuple[Index, Listing, Index] | None] = Part(lambda _: None)


def skin_of(shape: Shape) -> tuple[Array, Array, float]:
    """As physics/buoyancy/contacts.py takes it."""
    triangles = shape.geometry.triangles[:, :: -1 if shape.scale[0] < 0 else 1]
    thickness = float(np.ptp(shape.hull.bulk, axis=0).min())
    return shape.geometry.vertices * shape.scale, triangles, thickness


def cast_at(scene: Scene) -> Cast | None:
    """None if there are none."""
    flowing = next(filter(water.flows, members_of(scene)[Kind.WATER]), None)
    if flowing is None:
        return None
    colliders = effect(flowing).water.colliders
    solids, listed = following.solids(scene, colliders), listing.listing_for(scene, colliders)
    moving = {obj.session_uid for obj in listed.movable}

    def counts(key: Key) -> bool:
        return len(key) > 1 and key[0] not in moving

    known = _known.of(scene)
    if not (known and known[0] is solids.index and known[1] is listed):
        known = solids.index, listed, Index(e for e in solids.index.solids if counts(e.key))
        _known.put(scene, known)
    still = Snapshot(known[2], {key: each for key, each in solids.changes.items() if counts(key)})
    if not (still.index.solids or still.changes):
        return None
    return partial(Caster(still).cast, clearance=Clearance())
