"""Hands a water's nodes the level inside each flooded boat, through a Field of its own.

A frame's numbers are how many boats there are, and then those of `Boat` for each.
"""

from typing import NamedTuple

import numpy as np
from bpy.types import Object, Scene

from ... import compat
from ...physics.arrays import Array, length
from ...physics.buoyancy.flooding import Boat
from ...physics.impacts import Impacts
from ...physics.replay import Run
from ...properties.effects import effect
from ...properties.kinds import Kind
from .. import rig, water
from ..access import objects, timing
from ..access.members import members_of
from ..access.narrow import some
from ..cache import fields
from ..cache.fields import NO_NUMBERS
from ..cache.stepped import SteppedEffect
from . import floating, hulls


class _Rows(NamedTuple):
    numbers: Array
    digest: int


class FloodEffect(SteppedEffect[_Rows, None]):
    """The solver's step has already moved the water in the boats. This only shows and keeps it."""

    kind = Kind.WATER
    field_name = "flood_field"

    def is_on(self, obj: Object) -> bool:
        modifier = objects.find_modifier(obj, water.KEEP_OUT)
        return bool(modifier and "Flood Field" in compat.input_names(modifier))

    def write(self, scene: Scene) -> None:
        for obj in filter(objects.is_local, self.stepped(scene)):
            modifier = some(objects.find_modifier(obj, water.KEEP_OUT))
            objects.set_inputs(modifier, Flood_Field=self.holder(obj))

    def inputs(self, scene: Scene, obj: Object, impacts: Impacts) -> _Rows:
        rows = floating.flood_rows(scene, timing.frame(scene))
        numbers = np.append(len(rows), rows).astype(np.float32) if len(rows) else NO_NUMBERS
        return _Rows(numbers, hash(numbers.tobytes()))

    def start(self, scene: Scene, obj: Object, inputs: _Rows) -> None:
        return None

    def advance(self, scene: Scene, obj: Object, state: None, inputs: _Rows, frames: int) -> Array:
        return inputs.numbers

    def is_exact(self, scene: Scene, obj: Object, run: Run[None] | None, frame: int) -> bool:
        return True  # as far as the bodies are, which have their own advice

    def meant_by(self, selected: Object) -> list[Object]:
        return []

    def remove(self, scene: Scene, carriers: list[Object]) -> list[Object]:
        return []


def row_of(scene: Scene, surface: Object, obj: Object) -> Array:
    """The numbers of `Boat` for one boat at the frame shown. They are 0 while it is dry."""
    rows = fields.numbers_in(scene, effect(surface).water.flood_field)[1:].reshape(-1, len(Boat))
    shape = hulls.shape_of(obj)
    if not (len(rows) and shape and shape.hull.room):
        return np.zeros(len(Boat))
    (position,), (rotation,) = rig.split_poses([obj.matrix_world])
    middle = position + rotation @ shape.hull.bulk.mean(axis=0)
    return rows[np.argmin(length(rows[:, :3] - middle))]


def volume_in(scene: Scene, obj: Object) -> float:
    rows = (row_of(scene, surface, obj) for surface in members_of(scene)[Kind.WATER])
    return max((float(row[Boat.VOLUME]) for row in rows), default=0.0)
