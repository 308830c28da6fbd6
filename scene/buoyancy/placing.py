"""How bodies start: whether they will stay upright and clear of each other, and making them so."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from bpy.types import Context, Object, Scene
from mathutils import Matrix, Vector

from ...physics.arrays import Array, unit
from ...physics.buoyancy import statics
from ...physics.buoyancy.hull_batch import HullBatch, displace, immerse
from ...physics.errors import Refusal, quoted
from ...properties.effects import carries, effect, kind_of
from ...properties.kinds import HELPERS, Kind
from .. import rig, water
from ..access import animation, objects
from ..access.effect import Advice
from ..access.members import members_of
from ..access.meshes import read_geometry
from ..access.narrow import scene_of, some
from ..access.state import Change, Part
from . import floaters, hulls, overlaps, parts, steering
from .overlaps import Placed

_UPRIGHT = np.cos(np.radians(15))  # a body placed at more of a tilt is meant to tumble
_BARELY_WET = 1e-3  # share of its displacement
_ESCAPE_DIRECTIONS = [(0, 0, 1), *((x, y, 0) for x, y in product((0, 1, -1), repeat=2) if x or y)]


@dataclass(frozen=True)
class Balance:
    mass: float
    lever: Array  # (3,) from the centroid to the centre of mass, in the world's axes


@dataclass(frozen=True)
class Outlook:
    will_capsize: bool
    starts_inside: list[Object]


_outlooks: Part[dict[int, Outlook]] = Part(lambda _: {}, Change.EDIT)  # by body


def advise_on_start(scene: Scene, obj: Object) -> list[Advice]:
    """Advice on what will go wrong with a body as soon as it plays."""
    if hanging := parts.rigid_bodies_under(scene, [obj]):
        names = quoted(each.name for each in hanging)
        text = f'Blender cannot move "{obj.name}" while rigid bodies hang under it: {names}'
        return [Advice(text, "waterworks.make_one_body", "Make One Body")]
    outlook, found = _outlook(scene, obj), []
    if outlook.starts_inside:
        names = quoted(each.name for each in outlook.starts_inside)
        text = f'"{obj.name}" starts inside {names}, and will be thrown out'
        can_join = any(map(animation.is_simulated, outlook.starts_inside))
        other = "waterworks.make_one_body" if can_join else ""
        found.append(Advice(text, "waterworks.move_apart", "Move Apart", other_operator=other))
    if outlook.will_capsize:
        text = f'"{obj.name}" will capsize, as it is not stable this way up'
        found.append(Advice(text, "waterworks.float_as_placed", "Float As Placed"))
    return found


def float_as_placed(context: Context, planned: floaters.Plan) -> dict[Object, str]:
    """Makes bodies float with the mass and ballast that hold their poses, through `make_float`."""
    scene = scene_of(context)
    balances = {obj: _balance(scene, obj, shape) for obj, shape in planned.shapes.items()}
    kept = floaters.make_float(context, planned, {})
    for obj, balance in balances.items():
        floater, shape = effect(obj).floater, some(hulls.shape_of(obj))
        floater.mass = balance.mass
        centre = shape.hull.centroid + balance.lever @ rig.split_poses([obj.matrix_world])[1][0]
        floater.ballast = hulls.ballast_for(obj, shape, centre).tolist()
    return kept


def move_apart(scene: Scene, obj: Object) -> None:
    """Frees a body from what it starts inside, moving the smaller of each pair up or aside."""
    for other in _starts_inside(scene, obj):
        free = [o for o in (obj, other) if carries(o, Kind.FLOATER) and not animation.sets_pose(o)]
        if not free:
            raise Refusal(f'"{obj.name}" has keys or constraints that set its pose. Move those')
        mover = min(free, key=lambda each: _placed(scene, each).size)
        objects.require_local(mover)
        if _starts_inside(scene, mover):
            axes = animation.parent_pose(mover).inverted_safe().to_3x3()
            mover.location += axes @ Vector(_shift_to_free(scene, mover).tolist())


def tangled_with(scene: Scene, obj: Object) -> list[Object]:
    """The simulated bodies that a body starts inside, and the rigid bodies that hang under it."""
    inside = (other for other in _starts_inside(scene, obj) if animation.is_simulated(other))
    return [*inside, *parts.rigid_bodies_under(scene, [obj])]


def meets_scenery(scene: Scene, obj: Object, pose: Matrix) -> bool:
    """Whether a body in `pose` would cut into a rigid body that the solver does not move."""
    own = Placed(some(hulls.shape_of(obj)).geometry, np.array(pose, float))
    others = _obstacles(scene, obj, own.bounds).items()
    return any(not animation.is_simulated(o) and overlaps.cut_into(own, each) for o, each in others)


def _balance(scene: Scene, obj: Object, shape: hulls.Shape) -> Balance:
    hull, (position, rotation) = shape.hull, rig.split_poses([obj.matrix_world])
    batch = HullBatch([hull])
    flow = batch.sample(water.calm_surfaces(scene), position, rotation)
    immersion = immerse(batch, flow.height, position, rotation)
    mass = float(displace(batch, immersion, flow.density).mass[0])
    density = _water_density(scene)
    if mass < _BARELY_WET * density * hull.displacement:
        mass = hulls.mass_of(obj, shape) if carries(obj, Kind.FLOATER) else np.inf
        if mass >= density * hull.displacement:
            raise Refusal(f'"{obj.name}" is not in any water. Lower it to its waterline first')
        batch, flow, position = statics.afloat(hull, mass, density, rotation)  # it keeps its mass
    centre = statics.steady_centre(batch, flow, hull.centroid @ rotation[0, 2], position, rotation)
    return Balance(mass, rotation[0] @ (centre - hull.centroid))


def _outlook(scene: Scene, obj: Object) -> Outlook:
    known = _outlooks.of(scene)
    if obj.session_uid not in known:
        is_free = bool(hulls.shape_of(obj)) and not some(obj.rigid_body).kinematic
        inside = _starts_inside(scene, obj) if is_free else []
        known[obj.session_uid] = Outlook(is_free and _will_capsize(scene, obj), inside)
    return known[obj.session_uid]


def _water_density(scene: Scene) -> float:
    return max((effect(obj).water.density for obj in members_of(scene)[Kind.WATER]), default=1000.0)


def _will_capsize(scene: Scene, obj: Object) -> bool:
    shape, (rotation,) = hulls.shape_of(obj), rig.split_poses([rig.start_pose(scene, obj)])[1]
    if shape is None or abs(rotation[2]).max() < _UPRIGHT:
        return False
    is_a_boat = shape.hull.room or steering.is_boat(obj) or parts.of(scene, obj)
    if not (is_a_boat or statics.has_a_right_way_up(shape.mirrored_axes, rotation[2])):
        return False
    mass, centre = hulls.mass_of(obj, shape), hulls.centre_of_mass(obj, shape)
    return statics.will_capsize(shape.hull, mass, centre, _water_density(scene), rotation)


def _placed(scene: Scene, obj: Object) -> Placed:
    shape = hulls.shape_of(obj) if carries(obj, Kind.FLOATER) else None
    depsgraph = objects.view_layer_of(scene).depsgraph
    geometry = shape.geometry if shape else read_geometry(obj.evaluated_get(depsgraph))
    return Placed(geometry, np.array(rig.start_pose(scene, obj), float))


def _obstacles(scene: Scene, obj: Object, around: Array) -> dict[Object, Placed]:
    """The rigid bodies that `obj` can collide with, and that may reach the box `around` (2, 3)."""
    world = scene.rigidbody_world
    if not (world and world.collection and obj.rigid_body):
        return {}
    constraints = world.constraints.all_objects if world.constraints else ()
    joints = (each.rigid_body_constraint for each in constraints)
    ends = [{j.object1, j.object2} for j in joints if j and j.disable_collisions and j.enabled]
    layers, found = np.array(obj.rigid_body.collision_collections), {}
    for other in world.collection.all_objects:
        body = other.rigid_body if other.type == "MESH" and kind_of(other) not in HELPERS else None
        if body is None or other == obj or {obj, other} in ends:
            continue
        if (layers & body.collision_collections).any() and _may_reach(scene, other, around):
            placed = _placed(scene, other)
            if len(placed.geometry.triangles) and np.isfinite(placed.bounds).all():
                found[other] = placed
    return found


def _may_reach(scene: Scene, obj: Object, box: Array) -> bool:
    """A quick test of whether an object may reach `box`. A floater always may, by its parts."""
    corner = abs(np.array(obj.bound_box) * obj.matrix_world.to_scale()).max(axis=0)
    place = np.array(rig.start_pose(scene, obj).translation, float)
    gap = abs(place - place.clip(*box)).max()
    return carries(obj, Kind.FLOATER) or bool(gap <= np.linalg.norm(corner))


def _starts_inside(scene: Scene, obj: Object) -> list[Object]:
    own = _placed(scene, obj)
    others = _obstacles(scene, obj, own.bounds)
    return [other for other, placed in others.items() if overlaps.cut_into(own, placed)]


def _shift_to_free(scene: Scene, obj: Object) -> Array:
    own = _placed(scene, obj)
    distances = own.size * 0.005 * 1.3 ** np.arange(32)
    others = _obstacles(scene, obj, own.bounds + distances[-1] * np.array([[-1], [1]])).values()

    def is_free(shift: Array) -> bool:
        moved = own.matrix.copy()
        moved[:3, 3] += shift
        return not any(overlaps.cut_into(Placed(own.geometry, moved), other) for other in others)

    for distance, way in product(distances, unit(np.array(_ESCAPE_DIRECTIONS, float))):
        if is_free(way * distance):
            return way * (distance + distances[0])  # so that it does not even touch
    raise Refusal(f'There is no free place near "{obj.name}"')
