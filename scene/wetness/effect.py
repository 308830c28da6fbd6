"""Wet surfaces, as the shot sees them."""

from bpy.types import ID, Mesh, Object, PropertyGroup, Scene

from ...physics.errors import Refusal
from ...properties.kinds import Kind
from .. import water
from ..access import jobs, motion, objects, timing, visibility
from ..access.effect import Advice, Baker, Effect, Impacts
from ..access.evaluation import Evaluation
from ..access.fingerprints.contents import Reader
from ..access.members import members_of
from ..access.meshes import has_vectors, read_attribute
from ..colliders import ties
from . import films, playback, storage


class WetnessEffect(Effect):
    kind = Kind.WETNESS

    def taken_over(self, scene: Scene, edited: set[ID] | None) -> list[Object]:
        return [
            obj
            for obj in objects.edited_meshes(self.carriers(scene), edited)
            if not films.modifier_of(obj) or objects.yield_to_model(obj, self.kind, _holds_a_model)
        ]

    def repair(self, scene: Scene) -> bool:
        playback.keep_only(scene, self._live(scene))
        ties.repair(scene, self.carriers(scene))
        return False

    def changed_by_handlers(self, scene: Scene) -> list[ID | PropertyGroup]:
        meshes = (obj.data for obj in self.carriers(scene) if obj.data)
        return [*super().changed_by_handlers(scene), *meshes]

    def write(self, scene: Scene) -> None:
        for obj in self.carriers(scene):
            films.write(scene, obj)

    def follow(self, scene: Scene, evaluation: Evaluation) -> None:
        live = self._live(scene)
        if live and evaluation.is_edit and motion.has_rekeyed(evaluation.updated):
            playback.keep_only(scene, ())
        playback.follow(scene, evaluation, {obj.parent for obj in live if obj.parent})
        is_due = evaluation.may_follow_an_edit or timing.frame(scene) == timing.start(scene)
        for obj in filter(objects.is_writable, self.carriers(scene)) if is_due else ():
            if obj in live:
                playback.check_ties(scene, obj)
            elif obj.parent:
                ties.check(scene, obj, None)

    def has_put_off(self, scene: Scene) -> bool:
        return ties.are_owed(scene)

    def after_setting(self, scene: Scene, obj: Object) -> None:
        films.write(scene, obj)

    def step(self, scene: Scene, impacts: Impacts) -> None:
        for obj in () if jobs.is_rendering() else self._live(scene):
            if not timing.is_between(scene):
                playback.visit(scene, obj, impacts)
            if jobs.may_write() and storage.write(obj, playback.shown(scene, obj)):
                films.write(scene, obj)

    def check_bake(self, scene: Scene) -> None:
        for obj in self._live(scene):
            if obj.mode == "EDIT":
                raise Refusal(f'"{obj.name}" is in Edit Mode')

    def must_be_evaluated(self, scene: Scene) -> list[Object]:
        return [
            obj.parent for obj in self._live(scene) if obj.parent and visibility.may_render(obj)
        ]

    def assumptions(self, scene: Scene) -> object:
        return bool(self._live(scene)) and (water.rain_key(scene), playback.passing_roofs(scene))

    def baker(self, scene: Scene) -> Baker:
        playback.keep_only(scene, ())
        return _FilmBaker(scene, self._live(scene))

    def free_bake(self, scene: Scene) -> None:
        for obj in filter(objects.is_writable, self.carriers(scene)):
            storage.set_baked(obj, False)

    def holds_a_bake(self, obj: Object) -> bool:
        return bool(films.modifier_of(obj)) and storage.is_baked(obj)

    def lacks_a_bake(self, obj: Object) -> bool:
        return not storage.is_baked(obj)

    def unready(self, scene: Scene, is_stored: bool) -> list[Object]:
        shown = (obj for obj in self._live(scene) if not obj.hide_render)
        return [obj for obj in shown if not playback.is_exact(scene, obj)]

    def sources(self, scene: Scene) -> dict[Object, list[Object]]:
        found = members_of(scene)
        wetting = [*found[Kind.JET], *found[Kind.WATER], *found[Kind.SNOW]]
        return dict.fromkeys(self.carriers(scene), wetting)

    def add_facts(self, scene: Scene, reader: Reader) -> None:
        reader.add(ties.viewport_levels(scene, self.carriers(scene)))

    def stored_digest(self, obj: Object) -> int:
        return storage.baked_digest(obj)

    def advise(self, scene: Scene, obj: Object) -> list[Advice]:
        if obj.parent is None:
            text = "It no longer has the mesh that it lay on as its parent"
            return [Advice(text, "waterworks.remove", "Remove")]
        if obj in self._live(scene) and not playback.is_exact(scene, obj):
            text = "Marks need every frame up to this one. Play from the start, or bake"
            return [Advice(text, "waterworks.bake", "Bake")]
        return []

    def lying_on(self, scene: Scene, obj: Object) -> list[Object]:
        return [each for each in self.carriers(scene) if each.parent == obj]

    def _live(self, scene: Scene) -> list[Object]:
        return [o for o in self.carriers(scene) if objects.is_local(o) and not storage.is_baked(o)]


class _FilmBaker(Baker):
    """The films wet themselves as the bake plays."""

    def __init__(self, scene: Scene, live: list[Object]) -> None:
        self._scene, self._films = scene, live

    def is_whole(self) -> bool:
        return all(playback.is_exact(self._scene, obj) for obj in self._films)

    def store(self) -> None:
        for obj in filter(objects.is_writable, self._films):
            storage.write(obj, playback.shown(self._scene, obj))
            storage.set_baked(obj, True)
        playback.keep_only(self._scene, ())


def _holds_a_model(mesh: Mesh) -> bool:
    """Every face of a film has a life."""
    is_film = has_vectors(mesh, "life") and read_attribute(mesh, "life").any(axis=1).all()
    return len(mesh.polygons) > 0 and not is_film
