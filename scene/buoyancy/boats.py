"""Keeps the water's surface out of open boats."""

from typing import Any

import numpy as np

from ... import compat
from ...nodes.keep_out import keep_out_group
from ...properties.effects import Kind
from .. import blocks, objects
from ..roster import roster
from . import hulls, parts

_ROLE = "Waterworks Keep Out"
_EDGES_ACROSS = 25  # of a boat's beam, where the surface meets its hull


def repair(scene: Any) -> None:
    members = roster(scene)
    shapes = {obj: hulls.shape_of(obj) for obj in members[Kind.FLOATER]}
    boats = {obj: s.hull for obj, s in shapes.items() if s and s.hull.hold is not None}
    for water in filter(objects.is_local, members[Kind.WATER]):
        if not boats or water.rigid_body:  # the solver would wait for a mesh that waits for it
            remove(water)
            continue
        modifier = objects.find_modifier(water, _ROLE) or objects.add_modifier(
            water, keep_out_group()
        )
        if "Boats" not in compat.input_names(modifier):  # the user has edited the nodes
            continue
        listed = compat.modifier_input(modifier, "Boats")
        if listed and (objects.is_shared(listed) or not objects.is_local(listed)):
            listed = None  # that of the water that this one was copied from
        beam = min(np.median(np.ptp(hull.bulk, axis=0)) for hull in boats.values())
        whole = [each for boat in boats for each in (boat, *parts.of(scene, boat))]
        objects.set_inputs(
            modifier, Boats=objects.helper_collection(listed, ".Waterworks Boats", whole),
            Edge=float(beam / _EDGES_ACROSS / (abs(water.matrix_world.median_scale) or 1)),
        )  # fmt: skip


def remove(water: Any) -> None:
    modifier = objects.find_modifier(water, _ROLE)
    if modifier:
        objects.remove_modifier(water, modifier)
        blocks.purge_unused()
