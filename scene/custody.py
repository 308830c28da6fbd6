"""Notices what a user has made of the objects that effects add, with Convert, Join or Edit Mode.

One that now holds the user's geometry, or has lost our nodes, becomes their plain object. One that
only had its table disturbed is written again.
"""

import numpy as np
from bpy.types import ID, Mesh, Scene

from ..properties.effects import Kind, kind_of
from . import objects, timelines
from .buoyancy import water
from .jet import nozzles
from .meshes import has_attribute, read_attribute, read_vertices
from .roster import rescan, roster
from .snow import cover, snowfall

_ROLES = {
    Kind.STREAM: nozzles.ROLE, Kind.SNOW: snowfall.ROLE, Kind.COVER: cover.ROLE,
    Kind.WATER: water.ROLE,
}  # fmt: skip


def review(scene: Scene, updated: set[ID] | None) -> None:
    """`updated` is what an edit has changed, or None for all."""
    members, taken = roster(scene), []
    for obj in (obj for kind in _ROLES for obj in members[kind]):
        mesh, kind = obj.data, kind_of(obj)
        is_changed = updated is None or obj in updated or mesh in updated
        if not (is_changed and isinstance(mesh, Mesh) and objects.is_writable(obj)):
            continue
        modifier = objects.find_modifier(obj, _ROLES[kind])
        if modifier and _holds_a_model(kind, mesh):
            objects.remove_modifier(obj, modifier)  # which would hide what the user has put there
            taken.append(obj)
        elif modifier and kind != Kind.STREAM:
            if kind == Kind.WATER and not objects.is_shared(mesh):
                water.keep_transform(obj, mesh)
            timelines.check(obj)
        elif not modifier and kind != Kind.WATER:  # converted water is water still
            taken.append(obj)
    for obj in taken:
        objects.hand_over(obj)
    if taken:
        rescan(scene)


def _holds_a_model(kind: Kind, mesh: Mesh) -> bool:
    if len(mesh.polygons) == 0:
        return False
    if kind == Kind.STREAM:  # whose own triangles have no area
        return bool(np.ptp(read_vertices(mesh), axis=0).any())
    if kind == Kind.COVER:
        return not (has_attribute(mesh, "up") and read_attribute(mesh, "up").any(axis=1).all())
    return True
