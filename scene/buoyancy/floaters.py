"""Makes meshes float, and keeps their rigid bodies in step with their settings."""

import math
from typing import Any

import bpy
import numpy as np

from ...physics.buoyancy.hull import MAX_RESOLUTION
from ...physics.errors import Refusal
from ...properties.buoyancy import DEFAULT_RESOLUTION
from ...properties.effects import Kind, effect, kind_of, mark
from .. import animation, links, objects
from ..roster import rescan, roster
from . import hulls, origins, solver

_MARGIN = 0.002  # of a body's size. Blender's default of 4 cm would dwarf a cork
_SIMPLE = 500  # triangles, up to which mesh collisions are quick


def make_float(
    context: Any, selected: list[Any], density: float, mass: float, keep_origin: bool
) -> None:
    """Checks every object before it changes any."""
    scene, depsgraph = context.scene, context.evaluated_depsgraph_get()
    if not (math.isfinite(density) and math.isfinite(mass)):
        raise Refusal("The density and the mass must be numbers")
    ups = hulls.upward_axes(selected)
    shapes = {obj: _checked_shape(obj, depsgraph, ups[obj]) for obj in selected}

    if mirrored := list(filter(origins.unmirror, selected)):
        depsgraph = context.evaluated_depsgraph_get()
        ups |= hulls.upward_axes(mirrored)
        shapes |= {obj: _checked_shape(obj, depsgraph, ups[obj]) for obj in mirrored}

    world = solver.ensure_world(scene)
    for obj, shape in shapes.items():
        is_new = obj.rigid_body is None
        if obj.name not in world.collection.all_objects:
            world.collection.objects.link(obj)
        mark(obj, Kind.FLOATER)
        floater = effect(obj).floater
        floater.up = ups[obj]
        floater.owns_rigid_body |= is_new
        floater.applied_mass = obj.rigid_body.mass
        floater.density, floater.mass, floater.keep_origin = density, mass, keep_origin
        _set_up_body(obj.rigid_body, shape, is_new)

    shifts = {} if keep_origin else origins.move_to_centroids(context, shapes)
    depsgraph = context.evaluated_depsgraph_get()
    for obj, shape in shapes.items():
        hulls.adopt_shifted(obj, depsgraph, shape, shifts.get(obj, np.zeros(3)))
    _prepare_cargo(scene, selected)


def unmake_float(scene: Any, floaters: list[Any]) -> None:
    """A rigid body that the user made stays."""
    for obj in floaters:
        if obj.rigid_body and effect(obj).floater.owns_rigid_body:
            with objects.in_context(scene=scene, object=obj, active_object=obj):
                bpy.ops.rigidbody.object_remove()


def join_world(scene: Any) -> bool:
    """A floater that was appended or pasted has its rigid body, but is in no world."""
    floaters = [obj for obj in roster(scene)[Kind.FLOATER] if obj.rigid_body]
    if not floaters:
        return False
    collection = solver.ensure_world(scene).collection
    strays = set(floaters) - set(collection.all_objects)
    for obj in strays:
        links.add(collection, obj)
    return bool(strays)


def check_resolution(obj: Any) -> None:
    """Puts back the last resolution in place of one that would take minutes and gigabytes."""
    floater = effect(obj).floater
    asked = floater.resolution
    if asked > MAX_RESOLUTION:
        floater.resolution = floater.accepted_resolution
        raise Refusal(
            f'"{obj.name}" keeps its resolution of {floater.resolution}, '
            f"as {asked:,} is past the limit of {MAX_RESOLUTION}"
        )
    objects.assign(floater, "accepted_resolution", asked)


def sync_mass(obj: Any) -> None:
    """A mass typed into Blender's own rigid body panel is taken over as the floater's."""
    floater, body, shape = effect(obj).floater, obj.rigid_body, hulls.shape_of(obj)
    if body is None or shape is None or not objects.is_local(obj):
        return
    if any(p.endswith((".mass", "floater.density")) for p in animation.animated_paths(obj)):
        return  # the simulation hands the solver each frame's mass
    if body.mass != floater.applied_mass:
        floater.mass = floater.applied_mass = body.mass
    mass = max(hulls.mass_of(obj, shape), solver.LIGHTEST)
    if not math.isclose(mass, body.mass, rel_tol=1e-6):
        floater.applied_mass = body.mass = mass


def _checked_shape(obj: Any, depsgraph: Any, up: int) -> hulls.Shape:
    if obj.type != "MESH":
        raise Refusal(f'"{obj.name}" is a {obj.type.lower()}, and only a mesh can float')
    objects.require_local(obj)
    if kind_of(obj) not in (Kind.NONE, Kind.FLOATER):
        raise Refusal(f'"{obj.name}" is {kind_of(obj).lower()}, so it cannot float')
    is_floater = kind_of(obj) == Kind.FLOATER
    resolution = effect(obj).floater.resolution if is_floater else DEFAULT_RESOLUTION
    return hulls.measure(obj, depsgraph, resolution, up)


def _prepare_cargo(scene: Any, added: list[Any]) -> None:
    """In Blender's solver a convex shape creeps across a mesh's floor, where a mesh lies still."""
    shapes = {obj: s for obj in rescan(scene)[Kind.FLOATER] if (s := hulls.shape_of(obj))}
    boats = [obj for obj, shape in shapes.items() if shape.hull.hold is not None]
    room = max((shapes[boat].hull.displacement for boat in boats), default=0)
    for obj in shapes if set(boats) & set(added) else added:
        shape, body = shapes[obj], obj.rigid_body
        fits = shape.hull.displacement < room / 2 and len(shape.geometry.triangles) <= _SIMPLE
        is_ours = body and effect(obj).floater.owns_rigid_body and objects.is_local(obj)
        if fits and is_ours and body.collision_shape == "CONVEX_HULL":
            body.collision_shape = "MESH"


def _set_up_body(body: Any, shape: hulls.Shape, is_new: bool) -> None:
    body.type, body.mesh_source = "ACTIVE", "FINAL"
    body.use_deactivation = False  # a sleeping body ignores its motors
    if is_new:
        body.collision_shape = "CONVEX_HULL" if shape.hull.hold is None else "MESH"
        body.use_margin = True
        body.collision_margin = min(_MARGIN * np.ptp(shape.hull.bounds, axis=0).max(), 0.04)
        body.linear_damping = 0  # Blender's damping drags against the world, and not the water
