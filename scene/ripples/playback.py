"""Steps each water's ripples as the scene plays, and keeps a picture of each frame for scrubbing.

A frame remembers a digest of what it was made from. Finding that different on a later visit is how
an edit is noticed. Playing from the first frame always steps anew, so it is always right.
"""

from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
from bpy.types import Object, Scene

from ...physics.arrays import Array
from ...physics.history import FrameHistory
from ...physics.impacts import id_of
from ...physics.ripples import sharing
from ...physics.ripples.patch import Medium
from ...physics.ripples.picture import CALM, picture_of
from ...physics.ripples.pond import Moment, Pond, Settings
from ...properties.effects import effect
from ...properties.kinds import Kind
from .. import rig, water
from ..access import objects, timing, units
from ..access.effect import Impacts
from ..access.members import members_of
from ..access.state import PerObject
from ..colliders import following
from ..colliders.snapshots import Snapshot
from .outline import Outline, outline_of
from .shore import Near, Shore, near

MAX_SCRUB_BYTES = 512 << 20  # of pictures, for each water
_MAX_SKIP = 6  # frames that slow playback may drop and still carry on with the same ripples


@dataclass
class Frame:
    digest: int
    picture: Array
    felt: dict[int, Array]  # as `Pond.felt`
    is_exact: bool  # whether playing from the start would give it


@dataclass
class _Run:
    frame: int
    shore: Shore
    is_exact: bool
    pond: Pond = field(default_factory=Pond)


@dataclass
class _Player:
    # Of runs from the first frame: the one that has come furthest, and the latest.
    runs: list[_Run] = field(default_factory=list)
    frames: FrameHistory[Frame] = field(default_factory=FrameHistory)
    strayed: _Run | None = None  # from wherever the user has jumped to, or made an edit
    shown: tuple[int, Frame] | None = None
    near: Near | None = None


_players: PerObject[_Player] = PerObject(outlasts_undo=True)
keep_only = _players.keep_only


def visit(scene: Scene, obj: Object, impacts: Impacts, is_playing: bool) -> None:
    """The scene has been evaluated at its current frame, which is a whole one."""
    player, frame = _players.of(scene).setdefault(obj.session_uid, _Player()), timing.frame(scene)
    outline, first = outline_of(scene, obj), first_frame(scene)
    if outline is None or frame < first:
        player.shown = frame, Frame(0, CALM, {}, True)
        return
    snapshot = _with_unseen_moves(scene, following.solids(scene, effect(obj).water.colliders))
    player.near = solids = near(snapshot, outline.slab, player.near)
    fps = units.frame_rate(scene)
    landed = impacts((frame - 1) / fps, frame / fps)
    landed = landed[landed["target"] == id_of(obj.session_uid)]
    digest = hash(
        (solids.digest, len(landed), first, fps, _settings(obj), _facts(scene, obj, outline))
    )

    known = player.frames.get(frame)
    if known and known.digest != digest:
        # Only frames that have just been played are known to have come before the change.
        player.runs, known = [run for run in player.runs if run.frame == frame - 1], None
        player.frames.cut(frame if player.runs else first)
    run = next((each for each in reversed(player.runs) if each.frame == frame - 1), None)
    if frame == first:
        lead = max(player.runs, key=lambda each: each.frame, default=None)
        player.runs = [
            *([lead] if lead and lead.frame > frame else []),
            _Run(frame, Shore(solids), True),
        ]
        made = Frame(digest, CALM, {}, True)
    elif run:
        player.runs = [each for each in player.runs if each.frame != frame]
        made = _advance(scene, obj, run, outline, solids, landed, digest)
    else:
        player.shown = (
            frame,
            known or _stray(scene, obj, player, outline, landed, digest, is_playing),
        )
        return
    player.frames.pop(frame, None)  # so that the oldest is always the first
    player.frames.note(frame, made)
    player.shown, player.strayed = (frame, made), None
    held = sum(each.picture.nbytes for each in player.frames.values()) if len(made.picture) else 0
    while held > MAX_SCRUB_BYTES:
        held -= player.frames.pop(next(iter(player.frames))).picture.nbytes


def first_frame(scene: Scene) -> int:
    has_bodies = members_of(scene)[Kind.FLOATER]
    return min(timing.start(scene), rig.first_frame(scene)) if has_bodies else timing.start(scene)


def frame_of(scene: Scene, obj: Object, frame: int) -> Frame | None:
    """As it was last visited."""
    player = _players.of(scene).get(obj.session_uid)
    if player and player.shown and player.shown[0] == frame:
        return player.shown[1]
    return player.frames.get(frame) if player else None


def held_bytes(scene: Scene) -> int:
    players = _players.of(scene).values()
    return sum(each.picture.nbytes for player in players for each in player.frames.values())


def cell_for(obj: Object, outline: Outline, size: float) -> float:
    return effect(obj).water.ripple_cell or float(sharing.cell_for(np.array(size), outline.finest))


def _with_unseen_moves(scene: Scene, snapshot: Snapshot) -> Snapshot:
    """A body that seemed to stand still for a frame would jolt its wake."""
    moves = rig.unseen_moves(scene)
    found = (each for each in following.colliders_of(scene, moves) if snapshot.get(each.key))
    moved = {each.key: replace(each, matrix=moves[each.owner] @ each.matrix) for each in found}
    return snapshot.changed(moved) if moved else snapshot


def _stray(
    scene: Scene,
    obj: Object,
    player: _Player,
    outline: Outline,
    landed: Array,
    digest: int,
    is_playing: bool,
) -> Frame:
    """A frame that does not follow from the first. It carries on from the one shown, if it can."""
    frame, solids = timing.frame(scene), player.near
    assert solids
    shown_at, shown = player.shown or (frame, None)
    if shown and shown_at == frame:
        if shown.digest == digest:
            return shown
        if player.strayed:  # what was dragged has not swept through the water
            player.strayed.shore.last = solids
            return Frame(digest, shown.picture, {}, False)
    run = player.strayed or next((each for each in player.runs if each.frame == shown_at), None)
    if run and 0 < frame - run.frame <= (_MAX_SKIP if is_playing else 1):
        player.runs = [each for each in player.runs if each is not run]
        player.strayed, run.is_exact = run, False
        return _advance(scene, obj, run, outline, solids, landed, digest)
    player.strayed = _Run(frame, Shore(solids), False)
    return Frame(digest, CALM, {}, False)


def _advance(
    scene: Scene, obj: Object, run: _Run, outline: Outline, solids: Near, landed: Array, digest: int
) -> Frame:
    fps, now = units.frame_rate(scene), units.current_time(scene)
    current, collection = outline.surface.current[:2], effect(obj).water.colliders
    cells = partial(cell_for, obj, outline)
    # Rounded, so that a rising level does not need a new plan each frame.
    depth = float(f"{outline.depth:.2g}")
    elapsed, run.frame = timing.frame(scene) - run.frame, timing.frame(scene)
    moment = Moment(
        time=now,
        medium=Medium(elapsed / fps, water.gravity_for(scene), depth),
        settings=_settings(obj),
        water=outline.surface,
        current=current,
        finest=outline.finest,
        rest_of=outline.rest_of,
        movers=run.shore.movers(scene, collection, solids, cells, bool(current.any())),
        impacts=landed,
        walls_in=partial(run.shore.walls_in, outline.level, max(outline.swell, outline.finest / 2)),
        enclosed_at=outline.level if outline.is_enclosed else None,
    )
    run.pond.advance(moment)
    picture = picture_of(run.pond, now, outline.sheet, outline.slab[0, 2] - outline.finest)
    return Frame(digest, picture, run.pond.felt, run.is_exact)


def _settings(obj: Object) -> Settings:
    own = effect(obj).water
    return Settings(own.ripples, own.foam, own.splash, own.ripple_cell, own.ripple_reach)


def _facts(scene: Scene, obj: Object, outline: Outline) -> object:
    """A mesh's heights are left out, as ripples that show on it change their last digits."""
    is_generated = objects.is_generated(obj)
    waves = outline.slab.tobytes() if is_generated else obj.matrix_world.copy().freeze()
    return (
        waves,
        outline.depth,
        water.gravity_for(scene),
        outline.surface.current.tobytes(),
        effect(obj).water.detail,
    )
