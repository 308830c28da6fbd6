"""Keeps an effect's timeline in step with its settings, in memory and in its mesh.

The nodes read only the mesh, so water and snow are right at any frame without the add-on. Keys
are sampled straight from their curves. What only playing can tell is sampled by a bake.
"""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from bpy.types import Object

from ..physics.arrays import Array
from ..physics.timeline import Timeline
from ..properties.effects import kind_of, settings_of
from . import animation, objects, units
from .meshes import has_attribute, read_attribute, write_attribute
from .runtime import Cache

_SAMPLES = "waterworks_samples"  # a custom property of the mesh
_MAX_KEYED_FRAMES = 20_000  # beyond the scene's range, on either side
Builder = Callable[[Array, dict[str, Array]], Timeline]


@dataclass
class _Entry:
    key: object
    timeline: Timeline
    written_to: int = 0  # the mesh's session_uid


_entries: Cache[_Entry] = Cache()


def prefix_of(obj: Any) -> str:
    return f"waterworks.{kind_of(obj).lower()}."


def timeline_of(
    scene: Any, obj: Any, names: Sequence[str], build: Builder, context: object = None
) -> Timeline:
    """Writes nothing, so drawing may call it. `context` is all else that `build` depends on."""
    prefix, group = prefix_of(obj), settings_of(obj)
    curves = animation.curves_under(obj, prefix)
    samples = obj.data.get(_SAMPLES)
    driven = animation.driven_paths(obj)
    known = {curve.data_path for curve in curves} | (driven if samples else set())
    key = (
        animation.unanimated_values(group, prefix, names, known),
        animation.curves_digest(curves),
        (scene.frame_start, scene.frame_end, units.frame_rate(scene)),
        samples and tuple(samples.keys()),
        context,
    )
    entry = _entries.get(obj.session_uid)
    if entry is None or entry.key != key:
        frames = _frames(scene, curves, bool(samples))
        columns = animation.sample(group, prefix, names, frames)
        for name in set(samples.keys()) - {"first_frame"} if samples else ():
            if name not in names or prefix + name in driven:
                columns[name] = _sampled(samples, name, frames)
        entry = _entries[obj.session_uid] = _Entry(key, build(frames, columns))
    return entry.timeline


def write(obj: Any) -> None:
    """Stores the timeline that `timeline_of` last gave, unless the mesh has it already."""
    entry = _entries[obj.session_uid]
    if not objects.is_writable(obj):
        return
    if objects.is_shared(obj.data):  # a linked duplicate has settings of its own
        obj.data = obj.data.copy()
    mesh, timeline = obj.data, entry.timeline
    if entry.written_to == mesh.session_uid:
        return
    mesh.vertices.add(max(timeline.rows - len(mesh.vertices), 0))
    for name, column in _table(timeline).items():
        write_attribute(mesh, name, column)
    mesh.update_tag()
    entry.written_to = mesh.session_uid


def check(obj: Object) -> None:
    """After an edit of the mesh, which may have merged, deleted or reordered the table's rows."""
    entry = _entries.get(obj.session_uid)
    if entry and objects.is_writable(obj):
        for name, column in _table(entry.timeline).items():
            held = read_attribute(obj.data, name) if has_attribute(obj.data, name) else column[:0]  # type: ignore[arg-type]
            if not np.array_equal(held[: len(column)], column, equal_nan=True):
                entry.written_to = 0


def rewrite(obj: Any) -> None:
    """For a mesh whose attributes were cleared."""
    _entries.pop(obj.session_uid, None)


def driven_names(obj: Any) -> list[str]:
    prefix = prefix_of(obj)
    names = (p.removeprefix(prefix) for p in animation.driven_paths(obj) if p.startswith(prefix))
    return [name for name in names if name in settings_of(obj).bl_rna.properties]


def has_samples(obj: Any, name: str = "first_frame") -> bool:
    return name in obj.data.get(_SAMPLES, ())


def samples_digest(obj: Object) -> int:
    """Of the driven settings. Snow drops its samples of the camera when it sees that move."""
    samples = obj.data.get(_SAMPLES, {}) if obj.data else {}
    names = sorted(set(driven_names(obj)) & set(samples.keys()))
    values = [list(axis) for name in names for axis in samples[name]]
    return zlib.crc32(repr((samples.get("first_frame"), values)).encode())


def store_samples(obj: Any, first_frame: int, rows: list[dict[str, Any]]) -> None:
    """`rows` holds, for each frame, values by name."""
    columns = {name: np.array([row[name] for row in rows], np.float32) for name in rows[0]}
    stored = {name: list(each.reshape(len(rows), -1).T.copy()) for name, each in columns.items()}
    obj.data[_SAMPLES] = stored | {"first_frame": first_frame}
    rewrite(obj)


def drop_samples(obj: Any, names: Sequence[str] = ()) -> None:
    """Those named, or else all."""
    if has_samples(obj) and objects.is_writable(obj):
        for name in names:
            obj.data[_SAMPLES].pop(name, None)
        if not names:
            del obj.data[_SAMPLES]


def _table(timeline: Timeline) -> dict[str, Array]:
    header = {"first_frame": np.array([timeline.first_frame]), "rows": np.array([timeline.rows])}
    return timeline.columns | header


def _sampled(samples: Any, name: str, frames: Array) -> Array:
    values = np.array([list(axis) for axis in samples[name]]).T
    column = values[np.clip(frames - samples["first_frame"], 0, len(values) - 1)]
    return column if column.shape[1] > 1 else column[:, 0]


def _frames(scene: Any, curves: list[Any], has_baked_samples: bool) -> Array:
    """Two rows more at each end than anything changes in, so that the table continues level."""
    if not curves and not has_baked_samples:
        return np.arange(2)
    ends = np.array([scene.frame_start, scene.frame_end, *(f for c in curves for f in c.range())])
    ends = np.clip(ends, ends[0] - _MAX_KEYED_FRAMES, ends[1] + _MAX_KEYED_FRAMES)
    return np.arange(int(np.floor(ends.min())) - 2, int(np.ceil(ends.max())) + 3)
