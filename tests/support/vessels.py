"""Containers whose insides are known."""

import bpy
import numpy as np

from support import scenes as s
from waterworks.physics.meshes import surface
from waterworks.scene.access.meshes import read_geometry


def turned(profile, name="Vessel", sides=64, **properties):
    """`profile` holds (radius, height)."""
    angles = np.arange(sides) * 2 * np.pi / sides
    points = [(r * np.cos(a), r * np.sin(a), z) for r, z in profile for a in angles]
    ring = [(i, (i + 1) % sides) for i in range(sides)]
    starts = range(0, len(points) - sides, sides)
    faces = [(k + i, k + j, k + sides + j, k + sides + i) for k in starts for i, j in ring]
    obj = s.mesh(name, points, faces, **properties)
    obj.data.shade_smooth()
    obj.data.set_sharp_from_angle(angle=0.7)
    return obj


def glass(**properties):
    """Inside, 7 cm across and 10 cm deep, over a base of 1 cm."""
    profile = [(0, 0), (0.038, 0), (0.038, 0.11), (0.035, 0.11), (0.035, 0.01), (0, 0.01)]
    return turned(profile, "Glass", **properties)


def _arc(radius, centre, last):
    return [(radius * np.sin(a), centre - radius * np.cos(a)) for a in np.linspace(0, last, 25)]


def bowl(**properties):
    """Half a sphere of radius 0.15, with a wall of no thickness."""
    return turned(_arc(0.15, 0.15, np.pi / 2), "Bowl", **properties)


def wine_glass(**properties):
    """A sphere of radius 0.04 about z = 0.12, which is open above z = 0.15."""
    stem, last = [(0, 0), (0.03, 0), (0.03, 0.002), (0.003, 0.006)], np.arccos(-0.75)
    cup = _arc(0.0415, 0.12, last)[1:] + _arc(0.04, 0.12, last)[::-1]
    return turned(stem + cup, "Wine Glass", **properties)


def ring(**properties):
    """A trough from radius 1 to 2 and 0.5 deep, round a hole."""
    outside = [(0.9, 0.5), (0.9, -0.1), (2.1, -0.1), (2.1, 0.5)]
    return turned([*outside, (2, 0.5), (2, 0), (1, 0), (1, 0.5), (0.9, 0.5)], "Ring", **properties)


def sink(**properties):
    """0.4 across and 0.2 deep, with an open drain and its pipe."""
    profile = [(0.02, -0.15), (0.02, 0), (0.2, 0), (0.2, 0.2), (0.25, 0.2)]
    return turned(profile, "Sink", **properties)


def tank(**properties):
    """2 × 1 m and 0.625 deep, of five boards that cut into each other."""
    boards = [s.box((2.1, 1.1, 0.05), offset=(0, 0, -0.025), name="Tank")]
    for way in (-1, 1):
        boards.append(s.box((0.04, 1.06, 0.645), offset=(way * 1.02, 0, 0.3025)))
        boards.append(s.box((2.06, 0.04, 0.645), offset=(0, way * 0.52, 0.3025)))
    return s.assign(s.joined(*boards), **properties)


def terrain(**properties):
    """40 m square. A paraboloid 2 m deep and 16 m across lies in a plain, beside a hill."""
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=160, y_subdivisions=160, size=40)
    obj = bpy.context.object
    x, y, _ = s.world_vertices(obj).T
    z = 2 * np.minimum((x**2 + y**2) / 64 - 1, 0) + np.maximum(9 - 2 * np.hypot(x - 14, y - 14), 0)
    obj.data.vertices.foreach_set("co", np.column_stack([x, y, z]).ravel())
    obj.data.update()
    return s.assign(obj, name="Terrain", **properties)


def teapot(tip, has_a_lid=False):
    """12 cm wide and 14 tall. Its spout has a bore of 16 mm, and ends at x = 0.14 and z = `tip`."""
    foot, way = np.array([0.04, 0, 0.03]), np.array([0.1, 0, tip - 0.03])

    def cylinder(radius, start, along):
        turn, depth = (0, np.arctan2(along[0], along[2]), 0), np.linalg.norm(along)
        place = np.add(start, np.divide(along, 2))
        bpy.ops.mesh.primitive_cylinder_add(
            radius=radius, depth=depth, location=place, rotation=turn
        )
        bpy.ops.object.transform_apply()
        return bpy.context.object

    pot = cylinder(0.063, (0, 0, 0), (0, 0, 0.14))
    hollow = cylinder(0.06, (0, 0, 0.003), (0, 0, 0.134 if has_a_lid else 0.2))
    parts = cylinder(0.011, foot, way), hollow, cylinder(0.008, foot, 1.1 * way)
    s.select(pot)
    for part, operation in zip(parts, ("UNION", "DIFFERENCE", "DIFFERENCE"), strict=True):
        s.assign(pot.modifiers.new("Cut", "BOOLEAN"), object=part, operation=operation)
        bpy.ops.object.modifier_apply(modifier="Cut")
    bpy.data.batch_remove(parts)
    return pot


def filled(container, **arguments):
    s.select(container)
    s.ww.fill(**arguments)
    return bpy.context.object


def tumbler(radius=0.04, height=0.12, wall=0.002, **properties):
    """Its origin is on its floor, inside."""
    outside = [(0, -0.004), (radius + wall, -0.004), (radius + wall, height)]
    return turned([*outside, (radius, height), (radius, 0), (0, 0)], "Tumbler", **properties)


def bottle(**properties):
    """It holds about 750 ml, and its neck is 19 mm across."""
    inside = [(0.0095, 0.3), (0.0095, 0.235), (0.02, 0.21), (0.035, 0.18), (0.035, 0.008)]
    outside = [(r + 0.003, z) for r, z in inside[-2::-1]]
    return turned([(0, 0), (0.038, 0), *outside, *inside, (0, 0.008)], "Bottle", **properties)


def shown_volume(water):
    """Negative if it is inside out."""
    geometry = read_geometry(water.evaluated_get(bpy.context.evaluated_depsgraph_get()))
    points = s.world_vertices(water).astype(float)
    points -= points.mean(axis=0)
    normals = surface.normals(points, geometry.triangles)
    volume = (points[geometry.triangles[:, 0]] * normals).sum() / 6
    return -volume if water.matrix_world.is_negative else volume
