"""Gives one water's solver what the scene holds at each frame."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from bpy.types import Object, Scene

from ...physics.arrays import Array
from ...physics.impacts import Impacts, id_of
from ...physics.ripples.conditions import Conditions, Settings
from ...physics.ripples.solver import RippleSolver
from ...physics.ripples.tiles import frame_of
from ...physics.water.field import AT_REST
from ...physics.water.waves import WaveSurface
from ...properties.effects import effect
from .. import rig, water
from ..access import timing, units
from ..access.state import Memo
from ..colliders import following
from ..colliders.snapshots import Snapshot
from .outline import Outline, outline_of
from .sorting import Near, SolidSorter, near

_last_near: Memo[Near] = Memo()  # by water


class RippleInputs(NamedTuple):
    outline: Outline | None  # None for a water with no area
    solids: Near
    impacts: Array
    digest: int


def inputs(scene: Scene, obj: Object, impacts: Impacts) -> RippleInputs:
    outline, frame, fps = outline_of(scene, obj), timing.frame(scene), units.frame_rate(scene)
    snapshot = _with_unseen_moves(scene, following.solids(scene, effect(obj).water.colliders))
    slab = outline.slab if outline else np.full((2, 3), np.inf)
    solids = _last_near[obj.session_uid] = near(snapshot, slab, _last_near.get(obj.session_uid))
    landed = impacts((frame - 1) / fps, frame / fps)
    landed = landed[landed["target"] == id_of(obj.session_uid)]
    facts = landed["place"].tobytes(), landed["volume"].tobytes(), _settings(obj)
    digest = hash((solids.digest, facts, outline and _facts(scene, obj, outline)))
    return RippleInputs(outline, solids, landed, digest)


class Rippling:
    """One water's ripples, from the frame at which they were calm."""

    def __init__(self, first: RippleInputs) -> None:
        self.solver, self._sorter = RippleSolver(), SolidSorter(first.solids)
        self.felt: dict[int, dict[int, Array]] = {}  # by frame, as `RippleSolver.advance` gives
        self.slab = np.outer([np.inf, -np.inf], np.ones(3))  # a box that has held the surface

    def advance(self, scene: Scene, obj: Object, now: RippleInputs, frames: int) -> Array:
        """Gives the frame of the water's field."""
        outline, settings = now.outline, _settings(obj)
        if outline is None or frames == 0:
            return AT_REST
        self.slab = np.array(
            [np.minimum(self.slab, outline.slab)[0], np.maximum(self.slab, outline.slab)[1]]
        )
        current, leeway = outline.surface.current[:2], max(outline.swell, outline.finest / 2)
        conditions = Conditions(
            time=units.current_time(scene),
            frame_time=frames / units.frame_rate(scene),
            gravity=water.gravity_for(scene),
            depth=float(
                f"{outline.depth:.2g}"
            ),  # or a rising level would need new plans each frame
            settings=settings,
            water=outline.surface,
            current=current,
            finest=outline.finest,
            rest_of=outline.surface.rest_of,
            walls_in=partial(self._sorter.walls_in, outline.level, leeway),
            enclosed_at=outline.level if outline.is_enclosed else None,
        )
        movers = self._sorter.movers(scene, effect(obj).water.colliders, now.solids, conditions)
        self.felt[timing.frame(scene)] = self.solver.advance(conditions, movers, now.impacts)
        return frame_of(self.solver, outline.grid, outline.slab[0, 2] - outline.finest)


def _with_unseen_moves(scene: Scene, snapshot: Snapshot) -> Snapshot:
    """A body that seemed to stand still for a frame would jolt its wake."""
    moves = rig.unseen_moves(scene)
    found = (each for each in following.colliders_of(scene, moves) if snapshot.get(each.key))
    moved = {each.key: replace(each, matrix=moves[each.owner] @ each.matrix) for each in found}
    return snapshot.changed(moved) if moved else snapshot


def _settings(obj: Object) -> Settings:
    own = effect(obj).water
    return Settings(own.ripples, own.foam, own.splash, own.ripple_cell, own.ripple_reach)


def _facts(scene: Scene, obj: Object, outline: Outline) -> object:
    """A mesh's heights count only at the first frame, as ripples change their last digits."""
    surface, own = outline.surface, effect(obj).water
    shape: object = obj.matrix_world.copy().freeze()
    if isinstance(surface, WaveSurface):
        shape = outline.slab.tobytes(), surface.waves.tobytes(), surface.orbits.tobytes()
    elif timing.frame(scene) == timing.start(scene):
        shape = repr(water.first_shape(scene, obj))
    return shape, outline.depth, water.gravity_for(scene), surface.current.tobytes(), own.detail
