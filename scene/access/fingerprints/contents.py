"""A digest of all that one data-block holds, and the other blocks that it points to.

It reads every property that Blender declares, apart from those known to be only for show. So
one that nobody thought of counts. A digest is the same at every frame and after renaming, but
only within one version of Blender.
"""

import re
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import PureWindowsPath
from typing import cast

from bpy import types
from bpy.types import ID, AnimData, FCurve, Mesh, Object, Property, bpy_prop_collection, bpy_struct

from .... import compat
from ....properties.effects import is_placed, kinds_of, settings_of
from ....properties.kinds import EFFECTS
from .. import animation, objects
from ..meshes import read_vertices
from . import animated, checksums, relevance
from .checksums import Item, column, number

_NOT_FOLLOWED = (types.Material, types.World, types.Scene, types.Action, types.Light)
# Collections of these are read whole, in one call for each property.
_MANY = (
    types.Keyframe, types.FCurveSample, types.ShapeKeyPoint, types.BezierSplinePoint,
    types.SplinePoint, types.LatticePoint,
)  # fmt: skip


@dataclass(frozen=True)
class Contents:
    digest: int
    refers_to: tuple[ID, ...]
    has_drivers: bool  # whose inputs an edit of any other block can change


def contents_of(block: ID) -> Contents:
    reader = Reader(block)
    if isinstance(block, Mesh):
        reader.add_mesh(block)
    elif isinstance(block, Object):
        reader.add_object(block)
    else:
        reader.add_struct(block)
    return reader.contents()


class Reader:
    """Gathers the facts of one data-block. What is animated counts by its curves alone."""

    def __init__(self, block: ID) -> None:
        self._block = block
        self._facts: list[object] = []
        self._refers_to: list[ID] = []
        self._seen: dict[tuple[type, int], int] = {}
        self._animated = animated.properties_in(block)
        self._has_drivers = False

    def contents(self) -> Contents:
        return Contents(number(self._facts), tuple(self._refers_to), self._has_drivers)

    def add(self, fact: object) -> None:
        if isinstance(fact, ID):
            if not isinstance(fact, _NOT_FOLLOWED):
                self._facts.append(len(self._refers_to))
                self._refers_to.append(fact)
        elif isinstance(fact, AnimData):
            self._add_animation(fact)
        elif isinstance(fact, bpy_struct):
            self.add_struct(fact)
        elif isinstance(fact, bpy_prop_collection):
            self._add_collection(fact)
        else:
            self._facts.append(_plain(fact))

    def add_struct(self, struct: bpy_struct, without: Iterable[str] = ()) -> None:
        key = (type(struct), struct.as_pointer())
        if struct.id_data != self._block:  # such as a pose's bone, which its armature holds
            self.add(getattr(struct, "name", None))
        elif key in self._seen:
            self.add(self._seen[key])
        else:
            self._seen[key] = len(self._seen)
            self.add(type(struct).__name__)
            self.add_properties(struct, (n for n in relevance.names_of(struct) if n not in without))
            if hasattr(struct, "action"):
                self.add_curves(compat.fcurves(cast(types.NlaStrip, struct)))
            if isinstance(struct, types.NodesModifier):
                for name, value in compat.custom_inputs(struct):
                    self._add_value(struct, f'["{name}"]', value)

    def add_properties(self, struct: bpy_struct, names: Iterable[str]) -> None:
        for name in names:
            value = getattr(struct, name)
            if isinstance(value, str) and name.endswith(("path", "directory")) and "/" in value:
                value = PureWindowsPath(value).name  # saving elsewhere rewrites the rest
            self._add_value(struct, name, value)

    def add_curves(self, curves: Iterable[FCurve]) -> None:
        for curve in filter(relevance.bears_on_motion, curves):
            self._facts.append(
                (curve.data_path, curve.array_index, curve.mute, curve.extrapolation)
            )
            self._add_collection(curve.keyframe_points)
            self._add_collection(curve.sampled_points)
            for modifier in curve.modifiers:
                self._facts.append(
                    [_plain(getattr(modifier, n)) for n in relevance.names_of(modifier)]
                )
            if curve.driver:
                self._add_driver(curve.driver)

    def add_object(self, obj: Object) -> None:
        effects = [kind for kind in kinds_of(obj) if kind in EFFECTS]
        has_table = objects.is_generated(obj)
        without = {"modifiers", *(["data"] if has_table else [])}
        for kind in effects:
            self._add_settings(settings_of(obj, kind))
            without.add("hide_viewport")
        if not effects and relevance.is_blank(obj):
            without.add("hide_render")
        if is_placed(obj):
            self.add_struct(obj, without)
        else:
            self.add_curves(animation.curves_under(obj, "waterworks."))
            self.add_curves(obj.animation_data.drivers if obj.animation_data else ())
        theirs = [each for each in obj.modifiers if not relevance.only_shows_an_effect(each)]
        for modifier in theirs:
            self.add_struct(modifier)
        if theirs and isinstance(obj.data, Mesh) and not has_table:
            digest, weighted = checksums.layers(obj, obj.data)
            # To a modifier that names it, an empty group is not the same as none.
            named = {getattr(each, name) for each in theirs for name in relevance.group_names(each)}
            groups = enumerate(group.name for group in obj.vertex_groups)
            self.add((digest, [name for row, name in groups if row in weighted or name in named]))

    def add_mesh(self, mesh: Mesh) -> None:
        if not mesh.animation_data:
            self.add(zlib.crc32(read_vertices(mesh).data))
        self.add(column(mesh.loops, "vertex_index"))
        self.add(column(mesh.polygons, "loop_start"))
        self.add(column(mesh.edges, "vertices"))
        self.add_properties(mesh, ("shape_keys", "animation_data"))

    def _add_value(self, struct: bpy_struct, name: str, value: object) -> None:
        indices = self._animated.get((struct.as_pointer(), name))
        if indices is None:
            self.add(value)
        elif isinstance(each := _plain(value), list):
            self.add([part for index, part in enumerate(each) if index not in indices])

    def _add_collection(self, items: "bpy_prop_collection[Item]") -> None:
        first = items[0] if len(items) else None
        is_keyed = self._animated and first and first.id_data == self._block
        if isinstance(first, _MANY) and (isinstance(first, types.Keyframe) or not is_keyed):
            for name in relevance.names_of(first):
                if first.bl_rna.properties[name].type in checksums.NUMBERS:
                    self.add(column(items, name))
        else:
            for item in items:
                if relevance.counts(item):
                    self.add(item)

    def _add_animation(self, data: AnimData) -> None:
        before = len(self._facts)
        self.add_curves([*compat.fcurves(data), *data.drivers])
        self._add_collection(data.nla_tracks)
        if len(self._facts) == before:  # keys on a colour alone leave no trace
            self.add(None)
        else:
            self.add_properties(
                data, [n for n in relevance.names_of(data) if n.startswith(("use_", "action_"))]
            )

    def _add_driver(self, driver: types.Driver) -> None:
        self._facts.append((driver.type, driver.expression))
        self._has_drivers = True
        if driver.use_self:
            self._facts.append([_plain(value) for _, value in _custom_numbers(self._block)])
        for variable in driver.variables:
            self._facts.append((variable.name, variable.type))
            for target in variable.targets:
                if variable.type == "SINGLE_PROP" and target.id:
                    self._add_source(target.id, target.data_path)
                else:
                    self.add_struct(target)

    def _add_source(self, block: ID, path: str) -> None:
        """A driver may read any property of any block, a custom one or one for show."""
        self._facts.append(path)
        data = getattr(block, "animation_data", None)
        if block != self._block and not isinstance(block, _NOT_FOLLOWED):
            self.add(block)
        whole = re.sub(r"\[\d+\]$", "", path)
        curves = [c for c in animated.all_curves(data) if c.data_path == whole] if data else []
        if curves:
            self._facts += [column(c.keyframe_points, "co") for c in curves]
        elif whole.endswith("]") or not re.search(r"frame_(current|float)|matrix|dimensions", path):
            try:
                self._facts.append(_plain(block.path_resolve(path)))
            except ValueError:
                self._facts.append(None)

    def _add_settings(self, group: types.PropertyGroup) -> None:
        """Leaving out defaults keeps the digest the same when a release adds a setting."""
        for declared in filter(relevance.is_baked_in, group.bl_rna.properties):
            name = declared.identifier
            value = getattr(group, name)
            is_animated = (group.as_pointer(), name) in self._animated
            if isinstance(value, Object) or is_animated or not _is_default(declared, value):
                self.add(name)
                self._add_value(group, name, value)


def _plain(value: object) -> object:
    if isinstance(value, str | int | float | bytes | None):
        return value
    if isinstance(value, set):
        return sorted(value)
    if isinstance(value, bpy_struct):
        return type(value).__name__
    return [_plain(each) for each in value]  # type: ignore[attr-defined]


def _is_default(declared: Property, value: object) -> bool:
    if declared.type in {"POINTER", "STRING"}:
        return True
    default = declared.default_array if getattr(declared, "is_array", False) else declared.default  # type: ignore[attr-defined]
    return _plain(value) == _plain(default)


def _custom_numbers(block: ID) -> list[tuple[str, object]]:
    return [(key, value) for key, value in block.items() if isinstance(value, int | float)]
