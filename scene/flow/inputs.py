"""Gathers what a flow's step reads of the scene at one frame."""

import zlib
from functools import partial
from typing import NamedTuple

import numpy as np
from bpy.types import Object, Scene

from ...physics.arrays import Array
from ...physics.flow import sizing
from ...physics.flow.frames import Looks
from ...physics.flow.solver import Conditions
from ...physics.flow.sources import Sources
from ...physics.impacts import ImpactKind, Impacts, id_of
from ...physics.water.query import NO_WATER, Water
from ...physics.water.waves import WaveSurface
from ...properties.effects import effect
from ...properties.kinds import Kind
from .. import water
from ..access import animation, timing, units
from ..access.members import members_of
from ..access.state import Change, Part
from ..cache.runs import MAX_BYTES
from ..colliders.snapshots import Snapshot
from ..colliders.solids import Collider
from . import solids, sources


class FlowInputs(NamedTuple):
    sources: Sources
    ground: Snapshot
    movers: list[Collider]
    shared: Conditions
    landed: Array  # as `Forcing.landed`
    cell: float
    looks: Looks
    key: int  # changes with anything but the solids and the looks
    digest: int


class Size(NamedTuple):
    cell: float
    problem: str  # why it is not run, or nothing


_sizes: Part[dict[int, Size]] = Part(lambda _: {}, Change.EDIT, Change.MEMBERS)  # by water


def read(scene: Scene, obj: Object, impacts: Impacts) -> FlowInputs:
    own, given, frame = effect(obj).water, sources.read(scene), timing.frame(scene)
    ground, movers = solids.ground_and_movers(scene, obj, given)
    rain = float(water.rainfall(scene, np.array([frame])).rate[0]) if water.rains(scene) else 0.0
    others, mouths = other_waters(scene)
    level = partial(_highest, list(others.values())) if others else None
    gravity, landed = water.gravity_for(scene), _landed(scene, impacts)
    shared = Conditions(gravity, own.roughness, rain=rain, other_level=level, mouths_key=mouths)
    flows = [each[1:] for each in given.springs], [each.flow for each in given.rivers]
    facts = gravity, own.roughness, rain, mouths, zlib.crc32(landed.tobytes())
    key, looks = hash((*flows[0], *flows[1], facts)), Looks(own.foam, own.ripples, own.splash)
    digest = hash((key, looks, ground.digest, *(each.digest for each in movers)))
    cell = size_of(scene, obj).cell
    return FlowInputs(given, ground, movers, shared, landed, cell, looks, key, digest)


def size_of(scene: Scene, obj: Object) -> Size:
    known = _sizes.of(scene)
    if obj.session_uid not in known:
        known[obj.session_uid] = _measure(scene, obj)
    return known[obj.session_uid]


def is_unchanging(scene: Scene, obj: Object) -> bool:
    """Whether the same water comes in at every frame, as far as that can be told beforehand."""
    found = members_of(scene)
    fed = (*found[Kind.SPRING], *found[Kind.RIVER], *found[Kind.WATER])
    is_keyed = any(
        animation.animated_paths(each) or each.constraints or each.parent for each in fed
    )
    return not (is_keyed or found[Kind.JET] or water.rains(scene))


def other_waters(scene: Scene) -> tuple[dict[Object, Water], int]:
    """The waters that it may run into, without their waves, and a digest of them."""
    found: dict[Object, Water] = {}
    facts: list[object] = []
    for obj in (each for each in members_of(scene)[Kind.WATER] if not water.flows(each)):
        surface = water.surface_of(scene, obj, timing.frame(scene))
        if isinstance(surface, WaveSurface):
            found[obj] = surface.calmed()
            facts.append((surface.matrix.tobytes(), surface.level, surface.size, surface.depth))
        elif surface:
            found[obj] = surface
            facts.append((obj.matrix_world.copy().freeze(), repr(water.first_shape(scene, obj))))
    return found, hash(tuple(facts))


def _highest(waters: list[Water], points: Array) -> Array:
    places = points.astype(np.float32)
    return np.max([each.sample(places).height for each in waters], axis=0, initial=NO_WATER)


def _landed(scene: Scene, impacts: Impacts) -> Array:
    """The water of jets and vessels that has come down on a solid."""
    found = members_of(scene)
    if not (found[Kind.JET] or any(map(water.pours, found[Kind.WATER]))):
        return np.empty((3, 0))
    frame, fps = timing.frame(scene), units.frame_rate(scene)
    landed = impacts((frame - 1) / fps, frame / fps)
    caught = [id_of(obj.session_uid) for obj in (*found[Kind.WATER], *found[Kind.FLOATER])]
    landed = landed[(landed["kind"] == ImpactKind.JET) & ~np.isin(landed["target"], caught)]
    return np.vstack([landed["place"][:, :2].T, landed["volume"] * fps])


def _measure(scene: Scene, obj: Object) -> Size:
    own, given, fps = effect(obj).water, sources.read(scene), units.frame_rate(scene)
    frames = timing.end(scene) - timing.start(scene) + 1
    extent = solids.extent_of(solids.ground_and_movers(scene, obj, given)[0])
    seconds, most = own.preroll + frames / fps, sources.at_their_most(scene, given)
    demand = sizing.demand_of(most, seconds, extent, water.gravity_for(scene))
    if not own.flow_cell:
        return Size(sizing.chosen_cell(demand, 1 / fps), "")
    differing = frames if given.blocks else 1
    cause = sizing.why_unfit(demand, own.flow_cell, 1 / fps, differing, MAX_BYTES)
    return Size(float(f"{own.flow_cell:.6g}"), cause and f'"{obj.name}" {cause}')
