"""Gives each nozzle the stream that holds its water, and keeps the two together.

The stream stays at the world's origin. If the water were part of the nozzle, a renderer would
blur water in flight with the nozzle's motion.
"""

from itertools import count

import bpy
import numpy as np
from bpy.types import ID, Collection, Mesh, NodesModifier, Object, Scene

from ...nodes.jet import jet_group
from ...nodes.jet_material import ABSORBED_KEY, STREAM_KEY, jet_material
from ...physics.jet.packets import empty_packets
from ...physics.liquids import Liquid
from ...properties.effects import effect, is_baked, kind_of
from ...properties.kinds import TRAITS, Kind
from ...properties.liquid import liquid_of
from ..access import members, objects, units, visibility
from ..access.members import members_of
from ..access.meshes import read_vertices
from ..access.narrow import some
from ..access.state import Change, Memo, Part
from . import storage
from .curves import curve_table, new_curves

# These hold `session_uid`s. The streams that have had a nozzle, or came with the file:
_were_claimed: Part[set[int]] = Part(lambda _: set(), outlasts_undo=True)
# The pairs of nozzle and stream that are known to be in the same collections:
_together: Part[set[tuple[int, int]]] = Part(lambda _: set(), Change.MEMBERS)
_homes: Memo[set[int]] = Memo(outlasts_undo=True)  # by nozzle, the collections that it was in


def modifier_of(nozzle: Object) -> NodesModifier | None:
    stream = effect(nozzle).jet.stream
    is_ours = stream and kind_of(stream) == Kind.STREAM
    return objects.find_modifier(stream, TRAITS[Kind.STREAM].role) if stream and is_ours else None


def repair(scene: Scene) -> bool:
    """Gives every nozzle a stream of its own, and deletes the streams of nozzles that are gone.

    A stream that never had a nozzle is a copy that the user made, and becomes theirs.
    """
    found, changed = members_of(scene), False
    claimed: set[Object | None] = set()
    # A duplicate starts with its original's stream. The original is the older of the two.
    for nozzle in sorted(found[Kind.JET], key=lambda obj: obj.session_uid):
        changed |= _provide(scene, nozzle, found[Kind.STREAM], claimed)
        claimed.add(effect(nozzle).jet.stream)
    were_claimed = _were_claimed.of(scene)
    were_claimed |= {stream.session_uid for stream in claimed if stream}
    orphans = [o for o in found[Kind.STREAM] if o not in claimed and objects.is_local(o)]
    for stream in orphans:
        if any(effect(nozzle).jet.stream == stream for nozzle in _nozzles_elsewhere(scene)):
            _leave(scene, stream)
        elif stream.session_uid in were_claimed and not _has_users_work(stream):
            objects.delete([stream])
        else:
            objects.hand_over(stream)
    return changed or bool(orphans)


def note_load(scene: Scene) -> None:
    """A nozzle may have been deleted while the add-on was off."""
    _were_claimed.put(scene, {obj.session_uid for obj in members_of(scene)[Kind.STREAM]})


def taken_over(scene: Scene, edited: set[ID] | None) -> list[Object]:
    return [
        stream
        for stream in objects.edited_meshes(members_of(scene)[Kind.STREAM], edited)
        if not objects.find_modifier(stream, TRAITS[Kind.STREAM].role)
        or objects.yield_to_model(stream, Kind.STREAM, _holds_a_model)
    ]


def write(scene: Scene, nozzle: Object) -> None:
    """Hands the nodes what they need besides the packets."""
    jet, modifier = effect(nozzle).jet, modifier_of(nozzle)
    if modifier and jet.stream and objects.is_local(jet.stream):
        objects.set_inputs(
            modifier,
            Material=objects.first_material(jet.stream),
            Slowing=units.slowing(scene),
            Shutter=units.shutter(scene),
            Frame_Rate=units.frame_rate(scene),
            Viewport_Share=jet.viewport_share,
        )
        liquid = liquid_of(jet).tolist()
        look = {ABSORBED_KEY: liquid[:3], STREAM_KEY: [liquid[Liquid.SCATTERED], jet.diameter, 0]}
        objects.set_custom(jet.stream, look if any(liquid[:4]) else dict.fromkeys(look))
        visibility.follow(jet.stream, nozzle, is_baked(scene))


def _provide(
    scene: Scene, nozzle: Object, present: list[Object], claimed: set[Object | None]
) -> bool:
    stream = effect(nozzle).jet.stream
    if not objects.is_local(nozzle):
        if stream is None or stream in present:
            return False
        scene.collection.objects.link(stream)
        return True
    if stream is None or kind_of(stream) != Kind.STREAM or stream in claimed:
        is_lost = True
    elif (nozzle.session_uid, stream.session_uid) in _together.of(scene):
        return False
    else:
        is_lost = _is_claimed_elsewhere(nozzle, stream)
    stream = _give_stream(nozzle) if is_lost else some(stream)
    _together.of(scene).add((nozzle.session_uid, stream.session_uid))
    return _keep_together(scene, nozzle, stream) or is_lost


def _holds_a_model(mesh: Mesh) -> bool:
    """A stream's own triangles have no area."""
    return len(mesh.polygons) > 0 and bool(np.ptp(read_vertices(mesh), axis=0).any())


def _is_claimed_elsewhere(nozzle: Object, stream: Object) -> bool:
    """By an older nozzle in another scene. A stream's users are its nozzle and its collections."""
    if stream.users <= 1 + len(stream.users_collection):
        return False
    ours = (obj for obj in bpy.data.objects if obj.is_property_set("waterworks"))
    older = (obj for obj in ours if obj.session_uid < nozzle.session_uid)
    return any(effect(obj).jet.stream == stream and obj.users_scene for obj in older)


def _has_users_work(stream: Object) -> bool:
    groups = (getattr(each, "node_group", None) for each in stream.modifiers)
    has_own_modifier = not all(group and objects.is_ours(group) for group in groups)
    return bool(has_own_modifier or stream.rigid_body or stream.children)


def _nozzles_elsewhere(scene: Scene) -> list[Object]:
    others = (members.with_newcomers(each) for each in bpy.data.scenes if each != scene)
    return [obj for each in others for obj in each[Kind.JET]]


def _leave(scene: Scene, stream: Object) -> None:
    """Its nozzle has been taken out of this scene, and is still in another."""
    own = {scene.collection, *scene.collection.children_recursive}
    for collection in filter(objects.is_local, own.intersection(stream.users_collection)):
        collection.objects.unlink(stream)


def _give_stream(nozzle: Object) -> Object:
    jet = effect(nozzle).jet
    material = (jet.stream and objects.first_material(jet.stream)) or jet_material()
    stream = objects.new_mesh_effect(f"{nozzle.name} Water", Kind.STREAM, jet_group(), material)
    stream.hide_select, stream.modifiers[0].show_viewport = True, False
    objects.lock(stream, True)
    if jet.stream and kind_of(jet.stream) == Kind.STREAM:  # a duplicate gets drops of its own
        taken = {effect(obj).jet.seed for obj in bpy.data.objects if kind_of(obj) == Kind.JET}
        jet.seed = next(seed for seed in count(jet.seed) if seed not in taken)
    jet.stream, jet.curves = stream, jet.curves.copy() if jet.curves else new_curves()
    storage.write(stream, empty_packets(0), curve_table(nozzle))
    return stream


def _keep_together(scene: Scene, nozzle: Object, stream: Object) -> bool:
    """In the same collections, the two are hidden, instanced and appended together.

    The stream stays in any other that the user has put it in, as for light linking.
    """
    if not objects.is_local(stream):
        return False
    wanted = {collection for collection in nozzle.users_collection if _can_hold(collection)}
    wanted, held = wanted or {scene.collection}, set(stream.users_collection)
    former = _homes.get(nozzle.session_uid, ())
    left = {each for each in held - wanted if each.session_uid in former}
    _homes[nozzle.session_uid] = {collection.session_uid for collection in wanted}
    for collection in wanted - held:
        collection.objects.link(stream)
    for collection in filter(objects.is_local, left):
        collection.objects.unlink(stream)
    return bool(wanted - held or left)


def _can_hold(collection: Collection) -> bool:
    worlds = (scene.rigidbody_world for scene in bpy.data.scenes if scene.rigidbody_world)
    is_solver_list = any(collection in (world.collection, world.constraints) for world in worlds)
    return objects.is_local(collection) and not is_solver_list and not objects.is_ours(collection)
