"""Springs, rivers and released blocks, as the shot sees them."""

from bpy.types import ID, Object, PropertyGroup, Scene

from ...properties.effects import effect, unmark
from ...properties.kinds import Kind
from ..access import motion
from ..access.effect import Advice, Effect
from . import channels, making, sources
from .effect import FLOW


class _SourceEffect(Effect):
    def must_be_evaluated(self, scene: Scene) -> list[Object]:
        return [obj for obj in self.carriers(scene) if obj.animation_data or motion.may_move(obj)]

    def advise(self, scene: Scene, obj: Object) -> list[Advice]:
        if (flowing := sources.flowing_water(scene)) is None:
            return [Advice("Its flowing water has been deleted", "waterworks.remove", "Remove")]
        if cause := sources.problem_with(scene, obj):
            return [Advice(cause, "", "")]
        names = f'"{obj.name}"', f'"{flowing.name}"'  # and not what is amiss with another source
        return [each for each in FLOW.advise(scene, flowing) if each.text.startswith(names)]


class SpringEffect(_SourceEffect):
    kind = Kind.SPRING


class RiverEffect(_SourceEffect):
    kind = Kind.RIVER

    def repair(self, scene: Scene) -> bool:
        return channels.repair(scene)

    def changed_by_handlers(self, scene: Scene) -> list[ID | PropertyGroup]:
        """`repair` gives a ground the bed of a river's copy, which an undo may then free."""
        return [*super().changed_by_handlers(scene), *map(effect, channels.grounds(scene))]

    def write(self, scene: Scene) -> None:
        channels.write(scene)

    def remove(self, scene: Scene, carriers: list[Object]) -> list[Object]:
        for obj in carriers:
            channels.fill_in(scene, obj)
            unmark(obj, self.kind)
        return []


class ReleaseEffect(_SourceEffect):
    kind = Kind.RELEASE

    def remove(self, scene: Scene, carriers: list[Object]) -> list[Object]:
        for obj in carriers:
            making.take_back(obj)
        return []
