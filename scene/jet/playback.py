"""Records jets as the scene plays, and finds the water for whichever frame is shown.

Each recorded frame remembers the nozzle and the colliders that it was made from. Finding them
different on a later visit is how an edit is noticed, whoever made it and however.
"""

import math
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from bpy.types import Object, Scene

from ...physics.arrays import Array
from ...physics.history import FrameHistory
from ...physics.jet.emitter import Nozzle
from ...physics.jet.packets import alive, empty_packets
from ...physics.jet.recording import Recording
from ...physics.jet.tracing import MAX_LATENESS
from ...properties.effects import effect
from ..access import animation, timing, units, winds
from ..access.state import Change, Part, PerObject
from ..colliders import following
from ..colliders.snapshots import Snapshot
from . import nozzles, storage, streams
from .curves import curve_table
from .obstacles import Watcher, family_of

_MAX_SKIP = 12  # frames that slow playback may drop and still carry on with the same water
_INPUTS = (*nozzles.SETTINGS, "preroll", "delay", "align")


@dataclass
class _Run:
    recording: Recording
    watcher: Watcher
    family: frozenset[int]
    whole_from: int  # earlier frames lack some of their water
    is_exact: bool = True
    colliders: FrameHistory[int] = field(default_factory=FrameHistory)  # their digests


@dataclass
class _Player:
    key: object
    played: _Run | None = None  # from the scene's first frame
    jumped: _Run | None = None  # from wherever the user last jumped to
    shown: _Run | None = None


_players: PerObject[_Player] = PerObject(outlasts_undo=True)
keep_only = _players.keep_only
_keys: Part[dict[int, object]] = Part(lambda _: {}, Change.EDIT)  # of `inputs_key`


def visit(scene: Scene, obj: Object, is_playing: bool = False) -> None:
    """The scene has been evaluated at its current frame."""
    if storage.is_baked(effect(obj).jet.stream):
        return
    player, frame = _player(scene, obj, is_playing), timing.frame(scene)
    if timing.is_between(scene):
        foresee(scene, obj, frame)
        return
    now = nozzles.nozzle_now(scene, obj)
    colliders = following.snapshot(scene, effect(obj).jet.colliders)
    for name in ("played", "jumped"):
        run: _Run | None = getattr(player, name)
        if run is None or frame < run.whole_from:
            continue
        recording = run.recording
        if frame <= recording.last:
            has_same_colliders = run.colliders.get(frame) == colliders.digest
            if has_same_colliders and recording.nozzles[frame].is_close_to(now):
                _show(player, run, frame)
                return
            setattr(player, name, None)
        elif frame - recording.last <= (_MAX_SKIP if is_playing and run is player.shown else 1):
            if frame == timing.start(scene) + 1 and _was_moved_by_script(obj, recording, now):
                player.played = run = _start(scene, obj, frame - 1, None)
            _catch_up(scene, obj, run, frame - 1)
            _extend(scene, obj, run, now, colliders)
            _show(player, run, frame)
            return
    _restart(scene, obj, player, frame, now)


def foresee(scene: Scene, obj: Object, frame: int) -> None:
    """Shows a frame at which the scene has not been evaluated, as well as can be known."""
    player = _player(scene, obj)
    frame += timing.is_between(scene) and timing.stretch(scene) != 1  # which fires on the way there
    for run in (player.played, player.jumped):
        if run and run.whole_from <= frame <= run.recording.last:
            _show(player, run, frame)
            return
    run = player.jumped
    if run and frame == run.recording.last + 1:
        _catch_up(scene, obj, run, frame)
        _show(player, run, frame)
    else:
        _restart(scene, obj, player, frame, None)


def is_exact(scene: Scene, obj: Object) -> bool:
    """Whether the water shown is what playing from the start would give."""
    run = _shown(scene, obj)
    return storage.is_baked(effect(obj).jet.stream) or run is None or run.is_exact


def played(scene: Scene, obj: Object) -> Recording | None:
    player = _players.of(scene).get(obj.session_uid)
    return player.played.recording if player and player.played else None


def pool(scene: Scene, obj: Object) -> Array:
    """All packets that the frame shown may need, among others that have ended."""
    stream, run = effect(obj).jet.stream, _shown(scene, obj)
    if stream and storage.is_baked(stream):
        return storage.stored_packets(stream)
    return run.recording.pool.slots if run else empty_packets(0)


def live_packets(scene: Scene, obj: Object) -> Array:
    return alive(pool(scene, obj), units.current_time(scene))


def store(scene: Scene, obj: Object) -> None:
    """Brings the mesh that renders read up to date."""
    stream = effect(obj).jet.stream
    if stream and streams.modifier_of(obj):
        packets = None if storage.is_baked(stream) else pool(scene, obj)
        storage.write(stream, packets, curve_table(obj))


def inputs_key(scene: Scene, obj: Object) -> object:
    """Changes with anything about the nozzle that bears on every frame."""
    jet, curves = effect(obj).jet, animation.curves_under(obj, "") if obj.animation_data else []
    animated = animation.animated_paths(obj)
    return (
        animation.unanimated_values(jet, nozzles.PREFIX, _INPUTS, animated),
        animation.curves_digest(curves),
        winds.key(scene, jet),
        (timing.start(scene), units.frame_rate(scene), units.gravity(scene)),
        [each and each.session_uid for each in (obj.parent, jet.nozzles)],
    )


def _shown(scene: Scene, obj: Object) -> _Run | None:
    player = _players.of(scene).get(obj.session_uid)
    return player.shown if player else None


def _player(scene: Scene, obj: Object, is_playing: bool = False) -> _Player:
    """During playback, Blender tells of every edit. A script's may come unannounced."""
    keys, players = _keys.of(scene), _players.of(scene)
    if not (is_playing and obj.session_uid in keys):
        keys[obj.session_uid] = inputs_key(scene, obj)
    key = keys[obj.session_uid]
    if obj.session_uid not in players or players[obj.session_uid].key != key:
        players[obj.session_uid] = _Player(key)
    return players[obj.session_uid]


def _show(player: _Player, run: _Run, frame: int) -> None:
    run.recording.show(frame)
    player.shown = run


def _was_moved_by_script(obj: Object, recording: Recording, now: Nozzle) -> bool:
    """Placing a new nozzle and stepping off the first frame is not a swing of that nozzle."""
    last = recording.nozzles[recording.last]
    has_moved = not np.array_equal(last.pose, now.pose) if last.outlets else last != now
    return has_moved and not nozzles.may_move(obj)


def _restart(scene: Scene, obj: Object, player: _Player, frame: int, now: Nozzle | None) -> None:
    run = _start(scene, obj, frame, now)
    if frame == timing.start(scene):
        player.played, player.jumped = run, None
    else:
        player.jumped = run
    _show(player, run, frame)


def _start(scene: Scene, obj: Object, frame: int, now: Nozzle | None) -> _Run:
    """A new run that leads up to `frame`, from as far back as any of its water was fired."""
    jet, fps = effect(obj).jet, units.frame_rate(scene)
    opens = timing.start(scene) - math.ceil(jet.preroll * fps)
    lasts = math.ceil((jet.lifetime * (1 + MAX_LATENESS) + jet.splash_time) * fps)
    first = min(max(opens, frame - lasts - 2), frame)
    nozzle = now
    if nozzle is None or first < frame:
        (nozzle,), _ = nozzles.nozzles_at(scene, obj, range(first, first + 1))
    colliders = following.snapshot(scene, jet.colliders, first)
    recording = Recording(first, nozzle, fps, units.gravity(scene))
    run = _Run(recording, Watcher(colliders), family_of(obj), frame)
    run.colliders.note(first, colliders.digest)
    if first < frame:
        _catch_up(scene, obj, run, frame - 1 if now else frame)
        if now:
            _extend(scene, obj, run, now, following.snapshot(scene, jet.colliders))
    if frame < opens:  # a run from here would open the tap early
        run.whole_from = 1 << 30
    run.is_exact |= frame <= timing.start(scene)  # the preroll is by definition what this gives
    return run


def _catch_up(scene: Scene, obj: Object, run: _Run, last: int) -> None:
    """Records up to `last` from keys, with the colliders as they are now."""
    frames = range(run.recording.last + 1, last + 1)
    if not frames:
        return
    collection = effect(obj).jet.colliders
    foreseen, is_known = nozzles.nozzles_at(scene, obj, frames)
    for frame, nozzle in zip(frames, foreseen, strict=True):
        _extend(scene, obj, run, nozzle, following.snapshot(scene, collection, frame))
    run.is_exact &= is_known and not following.may_have_moved(scene, collection)


def _extend(scene: Scene, obj: Object, run: _Run, nozzle: Nozzle, colliders: Snapshot) -> None:
    recording, fps = run.recording, units.frame_rate(scene)
    obstacles = run.watcher.advance(colliders, nozzle, run.family, recording.last / fps, 1 / fps)
    recording.extend(nozzle, obstacles, partial(_foreseen, scene, obj))
    run.colliders.note(recording.last, colliders.digest)


def _foreseen(scene: Scene, obj: Object, frames: range) -> list[Nozzle]:
    """Only where keys alone tell."""
    is_keyed = animation.pose_at(obj, 0) and not effect(obj).jet.nozzles
    found, is_known = nozzles.nozzles_at(scene, obj, frames) if is_keyed else ([], False)
    return found if is_known else []
