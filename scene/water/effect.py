"""Water, as the shot sees it."""

from bpy.types import Object, Scene

from ...properties.effects import unmark
from ...properties.kinds import EFFECTS, TRAITS, Kind
from ..access import animation, objects, timelines
from ..access.effect import Advice
from ..access.fingerprints import dependencies
from ..access.members import members_of
from ..access.narrow import mesh_of
from ..access.tabled import TabledEffect
from . import making
from .queries import first_shape, wave_timeline
from .render_match import render_mismatch


class WaterEffect(TabledEffect):
    kind = Kind.WATER

    def has_table(self, obj: Object) -> bool:
        """Converted water is water still, and is then like one from Make Water."""
        return objects.is_generated(obj)

    def check_table(self, obj: Object) -> None:
        if not objects.is_shared(mesh_of(obj)):
            making.keep_transform(obj, mesh_of(obj))
        super().check_table(obj)

    def write(self, scene: Scene) -> None:
        for obj in filter(objects.is_local, self.carriers(scene)):
            if modifier := self.modifier(obj):
                wave_timeline(scene, obj)
                timelines.write(obj)
                objects.set_inputs(modifier, Material=objects.first_material(obj))

    def solver_inputs(self, scene: Scene) -> object:
        waters = self.carriers(scene)
        return dependencies.digest_of(waters), [first_shape(scene, obj) for obj in waters]

    def must_be_evaluated(self, scene: Scene) -> list[Object]:
        found = super().must_be_evaluated(scene)
        if any(members_of(scene)[kind] for kind in EFFECTS if TRAITS[kind].meets_water):
            waters = self.carriers(scene)
            found += [o for o in waters if not (self.has_table(o) and animation.pose_at(o, 0))]
        return found

    def advise(self, scene: Scene, obj: Object) -> list[Advice]:
        return self._advise_on_render(obj) + self.advise_on_rigid_body(obj)

    def advise_on_bake(self, scene: Scene) -> list[Advice]:
        return [each for obj in self.carriers(scene) for each in self._advise_on_render(obj)]

    def remove(self, scene: Scene, carriers: list[Object]) -> list[Object]:
        added = list(filter(self.has_table, carriers))
        for obj in set(carriers) - set(added):
            if modifier := objects.find_modifier(obj, making.KEEP_OUT):
                objects.remove_modifier(obj, modifier)
            making.unmake_water(obj)
            unmark(obj, self.kind)
        return added

    def _advise_on_render(self, obj: Object) -> list[Advice]:
        cause = render_mismatch(obj)
        text = f'Bodies do not feel "{obj.name}" as it renders: {cause}'
        return [Advice(text, "waterworks.match_render", "Match Render")] if cause else []
