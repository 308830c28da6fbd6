"""Writes a film into its object's mesh, for nodes/film.py."""

import zlib
from weakref import ReferenceType, ref

import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ...physics import surface
from ...physics.arrays import Array, transform, unit
from ...physics.tiling import padded
from ..access import objects, timelines
from ..access.meshes import read_vertices, write_attribute, write_triangles
from ..access.narrow import mesh_of
from ..access.state import Memo
from ..colliders import ties
from .soaking import Run

_BAKED = "waterworks_baked"  # a custom property of the mesh: a checksum

_written: Memo[tuple[ReferenceType[Run] | None, int, int, int, int]] = Memo()


def is_baked(obj: Object) -> bool:
    return obj.type == "MESH" and mesh_of(obj).get(_BAKED) is not None


def baked_digest(obj: Object) -> int:
    return hash((mesh_of(obj)[_BAKED], len(mesh_of(obj).polygons))) if is_baked(obj) else 0


def set_baked(obj: Object, baked: bool) -> None:
    if baked:
        mesh_of(obj)[_BAKED] = zlib.crc32(read_vertices(mesh_of(obj)).data) >> 1
    else:
        mesh_of(obj).pop(_BAKED, None)


def write(obj: Object, run: Run | None) -> bool:
    """Unless the mesh has it already. Returns whether it wrote."""
    if not objects.is_writable(obj):
        return False
    if objects.is_shared(mesh_of(obj)):  # a linked duplicate has marks of its own
        obj.data = mesh_of(obj).copy()
    mesh, version = mesh_of(obj), run.film.version if run else 0
    held = ref(run) if run else None, version, mesh.session_uid, ties.counts_of(obj)[0]
    if _written.get(obj.session_uid) == (*held, len(mesh.polygons)):
        return False
    if run:
        _write(obj, run)
    else:
        mesh.clear_geometry()
    if run and obj.matrix_parent_inverse @ obj.matrix_basis != Matrix():  # as after Make Float
        obj.matrix_parent_inverse = obj.matrix_basis = Matrix()
    mesh.update_tag()
    _written[obj.session_uid] = *held, len(mesh.polygons)
    return True


def _write(obj: Object, run: Run) -> None:
    film, mesh = run.film, mesh_of(obj)
    skin, tiles, rows = film.skin, film.tiling, film.shown()
    if len(rows) == 0:
        mesh.clear_geometry()
        return
    roots, triangles = tiles.roots[rows], tiles.triangles[rows]
    triangles = np.where(film.sides[roots, None] < 0, triangles[:, ::-1], triangles)
    points, triangles, kept = surface.compact(tiles.points, triangles)
    table = timelines.table_of(run.table)
    count = max(len(kept), run.table.rows)
    write_triangles(mesh, padded(transform(run.rest.inverse, points), count), triangles)

    corners, weights = film.anchors(kept)

    def mixed(values: Array) -> Array:
        return np.asarray(np.einsum("nij,ni->nj", values.take(corners, 0), weights))

    values = {f"spell{n}": page[kept] for n, page in enumerate(film.spells.ledger.pages)}
    values["rest"] = points
    values["normal"] = unit(mixed(skin.vertex_normals) @ run.rest.matrix[:3, :3])
    faces = unit(skin.normals.take(roots, 0)) * film.sides[roots, None]
    outward = unit(surface.summed_at_corners(triangles, faces, len(kept)))
    values["out"] = outward @ run.rest.inverse[:3, :3].T
    if len(film.exposure):
        values["exposure"] = tiles.spread(film.exposure)[kept]
    if film.puddles is not None:
        values["puddles0"], values["puddles1"] = np.hsplit(mixed(film.puddles), 2)
    for name, each in (values | table).items():
        write_attribute(mesh, name, each)
    if ties.counts_of(obj)[0]:
        ties.write_anchors(obj, corners, weights)
    write_attribute(mesh, "life", np.pad(tiles.lives[rows], ((0, 0), (0, 1))), "FACE")
    write_attribute(mesh, "smooth", film.is_smooth[roots], "FACE")
