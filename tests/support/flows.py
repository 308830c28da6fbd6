"""Ground for water to flow over, and ways to measure it."""

from contextlib import contextmanager

import bpy
import numpy as np

import waterworks
from support import scenes as s
from waterworks.scene import water as waters
from waterworks.scene.cache import runs
from waterworks.scene.flow.effect import FLOW


def terrain(height, x=(-20, 20), y=(-10, 10), spacing=0.5, name="Terrain"):
    """`height` takes arrays of x and y."""
    xs, ys = (np.linspace(*each, round((each[1] - each[0]) / spacing) + 1) for each in (x, y))
    across, along = np.meshgrid(xs, ys, indexing="ij")
    vertices = np.stack(np.broadcast_arrays(across, along, height(across, along)), -1).reshape(
        -1, 3
    )
    first = (np.arange(len(xs) - 1)[:, None] * len(ys) + np.arange(len(ys) - 1)).reshape(-1, 1)
    return s.mesh(
        name, vertices.tolist(), (first + np.array([0, len(ys), len(ys) + 1, 1])).tolist()
    )


def slope(grade=0.01, **options):
    """It falls toward +X."""
    return terrain(lambda x, y: -grade * x, **options)


def trough(grade=0.02, **options):
    return terrain(lambda x, y: -grade * x + 0.25 * np.minimum(y * y, 9), **options)


def path(*points, name="Course"):
    curve = bpy.data.curves.new(name, "CURVE")
    curve.dimensions, spline = "3D", curve.splines.new("POLY")
    spline.points.add(len(points) - 1)
    for point, place in zip(spline.points, points, strict=True):
        point.co = (*place[:2], 0, 1)
    s.scene().collection.objects.link(obj := bpy.data.objects.new(name, curve))
    return obj


def river(ground, *points, width=4, depth=0.6, **settings):
    """Gives the water, and then the curve."""
    curve = path(*points or ((-19, 0), (19, 0)))
    s.select(ground)
    s.ww.add_river(path=curve.name, width=width, depth=depth)
    return _with(bpy.context.object, settings), curve


def spring(location, flow=1, **settings):
    """Gives the water, and then the spring."""
    s.scene().cursor.location = location
    s.ww.add_spring(flow=flow)
    obj = bpy.context.object
    return _with(obj.waterworks.spring.water, settings), obj


def release(size, location, **settings):
    s.select(block := s.box(size, location, name="Block"))
    s.ww.release_water()
    return _with(bpy.context.object, settings), block


def at(*places, z=100):
    return waterworks.sample(s.scene(), [(*each[:2], z) for each in places])


def surface():
    s.update()
    return next(iter(waters.flow_surfaces(s.scene())), None)


def running(water):
    return runs.run_of(s.scene(), FLOW, water, s.scene().frame_current).state.running


def volume():
    """m³ that show."""
    flow = surface()
    return float(flow.depths.sum()) * flow.cell**2 if flow else 0.0


def discharge(x, y=(-10, 10)):
    """m³/s toward +X."""
    ys = np.arange(*y, 0.02)
    found = at(*((x, each) for each in ys))
    return float((found.depth * found.velocity[:, 0]).sum() * 0.02)


@contextmanager
def on_a_farm(folder):
    """The saved file, opened with no add-on."""
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "farm.blend"))
    waterworks.unregister()
    try:
        bpy.ops.wm.open_mainfile(filepath=str(folder / "farm.blend"))
        yield
    finally:
        waterworks.register()


def _with(water, settings):
    s.assign(water.waterworks.water, **settings)
    s.update()
    return water
