"""Flowing water: its solver beside ANUGA, a long river, and a dam break beside Mantaflow.

Mantaflow is timed only if BLENDER names a Blender that has it, such as Debian's 5.2.
"""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import bpy
import numpy as np

import environment
from benchmarks.timing import as_in_playback, frame_time, row, seconds, table
from support import channels as c
from support import flows as f
from support import scenes as s
from waterworks.physics.flow.solver import Conditions

PEERS = Path(__file__).parent / "peers"


def result_of(*line):
    """A peer prints it as its last line of JSON."""
    text = subprocess.run(list(map(str, line)), capture_output=True, text=True, check=True).stdout
    return json.loads([each for each in text.splitlines() if each.startswith("{")][-1])


def round_dam_break(across):
    """The seconds that two take: 1 m of water 8 m across, into 0.3 m, in a tank of 28 m."""
    sides = [((-15, -15), (15, -14)), ((-15, 14), (15, 15))]
    sides += [((-15, -14), (-14, 14)), ((14, -14), (15, 14))]
    walls = (c.block((*a, -1), (*b, 5), 2 + number) for number, (a, b) in enumerate(sides))
    floor = c.relief(np.array([-15, 15]), np.array([-15, 15]), np.zeros((2, 2)))
    flow = c.fill(c.over(28 / across, floor, *walls), (-14, -14), (14, 14), 0.3)
    is_within = np.hypot(*(flow.lattice.cells + 0.5) * flow.cell) < 4
    flow.grids["depth"] = flow.grids["depth"] + 0.7 * is_within
    flow.trim(Conditions())
    return seconds(lambda: c.play(flow, 2, Conditions(), fps=2))


def solver():
    python, script = environment.for_peers() / "python", PEERS / "in_anuga.py"
    table("Round dam break, 2 s", "Waterworks (s)", "ANUGA (s)", "Times as fast")
    for across in (224, 448):
        pairs = [
            (round_dam_break(across), result_of(python, script, "round", across)["seconds"])
            for _ in range(3 if across < 300 else 1)
        ]
        own, peer = np.min(pairs, axis=0).tolist()
        row(f"{across**2:,} cells", own, peer, peer / own)
    table("Ritter's dam break (G1)", "At the dam (m)", "5 m on (m)", "Mean error (mm)")
    x = np.arange(-10, 17, 0.05)
    peer = result_of(python, script, "ritter")
    found = {
        "Waterworks": c.along(c.dam_break(), x),
        "ANUGA": np.interp(x, peer["x"], peer["depth"]),
    }
    for name, depths in {"Ritter": c.ritter(x, 2.5), **found}.items():
        error = 1000 * float(abs(depths - c.ritter(x, 2.5)).mean())
        row(name, *np.interp([0, 5], x, depths).tolist(), error)


def winding(x):
    return 12 * np.sin(x / 18)


def river(length, width=80, bodies=10):
    """Gives the seconds that Add River takes, and the curve."""
    s.reset()
    s.scene().frame_end = 250
    ground = f.terrain(
        lambda x, y: -0.012 * x + 0.01 * abs(y - winding(x)),
        (0, length), (-width / 2, width / 2), 2,
    )  # fmt: skip
    x = np.arange(2, length - 2, 2.0)
    curve = f.path(*zip(x, winding(x), strict=True))
    s.select(ground)
    took = seconds(lambda: s.ww.add_river(path=curve.name))
    water = bpy.context.object
    if water.waterworks.water.flow_cell == 0 and f.surface().cell > 0.21:
        water.waterworks.water.flow_cell = 0.2
        took = seconds(lambda: f.at((0, 0)))
    places = [(x, winding(x)) for x in 30 + 10.0 * np.arange(bodies)]
    levels = f.at(*places).height
    logs = [s.box((1.2, 0.3, 0.3), (*p, z)) for p, z in zip(places, levels, strict=True)]
    s.floating(*logs, parts="EACH")
    return took, curve


def baked_megabytes():
    s.ww.bake()
    with tempfile.TemporaryDirectory() as folder:
        bpy.ops.wm.save_as_mainfile(filepath=f"{folder}/river.blend", compress=True, copy=True)
        return Path(folder, "river.blend").stat().st_size / 1e6


def rivers():
    table(
        "A river with ten logs", "Wet cells", "Settling (s)", "A frame (ms)", "Its bake (MB)",
        "With its flow keyed (ms)", "That bake (MB)",
    )  # fmt: skip
    for name, length, width in (
        ("450 m", 450, 80), ("The same, on 20 times the ground", 450, 1600), ("4.5 km", 4500, 80)
    ):  # fmt: skip
        took, curve = river(length, width)
        found, is_first = [name, f"{len(f.surface().wet):,}", took], name == "450 m"
        for _ in range(2):
            with as_in_playback():
                found.append(frame_time(warm=24, counted=24))
            found.append(baked_megabytes() if is_first else "")
            if is_first:
                s.ww.free_bake()
            s.key(curve.waterworks.river, "flow", {1: 3, 250: 4})
        row(*found)


def beside_mantaflow(blender):
    """2.5 s of a block 1 m high, in a tank of 12.8 by 3.2 m, in cells of 5 cm."""
    s.reset()
    s.scene().frame_end = 60
    s.box((12.8, 3.2, 2), (0, 0, 1), name="Tank", lid=False)
    f.release((4, 3.2, 1), (-4.4, 0, 0.5), flow_cell=0.05)
    own = seconds(s.ww.bake)
    with tempfile.TemporaryDirectory() as folder:
        script = shutil.copy(PEERS / "in_mantaflow.py", folder)
        peer = result_of(blender, "--background", "--factory-startup", "--python", script)
    table("A dam break of 60 frames", "Waterworks (s)", "Mantaflow (s)", "Times as fast")
    row(f"Beside Blender {peer['version']}", own, peer["seconds"], peer["seconds"] / own)


def run():
    solver()
    rivers()
    if blender := os.environ.get("BLENDER"):
        beside_mantaflow(blender)
