"""A digest of all that one data-block holds, and the other blocks that it points to.

It reads every property that Blender declares, apart from those known to be only for show. So
one that nobody thought of counts. A digest is the same at every frame and after renaming, but
only within one version of Blender.
"""

import re
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import PureWindowsPath

import numpy as np
from bpy import types
from bpy.types import ID, AnimData, FCurve, Mesh, Object, Property, bpy_prop_collection, bpy_struct

from ... import compat
from ...nodes.builder import ROLE
from ...properties.effects import EFFECTS, Kind, kind_of, settings_of
from .. import animation
from ..buoyancy import water
from ..meshes import read_vertices
from ..runtime import Cache

# Names, the state of editors, looks, and what Blender works out from other properties.
_FOR_SHOW = re.compile(
    r"""rna_type | name(_display)? | label | description | tag | use_(fake|extra)_user | original
    | preview | asset_data | override_library | library.* | is_runtime_data | is_override_data
    | select(_.*)? | hide_(select|value|probe.*|surface_pick|in_modifier) | lock | is_active
    | show_(?!viewport|render|instancer|only_shape).* | (empty_)?display(?!_percentage).*
    | (use_)?empty_image.* | active(_.*)? | .*_active_index | open_.* | panels | use_pin_to_last
    | color_tag | custom_shape.* | motion_path | animation_visualization | materials
    | material_slots | pass_index | visible_.* | is_holdout | is_shadow_catcher | light.*
    | lineart.* | shadow_terminator.* | use_grease.* | matrix(_world|_local|_basis)? | texspace_.*
    | all_objects | children_recursive | exporters | collection_(objects|children) | point_caches
    | (child_)?particles | pixels | node_warnings | annotation | grease_pencil | groups""",
    re.VERBOSE,
)
_FOR_SHOW_IN = {
    types.Object: "color dimensions",
    types.NodeTree: "interface view_center default_group_node_width",
    types.Node: """location location_absolute width height parent hide color use_custom_color
        internal_links warning_propagation""",
    types.NodeSocket: "hide",
    types.Armature: "edit_bones collections collections_all",
    types.Bone: "children collections color hide",
    types.PoseBone: "color hide",
    types.Camera: "angle angle_x angle_y dof background_images clip_start clip_end passepartout_alpha",
    types.NlaStrip: "strip_time",
    types.BezierSplinePoint: "hide",
    types.SplinePoint: "hide",
    types.Keyframe: "type",
}
_NOT_FOLLOWED = (types.Material, types.World, types.Scene, types.Action, types.Light)
_STAYS_LIVE = ("show_", "viewport_", "use_flight", "use_splash")  # of our own settings
_NUMBERS = {"FLOAT": np.float32, "INT": np.intc, "BOOLEAN": bool, "ENUM": np.intc}
# Collections of these are read whole, in one call for each property.
_MANY = (
    types.Keyframe, types.FCurveSample, types.ShapeKeyPoint, types.BezierSplinePoint,
    types.SplinePoint, types.LatticePoint,
)  # fmt: skip
_LAST_STEP = re.compile(r'(.*?)\.?(\w+|\["(?:[^"\\]|\\.)*"\])')

_layers: Cache[int] = Cache()  # by mesh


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


def forget_layers(meshes: Iterable[Mesh]) -> None:
    for mesh in meshes if _layers else ():
        if not mesh.is_editmode:  # where they cannot be read again
            _layers.pop(mesh.session_uid, None)


def number(facts: object) -> int:
    return zlib.crc32(repr(facts).encode()) >> 1  # custom properties hold 31 bits


class Reader:
    """Gathers the facts of one data-block. What is animated counts by its curves alone."""

    def __init__(self, block: ID) -> None:
        self._block = block
        self._facts: list[object] = []
        self._refers_to: list[ID] = []
        self._seen: dict[tuple[type, int], int] = {}
        self._animated = _animated_in(block)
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
            self.add_properties(struct, (n for n in _names_in(type(struct)) if n not in without))
            if hasattr(struct, "action"):
                self.add_curves(compat.fcurves(struct))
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
        for curve in filter(_bears_on_motion, curves):
            self._facts.append(
                (curve.data_path, curve.array_index, curve.mute, curve.extrapolation)
            )
            self._add_collection(curve.keyframe_points)
            self._add_collection(curve.sampled_points)
            for modifier in curve.modifiers:
                self._facts.append(
                    [_plain(getattr(modifier, n)) for n in _names_in(type(modifier))]
                )
            if curve.driver:
                self._add_driver(curve.driver)

    def add_object(self, obj: Object) -> None:
        kind = kind_of(obj)
        has_table = kind == Kind.SNOW or water.is_generated(obj)
        without = {"modifiers", *(["data"] if has_table else [])}
        if kind in EFFECTS:
            self._add_settings(settings_of(obj))
            without.add("hide_viewport")
        if kind == Kind.SNOW:  # where it stands makes no difference
            self.add_curves(animation.curves_under(obj, "waterworks."))
            self.add_curves(obj.animation_data.drivers if obj.animation_data else ())
        else:
            self.add_struct(obj, without)
        theirs = [each for each in obj.modifiers if not _is_upkept(each)]
        for modifier in theirs:
            self.add_struct(modifier)
        if theirs and isinstance(obj.data, Mesh) and not has_table:
            self.add(([group.name for group in obj.vertex_groups], _layers_of(obj, obj.data)))

    def add_mesh(self, mesh: Mesh) -> None:
        if not mesh.animation_data:
            self.add(zlib.crc32(read_vertices(mesh).data))
        for items, name, width in (
            (mesh.loops, "vertex_index", 1),
            (mesh.polygons, "loop_start", 1),
            (mesh.edges, "vertices", 2),
        ):
            self.add(_read(items, name, width, np.intc))
        self.add_properties(mesh, ("shape_keys", "animation_data"))

    def _add_value(self, struct: bpy_struct, name: str, value: object) -> None:
        indices = self._animated.get((struct.as_pointer(), name))
        if indices is None:
            self.add(value)
        elif isinstance(each := _plain(value), list):
            self.add([part for index, part in enumerate(each) if index not in indices])

    def _add_collection(self, items: "bpy_prop_collection[bpy_struct]") -> None:
        first = items[0] if len(items) else None
        is_keyed = self._animated and first and first.id_data == self._block
        if isinstance(first, _MANY) and (isinstance(first, types.Keyframe) or not is_keyed):
            for name in _names_in(type(first)):
                declared = first.bl_rna.properties[name]
                if declared.type in _NUMBERS:
                    width = getattr(declared, "array_length", 0) or 1
                    self.add(_read(items, name, width, _NUMBERS[declared.type]))
        else:
            for item in items:
                if not isinstance(item, types.NodeFrame):
                    self.add(item)

    def _add_animation(self, data: AnimData) -> None:
        before = len(self._facts)
        self.add_curves([*compat.fcurves(data), *data.drivers])
        self._add_collection(data.nla_tracks)
        if len(self._facts) == before:  # keys on a colour alone leave no trace
            self.add(None)
        else:
            self.add_properties(
                data, [n for n in _names_in(AnimData) if n.startswith(("use_", "action_"))]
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
        curves = [c for c in _all_curves(data) if c.data_path == whole] if data else []
        if curves:
            self._facts += [_read(c.keyframe_points, "co", 2, np.float32) for c in curves]
        elif whole.endswith("]") or not re.search(r"frame_(current|float)|matrix|dimensions", path):
            try:
                self._facts.append(_plain(block.path_resolve(path)))
            except ValueError:
                self._facts.append(None)

    def _add_settings(self, group: types.PropertyGroup) -> None:
        """Leaving out defaults keeps the digest the same when a release adds a setting."""
        for declared in group.bl_rna.properties:
            name = declared.identifier
            is_setting = declared.is_runtime and not (declared.is_hidden or declared.is_readonly)
            if is_setting and not name.startswith(_STAYS_LIVE):
                value = getattr(group, name)
                is_animated = (group.as_pointer(), name) in self._animated
                if isinstance(value, Object) or is_animated or not _is_default(declared, value):
                    self.add(name)
                    self._add_value(group, name, value)


@cache
def _names_in(kind: type[bpy_struct]) -> tuple[str, ...]:
    """Of the properties that can bear on a result."""
    shown = {
        n for base, names in _FOR_SHOW_IN.items() if issubclass(kind, base) for n in names.split()
    }
    # Add-ons hang their properties on these. Ours are read apart.
    is_host = issubclass(kind, ID | types.Bone | types.PoseBone)
    return tuple(
        each.identifier
        for each in kind.bl_rna.properties
        if (each.type in {"POINTER", "COLLECTION"} or not each.is_readonly)
        and not (each.is_runtime and is_host) and each.identifier not in shown
        and not _FOR_SHOW.fullmatch(each.identifier)
    )  # fmt: skip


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


def _read(items: "bpy_prop_collection[bpy_struct]", name: str, width: int, kind: type) -> int:
    values: np.ndarray = np.empty(len(items) * width, kind)
    items.foreach_get(name, values)
    return zlib.crc32(values.data)


def _all_curves(data: AnimData) -> list[FCurve]:
    curves = [*compat.fcurves(data), *data.drivers]
    strips = [strip for track in data.nla_tracks for strip in track.strips]
    for strip in strips:
        strips += strip.strips
        curves += compat.fcurves(strip)
    return [curve for curve in curves if not curve.mute]


def _animated_in(block: ID) -> dict[tuple[int, str], set[int]]:
    """The animated indices of each property, by the address of its struct and its name."""
    data = getattr(block, "animation_data", None)
    found: dict[tuple[int, str], set[int]] = {}
    for curve in _all_curves(data) if data else ():
        if steps := _LAST_STEP.fullmatch(curve.data_path):
            try:
                owner = block.path_resolve(steps[1]) if steps[1] else block
            except ValueError:  # what it animated has gone
                continue
            if isinstance(owner, bpy_struct):
                found.setdefault((owner.as_pointer(), steps[2]), set()).add(curve.array_index)
    for strip in (s for track in data.nla_tracks for s in track.strips) if data else ():
        found[strip.as_pointer(), "influence"] = {0}
    return found


def _bears_on_motion(curve: FCurve) -> bool:
    name = curve.data_path.rpartition(".")[2]
    is_live = curve.data_path.startswith("waterworks.") and name.startswith(_STAYS_LIVE)
    return not (
        is_live or _FOR_SHOW.fullmatch(name) or curve.data_path.startswith(("dof.", "color"))
    )


def _custom_numbers(block: ID) -> list[tuple[str, object]]:
    return [(key, value) for key, value in block.items() if isinstance(value, int | float)]


def _is_upkept(modifier: types.Modifier) -> bool:
    """One of ours that only shows an effect, whose inputs upkeep sets."""
    group = getattr(modifier, "node_group", None)
    return bool(group and ROLE in group and not group[ROLE].endswith(("Origin", "Mirror")))


def _layers_of(obj: Object, mesh: Mesh) -> int:
    """The weights and attributes that modifiers can read. Blender has no call for all weights."""
    if mesh.session_uid not in _layers:
        facts: list[object] = []
        if obj.vertex_groups:
            facts += [(g.group, g.weight) for vertex in mesh.vertices for g in vertex.groups]
        for attribute in mesh.attributes:
            is_own = attribute.name.startswith(".") or attribute.name in (
                "position",
                "material_index",
            )
            if not is_own and attribute.data_type != "STRING" and len(attribute.data):  # type: ignore[attr-defined]
                first = attribute.data[0]  # type: ignore[attr-defined]
                declared = next(p for p in first.bl_rna.properties if p.type in _NUMBERS)
                width = declared.array_length or 1
                facts += [
                    attribute.name,
                    _read(attribute.data, declared.identifier, width, _NUMBERS[declared.type]),
                ]  # type: ignore[attr-defined]
        _layers[mesh.session_uid] = number(facts)
    return _layers[mesh.session_uid]
