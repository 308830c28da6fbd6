"""Ripples, as the shot sees them. Every water carries them, and they cost nothing while off."""

import numpy as np
from bpy.types import Collection, NodesModifier, Object, Scene

from ...nodes.building import stamps
from ...physics.arrays import Array
from ...physics.errors import Refusal
from ...physics.impacts import Impacts
from ...physics.replay import Run
from ...physics.ripples.patch import MAX_CELLS
from ...physics.ripples.sharing import cells_needed
from ...physics.ripples.tiles import PENDING
from ...physics.water.field import Channel, tiles_in
from ...properties.effects import carries, effect
from ...properties.kinds import Kind
from .. import rig, water
from ..access import animation, objects, timing, units
from ..access.effect import Advice
from ..access.fingerprints import dependencies
from ..access.members import members_of
from ..access.narrow import mesh_of, some
from ..access.step import PushingEffect, Step
from ..cache import fields, runs
from ..cache.fields import NO_NUMBERS
from ..cache.stepped import SteppedEffect
from ..colliders import following, listing
from . import fittings, rippling
from .outline import outline_of
from .rippling import RippleInputs, Rippling
from .sorting import near

_BEYOND = 100.0  # m past its ripples, within which a wall may have shaped them


class RipplesEffect(SteppedEffect[RippleInputs, Rippling], PushingEffect):
    kind = Kind.WATER
    stores_hits = True
    inexact_text = "Ripples need every frame up to this one"

    def is_on(self, obj: Object) -> bool:
        return water.has_ripples(obj)

    def first_frame(self, scene: Scene) -> int:
        return rig.first_felt_frame(scene)

    def inputs(self, scene: Scene, obj: Object, impacts: Impacts) -> RippleInputs:
        return rippling.inputs(scene, obj, impacts)

    def start(self, scene: Scene, obj: Object, inputs: RippleInputs) -> Rippling:
        return Rippling(inputs)

    def advance(
        self, scene: Scene, obj: Object, state: Rippling, inputs: RippleInputs, frames: int
    ) -> Array:
        return state.advance(scene, obj, inputs, frames)

    def is_exact(self, scene: Scene, obj: Object, run: Run[Rippling] | None, frame: int) -> bool:
        is_early = frame <= self.first_frame(scene)
        return (
            is_early or super().is_exact(scene, obj, run, frame) or not _may_be_stirred(scene, obj)
        )

    def can_wait(self, scene: Scene, obj: Object) -> bool:
        return not any(each.show_viewport for each in fittings.reading_the_field(obj))

    def repair(self, scene: Scene) -> bool:
        changed = False
        for obj in filter(objects.is_local, self.carriers(scene)):
            if self.is_on(obj):
                changed |= fittings.fit(scene, obj)
            elif not fields.is_locked(self.holder(obj)):
                changed |= fittings.strip(obj)
        return changed

    def write(self, scene: Scene) -> None:
        for obj in filter(objects.is_local, self.carriers(scene)):
            fittings.write(scene, obj)

    def drawn_modifier(self, obj: Object) -> NodesModifier | None:
        return fittings.spray_modifier(obj)

    def colliders_of(self, scene: Scene, obj: Object) -> list[Collection | None]:
        return [effect(obj).water.colliders] if self.is_on(obj) else []

    def before_frame(self, scene: Scene) -> None:
        """A mesh is evaluated again once this frame's ripples are known, so it starts bare."""
        for obj in runs.live(scene, self):
            field = None if self.can_wait(scene, obj) else self.holder(obj)
            if field and objects.is_writable(field) and len(mesh_of(field).vertices):
                fields.show(scene, field, PENDING, NO_NUMBERS)

    def solver_inputs(self, scene: Scene) -> object:
        waters = self.stepped(scene)
        if not (waters and members_of(scene)[Kind.FLOATER]):
            return None
        listed = (listing.listing_for(scene, effect(obj).water.colliders) for obj in waters)
        keyed = (obj for each in listed for obj in each.movable if not animation.is_simulated(obj))
        # A cover follows from its ground, and may be laid anew as a run starts.
        keyed = (obj for obj in keyed if not carries(obj, Kind.COVER))
        return dependencies.digest_of([*keyed, *members_of(scene)[Kind.JET]])

    def push(self, scene: Scene, step: Step, impacts: Impacts) -> None:
        last = timing.frame(scene) - 1
        for obj in self.carriers(scene):
            if run := runs.run_of(scene, self, obj, last):
                step.ripples.update(run.state.felt.get(last, {}))

    def impacts(self, scene: Scene, since: float, until: float) -> list[Array]:
        """Of the spray that lands on solids."""
        frame = round(until * units.frame_rate(scene))
        found = (runs.run_of(scene, self, obj, frame) for obj in self.carriers(scene))
        return [run.state.sprayed[frame] for run in found if run and frame in run.state.sprayed]

    def check_bake(self, scene: Scene) -> None:
        for obj in runs.live(scene, self):
            objects.require_local(obj)
            if cause := _too_many_cells(scene, obj):
                raise Refusal(cause)

    def must_be_evaluated(self, scene: Scene) -> list[Object]:
        shown = (obj for obj in runs.live(scene, self) if not obj.hide_render)
        return [obj for obj in shown if not objects.is_generated(obj)]

    def reach(self, scene: Scene, obj: Object) -> Array:
        run = runs.run_of(scene, self, obj, timing.frame(scene))
        if run is None or not np.isfinite(slab := run.state.slab.copy()).all():
            return np.empty((0, 3))
        if any(effect(obj).water.current[:2]) or water.flows(
            obj
        ):  # in which any still thing makes a wake
            return slab
        tiles = (tile for each in run.frames.values() for tile in tiles_in(each, Channel.RIPPLE))
        corners = np.reshape([tile.box for tile in tiles], (-1, 2))
        slab[0, :2] = np.maximum(slab[0, :2], corners.min(axis=0, initial=1e30) - _BEYOND)
        slab[1, :2] = np.minimum(slab[1, :2], corners.max(axis=0, initial=-1e30) + _BEYOND)
        return slab[: 2 * bool(len(corners))]

    def advise(self, scene: Scene, obj: Object) -> list[Advice]:
        if obj not in runs.live(scene, self):
            return []
        groups = (some(each.node_group) for each in fittings.reading_the_field(obj))
        if any(stamps.is_given_up(group) and stamps.is_outdated(group) for group in groups):
            text = "You have edited its nodes, which an earlier release built. They show no ripples"
            return [Advice(text, "waterworks.reset_nodes", "Reset Nodes")]
        if cause := _too_many_cells(scene, obj):
            reset = ("data_path", "object.waterworks.water.ripple_cell"), ("value", 0.0)
            return [Advice(cause, "wm.context_set_float", "Choose It for Me", reset)]
        return []

    def meant_by(self, selected: Object) -> list[Object]:
        return []

    def remove(self, scene: Scene, carriers: list[Object]) -> list[Object]:
        for obj in carriers:
            fittings.strip(obj)
        return []


def _may_be_stirred(scene: Scene, obj: Object) -> bool:
    found, settings = members_of(scene), effect(obj).water
    is_raining = any(effect(each).snow.precipitation == "RAIN" for each in found[Kind.SNOW])
    is_driven = found[Kind.JET] or is_raining or any(settings.current[:2])
    return bool(is_driven) or following.may_have_moved(scene, settings.colliders)


def _too_many_cells(scene: Scene, obj: Object) -> str:
    """Only a cell size that the user has set can ask for too many."""
    settings = effect(obj).water
    outline = outline_of(scene, obj) if settings.ripple_cell else None
    if outline is None:
        return ""
    movable = {
        each.session_uid: each for each in listing.listing_for(scene, settings.colliders).movable
    }
    for solid in near(following.solids(scene, settings.colliders), outline.slab, None).colliders:
        cells = int(cells_needed(np.ptp(solid.bounds, axis=0)[:2].max(), settings.ripple_cell))
        if solid.owner in movable and cells > MAX_CELLS:
            return (
                f'Ripples round "{movable[solid.owner].name}" would take {cells:,} cells across, '
                f'and the limit is {MAX_CELLS:,}. Raise the Cell Size of "{obj.name}", or make it 0'
            )
    return ""
