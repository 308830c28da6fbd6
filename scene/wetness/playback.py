"""Wets each film as the scene plays."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np
from bpy.types import Object, Scene

from ...physics.arrays import Array
from ...physics.runs import Runs
from ...physics.wetness import landing
from ...properties.effects import effect
from ...properties.kinds import Kind
from .. import water
from ..access import motion, timing, units, visibility
from ..access.effect import Impacts
from ..access.evaluation import Evaluation
from ..access.members import members_of
from ..access.state import Change, Part, PerObject
from ..colliders import following, grounds, listing, shelter, tangibility, ties
from ..colliders.reading import Reading
from ..colliders.solids import Solid, is_invertible
from . import films
from .poses import Pose
from .soaking import Run


@dataclass
class _Player:
    key: object
    runs: Runs[Run] = field(default_factory=Runs)


_players: PerObject[_Player] = PerObject(outlasts_undo=True)
keep_only = _players.keep_only
_poses: Part[dict[int, Pose | None]] = Part(lambda _: {})  # by the mesh under a film

_passing = Part(lambda scene: passing_roofs(scene), Change.EDIT)


def follow(scene: Scene, evaluation: Evaluation, wetted: Iterable[Object]) -> None:
    known, poses = _poses.of(scene), {}
    changed = {block: is_bent for block, _, is_bent in evaluation.updates} if known else {}
    for obj in wetted:
        last = known.get(obj.session_uid)
        if last and obj.hide_viewport and visibility.blinks(obj):  # so it keeps its marks
            pass
        elif last is None or not evaluation.is_told or changed.get(obj):
            last = _read(scene, evaluation, obj)
        elif obj in changed:
            last = _posed(obj, last)
        poses[obj.session_uid] = last
    _poses.put(scene, poses)
    if poses and not timing.is_between(scene):
        water.follow_rain(scene)
        shelter.follow(scene, roofs_in_doubt(scene))
        if timing.frame(scene) == timing.start(scene):
            _passing.take(scene)


def visit(scene: Scene, obj: Object, impacts: Impacts) -> None:
    """The scene has been evaluated at its current frame, which is a whole one."""
    pose = _poses.of(scene).get(obj.parent.session_uid) if obj.parent else None
    players, frame, fps = _players.of(scene), timing.frame(scene), units.frame_rate(scene)
    if pose is None:
        players.pop(obj.session_uid, None)
        return
    key = _inputs_key(scene, obj)
    if obj.session_uid not in players or players[obj.session_uid].key != key:
        players[obj.session_uid] = _Player(key)
    player = players[obj.session_uid]
    if frame < timing.start(scene) and player.runs.lead:
        return
    landed = _landed(scene, impacts((frame - 1) / fps, frame / fps), pose)
    sums = np.round([*landed["place"].sum(axis=0), 1e4 * landed["volume"].sum()], 2)
    digest = hash((pose.digest, len(landed), _surroundings(scene), *sums))

    known = player.runs.lead
    rest = known.rest if known and known.rest.digest == pose.digest else pose
    player.runs.visit(
        frame,
        timing.start(scene),
        digest,
        lambda: Run(scene, obj, rest),
        lambda run, skipped: run.advance(scene, pose, landed, skipped),
    )


def shown(scene: Scene, obj: Object) -> Run | None:
    player = _players.of(scene).get(obj.session_uid)
    return player.runs.lead if player else None


def is_exact(scene: Scene, obj: Object) -> bool:
    """Whether the marks shown are what playing from the start would give."""
    player, found = _players.of(scene).get(obj.session_uid), members_of(scene)
    is_carried = obj.parent and motion.may_move(obj.parent)
    has_a_past = found[Kind.JET] or found[Kind.WATER] or (is_carried and water.rains(scene))
    is_played = not (player and has_a_past) or player.runs.is_exact_at(timing.frame(scene))
    return is_played and water.is_rain_known(scene)


def check_ties(scene: Scene, obj: Object) -> None:
    if obj.parent and (pose := _poses.of(scene).get(obj.parent.session_uid)):
        ties.check(scene, obj, pose.tied_count)


def roofs_in_doubt(scene: Scene) -> list[Object]:
    """Those that may move, and so may or may not keep rain off."""
    sheltering = (effect(obj).snow for obj in water.rains(scene) if effect(obj).snow.shelter)
    return [o for rain in sheltering for o in listing.listing_for(scene, rain.colliders).movable]


def passing_roofs(scene: Scene) -> list[int]:
    return [o.session_uid for o in roofs_in_doubt(scene) if shelter.passes_by(scene, o)]


def _read(scene: Scene, evaluation: Evaluation, obj: Object) -> Pose | None:
    if not tangibility.has_solids(obj):
        return None
    solids: list[Solid] = [*following.colliders_of(scene, [obj.session_uid])]
    if obj.is_instancer or not grounds.is_one_mesh(solids):
        solids = Reading(evaluation.depsgraph).read([obj])[obj.session_uid].solids
    if not solids or films.too_large(obj, solids):
        return None
    geometry = grounds.geometry_of(obj, solids)
    return _posed(obj, Pose(geometry, np.eye(4), ties.count_to_tie(obj, solids)))


def _posed(obj: Object, last: Pose) -> Pose | None:
    matrix = np.array(obj.matrix_world)
    if (matrix == last.matrix).all():
        return last
    return replace(last, matrix=matrix) if is_invertible(matrix) else None


def _landed(scene: Scene, impacts: Array, pose: Pose) -> Array:
    """Rain is counted as a whole, and not drop by drop."""
    if members_of(scene)[Kind.SNOW]:
        impacts = impacts[(impacts["splash"] > 0) | (impacts["volume"] > 1e-7)]
    return landing.may_wet(impacts, pose.bounds)


def _inputs_key(scene: Scene, obj: Object) -> object:
    own = effect(obj).wetness
    settings = own.dry_time, own.start_wet, own.detail, own.rain_pace, own.rain_before
    clock = timing.start(scene), timing.end(scene), units.frame_rate(scene)
    ground = obj.parent and (obj.parent.session_uid, motion.may_move(obj.parent))
    return settings, clock, water.rain_key(scene), _passing.of(scene), ground


def _surroundings(scene: Scene) -> int:
    rains = (effect(obj).snow for obj in water.rains(scene))
    roofs = [following.solids(scene, rain.colliders).digest for rain in rains if rain.shelter]
    levels = (obj.matrix_world.translation[:] for obj in members_of(scene)[Kind.WATER])
    waves = water.wave_surfaces(scene, timing.frame(scene)).values()
    return hash(
        (*roofs, *levels, *((each.waves.tobytes(), each.level, each.size) for each in waves))
    )
