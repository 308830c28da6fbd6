"""Flowing water, as the shot sees it."""

import numpy as np
from bpy.types import Collection, Object, Scene

from ... import compat
from ...nodes.flow.shading import fall_material
from ...physics.arrays import Array
from ...physics.errors import Refusal
from ...physics.flow import falls
from ...physics.flow.solver import MAX_CELLS, MAX_STEPS
from ...physics.impacts import IMPACT, Impacts, id_of
from ...physics.replay import Run
from ...properties.effects import effect, is_baked
from ...properties.kinds import TRAITS, Kind
from ...properties.liquid import liquid_of
from .. import rig, water
from ..access import animation, blocks, objects, timing
from ..access.effect import Advice
from ..access.evaluation import Evaluation
from ..access.fingerprints import dependencies
from ..access.fingerprints.contents import Reader
from ..access.members import members_of
from ..access.narrow import mesh_of, some
from ..access.state import Part
from ..access.step import PushingEffect
from ..cache import fields, runs
from ..cache.fields import NO_NUMBERS
from ..cache.stepped import SteppedEffect
from ..colliders import listing
from . import inputs, settling, solids, sources
from .flowing import Flowing
from .inputs import FlowInputs

_FACES_FOR_DETAIL = 14  # times the square of the Render Detail: the most that a render gets
_HIGHEST = 1e5  # m, up and down, within which a solid over its tiles may have shaped it

_last_problems: Part[dict[str, str]] = Part(lambda _: {})  # as the last bake ended


class FlowEffect(SteppedEffect[FlowInputs, Flowing], PushingEffect):
    kind = Kind.WATER
    field_name, stores_hits = "flow_field", True
    inexact_text = "The flow needs every frame up to this one"

    def is_on(self, obj: Object) -> bool:
        return water.flows(obj)

    def first_frame(self, scene: Scene) -> int:
        return rig.first_felt_frame(scene)

    def key(self, scene: Scene, obj: Object) -> object:
        shapes = sources.shapes_digest(sources.read(scene))
        sizes = inputs.size_of(scene, obj), effect(obj).water.preroll
        return shapes, sizes, settling.round_of(scene, obj)

    def inputs(self, scene: Scene, obj: Object, impacts: Impacts) -> FlowInputs | None:
        return inputs.read(scene, obj, impacts) if _is_run(scene, obj) else None

    def foreseen(self, scene: Scene, obj: Object, frame: int) -> FlowInputs | None:
        """A settled flow that nothing disturbs needs no playing."""
        if not (settling.may_start_settled(obj) and inputs.is_unchanging(scene, obj)):
            return None
        found = self.inputs(scene, obj, lambda *_: np.empty(0, IMPACT))
        return found if found and not found.movers else None

    def start(self, scene: Scene, obj: Object, inputs: FlowInputs) -> Flowing:
        return Flowing(scene, obj, inputs)

    def advance(
        self, scene: Scene, obj: Object, state: Flowing, inputs: FlowInputs, frames: int
    ) -> Array:
        return state.advance(scene, obj, inputs, frames)

    def is_exact(self, scene: Scene, obj: Object, run: Run[Flowing] | None, frame: int) -> bool:
        """A flow that starts settled is the same at every frame, if nothing disturbs it."""
        if run is None or not run.state.running.is_ready:
            return run is None and not (_is_run(scene, obj) and sources.all_of(scene))
        if frame <= self.first_frame(scene) or super().is_exact(scene, obj, run, frame):
            return True
        _, movers = solids.ground_and_movers(scene, obj, run.state.running.sources)
        return run.state.has_always_been_settled and not movers and inputs.is_unchanging(scene, obj)

    def can_wait(self, scene: Scene, obj: Object) -> bool:
        return water.is_drawn(obj)

    def follow(self, scene: Scene, evaluation: Evaluation) -> None:
        if members_of(scene)[Kind.RIVER] or members_of(scene)[Kind.RELEASE]:
            sources.follow(scene, evaluation)
        if self.stepped(scene):
            settling.follow(scene, evaluation)

    def write(self, scene: Scene) -> None:
        for obj in filter(objects.is_local, self.stepped(scene)):
            own, modifier = effect(obj).water, objects.find_modifier(obj, TRAITS[self.kind].role)
            if modifier and "Fall Material" in compat.input_names(modifier):
                if not fields.is_locked(own.flow_field):  # an old bake keeps its own
                    blocks.give_material(modifier, "Fall Material", fall_material)
                faces = float(_FACES_FOR_DETAIL * own.detail**2)
                objects.set_inputs(modifier, Flow=own.flow_field, Faces=faces)

    def colliders_of(self, scene: Scene, obj: Object) -> list[Collection | None]:
        return [effect(obj).water.colliders] if self.is_on(obj) else []

    def before_frame(self, scene: Scene) -> None:
        """Its mesh is evaluated again once this frame's flow is known, so it starts dry."""
        shown = (obj for obj in runs.live(scene, self) if not self.can_wait(scene, obj))
        for field in filter(None, map(self.holder, shown)):
            if objects.is_writable(field) and len(mesh_of(field).vertices):
                fields.show(scene, field, NO_NUMBERS, NO_NUMBERS)

    def solver_inputs(self, scene: Scene) -> object:
        obj, found = sources.flowing_water(scene), members_of(scene)
        if obj is None or not found[Kind.FLOATER]:
            return None
        listed = listing.listing_for(scene, effect(obj).water.colliders)
        keyed = (each for each in listed.movable if not animation.is_simulated(each))
        acting = [*sources.all_of(scene), *keyed, *found[Kind.JET], *water.rains(scene)]
        ground, _ = solids.ground_and_movers(scene, obj, sources.read(scene))
        return dependencies.digest_of(acting), ground.digest, settling.is_unfinished(obj)

    def impacts(self, scene: Scene, since: float, until: float) -> list[Array]:
        """Of its falls, where they come down in another water."""
        found, flowing = [], sources.flowing_water(scene)
        for flow in water.flow_surfaces(scene) if flowing else ():
            for obj, other in inputs.other_waters(scene)[0].items() if len(flow.lips) else ():
                landed = falls.impacts_in(flow.lips, other, flow.gravity, until - since)
                landed["time"], landed["target"] = until, id_of(obj.session_uid)
                landed["source"] = id_of(some(flowing).session_uid)
                landed["liquid"] = liquid_of(effect(some(flowing)).water)
                found.append(landed)
        return found

    def check_bake(self, scene: Scene) -> None:
        for obj in runs.live(scene, self):
            objects.require_local(obj)
            if cause := inputs.size_of(scene, obj).problem:
                raise Refusal(cause)

    def sources(self, scene: Scene, reader: Reader) -> dict[Object, list[Object]]:
        found = members_of(scene)
        acting = [*sources.all_of(scene), *found[Kind.JET], *found[Kind.WATER], *found[Kind.SNOW]]
        return dict.fromkeys(self.stepped(scene), acting)

    def reach(self, scene: Scene, obj: Object) -> Array:
        run = runs.run_of(scene, self, obj, timing.frame(scene))
        corners = run.state.bounds.reshape(-1, 2) if run else np.empty((0, 2))
        return np.column_stack([corners, np.resize([-_HIGHEST, _HIGHEST], len(corners))])

    def advise(self, scene: Scene, obj: Object) -> list[Advice]:
        if obj not in runs.live(scene, self):
            return []
        if (first := sources.flowing_water(scene)) and obj != first:
            return [Advice(f'All sources feed "{first.name}"', "waterworks.remove", "Remove")]
        if cause := inputs.size_of(scene, obj).problem:
            return [Advice(cause, "waterworks.choose_flow_cell", "Choose It for Me")]
        if settling.is_stopped(obj):
            text = f'"{obj.name}" has not settled yet'
            return [Advice(text, "waterworks.settle_flow", "Settle Flow")]
        return [Advice(text, "", "") for text in self._problems(scene, obj).values()]

    def advise_on_bake(self, scene: Scene) -> list[Advice]:
        problems = _last_problems.of(scene) if is_baked(scene) and self.stepped(scene) else {}
        return [Advice(text, "", "") for text in problems.values()]

    def catch_up(self, scene: Scene) -> None:
        """Problems are kept for after a bake, which ends the run."""
        for obj in runs.live(scene, self) if runs.is_baking(scene) else ():
            _last_problems.put(scene, self._problems(scene, obj, timing.frame(scene) - 1))

    def meant_by(self, selected: Object) -> list[Object]:
        return []

    def going_with(self, scene: Scene, removed: list[Object]) -> list[Object]:
        """The water goes with its last source, and the sources with their water."""
        obj, feeding = sources.flowing_water(scene), sources.all_of(scene)
        if obj in removed:
            return feeding if set(self.stepped(scene)) <= set(removed) else []
        return [obj] if obj and feeding and set(feeding) <= set(removed) else []

    def remove(self, scene: Scene, carriers: list[Object]) -> list[Object]:
        return []

    def _problems(self, scene: Scene, obj: Object, frame: int | None = None) -> dict[str, str]:
        """By the name of the object that each is about."""
        run = runs.run_of(scene, self, obj, timing.frame(scene) if frame is None else frame)
        if run is None:
            return {}
        flow, named = run.state.running.flow, run.state.running.problems.items()
        found = {name: f'"{name}" {text}' for name, text in named}
        for has_passed, limit in (
            (flow.has_overrun, f"spread over {MAX_CELLS:,} cells, and goes no further"),
            (flow.has_lagged, f"needed over {MAX_STEPS} steps a frame, and runs slow"),
        ):
            if has_passed:
                found[obj.name] = (
                    f'"{obj.name}" has {limit}. Try a Flow Cell of {2 * flow.cell:g} m'
                )
        return found


def _is_run(scene: Scene, obj: Object) -> bool:
    return obj == sources.flowing_water(scene) and not inputs.size_of(scene, obj).problem


FLOW = FlowEffect()
