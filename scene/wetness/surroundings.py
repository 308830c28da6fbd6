"""Reads what a film needs of the scene: the mesh under it, and all that may wet or shelter that."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from bpy.types import Object, Scene

from ...physics.arrays import Array
from ...physics.impacts import ImpactKind, Impacts, id_of
from ...physics.wetness import landing
from ...properties.effects import effect
from ...properties.kinds import Kind
from ...properties.liquid import liquid_of
from .. import water
from ..access import motion, timing, units, visibility
from ..access.evaluation import Evaluation
from ..access.members import members_of
from ..access.narrow import some
from ..access.state import Change, Part
from ..colliders import following, grounds, listing, shelter, tangibility, ties
from ..colliders.reading import Reading
from ..colliders.solids import Solid, is_invertible
from . import films
from .poses import Pose


class FilmInputs(NamedTuple):
    pose: Pose
    impacts: Array  # that may wet it in this frame
    digest: int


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


def pose_under(scene: Scene, obj: Object) -> Pose | None:
    return _poses.of(scene).get(obj.parent.session_uid) if obj.parent else None


def inputs(scene: Scene, obj: Object, impacts: Impacts) -> FilmInputs | None:
    if (pose := pose_under(scene, obj)) is None:
        return None
    frame, fps = timing.frame(scene), units.frame_rate(scene)
    landed = impacts((frame - 1) / fps, frame / fps)
    wets = (landed["kind"] == ImpactKind.JET) | (landed["kind"] == ImpactKind.SPRAY)
    wets |= (landed["kind"] == ImpactKind.RUN) & (
        landed["target"] == id_of(some(obj.parent).session_uid)
    )
    wets &= landed["source"] != id_of(obj.session_uid)  # its own drips
    landed, own = landing.may_wet(landed[wets], pose.bounds), effect(obj).wetness
    for each in (
        filter(water.shows_its_inflow, members_of(scene)[Kind.WATER]) if len(landed) else ()
    ):
        # What falls into a glass splashes nothing outside it.
        landed = landed[~water.land_within(each, np.array(each.matrix_world, float), landed)]
    below = own.drips and following.solids(scene, own.colliders).digest
    hits = (landed[name].tobytes() for name in ("place", "volume", "liquid"))
    facts = *hits, below, _roofs_and_waters(scene)
    return FilmInputs(pose, landed, hash((pose.digest, facts)))


def check_ties(scene: Scene, obj: Object) -> None:
    if pose := pose_under(scene, obj):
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
    matrix = np.array(obj.matrix_world, float)
    if (matrix == last.matrix).all():
        return last
    return replace(last, matrix=matrix) if is_invertible(matrix) else None


def inputs_key(scene: Scene, obj: Object) -> object:
    own = effect(obj).wetness
    settings = own.dry_time, own.start_wet, own.detail, own.rain_pace, own.rain_before
    drops = films.has_beads(obj), own.drips and (own.drips, units.gravity(scene))
    liquids = [liquid_of(effect(each).water).tobytes() for each in members_of(scene)[Kind.WATER]]
    ground = obj.parent and (obj.parent.session_uid, motion.may_move(obj.parent))
    rain = water.rain_key(scene), _passing.of(scene)
    return settings, drops, liquids, timing.end(scene), rain, ground


def _roofs_and_waters(scene: Scene) -> int:
    rains = (effect(obj).snow for obj in water.rains(scene))
    roofs = [following.solids(scene, rain.colliders).digest for rain in rains if rain.shelter]
    levels = (obj.matrix_world.translation[:] for obj in members_of(scene)[Kind.WATER])
    waves = water.wave_surfaces(scene, timing.frame(scene)).values()
    flows = (each.digest for each in water.flow_surfaces(scene))
    return hash(
        (
            *roofs,
            *levels,
            *flows,
            *((each.digest, each.level, each.size) for each in waves),
        )
    )
