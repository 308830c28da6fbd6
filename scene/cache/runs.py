"""Steps every `SteppedEffect` as the scene plays, and keeps what has been played."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import cast

from bpy.types import Object, Scene

from ...physics.arrays import Array
from ...physics.impacts import Impacts
from ...physics.replay import Replay, Run, State, Visit
from ...properties.effects import has_saved_frames
from ..access import jobs, objects, timing, units
from ..access.state import Change, Part
from . import fields
from .fields import NO_NUMBERS
from .stepped import Digested, Inputs, SteppedEffect

MAX_BYTES = 2 << 30  # of all the frames of Fields that one scene holds, played or baked

Stepped = SteppedEffect[Digested, object]


@dataclass
class _Cache:
    replays: dict[tuple[Stepped, int], Replay[object]] = field(default_factory=dict)
    feeders: object = None  # the objects whose effects feed others
    is_baking: bool = False


_cache = Part(lambda _: _Cache(), outlasts_undo=True)
_keys: Part[dict[tuple[Stepped, int], object]] = Part(lambda _: {}, Change.EDIT)


def live(scene: Scene, effect: SteppedEffect[Inputs, State]) -> list[Object]:
    """The objects that are simulated, as they hold no bake."""
    return [obj for obj in effect.stepped(scene) if not fields.is_locked(effect.holder(obj))]


def run_of(
    scene: Scene, effect: SteppedEffect[Inputs, State], obj: Object, frame: int
) -> Run[State] | None:
    """The one that shows that frame."""
    replay = _cache.of(scene).replays.get((cast(Stepped, effect), obj.session_uid))
    return cast(Run[State] | None, replay and replay.run_at(frame))


def is_exact(scene: Scene, effect: SteppedEffect[Inputs, State], obj: Object) -> bool:
    """Whether the frame shown is what playing from the start would give."""
    frame = timing.frame(scene)
    is_stored = fields.is_locked(effect.holder(obj))
    return is_stored or effect.is_exact(scene, obj, run_of(scene, effect, obj, frame), frame)


def step(scene: Scene, effects: Sequence[Stepped], impacts: Impacts) -> None:
    """Brings all to the frame that has just been evaluated, in order."""
    cache, frame, is_playing = _cache.of(scene), timing.frame(scene), jobs.is_playing()
    stepped = [(effect, obj) for effect in effects for obj in simulated(scene, effect)]
    _keep_only(cache, stepped, frame)
    replays = {pair: _replay(scene, *pair) for pair in stepped}  # a new key outdates others

    asked = {effect: lru_cache(impacts) for effect in effects}  # all its carriers ask the same

    def bring(effect: Stepped, obj: Object) -> bool:
        """Returns whether what it had played was outdated."""
        is_outdated, is_trusted = False, is_playing or cache.is_baking
        if timing.is_between(scene):
            _foresee(scene, effect, obj, frame + (timing.stretch(scene) != 1))
        elif (inputs := effect.inputs(scene, obj, asked[effect])) is None:
            cache.replays.pop((effect, obj.session_uid), None)
        else:
            visit = _visit(scene, effect, obj, inputs, frame, inputs.digest)
            is_outdated = replays[effect, obj].visit(visit, is_trusted)
        may_wait = is_trusted and effect.can_wait(scene, obj)
        _show(scene, effect, obj, jobs.may_write() and not may_wait)
        return is_outdated

    for done, (effect, obj) in enumerate(stepped):
        if bring(effect, obj) and effect.feeds_others:
            for each in _fed(cache):
                each.discard(frame)
            for earlier in (pair for pair in stepped[:done] if not pair[0].feeds_others):
                bring(*earlier)
    while not cache.is_baking and held_bytes(scene) > MAX_BYTES:
        runs = (run for replay in cache.replays.values() for run in replay.runs)
        max(runs, key=lambda run: run.nbytes).drop_oldest()


def show(scene: Scene, effects: Sequence[Stepped], is_foreseen: bool = False) -> None:
    """Writes what playback has put off, or a frame that a render is about to evaluate."""
    for effect in effects:
        for obj in live(scene, effect):
            if is_foreseen:
                _foresee(scene, effect, obj, timing.frame(scene))
            if effect.field_name or run_of(scene, effect, obj, timing.frame(scene)):
                _show(scene, effect, obj, is_due=True)


def held_bytes(scene: Scene, obj: Object | None = None) -> int:
    """For one object, or for the whole scene."""
    replays = _cache.of(scene).replays.items()
    chosen = (each for (_, uid), each in replays if obj is None or uid == obj.session_uid)
    return sum(each.nbytes for each in chosen)


def note_edit(scene: Scene) -> None:
    """What has been played still shows, but the next pass from the start is simulated anew."""
    for replay in _cache.of(scene).replays.values():
        replay.is_edited = True


def forget(scene: Scene, obj: Object | None = None) -> None:
    """Drops all that has been played, of one object or of the whole scene."""
    replays = _cache.of(scene).replays
    for key in [key for key in replays if obj is None or key[1] == obj.session_uid]:
        del replays[key]


@contextmanager
def baking(scene: Scene) -> Iterator[None]:
    """Within this, frames that have been played are only checked, and none is dropped."""
    _cache.of(scene).is_baking = True
    try:
        yield
    finally:
        _cache.of(scene).is_baking = False


def is_baking(scene: Scene) -> bool:
    return _cache.of(scene).is_baking


def played_until(scene: Scene) -> int | None:
    """The last frame up to which all has been played exactly, or None if nothing is simulated."""
    ends = (
        each.played.exact_until if each.played and each.played.first == each.first else each.first
        for each in _cache.of(scene).replays.values()
    )
    return min(ends, default=None)


def lock(scene: Scene, effects: Sequence[Stepped]) -> list[tuple[Stepped, Object]]:
    """Writes all that has been played into the file's data. Gives what it has locked."""
    locked = []
    for effect in effects:
        for obj in live(scene, effect):
            replay, holder = (
                _cache.of(scene).replays.get((effect, obj.session_uid)),
                effect.holder(obj),
            )
            if holder and objects.is_writable(holder):
                if run := replay and replay.played:
                    effect.store(scene, obj, run)
                fields.lock(holder, hash(tuple(run.digests.values())) if run else 0)
                locked.append((effect, obj))
    return locked


def unlock(locked: Iterable[tuple[Stepped, Object]]) -> None:
    for effect, obj in locked:
        holder = effect.holder(obj)
        if holder and fields.is_locked(holder) and objects.is_writable(holder):
            fields.lock(holder, None)
            if effect.field_name:
                fields.clear(holder)


def simulated(scene: Scene, effect: SteppedEffect[Inputs, State]) -> list[Object]:
    """A file that was saved live is locked too, but must be ready to play from its first frame."""
    is_ready = timing.frame(scene) == effect.first_frame(scene) and has_saved_frames(scene)
    return effect.stepped(scene) if is_ready else live(scene, effect)


def _keep_only(cache: _Cache, stepped: list[tuple[Stepped, Object]], frame: int) -> None:
    wanted = {(effect, obj.session_uid) for effect, obj in stepped}
    cache.replays = {key: each for key, each in cache.replays.items() if key in wanted}
    if (feeders := {key for key in wanted if key[0].feeds_others}) != cache.feeders:
        cache.feeders = feeders
        for each in _fed(cache):
            each.carry_on(frame)


def _fed(cache: _Cache) -> list[Replay[object]]:
    return [each for (effect, _), each in cache.replays.items() if not effect.feeds_others]


def _replay(scene: Scene, effect: Stepped, obj: Object) -> Replay[object]:
    """During playback Blender tells of every edit, so the key can be kept until then."""
    cache, keys, name = _cache.of(scene), _keys.of(scene), (effect, obj.session_uid)
    if not (name in keys and jobs.is_playing()):
        keys[name] = effect.key(scene, obj), effect.first_frame(scene), units.frame_rate(scene)
    known = cache.replays.get(name)
    if known is None or known.key != keys[name]:
        cache.replays[name] = Replay(keys[name], effect.first_frame(scene))
        for each in _fed(cache) if known and effect.feeds_others else ():
            each.carry_on(timing.frame(scene))
    return cache.replays[name]


def _visit(
    scene: Scene, effect: Stepped, obj: Object, inputs: Digested, frame: int, digest: int | None
) -> Visit[object]:
    def advance(state: object, frames: int) -> Array:
        return effect.advance(scene, obj, state, inputs, frames)

    max_skip = effect.max_skip if effect.jumps_ahead or jobs.is_playing() else 1
    return Visit(frame, digest, partial(effect.start, scene, obj, inputs), advance, max_skip)


def _foresee(scene: Scene, effect: Stepped, obj: Object, frame: int) -> None:
    if inputs := effect.foreseen(scene, obj, frame):
        _replay(scene, effect, obj).foresee(_visit(scene, effect, obj, inputs, frame, None))


def _show(scene: Scene, effect: Stepped, obj: Object, is_due: bool) -> None:
    holder, frame = effect.holder(obj), timing.frame(scene)
    if holder and not fields.is_locked(holder):
        run = run_of(scene, effect, obj, frame)
        fields.current[holder.session_uid] = (
            run.frames.get(frame, NO_NUMBERS) if run else NO_NUMBERS
        )
        if is_due and objects.is_writable(holder):
            effect.show(scene, obj, run, frame)
