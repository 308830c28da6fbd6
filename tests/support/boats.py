"""Boats, and paths for them."""

import bpy
import numpy as np

from support import scenes as s


def launch(location=(0, 0, 0.1), bow=(1, 0), lid=True, **properties):
    """4 × 1.4 × 0.7 m, with a pointed bow. At 900 kg it draws about 0.2 m."""
    plan = np.array([(-2, -0.7), (0.8, -0.7), (2, 0), (0.8, 0.7), (-2, 0.7)])
    plan = plan @ np.array([bow, (-bow[1], bow[0])])
    vertices = [(x, y, z) for z in (-0.3, 0.4) for x, y in plan]
    sides = [(n, (n + 1) % 5, (n + 1) % 5 + 5, n + 5) for n in range(5)]
    faces = [(4, 3, 2, 1, 0), *sides, *[(5, 6, 7, 8, 9)] * lid]
    return s.mesh("Launch", vertices, faces, location=location, **properties)


def afloat(**shape):
    boat = s.floating(launch(**shape), mass=900)
    boat.waterworks.floater.ballast = (0, 0, -0.2)
    return boat


def skiff(thickness=0, **settings):
    """The lidless boat of 2 × 1 × 0.5 m and 200 kg, at rest, with its weight 0.5 m lower."""
    boat = s.box((2, 1, 0.5), (0, 0, 0.15), "Skiff", lid=False)
    if thickness:
        s.assign(boat.modifiers.new("Walls", "SOLIDIFY"), thickness=thickness, use_even_offset=True)
    s.floating(boat, mass=200)
    s.assign(boat.waterworks.floater, ballast=(0, 0, -0.5), **settings)
    return boat


def circle(radius=20, **properties):
    bpy.ops.curve.primitive_bezier_circle_add(radius=radius)
    return s.assign(bpy.context.object, name="Course", **properties)


def line(*points):
    curve = s.assign(bpy.data.curves.new("Course", "CURVE"), dimensions="3D")
    spline = curve.splines.new("POLY")
    spline.points.add(len(points) - 1)
    for point, place in zip(spline.points, points, strict=True):
        point.co = (*place, 0, 1)
    s.scene().collection.objects.link(obj := bpy.data.objects.new("Course", curve))
    return obj


def attitude(boat, bow=(1, 0, 0)):
    """x, y and z; then in degrees its heading, how far its bow is up, and its heel to port."""
    rotation = np.array(boat.matrix_world.to_quaternion().to_matrix())
    ahead, port = rotation @ bow, rotation @ np.cross((0, 0, 1), bow)
    angles = np.arctan2(ahead[1], ahead[0]), np.arcsin(ahead[2]), -np.arcsin(port[2])
    return np.array([*s.position(boat), *np.degrees(angles)])


def voyage(boat, frames, bow=(1, 0, 0)):
    return np.array(s.play(frames, each=lambda: attitude(boat, bow)))


def speeds(log):
    return np.hypot(*np.diff(log[:, :2], axis=0).T) * s.scene().render.fps
