"""Snowfall and settled snow, as the shot sees them."""

from bpy.types import ID, Collection, Mesh, NodesModifier, Object, Scene

from ...physics.arrays import Array
from ...physics.errors import Refusal
from ...physics.impacts import Impacts
from ...physics.replay import Run
from ...properties.effects import effect, is_baked
from ...properties.kinds import Kind
from ..access import animation, blocks, jobs, objects, timelines, timing, visibility
from ..access.effect import Advice
from ..access.evaluation import Evaluation
from ..access.fingerprints.contents import Reader
from ..access.meshes import has_attribute, read_attribute
from ..access.narrow import mesh_of
from ..access.state import Part
from ..access.tabled import TabledEffect
from ..cache import fields
from ..cache.fields import NO_NUMBERS
from ..cache.stepped import SteppedEffect
from ..colliders import listing, shelter, ties
from . import cover, laid, raindrops, roofs, snowfall, tracking
from .tracking import Pressing, TrackInputs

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

    def catch_up(self, scene: Scene) -> None:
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

    def sources(self, scene: Scene, reader: Reader) -> dict[Object, list[Object]]:
        if self.carriers(scene):
            cuts = sorted((m for m in scene.timeline_markers if m.camera), key=lambda m: m.frame)
            reader.add([marker.frame for marker in cuts])
            for camera in [marker.camera for marker in cuts] or [scene.camera]:
                reader.add(camera)
        return {}

    def advise(self, scene: Scene, obj: Object) -> list[Advice]:
        snow = effect(obj).snow
        found = self.advise_on_nodes(obj, lambda: snowfall.wanted_variant(scene, obj))
        if scene.camera is None:
            found.append(Advice(snowfall.NO_CAMERA, "object.camera_add", "Add Camera"))
        if snow.image and not snowfall.usable_image(snow):
            text = f'The file of "{snow.image.name}" is missing, so flakes are round'
            found.append(Advice(text, "file.find_missing_files", "Find Missing Files"))
        return found + self.advise_on_rigid_body(obj)


class CoverEffect(TabledEffect, SteppedEffect[TrackInputs, Pressing]):
    kind = Kind.COVER
    field_name, max_skip, jumps_ahead = None, 1 << 30, True
    inexact_text = "Tracks need every frame up to this one"

    def holds_a_model(self, mesh: Mesh) -> bool:
        is_laid = has_attribute(mesh, "up") and read_attribute(mesh, "up").any(axis=1).all()
        return super().holds_a_model(mesh) and not is_laid

    def taken_over(self, scene: Scene, edited: set[ID] | None) -> list[Object]:
        for obj in objects.edited_meshes(self.carriers(scene), edited):
            tracking.check(scene, obj)
        return super().taken_over(scene, edited)

    def repair(self, scene: Scene) -> bool:
        ties.repair(scene, self.carriers(scene))
        _is_relaid.take(scene)
        return False

    def write(self, scene: Scene) -> None:
        for obj in filter(objects.is_local, self.carriers(scene)):
            if modifier := self.modifier(obj):
                if not fields.is_locked(obj):
                    tracking.write(obj)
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

    def is_on(self, obj: Object) -> bool:
        return effect(obj).cover.tracks

    def key(self, scene: Scene, obj: Object) -> object:
        depths = cover.depths(scene, obj).columns["depth"].tobytes()
        return depths, effect(obj).cover.detail, mesh_of(obj).session_uid

    def inputs(self, scene: Scene, obj: Object, impacts: Impacts) -> TrackInputs | None:
        depth = float(cover.depths(scene, obj).at(timing.frame(scene))["depth"])
        return tracking.inputs(scene, obj, depth) if objects.is_writable(obj) else None

    def start(self, scene: Scene, obj: Object, inputs: TrackInputs) -> Pressing:
        return Pressing(obj)

    def advance(
        self, scene: Scene, obj: Object, state: Pressing, inputs: TrackInputs, frames: int
    ) -> Array:
        state.advance(obj, inputs, timing.frame(scene), frames)
        return NO_NUMBERS

    def is_exact(self, scene: Scene, obj: Object, run: Run[Pressing] | None, frame: int) -> bool:
        is_pressed = tracking.shown.get(obj.session_uid) is not None
        return not is_pressed or super().is_exact(scene, obj, run, frame - 1)

    def holder(self, obj: Object) -> Object:
        return obj

    def show(self, scene: Scene, obj: Object, run: Run[Pressing] | None, frame: int) -> None:
        """Tracks show from the next frame, so they are written before that is evaluated."""
        tracking.shown[obj.session_uid] = run.state if run else None

    def store(self, scene: Scene, obj: Object, run: Run[Pressing]) -> None:
        self.show(scene, obj, run, run.last)
        self.write(scene)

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

    def sources(self, scene: Scene, reader: Reader) -> dict[Object, list[Object]]:
        reader.add(ties.viewport_levels(scene, self.carriers(scene)))
        return {}

    def advise(self, scene: Scene, obj: Object) -> list[Advice]:
        found = self.advise_on_nodes(obj, lambda: cover.wanted_variant(scene, obj))
        if effect(obj).cover.tracks and laid.has_users_work(obj) and tracking.movers(scene, obj):
            text = "Tracks would wipe what you have added to its mesh, so none are pressed"
            found.append(Advice(text, "waterworks.update_snow_cover", "Lay It Anew"))
        elif cover.is_outdated(obj):
            text = "What it lies on or under has changed. Laying it anew wipes any edits of it"
            found.append(Advice(text, "waterworks.update_snow_cover", "Lay It Anew"))
        return found

    def _live(self, scene: Scene) -> list[Object]:
        writable = filter(objects.is_writable, [] if is_baked(scene) else self.carriers(scene))
        return [obj for obj in writable if self.modifier(obj) and not fields.is_locked(obj)]

    def _movable(self, scene: Scene, obj: Object) -> list[Object]:
        return listing.listing_for(scene, roofs.colliders_of(scene, obj)).movable
