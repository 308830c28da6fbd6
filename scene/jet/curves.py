"""The four over-life curves. Blender's curve widget needs a node, so each jet owns a group."""

from typing import cast

import bpy
import numpy as np
from bpy.types import NodeTree, Object, ShaderNodeFloatCurve
from mathutils import Vector

from ...nodes.building.builder import ROLE
from ...physics.arrays import Array
from ...physics.jet.shape import CURVE_SAMPLES, flat_curves
from ...properties.effects import effect
from ...properties.jet import CURVES, JetProperties
from ..access import blocks
from ..access.narrow import some
from ..access.state import Memo

_tables: Memo[tuple[object, Array]] = Memo()


def new_curves() -> NodeTree:
    group = bpy.data.node_groups.new(".Waterworks Jet Curves", "GeometryNodeTree")
    group[ROLE] = blocks.CURVES
    for name, points in CURVES.items():
        node = cast(ShaderNodeFloatCurve, group.nodes.new("ShaderNodeFloatCurve"))
        node.name, mapping = name, some(node.mapping)
        curve = mapping.curves[0]
        curve.points[0].location, curve.points[1].location = Vector(points[0]), Vector(points[-1])
        for point in points[1:-1]:
            curve.points.new(*point)
        for made in curve.points:
            made.handle_type = "AUTO_CLAMPED"
        mapping.clip_max_y = 3 if name.endswith("size") else 1
        mapping.update()
        mapping.reset_view()
    return group


def curve_node(jet: JetProperties, name: str) -> ShaderNodeFloatCurve | None:
    return cast(ShaderNodeFloatCurve | None, jet.curves.nodes.get(name)) if jet.curves else None


def curve_table(nozzle: Object) -> Array:
    """A jet's curves, sampled for physics/jet/shape.py. The same array until they change."""
    jet = effect(nozzle).jet
    nodes = [curve_node(jet, name) if getattr(jet, f"use_{name}") else None for name in CURVES]
    mappings = [node.mapping if node else None for node in nodes]
    key = [m and [(p.location[:], p.handle_type) for p in m.curves[0].points] for m in mappings]
    known = _tables.get(nozzle.session_uid)
    if known and known[0] == key:
        return known[1]
    table = flat_curves()
    for index, mapping in enumerate(mappings):
        if mapping:
            first, curve = index // 2 * CURVE_SAMPLES, mapping.curves[0]
            mapping.update()
            values = [mapping.evaluate(curve, x) for x in np.linspace(0, 1, CURVE_SAMPLES)]
            table[first : first + CURVE_SAMPLES, index % 2] = values
    _tables[nozzle.session_uid] = key, np.clip(table, 0, np.array([100, 1], np.float32))
    return _tables[nozzle.session_uid][1]
