"""What a bake's moving sources evaluate to at one frame, as four numbers.

Some results follow from no property: a cache on disk, a driver that calls a script, a simulation
that is not baked. So each frame that is visited is compared with what the bake saw there.
"""

import numpy as np
from bpy.types import Depsgraph, Mesh, Object, Scene

from ...physics.arrays import Array
from ...physics.hashing import random_vector
from ...properties.effects import EFFECTS, Kind, kind_of, settings_of
from .. import stage, timelines, visibility
from ..buoyancy import water
from ..meshes import read_vertices
from . import sources

_FEATURES = 22  # a matrix, bounds, a mean, and the sum of the driven settings
_WEIGHTS = 0.5 + random_vector(np.arange(_FEATURES), 1).astype(float)  # any uneven mix would do
_TOLERANCE = 2e-4  # m
_ROUNDING = 1e-6  # of the numbers' size, by which two machines may differ


class Lookout:
    """Reads again only the objects that an evaluation has changed."""

    def __init__(self, scene: Scene, found: sources.Sources) -> None:
        shown = visibility.evaluated(found.view_layer) - visibility.blinking(scene)
        restless = (obj for obj in shown & found.roots if sources.still_bounds(obj) is None)
        self._objects = {obj.session_uid: obj for obj in restless}
        self._rows = {uid: row for row, uid in enumerate(self._objects)}
        self._features = np.zeros((len(self._objects), _FEATURES))
        self._has_looked = False

    def __len__(self) -> int:
        return len(self._objects)

    def look(self, scene: Scene, depsgraph: Depsgraph) -> Array:
        """(4,): three mixes of the features, and their size. Call it after every evaluation."""
        changed = {update.id.original.session_uid for update in depsgraph.updates}  # type: ignore[union-attr]
        instances = stage.instances_by_owner(scene)
        uids = self._rows.keys() & (changed | instances.keys()) if self._has_looked else self._rows
        self._has_looked = True
        for uid in uids:
            features = _features(self._objects[uid], depsgraph)
            for solid in instances.get(uid, ()):
                features[:18] += [*solid.matrix[:3].ravel(), *solid.geometry.bounds.ravel()]
            self._features[self._rows[uid]] = np.nan_to_num(features, posinf=0, neginf=0)
        return np.append(self._features.sum(axis=0) @ _WEIGHTS, abs(self._features).sum())


def agree(first: Array, second: Array) -> bool:
    return bool(abs(first[:3] - second[:3]).max() <= _TOLERANCE + _ROUNDING * first[3])


def _features(obj: Object, depsgraph: Depsgraph) -> Array:
    features, kind = np.zeros(_FEATURES), kind_of(obj)
    evaluated = obj.evaluated_get(depsgraph)
    if kind != Kind.SNOW:
        features[:12] = np.array(evaluated.matrix_world)[:3].ravel()
    has_own_shape = kind != Kind.SNOW and not water.is_generated(obj)
    if has_own_shape and isinstance(evaluated.data, Mesh) and len(evaluated.data.vertices):
        axes = read_vertices(evaluated.data).T
        features[12:18] = [each(axis) for each in (np.min, np.max) for axis in axes]
        if kind != Kind.WATER:  # which is subdivided round boats, by thresholds
            features[18:21] = [axis.mean(dtype=float) for axis in axes]
    if kind in EFFECTS:
        group = settings_of(obj)
        features[21] = sum(np.sum(getattr(group, name)) for name in timelines.driven_names(obj))
    return features
