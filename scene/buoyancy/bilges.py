"""Hands the water's nodes the level inside each flooded boat.

They read it from a Flood Table: an object in no scene, with a vertex for each open boat at each
frame. Playback writes the frame shown, and a save, a render or a bake all that have been played.
"""

import bpy
import numpy as np
from bpy.types import NodesModifier, Object, Scene

from ... import compat
from ...nodes.builder import ROLE
from ...physics.arrays import Array
from ...properties.kinds import Kind
from .. import water
from ..access import objects, timing
from ..access.effect import Baker
from ..access.members import members_of
from ..access.meshes import write_attribute
from ..access.narrow import mesh_of
from ..access.state import Change, Part
from . import floating

_NAME = "Waterworks Flood Table"
_VOLUMES = "waterworks_flood"  # a custom property of a baked boat: a frame, and m³ from then on
_IS_BAKED = "waterworks_baked"  # of the table

_counted = Part(lambda _: -1, Change.MEMBERS)  # tables at the last sweep


def fit(modifier: NodesModifier, is_wanted: bool) -> None:
    """Gives a Keep Out modifier a table of its own, or takes that away."""
    if "Floods" not in compat.input_names(modifier):
        return
    table = compat.modifier_input(modifier, "Floods")
    if table and not is_wanted:
        objects.set_inputs(modifier, Floods=None)
    elif is_wanted and not (table and objects.is_local(table) and not objects.is_shared(table)):
        table = bpy.data.objects.new(_NAME, bpy.data.meshes.new(_NAME))
        table[ROLE] = _NAME
        objects.set_inputs(modifier, Floods=table)


def sweep(scene: Scene) -> bool:
    """Deletes the tables that no water has any more."""
    count = len(tables(scene))
    if _counted.of(scene) == count:
        return False
    _counted.put(scene, count)
    unused = (obj for obj in bpy.data.objects if obj.users == 0)
    ours = [obj for obj in unused if obj.get(ROLE) == _NAME and objects.is_local(obj)]
    if ours:
        objects.delete(ours)
    return bool(ours)


def tables(scene: Scene) -> list[Object]:
    found = (objects.find_modifier(obj, water.KEEP_OUT) for obj in members_of(scene)[Kind.WATER])
    usable = (each for each in found if each and "Floods" in compat.input_names(each))
    held = (compat.modifier_input(each, "Floods") for each in usable)
    return [obj for obj in held if obj and obj.get(ROLE) == _NAME and objects.is_writable(obj)]


def show(scene: Scene, frame: int | None) -> None:
    """That frame, or else all."""
    if not floating.has_flooded(scene) and not any(len(mesh_of(t).vertices) for t in tables(scene)):
        return
    rows = floating.flood_rows(scene, frame)
    for table in tables(scene):
        if not table.get(_IS_BAKED):
            _write(table, rows)


def volume_in(scene: Scene, obj: Object) -> float:
    if stored := obj.get(_VOLUMES):
        return float(stored[min(max(timing.frame(scene) - int(stored[0]), 0) + 1, len(stored) - 1)])
    return floating.flood_volume(scene, obj, timing.frame(scene))


def free_bake(scene: Scene) -> None:
    for table in tables(scene):
        table.pop(_IS_BAKED, None)
    for obj in filter(objects.is_local, members_of(scene)[Kind.FLOATER]):
        obj.pop(_VOLUMES, None)


class FloodBaker(Baker):
    def __init__(self, scene: Scene) -> None:
        self._scene, self._first = scene, timing.frame(scene)

    def store(self) -> None:
        scene = self._scene
        show(scene, None)
        if not floating.has_flooded(scene):
            return
        for table in tables(scene):
            table[_IS_BAKED] = True
        frames = range(self._first, timing.frame(scene) + 1)
        for obj in filter(objects.is_local, members_of(scene)[Kind.FLOATER]):
            if any(volumes := [floating.flood_volume(scene, obj, frame) for frame in frames]):
                obj[_VOLUMES] = [float(self._first), *volumes]


def _write(table: Object, rows: Array) -> None:
    mesh = mesh_of(table)
    if len(rows) or len(mesh.vertices):
        mesh.clear_geometry()
        mesh.vertices.add(len(rows))
        mesh.vertices.foreach_set("co", rows[:, :3].astype(np.float32).ravel())
        write_attribute(mesh, "flood", rows[:, 3:])
        mesh.update_tag()
