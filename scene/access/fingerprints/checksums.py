"""Boils facts down to a number, and long collections with one call for each property."""

import zlib
from collections.abc import Collection as AnyOf
from typing import TypeVar

import bpy
import numpy as np
from bpy.types import ID, Mesh, Object, bpy_prop_collection, bpy_struct

from ....physics.arrays import Array
from ..state import Memo

Item = TypeVar("Item", bound=bpy_struct)

NUMBERS = {"FLOAT": np.float32, "INT": np.intc, "BOOLEAN": bool, "ENUM": np.intc}


class _Layers(Memo[tuple[int, list[int]]]):
    def drop_edited(self, edited: AnyOf[ID] | None) -> None:
        """Not those of a mesh in Edit Mode, where they cannot be read again."""
        meshes = bpy.data.meshes if edited is None else (b for b in edited if isinstance(b, Mesh))
        super().drop_edited([mesh for mesh in meshes if not mesh.is_editmode])


_layers = _Layers(until_edited=True)  # by mesh


def number(facts: object) -> int:
    return zlib.crc32(repr(facts).encode()) >> 1  # custom properties hold 31 bits


def column(items: "bpy_prop_collection[Item]", name: str) -> int:
    """Of one numeric property of all the items."""
    if not len(items):
        return 0
    declared = items[0].bl_rna.properties[name]
    width = getattr(declared, "array_length", 0) or 1
    values: Array = np.empty(len(items) * width, NUMBERS[declared.type])
    items.foreach_get(name, values)
    return zlib.crc32(values.data)


def layers(obj: Object, mesh: Mesh) -> tuple[int, list[int]]:
    """Of the weights and attributes that modifiers can read; and the groups that have weights.

    Blender has no call for all weights.
    """
    if mesh.session_uid not in _layers:
        vertices = mesh.vertices if obj.vertex_groups else ()
        weights = [(g.group, g.weight) for vertex in vertices for g in vertex.groups]
        groups = sorted({group for group, _ in weights})
        ranks = {group: rank for rank, group in enumerate(groups)}  # as empty ones come and go
        facts: list[object] = [(ranks[group], weight) for group, weight in weights]
        for attribute in mesh.attributes:
            name, data = attribute.name, attribute.data  # type: ignore[attr-defined]
            is_blenders = name.startswith(".") or name in ("position", "material_index")
            if not is_blenders and attribute.data_type != "STRING" and len(data):
                declared = next(p for p in data[0].bl_rna.properties if p.type in NUMBERS)
                facts += [name, column(data, declared.identifier)]
        _layers[mesh.session_uid] = number(facts), groups
    return _layers[mesh.session_uid]
