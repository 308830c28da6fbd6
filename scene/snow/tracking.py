"""Presses tracks into each cover as the scene plays.

What is seen at one frame shows from the next. So a frame is the same whether or not it has been
played before, also for the jets that hit the cover.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import numpy as np
from bpy.types import Object, Scene

from ...physics.arrays import Array, transform
from ...physics.boxes import bounds_under
from ...physics.jet.packets import SOLID
from ...physics.runs import Runs
from ...physics.snow.cover import Cover
from ...physics.snow.tracks import Tracks
from ...properties.effects import carries, effect
from ...properties.kinds import Kind
from ..access import objects, timing
from ..access.narrow import mesh_of
from ..access.state import PerObject
from ..colliders import following, listing
from ..colliders.solids import Collider, Key, is_invertible
from . import laid, roofs

_FINEST = 0.3  # of the cover's depth: the edge length in a track, unless its Detail is finer
_MAX_SKIP = 6  # frames over which a thing is taken to have slid straight


@dataclass
class _Run:
    rest: Array  # the cover's matrix at its start
    seen: dict[Key, Collider] = field(default_factory=dict)
    tracks: Tracks | None = None  # made once something comes near


@dataclass
class _Player:
    key: object
    laid: tuple[Cover, dict[str, Array]]
    runs: Runs[_Run] = field(default_factory=Runs)
    written: tuple[Tracks | None, int] = None, 0

    @cached_property
    def bounds(self) -> Array:
        return np.array([self.laid[0].vertices.min(axis=0), self.laid[0].vertices.max(axis=0)])


_players: PerObject[_Player] = PerObject()
keep_only = _players.keep_only


def movers(scene: Scene, obj: Object) -> list[Object]:
    """All that may press it. What carries it moves with it."""
    listed = listing.listing_for(scene, roofs.colliders_of(scene, obj))
    under = set(objects.ancestors(obj))
    others = (each for each in listed.movable if each not in under)
    return [o for o in others if not (carries(o, Kind.COVER) or carries(o, Kind.WATER))]


def visit(scene: Scene, obj: Object, depth: float, key: object) -> None:
    """The scene has been evaluated at its current frame. `key` changes with the depth's keys."""
    players, frame, first = _players.of(scene), timing.frame(scene), timing.start(scene)
    pressing = movers(scene, obj)
    if not (pressing and is_invertible(np.array(obj.matrix_world))) or laid.has_users_work(obj):
        players.pop(obj.session_uid, None)
        return
    key = key, first, effect(obj).cover.detail, mesh_of(obj).session_uid
    if obj.session_uid not in players or players[obj.session_uid].key != key:
        players[obj.session_uid] = _Player(key, laid.as_laid(obj))
    player = players[obj.session_uid]
    if frame < first or "up" not in player.laid[1] or len(player.laid[0].triangles) == 0:
        return
    found = following.colliders_of(scene, (each.session_uid for each in pressing))
    solids = {solid.key: solid for solid in found if solid.kind == SOLID}
    digest = hash((obj.matrix_world.copy().freeze(), sum(each.digest for each in solids.values())))
    player.runs.visit(
        frame,
        first,
        digest,
        lambda: _Run(np.array(obj.matrix_world)),
        partial(_advance, obj, player, solids, depth, frame),
    )


def store(scene: Scene, obj: Object) -> None:
    """Brings its mesh up to date."""
    if not objects.is_writable(obj):
        return
    player = _players.of(scene).get(obj.session_uid)
    run = player.runs.lead if player else None
    if not (run or laid.has_tracks(obj)) or laid.has_users_work(obj):
        return
    if player and run and run.tracks and run.tracks.version:
        tracks = run.tracks
        is_cut_alike = len(mesh_of(obj).polygons) == len(tracks.tiling.triangles)
        if not (player.written[0] is tracks and is_cut_alike and laid.has_tracks(obj)):
            laid.write_tracks(obj, tracks, *player.laid, np.linalg.inv(run.rest))
        elif player.written[1] != tracks.version:
            laid.write_dents(obj, tracks)
        player.written = tracks, tracks.version
    elif laid.has_tracks(obj):
        laid.clear_tracks(obj)


def check(scene: Scene, obj: Object) -> None:
    """After an edit of its mesh, which the tracks must not write over."""
    if player := _players.of(scene).get(obj.session_uid):
        now, then = laid.as_laid(obj)[0], player.laid[0]
        if not all(map(np.array_equal, vars(now).values(), vars(then).values())):
            del _players.of(scene)[obj.session_uid]


def is_exact(scene: Scene, obj: Object, frame: int) -> bool:
    """Whether the tracks at that frame are what playing from the start would give."""
    player = _players.of(scene).get(obj.session_uid)
    return not player or frame <= timing.start(scene) or player.runs.is_exact_at(frame - 1)


def _advance(
    obj: Object,
    player: _Player,
    solids: dict[Key, Collider],
    depth: float,
    frame: int,
    run: _Run,
    skipped: int,
) -> None:
    to_rest = run.rest @ np.linalg.inv(np.array(obj.matrix_world))
    low, high = bounds_under(run.rest, player.bounds)
    for key, solid in solids.items():
        before = run.seen.get(key)
        run.seen[key] = solid = replace(solid, matrix=to_rest @ solid.matrix)
        is_clear = (solid.bounds[0] > high + 1.3 * depth).any() or (solid.bounds[1] < low).any()
        if depth <= 0 or is_clear or (before and before.digest == solid.digest):
            continue
        if run.tracks is None:
            cover, edge = player.laid[0], min(effect(obj).cover.detail, max(_FINEST * depth, 0.01))
            run.tracks = Tracks(replace(cover, vertices=transform(run.rest, cover.vertices)), edge)
        corners = transform(solid.matrix, solid.geometry.vertices)[solid.geometry.triangles]
        stride = _stride(before, solid) if before and skipped < _MAX_SKIP else np.zeros(3)
        run.tracks.press(corners, stride, depth, frame + 1)
    if run.tracks:
        run.tracks.enter(depth, frame + 1)


def _stride(before: Collider, now: Collider) -> Array:
    """How far it has slid or rolled. What walks, hops or bends leaves separate prints."""
    way = (now.bounds - before.bounds).mean(axis=0)
    slides = before.geometry is now.geometry and abs(way[2]) < 0.5 * np.hypot(*way[:2])
    return np.asarray(way * slides)
