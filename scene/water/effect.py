"""Water, as the shot sees it."""

import bpy
from bpy.types import NodesModifier, Object, Scene

from ...nodes.building import stamps
from ...nodes.building.builder import ROLE
from ...nodes.water.surface import FLOWING, NATURAL, OCEAN, variant_name, water_group, with_a_coast
from ...physics.errors import quoted
from ...properties.effects import carries, effect, is_baked, unmark
from ...properties.kinds import EFFECTS, TRAITS, Kind
from ..access import animation, blocks, jobs, objects, timelines, timing, units, winds
from ..access.effect import Advice
from ..access.evaluation import Evaluation
from ..access.fingerprints import dependencies
from ..access.members import members_of
from ..access.meshes import has_attribute
from ..access.narrow import mesh_of, some
from ..access.step import PushingEffect
from ..access.tabled import TabledEffect
from . import basins, coasts, filling, lenses, looks, making, queries
from .queries import first_shape, wave_timeline
from .render_match import render_mismatch

_FEWEST_FACES = 5  # in the length of the main wave


class WaterEffect(TabledEffect, PushingEffect):
    kind = Kind.WATER

    def has_table(self, obj: Object) -> bool:
        """Converted water is water still, and is then like one from Make Water."""
        return objects.is_generated(obj)

    def check_table(self, obj: Object) -> None:
        if not objects.is_shared(mesh_of(obj)):
            making.keep_transform(obj, mesh_of(obj))
        super().check_table(obj)

    def repair(self, scene: Scene) -> bool:
        if any(map(queries.is_ocean, self.carriers(scene))) and not is_baked(scene):
            lenses.lengthen(scene, only_new=True)
        meshes = (obj for obj in self.carriers(scene) if not self.has_table(obj))
        converted = [
            o for o in meshes if objects.is_writable(o) and has_attribute(mesh_of(o), "sheet")
        ]
        for obj in converted:
            self._convert_again(scene, obj)
        return filling.repair(scene, self.carriers(scene)) or bool(converted)

    def _convert_again(self, scene: Scene, obj: Object) -> None:
        """Blender's Convert took the sheet that stood in for it, and the user meant its surface."""
        sheet = mesh_of(obj)
        kept = [each for each in sheet.materials if each and each.get(ROLE) != "Water Sheet"]
        own = effect(obj).water
        obj.data = table = bpy.data.meshes.new(sheet.name)
        table.materials.append(next(iter(kept), None))
        modifier = objects.add_modifier(obj, water_group(FLOWING if own.flows else ""))
        self.write(scene)
        objects.set_inputs(modifier, Field=own.field, Flow=own.flow_field)
        (layer := objects.view_layer_of(scene)).update()
        obj.data = bpy.data.meshes.new_from_object(obj.evaluated_get(some(layer.depsgraph)))
        objects.remove_modifier(obj, modifier)
        bpy.data.batch_remove([each for each in (sheet, table) if each.users == 0])

    def has_put_off(self, scene: Scene) -> bool:
        return filling.needs_repair(scene)

    def follow(self, scene: Scene, evaluation: Evaluation) -> None:
        filling.follow(scene, evaluation, self.carriers(scene))
        is_asked = members_of(scene)[Kind.FLOATER] or any(
            queries.has_ripples(obj) or effect(obj).water.flows for obj in self.carriers(scene)
        )
        if is_asked and not timing.is_between(scene):
            queries.follow(scene, evaluation.depsgraph)

    def write(self, scene: Scene) -> None:
        for obj in filter(objects.is_local, self.carriers(scene)):
            looks.write(obj)
            if modifier := self.modifier(obj):
                blocks.use_variant(modifier, _wanted_variant(scene, obj))
                timelines.write(obj)
                material, lining = objects.first_material(obj), basins.lining_of(obj)
                objects.set_inputs(
                    modifier, Material=material, Basin=lining, Slowing=units.slowing(scene)
                )
                objects.set_inputs(modifier, Coarse=effect(obj).water.coarse_basin or lining)
                coasts.hand_to(modifier, obj)
                looks.fit_sheet(obj, wave_timeline(scene, obj))

    def before_frame(self, scene: Scene) -> None:
        """During playback Blender tells of every edit, so only a driver can change a table."""
        if not jobs.is_playing() or any(map(animation.driven_paths, self.carriers(scene))):
            self.write(scene)

    def drawn_modifier(self, obj: Object) -> NodesModifier | None:
        """Water in a container keeps its mesh, as that has the container's shape."""
        return None if basins.lining_of(obj) else self.modifier(obj)

    def after_setting(self, scene: Scene, obj: Object) -> None:
        if carries(obj, self.kind) and objects.is_local(obj):
            looks.write(obj)

    def solver_inputs(self, scene: Scene) -> object:
        waters = self.carriers(scene)
        facts = [(first_shape(scene, obj), winds.key(scene, effect(obj).water)) for obj in waters]
        return dependencies.digest_of(waters), facts

    def must_be_evaluated(self, scene: Scene) -> list[Object]:
        found = super().must_be_evaluated(scene)
        if any(members_of(scene)[kind] for kind in EFFECTS if TRAITS[kind].meets_water):
            waters = self.carriers(scene)
            found += [o for o in waters if not (self.has_table(o) and animation.pose_at(o, 0))]
        return found

    def advise(self, scene: Scene, obj: Object) -> list[Advice]:
        is_frozen = (modifier := self.modifier(obj)) and stamps.variant_of(
            some(modifier.node_group)
        )
        on_nodes = (
            self.advise_on_nodes(obj, lambda: _wanted_variant(scene, obj)) if is_frozen else []
        )
        if cause := filling.why_unfit(obj):
            on_nodes.append(
                Advice(f"It has kept its shape, as {cause}", "waterworks.remove", "Remove")
            )
        return on_nodes + self._advise_on_render(scene, obj) + self.advise_on_rigid_body(obj)

    def advise_on_bake(self, scene: Scene) -> list[Advice]:
        return [each for obj in self.carriers(scene) for each in self._advise_on_render(scene, obj)]

    def lying_on(self, scene: Scene, obj: Object) -> list[Object]:
        return [each for each in self.carriers(scene) if basins.container_of(each) == obj]

    def remove(self, scene: Scene, carriers: list[Object]) -> list[Object]:
        added = list(filter(self.has_table, carriers))
        if set(filter(queries.is_ocean, self.carriers(scene))) <= set(carriers):
            lenses.restore(scene)
        for obj in carriers:
            basins.set_linings(obj, None, None)
            effect(obj).water.coast = None
        for obj in set(carriers) - set(added):
            if modifier := objects.find_modifier(obj, making.KEEP_OUT):
                objects.remove_modifier(obj, modifier)
            making.unmake_water(obj)
            looks.clear(obj)
            unmark(obj, self.kind)
        return added

    def _advise_on_render(self, scene: Scene, obj: Object) -> list[Advice]:
        if queries.is_ocean(obj):
            names = quoted(cameras := [each.name for each in lenses.short_sighted(scene)])
            text = f'The Clip End of {names} cuts "{obj.name}" off before the horizon'
            return [Advice(text, "waterworks.reach_horizon", "Reach Horizon")] if cameras else []
        if self.has_table(obj):
            return _advise_on_detail(obj)
        cause = render_mismatch(obj)
        text = f'Bodies do not feel "{obj.name}" as it renders: {cause}'
        return [Advice(text, "waterworks.match_render", "Match Render")] if cause else []


def _advise_on_detail(obj: Object) -> list[Advice]:
    water = effect(obj).water
    cell = water.size * max(map(abs, obj.matrix_world.to_scale()[:2])) / water.detail
    if (
        water.basin
        or water.flows
        or not water.wave_height
        or water.wavelength >= _FEWEST_FACES * cell
    ):
        return []
    needed = water.detail * _FEWEST_FACES * cell / water.wavelength
    text = (
        f'"{obj.name}" is too coarse for its waves: they are {water.wavelength:.3g} m long, and '
        f"its faces {cell:.3g} m. It needs a Render Detail of {needed:,.0f}, or to be an ocean"
    )
    switch = ("data_path", "object.waterworks.water.is_ocean"), ("value", True)
    return [Advice(text, "wm.context_set_boolean", "Make Ocean", switch)]


def _wanted_variant(scene: Scene, obj: Object) -> str:
    timeline = wave_timeline(scene, obj)
    if effect(obj).water.flows:
        return FLOWING
    variant, columns = (
        OCEAN if queries.is_ocean(obj) else NATURAL * bool(timeline.lists),
        timeline.columns,
    )
    if "surf" in columns and coasts.digest_of(obj):
        return with_a_coast(variant)
    if variant:
        return variant
    is_calm = len(columns["size"]) == 2 and not (columns["orbit0"].any() or columns["drift"].any())
    return variant_name(is_calm, basins.basin_of(obj) is not None)
