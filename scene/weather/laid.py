"""A cover in its object's mesh: as it was laid, and with the tracks that have been pressed since.

Tracks only add vertices after the laid ones, and keep the triangles that they cut.
"""

import zlib
from typing import cast

import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ...nodes.building.builder import PREFIX
from ...physics.arrays import Array, transform
from ...physics.meshes import surface
from ...physics.meshes.tiling import FOREVER
from ...physics.weather.cover import Cover
from ...physics.weather.tracks import Tracks
from ..access import timelines
from ..access.meshes import (
    Geometry,
    has_attribute,
    has_vectors,
    read_attribute,
    read_mesh,
    write_attribute,
    write_triangles,
)
from ..access.narrow import mesh_of, some
from ..cache import fields
from ..colliders import ties

# Custom properties of the mesh
_LAID_FROM = "waterworks_laid_from"  # see roofs.py
_AS_LAID = "waterworks_as_laid"  # a checksum of its vertices and faces, before any edit


def lay(obj: Object, cover: Cover, ground: Geometry | None) -> None:
    """`cover` is in world space. It is tied to `ground`, if that may deform."""
    obj.matrix_parent_inverse = obj.matrix_basis = Matrix()
    inverse = np.array(some(obj.parent).matrix_world.inverted_safe(), float)
    vertices = transform(inverse, cover.vertices)
    up = np.tile(inverse[:3, 2], (len(vertices), 1))
    _write(obj, vertices, cover.triangles, {"share": cover.share, "inset": cover.inset, "up": up})
    fields.lock(obj, None)
    mesh_of(obj)[_AS_LAID] = _checksum(obj)
    if ground and len(vertices):
        corners = ground.triangles[ground.nearest(vertices, np.full(len(vertices), 1e9))[1]]
        ties.write_anchors(obj, corners, surface.weights_in(ground.vertices[corners], vertices))


def as_laid(obj: Object) -> tuple[Cover, dict[str, Array]]:
    """In its own space, with all its attributes."""
    mesh = mesh_of(obj)
    whole = read_mesh(mesh)
    triangles = whole.triangles
    if has_tracks(obj) and len(lives := read_attribute(mesh, "life")) == len(triangles):
        triangles = triangles[lives[:, 0] <= -FOREVER]
    count = int(triangles.max(initial=-1)) + 1
    names = ("share", "inset", "up", "corners", "weights", "twins")
    values = {
        name: read_attribute(mesh, name)[:count] for name in names if has_attribute(mesh, name)
    }
    share, inset = (values.get(name, np.zeros(count)) for name in names[:2])
    return Cover(whole.vertices[:count], triangles, share, inset), values


def has_users_work(obj: Object) -> bool:
    """Whether writing its mesh anew would lose anything. Moved vertices are kept."""
    mesh = mesh_of(obj)
    names = {each.name for each in mesh.attributes if not each.name.startswith((PREFIX, "."))}
    has_layers = names - {"position"} or obj.vertex_groups or mesh.shape_keys
    return bool(has_layers) or len(mesh.loops) != 3 * len(mesh.polygons)


def is_untouched(obj: Object) -> bool:
    """Whether laying it anew would lose nothing of the user's."""
    is_in_place = obj.matrix_basis == Matrix() and not has_users_work(obj)
    return is_in_place and mesh_of(obj).get(_AS_LAID) == _checksum(obj)


def laid_from(obj: Object) -> int | None:
    return cast(int | None, mesh_of(obj).get(_LAID_FROM))


def set_laid_from(obj: Object, checksum: int) -> None:
    mesh_of(obj)[_LAID_FROM] = checksum


def has_tracks(obj: Object) -> bool:
    return has_vectors(mesh_of(obj), "life")


def clear_tracks(obj: Object) -> None:
    cover, values = as_laid(obj)
    _write(obj, cover.vertices, cover.triangles, values)


def write_tracks(
    obj: Object, tracks: Tracks, laid: Cover, values: dict[str, Array], inverse: Array
) -> None:
    """`laid` and `values` are from `as_laid`, and `inverse` takes the tracks into that space."""
    tiles, count = tracks.tiling, len(laid.vertices)
    vertices = np.vstack([laid.vertices, transform(inverse, tiles.points[count:])])
    spread = {name: tiles.spread(values[name]) for name in ("share", "inset", "up")}
    if "corners" in values:  # a new vertex takes the ties of a laid one beside it
        beside = laid.triangles[tiles.homes, 0]
        beside[:count] = np.arange(count)
        spread |= {name: values[name][beside] for name in values.keys() - spread.keys()}
        spread["aside"] = vertices - laid.vertices[beside]
    _write(obj, vertices, tiles.triangles, spread)
    write_attribute(mesh_of(obj), "life", np.pad(tiles.lives, ((0, 0), (0, 1))), "FACE")
    write_dents(obj, tracks)


def write_dents(obj: Object, tracks: Tracks) -> None:
    """Into a mesh that has the same tiling already."""
    for number, page in enumerate(tracks.ledger.pages):
        write_attribute(mesh_of(obj), f"dent{number}", page)
    mesh_of(obj).update_tag()


def _checksum(obj: Object) -> int:
    cover = as_laid(obj)[0]
    return zlib.crc32(cover.vertices.tobytes() + str(len(cover.triangles)).encode()) >> 1


def _write(obj: Object, vertices: Array, triangles: Array, values: dict[str, Array]) -> None:
    write_triangles(mesh_of(obj), vertices, triangles)
    for name, each in values.items() if len(triangles) else ():
        write_attribute(mesh_of(obj), name, each)
    timelines.rewrite(obj)
