"""Makes meshes float, and keeps their rigid bodies in step with their settings."""

import json
import math
from dataclasses import dataclass

import numpy as np
from bpy.types import Context, Depsgraph, Object, Scene

from ...physics.buoyancy.hull import MAX_RESOLUTION
from ...physics.errors import Refusal
from ...properties.buoyancy import DEFAULT_RESOLUTION
from ...properties.effects import carries, effect, is_baked, kind_of, mark, unmark
from ...properties.kinds import Kind, noun_for
from .. import rig
from ..access import animation, jobs, links, members, objects, state
from ..access.members import members_of
from ..access.narrow import scene_of, some
from ..access.state import Change
from . import axes, collision, grouping, hulls, origins, parts

_SIMPLE = 500  # triangles, up to which mesh collisions are quick
# What floating needs of a rigid body. A sleeping one ignores its motors.
_NEEDED = {"type": "ACTIVE", "mesh_source": "FINAL", "use_deactivation": False}
_SHAPE_SETTINGS = ("collision_shape", "use_margin", "collision_margin")


@dataclass(frozen=True)
class Plan:
    """Bodies that have passed every check of Make Float. Making a plan changes nothing."""

    bodies: list[grouping.Body]
    shapes: dict[Object, hulls.Shape]
    ups: dict[Object, int]
    assembly: parts.Assembly
    passed_over: list[Object]


def plan(context: Context, selected: list[Object], how: str) -> Plan:
    """Checks a selection, grouped by `how` as in `grouping.group`. Call it on the first frame."""
    scene, depsgraph = scene_of(context), context.evaluated_depsgraph_get()
    rig.require_no_users_bake(scene)
    chosen = grouping.candidates(scene, selected)
    bodies = grouping.group(scene, depsgraph, chosen, how)
    if not bodies:
        raise Refusal(_why_it_cannot_float(selected[0]))
    assembly = parts.Assembly(scene, {body.leader: body.members for body in bodies}, selected)
    ups = hulls.upward_axes([body.leader for body in bodies])
    shapes = {body.leader: _measure(body, depsgraph, ups[body.leader]) for body in bodies}
    used = {obj for body in bodies for obj in (body.leader, *body.members)}
    holders = {above for obj in used for above in objects.ancestors(obj)}
    rest = (obj for obj in selected if obj not in used and obj not in holders)
    others = [obj for obj in rest if holders.isdisjoint(objects.ancestors(obj))]
    return Plan(bodies, shapes, ups, assembly, others)


def make_float(
    context: Context, planned: Plan, settings: dict[str, float | bool]
) -> dict[Object, str]:
    """Carries out a plan. Returns the bodies whose origin could not be moved, with the causes."""
    scene, shapes, ups = scene_of(context), dict(planned.shapes), planned.ups
    leaders = list(shapes)
    joining = {obj for body in planned.bodies for obj in body.members}
    unmake_float(scene, [obj for obj in joining if carries(obj, Kind.FLOATER)])
    planned.assembly.carry_out()
    for body in planned.bodies:
        counted = body.parts
        for obj in (body.leader, *body.members):
            parts.set_part(obj, obj in counted)

    context.evaluated_depsgraph_get()
    followers = origins.Followers(leaders)
    if mirrored := [obj for obj in leaders if origins.unmirror(obj, followers)]:
        depsgraph = context.evaluated_depsgraph_get()
        ups = ups | hulls.upward_axes(mirrored)
        redone = (body for body in planned.bodies if body.leader in mirrored)
        shapes |= {body.leader: _measure(body, depsgraph, ups[body.leader]) for body in redone}

    simulated = rig.ensure_world(scene)
    listed, held = set(simulated.all_objects), set(simulated.objects)
    for obj, shape in shapes.items():
        is_new, was_floater = obj.rigid_body is None, carries(obj, Kind.FLOATER)
        if is_new and obj in held:  # only a new link gives it settings
            simulated.objects.unlink(obj)
        if is_new or obj not in listed:
            simulated.objects.link(obj)
        mark(obj, Kind.FLOATER)
        floater = effect(obj).floater
        floater.up, effect(obj).part.left_solver = ups[obj], False
        floater.owns_rigid_body |= is_new
        floater.markers = ""  # as a mirror may just have moved into its mesh
        floater.floods |= not was_floater and shape.hull.room is not None
        _set_up_body(obj, shape, is_new, was_floater)
        for name, value in settings.items():
            setattr(floater, name, value)

    movable = {obj: shape for obj, shape in shapes.items() if not effect(obj).floater.keep_origin}
    shifts, kept = origins.move_to_centroids(context, movable, followers)
    depsgraph = context.evaluated_depsgraph_get()
    members.find_again(scene)
    state.outdate(scene, Change.EDIT)
    by_body = parts.by_body(scene)
    for obj, shape in shapes.items():
        shift = shifts.get(obj, np.zeros(3))
        hulls.adopt_shifted(obj, by_body.get(obj, []), depsgraph, shape, shift)
    _prepare_cargo(scene, leaders)
    return kept


def unmake_float(scene: Scene, floaters: list[Object]) -> None:
    """Stops bodies floating, and restores a user's own rigid body. Call it on the first frame."""
    if not floaters:
        return
    rig.let_go(scene, floaters)
    rigid = [obj for obj in floaters if obj.rigid_body]
    for obj in rigid:
        if not effect(obj).floater.owns_rigid_body:
            _restore_body(obj)
    if ours := [obj for obj in rigid if effect(obj).floater.owns_rigid_body]:
        rig.remove_bodies(scene, ours)
    for obj in floaters:
        unmark(obj, Kind.FLOATER)
    members.find_again(scene)
    collision.repair(scene, may_rebuild=False)
    rig.outdate(scene)  # last, as Blender's removal of a body marks the cache as up to date


def join_world(scene: Scene) -> bool:
    """Adds appended or pasted floaters to the solver's world. Returns whether there were any."""
    floaters = [obj for obj in members_of(scene)[Kind.FLOATER] if obj.rigid_body]
    if not floaters:
        return False
    collection = rig.ensure_world(scene)
    strays = set(floaters) - set(collection.all_objects)
    for obj in strays:
        links.add(collection, obj)
    return bool(strays)


def unmirror(scene: Scene) -> None:
    """Moves the mirror into the mesh, for bodies that the user has mirrored since Make Float."""
    may_change = not (is_baked(scene) or jobs.is_dragging())
    for obj in filter(origins.is_mirrored, members_of(scene)[Kind.FLOATER] if may_change else ()):
        is_free = objects.is_writable(obj) and not animation.sets_pose(obj)
        if is_free and (mirror := origins.unmirror(obj, origins.Followers([obj]))):
            obj.matrix_basis = obj.matrix_basis.copy()  # two negative scales become a half turn
            axes.turn_settings(obj, np.array(mirror.to_3x3(), float))
            effect(obj).floater.markers = ""
            hulls.forget(obj)


def bring_origins_back(scene: Scene) -> None:
    for obj in [] if is_baked(scene) else members_of(scene)[Kind.FLOATER]:
        shape = hulls.shape_of(obj)
        if shape and not effect(obj).floater.keep_origin and origins.recentre(obj, shape):
            hulls.forget(obj)


def check_resolution(obj: Object) -> None:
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


def sync_mass(obj: Object) -> None:
    """Keeps a rigid body's mass that of its floater. One typed into Blender's panel wins."""
    floater, body, shape = effect(obj).floater, obj.rigid_body, hulls.shape_of(obj)
    if body is None or shape is None or not objects.is_local(obj):
        return
    if any(map(is_baked, obj.users_scene)):  # another release may measure it a little differently
        return
    if any(p.endswith((".mass", "floater.density")) for p in animation.animated_paths(obj)):
        return  # the simulation hands the solver each frame's mass
    if body.mass != floater.applied_mass:
        floater.applied_mass = floater.mass = body.mass  # setting `mass` calls this again
    mass = max(hulls.mass_of(obj, shape), rig.LIGHTEST)
    if not math.isclose(mass, body.mass, rel_tol=1e-6):
        floater.applied_mass = body.mass = mass


def _why_it_cannot_float(obj: Object) -> str:
    if obj.instance_collection:
        return (
            f'"{obj.name}" is an instance of a collection, which Blender\'s solver cannot move. '
            "Use Object > Apply > Make Instances Real first"
        )
    if kind_of(obj) != Kind.NONE:
        return f'"{obj.name}" is {noun_for(kind_of(obj))}, so it cannot float'
    return f'"{obj.name}" is {objects.a_type(obj)}, and only a mesh can float'


def _measure(body: grouping.Body, depsgraph: Depsgraph, up: int) -> hulls.Shape:
    is_floater = kind_of(body.leader) == Kind.FLOATER
    resolution = effect(body.leader).floater.resolution if is_floater else DEFAULT_RESOLUTION
    return hulls.measure(body.leader, body.parts, depsgraph, resolution, up)


def _prepare_cargo(scene: Scene, added: list[Object]) -> None:
    """Gives small new bodies the Mesh shape, as convex ones creep in a boat that has that shape."""
    room = 0.0
    for obj in members_of(scene)[Kind.FLOATER]:
        shape, body = hulls.shape_of(obj), obj.rigid_body
        if shape and body and shape.hull.hold is not None and body.collision_shape == "MESH":
            room = max(room, shape.hull.displacement)
    for obj in added:
        shape, body = some(hulls.shape_of(obj)), some(obj.rigid_body)
        fits = shape.hull.displacement < room / 2 and len(shape.geometry.triangles) <= _SIMPLE
        if fits and effect(obj).floater.owns_rigid_body and body.collision_shape == "CONVEX_HULL":
            body.collision_shape = "MESH"


def _set_up_body(obj: Object, shape: hulls.Shape, is_new: bool, was_floater: bool) -> None:
    """Sets a rigid body up to float. A shape that the user picked stays, unless it omits parts."""
    body, floater = some(obj.rigid_body), effect(obj).floater
    before = {name: getattr(body, name) for name in (*_NEEDED, *_SHAPE_SETTINGS, "mass")}
    for name, value in _NEEDED.items():
        setattr(body, name, value)
    is_default = body.collision_shape == "CONVEX_HULL" and not shape.is_convex_hull
    has_parts = len(shape.geometry.triangles) > len(shape.own.triangles)
    if is_new or is_default or has_parts:
        collision.choose(obj, shape)
    if is_new:
        body.linear_damping = 0  # Blender's damping drags against the world, and not the water
    floater.applied_mass = body.mass
    if not floater.owns_rigid_body:
        changed = {name: old for name, old in before.items() if getattr(body, name) != old}
        earlier = json.loads(floater.former_body or "{}") if was_floater else {"mass": body.mass}
        floater.former_body = json.dumps(changed | earlier)


def _restore_body(obj: Object) -> None:
    """Puts back the user's rigid body settings, but for any that they have changed since."""
    body, floater = some(obj.rigid_body), effect(obj).floater
    has_our_shape = body.collision_shape == floater.applied_shape
    for name, old in json.loads(floater.former_body or "{}").items():
        is_as_set = getattr(body, name) == _NEEDED.get(name, body.mass)
        if has_our_shape if name in _SHAPE_SETTINGS else is_as_set:
            setattr(body, name, old)
    if has_our_shape and body.collision_shape == "COMPOUND":  # the mesh became concave later
        body.collision_shape = "CONVEX_HULL"
