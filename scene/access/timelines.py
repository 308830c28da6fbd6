"""Keeps an effect's timeline in step with its settings, in memory and in its mesh.

The nodes read only the mesh, so water and snow are right at any frame without the add-on. Keys
are sampled straight from their curves. What only playing can tell is sampled by a bake.
"""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import cast

import numpy as np
from bpy.types import FCurve, Object, Scene

from ...physics.arrays import Array
from ...physics.timeline import Timeline
from ...properties.effects import settings_of
from ...properties.kinds import Kind
from . import animation, objects, timing, units, winds
from .meshes import has_attribute, read_attribute, write_attribute
from .narrow import mesh_of
from .state import Memo

_SAMPLES = "waterworks_samples"  # a custom property of the mesh
_Samples = dict[str, Array]  # what that holds: (axes, frames) by name, and one number...
_FIRST_FRAME = "first_frame"  # ...under this name
_MAX_KEYED_FRAMES = 20_000  # beyond the scene's range, on either side
Builder = Callable[[Array, dict[str, Array]], Timeline]
Row = dict[str, animation.Plain]  # what a bake sampled at one frame, by name


@dataclass
class _Entry:
    key: object
    timeline: Timeline
    written_to: int = 0  # the mesh's session_uid


_entries: Memo[_Entry] = Memo()


def timeline_of(
    scene: Scene,
    obj: Object,
    kind: Kind,
    names: Sequence[str],
    build: Builder,
    context: object = None,
    varies: bool = False,
) -> Timeline:
    """Writes nothing, so drawing may call it.

    `context` is all else that `build` depends on, and `varies` is whether that does over time.
    """
    prefix, group = _prefix_of(kind), settings_of(obj, kind)
    curves = animation.curves_under(obj, prefix)
    samples = _samples_of(obj)
    driven = animation.driven_paths(obj)
    known = {curve.data_path for curve in curves} | (driven if samples else set())
    key = (
        animation.unanimated_values(group, prefix, names, known),
        animation.curves_digest(curves),
        (timing.span(scene), units.frame_rate(scene)),
        tuple(samples.keys()),
        winds.key(scene, group),
        context,
    )
    entry = _entries.get(obj.session_uid)
    if entry is None or entry.key != key:
        curves += winds.curves(scene) if winds.is_shared_by(scene, group) else []
        frames = _frames(scene, curves, varies or bool(samples))
        columns = winds.sample(scene, group, prefix, names, frames)
        for name in set(samples.keys()) - {_FIRST_FRAME}:
            if name not in names or prefix + name in driven:
                columns[name] = _sampled(samples, name, frames)
        entry = _entries[obj.session_uid] = _Entry(key, build(frames, columns))
    return entry.timeline


def write(obj: Object) -> None:
    """Stores the timeline that `timeline_of` last gave, unless the mesh has it already."""
    entry = _entries[obj.session_uid]
    if not objects.is_writable(obj):
        return
    if objects.is_shared(mesh_of(obj)):  # a linked duplicate has settings of its own
        obj.data = mesh_of(obj).copy()
    mesh, timeline = mesh_of(obj), entry.timeline
    if entry.written_to == mesh.session_uid:
        return
    longest = max(map(len, table_of(timeline).values()))
    mesh.vertices.add(max(longest - len(mesh.vertices), 0))
    for name, column in table_of(timeline).items():
        if column.any() or has_attribute(mesh, name):  # nodes read a missing one as zero
            write_attribute(mesh, name, column)
    mesh.update_tag()
    entry.written_to = mesh.session_uid


def check(obj: Object) -> None:
    """After an edit of the mesh, which may have merged, deleted or reordered the table's rows."""
    entry = _entries.get(obj.session_uid)
    if entry and objects.is_writable(obj):
        mesh = mesh_of(obj)
        for name, column in table_of(entry.timeline).items():
            held = read_attribute(mesh, name) if has_attribute(mesh, name) else 0 * column
            if not np.array_equal(held[: len(column)], column, equal_nan=True):
                entry.written_to = 0


def rewrite(obj: Object) -> None:
    """For a mesh whose attributes were cleared."""
    _entries.pop(obj.session_uid, None)


def driven_names(obj: Object, kind: Kind) -> list[str]:
    prefix = _prefix_of(kind)
    names = (p.removeprefix(prefix) for p in animation.driven_paths(obj) if p.startswith(prefix))
    return [name for name in names if name in settings_of(obj, kind).bl_rna.properties]


def has_samples(obj: Object, name: str = _FIRST_FRAME) -> bool:
    return name in _samples_of(obj)


def samples_digest(obj: Object, kind: Kind) -> int:
    """Of the driven settings. Snow drops its samples of the camera when it sees that move."""
    samples = _samples_of(obj)
    names = sorted(set(driven_names(obj, kind)) & set(samples.keys()))
    values = [list(axis) for name in names for axis in samples[name]]
    return zlib.crc32(repr((samples.get(_FIRST_FRAME), values)).encode())


def store_samples(obj: Object, first_frame: int, rows: list[Row]) -> None:
    columns = {name: np.array([row[name] for row in rows], np.float32) for name in rows[0]}
    stored = {name: list(each.reshape(len(rows), -1).T.copy()) for name, each in columns.items()}
    mesh_of(obj)[_SAMPLES] = {**stored, _FIRST_FRAME: first_frame}
    rewrite(obj)


def drop_samples(obj: Object, names: Sequence[str] = ()) -> None:
    """Those named, or else all."""
    if has_samples(obj) and objects.is_writable(obj):
        for name in names:
            _samples_of(obj).pop(name, None)
        if not names:
            del mesh_of(obj)[_SAMPLES]


def _prefix_of(kind: Kind) -> str:
    return f"waterworks.{kind.lower()}."


def _samples_of(obj: Object) -> _Samples:
    return cast(_Samples, obj.data.get(_SAMPLES, {}) if obj.data else {})


def table_of(timeline: Timeline) -> dict[str, Array]:
    header = {"first_frame": np.array([timeline.first_frame]), "rows": np.array([timeline.rows])}
    return timeline.columns | timeline.lists | header


def _sampled(samples: _Samples, name: str, frames: Array) -> Array:
    values = np.array([list(axis) for axis in samples[name]]).T
    column = values[np.clip(frames - samples[_FIRST_FRAME], 0, len(values) - 1)]
    return column if column.shape[1] > 1 else column[:, 0]


def _frames(scene: Scene, curves: list[FCurve], varies: bool) -> Array:
    """Two rows more at each end than anything changes in, so that the table continues level."""
    if not curves and not varies:
        return np.arange(2)
    keyed = (frame for curve in curves for frame in curve.range()[:])
    ends = np.array([timing.start(scene), timing.end(scene), *keyed])
    ends = np.clip(ends, ends[0] - _MAX_KEYED_FRAMES, ends[1] + _MAX_KEYED_FRAMES)
    return np.arange(int(np.floor(ends.min())) - 2, int(np.ceil(ends.max())) + 3)
