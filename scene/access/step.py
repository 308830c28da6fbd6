"""Effects that put forces on rigid bodies, and one step of the solver as they see it."""

from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple

from bpy.types import Depsgraph, Object, Scene

from ...physics.arrays import Array
from ...physics.impacts import Impacts
from .effect import Effect


class Poses(NamedTuple):
    position: Array  # (n, 3)
    rotation: Array  # (n, 3, 3)


@dataclass(frozen=True)
class Step:
    depsgraph: Depsgraph | None
    bodies: list[Object]  # it stays the same list until an edit, or a new run
    start: Poses  # at the last frame
    mass: Array  # (n,) as the solver has it
    is_first: bool  # of a run
    is_from_rest: bool  # also when bodies have come or gone in mid-run
    load: Array  # (n, 6) for effects to add to: force in world axes, torque in each body's
    # By `session_uid`, what a body felt at the last frame, as `HullBatch.add_ripples` takes it.
    ripples: dict[int, Array] = field(default_factory=dict)


class PushingEffect(Effect):
    is_in_solver: ClassVar[bool] = False  # its carriers are rigid bodies that it has set up

    def pushed(self, scene: Scene) -> list[Object]:
        """The rigid bodies that it may offer a force for."""
        return []

    def solver_inputs(self, scene: Scene) -> object:
        """Changes whenever the solver's cache no longer follows from this effect."""
        return None

    def push(self, scene: Scene, step: Step, impacts: Impacts) -> None:
        """Adds to `step.load`, which holds what the effects before it in the table offered."""

    def observe(self, scene: Scene, reached: Poses) -> None:
        """Is told where the solver has put the bodies in that step."""

    def borrowed(self, scene: Scene, removed: list[Object]) -> list[Object]:
        """Rigid bodies that it has set up, which carry no effect and go with those removed."""
        return []

    def give_back(self, scene: Scene, borrowed: list[Object]) -> None:
        """Leaves those bodies as it found them."""

    def tidy(self, scene: Scene) -> None:
        """Deletes what it has left in the solver of a scene that now has no effect at all."""
