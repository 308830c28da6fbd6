"""A jet's packets in its mesh: one triangle of attributes each, with no area."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...physics.arrays import Array
from ...physics.jet.packets import STORED, as_floats, column_of, empty_packets, join
from ...physics.jet.shape import CURVE_SAMPLES
from .. import objects
from ..meshes import read_attribute, write_attribute, write_triangles
from ..runtime import Cache

_BAKED = "waterworks_baked"  # a custom property of the mesh
_FEWEST = 2 * CURVE_SAMPLES // 3 + 1  # triangles, so that their corners can hold the curves
_FIRST_COLUMNS = [column_of(name) for name in STORED]


@dataclass
class _Contents:
    packets: Array
    curves: Array | None = None


_contents: Cache[_Contents] = Cache()  # by stream object


def is_baked(stream: Any) -> bool:
    return bool(stream and stream.data.get(_BAKED))


def set_baked(stream: Any, baked: bool) -> None:
    stream.data[_BAKED] = baked


def stored_packets(stream: Any) -> Array:
    if stream.session_uid not in _contents:
        packets = empty_packets(len(stream.data.polygons))
        for name in STORED if len(packets) else ():
            packets[name] = read_attribute(stream.data, name)
        _contents[stream.session_uid] = _Contents(packets)
    return _contents[stream.session_uid].packets


def write(stream: Any, packets: Array | None, curves: Array) -> None:
    """Writes only the attributes that differ from what the mesh holds. None keeps the packets."""
    if not objects.is_writable(stream):
        return
    mesh, held = stream.data, stored_packets(stream)
    contents = _contents[stream.session_uid]
    names = []
    if packets is not None:
        packets = contents.packets = join([packets, empty_packets(max(_FEWEST - len(packets), 0))])
        if len(packets) == len(held):
            differs = (as_floats(packets) != as_floats(held)).any(axis=0)
            differs = np.logical_or.reduceat(differs, _FIRST_COLUMNS)
            names = [name for name, changed in zip(STORED, differs, strict=True) if changed]
        else:
            corners = np.arange(3 * len(packets)).reshape(-1, 3)
            write_triangles(mesh, np.zeros((corners.size, 3)), corners)
            names, contents.curves = list(STORED), None
    for name in names:
        write_attribute(mesh, name, contents.packets[name], "FACE")
    if names or contents.curves is not curves:
        mesh.update_tag()
    if contents.curves is not curves:
        write_attribute(mesh, "curves", np.pad(curves, ((0, 0), (0, 1))))
        contents.curves = curves
