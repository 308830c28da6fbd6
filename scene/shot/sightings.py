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
from ..access import objects, timelines, visibility
from ..access.meshes import read_vertices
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
        restless = (
            o for o in shown if sources.still_bounds(o) is None and not visibility.blinks(o)
        )
        self._objects = {obj.session_uid: obj for obj in restless}
        self._features = np.zeros((len(self._objects), _FEATURES))
        self._has_looked = False

    def __len__(self) -> int:
        return len(self._objects)

    def look(self, scene: Scene, depsgraph: Depsgraph) -> Array:
        """(4,): three mixes of the features, and their size. Call it after every evaluation."""
        changed = {some(some(each.id).original).session_uid for each in depsgraph.updates}
        instances = following.instances_of(scene, self._objects)
        for row, (uid, obj) in enumerate(self._objects.items()):
            if uid in changed or uid in instances or not self._has_looked:
                features = _features(obj, depsgraph)
                features[:18] += sum(solid.sums for solid in instances.get(uid, ()))
                self._features[row] = np.nan_to_num(features, posinf=0, neginf=0)
        self._has_looked = True
        return np.append(self._features.sum(axis=0) @ _WEIGHTS, abs(self._features).sum())


def agree(first: Array, second: Array) -> bool:
    return bool(abs(first[:3] - second[:3]).max() <= _TOLERANCE + _ROUNDING * first[3])


def _features(obj: Object, depsgraph: Depsgraph) -> Array:
    features, kinds = np.zeros(_FEATURES), kinds_of(obj)
    evaluated = obj.evaluated_get(depsgraph)
    if is_placed(obj):
        features[:12] = np.array(evaluated.matrix_world)[:3].ravel()
    mesh = None if objects.is_generated(obj) else evaluated.data
    if isinstance(mesh, Mesh) and len(mesh.vertices):
        axes = read_vertices(mesh).T
        features[12:18] = [*axes.min(axis=1), *axes.max(axis=1)]
        if all(TRAITS[kind].keeps_its_vertices for kind in kinds):
            features[18:21] = axes.mean(axis=1, dtype=float)
    for kind in set(kinds).intersection(EFFECTS):
        group, names = settings_of(obj, kind), timelines.driven_names(obj, kind)
        features[21] += sum(np.sum(getattr(group, name)) for name in names)
    return features
