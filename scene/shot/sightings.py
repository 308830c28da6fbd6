"""What a bake's moving sources evaluate to at one frame, as four numbers.

Some results follow from no property: a cache on disk, a driver that calls a script, a simulation
that is not baked. So each frame that is visited is compared with what the bake saw there.
"""

import numpy as np
from bpy.types import Depsgraph, Mesh, Object, Scene

from ...physics.arrays import Array
from ...physics.hashing import random_vector
from ...properties.effects import is_placed, kinds_of, settings_of
from ...properties.kinds import EFFECTS, TRAITS
from ..access import extents, objects, timelines, timing, visibility
from ..access.meshes import read_vertices, without_ripples
from ..access.narrow import some
from ..colliders import following, listing
from . import sources

_FEATURES = 22  # a matrix, bounds, a mean, and the sum of the driven settings
_WEIGHTS = 0.5 + random_vector(np.arange(_FEATURES), 1).astype(float)  # any uneven mix would do
_TOLERANCE = 2e-4  # m
_ROUNDING = 1e-6  # of the numbers' size, by which two machines may differ


class Lookout:
    """Reads again only the objects that an evaluation has changed."""

    def __init__(self, scene: Scene, found: sources.Sources) -> None:
        shown = found.roots & listing.evaluated(scene, found.view_layer)
        # Simplify changes what modifiers make, with no edit of their object.
        restless = (o for o in shown if o.modifiers or extents.still_bounds(o) is None)
        restless = (o for o in restless if not visibility.blinks(o))
        self._objects = {obj.session_uid: _Watched(obj) for obj in restless}
        self._features = np.zeros((len(self._objects), _FEATURES))
        self._has_looked = False

    def __len__(self) -> int:
        return len(self._objects)

    def look(self, scene: Scene, depsgraph: Depsgraph) -> Array:
        """(4,): three mixes of the features, and their size. Call it after every evaluation."""
        changed = {some(some(each.id).original).session_uid for each in depsgraph.updates}
        # As a run starts, our own repairs are evaluated where no handler sees the changes.
        reads_all = not self._has_looked or timing.frame(scene) == timing.start(scene)
        instances = following.instances_of(scene, self._objects)
        for features, (uid, watched) in zip(self._features, self._objects.items(), strict=True):
            if uid in changed or uid in instances or reads_all:
                features[:] = 0
                watched.read(depsgraph, features)
                for solid in instances.get(uid, ()):
                    features[:18] += solid.sums
        self._has_looked = True
        finite = np.nan_to_num(self._features, posinf=0, neginf=0)
        return np.append(finite.sum(axis=0) @ _WEIGHTS, abs(finite).sum())


def agree(first: Array, second: Array) -> bool:
    return bool(abs(first[:3] - second[:3]).max() <= _TOLERANCE + _ROUNDING * first[3])


class _Watched:
    """An object, and which of its features count. That holds until the next edit."""

    def __init__(self, obj: Object) -> None:
        kinds = kinds_of(obj)
        self._obj, self._is_placed = obj, is_placed(obj)
        self._has_own_shape = not objects.is_generated(obj)
        self._keeps_its_vertices = all(TRAITS[kind].keeps_its_vertices for kind in kinds)
        effects = (kind for kind in kinds if kind in EFFECTS)
        self._driven = [(k, name) for k in effects for name in timelines.driven_names(obj, k)]

    def read(self, depsgraph: Depsgraph, features: Array) -> None:
        evaluated = self._obj.evaluated_get(depsgraph)
        if self._is_placed:
            features[:12] = [value for row in evaluated.matrix_world[:3] for value in row[:]]
        mesh = evaluated.data
        if self._has_own_shape and isinstance(mesh, Mesh) and len(mesh.vertices):
            axes = np.ascontiguousarray(without_ripples(mesh, read_vertices(mesh)).T)
            features[12:15], features[15:18] = axes.min(axis=1), axes.max(axis=1)
            if self._keeps_its_vertices:
                features[18:21] = axes.sum(axis=1, dtype=float) / axes.shape[1]
        for kind, name in self._driven:
            features[21] += np.sum(getattr(settings_of(self._obj, kind), name))
