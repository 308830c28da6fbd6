"""Gives one water's solver what the scene holds at each frame."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from bpy.types import Object, Scene

from ...physics.arrays import Array
from ...physics.flow.surface import FlowSurface
from ...physics.impacts import ImpactKind, Impacts, id_of
from ...physics.ripples.conditions import Conditions, Settings
from ...physics.ripples.solver import RippleSolver
from ...physics.ripples.tiles import frame_of
from ...physics.water.field import AT_REST
from ...physics.water.waves import WaveSurface
from ...properties.effects import effect
from ...properties.kinds import Kind
from ...properties.liquid import liquid_of
from .. import rig, water
from ..access import timing, units
from ..access.members import members_of
from ..access.state import Memo
from ..colliders import following
from ..colliders.snapshots import Snapshot
from .outline import Outline, outline_of
from .sorting import Near, SolidSorter, near

_BRACKISH = 1010  # kg/m³, from which water foams as the sea does

_last_near: Memo[Near] = Memo()  # by water


class RippleInputs(NamedTuple):
    outline: Outline | None  # None for a water with no area
    solids: Near
    impacts: Array
    preroll: float  # s for which they had been coming, at the first frame
    digest: int


def inputs(scene: Scene, obj: Object, impacts: Impacts) -> RippleInputs:
    outline, frame, fps = outline_of(scene, obj), timing.frame(scene), units.frame_rate(scene)
    snapshot = _with_unseen_moves(scene, following.solids(scene, effect(obj).water.colliders))
    slab = outline.slab if outline else np.full((2, 3), np.inf)
    solids = _last_near[obj.session_uid] = near(snapshot, slab, _last_near.get(obj.session_uid))
    landed = impacts((frame - 1) / fps, frame / fps)
    if len(landed) and outline and isinstance(outline.surface, FlowSurface):
        landed = _lifted(landed, outline.surface, id_of(obj.session_uid))
    landed = landed[landed["target"] == id_of(obj.session_uid)]
    if len(landed) and water.shows_its_inflow(obj):
        landed = landed[~_is_of_a_jet(landed)]
    preroll = _preroll(scene, landed) if frame <= timing.start(scene) else 0.0
    facts = preroll, landed["place"].tobytes(), landed["volume"].tobytes(), _settings(obj)
    digest = hash((solids.digest, facts, outline and _facts(scene, obj, outline)))
    return RippleInputs(outline, solids, landed, preroll, digest)


class Rippling:
    """One water's ripples, from the frame at which they were calm."""

    def __init__(self, first: RippleInputs) -> None:
        self.solver, self._sorter = RippleSolver(), SolidSorter(first.solids)
        self._calm_under: int | None = None  # the digest of inputs that have left it at rest
        self._last_digest = first.digest
        self.felt: dict[int, dict[int, Array]] = {}  # by frame, as `RippleSolver.advance` gives
        self.sprayed: dict[int, Array] = {}  # by frame, the impacts of its spray on solids
        self.slab = np.outer([np.inf, -np.inf], np.ones(3))  # a box round the surface and its spray

    def advance(self, scene: Scene, obj: Object, now: RippleInputs, frames: int) -> Array:
        """Gives the frame of the water's field."""
        outline, settings = now.outline, _settings(obj)
        preroll = 0.0 if frames else now.preroll
        is_left_alone = not len(now.impacts) and now.digest == self._calm_under
        if outline is None or not (frames or preroll) or is_left_alone:
            return AT_REST
        self.slab = np.array(
            [np.minimum(self.slab, outline.slab)[0], np.maximum(self.slab, outline.slab)[1]]
        )
        current, leeway = outline.surface.current[:2], max(outline.swell, outline.finest / 2)
        flow = outline.surface if isinstance(outline.surface, FlowSurface) else None
        walls_in = partial(self._sorter.walls_in, outline.level, leeway)
        conditions = Conditions(
            time=units.current_time(scene),
            frame_time=(frames or 1) / units.frame_rate(scene),
            gravity=water.gravity_for(scene),
            level=outline.level,
            # Rounded, or a rising level would need new plans each frame.
            depth=float(f"{outline.depth:.{1 if flow else 2}g}"),
            settings=settings,
            water=outline.surface,
            current=current,
            finest=outline.finest,
            rest_of=outline.surface.rest_of,
            walls_in=_no_walls if flow else walls_in,
            enclosed_at=outline.level if outline.is_enclosed else None,
            cast_past=partial(self._sorter.cast_past, now.solids),
            flow_at=flow.velocity_at if flow else None,
        )
        movers = []
        if preroll:
            self.solver.preroll(conditions, now.impacts[_is_of_a_jet(now.impacts)], preroll)
        else:
            movers = self._sorter.movers(scene, effect(obj).water.colliders, now.solids, conditions)
            self.felt[timing.frame(scene)] = self.solver.advance(conditions, movers, now.impacts)
        landed = self.solver.splashes.landed["impact"]
        if len(on_solids := landed[landed["target"] > 0]):
            on_solids["source"] = id_of(obj.session_uid)
            on_solids["liquid"] = liquid_of(effect(obj).water)
            self.sprayed[timing.frame(scene)] = on_solids
            reached = np.vstack([self.slab, on_solids["place"]])
            self.slab = np.array([reached.min(axis=0), reached.max(axis=0)])
        lowest = outline.slab[0, 2] - outline.finest
        numbers = frame_of(self.solver, outline.grid, lowest, conditions.time)
        is_calm = not (len(numbers) or movers or self.solver.patches or current.any() or flow)
        is_calm = is_calm and not self.solver.splashes.is_landing
        self._calm_under = now.digest if is_calm and now.digest == self._last_digest else None
        self._last_digest = now.digest
        return numbers


def _no_walls(box: Array) -> tuple[object, Callable[[], Array]]:
    """A flow has no one level at which to cut them. Its banks hide the ripples that reach them."""
    return None, partial(np.empty, (0, 2, 2))


def _lifted(impacts: Array, flow: FlowSurface, own: int) -> Array:
    """Jets are traced to a flow's bed. Those that land under it go to its surface."""
    height = flow.sample(impacts["place"].T).height
    is_under = (
        _is_of_a_jet(impacts) & (height > impacts["place"][:, 2]) & (impacts["source"] != own)
    )
    lifted = impacts.copy()
    lifted["target"][is_under], lifted["place"][is_under, 2] = own, height[is_under]
    return lifted


def _is_of_a_jet(impacts: Array) -> Array:
    return np.asarray(impacts["kind"] == ImpactKind.JET)


def _preroll(scene: Scene, landed: Array) -> float:
    sources = set(landed["source"][_is_of_a_jet(landed)].tolist())
    jets = (obj for obj in members_of(scene)[Kind.JET] if id_of(obj.session_uid) in sources)
    return max((effect(obj).jet.preroll for obj in jets), default=0.0)


def _with_unseen_moves(scene: Scene, snapshot: Snapshot) -> Snapshot:
    """A body that seemed to stand still for a frame would jolt its wake."""
    moves = rig.unseen_moves(scene)
    found = (each for each in following.colliders_of(scene, moves) if snapshot.get(each.key))
    moved = {each.key: replace(each, matrix=moves[each.owner] @ each.matrix) for each in found}
    return snapshot.changed(moved) if moved else snapshot


def _settings(obj: Object) -> Settings:
    own = effect(obj).water
    sizes = own.ripple_cell, own.ripple_reach
    return Settings(own.ripples, own.foam, own.splash, *sizes, own.density > _BRACKISH)


def _facts(scene: Scene, obj: Object, outline: Outline) -> object:
    """A mesh's heights count only at the first frame, as ripples change their last digits."""
    surface, own = outline.surface, effect(obj).water
    shape: object = obj.matrix_world.copy().freeze()
    if isinstance(surface, WaveSurface):
        shape = outline.slab.tobytes(), surface.digest
    elif isinstance(surface, FlowSurface):
        shape = surface.digest
    elif timing.frame(scene) == timing.start(scene):
        shape = repr(water.first_shape(scene, obj))
    return shape, outline.depth, water.gravity_for(scene), surface.current.tobytes(), own.detail
