"""One step of the rigid body solver, as the effects that offer it forces see it."""

from dataclasses import dataclass, field
from typing import NamedTuple

from bpy.types import Depsgraph, Object

from ...physics.arrays import Array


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
