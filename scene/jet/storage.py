"""A jet's packets in its mesh: one triangle of attributes each, with no area."""

from dataclasses import dataclass

import numpy as np
from bpy.types import Object

from ...physics import barriers
from ...physics.arrays import Array
from ...physics.jet.packets import STORED, as_floats, column_of, empty_packets, join
from ...physics.jet.shape import CURVE_SAMPLES
from ..access import objects
from ..access.meshes import has_attribute, read_attribute, write_attribute, write_triangles
from ..access.narrow import mesh_of
from ..access.state import Memo
from ..cache import fields

_FEWEST = 2 * CURVE_SAMPLES // 3 + 1  # triangles, so that their corners can hold the curves
# A jet in the open stores no barriers, which then read as 0.
_ALWAYS = set(STORED) - set(barriers.FIELDS)
_FIRST_COLUMNS = [column_of(name) for name in STORED]


@dataclass
class _Contents:
    packets: Array
    mesh: tuple[int, ...]  # of `_outline`
    curves: Array | None = None


_contents: Memo[_Contents] = Memo()  # by stream object


def stored_packets(stream: Object) -> Array:
    """There are none in a mesh that an edit has broken."""
    if stream.type != "MESH":
        return empty_packets(0)
    known, mesh = _contents.get(stream.session_uid), mesh_of(stream)
    if known is None or known.mesh != _outline(stream):
        has_triangles = len(mesh.vertices) == 3 * len(mesh.polygons)
        is_whole = has_triangles and all(has_attribute(mesh, name) for name in _ALWAYS)
        if is_whole and mesh.is_editmode:  # where attributes read as empty
            return known.packets if known else empty_packets(0)
        packets = empty_packets(len(mesh.polygons) if is_whole else 0)
        for name in STORED if len(packets) else ():
            packets[name] = read_attribute(mesh, name) if has_attribute(mesh, name) else 0
        known = _contents[stream.session_uid] = _Contents(packets, _outline(stream))
    return known.packets


def _outline(stream: Object) -> tuple[int, ...]:
    """Changes if the user swaps the mesh, or merges or deletes any of it. So does a bake."""
    mesh = mesh_of(stream)
    return mesh.session_uid, len(mesh.vertices), len(mesh.polygons), fields.stored_digest(stream)


def write(stream: Object, packets: Array | None, curves: Array) -> None:
    """Writes only the attributes that differ from what the mesh holds. None keeps the packets."""
    if not objects.is_writable(stream):
        return
    mesh, held = mesh_of(stream), stored_packets(stream)
    contents = _contents[stream.session_uid]
    names = []
    if packets is None and len(held) < _FEWEST:  # an edit has broken the bake
        packets = held[:0]
    if packets is not None:
        packets = contents.packets = join([packets, empty_packets(max(_FEWEST - len(packets), 0))])
        if len(packets) == len(held):
            differs = (as_floats(packets) != as_floats(held)).any(axis=0)
            differs = np.logical_or.reduceat(differs, _FIRST_COLUMNS)
            names = [name for name, changed in zip(STORED, differs, strict=True) if changed]
        else:
            corners = np.arange(3 * len(packets)).reshape(-1, 3)
            write_triangles(mesh, np.zeros((corners.size, 3)), corners)
            names = [name for name in STORED if name in _ALWAYS or packets[name].any()]
            contents.curves = None
    for name in names:
        write_attribute(mesh, name, contents.packets[name], "FACE")
    if names or contents.curves is not curves:
        mesh.update_tag()
    if contents.curves is not curves:
        write_attribute(mesh, "curves", np.pad(curves, ((0, 0), (0, 1))))
        contents.curves = curves
    contents.mesh = _outline(stream)
