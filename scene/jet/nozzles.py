"""A jet's two objects: the nozzle that the user moves, and the stream that holds its water.

The stream stays at the world's origin. If the water were part of the nozzle, a renderer would
blur water in flight with the nozzle's motion.
"""

from dataclasses import fields
from typing import Any

import bpy
import numpy as np
from bpy.types import Object, Scene
from mathutils import Matrix

from ...nodes.jet import jet_group
from ...nodes.materials import jet_material
from ...physics.jet.emitter import JetSettings, Nozzle
from ...physics.jet.packets import empty_packets
from ...properties.effects import Kind, effect, kind_of, mark
from .. import animation, objects, units, visibility
from ..roster import roster
from ..runtime import Cache
from . import storage
from .curves import curve_table, new_curves

ROLE = "Waterworks Jet"
PREFIX = "waterworks.jet."
SETTINGS = tuple(field.name for field in fields(JetSettings))
_NUMBERS = tuple(name for name in SETTINGS if name != "shape")
_SMALLEST_SCALE = 1e-9

# Both hold `session_uid`s. By scene, the streams that have had a nozzle, or came with the file.
_were_claimed: Cache[set[int]] = Cache(survives_undo=True)
_homes: Cache[set[int]] = Cache(survives_undo=True)  # by nozzle, the collections that it was in


def add_jet(context: Any) -> Any:
    nozzle = bpy.data.objects.new("Jet", None)
    mark(nozzle, Kind.JET)
    nozzle.empty_display_type, nozzle.empty_display_size = "SINGLE_ARROW", 0.5
    nozzle.location = context.scene.cursor.location
    nozzle.rotation_euler.y = np.radians(35)  # an arc shows more than a column that falls on itself
    objects.place(context, nozzle)
    return nozzle


def stream_modifier(nozzle: Any) -> Any:
    stream = effect(nozzle).jet.stream
    return objects.find_modifier(stream, ROLE) if kind_of(stream) == Kind.STREAM else None


def repair(scene: Any) -> bool:
    """Gives every nozzle a stream of its own, and deletes the streams of nozzles that are gone.

    A stream that never had a nozzle is a copy that the user made, and becomes theirs.
    """
    members, claimed, changed = roster(scene), set(), False
    were_claimed = _were_claimed.setdefault(scene.session_uid, set())
    # A duplicate starts with its original's stream. The original is the older of the two.
    for nozzle in sorted(members[Kind.JET], key=lambda obj: obj.session_uid):
        jet = effect(nozzle).jet
        if objects.is_local(nozzle):
            is_lost = kind_of(jet.stream) != Kind.STREAM
            if is_lost or jet.stream in claimed or _is_claimed_elsewhere(nozzle):
                _give_stream(nozzle)
                changed = True
            changed |= _keep_together(scene, nozzle, jet.stream)
        elif jet.stream and jet.stream not in members[Kind.STREAM]:
            scene.collection.objects.link(jet.stream)
            changed = True
        claimed.add(jet.stream)
    were_claimed |= {stream.session_uid for stream in claimed if stream}
    orphans = [o for o in members[Kind.STREAM] if o not in claimed and objects.is_local(o)]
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
    _were_claimed[scene.session_uid] = {obj.session_uid for obj in roster(scene)[Kind.STREAM]}


def sync(scene: Any, nozzle: Any) -> None:
    """Hands the nodes what they need besides the packets."""
    jet, modifier = effect(nozzle).jet, stream_modifier(nozzle)
    if modifier and objects.is_local(jet.stream):
        objects.set_inputs(
            modifier, Material=objects.first_material(jet.stream), Shutter=units.shutter(scene),
            Frame_Rate=units.frame_rate(scene), Viewport_Share=jet.viewport_share,
        )  # fmt: skip
        objects.assign(jet.stream, "hide_render", nozzle.hide_render)


def nozzle_now(scene: Scene, obj: Any) -> Nozzle:
    jet = effect(obj).jet
    values = {name: animation.plain(getattr(jet, name)) for name in SETTINGS}
    return _posed(values, visibility.pose_of(scene, obj))


def nozzles_at(scene: Scene, obj: Any, frames: range) -> tuple[list[Nozzle], bool]:
    """The nozzle at frames that were not played, and whether that is exact or a guess."""
    if obj.animation_data is None and not animation.may_move(obj):
        return [nozzle_now(scene, obj)] * len(frames), True
    jet = effect(obj).jet
    columns = animation.sample(jet, PREFIX, _NUMBERS, np.array(frames))
    is_keyed = not animation.is_simulated(obj) and animation.pose_at(obj, 0) is not None
    nozzles = []
    for row, frame in enumerate(frames):
        values = {name: animation.plain(column[row].tolist()) for name, column in columns.items()}
        values |= {"shape": jet.shape, "seed": jet.seed}
        nozzles.append(
            _posed(values, (is_keyed and animation.pose_at(obj, frame)) or obj.matrix_world)
        )
    is_driven = any(path.startswith(PREFIX) for path in animation.driven_paths(obj))
    return nozzles, (is_keyed or not animation.may_move(obj)) and not is_driven


def is_collapsed(matrix: Any) -> bool:
    """A nozzle scaled to nothing has no direction, and is shut."""
    return not (matrix.col[2].xyz.length > _SMALLEST_SCALE and matrix.translation.length < 1e9)


def _posed(values: dict[str, Any], matrix: Any) -> Nozzle:
    if is_collapsed(matrix):
        values["emit"] = False
        position = matrix.translation if matrix.translation.length < 1e9 else (0, 0, 0)
        matrix = Matrix.Translation(position)
    forward, sideways = matrix.col[2].xyz.normalized(), matrix.col[0].xyz.normalized()
    sideways = sideways if sideways.length > 0.5 else forward.orthogonal().normalized()
    return Nozzle(JetSettings(**values), matrix.translation[:], forward[:], sideways[:])


def _is_claimed_elsewhere(nozzle: Any) -> bool:
    """By an older nozzle in another scene. A stream's users are its nozzle and its collections."""
    stream = effect(nozzle).jet.stream
    if stream.users <= 1 + len(stream.users_collection):
        return False
    older = (o for o in bpy.data.objects if o.session_uid < nozzle.session_uid and o.users_scene)
    return any(o.is_property_set("waterworks") and effect(o).jet.stream == stream for o in older)


def _has_users_work(stream: Object) -> bool:
    return bool(len(stream.modifiers) > 1 or stream.rigid_body or stream.children)


def _nozzles_elsewhere(scene: Scene) -> list[Object]:
    return [obj for each in bpy.data.scenes if each != scene for obj in roster(each)[Kind.JET]]


def _leave(scene: Scene, stream: Object) -> None:
    """Its nozzle has been taken out of this scene, and is still in another."""
    own = {scene.collection, *scene.collection.children_recursive}
    for collection in filter(objects.is_local, own.intersection(stream.users_collection)):
        collection.objects.unlink(stream)


def _give_stream(nozzle: Any) -> None:
    jet = effect(nozzle).jet
    material = (jet.stream and objects.first_material(jet.stream)) or jet_material()
    stream = objects.new_mesh_effect(f"{nozzle.name} Water", Kind.STREAM, jet_group(), material)
    stream.hide_select, stream.modifiers[0].show_viewport = True, False
    stream.lock_location = stream.lock_rotation = stream.lock_scale = (True,) * 3
    jet.stream, jet.curves = stream, jet.curves.copy() if jet.curves else new_curves()
    storage.write(stream, empty_packets(0), curve_table(nozzle))


def _keep_together(scene: Scene, nozzle: Any, stream: Any) -> bool:
    """In the same collections, the two are hidden, instanced and appended together.

    The stream stays in any other that the user has put it in, as for light linking.
    """
    if not objects.is_local(stream):
        return False
    wanted = {collection for collection in nozzle.users_collection if _can_hold(collection)}
    wanted, held = wanted or {scene.collection}, set(stream.users_collection)
    left = {
        each for each in held - wanted if each.session_uid in _homes.get(nozzle.session_uid, ())
    }
    _homes[nozzle.session_uid] = {collection.session_uid for collection in wanted}
    for collection in wanted - held:
        collection.objects.link(stream)
    for collection in filter(objects.is_local, left):
        collection.objects.unlink(stream)
    return bool(wanted - held or left)


def _can_hold(collection: Any) -> bool:
    worlds = (scene.rigidbody_world for scene in bpy.data.scenes if scene.rigidbody_world)
    is_solver_list = any(collection in (world.collection, world.constraints) for world in worlds)
    return objects.is_local(collection) and not is_solver_list and objects.ROLE not in collection
