"""Meshes to arrays, and arrays to mesh attributes."""

import zlib
from collections.abc import Iterable
from functools import cached_property
from itertools import repeat
from typing import Literal, cast

import bpy
import numpy as np
from bpy.types import Attribute, Mesh, Object
from mathutils import Vector
from mathutils.bvhtree import BVHTree

from ...nodes.building.builder import PREFIX
from ...nodes.water.keep_out import SURFACE
from ...nodes.water.ripples import LIFT
from ...physics.arrays import Array
from ...physics.meshes import surface
from .narrow import mesh_of


class Geometry:
    """A copy of a mesh's triangles, in its own space. It stays valid whatever Blender frees."""

    def __init__(self, vertices: Array, triangles: Array, loops: Array | None = None) -> None:
        self.vertices, self.triangles = vertices, triangles
        self._loops = loops  # for each triangle, its three among the corners of all polygons

    @property
    def without_twins(self) -> Array:
        """Its triangles, with one face for each pair of twins."""
        return self.triangles[~self.are_twins]

    @cached_property
    def are_twins(self) -> Array:
        """For each triangle, whether an earlier face can stand for it."""
        faces = np.arange(len(self.triangles))
        if self._loops is not None and len(faces):
            a, b, c = self._loops.T
            passed = np.maximum.accumulate(np.maximum(np.maximum(a, b), c))
            faces[1:] = np.cumsum(np.minimum(np.minimum(a, b), c)[1:] > passed[:-1])
        return surface.are_twins(self.vertices, self.triangles, faces)

    @cached_property
    def tidy(self) -> "Geometry":
        """Without twins or loose vertices."""
        vertices, triangles, _ = surface.compact(self.vertices, self.without_twins)
        is_same = len(vertices) == len(self.vertices) and len(triangles) == len(self.triangles)
        return Geometry(*((self.vertices, self.triangles) if is_same else (vertices, triangles)))

    @cached_property
    def digest(self) -> int:
        return zlib.crc32(self.vertices.data) << 32 | zlib.crc32(self.triangles.data)

    @cached_property
    def bounds(self) -> Array:
        """(2, 3)"""
        axes = self.vertices.T
        return np.array([[axis.min() for axis in axes], [axis.max() for axis in axes]], float)

    @cached_property
    def is_finite(self) -> bool:
        return bool(np.isfinite(self.bounds).all())

    @cached_property
    def tree(self) -> BVHTree:
        polygons = self.triangles.tolist()
        return BVHTree.FromPolygons(self.vertices.tolist(), polygons, all_triangles=True)

    def nearest(self, points: Array, reach: Array) -> tuple[Array, Array]:
        """The point on it that is nearest to each, and its triangle, or −1 if out of reach."""
        return _places(map(self.tree.find_nearest, points.tolist(), reach.tolist()))

    def met(self, points: Array, way: Array, reach: Array) -> tuple[Array, Array]:
        """As `nearest`, along one direction, or along one for each."""
        ways = repeat(way.tolist()) if way.ndim == 1 else way.tolist()
        return _places(map(self.tree.ray_cast, points.tolist(), ways, reach.tolist()))

    def rows_in(self, box: Array) -> Array:
        """Of the triangles that may reach into a box (2, 3)."""
        sides = np.zeros(len(self.vertices), np.uint8)  # a bit for each side of the box
        for axis, values in enumerate(self.vertices.T):
            sides |= (values < box[0, axis]).view(np.uint8) << 2 * axis
            sides |= (values > box[1, axis]).view(np.uint8) << 2 * axis + 1
        a, b, c = sides.take(self.triangles).T
        return np.flatnonzero((a & b & c) == 0)


def _places(
    hits: Iterable[tuple[Vector | None, object, int | None, object]],
) -> tuple[Array, Array]:
    rows = [(0, 0, 0, -1) if place is None else (*place[:], face) for place, _, face, _ in hits]
    found = np.array(rows, float).reshape(-1, 4)
    return found[:, :3], found[:, 3].astype(int)


def read_geometry(evaluated: Object) -> Geometry:
    """Of an evaluated mesh, curve or text. Water that is cut away inside boats is read whole."""
    if evaluated.type == "MESH" and not mesh_of(evaluated).is_editmode:
        return read_mesh(mesh_of(evaluated))
    try:
        return read_mesh(evaluated.to_mesh())
    finally:
        evaluated.to_mesh_clear()


def read_vertices(mesh: Mesh) -> Array:
    vertices = np.empty((len(mesh.vertices), 3), np.float32)
    mesh.vertices.foreach_get("co", vertices.ravel())
    return vertices


def without_ripples(mesh: Mesh, vertices: Array) -> Array:
    lift = mesh.attributes.get(LIFT)
    return vertices - _values(lift) if lift else vertices


def read_mesh(mesh: Mesh | None) -> Geometry:
    if mesh is None or len(mesh.polygons) == 0:
        return Geometry(np.zeros((1, 3), np.float32), np.empty((0, 3), np.intc))
    attributes = mesh.attributes
    vertices = without_ripples(mesh, _values(attributes.get(SURFACE) or attributes["position"]))
    # Two raw copies and a look-up are ten times as fast as reading the triangles' vertices.
    corners = np.empty((len(mesh.loop_triangles), 3), np.uintc)
    mesh.loop_triangles.foreach_get("loops", corners.ravel())
    corner_vertices = np.empty(len(mesh.loops), np.intc)
    _items(attributes[".corner_vert"]).foreach_get("value", corner_vertices)
    return Geometry(vertices, corner_vertices.take(corners), corners)


def has_attribute(mesh: Mesh, name: str) -> bool:
    return PREFIX + name in mesh.attributes


def has_vectors(mesh: Mesh, name: str) -> bool:
    """A join can bring in an attribute of the same name and another type."""
    return has_attribute(mesh, name) and mesh.attributes[PREFIX + name].data_type == "FLOAT_VECTOR"


def read_attribute(mesh: Mesh, name: str) -> Array:
    return _values(mesh.attributes[PREFIX + name])


def _values(attribute: Attribute) -> Array:
    is_vector, items = attribute.data_type == "FLOAT_VECTOR", _items(attribute)
    values = np.empty((len(items), 3) if is_vector else len(items), np.float32)
    items.foreach_get("vector" if is_vector else "value", values.ravel())
    return values


def _items(attribute: Attribute) -> "bpy.types.bpy_prop_collection[bpy.types.FloatAttributeValue]":
    return cast(bpy.types.FloatAttribute, attribute).data


def write_attribute(
    mesh: Mesh, name: str, values: Array, domain: Literal["POINT", "FACE"] = "POINT"
) -> None:
    """`values` is (n,) or (n, 3). Elements past the first n get zero."""
    is_vector = values.ndim == 2
    attribute = mesh.attributes.get(PREFIX + name) or mesh.attributes.new(
        PREFIX + name, "FLOAT_VECTOR" if is_vector else "FLOAT", domain
    )
    padded = np.ascontiguousarray(values, np.float32)
    if len(values) != len(_items(attribute)):
        padded = np.zeros((len(_items(attribute)), *values.shape[1:]), np.float32)
        padded[: len(values)] = values
    _items(attribute).foreach_set("vector" if is_vector else "value", padded.ravel())


def write_triangles(mesh: Mesh, vertices: Array, triangles: Array) -> None:
    """Replaces all that the mesh holds, apart from its materials."""
    mesh.clear_geometry()
    mesh.vertices.add(len(vertices))
    mesh.loops.add(triangles.size)
    if len(vertices):
        _items(mesh.attributes["position"]).foreach_set(
            "vector", vertices.astype(np.float32).ravel()
        )
    if len(triangles):
        corners = _items(mesh.attributes[".corner_vert"])
        corners.foreach_set("value", triangles.astype(np.intc).ravel())
    mesh.polygons.add(len(triangles))
    mesh.polygons.foreach_set("loop_start", np.arange(0, triangles.size, 3, dtype=np.intc))
    mesh.update(calc_edges=True)
