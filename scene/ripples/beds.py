"""Chooses the solids that a water's nodes sound its depth against. See nodes/water/bed.py."""

from itertools import islice, zip_longest

import numpy as np
from bpy.types import Object, Scene

from ...nodes.water.bed import BEDS
from ...nodes.water.material import BOTTOMLESS
from ...physics.arrays import Array
from ...properties.effects import effect, kind_of
from ...properties.kinds import Kind
from .. import water
from ..access import motion
from ..colliders import following, listing
from ..colliders.solids import Collider

_SMALLEST = 4.0  # m² in plan


def beds_of(scene: Scene, obj: Object) -> dict[str, Object | None]:
    """By input: the widest still meshes that reach under its level. Only EEVEE needs any."""
    found: list[Object] = []
    settings, level = effect(obj).water, obj.matrix_world.translation.z
    if "EEVEE" in scene.render.engine and not water.container_of(obj):

        def is_under(bounds: Array) -> Array:
            is_wide = np.ptp(bounds, axis=1)[:, :2].prod(axis=1) > _SMALLEST
            return is_wide & (bounds[:, 0, 2] < level) & (bounds[:, 1, 2] > level - BOTTOMLESS)

        solids = following.solids(scene, settings.colliders).solids(is_under)
        meshes = [each for each in solids if isinstance(each, Collider) and len(each.key) == 1]
        meshes.sort(key=lambda each: -np.ptp(each.bounds, axis=0)[:2].prod())
        shown = listing.listing_for(scene, settings.colliders).shown
        owners = (shown[each.owner] for each in meshes if each.owner in shown)
        found = list(islice(filter(_stays, owners), len(BEDS)))
    return dict(zip_longest(BEDS, found))


def _stays(obj: Object) -> bool:
    """Anything else could follow the water, and Blender could then evaluate neither."""
    return kind_of(obj) == Kind.NONE and not (motion.may_move(obj) or motion.may_deform(obj))
