"""Tells the water's nodes of the bodies on it, above all to keep its surface out of boats."""

from typing import cast

import numpy as np
from bpy.types import NodesModifier, Object, Scene

from ... import compat
from ...nodes.water.keep_out import keep_out_group
from ...physics.buoyancy.hull import Hull
from ...properties.effects import is_baked, shot
from ...properties.kinds import TRAITS, Kind
from .. import water
from ..access import blocks, objects, visibility
from ..access.members import members_of
from . import hulls, insides, parts

_MOST_BODIES, _CELLS_UNDER_BODIES = 32, 30_000  # on an ocean
_EDGES_ACROSS = 25  # of a boat's beam, where the surface meets its hull


def repair(scene: Scene) -> None:
    found = members_of(scene)
    insides.note_repair(scene)
    shapes = {obj: hulls.shape_of(obj) for obj in found[Kind.FLOATER]}
    floating = {obj: shape.hull for obj, shape in shapes.items() if shape}
    for surface in filter(objects.is_local, found[Kind.WATER]):
        _list_bodies(surface, floating)
        modifier = objects.find_modifier(surface, water.KEEP_OUT)
        boats = _boats_on(scene, surface, modifier)
        # As a rigid body, the solver would wait for a mesh that waits for it.
        if boats and not surface.rigid_body:
            modifier = modifier or objects.add_modifier(surface, keep_out_group())
            _list_boats(scene, modifier, boats)
            # The cut takes time, and viewports seldom look into a hull that has no room modelled.
            is_seen = any(map(insides.has_room, boats.values())) or shot(scene).show_geometry
            objects.assign(modifier, "show_viewport", is_seen and not water.is_drawn(surface))
        elif modifier:
            objects.remove_modifier(surface, modifier)
            blocks.purge_unused()


def open_boats(scene: Scene, surface: Object) -> list[Object]:
    """The boats whose inside shows, and which shaders must keep the water out of."""
    modifier = objects.find_modifier(surface, water.KEEP_OUT)
    boats = _boats_on(scene, surface, modifier) if modifier else {}
    return [obj for obj, hull in boats.items() if insides.has_room(hull)]


def _boats_on(scene: Scene, surface: Object, modifier: NodesModifier | None) -> dict[Object, Hull]:
    """A bake keeps those that it was made with."""
    boats = insides.floating_boats(scene) | insides.keyed_boats(scene, surface)
    if not is_baked(scene):
        return {obj: hull for obj, hull in boats.items() if visibility.may_render(obj)}
    has_list = modifier and "Boats" in compat.input_names(modifier)
    listed = compat.modifier_input(modifier, "Boats") if modifier and has_list else None
    return {o: hull for o, hull in boats.items() if listed and o in listed.objects[:]}


def _list_bodies(surface: Object, bodies: dict[Object, Hull]) -> None:
    """An ocean's mesh is finer round these, so that what they float on shows from any distance."""
    modifier = objects.find_modifier(surface, TRAITS[Kind.WATER].role)
    if modifier is None or "Bodies" not in compat.input_names(modifier):
        return
    plans = {obj: np.sort(np.ptp(hull.bulk, axis=0))[1:].prod() for obj, hull in bodies.items()}
    largest = (
        [] if surface.rigid_body else sorted(plans, key=lambda obj: -plans[obj])[:_MOST_BODIES]
    )
    listed = objects.own_collection(modifier, "Bodies")
    collection = (
        objects.helper_collection(listed, ".Waterworks Bodies", largest) if largest else None
    )
    cell = np.sqrt(sum(plans[obj] for obj in largest) / _CELLS_UNDER_BODIES)
    objects.set_inputs(modifier, Bodies=collection, Body_Cell=float(cell))
    if listed and not collection:
        blocks.purge_unused()


def _list_boats(scene: Scene, modifier: NodesModifier, boats: dict[Object, Hull]) -> None:
    if "Boats" not in compat.input_names(modifier):  # the user has edited the nodes
        return
    listed, by_body = objects.own_collection(modifier, "Boats"), parts.by_body(scene)
    whole = [each for boat in boats for each in (boat, *by_body.get(boat, ()))]
    beam = min(np.median(np.ptp(hull.bulk, axis=0)) for hull in boats.values())
    scale = abs(cast(Object, modifier.id_data).matrix_world.median_scale) or 1
    collection = objects.helper_collection(listed, ".Waterworks Boats", whole)
    objects.set_inputs(modifier, Boats=collection, Edge=float(beam / _EDGES_ACROSS / scale))
