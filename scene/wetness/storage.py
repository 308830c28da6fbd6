"""Writes a film into its object's mesh, for nodes/wetness/film.py."""

from weakref import ref

import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ...physics import crowns
from ...physics.arrays import Array, transform, unit
from ...physics.meshes import surface
from ...physics.meshes.ledger import PAGES
from ...physics.meshes.tiling import FOREVER, padded
from ...physics.wetness import beads, outlets, tints
from ..access import objects, timelines
from ..access.meshes import has_vectors, read_attribute, write_attribute, write_triangles
from ..access.narrow import mesh_of
from ..access.state import Memo
from ..colliders import ties
from .soaking import Soaking

_written: Memo[object] = Memo()
_listed: Memo[object] = Memo()  # as that, for what needs no new vertices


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
        len(soaking.dripping.outlets) if soaking and soaking.dripping else 0,
    )
    is_whole = _written.get(obj.session_uid) == (*held, len(mesh.polygons))
    listed = soaking and [each.version for each in (soaking.feeding, soaking.dripping) if each]
    if is_whole and _listed.get(obj.session_uid) == listed:
        return False
    lists, _listed[obj.session_uid] = _lists(soaking) if soaking else {}, listed
    if is_whole and max(map(len, lists.values()), default=0) <= len(mesh.vertices):
        for name, each in lists.items():
            write_attribute(mesh, name, each)
        mesh.update_tag()
        return False
    if soaking:
        _write(obj, soaking, ledgers, lists)
    else:
        mesh.clear_geometry()
    if soaking and obj.matrix_parent_inverse @ obj.matrix_basis != Matrix():  # as after Make Float
        obj.matrix_parent_inverse = obj.matrix_basis = Matrix()
    mesh.update_tag()
    _written[obj.session_uid] = *held, len(mesh.polygons)
    return True


def _lists(soaking: Soaking) -> dict[str, Array]:
    """`holds` is whether it has tints and drips, and the length of `feeding`."""
    lists = {"feeding": soaking.feeding.column()} if soaking.feeding else {}
    if soaking.dripping and len(drops := soaking.dripping.drops):
        leaves = drops["leaves"], np.minimum(drops["lands"], FOREVER)
        lists["drip_times"] = np.column_stack([drops["begins"], *leaves])
        lists["drip_look"] = tints.entries_for(drops["outlet"], drops["impact"]["liquid"])
        lists["drip_rebound"] = crowns.rebound_from(drops["impact"])
        lists |= {f"drip_{name}": drops[name] for name in ("start", "velocity", "radius", "room")}
    holds = len(soaking.film.tints.pages), "drip_times" in lists, len(lists.get("feeding", ()))
    return lists | {"holds": np.array([holds], float)} if lists or holds[0] else {}


def _write(obj: Object, soaking: Soaking, ledgers: set[int], lists: dict[str, Array]) -> None:
    film, mesh = soaking.film, mesh_of(obj)
    substrate, tiles, rows = film.substrate, film.tiling, film.shown()
    if len(rows) == 0:
        mesh.clear_geometry()
        return
    roots, triangles = tiles.roots[rows], tiles.triangles[rows]
    triangles = np.where(film.sides[roots, None] < 0, triangles[:, ::-1], triangles)
    points, triangles, kept = surface.compact(tiles.points, triangles)
    table = timelines.table_of(soaking.table) | lists
    if film.spells.earlier:
        table["ledger"] = film.spells.ledger_at(soaking.times)
    # Outlets are loose vertices after the film's. There is room for more drips than it has.
    loose = soaking.dripping.outlets if soaking.dripping else np.zeros(0, outlets.OUTLET)
    every_point = np.vstack([points, outlets.places_of(loose, substrate.vertices)])
    room = 1 << len(table.get("drip_times", ())).bit_length()
    count = max(len(every_point), room, *map(len, table.values()))
    write_triangles(mesh, padded(transform(soaking.rest.inverse, every_point), count), triangles)

    corners, weights = film.anchors(kept)

    def mixed(values: Array) -> Array:
        return np.asarray(np.einsum("nij,ni->nj", values.take(corners, 0), weights))

    every = [*(ledger for _, ledger in film.spells.earlier), film.spells.ledger]
    values = {
        f"spell{number * PAGES + n}": padded(page, len(tiles.points))[kept]
        for number in ledgers
        for n, page in enumerate(every[-1 - number].pages)
    }
    values |= {f"tint{n}": page[kept] for n, page in enumerate(film.tints.pages)}
    values["rest"] = points
    if len(loose):
        values["outlet"] = np.arange(len(every_point)) >= len(points)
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
        ties.write_anchors(
            obj, np.vstack([corners, loose["corners"]]), np.vstack([weights, loose["weights"]])
        )
    if soaking.feeding:
        write_attribute(mesh, "plane", beads.chart_planes(faces), "FACE")
    write_attribute(mesh, "life", np.pad(tiles.lives[rows], ((0, 0), (0, 1))), "FACE")
    write_attribute(mesh, "smooth", film.is_smooth[roots], "FACE")


def reach(obj: Object, gravity: Array) -> Array:
    """The two ends of each stored drip's fall."""
    mesh, names = mesh_of(obj), ("drip_times", "drip_start", "drip_velocity")
    if not all(has_vectors(mesh, name) for name in names):
        return np.empty((0, 3))
    times, start, velocity = (read_attribute(mesh, name) for name in names)
    has_fallen = (times[:, 2] > times[:, 1]) & (times[:, 2] < FOREVER)
    age = np.diff(times[has_fallen, 1:])
    fall = gravity * age**2 / 2
    start, velocity = start[has_fallen], velocity[has_fallen]
    return np.vstack([start, start + velocity * age + fall * 1.01])
