"""Keeps the water's surface out of open boats."""

from typing import cast

import numpy as np
from bpy.types import NodesModifier, Object, Scene

from ... import compat
from ...nodes.keep_out import keep_out_group
from ...physics.buoyancy.hull import Hull
from ...properties.kinds import Kind
from .. import water
from ..access import blocks, objects
from ..access.members import members_of
from . import hulls, parts

_EDGES_ACROSS = 25  # of a boat's beam, where the surface meets its hull


def repair(scene: Scene) -> None:
    found = members_of(scene)
    shapes = {obj: hulls.shape_of(obj) for obj in found[Kind.FLOATER]}
    boats = {obj: s.hull for obj, s in shapes.items() if s and s.hull.hold is not None}
    for surface in filter(objects.is_local, found[Kind.WATER]):
        modifier = objects.find_modifier(surface, water.KEEP_OUT)
        # As a rigid body, the solver would wait for a mesh that waits for it.
        if boats and not surface.rigid_body:
            _list_boats(scene, modifier or objects.add_modifier(surface, keep_out_group()), boats)
        elif modifier:
            objects.remove_modifier(surface, modifier)
            blocks.purge_unused()


def _list_boats(scene: Scene, modifier: NodesModifier, boats: dict[Object, Hull]) -> None:
    if "Boats" not in compat.input_names(modifier):  # the user has edited the nodes
        return
    listed = compat.modifier_input(modifier, "Boats")
    if listed and (objects.is_shared(listed) or not objects.is_local(listed)):
        listed = None  # that of the water that this one was copied from
    by_body = parts.by_body(scene)
    whole = [each for boat in boats for each in (boat, *by_body.get(boat, ()))]
    beam = min(np.median(np.ptp(hull.bulk, axis=0)) for hull in boats.values())
    scale = abs(cast(Object, modifier.id_data).matrix_world.median_scale) or 1
    collection = objects.helper_collection(listed, ".Waterworks Boats", whole)
    objects.set_inputs(modifier, Boats=collection, Edge=float(beam / _EDGES_ACROSS / scale))
