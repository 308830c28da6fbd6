"""Presses tracks into each cover as the scene plays.

What is seen at one frame shows from the next. So a frame is the same whether or not it has been
played before, also for the jets that hit the cover.
"""

from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from bpy.types import Object, Scene

from ...physics.arrays import Array, transform
from ...physics.hits import SOLID
from ...physics.meshes.boxes import bounds_under
from ...physics.weather.tracks import Tracks
from ...properties.effects import carries, effect
from ...properties.kinds import Kind
from ..access import objects
from ..access.narrow import mesh_of
from ..access.state import Memo
from ..cache import runs
from ..colliders import following, listing
from ..colliders.solids import Collider, Key, is_invertible
from . import laid, roofs

_FINEST = 0.3  # of the cover's depth: the edge length in a track, unless its Detail is finer
_MAX_SKIP = 6  # frames over which a thing is taken to have slid straight


class TrackInputs(NamedTuple):
    solids: dict[Key, Collider]  # all that may press the cover
    depth: float  # m, of the snow
    digest: int


class Pressing:
    """The tracks in one cover, from the first frame on."""

    def __init__(self, obj: Object) -> None:
        self.cover, self.values = laid.as_laid(obj)
        self.rest = np.array(obj.matrix_world, float)
        self.tracks: Tracks | None = None  # made once something comes near
        self._seen: dict[Key, Collider] = {}

    @cached_property
    def _bounds(self) -> Array:
        vertices = self.cover.vertices
        return bounds_under(self.rest, np.array([vertices.min(axis=0), vertices.max(axis=0)]))

    def advance(self, obj: Object, inputs: TrackInputs, frame: int, frames: int) -> None:
        if "up" not in self.values or len(self.cover.triangles) == 0:
            return
        to_rest, depth = self.rest @ np.linalg.inv(np.array(obj.matrix_world, float)), inputs.depth
        low, high = self._bounds
        for key, solid in inputs.solids.items():
            before = self._seen.get(key)
            self._seen[key] = solid = replace(solid, matrix=to_rest @ solid.matrix)
            is_clear = (solid.bounds[0] > high + 1.3 * depth).any() or (solid.bounds[1] < low).any()
            if depth <= 0 or is_clear or (before and before.digest == solid.digest):
                continue
            if self.tracks is None:
                edge = min(effect(obj).cover.detail, max(_FINEST * depth, 0.01))
                placed = replace(self.cover, vertices=transform(self.rest, self.cover.vertices))
                self.tracks = Tracks(placed, edge)
            corners = transform(solid.matrix, solid.geometry.vertices)[solid.geometry.triangles]
            stride = _stride(before, solid) if before and frames <= _MAX_SKIP else np.zeros(3)
            self.tracks.press(corners, stride, depth, frame + 1)
        if self.tracks:
            self.tracks.enter(depth, frame + 1)


shown: Memo[Pressing | None] = Memo()  # by cover, what `write` is to put in its mesh
_written: Memo[tuple[Tracks, int]] = Memo()  # by cover, with their version


def movers(scene: Scene, obj: Object) -> list[Object]:
    """All that may press it. What carries it moves with it."""
    listed = listing.listing_for(scene, roofs.colliders_of(scene, obj))
    under = set(objects.ancestors(obj))
    others = (each for each in listed.movable if each not in under)
    return [o for o in others if not (carries(o, Kind.COVER) or carries(o, Kind.WATER))]


def inputs(scene: Scene, obj: Object, depth: float) -> TrackInputs | None:
    pressing, matrix = movers(scene, obj), np.array(obj.matrix_world, float)
    if not (pressing and is_invertible(matrix)) or laid.has_users_work(obj):
        return None
    found = following.colliders_of(scene, (each.session_uid for each in pressing))
    solids = {solid.key: solid for solid in found if solid.kind == SOLID}
    facts = obj.matrix_world.copy().freeze(), sum(each.digest for each in solids.values())
    return TrackInputs(solids, depth, hash(facts))


def write(obj: Object) -> None:
    """Brings its mesh up to date."""
    pressing = shown.get(obj.session_uid) if effect(obj).cover.tracks else None
    if not (objects.is_writable(obj) and (pressing or laid.has_tracks(obj))):
        return
    if laid.has_users_work(obj):
        return
    if pressing and (tracks := pressing.tracks) and tracks.version:
        written, version = _written.get(obj.session_uid, (None, 0))
        is_cut_alike = len(mesh_of(obj).polygons) == len(tracks.tiling.triangles)
        if not (written is tracks and is_cut_alike and laid.has_tracks(obj)):
            inverse = np.linalg.inv(pressing.rest)
            laid.write_tracks(obj, tracks, pressing.cover, pressing.values, inverse)
        elif version != tracks.version:
            laid.write_dents(obj, tracks)
        _written[obj.session_uid] = tracks, tracks.version
    elif laid.has_tracks(obj):
        laid.clear_tracks(obj)


def check(scene: Scene, obj: Object) -> None:
    """After an edit of its mesh, which the tracks must not write over."""
    pressing = shown.get(obj.session_uid)
    now, then = (laid.as_laid(obj)[0], pressing.cover) if pressing else (None, None)
    if not (now and then and all(map(np.array_equal, vars(now).values(), vars(then).values()))):
        forget(scene, obj)


def forget(scene: Scene, obj: Object) -> None:
    shown.pop(obj.session_uid, None)
    runs.forget(scene, obj)


def _stride(before: Collider, now: Collider) -> Array:
    """How far it has slid or rolled. What walks, hops or bends leaves separate prints."""
    way = (now.bounds - before.bounds).mean(axis=0)
    slides = before.geometry is now.geometry and abs(way[2]) < 0.5 * np.hypot(*way[:2])
    return np.asarray(way * slides)
