"""What a long bake of a boat at sea costs, and what many bakes leave in undo."""

import time

import bpy
import numpy as np

from benchmarks.live import send_a_boat
from benchmarks.timing import resident_megabytes, row, table
from support import scenes as s
from waterworks.scene.cache import runs
from waterworks.scene.shot import bake

FRAMES, STRETCH = 2500, 500


def run():
    many_bakes()  # first, as the long bake would leave freed memory for these to fill
    long_bake()


def long_bake():
    s.reset()
    s.scene().frame_end = FRAMES
    send_a_boat(600)
    marks = [(time.perf_counter(), runs.held_bytes(s.scene())) for _ in bake.bake(bpy.context)]
    table("Frames of a boat's bake", "A frame (ms)", "A frame (kB)")
    for number, (took, grown) in enumerate(np.diff(marks[-FRAMES - 1 :: STRETCH], axis=0)):
        frames = f"{number * STRETCH + 1:,} to {(number + 1) * STRETCH:,}"
        row(frames, float(1000 * took / STRETCH), float(grown / 1000 / STRETCH))


def many_bakes():
    s.reset()
    s.scene().frame_end = 150
    send_a_boat(200)
    held = []
    for seed in range(10):
        bpy.data.objects["Ocean"].waterworks.water.seed = seed
        size = max(runs.held_bytes(s.scene()) for _ in bake.bake(bpy.context))
        bpy.ops.ed.undo_push()
        held.append(resident_megabytes())
    table("Ten bakes of 150 frames, each an undo step", "MB")
    row("One bake", size / 1e6)
    row("Growth in memory from the first to the tenth", held[-1] - held[0])
