"""Keeps the water's surface out of open boats."""

from typing import Any

import numpy as np

from ... import compat
from ...nodes.keep_out import keep_out_group
from ...properties.effects import Kind
from .. import objects
from ..roster import roster
from . import hulls

_ROLE = "Waterworks Keep Out"
_EDGES_ACROSS = 25  # of a boat's beam, where the surface meets its hull


def repair(scene: Any) -> None:
    members = roster(scene)
    shapes = {obj: hulls.shape_of(obj) for obj in members[Kind.FLOATER]}
    boats = {obj: s.hull for obj, s in shapes.items() if s and s.hull.hold is not None}
    for water in filter(objects.is_local, members[Kind.WATER]):
        if not boats:
            remove(water)
            continue
        modifier = objects.find_modifier(water, _ROLE) or objects.add_modifier(
            water, keep_out_group()
        )
        listed = compat.modifier_input(modifier, "Boats")
        beam = min(np.median(np.ptp(hull.bounds, axis=0)) for hull in boats.values())
        objects.set_inputs(
            modifier, Boats=objects.helper_collection(listed, ".Waterworks Boats", boats),
            Edge=float(beam / _EDGES_ACROSS / (abs(water.matrix_world.median_scale) or 1)),
        )  # fmt: skip


def remove(water: Any) -> None:
    modifier = objects.find_modifier(water, _ROLE)
    if modifier:
        water.modifiers.remove(modifier)
        objects.purge_unused()
