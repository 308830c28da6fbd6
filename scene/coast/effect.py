"""Coasts, as the shot sees them. Surf is a formula, so only an edit is any work."""

from bpy.types import Collection, Object, Scene

from ...physics.arrays import Array
from ...physics.errors import quoted
from ...properties.effects import effect, is_baked
from ...properties.kinds import Kind
from ..access import animation, jobs, objects, timelines, timing
from ..access.effect import Advice
from ..access.evaluation import Evaluation
from ..access.fingerprints.contents import Reader
from ..access.narrow import some
from ..access.state import Change, Memo, Part
from ..access.step import PushingEffect
from ..colliders.unseen import unseen_land
from ..water import coasts
from . import survey
from .survey import Survey

# By water, `facts_of` it when it was last surveyed.
_surveyed: Part[dict[int, object]] = Part(lambda _: {}, Change.EDIT, Change.MEMBERS)
_due: Part[dict[int, Survey | None]] = Part(lambda _: {})  # by water, what its coast must become
_landless: Memo[int] = Memo(outlasts_undo=True)  # by water, the last digest that gave no coast


class CoastEffect(PushingEffect):
    kind = Kind.WATER
    stores_hits = True

    def colliders_of(self, scene: Scene, obj: Object) -> list[Collection | None]:
        return [effect(obj).water.colliders] if _has_surf(obj) else []

    def follow(self, scene: Scene, evaluation: Evaluation) -> None:
        """Notes for `repair` the coasts that no longer fit. A bake keeps its own."""
        waters = (obj for obj in self.carriers(scene) if _has_surf(obj) or coasts.digest_of(obj))
        for obj in () if is_baked(scene) else filter(objects.is_local, waters):
            if not _is_to_be_surveyed(scene, obj, evaluation) or any(
                map(is_baked, obj.users_scene)
            ):
                continue
            found, due = survey.survey_of(scene, obj), _due.of(scene)
            if found and _landless.get(obj.session_uid) == found.digest:
                found = None
            if (found.digest if found else 0) == coasts.digest_of(obj):
                due.pop(obj.session_uid, None)
            else:
                due[obj.session_uid] = found

    def has_put_off(self, scene: Scene) -> bool:
        return bool(_due.peek(scene)) and not jobs.is_dragging()

    def repair(self, scene: Scene) -> bool:
        due = some(_due.take(scene)) if self.has_put_off(scene) else {}
        for obj in (each for each in self.carriers(scene) if each.session_uid in due):
            found = due[obj.session_uid]
            coast = found.charted() if found else None
            if found and not coast:
                _landless[obj.session_uid] = found.digest
            coasts.store(obj, coast, found.digest if found else 0)
        return bool(due)

    def solver_inputs(self, scene: Scene) -> object:
        return list(map(coasts.digest_of, self.carriers(scene)))

    def sources(self, scene: Scene, reader: Reader) -> dict[Object, list[Object]]:
        return {obj: survey.land_of(scene, obj) for obj in filter(_has_surf, self.carriers(scene))}

    def reach(self, scene: Scene, obj: Object) -> Array:
        return survey.reach_of(scene, obj)

    def advise_on_bake(self, scene: Scene) -> list[Advice]:
        names = sorted(obj.name for obj in unseen_land(scene))
        text = f"Waves pass through what renders but is disabled in viewports: {quoted(names)}"
        return [Advice(text, "waterworks.enable_colliders", "Enable in Viewports")] if names else []

    def meant_by(self, selected: Object) -> list[Object]:
        return []

    def remove(self, scene: Scene, carriers: list[Object]) -> list[Object]:
        return []


def _has_surf(obj: Object) -> bool:
    """At any frame."""
    is_keyed = "waterworks.water.surf" in animation.animated_paths(obj)
    return (is_keyed or effect(obj).water.surf > 0) and not effect(obj).water.basin


def _is_to_be_surveyed(scene: Scene, obj: Object, evaluation: Evaluation) -> bool:
    """A script may edit and go straight on to another frame, so each frame is looked at too.

    What only playing can tell, such as a driven level, is charted as on the first frame.
    """
    known, has_changed = _surveyed.of(scene), survey.has_ground_changed(scene, obj, evaluation)
    is_keyed = animation.pose_at(obj, 0) and not timelines.driven_names(obj, Kind.WATER)
    if is_keyed or timing.frame(scene) == timing.start(scene) or not coasts.digest_of(obj):
        before, known[obj.session_uid] = known.get(obj.session_uid), survey.facts_of(scene, obj)
        return has_changed or before != known[obj.session_uid]
    known.pop(obj.session_uid, None)
    return has_changed or evaluation.is_edit
