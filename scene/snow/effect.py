"""Snowfall and settled snow, as the shot sees them."""

from bpy.types import Collection, Mesh, NodesModifier, Object, Scene

from ...physics.errors import Refusal
from ...properties.effects import effect
from ...properties.kinds import Kind
from ..access import blocks, jobs, objects, timelines
from ..access.effect import Advice, Impacts
from ..access.evaluation import Evaluation
from ..access.fingerprints.contents import Reader
from ..access.meshes import has_attribute, read_attribute
from ..access.tabled import TabledEffect
from . import cover, snowfall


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

    def colliders_of(self, obj: Object) -> list[Collection | None]:
        snow = effect(obj).snow
        return [snow.colliders] if snow.shelter else []

    def follow(self, scene: Scene, evaluation: Evaluation) -> None:
        for obj in self.carriers(scene) if jobs.may_write() else ():
            snowfall.check_baked_camera(scene, obj)

    def step(self, scene: Scene, impacts: Impacts) -> None:
        """The lens may be keyed, and is known only now."""
        if jobs.may_write() and not scene.frame_subframe:
            self.write(scene)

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

    def write(self, scene: Scene) -> None:
        for obj in filter(objects.is_local, self.carriers(scene)):
            if modifier := self.modifier(obj):
                blocks.use_variant(modifier, cover.wanted_variant(scene, obj))
                timelines.write(obj)

    def advise(self, scene: Scene, obj: Object) -> list[Advice]:
        return self.advise_on_nodes(obj, lambda: cover.wanted_variant(scene, obj))

    def lying_on(self, scene: Scene, obj: Object) -> list[Object]:
        return [each for each in self.carriers(scene) if each.parent == obj]
