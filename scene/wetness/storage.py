"""Writes a film into its object's mesh, for nodes/wetness/film.py."""

from weakref import ref

import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ...physics.arrays import Array, transform, unit
from ...physics.meshes import surface
from ...physics.meshes.ledger import PAGES
from ...physics.meshes.tiling import padded
from ..access import objects, timelines
from ..access.meshes import write_attribute, write_triangles
from ..access.narrow import mesh_of
from ..access.state import Memo
from ..colliders import ties
from .soaking import Soaking

_written: Memo[object] = Memo()


def write(obj: Object, soaking: Soaking | None, times: Array) -> bool:
    """With the spells that those times need, unless the mesh has them. Returns whether it wrote."""
    if not objects.is_writable(obj):
        return False
    if objects.is_shared(mesh_of(obj)):  # a linked duplicate has marks of its own
        obj.data = mesh_of(obj).copy()
    mesh, version = mesh_of(obj), soaking.film.version if soaking else 0
    ledgers = set(soaking.film.spells.ledger_at(times).tolist()) if soaking else set()
    held = (
        ref(soaking) if soaking else None,
        version,
        mesh.session_uid,
        ties.counts_of(obj)[0],
        ledgers,
    )
    if _written.get(obj.session_uid) == (*held, len(mesh.polygons)):
        return False
    if soaking:
        _write(obj, soaking, ledgers)
    else:
        mesh.clear_geometry()
    if soaking and obj.matrix_parent_inverse @ obj.matrix_basis != Matrix():  # as after Make Float
        obj.matrix_parent_inverse = obj.matrix_basis = Matrix()
    mesh.update_tag()
    _written[obj.session_uid] = *held, len(mesh.polygons)
    return True


def _write(obj: Object, soaking: Soaking, ledgers: set[int]) -> None:
    film, mesh = soaking.film, mesh_of(obj)
    substrate, tiles, rows = film.substrate, film.tiling, film.shown()
    if len(rows) == 0:
        mesh.clear_geometry()
        return
    roots, triangles = tiles.roots[rows], tiles.triangles[rows]
    triangles = np.where(film.sides[roots, None] < 0, triangles[:, ::-1], triangles)
    points, triangles, kept = surface.compact(tiles.points, triangles)
    table = timelines.table_of(soaking.table)
    if film.spells.earlier:
        table["ledger"] = film.spells.ledger_at(soaking.times)
    count = max(len(kept), *map(len, table.values()))
    write_triangles(mesh, padded(transform(soaking.rest.inverse, points), count), triangles)

    corners, weights = film.anchors(kept)

    def mixed(values: Array) -> Array:
        return np.asarray(np.einsum("nij,ni->nj", values.take(corners, 0), weights))

    every = [*(ledger for _, ledger in film.spells.earlier), film.spells.ledger]
    values = {
        f"spell{number * PAGES + n}": padded(page, len(tiles.points))[kept]
        for number in ledgers
        for n, page in enumerate(every[-1 - number].pages)
    }
    values["rest"] = points
    values["normal"] = unit(mixed(substrate.vertex_normals) @ soaking.rest.matrix[:3, :3])
    faces = unit(substrate.normals.take(roots, 0)) * film.sides[roots, None]
    outward = unit(surface.summed_at_corners(triangles, faces, len(kept)))
    values["out"] = outward @ soaking.rest.inverse[:3, :3].T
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
