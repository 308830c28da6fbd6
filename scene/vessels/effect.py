"""Vessels, as the shot sees them."""

from collections.abc import Iterable

import numpy as np
from bpy.types import Collection, Object, Scene

from ...nodes.building.builder import ROLE
from ...nodes.vessels.material import inside_material, liquid_material
from ...nodes.water.material import ROLES
from ...physics.arrays import Array
from ...physics.impacts import Impacts
from ...physics.replay import Run
from ...physics.vessels.frames import PENDING
from ...physics.vessels.vessel import is_regular
from ...properties.effects import effect
from ...properties.kinds import TRAITS, Kind
from ...properties.liquid import liquid_of
from .. import rig, water
from ..access import animation, blocks, motion, objects, timing, units
from ..access.effect import Advice
from ..access.evaluation import Evaluation
from ..access.fingerprints import dependencies
from ..access.fingerprints.contents import Reader
from ..access.members import members_of
from ..access.state import Change, Part
from ..access.step import PushingEffect
from ..cache import fields, runs
from ..cache.fields import NO_NUMBERS
from ..cache.stepped import SteppedEffect
from ..colliders import following, shelter
from . import inputs
from .inputs import VesselInputs
from .pouring import Pouring

_keys: Part[int | None] = Part(lambda _: None, Change.EDIT, Change.MEMBERS)
_is_begun = Part(lambda _: False)  # the frame just evaluated has its `inputs.Shared`


class VesselEffect(SteppedEffect[VesselInputs, Pouring], PushingEffect):
    """It comes before the jets, so that all after it meet this frame's level."""

    kind = Kind.WATER
    field_name, stores_hits = "vessel_field", True
    inexact_text = "What it holds needs every frame up to this one"

    def is_on(self, obj: Object) -> bool:
        """A keyed level needs it too, to show a liquid."""
        own = effect(obj).water
        return bool(water.container_of(obj)) and (water.pours(obj) or own.liquid != "WATER")

    def first_frame(self, scene: Scene) -> int:
        return rig.first_felt_frame(scene)

    def follow(self, scene: Scene, evaluation: Evaluation) -> None:
        _is_begun.take(scene)

    def key(self, scene: Scene, obj: Object) -> object:
        """One for all of them, as each may fill any other."""
        if (known := _keys.peek(scene)) is None:
            facts = [_settings(each) for each in self.stepped(scene)]
            known = _keys.put(
                scene,
                hash((*facts, *_liquids(scene, self.stepped(scene)), water.gravity_for(scene))),
            )
        return known

    def inputs(self, scene: Scene, obj: Object, impacts: Impacts) -> VesselInputs:
        if not _is_begun.of(scene):
            inputs.begin_frame(scene, impacts, self.stepped(scene))
            _is_begun.put(scene, True)
        return inputs.read(scene, obj)

    def start(self, scene: Scene, obj: Object, inputs: VesselInputs) -> Pouring:
        return Pouring(obj, inputs)

    def advance(
        self, scene: Scene, obj: Object, state: Pouring, inputs: VesselInputs, frames: int
    ) -> Array:
        return state.advance(scene, obj, inputs, frames)

    def is_exact(self, scene: Scene, obj: Object, run: Run[Pouring] | None, frame: int) -> bool:
        is_played = frame <= self.first_frame(scene) or super().is_exact(scene, obj, run, frame)
        return is_played or not (water.pours(obj) and self._may_change(scene, obj))

    def write(self, scene: Scene) -> None:
        for obj in filter(objects.is_local, self.carriers(scene)):
            own, modifier = effect(obj).water, objects.find_modifier(obj, TRAITS[self.kind].role)
            if modifier and own.basin:
                objects.set_inputs(modifier, Vessel=own.vessel_field)
            if modifier and own.vessel_field:
                if not fields.is_locked(own.vessel_field):  # an old bake keeps its own
                    blocks.give_material(modifier, "Liquid", liquid_material)
                    blocks.give_material(modifier, "Inside", inside_material)
                worn = objects.first_material(obj)
                is_ours = bool(worn and worn.get(ROLE) in ROLES)
                dyed = float(own.liquid != "WATER")
                objects.set_inputs(modifier, Has_Our_Look=float(is_ours), Dyed=dyed)

    def colliders_of(self, scene: Scene, obj: Object) -> list[Collection | None]:
        roofs = (effect(each).snow.colliders for each in water.rains(scene))
        return [effect(obj).water.colliders, *roofs] if self.is_on(obj) else []

    def before_frame(self, scene: Scene) -> None:
        """Its mesh is evaluated again once this frame's contents are known, so it starts bare."""
        for obj in self.carriers(scene):
            run, field = runs.run_of(scene, self, obj, timing.frame(scene) - 1), self.holder(obj)
            is_live = field and objects.is_writable(field) and not fields.is_locked(field)
            if field and run and run.state.is_busy and is_live:
                fields.show(scene, field, PENDING, NO_NUMBERS)

    def solver_inputs(self, scene: Scene) -> object:
        found, vessels = members_of(scene), self.stepped(scene)
        if not (vessels and found[Kind.FLOATER]):
            return None
        carried = (o for each in vessels for o in objects.ancestors(each))
        keyed = [obj for obj in carried if not animation.is_simulated(obj)]
        acting = [*found[Kind.JET], *water.rains(scene), *filter(motion.may_move, keyed)]
        return dependencies.digest_of(acting)

    def impacts(self, scene: Scene, since: float, until: float) -> list[Array]:
        frame = round(until * units.frame_rate(scene))
        found = (runs.run_of(scene, self, obj, frame) for obj in self.carriers(scene))
        return [run.state.landed[frame] for run in found if run and frame in run.state.landed]

    def check_bake(self, scene: Scene) -> None:
        for obj in runs.live(scene, self):
            objects.require_local(obj)

    def must_be_evaluated(self, scene: Scene) -> list[Object]:
        moving = filter(motion.may_move, runs.live(scene, self))
        return [obj for obj in moving if not (obj.hide_render or animation.pose_at(obj, 0))]

    def sources(self, scene: Scene, reader: Reader) -> dict[Object, list[Object]]:
        """Its frames hold its liquid, so the colour of any but plain water is not live."""
        found, vessels = members_of(scene), self.stepped(scene)
        if vessels:
            reader.add(sorted(_liquids(scene, filter(_may_show_its_own, vessels))))
        feeding = [*found[Kind.JET], *found[Kind.WATER], *found[Kind.SNOW], *found[Kind.WETNESS]]
        return dict.fromkeys(vessels, feeding)

    def reach(self, scene: Scene, obj: Object) -> Array:
        run = runs.run_of(scene, self, obj, timing.frame(scene))
        corners = run.state.reached if run else np.empty((0, 3))
        sky = np.outer([-1, 1], [shelter.SKY] * 3) * [[1, 1, 0], [1, 1, 1]]
        return corners + sky if len(corners) and water.rains(scene) else corners

    def advise(self, scene: Scene, obj: Object) -> list[Advice]:
        container = water.container_of(obj)
        if not (container and water.pours(obj)):
            return []
        if not is_regular(np.array(obj.matrix_world, float)):
            return [
                Advice(f'"{container.name}" has no size, so nothing shows of its liquid', "", "")
            ]
        contents, is_first = (
            water.contents_of(scene, obj),
            timing.frame(scene) <= timing.start(scene),
        )
        if is_first and contents is not None and effect(obj).water.level and not contents["volume"]:
            return [Advice(f'"{container.name}" starts upside down, so it is empty', "", "")]
        return []

    def meant_by(self, selected: Object) -> list[Object]:
        return []

    def remove(self, scene: Scene, carriers: list[Object]) -> list[Object]:
        return []

    def _may_change(self, scene: Scene, obj: Object) -> bool:
        found, vessels = members_of(scene), self.stepped(scene)
        is_fed = found[Kind.JET] or water.rains(scene) or any(map(water.flows, found[Kind.WATER]))
        has_a_drain = any(effect(each).water.drain or each.animation_data for each in vessels)
        is_moved = following.may_have_moved(scene, effect(obj).water.colliders)
        return bool(is_fed or has_a_drain or is_moved or any(map(motion.may_move, vessels)))


def _settings(obj: Object) -> object:
    own, lining = effect(obj).water, effect(obj).water.basin
    level = water.pours(obj) and own.level
    keys = animation.curves_digest(animation.curves_under(obj, "waterworks.water.drain"))
    drain = "waterworks.water.drain" in animation.animated_paths(obj) or own.drain
    return obj.session_uid, lining and lining.session_uid, level, drain, str(keys)


def _may_show_its_own(obj: Object) -> bool:
    """Whether its frames may show its liquid. Water that stands still has the live material."""
    own = effect(obj).water
    return own.liquid != "WATER" or own.drain > 0 or motion.may_move(obj)


def _liquids(scene: Scene, vessels: Iterable[Object]) -> list[tuple[float, ...]]:
    """Of the jets and those vessels."""
    poured = (effect(obj).jet for obj in members_of(scene)[Kind.JET])
    liquids = (*map(liquid_of, poured), *(liquid_of(effect(obj).water) for obj in vessels))
    return [tuple(each.round(4).tolist()) for each in liquids if each.any()]
