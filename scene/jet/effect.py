"""Jets, as the shot sees them."""

import bpy
import numpy as np
from bpy.types import (
    ID,
    Collection,
    NodesModifier,
    Object,
    PropertyGroup,
    Scene,
)

from ... import compat
from ...physics.arrays import Array
from ...physics.errors import Refusal, quoted
from ...physics.impacts import Impacts, id_of
from ...physics.jet import landing, tracing
from ...physics.jet.packets import empty_packets
from ...physics.replay import Run
from ...properties.effects import effect, kind_of
from ...properties.kinds import Kind
from ...properties.liquid import liquid_of
from ..access import animation, blocks, jobs, motion, objects, timing, units, visibility
from ..access.effect import Advice
from ..access.evaluation import Evaluation
from ..access.members import members_of
from ..access.narrow import scene_of, some
from ..access.step import PushingEffect, Step
from ..cache import fields, runs
from ..cache.fields import NO_NUMBERS
from ..cache.stepped import SteppedEffect
from ..colliders import following
from ..colliders.unseen import unseen_by_jets
from . import nozzles, outlets, pushing, storage, streams
from .curves import curve_table
from .firing import Firing, JetInputs, inputs_key


class JetEffect(SteppedEffect[JetInputs, Firing], PushingEffect):
    kind = Kind.JET
    stores_hits, feeds_others, field_name, max_skip = True, True, None, 13
    inexact_text = "Things move, so this frame's water is a guess"

    def after_load(self, scene: Scene) -> None:
        streams.note_load(scene)

    def taken_over(self, scene: Scene, edited: set[ID] | None) -> list[Object]:
        return streams.taken_over(scene, edited)

    def repair(self, scene: Scene) -> bool:
        return streams.repair(scene)

    def helpers_of(self, obj: Object) -> list[Object]:
        return list(filter(None, [effect(obj).jet.stream]))

    def changed_by_handlers(self, scene: Scene) -> list[ID | PropertyGroup]:
        return [effect(obj) for obj in self.carriers(scene) + members_of(scene)[Kind.STREAM]]

    def write(self, scene: Scene) -> None:
        for obj in self.carriers(scene):
            streams.write(scene, obj)

    def drawn_modifier(self, obj: Object) -> NodesModifier | None:
        return streams.modifier_of(obj)

    def after_setting(self, scene: Scene, obj: Object) -> None:
        if kind_of(obj) == Kind.JET and (cause := outlets.why_shut(obj)):
            effect(obj).jet.nozzles = None
            raise Refusal(cause)

    def colliders_of(self, scene: Scene, obj: Object) -> list[Collection | None]:
        return [effect(obj).jet.colliders]

    def follow(self, scene: Scene, evaluation: Evaluation) -> None:
        outlets.follow(evaluation, self.carriers(scene))

    def pushed(self, scene: Scene) -> list[Object]:
        return pushing.bodies(scene)

    def solver_inputs(self, scene: Scene) -> object:
        return [
            (inputs_key(scene, obj), animation.pose_at(obj, timing.start(scene)))
            for obj in pushing.jets(scene)
        ]

    def push(self, scene: Scene, step: Step, impacts: Impacts) -> None:
        pushing.push(scene, step, impacts)

    def key(self, scene: Scene, obj: Object) -> object:
        return inputs_key(scene, obj)

    def inputs(self, scene: Scene, obj: Object, impacts: Impacts) -> JetInputs:
        nozzle, colliders = nozzles.nozzle_now(scene, obj), effect(obj).jet.colliders
        facts = nozzle.settings, nozzle.pose.tobytes(), following.snapshot(scene, colliders).digest
        return JetInputs(timing.frame(scene), nozzle, hash(facts))

    def foreseen(self, scene: Scene, obj: Object, frame: int) -> JetInputs:
        return JetInputs(frame)

    def start(self, scene: Scene, obj: Object, inputs: JetInputs) -> Firing:
        return Firing(scene, obj, inputs)

    def advance(
        self, scene: Scene, obj: Object, state: Firing, inputs: JetInputs, frames: int
    ) -> Array:
        if frames:
            state.advance(scene, obj, inputs)
        return NO_NUMBERS

    def is_exact(self, scene: Scene, obj: Object, run: Run[Firing] | None, frame: int) -> bool:
        return run is None or run.state.is_exact or frame <= run.exact_until

    def can_wait(self, scene: Scene, obj: Object) -> bool:
        return not ((modifier := streams.modifier_of(obj)) and modifier.show_viewport)

    def holder(self, obj: Object) -> Object | None:
        stream = effect(obj).jet.stream
        return stream if kind_of(stream) == Kind.STREAM else None

    def show(self, scene: Scene, obj: Object, run: Run[Firing] | None, frame: int) -> None:
        if streams.modifier_of(obj):
            storage.write(some(self.holder(obj)), self.pool(scene, obj), curve_table(obj))

    def store(self, scene: Scene, obj: Object, run: Run[Firing]) -> None:
        storage.write(some(self.holder(obj)), run.state.recording.all_packets(), curve_table(obj))

    def catch_up(self, scene: Scene) -> None:
        """The over-life curves may be edited after a bake."""
        for obj in (
            self.carriers(scene) if compat.is_main_thread() and not jobs.is_playing() else ()
        ):
            stream = self.holder(obj)
            streams.write(scene, obj)
            is_ours = stream and streams.modifier_of(obj) and not blocks.has_outdated(stream)
            if stream and is_ours and fields.is_locked(stream):
                storage.write(stream, None, curve_table(obj))

    def pool(self, scene: Scene, obj: Object) -> Array:
        """All packets that the frame shown may need, among others that have ended."""
        if (stream := self.holder(obj)) and fields.is_locked(stream):
            return storage.stored_packets(stream)
        is_later = timing.is_between(scene) and timing.stretch(scene) != 1
        return self._played(scene, obj, timing.frame(scene) + is_later)

    def impacts(self, scene: Scene, since: float, until: float) -> list[Array]:
        """A baked jet has none, as its mesh holds only what renders need."""
        frame = round(until * units.frame_rate(scene))
        return [
            landing.impacts_between(
                self._played(scene, o, frame),
                since,
                until,
                id_of(o.session_uid),
                liquid_of(effect(o).jet),
            )
            for o in self.carriers(scene)
        ]

    def _played(self, scene: Scene, obj: Object, frame: int) -> Array:
        run = runs.run_of(scene, self, obj, frame)
        return run.state.recording.pool_at(frame) if run else empty_packets(0)

    def check_bake(self, scene: Scene) -> None:
        for obj in self.carriers(scene):
            if not fields.is_locked(self.holder(obj)):
                objects.require_local(obj)
            if cause := outlets.why_shut(obj):
                raise Refusal(cause)

    def must_be_evaluated(self, scene: Scene) -> list[Object]:
        felt = (o for o in self.carriers(scene) if visibility.may_render(o) or pushing.may_push(o))
        return [obj for obj in felt if obj.animation_data or motion.may_move(obj)]

    def reach(self, scene: Scene, obj: Object) -> Array:
        boxes = [tracing.reach(storage.stored_packets(each)) for each in self.helpers_of(obj)]
        return np.vstack([np.empty((0, 3)), *boxes])

    def advise(self, scene: Scene, obj: Object) -> list[Advice]:
        if nozzles.is_collapsed(obj.matrix_world):
            text = "The nozzle has no scale, so it is shut"
            return [Advice(text, "object.scale_clear", "Reset Scale")]
        if cause := outlets.why_shut(obj):
            return [Advice(cause, "waterworks.remove", "Remove")]
        if not effect(obj).jet.speed and not obj.animation_data:
            text = "At a speed of 0 no water comes out"
            return [Advice(text, "waterworks.apply_preset", "Reset")]
        return []

    def advise_on_bake(self, scene: Scene) -> list[Advice]:
        unseen = unseen_by_jets(scene)
        names = quoted(sorted(obj.name for obj in unseen))
        text = f"Jets pass through what renders but is disabled in viewports: {names}"
        advice = Advice(text, "waterworks.enable_colliders", "Enable in Viewports")
        return [advice] if unseen else []

    def meant_by(self, selected: Object) -> list[Object]:
        """A stream stands for its nozzle."""
        if kind_of(selected) != Kind.STREAM:
            return super().meant_by(selected)
        nozzles = self.carriers(scene_of(bpy.context))
        return [obj for obj in nozzles if effect(obj).jet.stream == selected]


JETS = JetEffect()
