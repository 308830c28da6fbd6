"""Follows what a bake depends on: from the effects, their colliders and the solver, to all that
those point to. An edit anywhere else cannot change the bake."""

from dataclasses import dataclass

import numpy as np
from bpy.types import ID, Collection, Mesh, Object, Scene, ViewLayer

from ... import compat
from ...physics.arrays import Array, transform
from ...properties.effects import HELPERS, Kind, effect, kind_of
from .. import animation, stage, units, visibility
from ..buoyancy import parts, simulation
from ..meshes import read_vertices
from ..roster import roster
from ..runtime import Cache
from . import dependencies
from .contents import Reader

_bounds: Cache[Array | None] = Cache()


@dataclass(frozen=True)
class Sources:
    view_layer: ViewLayer
    roots: set[Object]  # the objects that effects read directly
    blocks: dict[ID, int]  # those and all that they lead to, each with the digest of its contents
    digest: int
    has_world: bool  # whether the rigid body solver is among them


def find(scene: Scene, view_layer: ViewLayer, reach: Array | None) -> Sources:
    """`reach` (2, 3) holds all the jets' water. Without it, every collider counts."""
    links = _read_by_effects(scene, view_layer, reach)
    roots = {*links, *(obj for listed in links.values() for obj in listed)}
    blocks = dependencies.closure(roots)
    world = scene.rigidbody_world
    reached = [block for block in blocks if isinstance(block, Object)]
    has_world = bool(world) and bool(
        simulation.rigged_bodies(scene) or any(map(animation.is_simulated, reached))
    )
    reader = Reader(scene)
    _add_shot(reader, scene)
    if has_world:
        roots.update(_add_world(reader, scene))
    if has_world or roster(scene)[Kind.JET]:
        hits_all = any(effect(obj).jet.colliders is None for obj in roster(scene)[Kind.JET])
        roots.update(obj for obj in scene.objects if _acts_unseen(obj, hits_all))
    own = reader.contents()
    roots.update(block for block in own.refers_to if isinstance(block, Object))
    blocks = dependencies.closure([*roots, *own.refers_to]) | {scene: own}
    digests = {block: each.digest for block, each in blocks.items()}
    return Sources(view_layer, roots, digests, dependencies.digest(blocks, links), has_world)


def forget(updated: list[ID] | None = None) -> None:
    """The blocks that an edit has changed, or all."""
    dependencies.forget(updated)
    if updated is None:
        _bounds.clear()
    for block in updated or ():
        _bounds.pop(block.session_uid, None)


def still_bounds(obj: Object) -> Array | None:
    """(2, 3) in world space, for a plain mesh that nothing can move or deform."""
    if obj.session_uid not in _bounds:
        chain = [obj]
        while chain[-1].parent:
            chain.append(chain[-1].parent)
        is_still = not any(
            each.animation_data or each.constraints or each.parent_type != "OBJECT"
            or animation.is_simulated(each) for each in chain
        )  # fmt: skip
        mesh, _bounds[obj.session_uid] = obj.data, None
        is_plain = is_still and not (obj.modifiers or obj.is_instancer or kind_of(obj) != Kind.NONE)
        if is_plain and isinstance(mesh, Mesh) and not (mesh.shape_keys or mesh.animation_data):
            points = transform(np.array(animation.pose_at(obj, 0)), read_vertices(mesh))
            low, high = points.min(axis=0, initial=np.inf), points.max(axis=0, initial=-np.inf)
            _bounds[obj.session_uid] = np.array([low, high])
    return _bounds[obj.session_uid]


def _read_by_effects(
    scene: Scene, view_layer: ViewLayer, reach: Array | None
) -> dict[Object, list[Object]]:
    """For each effect, the objects that it reads without pointing to them."""
    members = roster(scene)
    shown = visibility.evaluated(view_layer)
    blinking = visibility.blinking(scene)

    def colliders(collection: Collection | None, within: Array | None) -> list[Object]:
        keyed = blinking & set(collection.all_objects) if collection else blinking
        found = shown.intersection(stage.candidates(scene, collection)) | keyed
        return [obj for obj in found if stage.has_surface(obj) and not _is_beyond(obj, within)]

    links: dict[Object, list[Object]] = {obj: [] for obj in members.effects}
    by_collection = {effect(obj).jet.colliders for obj in members[Kind.JET]}
    hit = {collection: colliders(collection, reach) for collection in by_collection}
    for obj in members[Kind.JET]:
        links[obj] = hit[effect(obj).jet.colliders]
    for obj in members[Kind.SNOW]:
        links[obj] = colliders(effect(obj).snow.colliders, None) if effect(obj).snow.shelter else []
    by_body = parts.by_body(scene)
    for obj in members[Kind.FLOATER]:
        links[obj] = by_body.get(obj, [])
    return links


def _is_beyond(obj: Object, reach: Array | None) -> bool:
    bounds = None if reach is None else still_bounds(obj)
    if reach is None or bounds is None:
        return False
    return bool((bounds[0] > reach[1]).any() or (bounds[1] < reach[0]).any())


def _add_shot(reader: Reader, scene: Scene) -> None:
    reader.add_properties(scene, ("frame_start", "frame_end", "gravity", "use_gravity"))
    reader.add((units.frame_rate(scene), scene.render.frame_map_old, scene.render.frame_map_new))
    data = scene.animation_data
    curves = [*compat.fcurves(data), *data.drivers] if data else []
    reader.add_curves(c for c in curves if "gravity" in c.data_path or "rigidbody" in c.data_path)
    if roster(scene)[Kind.SNOW]:
        cuts = sorted((m for m in scene.timeline_markers if m.camera), key=lambda m: m.frame)
        reader.add([marker.frame for marker in cuts])
        for camera in [marker.camera for marker in cuts] or [scene.camera]:
            reader.add(camera)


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


def _acts_unseen(obj: Object, hits_all: bool) -> bool:
    """Simulations feel fields and Collision modifiers, and rigs have scripts. No pointer tells."""
    if (obj.field and obj.field.type != "NONE") or (hits_all and obj.type == "ARMATURE"):
        return True
    return any(modifier.type == "COLLISION" for modifier in obj.modifiers)
