"""Floating bodies, as the shot sees them."""

from bpy.types import ID, Object, PropertyGroup, Scene

from ...physics.arrays import Array
from ...physics.impacts import Impacts
from ...properties.effects import carries, effect, is_baked
from ...properties.kinds import Kind
from .. import rig
from ..access import animation, timing, visibility
from ..access.effect import Advice
from ..access.evaluation import Evaluation
from ..access.fingerprints import dependencies
from ..access.fingerprints.contents import Reader
from ..access.members import members_of
from ..access.step import Poses, PushingEffect, Step
from . import (
    collision,
    containers,
    courses,
    floaters,
    floating,
    guides,
    hulls,
    insides,
    keep_out,
    measuring,
    parts,
    placing,
    starts,
)

_ONLY_SCALE = (("location", False), ("rotation", False), ("scale", True))


class FloaterEffect(PushingEffect):
    kind = Kind.FLOATER
    is_in_solver = True

    def repair(self, scene: Scene) -> bool:
        measuring.note_repair(scene)
        changed = floaters.join_world(scene)
        changed |= parts.repair(scene)
        containers.follow_ground(scene)
        changed |= guides.repair(scene)
        floaters.unmirror(scene)
        floaters.bring_origins_back(scene)
        starts.repair(scene)
        world = scene.rigidbody_world
        changed |= collision.repair(scene, may_rebuild=not (world and world.point_cache.is_baked))
        if (
            world
            and not world.point_cache.is_baked
            and timing.frame(scene) <= rig.first_frame(scene)
        ):
            collision.seat(scene, None)  # left until the run starts, this would outdate its cache
        for obj in self.carriers(scene):
            floaters.sync_mass(obj)
        keep_out.repair(scene)
        return changed

    def tidy(self, scene: Scene) -> None:
        collision.repair(scene)

    def changed_by_handlers(self, scene: Scene) -> list[ID | PropertyGroup]:
        guided = (effect(obj) for obj in self.carriers(scene) if effect(obj).floater.guide)
        return [*collision.pieces(scene), *guided]

    def after_setting(self, scene: Scene, obj: Object) -> None:
        floaters.check_resolution(obj)
        if carries(obj, self.kind):
            floaters.sync_mass(obj)

    def follow(self, scene: Scene, evaluation: Evaluation) -> None:
        if evaluation.is_edit or timing.frame(scene) == timing.start(scene):
            insides.follow(scene, evaluation)
        if not self.carriers(scene):
            return
        is_whole_frame = not timing.is_between(scene)
        is_at_start = bool(scene.rigidbody_world) and timing.frame(scene) <= rig.first_frame(scene)
        if evaluation.is_edit or (is_whole_frame and is_at_start):
            measuring.follow(scene, evaluation.depsgraph, evaluation.updated)
        starts.follow(scene, is_whole_frame and is_at_start)

    def has_put_off(self, scene: Scene) -> bool:
        return (
            measuring.needs_repair(scene)
            or starts.needs_repair(scene)
            or insides.needs_repair(scene)
        )

    def pushed(self, scene: Scene) -> list[Object]:
        return self.carriers(scene)

    def solver_inputs(self, scene: Scene) -> object:
        keys = [
            animation.curves_digest(animation.curves_under(o, "")) for o in self.carriers(scene)
        ]
        return keys, dependencies.digest_of(self._guides(scene))

    def push(self, scene: Scene, step: Step, impacts: Impacts) -> None:
        if step.is_first:
            collision.seat(scene, step.depsgraph)
        floating.push(scene, step)

    def observe(self, scene: Scene, reached: Poses) -> None:
        floating.note_poses(scene, reached)

    def impacts(self, scene: Scene, since: float, until: float) -> list[Array]:
        return floating.washes(scene, since, until)

    def must_be_evaluated(self, scene: Scene) -> list[Object]:
        shown = filter(visibility.may_render, self.carriers(scene) + members_of(scene).parts)
        return [*shown, *(obj for obj in self._guides(scene) if not animation.pose_at(obj, 0))]

    def sources(self, scene: Scene, reader: Reader) -> dict[Object, list[Object]]:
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
        found = placing.advise_on_start(scene, obj) + guides.advise(scene, obj)
        if not rig.has_reached(scene, timing.frame(scene)):
            text = "The simulation is not up to date here. Play from the start, or bake"
            found.append(Advice(text, "waterworks.bake", "Bake"))
        return found

    def meant_by(self, selected: Object) -> list[Object]:
        """A part stands for its body."""
        return list(filter(None, [parts.body_of(selected)]))

    def remove(self, scene: Scene, carriers: list[Object]) -> list[Object]:
        carried = parts.carried_by(scene, set(carriers))
        for obj in carriers:
            guides.release(obj)
        floaters.unmake_float(scene, carriers)
        parts.let_go(scene, carried + carriers)
        return []

    def borrowed(self, scene: Scene, removed: list[Object]) -> list[Object]:
        return containers.freed_by(scene, removed)

    def give_back(self, scene: Scene, borrowed: list[Object]) -> None:
        containers.release(scene, borrowed)

    def _guides(self, scene: Scene) -> list[Object]:
        return list(filter(None, map(courses.guide_of, self.carriers(scene))))
