"""Reads the solids that some objects show from the depsgraph.

Blender gives instances only one by one, those of the whole scene in a row. So an object is read
without that walk wherever its data says what it shows.
"""

import math
import re
from array import array
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple, cast
from weakref import WeakValueDictionary

import numpy as np
from bpy.types import (
    Collection,
    Context,
    Depsgraph,
    DepsgraphObjectInstance,
    NodesModifier,
    NodeTree,
    Object,
    ViewLayer,
)
from mathutils import Matrix

from ...nodes.building.builder import ROLE
from ...physics.hits import SOLID, WATER
from ...properties.effects import carries
from ...properties.kinds import Kind
from ..access import objects, visibility
from ..access.meshes import Geometry, read_geometry
from ..access.narrow import numbers, some
from . import tangibility
from .solids import Collider, Key, Scatter, Solid, is_invertible

_MOST_SINGLE = 64  # instances of one source, above which they become a scatter
_MAKES_INSTANCES = re.compile("Instance|ObjectInfo|CollectionInfo|StringToCurves|Import|Bake")
_ONLY_RIPPLE = {"Waterworks Ripples", "Waterworks Spray"}  # their instances are not solid
_WITH_A_MESH = {"MESH", "CURVE", "SURFACE", "FONT"}


class Source(NamedTuple):
    """An object that another makes instances of."""

    obj: Object
    is_intangible: bool


@dataclass
class Shown:
    """What one object shows."""

    solids: list[Solid] = field(default_factory=list)
    sources: dict[int, Source] = field(default_factory=dict)  # by `session_uid`
    collections: set[int] = field(default_factory=set)  # that it makes instances of
    blinks: bool = False  # something in those has keys on its visibility
    was_walked: bool = False
    is_hidden: bool = False  # with the eye, which keeps its instances out of the walk

    @property
    def is_instancer(self) -> bool:
        return self.was_walked or bool(self.collections)

    @property
    def instanced(self) -> set[int]:
        return self.collections.union(self.sources)

    def add_source(self, source: Object, owner: Object) -> bool:
        """Returns whether its instances can be hit."""
        is_intangible = source != owner and tangibility.is_intangible(source)
        self.sources[source.session_uid] = Source(source, is_intangible)
        return not is_intangible


class _Placings:
    """The instances of one source, as they are read."""

    def __init__(self) -> None:
        self.geometries: list[Geometry] = []
        self.choice_of: dict[int, int] = {}  # by the address of the evaluated mesh
        self.choices: list[int] = []
        self.ids: list[int] = []
        self.columns = array("f")  # 16 numbers for each

    def solids(self, key: Key, kind: int) -> list[Solid]:
        matrices = np.frombuffer(self.columns, np.float32).reshape(-1, 4, 4).transpose(0, 2, 1)
        choices, ids = np.array(self.choices), np.array(self.ids)
        kept = np.array(list(map(_has_faces, self.geometries)))[choices] & is_invertible(matrices)
        scatter = Scatter(key, self.geometries, choices[kept], matrices[kept], ids[kept], kind)
        count = len(scatter.ids)
        return [scatter] if count > _MOST_SINGLE else list(map(scatter.collider, range(count)))


# Objects with equal meshes share one copy, and so one BVH.
_distinct: WeakValueDictionary[int, Geometry] = WeakValueDictionary()


class Reading:
    """Serves one evaluation. Its objects must be enabled in viewports."""

    def __init__(self, depsgraph: Depsgraph) -> None:
        self._depsgraph = depsgraph
        self._geometries: dict[int, Geometry] = {}  # by the address of the evaluated data
        self._tree_instances: dict[NodeTree, bool] = {}

    def read(
        self, owners: Iterable[Object], unbent: Mapping[int, Geometry] | None = None
    ) -> dict[int, Shown]:
        """By `session_uid`, as is `unbent`: the meshes of objects whose shape has not changed."""
        found, to_walk = {}, {}
        for obj in owners:
            shown = Shown()
            if not self._read_directly(obj, obj, None, (obj.session_uid,), shown, unbent or {}):
                shown = Shown(was_walked=True, is_hidden=self.is_hidden(obj))
                if not shown.is_hidden:
                    to_walk[obj.session_uid] = shown
                elif obj.type == "MESH" and obj.show_instancer_for_viewport:
                    copy = obj.evaluated_get(self._depsgraph)
                    self._add(
                        shown, (obj.session_uid,), obj, self._geometry(copy), copy.matrix_world
                    )
            if held := _collections_in(obj):
                shown.collections = {each.session_uid for each in held}
                shown.blinks = any(visibility.blinks(o) for each in held for o in each.all_objects)
            found[obj.session_uid] = shown
        if to_walk:
            self._walk(to_walk)
        return found

    def is_hidden(self, obj: Object) -> bool:
        return not obj.visible_get(view_layer=self._depsgraph.view_layer)

    def _add(
        self, shown: Shown, key: Key, owner: Object, geometry: Geometry, matrix: Matrix
    ) -> None:
        if _has_faces(geometry) and _is_regular(matrix):
            shown.solids.append(Collider(key, geometry, np.array(matrix, float), _kind(owner)))

    def _read_directly(
        self,
        owner: Object,
        obj: Object,
        within: Matrix | None,
        key: Key,
        shown: Shown,
        unbent: Mapping[int, Geometry],
    ) -> bool:
        """`within` is the matrix of the instance that holds `obj`. False if this way fails."""
        copy = objects.evaluated_copy(obj, self._depsgraph)
        if copy is None:
            return True
        if self._needs_a_walk(obj):
            return False
        matrix = copy.matrix_world if within is None else within @ copy.matrix_world
        is_tangible = within is None or shown.add_source(obj, owner)
        if is_tangible and obj.type in _WITH_A_MESH:
            geometry = unbent.get(obj.session_uid) or self._geometry(copy)
            # Blender shows the mesh of a curve or a text as an instance, and so do the keys.
            self._add(shown, key if obj.type == "MESH" else (*key, 0), owner, geometry, matrix)
        if not (obj.is_instancer and (held := obj.instance_collection)):
            return True
        matrix = matrix @ Matrix.Translation((-held.instance_offset)[:])
        return all(
            self._read_directly(owner, each, matrix, (*key, each.session_uid), shown, unbent)
            for each in visibility.enabled_in(held)
        )

    def _needs_a_walk(self, obj: Object) -> bool:
        if obj.is_instancer:
            return obj.type != "EMPTY" or obj.instance_type != "COLLECTION"
        if obj.type == "META":
            return True
        for modifier in obj.modifiers:
            if isinstance(modifier, NodesModifier) and modifier.node_group:
                if modifier.node_group.get(ROLE) in _ONLY_RIPPLE:
                    continue
                if obj.type != "MESH" or self._makes_instances(modifier.node_group):
                    return True
            elif modifier.type == "PARTICLE_SYSTEM":
                return True
        return False

    def _makes_instances(self, tree: NodeTree) -> bool:
        if tree not in self._tree_instances:
            inner = filter(None, (getattr(node, "node_tree", None) for node in tree.nodes))
            has_own = any(_MAKES_INSTANCES.search(node.bl_idname) for node in tree.nodes)
            self._tree_instances[tree] = has_own or any(map(self._makes_instances, inner))
        return self._tree_instances[tree]

    def _walk(self, wanted: dict[int, Shown]) -> None:
        """Blender gives an object and its instances together. Before 5, stopping early leaks."""
        for evaluated, instances in groupby(self._depsgraph.object_instances, _owner_of):
            owner = cast(Object, evaluated.original)
            if owner.session_uid in wanted:
                self._read_instances(owner, instances, wanted[owner.session_uid])

    def _read_instances(
        self, owner: Object, instances: Iterable[DepsgraphObjectInstance], shown: Shown
    ) -> None:
        by_source: dict[int, _Placings | None] = {}
        for instance in instances:
            copy = some(instance.object)
            if copy.type != "MESH" or not instance.show_self:
                continue
            if not instance.is_instance:
                self._add(
                    shown, (owner.session_uid,), owner, self._geometry(copy), copy.matrix_world
                )
                continue
            source = cast(Object, copy.original)
            if (uid := source.session_uid) not in by_source:
                is_tangible = shown.add_source(source, owner)
                by_source[uid] = _Placings() if is_tangible else None
            if placings := by_source[uid]:
                self._place(instance, copy, placings)
        for uid, placings in by_source.items():
            if placings:
                shown.solids += placings.solids((owner.session_uid, uid), _kind(owner))

    def _place(self, instance: DepsgraphObjectInstance, copy: Object, placings: _Placings) -> None:
        address = some(copy.data).as_pointer()
        if address not in placings.choice_of:
            placings.choice_of[address] = len(placings.geometries)
            placings.geometries.append(self._geometry(copy))
        placings.choices.append(placings.choice_of[address])
        placings.ids.append(hash(numbers(instance.persistent_id)[:]))
        for column in instance.matrix_world.transposed()[:]:
            placings.columns.extend(column[:])

    def _geometry(self, copy: Object) -> Geometry:
        # Curves that share their data can still differ, by their modifiers.
        address = some(copy.data).as_pointer() if copy.type == "MESH" else copy.as_pointer()
        if address not in self._geometries:
            fresh = read_geometry(copy)
            self._geometries[address] = _distinct.setdefault(fresh.digest, fresh)
        return self._geometries[address]


def solids_now(context: Context, owners: Iterable[Object]) -> list[Solid]:
    """For one use, by an operator."""
    return solids_in(context.evaluated_depsgraph_get(), some(context.view_layer), owners)


def solids_in(depsgraph: Depsgraph, view_layer: ViewLayer, owners: Iterable[Object]) -> list[Solid]:
    shown = visibility.evaluated(view_layer)
    wanted = [obj for obj in owners if obj in shown and tangibility.has_solids(obj)]
    return [solid for each in Reading(depsgraph).read(wanted).values() for solid in each.solids]


def _owner_of(instance: DepsgraphObjectInstance) -> Object:
    return some(instance.parent or instance.object)


def _collections_in(obj: Object) -> set[Collection]:
    held = obj.instance_collection if obj.is_instancer else None
    return {held}.union(*map(_collections_in, held.all_objects)) if held else set()


def _kind(owner: Object) -> int:
    return WATER if carries(owner, Kind.WATER) else SOLID


def _has_faces(geometry: Geometry) -> bool:
    return len(geometry.triangles) > 0 and geometry.is_finite


def _is_regular(matrix: Matrix) -> bool:
    """As `is_invertible`, which takes ten times as long for one."""
    size = abs(matrix.determinant())
    return 1e-24 < size < math.inf and math.isfinite(matrix.translation.length)
