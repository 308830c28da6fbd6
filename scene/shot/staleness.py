"""Tells whether a bake is still what baking again would give. Where it cannot be sure, it says no.

Three things must hold. Its sources hold what they held; each visited frame evaluates to what it
saw; and what it stored is still there, which another scene with the same objects can change.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypedDict, cast

import bpy
import numpy as np
from bpy.types import Depsgraph, Scene, ViewLayer

from ...physics.arrays import Array
from ...physics.errors import quoted
from ...physics.history import FrameHistory
from ...properties.effects import is_baked, shot
from ...stored_format import FORMAT_VERSION
from ..access import members, objects, state, timelines, timing, units
from ..access.fingerprints.checksums import number
from ..access.narrow import some
from ..access.state import Change, Part
from ..cache import fields
from . import sightings, sources, table

_RECORD = "bake_record"  # a custom property of `scene.waterworks`
# Digests can be compared only with those that the same Blender and the same format made.
READER = "Blender {}.{}, format ".format(*bpy.app.version) + str(FORMAT_VERSION)
_EVERYWHERE = np.outer([-1e9, 1e9], np.ones(3))  # the reach of a bake that has not told its own
_CHANGED = "the scene has changed since the bake"


class _Record(TypedDict):
    reader: str
    view_layer: str
    digests: list[int]  # of each source, and...
    names: list[str]  # ...its name then, to tell which has changed
    reach: list[float]  # the corners of a box round all its rays
    watched: int  # how many objects the sightings are of
    sightings: list[float]  # four for each frame
    doubts: list[int]  # frames that were seen to differ
    was_stale: bool  # when the file was last saved


@dataclass
class _Verdict:
    """Holds until the next edit."""

    cause: str
    lookout: sightings.Lookout | None
    differs_now: bool | None = None  # None until this frame has been looked at


@dataclass
class _Baking:
    lookout: sightings.Lookout
    seen: FrameHistory[Array]


_baking: Part[_Baking | None] = Part(lambda _: None)
_verdict: Part[_Verdict | None] = Part(lambda _: None, Change.EDIT)
_doubts: Part[set[int] | None] = Part(lambda _: None, outlasts_undo=True)


def cause(scene: Scene) -> str:
    """Why the bake is stale, or nothing. It writes nothing, so panels may ask."""
    record = _record(scene)
    if record is None:  # format 1 saved only that it was baked
        world = scene.rigidbody_world
        has_its_cache = not shot(scene).owns_rigid_bake or (world and world.point_cache.is_baked)
        return "" if has_its_cache else _CHANGED
    if uncovered := _beyond_its_range(scene):
        return uncovered
    if record["reader"] != READER:
        return _CHANGED if record["was_stale"] else ""
    verdict = _judge(scene, record)
    if verdict.differs_now is None:
        # What an edit shows may be a pose that is not keyed, and so lasts only for this frame.
        verdict.differs_now = _differs(scene, record, _view_layer(scene, record).depsgraph)
    frames = _doubts_of(scene, record) | ({timing.frame(scene)} if verdict.differs_now else set())
    return verdict.cause or (f"frame {min(frames)} is not as it was baked" if frames else "")


def read_afresh(scene: Scene) -> None:
    """Scripts can change data in ways that Blender tells no one of."""
    state.outdate(scene, Change.EDIT, edited=None)
    members.find_again(scene)


@contextmanager
def watching(scene: Scene, found: sources.Sources) -> Iterator[None]:
    """Notes what each frame evaluates to, for `vouch`."""
    _baking.put(scene, _Baking(sightings.Lookout(scene, found), FrameHistory()))
    try:
        yield
    finally:
        _baking.take(scene)


def vouch(scene: Scene, view_layer: ViewLayer) -> None:
    """Records the scene as it is now as that of its bake."""
    baking = _baking.take(scene)
    watched = len(baking.lookout) if baking else 0
    frames = range(timing.span(scene).opening, timing.end(scene) + 1)
    seen = [baking.seen[frame] for frame in frames] if baking and watched else []
    boxes = (each.reach(scene, obj) for each, obj in table.carriers(scene))
    corners = np.vstack([np.zeros((0, 3)), *boxes]) if baking else _EVERYWHERE
    shot(scene)[_RECORD] = {
        "view_layer": view_layer.name,
        "reach": [*corners.min(axis=0, initial=1e30), *corners.max(axis=0, initial=-1e30)],
        "watched": watched,
        "sightings": np.ravel(seen).tolist(),
        "doubts": [],
        "was_stale": False,
    }
    _doubts.take(scene)
    _take_digests(scene)


def drop(scene: Scene) -> None:
    shot(scene).bake_digest = ""
    shot(scene).pop(_RECORD, None)
    _doubts.take(scene)
    _verdict.take(scene)


def take_over(scene: Scene) -> None:
    """A bake that another Blender or another format last found current is vouched for anew."""
    record = _record(scene)
    is_comparable = record and record["reader"] == READER
    if is_comparable or not (is_baked(scene) and objects.is_local(scene)):
        return
    is_current = not cause(scene)
    if not shot(scene).is_property_set("baked_span"):  # before format 4, a bake had the scene's
        timing.hold(scene, timing.Span(scene.frame_start, scene.frame_start, scene.frame_end))
    if record is None:
        vouch(scene, objects.view_layer_of(scene))
    else:
        _take_digests(scene)
    if not is_current:
        shot(scene).bake_digest = "stale"
        _verdict.take(scene)


def before_save(scene: Scene) -> None:
    record = _record(scene)
    if record and objects.is_local(scene) and record["reader"] == READER:
        read_afresh(scene)
        record["was_stale"] = bool(_judge(scene, record).cause or _doubts_of(scene, record))
        record["doubts"] = sorted(_doubts_of(scene, record))


def after_frame(scene: Scene, depsgraph: Depsgraph) -> None:
    record = _record(scene)
    if baking := _baking.peek(scene):
        baking.seen.note(timing.frame(scene), baking.lookout.look(scene, depsgraph))
    elif record and record["reader"] == READER and record["watched"]:
        _judge(scene, record).differs_now = False
        if _differs(scene, record, depsgraph):
            _doubts_of(scene, record).add(timing.frame(scene))


def _beyond_its_range(scene: Scene) -> str:
    """A shot that is trimmed keeps its bake, though another would start later."""
    baked, wanted = timing.span(scene), timing.to_bake(scene, units.frame_rate(scene))
    if wanted.opening < baked.opening or wanted.end > baked.end:
        return f"the bake has only frames {baked.opening} to {baked.end}"
    has_same_run_up = wanted.opening - wanted.start == baked.opening - baked.start
    return "" if has_same_run_up else "the Run-up changed after the bake"


def _differs(scene: Scene, record: _Record, depsgraph: Depsgraph | None) -> bool:
    """Whether this frame can be compared with the bake's, and is not the same."""
    lookout, frame = _judge(scene, record).lookout, timing.frame(scene)
    if not (lookout and depsgraph and depsgraph.view_layer == _view_layer(scene, record)):
        return False
    shown = depsgraph.scene_eval
    if shown is None or shown.frame_current_final != scene.frame_current_final:
        return False
    _, opening, end = timing.span(scene)
    seen, first = lookout.look(scene, depsgraph), 4 * (frame - opening)
    if timing.is_between(scene) or not opening <= frame <= end:
        return False
    if sightings.agree(np.array(record["sightings"][first : first + 4]), seen):
        _doubts_of(scene, record).discard(frame)
        return False
    return True


def _record(scene: Scene) -> _Record | None:
    return cast(_Record | None, shot(scene).get(_RECORD)) if is_baked(scene) else None


def _doubts_of(scene: Scene, record: _Record) -> set[int]:
    if _doubts.peek(scene) is None:
        _doubts.put(scene, set(record["doubts"]))
    return some(_doubts.peek(scene))


def _view_layer(scene: Scene, record: _Record) -> ViewLayer:
    return scene.view_layers.get(record["view_layer"]) or objects.view_layer_of(scene)


def _sources(scene: Scene, record: _Record) -> sources.Sources:
    return sources.find(scene, _view_layer(scene, record), np.reshape(record["reach"], (2, 3)))


def digest(scene: Scene, found: sources.Sources) -> str:
    """Of the sources, and of all that is stored."""
    stored = [fields.stored_digest(each.holder(obj)) for each, obj in table.holders(scene)]
    stored += [timelines.samples_digest(o, e.kind) for e in table.tabled() for o in e.tabled(scene)]
    return f"{found.digest:08x}{number(sorted(stored)):08x}"


def _take_digests(scene: Scene) -> None:
    record = shot(scene)[_RECORD]
    read_afresh(scene)
    found = _sources(scene, record)
    record["reader"], record["digests"] = READER, list(found.blocks.values())
    record["names"] = [block.name for block in found.blocks]
    shot(scene).bake_digest = digest(scene, found)
    _verdict.take(scene)


def _judge(scene: Scene, record: _Record) -> _Verdict:
    if known := _verdict.peek(scene):
        return known
    found, why, lookout = _sources(scene, record), "", None
    if digest(scene, found) != shot(scene).bake_digest:
        then = dict(zip(record["digests"], record["names"], strict=True))
        now = {own: block.name for block, own in found.blocks.items()}
        names = {(then | now)[own] for own in then.keys() ^ now.keys()}
        why = f"{quoted(sorted(names))} changed after the bake" if names else _CHANGED
    elif record["watched"]:
        lookout = sightings.Lookout(scene, found)
        # An effect that has been disabled in viewports is not evaluated, and renders as it did.
        lookout = lookout if len(lookout) == record["watched"] else None
    return some(_verdict.put(scene, _Verdict(why, lookout)))
