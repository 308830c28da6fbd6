"""Wet surfaces, as the shot sees them."""

import numpy as np
from bpy.types import ID, Collection, Mesh, Object, Scene

from ...physics.arrays import Array
from ...physics.impacts import Impacts, id_of
from ...physics.replay import Run
from ...properties.effects import effect
from ...properties.kinds import Kind
from .. import water
from ..access import motion, objects, timing, units, visibility
from ..access.effect import Advice
from ..access.evaluation import Evaluation
from ..access.fingerprints.contents import Reader
from ..access.members import members_of
from ..access.meshes import has_vectors, read_attribute
from ..access.state import Memo
from ..cache import runs
from ..cache.fields import NO_NUMBERS
from ..cache.stepped import SteppedEffect
from ..colliders import ties
from . import films, storage, surroundings
from .dripping import Dripping
from .poses import Pose
from .soaking import Soaking
from .surroundings import FilmInputs

_WRITTEN_EVERY = 3  # frames, in playback. New marks show that much later, and drying does not
_rests: Memo[Pose] = Memo()  # by film, its last pose at rest, which holds its search trees


class WetnessEffect(SteppedEffect[FilmInputs, Soaking]):
    kind = Kind.WETNESS
    field_name, max_skip, jumps_ahead = None, 1 << 30, True
    stores_hits = True
    inexact_text = "Marks need every frame up to this one"

    def taken_over(self, scene: Scene, edited: set[ID] | None) -> list[Object]:
        return [
            obj
            for obj in objects.edited_meshes(self.carriers(scene), edited)
            if not films.modifier_of(obj) or objects.yield_to_model(obj, self.kind, _holds_a_model)
        ]

    def repair(self, scene: Scene) -> bool:
        ties.repair(scene, self.carriers(scene))
        return False

    def write(self, scene: Scene) -> None:
        for obj in self.carriers(scene):
            films.write(scene, obj)

    def follow(self, scene: Scene, evaluation: Evaluation) -> None:
        live = self._live(scene)
        grounds = {obj.parent for obj in runs.simulated(scene, self) if obj.parent}
        surroundings.follow(scene, evaluation, grounds)
        is_due = evaluation.may_follow_an_edit or timing.frame(scene) == timing.start(scene)
        for obj in filter(objects.is_writable, self.carriers(scene)) if is_due else ():
            if obj in live:
                surroundings.check_ties(scene, obj)
            elif obj.parent:
                ties.check(scene, obj, None)

    def has_put_off(self, scene: Scene) -> bool:
        return ties.are_owed(scene)

    def after_setting(self, scene: Scene, obj: Object) -> None:
        films.write(scene, obj)

    def colliders_of(self, scene: Scene, obj: Object) -> list[Collection | None]:
        return [effect(obj).wetness.colliders] if effect(obj).wetness.drips else []

    def impacts(self, scene: Scene, since: float, until: float) -> list[Array]:
        """Of its drips, which are known a frame ahead."""
        frame = round(until * units.frame_rate(scene))
        return [
            each.sent[frame] for each in self._drippings(scene, frame - 1) if frame in each.sent
        ]

    def key(self, scene: Scene, obj: Object) -> object:
        return surroundings.inputs_key(scene, obj)

    def inputs(self, scene: Scene, obj: Object, impacts: Impacts) -> FilmInputs | None:
        return surroundings.inputs(scene, obj, impacts)

    def start(self, scene: Scene, obj: Object, inputs: FilmInputs) -> Soaking:
        if _rests.get(obj.session_uid, inputs.pose).digest != inputs.pose.digest:
            del _rests[obj.session_uid]
        return Soaking(scene, obj, _rests.setdefault(obj.session_uid, inputs.pose))

    def advance(
        self, scene: Scene, obj: Object, state: Soaking, inputs: FilmInputs, frames: int
    ) -> Array:
        skipped = frames - 1 if frames else max(timing.frame(scene) - timing.start(scene), 0)
        state.advance(scene, obj, inputs.pose, inputs.impacts, skipped)
        return NO_NUMBERS

    def is_exact(self, scene: Scene, obj: Object, run: Run[Soaking] | None, frame: int) -> bool:
        found, is_carried = members_of(scene), obj.parent and motion.may_move(obj.parent)
        is_wetted = bool(
            found[Kind.JET] or found[Kind.WATER] or (is_carried and water.rains(scene))
        )
        ground = obj.parent and id_of(obj.parent.session_uid)
        own = run and run.state.dripping
        others = (each for each in self._drippings(scene, frame) if each is not own)
        is_wetted = is_wetted or any(ground in each.targets for each in others)
        has_a_past = is_wetted and surroundings.pose_under(scene, obj)
        is_played = not has_a_past or super().is_exact(scene, obj, run, frame)
        return is_played and water.is_rain_known(scene)

    def can_wait(self, scene: Scene, obj: Object) -> bool:
        return timing.frame(scene) % _WRITTEN_EVERY > 0

    def holder(self, obj: Object) -> Object:
        return obj

    def show(self, scene: Scene, obj: Object, run: Run[Soaking] | None, frame: int) -> None:
        if storage.write(
            obj, run.state if run else None, np.array([frame / units.frame_rate(scene)])
        ):
            films.write(scene, obj)

    def store(self, scene: Scene, obj: Object, run: Run[Soaking]) -> None:
        if storage.write(obj, run.state, run.state.times):
            films.write(scene, obj)

    def must_be_evaluated(self, scene: Scene) -> list[Object]:
        return [
            obj.parent for obj in self._live(scene) if obj.parent and visibility.may_render(obj)
        ]

    def assumptions(self, scene: Scene) -> object:
        return bool(self._live(scene)) and (
            water.rain_key(scene),
            surroundings.passing_roofs(scene),
        )

    def sources(self, scene: Scene, reader: Reader) -> dict[Object, list[Object]]:
        found = members_of(scene)
        reader.add(ties.viewport_levels(scene, self.carriers(scene)))
        wetting = [*found[Kind.JET], *found[Kind.WATER], *found[Kind.SNOW]]
        return dict.fromkeys(self.carriers(scene), wetting)

    def reach(self, scene: Scene, obj: Object) -> Array:
        return storage.reach(obj, np.array(units.gravity(scene)))

    def advise(self, scene: Scene, obj: Object) -> list[Advice]:
        if obj.parent is None:
            text = "It no longer has the mesh that it lay on as its parent"
            return [Advice(text, "waterworks.remove", "Remove")]
        return []

    def _drippings(self, scene: Scene, frame: int) -> list[Dripping]:
        found = (runs.run_of(scene, self, obj, frame) for obj in self.carriers(scene))
        return [run.state.dripping for run in found if run and run.state.dripping]

    def _live(self, scene: Scene) -> list[Object]:
        return list(filter(objects.is_local, runs.live(scene, self)))


def _holds_a_model(mesh: Mesh) -> bool:
    """Every face of a film has a life."""
    is_film = has_vectors(mesh, "life") and read_attribute(mesh, "life").any(axis=1).all()
    return len(mesh.polygons) > 0 and not is_film
