"""Tells the water's nodes of the bodies on it, above all to keep its surface out of open boats."""

from typing import cast

import numpy as np
from bpy.types import Collection, NodesModifier, Object, Scene

from ... import compat
from ...nodes.keep_out import keep_out_group
from ...physics.buoyancy.hull import Hull
from ...properties.effects import effect
from ...properties.kinds import TRAITS, Kind
from .. import water
from ..access import blocks, objects
from ..access.members import members_of
from . import bilges, hulls, parts

_MOST_BODIES, _CELLS_UNDER_BODIES = 32, 30_000  # on an ocean
_EDGES_ACROSS = 25  # of a boat's beam, where the surface meets its hull


def repair(scene: Scene) -> bool:
    """Returns whether it has deleted a helper."""
    found = members_of(scene)
    shapes = {obj: hulls.shape_of(obj) for obj in found[Kind.FLOATER]}
    boats = {obj: s.hull for obj, s in shapes.items() if s and s.hull.hold is not None}
    may_flood = any(effect(obj).floater.floods for obj in boats)
    for surface in filter(objects.is_local, found[Kind.WATER]):
        _list_bodies(surface, {obj: shape.hull for obj, shape in shapes.items() if shape})
        modifier = objects.find_modifier(surface, water.KEEP_OUT)
        # As a rigid body, the solver would wait for a mesh that waits for it.
        if boats and not surface.rigid_body:
            modifier = modifier or objects.add_modifier(surface, keep_out_group())
            _list_boats(scene, modifier, boats)
            bilges.fit(modifier, may_flood)
        elif modifier:
            objects.remove_modifier(surface, modifier)
            blocks.purge_unused()
    return bilges.sweep(scene)


def _list_bodies(surface: Object, bodies: dict[Object, Hull]) -> None:
    """An ocean's mesh is finer round these, so that what they float on shows from any distance."""
    modifier = objects.find_modifier(surface, TRAITS[Kind.WATER].role)
    if modifier is None or "Bodies" not in compat.input_names(modifier):
        return
    plans = {obj: np.sort(np.ptp(hull.bulk, axis=0))[1:].prod() for obj, hull in bodies.items()}
    largest = (
        [] if surface.rigid_body else sorted(plans, key=lambda obj: -plans[obj])[:_MOST_BODIES]
    )
    listed = _own_collection(modifier, "Bodies")
    collection = (
        objects.helper_collection(listed, ".Waterworks Bodies", largest) if largest else None
    )
    cell = np.sqrt(sum(plans[obj] for obj in largest) / _CELLS_UNDER_BODIES)
    objects.set_inputs(modifier, Bodies=collection, Body_Cell=float(cell))
    if listed and not collection:
        blocks.purge_unused()


def _own_collection(modifier: NodesModifier, name: str) -> Collection | None:
    """A copy of a water starts out with that of the first."""
    listed = compat.modifier_input(modifier, name)
    return listed if listed and objects.is_local(listed) and not objects.is_shared(listed) else None


def _list_boats(scene: Scene, modifier: NodesModifier, boats: dict[Object, Hull]) -> None:
    if "Boats" not in compat.input_names(modifier):  # the user has edited the nodes
        return
    listed, by_body = _own_collection(modifier, "Boats"), parts.by_body(scene)
    whole = [each for boat in boats for each in (boat, *by_body.get(boat, ()))]
    beam = min(np.median(np.ptp(hull.bulk, axis=0)) for hull in boats.values())
    scale = abs(cast(Object, modifier.id_data).matrix_world.median_scale) or 1
    collection = objects.helper_collection(listed, ".Waterworks Boats", whole)
    objects.set_inputs(modifier, Boats=collection, Edge=float(beam / _EDGES_ACROSS / scale))
