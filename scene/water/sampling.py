"""The query for scripts: any water at the frame shown, with its waves and its field."""

from typing import NamedTuple

import numpy as np
from bpy.types import Scene
from numpy.typing import ArrayLike

from ...physics.arrays import Array, saturate
from ...physics.water.field import Channel, summed, tiles_in
from ...physics.water.query import NO_WATER, remoteness
from ...physics.water.waves import WaveSurface
from ...properties.effects import effect
from ...properties.kinds import Kind
from ..access import objects, timing
from ..access.members import members_of
from ..access.narrow import some
from ..cache import fields
from . import queries

_PASSES = 8  # to find the water that the waves have swayed to each point


class Samples(NamedTuple):
    """At n points. Where there is no water the height is NaN, and the rest are 0."""

    height: Array  # (n,) m: the world's z of the surface over or under each point
    velocity: Array  # (n, 3) m/s, at the point, or at the surface if the point is above that
    depth: Array  # (n,) m from that surface to the bed, and infinite where it is bottomless
    foam: Array  # (n,) the share of that surface that it covers


def sample(scene: Scene, points: ArrayLike) -> Samples:
    """`points` are (n, 3), in the world. Of several waters, each takes the nearest.

    The scene must have been evaluated since its last edit.
    """
    places, view_layer = np.array(points, float).reshape(-1, 3).T, objects.view_layer_of(scene)
    if not np.isfinite(places).all():
        raise ValueError("The points to sample must be finite")
    queries.follow(scene, some(view_layer.depsgraph))
    count = places.shape[1]
    found = Samples(np.full(count, np.nan), np.zeros((count, 3)), *np.zeros((2, count)))
    nearest = np.full(count, np.inf)
    for obj in members_of(scene)[Kind.WATER] if count else ():
        if surface := queries.surface_of(scene, obj, timing.now(scene)):
            waves = surface.sample(places.astype(np.float32))
            distance = remoteness(surface, waves, places[2])
            is_wet = waves.height > NO_WATER
            if isinstance(surface, WaveSurface) and surface.coast:
                is_wet &= waves.height > surface.coast.bed(places[:2])
            rows = np.flatnonzero(is_wet & (distance < nearest))
            nearest[rows], frame = distance[rows], fields.numbers_in(scene, effect(obj).water.field)
            rest = surface.rest_of(places[:2, rows], passes=_PASSES)
            ripple, foam, flow, _ = (summed(tiles_in(frame, each), rest) for each in Channel)
            found.height[rows] = waves.height[rows] + ripple[0]
            found.velocity[rows] = waves.velocity[:, rows].T
            found.velocity[rows, :2] += flow.T
            found.depth[rows] = found.height[rows] - surface.bed(
                places[:, rows], waves.height[rows]
            )
            found.depth[rows] = np.maximum(found.depth[rows], 0)  # a ripple may be deeper
            found.foam[rows] = np.maximum(saturate(foam[0]), surface.whitecaps(rest))
    return found
