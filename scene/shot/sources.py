"""Follows what a bake depends on: from the effects, their colliders and the solver, to all that
those point to. An edit anywhere else cannot change the bake."""

from dataclasses import dataclass

import numpy as np
from bpy.types import ID, Object, Scene, ViewLayer

from ... import compat
from ...physics.arrays import Array
from ...properties.effects import kind_of, shot
from ...properties.kinds import HELPERS, TRAITS
from ..access import animation, extents, units, winds
from ..access.evaluation import Evaluation
from ..access.fingerprints import dependencies
from ..access.fingerprints.contents import Reader
from ..access.members import members_of
from ..access.state import Change, Part
from ..colliders import listing, shelter
from ..colliders.listing import Listing
from ..colliders.tangibility import shows_its_children
from . import table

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
    reader = Reader(scene)
    links = _read_by_effects(scene, view_layer, reach, reader)
    roots = {*links, *(obj for listed in links.values() for obj in listed)}
    reached = [block for block in dependencies.closure(roots) if isinstance(block, Object)]
    has_world = bool(scene.rigidbody_world) and bool(
        table.rigged_bodies(scene) or any(map(animation.is_simulated, reached))
    )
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


def _read_by_effects(
    scene: Scene, view_layer: ViewLayer, reach: Array | None, reader: Reader
) -> dict[Object, list[Object]]:
    """For each effect's object, those that it reads without pointing to them."""
    links: dict[Object, list[Object]] = {obj: [] for obj in members_of(scene).effects}
    for each in table.EFFECTS:
        for obj, read in each.sources(scene, reader).items():
            links[obj] += read
    for each, obj in table.carriers(scene):
        for collection in each.colliders_of(scene, obj):
            listed = listing.listing_for(scene, collection, view_layer)
            within = reach if each.stores_hits or reach is None else _sky_over(scene, reach)
            links[obj] += (hit := _colliders(scene, listed, within))
            links[obj] += (
                child for one in hit if shows_its_children(one) for child in one.children
            )
    return links


def _sky_over(scene: Scene, reach: Array) -> Array | None:
    """A box that holds all that could shelter what a bake stores, or None if that is anywhere."""
    layers = (obj for obj in members_of(scene).effects if TRAITS[kind_of(obj)].lies_on_its_parent)
    low, high = reach
    for ground in filter(None, (obj.parent for obj in layers)):
        if (bounds := extents.still_bounds(ground)) is None:
            return None
        low, high = np.minimum(low, bounds[0]), np.maximum(high, bounds[1])
    return np.array([low - (shelter.SKY, shelter.SKY, 0), high + shelter.SKY])


def _colliders(scene: Scene, listed: Listing, reach: Array | None) -> set[Object]:
    if reach is None:
        return {*listed.shown.values(), *listed.blinking}
    known, key = _within.of(scene), (listed, tuple(reach.ravel()))
    if key not in known:
        known[key] = {obj for obj in listed.shown.values() if not _is_beyond(obj, reach)}
    return known[key].union(listed.blinking)


def _is_beyond(obj: Object, reach: Array) -> bool:
    bounds = extents.still_bounds(obj)
    return bounds is not None and bool((bounds[0] > reach[1]).any() or (bounds[1] < reach[0]).any())


def _add_shot(reader: Reader, scene: Scene) -> None:
    reader.add_properties(scene, ("gravity", "use_gravity"))
    reader.add(units.frame_rate(scene))
    reader.add_properties(shot(scene), ["wind"])
    reader.add_curves(winds.curves(scene))
    data = scene.animation_data
    curves = [*compat.fcurves(data), *data.drivers] if data else []
    reader.add_curves(c for c in curves if "gravity" in c.data_path or "rigidbody" in c.data_path)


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
