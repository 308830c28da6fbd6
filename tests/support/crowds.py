"""Scenes with many objects or many instances."""

import math

import bpy

from support import scenes as s


def scatter(source, count, size, location):
    """A square of about `count` node instances."""
    tree = bpy.data.node_groups.new("Scatter", "GeometryNodeTree")
    tree.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    kinds = ("GeometryNodeMeshGrid", "GeometryNodeObjectInfo", "GeometryNodeInstanceOnPoints")
    grid, info, instances, output = map(tree.nodes.new, (*kinds, "NodeGroupOutput"))
    side = round(math.sqrt(count))
    for socket, value in zip(grid.inputs, (size, size, side, side), strict=True):
        socket.default_value = value
    info.inputs[0].default_value, info.inputs["As Instance"].default_value = source, True
    tree.links.new(grid.outputs[0], instances.inputs[0])
    tree.links.new(info.outputs["Geometry"], instances.inputs["Instance"])
    tree.links.new(instances.outputs[0], output.inputs[0])
    owner = s.mesh("Meadow", [], [], location=location)
    owner.modifiers.new("Scatter", "NODES").node_group = tree
    return owner


def meadow(count, location=(200, 0, 0), size=100):
    return scatter(s.box((0.02, 0.02, 0.3), (0, 50, 0), "Blade"), count, size, location)


def copies(first, count, spacing=3):
    """`first` and its linked copies, in a square that starts where it stands."""
    side, corner = math.ceil(math.sqrt(count)), first.location.copy()
    made = [first]
    for number in range(1, count):
        # Blender takes time linear in the number of namesakes to make a name unique.
        made.append(bpy.data.objects.new(f"{first.name} {number}", first.data))
        row, column = divmod(number, side)
        made[-1].location = (corner.x + spacing * column, corner.y + spacing * row, corner.z)
        s.scene().collection.objects.link(made[-1])
    return made


def keyed_prop():
    prop = s.box((1, 1, 1), (0, 30, 0), "Prop")
    s.key(prop, "location", {1: (0, 30, 0), 100: (5, 30, 0)})
    return prop
