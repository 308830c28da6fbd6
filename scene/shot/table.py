"""The effects, in the order in which each stage runs them, and what they add up to."""

from collections.abc import Iterator

from bpy.types import Collection, Object, Scene

from ...physics import impacts
from ...physics.arrays import Array
from ...properties.effects import kinds_of
from ..access import animation
from ..access.effect import Effect
from ..access.step import PushingEffect
from ..access.tabled import TabledEffect
from ..buoyancy.effect import FloaterEffect
from ..buoyancy.floods import FloodEffect
from ..cache.runs import Stepped
from ..cache.stepped import SteppedEffect
from ..coast.effect import CoastEffect
from ..flow.effect import FLOW
from ..flow.source_effects import ReleaseEffect, RiverEffect, SpringEffect
from ..jet.effect import JETS
from ..ripples.effect import RipplesEffect
from ..vessels.effect import VesselEffect
from ..water.effect import WaterEffect
from ..weather.effect import CoverEffect, SnowEffect
from ..wetness.effect import WetnessEffect

# Floating bodies come after all that pushes them, as a push acts on their added mass too.
EFFECTS: tuple[Effect, ...] = (
    VesselEffect(),
    JETS,
    WaterEffect(),
    CoastEffect(),
    SpringEffect(),
    RiverEffect(),
    ReleaseEffect(),
    FLOW,
    RipplesEffect(),
    FloaterEffect(),
    FloodEffect(),
    SnowEffect(),
    CoverEffect(),
    WetnessEffect(),
)


def stepped() -> list[Stepped]:
    return [each for each in EFFECTS if isinstance(each, SteppedEffect)]


def pushing() -> list[PushingEffect]:
    return [each for each in EFFECTS if isinstance(each, PushingEffect)]


def tabled() -> list[TabledEffect]:
    return [each for each in EFFECTS if isinstance(each, TabledEffect)]


def holders(scene: Scene) -> list[tuple[Stepped, Object]]:
    """Each stepped effect with each of its carriers, whether or not it is switched on."""
    return [(each, obj) for each in stepped() for obj in each.carriers(scene)]


def carried_by(obj: Object) -> list[Effect]:
    kinds = kinds_of(obj)
    return [each for each in EFFECTS if each.kind in kinds]


def carriers(scene: Scene) -> Iterator[tuple[Effect, Object]]:
    return ((each, obj) for each in EFFECTS for obj in each.carriers(scene))


def carrier_of(obj: Object) -> Object:
    """The object whose effect it stands for, or else itself."""
    return next((carrier for each in EFFECTS for carrier in each.meant_by(obj)), obj)


def colliders(scene: Scene) -> set[Collection | None]:
    return {
        collection for each, obj in carriers(scene) for collection in each.colliders_of(scene, obj)
    }


def impacts_between(scene: Scene, since: float, until: float) -> Array:
    return impacts.join(batch for each in EFFECTS for batch in each.impacts(scene, since, until))


def rigged_bodies(scene: Scene) -> list[Object]:
    """Those that any effect may offer a force for."""
    if not (scene.rigidbody_world and scene.rigidbody_world.collection):
        return []
    pushed = dict.fromkeys(obj for each in reversed(pushing()) for obj in each.pushed(scene))
    return list(filter(animation.is_simulated, pushed))


def solver_inputs(scene: Scene) -> object:
    return [each.solver_inputs(scene) for each in pushing()]
