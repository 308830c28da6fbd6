"""Floating bodies, beside the same bodies with only the motor rig."""

import math
import tracemalloc
from unittest import mock

import bpy
import numpy as np

from benchmarks.timing import frame_time, row, seconds, table, timed
from support import scenes as s
from waterworks.scene.buoyancy import floating
from waterworks.scene.rig import forces, pushers, solver
from waterworks.scene.shot import lifecycle

SHIP = "dutch_ship/dutch_ship_medium_1k.gltf"


def crates(count, lid=True):
    s.reset()
    s.water(wave_height=0.3).modifiers[0].show_viewport = False  # its mesh is not counted
    side = math.ceil(math.sqrt(count))
    first = s.box((1, 0.8, 0.5), lid=lid)
    bodies = [first, *(first.copy() for _ in range(count - 1))]
    for number, body in enumerate(bodies):
        body.location = (3 * (number % side), 3 * (number // side), 0)
        if number:
            s.scene().collection.objects.link(body)
    s.floating(*bodies)
    return bodies


def floor(bodies, **frames):
    """Every motor is written at every frame, with a force that holds its body up."""
    force_rig, count = forces.Forces(list(pushers.complete(s.scene()).values())), len(bodies)
    weight = np.array([[0, 0, 9.81 * body.rigid_body.mass] for body in bodies])
    rotation = np.tile(np.eye(3), (count, 1, 1))

    def write(*_):
        with forces.quietly():
            force_rig.push(rotation, weight, np.zeros((count, 3)))

    s.scene().frame_set(1)
    solver.outdate(s.scene())
    with mock.patch.multiple(lifecycle, before_frame=write, after_frame=lambda *_: None):
        return frame_time(**frames)


def dense_sphere():
    bpy.ops.mesh.primitive_uv_sphere_add(segments=1000, ring_count=501)
    return bpy.context.object


def run():
    table("Bodies on waves", "Frame (ms)", "Floor (ms)", "Over the floor", "Physics a body (ms)")
    for count in (10, 100, 1000):
        frames = {"warm": 12, "counted": 12 if count > 100 else 60}
        bodies = crates(count)
        with mock.patch.object(floating, "_float", timed(floating._float, shares := [])):
            ours = frame_time(**frames)
        bare, share = floor(bodies, **frames), 1000 * float(np.median(shares)) / count
        row(f"{count:,}", ours, bare, f"{ours / bare:.1f}×", share)

    table("100 bodies on waves", "Frame (ms)")
    for name, lid in (("Convex", True), ("Concave", False)):
        crates(100, lid)
        for modifier in bpy.data.objects["Water"].modifiers:
            modifier.show_viewport = False
        row(name, frame_time(warm=12))
    crates(100)
    s.scene().frame_end = 60
    s.ww.bake()
    row("Convex and baked, each frame checked against the bake", frame_time(warm=0))

    table("Make Float", "Triangles", "Seconds")
    makers = {"Sphere": dense_sphere}
    if (s.MODELS / "stanford-bunny.obj").exists():
        makers = {"Bunny": lambda: s.model("stanford-bunny.obj")} | makers
    for name, make in makers.items():
        s.reset()
        s.water()
        body = make()
        s.select(body)
        took = seconds(s.ww.make_float)
        row(name, f"{len(body.data.loop_triangles):,}", took)
    if (s.MODELS / SHIP).exists():
        s.reset()
        s.water(size=100)
        bpy.ops.import_scene.gltf(filepath=str(s.MODELS / SHIP), loglevel=30)
        meshes = [obj.data for obj in bpy.context.selected_objects if obj.type == "MESH"]
        took = seconds(s.ww.float_as_placed)
        row("Ship, as placed", f"{sum(len(mesh.loop_triangles) for mesh in meshes):,}", took)

    tracemalloc.start()
    crates(20)
    s.play(250)
    table("Memory", "MB")
    row("A body, at its peak over 250 frames", tracemalloc.get_traced_memory()[1] / 20e6)
    tracemalloc.stop()
