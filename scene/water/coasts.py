"""A water's coast is an object in no scene. Its faces are the shore. Its vertices hold the chart.

scene/coast/ makes it from the ground. Nodes and queries read only what is stored here.
"""

import math

import bpy
from bpy.types import NodesModifier, Object

from ...nodes.building import stamps
from ...nodes.building.builder import ROLE
from ...nodes.coast.shore import shore_material
from ...nodes.coast.sites import SAND
from ...nodes.flow.shading import fall_material
from ...physics.arrays import Array
from ...physics.coast.chart import Chart, Head
from ...physics.coast.charting import Coast
from ...physics.meshes.tiling import padded
from ...properties.effects import effect
from ...properties.kinds import TRAITS, Kind
from ..access import blocks, objects
from ..access.meshes import read_attribute, write_attribute, write_triangles
from ..access.narrow import mesh_of, some
from ..access.state import Memo
from ..cache import fields

_NAME = "Waterworks Coast"
_DIGEST = "waterworks_made_from"  # a custom property of its mesh

_charts: Memo[tuple[int, Array]] = Memo()  # by water, with its digest


def digest_of(obj: Object) -> int:
    """Of all that its coast was made from, or 0 if it has none."""
    holder = effect(obj).water.coast
    return int(holder.data.get(_DIGEST, 0)) if holder and holder.data else 0


def chart_of(obj: Object) -> Array:
    if _charts.get(obj.session_uid, (0,))[0] != (digest := digest_of(obj)):
        mesh = mesh_of(some(effect(obj).water.coast))
        _charts[obj.session_uid] = digest, read_attribute(mesh, Chart.attribute)
    return _charts[obj.session_uid][1]


def top_level(obj: Object) -> float:
    """Of the tide that its coast is charted for, or −∞ if it has none."""
    if not digest_of(obj):
        return -math.inf
    (lowest, step, _), layers = chart_of(obj)[Head.TIDE], chart_of(obj)[Head.SIZE, 2]
    return float(lowest + step * (layers - 1))


def store(obj: Object, coast: Coast | None, digest: int) -> None:
    """In a new object, as a copy of the water may share the last."""
    holder = None
    if coast:
        holder = bpy.data.objects.new(_NAME, mesh := bpy.data.meshes.new(_NAME))
        vertices, triangles, _ = coast.shore
        write_triangles(mesh, padded(vertices, max(len(vertices), len(coast.chart))), triangles)
        write_attribute(mesh, Chart.attribute, coast.chart)
        write_attribute(mesh, SAND, coast.is_sand, "FACE")
        holder[ROLE], mesh[_DIGEST] = _NAME, digest
    effect(obj).water.coast = holder
    if modifier := objects.find_modifier(obj, TRAITS[Kind.WATER].role):
        objects.set_inputs(modifier, Coast=holder)
    fields.sweep()
    if holder:  # it was numbered, beside the last
        holder.name = mesh_of(holder).name = _NAME


def hand_to(modifier: NodesModifier, obj: Object) -> None:
    objects.set_inputs(modifier, Coast=effect(obj).water.coast)
    if not stamps.is_outdated(some(modifier.node_group)):  # an old bake keeps its own
        blocks.give_material(modifier, "Spray Material", fall_material)
        blocks.give_material(modifier, "Shore Material", shore_material)
