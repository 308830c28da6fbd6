"""Which parts of a ground the scene's first snow reaches, past roofs and through foliage."""

from collections.abc import Iterable
from functools import partial

import numpy as np
from bpy.types import Depsgraph, Object, Scene

from ...physics.arrays import Array, transform, unit
from ...physics.hashing import random_vector
from ...physics.impacts import id_of
from ...physics.meshes import surface
from ...physics.weather.cover import Cover, build_cover, is_foliage, thinned
from ...physics.weather.weather import fall_direction, weather_at
from ...properties.kinds import Kind
from ..access import objects, timing
from ..access.members import members_of
from ..colliders import grounds, shelter
from ..colliders.reading import solids_in
from ..colliders.snapshots import Index, Snapshot
from ..colliders.solids import Scatter, Solid, colliders_in
from . import snowfall

_LIFT = np.array([0, 0, 0.002])  # m over a surface at which its ray to the sky starts
_RAYS, CONE = 10, 0.4  # rays through foliage, and the tangent of their cone. Fitted by eye
_LEAF = 0.4  # m: a smaller instance counts as a leaf
_GOLDEN_ANGLE = 2.4  # rad, which spreads rays evenly round a cone
_MOST_VERTICES = 5_000_000  # of what a cover is laid on


def fall_from(scene: Scene) -> Array:
    """The unit vector toward where the scene's first snow comes from, as the shot opens."""
    snow = next(iter(members_of(scene)[Kind.SNOW]), None)
    if snow is None:
        return np.array([0, 0, 1.0])
    return -fall_direction(weather_at(snowfall.weather(scene, snow), timing.span(scene).opening))


class Sky:
    def __init__(
        self, scene: Scene, depsgraph: Depsgraph, under: Iterable[Object], roofs: Iterable[Object]
    ) -> None:
        self._scene, self._up, roofs = scene, fall_from(scene), set(roofs)
        self._solids = solids_in(depsgraph, objects.view_layer_of(scene), roofs.union(under))
        uids = {roof.session_uid for roof in roofs}
        self._roofs = Snapshot(Index(solid for solid in self._solids if solid.owner in uids))
        self._blockers: set[float] = set()
        self._foliage_cache: dict[tuple[int, int], bool] = {}

    def solids_of(self, ground: Object) -> list[Solid]:
        return [solid for solid in self._solids if solid.owner == ground.session_uid]

    def why_not(self, ground: Object) -> str:
        solids = self.solids_of(ground)
        if (count := grounds.vertex_count(solids)) > _MOST_VERTICES:
            return f'"{ground.name}" has {count:,} vertices, and the limit is {_MOST_VERTICES:,}'
        return grounds.why_not(self._scene, ground, solids, "snow cannot settle on it")

    def lay_on(self, ground: Object, detail: float) -> Cover:
        solids = self.solids_of(ground)
        own = [(each.matrix, each.geometry.tidy) for each in colliders_in(solids)]
        mesh = surface.combine([(transform(m, each.vertices), each.triangles) for m, each in own])
        lowest = mesh[0][:, 2].min()
        above = self._roofs.solids(lambda bounds: bounds[:, 1, 2] > lowest + 1)
        leafy = [s for s in above if s.owner != ground.session_uid and self._is_foliage(s)]
        roofs = self._roofs.changed({s.key: s for s in solids} | {s.key: None for s in leafy})
        cover = build_cover(*mesh, partial(self._is_clear, roofs), detail)
        if not (leafy and len(cover.triangles)):
            return cover
        return thinned(cover, partial(self._passing, Snapshot(Index(leafy))), detail)

    def is_blocked_by(self, obj: Object) -> bool:
        return id_of(obj.session_uid) in self._blockers

    def _is_foliage(self, solid: Solid) -> bool:
        if isinstance(solid, Scatter):
            sizes = np.ptp(solid.boxes.bounds, axis=1).max(axis=1)
            return bool(np.median(sizes) < _LEAF) or self._is_foliage(solid.collider(0))
        key = solid.geometry.digest, solid.owner
        if key not in self._foliage_cache:
            vertices = transform(solid.matrix, solid.geometry.vertices)
            self._foliage_cache[key] = is_foliage(vertices, solid.geometry.triangles)
        return self._foliage_cache[key]

    def _is_clear(self, roofs: Snapshot, points: Array) -> Array:
        hits = shelter.toward_the_sky(roofs, self._up, points + _LIFT)
        self._blockers.update(np.unique(hits.target).tolist())
        return np.isinf(hits.along)

    def _passing(self, foliage: Snapshot, points: Array) -> Array:
        """The share of rays in a cone from each point that clear the foliage, as gusts vary."""
        turn = 2 * np.pi * random_vector(np.arange(len(points)), 3)[:, 0]
        clear = np.zeros(len(points))
        for ray in range(_RAYS):
            angle, stray = turn + _GOLDEN_ANGLE * ray, CONE * np.sqrt((ray + 0.5) / _RAYS)
            aside = stray * np.column_stack([np.cos(angle), np.sin(angle), 0 * angle])
            clear += shelter.is_clear(foliage, unit(self._up + aside), points + _LIFT)
        return clear / _RAYS
