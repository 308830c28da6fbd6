"""Snowfall and settled snow, as the shot sees them."""

from bpy.types import ID, Collection, Mesh, NodesModifier, Object, PropertyGroup, Scene

from ...physics.arrays import Array
from ...physics.errors import Refusal
from ...properties.effects import effect, is_baked
from ...properties.kinds import Kind
from ..access import animation, blocks, jobs, motion, objects, timelines, timing, visibility
from ..access.effect import Advice, Baker, Impacts
from ..access.evaluation import Evaluation
from ..access.fingerprints.contents import Reader
from ..access.meshes import has_attribute, read_attribute
from ..access.state import Part
from ..access.tabled import TabledEffect
from ..colliders import listing, shelter, ties
from . import cover, laid, raindrops, roofs, snowfall, tracking

_is_relaid = Part(lambda _: False)  # a cover, whose table is then to be written
_is_put_off = Part(lambda _: False)  # laying covers, until a drag has ended


class SnowEffect(TabledEffect):
    kind = Kind.SNOW

    def sample(self, scene: Scene, obj: Object) -> timelines.Row:
        return super().sample(scene, obj) | snowfall.camera_sample(scene)

    def repair(self, scene: Scene) -> bool:
        for obj in filter(objects.is_local, self.carriers(scene)):
            snowfall.list_roofs(scene, obj)
        return False

    def write(self, scene: Scene) -> None:
        for obj in self.carriers(scene):
            snowfall.write(scene, obj)

    def drawn_modifier(self, obj: Object) -> NodesModifier | None:
        return self.modifier(obj)

    def colliders_of(self, scene: Scene, obj: Object) -> list[Collection | None]:
        snow = effect(obj).snow
        return [snow.colliders] if snow.shelter else []

    def follow(self, scene: Scene, evaluation: Evaluation) -> None:
        for obj in self.carriers(scene) if jobs.may_write() else ():
            snowfall.check_baked_camera(scene, obj)

    def step(self, scene: Scene, impacts: Impacts) -> None:
        """The lens may be keyed, and is known only now."""
        if jobs.may_write() and not timing.is_between(scene):
            self.write(scene)

    def impacts(self, scene: Scene, since: float, until: float) -> list[Array]:
        return [
            batch
            for obj in self.carriers(scene)
            for batch in raindrops.impacts(scene, obj, since, until)
        ]

    def check_bake(self, scene: Scene) -> None:
        if self.carriers(scene) and scene.camera is None:
            raise Refusal(snowfall.NO_CAMERA)

    def add_facts(self, scene: Scene, reader: Reader) -> None:
        if self.carriers(scene):
            cuts = sorted((m for m in scene.timeline_markers if m.camera), key=lambda m: m.frame)
            reader.add([marker.frame for marker in cuts])
            for camera in [marker.camera for marker in cuts] or [scene.camera]:
                reader.add(camera)

    def advise(self, scene: Scene, obj: Object) -> list[Advice]:
        snow = effect(obj).snow
        found = self.advise_on_nodes(obj, lambda: snowfall.wanted_variant(scene, obj))
        if scene.camera is None:
            found.append(Advice(snowfall.NO_CAMERA, "object.camera_add", "Add Camera"))
        if snow.image and not snowfall.usable_image(snow):
            text = f'The file of "{snow.image.name}" is missing, so flakes are round'
            found.append(Advice(text, "file.find_missing_files", "Find Missing Files"))
        return found + self.advise_on_rigid_body(obj)


class CoverEffect(TabledEffect):
    kind = Kind.COVER

    def holds_a_model(self, mesh: Mesh) -> bool:
        is_laid = has_attribute(mesh, "up") and read_attribute(mesh, "up").any(axis=1).all()
        return super().holds_a_model(mesh) and not is_laid

    def taken_over(self, scene: Scene, edited: set[ID] | None) -> list[Object]:
        for obj in objects.edited_meshes(self.carriers(scene), edited):
            tracking.check(scene, obj)
        return super().taken_over(scene, edited)

    def repair(self, scene: Scene) -> bool:
        tracking.keep_only(scene, self._tracked(scene))
        ties.repair(scene, self.carriers(scene))
        _is_relaid.take(scene)
        return False

    def changed_by_handlers(self, scene: Scene) -> list[ID | PropertyGroup]:
        meshes = (obj.data for obj in self._tracked(scene) if obj.data)
        return [*super().changed_by_handlers(scene), *meshes]

    def write(self, scene: Scene) -> None:
        for obj in filter(objects.is_local, self.carriers(scene)):
            if modifier := self.modifier(obj):
                if not laid.is_baked(obj):
                    tracking.store(scene, obj)
                blocks.use_variant(modifier, cover.wanted_variant(scene, obj))
                timelines.write(obj)
                ties.tell_nodes(obj)
                visibility.follow(obj, obj.parent, is_baked(scene))

    def colliders_of(self, scene: Scene, obj: Object) -> list[Collection | None]:
        is_pressed = effect(obj).cover.tracks and tracking.movers(scene, obj)
        return [roofs.colliders_of(scene, obj)] if is_pressed else []

    def follow(self, scene: Scene, evaluation: Evaluation) -> None:
        if not self.carriers(scene):
            return
        if evaluation.is_edit and motion.has_rekeyed(evaluation.updated):
            tracking.keep_only(scene, ())
        live, has_moved = self._live(scene), roofs.follow(evaluation)
        if not timing.is_between(scene):
            shelter.follow(scene, {roof for obj in live for roof in self._movable(scene, obj)})
        is_due = evaluation.is_edit or has_moved or timing.frame(scene) == timing.start(scene)
        if is_due and jobs.may_write() and not _is_put_off.put(scene, jobs.is_dragging()):
            relaid = [cover.keep_up(scene, evaluation.depsgraph, obj) for obj in live]
            _is_relaid.put(scene, any(relaid))
        for obj in self.carriers(scene) if is_due or evaluation.may_follow_an_edit else ():
            if obj.parent and objects.is_writable(obj):
                ties.check(scene, obj, None)

    def has_put_off(self, scene: Scene) -> bool:
        has_ended = _is_put_off.of(scene) and not jobs.is_dragging() and bool(self.carriers(scene))
        return has_ended or _is_relaid.of(scene) or ties.are_owed(scene)

    def step(self, scene: Scene, impacts: Impacts) -> None:
        for obj in () if jobs.is_rendering() or timing.is_between(scene) else self._tracked(scene):
            depths = cover.depths(scene, obj)
            depth = float(depths.at(timing.frame(scene))["depth"])
            tracking.visit(scene, obj, depth, depths.columns["depth"].tobytes())

    def must_be_evaluated(self, scene: Scene) -> list[Object]:
        under = (obj.parent for obj in self.carriers(scene) if obj.parent)
        blinking = [o for o in under if "hide_viewport" in animation.animated_paths(o)]
        return super().must_be_evaluated(scene) + blinking

    def assumptions(self, scene: Scene) -> object:
        return [
            {
                roof.session_uid
                for roof in self._movable(scene, obj)
                if shelter.passes_by(scene, roof)
            }
            for obj in self._live(scene)
        ]

    def add_facts(self, scene: Scene, reader: Reader) -> None:
        reader.add(ties.viewport_levels(scene, self.carriers(scene)))

    def baker(self, scene: Scene) -> Baker:
        tracking.keep_only(scene, ())
        return _CoverBaker(self, scene, super().baker(scene), self._tracked(scene))

    def free_bake(self, scene: Scene) -> None:
        super().free_bake(scene)
        for obj in filter(objects.is_writable, self.carriers(scene)):
            laid.set_baked(obj, False)

    def lacks_a_bake(self, obj: Object) -> bool:
        return effect(obj).cover.tracks and not laid.is_baked(obj)

    def unready(self, scene: Scene, is_stored: bool) -> list[Object]:
        shown = (obj for obj in self._tracked(scene) if not obj.hide_render)
        late = [obj for obj in shown if not tracking.is_exact(scene, obj, timing.frame(scene))]
        return super().unready(scene, is_stored) + late

    def advise(self, scene: Scene, obj: Object) -> list[Advice]:
        found = self.advise_on_nodes(obj, lambda: cover.wanted_variant(scene, obj))
        if effect(obj).cover.tracks and laid.has_users_work(obj) and tracking.movers(scene, obj):
            text = "Tracks would wipe what you have added to its mesh, so none are pressed"
            found.append(Advice(text, "waterworks.update_snow_cover", "Lay It Anew"))
        elif cover.is_outdated(obj):
            text = "What it lies on or under has changed. Laying it anew wipes any edits of it"
            found.append(Advice(text, "waterworks.update_snow_cover", "Lay It Anew"))
        if not tracking.is_exact(scene, obj, timing.frame(scene)):
            text = "Tracks need every frame up to this one. Play from the start, or bake"
            found.append(Advice(text, "waterworks.bake", "Bake"))
        return found

    def lying_on(self, scene: Scene, obj: Object) -> list[Object]:
        return [each for each in self.carriers(scene) if each.parent == obj]

    def _live(self, scene: Scene) -> list[Object]:
        writable = filter(objects.is_writable, [] if is_baked(scene) else self.carriers(scene))
        return [obj for obj in writable if self.modifier(obj) and not laid.is_baked(obj)]

    def _movable(self, scene: Scene, obj: Object) -> list[Object]:
        return listing.listing_for(scene, roofs.colliders_of(scene, obj)).movable

    def _tracked(self, scene: Scene) -> list[Object]:
        live = (o for o in self.carriers(scene) if effect(o).cover.tracks and not laid.is_baked(o))
        return list(filter(objects.is_writable, live))


class _CoverBaker(Baker):
    """The tracks press themselves as the bake plays."""

    def __init__(
        self, covers: CoverEffect, scene: Scene, sampler: Baker, tracked: list[Object]
    ) -> None:
        self._covers, self._scene, self._sampler, self._tracked = covers, scene, sampler, tracked

    def note_frame(self) -> None:
        self._sampler.note_frame()

    def is_whole(self) -> bool:
        return all(
            tracking.is_exact(self._scene, o, timing.end(self._scene)) for o in self._tracked
        )

    def store(self) -> None:
        self._covers.write(self._scene)
        for obj in self._tracked:
            laid.set_baked(obj, True)
        tracking.keep_only(self._scene, ())
        self._sampler.store()
