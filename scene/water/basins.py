"""Keeps the lining of a filled water: a mesh in no scene, which copies of the water share."""

import bpy
import numpy as np
from bpy.types import Mesh, Object

from ...physics.vessels.interior import Interior
from ...physics.water.basin import Basin
from ...physics.water.lining import Lining
from ...properties.effects import carries, effect
from ...properties.kinds import TRAITS, Kind
from ..access import objects
from ..access.meshes import (
    has_attribute,
    read_attribute,
    read_geometry,
    write_attribute,
    write_triangles,
)
from ..access.narrow import mesh_of
from ..access.state import Memo

_NAME = ".Waterworks Basin"
OF_THE_RIM = "to_the_end", "to_the_inlet", "lips"  # its attributes, for physics/vessels/rims.py
_SHARP = np.radians(40)

_interiors: Memo[Interior] = Memo(outlasts_undo=True)  # a lining is replaced, and never changed


def lining_of(obj: Object) -> Object | None:
    lining = effect(obj).water.basin
    return lining if lining and isinstance(lining.data, Mesh) and lining.data.polygons else None


def interior_of(obj: Object) -> Interior | None:
    if (lining := lining_of(obj)) is None:
        return None
    if lining.session_uid not in _interiors:
        geometry, mesh = read_geometry(lining), mesh_of(lining)
        # Before format 10 it had none, and it then spills from its own edge.
        *shifts, lips = (
            read_attribute(mesh, name) if has_attribute(mesh, name) else 0 * geometry.vertices
            for name in OF_THE_RIM
        )
        _interiors[lining.session_uid] = Interior(
            Basin(geometry.vertices, geometry.triangles), np.array(shifts), lips
        )
    return _interiors[lining.session_uid]


def basin_of(obj: Object) -> Basin | None:
    return interior.basin if (interior := interior_of(obj)) else None


def container_of(obj: Object) -> Object | None:
    """What a water was poured into, for as long as that is its parent."""
    is_filled = carries(obj, Kind.WATER) and lining_of(obj) and objects.is_generated(obj)
    return obj.parent if is_filled and obj.parent and obj.parent.type == "MESH" else None


def new_lining(lining: Lining) -> Object:
    mesh = bpy.data.meshes.new(_NAME)
    write_triangles(mesh, lining.vertices, lining.triangles)
    mesh.shade_smooth()
    mesh.set_sharp_from_angle(angle=_SHARP)
    write_attribute(mesh, "overlap", lining.overlap)
    # Short of a wall, the material makes no surface, as that would mirror light back in.
    write_attribute(mesh, "unseen", np.full(len(lining.vertices), not lining.is_walled))
    return bpy.data.objects.new(_NAME, mesh)


def set_linings(obj: Object, fine: Object | None, coarse: Object | None) -> None:
    """Deletes those that it had, unless another water has them too."""
    own = effect(obj).water
    old = [each for each in (own.basin, own.coarse_basin) if each and objects.is_local(each)]
    objects.assign(own, "basin", fine)
    objects.assign(own, "coarse_basin", coarse)
    if modifier := objects.find_modifier(obj, TRAITS[Kind.WATER].role):
        objects.set_inputs(modifier, Basin=fine, Coarse=coarse)
    users = bpy.data.user_map(subset=old) if old else {}
    if spare := [each for each in old if each.name.startswith(_NAME) and not users[each]]:
        objects.delete(spare)
