"""Floating bodies, as the shot sees them."""

from bpy.types import ID, Object, PropertyGroup, Scene

from ...properties.effects import carries, is_baked
from ...properties.kinds import Kind
from .. import rig, water
from ..access import animation
from ..access.effect import Advice, Effect, Impacts
from ..access.evaluation import Evaluation
from ..access.members import members_of
from ..access.step import Poses, Step
from . import collision, floaters, floating, hulls, keep_out, measuring, parts, placing

_ONLY_SCALE = (("location", False), ("rotation", False), ("scale", True))


class FloaterEffect(Effect):
    kind = Kind.FLOATER
    is_in_solver = True

    def repair(self, scene: Scene) -> bool:
        changed = floaters.join_world(scene)
        parts.repair(scene)
        world = scene.rigidbody_world
        changed |= collision.repair(scene, may_rebuild=not (world and world.point_cache.is_baked))
        for obj in self.carriers(scene):
            floaters.sync_mass(obj)
        keep_out.repair(scene)
        return changed

    def tidy(self, scene: Scene) -> None:
        collision.repair(scene)

    def changed_by_handlers(self, scene: Scene) -> list[ID | PropertyGroup]:
        return list(collision.pieces(scene))

    def after_setting(self, scene: Scene, obj: Object) -> None:
        floaters.check_resolution(obj)
        if carries(obj, self.kind):
            floaters.sync_mass(obj)

    def follow(self, scene: Scene, evaluation: Evaluation) -> None:
        if not self.carriers(scene):
            return
        is_whole_frame = not scene.frame_subframe
        if is_whole_frame:
            water.follow(scene, evaluation.depsgraph)
        is_at_start = bool(scene.rigidbody_world) and scene.frame_current <= rig.first_frame(scene)
        if evaluation.is_edit or (is_whole_frame and is_at_start):
            measuring.follow(scene, evaluation.depsgraph, evaluation.updated)

    def has_put_off(self, scene: Scene) -> bool:
        return measuring.is_owed(scene)

    def pushed(self, scene: Scene) -> list[Object]:
        return self.carriers(scene)

    def solver_inputs(self, scene: Scene) -> object:
        return [
            animation.curves_digest(animation.curves_under(o, "")) for o in self.carriers(scene)
        ]

    def push(self, scene: Scene, step: Step, impacts: Impacts) -> None:
        if step.is_first:
            collision.seat(scene, step.depsgraph)
        floating.push(scene, step)

    def observe(self, scene: Scene, step: Step, reached: Poses) -> None:
        floating.note_poses(scene, reached)

    def must_be_evaluated(self, scene: Scene) -> list[Object]:
        return [
            obj for obj in self.carriers(scene) + members_of(scene).parts if not obj.hide_render
        ]

    def sources(self, scene: Scene) -> dict[Object, list[Object]]:
        by_body = parts.by_body(scene)
        return {obj: by_body.get(obj, []) for obj in self.carriers(scene)}

    def advise(self, scene: Scene, obj: Object) -> list[Advice]:
        if problem := hulls.problem_with(obj):
            return [Advice(problem, "waterworks.remove", "Remove")]
        if obj.matrix_world.is_negative:
            text = "It is mirrored, which Blender's solver undoes. Move the mirror into the mesh"
            return [Advice(text, "object.transform_apply", "Apply Scale", _ONLY_SCALE)]
        if not members_of(scene)[Kind.WATER]:
            return [Advice("There is no water, so it falls", "waterworks.add_water", "Add Water")]
        if is_baked(scene):
            return []
        found = placing.advise_on_start(scene, obj)
        if not rig.has_reached(scene, scene.frame_current):
            text = "The simulation is not up to date here. Play from the start, or bake"
            found.append(Advice(text, "waterworks.bake", "Bake"))
        return found

    def meant_by(self, selected: Object) -> list[Object]:
        """A part stands for its body."""
        return list(filter(None, [parts.body_of(selected)]))

    def remove(self, scene: Scene, carriers: list[Object]) -> list[Object]:
        carried = parts.carried_by(scene, set(carriers))
        floaters.unmake_float(scene, carriers)
        parts.let_go(scene, carried + carriers)
        return []
