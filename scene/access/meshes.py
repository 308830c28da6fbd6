"""Meshes to arrays, and arrays to mesh attributes."""

import zlib
from functools import cached_property
from typing import Literal, cast

import bpy
import numpy as np
from bpy.types import Attribute, Mesh, Object
from mathutils.bvhtree import BVHTree

from ...nodes.builder import PREFIX
from ...nodes.keep_out import SURFACE
from ...physics import surface
from ...physics.arrays import Array
from .narrow import mesh_of


class Geometry:
    """A copy of a mesh's triangles, in its own space. It stays valid whatever Blender frees."""

    def __init__(self, vertices: Array, triangles: Array, loops: Array | None = None) -> None:
        self.vertices, self.triangles = vertices, triangles
        self._loops = loops  # for each triangle, its three among the corners of all polygons

    @cached_property
    def tidy(self) -> "Geometry":
        """Without loose vertices, and with one face for each pair of twins."""
        faces = np.arange(len(self.triangles))
        if self._loops is not None and len(faces):
            a, b, c = self._loops.T
            passed = np.maximum.accumulate(np.maximum(np.maximum(a, b), c))
            faces[1:] = np.cumsum(np.minimum(np.minimum(a, b), c)[1:] > passed[:-1])
        vertices, triangles = surface.tidy(self.vertices, self.triangles, faces)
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


def read_geometry(evaluated: Object) -> Geometry:
    """Of an evaluated mesh, curve or text. Water that is cut away inside boats is read whole."""
    if evaluated.type == "MESH" and not mesh_of(evaluated).is_editmode:
        return _read(mesh_of(evaluated))
    try:
        return _read(evaluated.to_mesh())
    finally:
        evaluated.to_mesh_clear()


def read_vertices(mesh: Mesh) -> Array:
    vertices = np.empty((len(mesh.vertices), 3), np.float32)
    mesh.vertices.foreach_get("co", vertices.ravel())
    return vertices


def _read(mesh: Mesh | None) -> Geometry:
    if mesh is None or len(mesh.polygons) == 0:
        return Geometry(np.zeros((1, 3), np.float32), np.empty((0, 3), np.intc))
    attributes = mesh.attributes
    vertices = _values(attributes.get(SURFACE) or attributes["position"])
    # Two raw copies and a look-up are ten times as fast as reading the triangles' vertices.
    corners = np.empty((len(mesh.loop_triangles), 3), np.uintc)
    mesh.loop_triangles.foreach_get("loops", corners.ravel())
    corner_vertices = np.empty(len(mesh.loops), np.intc)
    _items(attributes[".corner_vert"]).foreach_get("value", corner_vertices)
    return Geometry(vertices, corner_vertices.take(corners), corners)


def has_attribute(mesh: Mesh, name: str) -> bool:
    return PREFIX + name in mesh.attributes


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
    padded = np.zeros((len(_items(attribute)), *values.shape[1:]), np.float32)
    padded[: len(values)] = values
    _items(attribute).foreach_set("vector" if is_vector else "value", padded.ravel())


def write_triangles(mesh: Mesh, vertices: Array, triangles: Array) -> None:
    """Replaces all that the mesh holds, apart from its materials."""
    mesh.clear_geometry()
    mesh.vertices.add(len(vertices))
    mesh.vertices.foreach_set("co", vertices.astype(np.float32).ravel())
    mesh.loops.add(triangles.size)
    mesh.loops.foreach_set("vertex_index", triangles.astype(np.intc).ravel())
    mesh.polygons.add(len(triangles))
    mesh.polygons.foreach_set("loop_start", np.arange(0, triangles.size, 3, dtype=np.intc))
    mesh.update(calc_edges=True)
