"""Jets, beside Blender's particle system with the same drops onto the same ground."""

import math
from statistics import mean

import bpy

from benchmarks.timing import (
    as_in_playback,
    file_megabytes,
    frame_time,
    resident_megabytes,
    row,
    table,
)
from support import scenes as s
from waterworks.viewport import jet as drawing

DROPS_A_SECOND = 48_000
FRAMES = 96


def ground(triangles=320_000):
    s.reset()
    side = round(math.sqrt(triangles / 2))
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=side, y_subdivisions=side, size=40)
    return bpy.context.object


def add_jets(count=1, swung=False):
    for number in range(count):
        s.scene().cursor.location = (-3, (number - count / 2) * 0.3, 1)
        s.ww.add_jet()
        jet = bpy.context.object
        s.assign(jet.waterworks.jet, drop_rate=DROPS_A_SECOND, viewport_share=1)
        if swung:
            s.key(jet, "rotation_euler", {1: (0, 0.6, -1), FRAMES: (0, 0.6, 1)})
    return [obj for obj in s.scene().objects if obj.waterworks.kind == "JET"]


def playback_time(jets):
    """With the packing of what the shaders are given, but no GPU call.

    It is the mean, as a jet that swings does the work of sixteen frames in one of them.
    """
    with as_in_playback():
        return frame_time(
            each=lambda: [drawing.packed(s.scene(), jet) for jet in jets], average=mean
        )


def particle_hose(triangles=320_000):
    """Returns its ground."""
    (under := ground(triangles)).modifiers.new("Collision", "COLLISION")
    emitter = s.sheet(0.025, (-3, 0, 1), "Emitter", rotation_euler=(0, math.radians(35), 0))
    settings = emitter.modifiers.new("Hose", "PARTICLE_SYSTEM").particle_system.settings
    s.assign(settings, count=DROPS_A_SECOND * FRAMES // 24, frame_end=FRAMES, normal_factor=7)
    settings.lifetime = 44  # frames: as long as a default jet's drops fly and splash
    return under


def run():
    particle_hose()
    peer = frame_time()
    table("Jets", "Frame (ms)", "Particles take")
    row("Blender's particles", peer, "1×")
    for name, triangles, count, swung in (
        ("1 jet", 320_000, 1, False),
        ("1 jet that swings", 320_000, 1, True),
        ("10 jets", 320_000, 10, False),
        ("100 jets", 320_000, 100, False),
        ("1 jet that swings, 3,200,000 triangles", 3_200_000, 1, True),
    ):
        ground(triangles)
        took = playback_time(add_jets(count, swung))
        row(name, took, f"{peer / took:.0f}×" if count == 1 and triangles < 1e6 else "")

    s.assign(ground().modifiers.new("Wave", "WAVE"), height=0.2)
    row("The ground deforming, with no jet", frame_time(), "")
    row("1 jet on that ground", playback_time(add_jets()), "")

    ground()
    add_jets()
    s.scene().waterworks.show_geometry = True
    s.scene().frame_end = FRAMES
    before = file_megabytes()
    s.ww.bake()
    took = frame_time()
    row("1 jet, building its render geometry", took, f"{peer / took:.1f}×")

    s.ww.free_bake()
    s.scene().waterworks.show_geometry, s.scene().frame_end = False, 250
    with as_in_playback():
        memory = [s.play(250) and resident_megabytes() for _ in range(20)]
    s.ww.bake()
    table("One jet", "MB")
    row("Added to the file by a bake of 250 frames", file_megabytes() - before)
    row("Growth in memory from frame 250 to 5,000 of a loop", memory[-1] - memory[0])
