"""Vessels: a jug that pours into a glass, beside Mantaflow, and many at once."""

import os
import shutil
import tempfile

import numpy as np

from benchmarks.flow import PEERS, baked_megabytes, result_of
from benchmarks.timing import as_in_playback, frame_time, row, seconds, table
from support import scenes as s
from support import vessels

PEER_FRAMES = 10


def jug_and_glass(frames, last_tilt, first_tilt=0.35):
    """The jug is 12 cm across and 16 cm tall. It tips all through the shot."""
    s.reset()
    s.scene().frame_end = frames
    s.sheet(location=(0, 0, -0.005))
    jug = vessels.tumbler(0.06, 0.16, 0.004, location=(0, 0, 0.04))
    s.key(jug, "rotation_euler", {1: (0, first_tilt, 0), frames: (0, last_tilt, 0)})
    vessels.filled(jug, level=0.85).waterworks.water.liquid = "RED_WINE"
    return vessels.filled(vessels.tumbler(0.05, 0.1, 0.004, location=(0.18, 0, 0)), level=0)


def played(**frames):
    with as_in_playback():
        return frame_time(**frames)


def one():
    table("A jug and a glass", "A frame (ms)", "1 in 100 (ms)", "Bake (s)", "Its size (MB)")
    glass = jug_and_glass(250, 0.95)
    usual = played(counted=200)
    assert glass.waterworks.water.volume > 3e-4, "It missed the glass"
    jug_and_glass(250, 0.95)
    slowest = played(counted=200, average=lambda times: np.quantile(times, 0.99))
    jug_and_glass(250, 0.95)
    took = seconds(s.ww.bake)
    s.ww.free_bake()
    row("Wine", usual, slowest, took, baked_megabytes())


def many():
    table("Vessels", "Standing still (ms)", "With no ripples (ms)", "All sloshing (ms)")
    for count in (10, 100):
        s.reset()
        tray, glass = s.empty(), vessels.tumbler()
        water = vessels.filled(glass, level=0.5)
        glass.parent, waters = tray, [water]
        for number in range(1, count):
            other, its_water = glass.copy(), water.copy()
            other.location, its_water.parent = (number % 10 * 0.2, number // 10 * 0.2, 0), other
            for each in (other, its_water):
                s.scene().collection.objects.link(each)
            waters.append(its_water)
        times = []
        for ripples, is_moved in ((1, False), (0, False), (1, True)):
            for each in waters:
                each.waterworks.water.ripples = ripples
            if is_moved:
                s.key(tray, "location", {f: (0.003 * np.sin(f / 2), 0, 0) for f in range(1, 20)})
            s.update()
            times.append(played(warm=6, counted=10))
        row(count, *times)


def beside_mantaflow(blender):
    jug_and_glass(PEER_FRAMES, 0.7, 0.55)
    own = seconds(s.ww.bake)
    with tempfile.TemporaryDirectory() as folder:
        script = shutil.copy(PEERS / "pour_in_mantaflow.py", folder)
        peer = result_of(blender, "--background", "--factory-startup", "--python", script)
    table(f"A pour of {PEER_FRAMES} frames", "Waterworks (s)", "Mantaflow (s)", "Times as fast")
    row(f"Beside Blender {peer['version']}", own, peer["seconds"], peer["seconds"] / own)
    print(f"\nIts stream has {peer['in_the_air']:,} vertices between the lip and the glass")


def run():
    one()
    many()
    if blender := os.environ.get("BLENDER"):
        beside_mantaflow(blender)
