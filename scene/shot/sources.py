"""Follows what a bake depends on: from the effects, their colliders and the solver, to all that
those point to. An edit anywhere else cannot change the bake."""

from dataclasses import dataclass

import numpy as np
from bpy.types import ID, Mesh, Object, Scene, ViewLayer

from ... import compat
from ...physics.arrays import Array, transform
from ...properties.effects import kind_of, shot
from ...properties.kinds import HELPERS, Kind
from ..access import animation, objects, units, winds
from ..access.evaluation import Evaluation
from ..access.fingerprints import dependencies
from ..access.fingerprints.contents import Reader
from ..access.members import members_of
from ..access.meshes import read_vertices
from ..access.narrow import mesh_of
from ..access.state import Change, Memo, Part
from ..colliders import listing
from ..colliders.listing import Listing
from . import table

_bounds: Memo[Array | None] = Memo(until_edited=True)
# For a list of colliders and the corners of a reach, those that may be within it.
_within: Part[dict[tuple[Listing, tuple[float, ...]], set[Object]]] = Part(
    lambda _: {}, Change.MEMBERS
)
# Simulations feel fields and Collision modifiers, and rigs have scripts. No pointer tells.
_unseen_actors = Part(lambda scene: list(filter(_may_act_unseen, scene.objects)), Change.MEMBERS)


@dataclass(frozen=True)
class Sources:
    view_layer: ViewLayer
    roots: set[Object]  # the objects that effects read directly
    blocks: dict[ID, int]  # those and all that they lead to, each with the digest of its contents
    digest: int
    has_world: bool  # whether the rigid body solver is among them


def find(scene: Scene, view_layer: ViewLayer, reach: Array | None) -> Sources:
    """`reach` (2, 3) holds every ray of the bake. Without it, every collider counts."""
    links = _read_by_effects(scene, view_layer, reach)
    roots = {*links, *(obj for listed in links.values() for obj in listed)}
    reached = [block for block in dependencies.closure(roots) if isinstance(block, Object)]
    has_world = bool(scene.rigidbody_world) and bool(
        table.rigged_bodies(scene) or any(map(animation.is_simulated, reached))
    )
    reader = Reader(scene)
    _add_shot(reader, scene)
    if has_world:
        roots.update(_add_world(reader, scene))
    hit = [
        c
        for each, obj in table.carriers(scene)
        if each.stores_hits
        for c in each.colliders_of(scene, obj)
    ]
    if has_world or hit:
        roots.update(obj for obj in _unseen_actors.of(scene) if None in hit or _is_felt(obj))
    own = reader.contents()
    roots.update(block for block in own.refers_to if isinstance(block, Object))
    blocks = dependencies.closure([*roots, *own.refers_to]) | {scene: own}
    digests = {block: each.digest for block, each in blocks.items()}
    return Sources(view_layer, roots, digests, dependencies.digest(blocks, links), has_world)


def follow(scene: Scene, evaluation: Evaluation) -> None:
    """After an edit, which may have moved colliders into a reach or out of it."""
    for (listed, corners), near in _within.of(scene).items():
        for block in evaluation.updated or ():
            if obj := listed.shown.get(block.session_uid):
                near.discard(obj)
                near.update(() if _is_beyond(obj, np.reshape(corners, (2, 3))) else [obj])


def still_bounds(obj: Object) -> Array | None:
    """(2, 3) in world space, for a plain mesh that nothing can move or deform."""
    if obj.session_uid not in _bounds:
        _bounds[obj.session_uid] = None
        if _is_rigid(obj) and not any(map(_may_be_moved, (obj, *objects.ancestors(obj)))):
            points = transform(np.array(animation.pose_at(obj, 0)), read_vertices(mesh_of(obj)))
            low, high = points.min(axis=0, initial=np.inf), points.max(axis=0, initial=-np.inf)
            _bounds[obj.session_uid] = np.array([low, high])
    return _bounds[obj.session_uid]


def _is_rigid(obj: Object) -> bool:
    is_plain = kind_of(obj) == Kind.NONE and not (obj.modifiers or obj.is_instancer)
    mesh = obj.data
    return is_plain and isinstance(mesh, Mesh) and not (mesh.shape_keys or mesh.animation_data)


def _may_be_moved(obj: Object) -> bool:
    is_posed = obj.animation_data or obj.constraints or obj.parent_type != "OBJECT"
    return bool(is_posed) or animation.is_simulated(obj)


def _read_by_effects(
    scene: Scene, view_layer: ViewLayer, reach: Array | None
) -> dict[Object, list[Object]]:
    """For each effect's object, those that it reads without pointing to them."""
    links: dict[Object, list[Object]] = {obj: [] for obj in members_of(scene).effects}
    for each in table.EFFECTS:
        for obj, read in each.sources(scene).items():
            links[obj] += read
    for each, obj in table.carriers(scene):
        for collection in each.colliders_of(scene, obj):
            listed = listing.listing_for(scene, collection, view_layer)
            links[obj] += _colliders(scene, listed, reach if each.stores_hits else None)
    return links


def _colliders(scene: Scene, listed: Listing, reach: Array | None) -> set[Object]:
    if reach is None:
        return {*listed.shown.values(), *listed.blinking}
    known, key = _within.of(scene), (listed, tuple(reach.ravel()))
    if key not in known:
        known[key] = {obj for obj in listed.shown.values() if not _is_beyond(obj, reach)}
    return known[key].union(listed.blinking)


def _is_beyond(obj: Object, reach: Array) -> bool:
    bounds = still_bounds(obj)
    return bounds is not None and bool((bounds[0] > reach[1]).any() or (bounds[1] < reach[0]).any())


def _add_shot(reader: Reader, scene: Scene) -> None:
    reader.add_properties(scene, ("gravity", "use_gravity"))
    reader.add(units.frame_rate(scene))
    reader.add_properties(shot(scene), ["wind"])
    reader.add_curves(winds.curves(scene))
    data = scene.animation_data
    curves = [*compat.fcurves(data), *data.drivers] if data else []
    reader.add_curves(c for c in curves if "gravity" in c.data_path or "rigidbody" in c.data_path)
    for each in table.EFFECTS:
        each.add_facts(scene, reader)


def _add_world(reader: Reader, scene: Scene) -> list[Object]:
    """Returns the user's bodies and constraints."""
    world = scene.rigidbody_world
    assert world and world.point_cache
    reader.add_struct(world, without=("collection", "constraints"))
    reader.add(world.point_cache.is_baked)
    listed = [
        obj for each in (world.collection, world.constraints) if each for obj in each.all_objects
    ]
    return [obj for obj in listed if kind_of(obj) not in HELPERS]


def _may_act_unseen(obj: Object) -> bool:
    return obj.type == "ARMATURE" or _is_felt(obj)


def _is_felt(obj: Object) -> bool:
    has_field = obj.field and obj.field.type != "NONE"
    return bool(has_field) or any(modifier.type == "COLLISION" for modifier in obj.modifiers)
