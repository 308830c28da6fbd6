"""The four over-life curves. Blender's curve widget needs a node, so each jet owns a group."""

from typing import Any

import bpy
import numpy as np

from ...nodes.builder import ROLE
from ...physics.arrays import Array
from ...physics.jet.shape import CURVE_SAMPLES, flat_curves
from ...properties.jet import CURVES
from .. import blocks
from ..runtime import Cache

_tables: Cache[tuple[object, Array]] = Cache()


def new_curves() -> Any:
    group: Any = bpy.data.node_groups.new(".Waterworks Jet Curves", "GeometryNodeTree")
    group[ROLE] = blocks.CURVES
    for name, points in CURVES.items():
        node = group.nodes.new("ShaderNodeFloatCurve")
        node.name = name
        curve = node.mapping.curves[0]
        curve.points[0].location, curve.points[1].location = points[0], points[-1]
        for point in points[1:-1]:
            curve.points.new(*point)
        for point in curve.points:
            point.handle_type = "AUTO_CLAMPED"
        node.mapping.clip_max_y = 3 if name.endswith("size") else 1
        node.mapping.update()
        node.mapping.reset_view()
    return group


def curve_node(jet: Any, name: str) -> Any:
    return jet.curves.nodes.get(name) if jet.curves else None


def curve_table(nozzle: Any) -> Array:
    """As physics/jet/shape.py takes it. It is the same array for as long as nothing changes."""
    jet = nozzle.waterworks.jet
    nodes = [curve_node(jet, name) if getattr(jet, f"use_{name}") else None for name in CURVES]
    key = [
        n and [(p.location[:], p.handle_type) for p in n.mapping.curves[0].points] for n in nodes
    ]
    known = _tables.get(nozzle.session_uid)
    if known and known[0] == key:
        return known[1]

    table = flat_curves()
    for index, node in enumerate(nodes):
        if node:
            mapping, first = node.mapping, index // 2 * CURVE_SAMPLES
            mapping.update()
            values = [
                mapping.evaluate(mapping.curves[0], x) for x in np.linspace(0, 1, CURVE_SAMPLES)
            ]
            table[first : first + CURVE_SAMPLES, index % 2] = values
    _tables[nozzle.session_uid] = key, np.clip(table, 0, np.array([100, 1], np.float32))
    return _tables[nozzle.session_uid][1]
