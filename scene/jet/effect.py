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
    SpaceView3D,
    ViewLayer,
)

from ...physics.arrays import Array
from ...physics.errors import Refusal, quoted
from ...physics.impacts import id_of
from ...physics.jet import landing, tracing
from ...physics.jet.recording import Recording
from ...properties.effects import effect, kind_of
from ...properties.kinds import Kind
from ..access import animation, jobs, motion, objects, timing, visibility
from ..access.effect import Advice, Baker, Effect, Impacts
from ..access.evaluation import Evaluation
from ..access.members import members_of
from ..access.narrow import scene_of, some
from ..access.step import Step
from . import nozzles, outlets, playback, pushing, storage, streams
from .curves import curve_table
from .unseen import unseen_colliders


class JetEffect(Effect):
    kind = Kind.JET
    stores_hits = True

    def after_load(self, scene: Scene) -> None:
        streams.note_load(scene)

    def taken_over(self, scene: Scene, edited: set[ID] | None) -> list[Object]:
        return streams.taken_over(scene, edited)

    def repair(self, scene: Scene) -> bool:
        playback.keep_only(scene, self.carriers(scene))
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

    def is_visible(self, obj: Object, view_layer: ViewLayer, viewport: SpaceView3D | None) -> bool:
        """A viewport that hides empties hides nozzles, and not their water."""
        is_visible = super().is_visible
        if is_visible(obj, view_layer, viewport):
            return True
        if viewport is None or viewport.show_object_viewport_empty:
            return False
        is_shown = any(is_visible(each, view_layer, viewport) for each in self.helpers_of(obj))
        return is_shown and not (obj.hide_viewport or obj.hide_get(view_layer=view_layer))

    def after_setting(self, scene: Scene, obj: Object) -> None:
        if kind_of(obj) == Kind.JET and (cause := outlets.why_shut(obj)):
            effect(obj).jet.nozzles = None
            raise Refusal(cause)

    def colliders_of(self, scene: Scene, obj: Object) -> list[Collection | None]:
        return [effect(obj).jet.colliders]

    def follow(self, scene: Scene, evaluation: Evaluation) -> None:
        outlets.follow(evaluation, self.carriers(scene))
        if evaluation.is_edit and self.carriers(scene) and motion.has_rekeyed(evaluation.updated):
            playback.keep_only(scene, ())

    def pushed(self, scene: Scene) -> list[Object]:
        return pushing.bodies(scene)

    def solver_inputs(self, scene: Scene) -> object:
        return [
            (playback.inputs_key(scene, obj), animation.pose_at(obj, timing.start(scene)))
            for obj in pushing.jets(scene)
        ]

    def push(self, scene: Scene, step: Step, impacts: Impacts) -> None:
        pushing.push(scene, step, impacts)

    def step(self, scene: Scene, impacts: Impacts) -> None:
        is_playing = jobs.is_playing()
        # Playback draws from the pool, so the mesh can wait until it stops.
        is_due = jobs.may_write() and not is_playing
        for obj in self.carriers(scene):
            playback.visit(scene, obj, is_playing)
            modifier = streams.modifier_of(obj)
            if modifier and (is_due or modifier.show_viewport):
                playback.store(scene, obj)

    def impacts(self, scene: Scene, since: float, until: float) -> list[Array]:
        """A baked jet has none, as its mesh holds only what renders need."""
        return [
            landing.impacts_between(playback.pool(scene, obj), since, until, id_of(obj.session_uid))
            for obj in self.carriers(scene)
        ]

    def foresee(self, scene: Scene, frame: int) -> None:
        for obj in self.carriers(scene):
            if not _is_baked(obj):
                playback.foresee(scene, obj, frame)

    def store(self, scene: Scene) -> None:
        for obj in self.carriers(scene):
            streams.write(scene, obj)
            playback.store(scene, obj)

    def check_bake(self, scene: Scene) -> None:
        for obj in self.carriers(scene):
            if not _is_baked(obj):
                objects.require_local(obj)
            if cause := outlets.why_shut(obj):
                raise Refusal(cause)
            if (stream := effect(obj).jet.stream) and stream.mode == "EDIT":
                raise Refusal(f'"{stream.name}" is in Edit Mode')

    def must_be_evaluated(self, scene: Scene) -> list[Object]:
        felt = (o for o in self.carriers(scene) if visibility.may_render(o) or pushing.may_push(o))
        return [obj for obj in felt if obj.animation_data or motion.may_move(obj)]

    def baker(self, scene: Scene) -> Baker:
        playback.keep_only(scene, ())
        return _JetBaker(scene)

    def free_bake(self, scene: Scene) -> None:
        playback.keep_only(scene, [obj for obj in self.carriers(scene) if not _is_baked(obj)])
        for stream in (each for obj in self.carriers(scene) for each in self.helpers_of(obj)):
            if storage.is_baked(stream) and objects.is_writable(stream):
                storage.set_baked(stream, False)

    def holds_a_bake(self, obj: Object) -> bool:
        return kind_of(obj) == Kind.STREAM and storage.is_baked(obj)

    def lacks_a_bake(self, obj: Object) -> bool:
        return not _is_baked(obj)

    def unready(self, scene: Scene, is_stored: bool) -> list[Object]:
        live = (obj for obj in self.carriers(scene) if not (obj.hide_render or _is_baked(obj)))
        return [obj for obj in live if not (is_stored and playback.is_exact(scene, obj))]

    def stored_digest(self, obj: Object) -> int:
        return storage.baked_digest(effect(obj).jet.stream)

    def reach(self, obj: Object) -> Array:
        boxes = [tracing.reach(storage.stored_packets(each)) for each in self.helpers_of(obj)]
        return np.vstack([super().reach(obj), *boxes])

    def advise(self, scene: Scene, obj: Object) -> list[Advice]:
        if nozzles.is_collapsed(obj.matrix_world):
            text = "The nozzle has no scale, so it is shut"
            return [Advice(text, "object.scale_clear", "Reset Scale")]
        if cause := outlets.why_shut(obj):
            return [Advice(cause, "waterworks.remove", "Remove")]
        if not playback.is_exact(scene, obj):
            text = "Things move, so this frame's water is a guess. Play from the start, or bake"
            return [Advice(text, "waterworks.bake", "Bake")]
        if not effect(obj).jet.speed and not obj.animation_data:
            text = "At a speed of 0 no water comes out"
            return [Advice(text, "waterworks.apply_preset", "Reset")]
        return []

    def advise_on_bake(self, scene: Scene) -> list[Advice]:
        unseen = unseen_colliders(scene)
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

    def remove(self, scene: Scene, carriers: list[Object]) -> list[Object]:
        playback.keep_only(scene, set(self.carriers(scene)) - set(carriers))
        return carriers


class _JetBaker(Baker):
    """The jets record themselves as the bake plays."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene

    def is_whole(self) -> bool:
        return all(each and each.last > timing.end(self._scene) for each in self._played().values())

    def store(self) -> None:
        for obj, recording in self._played().items():
            stream = some(effect(obj).jet.stream)
            storage.write(stream, some(recording).all_packets(), curve_table(obj))
            storage.set_baked(stream, True)
        playback.keep_only(self._scene, ())

    def _played(self) -> dict[Object, Recording | None]:
        jets = filter(objects.is_local, members_of(self._scene)[Kind.JET])
        return {obj: playback.played(self._scene, obj) for obj in jets}


def _is_baked(nozzle: Object) -> bool:
    return storage.is_baked(effect(nozzle).jet.stream)
