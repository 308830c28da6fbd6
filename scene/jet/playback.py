"""Records jets as the scene plays, and finds the water for whichever frame is shown.

Each recorded frame remembers the nozzle and the colliders that it was made from. Finding them
different on a later visit is how an edit is noticed, whoever made it and however.
"""

import math
from dataclasses import dataclass, field
from typing import Any

from ...physics.arrays import Array
from ...physics.jet.emitter import Nozzle
from ...physics.jet.packets import alive, empty_packets
from ...physics.jet.recording import Recording
from ...physics.jet.tracing import MAX_LATENESS
from ...properties.effects import effect
from .. import animation, stage, units
from ..runtime import Cache
from . import nozzles, storage
from .curves import curve_table
from .obstacles import Watcher, family_of

_MAX_SKIP = 12  # frames that slow playback may drop and still carry on with the same water


@dataclass
class _Run:
    recording: Recording
    watcher: Watcher
    family: frozenset[int]
    whole_from: int  # earlier frames lack some of their water
    is_exact: bool = True
    stages: dict[int, int] = field(default_factory=dict)  # the stage's digest at each frame


@dataclass
class _Player:
    key: object
    played: _Run | None = None  # from the scene's first frame
    jumped: _Run | None = None  # from wherever the user last jumped to
    shown: _Run | None = None


_players: Cache[_Player] = Cache(survives_undo=True)


def visit(scene: Any, obj: Any, is_playing: bool = False) -> None:
    """The scene has been evaluated at its current frame."""
    if storage.is_baked(effect(obj).jet.stream):
        return
    player, frame = _player(scene, obj), scene.frame_current
    if scene.frame_subframe:
        foresee(scene, obj, frame)
        return
    now = nozzles.nozzle_now(scene, obj)
    colliders = stage.stage_for(scene, effect(obj).jet.colliders)
    for name in ("played", "jumped"):
        run = getattr(player, name)
        if run is None or frame < run.whole_from:
            continue
        recording = run.recording
        if frame <= recording.last:
            if run.stages.get(frame) == colliders.digest and _is_close(
                recording.nozzles[frame], now
            ):
                _show(player, run, frame)
                return
            setattr(player, name, None)
        elif frame - recording.last <= (_MAX_SKIP if is_playing and run is player.shown else 1):
            if frame == scene.frame_start + 1 and _was_moved_by_script(obj, recording, now):
                player.played = run = _start(scene, obj, frame - 1, None)
            _catch_up(scene, obj, run, frame - 1)
            _extend(scene, run, now, colliders)
            _show(player, run, frame)
            return
    _restart(scene, obj, player, frame, now)


def foresee(scene: Any, obj: Any, frame: int) -> None:
    """Shows a frame at which the scene has not been evaluated, as well as can be known."""
    player = _player(scene, obj)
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


def forget(obj: Any) -> None:
    _players.pop(obj.session_uid, None)


def is_exact(obj: Any) -> bool:
    """Whether the water shown is what playing from the start would give."""
    run = _shown(obj)
    return storage.is_baked(effect(obj).jet.stream) or run is None or run.is_exact


def played(obj: Any) -> Recording | None:
    player = _players.get(obj.session_uid)
    return player.played.recording if player and player.played else None


def pool(obj: Any) -> Array:
    """All packets that the frame shown may need, among others that have ended."""
    stream, run = effect(obj).jet.stream, _shown(obj)
    if storage.is_baked(stream):
        return storage.stored_packets(stream)
    return run.recording.pool.slots if run else empty_packets(0)


def live_packets(scene: Any, obj: Any) -> Array:
    return alive(pool(obj), units.current_time(scene))


def store(obj: Any) -> None:
    """Brings the mesh that renders read up to date."""
    stream = effect(obj).jet.stream
    if nozzles.stream_modifier(obj):
        storage.write(stream, None if storage.is_baked(stream) else pool(obj), curve_table(obj))


def inputs_key(scene: Any, obj: Any) -> object:
    """Changes with anything about the nozzle that bears on every frame."""
    jet, curves = effect(obj).jet, animation.curves_under(obj, "")
    animated = animation.animated_paths(obj)
    return (
        animation.unanimated_values(jet, nozzles.PREFIX, (*nozzles.SETTINGS, "preroll"), animated),
        animation.curves_digest(curves),
        (scene.frame_start, units.frame_rate(scene), units.gravity(scene)),
        obj.parent and obj.parent.session_uid,
    )


def _shown(obj: Any) -> _Run | None:
    player = _players.get(obj.session_uid)
    return player.shown if player else None


def _player(scene: Any, obj: Any) -> _Player:
    key, player = inputs_key(scene, obj), _players.get(obj.session_uid)
    if player is None or player.key != key:
        player = _players[obj.session_uid] = _Player(key)
    return player


def _show(player: _Player, run: _Run, frame: int) -> None:
    run.recording.show(frame)
    player.shown = run


def _is_close(recorded: Nozzle, now: Nozzle) -> bool:
    """A pose from keys and one from Blender's evaluation differ in their last bits."""
    if recorded == now:
        return True
    return recorded.settings == now.settings and abs(recorded.pose - now.pose).max() < 1e-5


def _was_moved_by_script(obj: Any, recording: Recording, now: Nozzle) -> bool:
    """Placing a new nozzle and stepping off the first frame is not a swing of that nozzle."""
    return recording.nozzles[recording.last] != now and not animation.may_move(obj)


def _restart(scene: Any, obj: Any, player: _Player, frame: int, now: Nozzle | None) -> None:
    run = _start(scene, obj, frame, now)
    if frame == scene.frame_start:
        player.played, player.jumped = run, None
    else:
        player.jumped = run
    _show(player, run, frame)


def _start(scene: Any, obj: Any, frame: int, now: Nozzle | None) -> _Run:
    """A new run that leads up to `frame`, from as far back as any of its water was fired."""
    jet, fps = effect(obj).jet, units.frame_rate(scene)
    opens = scene.frame_start - math.ceil(jet.preroll * fps)
    lasts = math.ceil((jet.lifetime * (1 + MAX_LATENESS) + jet.splash_time) * fps)
    first = min(max(opens, frame - lasts - 2), frame)
    nozzle = (first == frame and now) or nozzles.nozzles_at(scene, obj, range(first, first + 1))[0][
        0
    ]
    colliders = stage.stage_for(scene, jet.colliders, first)
    recording = Recording(first, nozzle, fps, units.gravity(scene))
    run = _Run(
        recording, Watcher(colliders), family_of(obj), frame, stages={first: colliders.digest}
    )
    if first < frame:
        _catch_up(scene, obj, run, frame - 1 if now else frame)
        if now:
            _extend(scene, run, now, stage.stage_for(scene, jet.colliders))
    if frame < opens:  # a run from here would open the tap early
        run.whole_from = 1 << 30
    run.is_exact |= frame <= scene.frame_start  # the preroll is by definition what this gives
    return run


def _catch_up(scene: Any, obj: Any, run: _Run, last: int) -> None:
    """Records up to `last` from keys, with the colliders as they are now."""
    frames = range(run.recording.last + 1, last + 1)
    if not frames:
        return
    collection = effect(obj).jet.colliders
    foreseen, is_known = nozzles.nozzles_at(scene, obj, frames)
    for frame, nozzle in zip(frames, foreseen, strict=True):
        _extend(scene, run, nozzle, stage.stage_for(scene, collection, frame))
    solids = stage.candidates(scene, collection)
    is_restless = stage.has_seen_motion(scene) or any(map(stage.may_collide_in_motion, solids))
    run.is_exact &= is_known and not is_restless


def _extend(scene: Any, run: _Run, nozzle: Nozzle, colliders: stage.Stage) -> None:
    recording, fps = run.recording, units.frame_rate(scene)
    obstacles = run.watcher.advance(colliders, nozzle, run.family, recording.last / fps, 1 / fps)
    recording.extend(nozzle, obstacles)
    run.stages[recording.last] = colliders.digest
