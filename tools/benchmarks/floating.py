"""Floating bodies, beside the same bodies with only their motors, and the add-on off."""

import math
import tracemalloc
from unittest import mock

import bpy
import numpy as np

import waterworks
from benchmarks.timing import as_shipped, frame_time, row, seconds, table, timed
from support import scenes as s
from waterworks.scene.buoyancy import floating

SHIP = "dutch_ship/dutch_ship_medium_1k.gltf"


def crates(count, lid=True, are_alike=True):
    s.reset()
    as_shipped(s.plain_water(wave_height=0.3))
    side = math.ceil(math.sqrt(count))
    first = s.box((1, 0.8, 0.5), lid=lid)
    bodies = [first, *(first.copy() for _ in range(count - 1))]
    for number, body in enumerate(bodies):
        body.location = (3 * (number % side), 3 * (number // side), 0)
        body.scale.x = 1 if are_alike else 1 + number / count / 10
        if number:
            s.scene().collection.objects.link(body)
    s.floating(*bodies)
    return bodies


def floor(**frames):
    """With the add-on off, a plain handler gives each of the bodies' motors a force each frame."""
    motors = [obj.rigid_body_constraint for obj in s.scene().rigidbody_world.constraints.objects]
    s.scene().frame_set(1)
    waterworks.unregister()

    def write(scene, _):
        with bpy.context.temp_override(scene=None):
            for motor in motors:
                motor.motor_lin_max_impulse = 1e-6 * scene.frame_current

    s.scene().use_gravity = False  # in place of the water, which would hold them up
    bpy.app.handlers.frame_change_pre.append(write)
    try:
        return frame_time(**frames)
    finally:
        bpy.app.handlers.frame_change_pre.remove(write)
        waterworks.register()


def dense_sphere():
    bpy.ops.mesh.primitive_uv_sphere_add(segments=1000, ring_count=501)
    return bpy.context.object


def run():
    table("Bodies on waves", "Frame (ms)", "Floor (ms)", "Over the floor", "Physics a body (ms)")
    for count, are_alike in ((10, True), (100, True), (100, False), (1000, True)):
        frames = {"warm": 12, "counted": 12 if count > 100 else 60}
        crates(count, are_alike=are_alike)
        with mock.patch.object(floating, "_float", timed(floating._float, shares := [])):
            ours = frame_time(**frames)
        bare, share = floor(**frames), 1000 * float(np.median(shares)) / count
        row(
            f"{count:,}" + " of different sizes" * (not are_alike),
            ours,
            bare,
            f"{ours / bare:.1f}×",
            share,
        )

    table("The same 100 bodies", "Frame (ms)")
    crates(100, lid=False)
    row("Concave", frame_time(warm=12))
    for name, has_mesh in (("With ripples", False), ("With ripples and the water's mesh", True)):
        crates(100)
        bpy.data.objects["Water"].waterworks.water.ripples = 1
        s.scene().waterworks.show_geometry = has_mesh
        row(name, frame_time(warm=48, counted=24))
    crates(100)
    s.scene().frame_end = 60
    s.ww.bake()
    row("Baked, each frame checked against the bake", frame_time(warm=0))

    table("Make Float", "Triangles", "Seconds")
    makers = {"Sphere": dense_sphere}
    if (s.MODELS / "stanford-bunny.obj").exists():
        makers = {"Bunny": lambda: s.model("stanford-bunny.obj")} | makers
    for name, make in makers.items():
        s.reset()
        s.plain_water()
        body = make()
        s.select(body)
        took = seconds(s.ww.make_float)
        row(name, f"{len(body.data.loop_triangles):,}", took)
    if (s.MODELS / SHIP).exists():
        s.reset()
        s.plain_water(size=100)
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
